package access

import (
	"slices"

	"example.com/lxsh/internal/storage"
)

// Most blocks write each byte of an output once and never read it. While that
// holds, the tile's own bitmap of written bytes proves that nothing races, and
// the area is coarse: it keeps no shadow, only a list of what the running group
// wrote. The first access to break the pattern refines it.

// stripe is count pieces of size bytes, a stride apart.
type stripe struct{ off, size, stride, count int32 }

// own makes room for n more stripes that the running group writes to a coarse area.
func (a *area) own(c clock, n int) []stripe {
	if a.ownStamp != c.group {
		a.owned, a.ownStamp = a.owned[:0], c.group
	}
	used := len(a.owned)
	if used+n > cap(a.owned) {
		a.owned = slices.Grow(a.owned, n)
	}
	a.owned = a.owned[:used+n]
	return a.owned[used:]
}

func (s *stripe) set(off, size, stride, count int) {
	s.off, s.size, s.stride, s.count = int32(off), int32(size), int32(stride), int32(count)
}

// claimRange marks n bytes of a coarse area as written, if none of them was.
func (a *area) claimRange(c clock, off, n int) bool {
	lines := a.tile.Written()[uint(off)/lineSize : uint(off+n-1)/lineSize+1]
	last := len(lines) - 1
	head, tail := ^uint64(0)<<(uint(off)%lineSize), ^uint64(0)>>(uint(-off-n)%lineSize)
	if last == 0 {
		head &= tail
		tail = head
	}
	taken := lines[0]&head | lines[last]&tail
	for i := 1; i < last; i++ {
		taken |= lines[i]
	}
	if taken != 0 {
		return false
	}
	lines[0] |= head
	lines[last] |= tail
	for i := 1; i < last; i++ {
		lines[i] = ^uint64(0)
	}
	a.own(c, 1)[0].set(off, n, 0, 1)
	return true
}

// claimLanes is claimRange for aligned lanes, which lie in one line each.
func (a *area) claimLanes(c clock, offsets []uint32, size int) bool {
	if anyAt(a.tile.Written(), offsets)&(1<<size-1) != 0 {
		return false
	}
	room := a.own(c, len(offsets))
	unused := len(room) - setAt(a.tile.Written(), offsets, int32(size), room)
	a.owned = a.owned[:len(a.owned)-unused]
	return true
}

// claimStripe is claimLanes for evenly spaced lanes.
func (a *area) claimStripe(c clock, off, size, stride, count int) bool {
	lane, from, to := uint64(1)<<size-1, uint(off), uint(off+count*stride)
	if flipEvery(a.tile.Written(), from, to, uint(stride), lane) {
		flipEvery(a.tile.Written(), from, to, uint(stride), lane)
		return false
	}
	a.own(c, 1)[0].set(off, size, stride, count)
	return true
}

// refine gives a coarse area the shadow that it would have had.
func (a *area) refine(c clock) {
	if !a.coarse {
		return
	}
	s := &a.shadows[Write]
	a.coarse, s.used = false, true
	for i, written := range a.tile.Written() {
		if written != 0 {
			*s.page(c, i*lineSize).at(i * lineSize) = line{before: written, stamp: c.group}
		}
	}
	if a.ownStamp != c.group {
		return
	}
	for _, own := range a.owned {
		for i := range own.count {
			s.reassign(c, int(own.off+i*own.stride), int(own.size))
		}
	}
}

// reassign gives n bytes that were put down to earlier groups to the running one.
func (s *shadow) reassign(c clock, off, n int) {
	for end := off + n; off < end; {
		mask, next := storage.LineBits(off, end)
		l := s.page(c, off).at(off)
		l.before, l.now, off = l.before&^mask, l.now|mask, next
	}
}
