package machine

import (
	"cmp"
	"slices"

	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// A header reaches the machine in a program or as a host's Block. The functions
// here read either into the one form that the rules and the executors use.

// readBlock reads a host's block against the GGPRs as they stand.
func (r *Run) readBlock(b Block) {
	m, h := r.m, &r.header
	bounds := b.allBounds()
	*h = exec.Block{State: &m.state, Entry: b.Entry, Header: legal.Header{
		Kind: b.Kind, Bounds: bounds, DR: b.DR, VS8: b.VS8, Inputs: len(b.Inputs),
		Data: b.Data, Frame: b.Frame, Ignore: m.config.Ignore,
	}}
	if b.Kind.Reaches(isa.FillsACC) {
		h.AccSize = cmp.Or(b.AccSize, memory.MaxTileSize)
	}
	h.Data.Second = cmp.Or(h.Data.Second, h.Data.Type)
	for _, o := range b.Outputs {
		h.Outputs = append(h.Outputs, legal.Output{Queue: o.Queue, Size: o.size()})
	}
	b.Args, h.Args, h.ArgValues = m.readBindings(b.Args)
	b.Results, h.Results, h.ResultValues = m.readBindings(b.Results)
	for _, arg := range b.Args {
		if arg.Set && arg.Reg != 0 {
			r.presets = append(r.presets, arg)
		}
	}
	r.inputs = slices.Clone(b.Inputs)

	b.Bounds, b.Header, b.Outputs = bounds[:], nil, slices.Clone(b.Outputs)
	b.Inputs = slices.Clone(b.Inputs)
	for i := range b.Inputs {
		b.Inputs[i].Data = nil // The caller may use these bytes again.
	}
	b.Observers = slices.Clone(b.Observers)
	r.given = &b
}

// readBindings returns a copy of the list with every value filled in, and its
// registers and values apart.
func (m *Machine) readBindings(list []Binding) (read []Binding, regs []isa.GGPR, values []uint64) {
	read, regs, values = slices.Clone(list), make([]isa.GGPR, len(list)), make([]uint64, len(list))
	for i, b := range list {
		if b.Reg != 0 && !b.Set {
			read[i].Value = m.state.GGPRs[b.Reg]
		}
		regs[i], values[i] = b.Reg, read[i].Value
	}
	return read, regs, values
}

// readHeader reads a program's header against the GGPRs as they stand. It uses
// the storage of the run's slices again, so that a call allocates none.
func (r *Run) readHeader(source *isa.Header) {
	state, h := &r.m.state, &r.header
	value := func(v isa.Value) int64 { return int64(state.GGPRs[v.Reg]) + v.Imm }

	h.State, h.Source, h.Entry = state, source, isa.Entry{Body: source.Body}
	h.Header = legal.Header{
		Kind: source.Kind, DR: source.DR, VS8: source.VS8, Inputs: len(source.Inputs), Outputs: h.Outputs[:0],
		Args: source.Args, Results: source.Results, BadLast: source.BadLast,
		Data: source.Data, AccSize: value(source.AccSize), Frame: source.Frame, Ignore: state.Ignore,
	}
	for i, bound := range source.Bounds {
		h.Bounds[i] = value(bound)
	}
	for _, o := range source.Outputs {
		h.Outputs = append(h.Outputs, legal.Output{Queue: o.Queue, Size: value(o.Size)})
	}
	h.ArgValues, h.ResultValues = h.ArgValues[:0], h.ResultValues[:0]
	for _, reg := range source.Args {
		h.ArgValues = append(h.ArgValues, state.GGPRs[reg])
	}
	for _, reg := range source.Results {
		h.ResultValues = append(h.ResultValues, state.GGPRs[reg])
	}
	r.inputs = r.inputs[:0]
	for _, ref := range source.Inputs {
		r.inputs = append(r.inputs, Input{Ref: ref})
	}
}

// Kind returns the kind of the block.
func (r *Run) Kind() isa.BlockKind { return r.header.Kind }

// Entry returns where the block enters its body. It is zero for a kind that has none.
func (r *Run) Entry() isa.Entry { return r.header.Entry }

// Header returns the program's header that the block was read from, or nil if
// the host gave the block as values.
func (r *Run) Header() *isa.Header { return r.header.Source }

// Block returns a copy of the block as its header was read: with all three
// bounds and the value of every binding.
func (r *Run) Block() *Block {
	if r.given != nil {
		b := *r.given
		b.Bounds, b.Inputs, b.Outputs = slices.Clone(b.Bounds), slices.Clone(b.Inputs), slices.Clone(b.Outputs)
		b.Args, b.Results, b.Observers = slices.Clone(b.Args), slices.Clone(b.Results), slices.Clone(b.Observers)
		return &b
	}
	h := &r.header
	b := &Block{
		Kind: h.Kind, Entry: h.Entry, Bounds: slices.Clone(h.Bounds[:]), DR: h.DR, VS8: h.VS8, Inputs: slices.Clone(r.inputs),
		Args: bindingsOf(h.Args, h.ArgValues), Results: bindingsOf(h.Results, h.ResultValues),
		Data: h.Data, AccSize: h.AccSize, Frame: h.Frame, Header: h.Source,
	}
	for _, o := range h.Outputs {
		b.Outputs = append(b.Outputs, Output{Queue: o.Queue, Bytes: o.Size, Exact: true})
	}
	return b
}

func bindingsOf(regs []isa.GGPR, values []uint64) []Binding {
	var list []Binding
	for i, reg := range regs {
		list = append(list, Binding{Reg: reg, Value: values[i]})
	}
	return list
}
