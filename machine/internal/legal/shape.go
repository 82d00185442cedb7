package legal

import (
	"fmt"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Tiling is how one side of a tile move lies in its tiles. They share the
// matrix evenly, and each is laid out by itself.
type Tiling struct {
	// Layout is that of one tile.
	Layout tilelayout.Layout
	// SplitRows says that the tiles divide the rows. Otherwise they divide the columns.
	SplitRows bool
}

// Part is a rectangle of a matrix, from the element in row Row and column Col on.
type Part struct{ Row, Col, Rows, Cols int }

// Move is a tile move that breaks no rule of its header.
type Move struct {
	// Rows and Cols are the valid region.
	Rows, Cols int
	// From and To are the tiles read and written, for the kinds that have them.
	// MGATHER and MSCATTER have neither, since their elements lie in one row.
	From, To Tiling
	// OffsetSize is the bytes in one offset of MGATHER or MSCATTER.
	OffsetSize int

	noted bool
}

// Part returns the share of the valid region that tile k of one side holds.
func (m *Move) Part(side *Tiling, k int) Part {
	l := &side.Layout
	if side.SplitRows {
		return Part{Row: k * l.Rows, Rows: min(max(m.Rows-k*l.Rows, 0), l.Rows), Cols: m.Cols}
	}
	return Part{Col: k * l.Cols, Rows: m.Rows, Cols: min(max(m.Cols-k*l.Cols, 0), l.Cols)}
}

// Note returns the note of output k, if the move stands at origin. A whole TMOV
// has none of its own: its output takes the note of its input.
func (m *Move) Note(k int, origin fault.Place) tilelayout.Note {
	if !m.noted {
		return tilelayout.Note{}
	}
	part := m.Part(&m.To, k)
	return tilelayout.Note{Layout: m.To.Layout, ValidRows: part.Rows, ValidCols: part.Cols, Origin: origin}
}

// PlanMove lays a block of the move family over its tiles, or returns the
// first rule that it breaks. The header must pass [Header.Check].
func (h *Header) PlanMove(inputs []InputTile) (Move, *fault.Exception) {
	data := &h.Data
	x := h.CheckTypes()
	switch {
	case x != nil:
		return Move{}, x
	case h.Kind == isa.MGATHER:
		return h.planIndexed(data.Type, h.Outputs[0].Size, inputs[0].Size)
	case h.Kind == isa.MSCATTER:
		return h.planIndexed(data.Type, inputs[0].Size, inputs[1].Size)
	case h.Kind == isa.TMOV && data.Whole:
		return Move{}, checkWholeCopy(inputs[0].Size, h.Outputs[0].Size)
	}
	return h.planRectangle(inputs)
}

func checkWholeCopy(from, to int64) *fault.Exception {
	if from != to {
		return fault.New(fault.TileShape, "a TMOV without bounds copies a whole tile, and these are %s and %s", isa.SizeText(from), isa.SizeText(to))
	}
	return nil
}

// planIndexed plans MGATHER or MSCATTER, whose tiles' sizes give the width of an offset.
func (h *Header) planIndexed(t *isa.ElementType, dataSize, offsetsSize int64) (Move, *fault.Exception) {
	m := Move{Rows: int(h.Bounds[1]), Cols: int(h.Bounds[0])}
	capacity := dataSize / int64(t.Size())
	if h.Bounds[0]*h.Bounds[1] > capacity {
		return m, fault.New(fault.TileShape, "%s moves %d x %d elements, and its tile of %s holds %d %s", h.Kind, m.Rows, m.Cols, isa.SizeText(dataSize), capacity, t)
	}
	m.OffsetSize = int(offsetsSize / capacity)
	if m.OffsetSize != 2 && m.OffsetSize != 4 && m.OffsetSize != 8 {
		return m, fault.New(fault.TileShape, "the data tile of %s has room for %d %s, so the offset tile of %s gives each offset %g bytes, and not 2, 4 or 8",
			isa.SizeText(dataSize), capacity, t, isa.SizeText(offsetsSize), float64(offsetsSize)/float64(capacity)).
			WithHint("the sizes of the two tiles tell the width: offsets of 4 bytes need a tile of %s", isa.SizeText(4*capacity))
	}
	return m, nil
}

// side is one side of a move, as its header and its tiles give it.
type side struct {
	order, otherOrder isa.Order
	elementType       *isa.ElementType
	tiles             int
	size              int64
	// otherSize differs from size if the tiles do.
	otherSize int64
}

func (s *side) add(size int64) {
	if s.tiles == 0 {
		s.size, s.otherSize = size, size
	} else if s.size == s.otherSize {
		s.otherSize = size
	}
	s.tiles++
}

// planRectangle plans TLOAD, TSTORE, TMOV or TCVT.
func (h *Header) planRectangle(inputs []InputTile) (Move, *fault.Exception) {
	data := &h.Data
	from := side{order: data.Layout.From, otherOrder: data.Layout.To, elementType: data.Type}
	to := side{order: data.Layout.To, otherOrder: data.Layout.From, elementType: data.Type}
	if h.Kind == isa.TCVT {
		to.elementType = data.Second
	}
	for i := range inputs {
		from.add(inputs[i].Size)
	}
	for _, o := range h.Outputs {
		to.add(o.Size)
	}

	m, cols := Move{Rows: int(h.Bounds[1]), Cols: int(h.Bounds[0])}, int(h.Bounds[2])
	if data.Whole {
		cols = (int(from.size)*from.tiles + int(to.size)*to.tiles) / data.Type.Size()
		m.Rows, m.Cols = 1, cols
	}
	// A one-row NORM load is how data that was packed beforehand gets into a tile.
	m.noted = !data.Layout.Norm() || h.Kind == isa.TLOAD && (data.Whole || m.Rows != 1)

	if x := h.checkNotes(&from, cols, inputs); x != nil {
		return m, x
	}
	var x *fault.Exception
	if h.Kind != isa.TLOAD {
		m.From, x = from.tiling(&m, cols)
	}
	if h.Kind != isa.TSTORE && x == nil {
		m.To, x = to.tiling(&m, cols)
	}
	return m, x
}

// splitsRows reports whether several tiles would divide the rows, as they do
// where memory is column-major.
func (s *side) splitsRows() bool { return s.otherOrder == isa.DN }

// checkNotes raises if a move reads an input by an order that its note contradicts.
func (h *Header) checkNotes(from *side, cols int, inputs []InputTile) *fault.Exception {
	data := &h.Data
	if data.Layout.Norm() || len(inputs) == 0 || h.Ignore.Has(fault.TileLayout) {
		return nil
	}
	if !from.splitsRows() {
		cols /= from.tiles
	}
	l := tilelayout.New(from.order, from.elementType, 0, cols)
	for i := range inputs {
		note := &inputs[i].Note
		if !readsAs(note, l) || note.Order.Fractal() && note.Cols != cols {
			return wrongLayout(h.Kind, fmt.Sprintf("input tile %d", i+1), l, note)
		}
	}
	return nil
}

// tiling lays a matrix with cols columns over the side's tiles.
func (s *side) tiling(m *Move, cols int) (Tiling, *fault.Exception) {
	bad := func(format string, args ...any) (Tiling, *fault.Exception) {
		return Tiling{}, fault.New(fault.TileShape, format, args...)
	}
	if cols == 0 || s.tiles == 0 {
		return bad("a tile move needs a tile, and at least 1 column in its rows (LB2)")
	}
	if s.size != s.otherSize {
		return bad("the tiles of one matrix must have one size, and these are %s and %s", isa.SizeText(s.size), isa.SizeText(s.otherSize))
	}
	total := s.size * int64(s.tiles)
	t := Tiling{tilelayout.New(s.order, s.elementType, 0, 0).Fitted(cols, total), s.splitsRows()}
	shared, unit := &t.Layout.Cols, "column"
	if t.SplitRows {
		shared, unit = &t.Layout.Rows, "row"
	}
	switch {
	case m.Cols > cols:
		return bad("%d columns are moved (LB0), and a tile row has %d (LB2)", m.Cols, cols)
	case m.Rows > t.Layout.Rows:
		return bad("the move has %s (LB1), and %s holds %s of %d %s",
			plural.Count(m.Rows, "row"), isa.SizeText(total), plural.Count(t.Layout.Rows, "row"), cols, s.elementType)
	case *shared%s.tiles != 0:
		return bad("%s cannot be split evenly over %d tiles", plural.Count(*shared, unit), s.tiles)
	}
	*shared /= s.tiles
	return t, checkFractals(t.Layout, s.size)
}
