package machine

import (
	"context"
	"errors"
	"slices"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// ErrBusy is the answer to a block while another is paused.
var ErrBusy = errors.New("the machine has a paused block: continue or abort it first")

// Run runs a block to its end. If ctx ends first, the block ends as it would
// at a fault, and the error is the context's cause.
func (m *Machine) Run(ctx context.Context, b Block) (*Run, error) {
	r, err := m.launch(b, false, nil)
	if err == nil && !r.Done() {
		_, err = r.proceed(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Start executes a block's header and pauses before its first instruction. A
// block with no groups commits at once.
func (m *Machine) Start(b Block) (*Run, error) {
	r, err := m.launch(b, true, nil)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (m *Machine) launch(b Block, pausable bool, program *ProgramRun) (*Run, error) {
	if m.active != nil {
		return nil, ErrBusy
	}
	if err := b.validate(); err != nil {
		return nil, err
	}
	m.changed()
	r := &Run{m: m, block: b, header: b.header(), pausable: pausable, program: program}
	r.block.Bounds = r.header.Bounds[:]
	r.block.Inputs, r.block.Outputs = slices.Clone(b.Inputs), slices.Clone(b.Outputs)
	r.block.Args, r.block.Results = m.read(b.Args), m.read(b.Results)
	r.observers = slices.Concat(m.config.Observers, b.Observers)
	m.active, m.last = r, r

	x := r.bind()
	if err := r.notify(Observer.Begin); err != nil {
		return r, r.end(Aborted, err)
	}
	switch {
	case x != nil:
		return r, r.raiseAtHeader(x)
	case !b.Kind.MovesTiles() && r.grid.Groups == 0:
		return r, r.commit()
	}
	return r, nil
}

// read returns the bindings with the value of each.
func (m *Machine) read(list []Binding) []Binding {
	list = slices.Clone(list)
	for i, b := range list {
		if b.Reg != 0 && !b.Set {
			list[i].Value = m.ggprs[b.Reg]
		}
	}
	return list
}

// bind executes the header: it finds the inputs and makes the outputs.
func (r *Run) bind() *fault.Exception {
	h, c := &r.header, &r.m.config
	if x := fault.First(h.Check(), r.checkData()); x != nil {
		return x
	}
	if x := r.bindInputs(); x != nil {
		return x
	}
	if !h.Kind.MovesTiles() && h.Groups() > int64(c.MaxGroups) {
		return fault.New(fault.GroupLimit, "the block has %d groups, and the limit is %d", h.Groups(), c.MaxGroups).WithHint("raise the machine's max_groups")
	}
	if p := r.program; p != nil && len(p.runs) >= c.MaxBlocks {
		return fault.New(fault.BlockLimit, "the program has run %s without ending", plural.Count(c.MaxBlocks, "block")).WithHint("if it does end, raise the machine's max_blocks")
	}
	r.outputs = make([]*memory.Tile, len(h.Outputs))
	for i, o := range r.block.Outputs {
		r.outputs[i] = (*memory.Tile)(storage.NewTile(int(o.size()), int(o.Bytes)))
		r.outputs[i].Tag = o.Tag
	}
	if !h.Kind.MovesTiles() {
		r.startEngine()
	}
	return nil
}

func (r *Run) checkData() *fault.Exception {
	for i, in := range r.block.Inputs {
		if len(in.Data) > memory.MaxTileSize {
			return fault.New(fault.TileSize, "input %d has %d bytes, and a tile holds at most %s", i+1, len(in.Data), isa.SizeText(memory.MaxTileSize)).
				WithHint("put larger data in global memory and use a memory block")
		}
	}
	return nil
}

func (r *Run) bindInputs() (first *fault.Exception) {
	tiles := make([]*memory.Tile, len(r.block.Inputs))
	for i, in := range r.block.Inputs {
		var x *fault.Exception
		tiles[i], x = r.m.input(in)
		first = fault.First(first, x)
		r.block.Inputs[i].Data = nil // the caller may use it again
	}
	if r.block.Kind.MovesTiles() {
		_, _, x := r.matrices(tiles)
		first = fault.First(first, x)
	}
	if first == nil {
		r.inputs = tiles
	}
	return first
}

func (m *Machine) input(in Input) (*memory.Tile, *fault.Exception) {
	t := in.Tile
	if in.Ref.Depth != 0 {
		if t = m.Tile(in.Ref); t == nil {
			return nil, legal.Missing(in.Ref)
		}
	}
	if t == nil {
		t, _ = memory.TileOf(in.Data, nil) // checkData has seen that it fits
		return t, nil
	}
	switch ref, queued := m.FindTile(t); {
	case !queued:
		return t.Clone(), nil
	case t.Released():
		return t, legal.Released(ref.String())
	}
	return t, nil
}

func (r *Run) startEngine() {
	m, h := r.m, &r.header
	r.grid = vector.Grid{Bounds: [3]int{int(h.Bounds[0]), int(h.Bounds[1]), int(h.Bounds[2])}, DR: h.DR, Groups: int(h.Groups())}
	if h.Kind.Parallel() {
		r.order = m.config.Order
	}
	copy(r.slots[:], r.inputs)
	for i, t := range r.outputs {
		r.slots[h.OutputSlot(i)] = t
	}
	b := vector.Block{
		Kind: h.Kind, Code: m.decode(r.block.Entry.Body, h.Signature()), Entry: r.block.Entry.Start, Grid: r.grid, Order: r.order,
		GGPRs: m.ggprs, SSRs: m.ssrs, Global: m.global, Tiles: r.slots,
		Ignore: m.config.Ignore, MaxSteps: m.config.MaxSteps, Pausable: r.pausable,
	}
	for i, arg := range r.block.Args {
		b.Args[i] = arg.Value
	}
	for i, result := range r.block.Results {
		b.Results[i] = result.Value
	}
	if source := r.block.Header; source != nil {
		b.Addr, b.Next = source.Addr, source.Next
	}
	if m.engine == nil {
		m.engine = new(vector.Engine)
	}
	m.engine.Start(&b)
	r.inEngine = true
}

// commit makes the block's effects the machine's.
func (r *Run) commit() error {
	m := r.m
	for i, in := range r.block.Inputs {
		if in.Ref.Depth != 0 && !in.Ref.Reuse {
			m.tiles.Release((*storage.Tile)(r.inputs[i]))
		}
	}
	for i, o := range r.block.Outputs {
		if o.Queue != isa.QueueS {
			m.tiles.Push(o.Queue, (*storage.Tile)(r.outputs[i]))
		}
	}
	for _, arg := range r.block.Args {
		if arg.Set && arg.Reg != 0 && r.overwritten&(1<<arg.Reg) == 0 {
			m.ggprs[arg.Reg] = arg.Value
		}
	}
	if r.inEngine {
		r.commitRegisters()
	}
	return r.end(Committed, nil)
}

func (r *Run) commitRegisters() {
	m, e := r.m, r.m.engine
	e.CommitSSRs(&m.ssrs)
	results := e.Results()
	for i, result := range r.block.Results {
		m.ggprs[result.Reg] = results[i]
	}
	if r.header.Kind == isa.STD {
		r.branches = e.Condition()
		e.CommitGGPRs(&m.ggprs)
	}
}
