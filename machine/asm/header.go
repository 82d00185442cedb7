package asm

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// draft is a header while it is being read.
type draft struct {
	*isa.Header
	at       position
	split    bool
	refused  bool   // its first line had an error, so its kind is not known
	faulty   bool   // it has had an error, so what it lacks means nothing
	target   *label // its body, or where a scalar block goes on
	targetAt position

	bound    [3]bool // which bounds were given
	lastSeen []bool  // for each tile descriptor, whether it has "last"
	hasData  bool    // it has a B.DATR
}

// unmodelledBlocks are the one-line headers of blocks that are out of scope.
var unmodelledBlocks = strings.Fields("fentry fexit fret mcopy mset esave ercov mamulb tmatmul tcopy tcvt xb")

var branchTypes = strings.Fields("DIRECT COND CALL RET IND ICALL")

// blockKind finds a kind that has a one-line header by its name, in any case.
func blockKind(name string) (isa.BlockKind, bool) {
	for kind := isa.VPAR; kind <= isa.TMOV; kind++ {
		if kind.Family() != isa.ScalarFamily && len(name) == len(kind.String()) && strings.EqualFold(name, kind.String()) {
			return kind, true
		}
	}
	return 0, false
}

func (a *assembler) readHeaders() {
	a.labelAt = a.statementLabel
	var open *draft
	for i := range a.statements {
		st := &a.statements[i]
		if open != nil && st.role != descriptor {
			a.finishHeader(open)
			open = nil
		}
		switch {
		case a.stopped:
			return
		case st.role == opener:
			open = a.openHeader(st)
		case st.role == descriptor:
			a.readDescriptor(open, st)
		}
		st.draft = open
	}
}

// headerReader adds one line to a header.
type headerReader struct {
	*parser
	*draft
	mnemonic   string // as written
	mnemonicAt int
}

// readHeaderLine runs read on one line of a header.
func (a *assembler) readHeaderLine(d *draft, st *statement, read func(*headerReader)) {
	r := &headerReader{a.parser(st), d, clip(a.code[st.offset : st.offset+len(st.mnemonic)]), st.offset}
	read(r)
	r.expectEnd()
	d.faulty = d.faulty || r.failed()
	a.report(r.parser)
}

func (a *assembler) openHeader(st *statement) *draft {
	one := isa.Value{Imm: 1}
	d := &draft{Header: &isa.Header{Bounds: [3]isa.Value{one, one, one}, Line: st.line, Text: a.text(st)}, at: st.position}
	a.drafts = append(a.drafts, d)
	a.program.Headers = append(a.program.Headers, d.Header)
	a.readHeaderLine(d, st, func(r *headerReader) { r.opening(st.mnemonic) })
	d.refused = d.faulty
	return d
}

func (r *headerReader) opening(mnemonic string) {
	stem, suffix, dotted := strings.Cut(withoutPrefix(mnemonic), ".")
	kind, oneLine := blockKind(stem)
	switch {
	case stem == "bstart":
		r.split = true
		r.splitOpening(isa.FormOf(mnemonic), suffix, dotted)
	case !oneLine:
		r.failAt(r.mnemonicAt, "%s is out of scope: lxsh runs vector, memory and standard scalar blocks, TLOAD, TSTORE and TMOV", r.mnemonic)
	case kind.MovesTiles():
		r.Kind = kind
		r.moveHeader(suffix, dotted)
	case dotted:
		r.failAt(r.mnemonicAt, "%v takes no suffix", kind)
	default:
		r.Kind = kind
		r.bodyLabel()
		r.bindings()
	}
}

// bodyLabel reads the label of the header's body.
func (r *headerReader) bodyLabel() {
	word := r.peekWord()
	if word == "" || strings.Contains(word, "#") {
		r.failAt(r.here(), "a %v header needs the label of its body", r.Kind)
	}
	if r.labels[word] == nil {
		r.refuseBranchType()
	}
	r.targetAt = r.position()
	if r.draft.target = r.parser.target(); r.draft.target != nil {
		r.draft.target.startsBody = true
	}
}

