package memory

import (
	"math/bits"

	"example.com/lxsh/machine/isa"
)

// This file holds the short cuts for accesses that lie in one tile or region
// and raise nothing. Each does all that Check and Load or Store would, or
// declines having moved no data; the caller then takes the general way, which
// alone decides on exceptions.

// Constant returns the written bytes of an input tile from addr on, or nil.
// They never change, so a register may go on pointing at them.
func (v *View) Constant(addr uint64) []byte {
	if slot := addr>>slotShift - 1; slot < FirstOutput {
		if a, off := &v.slots[slot], addr%(1<<slotShift); a.tile != nil && off < uint64(a.tile.solid) {
			return a.data[off:a.tile.solid]
		}
	}
	return nil
}

// TryRead returns the n bytes at addr for a load, or nil.
func (v *View) TryRead(space Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil || !v.readable(a, off, n) {
		return nil
	}
	return a.data[off : off+n]
}

func (v *View) readable(a *area, off, n int) bool {
	return n <= len(a.data)-off && (a.tile == nil || a.tile.FirstUnwritten(off, n) < 0) && (!a.tracked[Read] || v.races(a, off, n, Read) == 0)
}

// Peek returns n bytes whose load was checked earlier, or nil.
func (v *View) Peek(space Space, addr uint64, n int) []byte {
	if a, off := v.find(space, addr); a != nil && n <= len(a.data)-off {
		return a.data[off : off+n]
	}
	return nil
}

// TryWrite returns the n bytes at addr, which the caller must then fill, or nil.
func (v *View) TryWrite(space Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil || n > a.writable-off || v.races(a, off, n, Write) != 0 {
		return nil
	}
	return v.change(a, off, n)
}

// lanesIn holds the offsets in one area of an access's active lanes.
type lanesIn struct {
	*area
	count   int
	lanes   [isa.Lanes]uint8
	offsets [isa.Lanes]uint32
}

// locate finds the offsets, and reports whether all lie where kind may reach.
func (in *lanesIn) locate(v *View, a *Access, kind Kind) bool {
	if in.area, _ = v.find(a.Space, a.Address(bits.TrailingZeros64(a.Mask))); in.area == nil {
		return false
	}
	limit := len(in.data)
	if kind != Read {
		limit = in.writable
	}
	var highest uint64
	n := 0
	for m := a.Mask; m != 0; m &= m - 1 {
		lane := bits.TrailingZeros64(m)
		off := a.Address(lane) - in.base
		highest = max(highest, off)
		in.lanes[n%isa.Lanes], in.offsets[n%isa.Lanes] = uint8(lane), uint32(off)
		n++
	}
	in.count = n
	return limit >= a.Size && highest <= uint64(limit-a.Size)
}

// TryGather loads the active lanes, of which there must be one, into dst,
// packed at the access's size. With dst nil it only checks and records them.
func (v *View) TryGather(a *Access, dst []byte) bool {
	var in lanesIn
	if !in.locate(v, a, Read) {
		return false
	}
	size := a.Size
	unchecked := len(in.data)
	if in.tile != nil {
		unchecked = in.tile.solid
	}
	if in.tracked[Read] {
		unchecked = 0
	}
	for _, off := range in.offsets[:in.count] {
		if int(off)+size > unchecked && !v.readable(in.area, int(off), size) {
			return false
		}
	}
	if dst != nil {
		in.load(dst, size)
	}
	return true
}

// PeekLanes is TryGather for lanes whose load was checked earlier.
func (v *View) PeekLanes(a *Access, dst []byte) bool {
	var in lanesIn
	if !in.locate(v, a, Read) {
		return false
	}
	in.load(dst, a.Size)
	return true
}

func (in *lanesIn) load(dst []byte, size int) {
	for i, off := range in.offsets[:in.count] {
		Put(dst[int(in.lanes[i])*size:], size, Get(in.data[off:], size))
	}
}

// TryScatter stores the active lanes, of which there must be one, from src,
// where they are packed at the access's size.
func (v *View) TryScatter(a *Access, src []byte) bool {
	var in lanesIn
	if !in.locate(v, a, Write) {
		return false
	}
	offsets, size := in.offsets[:in.count], a.Size
	var low uint32
	for _, off := range offsets {
		low |= off
	}
	// Aligned lanes lie in one line each.
	if low&uint32(size-1) != 0 || in.tracked[Write] && !v.claim(in.area, offsets, size) {
		return false
	}
	if in.tile != nil {
		written, lane := in.tile.written, uint64(1)<<size-1
		for _, off := range offsets {
			written[off/lineSize] |= lane << (off % lineSize)
		}
	} else {
		for _, off := range offsets {
			v.save(in.area, int(off), size)
		}
	}
	for i, off := range offsets {
		Put(in.data[off:], size, Get(src[int(in.lanes[i])*size:], size))
	}
	return true
}

// claim records stores that each lie in one line, and reports whether none races.
func (v *View) claim(a *area, offsets []uint32, size int) bool {
	if a.shadows[Read].used || a.shadows[Atomic].used {
		for _, off := range offsets {
			if v.races(a, int(off), size, Write) != 0 {
				return false
			}
		}
		return true
	}
	s, c, lane := &a.shadows[Write], v.clock, uint64(1)<<size-1
	s.used = true
	var clash uint64
	for _, off := range offsets {
		page := s.pages.get(int(off))
		if page == nil {
			page = s.newPage(int(off))
		}
		l, mask := page.at(int(off)), lane<<(off%lineSize)
		l.refresh(c)
		l.now |= mask
		clash |= l.before & mask
	}
	return clash == 0
}
