package machine

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func (b *Block) validateMove() error {
	if b.Data.Type == nil {
		return errors.New("a tile move needs an element type")
	}
	if _, ok := b.Data.Type.PadValue(b.Data.Pad); !ok {
		return fmt.Errorf("%s has no infinity to pad with", b.Data.Type.String())
	}
	if b.Kind != isa.TMOV && (len(b.Args) < 1 || len(b.Args) > 2) {
		return fmt.Errorf("%s takes a base and perhaps a stride", b.Kind)
	}
	if b.Kind == isa.TLOAD && len(b.Inputs) > 0 || b.Kind == isa.TSTORE && len(b.Outputs) > 0 || len(b.Results) > 0 {
		return fmt.Errorf("%s has an input, output or result that it cannot use", b.Kind)
	}
	return nil
}

// moveTiles runs a TLOAD, TSTORE or TMOV whole.
func (r *Run) moveTiles() error {
	src, dst, _ := r.matrices(r.inputs) // bindInputs has seen that they fit
	if x := r.checkMove(&src); x != nil {
		return r.raiseAtHeader(x)
	}
	r.pad()
	size := r.block.Data.Type.Size()
	var element [8]byte
	for i, j := range r.validElements() {
		switch r.block.Kind {
		case isa.TLOAD:
			r.m.global.Load(r.elementAddress(i, j), element[:size])
			tile, off := dst.Locate(i, j)
			(*storage.Tile)(r.outputs[tile]).Write(off, element[:size])
		case isa.TSTORE:
			tile, off := src.Locate(i, j)
			r.m.global.Store(r.elementAddress(i, j), (*storage.Tile)(r.inputs[tile]).Data()[off:off+size])
		default:
			from, fromOff := src.Locate(i, j)
			to, toOff := dst.Locate(i, j)
			(*storage.Tile)(r.outputs[to]).Carry(toOff, (*storage.Tile)(r.inputs[from]), fromOff, size)
		}
	}
	return r.commit()
}

// matrices lays the move over its outputs and, unless one is missing, its inputs.
func (r *Run) matrices(inputs []*memory.Tile) (src, dst legal.Matrix, x *fault.Exception) {
	var from, to []int64
	if r.block.Kind != isa.TLOAD && !slices.Contains(inputs, nil) {
		for _, t := range inputs {
			from = append(from, int64(t.Size()))
		}
		src, x = r.header.Shape(r.block.Data, from, true)
	}
	if r.block.Kind != isa.TSTORE && x == nil {
		for _, o := range r.block.Outputs {
			to = append(to, o.size())
		}
		dst, x = r.header.Shape(r.block.Data, to, false)
	}
	return src, dst, x
}

// validElements yields the row and column of each element that moves, in the
// order in which overlapping stores take effect.
func (r *Run) validElements() iter.Seq2[int, int] {
	return func(yield func(i, j int) bool) {
		for i := range int(r.header.Bounds[1]) {
			for j := range int(r.header.Bounds[0]) {
				if !yield(i, j) {
					return
				}
			}
		}
	}
}

// elementAddress returns where element (i, j) lies in global memory.
func (r *Run) elementAddress(i, j int) uint64 {
	b := &r.block
	size, dense := uint64(b.Data.Type.Size()), r.header.Bounds[0]
	if b.Kind == isa.TLOAD && b.Data.Layout.From == isa.DN || b.Kind == isa.TSTORE && b.Data.Layout.To == isa.DN {
		i, j, dense = j, i, r.header.Bounds[1]
	}
	stride := uint64(dense) * size
	if len(b.Args) > 1 {
		stride = b.Args[1].Value
	}
	return b.Args[0].Value + uint64(i)*stride + uint64(j)*size
}

// checkMove finds a move's first exception, before any byte moves.
func (r *Run) checkMove(src *legal.Matrix) (first *fault.Exception) {
	kind, size := access.Read, r.block.Data.Type.Size()
	switch r.block.Kind {
	case isa.TMOV:
		return nil
	case isa.TSTORE:
		kind = access.Write
	}
	for i, j := range r.validElements() {
		x := access.CheckRange(r.m.global, r.elementAddress(i, j), size, kind, r.m.config.Ignore)
		if x == nil && first == nil && kind == access.Write {
			x = r.checkWritten(src, i, j)
		}
		if x == nil || fault.First(first, x) != x {
			continue
		}
		x.Message += fmt.Sprintf(" (row %d, column %d)", i, j)
		if first = x; x.Rule <= fault.UnmappedStore {
			break // no other rule of a move comes before these
		}
	}
	return first
}

func (r *Run) checkWritten(src *legal.Matrix, i, j int) *fault.Exception {
	tile, off := src.Locate(i, j)
	if at := r.inputs[tile].FirstUnwritten(off, src.Element); at >= 0 && !r.m.config.Ignore.Has(fault.UninitializedRead) {
		return fault.New(fault.UninitializedRead, "TSTORE reads byte %d of input tile %d, which nothing wrote", at, tile+1)
	}
	return nil
}

// pad fills the outputs, so that the valid region can be written over it.
func (r *Run) pad() {
	move := r.block.Data
	if move.Pad == isa.PadNull {
		return
	}
	bits, _ := move.Type.PadValue(move.Pad)
	element := make([]byte, move.Type.Size())
	memory.Put(element, len(element), bits)
	for _, t := range r.outputs {
		for off := 0; off < t.Size(); off += len(element) {
			(*storage.Tile)(t).Write(off, element)
		}
	}
}

// watchedMove returns the stop for a TSTORE that wrote watched bytes, or nil.
func (r *Run) watchedMove() *Stop {
	if r.block.Kind != isa.TSTORE || len(r.stops().watches) == 0 {
		return nil
	}
	for i, j := range r.validElements() {
		store := Touch{Lane: fault.None, Space: memory.GlobalSpace, Address: r.elementAddress(i, j), Size: r.block.Data.Type.Size()}
		if w := r.watching(store); w != nil {
			stop := &Stop{Watch: w, Group: fault.None, Store: store}
			if h := r.block.Header; h != nil {
				stop.Line = h.Line
			}
			return stop
		}
	}
	return nil
}
