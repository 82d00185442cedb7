//go:build !amd64 || purego

package simd

import "example.com/lxsh/machine/floats"

// Without assembly, every loop is its Go twin.

func vectorFloat(FloatOp, *floats.Format) FloatLoop { return nil }

func vectorInt(IntOp, int) IntLoop { return nil }

func compare(rel Relation, a, b Ptr, size int) uint64 { return compareGo(rel, a, b, size) }

func order(f *floats.Format, a, b Ptr) (equal, less uint64, ok bool) { return orderGo(f, a, b) }

func broadcast(dst Ptr, v uint64, size int) { broadcastGo(dst, v, size) }

func ramp(dst Ptr, base, stride uint64, size int) { rampGo(dst, base, stride, size) }

func resize(dst Ptr, dstSize int, src Ptr, srcSize int, signed bool) {
	resizeGo(dst, dstSize, src, srcSize, signed)
}

func interleave(dst, a, b Ptr, size int) { interleaveGo(dst, a, b, size) }

func blend(dst, a, b Ptr, mask uint64, size int) { blendGo(dst, a, b, mask, size) }

func sum(src Ptr, size int, signed bool) uint64 { return sumGo(src, size, signed) }

func extremes(src Ptr, size int, signed bool) (lo, hi uint64) { return extremesGo(src, size, signed) }

// vectorConverter stands for assembly that this build does not have.
type vectorConverter struct{}

type vectorScratch struct{}

func newVectorConverter(_, _ Number, _ floats.Env) *vectorConverter { return nil }

func (*vectorConverter) convert(_, _ Ptr, _ floats.Flags, _ *vectorScratch) (raised floats.Flags, ok bool) {
	return 0, false
}
