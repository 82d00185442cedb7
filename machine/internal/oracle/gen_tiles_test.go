package oracle

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// This file writes the blocks that move, convert and multiply tiles.

func (g *generator) order() isa.Order {
	return oneOf(g.dice, isa.ND, isa.DN, isa.NZ, isa.ZN, isa.ZZ, isa.NN)
}

func (g *generator) elementType() *isa.ElementType { return oneOf(g.dice, isa.HeaderTypes()...) }

func (g *generator) unpackedType() *isa.ElementType {
	for {
		if t := g.elementType(); !t.Packed() || g.slip() {
			return t
		}
	}
}

// layoutBetween returns the layout from one order to another, which is NORM if they are the same.
func layoutBetween(from, to isa.Order) isa.Layout {
	if from == to {
		return isa.Layout{}
	}
	return isa.Layout{From: from, To: to}
}

func (g *generator) padFor(t *isa.ElementType) isa.Pad {
	pad := isa.Pad(g.IntN(4))
	if _, ok := t.PadValue(pad); !ok {
		return isa.PadZero
	}
	return pad
}

func (g *generator) rounding(d *isa.DataAttributes) {
	d.Round, d.Sat = isa.Rounding(weightIf(g.chance(60), g.IntN(int(isa.RHB)))), g.chance(30)
}

func (g *generator) shape(h *isa.Header, bounds ...int) {
	h.Bounds = [3]isa.Value{{Imm: 1}, {Imm: 1}, {Imm: 1}}
	for i, n := range bounds {
		h.Bounds[i] = g.bound(n)
	}
}

// memoryArgs returns a base, and perhaps a stride.
func (g *generator) memoryArgs() []isa.GGPR {
	return []isa.GGPR{oneOf(g.dice, outputPointer, outputPointer, inputPointer, movePointer), strideValue}[:1+g.IntN(2)]
}

// tileMove moves any tiles that are there, with little care for their layout.
func (g *generator) tileMove() {
	h := &isa.Header{Kind: oneOf(g.dice, isa.TLOAD, isa.TSTORE, isa.TMOV)}
	from, to := oneOf(g.dice, isa.ND, isa.DN), oneOf(g.dice, isa.ND, isa.DN)
	h.Data = isa.DataAttributes{Layout: layoutBetween(from, to), Type: g.elementType()}
	count, size := oneOf(g.dice, 1, 1, 2, 4, 8), oneOf(g.dice, 256, 512)
	if h.Kind == isa.TMOV {
		count = 1
	}
	if h.Kind != isa.TLOAD {
		size = oneOf(g.dice, 256, 512, 1024, 4096)
		h.Inputs = g.inputs(count, func(t *knownTile) bool {
			return t.size == size && (t.solid == size || h.Kind == isa.TMOV || g.unwrittenIgnored() || g.sloppy) || g.slip()
		})
		count = len(h.Inputs)
		if count == 0 {
			h.Kind, count = isa.TLOAD, 1
		}
	}
	if h.Kind != isa.TSTORE {
		h.Data.Pad = g.padFor(h.Data.Type)
		for range count {
			h.Outputs = append(h.Outputs, g.output(size<<weightIf(h.Kind == isa.TMOV && g.chance(20), 1)))
		}
	}
	cols := count * oneOf(g.dice, 1, 2, 4, 8, 1+g.IntN(8))
	rows := count * size / (cols * h.Data.Type.Size())
	shape := []int{int(g.between(0, int64(cols))), int(g.between(0, int64(min(rows, 24)))), cols}
	if g.chance(8) {
		shape[g.IntN(3)] = oneOf(g.dice, 0, cols+1, rows+1)
	}
	g.shape(h, shape...)
	if h.Kind != isa.TMOV {
		h.Args = g.memoryArgs()
	}
	g.writeHeader(h)
}

