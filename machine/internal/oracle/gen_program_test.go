package oracle

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// What the GGPRs of a generated program are for.
const (
	inputPointer isa.GGPR = iota + 2
	outputPointer
	atomicPointer
	fifoPointer
	firstValue // the first of valueCount
	maskValue  = firstValue
	valueCount = 4

	firstResult  isa.GGPR = 12 // the first of four
	scalePointer isa.GGPR = 17
	rowStride    isa.GGPR = 18 // It is so short that any small matrix fits a stretch.
	loopCounter  isa.GGPR = 19
	boundValue   isa.GGPR = 20
	sizeValue    isa.GGPR = 21
	strideValue  isa.GGPR = 22
	movePointer  isa.GGPR = 23
)

// firstHeader is a label outside every body.
const firstHeader = ".start"

// knownTile is what the generator knows of a tile in a queue.
type knownTile struct {
	size, solid int
	as          isa.Type
	released    bool
}

// generator writes programs for a model in its present state.
type generator struct {
	*dice
	model     *model
	ops       []*isa.Op
	contents  map[*tile]isa.Type // of the tiles that the host made
	inputAs   isa.Type           // the data at inputPointer
	prologue  string             // starts every body
	encodable bool               // Choices that have no encoding are avoided.
	timeless  bool               // no body reads the timer

	// The rest is about the program being written.
	tiles           [4][]*knownTile
	headers, bodies strings.Builder
	labels          int
	racy, sloppy    bool // its groups may overlap; its addresses and bridges may be wrong
}

func (g *generator) ignores(r fault.Rule) bool { return g.model.config.Ignore.Has(r) }

func (g *generator) racesIgnored() bool {
	return g.model.config.Ignore.Has(fault.WriteWriteRace) && g.model.config.Ignore.Has(fault.ReadWriteRace)
}

func (g *generator) unwrittenIgnored() bool {
	return g.model.config.Ignore.Has(fault.UninitializedRead)
}

func (g *generator) newLabel() string {
	g.labels++
	return fmt.Sprintf(".L%d", g.labels)
}

// begin starts a program.
func (g *generator) begin() {
	g.slipRate, g.racy, g.sloppy = 0, g.chance(20), g.chance(12)
	if g.chance(25) {
		g.slipRate = oneOf(g.dice, 0.003, 0.01, 0.03)
	}
	g.headers.Reset()
	g.bodies.Reset()
	g.headers.WriteString(firstHeader + ":\n")
	for q, queue := range g.model.tiles {
		g.tiles[q] = nil
		for _, t := range queue {
			solid := slices.IndexFunc(t.bytes, func(c cell) bool { return !c.written })
			if solid < 0 {
				solid = len(t.bytes)
			}
			g.tiles[q] = append(g.tiles[q], &knownTile{len(t.bytes), solid, g.contents[t], t.released})
		}
	}
}

func (g *generator) end() string {
	return g.headers.String() + "\tC.BSTART\n\tBSTOP\n" + g.bodies.String()
}

// program writes a few blocks of any kind.
func (g *generator) program() string {
	g.begin()
	for range 1 + g.IntN(3) {
		g.choose(choice{28, g.anyBlock}, choice{8, g.scalarBlock}, choice{4, g.tileMove}, choice{2, g.blockLoop}, choice{2, g.badHeader})
	}
	return g.end()
}

// wholeProgram writes a few blocks of the kinds that compiled programs have
// around their vector blocks.
func (g *generator) wholeProgram() string {
	g.begin()
	g.sloppy = g.chance(35)
	for range 1 + g.IntN(2) {
		g.choose(choice{8, g.multiplies}, choice{4, g.fractalTour}, choice{1, g.wholeMove}, choice{2, g.gatherAndScatter},
			choice{4, g.call}, choice{2, g.copyOrFill}, choice{2, g.systemCall}, choice{1, g.tileMove}, choice{3, g.scalarBlock})
	}
	return g.end()
}

