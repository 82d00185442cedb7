package oracle

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// draw picks a row of the instruction table from those that fit.
func (b *body) draw(fits func(*isa.Op) bool) *isa.Op {
	for {
		if op := oneOf(b.dice, b.ops...); fits(op) && (b.allows(op) || b.slipRate > 0 && b.Float64() < b.slipRate/2) {
			return op
		}
	}
}

func (b *body) drawClass(classes ...isa.Class) *isa.Op {
	return b.draw(func(op *isa.Op) bool { return slices.Contains(classes, op.Class) })
}

// allows reports whether the block may hold an instruction here.
func (b *body) allows(op *isa.Op) bool {
	return mayHold(b.header.Kind, op) && (op.Form.Bytes() == 8 || !b.frozen[isa.T])
}

// favouredType returns one of some types, if possible that of data in a queue.
func (b *body) favouredType(types isa.TypeSet) isa.Type {
	queued := slices.DeleteFunc(b.readable(isa.VT, isa.VN), func(o isa.Operand) bool { return !types.Has(o.Type) })
	if len(queued) > 0 && b.chance(85) {
		return oneOf(b.dice, queued...).Type
	}
	return oneOf(b.dice, types.List()...)
}

func (b *body) anyArithmetic() {
	b.arithmetic(b.drawClass(isa.Compute, isa.Compute, isa.Compare, isa.Move, isa.MaskSelect, isa.Shuffle, isa.SetCondition, isa.SetTarget))
}

func (b *body) floatArithmetic() {
	b.arithmetic(b.draw(func(op *isa.Op) bool { return op.Form == isa.Vector && op.Float() && op.Class != isa.Reduce }))
}

// linearArithmetic makes and combines registers that are a base and a stride.
func (b *body) linearArithmetic() {
	t := oneOf(b.dice, isa.IntegerTypes.List()...)
	o := b.do(oneOf(b.dice, "v.mul", "v.add", "v.sub"), b.vectorQueue(), t, 0, b.scalarSource(t), reg(isa.LC, 0, oneOf(b.dice, t, isa.UH, isa.SB)))
	if b.chance(50) {
		b.do(oneOf(b.dice, "v.addi", "v.subi", "v.slli"), b.vectorQueue(), oneOf(b.dice, isa.IntegerTypes.List()...), b.IntN(64), o)
	}
	b.arithmetic(isa.Lookup(oneOf(b.dice, "v.add", "v.sub", "v.mul", "v.madd", "v.sll", "v.mov", "v.psel", "v.csel", "v.icvt", "v.max", "v.min", "v.sra", "v.srl")))
}

// shuffle has segments of the usual sizes, and operands that change from run to run.
func (b *body) shuffle() {
	op, t := b.drawClass(isa.Shuffle), b.favouredType(isa.AllTypes)
	in := &isa.Instruction{Op: op, Dest: isa.Dest{Reg: isa.Reg{File: b.vectorQueue()}, Size: oneOf(b.dice, t.Size(), b.size())}}
	segment := b.do("addi", isa.T, isa.UD, oneOf(b.dice, 0, 1<<b.IntN(8), 1<<b.IntN(8), b.IntN(70)), zero())
	b.operands(in, 0, true)
	for i := 1; i < len(in.Src); i++ {
		if b.chance(40) {
			in.Src[i] = reg(isa.LC, b.IntN(3), isa.UH)
		}
	}
	if len(op.Args) == 3 && b.chance(70) {
		in.Src[1] = segment
	}
	b.emit(in, t)
}

// scalarFloat writes an instruction whose types stand in its mnemonic.
func (b *body) scalarFloat(op *isa.Op) {
	suffix := oneOf(b.dice, op.Suffixes.List()...).String()
	if c := op.Conversion; c != nil && c.ToFloat {
		suffix += "2" + oneOf(b.dice, isa.ScalarFloatTypes.List()...).String()
	} else if c != nil {
		suffix += "2" + oneOf(b.dice, isa.IntegerTypes.List()...).String()
	}
	var operands []string
	for range op.Args {
		operands = append(operands, b.source(1<<isa.UD, op, false).Reg.String())
	}
	dest := b.dest(op, 8)
	b.line("\t%s.%s %s, ->%v", op.Name, suffix, strings.Join(operands, ", "), dest.Reg)
	if dest.File.Queue() {
		b.queues[dest.File] = pushed(b.queues[dest.File], held{readable: true, uniform: true}, isa.QueueDepth)
	}
}

