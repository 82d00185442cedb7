// Package lanemask reads masks, in which bit i stands for lane i.
package lanemask

import (
	"iter"
	"math/bits"
)

// Lanes yields the numbers of the bits set in mask, lowest first.
func Lanes(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for m := mask; m != 0 && yield(bits.TrailingZeros64(m)); m &= m - 1 {
		}
	}
}
