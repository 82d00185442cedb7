// Package elements moves and converts the elements of matrices in bulk, for the
// tile moves and the matrix blocks. It checks no rule.
//
// Every layout can be cut into patches in which rows and columns are evenly
// spaced, and in which either the rows or the columns are contiguous. A copy
// between any two layouts is therefore a list of row copies and transpositions.
package elements

import (
	"iter"

	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/internal/simd"
)

// Matrix is Rows by Cols elements of Size bytes in Data. Element (i, j) starts
// at Start + Down.Offset(i) + Across.Offset(j). One of the axes steps by Size.
type Matrix struct {
	Data         []byte
	Start        int
	Down, Across tilelayout.Axis
	Rows, Cols   int
	Size         int
}

// In returns the first rows and columns of the matrix that a layout puts in data.
func In(data []byte, l tilelayout.Layout, rows, cols int) Matrix {
	down, across := l.Axes()
	return Matrix{Data: data, Down: down, Across: across, Rows: rows, Cols: cols, Size: l.Type.Size()}
}

// RowMajor returns a matrix whose rows start pitch elements apart.
func RowMajor(data []byte, rows, cols, pitch, size int) Matrix {
	return Matrix{Data: data, Down: tilelayout.EvenAxis(pitch * size), Across: tilelayout.EvenAxis(size), Rows: rows, Cols: cols, Size: size}
}

// Offset returns the first byte of element (i, j).
func (m *Matrix) Offset(i, j int) int { return m.Start + m.Down.Offset(i) + m.Across.Offset(j) }

// Part returns the rows and columns that start at (i, j), of a matrix without fractals.
func (m Matrix) Part(i, j, rows, cols int) Matrix {
	m.Start, m.Rows, m.Cols = m.Offset(i, j), rows, cols
	return m
}

// patch is a rectangle of a matrix, from row i and column j on.
type patch struct{ i, j, rows, cols int }

// patches cuts the matrix wherever a run of its own axes, or of other's, ends.
// The lengths of runs are powers of two, so the shorter divides the longer.
func (m *Matrix) patches(other *Matrix) iter.Seq[patch] {
	height := min(m.Rows, m.Down.Run, other.Down.Run)
	width := min(m.Cols, m.Across.Run, other.Across.Run)
	return func(yield func(patch) bool) {
		for i := 0; i < m.Rows; i += height {
			for j := 0; j < m.Cols; j += width {
				if !yield(patch{i, j, min(height, m.Rows-i), min(width, m.Cols-j)}) {
					return
				}
			}
		}
	}
}

// lines is a patch as it is stored: count contiguous lines of length elements.
type lines struct {
	simd.Rows
	count, length int
	areColumns    bool
}

func (m *Matrix) lines(p patch) lines {
	start := m.Offset(p.i, p.j)
	if m.Across.Step == m.Size {
		return lines{simd.Rows{Data: m.Data, Start: start, Stride: m.Down.Step}, p.rows, p.cols, false}
	}
	return lines{simd.Rows{Data: m.Data, Start: start, Stride: m.Across.Step}, p.cols, p.rows, true}
}

// Copy copies src into dst, which has the same shape and element size. The
// elements of dst must not overlap.
func Copy(dst, src Matrix) {
	for p := range dst.patches(&src) {
		to, from := dst.lines(p), src.lines(p)
		if to.areColumns == from.areColumns {
			simd.CopyRows(to.Rows, from.Rows, from.count, from.length*src.Size)
		} else {
			simd.Transpose(to.Rows, from.Rows, from.count, from.length, src.Size)
		}
	}
}

// Spans yields the offset and the length of each stretch of bytes that the
// elements take. Stretches that follow one another are joined.
func (m *Matrix) Spans(yield func(off, n int) bool) {
	start, end := 0, 0
	for p := range m.patches(m) {
		l := m.lines(p)
		count, size := l.count, l.length*m.Size
		if l.Stride == size {
			count, size = 1, count*size
		}
		for line := range count {
			off := l.Start + line*l.Stride
			if off != end {
				if end > start && !yield(start, end-start) {
					return
				}
				start = off
			}
			end = off + size
		}
	}
	if end > start {
		yield(start, end-start)
	}
}

// Positions yields the row and the column of each element, in rising rows and
// then columns. That is the order in which a block's faults are looked for.
func (m *Matrix) Positions(yield func(i, j int) bool) {
	for i := range m.Rows {
		for j := range m.Cols {
			if !yield(i, j) {
				return
			}
		}
	}
}
