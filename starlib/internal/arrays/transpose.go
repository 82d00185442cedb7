package arrays

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/bind"
)

func (a *Array) callTranspose(c *bind.Call) (starlark.Value, error) {
	if len(c.Args) != 1 {
		c.Args = starlark.Tuple{c.Args} // transpose(1, 0) is transpose((1, 0))
	}
	var axes shapeArg
	if err := c.Unpack("axes", &axes); err != nil {
		return nil, err
	}
	if len(a.shape) < 2 {
		return nil, c.Errorf("the shape %s has no rows and columns: write a.reshape(rows, columns).transpose()", ShapeText(a.Shape()))
	}
	b, err := a.Transpose(c.Context(), axes...)
	return result(c, b, err)
}

// Transpose returns a plain array whose dimension d is a's dimension axes[d].
// With no axes it reverses the dimensions.
func (a *Array) Transpose(ctx context.Context, axes ...int) (*Array, error) {
	from := a.Shape()
	inOrder := make([]int, len(from))
	for d := range inOrder {
		inOrder[d] = d
	}
	if len(axes) == 0 {
		axes = slices.Clone(inOrder)
		slices.Reverse(axes)
	}
	if !slices.Equal(slices.Sorted(slices.Values(axes)), inOrder) {
		return nil, fmt.Errorf("the axes %s must name each dimension of the shape %s once, from 0", ShapeText(axes), ShapeText(from))
	}
	if err := a.checkWritten(); err != nil {
		return nil, err
	}
	shape, steps := make([]int, len(axes)), make([]int, len(axes))
	for d, axis := range axes {
		shape[d], steps[d] = from[axis], product(from[axis+1:])
	}
	// The index counts through the new shape, last dimension fastest, and source
	// follows it as a flat position in a.
	index, source, data := make([]int, len(shape)), 0, a.storage.Bytes()
	next := func(int) (uint64, error) {
		element := a.dtype.Load(data[a.Offset(source):])
		for d := len(shape) - 1; d >= 0; d-- {
			index[d]++
			source += steps[d]
			if index[d] < shape[d] {
				break
			}
			index[d], source = 0, source-shape[d]*steps[d]
		}
		return element, nil
	}
	return shaped(shape, func(n int) (*Array, error) { return generate(ctx, a.dtype, n, next) })
}
