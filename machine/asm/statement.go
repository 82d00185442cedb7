package asm

import (
	"slices"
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
	end      int    // the offset of the line's end
	mnemonic string // in lower case
	role     role
	labels   []*label
	placement

	draft *draft    // the header that an opener or descriptor is part of
	body  *isa.Body // the body that an instruction is in, if any
	index int       // its place there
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
	return &parser{scanner{text: a.code[:st.end], pos: st.offset + len(st.mnemonic), line: st.line}, &a.symbols}
}

// text returns the statement as written, with its blanks folded.
func (a *assembler) text(st *statement) string {
	return strings.Join(strings.Fields(a.code[st.offset:st.end]), " ")
}

// splitter cuts the code into statements.
type splitter struct {
	*assembler
	next       statement // gathers the labels and the placement of the one to come
	labelCount int
}

func (a *assembler) split() {
	a.code = a.blankComments()
	a.statements = make([]statement, 0, min(strings.Count(a.code, "\n"), len(a.code)/16, MaxInstructions)+2)
	s, at := splitter{assembler: a}, position{}
	for line := range strings.SplitSeq(a.code, "\n") {
		at.line++
		p := parser{scanner{text: a.code[:at.offset+len(line)], pos: at.offset, line: at.line}, &a.symbols}
		s.readLine(&p)
		if a.report(&p); a.stopped {
			return
		}
		at.offset += len(line) + 1
	}
	s.next.role = endOfText
	a.statements = append(a.statements, s.next)
	a.nameNumericLabels()
}

func (s *splitter) readLine(p *parser) {
	if p.atEnd() || s.listingLine(p) {
		return
	}
	word, at := p.word()
	for word != "" && p.accept(":") {
		s.addLabel(p, word, at)
		word, at = p.word()
	}
	name := strings.ToLower(word)
	if isIgnoredDirective(name) {
		return
	}
	switch p.checkCharacters(); {
	case p.failed(), word == "" && p.atEnd():
	case word == "" && p.sees("->"):
		p.failAt(at, "a statement stands on one line: join these outputs to the line that they belong to")
	case word == "":
		p.expected("an instruction")
	case word[0] == '.':
		s.directive(p, name, at)
	case len(s.statements) == MaxInstructions:
		s.overLimit(p, at, MaxInstructions, "instructions")
	default:
		s.next.position, s.next.end, s.next.mnemonic, s.next.role = position{p.line, at}, len(p.text), name, roleOf(name)
		s.statements = append(s.statements, s.next)
		s.next = statement{}
	}
}

func (s *splitter) overLimit(p *parser, at, limit int, what string) {
	s.errorAt(position{p.line, at}, "the assembly has more than the limit of %d %s", limit, what)
	s.stopped = true
	p.skipRest()
}

func (s *splitter) addLabel(p *parser, name string, at int) {
	if s.labelCount++; s.labelCount > MaxLabels {
		s.overLimit(p, at, MaxLabels, "labels")
	}
	l := &label{name: name, position: position{p.line, at}, addr: s.next.addr, placed: s.next.placed}
	p.defineLabel(l)
	s.next.labels = append(s.next.labels, l)
}

// place gives the next statement its address.
func (s *splitter) place(addr uint64) {
	s.next.placement = placement{addr: addr, placed: true}
	s.markAddress(addr, len(s.statements))
}

func roleOf(mnemonic string) role {
	if _, ok := descriptors[mnemonic]; ok {
		return descriptor
	}
	first, _, _ := strings.Cut(mnemonic, ".")
	if _, oneLine := blockKind(first); oneLine || slices.Contains(unmodelledBlocks, first) {
		return opener
	}
	if first, _, _ = strings.Cut(withoutPrefix(mnemonic), "."); first == "bstart" {
		return opener
	}
	return instruction
}

var (
	ignoredDirectives = strings.Fields(`.text .section .data .rodata .bss .file .ident .globl .global .local .weak .hidden
		.type .size .align .p2align .balign .option .addrsig .addrsig_sym`)
	dataDirectives = strings.Fields(`.byte .2byte .4byte .8byte .half .hword .short .word .long .int .dword .xword .quad .octa
		.float .single .double .string .ascii .asciz .zero .space .skip .fill .comm .lcomm .incbin .inst .insn .uleb128 .sleb128`)
	macroDirectives = strings.Fields(".macro .endm .rept .irp .irpc .endr .include .if .ifdef .ifndef .else .endif .org")
)

func isIgnoredDirective(name string) bool {
	return strings.HasPrefix(name, ".") && (slices.Contains(ignoredDirectives, name) || strings.HasPrefix(name, ".cfi_"))
}

func (s *splitter) directive(p *parser, name string, at int) {
	switch {
	case name == ".equ":
		p.defineConstant()
	case name == ".at":
		s.place(p.address())
		if p.accept(",") {
			s.next.size, s.next.sized, s.next.wholeHeader = p.address()-s.next.addr, true, true
		}
	case name == "...":
		p.failAt(at, "the three dots stand for lines that were left out: fill those in, or delete the dots")
	case slices.Contains(dataDirectives, name):
		p.failAt(at, "the data directive %s is not supported: a program holds no data, so put it in memory or a tile from the script", name)
	case slices.Contains(macroDirectives, name):
		p.failAt(at, "the directive %s is not supported, and ignoring it would change the program", name)
	default:
		p.failAt(at, "unknown directive %s%s; a label needs a colon", clip(p.text[at:at+len(name)]), hint(name, append([]string{".equ"}, ignoredDirectives...)))
	}
	p.expectEnd()
}
