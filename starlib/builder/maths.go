package builder

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// The machine has exp and sqrt, and no other elementary function. Those here are
// Taylor series over a reduced range, with enough terms for their type, so that a
// reader can check every constant. Each is within 4 units in the last place, and
// sets the flags invalid and divide-by-zero only where the function itself would.

// elementary applies a function of a float. It works in f64 for an f64, and in f32
// for every other type.
func (k *Kernel) elementary(name string, x Value, f func(w working, x Value) Value) Value {
	x.inexact = true
	n, err := k.single(x)
	if err != nil {
		return failed(err)
	}
	if !n.typ.IsFloat() {
		return failed(fmt.Errorf("%s is for floats, not %s: convert with .to(f32)", name, n.typ))
	}
	w := working{k, dtype.F32, dtype.I32}
	if n.typ == dtype.F64 {
		w = working{k, dtype.F64, dtype.I64}
	}
	return k.To(f(w, k.made(convert(n, w.real), x)), n.typ)
}

// working is a kernel with the float type that a function computes in, and the
// signed integer of that width.
type working struct {
	*Kernel
	real, whole dtype.Type
}

// terms returns the length of a series: the first number for f32, the second for f64.
func (w working) terms(single, double int) int {
	if w.real == dtype.F64 {
		return double
	}
	return single
}

func (w working) fractionBits() int { return w.real.Precision() - 1 }

// bitsOf returns the bits of a number in the working type, as a plain integer.
func (w working) bitsOf(v float64) Value {
	bits, _ := w.real.FromFloat64(v)
	return Int(w.whole.Int64(bits))
}

// polynomial returns the sum of coefficients[i] * z^i.
func (w working) polynomial(z Value, coefficients []float64) Value {
	sum := Float(coefficients[len(coefficients)-1])
	for _, c := range slices.Backward(coefficients[:len(coefficients)-1]) {
		sum = w.FMA(sum, z, Float(c))
	}
	return sum
}

// square returns x*x for a series. It adds a negligible number, so that the square
// of a tiny x does not set the flag for underflow.
func (w working) square(x Value) Value {
	return w.FMA(x, x, Float(math.Ldexp(1, -2*w.real.Precision())))
}

// flipSign flips the sign of x where the integer flips has its top bit set.
func (w working) flipSign(x, flips Value) Value {
	sign := w.And(flips, w.bitsOf(math.Copysign(0, -1)))
	return w.View(w.Xor(w.View(x, w.whole), sign), w.real)
}

// IsNaN returns the condition that x is a NaN.
func (k *Kernel) IsNaN(x Value) Value {
	if k.usable(x) == nil && !x.Type().IsFloat() && x.Count() == 1 {
		return k.madeCondition(truth(false), x)
	}
	return k.Ne(x, x)
}

// Rsqrt returns 1 over the square root of a float.
func (k *Kernel) Rsqrt(x Value) Value {
	return k.elementary("rsqrt", x, func(w working, x Value) Value { return w.reciprocal(w.Sqrt(x)) })
}

func (w working) reciprocal(x Value) Value { return w.float("frecip", "/", "", x) }

// Log returns the natural logarithm of a float.
func (k *Kernel) Log(x Value) Value { return k.elementary("log", x, working.log) }

// log writes x as m * 2^e, with m between sqrt(1/2) and sqrt(2). Then log m is
// 2 * (s + s^3/3 + s^5/5 ...), where s = (m-1) / (m+1) is at most 0.172.
func (w working) log(x Value) Value {
	fraction := Int(int64(w.fractionBits()))
	// Scaling makes a subnormal normal, so that its exponent field means something.
	subnormal := w.Lt(w.Abs(x), Float(w.real.Float64(1<<w.fractionBits())))
	bits := w.View(w.Mul(x, w.Select(subnormal, Float(math.Ldexp(1, w.fractionBits())), Float(1))), w.whole)
	e := w.Shr(w.Sub(bits, w.bitsOf(math.Sqrt(0.5))), fraction)
	m := w.View(w.Sub(bits, w.Shl(e, fraction)), w.real)
	exponent := w.To(w.Sub(e, w.Select(subnormal, fraction, Int(0))), w.real)

	s := w.Div(w.Sub(m, Int(1)), w.Add(m, Int(1)))
	z := w.Mul(s, s)
	tail := make([]float64, w.terms(4, 10))
	for i := range tail {
		tail[i] = 2 / float64(2*i+3)
	}
	logM := w.FMA(w.Mul(s, z), w.polynomial(z, tail), w.Add(s, s))
	ordinary := w.FMA(exponent, Float(math.Ln2), logM)

	// This is -inf for 0, inf for inf and NaN below 0, each with the right flag.
	root := w.Sqrt(x)
	special := w.Sub(root, w.reciprocal(w.Abs(root)))
	return w.Select(w.And(w.Gt(x, Int(0)), w.Lt(x, Float(math.Inf(1)))), ordinary, special)
}

