package asm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// This file reads what tile moves and matrix blocks have beyond other headers:
// layouts, element types, pads and rounding.

// dataHeader reads the rest of a one-line tile move or matrix block. Its
// layout, unless the mnemonic gave it, is the first operand.
func (r *headerReader) dataHeader() {
	word := r.peekWord()
	isLayout := word != "" && !strings.Contains(word, "#") && !strings.EqualFold(word, "acc")
	if isLayout && r.Data.Layout == (isa.Layout{}) {
		r.Data.Layout = r.layout(r.word())
	}
	r.bindings()
}

// dataArgument reads an argument other than a bound from the angle brackets of
// a one-line header. The first is the type; each other is known by its spelling.
func (r *headerReader) dataArgument(seen *attributesSeen) {
	if r.Data.Type == nil {
		r.Data.Type = r.elementType()
		return
	}
	word, at := r.peekWord(), r.here()
	r.attribute(&r.Data, seen)
	switch kind := r.Kind.Info(); {
	case seen.second && !kind.Converts && !kind.Reach.Has(isa.FillsACC):
		r.failAt(at, "%v takes one type, and %s is a second", r.Kind, word)
	case seen.pad && !kind.Pads:
		r.failAt(at, "%v takes bounds and a type, and no pad", r.Kind)
	case (seen.round || seen.sat) && !kind.Converts:
		r.failAt(at, "%v converts nothing, and takes no %s", r.Kind, word)
	}
}

// attributesSeen says which attributes a line has given so far.
type attributesSeen struct{ layout, second, pad, round, sat bool }

// attribute reads a second type, a pad, a rounding mode or sat.
func (r *headerReader) attribute(data *isa.DataAttributes, seen *attributesSeen) {
	word, at := r.expectWord("a type, a pad, a rounding mode or sat")
	name := strings.ToLower(word)
	mode, isMode := isa.ParseRounding(name)
	pad := slices.Index(padNames, name)
	t := isa.ParseElementType(name)
	switch {
	case isMode:
		r.once(&seen.round, at, "rounding mode")
		data.Round = mode
	case name == "sat" || name == "nosat":
		r.once(&seen.sat, at, "sat")
		data.Sat = name == "sat"
	case pad >= 0:
		r.once(&seen.pad, at, "pad")
		data.Pad = isa.Pad(pad)
	case t != nil && t.HeaderName != "":
		r.once(&seen.second, at, "second type")
		data.Second = t
	default:
		known := append(names(isa.HeaderTypes()), "Null", "Zero", "Max", "Min", "sat")
		r.failAt(at, "expected a pad (Zero, Max, Min or Null), a type, a rounding mode or sat, found %q%s", clip(word), hint(word, known))
	}
	if mode == isa.RHB {
		r.failAt(at, "the architecture does not define the rounding mode rhb")
	}
}

// padNames has the pads in lower case, by number.
var padNames = []string{"null", "zero", "max", "min"}

// dataAttributes reads a B.DATR or B.ARG. Its encoding always has every field,
// so finishData drops those that the block has no use for.
func (r *headerReader) dataAttributes() {
	r.once(&r.hasData, r.mnemonicAt, "layout and data attributes")
	var seen attributesSeen
	data := &r.part.Data
	r.parts(func() {
		if !looksLikeLayout(r.peekWord()) {
			r.attribute(data, &seen)
			return
		}
		r.once(&seen.layout, r.here(), "layout")
		data.Layout = r.layout(r.word())
	})
	first := r.Data.Type
	r.Data = *data
	r.Data.Type = first
}

// looksLikeLayout recognises a word that is meant as a layout, even a wrong one.
func looksLikeLayout(word string) bool {
	name, _, dotted := strings.Cut(word, ".")
	from, _, _ := strings.Cut(name, "2")
	_, isOrder := isa.ParseOrder(from)
	return dotted || isOrder || strings.EqualFold(name, "NORM")
}

