package access

import "example.com/lxsh/machine/memory"

// Most blocks write each byte of an output once and never read it. While that
// holds, the tile's own bitmap of written bytes proves that nothing races, and
// the area is coarse. The invariant of a coarse area is:
//
//   - its shadows are unused, and it has had no load;
//   - every written byte was stored exactly once;
//   - its footprint stored lists those that the running group wrote.
//
// A store claims its bytes, which succeeds only if none was written. The first
// access that breaks the pattern refines the area, which then has shadows like
// any other.

// claimRange marks n bytes of a coarse area as written, if none of them was.
func (a *area) claimRange(c clock, off, n int) bool {
	lines := a.written[uint(off)/lineSize : uint(off+n-1)/lineSize+1]
	last := len(lines) - 1
	head := ^uint64(0) << (uint(off) % lineSize)
	tail := ^uint64(0) >> (uint(-off-n) % lineSize)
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
	a.stored.addStripe(c, off, n, 0, 1)
	return true
}

// claimLines is claimRange for whole lines, which most rows are.
func (a *area) claimLines(c clock, off, n int) bool {
	lines := a.written[uint(off)/lineSize:][:uint(n)/lineSize]
	for _, written := range lines {
		if written != 0 {
			return false
		}
	}
	for i := range lines {
		lines[i] = ^uint64(0)
	}
	a.stored.addStripe(c, off, n, 0, 1)
	return true
}

// ClaimAhead claims n bytes at a local address for groups that will have ended
// before the next access. It returns them for the caller to fill, or nil unless
// they are unwritten bytes of a coarse area.
func (v *View) ClaimAhead(addr uint64, n int) []byte {
	a, off := v.find(memory.TileSpace, addr)
	if a == nil || !a.coarse || n > a.writable-off {
		return nil
	}
	claimed := a.claimRange(v.clock, off, n)
	if !claimed {
		return nil
	}
	return a.data[off : off+n]
}

// Unclaim takes back a ClaimAhead whose bytes were not filled. The running
// group must have made no other store.
func (v *View) Unclaim(addr uint64, n int) {
	a, off := v.find(memory.TileSpace, addr)
	a.written.Clear(off, n)
	a.stored.stripes = a.stored.stripes[:0]
}

// claimLanes is claimRange for aligned lanes, which lie in one line each. It
// also fails if two lanes have one offset.
func (a *area) claimLanes(c clock, offsets []uint32, size int) bool {
	anyWasSet := flipAt(a.written, offsets, size)
	if anyWasSet {
		flipAt(a.written, offsets, size)
		return false
	}
	a.stored.addLanes(c, offsets, size)
	return true
}

// claimStripe is claimLanes for evenly spaced lanes.
func (a *area) claimStripe(c clock, off, size, stride, count int) bool {
	anyWasSet := flipEvery(a.written, off, size, stride, count)
	if anyWasSet {
		flipEvery(a.written, off, size, stride, count)
		return false
	}
	a.stored.addStripe(c, off, size, stride, count)
	return true
}

// refine gives a coarse area the shadow of stores that it would have had.
func (a *area) refine(c clock) {
	stores := &a.shadows[Write]
	a.coarse, stores.used = false, true
	for i, written := range a.written {
		if written != 0 {
			off := i * lineSize
			*stores.pageFor(c, off).at(off) = shadowLine{earlier: written, stamp: c.group}
		}
	}
	// That put every byte down to earlier groups, so take back the running group's.
	a.stored.eachLine(c, func(own lineBytes) {
		l := stores.pageFor(c, own.off).at(own.off)
		l.earlier &^= own.bytes
		l.latest |= own.bytes
	})
}
