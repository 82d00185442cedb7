package asm

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// repeatedWords holds the instructions of a disassembly that have been read.
// Machine code repeats most of its words, and without labels and constants one
// text always means the same, so each is read once.
type repeatedWords map[wordText]*isa.Instruction

type wordText struct {
	text          string
	inScalarBlock bool
}

func (a *assembler) wordText(st *statement) wordText {
	return wordText{a.code[st.offset:st.end], st.draft != nil}
}

func (words repeatedWords) remember(a *assembler, st *statement, in *isa.Instruction) {
	// A branch's target depends on its body, and an unknown word has its own size.
	if in.Op.Class != isa.Branch && in.Op.Class != isa.Undecodable {
		words[a.wordText(st)] = in
	}
}

// find returns an earlier instruction that has a statement's text, or nil.
func (words repeatedWords) find(a *assembler, st *statement) *isa.Instruction {
	if st.body == nil || st.mnemonic == unknownWord {
		return nil
	}
	return words[a.wordText(st)]
}

// repeat makes the statement's instruction a copy of an earlier one.
func (st *statement) repeat(earlier *isa.Instruction) {
	in := &st.body.Instructions[st.index]
	*in = *earlier
	in.Addr, in.Line = st.addr, st.line
}

// repeatedHeaders does for the headers of tile moves and matrix blocks what
// [repeatedWords] does for instructions. An unrolled kernel has thousands of them,
// in a few dozen spellings, and they name no label.
type repeatedHeaders struct {
	byText map[string]*draft
	buffer []byte
}

// textOf joins the lines of a header, which the statement next follows. The text
// is valid until the next call, and is nil if the header must be read in any case.
func (h *repeatedHeaders) textOf(a *assembler, lines []statement, next *statement) []byte {
	// A trace mark may turn out to be one more descriptor.
	if !a.fromMachineCode() || len(lines) == 1 || next.mnemonic == "b.hint" {
		return nil
	}
	h.buffer = h.buffer[:0]
	for i := range lines {
		h.buffer = append(h.buffer, a.code[lines[i].offset:lines[i].end]...)
		h.buffer = append(h.buffer, '\n')
	}
	return h.buffer
}

func (h *repeatedHeaders) remember(text []byte, d *draft) {
	if family := d.Kind.Family(); text != nil && (family == isa.MoveFamily || family == isa.MatrixFamily) {
		h.byText[string(text)] = d
	}
}

// find returns an earlier header that has a text, or nil. After an error it
// finds none, so that each faulty header gets an error of its own.
func (h *repeatedHeaders) find(a *assembler, text []byte) *draft {
	if len(a.errors) > 0 {
		return nil
	}
	return h.byText[string(text)]
}

// repeatAt makes some lines the parts of a copy of a finished header.
func (d *draft) repeatAt(lines []statement) {
	twin, header := *d, *d.Header
	twin.Header, twin.at = &header, lines[0].position
	header.Line, header.Parts = lines[0].line, slices.Clone(d.Parts)
	for i := range lines {
		lines[i].draft, lines[i].index = &twin, i
		header.Parts[i].Line = lines[i].line
	}
}
