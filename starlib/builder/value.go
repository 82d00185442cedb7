package builder

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"example.com/lxsh/starlib/dtype"
)

// Value is a number in each lane, or the error that kept it from being made.
//
// Plain numbers and conditions have no type of their own: they take that of the
// other operand. Where there is none they are i32, or f32 if written as floats.
type Value struct {
	// k is nil for a plain number. Otherwise the value exists while scope is open.
	k     *Kernel
	scope *scope

	n *node
	// cond means that n is a condition.
	cond bool
	// packed is set if each lane has several elements. Then n is an unsigned
	// integer that holds them all.
	packed valueType

	// A value without a type has no n. It has loose, which makes it in any type.
	loose func(dtype.Type) (*node, error)
	// inexact means that a loose value is f32 by default.
	inexact bool

	pendingFault *pendingFault
	err          error
}

func failed(err error) Value { return Value{err: err} }

// Number returns a plain number, given the function that encodes it in a type.
func Number(isFloat bool, encode func(dtype.Type) (bits uint64, err error)) Value {
	return Value{inexact: isFloat, loose: func(t dtype.Type) (*node, error) {
		bits, err := encode(t)
		return constant(t, bits), err
	}}
}

// Int returns a plain integer.
func Int(v int64) Value { return plain(false, v, dtype.Type.FromInt64, strconv.FormatInt(v, 10)) }

// Float returns a plain float.
func Float(v float64) Value {
	return plain(true, v, dtype.Type.FromFloat64, strconv.FormatFloat(v, 'g', -1, 64))
}

func plain[N any](isFloat bool, v N, encode func(dtype.Type, N) (uint64, bool), text string) Value {
	return Number(isFloat, func(t dtype.Type) (uint64, error) {
		if bits, fits := encode(t, v); fits {
			return bits, nil
		}
		return 0, t.Misfit(text)
	})
}

// Err returns the mistake that kept v from being made, if any.
func (v Value) Err() error { return v.err }

// IsCondition reports whether v is the result of a comparison.
func (v Value) IsCondition() bool { return v.cond }

// Type returns the type of v, or its default if it has none of its own. For a
// packed value, that is the type of one element.
func (v Value) Type() dtype.Type { return v.valueType().elem }

// Count returns the number of elements in each lane, which is 1 unless v is packed.
func (v Value) Count() int { return v.valueType().count }

func (v Value) valueType() valueType {
	switch {
	case v.packed.isPacked():
		return v.packed
	case v.typed():
		return unpacked(v.n.typ)
	case v.inexact:
		return unpacked(dtype.F32)
	}
	return unpacked(dtype.I32)
}

func (v Value) typed() bool { return v.n != nil && !v.cond }

// as returns v as a t, which must be its type if it has one.
func (v Value) as(t dtype.Type) (*node, error) { return v.asType(unpacked(t)) }

func (v Value) asType(t valueType) (*node, error) {
	switch own := v.valueType(); {
	case v.typed() && own == t:
		return v.n, nil
	case v.typed():
		return nil, fmt.Errorf("got %s, want %s: %s", own, t, own.adviceToBecome(t))
	case t.isPacked():
		element, err := v.as(t.elem)
		if err != nil {
			return nil, err
		}
		return t.pack(slices.Repeat([]*node{element}, t.count)), nil
	case v.cond:
		return convert(v.n, t.elem), nil
	}
	return v.loose(t.elem)
}

// usable says why the kernel cannot use one of the values now, if it cannot.
func (k *Kernel) usable(values ...Value) error {
	if k.operations >= maxOperations {
		return fmt.Errorf("a kernel has at most %d operations: a Starlark for repeats its body in the code, so use k.loop for a long one", maxOperations)
	}
	for _, v := range values {
		switch {
		case v.err != nil:
			return v.err
		case v.n == nil && v.loose == nil:
			return errors.New("the zero Value is not a value")
		case v.k == nil:
		case v.k != k:
			return errors.New("this value belongs to another kernel")
		case v.scope.closed:
			at := ""
			if v.scope.pos.Line != 0 {
				at = " at " + v.scope.pos.String()
			}
			return fmt.Errorf("this value is used outside the %s that made it%s: only what its function returns can leave", v.scope.what, at)
		}
	}
	return nil
}

// commonType returns the type that the values take together.
func commonType(values ...Value) (valueType, error) {
	first := slices.IndexFunc(values, Value.typed)
	if first < 0 {
		return Value{inexact: slices.ContainsFunc(values, func(v Value) bool { return v.inexact })}.valueType(), nil
	}
	t := values[first].valueType()
	for _, v := range values {
		other := v.valueType()
		switch {
		case !v.typed() || other == t:
		case t.isPacked() || other.isPacked():
			return t, fmt.Errorf("mixed types %s and %s: %s", t, other, other.adviceToBecome(t))
		default:
			return t, fmt.Errorf("mixed types %s and %s: convert one, with .to(%s) or .to(%s)", t, other, t, other)
		}
	}
	return t, nil
}

// unifyPacked returns the values in their common type, which may be packed.
func (k *Kernel) unifyPacked(values ...Value) ([]*node, valueType, error) {
	if err := k.usable(values...); err != nil {
		return nil, valueType{}, err
	}
	t, err := commonType(values...)
	nodes := make([]*node, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		nodes[i], err = values[i].asType(t)
	}
	return nodes, t, err
}

// unify is unifyPacked for an operation that takes one element in each lane.
func (k *Kernel) unify(values ...Value) ([]*node, error) {
	nodes, t, err := k.unifyPacked(values...)
	if err == nil && t.isPacked() {
		err = fmt.Errorf("the machine cannot do this with the packed type %s: take the value apart with .unpack()", t)
	}
	return nodes, err
}

// single returns one value in its own type.
func (k *Kernel) single(v Value) (*node, error) {
	nodes, err := k.unify(v)
	if err != nil {
		return nil, err
	}
	return nodes[0], nil
}

// let is the statement that computes a value.
type let struct{ n *node }

// made records n, which was computed from some values.
func (k *Kernel) made(n *node, from ...Value) Value {
	if len(n.args) > 0 {
		k.record(let{n})
	}
	v := Value{k: k, scope: k.scope, n: n}
	for _, source := range from {
		v.pendingFault = k.join(v.pendingFault, source.pendingFault)
	}
	return v
}

// madeAs is made for a node that holds a value of type t.
func (k *Kernel) madeAs(t valueType, n *node, from ...Value) Value {
	v := k.made(n, from...)
	if t.isPacked() {
		v.packed = t
	}
	return v
}

func (k *Kernel) madeCondition(n *node, from ...Value) Value {
	v := k.made(n, from...)
	v.cond = true
	return v
}
