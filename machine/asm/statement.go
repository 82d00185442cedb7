package asm

import (
	"regexp"
	"strings"

	"example.com/lxsh/machine/isa"
)

// role is what a statement is to the program's structure.
type role uint8

const (
	instruction role = iota
	opener           // a one-line header, or the BSTART of a split one
	descriptor
	endOfText
)

// statement is a line that takes up addresses.
type statement struct {
	position        // of the mnemonic
	operands int    // the offset that follows the mnemonic
	end      int    // the offset of the line's end
	mnemonic string // in lower case
	role     role
	labels   []*label
	placement
	// listed says that the line is a listing's, where setret takes an address.
	listed bool
	// link says that this is the c.setret for which a BSTART's "ra=label" stands.
	link bool

	draft *draft    // the header that an opener or descriptor is part of
	body  *isa.Body // the body that an instruction is in, if any
	index int       // its place there, or among the parts of its header
}

// placement is a statement's address and size. Those that the text does not
// give are found by layOut.
type placement struct {
	addr, size    uint64
	placed, sized bool
	wholeHeader   bool // the size covers the descriptors that follow
}

func (st *statement) isStop() bool {
	op := isa.Lookup(st.mnemonic)
	return op != nil && op.Class == isa.Stop
}

// parser returns a parser that stands after the statement's mnemonic.
func (a *assembler) parser(st *statement) *parser {
	return &parser{scanner{text: a.code[:st.end], pos: st.operands, line: st.line}, &a.symbols}
}

// text returns the statement as written, with its blanks folded.
func (a *assembler) text(st *statement) string {
	if st.link {
		return "c.setret " + strings.TrimSpace(a.code[st.operands:st.end]) + ", ->ra"
	}
	written := strings.TrimRight(a.code[st.offset:st.end], " ")
	if !strings.Contains(written, "  ") {
		return written
	}
	return strings.Join(strings.Fields(written), " ")
}

// splitter cuts the code into statements.
type splitter struct {
	*assembler
	next       statement // gathers the labels and the placement of the one to come
	labelCount int
	// inListing says that a line has shown the text to be a listing.
	inListing bool
	// mnemonics holds what is known of each mnemonic so far, by its spelling.
	mnemonics map[string]mnemonicRole

	// sectionName names the section that lines now go to. If that is one of data,
	// data is its open piece. Any other but the text is dropped.
	sectionName string
	data        *section
	// latest holds the last piece of each data section.
	latest map[string]*section
	// initialized counts the bytes of data that take room.
	initialized uint64
}

func (a *assembler) split() {
	a.code = a.blankComments()
	a.statements = make([]statement, 0, min(strings.Count(a.code, "\n"), len(a.code)/16, maxInstructions)+2)
	if a.fromMachineCode() {
		a.marked = make(marks, 0, cap(a.statements))
	}
	s, at := splitter{assembler: a, sectionName: textSection, mnemonics: map[string]mnemonicRole{}}, position{}
	p := &parser{symbols: &a.symbols}
	for line := range strings.SplitSeq(a.code, "\n") {
		at.line++
		p.scanner = scanner{text: a.code[:at.offset+len(line)], pos: at.offset, line: at.line}
		s.readLine(p)
		a.report(p)
		if a.stopped {
			return
		}
		at.offset += len(line) + 1
	}
	a.marked = a.marked.settled(len(a.statements))
	s.next.role = endOfText
	a.statements = append(a.statements, s.next)
	a.nameNumericLabels()
}

