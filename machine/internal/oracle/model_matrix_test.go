package oracle

import (
	"math"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// accumulator is what ACC holds.
type accumulator struct {
	rows, cols int
	as         *isa.ElementType
	values     []uint32 // values is row-major.
}

func named(name string) *isa.ElementType { return isa.ParseElementType(name) }

func among(t *isa.ElementType, names string) bool {
	return slices.Contains(strings.Fields(names), t.HeaderName)
}

const (
	floatOperands   = "FP64 FP32 TF32 HF32 FP16 BF16 HiF8 E4M3 E5M2 E3M2 E2M3 E2M1x2 E1M2x2 HiF4x2"
	integerOperands = "S64 S32 S16 S8 S4x2 U64 U32 U16 U8 U4x2"
	scaledOperands  = "E4M3 E5M2 E2M1x2 E1M2x2 FP16 BF16"
)

// multiplyForm is what the name of a multiply says.
type multiplyForm struct{ scaled, biased, accumulates, oneRow bool }

func formOf(kind isa.BlockKind) multiplyForm {
	has := func(part string) bool { return strings.Contains(kind.String(), part) }
	return multiplyForm{has("MX"), has(".BIAS"), has(".ACC"), has("GEMV")}
}

// needsScale reports whether an operand of an MX multiply has scales.
func needsScale(t *isa.ElementType) bool { return !among(t, "FP16 BF16") }

// accumulatorType returns the type of the product of two types, or nil if they cannot be multiplied.
func accumulatorType(a, b *isa.ElementType, scaled bool) *isa.ElementType {
	both := func(names string) bool { return among(a, names) && among(b, names) }
	switch {
	case scaled && !both(scaledOperands):
		return nil
	case both(floatOperands):
		return named("fp32")
	case !both(integerOperands):
		return nil
	case a.Signed || b.Signed:
		return named("s32")
	}
	return named("u32")
}

// operand is an input tile of a multiply.
type operand struct {
	*tile
	layout
	as *isa.ElementType
}

// operand lays a matrix over a tile. The order ND stands for a plain row.
func (b *block) operand(t *tile, order isa.Order, as *isa.ElementType, rows, cols int, v *verdict) *operand {
	if order == isa.ND {
		l := layout{order: isa.ND, rows: 1, cols: len(t.bytes) / as.Size(), element: as.Size(), c: 1}
		v.when(l.contradicts(t.note), fault.TileLayout)
		v.when(cols > l.cols, fault.TileShape)
		return &operand{t, l, as}
	}
	l := layoutOf(order, as, len(t.bytes), layoutOf(order, as, 0, 0).paddedCols(cols))
	if t.note != nil {
		noted := layoutOf(order, as, len(t.bytes), t.note.cols)
		v.when(noted.contradicts(t.note), fault.TileLayout)
		if !noted.contradicts(t.note) {
			l = noted
		}
	}
	v.when(!l.holds(rows, cols), fault.TileShape)
	return &operand{t, l, as}
}

func (o *operand) at(i, j int, v *verdict) uint64 {
	return o.tile.element(o.offset(i, j), o.layout.element, v)
}

// value returns value k of an element's line as 32 bits. Scale is nil, or gives its E8M0 scale.
func (o *operand) value(element uint64, k int, scale func() uint64) uint32 {
	bits := element >> (k % o.as.Count * o.as.Bits) << (64 - o.as.Bits)
	switch {
	case o.as.Signed:
		return uint32(int64(bits) >> (64 - o.as.Bits))
	case o.as.Format == nil:
		return uint32(bits >> (64 - o.as.Bits))
	}
	x := floats.FP32.Convert(new(floats.Env), o.as.Format, bits>>(64-o.as.Bits))
	if scale == nil {
		return uint32(x)
	}
	factor := math.NaN()
	if s := scale(); s != 255 {
		factor = math.Ldexp(1, int(s)-127)
	}
	return uint32(floats.FP32.FromFloat64(new(floats.Env), floats.FP32.Float64(x)*factor))
}

func (b *block) multiply(v *verdict) {
	form, typeA, typeB := formOf(b.Kind), b.Data.Type, b.Data.Second
	m, n, depth := b.bounds[0], b.bounds[1], b.bounds[2]*typeA.Count
	result := &accumulator{rows: m, cols: n, as: accumulatorType(typeA, typeB, form.scaled)}
	v.when(result.as == nil, fault.MatrixType)
	v.when(form.accumulates && b.acc == nil, fault.AccEmpty)
	if v.rule != 0 {
		return
	}
	v.when(form.accumulates && (b.acc.rows != m || b.acc.cols != n || b.acc.as.Format != result.as.Format), fault.AccMismatch)
	v.when(uint64(4*m*n) > b.value(b.AccSize), fault.AccSize)
	v.when(form.oneRow && m != 1 || form.scaled && depth%64 != 0 || depth%typeB.Count != 0, fault.TileShape)

	tiles, orderA, orderScaleA := b.inputs, isa.NZ, isa.ZZ
	if form.oneRow {
		orderA, orderScaleA = isa.ND, isa.ND
	}
	var bias, scaleA, scaleB *operand
	if form.biased {
		bias, tiles = b.operand(tiles[len(tiles)-1], isa.ND, result.as, 1, n, v), tiles[:len(tiles)-1]
	}
	hasScaleA := form.scaled && (needsScale(typeA) || len(tiles) == 4)
	left := b.operand(tiles[0], orderA, typeA, m, b.bounds[2], v)
	right := b.operand(tiles[1+weightIf(hasScaleA, 1)], isa.ZN, typeB, depth/typeB.Count, n, v)
	if form.scaled && needsScale(typeA) {
		scaleA = b.operand(tiles[1], orderScaleA, named("e8m0"), m, depth/32, v)
	}
	if form.scaled && needsScale(typeB) {
		scaleB = b.operand(tiles[len(tiles)-1], isa.NN, named("e8m0"), depth/32, n, v)
	}
	if v.rule != 0 {
		return
	}

	scale := func(o *operand, i, j int) func() uint64 {
		if o == nil {
			return nil
		}
		return func() uint64 { return o.at(i, j, v) }
	}
	rows, columns := make([][]uint32, m), make([][]uint32, n)
	for k := range depth {
		for i := range rows {
			rows[i] = append(rows[i], left.value(left.at(i, k/typeA.Count, v), k, scale(scaleA, i, k/32)))
		}
		for j := range columns {
			columns[j] = append(columns[j], right.value(right.at(k/typeB.Count, j, v), k, scale(scaleB, k/32, j)))
		}
	}
	start := make([]uint32, n)
	for j := range start {
		if bias != nil {
			start[j] = uint32(bias.at(0, j, v))
		}
	}
	for i, row := range rows {
		if form.accumulates {
			start = b.acc.values[i*n:][:n]
		}
		for j, column := range columns {
			result.values = append(result.values, dot(result.as, start[j], row, column))
		}
	}
	b.newACC = result
}

// dot adds the products to x, one after another.
func dot(as *isa.ElementType, x uint32, row, column []uint32) uint32 {
	for k := range row {
		if as.Format == nil {
			x += row[k] * column[k]
		} else {
			x = uint32(floats.FP32.MulAdd(new(floats.Env), uint64(row[k]), uint64(column[k]), uint64(x)))
		}
	}
	if as.Format != nil { // A NaN is the default one even where there was nothing to add.
		x = uint32(floats.FP32.Convert(new(floats.Env), floats.FP32, uint64(x)))
	}
	return x
}

// convertAccumulator runs ACCCVT.
func (b *block) convertAccumulator(v *verdict) {
	d, acc := b.Data, b.acc
	v.when(!among(d.Type, "FP32 S32 U32") || d.Second.Packed(), fault.MatrixType)
	v.when(acc == nil, fault.AccEmpty)
	if v.rule != 0 {
		return
	}
	rows, cols := b.bounds[0], b.bounds[1]
	if d.AllRows {
		rows = acc.rows
	}
	if d.AllColumns {
		cols = acc.cols
	}
	v.when(d.Type.Format != acc.as.Format || rows > acc.rows || cols > acc.cols, fault.AccMismatch)

	out, l := b.outputs[0], layoutOf(d.Layout.To, d.Second, 0, 0)
	if d.Layout.Norm() {
		l.order = isa.NZ
	}
	if d.Layout.Norm() && !d.Layout.Canon {
		l.c = 16
	}
	l.cols = cols
	if l.order.Fractal() {
		l.cols = l.paddedCols(cols)
	}
	l.rows = len(out.bytes) / (max(l.cols, 1) * l.element)
	hasMaxima := len(b.outputs) == 2 && !l.order.Fractal()
	v.when(!l.holds(rows, cols) || hasMaxima && rows*l.element > len(b.outputs[1].bytes), fault.TileShape)
	if v.rule != 0 {
		return
	}

	b.pad(out, d.Second)
	out.note, b.newACC = &l, nil
	if hasMaxima && cols > 0 {
		b.outputs[1].note = &layout{order: isa.ND}
	}
	for i := range rows {
		var largest uint64
		for j := range cols {
			x := b.scaled(uint64(acc.values[i*acc.cols+j]))
			out.setElement(l.offset(i, j), l.element, b.convert(d.Type, d.Second, x))
			if j == 0 {
				largest = x
			}
			largest = larger(d.Type, largest, x)
		}
		if hasMaxima && cols > 0 {
			b.outputs[1].setElement(i*l.element, l.element, b.convert(d.Type, d.Second, largest))
		}
	}
}

// scaled multiplies an element of ACC by the header's scale, if it has one.
func (b *block) scaled(x uint64) uint64 {
	switch {
	case len(b.Args) == 0:
		return x
	case b.Data.Type.Format == nil:
		return uint64(uint32(x * b.ggprs[b.Args[0]]))
	}
	return floats.FP32.Mul(new(floats.Env), x, b.ggprs[b.Args[0]])
}

func larger(as *isa.ElementType, x, y uint64) uint64 {
	switch {
	case as.Format != nil:
		return as.Format.Max(new(floats.Env), x, y)
	case as.Signed:
		return uint64(uint32(max(int32(x), int32(y))))
	}
	return max(x, y)
}