// roomFor returns the columns and the size of the smallest tile that holds a matrix in an order.
func roomFor(order isa.Order, t *isa.ElementType, rows, cols int) (paddedCols, size int) {
	l := layoutOf(order, t, 0, 0)
	paddedRows, _ := l.fractal()
	for paddedRows < rows {
		paddedRows *= 2
	}
	paddedCols = l.paddedCols(cols)
	return paddedCols, max(paddedRows*paddedCols*t.Size(), 256)
}

// loadMatrix loads a matrix into a new tile of the queue T.
func (g *generator) loadMatrix(order isa.Order, t *isa.ElementType, rows, cols int, base isa.GGPR) {
	if g.sloppy && g.chance(10) {
		g.choose(choice{1, func() { order = g.order() }}, choice{1, func() { rows /= 2 }}, choice{1, func() { t = g.elementType() }})
	}
	paddedCols, size := roomFor(order, t, rows, cols<<weightIf(order.Fractal() && g.chance(10), 1))
	from := oneOf(g.dice, isa.ND, isa.ND, isa.DN)
	h := &isa.Header{Kind: isa.TLOAD, Data: isa.DataAttributes{Type: t, Layout: layoutBetween(from, order)}}
	if g.chance(30) {
		h.Data.Pad = g.padFor(t)
	}
	// Rows overlap in memory, so that any matrix fits the stretch.
	h.Args, h.Outputs = []isa.GGPR{base, rowStride}, []isa.TileOut{{Size: isa.Value{Imm: int64(size)}}}
	g.shape(h, cols, rows, paddedCols)
	g.writeHeader(h)
}

func newest(depth int) isa.TileRef { return isa.TileRef{Queue: isa.QueueT, Depth: depth} }

// fractalTour loads a matrix into some tiles, takes a single one through other
// orders and types, and stores it.
func (g *generator) fractalTour() {
	order, t, count := g.order(), g.unpackedType(), oneOf(g.dice, 1, 1, 1, 2)
	rows, cols, paddedCols := int(g.between(0, 32)), int(g.between(0, 32)), 32*count
	size := func(t *isa.ElementType) isa.Value { return isa.Value{Imm: int64(32 * 32 * t.Size())} }
	step := func(kind isa.BlockKind, layout isa.Layout, result *isa.ElementType) *isa.Header {
		h := &isa.Header{Kind: kind, Data: isa.DataAttributes{Layout: layout, Type: t, Second: result}}
		if kind != isa.TSTORE {
			h.Data.Pad, h.Outputs = g.padFor(result), slices.Repeat([]isa.TileOut{{Size: size(result)}}, count)
		}
		for i := range weightIf(kind != isa.TLOAD, count) {
			h.Inputs = append(h.Inputs, newest(count-i))
		}
		if g.sloppy && g.chance(15) {
			paddedCols = oneOf(g.dice, 16, 64, 48)
		}
		g.shape(h, cols, rows, paddedCols)
		return h
	}
	inMemory := oneOf(g.dice, isa.ND, isa.ND, isa.DN)
	if inMemory == isa.DN {
		paddedCols = 32
	}
	load := step(isa.TLOAD, layoutBetween(inMemory, order), t)
	load.Args = []isa.GGPR{inputPointer, rowStride}
	g.writeHeader(load)
	for range weightIf(count == 1, g.IntN(3)) {
		next := g.order()
		g.choose(
			choice{3, func() { g.writeHeader(step(isa.TMOV, layoutBetween(order, next), t)) }},
			choice{3, func() {
				h := step(isa.TCVT, layoutBetween(order, next), g.unpackedType())
				g.rounding(&h.Data)
				g.writeHeader(h)
				t = h.Data.Second
			}},
			choice{1, func() {
				next = order
				g.writeHeader(&isa.Header{Kind: isa.TMOV, Data: isa.DataAttributes{Whole: true}, Bounds: [3]isa.Value{{Imm: 1}, {Imm: 1}, {Imm: 1}},
					Inputs: []isa.TileRef{newest(1)}, Outputs: []isa.TileOut{{Size: size(t)}}})
			}})
		order = next
	}
	if g.sloppy && g.chance(30) {
		order = g.order()
	}
	store := step(isa.TSTORE, layoutBetween(order, inMemory), t)
	store.Args = []isa.GGPR{outputPointer, oneOf(g.dice, rowStride, strideValue)}
	g.writeHeader(store)
}

