package isa_test

import (
	"errors"
	"fmt"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// TestEveryInstructionRunsWhereItsRowAllowsIt takes each example to the
// executor of each family of blocks. An executor panics on a class that it has
// no case for, so a class that nothing handles fails here.
func TestEveryInstructionRunsWhereItsRowAllowsIt(t *testing.T) {
	ran := map[isa.Class]bool{isa.Excluded: true, isa.Undecodable: true} // These two have no row, and always raise.
	for _, op := range isa.Ops() {
		for _, kind := range []isa.BlockKind{isa.MSEQ, isa.STD, isa.FP, isa.SYS} {
			x := runExample(t, op, kind)
			refused := x != nil && x.Rule == fault.NotAllowedInBlock
			switch {
			case refused == op.Blocks.Has(kind):
				t.Errorf("in a %v block, %s gives %v", kind, op.Example(), x)
			case x == nil || x.Rule >= fault.BranchOutOfBody || x.Rule == fault.SystemCall || x.Rule == fault.BridgeUnpairedLoad:
				ran[op.Class] = true
			}
		}
	}
	for _, class := range isa.Classes() {
		if !ran[class] {
			t.Errorf("no instruction of the class %q got as far as an executor", class)
		}
	}
}

// runExample runs an instruction's example after others that give it its registers.
func runExample(t *testing.T, op *isa.Op, kind isa.BlockKind) *fault.Exception {
	text := "TLOAD <LB0:64, U32>, [a0], ->T<256B>\nMSEQ .k, T#1, [a0], ->T<256B>\n.k:\n"
	if kind != isa.MSEQ {
		text = "BSTART." + kind.String() + "\n"
	}
	in := instruction(t, op.Example())
	for _, o := range in.AppendSources(nil) {
		queue := isa.Reg{File: o.File}
		for range o.Index {
			switch {
			case o.File.Vector() && kind == isa.MSEQ:
				text += fmt.Sprintf("v.mov zero, ->%v.%s\n", queue, isa.WidthName(o.Type.Size()))
			case op.Class == isa.StoreBridge && o.File == isa.T && kind == isa.MSEQ:
				text += fmt.Sprintf("v.l%si.brg [ta, 0], ->t\n", isa.WidthName(op.Size))
			case o.File.Scalar():
				text += fmt.Sprintf("addi zero, 1, ->%v\n", queue)
			}
		}
	}
	// A scalar block has no ri0, in which the examples have their address.
	if kind != isa.MSEQ && in.Base.File == isa.RI {
		in.Base.Reg = isa.Reg{File: isa.Global, Index: uint8(isa.A0)}
	}
	p, err := asm.Assemble("", text+".loop: "+in.String())
	if err != nil {
		t.Fatal(err)
	}
	m := machine.New(machine.Config{MaxSteps: 20})
	region, err := m.Memory().Alloc(memory.Mapping{Size: 256})
	if err != nil {
		t.Fatal(err)
	}
	if err := m.SetReg(isa.A0, region.Addr()); err != nil {
		t.Fatal(err)
	}
	_, err = m.RunProgram(t.Context(), p)
	x, isException := errors.AsType[*fault.Exception](err)
	if err != nil && !isException {
		t.Fatal(err)
	}
	return x
}
