package access

import (
	"math/bits"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file holds the short cuts for accesses that lie in one tile or region
// and raise nothing. Each does all that Check and Load or Store would, or
// declines having moved no data; the caller then takes the general way, which
// alone decides on exceptions.

// Constant returns the written bytes of an input tile from addr on, or nil.
// They never change, so a register may go on pointing at them.
func (v *View) Constant(addr uint64) []byte {
	if slot := addr>>slotShift - 1; slot < memory.FirstOutput {
		if a, off := &v.slots[slot], addr%(1<<slotShift); off < uint64(a.unchecked) {
			return a.data[off:a.unchecked]
		}
	}
	return nil
}

// TryRead returns the n bytes at addr for a load, or nil.
func (v *View) TryRead(space memory.Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	if a == nil || off+n > a.unchecked && !v.readable(a, off, n) {
		return nil
	}
	return a.data[off : off+n]
}

func (v *View) readable(a *area, off, n int) bool {
	return n <= len(a.data)-off && (a.tile == nil || a.tile.FirstUnwritten(off, n) < 0) && v.races(a, off, n, Read).Empty()
}

// Peek returns n bytes whose load was checked earlier, or nil.
func (v *View) Peek(space memory.Space, addr uint64, n int) []byte {
	if a, off := v.find(space, addr); a != nil && n <= len(a.data)-off {
		return a.data[off : off+n]
	}
	return nil
}

// TryWrite returns the n bytes at addr, which the caller must then fill, or nil.
func (v *View) TryWrite(space memory.Space, addr uint64, n int) []byte {
	a, off := v.find(space, addr)
	switch {
	case a == nil || n > a.writable-off:
		return nil
	case a.coarse && a.claimRange(v.clock, off, n):
		return a.data[off : off+n]
	case !v.races(a, off, n, Write).Empty():
		return nil
	}
	return v.change(a, off, n)
}

// located is an access whose active lanes all lie in one area.
type located struct {
	*area
	count   int
	lanes   [isa.Lanes]uint8
	offsets [isa.Lanes]uint32
	aligned bool
}

// locate finds the offsets of the active lanes, of which there must be one. It
// returns nil unless all lie where an access of their kind may reach.
func (v *View) locate(a *memory.Access, kind Kind) *located {
	in := &v.located
	if in.area, _ = v.find(a.Space, a.Address(bits.TrailingZeros64(a.Mask))); in.area == nil {
		return nil
	}
	limit, base := len(in.data), in.base
	if kind != Read {
		limit = in.writable
	}
	var highest, low uint64
	if a.Listed {
		highest, low = in.fromList(a.Mask, &a.List, base)
	} else {
		highest, low = in.fromStride(a.Mask, a.Base-base, a.Stride)
	}
	if limit < a.Size || highest > uint64(limit-a.Size) {
		return nil
	}
	in.count, in.aligned = bits.OnesCount64(a.Mask), low&uint64(a.Size-1) == 0
	return in
}

// TryGather loads the active lanes into dst, packed at the access's size. With
// dst nil it only checks and records them.
func (v *View) TryGather(a *memory.Access, dst []byte) bool {
	in := v.locate(a, Read)
	if in == nil {
		return false
	}
	size, unchecked := a.Size, in.unchecked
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
func (v *View) PeekLanes(a *memory.Access, dst []byte) bool {
	in := v.locate(a, Read)
	if in != nil {
		in.load(dst, a.Size)
	}
	return in != nil
}

func (in *located) load(dst []byte, size int) {
	if size == 4 {
		in.loadWords((*words)(dst))
		return
	}
	for i, off := range in.offsets[:in.count] {
		memory.Put(dst[int(in.lanes[i])*size:], size, memory.Get(in.data[off:], size))
	}
}

func (in *located) store(src []byte, size int) {
	if size == 4 {
		in.storeWords((*words)(src))
		return
	}
	for i, off := range in.offsets[:in.count] {
		memory.Put(in.data[off:], size, memory.Get(src[int(in.lanes[i])*size:], size))
	}
}

// TryScatter stores the active lanes from src, where they are packed at the
// access's size.
func (v *View) TryScatter(a *memory.Access, src []byte) bool {
	if !a.Listed && a.Mask&(a.Mask+1) == 0 && v.tryStripe(a, src) {
		return true
	}
	in := v.locate(a, Write)
	if in == nil || !in.aligned { // aligned lanes lie in one line each
		return false
	}
	offsets := in.offsets[:in.count]
	if !(in.coarse && in.claimLanes(v.clock, offsets, a.Size)) && !v.changeLines(in.area, offsets, a.Size) {
		return false
	}
	in.store(src, a.Size)
	return true
}

// tryStripe stores evenly spaced, aligned lanes, from lane 0 up, to a coarse area.
func (v *View) tryStripe(a *memory.Access, src []byte) bool {
	to, off := v.find(a.Space, a.Base)
	size, stride, count := a.Size, int(a.Stride), bits.Len64(a.Mask)
	if to == nil || !to.coarse || a.Stride-1 >= memory.MaxTileSize || (off|stride)&(size-1) != 0 ||
		off+(count-1)*stride+size > to.writable || !to.claimStripe(v.clock, off, size, stride, count) {
		return false
	}
	if size == 4 {
		storeWordsEvery(to.data[off:], uint(stride), (*words)(src), uint(count))
		return true
	}
	for lane := range count {
		memory.Put(to.data[off+lane*stride:], size, memory.Get(src[lane*size:], size))
	}
	return true
}

// mark is some bytes of one line.
type mark struct {
	line  uint32
	bytes uint64
}

// changeLines is races and then change for aligned lanes, a line at a time.
func (v *View) changeLines(a *area, offsets []uint32, size int) bool {
	marks, lane := v.marks[:0], uint64(1)<<size-1
	current := mark{line: offsets[0] / lineSize}
	for _, off := range offsets {
		if off/lineSize != current.line {
			marks, current = append(marks, current), mark{line: off / lineSize}
		}
		current.bytes |= lane << (off % lineSize)
	}
	return v.changeMarks(a, append(marks, current))
}

// TryWriteSome returns the bytes of all 64 lanes of elements side by side, of
// which the caller must then change just the active ones, or nil.
func (v *View) TryWriteSome(a *memory.Access) []byte {
	to, off := v.find(a.Space, a.Base)
	n := isa.Lanes * a.Size
	if to == nil || n > to.writable-off {
		return nil
	}
	marks, line, shift := v.marks[:0], uint32(off/lineSize), uint(off%lineSize)
	var carried uint64
	for i := range a.Size {
		bytes := widenBits(a.Mask>>(i*lineSize/a.Size), a.Size)
		marks = append(marks, mark{line + uint32(i), bytes<<shift | carried})
		carried = bytes >> (lineSize - shift)
	}
	if carried != 0 {
		marks = append(marks, mark{line + uint32(a.Size), carried})
	}
	if !v.changeMarks(to, marks) {
		return nil
	}
	return to.data[off : off+n]
}

// widenBits turns each of the low 64/size bits of mask into size bits.
func widenBits(mask uint64, size int) uint64 {
	for n := size; n > 1; n /= 2 {
		mask &= 1<<32 - 1
		mask = (mask | mask<<16) & 0x0000FFFF0000FFFF
		mask = (mask | mask<<8) & 0x00FF00FF00FF00FF
		mask = (mask | mask<<4) & 0x0F0F0F0F0F0F0F0F
		mask = (mask | mask<<2) & 0x3333333333333333
		mask = (mask | mask<<1) & 0x5555555555555555 * 3
	}
	return mask
}

// changeMarks records a store unless it races.
func (v *View) changeMarks(a *area, marks []mark) bool {
	if a.tracked[Write] {
		a.refine(v.clock)
		for _, m := range marks {
			if a.clashes(v.clock, m) {
				return false
			}
		}
	}
	for _, m := range marks {
		if a.tile != nil {
			a.tile.Written()[m.line] |= m.bytes
		} else {
			v.saveForStore(a, int(m.line)*lineSize, 1)
		}
	}
	return true
}

// clashes records a store, and reports whether an earlier group touched its bytes.
func (a *area) clashes(c clock, m mark) bool {
	off, s := int(m.line)*lineSize, &a.shadows
	s[Write].used = true
	l := s[Write].page(c, off).at(off)
	l.refresh(c)
	l.now |= m.bytes
	earlier := l.before
	if s[Read].used || s[Atomic].used {
		earlier |= s[Read].line(c, off).before | s[Atomic].line(c, off).before
	}
	return earlier&m.bytes != 0
}
