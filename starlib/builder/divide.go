package builder

import (
	"errors"
	"math"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// FloorDiv returns x / y, rounded down. A lane that divides an integer by zero
// faults.
func (k *Kernel) FloorDiv(x, y Value) Value {
	if n, err := k.unify(x, y); err == nil && n[0].typ.IsFloat() {
		return k.floor(k.Div(x, y))
	}
	return k.divide(quotient, x, y)
}

// Mod returns what FloorDiv leaves over, which has the sign of y.
func (k *Kernel) Mod(x, y Value) Value {
	if n, err := k.unify(x, y); err == nil && n[0].typ.IsFloat() {
		return k.floatMod(k.made(n[0], x), k.made(n[1], y))
	}
	return k.divide(remainder, x, y)
}

func (k *Kernel) divide(result func(a, b *node) *node, x, y Value) Value {
	const byZero = "division by zero"
	n, err := k.unify(x, y)
	switch {
	case err != nil:
		return failed(err)
	case n[1].is(0) && !k.scope.idle:
		return failed(errors.New(byZero))
	}
	zero := compare("eq", n[1], integer(n[1].typ, 0))
	return k.faultingWhen(k.made(result(n[0], n[1]), x, y), zero, byZero)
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
	down := conversion(x.n, dtype.I64, modesText(isa.RDN, false))
	whole, _ := t.FromFloat64(math.Ldexp(1, t.Precision()-1))
	small := compare("lt", verbatim("fabs", t, x.n), constant(t, whole))
	return k.made(choose(arith("and", small, compare("ne", x.n, constant(t, 0))), convert(down, t), x.n), x)
}

// floatMod does long division, a bit for each round, since x - y*floor(x/y)
// would round. Every step here is exact.
func (k *Kernel) floatMod(x, y Value) Value {
	t, whole, step := x.n.typ, k.Abs(x), k.Abs(y)
	exponent := func(v Value) Value {
		return k.To(k.Shr(k.made(floatBits(v.n), v), Int(int64(t.Precision()-1))), dtype.I32)
	}
	subnormal := k.Eq(exponent(step), Int(0))
	rounds := k.Add(k.Sub(exponent(whole), exponent(step)), k.Select(subnormal, Int(int64(t.Precision())), Int(1)))
	scaled, err := k.Loop(rounds, []Value{step}, func(_ Value, c []Value) ([]Value, error) {
		return []Value{k.Add(c[0], k.Select(k.Le(c[0], k.Sub(whole, c[0])), c[0], Int(0)))}, nil
	})
	if err != nil {
		return failed(err)
	}
	left, err := k.Loop(rounds, []Value{whole, scaled[0]}, func(_ Value, c []Value) ([]Value, error) {
		rest, unit := c[0], c[1]
		return []Value{k.Select(k.Ge(rest, unit), k.Sub(rest, unit), rest), k.Max(k.Mul(unit, Float(0.5)), step)}, nil
	})
	if err != nil {
		return failed(err)
	}
	// The rest has the sign of x so far, as if the quotient went toward zero.
	rest := k.made(view(arith("or", floatBits(left[0].n), arith("and", floatBits(x.n), signBit(t))), t), x)
	differ := k.And(k.Xor(k.Lt(x, Int(0)), k.Lt(y, Int(0))), k.Ne(rest, Int(0)))
	defined := k.And(k.Gt(step, Int(0)), k.Le(whole, k.made(constant(t, t.Format().Largest(false)))))
	return k.Select(defined, k.Select(differ, k.Add(rest, y), rest), Float(math.NaN()))
}
