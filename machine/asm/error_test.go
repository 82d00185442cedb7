package asm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
)

// faults gives, for a text with a ‸ where its one fault is, part of the message.
var faults = map[string]string{
	// Mnemonics.
	"bstop\n  ‸v.cssel vt#1, vt#2, vt#3, ->vt": "unknown instruction v.cssel (did you mean v.csel?)",
	"‸fadd t#1, t#2, ->t":                      "did you mean v.fadd?",
	"‸VPRA .k\n.k: bstop":                      "did you mean VPAR?",
	"‸v.rdmaxu vt#1, ->t":                      "did you mean v.rdmax?",
	"‸v.lw.local.brg [ta], ->t":                ".u.brg.local",
	"lw‸.local [ri0], ->t":                     "use an l. load",
	"v.lw.add‸.local [ri0], vt#1, ->vt":        "atomics have no .local",
	"v.sw.add‸.aq [ri0], vt#1":                 "its orderings are rl f rd",
	"‸v.fcvt vt#1, ->vt":                       "as in v.fcvt.fp322fp16",
	"v.fcvt.‸fp32fp16 vt#1, ->vt":              "did you mean fp322fp16?",
	"v.fcvt.‸fp322s32 vt#1, ->vt":              "v.fcvti does",
	"‸v.frelu vt#1, ->vt":                      "v.frelu is from a later revision",
	"‸l.qpop t#1, ->t":                         "l.qpop is out of scope",
	"‸hl.ssrget 0x1000, ->t":                   "hl.ssrget is out of scope",
	"v.fadd vt#1, vt#2, ->vt, ‸vlen2":          "out of scope",
	"ssrget ‸0x1000, ->t":                      "out of scope",
	"ssrget ‸cstat, ->t":                       "did you mean cstate?",

	// Operands.
	"v.addi ‸vt#5.sw, 1, ->vt.w":                     "no register vt#5",
	"v.mov ‸vt, ->vt":                                "as in vt#1",
	"v.mov ‸zeor, ->vt":                              "did you mean zero?",
	"v.mov vt#1‸.sww, ->vt":                          "did you mean sw?",
	"v.mov vt#1‸.w, ->vt":                            "a destination's width",
	"v.mov vt#1.sw‸.reuse, ->vt":                     "out of place",
	"v.mov vt#1‸., ->vt":                             "unknown type",
	"v.add vt#1‸.fs, vt#2, ->vt":                     ".fs does not suit",
	"v.fadd vt#1‸.sw, vt#2, ->vt":                    ".sw does not suit",
	"v.add vt#1.sw‸.neg, vt#2, ->vt":                 "takes no .neg",
	"v.and vt#1, vt#2‸.neg, ->vt":                    "takes no .neg",
	"v.mul vt#1, vt#2<<‸1, ->vt":                     "takes no shift",
	"add t#1, ‸t#2.sw.neg, ->t":                      "not both",
	"add t#1‸.sw, t#2, ->t":                          ".sw does not suit",
	"add ‸lc0, t#2, ->t":                             "cannot read lc0",
	"add t#1, t#2, ->‸vt":                            "cannot write vt",
	"add t#1, t#2, ->‸t.w":                           "all 64 bits",
	"c.add a0, a1, ->‸a0":                            "always writes ->t",
	"v.add vt#1, ‸1, ->vt":                           "did you mean v.addi?",
	"v.lw.brg [ta, ‸-8], ->t":                        "did you mean v.lwi.brg?",
	"v.addi vt#1, ‸vt#2, ->vt":                       "vt#2 is a register",
	"v.addi vt#1, ‸-1, ->vt":                         "v.addi takes 0..4095",
	"v.addi vt#1, ‸1.5, ->vt":                        "no float literals",
	"v.addi vt#1, ‸1_0, ->vt":                        "not a number",
	"v.andi vt#1, ‸0xFFFFFFFFFFFFFFFF, ->vt":         "does not fit",
	"v.addi vt#1, ‸18446744073709551617, ->vt":       "does not fit",
	".equ a, ‸-0x8000000000000001":                   "does not fit",
	".equ a, 0xFFFFFFFFFFFFFFFF\nandi zero, ‸a, ->t": "write -1",
	"ld.pcr [‸0xFFFFFFFFFFFFFFFF+1], ->t":            "does not fit",
	".equ a, ‸0xFFFFFFFFFFFFFFFF+1":                  "does not fit",
	"x: addi zero, ‸x, ->t":                          "x is a label",
	"addi t#1, ‸%tpcrel_hi(x), ->t\nx:":              "addtpc",
	"v.add vt#1, vt#2‸":                              "the syntax is v.add L.T",
	"v.add vt#1, ‸->vt":                              "expected a register",
	"v.mov vt#1, ->vt ‸junk":                         `unexpected "junk"`,
	"bstop ‸1":                                       "unexpected",
	"v.mov vt#1, ->‸vt#1":                            "write ->vt",
	"v.mov vt#1, ->vt‸.sw":                           ".b .h .w .d",
	"v.mov vt#1, ->‸ri0":                             "cannot be written",
	"v.mul vt#1, vt#2, ->vt, ‸sat":                   "takes no sat",
	"v.fadd vt#1, vt#2, ->vt, sat, ‸rne":             "out of place",
	"v.lwi.brg [ri0.ud, 0], ->‸vt.w":                 "->t.d",
	"BSTART\nv.lwi.brg [ri0.ud, 0], ->‸vt.w":         "->t.d",
	"v.lw [ta], ->‸vt.h":                             "loads 4 bytes",
	"v.lw [ta, ‸lc0<<3], ->vt":                       "lc0.uh<<3",
	"v.lwi [ta, ‸2], ->vt":                           "multiple of 4",
	"v.lw.add [‸ta], vt#1, ->vt":                     "only global memory",
	"v.lw.add [ri0, ‸8], vt#1, ->vt":                 "one register",

	// Labels, directives and characters.
	".loop: j ‸.lop":                   "undefined label .lop (did you mean .loop?)",
	".a: j ‸.A":                        "undefined label .A",
	"1: j ‸1f":                         "no label 1 after",
	"a:\n‸a: bstop":                    "already defined on line 1",
	"a:\n.equ ‸a, 1":                   "already defined on line 1",
	".equ ‸a0, 1":                      "is a register",
	"‸.k\nbstop":                       "a label needs a colon",
	"‸.word 5":                         "data directive .word",
	"‸.macro m":                        ".macro is not supported",
	"bstop ‸/* open\nbstop":            "no closing */",
	"/* 注 */ addi t#1‸，1, ->t":         `full-width "，" (U+FF0C)`,
	".k‸： bstop":                       `write ":"`,
	"addi t#1, 1, ‸→t":                 `write "->"`,
	"‸b\x00s\x00":                      "UTF-16",
	"j ‸0x40 <gone>":                   "neither the address 0x40 nor the symbol gone",
	"bstop\n‸...":                      "lines that were left out",
	"VPAR k, T#1\n‸->T<1KB>\nk: bstop": "stands on one line",
	"j ‸0x40 <f>\n" + twoSymbols:       "which of the symbols named f",
	"j ‸f\n" + twoSymbols:              "several symbols",
	" 10: 0800‸":                       "expected the instruction",

	// Headers.
	"VPAR ‸<LB0:4>":                                       "needs the label of its body",
	"VPAR ‸k\nk:":                                         "has no body",
	"VPAR k\nBSTART DIRECT, ‸k\nk: bstop":                 "only at a header",
	"VPAR k, ‸DIRECT\nk: bstop":                           "branch type DIRECT",
	"BSTART.MPAR ‸COND, k\nk: bstop":                      "branch type COND",
	"VPAR k <LB0:1, ‸LB0:2>\nk: bstop":                    "already has its LB0",
	"VPAR k <‸VS32>\nk: bstop":                            "VS32 is reserved",
	"VPAR k <LB0:a0‸-1>\nk: bstop":                        "can only add",
	"VPAR k, [a0], ‸[a1]\nk: bstop":                       "outputs follow ->",
	"VPAR k, ‸T<1KB>\nk: bstop":                           "needs ->",
	"VPAR k, ->T<1KB>, ‸U#1\nk: bstop":                    "expected an output",
	"VPAR k, ->T<‸1MB>\nk: bstop":                         "not a size",
	"VPAR k, ->T<‸9007199254740992KB>\nk: bstop":          "does not fit",
	"VPAR k, [‸ri0]\nk: bstop":                            "not a GGPR",
	"VPAR k\n‸addi zero, 1, ->t\nbstop\nk: bstop":         "no block runs this",
	"BSTART\nBSTOP\n‸addi zero, 1, ->t":                   "no block runs this",
	"VPAR k\n‸B.IOR a0\nk: bstop":                         "outside a header",
	"‸BSTART.VPAR\nB.IOR a0":                              "needs a B.TEXT",
	"BSTART.VPAR\nB.TEXT k\n‸B.TEXT k\nk: bstop":          "already has its B.TEXT",
	"BSTART.VPAR\n‸B.IOR a0, a1, a2, a3":                  "at most 3",
	"BSTART.VPAR\n‸B.IOT T#1, T#2, T#3":                   "at most 2",
	"BSTART.VPAR\n‸B.IOT ->T<1KB>, U<1KB>":                "1 output",
	"BSTART.VPAR\nB.CATR ‸trap":                           "trap",
	"C.BSTART.VPAR ‸VS8":                                  "always VS16",
	"‸XB ACR0, 20\nB.IOR a0":                              "XB is out of scope",
	"‸TADD <LB0:1, FP32>, T#1, T#2, ->T<1KB>":             "unknown block TADD",
	"‸BSTART COND, x\nx:":                                 "this one has 0",
	"‸BSTART COND, x\nsetc.eq a0, a1\nsetc.ne a0, a1\nx:": "this one has 2",
	"BSTART\n‸B.IOR a0":                                   "takes no B.IOR",
	"BSTART.TMA ‸TCOPY, U8":                               "TCOPY is out of scope",
	"TLOAD <LB0:1, ‸FP33>, [a0], ->T<1KB>":                "did you mean FP32?",
	"‸TLOAD <LB0:1>, [a0], ->T<1KB>":                      "needs an element type",
	"‸TLOAD <U8>, [a0], ->T<1KB>":                         "needs LB0",
	"‸TLOAD <LB0:1, U8>, ->T<1KB>":                        "[base]",
	"‸TLOAD <LB0:1, E4M3, Max>, [a0], ->T<1KB>":           "no infinity",
	"‸TSTORE <LB0:1, U8>, T#1, [a0], ->T<1KB>":            "no output tile",
	"‸TMOV <LB0:1, U8>, T#1, T#2, ->T<1KB>":               "one input tile",

	// Whole programs.
	"BSTART\n‸c.ldip [a0, 8], ->t":                                       "c.ldip is not among",
	"v.fmax vt#1, vt#2, ->vt, ‸rne":                                      "takes no rounding mode",
	"v.mul vt#1, vt#2, ->vt, ‸nosat":                                     "takes no nosat",
	"v.add vt#1, vt#2, ->vt, nosat, ‸sat":                                "out of place",
	"v.fcvt.fp162fp32 ‸vt#1.bf, ->vt.w":                                  ".bf means bf16",
	"v.fcvt.e4m32fp32 ‸vt#1.flb, ->vt.w":                                 ".flb means e5m2",
	"v.add vt#1.shx2, ‸vt#2.sh, ->vt.w":                                  "same number of elements",
	"v.add vt#1.sh, ‸vt#2.sbx2, ->vt.w":                                  "same number of elements",
	"v.fadd vt#1‸.fsx2, vt#2, ->vt":                                      "only types of 8 and 16 bits",
	"v.feq ‸vt#1.bfx2, vt#2.bfx2, ->vt":                                  "takes no packed type",
	"v.rdadd ‸vt#1.ubx4, ->t":                                            "takes no packed type",
	"v.lw [‸vt#1.ubx4], ->vt":                                            "takes no packed type",
	"fadd.‸sw t#1, t#2, ->t":                                             "fd fs fh fb",
	"scvtf.‸ud2fs t#1, ->t":                                              "sd sw sh sb",
	"fcvtz.fs2‸fd t#1, ->t":                                              "ud uw uh ub",
	"bstop‸; bstop":                                                      "this comment is an instruction",
	"1: v.mov vt#1, ->vt \t‸; j 1b # again":                              "this comment is an instruction",
	"BSTART‸;BSTART.FP":                                                  "this comment is an instruction",
	"BSTART.TMOV‸; B.IOT T#1, last, ->T<1KB>\nB.IOT T#1, last, ->T<1KB>": "this comment is an instruction",
	"BSTART.VPAR\nB.IOT [], last ->‸acc<4KB>":                            "only a multiply does",
	"BSTART.VPAR ‸164, FP16":                                             "164, FP16 is a built-in tile operation",
	"BSTART.CUBE ‸TLOAD, FP16":                                           "opens with BSTART.TMA",
	"‸FRET [ra ~ s2], sp!, 256":                                          "unknown block FRET",
	"FENTRY [‸sp ~ s2], sp!, 256":                                        "cannot save sp",
	"FENTRY [ra ~ s2], sp!, ‸12":                                         "multiple of 8",
	"FENTRY [ra ~ s2], sp!, ‸32768":                                      "0..32760",
	"MCOPY ‸[a0, a1]":                                                    "three GGPRs",
	"f: BSTART.SYS ‸DIRECT, f":                                           "always falls through",
	"‸BSTART RET":                                                        "one setc.tgt",
	"BSTART DIRECT, ‸4":                                                  "expected a label",
	"‸TLOAD.NZ2ND <LB0:1, U8>, [a0], ->T<1KB>":                           "only tiles hold fractals",
	"‸TSTORE.ND2NZ <LB0:1, U8>, T#1, [a0]":                               "only tiles hold fractals",
	"TMOV ‸NZ2NZ, <LB0:1, U8>, T#1, ->T<1KB>":                            "two different orders",
	"‸TMOV ND2NZ, T#1, ->T<1KB>":                                         "needs bounds and a type",
	"‸TMOV ND2NZ.canon, <LB0:1, U8>, T#1, ->T<1KB>":                      "only ACCCVT takes .canon",
	"TLOAD <LB0:1, U8, ‸U16>, [a0], ->T<1KB>":                            "takes one type",
	"TLOAD <LB0:1, U8, ‸rne>, [a0], ->T<1KB>":                            "converts nothing",
	"‸ACCCVT ND2NZ, <FP32>, ->T<1KB>":                                    "starts with NZ2",
	"‸ACCCVT <FP32>, [zero], ->T<1KB>":                                   "cannot scale by",
	"TMATMUL <FP16>, T#1, T#2, ‸ACC, ->ACC<1KB>":                         "is a source only in",
	"‸TMATMUL <FP16>, T#1, T#2, ->T<1KB>":                                "ACC as its only output",
	"‸TMATMULMX <E4M3>, T#1, T#2, T#3, ->ACC<1KB>":                       "takes 4 input tiles",
	"‸MSCATTER <LB0:1, U8>, T#1, [a0]":                                   "the data, then the offsets",
	"‸.byte 1":                                                           "stands in code",
	".data\n‸bstop":                                                      "holds no code",
	".section .init\n‸bstop":                                             "holds no code",
	".data\n.byte 1, ‸256":                                               "does not fit in 8 bits",
	".data\n.long 1,‸":                                                   "expected a number",
	".bss\n.long ‸1":                                                     "only zeros",
	".data\n.ascii \"a‸\\q\"":                                            "unknown escape",
	".data\n.ascii ‸\"a":                                                 "no closing quote",
	".data\n.balign 3‸":                                                  "power of two",
	".data\n.zero 100000000\n.byte ‸1":                                   "larger than the limit",
	".data\n.at 16\n.zero 8\n.at ‸20\n.zero 1":                           "overlaps",
}

