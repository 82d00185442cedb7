package asserts

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// difference is an element on which two sequences differ.
type difference struct {
	at        *path // of the sequences
	got, want starlark.Indexable
	index     int
	// scalar says that the sequences only wrap two single values, to which at leads.
	scalar bool
}

func scalarDifference(at *path, got, want starlark.Value) difference {
	return difference{at: at, got: starlark.Tuple{got}, want: starlark.Tuple{want}, scalar: true}
}

// coordinates is an index for each dimension. It prints as a script writes it.
type coordinates []int

func (c coordinates) String() string { return strings.Trim(arrays.ShapeText(c), "(,)") }

// coordinates follows the shape of whichever side has several dimensions.
func (d difference) coordinates() coordinates {
	shape := shapeOf(d.got)
	if len(shape) < 2 {
		shape = shapeOf(d.want)
	}
	if len(shape) < 2 {
		return coordinates{d.index}
	}
	rest := d.index
	for dim := len(shape) - 1; dim >= 0; dim-- {
		rest, shape[dim] = rest/shape[dim], rest%shape[dim]
	}
	return shape
}

// shapeOf returns a copy of an array's shape, or nil for another sequence.
func shapeOf(seq starlark.Indexable) []int {
	if a, ok := seq.(*arrays.Array); ok {
		return a.Shape()
	}
	return nil
}

func (d difference) path() *path {
	if d.scalar {
		return d.at
	}
	return d.at.child(d.coordinates())
}

// String shows both elements. An array prints the fewest digits that identify
// an element within its own type. Against a number of another type those can
// hide the difference, so then it shows more.
func (d difference) String() string {
	texts := func(as func(dtype.Type) dtype.Type) (got, want string) {
		return elementText(d.got, d.index, as), elementText(d.want, d.index, as)
	}
	if g, w := typeOf(d.got), typeOf(d.want); g == w {
		return gotWant(texts(func(t dtype.Type) dtype.Type { return t }))
	}
	got, want := texts(func(t dtype.Type) dtype.Type {
		if t.Size() < dtype.F32.Size() {
			return dtype.F32
		}
		return t
	})
	if lookEqual(got, want) {
		got, want = texts(func(dtype.Type) dtype.Type { return dtype.F64 })
	}
	return gotWant(got, want)
}

func lookEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && x == y
}

func typeOf(seq starlark.Indexable) dtype.Type {
	if a, ok := seq.(*arrays.Array); ok {
		return a.DType()
	}
	return 0
}

// elementText returns element i. A float of an array has the digits of the type
// that as gives for its own, which must be at least as wide.
func elementText(seq starlark.Indexable, i int, as func(dtype.Type) dtype.Type) string {
	a, ok := seq.(*arrays.Array)
	if !ok {
		return brief(seq.Index(i))
	}
	bits, written := a.Bits(i)
	t := a.DType()
	switch {
	case !written:
		return "None (unwritten)"
	case !t.IsFloat():
		return t.Text(bits)
	}
	widened, _ := as(t).Convert(t, bits)
	return as(t).Text(widened)
}

// asWorst returns the line that names d as the worst difference.
func (d difference) asWorst() string {
	where := d.path().String()
	if c := d.coordinates(); len(c) == 2 {
		where += fmt.Sprintf(" (row %d, column %d)", c[0], c[1])
	}
	got, _ := approximate(d.got, d.index)
	want, _ := approximate(d.want, d.index)
	line := fmt.Sprintf("the worst is %s: %s", where, d)
	off := math.Abs(got - want)
	switch {
	case math.IsInf(off, 0):
		return line
	case want == 0:
		return fmt.Sprintf("%s, off by %.3g", line, off)
	}
	return fmt.Sprintf("%s, off by %.3g, or %.3g of it", line, off, off/math.Abs(want))
}

// approximate returns element i as a float, and whether it is a number.
func approximate(seq starlark.Indexable, i int) (x float64, ok bool) {
	if a, ok := seq.(*arrays.Array); ok {
		bits, written := a.Bits(i)
		return a.DType().Float64(bits), written
	}
	return starlark.AsFloat(seq.Index(i))
}

func isNumber(v starlark.Value) bool {
	_, ok := starlark.AsFloat(v)
	return ok
}
