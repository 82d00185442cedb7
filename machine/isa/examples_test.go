package isa_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

func instruction(t *testing.T, text string) *isa.Instruction {
	t.Helper()
	p, err := asm.Assemble("", text)
	if err != nil {
		t.Fatal(err)
	}
	return &p.Bodies[0].Instructions[0]
}

// element calls an instruction's function as the engine does, on registers
// that hold these values.
func element(in *isa.Instruction, values ...uint64) (result uint64, flags string) {
	var args []uint64
	for i, src := range in.Src {
		args = append(args, src.Type.Extend(values[i]))
	}
	args = append(args, uint64(in.Imm[0]), uint64(in.Imm[1]), 0)
	env := in.Env(0)
	result = in.Op.Fn(&env, args[0], args[1], args[2])
	if in.Dest.File != isa.NoFile {
		result = isa.Truncate(result, in.Dest.Size)
	}
	return result, env.Flags.String()
}

// bitsOf reads an integer, or an fp32 value if it has a point.
func bitsOf(t *testing.T, text string) uint64 {
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return n
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(n)
	}
	f, err := strconv.ParseFloat(text, 32)
	if err != nil {
		t.Fatal(err)
	}
	return uint64(math.Float32bits(float32(f)))
}

// The architecture's worked examples: instruction | sources | result and flags.
// A $ stands for a register.
const workedExamples = `
v.fadd $.bfx2, $.bfx2, ->vt.w | 0x40003F80 0x40403F00 | 0x40A03FC0
v.fmul $.fbx4, $.fbx4, ->vt.w | 0x7E384000 0x40404040 | 0x7F404800 OF NX
v.add $.sbx4, $.sbx4, ->vt.w | 0x7FFF0180 0x010101FF | 0x8000027F
v.add $.sbx4, $.sbx4, ->vt.w, sat | 0x7FFF0180 0x010101FF | 0x7F000280
v.max $.shx4, $.shx4, ->vt.d | 0x8000000100027FFF 0x0001FFFF00030000 | 0x0001000100037FFF
v.madd $.ubx2, $.sbx2, $.uhx2, ->t.d | 0xFF02 0x02FF 0x01000005 | 0x02FE0003
v.fexp $.fs, ->vt.w, rup | 1.0 | 0x402DF855 NX
hl.bfi $, $, 4, 4, ->t | 0x55555555 0x55555555 | 0x5555555555555555
scvtf.sd2fs $, ->t | -3 | 0xC0400000
ucvtf.ub2fs $, ->t | -1 | 255.0
fcvtz.fs2sw $, ->t | 0xC0200000 | -2 NX
fcvtm.fs2sw $, ->t | 0xC0200000 | -3 NX
fcvta.fs2sw $, ->t | 2.5 | 3 NX
fcvtn.fs2sw $, ->t | 2.5 | 2 NX
fcvtp.fs2uw $, ->t | 2.25 | 3 NX
fcvt.fs2fd $, ->t | 1.5 | 0x3FF8000000000000
fadd.fs $, $, ->t | 0xFFFFFFFF3FC00000 2.25 | 0x40700000
flt.fs $, $, ->t | -1.0 1.0 | 1
v.add $.ub, $.ub, ->vt.b | 0xFF 1 | 0
v.add $.ub, $.ub, ->vt.h | 0xFF 1 | 0x100
v.add $.sb, $.ub, ->vt.h | 0xFF 1 | 0
v.add $.sw, $.sw.neg<<2, ->vt.w | 10 3 | 0xFFFFFFFE
v.add $.sb, $.sb, ->vt.b, sat | 0x7F 1 | 0x7F
v.add $.sb, $.sb, ->vt.b | 0x7F 1 | 0x80
v.sub $.ub, $.ub, ->vt.b, sat | 1 2 | 0
v.sub $.ub, $.ub, ->vt.b | 1 2 | 0xFF
v.subi $.uw, 1, ->vt.d | 0 | -1
v.and $.ub, $.ub.not<<2, ->vt.b | 0xFF 0x0F | 0xC0
v.xori $.ub, -1, ->vt.h | 0x0F | 0xFFF0
v.slli $.uw, 32, ->vt.w | 1 | 0
v.slli $.uw, 32, ->vt.d | 1 | 0x100000000
v.sll $.uw, $.uw, ->vt.w | 1 65 | 2
v.srli $.sw, 4, ->vt.w | 0x80000000 | 0x08000000
v.srai $.uw, 4, ->vt.w | 0x80000000 | 0xF8000000
v.srai $.sb, 63, ->vt.h | 0x80 | 0xFFFF
v.mul $.uw, $.uw, ->vt.d | 0xFFFFFFFF 0xFFFFFFFF | 0xFFFFFFFE00000001
v.mul $.sw, $.sw, ->vt.d | 0xFFFFFFFF 0xFFFFFFFF | 1
v.madd $.uh, $.uh, $.uh, ->vt.h | 300 300 5 | 0x5F95
v.div $.sw, $.sw, ->vt.w | -7 2 | 0xFFFFFFFD
v.rem $.sw, $.sw, ->vt.w | -7 2 | 0xFFFFFFFF
v.div $.ub, $.ub, ->vt.w | 7 0 | 0xFFFFFFFF
v.rem $.ub, $.ub, ->vt.w | 7 0 | 7
v.div $.sw, $.sw, ->vt.w | 0x80000000 -1 | 0x80000000
v.div $.sw, $.sw, ->vt.d | 0x80000000 -1 | 0x80000000
v.rem $.sw, $.sw, ->vt.w | 0x80000000 -1 | 0
v.div $.sd, $.sd, ->vt.d | 0x8000000000000000 -1 | 0x8000000000000000
v.max $.sb, $.sb, ->vt.b | 0x80 1 | 1
v.max $.ub, $.ub, ->vt.b | 0x80 1 | 0x80
v.cmp.eq $.sb, $.ub, ->vt.b | 0xFF 0xFF | 0
v.cmp.eqi $.sb, -1, ->vt.b | 0xFF | 1
v.cmp.eqi $.ub, -1, ->vt.b | 0xFF | 0
v.cmp.lt $.sw, $.sw, ->vt.w | 0x80000000 0 | 1
v.cmp.ltu $.uw, $.uw, ->vt.w | 0x80000000 0 | 0
v.cmp.and $.ub, $.ub, ->vt.b | 0x0F 0xF0 | 0
v.cmp.or $.ub, $.ub, ->vt.b | 0x0F 0xF0 | 1
v.csel $.sw, $.sw, $.sw.neg, ->vt.w | 0 1 10 | 0xFFFFFFF6
v.csel $.sw, $.sw, $.sw.neg, ->vt.w | 5 2 20 | 2
v.bxu $.uw, 28, 8, ->vt.w | 0x12345678 | 0x81
v.bxs $.uw, 28, 8, ->vt.w | 0x12345678 | 0xFFFFFF81
v.bxu $.uw, 8, 32, ->vt.w | 0x12345678 | 0x78123456
v.bis $.ub, 6, 4, ->vt.b | 0 | 0xC3
v.bic $.ub, 6, 4, ->vt.b | 0xFF | 0x3C
v.clz $.uw, 0, 32, ->vt.w | 0x100 | 23
v.clz $.uw, 0, 16, ->vt.w | 0x100 | 7
v.clz $.uw, 0, 8, ->vt.w | 0x100 | 8
v.ctz $.uw, 4, 16, ->vt.w | 0x100 | 4
v.bcnt $.uw, 4, 12, ->vt.w | 0xF0F0F0F0 | 8
v.rev $.uw, 32, 8, ->vt.w | 0x12345678 | 0x78563412
v.rev $.uw, 16, 8, ->vt.w | 0x12345678 | 0x34127856
v.rev $.uw, 8, 4, ->vt.w | 0x12345678 | 0x21436587
v.rev $.uw, 32, 1, ->vt.w | 0x12345678 | 0x1E6A2C48
v.fadd $.fs, $.fs, ->vt.w | 1.0 0x33800000 | 0x3F800000 NX
v.fadd $.fs, $.fs, ->vt.w, rna | 1.0 0x33800000 | 0x3F800001 NX
v.fadd $.fs, $.fs, ->vt.w, rup | 1.0 0x33800000 | 0x3F800001 NX
v.fadd $.fs, $.fs, ->vt.w, rto | 1.0 0x33800000 | 0x3F800001 NX
v.fadd $.fh, $.fh, ->vt.h | 0x7BFF 0x4C00 | 0x7C00 OF NX
v.fadd $.fh, $.fh, ->vt.h, sat | 0x7BFF 0x4C00 | 0x7BFF OF NX
v.fadd $.fh, $.fh, ->vt.h, rtz | 0x7BFF 0x4C00 | 0x7BFF NX
v.fmul $.fb, $.fb, ->vt.b | 0x7E 0x40 | 0x7F OF NX
v.fmul $.fs, $.fs, ->vt.w | 3 0.5 | 2 UF NX
v.fdiv $.fs, $.fs, ->vt.w | 1.0 0x80000000 | 0xFF800000 DZ
v.fmsub $.fs, $.fs, $.fs, ->vt.w | 0x3F800001 0x3F800001 0x3F800002 | 0x28800000
v.fnmadd $.fs, $.fs, $.fs, ->vt.w | 1.0 1.0 -1.0 | 0x80000000
v.fnmsub $.fs, $.fs, $.fs, ->vt.w | 2.0 3.0 1.0 | 0xC0A00000
v.fsqrt $.fh, ->vt.h | 0x4000 | 0x3DA8 NX
v.frecip $.fs, ->vt.w | 3.0 | 0x3EAAAAAB NX
v.fexp $.fs, ->vt.w | 1.0 | 0x402DF854 NX
v.fmax $.fs, $.fs, ->vt.w | 0x80000000 0 | 0
v.fmin $.fs, $.fs, ->vt.w | 0x7F800001 1.0 | 0x3F800000 NV
v.fne $.fs, $.fs, ->vt.w | 0x7FC00000 1.0 | 0
v.fnes $.fs, $.fs, ->vt.w | 0x7FC00000 1.0 | 0 NV
v.fclass $.fs, ->vt.h | 0x80000000 | 0x20
l.fadd $.fs, $.fs, ->t.d | 1.5 2.25 | 0x40700000
v.fcvt.fp322fp16 $, ->vt | 65520.0 | 0x7C00 OF NX
v.fcvt.fp322fp16 $, ->vt | 65519.0 | 0x7BFF NX
v.fcvt.fp322fp16 $, ->vt | 0x1p-25 | 0 UF NX
v.fcvt.fp322bf16 $, ->vt | 0x3F808000 | 0x3F80 NX
v.fcvt.fp322bf16 $, ->vt | 0x3F818000 | 0x3F82 NX
v.fcvt.fp322e4m3 $, ->vt | 464.0 | 0x7E NX
v.fcvt.fp322e4m3 $, ->vt | 465.0 | 0x7F OF NX
v.fcvt.fp322e4m3 $, ->vt, sat | 465.0 | 0x7E OF NX
v.fcvt.fp322tf32 $, ->vt | 0x3F801001 | 0x3F802000 NX
v.fcvt.fp322hf32 $, ->vt | 0x3F801001 | 0x3F801000 NX
v.fcvt.fp322fp16x2 $, $, ->vt | 1.0 -2.0 | 0xC0003C00
v.fcvt.fp322e2m1x2 $, $, ->vt | 2.5 -100.0 | 0xF4 OF NX
v.fcvt.fp16x22bf16x2 $, ->vt | 0xC0003C00 | 0xC0003F80
v.fcvti.fp322s32 $, ->vt | -2.5 | 0xFFFFFFFE NX
v.fcvti.fp322s32 $, ->vt, rne | -2.5 | 0xFFFFFFFE NX
v.fcvti.fp322s32 $, ->vt, rna | -2.5 | 0xFFFFFFFD NX
v.fcvti.fp322s32 $, ->vt, rdn | -2.5 | 0xFFFFFFFD NX
v.fcvti.fp322s32 $, ->t | -2.75 | -2 NX
v.fcvti.fp322s32 $, ->vt | 2147483648.0 | 0x7FFFFFFF NV
v.fcvti.fp322s32 $, ->vt | 0x7FC00000 | 0 NV
v.fcvti.fp322u8 $, ->vt | -1.0 | 0 NV
v.fcvti.fp322u8 $, ->vt | -0.5 | 0 NX
v.fcvti.fp322u8 $, ->vt | 300.0 | 0xFF NV
v.icvtf.s322fp32 $, ->vt | 16777217 | 0x4B800000 NX
v.icvtf.s322fp32 $, ->vt, rup | 16777217 | 0x4B800001 NX
v.icvtf.u642fp32 $, ->vt | 0x8000008000000001 | 0x5F000001 NX
v.icvt.s82u32 $, ->vt | 0x80 | 0xFFFFFF80
v.icvt.s82u32 $, ->vt, sat | 0x80 | 0
v.icvt.s322s8 $, ->vt | 300 | 0x2C
v.icvt.s322s8 $, ->vt, sat | 300 | 0x7F
add $, $.sw<<4, ->t | 0x10 0xFFFFFFFF | 0
add $, $.uw<<4, ->t | 0x10 0xFFFFFFFF | 0x1000000000
and $, $.not<<4, ->t | 0xFFFF 0xF | 0xFF00
addw $, $, ->t | 0x7FFFFFFF 1 | 0xFFFFFFFF80000000
mulw $, $, ->t | 0x10000 0x8000 | 0xFFFFFFFF80000000
muluw $, $, ->t | 0x10000 0x8000 | 0x80000000
div $, $, ->t | -7 2 | -3
rem $, $, ->t | -7 2 | -1
div $, $, ->t | 5 0 | -1
rem $, $, ->t | 5 0 | 5
divuw $, $, ->t | 5 0 | -1
bxu $, 60, 8, ->t | 0xF00000000000000A | 0xAF
bxs $, 60, 8, ->t | 0xF00000000000000A | 0xFFFFFFFFFFFFFFAF
bis $, 62, 4, ->t | 0 | 0xC000000000000003
clz $, 0, 8, ->t | 0x10 | 3
ctz $, 2, 8, ->t | 0x10 | 2
clz $, 8, 8, ->t | 0x10 | 8
rev $, 32, 8, ->t | 0x1122334455667788 | 0x4433221188776655
rev $, 8, 1, ->t | 0x1122334455667788 | 0x8844CC22AA66EE11
lui 0x12345, ->t | | 0x12345000
lui 0x80000, ->t | | 0xFFFFFFFF80000000`

