package access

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
