package check_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

const (
	vpar     = "VPAR .k, <LB0:64>, T#1, [a0], ->T<256B>, [a1] | .k: "
	stop     = " | .k: bstop"
	load     = "v.lw [ta, lc0<<2], ->vt.w | "
	open     = "v.lwi.brg [ta, lc0<<2, 0], ->t.d | "
	complete = "v.swi.brg t#1.ud, [to, lc0<<2, 0] | "
	pushT    = "addi zero, 0, ->t | "
)

// Each text is guilty with the first of the words in braces, and innocent with the second.
var rules = []struct{ want, text string }{
	{"1 too-many-input-tiles", "VPAR .k, T#1, T#2, T#3, T#4, T#5, T#6, T#7, T#8{, T#9/}" + stop},
	{"1 too-many-output-tiles", "VPAR .k, ->T<256B>, S<256B>, T<256B>, T<256B>{, T<256B>/}" + stop},
	{"1 too-many-input-ggprs", "VPAR .k, [a0, a1, a2, a3, a4, a5, a6, a7, s0, s1, s2, s3{, s4/}]" + stop},
	{"1 too-many-output-ggprs", "VPAR .k, ->[a0, a1, a2, a3{, a4/}]" + stop},
	{"1 input-ggpr-repeated", "VPAR .k, [a0, {a0/a1}]" + stop},
	{"1 output-ggpr-repeated", "VPAR .k, ->[a0, {a0/a1}]" + stop},
	{"1 loop-bound-range", "VPAR .k, <LB0:a0, LB1:{65536/65535}>" + stop},
	{"3 loop-bound-range", "BSTART.STD | lui {16/15}, ->a0 | VPAR .k, <LB0:a0>" + stop},
	{"3 tile-size", "BSTART.STD | addi zero, {300/512}, ->a0 | VPAR .k, ->T<a0>" + stop},
	{"1 tile-size", "VPAR .k, <LB0:64, LB1:{3/2}, LB2:a0>, ->S<256KB>" + stop},
	{"1 tile-list-last", "BSTART.VPAR | B.IOT T#1{/, last} | B.TEXT .k" + stop},
	{"1 tile-shape", "TLOAD <LB0:8, LB1:{9/8}, S32>, [a0], ->T<256B>"},
	{"2 tile-shape", "TLOAD <LB0:8, S32>, [a0], ->T<256B> | TSTORE <LB0:8, LB1:9, S32>, {T#1/T#2}, [a0]"},
	{"1 reduce-output-is-input", "VPAR .k, [a0], ->[{a0/a1}]" + stop},
	{"1 stack-position", "VPAR .k, ->{S<256B>, T<256B>/T<256B>, S<256B>}" + stop},
	{"2 tile-released", "VPAR .k, T#1{/.reuse}, ->T<256B> | VPAR .k, T#2" + stop},

	{"1 matrix-type", "TMATMUL <FP16, {S16/BF16}>, T#1, T#2, ->ACC<1KB>"},
	{"5 acc-empty", loadA + loadB + multiply + takeACC + "{/" + multiply + "}" + takeACC},
	{"4 acc-mismatch", loadA + loadB + multiply + "ACCCVT <{S32/FP32}>, ->T<1KB>"},
	{"1 acc-size", "TMATMUL <LB0:16, LB1:{17/16}, FP16>, T#1, T#2, ->ACC<1KB>"},
	{"3 tile-layout", loadA + "TLOAD.{ND2NZ/ND2ZN} <LB0:16, LB1:16, FP16>, [a1], ->U<512B> | " + multiply},
	{"1 tile-shape", "TGEMV <LB0:{2/1}, FP16>, T#1, T#2, ->ACC<1KB>"},
	{"1 frame-size", "FENTRY [ra ~ s1], sp!, {16/24}"},
	{"3 copy-length", "BSTART | lui {16/15}, ->a2 | MSET [a0, a1, a2]"},
	{"4 copy-overlap", "BSTART | c.movi 8, ->a1 | c.movi {9/8}, ->a2 | MCOPY [zero, a1, a2]"},
	{"1 branch-target", "BSTART IND | addtpc .l, ->t | addi t#1, {2/0}, ->t | setc.tgt t#1 | .l: BSTART"},
	{"1 branch-target?", "1000: 0000 C.BSTART COND, {0x2000/0x1004} | 1002: 0000 c.setc.eq a0, a1 | 1004: 0000 C.BSTART"},
	{"3 system-call", "BSTART.SYS | addi zero, {56/64}, ->x1 | acrc 1"},
	{"2 system-call", "BSTART | {ebreak 0/}"},
	{"2 bad-encoding", "BSTART | {<unknown>/}"},
	{"3 bad-encoding", "BSTART | BSTOP | {<unknown>/}"},

	{"2 not-allowed-in-block", "BSTART.{STD/FP} | fadd.fs a0, a1, ->a0"},
	{"2 not-allowed-in-block", "BSTART.{STD/SYS} | acrc 1"},
	{"2 global-access-in-vector-block", "{VSEQ/MSEQ} .k, [a0], ->T<256B> | .k: v.lwi.brg [ri0, lc0<<2, 0], ->t.d | " + complete},
	{"2 not-allowed-in-block", vpar + "{c.movi 1/addi zero, 1}, ->t | addi t#1, 1, ->t"},
	{"2 not-allowed-in-block", "BSTART.STD | addi {p/a0}, 1, ->t"},
	{"2 ggpr-write-not-reduce", vpar + "{addi zero, 1/v.rdadd lc0.uw}, ->a1"},
	{"2 reduce-output-is-input", vpar + "addi {a1/a0}, 0, ->t"},
	{"2 ggpr-not-bound", vpar + "addi {ri1/ri0}, 0, ->t"},
	{"2 queue-not-available", "VPAR .k, <LB0:1, {VS8/VS16}> | .k: v.mov lc0.uw, ->vm.w"},
	{"2 contiguous-needs-scalar", "VPAR .k, <LB0:1{, DR/}>, T#1 | .k: v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w"},
	{"4 bridge-illegal-read", vpar + open + complete + "addi {t#1/zero}, 0, ->u"},
	{"3 bridge-width-mismatch", vpar + open + "{v.sbi.brg t#1.ud, [to, lc0, 0]/v.swi.brg t#1.ud, [to, lc0<<2, 0]}"},
	{"4 bridge-multiple-stores", vpar + open + complete + "{" + complete + "/}"},
	{"4 bridge-store-without-load", vpar + open + pushT + "v.swi.brg {t#1/t#2}.ud, [to, lc0<<2, 0]"},
	{"3 bridge-unpaired-load", vpar + open + "{/" + complete + "}bstop"},
	{"6 bridge-unpaired-load", vpar + open + pushT + pushT + pushT + "{" + pushT + "/}v.swi.brg t#4.ud, [to, lc0<<2, 0]"},
	{"3 register-empty", vpar + load + "v.sw {vt#2/vt#1}.sw, [to, lc0<<2]"},
	{"3 register-empty", "BSTART.STD | " + pushT + "addi {u#1/t#1}, 0, ->a0"},
	{"4 register-released", vpar + load + "v.mov vt#1{/.reuse}.sw, ->vu.w | v.sw vt#1.sw, [to, lc0<<2]"},
	{"3 register-width-mismatch", vpar + load + "v.mov vt#1.{sd/fs}, ->vu.w"},
	{"2 bad-operand", vpar + "v.fadd ri0.fs, ri0.{fd/fs}, ->vt.w"},
	{"2 ssr-unknown", vpar + "ssrget {0x123/0x20}, ->t"},
	{"2 ssr-read-only", vpar + "ssrset zero, {0x11/0x1}"},
	{"3 branch-out-of-body", "VPAR .other | VPAR .k | .k: j {.other/.end} | .end: bstop | .other: bstop"},
	{"3 branch-out-of-body", vpar + "addtpc %tpcrel_hi(.l), ->t | jr t#1, {2/0} | .l: bstop"},
	{"2 tile-not-bound", vpar + "v.lw [{tb/ta}, lc0<<2], ->vt.w"},
	{"2 store-to-input-tile", vpar + "v.sw zero.sw, [{ta/to}, lc0<<2]"},
	{"3 store-to-input-tile", vpar + "v.mov lc0.uw, ->vt.w | v.sw zero.sw, [{ta/to}, vt#1.uw<<2]"},
	{"3 store-to-input-tile", vpar + "l.add {ta/to}, ri0, ->t | l.swi.local zero, [t#1, 0]"},
	{"2 local-load-out-of-range", vpar + "l.lwi [ta, {-4/4096}], ->t"},
	{"2 local-load-out-of-range", vpar + "l.lwi [ta, {262144/262140}], ->t"},
	{"3 local-load-out-of-range", "TLOAD <LB0:8, S32>, [a0], ->T<{256B/512B}> | " + vpar + "l.lwi [ta, 256], ->t"},
	{"2 local-store-out-of-range", vpar + "v.swi zero.sw, [to, lc0<<2, {4/0}]"},
	{"2 local-store-out-of-range", "VPAR .k, <LB0:64, LB1:{5/4}>, ->T<1KB> | .k: v.sw zero.sw, [to, lc0<<2, lc1.uh<<8]"},
}

