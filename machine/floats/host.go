package floats

import "math"

// This file holds the short cuts through the host's float64. Each applies only
// under NearestEven, and gives up, with no flag raised, on any case in which it
// might differ from the integer arithmetic.
//
// A format of at most 24 significant bits is widened, worked on, and narrowed.
// Its products are exact in a float64, and no result leaves float64's normal
// range. Sums are rounded to odd, which a second rounding cannot tell from the
// exact value.

func (f *Format) hostable(e *Env) bool { return e.Mode == NearestEven && f.layout == regular }

func (f *Format) hostAdd(e *Env, a, b uint64) (uint64, bool) {
	switch {
	case !f.hostable(e):
		return 0, false
	case f == FP64:
		return unremarkable(e, math.Float64frombits(a)+math.Float64frombits(b))
	}
	return f.narrow(e, oddSum(f.widen(a), f.widen(b)))
}

func (f *Format) hostMul(e *Env, a, b uint64) (uint64, bool) {
	switch {
	case !f.hostable(e):
		return 0, false
	case f == FP64:
		return unremarkable(e, math.Float64frombits(a)*math.Float64frombits(b))
	}
	return f.narrow(e, f.widen(a)*f.widen(b))
}

func (f *Format) hostMulAdd(e *Env, a, b, c uint64) (uint64, bool) {
	switch {
	case !f.hostable(e):
		return 0, false
	case f == FP64:
		return unremarkable(e, math.FMA(math.Float64frombits(a), math.Float64frombits(b), math.Float64frombits(c)))
	}
	return f.narrow(e, oddSum(float64(f.widen(a)*f.widen(b)), f.widen(c)))
}

// unremarkable accepts an fp64 result that can raise no new flag: it lies
// strictly inside the normal range, and Inexact is already set.
func unremarkable(e *Env, x float64) (uint64, bool) {
	size := math.Abs(x)
	return math.Float64bits(x), e.Flags&Inexact != 0 && size > 0x1p-1022 && size <= math.MaxFloat64
}

// oddSum returns x + y rounded to odd.
func oddSum(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part) // exact: Knuth's two-sum
	if lost < 0 || lost > 0 {               // neither holds for a NaN
		u := math.Float64bits(sum)
		return math.Float64frombits((u - (u^math.Float64bits(lost))>>63) | 1)
	}
	return sum
}

// widen returns a normal value or a zero of a regular format, and NaN for all else.
func (f *Format) widen(a uint64) float64 {
	u := a & f.magnitude
	if u-f.minNormal <= f.largest-f.minNormal {
		u = u<<(f.hostShift&63) + f.hostBias
	} else if u != 0 {
		u = 0x7FF8 << 48
	}
	return math.Float64frombits(u | a&f.sign<<(f.signShift&63))
}

// narrow rounds x to nearest even in a regular format, if it is zero or lies
// between the smallest normal value and the largest.
func (f *Format) narrow(e *Env, x float64) (uint64, bool) {
	sign := math.Float64bits(x) >> (f.signShift & 63) & f.sign
	u := math.Float64bits(x)&^(1<<63) - f.hostBias
	if u-1<<52 > f.largest<<(f.hostShift&63)-1<<52 {
		return sign, x == 0
	}
	dropped := (52 - f.fracBits) & 63
	if mask := uint64(1)<<dropped - 1; u&mask != 0 {
		e.Flags |= Inexact
		u = (u + mask>>1 + u>>dropped&1) &^ mask
	}
	return sign | u>>(f.hostShift&63), true
}
