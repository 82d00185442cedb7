package asm

import (
	"maps"
	"slices"
	"strings"
)

var (
	ignoredDirectives = strings.Fields(".file .ident .globl .global .local .weak .hidden .type .size .option .addrsig .addrsig_sym")
	// alignDirectives pad data. In code they are ignored.
	alignDirectives = strings.Fields(".align .p2align .balign")
	otherData       = strings.Fields(`.half .hword .word .int .dword .xword .octa .float .single .double
		.skip .fill .comm .lcomm .incbin .inst .insn .uleb128 .sleb128`)
	macroDirectives = strings.Fields(".macro .endm .rept .irp .irpc .endr .include .if .ifdef .ifndef .else .endif .org")
	sectionNames    = []string{textSection, dataSection, zeroSection, readOnlySection}
)

// directive reads a line whose first word starts with a dot.
func (s *splitter) directive(p *parser, name string, at int) {
	inText, isData := s.sectionName == textSection, isDataDirective(name) || slices.Contains(otherData, name)
	switch {
	case slices.Contains(ignoredDirectives, name), strings.HasPrefix(name, ".cfi_"):
	case slices.Contains(sectionNames, name):
		s.chooseSection(name, position{p.line, at})
	case name == ".section":
		p.skip(`"`)
		section, _ := p.expectWord("the name of a section")
		s.chooseSection(section, position{p.line, at})
	case s.data != nil && isDataDirective(name):
		s.dataDirective(p, name)
	case inText && slices.Contains(alignDirectives, name):
	case !inText && s.data == nil && isData:
		// The data of other sections, such as notes for debuggers, is dropped.
	default:
		p.checkCharacters()
		s.otherDirective(p, name, at)
		p.expectEnd()
	}
}

func (s *splitter) otherDirective(p *parser, name string, at int) {
	switch {
	case name == ".equ":
		p.defineConstant()
	case name == ".at":
		s.place(p.address())
		if p.sees(",") {
			p.skip(",")
			s.next.size, s.next.sized, s.next.wholeHeader = p.address()-s.next.addr, true, true
		}
	case name == "...":
		p.failAt(at, "the three dots stand for lines that were left out: fill those in, or delete the dots")
	case isDataDirective(name):
		p.failAt(at, "the data directive %s stands in code: write .data or .rodata before it", name)
	case slices.Contains(otherData, name):
		p.failAt(at, "the data directive %s is not supported: in a data section, write .byte, .short, .long, .quad, .zero, .ascii or .asciz", name)
	case slices.Contains(macroDirectives, name):
		p.failAt(at, "the directive %s is not supported, and ignoring it would change the program", name)
	default:
		known := slices.Concat([]string{".equ", ".section"}, sectionNames, ignoredDirectives,
			slices.Sorted(maps.Keys(numberWidths)), slices.Sorted(maps.Keys(dataDirectives)))
		p.failAt(at, "unknown directive %s%s; a label needs a colon", clip(p.text[at:at+len(name)]), hint(name, known))
	}
}
