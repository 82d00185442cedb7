package asm_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func TestImpliedStop(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "bstop implied on 1",
		"\naddi zero, 1, ->t\n\n":    "bstop implied on 2",
		"addi zero, 1, ->t\nl.bstop": "l.bstop on 2",
		"j x\nbstop\nx:":             "bstop implied on 2",
		"bstop\nj 1f\n1: C.BSTOP":    "c.bstop on 3",
	} {
		list := assemble(t, text).Bodies[0].Instructions
		last := list[len(list)-1]
		got := fmt.Sprintf("%s on %d", last.Op.Name, last.Line)
		if last.Implied {
			got = strings.Replace(got, " ", " implied ", 1)
		}
		equal(t, text, got, want)
	}
}

func TestBodiesAndBranchTargets(t *testing.T) {
	p := assemble(t, `
		      VPAR a
		      VSEQ alias
		      MPAR b
		a:
		alias: b.z end
		1:    b.nz 1f
		1:    b.nz 1b
		      j b
		end:
		b:    j a
		      j next
		      bstop
		next:
		      MSEQ a`)
	a, b := p.Bodies[0], p.Bodies[1]
	equal(t, "bodies", []*isa.Body{p.Headers[0].Body, p.Headers[1].Body, p.Headers[2].Body, p.Headers[3].Body}, []*isa.Body{a, a, b, a})
	equal(t, "names", []string{a.Name, b.Name}, []string{"a", "b"})
	var targets []int
	for _, in := range append(a.Instructions[:4:4], b.Instructions[:2]...) {
		targets = append(targets, in.Target)
	}
	equal(t, "targets", targets, []int{4, 2, 2, isa.OutOfBody, isa.OutOfBody, isa.OutOfBody})
	equal(t, "a jr to the next body", a.At(b.Instructions[0].Addr), isa.OutOfBody)
}

func TestAddressesThatAProgramSees(t *testing.T) {
	body := assemble(t, `
		      addtpc %tpcrel_hi(far), ->t
		      jr t#1, %tpcrel_lo(far)
		back: v.mov lc0, ->vt
		      c.movi 1, ->t
		      hl.lis 1, ->t
		far:  jr t#1, back
		      addi zero, %lo(far+4096), ->t
		      addtpc %tpcrel_hi(data), ->t
		      .equ data, 0x123456`).Bodies[0]
	in := body.Instructions
	equal(t, "addresses", addresses(body), []uint64{0, 4, 8, 16, 18, 24, 28, 32, 36})
	equal(t, "labels", []uint64{in[0].LabelAddr, in[7].LabelAddr}, []uint64{24, 0x123456})
	equal(t, "numbers", []int64{in[1].Imm[0], in[5].Imm[0], in[6].Imm[0]}, []int64{0, -16, 24})
}

const listing = "k.elf:\tfile format elf64-linx\n\nDisassembly of section .text:\n\n" +
	"0000000000020000 <main>:\n" +
	"; main():\n" +
	"   20000: 02001181     \tBSTART.VPAR\tVCALL\n" +
	"   20004: 00000000     \tB.IOTI\t[t#2.reuse], last\t->u<2KB>\n" +
	"   20008: 103c         \tC.B.DIMI\t64, \t->lb0\n" +
	"   2000a: 00000000     \tB.TEXT\t0x20100 <_Z5scaleIfEvT_>\n" +
	"   2000e: 0800         \tC.BSTART.STD\tDIRECT, 0x20016 <main+0x16>\n" +
	"   20010: 0000 00000000\thl.lis\t5, \t->a0\n" +
	"   20016: 02001181     \tBSTART.VPAR\tVCALL\n" +
	"   2001a: 00000000     \tB.TEXT\t0x99999 <fill<float, 2>(int)>\n" +
	"\n0000000000020100 <_Z5scaleIfEvT_>:\n" +
	"   20100: 00000000 00000000    \tv.lw\t[ta, lc0<<2, zero.sd], \t->vt.w\n" +
	"   20108: 00000000 00000000    \tv.fmul\tvt#1.reuse.fs, ri0.fs, \t->vt.w\n" +
	"   20110: 00000000     \tb.nz\t0x20108 <_Z5scaleIfEvT_+0x8>\n" +
	"   20114: 0000000f 00000001    \tC.BSTOP\n" +
	"\n000000000002011c <fill<float, 2>(int)>:\n" +
	"   2011c: 0000000f 00000001    \tC.BSTOP\n"

