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

	// byAddress says that a scalar block gave its target as an address.
	byAddress bool
	// typesSwapped says that BSTART gave TCVT's result type, and B.ARG its source type.
	typesSwapped bool

	bound     [3]bool // which bounds were given
	hasData   bool    // it has a B.DATR
	writesACC bool    // it has ACC as an output
}

func newDraft() *draft {
	one := isa.Value{Imm: 1}
	return &draft{Header: &isa.Header{Bounds: [3]isa.Value{one, one, one}}}
}

func (a *assembler) readHeaders() {
	a.labelAt = a.statementLabel
	var open *draft
	repeats := repeatedHeaders{byText: map[string]*draft{}}
	for i := range a.statements {
		st := &a.statements[i]
		if st.draft != nil { // It is a descriptor of a header that was copied.
			continue
		}
		// A trace mark that stands amid descriptors is one of them, and no block.
		if st.mnemonic == "b.hint" && open != nil && a.statements[i+1].role == descriptor {
			st.role = descriptor
		}
		if open != nil && st.role != descriptor {
			a.finishHeader(open)
			open = nil
		}
		switch {
		case a.stopped:
			return
		case st.role == opener && st.mnemonic == unknownWord:
			open = a.newBadBlock(st)
		case st.role == opener:
			lines := a.statements[i : i+1+a.descriptorsAfter(i)]
			text := repeats.textOf(a, lines, &a.statements[i+len(lines)])
			if earlier := repeats.find(a, text); earlier != nil {
				earlier.repeatAt(lines)
				continue
			}
			open = a.openHeader(st, len(lines))
			repeats.remember(text, open)
		case st.role == descriptor:
			a.readDescriptor(open, st)
		}
		st.draft = open
	}
}

// descriptorsAfter counts the descriptors that directly follow a statement.
func (a *assembler) descriptorsAfter(i int) int {
	n := 0
	for a.statements[i+1+n].role == descriptor {
		n++
	}
	return n
}

// headerLine holds what a headerReader points to.
type headerLine struct {
	reader headerReader
	parser parser
	part   isa.Part
}

// headerReader adds one line to a header.
type headerReader struct {
	*parser
	*draft
	part       *isa.Part // what this line gives
	mnemonic   string    // as written
	mnemonicAt int
}

// readHeaderLine runs read on one line of a header.
func (a *assembler) readHeaderLine(d *draft, st *statement, kind isa.PartKind, read func(*headerReader)) {
	written := a.code[st.offset:st.operands]
	// One reader serves for all lines, since a listing has tens of thousands.
	r := &a.headerLine.reader
	a.headerLine.parser = *a.parser(st)
	a.headerLine.part = isa.Part{Kind: kind, Mnemonic: strings.ToUpper(written), Line: st.line, Text: a.text(st)}
	*r = headerReader{&a.headerLine.parser, d, &a.headerLine.part, clip(written), st.offset}
	read(r)
	r.expectEnd()
	d.faulty = d.faulty || r.failed()
	a.report(r.parser)
	if d.split {
		st.index = len(d.Parts)
		d.Parts = append(d.Parts, *r.part)
	}
}

// openHeader reads the first of a header's lines.
func (a *assembler) openHeader(st *statement, lines int) *draft {
	d := newDraft()
	if lines > 1 {
		d.Parts = make([]isa.Part, 0, lines)
	}
	d.Line, d.Text, d.at = st.line, a.text(st), st.position
	a.readHeaderLine(d, st, isa.OpeningPart, func(r *headerReader) { r.opening(st.mnemonic) })
	d.refused = d.faulty
	return d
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
	r.draft.target = r.parser.target()
	if r.draft.target != nil {
		r.draft.target.startsBody = true
	}
}

