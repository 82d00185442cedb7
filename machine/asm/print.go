package asm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// Print returns canonical text that assembles to the same program, with every
// address as it was. Comments, constants and line numbers are not kept.
func Print(p *isa.Program) string {
	w := printer{defined: map[string]bool{}, used: map[string]uint64{}}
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
	w.remainingLabels(p)
	return w.String()
}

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
		w.line("", fmt.Sprintf(".at %#x", addr))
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
	if h.Kind == isa.STD {
		w.body(h.Body, true)
	}
}

func (w *printer) body(b *isa.Body, inScalarBlock bool) {
	labels := map[int][]string{}
	if b.Name != "" {
		labels[0] = []string{b.Name}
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
	for _, h := range p.Headers {
		if _, used := w.used[h.TargetLabel]; h.Flow != isa.Fall && !used && !w.defined[h.TargetLabel] {
			w.label(h.TargetLabel)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.used)) {
		if !w.defined[name] {
			w.line("", fmt.Sprintf(".at %#x", w.used[name]))
			w.label(name)
		}
	}
}
