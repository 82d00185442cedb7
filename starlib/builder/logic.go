package builder

import (
	"errors"
	"fmt"

	"example.com/lxsh/starlib/dtype"
)

// integers is unify for an operator that takes no floats.
func (k *Kernel) integers(symbol string, values ...Value) ([]*node, error) {
	n, err := k.unify(values...)
	if err == nil && n[0].typ.IsFloat() {
		err = fmt.Errorf("%s is for integers, not %s", symbol, n[0].typ)
	}
	return n, err
}

func (k *Kernel) bitwise(op, symbol string, x, y Value) Value {
	n, err := k.integers(symbol, x, y)
	switch {
	case err != nil:
		return failed(err)
	case x.cond && y.cond:
		return k.madeCondition(arith(op, x.n, y.n), x, y)
	}
	return k.made(arith(op, n[0], n[1]), x, y)
}

// And returns x & y, of two integers or two conditions.
func (k *Kernel) And(x, y Value) Value { return k.bitwise("and", "&", x, y) }

// Or returns x | y, of two integers or two conditions.
func (k *Kernel) Or(x, y Value) Value { return k.bitwise("or", "|", x, y) }

// Xor returns x ^ y, of two integers or two conditions.
func (k *Kernel) Xor(x, y Value) Value { return k.bitwise("xor", "^", x, y) }

// Not returns the opposite of a condition, or an integer with its bits flipped.
func (k *Kernel) Not(x Value) Value {
	n, err := k.integers("~", x)
	switch {
	case err != nil:
		return failed(err)
	case x.cond:
		return k.madeCondition(not(x.n), x)
	}
	return k.made(arith("xor", n[0], integer(n[0].typ, -1)), x)
}

// Shl returns x << count. Bits past the type's width are lost, however large
// the count; a lane whose count is negative faults.
func (k *Kernel) Shl(x, count Value) Value { return k.shift(shiftLeft, "<<", x, count) }

// Shr returns x >> count, which rounds down, with the same counts as Shl.
func (k *Kernel) Shr(x, count Value) Value { return k.shift(shiftRight, ">>", x, count) }

func (k *Kernel) shift(result func(a, count *node) *node, symbol string, x, count Value) Value {
	const negative = "negative shift count"
	if count.k == nil && count.loose != nil { // a plain count need not fit the type of x
		if c, err := count.as(dtype.I64); err == nil {
			count = Int(min(max(c.signedBits(), 0), 64))
			if c.signedBits() < 0 && !k.scope.idle {
				return failed(errors.New(negative))
			}
		}
	}
	n, err := k.integers(symbol, x, count)
	if err != nil {
		return failed(err)
	}
	below := compare("lt", n[1], integer(n[1].typ, 0))
	if below.is(1) && !k.scope.idle {
		return failed(errors.New(negative))
	}
	return k.faultingWhen(k.made(result(n[0], n[1]), x, count), below, negative)
}

// The machine shifts by the low 6 bits of the count. A count of 63 clears any
// narrower type, and fills a signed one with its sign.

func shiftLeft(a, count *node) *node {
	if count.isConst() {
		return arith("mul", a, constant(a.typ, 1<<count.bits))
	}
	return shiftOut("sll", a, count)
}

func shiftRight(a, count *node) *node {
	if a.typ.Signed() {
		return arith("sra", a, arith("min", count, integer(a.typ, 63)))
	}
	return shiftOut("srl", a, count)
}

func shiftOut(op string, a, count *node) *node {
	if a.typ.Size() < 8 {
		return arith(op, a, arith("min", count, integer(a.typ, 63)))
	}
	return choose(compare("lt", count, integer(a.typ, 64)), arith(op, a, count), integer(a.typ, 0))
}

func (k *Kernel) compare(cc string, swap bool, x, y Value) Value {
	n, err := k.unify(x, y)
	if err != nil {
		return failed(err)
	}
	if swap {
		n[0], n[1] = n[1], n[0]
	}
	return k.madeCondition(compare(cc, n[0], n[1]), x, y)
}

// Eq returns the condition x == y. A NaN is equal to nothing, and has no order.
func (k *Kernel) Eq(x, y Value) Value { return k.compare("eq", false, x, y) }

// Ne returns the opposite of Eq, so it holds for a NaN.
func (k *Kernel) Ne(x, y Value) Value { return k.compare("ne", false, x, y) }

// Lt returns the condition x < y.
func (k *Kernel) Lt(x, y Value) Value { return k.compare("lt", false, x, y) }

// Le returns the condition x <= y.
func (k *Kernel) Le(x, y Value) Value { return k.compare("ge", true, x, y) }

// Gt returns the condition x > y.
func (k *Kernel) Gt(x, y Value) Value { return k.compare("lt", true, x, y) }

// Ge returns the condition x >= y.
func (k *Kernel) Ge(x, y Value) Value { return k.compare("ge", false, x, y) }

// condition returns v as a condition: a number holds where it is not 0.
func (k *Kernel) condition(v Value) (*node, error) {
	n, err := k.single(v)
	switch {
	case err != nil:
		return nil, err
	case v.cond:
		return v.n, nil
	}
	return compare("ne", n, constant(n.typ, 0)), nil
}

// Select returns x in the lanes where cond holds, and y in the others. Both are
// computed, but a division or a shift faults only in a lane that chooses it.
func (k *Kernel) Select(cond, x, y Value) Value {
	c, err := k.condition(cond)
	if err == nil {
		err = k.usable(x, y)
	}
	if err != nil {
		return failed(err)
	}
	var v Value
	switch {
	case x.cond && y.cond:
		v = k.madeCondition(choose(c, x.n, y.n))
	case x.typed() || y.typed():
		n, t, err := k.unifyPacked(x, y)
		if err != nil {
			return failed(err)
		}
		v = k.madeAs(t, choose(c, n[0], n[1]))
	default:
		k.record(let{c})
		v = k.looseChoice(x, y, func(a, b *node) *node { return choose(c, a, b) })
	}
	v.pendingFault = k.join(cond.pendingFault, k.choosePendingFault(c, x.pendingFault, y.pendingFault))
	return v
}

// looseChoice is a choice between two values that have no type, and so has none
// yet. It is made anew for each type that is asked of it, so that a plain number
// is rounded only once.
func (k *Kernel) looseChoice(x, y Value, choice func(a, b *node) *node) Value {
	byType := map[dtype.Type]*node{}
	return Value{k: k, scope: k.scope, inexact: x.inexact || y.inexact, loose: func(t dtype.Type) (*node, error) {
		if byType[t] == nil {
			a, err := x.as(t)
			if err != nil {
				return nil, err
			}
			b, err := y.as(t)
			if err != nil {
				return nil, err
			}
			byType[t] = choice(a, b)
		}
		return byType[t], nil
	}}
}