// choose keeps one side of a text's "{this/that}".
func choose(text string, side int) string {
	before, rest, _ := strings.Cut(text, "{")
	sides, after, _ := strings.Cut(rest, "}")
	return before + strings.Split(sides, "/")[side] + after
}

func TestEachRuleHasAGuiltyAndAnInnocentKernel(t *testing.T) {
	for _, c := range rules {
		expect(t, choose(c.text, 0), c.want)
		expect(t, choose(c.text, 1))
	}
	for _, r := range fault.Rules() {
		if needsNoData(r) && !slices.ContainsFunc(rules, func(c struct{ want, text string }) bool { return strings.HasSuffix(c.want, " "+r.String()) }) {
			t.Errorf("no case for %s", r)
		}
	}
}

func needsNoData(r fault.Rule) bool {
	return r <= fault.TileNotBound && r != fault.TileEmpty && r.Kind() != fault.Limit
}

func TestBodiesWithNoHeader(t *testing.T) {
	const anything = "v.lw [ri11, lc0<<2, lc2.uh], ->vn.w | v.rdadd vn#1.reuse.sw, ->ro3.d | v.sw vn#1.sw, [ts, lc0<<2] | l.lwi [th, 0], ->t | addi s3, 0, ->t"
	expect(t, anything)
	expect(t, "v.rdadd lc0.uw, ->a0.d | addi a0, 0, ->t", "2 reduce-output-is-input")
	expect(t, "v.sw zero.sw, [ta, lc0<<2]", "1 store-to-input-tile")
	if got := check.ProgramAs(assemble(t, anything), isa.VSEQ, fault.Set{}); len(got) != 1 || got[0].Rule != fault.GlobalAccessInVectorBlock {
		t.Errorf("as VSEQ: %v", got)
	}
}

