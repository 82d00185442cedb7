package kernels

import (
	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/objects"
)

// Wrap returns a kernel that Go code has built as a value for the scripts that
// share running.
func Wrap(k *builder.Kernel, running *bind.Running) starlark.Value {
	return &kernel{Kernel: k, running: running}
}

// Unwrap returns the kernel behind a script's value, if it is one.
func Unwrap(v starlark.Value) (*builder.Kernel, bool) {
	k, ok := v.(*kernel)
	if !ok {
		return nil, false
	}
	return k.Kernel, true
}

// Code implements [objects.Kernel].
func (k *kernel) Code() (objects.KernelCode, error) {
	p, err := k.compile(defaultTarget)
	if err != nil {
		return objects.KernelCode{}, err
	}
	return code(p), nil
}
