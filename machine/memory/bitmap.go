package memory

import "math/bits"

// lineSize is the number of bytes that one word of a bitmap covers.
const lineSize = 64

// bitmap has a bit for each byte.
type bitmap []uint64

// lineBits returns the bits of the bytes from off up to end that lie in off's
// line, and where the next line starts.
func lineBits(off, end int) (mask uint64, next int) {
	next = off | (lineSize - 1) + 1
	mask = ^uint64(0) << (uint(off) % lineSize)
	if end < next {
		mask &= 1<<(uint(end)%lineSize) - 1
	}
	return mask, next
}

func (b bitmap) set(off, n int) {
	for end := off + n; off < end; {
		mask, next := lineBits(off, end)
		b[uint(off)/lineSize] |= mask
		off = next
	}
}

// firstClear returns the first of n bytes from off whose bit is clear, or -1.
func (b bitmap) firstClear(off, n int) int {
	for end := off + n; off < end; {
		mask, next := lineBits(off, end)
		if missing := mask &^ b[uint(off)/lineSize]; missing != 0 {
			return next - lineSize + bits.TrailingZeros64(missing)
		}
		off = next
	}
	return -1
}

// pageSize is the unit in which records are made and global memory is saved.
const pageSize = 4096

const pagesInLeaf = 64

// pages is a sparse array of one *T for each page.
type pages[T any] []*[pagesInLeaf]*T

// get returns the record of the page that holds off, or nil.
func (p pages[T]) get(off int) *T {
	page := uint(off) / pageSize
	if leaf := page / pagesInLeaf; leaf < uint(len(p)) && p[leaf] != nil {
		return p[leaf][page%pagesInLeaf]
	}
	return nil
}

func (p *pages[T]) put(off int, record *T) {
	page := off / pageSize
	leaf := page / pagesInLeaf
	if missing := leaf + 1 - len(*p); missing > 0 {
		*p = append(*p, make(pages[T], missing)...)
	}
	if (*p)[leaf] == nil {
		(*p)[leaf] = new([pagesInLeaf]*T)
	}
	(*p)[leaf][page%pagesInLeaf] = record
}

// all yields each record with the offset of its page.
func (p pages[T]) all(yield func(off int, record *T) bool) {
	for i, leaf := range p {
		if leaf == nil {
			continue
		}
		for j, record := range leaf {
			if record != nil && !yield((i*pagesInLeaf+j)*pageSize, record) {
				return
			}
		}
	}
}
