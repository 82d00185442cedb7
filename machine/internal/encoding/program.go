package encoding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// Refusal says why a line has no machine code.
type Refusal struct {
	Line   int
	Text   string
	Reason string
}

// Encode returns the words of a program by rising address, each at the address
// that the assembler gave it. If any line has no word, it returns the first
// such line of the text instead.
func Encode(p *isa.Program) ([]Word, *Refusal) {
	e := encodeAll(p)
	words := e.inOrder()
	if e.refusal != nil {
		return nil, e.refusal
	}
	return words, nil
}

func encodeAll(p *isa.Program) *encoder {
	e := &encoder{sourceLines: strings.Split(p.Source, "\n"), fromListing: p.Compiled}
	runBy := map[*isa.Body][]*isa.Header{}
	for _, h := range p.Headers {
		e.header(h)
		runBy[h.Body] = append(runBy[h.Body], h)
	}
	for _, b := range p.Bodies {
		e.instructions(b.Instructions, &bodyContext{headers: runBy[b], writesMask: writesMask(b)}, false)
	}
	for i := range p.Stops {
		e.instructions(p.Stops[i:i+1], &bodyContext{}, false)
	}
	return e
}

func writesMask(b *isa.Body) bool {
	return slices.ContainsFunc(b.Instructions, func(in isa.Instruction) bool {
		return in.Dest.File == isa.P || in.Op.Class == isa.QueuePop
	})
}

// encoder gathers the words of a program.
type encoder struct {
	sourceLines []string
	fromListing bool
	words       []lineWord
	// refusal is that of the earliest line so far.
	refusal *Refusal
}

// lineWord is a word and the line that it stands for.
type lineWord struct {
	Word
	line int
	text string
	// continues says that the machine comes to this word from the one before it.
	continues bool
}

func (e *encoder) refuse(w lineWord, reason error) {
	if e.refusal == nil || w.line < e.refusal.Line {
		e.refusal = &Refusal{Line: w.line, Text: w.text, Reason: reason.Error()}
	}
}

func (e *encoder) header(h *isa.Header) {
	for i, part := range h.SplitParts() {
		w := lineWord{line: part.Line, text: part.Text, continues: i > 0}
		if h.Parts == nil {
			w.text = h.Text
		}
		var err error
		w.Word, err = (&headerLine{h, part}).encode()
		e.add(w, part.Addr, err)
	}
	if h.Kind.Family() == isa.ScalarFamily {
		e.instructions(h.Body.Instructions, &bodyContext{inScalarBlock: true}, true)
	}
}

func (e *encoder) instructions(list []isa.Instruction, c *bodyContext, afterHeader bool) {
	for i := range list {
		in := &list[i]
		// The next header ends a scalar block, and a listing has no room for more words.
		if in.Implied && (c.inScalarBlock || e.fromListing) {
			continue
		}
		w := lineWord{line: in.Line, text: in.Text, continues: i > 0 || afterHeader}
		var err error
		w.Word, err = encodeInstruction(in, c)
		e.add(w, in.Addr, err)
	}
}

// add records the word of a line, or why it has none.
//
// A few words share their text with another, and all unknown words have one
// text. So the word that a listing shows is kept, if it says what its line says.
func (e *encoder) add(w lineWord, addr uint64, err error) {
	if listed, ok := e.listedAt(w.line, addr); ok && listed != w.Word {
		listedText, _ := Decode(listed, nil)
		if err == nil && saysTheSame(listedText, w.Word) || err == errUnknownWord {
			w.Word, err = listed, nil
		}
	}
	if err != nil {
		e.refuse(w, err)
		return
	}
	e.words = append(e.words, w)
}

func (e *encoder) listedAt(line int, addr uint64) (Word, bool) {
	if line < 1 || line > len(e.sourceLines) {
		return Word{}, false
	}
	w, ok := listedWord(e.sourceLines[line-1])
	return w, ok && w.Addr == addr
}

func saysTheSame(text string, w Word) bool {
	own, _ := Decode(w, nil)
	return own == text
}

// inOrder sorts the words, and refuses those that a listing or an .at put where
// they cannot be.
func (e *encoder) inOrder() []Word {
	if e.refusal != nil {
		return nil // The gap that a refused line leaves is no fault of its own.
	}
	slices.SortStableFunc(e.words, func(a, b lineWord) int { return cmp.Compare(a.Addr, b.Addr) })
	words := make([]Word, len(e.words))
	for i, w := range e.words {
		words[i] = w.Word
		if w.Addr%2 != 0 {
			e.refuse(w, fmt.Errorf("its address %#x is odd", w.Addr))
		}
		if i == 0 {
			continue
		}
		before := e.words[i-1]
		switch distance := w.Addr - before.Addr; {
		case distance < uint64(before.Size):
			e.refuse(w, fmt.Errorf("its address %#x lies inside the word of line %d", w.Addr, before.line))
		case distance > uint64(before.Size) && w.continues:
			e.refuse(w, fmt.Errorf("a gap of %d bytes lies before it, inside its block", distance-uint64(before.Size)))
		case w.line < before.line:
			e.refuse(w, errors.New("it has a higher address than a later line, and machine code runs in the order of its addresses"))
		}
	}
	return words
}
