package oracle

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// matrix is the tiles on one side of a tile move.
type matrix struct {
	count, rows, cols, element int
	columnMajor, splitRows     bool
}

func (b *block) sourceColumnMajor() bool      { return b.Data.Layout.From == isa.DN }
func (b *block) destinationColumnMajor() bool { return b.Data.Layout.To == isa.DN }

func (b *block) memoryColumnMajor() bool {
	return b.Kind == isa.TLOAD && b.sourceColumnMajor() || b.Kind == isa.TSTORE && b.destinationColumnMajor()
}

func (b *block) matrix(count, size int, columnMajor bool) matrix {
	e, cols := b.Data.Type.Size(), b.bounds[2]
	return matrix{count, count * size / (cols * e), cols, e, columnMajor, b.memoryColumnMajor()}
}

// locate returns the tile that holds element (i, j), and its offset there.
func (x matrix) locate(i, j int) (k, offset int) {
	if x.splitRows {
		x.rows /= x.count
		k, i = i/x.rows, i%x.rows
	} else {
		x.cols /= x.count
		k, j = j/x.cols, j%x.cols
	}
	if x.columnMajor {
		return k, (j*x.rows + i) * x.element
	}
	return k, (i*x.cols + j) * x.element
}

func (b *block) badShape() bool {
	var inputs, outputs []int
	for _, r := range b.Inputs {
		if b.tileAt(r) == nil {
			inputs = nil // without a tile they have no shape
			break
		}
		inputs = append(inputs, len(b.tileAt(r).bytes))
	}
	for _, o := range b.Outputs {
		outputs = append(outputs, int(b.value(o.Size)))
	}
	return b.badSide(inputs) || b.badSide(outputs)
}

func (b *block) badSide(sizes []int) bool {
	if len(sizes) == 0 {
		return false
	}
	if b.bounds[2] == 0 || slices.Min(sizes) != slices.Max(sizes) {
		return true
	}
	x := b.matrix(len(sizes), sizes[0], false)
	split := x.cols
	if x.splitRows {
		split = x.rows
	}
	return b.bounds[0] > x.cols || b.bounds[1] > x.rows || split%x.count != 0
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

// eachValidByte visits byte n of each valid element, in rising i and then j.
func (b *block) eachValidByte(visit func(i, j, n int)) {
	for i := range b.bounds[1] {
		for j := range b.bounds[0] {
			for n := range b.Data.Type.Size() {
				visit(i, j, n)
			}
		}
	}
}

// tileByte finds byte n of element (i, j) in some tiles.
func (b *block) tileByte(tiles []*tile, columnMajor bool, i, j, n int) *cell {
	k, offset := b.matrix(len(tiles), len(tiles[0].bytes), columnMajor).locate(i, j)
	return &tiles[k].bytes[offset+n]
}

func (b *block) move() violation {
	source := func(i, j, n int) *cell {
		if b.Kind == isa.TLOAD {
			return b.globalByte(b.addressOf(i, j) + uint64(n))
		}
		return b.tileByte(b.inputs, b.sourceColumnMajor(), i, j, n)
	}
	destination := func(i, j, n int) *cell {
		if b.Kind == isa.TSTORE {
			return b.globalByte(b.addressOf(i, j) + uint64(n))
		}
		return b.tileByte(b.outputs, b.destinationColumnMajor(), i, j, n)
	}
	v := verdict{ignore: b.config.Ignore}
	b.eachValidByte(func(i, j, n int) {
		from, to := source(i, j, n), destination(i, j, n)
		v.when(from == nil, fault.UnmappedLoad)
		v.when(to == nil, fault.UnmappedStore)
		v.when(to != nil && to.readOnly, fault.ReadonlyStore)
		v.when(b.Kind == isa.TSTORE && !from.written, fault.UninitializedRead)
	})
	if v.rule != 0 {
		return violation{rule: v.rule, site: site{fault.None, fault.None, b.Line}}
	}
	b.pad()
	b.eachValidByte(func(i, j, n int) {
		from := source(i, j, n)
		*destination(i, j, n) = cell{value: from.value, written: from.written || b.Kind == isa.TSTORE}
	})
	return violation{}
}

func (b *block) pad() {
	if b.Data.Pad == isa.PadNull {
		return
	}
	bits, _ := b.Data.Type.PadValue(b.Data.Pad)
	for _, t := range b.outputs {
		for i := range t.bytes {
			t.bytes[i] = cell{value: byte(bits >> (i % b.Data.Type.Size() * 8)), written: true}
		}
	}
}
