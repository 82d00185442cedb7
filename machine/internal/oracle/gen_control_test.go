package oracle

import (
	"example.com/lxsh/machine/isa"
)

func (b *body) statements(n int) {
	for range n {
		b.statement()
	}
}

func (b *body) statement() {
	if isScalar(b.header.Kind) {
		b.choose(choice{10, b.anyArithmetic}, choice{3, b.load}, choice{3, b.store}, choice{1, b.systemAccess})
		return
	}
	memory, outermost := b.reachesMemory(), b.depth == 0
	b.choose(
		choice{36, b.anyArithmetic}, choice{14, b.floatArithmetic}, choice{4, b.packedArithmetic}, choice{6, b.linearArithmetic}, choice{8, b.reduction}, choice{5, b.shuffle},
		choice{weightIf(b.racy, 50), b.load}, choice{weightIf(b.racy, 30), b.store}, choice{weightIf(b.racy, 10), b.narrow},
		choice{weightIf(b.sloppy, 15), b.bridges}, choice{6, b.feed}, choice{12, b.load}, choice{20, b.store}, choice{5, b.bridges},
		choice{weightIf(memory || b.slip(), 8), b.atomic}, choice{weightIf(memory || b.slip(), 2), b.queueAccess},
		choice{2, b.systemAccess}, choice{3, b.clearFlags},
		choice{2, b.narrow}, choice{3, b.setMask}, choice{weightIf(b.masked, 12), b.restoreMask},
		choice{weightIf(b.depth < 2, 3), b.skip}, choice{weightIf(outermost, 1), b.countedLoop}, choice{weightIf(outermost, 1), b.divergentLoop},
		choice{weightIf(b.slip(), 50), func() { b.line("\t%s", oneOf(b.dice, "fence.i", "c.movi 1, ->t", "bstop", "<unknown>")) }})
}

// narrow turns lanes off with a compare.
func (b *body) narrow() {
	if b.chance(50) {
		b.do(oneOf(b.dice, "v.cmp.lti", "v.cmp.gei", "v.cmp.andi", "v.cmp.nei"), isa.P, isa.UD, b.IntN(max(b.bounds[0], 1))%2048, reg(isa.LC, 0, isa.UH))
		return
	}
	op := b.draw(func(op *isa.Op) bool { return op.Class == isa.Compare && op.Form == isa.Vector })
	in := &isa.Instruction{Op: op, Dest: isa.Dest{Reg: isa.Reg{File: isa.P}, Size: 8}}
	b.operands(in, 1<<b.favouredType(op.Args[0].Types), true)
	b.emit(in, isa.UD)
}

func (b *body) setMask() {
	b.do("l.xori", isa.P, isa.UD, -b.IntN(2), oneOf(b.dice, b.ggpr(maskValue), b.ggpr(maskValue), reg(isa.P, 0, isa.UD), b.scalarSource(isa.UD)))
}

func (b *body) restoreMask() {
	b.do("l.subi", isa.P, isa.UD, 1, zero())
	b.masked = false
}

// section writes statements that run any number of times. Afterwards only the
// frozen queues are known.
func (b *body) section(write func()) {
	frozen := b.frozen
	b.frozen[oneOf(b.dice, isa.VU, isa.VM, isa.VN)], b.frozen[isa.U] = true, true
	b.depth++
	write()
	b.forget()
	b.depth--
	b.frozen, b.masked = frozen, true
}

func (b *body) forget() {
	for f := range b.queues {
		if !b.frozen[f] {
			b.queues[f] = nil
		}
	}
}

// skip writes statements that a branch may jump over.
func (b *body) skip() {
	label := b.newLabel()
	if op := b.drawClass(isa.Branch, isa.JumpRegister); op.Class == isa.JumpRegister {
		offset := 0
		if b.slipRate > 0 {
			offset = oneOf(b.dice, 0, 0, 2, -4096)
		}
		b.jumpByRegister(op, label, offset)
	} else {
		in := &isa.Instruction{Op: op, Label: label}
		if b.slipRate > 0 && b.chance(10) {
			in.Label = firstHeader
		}
		b.operands(in, 0, false)
		b.emit(in, isa.UD)
	}
	b.section(func() { b.statements(1 + b.IntN(4)) })
	b.line("%s:", label)
}