// require gives an instruction of each body a requirement, as the kernel builder would.
func (g *generator) require(p *isa.Program) {
	for _, b := range p.Bodies {
		condition := reg(oneOf(g.dice, isa.LC, isa.LB), g.IntN(3), oneOf(g.dice, isa.UB, isa.UH))
		b.Instructions[g.IntN(len(b.Instructions))].Probes = []isa.Probe{{Kind: isa.RequireProbe, Condition: condition}}
	}
}

// launch writes a program of one block with a legal header.
func (g *generator) launch(kind isa.BlockKind, bounds [3]int) string {
	g.begin()
	g.writeHeader(g.block(kind, bounds))
	return g.headers.String() + "\tBSTOP\n" + g.bodies.String()
}

func (g *generator) kind() isa.BlockKind {
	if g.racy {
		return oneOf(g.dice, isa.VPAR, isa.MPAR)
	}
	return oneOf(g.dice, isa.VPAR, isa.VSEQ, isa.MPAR, isa.MSEQ)
}

func (g *generator) bounds() [3]int {
	if g.racy {
		return oneOf(g.dice, [3]int{128, 1, 1}, [3]int{64, 3, 1}, [3]int{65 + g.IntN(100), 1, 1}, [3]int{1 + g.IntN(40), 2, 2})
	}
	if g.chance(2) {
		return oneOf(g.dice, [3]int{0, 2, 1}, [3]int{64, 1, 0})
	}
	return oneOf(g.dice,
		[3]int{64, 1, 1}, [3]int{128, 1, 1}, [3]int{64, 2, 1}, [3]int{1 + g.IntN(64), 1, 1}, [3]int{65 + g.IntN(100), 1, 1},
		[3]int{1 + g.IntN(100), 2, 1}, [3]int{1 + g.IntN(40), 1 + g.IntN(3), 1 + g.IntN(2)}, [3]int{oneOf(g.dice, 1, 32, 63, 65, 96), 1, 2},
		oneOf(g.dice, [3]int{257 + g.IntN(64), 1, 1}, [3]int{3, 5, 2}, [3]int{16, 4, 1}, [3]int{64, 1, 1}))
}

func (g *generator) anyBlock() {
	h := g.block(g.kind(), g.bounds())
	g.writeHeader(h)
	if g.chance(8) && !slices.ContainsFunc(h.Inputs, func(r isa.TileRef) bool { return !r.Reuse }) { // the same body under another header
		h.Kind, h.DR, h.VS8 = oneOf(g.dice, h.Kind, g.kind()), g.chance(30), h.VS8 && g.chance(50)
		g.writeHeader(h)
	}
}

// writeHeader adds a header to the program, and does to the known tiles what its block will.
func (g *generator) writeHeader(h *isa.Header) {
	text := h.String()
	if g.chance(25) || h.Data.Whole {
		text = strings.Join(h.Split(), "\n")
	}
	fmt.Fprintf(&g.headers, "\t%s\n", strings.ReplaceAll(text, "\n", "\n\t"))
	for _, r := range h.Inputs {
		if t := g.known(r); t != nil && !r.Reuse {
			t.released = true
		}
	}
	for _, o := range h.Outputs {
		t := &knownTile{size: int(g.model.value(o.Size)), as: g.inputAs}
		if h.Data.Pad != isa.PadNull && h.Kind == isa.TLOAD {
			t.solid = t.size
		}
		if !isStack(o) {
			g.tiles[o.Queue] = pushed(g.tiles[o.Queue], t, isa.TileQueueDepth)
		}
	}
}

func (g *generator) known(r isa.TileRef) *knownTile {
	if queue := g.tiles[r.Queue]; r.Depth <= len(queue) {
		return queue[r.Depth-1]
	}
	return nil
}

// inputs picks up to n tiles that fit.
func (g *generator) inputs(n int, fits func(*knownTile) bool) (refs []isa.TileRef) {
	for q, queue := range g.tiles {
		for i, t := range queue {
			if !t.released && fits(t) {
				refs = append(refs, isa.TileRef{Queue: isa.TileQueue(q), Depth: i + 1, Reuse: g.chance(92)})
			}
		}
	}
	g.Shuffle(len(refs), func(i, j int) { refs[i], refs[j] = refs[j], refs[i] })
	return refs[:min(n, len(refs))]
}

