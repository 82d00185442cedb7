package asm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"example.com/lxsh/machine/isa"
)

// Print returns canonical text that assembles to the same program, with every
// address as it was. Comments, constants and line numbers are not kept.
func Print(p *isa.Program) string {
	if p == nil {
		return ""
	}
	w := printer{defined: map[string]bool{}, used: map[string]uint64{}}
	// Only a text that gives addresses may branch to one.
	if slices.ContainsFunc(p.Headers, func(h *isa.Header) bool { return h.Flow.HasTarget() && h.TargetLabel == "" }) {
		w.pc = unplaced
	}
	bodies := p.Bodies
	for _, h := range p.Headers {
		for ; len(bodies) > 0 && bodies[0].Instructions[0].Line < h.Line; bodies = bodies[1:] {
			w.body(bodies[0], false)
		}
		w.header(h)
	}
	for _, b := range bodies {
		w.body(b, false)
	}
	data := printer{defined: w.defined}
	data.segments(p)
	w.remainingLabels(p)
	return w.String() + data.String()
}

// unplaced is an address that no statement has, so that the next one gets an .at.
const unplaced = ^uint64(0)

type printer struct {
	strings.Builder
	pc      uint64 // the address that the assembler would give the next statement
	defined map[string]bool
	used    map[string]uint64 // the labels that instructions name, and their addresses
}

// line writes a statement in columns.
func (w *printer) line(labels, statement string) {
	mnemonic, operands, _ := strings.Cut(statement, " ")
	w.WriteString(strings.TrimRight(fmt.Sprintf("%-7s %-9s %s", labels, mnemonic, operands), " ") + "\n")
}

func (w *printer) label(name string) {
	w.defined[name] = true
	w.WriteString(name + ":\n")
}

// place writes an .at, unless a statement of this size would span addr to next anyway.
func (w *printer) place(addr, size, next uint64) {
	if next != addr+size {
		w.line("", fmt.Sprintf(".at %#x, %#x", addr, next))
	} else if addr != w.pc {
		w.at(addr)
	}
	w.pc = next
}

func (w *printer) header(h *isa.Header) {
	w.place(h.Addr, headerSize(h), h.Next)
	// On a line of their own, labels would mark the end of the body before.
	labels := ""
	if len(h.Labels) > 0 {
		labels = strings.Join(h.Labels, ": ") + ":"
	}
	for _, name := range h.Labels {
		w.defined[name] = true
	}
	for line := range strings.SplitSeq(h.String(), "\n") {
		w.line(labels, line)
		labels = ""
	}
	if h.Kind.Family() == isa.ScalarFamily {
		w.body(h.Body, true)
	}
}

func (w *printer) body(b *isa.Body, inScalarBlock bool) {
	labels := map[int][]string{}
	if b.Name != "" {
		labels[0] = []string{b.Name}
	} else if !inScalarBlock && len(b.Program.Headers) > 0 {
		w.pc = unplaced // A body that no header names must have its address.
	}
	for _, name := range slices.Sorted(maps.Keys(b.Labels)) {
		if name != b.Name {
			labels[b.Labels[name]] = append(labels[b.Labels[name]], name)
		}
	}
	for i := range b.Instructions {
		in := &b.Instructions[i]
		if in.Implied {
			w.pc += impliedSize(inScalarBlock)
		} else {
			size := uint64(in.Op.Form.Bytes())
			next := in.Addr + size
			if i+1 < len(b.Instructions) && b.Instructions[i+1].Implied {
				next = b.Instructions[i+1].Addr
			}
			w.place(in.Addr, size, next)
		}
		for _, name := range labels[i] {
			w.label(name)
		}
		if !in.Implied {
			w.line("", in.String())
		}
		if in.Label != "" {
			w.used[in.Label] = in.LabelAddr
		}
	}
}

// remainingLabels defines the labels that are on no header and in no body:
// the end of the program, and addresses that instructions name.
func (w *printer) remainingLabels(p *isa.Program) {
	for _, name := range slices.Sorted(maps.Keys(w.used)) {
		if !w.defined[name] {
			w.at(w.used[name])
			w.label(name)
		}
	}
	for _, h := range p.Headers {
		if h.TargetLabel != "" && !w.defined[h.TargetLabel] {
			w.place(h.TargetAddr, 0, h.TargetAddr)
			w.label(h.TargetLabel)
		}
	}
	w.place(p.End, 0, p.End)
}

func (w *printer) at(addr uint64) {
	w.line("", fmt.Sprintf(".at %#x", addr))
	w.pc = addr
}

// segments writes the data, with the symbols that lie in it and can be labels.
func (w *printer) segments(p *isa.Program) {
	symbols := slices.Clone(p.Symbols)
	slices.SortStableFunc(symbols, func(a, b isa.Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
	for _, s := range p.Segments {
		w.line("", sectionOf(s))
		w.at(s.Addr)
		var done uint64
		first := sort.Search(len(symbols), func(i int) bool { return symbols[i].Addr >= s.Addr })
		for _, symbol := range symbols[first:] {
			offset := symbol.Addr - s.Addr
			if offset >= s.Size {
				break
			}
			if isName(symbol.Name) && !w.defined[symbol.Name] {
				w.bytes(s, done, offset)
				w.label(symbol.Name)
				done = offset
			}
		}
		w.bytes(s, done, s.Size)
	}
}

func sectionOf(s isa.Segment) string {
	switch {
	case !s.Writable:
		return readOnlySection
	case s.Name == zeroSection && len(s.Data) == 0:
		return zeroSection
	}
	return dataSection
}

// bytes writes the bytes of a segment from one offset up to another.
func (w *printer) bytes(s isa.Segment, from, to uint64) {
	const bytesToALine = 32
	stored := uint64(len(s.Data))
	for row := range slices.Chunk(s.Data[min(from, stored):min(to, stored)], bytesToALine) {
		values := make([]string, len(row))
		for i, b := range row {
			values[i] = strconv.Itoa(int(b))
		}
		w.line("", ".byte "+strings.Join(values, ", "))
	}
	if zeros := max(from, stored); zeros < to {
		w.line("", fmt.Sprintf(".zero %d", to-zeros))
	}
}
