package access

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/memory"
)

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

	// A block that streams through a region leaves its pages wholly marked.
	// Those can all be one page, as no further mark changes what it says.
	full   *linePage
	newest [2]int // the offsets of the last pages made, plus 1
}

func (p *linePage) at(off int) *line { return &p[uint(off)%pageSize/lineSize] }

func (s *shadow) page(c clock, off int) *linePage {
	if p := s.pages.get(off); p != nil {
		return p
	}
	return s.newPage(c, off)
}

// keptPages is how far a shadow never shares its pages: a tile's are kept for
// the next block, which needs each of them again.
const keptPages = memory.MaxTileSize

func (s *shadow) newPage(c clock, off int) *linePage {
	p := s.reclaim(c, s.newest[1]-1)
	if p == nil {
		p = new(linePage)
	}
	s.pages.put(off, p)
	s.newest = [2]int{off + 1, s.newest[0]}
	return p
}

// reclaim returns the page at off, cleared, if the shared full page can stand for it.
func (s *shadow) reclaim(c clock, off int) *linePage {
	if off < keptPages {
		return nil
	}
	p := s.pages.get(off)
	for i := range p {
		if p[i].refresh(c); p[i].before != ^uint64(0) {
			return nil
		}
	}
	if s.full == nil {
		s.full = p
		return nil
	}
	s.pages.put(off, s.full)
	clear(p[:])
	return p
}

// touches reports whether any page of n bytes has had a mark.
func (s *shadow) touches(off, n int) bool {
	for at := off &^ (pageSize - 1); at < off+n; at += pageSize {
		if s.pages.get(at) != nil {
			return true
		}
	}
	return false
}

// mark records the running group's access to n bytes, and reports whether an
// earlier group had marked any of them.
func (s *shadow) mark(c clock, off, n int) (earlier bool) {
	s.used = true
	var clash uint64
	for end := off + n; off < end; {
		page := s.page(c, off)
		for stop := min(end, off|(pageSize-1)+1); off < stop; {
			mask, next := storage.LineBits(off, end)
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
		mask, next := storage.LineBits(off, end)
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
