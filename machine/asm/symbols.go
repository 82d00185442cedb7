package asm

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// label is a name for a place in the program.
type label struct {
	name string
	// symbol is the name that the program's Symbols show, if it is among them.
	// It differs from name where a listing's symbol would not do as a label.
	symbol string
	position
	addr   uint64
	placed bool // the text gave its address, so it goes with what follows it

	startsBody bool // a header runs the body that starts here
	continues  bool // a scalar block goes on here

	body     *isa.Body // the body that it lies in, if any
	onHeader bool
	index    int // into the body's instructions, or the program's headers
}

type constant struct {
	value integer
	line  int
}

// symbols holds the names that a text defines.
type symbols struct {
	labels    map[string]*label
	numeric   map[string][]*label // the definitions of "1:" and the like, in text order
	constants map[string]constant
	defined   []string // the first of those names, to suggest from

	marked  marks            // nil unless the text gives addresses
	shared  map[string]bool  // the names that several symbols of a listing have
	labelAt func(int) *label // finds or makes a label for a statement
	laidOut bool             // labels have their addresses
}

const maxSuggestions = 2000

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func allDigits(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// isNumericReference recognises 1f and 1b.
func isNumericReference(word string) bool {
	return (strings.HasSuffix(word, "f") || strings.HasSuffix(word, "b")) && allDigits(word[:len(word)-1])
}

// isName reports whether a word can be a label or a constant.
func isName(word string) bool {
	_, err := parseNumber(word)
	foreign := func(r rune) bool { return r > unicode.MaxASCII || !isLabelByte(byte(r)) }
	return word != "" && err == errNotNumber && !isNumericReference(word) && !strings.ContainsFunc(word, foreign)
}

// claim fails unless a name is fit for a label or a constant, and still free.
func (p *parser) claim(name string, at int) {
	if !isName(name) {
		p.failAt(at, "%s cannot be a name: names are letters, digits, _, . and $, and must not read as a number", clip(name))
	} else if line := p.lineOf(name); line > 0 {
		p.failAt(at, "%s is already defined on %v", clip(name), fault.Place{Line: line})
	} else if len(p.defined) < maxSuggestions {
		p.defined = append(p.defined, name)
	}
}

// lineOf returns the line that defines a name, or 0.
func (s *symbols) lineOf(name string) int {
	if l := s.labels[name]; l != nil {
		return l.line
	}
	return s.constants[name].line
}

func (p *parser) defineLabel(l *label) {
	if allDigits(l.name) {
		put(&p.numeric, l.name, append(p.numeric[l.name], l))
		return
	}
	p.claim(l.name, l.offset)
	if !p.failed() {
		put(&p.labels, l.name, l)
	}
}

func (p *parser) defineConstant() {
	name, at := p.expectWord("a name")
	if _, ok := isa.ParseGGPR(name); ok {
		p.failAt(at, "%s is a register, and cannot name a constant", name)
	}
	if p.failed() {
		return
	}
	p.claim(name, at)
	if !p.failed() {
		p.expect(",")
		put(&p.constants, name, constant{p.sum(false), p.line})
	}
}

// freeName returns name or, if that is taken, name with a number from n upward.
func (s *symbols) freeName(name string, n int) string {
	free := name
	for ; s.lineOf(free) > 0 || s.labels[free] != nil; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// invent gives a label a name that nothing else has, so that it can be printed.
func (s *symbols) invent(l *label, name string) {
	l.name = s.freeName(name, l.offset)
	put(&s.labels, l.name, l)
}

// nameNumericLabels renames the nth "1:" to ".L1$n".
func (s *symbols) nameNumericLabels() {
	for number, definitions := range s.numeric {
		for i, l := range definitions {
			s.invent(l, fmt.Sprintf(".L%s$%d", number, i+1))
		}
	}
}

// findLabel returns the label that a word at some offset means, or nil.
func (p *parser) findLabel(word string, at int) *label {
	s := p.symbols
	if s.shared[word] {
		return nil
	}
	if !isNumericReference(word) {
		return s.labels[word]
	}
	definitions := s.numeric[word[:len(word)-1]]
	i, _ := slices.BinarySearchFunc(definitions, p.base+at, func(l *label, at int) int { return l.offset - at })
	if strings.HasSuffix(word, "b") {
		i--
	}
	if i < 0 || i == len(definitions) {
		return nil
	}
	return definitions[i]
}

// target reads a label, or a listing's "0x11ea0 <name>". It returns nil only
// on failure.
func (p *parser) target() *label {
	word, at := p.expectWord("a label")
	if addr, err := parseNumber(word); err == nil {
		return p.listedTarget(addr, at)
	}
	l := p.findLabel(word, at)
	if l == nil {
		p.undefined("label", word, at)
	}
	return l
}

func (p *parser) listedTarget(addr uint64, at int) *label {
	name := ""
	if p.sees("<") && !p.seesArguments() {
		name = labelFor(p.symbolName())
	}
	i, marked := p.marked.statementAt(addr)
	switch {
	case marked && i != ambiguous:
		return p.labelAt(i)
	case p.shared[name]:
		p.failAt(at, "the address %#x does not settle which of the symbols named %s is meant", addr, clip(name))
	case p.labels[name] != nil:
		return p.labels[name]
	case marked:
		p.failAt(at, "several lines of the listing have the address %#x", addr)
	case name != "":
		p.failAt(at, "the listing has neither the address %#x nor the symbol %s", addr, clip(name))
	default:
		p.failAt(at, "expected a label: no line of a listing has the address %#x", addr)
	}
	return nil
}

// undefined fails for a word that names nothing of the kind wanted.
func (p *parser) undefined(kind, word string, at int) {
	_, isConstant := p.constants[word]
	switch {
	case isNumericReference(word):
		side := "before"
		if strings.HasSuffix(word, "f") {
			side = "after"
		}
		p.failAt(at, "%s: there is no label %s %s this line", clip(word), clip(word[:len(word)-1]), side)
	case p.shared[word]:
		p.failAt(at, "several symbols of the listing are named %s: give the address of one", clip(word))
	case isConstant:
		p.failAt(at, "%s is a constant, not a label", clip(word))
	default:
		p.failAt(at, "undefined %s %s%s", kind, clip(word), hint(word, p.defined))
	}
}
