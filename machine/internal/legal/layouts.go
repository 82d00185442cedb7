package legal

import (
	"fmt"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// InputTile is what the rules of tile moves and matrix blocks need to know of
// an input tile.
type InputTile struct {
	Size int64
	Note tilelayout.Note
}

// readsAs reports whether a tile with this note may be read by the layout l. It
// does not look at l's Col, which a matrix block takes from the note.
func readsAs(note *tilelayout.Note, l tilelayout.Layout) bool {
	if !note.Known() || !note.Order.Fractal() && !l.Order.Fractal() {
		return true
	}
	return note.Order == l.Order && note.Type.Size() == l.Type.Size() &&
		note.FractalRows == l.FractalRows && note.FractalCols == l.FractalCols
}

// wrongLayout returns the exception of a block that reads a tile by the layout
// l, against its note.
func wrongLayout(kind isa.BlockKind, operand string, l tilelayout.Layout, note *tilelayout.Note) *fault.Exception {
	x := fault.New(fault.TileLayout, "%s reads %s as %s, and the tile was laid out as %s, by %v", kind, operand, readingText(l), note.Layout, note.Origin)
	switch {
	case note.Order != l.Order && note.Origin == (fault.Place{}):
		return x.WithHint("in a script, m.tload and m.acccvt make such a tile with layout=%q", l.Order)
	case note.Order != l.Order && l.Order.Fractal():
		return x.WithHint("load it with TLOAD.ND2%[1]s, or reorder it with TMOV %[2]s2%[1]s", l.Order, note.Order)
	case note.Order != l.Order:
		return x.WithHint("reorder it with TMOV %s2%s", note.Order, l.Order)
	case note.Type.Size() != l.Type.Size():
		return x.WithHint("the shape of a fractal depends on the element's size, so the two headers must name types of one size; " +
			"a multiply takes B's type from B.DATR or as its second type, and otherwise gives B the type of A")
	case note.FractalRows == l.FractalRows && note.FractalCols == l.FractalCols:
		return x.WithHint("give LB2 as %d, as the block that made the tile did", note.Cols)
	case l.Order == isa.NZ:
		return x.WithHint("ACCCVT NORM keeps ACC's own fractals, and NORM.canon writes those that other blocks read")
	}
	return x.WithHint("E8M0 has fractals of its own in the orders ZZ and NN, so make the tile with the type %s", l.Type)
}

// readingText describes the layout by which a block reads, without its Row,
// which no rule compares.
func readingText(l tilelayout.Layout) string {
	if !l.Order.Fractal() {
		return fmt.Sprintf("%s, of %s", l.Order, l.Type)
	}
	text := fmt.Sprintf("%s, %s in fractals of %d x %d", l.Order, l.Type, l.FractalRows, l.FractalCols)
	if l.Cols > 0 {
		text += " with " + plural.Count(l.Cols, "column")
	}
	return text
}

// checkFractals raises unless the layout of a tile of size bytes is whole fractals.
func checkFractals(l tilelayout.Layout, size int64) *fault.Exception {
	switch {
	case l.Cols%l.FractalCols != 0:
		return fault.New(fault.TileShape, "a tile row has %s, which is not whole %s fractals of %d x %d %s",
			plural.Count(l.Cols, "column"), l.Order, l.FractalRows, l.FractalCols, l.Type).
			WithHint("make LB2 a multiple of %d for each tile; the columns moved, LB0, may end anywhere", l.FractalCols)
	case l.Rows%l.FractalRows != 0:
		return fault.New(fault.TileShape, "%s holds %s of %d %s, which is not whole %s fractals of %d x %d",
			isa.SizeText(size), plural.Count(l.Rows, "row"), l.Cols, l.Type, l.Order, l.FractalRows, l.FractalCols).
			WithHint("the tile's size and its columns must leave a multiple of %d rows; one fractal takes %dB",
				l.FractalRows, l.FractalRows*l.FractalCols*l.Type.Size())
	}
	return nil
}

// checkRoom raises unless the layout of a tile of size bytes has room for a
// matrix block's operand or result, and is whole fractals.
func checkRoom(name string, rows, cols int, l tilelayout.Layout, size int64) *fault.Exception {
	if rows > l.Rows || cols > l.Cols {
		return fault.New(fault.TileShape, "%s is %d x %d, and its tile of %s holds %d x %d %s as %s",
			name, rows, cols, isa.SizeText(size), l.Rows, l.Cols, l.Type, l.Order)
	}
	return checkFractals(l, size)
}

// checkRow raises unless a tile of size bytes holds n elements in a row.
func checkRow(name string, n int, t *isa.ElementType, size int64) *fault.Exception {
	if int64(n*t.Size()) > size {
		return fault.New(fault.TileShape, "%s is a row of %d %s, and its tile of %s holds %d", name, n, t, isa.SizeText(size), int(size)/t.Size())
	}
	return nil
}
