package access

import (
	"math/bits"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/memory"
)

// Merge replaces the outputs of v by what the workers wrote to their private
// copies of them. It changes nothing and reports false if one worker wrote a
// byte that another touched.
func (v *View) Merge(workers []*View) bool {
	var slots []int
	for slot := memory.FirstOutput; slot < memory.Slots; slot++ {
		if v.Tiles[slot] == nil || v.Stack && slot == memory.StackSlot {
			continue
		}
		if overlap(workers, slot) {
			return false
		}
		slots = append(slots, slot)
	}
	for _, slot := range slots {
		v.slots[slot].tile.Reset()
		for _, w := range workers {
			absorb(v.slots[slot].tile, w.slots[slot].tile)
		}
	}
	return true
}

func overlap(workers []*View, slot int) bool {
	for i := range workers[0].slots[slot].tile.Written() {
		var written, touched uint64
		for _, w := range workers {
			a := &w.slots[slot]
			read := a.shadows[Read].line(w.clock, i*lineSize)
			writes, reads := a.tile.Written()[i], read.before|read.now
			if writes&touched != 0 || reads&written != 0 {
				return true
			}
			written |= writes
			touched |= writes | reads
		}
	}
	return false
}

// absorb copies in the written bytes of a tile of the same size.
func absorb(t, from *storage.Tile) {
	for i, mask := range from.Written() {
		t.Written()[i] |= mask
		dst, src := t.Data()[i*lineSize:], from.Data()[i*lineSize:]
		if mask == ^uint64(0) {
			copy(dst, src[:lineSize])
			continue
		}
		for ; mask != 0; mask &= mask - 1 {
			b := bits.TrailingZeros64(mask)
			dst[b] = src[b]
		}
	}
}
