package access

import (
	"unsafe"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/memory"
)

// clock tells the running group's marks from older ones. Each group gets a
// higher stamp than all before it, in this block or an earlier one, so neither
// a new group nor a new block has anything to clear.
type clock struct {
	// block is at most every stamp of this block, and above all older stamps.
	block uint64
	// group is the stamp of the running group.
	group uint64
}

// shadowLine records which of 64 bytes have had one kind of access. It is
// brought up to date only when it is looked at.
type shadowLine struct {
	// earlier has the bytes of the groups before the stamped one.
	earlier uint64
	// latest has the bytes of the stamped group.
	latest uint64
	stamp  uint64
}

// refresh makes the running group the stamped one.
func (l *shadowLine) refresh(c clock) {
	if l.stamp == c.group {
		return
	}
	l.earlier |= l.latest
	if l.stamp < c.block {
		l.earlier = 0
	}
	l.latest, l.stamp = 0, c.group
}

type shadowPage [linesPerPage]shadowLine

func (p *shadowPage) at(off int) *shadowLine { return &p[uint(off)%pageSize/lineSize] }

// shadow records one kind of access to one area.
type shadow struct {
	pages pages[shadowPage]
	// used says that the running block has marked anything.
	used bool

	// A block that streams through a region leaves page after page wholly
	// marked by earlier groups. All those can be the one page full, as no
	// further mark changes what it says of earlier groups.
	full *shadowPage
	// newest holds the offsets of the last two pages made, the last first. The
	// older is the one to try for sharing, since the stream has left it behind.
	newest [2]int
}

// pageFor returns the page that holds off, making it if need be.
func (s *shadow) pageFor(c clock, off int) *shadowPage {
	if p := s.pages.get(off); p != nil {
		return p
	}
	return s.newPage(c, off)
}

func (s *shadow) newPage(c clock, off int) *shadowPage {
	p := s.reclaim(c, s.newest[1])
	if p == nil {
		p = new(shadowPage)
	}
	s.pages.put(off, p)
	s.newest = [2]int{off, s.newest[0]}
	return p
}

// reclaim lets the full page stand for the page at off, if that is wholly
// marked, and returns the page that this frees, cleared. Otherwise it returns nil.
func (s *shadow) reclaim(c clock, off int) *shadowPage {
	// A tile's pages are never shared: they are kept for the next block, which
	// needs each of them again.
	if off < memory.MaxTileSize {
		return nil
	}
	p := s.pages.get(off)
	for i := range p {
		p[i].refresh(c)
		if p[i].earlier != ^uint64(0) {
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

// mark records the running group's access to some bytes, and reports whether
// an earlier group had marked any of them.
func (s *shadow) mark(c clock, lines []lineBytes) bool {
	s.used = true
	var clash uint64
	for _, access := range lines {
		page := s.pages.get(access.off) // This is pageFor, which is too long to be inlined.
		if page == nil {
			page = s.newPage(c, access.off)
		}
		l := page.at(access.off)
		l.refresh(c)
		l.latest |= access.bytes
		clash |= l.earlier & access.bytes
	}
	return clash != 0
}

// markRange is mark for n bytes from off, when the answer is not needed.
func (s *shadow) markRange(c clock, off, n int) {
	s.used = true
	for end := off + n; off < end; {
		page := s.pageFor(c, off)
		for pageEnd := min(end, off|(pageSize-1)+1); off < pageEnd; {
			bytes, next := storage.LineBits(off, end)
			l := page.at(off)
			l.refresh(c)
			l.latest |= bytes
			off = next
		}
	}
}

// markedEarlier reports whether an earlier group marked any of some bytes.
func (s *shadow) markedEarlier(c clock, lines []lineBytes) bool {
	for _, access := range lines {
		page := s.pages.get(access.off)
		if page == nil {
			continue
		}
		l := page.at(access.off)
		l.refresh(c)
		if l.earlier&access.bytes != 0 {
			return true
		}
	}
	return false
}

// line returns the record of the line that holds off.
func (s *shadow) line(c clock, off int) shadowLine {
	page := s.pages.get(off)
	if page == nil {
		return shadowLine{}
	}
	l := page.at(off)
	l.refresh(c)
	return *l
}

// hasPage reports whether the page that holds off has had any mark.
func (s *shadow) hasPage(off int) bool { return s.pages.get(off) != nil }

// clone returns a shadow that goes its own way, and about how many bytes that took.
func (s *shadow) clone() (shadow, int) {
	if !s.used {
		return shadow{}, 0
	}
	c := *s
	var copied int
	c.pages, copied = s.pages.clone(s.full)
	return c, copied * int(unsafe.Sizeof(shadowPage{}))
}
