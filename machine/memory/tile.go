package memory

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/machine/isa"
)

// The sizes of tiles.
const (
	MinTileSize = 256
	MaxTileSize = 256 << 10
)

// TileSizeFor returns the smallest power of two, 256 at least, that holds n bytes.
func TileSizeFor(n int64) int64 {
	return 1 << min(bits.Len64(uint64(max(n, MinTileSize)-1)), 62)
}

// Tile is a tile register. Only the block that creates it writes it, and it
// knows which of its bytes were written.
type Tile struct {
	// Tag is the host's own note, such as the type to read the tile as.
	Tag any

	data     []byte
	written  bitmap
	length   int
	solid    int // the bytes below this are known to be written
	released bool
}

// NewTile returns a tile of size bytes, none of them written, of which the
// first length are wanted. The size must be one that tiles can have.
func NewTile(size, length int) *Tile {
	return &Tile{data: make([]byte, size), written: make(bitmap, size/lineSize), length: length}
}

// TileOf returns the smallest tile that holds a copy of data. The rest of it is
// unwritten, and so are the bytes for which unwritten, if not nil, says so.
func TileOf(data []byte, unwritten func(off int) bool) (*Tile, error) {
	if len(data) > MaxTileSize {
		return nil, fmt.Errorf("%d bytes do not fit a tile, which holds at most %s", len(data), isa.SizeText(MaxTileSize))
	}
	t := NewTile(int(TileSizeFor(int64(len(data)))), len(data))
	if unwritten == nil {
		t.Write(0, data)
		t.solid = len(data)
		return t, nil
	}
	for off := range data {
		if !unwritten(off) {
			t.Write(off, data[off:off+1])
		}
	}
	return t, nil
}

// Clone returns a copy that is not released.
func (t *Tile) Clone() *Tile {
	return &Tile{Tag: t.Tag, data: slices.Clone(t.data), written: slices.Clone(t.written), length: t.length, solid: t.solid}
}

// Size returns the tile's size in bytes.
func (t *Tile) Size() int { return len(t.data) }

// Length returns how many of its bytes were asked for or filled.
func (t *Tile) Length() int { return t.length }

// Released reports whether a block has released the tile.
func (t *Tile) Released() bool { return t.released }

// Bytes returns all the tile's bytes, to read only. Those that nothing wrote
// are 0: see [Tile.FirstUnwritten].
func (t *Tile) Bytes() []byte { return t.data }

// FirstUnwritten returns the offset of the first of n bytes from off that
// nothing wrote, or -1.
func (t *Tile) FirstUnwritten(off, n int) int {
	if off+n <= t.solid {
		return -1
	}
	return t.written.firstClear(off, n)
}

// Write puts bytes into a tile that is still being made.
func (t *Tile) Write(off int, data []byte) {
	copy(t.data[off:], data)
	t.written.set(off, len(data))
}

// Carry copies n bytes of another tile into one that is still being made.
// What was unwritten there becomes unwritten here.
func (t *Tile) Carry(off int, from *Tile, fromOff, n int) {
	t.Write(off, from.data[fromOff:fromOff+n])
	for i := range n {
		if from.FirstUnwritten(fromOff+i, 1) >= 0 {
			t.written[(off+i)/lineSize] &^= 1 << ((off + i) % lineSize)
		}
	}
}

// seal notes how much of a finished tile needs no check when it is read.
func (t *Tile) seal() {
	if t.solid > 0 {
		return
	}
	line := 0
	for line < len(t.written) && t.written[line] == ^uint64(0) {
		line++
	}
	if t.solid = line * lineSize; line < len(t.written) {
		t.solid += bits.TrailingZeros64(^t.written[line])
	}
}

func (t *Tile) reset() {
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
	for q := range ts.queues {
		if i := slices.Index(ts.queues[q][:], t); i >= 0 && t != nil {
			return isa.TileRef{Queue: isa.TileQueue(q), Depth: i + 1}, true
		}
	}
	return isa.TileRef{}, false
}
