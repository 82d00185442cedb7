package simd

import (
	"math"
	"unsafe"

	"example.com/lxsh/machine/floats"
)

// The Go twin of the float loops does sums and products of fp32 and fp64 in
// the host's arithmetic. Go shows no flags, so a kernel keeps to the lanes that
// can raise nothing but NX and works that out itself. Go may fuse x*y + z, so a
// product that must be rounded alone is wrapped in a conversion.

type float interface{ float32 | float64 }

// A kernel computes all lanes of dst. It returns the lanes that are inexact,
// and the hard ones, of which it knows nothing. With needNX false it may leave
// inexact lanes unreported.
type kernel func(op FloatOp, dst, a, b, c Ptr, needNX bool) (inexact, hard uint64)

// hostLoop wraps the kernel for op as a loop that never declines.
func hostLoop[T unsigned](op FloatOp, f *floats.Format, add, mul, fused kernel) FloatLoop {
	run := [floatOps]kernel{
		FAdd: add, FSub: add, FMul: mul,
		FMulAdd: fused, FMulSub: fused, FNegMulAdd: fused, FNegMulSub: fused,
	}[op]
	if run == nil {
		return nil
	}
	return func(dst, a, b, c Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool) {
		inexact, hard := run(op, dst, a, b, c, known&floats.Inexact == 0)
		if hard&mask != 0 {
			raised = finish[T](op, f, dst, a, b, c, hard&mask)
		}
		if inexact&mask&^hard != 0 {
			raised |= floats.Inexact
		}
		if mask != allLanes {
			Keep(dst, dst, mask, int(unsafe.Sizeof(T(0))))
		}
		return raised, true
	}
}

// signs returns the factors, 1 or -1, of op's addend and of its result.
func signs[T float](op FloatOp) (addend, result T) {
	addend, result = 1, 1
	if op == FSub || op == FMulSub || op == FNegMulSub {
		addend = -1
	}
	if op == FNegMulAdd || op == FNegMulSub {
		result = -1
	}
	return addend, result
}

// sumInexact returns 1 if s, the finite rounded sum of x and y, is inexact.
// Taking the larger term from s is always exact, so it then misses the other.
func sumInexact[T float](s, x, y T) uint64 { return bit(s-x != y) | bit(s-y != x) }

// addKernel need not look for underflow: a tiny sum is exact.
func addKernel[T float](op FloatOp, dst, a, b, _ Ptr, needNX bool) (inexact, hard uint64) {
	d, xs, ys := view[T](dst), view[T](a), view[T](b)
	sign, _ := signs[T](op)
	for i := range d {
		x, y := xs[i], sign*ys[i]
		s := x + y
		d[i] = s
		if s*0 != 0 { // infinite or NaN
			hard |= 1 << i
		} else if needNX {
			inexact |= sumInexact(s, x, y) << i
		}
	}
	return inexact, hard
}

// midRange32 reports whether r is finite and too large to have underflowed.
func midRange32(r float32) bool {
	const lowest, infinity = 0x0080_0001 << 1, 0x7F80_0000 << 1 // without the sign
	return math.Float32bits(r)<<1-lowest < infinity-lowest
}

// mulKernel32 rounds once, as the product of two fp32 values is exact in fp64.
func mulKernel32(_ FloatOp, dst, a, b, _ Ptr, needNX bool) (inexact, hard uint64) {
	d, xs, ys := view[float32](dst), view[float32](a), view[float32](b)
	for i := range d {
		x, y := xs[i], ys[i]
		r := x * y
		d[i] = r
		if midRange32(r) && !needNX {
			continue
		}
		lost := bit(float64(r) != float64(x)*float64(y)) << i
		inexact |= lost
		if !midRange32(r) {
			hard |= lost
		}
	}
	return inexact, hard
}

// fusedKernel32 adds the exact product in fp64 and rounds again to fp32. That
// can go wrong only if the first rounding lands halfway between fp32 values.
func fusedKernel32(op FloatOp, dst, a, b, c Ptr, needNX bool) (inexact, hard uint64) {
	const dropped, halfway = 1<<29 - 1, 1 << 28
	d, xs, ys, zs := view[float32](dst), view[float32](a), view[float32](b), view[float32](c)
	addend, result := signs[float32](op)
	for i := range d {
		p, z := float64(xs[i])*float64(ys[i]), float64(addend*zs[i])
		s := p + z
		r := float32(s)
		d[i] = result * r
		tie := math.Float64bits(s)&dropped == halfway
		if midRange32(r) && !tie && !needNX {
			continue
		}
		first := sumInexact(s, p, z) << i
		lost := first | bit(float64(r) != s)<<i
		inexact |= lost
		if !midRange32(r) {
			hard |= lost
		} else if tie {
			hard |= first
		}
	}
	return inexact, hard
}

// midRange64 reports whether v is so far from both ends of the range that
// neither it nor its rounding error can overflow or underflow.
func midRange64(v float64) bool {
	const lowest, highest = 1023 - 900, 1023 + 900 // biased exponents
	return math.Float64bits(v)<<1>>53-lowest <= highest-lowest
}

// tameProduct reports whether math.FMA(x, y, -p) is exactly the error of the
// rounded product p.
func tameProduct(p, x, y float64) bool { return midRange64(p) || p == 0 && (x == 0 || y == 0) }

func mulKernel64(_ FloatOp, dst, a, b, _ Ptr, needNX bool) (inexact, hard uint64) {
	d, xs, ys := view[float64](dst), view[float64](a), view[float64](b)
	for i := range d {
		x, y := xs[i], ys[i]
		p := float64(x * y)
		d[i] = p
		if !tameProduct(p, x, y) {
			hard |= 1 << i
		} else if needNX {
			inexact |= bit(math.FMA(x, y, -p) != 0) << i
		}
	}
	return inexact, hard
}

// fusedKernel64 uses that r is exact just if r - z equals x*y. Each side splits
// in one way only into its rounded value and the error of that.
func fusedKernel64(op FloatOp, dst, a, b, c Ptr, needNX bool) (inexact, hard uint64) {
	d, xs, ys, zs := view[float64](dst), view[float64](a), view[float64](b), view[float64](c)
	addend, result := signs[float64](op)
	for i := range d {
		x, y, z := xs[i], ys[i], addend*zs[i]
		r := math.FMA(x, y, z)
		d[i] = result * r
		if midRange64(r) && !needNX {
			continue
		}
		p := float64(x * y)
		s, err := twoSum(r, -z)
		lost := (bit(s != p) | bit(err != math.FMA(x, y, -p))) << i
		inexact |= lost
		if !tameProduct(p, x, y) {
			hard |= 1 << i
		} else if !midRange64(r) {
			hard |= lost
		}
	}
	return inexact, hard
}

// twoSum returns the rounded sum of x and y and its exact error.
func twoSum(x, y float64) (s, err float64) {
	s = x + y
	yPart := s - x
	return s, (x - (s - yPart)) + (y - yPart)
}