func TestListing(t *testing.T) {
	p := assemble(t, listing)
	h := p.Headers
	equal(t, "headers", []uint64{h[0].Addr, h[0].Next, h[1].Next, h[2].Addr, h[2].Next}, []uint64{0x20000, 0x2000e, 0x20010, 0x20016, 0x2001e})
	equal(t, "header", h[0].String(), "VPAR _Z5scaleIfEvT_, <LB0:64>, T#2.reuse, ->U<2KB>")
	equal(t, "by address", []int{h[1].Target, h[0].Body.Instructions[2].Target}, []int{2, 1})
	equal(t, "by name", addresses(h[2].Body), []uint64{0x2011c})
	equal(t, "body", addresses(h[0].Body), []uint64{0x20100, 0x20108, 0x20110, 0x20114})
	equal(t, "text", h[0].Body.Instructions[0].Text, "v.lw [ta, lc0<<2, zero.sd], ->vt.w")
}

const twoSymbols = "0000000000000010 <f>:\n 10: 0000 C.BSTOP\n0000000000000020 <f>:\n 20: 0000 C.BSTOP\n"

func TestSymbolsOfOneNameGoByAddress(t *testing.T) {
	h := assemble(t, "VPAR 0x20 <f>\nVPAR 0x10 <f>\n"+twoSymbols).Headers
	equal(t, "bodies", [][]uint64{addresses(h[0].Body), addresses(h[1].Body)}, [][]uint64{{0x20}, {0x10}})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := assemble(t, "VPAR .k, T#1\n.k: addi t#1, 1, ->t\nbstop\n")
	const commented = "VPAR\t.k,\tT#1 # 块头，注释\n.k:\u00a0addi /* 加 */ t#1,\u30001, ->t; 一\nbstop// 完\n"
	crlf := strings.ReplaceAll(commented, "\n", "\r\n")
	texts := []string{commented, "\ufeff" + crlf, strings.ReplaceAll(commented, "\n", "\r"), commented + "# \xbf\xe9\xcd\xb7"}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	for _, text := range texts {
		p := assemble(t, text)
		equal(t, text, dump(p), dump(want))
		equal(t, "line", p.Bodies[0].Instructions[1].Line, 3)
		equal(t, "source", strings.HasPrefix(p.Source, commented), true)
	}
}

func TestDirectivesAndComments(t *testing.T) {
	p := assemble(t, `#comment
		.file "a /* 文件 ; b"
		.text
		.p2align 1
		.type f,@function
		/* two
		   lines: bstop */
		.text: addi zero, 1, ->t
		.cfi_startproc
		.size f, .Lend-f`)
	equal(t, "program", asm.Print(p), ".text:\n        addi      zero, 1, ->t\n")
	equal(t, "line", p.Bodies[0].Instructions[0].Line, 8)
}

func TestPrint(t *testing.T) {
	const text = `top:    C.BSTART.STD COND, top
        setc.ne   a0, zero
        .at       0x6, 0x16
        VPAR      .k, <LB0:64>
        BSTART.VSEQ
        B.IOT     T#1
        B.TEXT    .k
.k:
        b.z       .L1$1
        v.addi    lc0.uh, 1, ->vt.w
.L1$1:
`
	equal(t, "program", asm.Print(assemble(t, `top: c.bstart cond, top
		setc.ne a0, 0
		BSTART.VPAR
		B.DIM zero, 64, ->lb0
		B.HINT
		B.TEXT .k
		BSTART.VSEQ
		B.TEXT .k
		B.IOT [t#1]
		.k: b.z 1f
		v.addi lc0.uh, 1, ->vt.w
		1:`)), text)
}

func BenchmarkAssemble(b *testing.B) {
	text := strings.Repeat("v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w\nv.fmul vt#1.fs, ri0.fs, ->vt.w # scale\n1: b.lt t#1, ri0, 1b\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := asm.Assemble("", text); err != nil {
			b.Fatal(err)
		}
	}
}
