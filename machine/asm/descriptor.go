package asm

import (
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// The kinds of block that take each descriptor.
var (
	bodyBlocks    = isa.VectorFamily.Kinds()
	dataBlocks    = isa.MoveFamily.Kinds() | isa.MatrixFamily.Kinds()
	bindingBlocks = bodyBlocks | dataBlocks
	anyBlock      = bindingBlocks | isa.ScalarFamily.Kinds()
)

// descriptors says what each descriptor gives, how it is read, and which blocks take it.
var descriptors = map[string]struct {
	kind isa.PartKind
	read func(*headerReader)
	in   isa.KindSet
}{
	"b.dim":    {isa.BoundPart, (*headerReader).registerBound, bindingBlocks},
	"b.dimi":   {isa.BoundPart, (*headerReader).constantBound, bindingBlocks},
	"c.b.dim":  {isa.BoundPart, (*headerReader).shortBound, bindingBlocks},
	"c.b.dimi": {isa.BoundPart, (*headerReader).shortConstantBound, bindingBlocks},
	"b.ior":    {isa.RegistersPart, (*headerReader).registers, bindingBlocks},
	"b.iot":    {isa.TilesPart, (*headerReader).tiles, bindingBlocks},
	"b.ioti":   {isa.TilesPart, (*headerReader).tiles, bindingBlocks},
	"b.text":   {isa.BodyPart, (*headerReader).bodyText, bodyBlocks},
	"b.datr":   {isa.DataPart, (*headerReader).dataAttributes, dataBlocks},
	"b.arg":    {isa.DataPart, (*headerReader).dataAttributes, dataBlocks},
	"b.catr":   {isa.AttributesPart, (*headerReader).attributes, anyBlock},
	"b.attr":   {isa.AttributesPart, (*headerReader).attributes, anyBlock},
	"b.iod":    {isa.DependencyPart, (*headerReader).dependencies, anyBlock},
	"b.hint":   {isa.HintPart, (*headerReader).skipRest, anyBlock},
}

func (a *assembler) readDescriptor(d *draft, st *statement) {
	name, row := strings.ToUpper(st.mnemonic), descriptors[st.mnemonic]
	switch {
	case d != nil && d.refused:
	case st.mnemonic == unknownWord:
		a.errorAt(st.position, "its word at %#x is no descriptor that lxsh knows", st.addr)
	case d == nil || !d.split:
		a.errorAt(st.position, "%s stands outside a header: descriptors come directly after a BSTART", name)
	case !row.in.Has(d.Kind):
		a.errorAt(st.position, "a %v block takes no %s", d.Kind, name)
	default:
		a.readHeaderLine(d, st, row.kind, row.read)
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
	r.skip(",")
	r.expect("->")
	n, ok := r.boundName()
	if !ok {
		r.expected("lb0, lb1 or lb2")
	}
	r.Bounds[n], r.bound[n] = v, true
	r.part.Bound, r.part.Value = n, v
}

// registers reads a B.IOR: "a0, a1, ->a2" or "[a0,a1],[a2]".
func (r *headerReader) registers() {
	var in, out []isa.GGPR
	if r.sees("[") {
		in = r.ggprList()
		r.skip(",")
		arrow := r.sees("->")
		r.skip("->")
		if arrow && !r.sees("[") {
			out = append(out, r.ggpr())
		} else if !r.atEnd() {
			out = r.ggprList()
		}
	} else {
		r.parts(func() {
			if r.sees("->") || out != nil {
				r.skip("->")
				out = append(out, r.ggpr())
			} else {
				in = append(in, r.ggpr())
			}
		})
	}
	if len(in) > isa.DescriptorGGPRs || len(out) > 1 {
		r.failAt(r.mnemonicAt, "one %s takes at most %d inputs and 1 output: add another for the rest", r.mnemonic, isa.DescriptorGGPRs)
	}
	r.part.Args, r.part.Results = in, out
	r.Results = append(r.Results, withoutZero(out)...)
	if r.Kind.Info().Args.Min > 0 && r.Args == nil && len(in) > 0 {
		r.Args, in = []isa.GGPR{in[0]}, in[1:] // the base, which is never unused
	}
	r.Args = append(r.Args, withoutZero(in)...)
}

// tiles reads a B.IOT: "T#1, U#2, last, ->T<8KB>" or "[t#1, u#2], last ->t<8KB>".
func (r *headerReader) tiles() {
	part, outputs := r.part, 0
	input := func() { part.Inputs = append(part.Inputs, r.tileRef()) }
	if r.sees("[") {
		r.skip("[")
		r.list("]", input)
	}
	r.parts(func() {
		switch {
		case r.seesKeyword("last"):
			r.skipWord()
			part.Last = true
		case r.sees("->") || outputs > 0:
			r.skip("->")
			outputs++
			r.tileOutput()
		default:
			input()
		}
	})
	if len(part.Inputs) > isa.DescriptorTiles || outputs > 1 {
		r.failAt(r.mnemonicAt, "one %s takes at most %d inputs and 1 output: add another for the rest", r.mnemonic, isa.DescriptorTiles)
	}
	r.Inputs, r.Outputs = append(r.Inputs, part.Inputs...), append(r.Outputs, part.Outputs...)
}

func (r *headerReader) tileOutput() {
	at := r.here()
	if r.seesKeyword("acc") {
		r.skipWord()
		r.accOutput(at)
		r.part.Acc = true
	} else {
		r.part.Outputs = append(r.part.Outputs, r.tileOut())
	}
}

func (r *headerReader) bodyText() {
	if r.draft.target != nil {
		r.failAt(r.mnemonicAt, "the header already has its B.TEXT, on %v", fault.Place{Line: r.targetAt.line})
		return
	}
	r.bodyLabel()
}

func (r *headerReader) attributes() {
	r.parts(func() {
		r.part.Attributes = append(r.part.Attributes, strings.ToLower(r.peekWord()))
		switch at := r.here(); {
		case r.seesKeyword("atomic", "aq", "rl", "aqrl", "far"):
			r.skipWord()
		case r.seesKeyword("trap"):
			r.failAt(at, "trap, which traps after the block commits, is not supported")
		case !r.seesKeyword("dr"):
			r.expected("dr, atomic, aq, rl, aqrl or far")
		case !bodyBlocks.Has(r.Kind):
			r.failAt(at, "a %v block has no groups for dr to arrange", r.Kind)
		default:
			r.skipWord()
			r.DR = true
		}
	})
}

// dependencies reads a B.IOD: "D#k, ->D", of which either half may be missing.
func (r *headerReader) dependencies() {
	part := r.part
	part.Wait = r.dependency()
	if !r.atEnd() {
		r.skip(",")
		arrow := r.sees("->")
		r.skip("->")
		part.Marks = arrow && r.seesKeyword("D")
		if !part.Marks {
			r.expected("->D")
		}
		r.skipWord()
	}
	if bindingBlocks.Has(r.Kind) {
		r.Marks = r.Marks || part.Marks
		if part.Wait > 0 {
			r.Waits = append(r.Waits, part.Wait)
		}
	}
}
