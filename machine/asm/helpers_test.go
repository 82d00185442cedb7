package asm_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func assemble(t *testing.T, text string) *isa.Program {
	t.Helper()
	p, err := asm.Assemble("k.s", text)
	if err != nil {
		t.Fatalf("%s\ndoes not assemble:\n%v", text, err)
	}
	checkRoundTrip(t, p)
	return p
}

// first returns the first instruction of a text, in whichever kind of block.
func first(t *testing.T, text string) *isa.Instruction {
	t.Helper()
	p := assemble(t, text)
	if len(p.Bodies) == 0 {
		return &p.Headers[0].Body.Instructions[0]
	}
	return &p.Bodies[0].Instructions[0]
}

func checkRoundTrip(t *testing.T, p *isa.Program) {
	t.Helper()
	text := asm.Print(p)
	again, err := asm.Assemble("printed", text)
	if err != nil {
		t.Fatalf("%.2000s\nprints as\n%.2000s\nwhich does not assemble:\n%v", p.Source, text, err)
	}
	if got, want := firstDifference(dump(again), dump(p)); got != want {
		t.Fatalf("%.2000s\nprints as\n%.2000s\nwhich has\n%s\nand not\n%s", p.Source, text, got, want)
	}
	if got, want := firstDifference(asm.Print(again), text); got != want {
		t.Fatalf("printing is not stable:\n%s\nthen\n%s", want, got)
	}
}

// firstDifference returns the first line in which two texts differ, from each.
func firstDifference(a, b string) (string, string) {
	for a != "" || b != "" {
		var lineA, lineB string
		lineA, a, _ = strings.Cut(a, "\n")
		lineB, b, _ = strings.Cut(b, "\n")
		if lineA != lineB {
			return lineA, lineB
		}
	}
	return "", ""
}

// dump shows every field of a program but those that quote its source. It
// does not use the printer.
func dump(p *isa.Program) string {
	var b strings.Builder
	index := map[*isa.Body]int{}
	for i, body := range p.Bodies {
		index[body] = i + 1
		dumpBody(&b, body)
	}
	for _, h := range p.Headers {
		bare := *h
		bare.Body, bare.Parts, bare.Line, bare.Text = nil, nil, 0, ""
		fmt.Fprintf(&b, "%#v, body %d\n", bare, index[h.Body])
		if h.Kind.Family() == isa.ScalarFamily {
			dumpBody(&b, h.Body)
		}
	}
	fmt.Fprintf(&b, "end %#x, data %#v\n", p.End, p.Segments)
	return b.String()
}

func dumpBody(b *strings.Builder, body *isa.Body) {
	fmt.Fprintln(b, body.Name, body.Labels)
	for _, in := range body.Instructions {
		name := in.Op.Name + " " + in.Op.Operation
		in.Op, in.Line, in.Text = nil, 0, ""
		fmt.Fprintf(b, "%s %#v\n", name, in)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func addresses(b *isa.Body) (list []uint64) {
	for _, in := range b.Instructions {
		list = append(list, in.Addr)
	}
	return list
}