func (g *generator) output(size int) isa.TileOut {
	o := isa.TileOut{Queue: isa.TileQueue(g.IntN(4)), Size: isa.Value{Imm: int64(size)}}
	if uint64(size) == g.model.ggprs[sizeValue] && !g.encodable {
		o.Size = isa.Value{Reg: sizeValue}
	}
	return o
}

func (g *generator) bound(n int) isa.Value {
	if rest := int64(n) - int64(g.model.ggprs[boundValue]); rest >= 0 && g.chance(20) {
		return isa.Value{Reg: boundValue, Imm: rest}
	}
	return isa.Value{Imm: int64(n)}
}

func (g *generator) globalAreas() []*area {
	global := func(r isa.GGPR) isa.Operand { return reg(isa.Global, int(r), isa.UD) }
	return []*area{
		{base: global(inputPointer), size: inputBytes, solid: inputBytes, as: g.inputAs},
		{base: global(outputPointer), size: outputBytes, solid: outputBytes, writable: true},
		{base: global(atomicPointer), size: atomicBytes, solid: atomicBytes, writable: true, atomics: true},
	}
}

// block writes a body, and returns a header for it.
func (g *generator) block(kind isa.BlockKind, bounds [3]int) *isa.Header {
	h := &isa.Header{Kind: kind, DR: g.chance(30), VS8: g.chance(20), Body: &isa.Body{Name: g.newLabel()}}
	b := &body{generator: g, header: h, bounds: bounds, areas: g.globalAreas()}
	for i, n := range bounds {
		h.Bounds[i] = g.bound(n)
	}
	for _, i := range g.Perm(int(firstValue + valueCount - inputPointer)) {
		h.Args = append(h.Args, inputPointer+isa.GGPR(i))
	}
	for _, i := range g.Perm(4)[:oneOf(g.dice, 0, 1, 2, 3, 4, 4)] {
		h.Results = append(h.Results, firstResult+isa.GGPR(i))
	}
	h.Inputs = g.inputs(oneOf(g.dice, 0, 2, 3, 4, 8), func(t *knownTile) bool { return t.solid > 0 || g.chance(30) })
	for i, r := range h.Inputs {
		t := g.known(r)
		b.areas = append(b.areas, &area{base: reg(isa.InputTile, i, isa.UD), size: t.size, solid: t.solid, as: t.as})
	}
	if g.ignores(fault.InputGGPRRepeated) && len(h.Args) > 0 {
		h.Args = slices.Insert(h.Args, g.IntN(len(h.Args)), oneOf(g.dice, h.Args...))
	}
	count, stack := oneOf(g.dice, 0, 1, 1, 2, 2, 4), g.chance(25)
	for i := range count {
		size := max(256, min(1<<log2(max(b.iterations(), 1)*oneOf(g.dice, 4, 16, 32, 64)), 256<<10))
		o, base := g.output(size), reg(isa.OutputTile, i, isa.UD)
		if stack && (i == 1 || count == 1) {
			size = oneOf(g.dice, 256, 1024)
			o, base = isa.TileOut{Queue: isa.QueueS, Size: isa.Value{Imm: int64(size)}}, reg(isa.Stack, 0, isa.UD)
		}
		h.Outputs, b.areas = append(h.Outputs, o), append(b.areas, &area{base: base, size: size, writable: true})
	}
	if stack && count > 1 && g.ignores(fault.StackPosition) {
		h.Outputs = slices.Insert(slices.Delete(slices.Clone(h.Outputs), 1, 2), g.IntN(count), h.Outputs[1])
	}
	b.kernel()
	g.bodies.WriteString(b.text.String())
	return h
}

