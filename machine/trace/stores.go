package trace

import (
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/memory"
)

// chunkSize is the number of bytes that one mask of a [storeIndex] stands for.
const chunkSize = 64

// storeIndex finds the last store to a byte without a search through the
// events. It is made when it is first asked, and then kept up to date.
type storeIndex struct {
	// events is how many of the record's events have been entered.
	events int
	// stores holds, oldest first, the stores that are still the last to have
	// written some byte of a chunk. A chunk therefore has at most 64.
	stores map[chunk][]chunkStore
}

// chunk is 64 aligned bytes.
type chunk struct {
	space  memory.Space
	number uint64
}

// chunkStore is an event, and a bit for each byte of a chunk that no later
// event has written.
type chunkStore struct {
	event int
	bytes uint64
}

// eachChunk calls visit with the bytes that a range has in each of its chunks.
func eachChunk(space memory.Space, addr uint64, size int, visit func(c chunk, bytes uint64)) {
	for size > 0 {
		offset := int(addr % chunkSize)
		n := min(size, chunkSize-offset)
		visit(chunk{space, addr / chunkSize}, ^uint64(0)>>(chunkSize-n)<<offset)
		addr, size = addr+uint64(n), size-n
	}
}

// enter notes that an event, the latest so far, wrote some bytes of a chunk.
func (x *storeIndex) enter(event int, c chunk, bytes uint64) {
	stores := x.stores[c]
	if last := len(stores) - 1; last >= 0 && stores[last].event == event {
		bytes |= stores[last].bytes
	}
	for i := range stores {
		stores[i].bytes &^= bytes
	}
	stores = slices.DeleteFunc(stores, func(s chunkStore) bool { return s.bytes == 0 })
	x.stores[c] = append(stores, chunkStore{event, bytes})
}

// indexStores enters the events that have come since the last question.
func (r *Record) indexStores() {
	x := &r.index
	if x.stores == nil {
		x.stores = map[chunk][]chunkStore{}
	}
	if r.whole != nil && x.events == 0 {
		for _, t := range r.whole.Writes {
			eachChunk(t.Space, t.Address, t.Size, func(c chunk, bytes uint64) { x.enter(0, c, bytes) })
		}
		x.events = 1
	}
	for e := range r.from(x.events) {
		if a := &e.Access; e.Writes {
			for lane := range lanemask.Lanes(a.Mask) {
				eachChunk(a.Space, a.Address(lane), a.Size, func(c chunk, bytes uint64) { x.enter(x.events, c, bytes) })
			}
		}
		x.events++
	}
}

// LastWriter finds the last event that wrote any of size bytes at an address.
// It returns the event's index and the lane: the highest, which wins, or
// [fault.None] for the scalar lane. For a block without a body, only ok has a
// meaning. It is meant for elements, and looks at no more bytes than a tile holds.
func (r *Record) LastWriter(space memory.Space, addr uint64, size int) (index, lane int, ok bool) {
	r.indexStores()
	size = min(size, memory.MaxTileSize)
	eachChunk(space, addr, size, func(c chunk, bytes uint64) {
		for _, store := range r.index.stores[c] {
			if store.bytes&bytes != 0 {
				index, ok = max(index, store.event), true
			}
		}
	})
	if !ok || r.whole != nil {
		return 0, fault.None, ok
	}
	e := r.Event(index)
	for l := range lanemask.Lanes(e.Access.Mask) {
		if at := e.Access.Address(l); at-addr < uint64(size) || addr-at < uint64(e.Access.Size) {
			lane = e.Lane(l)
		}
	}
	return index, lane, true
}
