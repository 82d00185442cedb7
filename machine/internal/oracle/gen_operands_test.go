package oracle

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// held is what the generator knows of a place in a queue.
type held struct {
	as       isa.Type // its width, and what its data is meant to be
	readable bool
	uniform  bool
}

// body writes the instructions of one block, and tracks the queues so that
// they are legal unless the dice slip.
type body struct {
	*generator
	header *isa.Header
	bounds [3]int
	areas  []*area
	planes []*plane
	text   strings.Builder

	queues [isa.U + 1][]held // newest first
	frozen [isa.U + 1]bool   // not to be pushed or released
	masked bool              // p may have lost lanes
	depth  int               // of loops and branches
}

func (b *body) line(format string, args ...any) { fmt.Fprintf(&b.text, format+"\n", args...) }

// emit writes an instruction, and returns its result as a source.
func (b *body) emit(in *isa.Instruction, as isa.Type) isa.Operand {
	if b.encodable {
		b.fitEncoding(in)
	}
	b.line("\t%s", in)
	uniform := in.Op.Class == isa.Compute && !b.masked
	for _, o := range in.AppendSources(nil) {
		h := b.heldIn(o.Reg)
		uniform = uniform && (!b.perLane(o.Reg) || h != nil && h.uniform)
		if h != nil && o.File.Vector() && !o.Reuse {
			h.readable = false
		}
	}
	d := in.Dest
	if d.File != isa.NoFile && as.Size() != d.Size {
		as = isa.Unsigned(d.Size)
	}
	if d.File.Queue() {
		b.queues[d.File] = pushed(b.queues[d.File], held{as, in.Op.Class != isa.LoadBridge, uniform}, isa.QueueDepth)
	}
	b.masked = b.masked || d.File == isa.P || in.Op.Class == isa.QueuePop
	return isa.Operand{Reg: isa.Reg{File: d.File, Index: 1}, Type: as}
}

// fitEncoding changes the operands that an instruction's word has no room for.
func (b *body) fitEncoding(in *isa.Instruction) {
	switch name := in.Op.Name; {
	case name == "l.addli" && !isScalar(b.header.Kind):
		in.Op, in.Imm[0] = isa.Lookup("l.addi"), min(in.Imm[0], 4095)
	case strings.HasPrefix(name, "c.sext"), strings.HasPrefix(name, "c.zext"):
		in.Dest.Reg = isa.Reg{File: isa.T}
	case slices.Contains([]string{"c.swi", "c.sdi", "c.slli", "c.srli", "c.cmp.eqi", "c.cmp.nei"}, name):
		in.Src[0] = reg(isa.T, 1, isa.UD)
	}
}

// do emits a named instruction whose result is to be read as a type.
func (b *body) do(name string, to isa.File, as isa.Type, imm int, src ...isa.Operand) isa.Operand {
	dest := isa.Dest{Reg: isa.Reg{File: to}, Size: as.Size()}
	return b.emit(&isa.Instruction{Op: isa.Lookup(name), Src: src, Imm: [2]int64{int64(imm)}, Dest: dest}, as)
}

func reg(f isa.File, index int, t isa.Type) isa.Operand {
	return isa.Operand{Reg: isa.Reg{File: f, Index: uint8(index)}, Type: t}
}

func zero() isa.Operand { return reg(isa.Zero, 0, isa.UD) }

func (b *body) heldIn(r isa.Reg) *held {
	if r.File.Queue() && int(r.Index) <= len(b.queues[r.File]) {
		return &b.queues[r.File][r.Index-1]
	}
	return nil
}

func (b *body) perLane(r isa.Reg) bool {
	return r.File.Vector() || r.File == isa.LC && (r.Index == 0 || b.header.DR)
}

// readable lists the registers of some queues that may be read, each with its type.
func (b *body) readable(from, to isa.File) (list []isa.Operand) {
	for f := from; f <= to; f++ {
		for i, h := range b.queues[f] {
			if h.readable {
				list = append(list, reg(f, i+1, h.as))
			}
		}
	}
	return list
}

// ggpr names a GGPR in one of the ways that the block can.
func (b *body) ggpr(r isa.GGPR) isa.Operand {
	if i := slices.Index(b.header.Args, r); i >= 0 && i < isa.MaxInputGGPRs && b.chance(70) {
		return reg(isa.RI, i, isa.UD)
	}
	return reg(isa.Global, int(r), isa.UD)
}

func (b *body) scalarSource(t isa.Type) isa.Operand {
	o := b.ggpr(firstValue + isa.GGPR(b.IntN(valueCount)))
	if queued := b.readable(isa.T, isa.U); len(queued) > 0 && b.chance(45) {
		o = oneOf(b.dice, queued...)
	} else if isScalar(b.header.Kind) {
		o = oneOf(b.dice, o, o, zero(), reg(isa.Global, 1+b.IntN(isa.GGPRCount-1), t))
	} else if b.chance(40) {
		o = oneOf(b.dice, zero(), reg(isa.P, 0, t), reg(isa.LB, b.IntN(3), t), reg(isa.LC, 1+b.IntN(2), t))
	}
	if b.perLane(o.Reg) && b.chance(90) {
		o = zero()
	}
	o.Type = t
	return o
}

