package trace

import "slices"

const (
	pageItems = 1024
	endSize   = 4
)

// spool is a list of short byte strings. It grows a page at a time, so that a
// long one is never copied and has little room to spare.
type spool struct {
	pages []page
	len   int
	size  int // in bytes
}

type page struct {
	data []byte
	ends []uint32
}

func (s *spool) add(item []byte) {
	if s.len%pageItems == 0 {
		s.pages = append(s.pages, page{})
	}
	p := &s.pages[len(s.pages)-1]
	p.data = append(p.data, item...)
	p.ends = append(p.ends, uint32(len(p.data)))
	if len(p.ends) == pageItems {
		p.data, p.ends = slices.Clone(p.data), slices.Clone(p.ends)
	}
	s.len++
	s.size += len(item) + endSize
}

func (s *spool) at(i int) []byte {
	p, i := &s.pages[i/pageItems], i%pageItems
	if i == 0 {
		return p.data[:p.ends[0]]
	}
	return p.data[p.ends[i-1]:p.ends[i]]
}

// truncate keeps at most the first n items, and returns the bytes freed.
func (s *spool) truncate(n int) int {
	before := s.size
	for ; s.len > n; s.len-- {
		size, last := len(s.at(s.len-1)), len(s.pages)-1
		p := &s.pages[last]
		p.data, p.ends = p.data[:len(p.data)-size], p.ends[:len(p.ends)-1]
		if len(p.ends) == 0 {
			s.pages = slices.Delete(s.pages, last, last+1)
		}
		s.size -= size + endSize
	}
	return before - s.size
}
