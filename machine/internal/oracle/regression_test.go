package oracle

import (
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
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

func TestABitTestIntoTheMaskKeepsItsModifier(t *testing.T) {
	p := must(asm.Assemble("", `
	VPAR .k, <LB0:64>, ->[a0]
.k:	addi    zero, 5, ->t
	cmp.and t#1, t#1.not, ->p
	v.rdadd lb0.uh, ->a0.d`))
	m := machine.New(machine.Config{})
	must(m.RunProgram(t.Context(), p))
	if sum := m.Reg(firstArgument); sum != 0 {
		t.Errorf("the sum is %d, but a value and its inverse share no bit, so no lane is on", sum)
	}
}