// layout reads NORM or <from>2<to>, and then perhaps .normal or .canon.
func (p *parser) layout(word string, at int) isa.Layout {
	name, suffix, dotted := strings.Cut(strings.ToUpper(word), ".")
	if dotted && suffix != "CANON" && suffix != "NORMAL" {
		p.failAt(at+len(name), "a layout takes .normal or .canon, not .%s", clip(strings.ToLower(suffix)))
	}
	layout := isa.Layout{Canon: suffix == "CANON"}
	if name == "NORM" {
		return layout
	}
	from, to, _ := strings.Cut(name, "2")
	var knownFrom, knownTo bool
	layout.From, knownFrom = isa.ParseOrder(from)
	layout.To, knownTo = isa.ParseOrder(to)
	if !knownFrom || !knownTo || from == to {
		p.failAt(at, "unknown layout %s: a layout is NORM, or two different orders of ND, DN, NZ, ZN, ZZ and NN, as in ND2NZ", clip(name))
	}
	return layout
}

func (p *parser) elementType() *isa.ElementType {
	word, at := p.expectWord("an element type, such as FP32")
	t := isa.ParseElementType(word)
	if t == nil || t.HeaderName == "" {
		p.failAt(at, "unknown element type %s%s", clip(word), hint(word, names(isa.HeaderTypes())))
		return nil
	}
	return t
}

// finishData fills in the defaults of a tile move or a matrix block, and says
// what is wrong with it.
func (d *draft) finishData() (problem string) {
	kind, data := d.Kind.Info(), &d.Data
	if d.split {
		d.dropUnusedFields()
	}
	data.Second = cmp.Or(data.Second, data.Type)
	if d.typesSwapped {
		data.Type, data.Second = data.Second, data.Type
	}
	data.Whole = d.movesWholeTile()
	if kind.Pitched && !d.bound[2] {
		d.Bounds[2] = d.Bounds[0]
	}
	if d.Kind == isa.ACCCVT {
		data.AllRows, data.AllColumns = !d.bound[0], !d.bound[1]
	}
	for _, check := range []func() string{d.shapeProblem, d.layoutProblem, d.accProblem, d.tilesProblem, d.registersProblem} {
		if problem := check(); problem != "" {
			return problem
		}
	}
	return ""
}

// dropUnusedFields forgets what the descriptors of a split header had to give
// and the block does not use.
func (d *draft) dropUnusedFields() {
	kind := d.Kind.Info()
	if !kind.Converts {
		d.Data.Round, d.Data.Sat = isa.RNone, false
	}
	if !kind.Converts && !kind.Reach.Has(isa.FillsACC) {
		d.Data.Second = nil
	}
	if kind.Outputs.Max == 0 {
		d.Data.Pad = isa.PadNull
	}
	if d.Kind == isa.TSTORE {
		d.Outputs = nil
	}
}

// movesWholeTile recognises the two spellings that compilers have for that.
func (d *draft) movesWholeTile() bool {
	switch d.Kind {
	case isa.TMOV:
		return d.Data.Type == nil && d.bound == [3]bool{}
	case isa.TLOAD, isa.TSTORE:
		var zero isa.Value
		return d.split && d.Data.Layout.Norm() && d.Bounds[0] == zero && d.Bounds[1] == zero && !d.bound[2]
	}
	return false
}

func (d *draft) shapeProblem() string {
	data := &d.Data
	switch {
	case data.Whole && d.Kind == isa.TMOV && (!data.Layout.Norm() || data.Pad != isa.PadNull):
		return "needs bounds and a type to change a layout or to pad; without them it copies a whole tile as it is"
	case data.Whole && d.Kind == isa.TMOV:
		return ""
	case d.Kind.MovesTiles() && !d.bound[0]:
		return "needs LB0, the number of columns to move"
	case data.Type == nil:
		return "needs an element type, as in <LB0:64, FP32>"
	case data.Pad != isa.PadNull && !d.Kind.Info().Pads:
		return "takes no pad"
	}
	if _, exists := data.Second.PadValue(data.Pad); !exists {
		return fmt.Sprintf("cannot pad with %v: %v has no infinity", data.Pad, data.Second)
	}
	return ""
}