func (r *headerReader) refuseBranchType() {
	if word, at := r.peekWord(), r.here(); r.keyword(branchTypes...) {
		r.failAt(at, "a %v block cannot have the branch type %s: it always falls through to the next header", r.Kind, word)
	}
}

// bindings reads the rest of a one-line header: arguments, inputs, and after
// the arrow, outputs.
func (r *headerReader) bindings() {
	var arguments, outputs, hasArgs, hasResults bool
	r.parts(func() {
		outputs = r.accept("->") || outputs
		r.refuseBranchType()
		switch at := r.here(); {
		case r.sees("<"):
			r.once(&arguments, at, "list of arguments")
			r.arguments()
		case r.sees("[") && outputs:
			r.once(&hasResults, at, "list of output GGPRs")
			r.Results = withoutZero(r.ggprList())
		case r.sees("["):
			r.once(&hasArgs, at, "list of input GGPRs; outputs follow ->")
			if r.Args = r.ggprList(); !r.Kind.MovesTiles() {
				r.Args = withoutZero(r.Args)
			}
		case r.dependency(), outputs && r.keyword("D"):
		case outputs:
			r.Outputs = append(r.Outputs, r.tileOut())
		default:
			r.Inputs = append(r.Inputs, r.tileRef())
		}
	})
}

// once refuses the second of something that a header has one of.
func (r *headerReader) once(seen *bool, at int, what string) {
	if *seen {
		r.failAt(at, "the header already has its %s", what)
	}
	*seen = true
}

// seesArguments tells a header's <LB0:...> from a listing's <name>.
func (s scanner) seesArguments() bool {
	return s.accept("<") && (s.keyword("lb0", "lb1", "lb2") && s.sees(":") || s.keyword("dr", "vs8", "vs16"))
}

// arguments reads the list in angle brackets.
func (r *headerReader) arguments() {
	var sized, padded bool
	r.expect("<")
	r.list(">", func() {
		at := r.here()
		if n, ok := r.boundName(); ok {
			r.once(&r.bound[n], at, "LB"+string(rune('0'+n)))
			r.expect(":")
			r.Bounds[n] = r.boundValue()
			return
		}
		switch {
		case r.Kind.MovesTiles() && r.Data.Type == nil:
			r.Data.Type = r.dataType()
		case r.Kind == isa.TSTORE:
			r.failAt(at, "TSTORE takes bounds and a type, and no pad")
		case r.Kind.MovesTiles():
			r.once(&padded, at, "pad")
			r.Data.Pad = r.pad()
		case r.keyword("DR"):
			r.DR = true
		case r.registerSet():
			r.once(&sized, at, "VS8 or VS16")
		default:
			r.refuseBranchType()
			r.expected("LB0:, LB1:, LB2:, VS8, VS16 or DR")
		}
	})
}

// registerSet reads VS8 or VS16, if one comes next.
func (r *headerReader) registerSet() bool {
	word, at := r.peekWord(), r.here()
	if r.keyword("VS32", "VS64") {
		r.failAt(at, "%s is reserved: a block has VS8 or VS16", word)
	}
	if r.keyword("VS8") {
		r.VS8 = true
		return true
	}
	return r.keyword("VS16")
}

// finishHeader checks what only the whole header shows.
func (a *assembler) finishHeader(d *draft) {
	if last := slices.Index(d.lastSeen, true); len(d.lastSeen) > 0 {
		d.BadLast = last != len(d.lastSeen)-1
	}
	switch {
	case d.faulty, d.Kind == isa.STD:
	case d.Kind.MovesTiles():
		if problem := d.finishMove(); problem != "" {
			a.errorAt(d.at, "%v %s", d.Kind, problem)
		}
	case d.target == nil:
		a.errorAt(d.at, "this header has no body: it needs a B.TEXT with the body's label")
	}
}