// packedArithmetic works on lanes that hold two or four elements.
func (b *body) packedArithmetic() {
	op := b.draw(func(op *isa.Op) bool { return op.Form == isa.Vector && op.Packed != nil })
	element := oneOf(b.dice, (sized(op.Args[0].Types, 1) | sized(op.Args[0].Types, 2)).List()...)
	t, _ := element.PackedBy(oneOf(b.dice, 2, 4))
	in := &isa.Instruction{Op: op, Dest: b.dest(op, oneOf(b.dice, t.Size(), t.Size(), t.Size(), b.size()))}
	for range op.Args {
		o := b.source(sized(isa.IntegerTypes, t.Size()), op, in.Dest.File.Vector())
		o.Type = t
		in.Src = append(in.Src, o)
	}
	b.options(in)
	b.emit(in, isa.UD)
}

func (b *body) arithmetic(op *isa.Op) {
	if op.Suffixes != 0 {
		b.scalarFloat(op)
		return
	}
	if op.Conversion != nil {
		b.conversion(op)
		return
	}
	t, types := b.favouredType(isa.AllTypes), isa.TypeSet(0)
	if op.Float() {
		t = b.favouredType(isa.FloatTypes)
		types = 1 << t
	} else if b.chance(50) && op.Form.Bytes() == 8 {
		types = oneOf(b.dice, sized(isa.AllTypes, t.Size()), 1<<t)
	}
	in := &isa.Instruction{Op: op, Dest: b.dest(op, oneOf(b.dice, t.Size(), t.Size(), t.Size(), b.size()))}
	b.operands(in, types, in.Dest.File.Vector() || op.Class == isa.Compare && in.Dest.File == isa.P)
	b.options(in)
	switch {
	case op.Operation == "setret":
		in.Label, in.Dest = b.header.Body.Name, isa.Dest{Reg: reg(isa.Global, int(returnAddress), 0).Reg, Size: 8}
	case b.slip():
	case op.Class == isa.MaskSelect:
		in.Src[0] = b.scalarSource(oneOf(b.dice, isa.UD, isa.UD, isa.SB, isa.UW))
	case op.Operation == "rev":
		in.Imm[0] = int64(8*in.Src[0].Type.Size()) >> b.IntN(3)
		in.Imm[1] = max(in.Imm[0]>>(1+b.IntN(5)), 1)
	case len(op.Args) == 3 && op.Args[1].Name == "M":
		width := int64(8 * in.Src[0].Type.Size())
		in.Imm = [2]int64{b.between(0, width-1), b.between(1, width)}
	}
	b.emit(in, t)
}

func (b *body) options(in *isa.Instruction) {
	in.Sat = in.Op.Saturates && b.chance(15)
	if in.Op.Rounds && b.chance(30) {
		in.Round = isa.Rounding(b.IntN(int(isa.RHB)))
	}
	if in.Op.Rounds && b.slip() {
		in.Round = isa.RHB
	}
}

func (b *body) numeric(float bool, fits func(*isa.ElementType) bool) *isa.ElementType {
	all := slices.DeleteFunc(isa.ElementTypes(), func(n *isa.ElementType) bool { return (n.Format != nil) != float })
	if fitting := slices.DeleteFunc(slices.Clone(all), func(n *isa.ElementType) bool { return !fits(n) }); len(fitting) > 0 && !b.slip() {
		return oneOf(b.dice, fitting...)
	}
	return oneOf(b.dice, all...)
}