// bindings reads the rest of a one-line header: arguments, inputs, and after
// the arrow, outputs.
func (r *headerReader) bindings() {
	var arguments, outputs, hasArgs, hasResults bool
	r.parts(func() {
		outputs = outputs || r.sees("->")
		r.skip("->")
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
			r.Args = r.ggprList()
			if r.Kind.HasBody() {
				r.Args = withoutZero(r.Args)
			}
		case strings.HasPrefix(strings.ToUpper(r.peekWord()), "D#"):
			r.Waits = append(r.Waits, r.dependency())
		case outputs && r.seesKeyword("D"):
			r.skipWord()
			r.Marks = true
		case outputs && r.seesKeyword("ACC"):
			r.skipWord()
			r.accOutput(at)
		case outputs:
			r.Outputs = append(r.Outputs, r.tileOut())
		case r.Kind.Reaches(isa.ReadsACC) && r.seesKeyword("ACC"):
			r.skipWord()
		default:
			r.Inputs = append(r.Inputs, r.tileRef())
		}
	})
}

// accOutput reads the size that follows the output ACC, which stands at an offset.
func (r *headerReader) accOutput(at int) {
	if !r.Kind.Reaches(isa.FillsACC) {
		r.failAt(at, "a %v block cannot write ACC, the accumulator: only a multiply does", r.Kind)
	}
	r.once(&r.writesACC, at, "output ACC")
	r.AccSize = r.outputSize("ACC", at)
}

// once refuses the second of something that a header has one of.
func (r *headerReader) once(seen *bool, at int, what string) {
	if *seen {
		r.failAt(at, "the header already has its %s", what)
	}
	*seen = true
}

// seesArguments tells a header's <LB0:...> from a listing's <name>. It reads
// ahead in a copy of the scanner.
func (s scanner) seesArguments() bool {
	if !s.sees("<") {
		return false
	}
	s.skip("<")
	if !s.seesKeyword("lb0", "lb1", "lb2") {
		return s.seesKeyword("dr", "vs8", "vs16")
	}
	s.skipWord()
	return s.sees(":")
}

// arguments reads the list in angle brackets.
func (r *headerReader) arguments() {
	var sized bool
	var seen attributesSeen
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
		case !r.Kind.HasBody():
			r.dataArgument(&seen)
		case r.seesKeyword("DR"):
			r.skipWord()
			r.DR = true
		case r.seesRegisterSet():
			r.registerSet()
			r.once(&sized, at, "VS8 or VS16")
		default:
			r.refuseBranchType()
			r.expected("LB0:, LB1:, LB2:, VS8, VS16 or DR")
		}
	})
}

func (s *scanner) seesRegisterSet() bool { return s.seesKeyword("VS8", "VS16", "VS32", "VS64") }

// registerSet reads the word that seesRegisterSet found.
func (r *headerReader) registerSet() {
	word, at := r.word()
	switch strings.ToUpper(word) {
	case "VS8":
		r.VS8 = true
	case "VS32", "VS64":
		r.failAt(at, "%s is reserved: a block has VS8 or VS16", word)
	}
}

// finishHeader checks what only the whole header shows.
func (a *assembler) finishHeader(d *draft) {
	d.BadLast = misplacesLast(d.Parts)
	switch family := d.Kind.Family(); {
	case d.faulty:
	case family == isa.MoveFamily || family == isa.MatrixFamily:
		if problem := d.finishData(); problem != "" {
			a.errorAt(d.at, "%v %s", d.Kind, problem)
			d.faulty = true
		}
	case family == isa.VectorFamily && d.target == nil:
		a.errorAt(d.at, "this header has no body: it needs a B.TEXT with the body's label")
	}
}

// misplacesLast reports whether the final tile descriptor lacks "last", or
// another has it.
func misplacesLast(parts []isa.Part) bool {
	final := true
	for _, part := range slices.Backward(parts) {
		if part.Kind != isa.TilesPart {
			continue
		}
		if part.Last != final {
			return true
		}
		final = false
	}
	return false
}
