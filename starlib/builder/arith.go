package builder

import (
	"errors"
	"fmt"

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
	return k.made(view(arith("xor", floatBits(n), signBit(n.typ)), n.typ), x)
}

// signBit returns that of a float type, as an unsigned integer.
func signBit(t dtype.Type) *node {
	word := map[int]dtype.Type{1: dtype.U8, 2: dtype.U16, 4: dtype.U32, 8: dtype.U64}[t.Size()]
	return constant(word, 1<<(8*t.Size()-1))
}

func floatBits(n *node) *node { return view(n, signBit(n.typ).typ) }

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

// To returns x as a t. Integers wrap. A float becomes an integer by rounding
// toward zero and clamping, with 0 for a NaN; any other conversion rounds once.
func (k *Kernel) To(x Value, t dtype.Type) Value {
	if err := errors.Join(k.usable(x), checkType(t)); err != nil {
		return failed(err)
	}
	n, err := x.as(t)
	if err != nil && x.k != nil { // only a plain number has to fit
		n, err = x.as(x.Type())
	}
	if err != nil {
		return failed(err)
	}
	return k.made(convert(n, t), x)
}

// Const returns a plain number as a t.
func (k *Kernel) Const(number Value, t dtype.Type) Value {
	if number.k != nil {
		return failed(errors.New("a constant is made from a plain number: convert a value with .to"))
	}
	return k.To(number, t)
}