func TestWorkedExamples(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(workedExamples)) {
		parts := strings.Split(line, "|")
		var values []uint64
		for text := range strings.FieldsSeq(parts[1]) {
			values = append(values, bitsOf(t, text))
		}
		want, wantFlags, _ := strings.Cut(strings.TrimSpace(parts[2]), " ")
		got, flags := element(instruction(t, strings.ReplaceAll(parts[0], "$", "ri0")), values...)
		if got != bitsOf(t, want) || flags != wantFlags {
			t.Errorf("%sgives %#x %s", line, got, flags)
		}
	}
}

func TestWorkedShuffles(t *testing.T) {
	for _, c := range []struct {
		name string
		s, k uint64
		from []uint64
	}{
		{"up", 4, 1, []uint64{0, 0, 1, 2, 4, 4, 5, 6}},
		{"up", 4, 5, []uint64{0, 0, 1, 2, 4, 4, 5, 6}},
		{"up", 4, 4, []uint64{0, 1, 2, 3, 4, 5, 6, 7}},
		{"down", 4, 1, []uint64{1, 2, 3, 3, 5, 6, 7, 7}},
		{"down", 0, 2, []uint64{2, 3, 4, 5, 6, 7, 8, 9}},
		{"idx", 4, 6, []uint64{2, 2, 2, 2, 6, 6, 6, 6}},
	} {
		in := instruction(t, fmt.Sprintf("v.shfli.%s vt#1, ri0, %d, ->vt", c.name, c.k))
		env := in.Env(0)
		var got []uint64
		for lane := range uint64(8) {
			got = append(got, in.Op.Fn(&env, lane, c.s, c.k))
		}
		if !slices.Equal(got, c.from) {
			t.Errorf("%s by %d in segments of %d reads lanes %v, want %v", c.name, c.k, c.s, got, c.from)
		}
	}
}

