package vector

import (
	"unsafe"

	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// selectAtomicPath chooses the fast path of an atomic in the vector lanes.
func selectAtomicPath(s *step) {
	switch s.accessSize {
	case 4:
		s.fast = fastAtomic[uint32]
	case 8:
		s.fast = fastAtomic[uint64]
	}
}

// fastAtomic checks all lanes at once. It must still update them one by one,
// lowest first, since several may have one address.
func fastAtomic[T uint32 | uint64](e *Engine, s *step) bool {
	a := e.activeAccess(s)
	if a == nil || e.bridge.Exposed(a.Space, nil) {
		return false
	}
	data, offsets := e.mem.TryUpdate(a)
	if offsets == nil {
		return false
	}
	old := (*[isa.Lanes]T)(simd.Ptr(&e.scratch[resultScratch]))
	switch operation := s.in.Op.Operation; operation {
	case "add":
		addEach(data, offsets, a.Mask, (*[isa.Lanes]T)(e.packed(&s.src[0], a.Size, 0)), old)
	case "max", "min":
		// Inverting the sign bit orders signed words as unsigned, and inverting all bits reverses the order.
		invert := choose(s.in.AnySigned(), ^(^T(0)>>1), 0) ^ choose(operation == "min", ^T(0), 0)
		maxEach(data, offsets, a.Mask, (*[isa.Lanes]T)(e.packed(&s.src[0], a.Size, 0)), old, invert)
	default:
		updateEach(data, offsets, a.Mask, (*[isa.Lanes]uint64)(e.packed(&s.src[0], 8, 0)), old, s)
	}
	if s.in.Dest.File.Vector() {
		e.pushResized(s, simd.Ptr(old), a.Size, s.in.Op.Signed, a.Mask)
	}
	return true
}

// wordAt returns the word at an offset that TryUpdate has admitted.
func wordAt[T any](data []byte, off uint32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(data)), off))
}

// updateEach applies a step's element function to the word of each lane of
// mask, and leaves in old what the word held.
func updateEach[T uint32 | uint64](data []byte, offsets []uint32, mask uint64, values *[isa.Lanes]uint64, old *[isa.Lanes]T, s *step) {
	for _, off := range offsets {
		lane, word := lowestLane(mask), wordAt[T](data, off)
		old[lane] = *word
		*word = T(s.fn(&s.env, uint64(*word), values[lane], 0))
		mask &= mask - 1
	}
}

// addEach is updateEach for the commonest atomic, without a call for each lane.
func addEach[T uint32 | uint64](data []byte, offsets []uint32, mask uint64, values, old *[isa.Lanes]T) {
	for _, off := range offsets {
		lane, word := lowestLane(mask), wordAt[T](data, off)
		old[lane] = *word
		*word += values[lane]
		mask &= mask - 1
	}
}

// maxEach is updateEach for the greater of two words, once some bits of both are inverted.
func maxEach[T uint32 | uint64](data []byte, offsets []uint32, mask uint64, values, old *[isa.Lanes]T, invert T) {
	for _, off := range offsets {
		lane, word := lowestLane(mask), wordAt[T](data, off)
		old[lane] = *word
		*word = max(*word^invert, values[lane]^invert) ^ invert
		mask &= mask - 1
	}
}
