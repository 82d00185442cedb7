package access

import "example.com/lxsh/internal/storage"

const (
	// lineSize is the number of bytes that one word of a bitmap covers.
	lineSize = storage.LineSize
	// pageSize is the unit in which records are made and global memory is saved.
	pageSize     = 4096
	linesPerPage = pageSize / lineSize
	pagesPerLeaf = 64
)

// pages is a sparse array with one *T for each page of an area. It has two
// levels, so that a large region of which little is touched costs little.
type pages[T any] []*[pagesPerLeaf]*T

// get returns the record of the page that holds off, or nil.
func (p pages[T]) get(off int) *T {
	page := uint(off) / pageSize
	leaf := page / pagesPerLeaf
	if leaf >= uint(len(p)) || p[leaf] == nil {
		return nil
	}
	return p[leaf][page%pagesPerLeaf]
}

// put sets the record of the page that holds off.
func (p *pages[T]) put(off int, record *T) {
	page := off / pageSize
	leaf := page / pagesPerLeaf
	if missing := leaf + 1 - len(*p); missing > 0 {
		*p = append(*p, make(pages[T], missing)...)
	}
	if (*p)[leaf] == nil {
		(*p)[leaf] = new([pagesPerLeaf]*T)
	}
	(*p)[leaf][page%pagesPerLeaf] = record
}

// all yields each record with the offset of its page.
func (p pages[T]) all(yield func(off int, record *T) bool) {
	for i, leaf := range p {
		if leaf == nil {
			continue
		}
		for j, record := range leaf {
			if record != nil && !yield((i*pagesPerLeaf+j)*pageSize, record) {
				return
			}
		}
	}
}

// clone returns an array with a copy of each record but shared, which both
// arrays then point to, and how many records it copied.
func (p pages[T]) clone(shared *T) (c pages[T], copied int) {
	for off, record := range p.all {
		if record != shared {
			record = new(*record)
			copied++
		}
		c.put(off, record)
	}
	return c, copied
}

// lineBytes is some of the 64 bytes of one line of an area.
type lineBytes struct {
	off   int    // of any byte of the line
	bytes uint64 // bit n stands for the line's byte n
}

// linesOfRange cuts n bytes from off into lines. The result is valid until the
// View next makes such a list.
func (v *View) linesOfRange(off, n int) []lineBytes {
	lines := v.lineBuffer[:0]
	for end := off + n; off < end; {
		bytes, next := storage.LineBits(off, end)
		lines = append(lines, lineBytes{off, bytes})
		off = next
	}
	return lines
}

// linesOfLanes is linesOfRange for aligned lanes, which lie in one line each.
// Neighbours in the list that share a line are joined.
func (v *View) linesOfLanes(offsets []uint32, size int) []lineBytes {
	lines, lane := v.lineBuffer[:0], uint64(1)<<size-1
	current := lineBytes{off: int(offsets[0])}
	for _, off := range offsets {
		if uint(off)/lineSize != uint(current.off)/lineSize {
			lines = append(lines, current)
			current = lineBytes{off: int(off)}
		}
		current.bytes |= lane << (off % lineSize)
	}
	return append(lines, current)
}
