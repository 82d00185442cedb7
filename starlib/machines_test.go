package starlib

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder"
)

func TestMachinesRunsProgramsAndKernelsCrossBothWays(t *testing.T) {
	p, err := asm.Assemble("sum.s", "VPAR .k, <LB0:5>, ->[a0]\n.k: v.rdadd lc0.uh, ->a0.d")
	if err != nil {
		t.Fatal(err)
	}
	m, k := machine.New(machine.Config{}), builder.New(builder.Options{})
	runs, err := m.RunProgram(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	in := New(Options{})
	in.SetGlobal("q", in.NewMachine(m))
	in.SetGlobal("first", in.NewRun(runs[0]))
	in.SetGlobal("p", in.NewProgram(p))
	in.SetGlobal("k", in.NewKernel(k))
	const script = `
assert.eq((first.results, q.reg.a0, p.file), ([10], 10, "sum.s"))
assert.eq(q.run(p)[0].results, [20])
k.output(i32)[k.lc0] = k.lc0 * 2
r = q.vseq(k, lb=3, outputs=[i32[3]])
assert.eq(r.out, [0, 2, 4])`
	if err := in.RunSource(t.Context(), "main.star", strings.NewReader(script)); err != nil {
		t.Fatal(err)
	}
	gotMachine, _ := MachineOf(in.Global("q"))
	gotProgram, _ := ProgramOf(in.Global("p"))
	gotKernel, _ := KernelOf(in.Global("k"))
	if gotMachine != m || gotProgram != p || gotKernel != k {
		t.Error("a value did not come back as it went in")
	}
	if r, ok := RunOf(in.Global("r")); !ok || r.Machine() != m || r.Block().Kind != isa.VSEQ {
		t.Errorf("got the run %v, %t", r, ok)
	}
	if _, ok := RunOf(starlark.None); ok {
		t.Error("None passed for a run")
	}
}
