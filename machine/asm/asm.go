// Package asm turns LinxISA assembly into an [isa.Program], and back.
//
// The instruction table in package isa says which operands each mnemonic
// takes; this package knows only the shapes. Text is refused when it has no
// encoding. What is encodable but illegal assembles, and raises when it runs.
//
// Assembly takes four passes, each linear in the text:
//
//  1. split cuts the text into statements and data, and defines labels and constants;
//  2. readHeaders parses the headers, which say what labels start bodies;
//  3. layOut gives every statement its body and its address;
//  4. readInstructions and readData parse the rest, which may use those addresses.
//
// A faulty statement gets one [Error] and the passes go on, so that one call
// reports many.
package asm

import (
	"errors"
	"fmt"
	"strings"

	"example.com/lxsh/machine/isa"
)

// The limits on one text.
const (
	MaxSource       = 16 << 20 // bytes
	maxInstructions = 1 << 20  // headers and descriptors included
	maxLabels       = 1 << 20
)

// Assemble assembles a text in UTF-8 or, after a byte-order mark, UTF-16. The
// name is for messages, and may be empty. Any error is an [ErrorList].
func Assemble(name, text string) (*isa.Program, error) {
	return new(assembler).assemble(name, text)
}

func (a *assembler) assemble(name, text string) (*isa.Program, error) {
	if len(text) > MaxSource {
		a.stopped = true
		message := fmt.Sprintf("the assembly is larger than the limit of %d MB", MaxSource>>20)
		return nil, ErrorList{{Name: name, Line: 1, Column: 1, Message: message}}
	}
	a.program = &isa.Program{Name: name, Source: decode(text)}
	for _, pass := range []func(){a.split, a.readHeaders, a.layOut, a.readInstructions, a.readData, a.checkSemicolons, a.checkBlocks} {
		if !a.stopped {
			pass()
		}
	}
	if nul := strings.IndexByte(a.code, 0); nul >= 0 && len(a.errors) > 0 {
		// Every line of a binary file is at fault, and its bytes would garble a terminal.
		line := strings.Count(a.code[:nul], "\n") + 1
		return nil, ErrorList{{Name: name, Line: line, Column: 1, Message: describeCharacter(0)}}
	}
	if len(a.errors) > 0 {
		return nil, a.sortedErrors()
	}
	return a.program, nil
}

// assembler is the state that the passes share.
type assembler struct {
	program    *isa.Program
	code       string      // the source, with blanks in place of its comments
	statements []statement // the last one stands for the end of the text
	drafts     []*draft    // one for each of the program's headers
	sections   []*section  // the pieces of data, in the order of their first lines
	named      []*label    // the labels that become the program's symbols
	symbols
	headerLine headerLine

	// rejected is nil unless the text is a disassembly. Then it says, by line,
	// why a word is to be taken for one that decodes to nothing.
	rejected map[int]string

	errors  ErrorList
	stopped bool // there is no use in going on
}

// ParseTileRef reads an input tile as a header names it: "T#1", "u#2.reuse".
func ParseTileRef(text string) (isa.TileRef, error) {
	return parseAlone(text, (*parser).tileRef)
}

// ParseTileOut reads an output tile or a stack as a header asks for it: "U<1KB>".
func ParseTileOut(text string) (isa.TileOut, error) {
	return parseAlone(text, (*parser).tileOut)
}

// ParseOperand reads a source register, such as "vt#1.sw", and says whether
// its type was written. If not, the type is ud.
func ParseOperand(text string) (operand isa.Operand, typed bool, err error) {
	operand, err = parseAlone(text, func(p *parser) (o isa.Operand) {
		o, typed = p.operand(isa.Arg{Name: "a register", Types: isa.AllTypes}, isa.UD)
		return o
	})
	return operand, typed, err
}

// parseAlone reads a text that is one operand and no more.
func parseAlone[T any](text string, read func(*parser) T) (T, error) {
	p := &parser{scanner: scanner{text: text}, symbols: &symbols{}}
	p.checkCharacters()
	value := read(p)
	p.expectEnd()
	if p.failed() {
		var none T
		return none, errors.New(p.problem)
	}
	return value, nil
}

// Body assembles a text that is one body, and returns where a block enters it.
func Body(text string) (isa.Entry, error) {
	p, err := Assemble("", text)
	if err != nil {
		return isa.Entry{}, err
	}
	return p.Entry("")
}