// wholeMove loads a whole tile and stores it, as an older compiler does.
func (g *generator) wholeMove() {
	data := isa.DataAttributes{Type: g.elementType(), Whole: true}
	g.writeHeader(&isa.Header{Kind: isa.TLOAD, Data: data, Args: g.memoryArgs()[:1], Outputs: []isa.TileOut{{Size: isa.Value{Imm: 256 << g.IntN(5)}}}})
	g.writeHeader(&isa.Header{Kind: isa.TSTORE, Data: data, Args: g.memoryArgs()[:1], Inputs: []isa.TileRef{newest(1)}})
}

// gatherAndScatter has a vector block make offsets, gathers by them and scatters by them.
func (g *generator) gatherAndScatter() {
	t, width, label := g.elementType(), oneOf(g.dice, 2, 4, 8), g.newLabel()
	const room = 256
	filled := room - weightIf(g.sloppy, g.IntN(room))
	offsets := &isa.Header{Kind: isa.VPAR, Body: &isa.Body{Name: label}, Outputs: []isa.TileOut{{Size: isa.Value{Imm: int64(room * width)}}}}
	g.shape(offsets, filled)
	g.writeHeader(offsets)
	g.bodyf("%s:\n\tv.mul lc0.uh, lc0.uh, ->vt.w\n\tv.bxu vt#1.uw, %d, %d, ->vt.w\n\tv.s%s vt#1.uw, [to, lc0<<%d]\n",
		label, g.IntN(4), oneOf(g.dice, 6, 12, 12, 12, 12+weightIf(g.sloppy, 2)), isa.WidthName(width), log2(width))

	size := room * t.Size() << weightIf(g.sloppy && g.chance(30), 2)
	cols, rows, kept := int(g.between(0, 32)), int(g.between(0, 8+int64(weightIf(g.sloppy, 1)))), newest(1)
	kept.Reuse = true
	gather := &isa.Header{Kind: isa.MGATHER, Data: isa.DataAttributes{Type: t}, Args: g.memoryArgs()[:1],
		Inputs: []isa.TileRef{kept}, Outputs: []isa.TileOut{{Size: isa.Value{Imm: int64(size)}}}}
	g.shape(gather, cols, rows)
	g.writeHeader(gather)
	scatter := &isa.Header{Kind: isa.MSCATTER, Data: gather.Data, Args: g.memoryArgs()[:1], Inputs: []isa.TileRef{newest(1), newest(2)}}
	g.shape(scatter, cols+weightIf(g.sloppy, g.IntN(2)), rows)
	g.writeHeader(scatter)
}

// multiplyTypes picks the types of A and B.
func (g *generator) multiplyTypes(scaled bool) (a, b *isa.ElementType) {
	for {
		a, b = g.elementType(), g.elementType()
		if g.chance(50) {
			b = a
		}
		if accumulatorType(a, b, scaled) != nil || g.sloppy && g.chance(10) {
			return a, b
		}
	}
}

