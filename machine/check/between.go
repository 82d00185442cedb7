package check

import (
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// number is a GGPR, a bound or an argument, if it is known.
type number struct {
	n     uint64
	known bool
}

func knownNumber(n uint64) number { return number{n, true} }

// plus returns the number with a constant added.
func (x number) plus(n int64) number {
	if !x.known {
		return number{}
	}
	return knownNumber(x.n + uint64(n))
}

// tileState is what is known of a place in a tile queue. The host may have
// filled any place before the program starts, so none is known to be empty.
type tileState struct {
	// size is in bytes, or 0 if it is not known.
	size int64
	// note is the tile's layout. It is nil if the tile has none or it is not
	// known, and in both cases the tile is trusted.
	note *tilelayout.Note
	// released says that some path has released the tile, and kept that some
	// other path has not.
	released, kept bool
}

// machineState is what is known between two blocks.
type machineState struct {
	ggprs [isa.GGPRCount]number
	tiles [isa.QueueS][isa.TileQueueDepth]tileState
	// acc is nil if it is not known. What it points to never changes.
	acc *legal.AccState
}

// unknownState returns the state in which nothing is known but the register zero.
func unknownState() *machineState {
	m := new(machineState)
	m.ggprs[0] = knownNumber(0)
	return m
}

func (m *machineState) tile(ref isa.TileRef) *tileState { return &m.tiles[ref.Queue][ref.Depth-1] }

func (m *machineState) read(v isa.Value) number { return m.ggprs[v.Reg].plus(v.Imm) }

// size returns the size of an output, or 0 if it is not known or no tile can have it.
func (m *machineState) size(v isa.Value) int64 {
	size := m.read(v).n
	if size > memory.MaxTileSize || size&(size-1) != 0 {
		return 0
	}
	return int64(size)
}

// join keeps in m only what also holds in other, and reports whether m changed.
func (m *machineState) join(other *machineState) (changed bool) {
	before := *m
	for i, r := range other.ggprs {
		if m.ggprs[i] != r {
			m.ggprs[i] = number{}
		}
	}
	for q := range m.tiles {
		for i := range m.tiles[q] {
			m.tiles[q][i].join(other.tiles[q][i])
		}
	}
	if !sameAcc(m.acc, other.acc) {
		m.acc = nil
	}
	return *m != before
}

func (t *tileState) join(other tileState) {
	if t.size != other.size {
		t.size = 0
	}
	if t.note != nil && (other.note == nil || t.note.Layout != other.note.Layout) {
		t.note = nil
	}
	if t.released || other.released {
		t.kept = t.kept || other.kept || t.released != other.released
		t.released = true
	}
}

// sameAcc compares two states of ACC, whichever blocks made them.
func sameAcc(a, b *legal.AccState) bool {
	return a != nil && b != nil && a.Type == b.Type && a.Rows == b.Rows && a.Cols == b.Cols
}

// evaluate returns a header with its bounds and sizes filled in. One that is
// not known gets a value that breaks no rule of [legal.Header.Check].
func (m *machineState) evaluate(h *isa.Header) legal.Header {
	return legal.Evaluate(h, func(v isa.Value, isSize bool) int64 {
		switch r := m.read(v); {
		case r.known:
			return int64(r.n)
		case isSize:
			return memory.MinTileSize
		}
		return 1
	})
}

// commit releases a block's inputs, pushes its outputs and forgets its output
// GGPRs. The first outputs get the notes.
func (m *machineState) commit(h *isa.Header, notes []*tilelayout.Note) {
	for _, ref := range h.Inputs {
		if !ref.Reuse {
			t := m.tile(ref)
			t.released, t.kept = true, false
		}
	}
	for i, o := range h.Outputs {
		made := tileState{size: m.size(o.Size)}
		if i < len(notes) {
			made.note = notes[i]
		}
		if o.Queue != isa.QueueS {
			push(m.tiles[o.Queue][:], made)
		}
	}
	for _, r := range h.Results {
		m.ggprs[r] = number{}
	}
}
