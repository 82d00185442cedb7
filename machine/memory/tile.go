package memory

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/storage"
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
// knows which of its bytes were written. Its field Tag is free for the host's
// own note, such as the type to read the tile as.
type Tile storage.Tile

func (t *Tile) stored() *storage.Tile { return (*storage.Tile)(t) }

// TileOf returns the smallest tile that holds a copy of data. The rest of it is
// unwritten, and so are the bytes for which unwritten, if not nil, says so.
func TileOf(data []byte, unwritten func(off int) bool) (*Tile, error) {
	if len(data) > MaxTileSize {
		return nil, fmt.Errorf("%d bytes do not fit a tile, which holds at most %s", len(data), isa.SizeText(MaxTileSize))
	}
	t := storage.NewTile(int(TileSizeFor(int64(len(data)))), len(data))
	t.Write(0, data)
	if unwritten != nil {
		for off := range data {
			if unwritten(off) {
				t.Erase(off, 1)
			}
		}
	}
	return (*Tile)(t), nil
}

// Clone returns a copy that is not released.
func (t *Tile) Clone() *Tile { return (*Tile)(t.stored().Clone()) }

// Size returns the tile's size in bytes.
func (t *Tile) Size() int { return t.stored().Size() }

// Length returns how many of its bytes were asked for or filled.
func (t *Tile) Length() int { return t.stored().Length() }

// Released reports whether a block has released the tile.
func (t *Tile) Released() bool { return t.stored().Released() }

// Bytes returns a copy of all the tile's bytes. Those that nothing wrote
// are 0: see [Tile.FirstUnwritten].
func (t *Tile) Bytes() []byte { return slices.Clone(t.stored().Data()) }

// Read copies the bytes from off on into dst, and returns how many there were.
func (t *Tile) Read(off int, dst []byte) int { return readAt(t.stored().Data(), off, dst) }

// FirstUnwritten returns the offset of the first of n bytes from off that
// nothing wrote, or -1.
func (t *Tile) FirstUnwritten(off, n int) int {
	off, n = within(off, n, t.Size())
	return t.stored().FirstUnwritten(off, n)
}
