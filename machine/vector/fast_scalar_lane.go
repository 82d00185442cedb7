package vector

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/internal/simd"
)

// fastAgreedSources serves any instruction on the scalar lane that reads a
// per-lane register, as when a compiler takes back a scalar that it parked in
// one. The executor itself works in one lane only. What is slow is its proof
// that the lanes agree, so this gives that proof a register at a time.
func fastAgreedSources(e *Engine, s *step) bool {
	for _, o := range s.allSources() {
		if o.perLane && !e.lanesAgree(o) {
			return false
		}
	}
	x := executorOf(s.in.Op.Class)(e, s, nil)
	return x == nil
}

// lanesAgree reports whether a per-lane source has one value in all active lanes.
func (e *Engine) lanesAgree(o *source) bool {
	if _, stride, ok := e.affine(o, e.P()); ok && stride == 0 {
		return true
	}
	size := int(o.size)
	_, agree := e.commonValue(e.packed(o, size, 0), size, e.P())
	return agree
}

// commonValue returns the value of the lowest lane of mask, and whether all its
// lanes have that. The lanes must not be those of source 1.
func (e *Engine) commonValue(lanes simd.Ptr, size int, mask uint64) (v uint64, agree bool) {
	v = storage.Get(laneBytes(lanes, size)[lowestLane(mask)*size:], size)
	return v, simd.Compare(simd.NotEqual, lanes, e.broadcast(v, size, 1), size)&mask == 0
}