func (g *generator) scalarBlock() {
	kind := oneOf(g.dice, isa.STD, isa.FP, isa.FP, isa.SYS)
	b := &body{generator: g, header: &isa.Header{Kind: kind, Body: &isa.Body{Name: g.newLabel()}}, bounds: [3]int{1, 1, 1}, areas: g.globalAreas()}
	opening := "BSTART." + kind.String()
	if kind == isa.STD {
		opening = oneOf(g.dice, opening, "C.BSTART", "BSTART FALL")
	}
	b.line("\t%s", opening)
	b.statements(g.IntN(40))
	b.line("%s:", b.header.Body.Name) // setret takes the address of what follows the block.
	g.headers.WriteString(b.text.String())
}

// blockLoop jumps over one block, or repeats one.
func (g *generator) blockLoop() {
	label := g.newLabel()
	if g.chance(30) {
		fmt.Fprintf(&g.headers, "\tBSTART.STD DIRECT, %s\n\tBSTART\n\taddi zero, 1, ->%v\n%s:\n\tBSTART\n", label, inputPointer, label)
		return
	}
	fmt.Fprintf(&g.headers, "\tBSTART\n\taddi zero, %d, ->%v\n%s:\n", 1+g.IntN(3), loopCounter, label)
	g.scalarBlock()
	fmt.Fprintf(&g.headers, "\tBSTART.STD COND, %s\n\tsubi %[2]v, 1, ->%[2]v\n\tsetc.nei %[2]v, 0\n", label, loopCounter)
}

// badHeader writes a header that breaks a rule or two.
func (g *generator) badHeader() {
	h := &isa.Header{Kind: g.kind(), Bounds: [3]isa.Value{{Imm: 1}, {Imm: 1}, {Imm: 1}}, Body: &isa.Body{Name: g.newLabel()}}
	fmt.Fprintf(&g.bodies, "%s:\n\tbstop\n", h.Body.Name)
	ggprs := func(first, n int) (list []isa.GGPR) {
		for i := range n {
			list = append(list, isa.GGPR(first+i))
		}
		return list
	}
	stack := isa.TileOut{Queue: isa.QueueS, Size: isa.Value{Imm: 256 << 10}}
	anyTile := isa.TileRef{Queue: isa.TileQueue(g.IntN(4)), Depth: oneOf(g.dice, 1, 2, 16)}
	for range 1 + g.IntN(2) {
		oneOf(g.dice,
			func() { h.Inputs = slices.Repeat([]isa.TileRef{anyTile}, 9) },
			func() { h.Outputs = slices.Repeat([]isa.TileOut{g.output(256)}, 5) },
			func() { h.Args = ggprs(1, 13) },
			func() { h.Results = ggprs(10, 5) },
			func() { h.Args = []isa.GGPR{3, 4, 3} },
			func() { h.Results = []isa.GGPR{5, 5} },
			func() { h.Bounds[g.IntN(3)] = isa.Value{Reg: oneOf(g.dice, inputPointer, 0), Imm: 65536} },
			func() { h.Outputs = []isa.TileOut{{Size: isa.Value{Reg: oneOf(g.dice, boundValue, inputPointer)}}} },
			func() { h.Outputs, h.Bounds[0] = []isa.TileOut{stack}, isa.Value{Imm: 129} },
			func() { h.Outputs, h.BadLast = append(h.Outputs, g.output(256)), true },
			func() { h.Args, h.Results = append(h.Args, 22), append(h.Results, 22) },
			func() { h.Outputs = []isa.TileOut{stack, g.output(256)} },
			func() { h.Outputs = []isa.TileOut{g.output(16 << g.IntN(4))} },
			func() { h.Inputs = append(h.Inputs, anyTile) },
			func() { h.Inputs = append(h.Inputs, isa.TileRef{Depth: isa.TileQueueDepth}) },
			func() { h.Bounds = [3]isa.Value{{Imm: 65535}, {Imm: 65535}, {Imm: 9}} },
		)()
	}
	g.writeHeader(h)
	if len(h.Inputs) > 0 {
		g.writeHeader(h) // its input is released by now
	}
}
