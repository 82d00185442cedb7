package asm_test

import (
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func TestEveryKindOfBlockAssembles(t *testing.T) {
	texts := []string{
		"VPAR k\nk: bstop", "VSEQ k\nk: bstop", "MPAR k\nk: bstop", "MSEQ k\nk: bstop", "BSTART", "BSTART.FP", "C.BSTART.AUX",
		"TLOAD.ND2NZ <LB0:16, FP16>, [a0], ->T<1KB>", "TSTORE.ZN2DN <LB0:16, FP16>, T#1, [a0]", "TMOV T#1, ->T<1KB>",
		"TCVT NZ2ND, <LB0:16, FP32, FP16, Max, rtz, sat>, T#1, ->T<1KB>",
		"MGATHER <LB0:8, LB1:2, S32>, T#1, [a0], ->T<256B>", "MSCATTER <LB0:8, S32>, T#1, U#1, [a0]",
		"ACCCVT <FP32>, ACC, ->T<1KB>", "FENTRY [ra ~ s0], sp!, 32", "FEXIT [x3 ~ a0], sp!, 16", "FRET.RA [ra ~ ra], sp!, 8",
		"FRET.STK [ra ~ s8], sp!, 32760", "MCOPY [a0, a1, a2]", "MSET [a0, zero, a2]", "B.HINT TRACE.end", "BSTART\nBSTOP\n<unknown>",
	}
	for _, stem := range []string{"TMATMUL", "TGEMV", "TMATMULMX", "TGEMVMX"} {
		const operands = " <LB1:4, LB2:64, FP16>, T#1, U#1"
		texts = append(texts, stem+operands+", ->ACC<1KB>", stem+".ACC"+operands+", ->ACC<a0>", stem+".BIAS"+operands+", M#1, ->ACC<1KB>")
	}
	var seen isa.KindSet
	for _, text := range texts {
		p := assemble(t, text)
		h := p.Headers[len(p.Headers)-1]
		seen |= isa.KindsOf(h.Kind)
		if h.Kind != isa.BadBlock {
			split := assemble(t, strings.Join(h.Split(), "\n")+"\nBSTART\nBSTOP\n"+strings.Repeat("k: bstop", len(p.Bodies))).Headers[0]
			equal(t, "the split form of "+text, split.String(), h.String())
		}
	}
	for _, kind := range isa.BlockKinds() {
		if !seen.Has(kind) {
			t.Errorf("no text assembles to a %v block", kind)
		}
	}
}

func TestCompilersSpellingsOfHeaders(t *testing.T) {
	for text, want := range map[string]string{
		"BSTART.CUBE TMATMUL.ACC, BF16\nB.DATR E4M3\nB.IOT [t#1, u#1.reuse], last ->acc<2KB>\nC.B.DIMI 16, ->lb0\nC.B.DIMI 32, ->lb1\nB.DIM a4, 0, ->lb2": "TMATMUL.ACC <LB0:16, LB1:32, LB2:a4, BF16, E4M3>, T#1, U#1.reuse, ACC, ->ACC<2KB>",

		"BSTART.MAMULBAC FP8\nB.IOT t#1, t#2\nB.IOT u#1, last, ->acc<1KB>":                                     "TMATMUL.BIAS <E4M3>, T#1, T#2, U#1, ->ACC<1KB>",
		"BSTART.CUBE MAMULBMXAC, FP16\nB.IOT t#1, t#2\nB.IOT u#1, last, ->acc<1KB>":                            "TMATMULMX.BIAS <FP16>, T#1, T#2, U#1, ->ACC<1KB>",
		"MAMULB.ACC <INT8>, T#1, T#2, ->ACC<1KB>":                                                              "TMATMUL.ACC <S8>, T#1, T#2, ACC, ->ACC<1KB>",
		"TMATMULMX <FP16, E2M1x2>, T#1, T#2, T#3, ->ACC<1KB>":                                                  "TMATMULMX <FP16, E2M1x2>, T#1, T#2, T#3, ->ACC<1KB>",
		"BSTART.CUBE ACCCVT, FP32\nB.DATR sat, BF16, NZ2DN.canon, rtz\nB.IOR [a3],[]\nB.IOT [], last ->t<1KB>": "ACCCVT NZ2DN.canon, <FP32, BF16, rtz, sat>, ACC, [a3], ->T<1KB>",
		"ACCCVT NORM.canon, <LB0:1, S32, RNONE, nosat>, ->T<1KB>, U<256B>":                                     "ACCCVT NORM.canon, <LB0:1, S32>, ACC, ->T<1KB>, U<256B>",
		"BSTART.TEPL TCVT, FP32\nB.DATR FP16\nC.B.DIMI 8, ->lb0\nB.IOT t#1, last, ->t<1KB>":                    "TCVT <LB0:8, FP32, FP16>, T#1, ->T<1KB>",
		"BSTART.VPAR 163, FP16\nB.ARG ND2NZ.normal, FP32, Null\nC.B.DIMI 8, ->lb0\nB.IOT t#1, last, ->t<1KB>":  "TCVT ND2NZ, <LB0:8, FP32, FP16>, T#1, ->T<1KB>",
		"BSTART.TMA TMOV, \nB.IOT [t#3], last ->t<8KB>":                                                        "TMOV T#3, ->T<8KB>",
		"BSTART.TSTORE U8\nC.B.DIMI 8, ->lb0\nB.IOT [t#1], last ->t<1KB>\nB.IOR a0":                            "TSTORE <LB0:8, U8>, T#1, [a0]",

		"BSTART.TMOV\nB.IOD D#2\nB.IOD D#8, ->D\nB.IOT T#1, last, ->T<1KB>": "TMOV T#1, D#2, D#8, ->T<1KB>, D",

		"HL.BSTART.FP ICALL\nsetc.tgt a0": "HL.BSTART.FP ICALL",
		"C.BSTART.RET\nc.setc.tgt ra":     "C.BSTART.STD RET",
		"f: BSTART.CALL f":                "BSTART.STD CALL, f",
		"L.BSTART.AUX FALL":               "L.BSTART.SYS",
	} {
		equal(t, text, assemble(t, text).Headers[0].String(), want)
	}
}

func TestWholeTilesAreOnlyTheSplitFormsMeaning(t *testing.T) {
	const split = "BSTART.TLOAD FP32\nB.IOR a0\nB.IOT last, ->T<1KB>\nC.B.DIMI 0, ->lb0\nC.B.DIMI 0, ->lb1"
	empty := assemble(t, "TLOAD <LB0:0, LB1:0, FP32>, [a0], ->T<1KB>").Headers[0]
	for text, want := range map[string]bool{
		split: true, split + "\nC.B.DIMI 0, ->lb2": false, split + "\nB.DATR ND2NZ": false,
		empty.String(): false, strings.Join(empty.Split(), "\n"): false,
	} {
		equal(t, text, assemble(t, text).Headers[0].Data.Whole, want)
	}
}

func TestCallsAndFrames(t *testing.T) {
	p := assemble(t, `
twice:  FENTRY   [x2 ~ a1], sp!, 32
        BSTART   CALL, inc, ra=.back
        c.movr   a0, ->s0
.back:  BSTART
        setret   -4, ->ra
        FRET.STK [ra ~ s0], sp!, 32
inc:    BSTART   RET
        setc.tgt ra`)
	frame, call := p.Headers[0].Frame, p.Headers[1]
	equal(t, "a list that wraps", []any{frame.Len(), frame.Register(1).String(), frame.Register(2).String()}, []any{4, "x3", "a0"})
	equal(t, "the call", []any{call.Flow, call.Target, call.TargetAddr}, []any{isa.Call, 4, uint64(24)})
	link := call.Body.Instructions[0]
	equal(t, "the link", []any{link.Text, link.Addr, link.LabelAddr}, []any{"c.setret .back, ->ra", uint64(8), uint64(12)})
	equal(t, "a distance", p.Headers[2].Body.Instructions[0].LabelAddr, uint64(12))
	equal(t, "headers by address", []int{p.HeaderAt(12), p.HeaderAt(14), p.HeaderAt(32)}, []int{2, isa.NoHeader, 5})
	function, _ := p.FunctionAt(16)
	equal(t, "a function by address", function.Name, "twice")
}

func TestAListingMayLackTargetsAndEncodings(t *testing.T) {
	p := assemble(t, `
0000000000001000 <start>:
    1000: 1234         	C.BSTART.STD	DIRECT, 0x2000 <elsewhere>
    1002:              	c.setret	0x1004, ->ra <start+0x4>
    1004:              	BSTART.STD	DIRECT, 0x1002 <start+0x2>
    1008: ffffffff     	<unknown>
    100c: 0000         	C.BSTOP
    100e: ffff         	<unknown>
    1010: 00000000 00000000	v.sdi.u.local	t#1.ud, [to1, 8]`)
	first := p.Headers[0]
	equal(t, "a missing target", []any{first.Target, first.TargetAddr}, []any{isa.NoHeader, uint64(0x2000)})
	equal(t, "setret's address", first.Body.Instructions[0].LabelAddr, uint64(0x1004))
	equal(t, "a target that is no header", p.Headers[1].Target, isa.NoHeader)
	equal(t, "a word in a block", p.Headers[1].Body.Instructions[0].Op.Class, isa.Undecodable)
	equal(t, "a store of a scalar", p.Bodies[0].Instructions[0].Op.Name, "l.sdi.u")
	equal(t, "a word between blocks", []any{p.Headers[2].Kind, p.Headers[2].Next}, []any{isa.BadBlock, uint64(0x1010)})
}

func TestData(t *testing.T) {
	p := assemble(t, `
        .section .rodata.str1.1,"aMS",@progbits,1
hello:  .asciz "a;b#\t\"\101\x42", "é"
        .text
        BSTART
        addtpc table, ->a0
        hl.liu table+2, ->a1
        .data
        .byte 1, -1
        .p2align 2, 0x0
table:  .short 0x1234
        .balign 8
        .quad hello+1, zeros
        .long -2
        .section .comment
        .asciz "dropped"
        .bss
zeros:  .zero 1000000000
        .rodata
        .ascii "!"`)
	equal(t, "segments", p.Segments, []isa.Segment{
		{Name: ".rodata", Addr: 0x1000, Size: 13, Data: []byte("a;b#\t\"AB\x00é\x00!")},
		{Name: ".data", Addr: 0x2000, Size: 28, Writable: true,
			Data: []byte("\x01\xff\x00\x00\x34\x12\x00\x00" + "\x01\x10\x00\x00\x00\x00\x00\x00" + "\x00\x30\x00\x00\x00\x00\x00\x00" + "\xfe\xff\xff\xff")},
		{Name: ".bss", Addr: 0x3000, Size: 1e9, Writable: true},
	})
	equal(t, "addtpc", p.Headers[0].Body.Instructions[0].LabelAddr, uint64(0x2004))
	equal(t, "an address as an immediate", p.Headers[0].Body.Instructions[1].Imm[0], int64(0x2006))
	printed, _ := assemble(t, asm.Print(p)).AddressOf("zeros")
	equal(t, "a symbol after printing", printed, uint64(0x3000))
}

func TestCommentsAfterASemicolonThatAreNoInstruction(t *testing.T) {
	for _, comment := range []string{"add one to each lane", "swap the two", "or 0", "TLOAD", "j is the column", "v.add would wrap", "max", ""} {
		assemble(t, "v.addi lc0.uh, 1, ->vt.w ; "+comment)
	}
	assemble(t, "; v.addi lc0.uh, 1, ->vt.w\nbstop # bstop; bstop")
}

func TestOnlyTheLastAddressIsTheEndOfTheText(t *testing.T) {
	for target, want := range map[string]int{"0x1002": 1, "0x5000": isa.NoHeader} {
		p := assemble(t, ".at 0x1000\nC.BSTART DIRECT, "+target+"\n.at 0x5000\ntable:\n.at 0x1002")
		equal(t, target, p.Headers[0].Target, want)
	}
}
