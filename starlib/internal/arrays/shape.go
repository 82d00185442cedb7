package arrays

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

// maxDims is the most dimensions that a shape can have, as in NumPy.
const maxDims = 64

// Count returns the number of elements in an array of the given shape.
func Count(shape []int) (int, error) {
	if len(shape) > maxDims {
		return 0, fmt.Errorf("a shape has at most %d dimensions, not %d", maxDims, len(shape))
	}
	n := 1
	for _, d := range shape {
		switch {
		case d < 0:
			return 0, fmt.Errorf("a size cannot be negative, and %d is", d)
		case d > MaxBytes/n:
			return 0, fmt.Errorf("the shape %s is past the limit of 512 MiB for an array", ShapeText(shape))
		}
		n *= max(d, 1) // a zero must not hide a huge dimension
	}
	if slices.Contains(shape, 0) {
		return 0, nil
	}
	return n, nil
}

// ShapeText writes a shape as the tuple that Starlark and Python read.
func ShapeText(shape []int) string {
	dims := make([]string, len(shape))
	for i, d := range shape {
		dims[i] = strconv.Itoa(d)
	}
	if len(dims) == 1 {
		return "(" + dims[0] + ",)"
	}
	return "(" + strings.Join(dims, ", ") + ")"
}

// Reshape returns the same elements with other dimensions. One of them may be
// -1, for whatever the others leave.
func (a *Array) Reshape(shape ...int) (*Array, error) {
	dims := append([]int{}, shape...) // not nil, even with no dimensions
	rest := slices.Index(dims, -1)
	if rest >= 0 {
		dims[rest] = 1
	}
	n, err := Count(dims)
	if err != nil {
		return nil, err
	}
	if rest >= 0 && n > 0 {
		dims[rest] = a.length / n
		n *= dims[rest]
	}
	if n != a.length {
		return nil, fmt.Errorf("%d elements do not make the shape %s", a.length, ShapeText(shape))
	}
	b := *a
	b.shape = dims
	if len(dims) == 1 {
		b.shape = nil
	}
	return &b, nil
}

// shapeArg is an argument that is a length or a sequence of dimensions.
type shapeArg []int

func (s *shapeArg) Unpack(v starlark.Value) error {
	dims, ok := AsSequence(v)
	if !ok {
		dims = starlark.Tuple{v}
	}
	if dims.Len() > maxDims {
		return fmt.Errorf("got %d dimensions, want a length or a shape such as (2, 3)", dims.Len())
	}
	*s = make(shapeArg, dims.Len())
	for i := range *s {
		if err := unpackSize(dims.Index(i), &(*s)[i]); err != nil {
			return err
		}
	}
	return nil
}

func unpackSize(v starlark.Value, size *int) error {
	if _, ok := v.(starlark.Int); !ok {
		return fmt.Errorf("got %s, want a whole number of elements", v.Type())
	}
	if starlark.AsInt(v, size) != nil {
		return fmt.Errorf("%s elements are past the limit of 512 MiB for an array", v)
	}
	return nil
}
