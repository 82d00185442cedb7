package bridge

import (
	"math/bits"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/memory"
)

// This file decides whether a store can change the source of an entry.

// inInputTiles reports whether an access that raised nothing is known to lie in
// input tiles, which no store can change.
func inInputTiles(a *memory.Access) bool {
	first, last := bits.TrailingZeros64(a.Mask), bits.Len64(a.Mask)-1
	return a.Space == memory.TileSpace && !a.Listed && a.Stride < memory.MaxTileSize && max(a.Address(first), a.Address(last)) < tilespace.SlotBase(tilespace.FirstOutput)
}

// lanesHit returns the lanes of a that share a byte with any lane of b.
func lanesHit(a, b *memory.Access) (lanes uint64) {
	if a.Space != b.Space {
		return 0
	}
	// Most lanes of a lie outside all of b, and need no look at its lanes.
	lo, hi := ^uint64(0), uint64(0)
	for j := range lanemask.Lanes(b.Mask) {
		lo, hi = min(lo, b.Address(j)), max(hi, b.Address(j)+uint64(b.Size))
	}
	for i := range lanemask.Lanes(a.Mask) {
		from := a.Address(i)
		to := from + uint64(a.Size)
		if to <= lo || from >= hi {
			continue
		}
		for j := range lanemask.Lanes(b.Mask) {
			if at := b.Address(j); at < to && from < at+uint64(b.Size) {
				lanes |= 1 << i
			}
		}
	}
	return lanes
}
