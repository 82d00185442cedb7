package machine

import (
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/isa"
)

// tileRecycler lets a call use again the tiles that fall off the queues. Making
// and collecting tiles would otherwise take half the time of a loop over them.
//
// The host may keep any tile that it has seen for as long as it likes. So only
// tiles are used again that were made, and fell off, while it could not look.
type tileRecycler struct {
	// unseen has for each queue a bit for each place, from bit 0 for #1, that
	// holds a tile which the host has had no chance to see.
	unseen [isa.QueueS]uint16
	spare  []*storage.Tile
}

// maxSpareTiles is enough for the outputs of a few blocks.
const maxSpareTiles = 16

// take returns a blank tile of a size.
func (c *tileRecycler) take(size int) *storage.Tile {
	for i, t := range slices.Backward(c.spare) {
		if t.Size() == size {
			c.spare = slices.Delete(c.spare, i, i+1)
			t.Renew()
			return t
		}
	}
	return storage.NewTile(size, size)
}

// give hands over a tile that nobody holds.
func (c *tileRecycler) give(t *storage.Tile) {
	if len(c.spare) == maxSpareTiles {
		c.spare = slices.Delete(c.spare, 0, 1)
	}
	c.spare = append(c.spare, t)
}

// beforePush is told of each output of a run that the host has not seen, just
// before the run commits it.
func (c *tileRecycler) beforePush(tiles *storage.Tiles, q isa.TileQueue, t *storage.Tile) {
	if q == isa.QueueS {
		c.give(t) // A stack vanishes on commit.
		return
	}
	if c.unseen[q]>>(isa.TileQueueDepth-1) != 0 {
		c.give(tiles.At(isa.TileRef{Queue: q, Depth: isa.TileQueueDepth}))
	}
	c.unseen[q] = c.unseen[q]<<1 | 1
}
