package floats

import "math"

// Exp returns e^a. It is computed in fp64, to nearest and within one ulp, and
// that value is then rounded into f by the mode. So in every mode a tiny source
// gives 1, and one whose result vanishes in fp64 gives 0. A result too large for
// fp64 overflows like any other. Only zeros and infinities give exact results.
func (f *Format) Exp(e *Env, a uint64) uint64 {
	x := f.Float64(a)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 1):
		return f.pack(e, f.unpack(a))
	case math.IsInf(x, -1):
		return f.pack(e, number{kind: zero})
	case x == 0:
		return f.pack(e, one())
	}
	const reach = 800 // e^±reach is far outside fp64
	y := exponential(max(-reach, min(x, reach)))
	if y.exp < FP64.minExp {
		y = FP64.unpack(FP64.pack(&Env{}, y))
	}
	// The format may hold y exactly, but y is never exactly e^x.
	if y.kind == zero {
		e.Flags |= Underflow | Inexact
	} else {
		f.inexact(e, y)
	}
	return f.pack(e, y)
}

// exponential returns e^x to 53 bits, with no bound on the exponent.
//
// math.Exp differs between processors. Here every product that feeds a sum is
// an explicit FMA or is converted, so no compiler can change a bit.
func exponential(x float64) number {
	const (
		ln2Hi = 0x1.62e42fefp-1 // short, so that x - k*ln2Hi is exact
		ln2Lo = math.Ln2 - ln2Hi
	)
	// e^x = 2^k × e^r, where r = hi + lo lies within ±ln(2)/2.
	k := math.RoundToEven(x * math.Log2E)
	hi, lo := math.FMA(k, -ln2Hi, x), float64(k*-ln2Lo)
	r := hi + lo

	// e^r = 1 + r + r²×tail, by Taylor's series up to r^13. The even and odd
	// terms are summed apart, so that the processor can overlap them.
	r2 := r * r
	even := math.FMA(r2, 1.0/479001600, 1.0/3628800)
	odd := math.FMA(r2, 1.0/6227020800, 1.0/39916800)
	even, odd = math.FMA(r2, even, 1.0/40320), math.FMA(r2, odd, 1.0/362880)
	even, odd = math.FMA(r2, even, 1.0/720), math.FMA(r2, odd, 1.0/5040)
	even, odd = math.FMA(r2, even, 1.0/24), math.FMA(r2, odd, 1.0/120)
	tail := math.FMA(r, math.FMA(r2, odd, 1.0/6), math.FMA(r2, even, 1.0/2))

	// What 1 + hi loses is added back with the small terms.
	head := 1 + hi
	lost := (1 - head) + hi
	y := FP64.unpack(math.Float64bits(head + (lost + math.FMA(r2, tail, lo))))
	y.exp += int(k)
	return y
}