func (d *draft) layoutProblem() string {
	switch layout := d.Data.Layout; {
	case layout == isa.Layout{}:
	case d.Kind == isa.ACCCVT && !layout.Norm() && layout.From != isa.NZ:
		return fmt.Sprintf("cannot have the layout %v: ACC is in the order NZ, so write NORM or one that starts with NZ2", layout)
	case d.Kind == isa.ACCCVT:
	case !d.Kind.Info().Pitched:
		return "takes no layout"
	case layout.Canon:
		return fmt.Sprintf("cannot have the layout %v: only ACCCVT takes .canon", layout)
	case d.Kind == isa.TLOAD && layout.From.Fractal(), d.Kind == isa.TSTORE && layout.To.Fractal():
		return fmt.Sprintf("cannot have the layout %v: only tiles hold fractals, and memory is ND or DN", layout)
	}
	return ""
}

func (d *draft) accProblem() string {
	switch fills := d.Kind.Reaches(isa.FillsACC); {
	case fills && (!d.writesACC || len(d.Outputs) > 0):
		return "needs ACC as its only output, as in ->ACC<4KB>"
	case fills && d.AccSize.Reg == 0 && d.AccSize.Imm < 0:
		return "cannot give ACC a negative size"
	}
	return ""
}

func (d *draft) tilesProblem() string {
	kind, in, out := d.Kind.Info(), len(d.Inputs), len(d.Outputs)
	// More than 8 tiles can be encoded, and so raise when the block runs.
	several := kind.Inputs.Max+kind.Outputs.Max == isa.MaxInputTiles && !d.Data.Whole
	switch {
	case slices.ContainsFunc(d.Outputs, func(o isa.TileOut) bool { return o.Queue == isa.QueueS }):
		return "has no groups, and so no stack"
	case kind.Reach.Has(isa.FillsACC):
		return d.operandsProblem()
	case in > 0 && kind.Inputs.Max == 0:
		return "takes no input tile"
	case out > 0 && kind.Outputs.Max == 0:
		return "writes memory, and takes no output tile: remove the output that the header lists"
	case in == 0 && kind.Inputs.Min > 0:
		return "needs an input tile, such as T#1"
	case out == 0 && kind.Outputs.Min > 0:
		return "needs an output tile, as in ->T<1KB>"
	case several:
	case d.Kind == isa.MSCATTER && !kind.Inputs.Allows(in):
		return "takes two input tiles: the data, then the offsets"
	case d.Kind == isa.ACCCVT && !kind.Outputs.Allows(out):
		return "takes one output tile, and a second for the maximum of each row"
	case d.Data.Whole && d.Kind != isa.TMOV && in+out > 1:
		return "with bounds of 0 moves one whole tile, not several"
	case !kind.Inputs.Allows(in) || !kind.Outputs.Allows(out):
		return "takes one input tile and one output tile"
	}
	return ""
}

// operandsProblem counts the input tiles of a multiply.
func (d *draft) operandsProblem() string {
	kind := d.Kind.Info()
	var needed []string
	for i, t := range []*isa.ElementType{d.Data.Type, d.Data.Second} {
		name := "AB"[i : i+1]
		needed = append(needed, name)
		if kind.Scaled && t.NeedsScale() {
			needed = append(needed, "the scales of "+name)
		}
	}
	if kind.Biased {
		needed = append(needed, "the bias")
	}
	if in := len(d.Inputs); in != len(needed) && in != kind.Inputs.Max {
		return fmt.Sprintf("takes %d input tiles (%s), and this header lists %d", len(needed), strings.Join(needed, ", "), in)
	}
	return ""
}

func (d *draft) registersProblem() string {
	switch args := d.Kind.Info().Args; {
	case len(d.Results) > 0:
		return "writes no GGPR"
	case d.Kind == isa.ACCCVT && slices.Contains(d.Args, 0):
		return "cannot scale by the register zero, which marks an unused field"
	case args.Allows(len(d.Args)):
		return ""
	case args.Max == 0:
		return "takes no GGPR"
	case args.Min == 0:
		return "takes at most one GGPR, the scale"
	case args.Max == 1:
		return "needs its address as [base]"
	}
	return "needs its address as [base] or [base, stride]"
}
