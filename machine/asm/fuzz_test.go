package asm_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

// FuzzAssemble checks that any text gives errors that point into it, or a
// well-formed program that prints as itself.
func FuzzAssemble(f *testing.F) {
	for i, op := range isa.Ops() {
		if i%8 == 0 {
			f.Add(op.Example())
		}
	}
	for text := range faults {
		f.Add(strings.Replace(text, "‸", "", 1))
	}
	f.Add(listing)
	f.Add("a: BSTART COND, 1f\nsetc.eqi a0, 1<<4\nx: addtpc %tpcrel_hi(y), ->t\n1: BSTOP\nVPAR k <LB0:a0+1, DR> T#1 [a0] ->U<1K> [a1]\nk: j e\ne:\nMSEQ k\ny:")
	f.Add(".equ n, 8\n.at 0x10, 0x40\nBSTART.MPAR VS8\nm: B.DIM a0, n, ->lb1\nB.IOT [t#1] ->s<a2>\nB.TEXT k\nBSTOP\nk: setret m, ->ra\n2: jr t#1, 2b\nfence.i\nbstop\ne:")
	f.Add("BSTART DIRECT, e\nTMOV ND2DN <LB0:2, U8, Min> T#1 ->T<256>\nBSTART.TLOAD FP16\nB.DATR NORM, Max\nC.B.DIMI 1 ->lb0\nB.IOR a0\nB.IOT ->T<1K>\ne:")
	f.Add("f: FENTRY [ra ~ s0], sp!, 16\nBSTART.FP CALL, f, ra=b\nfcvtz.fs2sw a0, ->t\nb: B.HINT TRACE.end\nFRET.STK [ra ~ s0], sp!, 16\n.data\nd: .quad b, d+1\n.asciz \"x\\n\"\n.balign 8\n.bss\nz: .zero 9")
	f.Add("TMATMULMX.ACC <LB2:64, FP16, E4M3>, T#1, T#2, T#3, ->ACC<1K>\nBSTART.CUBE ACCCVT, FP32\nB.DATR NZ2ND.canon, BF16, Zero, rtz\nB.IOT last ->T<1K>\nBSTART.TMA TMOV,\nB.IOT t#1, last ->u<1K>")
	f.Add("0000000000001000 <s>:\n 1000: 1234 C.BSTART.STD DIRECT, 0x2000 <e>\n 1002: c.setret 0x1004, ->ra <s+0x4>\n 1004: 0000 C.BSTOP\n 1006: ffff <unknown>")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := asm.Assemble("fuzz", text)
		if err != nil {
			list, _ := errors.AsType[asm.ErrorList](err)
			for _, e := range list {
				if e.Line < 1 || e.Column < 1 || e.Column > len(e.Source)+1 || strings.Contains(e.Error(), "%!") && !strings.Contains(e.Source, "%!") {
					t.Fatalf("bad error %#v", e)
				}
			}
			return
		}
		for _, h := range p.Headers {
			if h.Kind.HasBody() != (h.Body != nil) || h.Target < isa.NoHeader || h.Target > len(p.Headers) {
				t.Fatalf("bad header %#v", *h)
			}
			if h.Kind.Family() == isa.ScalarFamily {
				checkBody(t, h.Body)
			}
		}
		for _, b := range p.Bodies {
			checkBody(t, b)
		}
		checkRoundTrip(t, p)
	})
}

func checkBody(t *testing.T, b *isa.Body) {
	if last := b.Instructions[len(b.Instructions)-1]; last.Op.Class != isa.Stop {
		t.Fatalf("the body ends in %s", last.Text)
	}
	for _, in := range b.Instructions {
		if in.Target < isa.OutOfBody || in.Target >= len(b.Instructions) {
			t.Fatalf("%s goes to %d", in.Text, in.Target)
		}
	}
}

// Random bytes seldom make a program of several blocks, so this shuffles lines.
func TestAnyArrangementOfBlocksRoundTrips(t *testing.T) {
	lines := []string{
		"VPAR a", "MSEQ b, <LB0:300>", "BSTART.VSEQ\nc: B.TEXT a", "BSTART.MPAR\nB.IOT T#1\nB.TEXT 0x40", "TLOAD <LB0:1, U8>, [a0], ->T<1K>",
		"BSTART", "C.BSTART DIRECT, c", "BSTART DIRECT, 1f", "BSTART COND, b\nsetc.eq a0, a1", "BSTART\nB.HINT", "BSTOP", "c.bstop",
		"a:", "b:", "c:", "1:", "a: v.mov p, ->vt", "b: BSTART", "1: bstop", "j a", "b.z c", "j 1f", "j 1b", "j 0x40",
		"addtpc %tpcrel_hi(c), ->t", "setret b, ->ra", "jr t#1, 1b", "hl.lis 1, ->t",
		".at 0x40", ".at 0x80, 0x82", "40: 00000000 00000000 C.BSTOP", "0000000000000040 <a>:",
	}
	random, assembled := rand.New(rand.NewPCG(1, 2)), 0
	for range 30_000 {
		var text strings.Builder
		for range 2 + random.IntN(7) {
			text.WriteString(lines[random.IntN(len(lines))] + "\n")
		}
		if p, err := asm.Assemble("", text.String()); err == nil {
			checkRoundTrip(t, p)
			assembled++
		}
	}
	if assembled < 1000 {
		t.Errorf("only %d texts assembled", assembled)
	}
}
