package simd

import "example.com/lxsh/machine/floats"

// Relation names a comparison of a with b.
type Relation uint8

// The relations. Each odd one is the opposite of the one before it.
const (
	Equal Relation = iota
	NotEqual
	Less
	GreaterEqual
	LessSigned
	GreaterEqualSigned
)

// split returns the even relation of rel's pair, and the bits to flip in its
// outcome to get rel's.
func (rel Relation) split() (even Relation, flip uint64) {
	return rel &^ 1, -uint64(rel & 1)
}

// Compare returns a bit for each lane, set where the integers are in relation.
func Compare(rel Relation, a, b Ptr, size int) uint64 {
	even, flip := rel.split()
	return compare(even, a, b, size) ^ flip
}

// CompareFloat is Compare for floats and the first four relations. It declines
// if any lane has a NaN, so it raises no flag, or if the format has no loop.
func CompareFloat(rel Relation, f *floats.Format, a, b Ptr) (bits uint64, ok bool) {
	even, flip := rel.split()
	equal, less, ok := order(f, a, b)
	if even == Equal {
		return equal ^ flip, ok
	}
	return less ^ flip, ok
}

// compareGo takes Equal, Less or LessSigned.
func compareGo(rel Relation, a, b Ptr, size int) uint64 {
	switch size {
	case 1:
		return compareLanes[uint8](rel, a, b)
	case 2:
		return compareLanes[uint16](rel, a, b)
	case 4:
		return compareLanes[uint32](rel, a, b)
	}
	return compareLanes[uint64](rel, a, b)
}

func compareLanes[T unsigned](rel Relation, a, b Ptr) (bits uint64) {
	x, y := view[T](a), view[T](b)
	if rel == Equal {
		for i := lanes - 1; i >= 0; i-- {
			bits = bits<<1 | bit(x[i] == y[i])
		}
		return bits
	}
	var sign T // flipping the sign bits turns signed order into unsigned
	if rel == LessSigned {
		sign = ^(^sign >> 1)
	}
	for i := lanes - 1; i >= 0; i-- {
		bits = bits<<1 | bit(x[i]^sign < y[i]^sign)
	}
	return bits
}

// orderGo returns the lanes where a equals b and those where it is less.
func orderGo(f *floats.Format, a, b Ptr) (equal, less uint64, ok bool) {
	switch f {
	case floats.FP32:
		return orderLanes[float32](a, b)
	case floats.FP64:
		return orderLanes[float64](a, b)
	}
	return 0, 0, false
}

func orderLanes[T float](a, b Ptr) (equal, less uint64, ok bool) {
	x, y := view[T](a), view[T](b)
	var atLeast, atMost uint64
	for i := lanes - 1; i >= 0; i-- {
		atLeast = atLeast<<1 | bit(x[i] >= y[i])
		atMost = atMost<<1 | bit(x[i] <= y[i])
	}
	return atLeast & atMost, ^atLeast, atLeast|atMost == allLanes
}
