package oracle

import (
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

func TestAnObservedGroupStartsWithTheFlagsFromBeforeTheBlock(t *testing.T) {
	p := must(asm.Assemble("", `
		VPAR .k, <LB0:128>
	.k:	v.mov  zero.uw, ->vt.w
		v.fdiv vt#1.reuse.fs, vt#1.fs, ->vt.w`))
	seen := 0
	observer := machine.EventFunc(func(r *machine.Run, ev *machine.Event) error {
		if ev.Instruction.Op.Name == "v.mov" {
			if seen++; must(r.Current().SSR(isa.CSTATE)) != 0 {
				t.Errorf("group %d starts with another's flags", ev.Group)
			}
		}
		return nil
	})
	m := machine.New(machine.Config{})
	must(m.RunProgram(t.Context(), p, observer))
	if cstate := must(m.SSR(isa.CSTATE)); seen != 2 || cstate != 1<<32 {
		t.Errorf("saw %d groups and cstate %#x, want 2 and the invalid flag", seen, cstate)
	}
}

func TestTileShapeComesBeforeLaterHeaderRules(t *testing.T) {
	const tooWide = "TMOV <LB0:9, LB2:8, S32>, T#1, ->U<256B>\n"
	const oneTile = "TLOAD <LB0:0, LB2:8, S32>, [a0], ->T<256B>\n"
	for name, c := range map[string]struct {
		text      string
		maxBlocks int
	}{
		"tile-empty":    {tooWide, 0},
		"tile-released": {oneTile + "TMOV <LB0:8, S32>, T#1, ->U<256B>\n" + tooWide, 0},
		"block-limit":   {oneTile + tooWide, 1},
	} {
		_, err := machine.New(machine.Config{MaxBlocks: c.maxBlocks}).RunProgram(t.Context(), must(asm.Assemble("", c.text)))
		if got := violationOf(err).rule; got != fault.TileShape {
			t.Errorf("with %s too: got %v, want tile-shape", name, got)
		}
	}
}