func (s *splitter) readLine(p *parser) {
	if p.atEnd() {
		return
	}
	wasWholeLine := s.listingLine(p)
	if wasWholeLine {
		return
	}
	word, at := p.word()
	for word != "" && p.sees(":") {
		p.skip(":")
		s.addLabel(p, word, word, at)
		word, at = p.word()
	}
	if word == "" && p.sees(unknownWord) {
		p.skip(unknownWord)
		word = unknownWord
	}
	if strings.HasPrefix(word, ".") {
		s.directive(p, strings.ToLower(word), at)
		return
	}
	p.checkCharacters()
	switch {
	case p.failed(), word == "" && p.atEnd():
	case word == "" && p.sees("->"):
		p.failAt(at, "a statement stands on one line: join these outputs to the line that they belong to")
	case word == "":
		p.expected("an instruction")
	case s.sectionName != textSection:
		p.failAt(at, "this instruction is in the section %s, which holds no code: write .text before it", clip(s.sectionName))
	case len(s.statements) >= maxInstructions:
		s.overLimit(p, at, maxInstructions, "instructions")
	default:
		s.addStatement(p, word, at)
	}
}

// unknownWord is what a listing prints for a word that decodes to nothing.
const unknownWord = "<unknown>"

// linkOperand matches the "ra=" by which a call names where it returns to.
var linkOperand = regexp.MustCompile(`(?i)[, ] *ra *=`)

func (s *splitter) addStatement(p *parser, written string, at int) {
	st := s.next
	s.next = statement{}
	st.position, st.operands, st.end = position{p.line, at}, at+len(written), len(p.text)
	known := s.classify(written)
	st.mnemonic, st.role = known.mnemonic, known.role
	if st.mnemonic == "b.hint" && isTraceMark(p.peekWord()) {
		st.role = opener
	}
	if s.fromMachineCode() {
		s.adaptToMachineCode(&st)
	}
	var link []int
	if st.role == opener && strings.Contains(p.text[st.operands:], "=") {
		link = linkOperand.FindStringIndex(p.text[st.operands:])
	}
	if link == nil {
		s.statements = append(s.statements, st)
		return
	}
	setret := statement{position: position{p.line, st.operands + link[0]}, operands: st.operands + link[1], end: st.end,
		mnemonic: "c.setret", listed: st.listed, link: true}
	st.end = setret.offset
	s.statements = append(s.statements, st, setret)
}

func (s *splitter) overLimit(p *parser, at, limit int, what string) {
	s.errorAt(position{p.line, at}, "the assembly has more than the limit of %d %s", limit, what)
	s.stopped = true
	p.skipRest()
}

// addLabel defines a label at the next statement or the next byte of data.
func (s *splitter) addLabel(p *parser, name, symbol string, at int) {
	s.labelCount++
	if s.labelCount > maxLabels {
		s.overLimit(p, at, maxLabels, "labels")
	}
	l := &label{name: name, symbol: symbol, position: position{p.line, at}}
	switch {
	case s.data != nil:
		l.addr = s.data.Size
		s.data.labels = append(s.data.labels, l)
	case s.sectionName == textSection:
		l.addr, l.placed = s.next.addr, s.next.placed
		s.next.labels = append(s.next.labels, l)
	default:
		return
	}
	p.defineLabel(l)
	if !allDigits(name) {
		s.named = append(s.named, l)
	}
}

// place gives the next statement its address.
func (s *splitter) place(addr uint64) {
	s.next.placement = placement{addr: addr, placed: true}
	s.marked = append(s.marked, mark{addr, len(s.statements)})
}

// mnemonicRole is a mnemonic in lower case, and the role that it gives a statement.
type mnemonicRole struct {
	mnemonic string
	role     role
}

// classify works out the role of each spelling once, as a long text has few.
func (s *splitter) classify(written string) mnemonicRole {
	known, ok := s.mnemonics[written]
	if !ok {
		mnemonic := strings.ToLower(written)
		known = mnemonicRole{mnemonic, roleOf(mnemonic)}
		s.mnemonics[written] = known
	}
	return known
}

func roleOf(mnemonic string) role {
	_, isDescriptor := descriptors[mnemonic]
	switch {
	case isDescriptor:
		return descriptor
	case opensHeader(mnemonic):
		return opener
	}
	return instruction
}

// isTraceMark reports whether the operand of a B.HINT makes it a block of its own.
func isTraceMark(operand string) bool {
	return strings.EqualFold(operand, "TRACE.begin") || strings.EqualFold(operand, "TRACE.end")
}