// source picks a register to read as one of some types. Only an instruction
// that runs in the lanes gets one whose lanes differ.
func (b *body) source(types isa.TypeSet, op *isa.Op, inLanes bool) isa.Operand {
	t, long := oneOf(b.dice, types.List()...), op.Form.Bytes() == 8
	if b.slip() {
		return b.anySource(t, long)
	}
	inLanes = inLanes || b.careless()
	vectors := slices.DeleteFunc(b.readable(isa.VT, isa.VN), func(o isa.Operand) bool {
		return sized(types, o.Type.Size()) == 0 || !inLanes && !b.heldIn(o.Reg).uniform
	})
	switch {
	case long && len(vectors) > 0 && b.chance(70):
		o := oneOf(b.dice, vectors...)
		if other := oneOf(b.dice, vectors...); other.Type == t || other.Index < o.Index {
			o = other
		}
		if !types.Has(o.Type) || b.chance(50) {
			o.Type = oneOf(b.dice, sized(types, o.Type.Size()).List()...)
		}
		if b.slipRate > 0 && b.chance(1) {
			o.Type = t
		}
		o.Reuse = b.frozen[o.File] || b.chance(80)
		return o
	case long && inLanes && b.chance(45):
		return reg(isa.LC, oneOf(b.dice, 0, 0, 0, 1, 2), t)
	}
	o := b.scalarSource(t)
	if b.encodable && !long && (o.File == isa.P || o.File == isa.LB || o.File == isa.LC) {
		o.Reg = zero().Reg
	}
	return o
}

// careless reports whether to give the scalar lane a source whose lanes may differ.
func (b *body) careless() bool {
	return !isScalar(b.header.Kind) && (b.slipRate > 0 || b.model.config.Ignore.Has(fault.NonUniformScalar)) && b.chance(15)
}

// anySource returns a register that assembles, and no more.
func (b *body) anySource(t isa.Type, long bool) isa.Operand {
	o := isa.Operand{Reg: oneOf(b.dice, isa.Regs()...), Type: t}
	if b.chance(60) {
		o = reg(isa.VT+isa.File(b.IntN(6)), 1+b.IntN(4), t)
	}
	if !long && (o.File.Vector() || o.File == isa.LC) {
		return reg(isa.T, 1+b.IntN(4), t)
	}
	return o
}

// sized returns those of some types that have a size.
func sized(types isa.TypeSet, size int) (set isa.TypeSet) {
	for _, t := range types.List() {
		if t.Size() == size {
			set |= 1 << t
		}
	}
	return set
}

func (d *dice) size() int { return oneOf(d, 1, 2, 4, 4, 8) }

func (b *body) vectorQueue() isa.File {
	for {
		if f := isa.VT + isa.File(b.IntN(4)); !b.frozen[f] && (f <= isa.VU || !b.header.VS8 || b.slip()) {
			return f
		}
	}
}

func (b *body) scalarQueue() isa.File {
	if b.frozen[isa.U] || b.chance(60) {
		return isa.T
	}
	return isa.U
}

// dest picks where an instruction's result goes, at a width if it can.
func (b *body) dest(op *isa.Op, size int) isa.Dest {
	d := isa.Dest{Size: size}
	switch {
	case op.Dest == isa.NoDest:
		return isa.Dest{}
	case op.Dest == isa.TDest:
		d.File = isa.T
	case b.slip():
		d.Reg = oneOf(b.dice, isa.Reg{File: isa.T}, isa.Reg{File: isa.P}, isa.Reg{File: isa.Zero}, isa.Reg{File: isa.RO, Index: uint8(b.IntN(4))},
			isa.Reg{File: isa.Global, Index: uint8(1 + b.IntN(isa.GGPRCount-1))}, isa.Reg{File: isa.Global, Index: uint8(firstValue)})
		if op.Dest == isa.AnyDest && b.chance(40) {
			d.File, d.Index = isa.VT+isa.File(b.IntN(4)), 0
		}
	case isScalar(b.header.Kind) && b.chance(50):
		d.Reg = oneOf(b.dice, reg(isa.Global, int(firstValue)+b.IntN(valueCount), 0), reg(isa.Global, int(firstResult)+b.IntN(4), 0), zero()).Reg
	case !isScalar(b.header.Kind) && op.Class == isa.Compare && b.chance(20), !isScalar(b.header.Kind) && op.Class == isa.Compute && b.chance(1):
		d.File = isa.P
	case op.Dest == isa.AnyDest && !isScalar(b.header.Kind) && (b.frozen[isa.T] || op.Form == isa.Vector && b.chance(92) || b.chance(35)):
		d.File = b.vectorQueue()
	default:
		d.File = b.scalarQueue()
	}
	if op.Dest != isa.AnyDest || !d.File.Vector() && b.chance(60) {
		d.Size = 8
	}
	return d
}

// operands fills in an instruction's sources and immediates. If types is not
// 0, it narrows those of the sources.
func (b *body) operands(in *isa.Instruction, types isa.TypeSet, inLanes bool) {
	numbers := 0
	for _, arg := range in.Op.Args {
		switch arg.Kind {
		case isa.ImmediateArg:
			in.Imm[numbers] = b.immediate(arg)
			numbers++
		case isa.SourceArg:
			if arg.Types&types != 0 && !b.slip() {
				arg.Types &= types
			}
			o := b.source(arg.Types, in.Op, inLanes)
			if b.chance(30) && (in.Op.Form.Bytes() == 8 || o.Type == isa.UD) {
				o.Modifier = arg.Modifier
			}
			if b.chance(35) {
				o.Shift = uint8(b.between(0, int64(arg.MaxShift)))
			}
			in.Src = append(in.Src, o)
		}
	}
}
