package legal

import (
	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Matrix is how one side of a tile move lies in its tiles.
type Matrix struct {
	Rows, Cols  int // of all its tiles together
	Element     int // in bytes
	Tiles       int
	ColumnMajor bool // within a tile
	SplitRows   bool // the tiles divide the rows; else the columns
}

// Locate returns the tile and the offset in it of element (i, j).
func (m *Matrix) Locate(i, j int) (tile, off int) {
	rows, cols := m.Rows, m.Cols
	if m.SplitRows {
		rows /= m.Tiles
		tile, i = i/rows, i%rows
	} else {
		cols /= m.Tiles
		tile, j = j/cols, j%cols
	}
	if m.ColumnMajor {
		return tile, (j*rows + i) * m.Element
	}
	return tile, (i*cols + j) * m.Element
}

// Shape lays a tile move's matrix over tiles of the given sizes, which are
// its source or its destination, or returns why they do not fit.
func (h *Header) Shape(move isa.DataAttributes, sizes []int64, source bool) (Matrix, *fault.Exception) {
	validCols, validRows, cols := int(h.Bounds[0]), int(h.Bounds[1]), int(h.Bounds[2])
	here, there := move.Layout.From == isa.DN, move.Layout.To == isa.DN
	if !source {
		here, there = there, here
	}
	m := Matrix{Cols: cols, Element: move.Type.Size(), Tiles: len(sizes), ColumnMajor: here, SplitRows: there}
	bad := func(format string, args ...any) (Matrix, *fault.Exception) {
		return m, fault.New(fault.TileShape, format, args...)
	}
	if cols == 0 || len(sizes) == 0 {
		return bad("a tile move needs a tile, and at least 1 column in its rows (LB2)")
	}
	for _, size := range sizes {
		if size != sizes[0] {
			return bad("the tiles of one matrix must have one size, and these are %s and %s", isa.SizeText(sizes[0]), isa.SizeText(size))
		}
	}
	total := sizes[0] * int64(len(sizes))
	m.Rows = int(total) / (cols * m.Element)
	switch {
	case validCols > cols:
		return bad("%d columns are moved (LB0), and a tile row has %d (LB2)", validCols, cols)
	case validRows > m.Rows:
		return bad("the move has %s (LB1), and %s holds %s of %d %s", plural.Count(validRows, "row"), isa.SizeText(total), plural.Count(m.Rows, "row"), cols, move.Type.Name)
	case m.SplitRows && m.Rows%m.Tiles != 0:
		return bad("%s cannot be split evenly over %d tiles", plural.Count(m.Rows, "row"), m.Tiles)
	case !m.SplitRows && cols%m.Tiles != 0:
		return bad("%s cannot be split evenly over %d tiles", plural.Count(cols, "column"), m.Tiles)
	}
	return m, nil
}
