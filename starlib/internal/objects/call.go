package objects

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
	"example.com/lxsh/starlib/internal/positions"
)

// blockCall is the arguments of a call such as m.vpar, and the block that they
// make. What breaks a rule of headers is left for the machine to raise.
type blockCall struct {
	body            starlark.Value
	lb              bounds
	inputs, outputs list
	args, results   ggprList
	vs              count

	block       machine.Block
	inputTypes  []dtype.Type
	inputShapes [][]int
	// kernel is zero unless the body is a built kernel.
	kernel KernelCode
}

// readCall completes the call's block.
func (m *Machine) readCall(c *bind.Call, call *blockCall) (*positions.Source, error) {
	b := &call.block
	if call.vs != 8 && call.vs != 16 {
		return nil, c.Errorf("vs is 8 or 16, not %d", call.vs)
	}
	b.Bounds, b.VS8 = call.lb, call.vs == 8
	if err := m.readTiles(call); err != nil {
		return nil, c.Errorf("%w", err)
	}
	source, err := m.readBody(c, call)
	if err != nil {
		return nil, err
	}
	b.Args, err = m.bindings("args", &call.args, true)
	if err == nil {
		b.Results, err = m.bindings("results", &call.results, false)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return source, nil
}

func (m *Machine) readBody(c *bind.Call, call *blockCall) (source *positions.Source, err error) {
	switch v := call.body.(type) {
	case body:
		call.block.Entry = v.entry
		return v.source, nil
	case Kernel:
		source, err = m.prepareKernel(c, v, call)
	default:
		source, err = toSource(c, v, &m.assembled)
	}
	if err != nil {
		return nil, err
	}
	if headers := source.Program.Headers; len(headers) > 0 {
		return nil, c.Errorf("the assembly has a header of its own, %q, and this call would replace it: "+
			"m.run(p) runs a program under its own headers, and m.%s(p.body(), ...) runs only the body of p = asm(text)", headers[0].Text, c.Name)
	}
	call.block.Entry, err = source.Program.Entry("")
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return source, nil
}

func (m *Machine) readTiles(call *blockCall) (err error) {
	b := &call.block
	b.Inputs, call.inputTypes = make([]machine.Input, len(call.inputs)), make([]dtype.Type, len(call.inputs))
	call.inputShapes = make([][]int, len(call.inputs))
	for i, v := range call.inputs {
		b.Inputs[i], call.inputTypes[i], err = m.input(v)
		if err != nil {
			return fmt.Errorf("inputs[%d]: %w", i, err)
		}
		if array, ok := v.(arrays.Holder); ok {
			call.inputShapes[i] = array.AsArray().Shape()
		}
	}
	b.Outputs = make([]machine.Output, len(call.outputs))
	for i, v := range call.outputs {
		b.Outputs[i], err = m.output(v, call)
		if err != nil {
			return fmt.Errorf("outputs[%d]: %w", i, err)
		}
	}
	return nil
}

// input returns an input tile, and its element type if it has one.
func (m *Machine) input(v starlark.Value) (in machine.Input, elem dtype.Type, err error) {
	switch v := v.(type) {
	case tile:
		return machine.Input{Tile: v.core}, elementsOf(v.core), nil
	case starlark.String:
		in.Ref, err = asm.ParseTileRef(string(v))
		if t := m.core.Tile(in.Ref); t != nil {
			elem = elementsOf(t)
		}
		return in, elem, err
	case arrays.Holder:
		a := v.AsArray()
		in.Data, err = a.Packed()
		if err != nil {
			in.Tile, err = tileOf(a)
		}
		return in, a.DType(), err
	}
	return in, 0, fmt.Errorf(`got %s, want an array such as array([1, 2], i32), a tile, or text such as "T#1"`, v.Type())
}

func (m *Machine) output(v starlark.Value, call *blockCall) (machine.Output, error) {
	switch v := v.(type) {
	case arrays.Spec:
		return machine.Output{Bytes: int64(v.Size()), Tag: layout{elem: v.Elem}}, nil
	case starlark.String:
		out, err := asm.ParseTileOut(string(v))
		size := out.Size.Imm
		if out.Size.Reg != 0 {
			size += int64(m.ggprAtHeader(out.Size.Reg, call))
		}
		return machine.Output{Queue: out.Queue, Bytes: size, Exact: true}, err
	case arrays.Holder:
		return machine.Output{}, fmt.Errorf("got an array, but a block makes its own outputs: ask for %s, and find it in the run's .out", v.AsArray().Spec())
	}
	return machine.Output{}, fmt.Errorf(`got %s, want a type and a length such as f32[64], or text such as "U<1KB>"`, v.Type())
}

// ggprAtHeader returns a GGPR as the call's dicts set it. A value that is no
// word is reported when they are read.
func (m *Machine) ggprAtHeader(r isa.GGPR, call *blockCall) uint64 {
	for _, l := range []*ggprList{&call.args, &call.results} {
		for i, key := range l.keys {
			if key == r {
				v, _ := m.word(l.values[i])
				return v
			}
		}
	}
	return m.core.Reg(r)
}

// bounds is the argument lb.
type bounds []int64

func (b *bounds) Unpack(v starlark.Value) (err error) {
	items := list{v}
	if _, isNumber := v.(starlark.Int); !isNumber {
		err = items.Unpack(v)
	}
	if err != nil || v == starlark.None || len(items) < 1 || len(items) > 3 {
		return fmt.Errorf("got %s, want a whole number or up to three, such as (64, 4)", display.Brief(v))
	}
	*b = make(bounds, len(items))
	for i, item := range items {
		(*b)[i], err = toInt64(item)
		if err != nil {
			return err
		}
	}
	return nil
}

// ggprList is the argument args or results: a list, or a dict from GGPRs.
type ggprList struct {
	keys   []isa.GGPR // nil for a list
	values list
}

func (l *ggprList) Unpack(v starlark.Value) error {
	dict, ok := v.(*starlark.Dict)
	if !ok {
		return l.values.Unpack(v)
	}
	for key, value := range dict.Entries() {
		r, err := toGGPR(key)
		if err != nil {
			return err
		}
		if r == 0 {
			return errors.New("zero cannot be written")
		}
		l.keys, l.values = append(l.keys, r), append(l.values, value)
	}
	return nil
}

// bindings reads args or results. Only a list of args may hold plain values.
func (m *Machine) bindings(param string, l *ggprList, plain bool) ([]machine.Binding, error) {
	bindings := make([]machine.Binding, len(l.values))
	for i, v := range l.values {
		var err error
		_, named := v.(starlark.String)
		switch b := &bindings[i]; {
		case l.keys != nil:
			b.Reg, b.Set = l.keys[i], true
			b.Value, err = m.word(v)
			if err != nil {
				return nil, fmt.Errorf("%s[%q]: %w", param, b.Reg, err)
			}
		case named || !plain:
			b.Reg, err = toGGPR(v)
		default:
			b.Value, err = m.word(v)
		}
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", param, i, err)
		}
	}
	return bindings, nil
}
