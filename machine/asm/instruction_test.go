package asm_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func TestEveryExampleAssemblesAndRoundTrips(t *testing.T) {
	for _, op := range isa.Ops() {
		if in := first(t, op.Example()); in.Op != op {
			t.Errorf("%s assembles as %s", op.Example(), in.Op.Name)
		}
		if in := first(t, "BSTART.STD\n"+op.Example()); in.Op != op {
			t.Errorf("in a scalar block, %s assembles as %s", op.Example(), in.Op.Name)
		}
	}
}

func TestOperandsLandInTheirFields(t *testing.T) {
	reg := func(f isa.File, i uint8) isa.Reg { return isa.Reg{File: f, Index: i} }
	in := first(t, "\n x: V.ADD   VT#2.reuse.SW,\ta1.uh.neg<<3, ->vu.h, SAT // why")
	equal(t, "add", *in, isa.Instruction{
		Op: isa.Lookup("v.add"), Dest: isa.Dest{Reg: reg(isa.VU, 0), Size: 2}, Sat: true,
		Src: []isa.Operand{
			{Reg: reg(isa.VT, 2), Type: isa.SW, Reuse: true},
			{Reg: reg(isa.Global, 3), Type: isa.UH, Modifier: isa.Neg, Shift: 3},
		},
		Line: 2, Text: "V.ADD VT#2.reuse.SW, a1.uh.neg<<3, ->vu.h, SAT",
	})

	in = first(t, "v.sw vt#1.fs, [to1, lc0<<2, t#3.sw]")
	equal(t, "store", []any{in.Base, in.Offset, in.Contiguous, in.Local, in.Dest},
		[]any{isa.Operand{Reg: reg(isa.OutputTile, 1)}, isa.Operand{Reg: reg(isa.T, 3), Type: isa.SW, Shift: 2}, true, true, isa.Dest{}})

	in = first(t, "v.lw [ri1, lc0.uh<<2], ->vt.w")
	equal(t, "typed lc0", []any{in.Offset, in.Contiguous, in.Local}, []any{isa.Operand{Reg: reg(isa.LC, 0), Type: isa.UH, Shift: 2}, false, false})
	equal(t, "no offset", first(t, "v.lw [ta, lc0<<2], ->vt.w").Offset.File, isa.NoFile)
	equal(t, "bit field", first(t, "bxu t#1, 60, 8, ->t").Imm, [2]int64{60, 8})

	in = first(t, ".equ table, 0x4000\nsw.pcr t#1, [table+8]")
	equal(t, "symbol", []any{in.Base.File, in.Imm[0]}, []any{isa.Zero, int64(0x4008)})
}

func TestDefaultsAndSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"v.add vt#1, t#1, ->vt":                         "v.add vt#1.ud, t#1.ud, ->vt.d",
		"v.fadd vt#1, ri0, ->vt, RTZ, sat":              "v.fadd vt#1.fd, ri0.fd, ->vt.d, rtz, sat",
		"v.fadd vt#1.fs, vt#2.bf, ->vt.w, rhb":          "v.fadd vt#1.fs, vt#2.bf, ->vt.w, rhb",
		"v.fabs vt#1.flb, ->vt.b, rnone":                "v.fabs vt#1.flb, ->vt.b",
		"v.mov vt#1.fs, ->vt.w":                         "v.mov vt#1.fs, ->vt.w",
		"v.psel p, vt#1, vt#2.neg, ->vt":                "v.psel p.ud, vt#1.ud, vt#2.ud.neg, ->vt.d",
		"l.and u#1.ud, p.not, ->p.d":                    "l.and u#1.ud, p.ud.not, ->p",
		"v.fcvt.fp322fp16 vt#1, ->vt":                   "v.fcvt.fp322fp16 vt#1.fs, ->vt.h",
		"v.fcvt.fs2fh vt#1, ->t":                        "v.fcvt.fp322fp16 vt#1.fs, ->t.d",
		"v.fcvt.bf162e5m2 vt#1, ->vt":                   "v.fcvt.bf162e5m2 vt#1.bf, ->vt.b",
		"v.fcvt.fp16x22bf16x2 vt#1, ->vt":               "v.fcvt.fp16x22bf16x2 vt#1.fs, ->vt.w",
		"v.fcvt.e5m2x22e5m2x4 vt#2, vt#1, ->vt":         "v.fcvt.e5m2x22e5m2x4 vt#2.fh, vt#1.fh, ->vt.w",
		"v.icvt.s4x22u16x2 vt#1, ->vt, sat":             "v.icvt.s4x22u16x2 vt#1.sb, ->vt.w, sat",
		"l.icvtf.sw2fs t#1.ub, ->t.h":                   "l.icvtf.s322fp32 t#1.ub, ->t.h",
		"v.sd vt#1, [to, u#1]":                          "v.sd vt#1.ud, [to, u#1.ud<<3]",
		"v.sd.u vt#1, [to, u#1]":                        "v.sd.u vt#1.ud, [to, u#1.ud]",
		"v.lwi.local [TA], ->vt.w":                      "v.lwi [ta, 0], ->vt.w",
		"v.lwi.u.brg.local [t#1, lc0<<2, -3], ->u":      "v.lwi.u.brg.local [t#1.ud, lc0<<2, -3], ->u.d",
		"v.lb [ts, lc0], ->vt.b":                        "v.lb [ts, lc0], ->vt.b",
		"v.sw.add.rlrdf [vt#1], vt#2.uw":                "v.sw.add.rlrdf [vt#1.ud], vt#2.uw",
		"sw t#1, [ri0, t#2.uw]":                         "sw t#1, [ri0, t#2.uw<<2]",
		"add t#1.sd, r11.ud.neg<<4, ->zero.d":           "add t#1, s0.neg<<4, ->zero",
		"addi t#1.reuse, 0b101, ->a0":                   "addi t#1, 5, ->a0",
		"addi lc1, 010, ->ro3":                          "addi lc1, 10, ->ro3",
		"x: b.lt t#1, 0, x":                             "b.lt t#1, zero, x",
		"v.fexp vt#1.fs, ->vt.w, RNONE, nosat":          "v.fexp vt#1.fs, ->vt.w",
		"v.fcvt.bf162fp32 vt#1.fh, ->vu.w":              "v.fcvt.bf162fp32 vt#1.fh, ->vu.w",
		"v.lwi.brg [ri0, 0], ->t.w":                     "v.lwi.brg [ri0.ud, 0], ->t.w",
		"v.fadd vt#1.BFX2, ri0.bfx2, ->vt.w":            "v.fadd vt#1.bfx2, ri0.bfx2, ->vt.w",
		"FCVTZ.FS2UW t#1.ud, ->a0":                      "fcvtz.fs2uw t#1, ->a0",
		"jr t#1":                                        "jr t#1, 0",
		"ssrget 0x20, ->t":                              "ssrget cstate, ->t",
		"ssrswap t#1, LCFR_EN, ->t":                     "ssrswap t#1, lcfr_en, ->t",
		"ssrget 0xC00, ->t":                             "ssrget 0xc00, ->t",
		"setc.eqi t#1, -3<<4":                           "setc.eqi t#1, -48",
		"lui %hi(0x12ABC), ->t":                         "lui 18, ->t",
		"addi t#1, %lo(0x12ABC), ->t":                   "addi t#1, 2748, ->t",
		"addi zero, B-A+1, ->t\n.equ A, 2\n.equ B, A+7": "addi zero, 8, ->t",
		"BSTART\nadd vt#1, lc0, ->vt.w":                 "add vt#1, lc0, ->vt.w",
	} {
		equal(t, text, first(t, text).String(), want)
	}
}

func TestExcludedInstructionsAssemble(t *testing.T) {
	for _, text := range []string{
		"fence.i", "lr.w [a0], ->t", "sc.d t#1, [a0], ->t", "swapw [a0], a1, ->t", "dc.iva a0", "lw.add.aq [a0], a1, ->t",
		"fexp.fs t#1, ->t", "hl.ldip [a0, 8], ->t, u",
	} {
		name, _, _ := strings.Cut(text, " ")
		if op := first(t, text).Op; op.Class != isa.Excluded || op.Name != name {
			t.Errorf("%s assembles as %+v", text, op)
		}
	}
}

