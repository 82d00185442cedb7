// Package tilelayout says where the elements of a matrix lie in a tile.
package tilelayout

import (
	"fmt"
	"math"
	"math/bits"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// A fractal is a piece of a matrix that is stored together. One of its sides has
// fractalSide elements, and the other as many as fill fractalDepthBytes.
const (
	fractalSide       = 16
	fractalDepthBytes = 32
	scaleFractalDepth = 2
)

// Layout says where each element of a matrix lies in one tile.
type Layout struct {
	Order isa.Order
	Type  *isa.ElementType
	// Rows and Cols are the architecture's Row and Col: the matrix that the
	// tile has room for, of which a block may use only the top left part.
	Rows, Cols int
	// FractalRows and FractalCols are the shape of a fractal. Both are 1 in the
	// orders that have no fractals.
	FractalRows, FractalCols int
}

// New returns a layout with the fractals that its order and type call for.
func New(order isa.Order, t *isa.ElementType, rows, cols int) Layout {
	l := Layout{Order: order, Type: t, Rows: rows, Cols: cols, FractalRows: 1, FractalCols: 1}
	depth := fractalDepthBytes / t.Size()
	if t.Format == floats.E8M0 && (order == isa.ZZ || order == isa.NN) {
		depth = scaleFractalDepth
	}
	switch order {
	case isa.NZ, isa.ZZ:
		l.FractalRows, l.FractalCols = fractalSide, depth
	case isa.ZN, isa.NN:
		l.FractalRows, l.FractalCols = depth, fractalSide
	}
	return l
}

// ImpliedCols returns the Col of a matrix block's tile in this order, when only
// its valid columns are known. With fractals that is the next power of two, and
// one fractal at least.
func (l Layout) ImpliedCols(valid int) int {
	if !l.Order.Fractal() {
		return max(valid, 1)
	}
	return 1 << bits.Len(uint(max(valid, l.FractalCols)-1))
}

// Fitted returns l with as many rows of cols elements as size bytes hold.
func (l Layout) Fitted(cols int, size int64) Layout {
	l.Cols, l.Rows = cols, int(size)/(cols*l.Type.Size())
	return l
}

// Axis turns a row's or a column's number into its share of a byte offset. The
// numbers come in runs of Run, which is a power of two. Inside a run they lie Step
// bytes apart, and each run starts Jump bytes after the one before.
type Axis struct{ Run, Step, Jump int }

// EvenAxis returns an axis that is one endless run.
func EvenAxis(step int) Axis { return Axis{Run: math.MaxInt, Step: step} }

// Offset returns the share of number n.
func (a Axis) Offset(n int) int {
	if n < a.Run {
		return n * a.Step
	}
	return n>>bits.TrailingZeros(uint(a.Run))*a.Jump + n&(a.Run-1)*a.Step
}

// Axes returns the axis of the row numbers and that of the column numbers. An
// element's offset is the sum of the two shares.
func (l Layout) Axes() (down, across Axis) {
	e, height, width := l.Type.Size(), l.FractalRows, l.FractalCols
	switch l.Order {
	case isa.DN:
		return EvenAxis(e), EvenAxis(l.Rows * e)
	case isa.NZ:
		return EvenAxis(width * e), Axis{width, e, l.Rows * width * e}
	case isa.ZN:
		return Axis{height, e, l.Cols * height * e}, EvenAxis(height * e)
	case isa.ZZ:
		return Axis{height, width * e, l.Cols * height * e}, Axis{width, e, height * width * e}
	case isa.NN:
		return Axis{height, e, height * width * e}, Axis{width, height * e, l.Rows * width * e}
	}
	return EvenAxis(l.Cols * e), EvenAxis(e)
}

// Offset returns the first byte of the element in row i and column j.
func (l Layout) Offset(i, j int) int {
	down, across := l.Axes()
	return down.Offset(i) + across.Offset(j)
}

// String describes the layout, as in "NZ, 64 x 32 FP16 in fractals of 16 x 16".
func (l Layout) String() string {
	text := fmt.Sprintf("%s, %d x %d %s", l.Order, l.Rows, l.Cols, l.Type)
	if l.Order.Fractal() {
		text += fmt.Sprintf(" in fractals of %d x %d", l.FractalRows, l.FractalCols)
	}
	return text
}

// Note is what lxsh remembers of how a block laid out a tile. A tile in hardware
// is bare bytes, so there a wrong layout silently gives wrong numbers. The zero
// Note says that nothing is known.
type Note struct {
	Layout
	// ValidRows and ValidCols are the part of the matrix that the block filled.
	ValidRows, ValidCols int
	// Origin is the place of that block.
	Origin fault.Place
}

// Known reports whether the note says anything.
func (n *Note) Known() bool { return n.Type != nil }
