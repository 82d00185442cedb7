package simd

import (
	"math/bits"

	"example.com/lxsh/machine/floats"
)

// FloatOp names an operation on float lanes.
type FloatOp uint8

// The float operations. FMulAdd and FMulSub are a*b + c and a*b - c, fused;
// FNegMulAdd and FNegMulSub flip their sign after rounding.
const (
	FAdd FloatOp = iota
	FSub
	FMul
	FDiv
	FMulAdd
	FMulSub
	FNegMulAdd
	FNegMulSub
	FSqrt
	FRecip
	FAbs
	FExp
	FMax
	FMin
	floatOps
)

// FloatLoop computes dst, rounding to nearest even without saturation. Unused
// sources are nil. Lanes that are off in mask get 0 and raise no flag, whatever
// the sources hold there.
//
// known are the sticky flags that are set already: raised|known is exact, but
// raised alone may or may not show a flag in known.
//
// A loop may decline rare data, such as a NaN, by returning false. dst and
// raised are then garbage, and the caller turns to package floats.
type FloatLoop func(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

// Float returns the loop for op in format f, or nil if there is none.
func Float(op FloatOp, f *floats.Format) FloatLoop {
	if loop := vectorFloat(op, f); loop != nil {
		return loop
	}
	return floatGo(op, f)
}

func floatGo(op FloatOp, f *floats.Format) FloatLoop {
	switch {
	case f == floats.FP32:
		return hostLoop[uint32](op, f, addKernel[float32], mulKernel32, fusedKernel32)
	case f == floats.FP64:
		return hostLoop[uint64](op, f, addKernel[float64], mulKernel64, fusedKernel64)
	}
	return nil
}

// exact computes one lane with package floats, for the loops that have hard lanes.
func exact(op FloatOp, f *floats.Format, e *floats.Env, a, b, c uint64) uint64 {
	switch op {
	case FAdd:
		return f.Add(e, a, b)
	case FSub:
		return f.Sub(e, a, b)
	case FMul:
		return f.Mul(e, a, b)
	case FMulAdd:
		return f.MulAdd(e, a, b, c)
	case FMulSub:
		return f.MulSub(e, a, b, c)
	case FNegMulAdd:
		return f.NegMulAdd(e, a, b, c)
	case FNegMulSub:
		return f.NegMulSub(e, a, b, c)
	}
	return f.Exp(e, a)
}

// finish computes the hard lanes, those that a quick loop could not be sure of,
// with package floats. T holds the bits of one value of f.
func finish[T unsigned](op FloatOp, f *floats.Format, dst, a, b, c Ptr, hard uint64) floats.Flags {
	var e floats.Env
	for ; hard != 0; hard &= hard - 1 {
		i := bits.TrailingZeros64(hard)
		view[T](dst)[i] = T(exact(op, f, &e, operand[T](a, i), operand[T](b, i), operand[T](c, i)))
	}
	return e.Flags
}

// operand returns lane i of a source that may be unused.
func operand[T unsigned](p Ptr, i int) uint64 {
	if p == nil {
		return 0
	}
	return uint64(view[T](p)[i])
}
