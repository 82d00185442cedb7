package arrays

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// Globals returns the element types and the functions that make arrays.
func Globals() []bind.Global {
	var globals []bind.Global
	for _, t := range dtype.All() {
		globals = append(globals, bind.Global{Doc: bind.Doc{Name: t.String(), Text: describe(t)}, Value: DType{t}})
	}
	return append(globals, []bind.Global{{
		Doc: bind.Doc{
			Name: "array", Params: "(values, dtype)",
			Text: "Makes an array from a list of numbers, a list of rows, a range or another array. " +
				"A float type rounds to nearest even; a value that does not fit is an error. An array takes at most 512 MiB.",
			Example: "a = array([[1, 2, 3], [4, 5, 6]], i32)\nassert.eq((a.shape, a[4]), ((2, 3), 5))",
		},
		Call: callArray,
	}, {
		Doc: bind.Doc{
			Name: "zeros", Params: "(n, dtype)",
			Text:    "Makes an array of `n` zeros. Here and in `full`, `arange` and `random`, `n` may also be a shape such as `(2, 3)`.",
			Example: "assert.eq(zeros(3, f32), [0, 0, 0])",
		},
		Call: callZeros,
	}, {
		Doc: bind.Doc{
			Name: "full", Params: "(n, value, dtype)",
			Text:    "Makes an array of `n` copies of a number.",
			Example: "assert.eq(full(3, 7, i16), [7, 7, 7])",
		},
		Call: callFull,
	}, {
		Doc: bind.Doc{
			Name: "arange", Params: "(n, dtype)",
			Text:    "Makes an array of the numbers from 0 to `n` - 1. For another start or step, use `array(range(...), dtype)`.",
			Example: "assert.eq(arange(4, u32), [0, 1, 2, 3])",
		},
		Call: callArange,
	}, {
		Doc: bind.Doc{
			Name: "random", Params: "(n, dtype, seed=0, low=None, high=None)",
			Text: "Makes an array of `n` pseudo-random numbers: floats in [-1, 1), integers over the type's whole range. " +
				"With `low` and `high` they are at least `low` and less than `high`; `high` alone starts from 0. " +
				"A seed gives the same numbers on every platform: each comes from one output of SplitMix64.",
			Example: "assert.eq(random(64, f32, seed = 1), random(64, f32, seed = 1))\nassert.eq(random(1000, i32, low = 3, high = 6).max(), 5)",
		},
		Call: callRandom,
	}}...)
}

// Types documents the values that the globals are and make.
func Types() []bind.TypeDoc {
	return []bind.TypeDoc{dtypeClass.Describe(), specClass.Describe(), arrayClass.Describe()}
}

func describe(t dtype.Type) string {
	bits := 8 * t.Size()
	switch {
	case t.Signed():
		return fmt.Sprintf("The element type of signed %d-bit integers.", bits)
	case !t.IsFloat():
		return fmt.Sprintf("The element type of unsigned %d-bit integers.", bits)
	}
	text := fmt.Sprintf("The element type of %d-bit floats with %d exponent bits and %d fraction bits.", bits, bits-t.Precision(), t.Precision()-1)
	if t == dtype.E4M3 {
		text += " It has no infinity."
	}
	return text
}

// FromValues returns a plain array of type t that holds a copy of values: an
// array, a sequence of numbers, or a sequence of rows of one length.
func FromValues(ctx context.Context, t dtype.Type, values starlark.Value) (*Array, error) {
	return fromValues(ctx, t, values, maxDims)
}

func fromValues(ctx context.Context, t dtype.Type, values starlark.Value, dimsLeft int) (*Array, error) {
	if a, ok := From(values); ok {
		return a.To(ctx, t)
	}
	seq, ok := AsSequence(values)
	switch {
	case !ok:
		return nil, fmt.Errorf("got %s, want a list of numbers or an array", values.Type())
	case dimsLeft == 0:
		return nil, fmt.Errorf("lists nest more than %d deep", maxDims)
	case seq.Len() > 0:
		if _, ok := AsSequence(seq.Index(0)); ok {
			return fromRows(ctx, t, seq, dimsLeft)
		}
	}
	return generate(ctx, t, seq.Len(), func(i int) (uint64, error) { return Encode(t, seq.Index(i)) })
}

func fromRows(ctx context.Context, t dtype.Type, rows starlark.Indexable, dimsLeft int) (*Array, error) {
	var a *Array
	for i := range rows.Len() {
		row, err := fromValues(ctx, t, rows.Index(i), dimsLeft-1)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
		if i == 0 {
			a, err = shaped(append(shapeArg{rows.Len()}, row.Shape()...), func(n int) (*Array, error) { return Zeros(t, n) })
			if err != nil {
				return nil, err
			}
		}
		if !slices.Equal(row.Shape(), a.Shape()[1:]) {
			return nil, fmt.Errorf("row %d has the shape %s, and row 0 has %s", i, ShapeText(row.Shape()), ShapeText(a.Shape()[1:]))
		}
		copy(a.storage.Bytes()[i*row.Spec().Size():], row.storage.Bytes())
	}
	return a, nil
}

// shaped makes an array of the given shape, from a function that makes n
// elements.
func shaped(shape shapeArg, elements func(n int) (*Array, error)) (*Array, error) {
	n, err := Count(shape)
	if err != nil {
		return nil, err
	}
	a, err := elements(n)
	if err != nil {
		return nil, err
	}
	return a.Reshape(shape...)
}

func callArray(c *bind.Call) (starlark.Value, error) {
	var values starlark.Value
	var t DType
	if err := c.Unpack("values", &values, "dtype", &t); err != nil {
		return nil, err
	}
	a, err := FromValues(c.Context(), t.Elem, values)
	return result(c, a, err)
}

func callZeros(c *bind.Call) (starlark.Value, error) {
	var shape shapeArg
	var t DType
	if err := c.Unpack("n", &shape, "dtype", &t); err != nil {
		return nil, err
	}
	a, err := shaped(shape, func(n int) (*Array, error) { return Zeros(t.Elem, n) })
	return result(c, a, err)
}

func callFull(c *bind.Call) (starlark.Value, error) {
	var shape shapeArg
	var value starlark.Value
	var t DType
	if err := c.Unpack("n", &shape, "value", &value, "dtype", &t); err != nil {
		return nil, err
	}
	bits, err := Encode(t.Elem, value)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	a, err := shaped(shape, func(n int) (*Array, error) {
		if err := Reserve(t.Elem, n); err != nil {
			return nil, err
		}
		one := make([]byte, t.Elem.Size())
		t.Elem.Store(one, bits)
		return FromBytes(t.Elem, slices.Repeat(one, n)), nil
	})
	return result(c, a, err)
}

func callArange(c *bind.Call) (starlark.Value, error) {
	var shape shapeArg
	var t DType
	if err := c.Unpack("n", &shape, "dtype", &t); err != nil {
		return nil, err
	}
	a, err := shaped(shape, func(n int) (*Array, error) {
		if _, err := convert(t.Elem, dtype.U64, uint64(max(n-1, 0))); err != nil {
			return nil, err
		}
		return generate(c.Context(), t.Elem, n, func(i int) (uint64, error) {
			bits, _ := t.Elem.FromUint64(uint64(i))
			return bits, nil
		})
	})
	return result(c, a, err)
}
