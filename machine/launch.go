package machine

import (
	"context"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Run runs a block to its end. If ctx ends first, the block ends as it would
// at a fault, and the error is the context's cause.
func (m *Machine) Run(ctx context.Context, b Block) (*Run, error) {
	r, err := m.startBlock(b, false)
	if err == nil && !r.Done() {
		_, err = r.Continue(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Start executes a block's header and pauses before its first instruction. A
// block with no groups commits at once.
func (m *Machine) Start(b Block) (*Run, error) { return m.startBlock(b, true) }

// ready prepares the machine for new work, or says why it cannot take any.
func (m *Machine) ready() error {
	if m.active != nil {
		return ErrBusy
	}
	if m.faultedCall != nil {
		m.faultedCall.freeStack()
		m.faultedCall = nil
	}
	return m.configErr
}

func (m *Machine) startBlock(b Block, pausable bool) (*Run, error) {
	if err := m.ready(); err != nil {
		return nil, err
	}
	if err := b.validate(); err != nil {
		return nil, err
	}
	r := &Run{m: m, output: new(m.output)}
	r.readBlock(b)
	if err := r.validateData(); err != nil {
		return nil, err
	}
	if body := b.Entry.Body; body != nil && body.Program != nil {
		if err := m.Load(body.Program); err != nil {
			return nil, err
		}
	}
	r.header.Pausable, r.header.Control.Output = pausable, r.output.write
	if err := r.launch(b.Observers); err != nil {
		return nil, err
	}
	return r, nil
}

// validateData finds element types and layouts that no header could express.
func (r *Run) validateData() error {
	if family := r.header.Kind.Family(); family == isa.MoveFamily || family == isa.MatrixFamily {
		return r.header.ValidateData()
	}
	return nil
}

// launch executes a header that has been read, and tells the observers. The
// block may end there, by an exception or for want of groups.
func (r *Run) launch(observers []Observer) error {
	m := r.m
	m.changed()
	m.active, m.last = r, r

	executor := m.executorOf(r.header.Kind.Family())
	x := r.checkHeader()
	if x == nil {
		x = executor.Check(&r.header)
	}
	if x == nil {
		r.makeOutputs()
		r.planGroups()
	} else {
		r.header.InputTiles = nil
	}
	r.audience.gather(r, m.config.Observers, observers)
	if !r.audience.transient {
		r.shown()
	}
	if x == nil {
		r.header.Count, r.startSSRs = r.audience.count, m.state.SSRs
		r.attach(executor)
		executor.Start(&r.header)
	}

	if err := r.notify(Observer.Begin); err != nil {
		return r.end(Aborted, err)
	}
	if x != nil {
		return r.endWithException(x)
	}
	return r.commitIfDone()
}

// checkHeader applies the rules that all headers share, and binds the inputs.
func (r *Run) checkHeader() *fault.Exception {
	h, config := &r.header, &r.m.config
	if x := fault.First(h.Check(), r.checkInputData()); x != nil {
		return x
	}
	if x := r.bindInputs(); x != nil {
		return x
	}
	if h.Kind.HasBody() && h.Groups() > int64(config.MaxGroups) {
		return fault.New(fault.GroupLimit, "the block has %d groups, and the limit is %d", h.Groups(), config.MaxGroups).
			WithHint("raise the machine's max_groups")
	}
	return r.program.checkLimit()
}

func (r *Run) checkInputData() *fault.Exception {
	for i, in := range r.inputs {
		if len(in.Data) > memory.MaxTileSize {
			return fault.New(fault.TileSize, "input %d has %d bytes, and a tile holds at most %s", i+1, len(in.Data), isa.SizeText(memory.MaxTileSize)).
				WithHint("put larger data in global memory and use a memory block")
		}
	}
	return nil
}

func (r *Run) bindInputs() (first *fault.Exception) {
	h := &r.header
	h.InputTiles = h.InputTiles[:0]
	for i, in := range r.inputs {
		tile, x := r.m.inputTile(in)
		first = fault.First(first, x)
		h.InputTiles = append(h.InputTiles, tile)
		r.inputs[i].Data = nil // The tile has a copy.
	}
	return first
}

func (m *Machine) inputTile(in Input) (*storage.Tile, *fault.Exception) {
	tiles := &m.state.Tiles
	if in.Ref.Depth != 0 {
		t := tiles.At(in.Ref)
		in.Ref.Reuse = false
		switch {
		case t == nil:
			return nil, legal.Missing(in.Ref)
		case t.Released():
			return nil, legal.Released(in.Ref.String())
		}
		return t, nil
	}
	if in.Tile == nil {
		t, _ := memory.TileOf(in.Data, nil) // checkInputData has seen that it fits.
		return (*storage.Tile)(t), nil
	}
	t := (*storage.Tile)(in.Tile)
	ref, queued := tiles.Find(t)
	switch {
	case !queued:
		return t.Clone(), nil
	case t.Released():
		return nil, legal.Released(ref.String())
	}
	return t, nil
}

func (r *Run) makeOutputs() {
	h := &r.header
	h.OutputTiles = h.OutputTiles[:0]
	for i, o := range h.Outputs {
		if r.program != nil {
			h.OutputTiles = append(h.OutputTiles, r.program.tiles.take(int(o.Size)))
			continue
		}
		asked := r.given.Outputs[i]
		tile := storage.NewTile(int(o.Size), int(asked.Bytes))
		tile.Tag = asked.Tag
		h.OutputTiles = append(h.OutputTiles, tile)
	}
}

// planGroups cuts a body's iterations into groups, and orders them.
func (r *Run) planGroups() {
	h := &r.header
	if h.Kind.HasBody() {
		r.grid = gridOf(&h.Header)
	}
	if h.Kind.Parallel() {
		r.order = r.m.config.Order.forEngine()
	}
}
