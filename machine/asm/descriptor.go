package asm

import (
	"strings"

	"example.com/lxsh/machine/isa"
)

// splitOpening reads the BSTART of a split header or of a scalar block.
func (r *headerReader) splitOpening(form isa.Form, suffix string, dotted bool) {
	kind, known := blockKind(suffix)
	switch {
	case form != isa.Plain && form != isa.Compressed:
		r.failAt(r.mnemonicAt, "%s is out of scope: a block opens with BSTART or C.BSTART", r.mnemonic)
	case !dotted || suffix == "std":
		r.Kind = isa.STD
		r.flow()
	case suffix == "tma":
		r.moveOperation()
		r.accept(",")
		r.Data.Type = r.dataType()
	case known && kind.MovesTiles():
		r.Kind, r.Data.Type = kind, r.dataType()
	case known || suffix == "par":
		r.Kind = kind
		r.vectorMode(form)
	default:
		r.failAt(r.mnemonicAt, "%s is out of scope: lxsh runs the blocks VPAR, VSEQ, MPAR, MSEQ, STD and TMA", r.mnemonic)
	}
}

// vectorMode reads what may follow the BSTART of a vector or memory block.
func (r *headerReader) vectorMode(form isa.Form) {
	r.refuseBranchType()
	at := r.here()
	if r.atEnd() || r.registerSet() || r.keyword("FALL", "VCALL", "0") && r.atEnd() {
		if form == isa.Compressed && r.VS8 {
			r.failAt(at, "%s is always VS16: VS8 needs BSTART.%v", r.mnemonic, r.Kind)
		}
		r.accept(",")
		r.refuseBranchType()
		return
	}
	if operands := strings.TrimRight(r.text[at:], " "); strings.Contains(operands, ",") {
		r.failAt(at, "%s %s is a built-in tile operation, which is out of scope", r.mnemonic, clip(operands))
	}
	r.expected("VS8, VS16 or VCALL")
}

// flow reads a scalar block's branch type.
func (r *headerReader) flow() {
	word, at := r.peekWord(), r.here()
	switch {
	case r.atEnd(), r.keyword("FALL"):
		return
	case r.keyword("DIRECT"):
		r.Flow = isa.Direct
	case r.keyword("COND"):
		r.Flow = isa.Cond
	case r.keyword(branchTypes...):
		r.failAt(at, "the branch type %s is out of scope: a scalar block is FALL, DIRECT or COND", word)
	default:
		r.expected("FALL, DIRECT or COND")
	}
	r.accept(",")
	r.targetAt = r.position()
	if r.draft.target = r.parser.target(); r.draft.target != nil {
		r.draft.target.continues = true
	}
}

// kinds is a set of kinds of block.
type kinds uint64

const (
	bodyBlocks kinds = 1<<isa.VPAR | 1<<isa.VSEQ | 1<<isa.MPAR | 1<<isa.MSEQ
	moveBlocks kinds = 1<<isa.TLOAD | 1<<isa.TSTORE | 1<<isa.TMOV
	anyBlock         = bodyBlocks | moveBlocks | 1<<isa.STD
)

// descriptors says how each descriptor is read, and which blocks take it.
var descriptors = map[string]struct {
	read func(*headerReader)
	in   kinds
}{
	"b.dim":    {(*headerReader).registerBound, bodyBlocks | moveBlocks},
	"b.dimi":   {(*headerReader).constantBound, bodyBlocks | moveBlocks},
	"c.b.dim":  {(*headerReader).shortBound, bodyBlocks | moveBlocks},
	"c.b.dimi": {(*headerReader).shortConstantBound, bodyBlocks | moveBlocks},
	"b.ior":    {(*headerReader).registers, bodyBlocks | moveBlocks},
	"b.iot":    {(*headerReader).tiles, bodyBlocks | moveBlocks},
	"b.ioti":   {(*headerReader).tiles, bodyBlocks | moveBlocks},
	"b.text":   {(*headerReader).bodyText, bodyBlocks},
	"b.datr":   {(*headerReader).dataAttributes, moveBlocks},
	"b.arg":    {(*headerReader).dataAttributes, moveBlocks},
	"b.catr":   {(*headerReader).attributes, anyBlock},
	"b.attr":   {(*headerReader).attributes, anyBlock},
	"b.iod":    {(*headerReader).dependencies, anyBlock},
	"b.hint":   {(*headerReader).skipRest, anyBlock},
}

