package memory

// Most blocks write each byte of an output once and never read it. While that
// holds, the tile's own bitmap of written bytes proves that nothing races, and
// the area is coarse: it keeps no shadow, only a list of what the running group
// wrote. The first access to break the pattern refines it.

// mark is some bytes of one line.
type mark struct {
	line  uint32
	bytes uint64
}

// own returns what the running group has written to a coarse area.
func (a *area) own(c clock) []mark {
	if a.ownStamp != c.group {
		a.ownMarks, a.ownStamp = a.ownMarks[:0], c.group
	}
	return a.ownMarks
}

// claimRange marks n bytes as written, if none of them was.
func (a *area) claimRange(c clock, off, n int) bool {
	own, written := a.own(c), a.tile.written
	for end := off + n; off < end; {
		mask, next := lineBits(off, end)
		line := uint32(off) / lineSize
		if written[line]&mask != 0 {
			return a.unclaim(own)
		}
		written[line] |= mask
		own, off = append(own, mark{line, mask}), next
	}
	a.keepOwn(own)
	return true
}

// claimLanes is claimRange for lanes that lie in one line each.
func (a *area) claimLanes(c clock, offsets []uint32, size int) bool {
	own, written, lane := a.own(c), a.tile.written, uint64(1)<<size-1
	for _, off := range offsets {
		line, mask := off/lineSize, lane<<(off%lineSize)
		if written[line]&mask != 0 {
			return a.unclaim(own)
		}
		written[line] |= mask
		own = append(own, mark{line, mask})
	}
	a.keepOwn(own)
	return true
}

func (a *area) keepOwn(own []mark) {
	if len(own) <= cap(a.ownMarks) {
		a.ownMarks = a.ownMarks[:len(own)] // no pointer is stored, so no write barrier
	} else {
		a.ownMarks = own
	}
}

// unclaim takes back the marks of a claim that failed part way.
func (a *area) unclaim(own []mark) bool {
	for _, m := range own[len(a.ownMarks):] {
		a.tile.written[m.line] &^= m.bytes
	}
	return false
}

// refine gives a coarse area the shadow that it would have had.
func (a *area) refine(c clock) {
	if !a.coarse {
		return
	}
	s := &a.shadows[Write]
	a.coarse, s.used = false, true
	for i, written := range a.tile.written {
		if written != 0 {
			*s.page(i * lineSize).at(i * lineSize) = line{before: written, stamp: c.group}
		}
	}
	for _, m := range a.own(c) {
		off := int(m.line) * lineSize
		l := s.page(off).at(off)
		l.before, l.now = l.before&^m.bytes, l.now|m.bytes
	}
}