// jumpByRegister jumps to some bytes after a label.
func (b *body) jumpByRegister(jr *isa.Op, label string, offset int) {
	if b.encodable { // The encoding of a label's addtpc is longer, which would move later addresses.
		const distance = 8 // The jr stands two instructions after the addtpc.
		b.do("addi", isa.T, isa.UD, distance+max(offset, 0), b.do("addtpc", isa.T, isa.UD, 0))
		b.line("\tjr t#1, %s", label)
		return
	}
	address := b.emit(&isa.Instruction{Op: isa.Lookup("addtpc"), Label: label, Dest: isa.Dest{Reg: isa.Reg{File: isa.T}, Size: 8}}, isa.UD)
	b.emit(&isa.Instruction{Op: jr, Src: []isa.Operand{address}, Imm: [2]int64{int64(offset)}}, isa.UD)
}

// loopBody writes statements that carry a vector from one round to the next in vt#1.
func (b *body) loopBody(carried isa.Type) {
	b.forget()
	b.queues[isa.VT], b.masked = []held{{as: carried, readable: true}}, true
	b.statements(1 + b.IntN(6))
	add := isa.Lookup("v.add")
	b.do("v.add", isa.VT, carried, 0, b.source(isa.IntegerTypes, add, true), b.source(isa.IntegerTypes, add, true))
}

func (b *body) countedLoop() {
	top, carried := b.newLabel(), oneOf(b.dice, isa.IntegerTypes.List()...)
	b.do("v.mov", isa.VT, carried, 0, reg(isa.LC, 0, isa.UH))
	b.do("addi", isa.U, isa.UD, oneOf(b.dice, 1, 2, 3, 3, 9), zero())
	b.queues[isa.U] = b.queues[isa.U][:1]
	b.line("%s:", top)
	b.section(func() { b.loopBody(carried) })
	b.do("subi", isa.U, isa.UD, 1, reg(isa.U, 1, isa.UD))
	b.line("\tb.ne u#1, zero, %s", top)
	b.queues[isa.VT] = []held{{as: carried, readable: true}}
}

// divergentLoop writes a loop that lanes leave at different times.
func (b *body) divergentLoop() {
	top, end, carried := b.newLabel(), b.newLabel(), oneOf(b.dice, isa.IntegerTypes.List()...)
	b.do("v.mov", isa.VT, carried, 0, reg(isa.LC, 0, isa.UH))
	b.do("addi", isa.U, isa.UD, 0, zero())
	b.queues[isa.U] = b.queues[isa.U][:1]
	b.line("%s:", top)
	b.section(func() {
		b.line("\tv.bxu lc0.uh, %d, 2, ->vt.b\n\tv.cmp.lt u#1.sd, vt#1.ub, ->p\n\tv.mov vt#2.%v, ->vt.%s", b.IntN(7), carried, isa.WidthName(carried.Size()))
		b.line("\tb.z %s", end)
		b.loopBody(carried)
	})
	b.do("addi", isa.U, isa.UD, 1, reg(isa.U, 1, isa.UD))
	b.line("\tj %s\n%s:", top, end)
	b.queues[isa.U], b.queues[isa.VT] = nil, []held{{as: carried, readable: true}}
	b.restoreMask()
}

// kernel writes the body of a vector or memory block.
func (b *body) kernel() {
	b.line("%s:", b.header.Body.Name)
	b.text.WriteString(b.prologue)
	for range 1 + b.IntN(3) {
		b.feed()
	}
	b.statements(oneOf(b.dice, 3, 10, 20, 30))
	b.digest()
	if stop := oneOf(b.dice, "bstop", "l.bstop", "c.bstop", ""); stop != "" {
		b.line("\t%s", stop)
	}
}

// digest folds every register that is left into a result, so that a run
// which nothing observes still shows them.
func (b *body) digest() {
	if len(b.header.Results) == 0 {
		return
	}
	b.restoreMask()
	for _, o := range b.readable(isa.VT, isa.U) {
		o.Type = isa.Unsigned(o.Type.Size())
		b.line("\t%s %v, ->ro0.d", oneOf(b.dice, "v.rdadd", "v.rdadd", "v.rdxor"), o)
	}
}
