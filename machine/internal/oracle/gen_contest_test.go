package oracle

import (
	"example.com/lxsh/machine/isa"
)

// contest writes a program of one short block that is all about races: each group
// has a stretch of one area, and now and then reaches a little past it.
func (g *generator) contest() string {
	g.begin()
	g.slipRate = 0
	const groups, margin = 3, 128
	bounds := [3]int{oneOf(g.dice, 64, 64, 1+g.IntN(64)), groups, 1}
	h := &isa.Header{Kind: oneOf(g.dice, isa.VPAR, isa.MPAR), Body: &isa.Body{Name: g.newLabel()}}
	h.Bounds = [3]isa.Value{g.bound(bounds[0]), g.bound(groups), g.bound(1)}
	h.Args, h.Results = []isa.GGPR{outputPointer, firstValue, firstValue + 1, firstValue + 2, firstValue + 3}, []isa.GGPR{firstResult}
	b := &body{generator: g, header: h, bounds: bounds}
	c := contested{body: b, area: g.globalAreas()[1], size: g.size(), stride: oneOf(g.dice, 1, 1, 1, 2), falling: g.chance(50)}
	if h.Kind == isa.VPAR {
		h.Outputs = []isa.TileOut{g.output(max(512*c.size, 1024))}
		c.area = &area{base: reg(isa.OutputTile, 0, isa.UD)}
	}
	c.start = margin + oneOf(g.dice, 0, 0, c.size*g.IntN(16), g.IntN(64))
	b.line("%s:", h.Body.Name)
	for range 1 + g.IntN(4) {
		g.choose(choice{6, func() {}}, choice{1, b.narrow}, choice{2, b.setMask}, choice{3, b.restoreMask}, choice{2, c.someGroups})
		c.access()
	}
	b.digest()
	g.bodies.WriteString(b.text.String())
	g.writeHeader(h)
	return g.end()
}

// contested is the layout of a contest's area.
type contested struct {
	*body
	area                *area
	start, size, stride int  // the stride between lanes is in elements
	falling             bool // later groups lie lower
	stored              bool
}

func (c *contested) someGroups() {
	c.do(oneOf(c.dice, "v.cmp.eqi", "v.cmp.nei"), isa.P, isa.UD, c.IntN(c.bounds[1]), reg(isa.LC, 1, isa.UH))
}

func (c *contested) access() {
	global := c.header.Kind == isa.MPAR
	loads := weightIf(global || c.stored || c.unwrittenIgnored(), 1)
	class := oneOf(c.dice, []isa.Class{isa.Store, isa.Store, isa.Load, isa.Load}[:2+2*loads]...)
	if global && c.size >= 4 && c.start%c.size == 0 && c.chance(30) {
		class = isa.Atomic
	}
	op := c.draw(func(op *isa.Op) bool { return op.Class == class && op.Form == isa.Vector && op.Size == c.size })
	in := &isa.Instruction{Op: op}
	if op.Dest != isa.NoDest {
		in.Dest = isa.Dest{Reg: isa.Reg{File: c.vectorQueue()}, Size: c.size}
	}
	c.address(in, c.target(op))
	c.operands(in, sized(isa.IntegerTypes, c.size), true)
	c.emit(in, isa.UD)
	c.stored = true
}

func (c *contested) target(op *isa.Op) target {
	t := target{area: c.area, offset: c.start, shift: log2(c.size)}
	if c.chance(35) {
		t.offset += oneOf(c.dice, 1, -1) * oneOf(c.dice, 1, c.size, c.size, c.size*c.stride, c.size*c.IntN(16))
	}
	group, pitch := reg(isa.LC, 1, isa.UH), c.bounds[0]
	if c.chance(15) { // the groups' ends overlap
		pitch--
	}
	if c.falling {
		group = c.do("v.sub", isa.T, isa.UD, 0, c.do("addi", isa.T, isa.UD, c.bounds[1]-1, zero()), group)
	}
	t.index = c.do("l.mul", isa.T, isa.UD, 0, c.do("addi", isa.U, isa.UD, pitch, zero()), group)
	if t.contiguous = c.stride == 1 && op.Addressing != isa.BaseOnly && c.chance(60); t.contiguous {
		return t
	}
	t.index, t.shift = c.do("v.add", c.vectorQueue(), isa.UW, 0, t.index, reg(isa.LC, 0, isa.UH)), t.shift+log2(c.stride)
	if c.chance(30) { // the same lanes, as a list
		t.index = c.do("v.ori", c.vectorQueue(), isa.UW, 0, t.index)
	}
	return t
}