func (a *assembler) readDescriptor(d *draft, st *statement) {
	name, row := strings.ToUpper(st.mnemonic), descriptors[st.mnemonic]
	switch {
	case d != nil && d.refused:
	case d == nil || !d.split:
		a.errorAt(st.position, "%s stands outside a header: descriptors come directly after a BSTART", name)
	case row.in&(1<<d.Kind) == 0:
		a.errorAt(st.position, "a %v block takes no %s", d.Kind, name)
	default:
		a.readHeaderLine(d, st, row.read)
	}
}

func (r *headerReader) unsigned(bits int) int64 {
	return r.immediate(isa.Arg{Max: 1<<bits - 1, Step: 1}, r.mnemonic)
}

func (r *headerReader) registerBound() {
	reg := r.ggpr()
	r.expect(",")
	r.setBound(isa.Value{Reg: reg, Imm: r.unsigned(17)})
}

func (r *headerReader) constantBound()      { r.setBound(isa.Value{Imm: r.unsigned(17)}) }
func (r *headerReader) shortConstantBound() { r.setBound(isa.Value{Imm: r.unsigned(8)}) }

func (r *headerReader) shortBound() {
	if r.seesGGPR() {
		r.setBound(isa.Value{Reg: r.ggpr()})
	} else {
		r.shortConstantBound()
	}
}

// setBound reads ", ->lbN" and gives that bound its value.
func (r *headerReader) setBound(v isa.Value) {
	r.accept(",")
	r.expect("->")
	n, ok := r.boundName()
	if !ok {
		r.expected("lb0, lb1 or lb2")
	}
	r.Bounds[n], r.bound[n] = v, true
}

// registers reads a B.IOR: "a0, a1, ->a2" or "[a0,a1],[a2]".
func (r *headerReader) registers() {
	var in, out []isa.GGPR
	if r.sees("[") {
		in = r.ggprList()
		if r.accept(","); r.accept("->") && !r.sees("[") {
			out = append(out, r.ggpr())
		} else if !r.atEnd() {
			out = r.ggprList()
		}
	} else {
		r.parts(func() {
			if r.accept("->") || out != nil {
				out = append(out, r.ggpr())
			} else {
				in = append(in, r.ggpr())
			}
		})
	}
	if len(in) > isa.DescriptorGGPRs || len(out) > 1 {
		r.failAt(r.mnemonicAt, "one %s takes at most %d inputs and 1 output: add another for the rest", r.mnemonic, isa.DescriptorGGPRs)
	}
	r.Results = append(r.Results, withoutZero(out)...)
	if r.Kind.MovesTiles() && r.Args == nil && len(in) > 0 {
		r.Args, in = []isa.GGPR{in[0]}, in[1:] // the base, which is never unused
	}
	r.Args = append(r.Args, withoutZero(in)...)
}

// tiles reads a B.IOT: "T#1, U#2, last, ->T<8KB>" or "[t#1, u#2], last ->t<8KB>".
func (r *headerReader) tiles() {
	inputs, outputs, last := len(r.Inputs), len(r.Outputs), false
	input := func() { r.Inputs = append(r.Inputs, r.tileRef()) }
	if r.accept("[") {
		r.list("]", input)
	}
	r.parts(func() {
		switch {
		case r.keyword("last"):
			last = true
		case r.accept("->") || len(r.Outputs) > outputs:
			r.Outputs = append(r.Outputs, r.tileOut())
		default:
			input()
		}
	})
	if len(r.Inputs)-inputs > isa.DescriptorTiles || len(r.Outputs)-outputs > 1 {
		r.failAt(r.mnemonicAt, "one %s takes at most %d inputs and 1 output: add another for the rest", r.mnemonic, isa.DescriptorTiles)
	}
	r.lastSeen = append(r.lastSeen, last)
}

func (r *headerReader) bodyText() {
	if r.draft.target != nil {
		r.failAt(r.mnemonicAt, "the header already has its B.TEXT, on line %d", r.targetAt.line)
		return
	}
	r.bodyLabel()
}

func (r *headerReader) attributes() {
	r.parts(func() {
		switch at := r.here(); {
		case r.keyword("atomic", "aq", "rl", "aqrl", "far"):
		case r.keyword("trap"):
			r.failAt(at, "trap, which traps after the block commits, is not supported")
		case !r.keyword("dr"):
			r.expected("dr, atomic, aq, rl, aqrl or far")
		case bodyBlocks&(1<<r.Kind) == 0:
			r.failAt(at, "a %v block has no groups for dr to arrange", r.Kind)
		default:
			r.DR = true
		}
	})
}

func (r *headerReader) dependencies() {
	r.dependency()
	if r.atEnd() {
		return
	}
	if r.accept(","); !r.accept("->") || !r.keyword("D") {
		r.expected("->D")
	}
}
