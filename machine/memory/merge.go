package memory

import "math/bits"

// Merge replaces the outputs of v by what the workers wrote to their private
// copies of them. It changes nothing and reports false if one worker wrote a
// byte that another touched.
func (v *View) Merge(workers []*View) bool {
	var slots []int
	for slot := FirstOutput; slot < Slots; slot++ {
		if v.Tiles[slot] == nil || v.Stack && slot == StackSlot {
			continue
		}
		if overlap(workers, slot) {
			return false
		}
		slots = append(slots, slot)
	}
	for _, slot := range slots {
		v.Tiles[slot].reset()
		for _, w := range workers {
			v.Tiles[slot].absorb(w.Tiles[slot])
		}
	}
	return true
}

func overlap(workers []*View, slot int) bool {
	for i := range workers[0].Tiles[slot].written {
		var written, touched uint64
		for _, w := range workers {
			a := &w.slots[slot]
			read := a.shadows[Read].line(w.clock, i*lineSize)
			writes, reads := a.tile.written[i], read.before|read.now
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
func (t *Tile) absorb(from *Tile) {
	for i, mask := range from.written {
		t.written[i] |= mask
		dst, src := t.data[i*lineSize:], from.data[i*lineSize:]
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
