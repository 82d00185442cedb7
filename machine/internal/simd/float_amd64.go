//go:build !purego

package simd

import "example.com/lxsh/machine/floats"

func vectorFloat(op FloatOp, f *floats.Format) FloatLoop {
	if !useAVX2 {
		return nil
	}
	switch f {
	case floats.FP32:
		return loopsFP32[op]
	case floats.FP64:
		return loopsFP64[op]
	case floats.FP16:
		return loopsFP16[op]
	case floats.BF16:
		return loopsBF16[op]
	}
	return nil
}

func order(f *floats.Format, a, b Ptr) (equal, less uint64, ok bool) {
	if useAVX2 {
		switch f {
		case floats.FP32:
			return orderFP32(a, b)
		case floats.FP64:
			return orderFP64(a, b)
		case floats.FP16:
			return orderFP16(a, b)
		case floats.BF16:
			return orderBF16(a, b)
		case floats.E4M3, floats.E5M2:
			var x, y [lanes]float32
			widenToSingle(Ptr(&x), a, f)
			widenToSingle(Ptr(&y), b, f)
			return orderFP32(Ptr(&x), Ptr(&y))
		}
	}
	return orderGo(f, a, b)
}

var loopsFP32 = [floatOps]FloatLoop{
	FAdd: addFP32, FSub: subFP32, FMul: mulFP32, FDiv: divFP32,
	FMulAdd: mulAddFP32, FMulSub: mulSubFP32, FNegMulAdd: negMulAddFP32, FNegMulSub: negMulSubFP32,
	FSqrt: sqrtFP32, FRecip: recipFP32, FAbs: absFP32, FMax: maxFP32, FMin: minFP32, FExp: expFP32,
}

func addFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func subFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func divFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulAddFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulSubFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulAddFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulSubFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func sqrtFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func recipFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func absFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func maxFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func minFP32(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

//go:noescape
func orderFP32(a, b Ptr) (equal, less uint64, ok bool)

var loopsFP64 = [floatOps]FloatLoop{
	FAdd: addFP64, FSub: subFP64, FMul: mulFP64, FDiv: divFP64,
	FMulAdd: mulAddFP64, FMulSub: mulSubFP64, FNegMulAdd: negMulAddFP64, FNegMulSub: negMulSubFP64,
	FSqrt: sqrtFP64, FRecip: recipFP64, FAbs: absFP64, FMax: maxFP64, FMin: minFP64,
}

func addFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func subFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func divFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulAddFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulSubFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulAddFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulSubFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func sqrtFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func recipFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func absFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func maxFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func minFP64(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

//go:noescape
func orderFP64(a, b Ptr) (equal, less uint64, ok bool)

var loopsFP16 = [floatOps]FloatLoop{
	FAdd: addFP16, FSub: subFP16, FMul: mulFP16, FDiv: divFP16,
	FMulAdd: mulAddFP16, FMulSub: mulSubFP16, FNegMulAdd: negMulAddFP16, FNegMulSub: negMulSubFP16,
	FSqrt: sqrtFP16, FRecip: recipFP16, FAbs: absFP16, FMax: maxFP16, FMin: minFP16,
}

func addFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func subFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func divFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulAddFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulSubFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulAddFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulSubFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func sqrtFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func recipFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func absFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func maxFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func minFP16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

//go:noescape
func orderFP16(a, b Ptr) (equal, less uint64, ok bool)

var loopsBF16 = [floatOps]FloatLoop{
	FAdd: addBF16, FSub: subBF16, FMul: mulBF16, FDiv: divBF16,
	FMulAdd: mulAddBF16, FMulSub: mulSubBF16, FNegMulAdd: negMulAddBF16, FNegMulSub: negMulSubBF16,
	FSqrt: sqrtBF16, FRecip: recipBF16, FAbs: absBF16, FMax: maxBF16, FMin: minBF16,
}

func addBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func subBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func divBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulAddBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func mulSubBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulAddBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func negMulSubBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func sqrtBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func recipBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func absBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func maxBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)
func minBF16(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

//go:noescape
func orderBF16(a, b Ptr) (equal, less uint64, ok bool)
