package tilemove

import (
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
)

// addresses is where the elements of an MGATHER or MSCATTER lie in global memory.
type addresses struct {
	base    uint64
	offsets []uint64
	cols    int
}

// addresses reads the offsets from the block's last input.
func (op *Operation) addresses(b *exec.Block) addresses {
	data, size := b.InputTiles[len(b.InputTiles)-1].Data(), op.plan.OffsetSize
	op.offsets = elements.Resized(op.offsets, op.plan.Rows*op.plan.Cols)
	for n := range op.offsets {
		op.offsets[n] = storage.Get(data[n*size:], size)
	}
	return addresses{b.ArgValues[0], op.offsets, op.plan.Cols}
}

func (a *addresses) at(i, j int) uint64 { return a.base + a.offsets[i*a.cols+j] }

// plainRegion returns the region that holds the base and every element of size
// bytes, if that region has no unwritten bytes to keep track of. Otherwise it
// returns nil.
func (a *addresses) plainRegion(g *storage.Global, size int) *storage.Region {
	region := g.At(a.base)
	if region == nil || region.Written() != nil || len(a.offsets) == 0 {
		return nil
	}
	room, furthest := region.End()-a.base, slices.Max(a.offsets)
	if furthest >= room || uint64(size) > room-furthest {
		return nil
	}
	return region
}

// report tells each element to note, if anybody looks.
func (a *addresses) report(b *exec.Block, note func(addr uint64, n int)) {
	if !b.Observed() {
		return
	}
	for _, offset := range a.offsets {
		note(a.base+offset, b.Data.Type.Size())
	}
}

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
	from, global, size := op.addresses(b), b.State.Global, b.Data.Type.Size()
	// Of two reads of unwritten bytes, that of an offset is the cause.
	x := op.readList(b, 0, op.plan.OffsetSize)
	region := from.plainRegion(global, size)
	if region == nil {
		x = fault.First(x, checkElements(b, access.Read, op.plan.Rows, op.plan.Cols, from.at))
	}
	if x != nil {
		return x
	}

	data := b.OutputTiles[0].Change(0, len(from.offsets)*size)
	if region != nil {
		table := region.Data()[from.base-region.Addr():]
		for n, offset := range from.offsets {
			storage.Put(data[n*size:], size, storage.Get(table[offset:], size))
		}
	} else {
		for n, offset := range from.offsets {
			global.Load(from.base+offset, data[n*size:][:size])
		}
	}
	from.report(b, b.NoteLoad)
	b.NoteOutput(0, 0, len(data))
	return nil
}

// scatter runs MSCATTER.
func (op *Operation) scatter(b *exec.Block) *fault.Exception {
	to, global, size := op.addresses(b), b.State.Global, b.Data.Type.Size()
	x := fault.First(op.readList(b, 0, size), op.readList(b, 1, op.plan.OffsetSize))
	region := to.plainRegion(global, size)
	if region == nil || region.ReadOnly() {
		x = fault.First(x, checkElements(b, access.Write, op.plan.Rows, op.plan.Cols, to.at))
	}
	if x != nil {
		return x
	}

	data := b.InputTiles[0].Data()
	if region != nil {
		table := region.Change(int(to.base-region.Addr()), int(region.End()-to.base))
		for n, offset := range to.offsets {
			storage.Put(table[offset:], size, storage.Get(data[n*size:], size))
		}
	} else {
		for n, offset := range to.offsets {
			global.Store(to.base+offset, data[n*size:][:size])
		}
	}
	to.report(b, b.NoteStore)
	return nil
}
