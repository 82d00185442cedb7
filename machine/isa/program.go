package isa

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/lxsh/internal/suggest"
)

// Program is an assembled text. Nothing may change it.
type Program struct {
	Name    string    // the file that it came from, if any
	Source  string    // the text, with LF line ends and no byte-order mark
	Headers []*Header // in program order
	Bodies  []*Body   // of vector and memory blocks, in text order
}

// Body is a run of instructions. The last one always ends the group.
type Body struct {
	Program      *Program
	Name         string // the label that its headers name; "" if it has none
	Instructions []Instruction
	Labels       map[string]int // indices into Instructions
}

// Entry is a place where a block enters a body.
type Entry struct {
	Body  *Body
	Start int // an index into Body.Instructions
}

// Entry returns the place of a label in one of the program's bodies, or for
// "" the start of its only body.
func (p *Program) Entry(label string) (Entry, error) {
	if label == "" {
		return p.onlyBody()
	}
	var known []string
	for _, b := range p.Bodies {
		if i, ok := b.Labels[label]; ok {
			return Entry{b, i}, nil
		}
		known = append(known, slices.Sorted(maps.Keys(b.Labels))...)
	}
	return Entry{}, fmt.Errorf("no body has the label %s%s", label, suggest.Hint(label, known))
}

func (p *Program) onlyBody() (Entry, error) {
	switch len(p.Bodies) {
	case 0:
		return Entry{}, errors.New("the program has no body")
	case 1:
		return Entry{Body: p.Bodies[0]}, nil
	}
	return Entry{}, fmt.Errorf("the program has %d bodies: choose one by its label, such as %s", len(p.Bodies), p.Bodies[0].Name)
}

// At returns the index of the instruction that starts at an address, or OutOfBody.
func (b *Body) At(addr uint64) int {
	return slices.IndexFunc(b.Instructions, func(in Instruction) bool { return in.Addr == addr })
}
