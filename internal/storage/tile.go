package storage

import (
	"math/bits"
	"slices"

	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/isa"
)

// Tile is a tile register. Only the block that creates it may write it, and it
// knows which of its bytes were written. A byte that was not written is 0.
type Tile struct {
	// Tag is the host's own note, such as the type to read the tile as.
	Tag any

	data    []byte
	written Bitmap
	length  int
	note    tilelayout.Note

	// solid is a number of leading bytes that are known to be written, so that
	// most questions need no look at the bitmap. It may be too low, never too high.
	solid    int
	released bool
}

// NewTile returns a tile of size bytes, none of them written, of which the
// first length are wanted. The size is a power of two, 32 at least.
func NewTile(size, length int) *Tile {
	return &Tile{data: make([]byte, size), written: newBitmap(size), length: length}
}

// Clone returns a copy that is not released.
func (t *Tile) Clone() *Tile {
	c := *t
	c.data, c.written, c.released = slices.Clone(t.data), slices.Clone(t.written), false
	return &c
}

// Size returns the tile's size in bytes.
func (t *Tile) Size() int { return len(t.data) }

// Length returns how many of its bytes were asked for or filled.
func (t *Tile) Length() int { return t.length }

// Released reports whether a block has released the tile.
func (t *Tile) Released() bool { return t.released }

// Note returns the tile's layout note, to read only.
func (t *Tile) Note() *tilelayout.Note { return &t.note }

// SetNote notes the layout of a tile that is still being made.
func (t *Tile) SetNote(n tilelayout.Note) { t.note = n }

// Data returns the tile's live bytes. Whoever changes some must also mark them
// as written, with [Tile.Change] or in [Tile.Written].
func (t *Tile) Data() []byte { return t.data }

// Written returns the live bitmap of written bytes.
func (t *Tile) Written() Bitmap { return t.written }

// FirstUnwritten returns the offset of the first of n bytes from off that
// nothing wrote, or -1.
func (t *Tile) FirstUnwritten(off, n int) int {
	if off+n <= t.solid {
		return -1
	}
	return t.written.FirstClear(off, n)
}

// Change marks n bytes of a tile that is still being made as written, and
// returns them for the caller to fill.
func (t *Tile) Change(off, n int) []byte {
	t.written.Set(off, n)
	return t.data[off : off+n]
}

// Write puts bytes into a tile that is still being made.
func (t *Tile) Write(off int, data []byte) { copy(t.Change(off, len(data)), data) }

// Erase makes n bytes of a tile that is still being made unwritten again.
func (t *Tile) Erase(off, n int) {
	clear(t.data[off : off+n])
	t.written.Clear(off, n)
	t.solid = min(t.solid, off)
}

// Carry copies n bytes of another tile into one that is still being made.
// What was unwritten there becomes unwritten here.
func (t *Tile) Carry(off int, from *Tile, fromOff, n int) {
	t.Write(off, from.data[fromOff:fromOff+n])
	for done := 0; done < n; {
		hole := from.FirstUnwritten(fromOff+done, n-done)
		if hole < 0 {
			return
		}
		t.Erase(off+hole-fromOff, 1)
		done = hole - fromOff + 1
	}
}

// Solid returns how many leading bytes of the tile are all written. It keeps
// the answer, which makes [Tile.FirstUnwritten] immediate for those bytes.
func (t *Tile) Solid() int {
	for t.solid < len(t.data) {
		line := t.solid / LineSize
		run := bits.TrailingZeros64(^t.written[line])
		solid := line*LineSize + run
		if solid == t.solid {
			break // Nothing is stored, as threads that share an input all ask.
		}
		t.solid = solid
	}
	return t.solid
}

// Reset makes every byte of a tile that is still being made unwritten again.
func (t *Tile) Reset() {
	clear(t.data)
	clear(t.written)
	t.solid = 0
}

// Tiles is the four tile queues.
type Tiles struct {
	queues [isa.QueueS][isa.TileQueueDepth]*Tile
}

// Push makes t the newest tile of a queue. The oldest may fall off.
func (ts *Tiles) Push(q isa.TileQueue, t *Tile) {
	queue := &ts.queues[q]
	copy(queue[1:], queue[:])
	queue[0] = t
}

// Release marks t as released; it keeps its place.
func (ts *Tiles) Release(t *Tile) { t.released = true }

// At returns the tile in a place, released or not, or nil.
func (ts *Tiles) At(ref isa.TileRef) *Tile {
	if ref.Queue >= isa.QueueS || ref.Depth < 1 || ref.Depth > isa.TileQueueDepth {
		return nil
	}
	return ts.queues[ref.Queue][ref.Depth-1]
}

// Find returns the place of t, if it is in a queue.
func (ts *Tiles) Find(t *Tile) (isa.TileRef, bool) {
	if t == nil {
		return isa.TileRef{}, false
	}
	for q := range ts.queues {
		if i := slices.Index(ts.queues[q][:], t); i >= 0 {
			return isa.TileRef{Queue: isa.TileQueue(q), Depth: i + 1}, true
		}
	}
	return isa.TileRef{}, false
}

// LiveBytes returns the total size of the tiles that are not released.
func (ts *Tiles) LiveBytes() int {
	total := 0
	for q := range ts.queues {
		for _, t := range &ts.queues[q] {
			if t != nil && !t.released {
				total += len(t.data)
			}
		}
	}
	return total
}

// Copy returns queues that go their own way from now on. A tile in a queue is
// never written again, so the two share its bytes.
func (ts *Tiles) Copy() Tiles {
	var c Tiles
	for q := range ts.queues {
		for i, t := range &ts.queues[q] {
			if t != nil {
				twin := *t
				c.queues[q][i] = &twin
			}
		}
	}
	return c
}
