package arrays

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// elementFunc computes one element from two. Bits of its result above the
// type's width are dropped, which is how integers wrap.
type elementFunc func(x, y uint64) (uint64, error)

// Binary implements the operators, element by element and in the array's type.
// They give what the same expression gives in a built kernel.
func (a *Array) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	b, err := a.operand(other)
	if b == nil && err == nil {
		return nil, nil // Starlark asks the other operand, or words the error.
	}
	var out *Array
	if err == nil && side == starlark.Left {
		out, err = combine(op, a, b)
	} else if err == nil {
		out, err = combine(op, b, a)
	}
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", op, err)
	}
	return out, nil
}

// operand returns the other side of an operator as an array like a, or nil if
// it is neither a number nor a sequence.
func (a *Array) operand(v starlark.Value) (*Array, error) {
	switch v.(type) {
	case starlark.Int, starlark.Float:
		bits, err := Encode(a.dtype, v)
		if err != nil {
			return nil, err
		}
		return a.repeating(bits), nil
	}
	seq, isSequence := AsSequence(v)
	b, isArray := seq.(*Array)
	switch {
	case !isSequence:
		return nil, nil
	case !isArray:
		return nil, fmt.Errorf("got %s, want a number or an array: write array(values, %s) to work by element, or list(a) to join lists", v.Type(), a.dtype)
	case a.dtype != b.dtype:
		return nil, fmt.Errorf("the types %s and %s differ: convert one with .to(%[1]s)", a.dtype, b.dtype)
	case a.length != b.length || ShapesDisagree(a, b):
		return nil, fmt.Errorf("the shapes %s and %s differ", ShapeText(a.Shape()), ShapeText(b.Shape()))
	}
	return b, nil
}

// repeating returns an array like a whose elements are all one stored element.
func (a *Array) repeating(bits uint64) *Array {
	data := make([]byte, a.dtype.Size())
	a.dtype.Store(data, bits)
	return &Array{storage: &buffer{data: data}, dtype: a.dtype, length: a.length}
}

// combine applies an operator to two arrays of one type and length.
func combine(op syntax.Token, a, b *Array) (*Array, error) {
	t := a.dtype
	apply, err := elementOperator(op, t)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(a.checkWritten(), b.checkWritten()); err != nil {
		return nil, err
	}
	xs, ys := a.storage.Bytes(), b.storage.Bytes()
	// Starlark gives an operator no thread, and so no context.
	out, err := generate(context.Background(), t, a.length, func(i int) (uint64, error) {
		return apply(t.Load(xs[a.Offset(i):]), t.Load(ys[b.Offset(i):]))
	})
	if err != nil {
		return nil, err
	}
	out.shape = a.shape
	if len(a.shape) == 0 {
		out.shape = b.shape
	}
	return out, nil
}

func elementOperator(op syntax.Token, t dtype.Type) (elementFunc, error) {
	if t.IsFloat() {
		return floatOperator(op, t.Format())
	}
	switch op {
	case syntax.PLUS:
		return func(x, y uint64) (uint64, error) { return x + y, nil }, nil
	case syntax.MINUS:
		return func(x, y uint64) (uint64, error) { return x - y, nil }, nil
	case syntax.STAR:
		return func(x, y uint64) (uint64, error) { return x * y, nil }, nil
	case syntax.AMP:
		return func(x, y uint64) (uint64, error) { return x & y, nil }, nil
	case syntax.PIPE:
		return func(x, y uint64) (uint64, error) { return x | y, nil }, nil
	case syntax.CIRCUMFLEX:
		return func(x, y uint64) (uint64, error) { return x ^ y, nil }, nil
	case syntax.LTLT, syntax.GTGT:
		return func(x, y uint64) (uint64, error) { return shift(op, t, x, y) }, nil
	case syntax.SLASHSLASH:
		return func(x, y uint64) (uint64, error) {
			quotient, _, err := divide(t, x, y)
			return quotient, err
		}, nil
	case syntax.PERCENT:
		return func(x, y uint64) (uint64, error) {
			_, remainder, err := divide(t, x, y)
			return remainder, err
		}, nil
	}
	return nil, fmt.Errorf("%s cannot hold fractions: write // to round down, or convert with .to(f32) first", t)
}