func TestABrokenHeaderDoesNotHideItsBody(t *testing.T) {
	expect(t, "VPAR .k, [a0, a0] | .k: ldi [ri1, 0], ->t", "1 input-ggpr-repeated", "2 global-access-in-vector-block")
}

func TestProgramFlow(t *testing.T) {
	const use = "VPAR .k, T#1"
	expect(t, "BSTART.STD DIRECT, .end | VPAR .k, [a0, a0] | .end: BSTART.STD"+stop)
	expect(t, "VPAR .k, <LB0:0> | .k: addi t#1, 0, ->t")
	expect(t, "BSTART.STD COND, .l | setc.eq a0, zero | "+use+" | .l: "+use+stop, "4 tile-released?")
	expect(t, ".l: "+use+" | BSTART.STD COND, .l | setc.eq a0, zero"+stop, "1 tile-released")
	expect(t, ".l: "+use+", ->T<256B> | BSTART.STD COND, .l | setc.eq a0, zero"+stop)
	expect(t, ".l: "+use+", ->T<256B> | BSTART.STD DIRECT, .l"+stop)

	const counted = "BSTART.STD | addi zero, {2/1}, ->a0 | .l: " + use + " | BSTART.STD COND, .l | subi a0, 1, ->a0 | setc.ne a0, zero" + stop
	expect(t, choose(counted, 0), "3 tile-released")
	expect(t, choose(counted, 1))

	// A reduction makes a constant unknown again.
	expect(t, "BSTART.STD | lui 16, ->a0 | VPAR .k, ->[a0] | VPAR .k, <LB0:a0>"+stop)
}

func TestWording(t *testing.T) {
	const read = "addi t#1, 0, ->u"
	const empty = "illegal_instruction [register-empty]: nothing has been pushed as far as t#1"
	for text, want := range map[string]string{
		read:                                    "k.s:1: " + empty,
		"VPAR .k | MPAR .k, [a0] | .k: " + read: "k.s:3: " + empty,
		"b.eq ri1, zero, .a | .a: b.eq ri0, zero, .b | " + pushT + ".b: " + read: "k.s:4: " + empty + " (only on some paths, as when the branch on line 2 is taken)",
		"b.eq ri1, zero, .a | .a: b.eq ri0, zero, .b | " + read + " | .b: bstop": "k.s:3: " + empty + " (only on some paths, as when the branch on line 2 is not taken)",
		"VPAR .k | VPAR .k, [a0] | .k: addi ri0, 0, ->t":                         "k.s:3: illegal_instruction [ggpr-not-bound]: the header does not list ri0 (under the header on line 1)",
		"v.cmp.lt lc0.uw, ri0.uw, ->p | v.sw zero.sw, [ta, ri1<<2]":              "k.s:2: out_of_bounds [store-to-input-tile]: store of 4 bytes at ta+?, and ta is an input (if any lane is active)",
		"l.lwi [ta, -4], ->t": "k.s:1: out_of_bounds [local-load-out-of-range]: load of 4 bytes at ta-0x4, outside the 262144 bytes of ta, if it is as large as a tile can be",
	} {
		if got := check.Program(assemble(t, text)); len(got) != 1 || got[0].String() != want {
			t.Errorf("%s\n got %v\nwant %s", text, got, want)
		}
	}
}
