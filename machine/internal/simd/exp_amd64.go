//go:build !purego

package simd

import "example.com/lxsh/machine/floats"

// expPolynomial holds the coefficients, lowest first, of the polynomial that
// meets 2^f at the nine Chebyshev nodes of [-1/2, 1/2]. Its relative error there
// is at most 2 × 2(ln 2 / 4)^9 / 9!, which is below 2^-39.2.
var expPolynomial = [9]float64{
	1, 0.6931471805459335, 0.2402265069581299,
	0.05550410941205933, 0.009618129159402558, 0.0013333450568000645,
	0.00015403455852453838, 1.5310079402249296e-05, 1.3255224878668817e-06,
}

// expFP32 is the loop for FExp. It never declines: it leaves to package floats
// the lanes that are NaN, and the one in 8192 too near a rounding boundary.
func expFP32(dst, a, _, _ Ptr, mask uint64, _ floats.Flags) (raised floats.Flags, ok bool) {
	src := a
	if mask != allLanes {
		Keep(dst, a, mask, 4) // e^0 is neither hard nor inexact
		src = dst
	}
	hard, raised := estimateExp(dst, src)
	if hard != 0 {
		raised |= finish[uint32](FExp, floats.FP32, dst, a, nil, nil, hard)
	}
	if mask != allLanes {
		Keep(dst, dst, mask, 4)
	}
	return raised, true
}

// estimateExp gives e^x in all lanes but the hard ones, and the flags of all
// but the NaNs. dst may be src.
//
//go:noescape
func estimateExp(dst, src Ptr) (hard uint64, raised floats.Flags)