func floatOperator(op syntax.Token, f *floats.Format) (elementFunc, error) {
	env := new(floats.Env)
	switch op {
	case syntax.PLUS:
		return func(x, y uint64) (uint64, error) { return f.Add(env, x, y), nil }, nil
	case syntax.MINUS:
		return func(x, y uint64) (uint64, error) { return f.Sub(env, x, y), nil }, nil
	case syntax.STAR:
		return func(x, y uint64) (uint64, error) { return f.Mul(env, x, y), nil }, nil
	case syntax.SLASH:
		return func(x, y uint64) (uint64, error) { return f.Div(env, x, y), nil }, nil
	}
	return nil, errors.New("this operator is for integers; a.view(u32) and the like give a float's bits")
}

// divide rounds the quotient down, as Starlark does.
func divide(t dtype.Type, x, y uint64) (quotient, remainder uint64, err error) {
	if y == 0 {
		return 0, 0, errors.New("division by zero")
	}
	if !t.Signed() {
		return x / y, x % y, nil
	}
	n, d := t.Int64(x), t.Int64(y)
	q, r := n/d, n%d
	if r != 0 && (r < 0) != (d < 0) {
		q, r = q-1, r+d
	}
	return uint64(q), uint64(r), nil
}

func shift(op syntax.Token, t dtype.Type, x, count uint64) (uint64, error) {
	switch {
	case t.Signed() && t.Int64(count) < 0:
		return 0, errors.New("negative shift count")
	case op == syntax.LTLT:
		return x << count, nil
	case t.Signed():
		return uint64(t.Int64(x) >> count), nil
	}
	return x >> count, nil
}

// Unary implements -a, +a and ~a.
func (a *Array) Unary(op syntax.Token) (starlark.Value, error) {
	t := a.dtype
	change := func(x uint64) uint64 { return x }
	switch {
	case op == syntax.TILDE && t.IsFloat():
		return nil, nil
	case op == syntax.TILDE:
		change = func(x uint64) uint64 { return ^x }
	case op == syntax.MINUS && t.IsFloat():
		change = func(x uint64) uint64 { return x ^ signBit(t) }
	case op == syntax.MINUS:
		change = func(x uint64) uint64 { return -x }
	}
	out, err := a.mapped(context.Background(), t, change)
	if err != nil {
		return nil, fmt.Errorf("%sarray: %w", op, err)
	}
	return out, nil
}

func signBit(t dtype.Type) uint64 { return 1 << (8*t.Size() - 1) }

// mapped returns a plain array of type t and a's shape, with change applied to
// each element.
func (a *Array) mapped(ctx context.Context, t dtype.Type, change func(uint64) uint64) (*Array, error) {
	if err := a.checkWritten(); err != nil {
		return nil, err
	}
	data := a.storage.Bytes()
	out, err := generate(ctx, t, a.length, func(i int) (uint64, error) { return change(a.dtype.Load(data[a.Offset(i):])), nil })
	if err != nil {
		return nil, err
	}
	out.shape = a.shape
	return out, nil
}

func (a *Array) callAbs(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	t := a.dtype
	out, err := a.mapped(c.Context(), t, func(x uint64) uint64 {
		switch {
		case t.IsFloat():
			return x &^ signBit(t)
		case t.Signed() && t.Int64(x) < 0:
			return -x
		}
		return x
	})
	return result(c, out, err)
}

func (a *Array) callIsNaN(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	flags, err := a.mapped(c.Context(), dtype.U8, func(x uint64) uint64 {
		if a.dtype.IsNaN(x) {
			return 1
		}
		return 0
	})
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	flags.holdsFlags = true
	return flags, nil
}
