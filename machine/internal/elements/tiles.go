package elements

import (
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Inputs appends to list what the rules need to know of a block's input tiles.
func Inputs(list []legal.InputTile, b *exec.Block) []legal.InputTile {
	for _, t := range b.InputTiles {
		list = append(list, legal.InputTile{Size: int64(t.Size()), Note: *t.Note()})
	}
	return list
}

// Read returns the first rows and columns of input tile k, and reports them as read.
func Read(b *exec.Block, k int, l tilelayout.Layout, rows, cols int) Matrix {
	m := In(b.InputTiles[k].Data(), l, rows, cols)
	if b.Observed() {
		for off, n := range m.Spans {
			b.NoteInput(k, off, n)
		}
	}
	return m
}

// Write returns the first rows and columns of output tile k, for the caller to
// fill, and reports them as written. It fills the rest of the tile with pad.
func Write(b *exec.Block, k int, l tilelayout.Layout, rows, cols int, pad isa.Pad) Matrix {
	t := b.OutputTiles[k]
	m := In(t.Data(), l, rows, cols)
	if pad != isa.PadNull {
		bits, _ := l.Type.PadValue(pad) // A header with no such value is refused before it runs.
		fill(t.Change(0, t.Size()), m.Size, bits)
		b.NoteOutput(k, 0, t.Size())
		return m
	}
	for off, n := range m.Spans {
		t.Change(off, n)
		b.NoteOutput(k, off, n)
	}
	return m
}

func fill(data []byte, size int, bits uint64) {
	storage.Put(data, size, bits)
	for done := size; done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}

// Hole is an element that has a byte which nothing wrote.
type Hole struct {
	Row, Col int
	// Byte is the offset in the tile of the element's first such byte.
	Byte int
}

// AllWritten reports whether every byte of the matrix, which lies in t, was written.
func (m *Matrix) AllWritten(t *storage.Tile) bool {
	for off, n := range m.Spans {
		if t.FirstUnwritten(off, n) >= 0 {
			return false
		}
	}
	return true
}

// FirstHole returns the first element of the matrix, which lies in t, that has
// an unwritten byte.
func (m *Matrix) FirstHole(t *storage.Tile) (hole Hole, found bool) {
	if m.AllWritten(t) {
		return Hole{}, false
	}
	for i, j := range m.Positions {
		if at := t.FirstUnwritten(m.Offset(i, j), m.Size); at >= 0 {
			return Hole{i, j, at}, true
		}
	}
	return Hole{}, false
}

// Resized returns a list of n elements of any value, in list's storage if it fits there.
func Resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }
