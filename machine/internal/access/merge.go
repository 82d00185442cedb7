package access

import (
	"math/bits"

	"example.com/lxsh/internal/tilespace"
)

// Merge replaces the outputs of v by what the workers wrote to their private
// copies of them. It changes nothing and reports false if two workers race.
func (v *View) Merge(workers []*View) bool {
	var slots []int
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		if v.Tiles[slot] == nil || v.isStack(slot) {
			continue
		}
		if workersRace(workers, slot) {
			return false
		}
		slots = append(slots, slot)
	}
	for _, slot := range slots {
		v.slots[slot].tile.Reset()
		for _, w := range workers {
			v.slots[slot].absorb(&w.slots[slot])
		}
	}
	return true
}

// workersRace applies the race rule to what each worker did to one output.
func workersRace(workers []*View, slot int) bool {
	for i := range workers[0].slots[slot].written {
		var earlier [kindCount]uint64
		for _, w := range workers {
			a := &w.slots[slot]
			loads := a.shadows[Read].line(w.clock, i*lineSize)
			own := [kindCount]uint64{Read: loads.earlier | loads.latest, Write: a.written[i]}
			if anyRace(&own, &earlier) {
				return true
			}
			for kind, bytes := range own {
				earlier[kind] |= bytes
			}
		}
	}
	return false
}

// anyRace reports whether two parties race, given the bytes of one line to
// which each made each kind of access.
func anyRace(a, b *[kindCount]uint64) bool {
	for kind := range kindCount {
		for other := range kindCount {
			if a[kind]&b[other] != 0 && Race(kind, other) != 0 {
				return true
			}
		}
	}
	return false
}

// absorb copies in the written bytes of a tile of the same size.
func (a *area) absorb(from *area) {
	for i, mask := range from.written {
		a.written[i] |= mask
		dst, src := a.data[i*lineSize:], from.data[i*lineSize:]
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
