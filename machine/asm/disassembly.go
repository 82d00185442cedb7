package asm

import (
	"maps"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// AssembleDisassembly assembles a listing that was made from machine code.
//
// Code may hold words that never run, so it is not refused for a word that
// cannot stand where it does, such as a descriptor outside any header. That word
// raises bad-encoding if it runs, as one that decodes to nothing does. A faulty
// line of a header makes its whole block raise.
func AssembleDisassembly(name, listing string) (*isa.Program, error) {
	// Setting words aside changes the blocks around them, which may show further
	// faults. Each round finds all of one depth, and few depths are possible.
	const rounds = 8
	rejected := map[int]string{}
	for round := 1; ; round++ {
		a := &assembler{rejected: rejected}
		p, err := a.assemble(name, listing)
		if err == nil || a.stopped || round == rounds {
			return p, err
		}
		rejected = a.withFaultyLines()
	}
}

// fromMachineCode reports whether the text is a disassembly, whose faults are
// set aside and not reported.
func (a *assembler) fromMachineCode() bool { return a.rejected != nil }

// withFaultyLines returns the rejected lines, and with them those that had an
// error in this round. For a line of a header, it takes the header's first.
func (a *assembler) withFaultyLines() map[int]string {
	rejected := maps.Clone(a.rejected)
	for _, e := range a.sortedErrors() {
		line := e.Line
		i, found := slices.BinarySearchFunc(a.statements[:len(a.statements)-1], line, func(st statement, line int) int { return st.line - line })
		if found && a.statements[i].role == descriptor && a.statements[i].draft != nil && a.statements[i].draft.split {
			line = a.statements[i].draft.Line
		}
		if rejected[line] == "" {
			rejected[line] = e.Message
		}
	}
	return rejected
}

// adaptToMachineCode changes a statement of a disassembly before it is read.
func (s *splitter) adaptToMachineCode(st *statement) {
	// Machine code names a target by its address alone. The symbol after it is
	// only a remark, and may be the name of several places.
	if remark := strings.Index(s.code[st.operands:st.end], " <"); remark >= 0 {
		st.end = st.operands + remark
	}
	var inHeader, inBadHeader bool
	if n := len(s.statements); n > 0 {
		previous := &s.statements[n-1]
		inBadHeader = previous.role == opener && previous.mnemonic == unknownWord
		inHeader = !inBadHeader && (previous.role == opener || previous.role == descriptor)
	}
	switch {
	case st.role == descriptor && inBadHeader:
		st.mnemonic, st.role = unknownWord, opener
	case s.rejected[st.line] != "" && st.role == opener:
		st.mnemonic = unknownWord
	case s.rejected[st.line] != "":
		st.mnemonic, st.role = unknownWord, instruction
	case st.mnemonic == unknownWord && inHeader && s.looksLikeDescriptor(st):
		// The header must not run without whatever this word would add to it.
		st.role = descriptor
	}
}

// looksLikeDescriptor reports whether an unknown word is of the class that all
// descriptors of 32 bits are in, whose lowest four bits are 0011.
func (s *splitter) looksLikeDescriptor(st *statement) bool {
	return st.size == 4 && strings.HasSuffix(strings.TrimRight(s.code[:st.offset], " "), "3")
}

// unknownText returns the text to show for a word that raises bad-encoding.
func (a *assembler) unknownText(st *statement) string {
	if reason := a.rejected[st.line]; reason != "" {
		return a.text(st) + " (" + reason + ")"
	}
	return a.text(st)
}

// newBadBlock returns the header of a word that stands where a header should.
func (a *assembler) newBadBlock(st *statement) *draft {
	d := newDraft()
	d.Kind, d.Line, d.Text, d.at = isa.BadBlock, st.line, a.unknownText(st), st.position
	return d
}
