package builder

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// To returns x as a t. Integers wrap. A float becomes an integer by rounding
// toward zero and clamping, with 0 for a NaN; any other conversion rounds once.
// A packed value is converted element by element.
func (k *Kernel) To(x Value, t dtype.Type) Value { return k.Convert(x, t, isa.RNone, false) }

// Convert is To with a way of rounding. If it saturates, a number that is too
// large for t becomes the largest finite one of its sign.
func (k *Kernel) Convert(x Value, t dtype.Type, round isa.Rounding, saturate bool) Value {
	if err := cmp.Or(k.usable(x), checkType(t), checkRounding(round)); err != nil {
		return failed(err)
	}
	if x.Count() > 1 {
		return k.convertEach(x, t, round, saturate)
	}
	modes := modesText(round, saturate)
	n, err := x.as(t)
	// Only a plain number has to fit.
	if err != nil && x.k != nil {
		n, err = x.as(x.Type())
	}
	// A value without a type would round to nearest as it took one.
	if modes != "" && x.loose != nil && x.inexact {
		n, err = x.as(dtype.F64)
	}
	switch {
	case err != nil:
		return failed(err)
	case modes == "", !saturate && (n.typ == t || !n.typ.IsFloat() && !t.IsFloat()):
		return k.made(convert(n, t), x)
	}
	return k.made(conversion(n, t, modes), x)
}

func checkRounding(round isa.Rounding) error {
	if round >= isa.RHB {
		return errors.New("the rounding modes are rne, rtz, rdn, rup, rna and rto")
	}
	return nil
}

func (k *Kernel) convertEach(x Value, t dtype.Type, round isa.Rounding, saturate bool) Value {
	if _, err := packedType(t, x.Count()); err != nil {
		return failed(fmt.Errorf("%w: take the value apart with .unpack(), and convert each element", err))
	}
	elements, err := k.Unpack(x)
	if err != nil {
		return failed(err)
	}
	for i, element := range elements {
		elements[i] = k.Convert(element, t, round, saturate)
	}
	return k.Pack(elements...)
}

// View returns the bits of x as a t. If t is a half or a quarter as wide, the
// result is packed.
func (k *Kernel) View(x Value, t dtype.Type) Value {
	n, own, err := k.unifyPacked(x)
	err = cmp.Or(err, checkType(t))
	if err != nil {
		return failed(err)
	}
	want, err := packedType(t, own.size()/t.Size())
	if err != nil {
		return failed(fmt.Errorf("%s has %d bits and %s has %d: to keep the number instead of the bits, use .to(%s)", own, 8*own.size(), t, 8*t.Size(), t))
	}
	return k.madeAs(want, view(n[0], want.word()), x)
}

// Const returns a plain number as a t.
func (k *Kernel) Const(number Value, t dtype.Type) Value {
	if number.k != nil {
		return failed(errors.New("a constant is made from a plain number: convert a value with .to"))
	}
	return k.To(number, t)
}