func errorsOf(t *testing.T, text string) asm.ErrorList {
	t.Helper()
	p, err := asm.Assemble("k.s", text)
	list, ok := errors.AsType[asm.ErrorList](err)
	if p != nil || !ok {
		t.Fatalf("%.200q gives no list of errors, but %v", text, err)
	}
	return list
}

func TestFaults(t *testing.T) {
	for marked, message := range faults {
		before, after, _ := strings.Cut(marked, "‸")
		line := strings.Count(before, "\n") + 1
		column := utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1
		list := errorsOf(t, before+after)
		if e := list[0]; len(list) != 1 || e.Line != line || e.Column != column || !strings.Contains(e.Message, message) {
			t.Errorf("%s\nwant one error, at %d:%d, with %q; got\n%v", marked, line, column, message, list)
		}
	}
}

func TestErrorsComeTogetherInOrder(t *testing.T) {
	_, err := asm.Assemble("k.s", "k:\tv.mov\tvt#9, ->vt\n\tVPAR k, T#0 # first\n.word 1")
	equal(t, "text", err.Error(), `k.s:1:10: there is no register vt#9: the queue holds vt#1 to vt#4
    k: v.mov vt#9, ->vt
             ^
k.s:2:10: there is no tile T#0: the queue holds T#1 to T#16
    VPAR k, T#0 # first
            ^
k.s:3:1: the data directive .word is not supported: in a data section, write .byte, .short, .long, .quad, .zero, .ascii or .asciz
    .word 1
    ^`)
	e, _ := errors.AsType[*asm.Error](err)
	equal(t, "first", []any{e.Name, e.Line, e.Source}, []any{"k.s", 1, "k:\tv.mov\tvt#9, ->vt"})
}

func TestMessagesStayShort(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for _, text := range []string{long, "j " + long, "bstop " + long, "v.mov " + long, "v.mov p." + long, "v.fcvt." + long, "VPAR " + long, strings.Repeat("junk\n", 10_000)} {
		if n := len(errorsOf(t, text).Error()); n > 2000 {
			t.Errorf("%.20q gives %d bytes of errors", text, n)
		}
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("\n", asm.MaxSource+1): "limit of 16 MB",
		strings.Repeat("bstop\n", 1<<20+1):    "limit of 1048576 instructions",
		strings.Repeat("1:", 1<<20+1):         "limit of 1048576 labels",
	} {
		if list := errorsOf(t, text); len(list) != 1 || !strings.Contains(list[0].Message, want) {
			t.Errorf("want %q, got %v", want, list)
		}
	}
}

func TestAnErrorNamesAnotherLineInTheReadersTerms(t *testing.T) {
	name := func(p fault.Place) string { return fmt.Sprintf("k.star:%d", p.Line+10) }
	equal(t, "message", errorsOf(t, "a:\na: bstop")[0].Worded(name), "a is already defined on k.star:11")
}
