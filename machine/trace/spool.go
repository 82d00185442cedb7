package trace

import "slices"

const (
	pageItems = 1024
	endSize   = 4
)

// spool is a list of short byte strings. It grows a page at a time, so that a
// long one is never copied and has little room to spare. Nothing that has been
// added is ever overwritten, so a copy of a spool stays readable.
type spool struct {
	full []page
	last page
	len  int
}

type page struct {
	data []byte
	ends []uint32
}

// start returns where item i starts, or would.
func (p *page) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return p.ends[i-1]
}

func (p *page) size() int { return len(p.data) + endSize*len(p.ends) }

// add appends an item, and returns the bytes that it takes.
func (s *spool) add(item []byte) int {
	p := &s.last
	p.data = append(p.data, item...)
	p.ends = append(p.ends, uint32(len(p.data)))
	s.len++
	if len(p.ends) == pageItems {
		s.full, s.last = append(s.full, page{slices.Clone(p.data), p.ends}), page{}
	}
	return len(item) + endSize
}

func (s *spool) page(n int) *page {
	if n < len(s.full) {
		return &s.full[n]
	}
	return &s.last
}

func (s *spool) at(i int) []byte {
	p, i := s.page(i/pageItems), i%pageItems
	return p.data[p.start(i):p.ends[i]]
}

// truncate keeps at most the first n items, and returns the bytes freed.
func (s *spool) truncate(n int) (freed int) {
	if n >= s.len {
		return 0
	}
	pages, items := n/pageItems, n%pageItems
	for i := pages; i <= len(s.full); i++ {
		freed += s.page(i).size()
	}
	p := s.page(pages)
	last := page{slices.Clone(p.data[:p.start(items)]), slices.Clone(p.ends[:items])}
	*s = spool{full: slices.Clone(s.full[:pages]), last: last, len: n}
	return freed - last.size()
}
