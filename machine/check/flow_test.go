package check_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
)

const (
	loadA    = "TLOAD.ND2NZ <LB0:16, LB1:16, FP16>, [a0], ->T<512B> | "
	loadB    = "TLOAD.ND2ZN <LB0:16, LB1:16, FP16>, [a1], ->U<512B> | "
	multiply = "TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#1.reuse, U#1.reuse, ->ACC<1KB> | "
	takeACC  = "ACCCVT NZ2ND, <FP32>, ACC, ->M<1KB> | "
	ret      = "BSTART RET | setc.tgt ra"
	// dataDecides ends the exact phase.
	dataDecides = "BSTART COND, .on | setc.eq a7, zero | .on: "
)

func TestCallsAreFollowed(t *testing.T) {
	const call = "BSTART CALL, f, ra=.back | "
	const f = " | f: VPAR .k, <LB0:a0>, T#1 | " + ret + stop
	const end = " | BSTART DIRECT, .end"

	// What the caller sets is known in the function, and what the function does is known after it.
	expect(t, call+"lui 16, ->a0 | .back: BSTART"+end+f+" | .end:", "5 loop-bound-range")
	expect(t, call+".back: VPAR .k, T#1"+end+f+" | .end:", "2 tile-released")
	// After a branch that data decides, both the function and the return address are still reached.
	expect(t, dataDecides+call+"lui 16, ->a0 | .back: VPAR .k, [a0, a0]"+end+f+" | .end:", "5 input-ggpr-repeated", "7 loop-bound-range")
	// A function that decides by data does not hide what follows the call.
	expect(t, call+".back: VPAR .k, [a0, a0]"+end+" | f: "+dataDecides+ret+stop+" | .end:", "2 input-ggpr-repeated")
	// Nor does a call through a pointer, whose targets are checked by themselves.
	expect(t, "BSTART ICALL, ra=.back | setc.tgt a0 | .back: VPAR .k, [a0, a0] | "+ret+" | .g: VPAR .k, [a1, a1]"+stop,
		"3 input-ggpr-repeated", "6 input-ggpr-repeated")
	// A host may call any function.
	expect(t, ret+" | unused: VPAR .k, [a0, a0]"+stop, "3 input-ggpr-repeated")
	expect(t, ret+" | .unreached: VPAR .k, [a0, a0]"+stop)
	// Recursion ends.
	expect(t, "f: FENTRY [ra ~ ra], sp!, 16 | "+call+".back: FRET.STK [ra ~ ra], sp!, 16")
}

func TestAFrameRestoresWhatItSaved(t *testing.T) {
	const text = "BSTART CALL, f, ra=.back | lui {16/15}, ->s0 | .back: VPAR .k, <LB0:s0> | BSTART DIRECT, .end | " +
		"f: FENTRY [ra ~ s0], sp!, 16 | BSTART | lui {15/16}, ->s0 | c.movi 0, ->ra | FRET.STK [ra ~ s0], sp!, 16" + stop + " | .end:"
	expect(t, choose(choose(text, 0), 0), "3 loop-bound-range")
	expect(t, choose(choose(text, 1), 1))
}

func TestNothingRunsAfterAnExit(t *testing.T) {
	const text = "BSTART.SYS | addi zero, {64/93}, ->x1 | acrc 1 | VPAR .k, [a0, a0]" + stop
	expect(t, choose(text, 0), "4 input-ggpr-repeated")
	expect(t, choose(text, 1))
	// An ebreak behind a condition is an assertion.
	expect(t, "BSTART COND, .ok | setc.eq a0, zero | BSTART | ebreak 0 | .ok:")
}