// Tanh returns the hyperbolic tangent of a float.
func (k *Kernel) Tanh(x Value) Value { return k.elementary("tanh", x, working.tanh) }

// tanh is 1 - 2 / (exp(2x) + 1), except near 0, where that would cancel.
func (w working) tanh(x Value) Value {
	// From saturation on, the answer is 1 in every type.
	const seriesBelow, saturation = 0.55, 20
	a := w.Abs(x)
	a = w.Select(w.Gt(a, Int(saturation)), Int(saturation), a)
	far := w.FMA(w.reciprocal(w.Add(w.Exp(w.Add(a, a)), Int(1))), Int(-2), Int(1))
	z := w.square(a)
	near := w.FMA(a, w.Mul(z, w.polynomial(z, tanhSeries(w.terms(8, 18))[1:])), a)
	return w.flipSign(w.Select(w.Lt(a, Float(seriesBelow)), near, far), w.View(x, w.whole))
}

// tanhSeries returns the coefficients of x, x^3, x^5 ... in tanh x. They follow
// from its derivative, which is 1 - tanh^2.
func tanhSeries(terms int) []float64 {
	c := []float64{1}
	for n := 1; n < terms; n++ {
		square := 0.0
		for i := range n {
			square = math.FMA(c[i], c[n-1-i], square)
		}
		c = append(c, -square/float64(2*n+1))
	}
	return c
}

// maxAngle is the largest argument that Sin and Cos reduce accurately.
const maxAngle = 100_000

// Sin returns the sine of a float. A lane whose argument is past 100,000 either
// way faults, since the answer would be wrong.
func (k *Kernel) Sin(x Value) Value {
	return k.elementary("sin", x, func(w working, x Value) Value {
		return w.flipSign(w.sineOfMagnitude("sin", x, 0), w.View(x, w.whole))
	})
}

// Cos returns the cosine of a float, with the same limit as Sin.
func (k *Kernel) Cos(x Value) Value {
	return k.elementary("cos", x, func(w working, x Value) Value { return w.sineOfMagnitude("cos", x, 1) })
}

// sineOfMagnitude returns sin(|x| + shift * pi/2). It writes |x| as q * pi/2 + r,
// with r at most pi/4 either way. The two low bits of q + shift then choose
// between the sine and the cosine of r, and give the sign.
func (w working) sineOfMagnitude(name string, x Value, shift int64) Value {
	a := w.Abs(x)
	// Adding this number leaves no fraction, so the sum's low bits are those of q.
	rounder := Float(math.Ldexp(1.5, w.fractionBits()))
	sum := w.Op(Instruction{Mnemonic: "v.fmadd", Round: isa.RNE}, a, Float(2/math.Pi), rounder)
	q, quadrant := w.Sub(sum, rounder), w.Add(w.View(sum, w.whole), Int(shift))
	r := a
	for _, part := range w.halfPi() {
		r = w.FMA(q, Float(-part), r)
	}

	z := w.square(r)
	sine := w.FMA(r, w.Mul(z, w.polynomial(z, alternatingSeries(3, w.terms(4, 8)))), r)
	cosine := w.FMA(z, w.polynomial(z, alternatingSeries(2, w.terms(5, 8))), Int(1))
	magnitude := w.Select(w.And(quadrant, Int(1)), cosine, sine)
	result := w.flipSign(magnitude, w.Shl(quadrant, Int(int64(8*w.whole.Size()-2))))

	tooLarge := w.Gt(a, Int(maxAngle))
	if err := w.usable(result, tooLarge); err != nil {
		return failed(err)
	}
	return w.faultingWhen(result, tooLarge.n, fmt.Sprintf("the argument of %s is past 100,000, where it cannot be reduced accurately", name))
}

// halfPi returns three numbers of the working type whose sum is pi/2, to three
// times its precision.
func (w working) halfPi() (parts [3]float64) {
	const digits = "1.57079632679489661923132169163975144209858469968755291048747229615390820314"
	rest, _, _ := big.ParseFloat(digits, 10, 256, big.ToNearestEven)
	for i := range parts {
		part := new(big.Float).SetPrec(uint(w.real.Precision())).Set(rest)
		parts[i], _ = part.Float64()
		rest.Sub(rest, part)
	}
	return parts
}

// alternatingSeries returns -1/n!, 1/(n+2)!, -1/(n+4)! and so on.
func alternatingSeries(n, terms int) (c []float64) {
	denominator := -1.0
	for i := 2; i <= n; i++ {
		denominator *= float64(i)
	}
	for range terms {
		c = append(c, 1/denominator)
		denominator *= -float64((n + 1) * (n + 2))
		n += 2
	}
	return c
}
