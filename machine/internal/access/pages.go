package access

import "example.com/lxsh/internal/storage"

const (
	lineSize  = storage.LineSize
	slotShift = 56
)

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
