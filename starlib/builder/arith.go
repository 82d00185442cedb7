package builder

import (
	"errors"
	"fmt"
	"math"

	"example.com/lxsh/starlib/dtype"
)

// numeric applies the integer or the float instruction of one operation.
func (k *Kernel) numeric(op string, x, y Value) Value {
	n, err := k.unify(x, y)
	switch {
	case err != nil:
		return failed(err)
	case n[0].typ.IsFloat():
		return k.made(verbatim("f"+op, n[0].typ, n...), x, y)
	}
	return k.made(arith(op, n[0], n[1]), x, y)
}

// Add returns x + y.
func (k *Kernel) Add(x, y Value) Value { return k.numeric("add", x, y) }

// Sub returns x - y.
func (k *Kernel) Sub(x, y Value) Value { return k.numeric("sub", x, y) }

// Mul returns x * y.
func (k *Kernel) Mul(x, y Value) Value { return k.numeric("mul", x, y) }

// Min returns the smaller of x and y. Of floats, a NaN gives the other one.
func (k *Kernel) Min(x, y Value) Value { return k.numeric("min", x, y) }

// Max returns the larger of x and y. Of floats, a NaN gives the other one.
func (k *Kernel) Max(x, y Value) Value { return k.numeric("max", x, y) }

// float applies a float instruction. Advice says what to do about integers.
func (k *Kernel) float(op, name, advice string, values ...Value) Value {
	for i := range values {
		values[i].inexact = true
	}
	n, err := k.unify(values...)
	switch {
	case err != nil:
		return failed(err)
	case !n[0].typ.IsFloat():
		return failed(fmt.Errorf("%s is for floats, not %s: %sconvert with .to(f32)", name, n[0].typ, advice))
	}
	return k.made(verbatim(op, n[0].typ, n...), values...)
}

// Div returns x / y, of floats.
func (k *Kernel) Div(x, y Value) Value { return k.float("fdiv", "/", "use // or ", x, y) }

// Sqrt returns the square root of a float.
func (k *Kernel) Sqrt(x Value) Value { return k.float("fsqrt", "sqrt", "", x) }

// Exp returns e to the power of a float.
func (k *Kernel) Exp(x Value) Value { return k.float("fexp", "exp", "", x) }

// FMA returns x*y + z, with one rounding.
func (k *Kernel) FMA(x, y, z Value) Value {
	if t, err := commonType(x, y, z); err == nil && !t.IsFloat() {
		return k.Add(k.Mul(x, y), z)
	}
	return k.float("fmadd", "fma", "", x, y, z)
}

// Neg returns -x. It flips the sign of any float, zeros and NaNs included.
func (k *Kernel) Neg(x Value) Value {
	n, err := k.single(x)
	switch {
	case err != nil:
		return failed(err)
	case !n.typ.IsFloat():
		return k.made(arith("sub", integer(n.typ, 0), n), x)
	}
	word := map[int]dtype.Type{1: dtype.U8, 2: dtype.U16, 4: dtype.U32, 8: dtype.U64}[n.typ.Size()]
	sign := constant(word, 1<<(8*word.Size()-1))
	return k.made(view(arith("xor", view(n, word), sign), n.typ), x)
}

// Abs returns the magnitude of x. The most negative integer wraps to itself.
func (k *Kernel) Abs(x Value) Value {
	n, err := k.single(x)
	switch {
	case err != nil:
		return failed(err)
	case n.typ.IsFloat():
		n = verbatim("fabs", n.typ, n)
	case n.span.lo < 0:
		n = arith("max", n, arith("sub", integer(n.typ, 0), n))
	}
	return k.made(n, x)
}

// FloorDiv returns x / y, rounded down. A lane that divides an integer by zero
// faults.
func (k *Kernel) FloorDiv(x, y Value) Value {
	if t, err := commonType(x, y); err == nil && t.IsFloat() {
		return k.floor(k.Div(x, y))
	}
	return k.divide(quotient, x, y)
}

// Mod returns the remainder of FloorDiv for integers, which has the sign of y.
func (k *Kernel) Mod(x, y Value) Value { return k.divide(remainder, x, y) }

func (k *Kernel) divide(result func(a, b *node) *node, x, y Value) Value {
	const byZero = "division by zero"
	n, err := k.unify(x, y)
	switch {
	case err != nil:
		return failed(err)
	case n[0].typ.IsFloat():
		return failed(fmt.Errorf("%% is for integers, not %s: x - x // y * y is near it, but rounds", n[0].typ))
	case n[1].is(0):
		return failed(errors.New(byZero))
	}
	zero := compare("eq", n[1], integer(n[1].typ, 0))
	return k.doubting(k.made(result(n[0], n[1]), x, y), doubt{when: zero, reason: byZero, pos: k.where()})
}

func quotient(a, b *node) *node {
	if shift, ok := b.log2(); ok && b.span.lo >= 0 {
		return shiftRight(a, integer(a.typ, int64(shift)))
	}
	return arith("sub", arith("div", a, b), convert(roundedUp(b, arith("rem", a, b)), a.typ))
}

func remainder(a, b *node) *node {
	if _, ok := b.log2(); ok && b.span.lo >= 0 {
		return arith("and", a, constant(a.typ, b.bits-1))
	}
	rem := arith("rem", a, b)
	n := arith("add", rem, choose(roundedUp(b, rem), b, integer(a.typ, 0)))
	if b.span.lo > 0 && n != rem && !n.isConst() {
		n.span = span{0, b.span.hi - 1}.wrapped(a.typ)
	}
	return n
}

// roundedUp is the condition that the machine's division by b, which goes
// toward zero, has passed the quotient rounded down.
func roundedUp(b, rem *node) *node {
	zero := integer(b.typ, 0)
	if b.span.lo >= 0 {
		return compare("lt", rem, zero)
	}
	return arith("and", compare("ne", rem, zero), compare("lt", arith("xor", rem, b), zero))
}

// floor rounds a float down. The machine can do that only on the way to an
// integer, which large floats already are, and which would lose the sign of 0.
func (k *Kernel) floor(x Value) Value {
	if x.err != nil {
		return x
	}
	t := x.n.typ
	down := verbatim("fcvti."+suffix(t).String()+"2sd", dtype.I64, x.n)
	down.modes = ", rdn"
	whole, _ := t.FromFloat64(math.Ldexp(1, t.Precision()-1))
	small := compare("lt", verbatim("fabs", t, x.n), constant(t, whole))
	return k.made(choose(arith("and", small, compare("ne", x.n, constant(t, 0))), convert(down, t), x.n), x)
}

// To returns x as a t. Integers wrap. A float becomes an integer by rounding
// toward zero and clamping, with 0 for a NaN; any other conversion rounds once.
func (k *Kernel) To(x Value, t dtype.Type) Value {
	if err := errors.Join(k.usable(x), checkType(t)); err != nil {
		return failed(err)
	}
	if x.n != nil {
		return k.made(convert(x.n, t), x)
	}
	n, err := x.as(t)
	if err != nil {
		return failed(err)
	}
	return k.made(n, x)
}

// Const returns a plain number as a t.
func (k *Kernel) Const(number Value, t dtype.Type) Value {
	if number.k != nil {
		return failed(errors.New("a constant is made from a plain number: convert a value with .to"))
	}
	return k.To(number, t)
}
