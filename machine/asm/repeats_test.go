package asm_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

// listingOf gives each line an address and a word of four bytes.
func listingOf(lines string) string {
	var text strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		fmt.Fprintf(&text, "%8x: 00000000\t%s\n", 0x1000+4*i, line)
	}
	return text.String()
}

const loadHeader = "BSTART.TMA TLOAD, FP32\nB.IOT [], last ->t<256B>\nB.IOR [a0],[]\nB.DIM zero, 64, ->lb0\n"

func TestACopiedHeaderIsAsIfItHadBeenRead(t *testing.T) {
	const bound = "B.DIM zero, 1, ->lb1\n"
	listing := listingOf(loadHeader + loadHeader + loadHeader + bound + loadHeader + "B.HINT TRACE.begin\n" + bound + loadHeader + bound + loadHeader)
	read, err := asm.Assemble("", listing)
	if err != nil {
		t.Fatal(err)
	}
	copied, err := asm.AssembleDisassembly("", listing)
	if err != nil {
		t.Fatal(err)
	}
	if len(read.Headers) != 6 || !reflect.DeepEqual(copied.Headers, read.Headers) {
		t.Errorf("got\n%s\nwant these six:\n%s", asm.Print(copied), asm.Print(read))
	}
}

func TestEveryRepeatOfAFaultyHeaderRaises(t *testing.T) {
	p, err := asm.AssembleDisassembly("", listingOf(strings.Repeat(loadHeader+"B.TEXT 0x1000\n", 20)))
	if err != nil {
		t.Fatal(err)
	}
	for _, h := range p.Headers {
		if h.Kind != isa.BadBlock {
			t.Errorf("line %d is a %v block", h.Line, h.Kind)
		}
	}
}