func (b *body) conversion(op *isa.Op) {
	in, t, common := &isa.Instruction{Op: op}, b.favouredType(op.Args[0].Types), b.chance(50)
	sources := oneOf(b.dice, 1, 1, 1, 2)
	in.From = b.numeric(op.Conversion.FromFloat, func(n *isa.ElementType) bool {
		return n.Size() == t.Size() && n.Count*sources <= 4 && (!common || n.Count == 1 && n.Format == t.Format())
	})
	in.To = b.numeric(op.Conversion.ToFloat, func(n *isa.ElementType) bool {
		return n.Count == in.From.Count*sources && (!common || n.Count > 1 || n.SourceType().Format() == n.Format)
	})
	if in.Dest = b.dest(op, in.To.Size()); b.slip() {
		in.Dest.Size = b.size()
	}
	b.operands(in, sized(isa.AllTypes, in.From.Size()), in.Dest.File.Vector())
	in.Src = in.Src[:sources]
	for i, o := range in.Src {
		if (o.Type == isa.BF || o.Type == isa.FLB) && o.Type.Format() != in.From.Format {
			in.Src[i].Type = isa.Unsigned(o.Type.Size()) + isa.FD // The suffix then gives only the width.
		}
	}
	b.options(in)
	b.emit(in, in.To.SourceType())
}

func (b *body) reduction() {
	op := b.drawClass(isa.Reduce)
	in := &isa.Instruction{Op: op, Dest: isa.Dest{Reg: isa.Reg{File: b.scalarQueue()}, Size: 8}}
	if results := b.header.Results; b.slip() {
		in.Dest = b.dest(op, b.size())
	} else if len(results) > 0 && b.chance(70) {
		i := b.IntN(min(len(results), isa.MaxOutputGGPRs))
		in.Dest.Reg = oneOf(b.dice, reg(isa.RO, i, 0), reg(isa.Global, int(results[i]), 0)).Reg
	} else if b.frozen[isa.T] {
		return
	}
	b.operands(in, 1<<b.favouredType(op.Args[0].Types), true)
	b.emit(in, isa.UD)
}

func (b *body) systemAccess() {
	op := b.drawClass(isa.SystemGet, isa.SystemSet, isa.BlockState)
	in := &isa.Instruction{Op: op, Dest: b.dest(op, 8)}
	b.operands(in, 0, false)
	switch {
	case op.Class == isa.BlockState:
	case op.Class == isa.SystemGet || b.slipRate > 0 && b.chance(15):
		in.Imm[0] = int64(oneOf(b.dice, oneOf(b.dice, isa.SSRs()...).ID, isa.CSTATE, isa.CYCLE, isa.TP, 0xC00))
	default:
		in.Imm[0] = int64(oneOf(b.dice, isa.TP, isa.GP, isa.CSTATE, isa.LCFREn))
	}
	if op.Class != isa.BlockState && b.slipRate > 0 && b.chance(15) {
		in.Imm[0] = b.Int64N(0x1000)
	}
	if id := isa.SSR(in.Imm[0]).Index(); !b.timeless || id != isa.CYCLE.Index() && id != isa.TIME.Index() {
		b.emit(in, isa.UD)
	}
}

// clearFlags keeps the sticky flags from hiding later ones, and may choose a rounding mode.
func (b *body) clearFlags() {
	value := zero()
	if b.chance(20) {
		value = b.do("slli", isa.T, isa.UD, isa.FRMShift, b.do("addi", isa.T, isa.UD, b.IntN(8), zero()))
	}
	b.do("ssrswap", isa.T, isa.UD, int(isa.CSTATE), value)
}

func (b *body) queueAccess() {
	op := b.drawClass(isa.QueuePush, isa.QueuePop)
	in := &isa.Instruction{Op: op, Dest: isa.Dest{Reg: isa.Reg{File: b.vectorQueue()}, Size: 8}}
	if b.slip() {
		in.Dest = b.dest(op, b.size())
	}
	fifo := b.ggpr(fifoPointer)
	if b.chance(25) { // every other lane misses it
		fifo = b.do("v.add", b.vectorQueue(), isa.UD, 0, fifo, b.do("v.andi", b.vectorQueue(), isa.UB, 1, reg(isa.LC, 0, isa.UH)))
	}
	b.operands(in, 0, true)
	in.Src[0] = fifo
	b.emit(in, isa.UD)
}
