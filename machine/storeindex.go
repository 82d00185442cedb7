package machine

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// storeIndex says for each cell of memory which groups of a block stored to it,
// as a range of positions in the running order.
//
// A cell is 4 bytes of a tile, so that even a scatter leaves one group for each
// element. Regions may be a thousand times larger, and there it is 64 bytes.
type storeIndex struct {
	pages map[indexPageKey]*indexPage
	// last is the page that was used last, and lastKey its key.
	last    *indexPage
	lastKey indexPageKey
}

const cellsPerPage = 256

type indexPageKey struct {
	space  memory.Space
	number uint64
}

type indexPage [cellsPerPage]positionRange

// positionRange is the positions from one up to another. The zero range is empty.
type positionRange struct{ from, to int }

func (r *positionRange) include(other positionRange) {
	switch {
	case r.to == 0:
		*r = other
	case other.to != 0:
		r.from, r.to = min(r.from, other.from), max(r.to, other.to)
	}
}

// cells returns the numbers of the first and the last cell of some bytes.
func cells(space memory.Space, addr uint64, size int) (first, last uint64) {
	shift := 6
	if space == memory.TileSpace {
		shift = 2
	}
	return addr >> shift, (addr + uint64(size) - 1) >> shift
}

func (x *storeIndex) page(key indexPageKey) *indexPage {
	if x.last != nil && x.lastKey == key {
		return x.last
	}
	if x.pages == nil {
		x.pages = map[indexPageKey]*indexPage{}
	}
	if x.pages[key] == nil {
		x.pages[key] = new(indexPage)
	}
	x.last, x.lastKey = x.pages[key], key
	return x.last
}

// add notes a store by the group at a position.
func (x *storeIndex) add(position int, a *memory.Access) {
	if a.Mask == math.MaxUint64 && !a.Listed && a.Stride == uint64(a.Size) {
		x.addRange(position, a.Space, a.Address(0), a.Size*isa.Lanes)
		return
	}
	for lane := range lanemask.Lanes(a.Mask) {
		x.addRange(position, a.Space, a.Address(lane), a.Size)
	}
}

func (x *storeIndex) addRange(position int, space memory.Space, addr uint64, size int) {
	first, last := cells(space, addr, size)
	for cell := first; cell <= last; cell++ {
		x.page(indexPageKey{space, cell / cellsPerPage})[cell%cellsPerPage].include(positionRange{position, position + 1})
	}
}

func (x *storeIndex) merge(other *storeIndex) {
	for key, page := range other.pages {
		own := x.page(key)
		for i := range page {
			own[i].include(page[i])
		}
	}
}

// positions returns a range that holds every group that stored to some bytes.
func (x *storeIndex) positions(space memory.Space, addr uint64, size int) (from, to int) {
	var all positionRange
	first, last := cells(space, addr, size)
	for cell := first; cell <= last; cell++ {
		if page := x.pages[indexPageKey{space, cell / cellsPerPage}]; page != nil {
			all.include(page[cell%cellsPerPage])
		}
	}
	return all.from, all.to
}

// chunksPerThread keeps all threads busy when some groups are longer than others.
const chunksPerThread = 32

// indexStores runs a block whose groups stand alone again, on all threads.
func (r *Run) indexStores(ctx context.Context) (*storeIndex, error) {
	groups := r.Groups()
	threads := min(r.m.config.Threads, groups)
	indexes, replicas := make([]storeIndex, threads), make([]*replica, threads)
	for i := range replicas {
		p, err := r.newReplica(indexes[i].add)
		if err != nil {
			return nil, err
		}
		defer p.close()
		replicas[i] = p
	}

	chunk := max(groups/(threads*chunksPerThread), 1)
	failures := make([]error, threads)
	var taken atomic.Int64
	var wg sync.WaitGroup
	for i, p := range replicas {
		wg.Go(func() {
			for failures[i] == nil {
				to := int(taken.Add(int64(chunk)))
				if to-chunk >= groups {
					return
				}
				p.Seek(to-chunk, min(to, groups))
				failures[i] = p.runTo(ctx, noPosition)
			}
		})
	}
	wg.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	for i := 1; i < threads; i++ {
		indexes[0].merge(&indexes[i])
	}
	return &indexes[0], nil
}
