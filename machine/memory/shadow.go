package memory

// clock tells the running group's marks from older ones. Its stamps only
// rise, so neither a new group nor a new block has anything to clear.
type clock struct {
	block uint64 // no stamp of this block is lower
	group uint64
}

// line records which of 64 bytes have had one kind of access.
type line struct {
	before uint64 // by groups earlier than the one stamped
	now    uint64 // by that group
	stamp  uint64
}

// refresh makes the line speak of the running group.
func (l *line) refresh(c clock) {
	if l.stamp == c.group {
		return
	}
	l.before |= l.now
	if l.stamp < c.block {
		l.before = 0
	}
	l.now, l.stamp = 0, c.group
}

type linePage [pageSize / lineSize]line

// shadow records one kind of access to one tile or region.
type shadow struct {
	pages pages[linePage]
	used  bool // in this block
}

func (p *linePage) at(off int) *line { return &p[uint(off)%pageSize/lineSize] }

func (s *shadow) page(off int) *linePage {
	if p := s.pages.get(off); p != nil {
		return p
	}
	return s.newPage(off)
}

func (s *shadow) newPage(off int) *linePage {
	p := new(linePage)
	s.pages.put(off, p)
	return p
}

// mark records the running group's access to n bytes, and reports whether an
// earlier group had marked any of them.
func (s *shadow) mark(c clock, off, n int) (earlier bool) {
	s.used = true
	var clash uint64
	for end := off + n; off < end; {
		page := s.page(off)
		for stop := min(end, off|(pageSize-1)+1); off < stop; {
			mask, next := lineBits(off, end)
			l := page.at(off)
			l.refresh(c)
			l.now |= mask
			clash |= l.before & mask
			off = next
		}
	}
	return clash != 0
}

// earlier reports whether an earlier group marked any of n bytes.
func (s *shadow) earlier(c clock, off, n int) bool {
	return s.used && s.anyBefore(c, off, n)
}

func (s *shadow) anyBefore(c clock, off, n int) bool {
	for end := off + n; off < end; {
		mask, next := lineBits(off, end)
		if s.line(c, off).before&mask != 0 {
			return true
		}
		off = next
	}
	return false
}

// line returns the record of the line that holds off.
func (s *shadow) line(c clock, off int) line {
	page := s.pages.get(off)
	if page == nil {
		return line{}
	}
	l := page.at(off)
	l.refresh(c)
	return *l
}
