package check

import "example.com/lxsh/internal/tilespace"

// value is what is known of a scalar. Two values that are equal in Go are
// equal in the machine.
type value struct {
	// name is 0 for a constant. Any other stands for one number that is not known.
	name int

	// If hasEnds is set, ends holds the value in the block's first iteration and
	// in its last. A constant has both, and so has what is computed from constants
	// and loop counters. They are the two addresses at which an access is tried.
	ends    [2]uint64
	hasEnds bool

	// tile is 1 + the slot of the tile that the value points into, or 0.
	tile uint8
	// positive says that the value is above 0 as a signed number. Counters are
	// taken not to wrap.
	positive bool
	// isMask says that the value has no bit of a lane that does not exist.
	isMask bool
}

func constant(n uint64) value { return value{ends: [2]uint64{n, n}, hasEnds: true} }

func (v value) isConstant() bool { return v.name == 0 }

func (v value) number() number {
	if !v.isConstant() {
		return number{}
	}
	return knownNumber(v.ends[0])
}

func (v value) isPositive() bool { return v.positive || v.isConstant() && int64(v.ends[0]) > 0 }

// pointsInto returns 1 + the slot of the tile that v points into, or 0.
func (v value) pointsInto() uint8 {
	if slot, _, ok := tilespace.Locate(v.ends[0]); ok && v.isConstant() {
		return uint8(slot + 1)
	}
	return v.tile
}
