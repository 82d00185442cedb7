package objects

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// scriptType returns the type as which a script reads a header's type. One that
// scripts lack is read as f32 if it is laid out like that, and else as its byte.
func scriptType(t *isa.ElementType) dtype.Type {
	if elem, ok := dtype.Of(t); ok {
		return elem
	}
	if t.Size() == dtype.F32.Size() {
		return dtype.F32
	}
	return dtype.U8
}

func toOrder(name string) (isa.Order, error) {
	order, err := choose("layout", name, "ND", "DN", "NZ", "ZN", "ZZ", "NN")
	return isa.Order(order), err
}

// matrixLayout returns the layout with the least room that holds a matrix in an
// order. A pitch other than 0 is its Col.
func matrixLayout(order isa.Order, elem dtype.Type, rows, cols, pitch int) tilelayout.Layout {
	l := tilelayout.New(order, elem.Element(), 0, 0)
	l.Rows = (max(rows, 1) + l.FractalRows - 1) / l.FractalRows * l.FractalRows
	l.Cols = cmp.Or(pitch, l.ImpliedCols(cols))
	return l
}

// tileSize returns the size of the smallest tile that has the room of a layout.
func tileSize(l tilelayout.Layout) int64 {
	return memory.TileSizeFor(int64(l.Rows * l.Cols * l.Type.Size()))
}

// matrixOutput asks for the smallest tile that holds a matrix in an order.
func matrixOutput(order isa.Order, elem dtype.Type, rows, cols, pitch int) machine.Output {
	if order == isa.ND {
		pitch = cmp.Or(pitch, cols)
		return machine.Output{Bytes: int64(rows * pitch * elem.Size()), Tag: layout{elem, []int{rows, pitch}}}
	}
	return machine.Output{Bytes: tileSize(matrixLayout(order, elem, rows, cols, pitch)), Tag: layout{elem: elem}}
}

// matrixOf returns the valid part of a tile that has a layout note, row by row.
func matrixOf(t *memory.Tile, elem dtype.Type) *arrays.Array {
	s := &matrixStorage{tileStorage: tileStorage{t}, note: noteOf(t)}
	rows, cols := s.note.ValidRows, s.note.ValidCols
	return layout{elem, []int{rows, cols}}.over(s, rows*cols*elem.Size())
}

// matrixStorage is an [arrays.Storage] that shows a tile's matrix in row-major order.
type matrixStorage struct {
	tileStorage
	note tilelayout.Note
	// rowMajor is filled when it is first read, as most tiles only go on to the next block.
	rowMajor []byte
}

// offsetInTile returns where a byte of the row-major matrix lies in the tile.
func (s *matrixStorage) offsetInTile(off int) int {
	size, cols := s.note.Type.Size(), s.note.ValidCols
	return s.note.Offset(off/size/cols, off/size%cols) + off%size
}

func (s *matrixStorage) Bytes() []byte {
	if s.rowMajor == nil {
		size, stored := s.note.Type.Size(), s.tileStorage.Bytes()
		s.rowMajor = make([]byte, s.note.ValidRows*s.note.ValidCols*size)
		for off := 0; off < len(s.rowMajor); off += size {
			copy(s.rowMajor[off:off+size], stored[s.offsetInTile(off):])
		}
	}
	return s.rowMajor
}

func (s *matrixStorage) Unwritten(off, n int) bool {
	size := s.note.Type.Size()
	for end := off + n; off < end; off += size - off%size {
		if s.tileStorage.Unwritten(s.offsetInTile(off), min(size-off%size, end-off)) {
			return true
		}
	}
	return false
}

// A matrix with more than twice printedEnds rows or columns prints only their ends.
const (
	printedEnds = 4
	leftOut     = -1
)

// printed returns the numbers of the rows or columns to print, out of n.
func printed(n int) (numbers []int) {
	for i := range n {
		if i < printedEnds || i >= n-printedEnds {
			numbers = append(numbers, i)
		} else if i == printedEnds {
			numbers = append(numbers, leftOut)
		}
	}
	return numbers
}

// matrixText returns a two-dimensional array with each row on a new line, and
// its columns aligned.
func matrixText(a *arrays.Array) string {
	shape := a.Shape()
	rows, cols := printed(shape[0]), printed(shape[1])
	cell := func(i, j int) string {
		if i == leftOut || j == leftOut {
			return "..."
		}
		return a.Text(i*shape[1] + j)
	}
	widths := make([]int, len(cols))
	for _, i := range rows {
		for column, j := range cols {
			widths[column] = max(widths[column], len(cell(i, j)))
		}
	}
	var b strings.Builder
	for _, i := range rows {
		b.WriteString("\n")
		for column, j := range cols {
			fmt.Fprintf(&b, "  %*s", widths[column], cell(i, j))
		}
	}
	return b.String()
}

// noteOf returns the note of how the block that made a tile laid it out.
func noteOf(t *memory.Tile) tilelayout.Note { return *(*storage.Tile)(t).Note() }
