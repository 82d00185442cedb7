// Package kernels gives scripts the kernel builder: kernel(), and the values
// that its methods and Starlark's operators make.
//
// Package builder does the work, and reports mistakes as they are made. This one
// adds what only Starlark knows: the line that is running, which every
// instruction remembers, and the uses of a value that Starlark does not let a
// value refuse.
package kernels

import (
	"cmp"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/bind"
)

// Globals returns the function that starts a kernel.
func Globals() []bind.Global {
	return []bind.Global{{
		Doc: bind.Doc{
			Name: "kernel", Params: "(bridge=True)",
			Text: "Starts a kernel: a block's body, written with named values in place of queue positions. " +
				"With `bridge = False`, a copy stays a load and a store.",
			Example: "k = kernel()\nx, out = k.input(i32), k.output(i32)\nout[k.lc0] = x[k.lc0] * 3 + 1\n" +
				"assert.eq(m.vpar(k, lb = 3, inputs = [arange(3, i32)], outputs = [i32[3]]).out, [1, 4, 7])",
		},
		Call: newKernel,
	}}
}

// Types documents the values that a kernel is and makes.
func Types() []bind.TypeDoc {
	return []bind.TypeDoc{kernelClass.Describe(), valueClass.Describe(), bufferClass.Describe()}
}

type kernel struct {
	bind.Object
	*builder.Kernel

	// running stands in for the thread, which Starlark does not give to operators.
	running *bind.Running
}

var _ starlark.HasAttrs = (*kernel)(nil)

// defaultTarget is that of a call with the default options, whose args are
// regions and numbers.
var defaultTarget = builder.Target{Regions: true, ExtendedArgs: true}

func newKernel(c *bind.Call) (starlark.Value, error) {
	bridge := true
	if err := c.Unpack("bridge?", &bridge); err != nil {
		return nil, err
	}
	k := &kernel{running: bind.RunningOf(c.Thread)}
	k.Kernel = builder.New(builder.Options{NoBridge: !bridge, Where: k.where})
	return k, nil
}

func (*kernel) Type() string                               { return "kernel" }
func (k *kernel) Attr(name string) (starlark.Value, error) { return kernelClass.Attr(k, name) }
func (*kernel) AttrNames() []string                        { return kernelClass.AttrNames() }

// String returns the assembly or, in a form that does not assemble, why there is none.
func (k *kernel) String() string {
	p, err := k.Compile(defaultTarget)
	err = cmp.Or(k.running.Mistake, err)
	if err != nil {
		return fmt.Sprintf("<kernel that cannot run: %v>", err)
	}
	return strings.TrimSuffix(p.Source, "\n")
}

func (k *kernel) compile(target builder.Target) (*builder.Program, error) {
	if err := k.running.TakeMistake(); err != nil {
		return nil, err
	}
	return k.Compile(target)
}

// unpack starts a call of a method.
func (k *kernel) unpack(c *bind.Call, pairs ...any) error {
	k.running.Thread = c.Thread
	return cmp.Or(k.running.TakeMistake(), c.Unpack(pairs...))
}

// answer ends a call of a method.
func (k *kernel) answer(c *bind.Call, v builder.Value) (starlark.Value, error) {
	if err := v.Err(); err != nil {
		return nil, c.Errorf("%w", err)
	}
	return k.wrap(v)
}

// done ends a call of a method that returns nothing.
func done(c *bind.Call, err error) (starlark.Value, error) {
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.None, nil
}

// keywordsOf returns a call without its positional arguments.
func keywordsOf(c *bind.Call) *bind.Call {
	named := *c
	named.Args = nil
	return &named
}

// where returns the line of Starlark that is running, if that is known.
func (k *kernel) where() builder.Position {
	for depth := range k.running.Thread.CallStackDepth() {
		if pos := k.running.Thread.CallFrame(depth).Pos; pos.Line > 0 {
			return builder.Position{File: pos.Filename(), Line: int(pos.Line)}
		}
	}
	return builder.Position{}
}
