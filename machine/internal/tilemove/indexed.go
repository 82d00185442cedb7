package tilemove

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/memory"
)

// addresses is where the elements of an MGATHER or MSCATTER lie in global memory.
type addresses struct {
	base       uint64
	offsets    []byte
	offsetSize int
	cols       int
}

// addresses reads the offsets from the block's last input.
func (op *Operation) addresses(b *exec.Block) addresses {
	offsets := b.InputTiles[len(b.InputTiles)-1]
	return addresses{b.ArgValues[0], offsets.Data(), op.plan.OffsetSize, op.plan.Cols}
}

func (a *addresses) of(n int) uint64 {
	return a.base + memory.Get(a.offsets[n*a.offsetSize:], a.offsetSize)
}

func (a *addresses) at(i, j int) uint64 { return a.of(i*a.cols + j) }

// readList reports that an element of size bytes is read from input tile k for
// each one moved, or raises if one has an unwritten byte.
func (op *Operation) readList(b *exec.Block, k, size int) *fault.Exception {
	count, cols := op.plan.Rows*op.plan.Cols, op.plan.Cols
	at := b.InputTiles[k].FirstUnwritten(0, count*size)
	if at >= 0 && !b.State.Ignore.Has(fault.UninitializedRead) {
		return unwritten(b, k, elements.Hole{Row: at / size / cols, Col: at / size % cols, Byte: at})
	}
	b.NoteInput(k, 0, count*size)
	return nil
}

// gather runs MGATHER.
func (op *Operation) gather(b *exec.Block) *fault.Exception {
	from, global := op.addresses(b), b.State.Global
	count, size := op.plan.Rows*op.plan.Cols, b.Data.Type.Size()
	x := checkElements(b, access.Read, op.plan.Rows, op.plan.Cols, from.at)
	// Of two reads of unwritten bytes, that of an offset is the cause.
	x = fault.First(op.readList(b, 0, from.offsetSize), x)
	if x != nil {
		return x
	}
	data := b.OutputTiles[0].Change(0, count*size)
	for n := range count {
		addr := from.of(n)
		global.Load(addr, data[n*size:][:size])
		b.NoteLoad(addr, size)
	}
	b.NoteOutput(0, 0, len(data))
	return nil
}

// scatter runs MSCATTER.
func (op *Operation) scatter(b *exec.Block) *fault.Exception {
	to, global := op.addresses(b), b.State.Global
	count, size := op.plan.Rows*op.plan.Cols, b.Data.Type.Size()
	x := checkElements(b, access.Write, op.plan.Rows, op.plan.Cols, to.at)
	x = fault.First(x, op.readList(b, 0, size))
	x = fault.First(x, op.readList(b, 1, to.offsetSize))
	if x != nil {
		return x
	}
	data := b.InputTiles[0].Data()
	for n := range count {
		addr := to.of(n)
		global.Store(addr, data[n*size:][:size])
		b.NoteStore(addr, size)
	}
	return nil
}
