package asm

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// moveHeader reads a one-line TLOAD, TSTORE or TMOV. Its layout is the
// mnemonic's suffix or the first operand.
func (r *headerReader) moveHeader(suffix string, dotted bool) {
	if dotted {
		r.Data.Layout = r.layout(suffix, r.pos-len(suffix))
	} else if word := r.peekWord(); word != "" && !strings.Contains(word, "#") {
		r.Data.Layout = r.layout(r.word())
	}
	r.bindings()
}

// moveOperation reads the first operand of BSTART.TMA.
func (r *headerReader) moveOperation() {
	word, at := r.expectWord("TLOAD, TSTORE or TMOV")
	if r.Kind, _ = blockKind(word); !r.Kind.MovesTiles() {
		r.failAt(at, "the tile operation %s is out of scope: lxsh runs TLOAD, TSTORE and TMOV", clip(word))
	}
}

// dataAttributes reads a B.DATR or B.ARG: layout{, type}{, pad}.
func (r *headerReader) dataAttributes() {
	r.once(&r.hasData, r.mnemonicAt, "layout")
	r.Data.Layout = r.layout(r.expectWord("a layout"))
	more := r.accept(",")
	if more && isa.ParseElementType(r.peekWord()) != nil {
		r.word() // the BSTART's type is the one that counts
		more = r.accept(",")
	}
	if more {
		r.Data.Pad = r.pad()
	}
}

func (p *parser) layout(word string, at int) isa.Layout {
	name := strings.TrimSuffix(strings.ToUpper(word), ".NORMAL")
	layouts := []isa.Layout{{}, {From: isa.DN}, {To: isa.DN}}
	known := names(layouts)
	if i := slices.Index(known, name); i >= 0 {
		return layouts[i]
	}
	fractal := func(order string) bool { return slices.Contains([]string{"NZ", "ZN", "ZZ", "NN"}, order) }
	switch from, to, _ := strings.Cut(name, "2"); {
	case strings.HasSuffix(name, ".CANON"):
		p.failAt(at, "the layout %s is out of scope, as is every .canon layout", clip(p.text[at:at+len(word)]))
	case fractal(from) || fractal(to):
		p.failAt(at, "the fractal layout %s is out of scope: lxsh has NORM, DN2ND and ND2DN", clip(name))
	default:
		p.failAt(at, "unknown layout %s: the layouts are NORM, DN2ND and ND2DN", clip(name))
	}
	return isa.Layout{}
}

func (p *parser) dataType() *isa.ElementType {
	word, at := p.expectWord("an element type, such as FP32")
	t := isa.ParseElementType(word)
	if t == nil || t.HeaderName == "" {
		var known []string
		for _, t := range isa.HeaderTypes() {
			known = append(known, t.HeaderName)
		}
		p.failAt(at, "unknown element type %s%s", clip(word), hint(word, known))
	}
	return t
}

func (p *parser) pad() isa.Pad {
	for pad := isa.PadNull; pad <= isa.PadMin; pad++ {
		if p.keyword(pad.String()) {
			return pad
		}
	}
	p.expected("a pad: Zero, Max, Min or Null")
	return isa.PadNull
}

// finishMove fills in a tile move's defaults, and says what is wrong with it.
func (d *draft) finishMove() (problem string) {
	if !d.bound[2] {
		d.Bounds[2] = d.Bounds[0]
	}
	if d.Kind == isa.TSTORE {
		d.Data.Pad = isa.PadNull // B.DATR always has the field; a store never pads
	}
	padExists := false
	if d.Data.Type != nil {
		_, padExists = d.Data.Type.PadValue(d.Data.Pad)
	}
	in, out := len(d.Inputs), len(d.Outputs)
	switch {
	case !d.bound[0]:
		return "needs LB0, the number of columns to move"
	case d.Data.Type == nil:
		return "needs an element type, as in <LB0:64, FP32>"
	case !padExists:
		return fmt.Sprintf("cannot pad with %v: %s has no infinity", d.Data.Pad, d.Data.Type.String())
	case d.Kind == isa.TLOAD && in > 0:
		return "reads memory, and takes no input tile"
	case d.Kind == isa.TLOAD && out == 0:
		return "needs an output tile, as in ->T<1KB>"
	case d.Kind == isa.TSTORE && out > 0:
		return "writes memory, and takes no output tile: remove the output that the header lists"
	case d.Kind == isa.TSTORE && in == 0:
		return "needs an input tile, such as T#1"
	case d.Kind == isa.TMOV && (in != 1 || out != 1 || len(d.Args) > 0):
		return "takes one input tile, one output tile and no GGPR"
	case d.Kind != isa.TMOV && (len(d.Args) == 0 || len(d.Args) > 2):
		return "needs its address as [base] or [base, stride]"
	case len(d.Results) > 0:
		return "writes no GGPR"
	case slices.ContainsFunc(d.Outputs, func(o isa.TileOut) bool { return o.Queue == isa.QueueS }):
		return "has no groups, and so no stack"
	}
	return ""
}
