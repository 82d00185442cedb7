package legal

import (
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// ScaleRun is how many values along k share a scale in the MX forms.
const ScaleRun = 32

// AccState is what the rules need to know of ACC. The zero AccState is ACC at reset.
type AccState struct {
	// Type is nil while ACC is empty.
	Type       *isa.ElementType
	Rows, Cols int
	// Used says that a block has filled or emptied ACC, and Origin is the place
	// of the last one that did.
	Used   bool
	Origin fault.Place
}

// EmptiedAcc returns the state that an ACCCVT at origin leaves.
func EmptiedAcc(origin fault.Place) AccState { return AccState{Used: true, Origin: origin} }

// Operand is one input of a multiply.
type Operand struct {
	// Name is for messages. It is empty if the multiply has no such operand.
	Name string
	// Input is the tile's index among the block's inputs.
	Input int
	// Rows and Cols count the elements that are read, a packed pair as one.
	Rows, Cols int
	Layout     tilelayout.Layout
}

// Present reports whether the multiply reads the operand.
func (o *Operand) Present() bool { return o.Name != "" }

// Multiply is a multiply that breaks no rule of its header.
type Multiply struct {
	// A has M by K values and B has K by N, however they are packed.
	M, N, K int
	// Type is the type of the result.
	Type *isa.ElementType

	A, ScaleA, B, ScaleB, Bias Operand
}

// Operands lists the operands, present or not, in the order of their tiles.
func (p *Multiply) Operands() [5]*Operand {
	return [...]*Operand{&p.A, &p.ScaleA, &p.B, &p.ScaleB, &p.Bias}
}

// Result returns what ACC holds after the multiply, if that stands at origin.
func (p *Multiply) Result(origin fault.Place) AccState {
	return AccState{Type: p.Type, Rows: p.M, Cols: p.N, Used: true, Origin: origin}
}

// PlanMultiply finds a multiply's operands in its tiles, or returns the first
// rule that it breaks. The header must pass [Header.Check].
func (h *Header) PlanMultiply(inputs []InputTile, acc *AccState) (Multiply, *fault.Exception) {
	data := &h.Data
	if x := h.CheckTypes(); x != nil {
		return Multiply{}, x
	}
	p := h.multiplyOperands(data.Type, data.Second)
	if x := h.checkAcc(&p, acc); x != nil {
		return p, x
	}
	first := h.checkDimensions(&p)
	for _, o := range p.Operands() {
		if o.Present() {
			first = fault.First(first, h.findOperand(o, &inputs[o.Input]))
		}
	}
	return p, first
}

// multiplyOperands says which input is which operand, and what shape and order
// the header asks of each.
func (h *Header) multiplyOperands(a, b *isa.ElementType) Multiply {
	form := h.Kind.Info()
	p := Multiply{M: int(h.Bounds[0]), N: int(h.Bounds[1]), K: int(h.Bounds[2]) * a.Count, Type: isa.ProductType(a, b)}
	orderA, orderScaleA := isa.NZ, isa.ZZ
	if form.OneRow {
		orderA, orderScaleA = isa.ND, isa.ND
	}

	next := 0
	operand := func(name string, order isa.Order, t *isa.ElementType, rows, cols int) Operand {
		next++
		return Operand{Name: name, Input: next - 1, Rows: rows, Cols: cols, Layout: tilelayout.New(order, t, 0, 0)}
	}
	// A header may list both scales though one is not needed, and that one is not read.
	scale := func(name string, order isa.Order, of *isa.ElementType, rows, cols int) Operand {
		if form.Scaled && of.NeedsScale() {
			return operand(name, order, typeE8M0, rows, cols)
		}
		if form.Scaled && h.Inputs == form.Inputs.Max {
			next++
		}
		return Operand{}
	}
	p.A = operand("A", orderA, a, p.M, p.K/a.Count)
	p.ScaleA = scale("the scale of A", orderScaleA, a, p.M, p.K/ScaleRun)
	p.B = operand("B", isa.ZN, b, p.K/b.Count, p.N)
	p.ScaleB = scale("the scale of B", isa.NN, b, p.K/ScaleRun, p.N)
	if form.Biased {
		p.Bias = operand("the bias", isa.ND, p.Type, 1, p.N)
	}
	return p
}

// checkAcc raises unless ACC can take the product.
func (h *Header) checkAcc(p *Multiply, acc *AccState) *fault.Exception {
	if h.Kind.Reaches(isa.ReadsACC) {
		if acc.Type == nil {
			return h.emptyAcc(acc).WithHint("the first multiply of a sum has no .ACC")
		}
		if acc.Rows != p.M || acc.Cols != p.N || !sameAccType(acc.Type, p.Type) {
			return fault.New(fault.AccMismatch, "%s adds %d x %d %s to ACC, which holds %d x %d %s from %v",
				h.Kind, p.M, p.N, p.Type, acc.Rows, acc.Cols, acc.Type, acc.Origin)
		}
	}
	need := 4 * h.Bounds[0] * h.Bounds[1]
	if need > h.AccSize {
		return fault.New(fault.AccSize, "the product of %d x %d %s takes %s, and ACC is given %s", p.M, p.N, p.Type, isa.SizeText(need), isa.SizeText(h.AccSize)).
			WithHint("ACC needs 4 bytes an element whatever the operands are, and holds at most 256KB")
	}
	return nil
}

func (h *Header) emptyAcc(acc *AccState) *fault.Exception {
	if acc.Used && acc.Origin == (fault.Place{}) {
		return fault.New(fault.AccEmpty, "%s reads ACC, which was emptied by an earlier ACCCVT", h.Kind)
	}
	if acc.Used {
		return fault.New(fault.AccEmpty, "%s reads ACC, which was emptied by the ACCCVT on %v", h.Kind, acc.Origin)
	}
	return fault.New(fault.AccEmpty, "%s reads ACC, which no multiply has filled", h.Kind)
}

func (h *Header) checkDimensions(p *Multiply) *fault.Exception {
	form := h.Kind.Info()
	switch {
	case form.OneRow && p.M != 1:
		return fault.New(fault.TileShape, "%s multiplies one row, and M (LB0) is %d", h.Kind, p.M)
	case form.Scaled && p.K%(2*ScaleRun) != 0:
		return fault.New(fault.TileShape, "%s needs K to be a multiple of %d values, and it is %d", h.Kind, 2*ScaleRun, p.K)
	case p.K%p.B.Layout.Type.Count != 0:
		return fault.New(fault.TileShape, "B holds pairs of values along k, so K must be even, and it is %d", p.K)
	}
	return nil
}

// findOperand completes an operand's layout from its tile.
func (h *Header) findOperand(o *Operand, tile *InputTile) *fault.Exception {
	trusted := readsAs(&tile.Note, o.Layout)
	if !trusted && !h.Ignore.Has(fault.TileLayout) {
		return wrongLayout(h.Kind, o.Name, o.Layout, &tile.Note)
	}
	if !o.Layout.Order.Fractal() {
		o.Layout.Rows, o.Layout.Cols = 1, o.Cols
		return checkRow(o.Name, o.Cols, o.Layout.Type, tile.Size)
	}
	cols := o.Layout.ImpliedCols(o.Cols)
	if trusted && tile.Note.Known() {
		cols = tile.Note.Cols
	}
	o.Layout = o.Layout.Fitted(cols, tile.Size)
	return checkRoom(o.Name, o.Rows, o.Cols, o.Layout, tile.Size)
}

// AccConvert is an ACCCVT that breaks no rule of its header.
type AccConvert struct {
	// Rows and Cols are the part of ACC that is taken.
	Rows, Cols int
	// Layout is that of the first output.
	Layout tilelayout.Layout
	// Maxima says that a second output gets each row's maximum. With a fractal
	// order, or rows that have no element, it stays unwritten.
	Maxima bool
}

// accFractalSide is the height and the width of ACC's own fractals.
const accFractalSide = 16

// Note returns the note of output k, if the block stands at origin.
func (c *AccConvert) Note(k int, origin fault.Place) tilelayout.Note {
	switch {
	case k == 0:
		return tilelayout.Note{Layout: c.Layout, ValidRows: c.Rows, ValidCols: c.Cols, Origin: origin}
	case c.Maxima:
		return tilelayout.Note{Layout: tilelayout.New(isa.ND, c.Layout.Type, 1, c.Rows), ValidRows: 1, ValidCols: c.Rows, Origin: origin}
	}
	return tilelayout.Note{}
}

// PlanAccConvert lays the result of an ACCCVT over its outputs, or returns the
// first rule that it breaks. The header must pass [Header.Check].
func (h *Header) PlanAccConvert(acc *AccState) (AccConvert, *fault.Exception) {
	data := &h.Data
	c := AccConvert{Rows: int(h.Bounds[0]), Cols: int(h.Bounds[1])}
	if x := h.CheckTypes(); x != nil {
		return c, x
	}
	if acc.Type == nil {
		return c, h.emptyAcc(acc).WithHint("ACC can be read once; keep the tile that ACCCVT makes, and name that with .reuse")
	}
	if data.AllRows {
		c.Rows = acc.Rows
	}
	if data.AllColumns {
		c.Cols = acc.Cols
	}
	if c.Rows > acc.Rows || c.Cols > acc.Cols || !sameAccType(acc.Type, data.Type) {
		x := fault.New(fault.AccMismatch, "ACCCVT takes %d x %d %s from ACC, which holds %d x %d %s from %v",
			c.Rows, c.Cols, data.Type, acc.Rows, acc.Cols, acc.Type, acc.Origin)
		if c.Rows == acc.Cols && c.Cols == acc.Rows && c.Rows != c.Cols {
			x = x.WithHint("LB0 is the rows here, unlike in TLOAD")
		}
		return c, x
	}

	size := h.Outputs[0].Size
	c.Layout = resultLayout(data)
	c.Layout = c.Layout.Fitted(c.Layout.ImpliedCols(c.Cols), size)
	x := checkRoom("the result", c.Rows, c.Cols, c.Layout, size)
	c.Maxima = len(h.Outputs) > 1 && !c.Layout.Order.Fractal() && c.Cols > 0
	if x == nil && c.Maxima {
		x = checkRow("the second output", c.Rows, data.Second, h.Outputs[1].Size)
	}
	return c, x
}

// resultLayout returns the order and the fractals of ACCCVT's first output.
func resultLayout(data *isa.DataAttributes) tilelayout.Layout {
	if !data.Layout.Norm() {
		return tilelayout.New(data.Layout.To, data.Second, 0, 0)
	}
	l := tilelayout.New(isa.NZ, data.Second, 0, 0)
	if !data.Layout.Canon {
		l.FractalCols = accFractalSide
	}
	return l
}
