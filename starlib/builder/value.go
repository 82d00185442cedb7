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
	k     *Kernel // nil for a plain number
	scope *scope
	n     *node
	cond  bool // n is a condition

	loose   func(dtype.Type) (*node, error) // in place of n
	inexact bool                            // a loose value is f32 by default

	doubts []*doubt // about the operations that led to it
	err    error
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

// Type returns the type of v, or its default if it has none of its own.
func (v Value) Type() dtype.Type {
	switch {
	case v.typed():
		return v.n.typ
	case v.inexact:
		return dtype.F32
	}
	return dtype.I32
}

func (v Value) typed() bool { return v.n != nil && !v.cond }

// as returns v as a t, which must be its type if it has one.
func (v Value) as(t dtype.Type) (*node, error) {
	switch {
	case v.loose != nil:
		return v.loose(t)
	case v.cond:
		return convert(v.n, t), nil
	case v.n.typ != t:
		return nil, fmt.Errorf("got %s, want %s: convert it with .to(%s)", v.n.typ, t, t)
	}
	return v.n, nil
}

// usable says why the kernel cannot use one of the values now, if it cannot.
func (k *Kernel) usable(values ...Value) error {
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
func commonType(values ...Value) (dtype.Type, error) {
	first := slices.IndexFunc(values, Value.typed)
	if first < 0 {
		return Value{inexact: slices.ContainsFunc(values, func(v Value) bool { return v.inexact })}.Type(), nil
	}
	t := values[first].n.typ
	for _, v := range values {
		if v.typed() && v.n.typ != t {
			return 0, fmt.Errorf("mixed types %s and %s: convert one, with .to(%s) or .to(%s)", t, v.n.typ, t, v.n.typ)
		}
	}
	return t, nil
}

// unify returns the values in their common type.
func (k *Kernel) unify(values ...Value) ([]*node, error) {
	if err := k.usable(values...); err != nil {
		return nil, err
	}
	t, err := commonType(values...)
	nodes := make([]*node, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		nodes[i], err = values[i].as(t)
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
	return Value{k: k, scope: k.scope, n: n, doubts: doubtsOf(from...)}
}

func (k *Kernel) madeCondition(n *node, from ...Value) Value {
	v := k.made(n, from...)
	v.cond = true
	return v
}

// doubt is a condition under which an operation has no answer, and the lane
// must fault. It is checked where the operation stands, unless a Select may
// discard the result: then wherever that result is used.
type doubt struct {
	when     *node
	reason   string
	pos      Position
	deferred bool
}

// check is the statement that faults in the lanes where a doubt holds. A late
// one stands at a use, and sees to the deferred doubts only.
type check struct {
	doubts []*doubt
	late   bool
}

// doubting returns v with one more doubt.
func (k *Kernel) doubting(v Value, d doubt) Value {
	if !d.when.is(0) {
		k.record(let{d.when})
		k.record(check{doubts: []*doubt{&d}})
		v.doubts = append(slices.Clip(v.doubts), &d)
	}
	return v
}

// faultIf makes the lanes where a condition holds fault, whatever follows.
func (k *Kernel) faultIf(when *node, reason string) {
	k.doubting(Value{}, doubt{when: when, reason: reason, pos: k.where()})
}

// settle records that the values are about to have an effect.
func (k *Kernel) settle(values ...Value) { k.settleIn(k.scope, values...) }

func (k *Kernel) settleIn(s *scope, values ...Value) {
	if doubts := doubtsOf(values...); len(doubts) > 0 {
		k.recordIn(s, check{doubts: doubts, late: true})
	}
}

func doubtsOf(values ...Value) (all []*doubt) {
	for _, v := range values {
		if len(all) == 0 {
			all = v.doubts
		} else if len(v.doubts) > 0 {
			all = slices.Concat(all, without(v.doubts, all))
		}
	}
	return all
}

func without(doubts, others []*doubt) []*doubt {
	drop := make(map[*doubt]bool, len(others))
	for _, d := range others {
		drop[d] = true
	}
	return slices.DeleteFunc(slices.Clone(doubts), func(d *doubt) bool { return drop[d] })
}
