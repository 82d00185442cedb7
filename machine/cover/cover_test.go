package cover_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/cover"
)

func run(t *testing.T, o machine.Observer, text string, a0 uint64) {
	program, err := asm.Assemble("k.s", text)
	if err != nil {
		t.Error(err)
		return
	}
	m := machine.New(machine.Config{Observers: []machine.Observer{o}})
	if err := m.SetReg(2, a0); err != nil {
		t.Error(err)
	}
	_, _ = m.RunProgram(t.Context(), program) // some are meant to raise
}

const branching = `VPAR .k, <LB0:8>, [a0]
VPAR .unused, <LB0:0>
.k: b.eq ri0, zero, .masked
    v.addi lc0.sh, 1, ->vt.w
    v.sw vt#1.uw, [to, lc0<<2]
    v.xor lc0.ub, lc0.ub, ->vt.b
.masked: l.addi zero, 0, ->p
    v.fadd zero.fs, zero.fs, ->vt.w
    bstop
.unused: v.mul lc0.uh, lc0.uh, ->vt.w`

func TestMachinesMerge(t *testing.T) {
	var p cover.Profile
	var all sync.WaitGroup
	for a0 := range uint64(8) {
		all.Go(func() { run(t, p.Observer(nil), branching, a0%2) })
	}
	all.Wait()
	s := p.Summary()
	for _, c := range []struct {
		got  any
		want string
	}{
		{slices.Sorted(slices.Values(s.Mnemonics.Reached)), "[b.eq bstop l.addi v.addi v.fadd v.sw]"},
		{s.Types.Reached, "[ud uw sh fs]"},
		{s.Rules.Reached, "[tile-not-bound]"},
		{s.Lines, "8"},
		{s.Never, "[k.s:6: v.xor lc0.ub, lc0.ub, ->vt.b k.s:10: v.mul lc0.uh, lc0.uh, ->vt.w]"},
		{s.Idle, "[k.s:8: v.fadd zero.fs, zero.fs, ->vt.w]"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOrigins(t *testing.T) {
	const text = "VPAR .k\n.k: bstop\nc.bstop"
	for _, c := range []struct {
		origins []cover.Origin
		want    string
	}{
		{[]cover.Origin{{"b", 1, false}, {"a", 9, false}, {"a", 12, false}}, "[a:9: line 3 of the assembly: c.bstop]"},
		{[]cover.Origin{{"a", 20, true}, {"a", 10, true}, {"a", 20, true}}, "[a:10: c.bstop a:20: c.bstop]"},
		{[]cover.Origin{{}}, "[]"},
	} {
		var p cover.Profile
		for _, origin := range c.origins {
			run(t, p.Observer(func(int) cover.Origin { return origin }), text, 0)
		}
		if got := fmt.Sprint(p.Summary().Never); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