func TestWorkedReductions(t *testing.T) {
	for _, c := range []struct {
		text  string
		lanes []uint64
		want  uint64
	}{
		{"v.rdadd vt#1.ub", slices.Repeat([]uint64{0xFF}, 64), 0x3FC0},
		{"v.rdadd vt#1.sb", slices.Repeat([]uint64{0xFF}, 64), 1<<64 - 64},
		{"v.rdmax vt#1.sw", []uint64{0xFFFFFFFB, 0xFFFFFFFD}, 1<<64 - 3},
		{"v.rdmax vt#1.sw", nil, 0xFFFFFFFF80000000},
		{"v.rdmin vt#1.uh", nil, 0xFFFF},
		{"v.rdor vt#1.sb", []uint64{0x80, 0x01}, 0x81},
		{"v.rdand vt#1.ub", []uint64{0xF3, 0x3F}, 0x33},
		{"v.rdand vt#1.ub", nil, 1<<64 - 1},
		{"v.rdfadd vt#1.fs", []uint64{0x4B800000, 0x3F800000, 0x3F800000}, 0x4B800000},
		{"v.rdfadd vt#1.fs", []uint64{0x3F800000, 0x3F800000, 0x4B800000}, 0x4B800001},
		{"v.rdfmax vt#1.fs", []uint64{0x7FC00000, 0x80000000, 0}, 0},
		{"v.rdfmax vt#1.fs", nil, 0xFF800000},
		{"v.rdfmin vt#1.fb", nil, 0x7E},
	} {
		if got := reduce(instruction(t, c.text+", ->t"), c.lanes); got != c.want {
			t.Errorf("%s of %#x gives %#x, want %#x", c.text, c.lanes, got, c.want)
		}
	}
}

func reduce(in *isa.Instruction, lanes []uint64) uint64 {
	env, part := in.Env(0), in.Op.Identity(in.Src[0].Type)
	for _, v := range lanes {
		part = in.Op.Fn(&env, part, in.ReducedType().Extend(v), 0)
	}
	return part
}
