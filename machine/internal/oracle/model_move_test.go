package oracle

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// move runs a block of the tile-move family, and leaves its faults in v.
func (b *block) move(v *verdict) {
	switch {
	case b.Kind == isa.MGATHER || b.Kind == isa.MSCATTER:
		b.gatherOrScatter(v)
	case b.Data.Whole:
		b.moveWhole(v)
	default:
		b.moveMatrix(v)
	}
}

// side is the tiles on one side of a move, which share a matrix.
type side struct {
	tiles     []*tile
	layout    // layout is that of each tile.
	splitRows bool
	fits      bool
}

func (b *block) memoryColumnMajor() bool {
	return b.Kind == isa.TLOAD && b.Data.Layout.From == isa.DN || b.Kind == isa.TSTORE && b.Data.Layout.To == isa.DN
}

func (b *block) side(tiles []*tile, order isa.Order, as *isa.ElementType) side {
	if len(tiles) == 0 {
		return side{fits: true}
	}
	count, size := len(tiles), len(tiles[0].bytes)
	whole := layoutOf(order, as, count*size, b.bounds[2])
	s := side{tiles: tiles, layout: whole, splitRows: b.memoryColumnMajor()}
	divided := &s.cols
	if s.splitRows {
		divided = &s.rows
	}
	s.fits = *divided%count == 0 && whole.cols > 0 && b.bounds[0] <= whole.cols && b.bounds[1] <= whole.rows
	*divided /= count
	s.fits = s.fits && s.holds(0, 0) && !slices.ContainsFunc(tiles, func(t *tile) bool { return len(t.bytes) != size })
	return s
}

// cells returns the bytes of element (i, j).
func (s side) cells(i, j int) []*cell {
	var k int
	if s.splitRows {
		k, i = i/s.rows, i%s.rows
	} else {
		k, j = j/s.cols, j%s.cols
	}
	return s.tiles[k].cells(s.offset(i, j), s.element)
}

func (t *tile) cells(offset, size int) (cells []*cell) {
	for n := range size {
		cells = append(cells, &t.bytes[offset+n])
	}
	return cells
}

// globalCells returns some bytes of memory, with nil for each that is not mapped.
func (m *model) globalCells(addr uint64, size int) (cells []*cell) {
	for n := range size {
		cells = append(cells, m.globalByte(addr+uint64(n)))
	}
	return cells
}

// addressOf returns where element (i, j) lies in memory.
func (b *block) addressOf(i, j int) uint64 {
	e, run := b.Data.Type.Size(), b.bounds[0]
	if b.memoryColumnMajor() {
		i, j, run = j, i, b.bounds[1]
	}
	stride := uint64(run * e)
	if len(b.Args) > 1 {
		stride = b.ggprs[b.Args[1]]
	}
	return b.ggprs[b.Args[0]] + uint64(i)*stride + uint64(j*e)
}

// transfer is a list of bytes to copy, in order.
type transfer struct{ from, to []*cell }

func (t *transfer) add(from, to []*cell) {
	t.from, t.to = append(t.from, from...), append(t.to, to...)
}

// check adds the faults of a copy that reaches memory.
func (t *transfer) check(v *verdict) {
	for n, from := range t.from {
		v.when(from == nil, fault.UnmappedLoad)
		v.when(t.to[n] == nil, fault.UnmappedStore)
		v.when(t.to[n] != nil && t.to[n].readOnly, fault.ReadonlyStore)
		v.when(from != nil && !from.written, fault.UninitializedRead)
	}
}

// run checks and makes a copy that reaches memory.
func (t *transfer) run(v *verdict) {
	t.check(v)
	if v.rule != 0 {
		return
	}
	for n, from := range t.from {
		*t.to[n] = cell{value: from.value, written: true}
	}
}

func (b *block) moveMatrix(v *verdict) {
	d, resultType := b.Data, b.Data.Type
	if b.Kind == isa.TCVT {
		resultType = d.Second
		v.when(d.Type.Packed() || d.Second.Packed(), fault.MatrixType)
	}
	source, destination := b.side(b.inputs, d.Layout.From, d.Type), b.side(b.outputs, d.Layout.To, resultType)
	for _, t := range b.inputs {
		v.when(!d.Layout.Norm() && source.contradicts(t.note), fault.TileLayout)
	}
	v.when(!source.fits || !destination.fits, fault.TileShape)
	if v.rule != 0 {
		return
	}
	for _, t := range b.outputs {
		b.pad(t, resultType)
		if !d.Layout.Norm() || b.Kind == isa.TLOAD && b.bounds[1] != 1 {
			t.note = &destination.layout
		}
	}
	var t transfer
	for i := range b.bounds[1] {
		for j := range b.bounds[0] {
			switch b.Kind {
			case isa.TLOAD:
				t.add(b.globalCells(b.addressOf(i, j), d.Type.Size()), destination.cells(i, j))
			case isa.TSTORE:
				t.add(source.cells(i, j), b.globalCells(b.addressOf(i, j), d.Type.Size()))
			case isa.TMOV:
				for n, from := range source.cells(i, j) {
					*destination.cells(i, j)[n] = *from
				}
			default:
				b.convertCells(source.cells(i, j), destination.cells(i, j))
			}
		}
	}
	t.run(v)
}

// convertCells converts one element of a TCVT. It stays unwritten if any of its bytes is.
func (b *block) convertCells(from, to []*cell) {
	bits, written := uint64(0), true
	for n, c := range from {
		bits, written = bits|uint64(c.value)<<(8*n), written && c.written
	}
	bits = b.convert(b.Data.Type, b.Data.Second, bits)
	for n, c := range to {
		*c = cell{}
		if written {
			*c = cell{value: byte(bits >> (8 * n)), written: true}
		}
	}
}

func (b *block) moveWhole(v *verdict) {
	if b.Kind == isa.TMOV {
		from, to := b.inputs[0], b.outputs[0]
		v.when(len(from.bytes) != len(to.bytes), fault.TileShape)
		copy(to.bytes, from.bytes)
		to.note = from.note
		return
	}
	var t transfer
	base := b.ggprs[b.Args[0]]
	if b.Kind == isa.TLOAD {
		to := b.outputs[0]
		to.note = &layout{order: isa.ND}
		t.add(b.globalCells(base, len(to.bytes)), to.cells(0, len(to.bytes)))
	} else {
		from := b.inputs[0]
		t.add(from.cells(0, len(from.bytes)), b.globalCells(base, len(from.bytes)))
	}
	t.run(v)
}

func (b *block) gatherOrScatter(v *verdict) {
	data, offsets := b.inputs[0], b.inputs[len(b.inputs)-1]
	if b.Kind == isa.MGATHER {
		data = b.outputs[0]
	}
	e, count := b.Data.Type.Size(), b.bounds[0]*b.bounds[1]
	width := e * len(offsets.bytes) / len(data.bytes)
	v.when(width != 2 && width != 4 && width != 8 || count*e > len(data.bytes), fault.TileShape)
	if v.rule != 0 {
		return
	}
	var t transfer
	for n := range count {
		inMemory := b.globalCells(b.ggprs[b.Args[0]]+offsets.element(n*width, width, v), e)
		if b.Kind == isa.MGATHER {
			t.add(inMemory, data.cells(n*e, e))
		} else {
			t.add(data.cells(n*e, e), inMemory)
		}
	}
	t.run(v)
}