// multiplies loads operands and multiplies them a few times, and may empty ACC.
func (g *generator) multiplies() {
	m, n := int(g.between(0, 20)), int(g.between(0, 40))
	if g.chance(40) {
		m = 1
	}
	var accType *isa.ElementType
	for round := 0; round == 0 || round < 3 && g.chance(40); {
		kind := isa.TMATMUL + isa.BlockKind(g.IntN(12))
		form := formOf(kind)
		typeA, typeB := g.multiplyTypes(form.scaled)
		product := accumulatorType(typeA, typeB, form.scaled)
		continues := accType != nil && product != nil && product.Format == accType.Format
		if (form.accumulates && !continues || form.oneRow && m != 1) && !(g.sloppy && g.chance(20)) {
			continue
		}
		g.multiply(kind, typeA, typeB, m, n)
		accType = product
		round++
	}
	if accType != nil && g.chance(85) {
		g.convertAccumulator(accType, m, n)
	}
	if accType != nil && g.sloppy && g.chance(30) {
		g.convertAccumulator(accType, m, n)
	}
}

func (g *generator) multiply(kind isa.BlockKind, typeA, typeB *isa.ElementType, m, n int) {
	form, scales := formOf(kind), named("e8m0")
	depth := int(g.between(0, 20)) * max(typeA.Count, typeB.Count)
	if form.scaled {
		depth = 64 * oneOf(g.dice, 1, 1, 2)
	}
	depth += weightIf(g.sloppy && g.chance(15), typeA.Count)
	orderA, orderScaleA := isa.NZ, isa.ZZ
	if form.oneRow {
		orderA, orderScaleA = isa.ND, isa.ND
	}
	count, bothScales := 0, form.scaled && g.chance(30)
	load := func(order isa.Order, t *isa.ElementType, rows, cols int, base isa.GGPR) {
		g.loadMatrix(order, t, rows, cols, base)
		count++
	}
	load(orderA, typeA, m, depth/typeA.Count, inputPointer)
	if form.scaled && (needsScale(typeA) || bothScales) {
		load(orderScaleA, scales, m, depth/32, scalePointer)
	}
	load(isa.ZN, typeB, depth/typeB.Count, n, oneOf(g.dice, inputPointer, outputPointer))
	if form.scaled && (needsScale(typeB) || bothScales) {
		load(isa.NN, scales, depth/32, n, scalePointer)
	}
	if form.biased {
		load(isa.ND, named("u32"), 1, n, inputPointer)
	}
	_, accSize := roomFor(isa.ND, named("u32"), m, n)
	h := &isa.Header{Kind: kind, Data: isa.DataAttributes{Type: typeA, Second: typeB}}
	h.AccSize.Imm = int64(accSize >> weightIf(g.sloppy && g.chance(30), 2))
	for i := range count {
		h.Inputs = append(h.Inputs, newest(count-i))
	}
	g.shape(h, m, n, depth/typeA.Count)
	g.writeHeader(h)
}

func (g *generator) convertAccumulator(accType *isa.ElementType, m, n int) {
	if g.sloppy && g.chance(20) {
		accType = oneOf(g.dice, named("fp32"), named("s32"), named("u32"), named("fp16"))
	}
	result, order := oneOf(g.dice, accType, g.unpackedType()), g.order()
	h := &isa.Header{Kind: isa.ACCCVT, Data: isa.DataAttributes{Type: accType, Second: result, Layout: layoutBetween(isa.NZ, order)}}
	h.Data.Layout.Canon, h.Data.AllRows, h.Data.AllColumns = g.chance(50), g.chance(50), g.chance(50)
	g.rounding(&h.Data)
	if g.chance(30) {
		h.Data.Pad = g.padFor(result)
	}
	extra := int64(weightIf(g.sloppy, 1))
	g.shape(h, int(g.between(0, int64(m)+extra)), int(g.between(0, int64(n)+extra)))
	_, size := roomFor(order, result, m, max(n, 16))
	h.Outputs = []isa.TileOut{g.output(size >> weightIf(g.sloppy && size > 256, g.IntN(2))), g.output(256)}[:1+g.IntN(2)]
	if g.chance(40) {
		h.Args = []isa.GGPR{firstValue + isa.GGPR(g.IntN(valueCount))}
	}
	g.writeHeader(h)
}