func TestWhatIsNotKnownOfMatricesIsTrusted(t *testing.T) {
	expect(t, "TMATMUL.ACC <LB0:16, LB1:16, LB2:16, FP16>, T#1, U#1, ->ACC<a3> | "+takeACC)
	expect(t, loadA+loadB+"TMATMUL <LB0:a2, LB1:a3, LB2:a4, FP16>, T#1, U#1, ->ACC<1KB> | ACCCVT <LB0:4, LB1:4, FP32>, ->T<1KB>")
	expect(t, "MSCATTER <LB0:8, U8>, T#1, T#2, [a0] | MGATHER <LB0:8, U8>, U#1, [a0], ->T<256B> | TMOV M#1, ->T<256B>")
	// The first pass of the loop starts the sum, and the others add to it.
	expect(t, loadA+loadB+multiply+takeACC+".l: BSTART COND, .add | setc.ne a2, zero | "+multiply+"BSTART DIRECT, .next | "+
		".add: TMATMUL.ACC <LB0:16, LB1:16, LB2:16, FP16>, T#1.reuse, U#1.reuse, ->ACC<1KB> | .next: BSTART COND, .l | setc.ne a3, zero | "+takeACC)

	// A wrong layout shows whatever the bounds are, through a copy, and where paths agree on it.
	expect(t, loadA+loadB+"TMATMUL <LB0:a2, LB1:a3, LB2:a4, FP16>, U#1, T#1, ->ACC<1KB>", "3 tile-layout")
	expect(t, loadB+"TMOV U#1.reuse, ->T<512B> | "+dataDecides+multiply, "5 tile-layout")
	expect(t, "TMOV ND2DN, <LB0:8, LB1:9, S32>, T#1, ->T<256B>", "1 tile-shape")
}

func TestIgnoredRulesAreNotFound(t *testing.T) {
	p := assemble(t, "VPAR .k, <LB0:32>, [a0, a0], ->S<256B>, T<128B> | TLOAD <LB0:16, LB1:16, FP16>, [a0], ->T<512B> | "+loadB+multiply+
		".k: v.lw [ri1, lc0<<2], ->vt.w | v.swi vt#1.sw, [to, lc0<<2, 4]")
	all := []fault.Rule{fault.InputGGPRRepeated, fault.TileSize, fault.StackPosition, fault.TileLayout, fault.GlobalAccessInVectorBlock}
	for _, ignored := range all {
		var got fault.Set
		for _, f := range check.ProgramAs(p, check.AnyBlock, fault.SetOf(ignored)) {
			got = got.With(f.Rule)
		}
		if want := fault.SetOf(all...).Without(fault.SetOf(ignored)).With(fault.LocalStoreOutOfRange); got != want {
			t.Errorf("without %s: got %v, want %v", ignored, got.Rules(), want.Rules())
		}
	}
}

func TestAStackSlotHasOnePlaceForEachLaneOfAGroup(t *testing.T) {
	const text = "VPAR .k, <LB0:128>, ->S<256B> | .k: v.swi zero.sw, [ts, lc0<<2, {4/0}]"
	expect(t, choose(text, 0), "2 local-store-out-of-range")
	expect(t, choose(text, 1))
}

func TestAFindingNamesPlacesInTheReadersTerms(t *testing.T) {
	found := check.Program(assemble(t, load+"b.eq ri0, zero, .a | "+store+".a: "+store))
	got := found[0].Worded(func(p fault.Place) string { return fmt.Sprintf("k.star:%d", p.Line+10) })
	if want := "vt#1 was released by its read on k.star:13 (only on some paths, as when the branch on k.star:12 is not taken)"; got != want {
		t.Errorf("got %s", got)
	}
}

// BenchmarkManyFindings shows that the time for each finding does not grow with their number.
func BenchmarkManyFindings(b *testing.B) {
	const wrong = "addi zero, 1, ->a0 | "
	for name, text := range map[string]func(n int) string{
		"straight": func(n int) string { return strings.Repeat(wrong, n) },
		"branches": func(n int) string {
			return repeat(n, func(int) string { return "l.lwi [ta, 0], ->u | b.eq u#1, zero, .a@ | " + wrong + ".a@: " })
		},
		"nested": func(n int) string {
			return strings.Repeat("l.lwi [ta, 0], ->u | b.eq u#1, zero, .end | "+wrong, n) + end
		},
		"shared": func(n int) string { return strings.Repeat("VPAR .k | ", n) + ".k: " + strings.Repeat(wrong, n) },
		"headers": func(n int) string {
			return repeat(n, func(int) string { return "BSTART COND, .a@ | setc.eq a0, a1 | VPAR .k, [a0, a0] | .a@: " }) + "BSTART" + stop
		},
	} {
		for _, n := range []int{2000, 20000} {
			p := assemble(b, text(n))
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if found := check.Program(p); len(found) != n {
						b.Fatalf("%d findings", len(found))
					}
				}
			})
		}
	}
}