func TestLimitsOfImmediates(t *testing.T) {
	const s12, s24 = 1 << 11, 1 << 23
	for _, c := range []struct {
		format       string
		lo, hi, step int64
	}{
		{"v.addi vt#1, %d, ->vt", 0, 4095, 1},
		{"l.subi t#1, %d, ->t", 0, 4095, 1},
		{"v.xori vt#1, %d, ->vt", -2048, 2047, 1},
		{"v.add vt#1, vt#2<<%d, ->vt", 0, 31, 1},
		{"v.srai vt#1, %d, ->vt", 0, 63, 1},
		{"v.cmp.gei vt#1, %d, ->p", -2048, 2047, 1},
		{"v.cmp.ltui vt#1, %d, ->p", 0, 4095, 1},
		{"v.bxu vt#1, %d, 1, ->vt", 0, 63, 1},
		{"v.bxu vt#1, 0, %d, ->vt", 1, 64, 1},
		{"v.shfli.up vt#1, zero, %d, ->vt", 0, 16383, 1},
		{"v.lw [ta, vt#1<<%d], ->vt", 0, 31, 1},
		{"v.lbi [ta, %d], ->vt", -s24, s24 - 1, 1},
		{"v.lwi [ta, %d], ->vt", -4 * s24, 4 * (s24 - 1), 4},
		{"v.ldi.u.brg [ta, %d], ->t", -s24, s24 - 1, 1},
		{"v.sw vt#1, [to, vt#2<<%d]", 2, 33, 1},
		{"v.sd.u vt#1, [to, vt#2<<%d]", 0, 31, 1},
		{"l.sdi t#1, [to, %d]", -8 * s24, 8 * (s24 - 1), 8},
		{"v.lh [ta, lc0<<%d], ->vt", 1, 1, 1},
		{"l.addli t#1, %d, ->t", 0, 1<<32 - 1, 1},
		{"addiw t#1, %d, ->t", 0, 4095, 1},
		{"sraiw t#1, %d, ->t", 0, 31, 1},
		{"lui %d, ->t", -0x80000, 0xFFFFF, 1},
		{"addtpc %d, ->t", -0x80000, 0x7FFFF, 1},
		{"lhi [ri0, %d], ->t", -2 * s12, 2 * (s12 - 1), 2},
		{"swi.u t#1, [ri0, %d]", -s12, s12 - 1, 1},
		{"sd t#1, [ri0, t#2<<%d]", 3, 3, 1},
		{"sd.u t#1, [ri0, t#2<<%d]", 0, 0, 1},
		{"jr t#1, %d", -4096, 4094, 2},
		{"ssrget %d, ->t", 0, 0xFFF, 1},
		{"lsrget %d, ->t", 0, 2, 1},
		{"setc.lti t#1, %d", -s12 << 31, (s12 - 1) << 31, 1 << 31},
		{"setc.geui t#1, 4095<<%d", 0, 31, 1},
		{"c.addi a0, %d, ->t", -16, 15, 1},
		{"c.slli t#1, %d, ->t", 0, 31, 1},
		{"c.ldi [a0, %d], ->t", -128, 120, 8},
		{"hl.subi a0, %d, ->t", 0, 1<<24 - 1, 1},
		{"hl.lis %d, ->t", -1 << 31, 1<<31 - 1, 1},
		{"hl.liu %d, ->t", 0, 1<<32 - 1, 1},
		{"BSTART.VPAR\nB.DIM a0, %d, ->lb0\nB.TEXT k\nk: bstop", 0, 1<<17 - 1, 1},
		{"BSTART.VPAR\nC.B.DIMI %d, ->lb0\nB.TEXT k\nk: bstop", 0, 255, 1},
		{"VPAR k, T#%d\nk: bstop", 1, 16, 1},
		{"VPAR k, D#%d\nk: bstop", 1, 8, 1},
		{"v.mov vn#%d, ->vt", 1, 4, 1},
		{"v.mov ri%d, ->vt", 0, 11, 1},
	} {
		assemble(t, fmt.Sprintf(c.format, c.lo))
		assemble(t, fmt.Sprintf(c.format, c.hi))
		refused := []int64{c.lo - c.step, c.hi + c.step}
		if c.step > 1 {
			refused = append(refused, c.hi-1)
		}
		for _, n := range refused {
			if _, err := asm.Assemble("", fmt.Sprintf(c.format, n)); err == nil {
				t.Errorf("%s assembles", fmt.Sprintf(c.format, n))
			}
		}
	}
}

func TestParsingOneOperand(t *testing.T) {
	ref, err := asm.ParseTileRef("u#16.REUSE")
	equal(t, "tile", []any{ref, err}, []any{isa.TileRef{Queue: isa.QueueU, Depth: 16, Reuse: true}, nil})
	for text, size := range map[string]isa.Value{
		"S<256B>": {Imm: 256}, "s<8kb>": {Imm: 8192}, "S< 16K >": {Imm: 16384}, "S<0x10B>": {Imm: 0x10B}, "S<300>": {Imm: 300}, "S<a1>": {Reg: 3},
	} {
		out, err := asm.ParseTileOut(text)
		equal(t, text, []any{out, err}, []any{isa.TileOut{Queue: isa.QueueS, Size: size}, nil})
	}
	for text, want := range map[string]isa.Type{"vt#1.sw": isa.SW, "vt#1.ud": isa.UD, "vt#1": isa.UD} {
		o, typed, err := asm.ParseOperand(text)
		equal(t, text, []any{o, typed, err}, []any{isa.Operand{Reg: isa.Reg{File: isa.VT, Index: 1}, Type: want}, text != "vt#1", nil})
	}
	for _, text := range []string{"", "T#1 U#1", "S#1", "T<1KB> x", "vt#5", "vt#1.sw<<2", "T＃1"} {
		_, refErr := asm.ParseTileRef(text)
		_, outErr := asm.ParseTileOut(text)
		_, _, operandErr := asm.ParseOperand(text)
		if refErr == nil || outErr == nil || operandErr == nil {
			t.Errorf("%q gives %v, %v and %v", text, refErr, outErr, operandErr)
		}
	}
}
