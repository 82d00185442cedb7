package elffile

import (
	"bytes"
	"debug/elf"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func assembled(t testing.TB, text string) *isa.Program {
	t.Helper()
	p, err := asm.Assemble("k.s", text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func written(t testing.TB, p *isa.Program) []byte {
	t.Helper()
	data, err := Write(p)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(t testing.TB, data []byte) *isa.Program {
	t.Helper()
	p, err := Read("k.elf", data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func opened(t testing.TB, data []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func codeOf(t testing.TB, data []byte) []byte {
	t.Helper()
	code, err := opened(t, data).Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// undecodable counts the words of a program that would raise bad-encoding.
func undecodable(p *isa.Program) int {
	n := 0
	count := func(b *isa.Body) {
		for i := range b.Instructions {
			if b.Instructions[i].Op.Class == isa.Undecodable {
				n++
			}
		}
	}
	for _, h := range p.Headers {
		if h.Kind == isa.BadBlock {
			n++
		} else if h.Kind.Family() == isa.ScalarFamily {
			count(h.Body)
		}
	}
	for _, b := range p.Bodies {
		count(b)
	}
	return n
}
