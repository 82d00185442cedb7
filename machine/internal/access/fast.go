package access

import (
	"unsafe"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file holds the short cuts for an access that is one range of bytes.
// Those for lanes that lie apart are in fast_lanes.go.

// Constant returns the n bytes at a local address, if they lie in the written
// part of an input tile, or else nil. Such bytes never change, so a register
// may go on pointing at them.
func (v *View) Constant(addr uint64, n int) []byte {
	slot, off := addr/tilespace.SlotSpacing-1, addr%tilespace.SlotSpacing
	if slot >= tilespace.FirstOutput || off+uint64(n) > uint64(v.slots[slot].unchecked) {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(start(v.slots[slot].data), off)), n)
}

// TryRead returns the n bytes at addr for a load, or nil.
func (v *View) TryRead(space memory.Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil {
		return nil
	}
	a.wasLoaded = true
	if off+n > a.unchecked {
		if n > len(a.data)-off {
			return nil
		}
		if a.onlyNeedsMark() {
			a.shadows[Read].markRange(v.clock, off, n)
			return a.data[off : off+n]
		}
		broken := v.judgeBytes(a, off, n, Read)
		if !broken.Without(v.Ignore).Empty() {
			return nil
		}
	}
	return a.data[off : off+n]
}

// onlyNeedsMark reports whether a load can break no rule here, and need only
// be marked in case a later group stores. That is so for the inputs of most
// parallel memory blocks: regions that the block has so far only loaded from.
func (a *area) onlyNeedsMark() bool {
	return a.written == nil && !a.logsLoads && !a.shadows[Write].used && !a.shadows[Atomic].used
}

// Peek returns n bytes whose load was checked earlier, or nil if they do not
// lie in one area.
func (v *View) Peek(space memory.Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil || n > len(a.data)-off {
		return nil
	}
	return a.data[off : off+n]
}

// TryWrite returns the n bytes at addr, which the caller must then fill, or nil.
func (v *View) TryWrite(space memory.Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil || n > a.writable-off {
		return nil
	}
	if a.coarse {
		var claimed bool
		if (off|n)%lineSize == 0 {
			claimed = a.claimLines(v.clock, off, n)
		} else {
			claimed = a.claimRange(v.clock, off, n)
		}
		if claimed {
			return a.data[off : off+n]
		}
	}
	broken := v.recordRange(a, Write, off, n)
	if !broken.Without(v.Ignore).Empty() {
		return nil
	}
	return v.changeRange(a, off, n)
}

// TryWriteSome returns the bytes of all 64 lanes of elements side by side, of
// which the caller must then change just the active ones, or nil.
func (v *View) TryWriteSome(store *memory.Access) []byte {
	a, off := v.find(store.Space, store.Base)
	size := store.Size
	if a == nil || isa.Lanes*size > a.writable-off {
		return nil
	}
	// The lanes fill as many lines as each has bytes. If they start inside a
	// line, the top of each such part is carried into the next.
	lines, shift := v.lineBuffer[:0], uint(off%lineSize)
	var carried uint64
	for i := range size {
		bytes := widenBits(store.Mask>>(i*lineSize/size), size)
		lines = append(lines, lineBytes{off + i*lineSize, bytes<<shift | carried})
		carried = bytes >> (lineSize - shift)
	}
	if carried != 0 {
		lines = append(lines, lineBytes{off - int(shift) + size*lineSize, carried})
	}
	changed := v.tryChangeLines(a, Write, lines)
	if !changed {
		return nil
	}
	return a.data[off : off+isa.Lanes*size]
}

// widenBits turns each of the low 64/size bits of mask into size bits.
func widenBits(mask uint64, size int) uint64 {
	for n := size; n > 1; n /= 2 {
		// Each round moves bit i to bit 2i, and then copies it to bit 2i+1.
		mask &= 1<<32 - 1
		mask = (mask | mask<<16) & 0x0000FFFF0000FFFF
		mask = (mask | mask<<8) & 0x00FF00FF00FF00FF
		mask = (mask | mask<<4) & 0x0F0F0F0F0F0F0F0F
		mask = (mask | mask<<2) & 0x3333333333333333
		mask = (mask | mask<<1) & 0x5555555555555555 * 3
	}
	return mask
}

// tryChangeLines records a store or an atomic, and unless it races, marks the
// bytes as changed.
func (v *View) tryChangeLines(a *area, kind Kind, lines []lineBytes) bool {
	broken := v.recordLines(a, kind, lines)
	if !broken.Without(v.Ignore).Empty() {
		return false
	}
	v.changeLines(a, lines)
	return true
}
