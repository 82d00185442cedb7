package oracle

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// layout is how a matrix lies in one tile. A tile that a built-in block made
// keeps its layout as a note.
type layout struct {
	order      isa.Order
	rows, cols int
	element    int
	c          int // c is the short side of a fractal, or its width in ACC's own order.
}

// layoutOf returns the layout of a tile of size bytes with cols elements to a row.
func layoutOf(order isa.Order, t *isa.ElementType, size, cols int) layout {
	l := layout{order: order, cols: cols, element: t.Size(), c: 32 / t.Size()}
	if cols > 0 {
		l.rows = size / (cols * l.element)
	}
	if t.Name == "e8m0" && (order == isa.ZZ || order == isa.NN) {
		l.c = 2
	}
	return l
}

// fractal returns the rows and columns of a fractal, which are 1 in the orders that have none.
func (l layout) fractal() (rows, cols int) {
	switch l.order {
	case isa.NZ, isa.ZZ:
		return 16, l.c
	case isa.ZN, isa.NN:
		return l.c, 16
	}
	return 1, 1
}

// offset returns where element (i, j) starts.
func (l layout) offset(i, j int) int {
	c := l.c
	return l.element * [...]int{
		isa.ND: i*l.cols + j,
		isa.DN: j*l.rows + i,
		isa.NZ: (j/c*l.rows+i)*c + j%c,
		isa.ZN: (i/c*l.cols+j)*c + i%c,
		isa.ZZ: i/16*16*l.cols + j/c*16*c + i%16*c + j%c,
		isa.NN: j/16*16*l.rows + i/c*16*c + j%16*c + i%c,
	}[l.order]
}

// holds reports whether the layout is of whole fractals, and has room for a matrix.
func (l layout) holds(rows, cols int) bool {
	fractalRows, fractalCols := l.fractal()
	return rows <= l.rows && cols <= l.cols && l.rows%fractalRows == 0 && l.cols%fractalCols == 0
}

// contradicts reports whether reading a tile in this layout breaks tile-layout.
func (l layout) contradicts(note *layout) bool {
	if note == nil || !l.order.Fractal() && !note.order.Fractal() {
		return false
	}
	return l.order != note.order || l.c != note.c || l.element != note.element || l.cols != note.cols
}

// paddedCols rounds a count of columns up to a power of two and to a whole fractal.
func (l layout) paddedCols(cols int) int {
	_, padded := l.fractal()
	for padded < cols {
		padded *= 2
	}
	return padded
}

// element returns the bits of size bytes of a tile, and adds the fault if one
// of them is unwritten.
func (t *tile) element(offset, size int, v *verdict) (bits uint64) {
	for n, c := range t.bytes[offset:][:size] {
		v.when(!c.written, fault.UninitializedRead)
		bits |= uint64(c.value) << (8 * n)
	}
	return bits
}

func (t *tile) setElement(offset, size int, bits uint64) {
	for n := range size {
		t.bytes[offset+n] = cell{value: byte(bits >> (8 * n)), written: true}
	}
}

// pad fills a tile with elements of a type, as the header says.
func (b *block) pad(t *tile, as *isa.ElementType) {
	if b.Data.Pad == isa.PadNull {
		return
	}
	bits, _ := as.PadValue(b.Data.Pad)
	for offset := 0; offset < len(t.bytes); offset += as.Size() {
		t.setElement(offset, as.Size(), bits)
	}
}

// convert converts an element with the header's rounding and saturation, by
// the element function of the instruction that does the same.
func (b *block) convert(from, to *isa.ElementType, bits uint64) uint64 {
	in := &isa.Instruction{Op: isa.Lookup("v.fcvt"), From: from, To: to, Src: make([]isa.Operand, 1), Round: max(b.Data.Round, isa.RNE), Sat: b.Data.Sat}
	env := in.Env(0)
	return in.Op.Fn(&env, bits, 0, 0)
}
