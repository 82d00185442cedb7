package vector

import (
	"slices"
	"testing"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// A new class must get an executor here, or be kept out of these blocks by its rows.
func TestEveryInstructionOfTheseBlocksHasAnExecutor(t *testing.T) {
	used := map[isa.Class]bool{}
	for _, op := range isa.Ops() {
		if op.Blocks&isa.VectorFamily.Kinds() == 0 {
			continue
		}
		used[op.Class] = true
		if executorOf(op.Class) == nil {
			t.Errorf("%s may stand in a vector block, and nothing runs its class, %s", op.Name, op.Class)
		}
	}
	for _, class := range isa.Classes() {
		if executorOf(class) != nil && !used[class] {
			t.Errorf("the class %s has an executor and no instruction", class)
		}
	}
}

// probed hangs a probe on the last instruction before the bstop, and decodes the body again.
func probed(b *Block, p isa.Probe) {
	body := b.Code.body
	in := &body.Instructions[len(body.Instructions)-2]
	in.Probes = append(in.Probes, p)
	b.Code = Decode(body, b.Code.sig)
}

func operand(file isa.File, index uint8, t isa.Type) isa.Operand {
	return isa.Operand{Reg: isa.Reg{File: file, Index: index}, Type: t}
}

// Vt#1 holds the index of the iteration, and vu#1 whether that is 62, 63 or 64.
const probedText = `
	v.lw       [ta, lc0<<2, lc1.uh<<8], ->vt.w
	v.subi     vt#1.reuse.uw, 62, ->vu.w
	v.cmp.ltui vu#1.uw, 3, ->vu.b
	v.sw       vt#1.uw, [to, lc0<<2, lc1.uh<<8]`

func TestAPrintCostsNoStepAndIsNotRepeatedByAReplay(t *testing.T) {
	b := rig{text: probedText, kind: isa.VPAR, groups: 3}.block(t)
	probed(b, isa.Probe{Kind: isa.PrintProbe, Condition: operand(isa.VU, 1, isa.UB), Items: []isa.ProbeItem{
		{Text: "row"}, {Value: operand(isa.LC, 1, isa.UH)}, {Value: operand(isa.VT, 1, isa.SW)},
	}})
	var lines []string
	b.Print = func(_ int, _ *isa.Probe, text string) { lines = append(lines, text) }
	b.Pausable = true
	e := start(b)
	if e.Spreadable() {
		t.Error("a block that prints could be spread, and would then print out of order")
	}
	advance(t, e, 6)
	e.Restart()
	advance(t, e, toTheEnd)
	if want := []string{"row 0 [62, 63]", "row 1 64"}; !slices.Equal(lines, want) || e.Steps() != 15 {
		t.Errorf("printed %q in %d steps, want %q in 15", lines, e.Steps(), want)
	}
}

func TestARequirementRaisesBeforeItsInstruction(t *testing.T) {
	b := rig{text: probedText, kind: isa.VPAR, groups: 3}.block(t)
	script := fault.ScriptLine{File: "k.star", Line: 7}
	// Of all the iterations, only the very first has the index 0.
	probed(b, isa.Probe{Kind: isa.RequireProbe, Script: script, Condition: operand(isa.VT, 1, isa.UW), Items: []isa.ProbeItem{
		{Text: "bad index"}, {Value: operand(isa.VT, 1, isa.UW)},
	}})
	b.Order.Kind = Reverse
	e := start(b)
	x := e.Advance(toTheEnd)
	if x == nil || x.Rule != fault.AssertionFailed || x.Group != 0 || x.Lane != 0 || x.Message != "bad index 0" || x.Script != fault.ScriptLine(script) {
		t.Fatalf("got %+v", x)
	}
	if e.Steps() != 13 || b.Tiles[tilespace.FirstOutput].FirstUnwritten(0, 4) != 0 {
		t.Errorf("after %d steps, want 13, the store of group 0 must not have run", e.Steps())
	}
}
