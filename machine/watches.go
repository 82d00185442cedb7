package machine

import (
	"cmp"
	"errors"
	"maps"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/memory"
)

// Span is bytes of a region or of an output tile.
type Span struct {
	Region       *memory.Region
	Tile         *memory.Tile
	Offset, Size int
}

// fits reports whether the span has bytes, and all lie in its region or tile.
func (s Span) fits() bool {
	size := 0
	switch {
	case s.Region != nil:
		size = s.Region.Size()
	case s.Tile != nil:
		size = s.Tile.Size()
	}
	return s.Offset >= 0 && s.Size > 0 && s.Size <= size-s.Offset
}

// Watch stops a run after a store to any of its bytes.
type Watch struct{ Spans []Span }

// watches is a set of watches, indexed so that neither a store nor a change to
// the set has to look at all of them.
//
// Each span is filed by its level, which is the power of two that its size
// rounds up to, in the one or two buckets of that size which it reaches into. A
// store looks in its own buckets, at each level that is in use.
type watches struct {
	// set holds the watches by what the host gave.
	set     map[*Watch]*setWatch
	buckets map[bucket]map[*watchedSpan]bool
	// levels has a bit for each level that has ever had a span.
	levels uint64
	// added counts all the watches that were ever set.
	added int
}

// minLevel makes the smallest bucket 64 bytes, so that a long store looks in few.
const minLevel = 6

// bucket is 2^level bytes of global memory, or of one tile.
type bucket struct {
	tile  *memory.Tile
	level int
	index uint64
}

type setWatch struct {
	given *Watch
	// serial orders the watches. Of several on one byte, the first stops the run.
	serial int
	spans  []*watchedSpan
}

// watchedSpan is the bytes from first to last: addresses in global memory, or
// offsets in a tile.
type watchedSpan struct {
	watch       *setWatch
	tile        *memory.Tile
	first, last uint64
}

func (s *watchedSpan) buckets() [2]bucket {
	level := max(bits.Len64(s.last-s.first), minLevel)
	return [2]bucket{{s.tile, level, s.first >> level}, {s.tile, level, s.last >> level}}
}

func (ws *watches) empty() bool { return len(ws.set) == 0 }

func (ws *watches) add(w *Watch) {
	ws.remove(w)
	if ws.set == nil {
		ws.set, ws.buckets = map[*Watch]*setWatch{}, map[bucket]map[*watchedSpan]bool{}
	}
	set := &setWatch{given: w, serial: ws.added}
	ws.set[w] = set
	ws.added++
	for _, s := range w.Spans {
		span := &watchedSpan{watch: set, tile: s.Tile, first: uint64(s.Offset)}
		if s.Region != nil {
			span.tile, span.first = nil, s.Region.Addr()+uint64(s.Offset)
		}
		span.last = span.first + uint64(s.Size) - 1
		set.spans = append(set.spans, span)
		for _, b := range span.buckets() {
			if ws.buckets[b] == nil {
				ws.buckets[b] = map[*watchedSpan]bool{}
			}
			ws.buckets[b][span] = true
			ws.levels |= 1 << b.level
		}
	}
}

func (ws *watches) remove(w *Watch) {
	set := ws.set[w]
	if set == nil {
		return
	}
	delete(ws.set, w)
	for _, span := range set.spans {
		for _, b := range span.buckets() {
			delete(ws.buckets[b], span)
		}
	}
}

// find returns the span of the earliest watch on any of the bytes from first to
// last, or nil. Of that watch's spans there, it is the lowest.
func (ws *watches) find(tile *memory.Tile, first, last uint64) (found *watchedSpan) {
	for levels := ws.levels; levels != 0; levels &= levels - 1 {
		level := bits.TrailingZeros64(levels)
		for index := first >> level; index <= last>>level; index++ {
			for span := range ws.buckets[bucket{tile, level, index}] {
				if span.first <= last && first <= span.last && (found == nil || span.before(found)) {
					found = span
				}
			}
		}
	}
	return found
}

func (s *watchedSpan) before(other *watchedSpan) bool {
	return cmp.Or(cmp.Compare(s.watch.serial, other.watch.serial), cmp.Compare(s.first, other.first)) < 0
}

// Watch adds a watch. In a program it holds for later blocks too.
func (r *Run) Watch(w *Watch) error {
	if w == nil {
		return errors.New("the watch is nil")
	}
	for _, span := range w.Spans {
		_, _, known := r.Locate(span)
		if !known || span.Region == nil && !slices.Contains(r.header.OutputTiles, (*storage.Tile)(span.Tile)) {
			return errors.New("only this machine's memory and this block's output tiles can be watched: no store reaches anything else")
		}
		if !span.fits() {
			return errors.New("a watched span is empty, or reaches outside its region or tile")
		}
	}
	r.stops().watches.add(w)
	return nil
}

// Watches lists the watches.
func (r *Run) Watches() []*Watch {
	set := r.stops().watches.set
	return slices.SortedFunc(maps.Keys(set), func(a, b *Watch) int { return cmp.Compare(set[a].serial, set[b].serial) })
}

// ClearWatch removes a watch.
func (r *Run) ClearWatch(w *Watch) { r.stops().watches.remove(w) }

// Locate returns the address at which the block sees a span's first byte.
func (r *Run) Locate(s Span) (space memory.Space, addr uint64, ok bool) {
	if s.Region != nil {
		existed := !r.Done() || (*storage.Region)(s.Region).Serial() < r.record.regionCount
		return memory.GlobalSpace, s.Region.Addr() + uint64(s.Offset), s.Region.Memory() == r.m.Memory() && existed
	}
	h, tile := &r.header, (*storage.Tile)(s.Tile)
	slot := slices.Index(h.InputTiles, tile)
	if i := slices.Index(h.OutputTiles, tile); i >= 0 {
		slot = h.OutputSlot(i)
	}
	return memory.TileSpace, tilespace.SlotBase(slot) + uint64(s.Offset), slot >= 0
}

// atWatch returns the stop for the first store of an event to a watched byte, or nil.
func (r *Run) atWatch(ev *Event) *Stop {
	ws := &r.stops().watches
	if ws.empty() {
		return nil
	}
	for _, store := range ev.Writes {
		tile, first := r.storedIn(store)
		span := ws.find(tile, first, first+uint64(store.Size)-1)
		if span == nil {
			continue
		}
		if ev.Whole {
			// Of a long range, only the watched part is of interest.
			from, to := max(first, span.first), min(first+uint64(store.Size)-1, span.last)
			store.Address, store.Size = store.Address+from-first, int(to-from+1)
		}
		return &Stop{Watch: span.watch.given, Run: r, Group: ev.Group, Line: ev.Instruction.Line, Store: store}
	}
	return nil
}

// storedIn returns the output tile that a store went to and the offset in it,
// or nil and the address in global memory.
func (r *Run) storedIn(store Touch) (*memory.Tile, uint64) {
	if store.Space == memory.TileSpace {
		for i, tile := range r.header.OutputTiles {
			if off := store.Address - tilespace.SlotBase(r.header.OutputSlot(i)); off < uint64(tile.Size()) {
				return (*memory.Tile)(tile), off
			}
		}
	}
	return nil, store.Address
}
