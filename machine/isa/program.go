package isa

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.com/lxsh/internal/suggest"
)

// Program is an assembled text or a decoded file. Nothing may change it once
// it is in use, so machines may share one.
type Program struct {
	// Name is the file that the program came from, if any.
	Name string
	// Source is the text, with LF line ends and no byte-order mark.
	Source string
	// Compiled says that the text is a listing, whose lines give their addresses.
	Compiled bool
	// Headers is in program order: a block that falls through goes on at the next.
	Headers []*Header
	// Bodies holds those of vector and memory blocks, in text order.
	Bodies []*Body

	// Stops holds the BSTOPs that lie between blocks, in no body. They never run.
	Stops []Instruction

	// End is the address that follows the text. A branch to it ends the run.
	End uint64
	// Start is the entry address that a file gave, if HasStart is set.
	Start    uint64
	HasStart bool
	// Symbols names addresses in the text and the data, in any order.
	Symbols []Symbol
	// Segments is the data that a machine maps before it first runs the program.
	Segments []Segment

	indexOnce sync.Once
	index     addressIndex
}

// Segment is a piece of a program's data.
type Segment struct {
	Name       string
	Addr, Size uint64
	// Data holds the first bytes. The rest, up to Size, are zeros.
	Data     []byte
	Writable bool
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

// IsValid reports whether the entry names an instruction of a body.
func (e Entry) IsValid() bool {
	return e.Body != nil && e.Start >= 0 && e.Start < len(e.Body.Instructions)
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
