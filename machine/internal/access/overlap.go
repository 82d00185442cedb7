package access

import (
	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The architecture does not say which lane wins where the lanes of one store
// overlap. Two lanes that share bytes break the rule lane-overlap if
//
//   - they store different values there, so the result depends on the winner; or
//   - their addresses are per-lane and the group has loaded any of those bytes,
//     as in h[e[i]] += 1, where both lanes store the same and one update is lost.
//
// Equal bytes through a scalar address are one store by the group, and equal
// bytes to a place that the group has not loaded lose nothing.

// Addressing says where the lanes of a store get their addresses.
type Addressing bool

// The two ways. A store is PerLane if its base or offset is a per-lane
// register or it has a bare lc0 term, even when all lanes hold one address.
const (
	Scalar  Addressing = false
	PerLane Addressing = true
)

// CheckOverlap returns the exception for two lanes of a store that overlap, or
// nil. Values has each lane's data. As in a race, it is the later party that
// raises: the lowest lane that breaks the rule with a lower one. The other site
// has the lowest of those.
func (v *View) CheckOverlap(a *memory.Access, values *[isa.Lanes]uint64, addressing Addressing) *fault.Exception {
	if v.Ignore.Has(fault.LaneOverlap) {
		return nil
	}
	size := uint64(a.Size)
	for lane := range lanemask.Lanes(a.Mask) {
		for other := range lanemask.Lanes(a.Mask & (1<<lane - 1)) {
			low, high := lane, other
			if a.Address(high) < a.Address(low) {
				low, high = high, low
			}
			gap := a.Address(high) - a.Address(low)
			if gap >= size {
				continue
			}
			// The shared bytes are the top of the low lane and the bottom of the high one.
			shared := sharedBytes{a.Space, a.Address(high), int(size - gap), lane, other}
			if isa.Truncate(values[low]>>(8*gap)^values[high], shared.size) != 0 {
				return v.explainDifferent(shared, isa.Truncate(values[other], a.Size), isa.Truncate(values[lane], a.Size)).At(a.Address(lane))
			}
			if addressing == PerLane && v.groupHasLoaded(shared) {
				return v.explainLostUpdate(shared).At(a.Address(lane))
			}
		}
	}
	return nil
}

// sharedBytes is the bytes that two lanes of a store both write.
type sharedBytes struct {
	space       memory.Space
	addr        uint64
	size        int
	lane, other int
}

func (v *View) groupHasLoaded(s sharedBytes) bool {
	for i := range uint64(s.size) {
		// The bytes may lie in two regions, or in none.
		if a, off := v.find(s.space, s.addr+i); a != nil && a.loaded.hasAny(v.clock, off, 1) {
			return true
		}
	}
	return false
}

func (v *View) explainDifferent(s sharedBytes, otherValue, value uint64) *fault.Exception {
	x := v.overlapException(s).Add(", with different values: %#x and %#x", otherValue, value)
	v.nameRegion(x, s.space, s.addr)
	return x.WithHint("hardware does not say which lane wins: give each lane its own address, mask all but one, or reduce the lanes first; to count or sum into one place, %s", useAtomics)
}

func (v *View) explainLostUpdate(s sharedBytes) *fault.Exception {
	x := v.overlapException(s).Add(", which the group loaded before, so one lane's update is lost")
	v.nameRegion(x, s.space, s.addr)
	return x.WithHint("all lanes load before any stores, in a sequential block too: to count or sum into one place, %s; if the lanes only repeat an element, mask the spare ones", useAtomics)
}

// overlapException begins the exception. The engine completes both sites.
func (v *View) overlapException(s sharedBytes) *fault.Exception {
	x := fault.New(fault.LaneOverlap, "lanes %d and %d both store %s at %s", s.other, s.lane, plural.Count(s.size, "byte"), v.Name(s.space, s.addr))
	x.Other = &fault.Site{Lane: s.other}
	return x.InLane(s.lane)
}
