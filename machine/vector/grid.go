package vector

import (
	"math/bits"

	"example.com/lxsh/machine/isa"
)

// Grid cuts a block's iterations into groups.
type Grid struct {
	Bounds [3]int
	DR     bool
	Groups int
}

// first returns the counters of a group's lane 0 and its number of lanes.
func (g *Grid) first(id int) (lc [3]int, lanes int) {
	b := g.Bounds
	if g.DR {
		n := id * isa.Lanes
		return g.counters(n), min(isa.Lanes, b[0]*b[1]*b[2]-n)
	}
	perRow := (b[0] + isa.Lanes - 1) / isa.Lanes
	row, lc0 := id/perRow, id%perRow*isa.Lanes
	return [3]int{lc0, row % b[1], row / b[1]}, min(isa.Lanes, b[0]-lc0)
}

// counters returns those of iteration n, all iterations laid end to end.
func (g *Grid) counters(n int) [3]int {
	row := n / g.Bounds[0]
	return [3]int{n % g.Bounds[0], row % g.Bounds[1], row / g.Bounds[1]}
}

// Lanes returns the number of lanes that exist in a group.
func (g *Grid) Lanes(id int) int {
	_, lanes := g.first(id)
	return lanes
}

// LC returns the loop counters of a lane.
func (g *Grid) LC(id, lane int) [3]int {
	if g.DR {
		return g.counters(id*isa.Lanes + lane)
	}
	lc, _ := g.first(id)
	lc[0] += lane
	return lc
}

// LaneMask returns the mask of the first n lanes.
func LaneMask(n int) uint64 { return 1<<uint(n) - 1 }

// OrderKind is a way to order the groups of a parallel block.
type OrderKind uint8

// The orders.
const (
	Forward OrderKind = iota
	Reverse
	Shuffle
)

// Order is the order in which groups run. The zero Order is by id.
type Order struct {
	Kind OrderKind
	// Seed chooses the order of a shuffle.
	Seed uint64
}

// Group returns the id of the group that runs at a position, out of n.
func (o Order) Group(position, n int) int { return o.permute(position, n, false) }

// Position returns when a group runs, out of n.
func (o Order) Position(id, n int) int { return o.permute(id, n, true) }

func (o Order) permute(i, n int, inverse bool) int {
	switch o.Kind {
	case Reverse:
		return n - 1 - i
	case Shuffle:
		return o.shuffle(i, n, inverse)
	}
	return i
}

// shuffle is a Feistel network, walked until it lands below n: a permutation
// that can be inverted and takes no memory, however many groups there are.
func (o Order) shuffle(i, n int, inverse bool) int {
	const rounds = 8
	half := (bits.Len(uint(n-1))+1)/2 + 1
	low := uint64(1)<<half - 1
	for x := uint64(i); ; {
		l, r := x>>half, x&low
		for k := range uint64(rounds) {
			if inverse {
				l, r = r^mix(mix(o.Seed)+(rounds-1-k)<<32+l)&low, l
			} else {
				l, r = r, l^mix(mix(o.Seed)+k<<32+r)&low
			}
		}
		x = l<<half | r
		if x < uint64(n) {
			return int(x)
		}
	}
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}
