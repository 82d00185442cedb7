package builder

import (
	"fmt"
	"slices"

	"example.com/lxsh/starlib/dtype"
)

// numeric applies the integer or the float instruction of one operation.
func (k *Kernel) numeric(op string, x, y Value) Value {
	n, t, err := k.unifyPacked(x, y)
	switch {
	case err != nil:
		return failed(err)
	case t.elem.IsFloat():
		return k.madeAs(t, t.instruction("f"+op, n...), x, y)
	case t.isPacked():
		return k.madeAs(t, t.instruction(op, n...), x, y)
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
	n, t, err := k.unifyPacked(values...)
	switch {
	case err != nil:
		return failed(err)
	case !t.elem.IsFloat():
		return failed(fmt.Errorf("%s is for floats, not %s: %sconvert with .to(f32)", name, t, advice))
	}
	return k.madeAs(t, t.instruction(op, n...), values...)
}

// Div returns x / y, of floats.
func (k *Kernel) Div(x, y Value) Value { return k.float("fdiv", "/", "use // or ", x, y) }

// Sqrt returns the square root of a float.
func (k *Kernel) Sqrt(x Value) Value { return k.float("fsqrt", "sqrt", "", x) }

// Exp returns e to the power of a float.
func (k *Kernel) Exp(x Value) Value { return k.float("fexp", "exp", "", x) }

// FMA returns x*y + z, with one rounding.
func (k *Kernel) FMA(x, y, z Value) Value {
	n, t, err := k.unifyPacked(x, y, z)
	switch {
	case err != nil:
		return failed(err)
	case t.elem.IsFloat():
		return k.madeAs(t, t.instruction("fmadd", n...), x, y, z)
	case t.isPacked():
		return k.madeAs(t, t.instruction("madd", n...), x, y, z)
	}
	return k.made(arith("add", arith("mul", n[0], n[1]), n[2]), x, y, z)
}

// Neg returns -x. It flips the sign of any float, zeros and NaNs included.
func (k *Kernel) Neg(x Value) Value {
	n, t, err := k.unifyPacked(x)
	switch {
	case err != nil:
		return failed(err)
	case !t.elem.IsFloat():
		return k.Sub(Int(0), x)
	}
	signs := t.pack(slices.Repeat([]*node{signBit(t.elem)}, t.count))
	return k.madeAs(t, view(arith("xor", floatBits(n[0]), floatBits(signs)), t.word()), x)
}

// signBit returns that of a float type, as an unsigned integer.
func signBit(t dtype.Type) *node {
	return constant(unsignedOfSize(t.Size()), 1<<(8*t.Size()-1))
}

func floatBits(n *node) *node { return view(n, unsignedOfSize(n.typ.Size())) }

// Abs returns the magnitude of x. The most negative integer wraps to itself.
func (k *Kernel) Abs(x Value) Value {
	n, t, err := k.unifyPacked(x)
	switch {
	case err != nil:
		return failed(err)
	case t.elem.IsFloat():
		return k.madeAs(t, t.instruction("fabs", n...), x)
	case !t.elem.Signed(), !t.isPacked() && n[0].span.lo >= 0:
		return k.madeAs(t, n[0], x)
	}
	return k.Max(x, k.Neg(x))
}
