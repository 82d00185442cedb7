package kernels

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/objects"
)

var _ objects.Kernel = (*kernel)(nil)

// Prepare implements [objects.Kernel].
func (k *kernel) Prepare(call *objects.KernelCall) (objects.KernelCode, error) {
	s := k.Signature()
	if err := fit(s, call); err != nil {
		return objects.KernelCode{}, err
	}
	target := builder.Target{DR: call.DR, VS8: call.VS8, Regions: pointsAtRegions(s, call), ExtendedArgs: !slices.ContainsFunc(call.Args, isGGPR)}
	p, err := k.compile(target)
	if err != nil {
		return objects.KernelCode{}, err
	}
	c := code(p)
	c.ResultTypes, c.FloatResults = s.ResultTypes, make([]dtype.Type, s.Results)
	for i, t := range s.ReducedTypes {
		if s.ResultTypes[i] == 0 && t.IsFloat() {
			c.FloatResults[i] = t
		}
	}
	return c, nil
}

// pointsAtRegions reports whether a call gives every pointer a region. A bare
// address says nothing of how far the kernel means to reach from it.
func pointsAtRegions(s builder.Signature, call *objects.KernelCall) bool {
	for i, arg := range s.Args {
		if _, isRegion := arrays.From(call.Args[i]); arg.Pointer && !isRegion {
			return false
		}
	}
	return true
}

func code(p *builder.Program) objects.KernelCode {
	return objects.KernelCode{Program: p.Program, Stack: p.Stack, Cause: func(x *fault.Exception) (string, fault.ScriptLine, bool) {
		origin, ok := p.Cause(x)
		return origin.Trap, fault.ScriptLine(origin.Position), ok
	}}
}

// fit checks a call against a kernel's parameters, and encodes its numbers.
func fit(s builder.Signature, call *objects.KernelCall) error {
	for _, list := range []struct {
		name, declare string
		want, got     int
	}{
		{"inputs", "k.input", len(s.Inputs), len(call.Inputs)},
		{"outputs", "k.output", len(s.Outputs), len(call.Outputs)},
		{"args", "k.arg and k.pointer", len(s.Args), len(call.Args)},
		{"results", "k.result", s.Results, call.Results},
	} {
		if list.got != list.want {
			return fmt.Errorf("%s: got %d, but the kernel declares %d with %s", list.name, list.got, list.want, list.declare)
		}
	}
	for i, got := range call.Inputs {
		if want := s.Inputs[i]; got != 0 && got != want {
			return fmt.Errorf("inputs[%d]: got %s, but the kernel reads %s: convert it with .to(%s)", i, got, want, want)
		}
	}
	for i, got := range call.Outputs {
		if want := s.Outputs[i]; got.Elem != 0 && got.Elem != want {
			return fmt.Errorf("outputs[%d]: got %s, but the kernel writes %s", i, got, want)
		}
	}
	args := make([]starlark.Value, len(call.Args))
	for i, v := range call.Args {
		encoded, err := argument(s.Args[i], v)
		if err != nil {
			return fmt.Errorf("args[%d]: %w", i, err)
		}
		args[i] = encoded
	}
	call.Args = args
	return nil
}

// isGGPR reports whether an argument names a register, whose upper bits may be anything.
func isGGPR(arg starlark.Value) bool {
	_, isName := arg.(starlark.String)
	return isName
}

// argument returns what an ri register is to be filled from.
func argument(want builder.Arg, v starlark.Value) (starlark.Value, error) {
	if isGGPR(v) {
		return v, nil
	}
	t := want.Type
	a, isArray := arrays.From(v)
	_, isInt := v.(starlark.Int)
	switch {
	case want.Pointer && isArray && a.DType() != t:
		return nil, fmt.Errorf("got elements of %s, but the kernel's pointer is to %s: to mean their bits, pass .view(%s)", a.DType(), t, t)
	case want.Pointer && !isArray && !isInt:
		return nil, fmt.Errorf("got %s, want a region or an address for a pointer to %s", v.Type(), t)
	case want.Pointer, isArray && t == dtype.U64:
		return v, nil
	}
	bits, err := arrays.Encode(t, v)
	return starlark.MakeInt64(t.Int64(bits)), err
}
