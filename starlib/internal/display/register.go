package display

import (
	"fmt"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

var elementTypes = [...]dtype.Type{
	isa.UB: dtype.U8, isa.UH: dtype.U16, isa.UW: dtype.U32, isa.UD: dtype.U64,
	isa.SB: dtype.I8, isa.SH: dtype.I16, isa.SW: dtype.I32, isa.SD: dtype.I64,
	isa.FH: dtype.F16, isa.BF: dtype.BF16, isa.FS: dtype.F32, isa.FD: dtype.F64, isa.FB: dtype.E4M3, isa.FLB: dtype.E5M2,
}

// Register is what a group's register holds, and the type to read it as.
type Register struct {
	Operand isa.Operand
	Elem    dtype.Type
	PerLane bool
	Values  []uint64
}

// ReadRegister reads a register by a name such as "vt#1.sw".
func ReadRegister(g *machine.Group, name string) (r Register, err error) {
	r.Operand, err = g.Operand(name)
	if err != nil {
		return r, err
	}
	if o := r.Operand; o.Modifier != 0 || o.Shift != 0 {
		return r, fmt.Errorf("%s: name only the register and its type", name)
	}
	regs, _ := g.Registers() // Operand has seen that there are some
	r.Elem, r.PerLane = elementTypes[r.Operand.Type], regs.PerLane(r.Operand.Reg)
	r.Values, err = regs.Read(r.Operand)
	return r, err
}

// Lane returns what one lane sees.
func (r Register) Lane(i int) uint64 {
	if !r.PerLane {
		i = 0
	}
	return r.Values[i]
}

// Text returns one of its values as it prints.
func (r Register) Text(bits uint64) string {
	if r.Elem.Size() == 8 && !r.Elem.IsFloat() {
		if r.Elem.Signed() && int64(bits) < 0 {
			return fmt.Sprint(int64(bits))
		}
		return Word(bits)
	}
	return r.Elem.Text(bits & r.Elem.Mask())
}

// Written spells the bits that an instruction wrote, in a group of so many
// lanes. It reads them as the type of the instruction's sources, if the
// instruction keeps that type, and then names the type.
func Written(in *isa.Instruction, values []uint64, lanes int) string {
	if in.Dest.File == isa.P {
		return Mask(values[0], lanes)
	}
	t, as := isa.Unsigned(in.Dest.Size), ""
	for _, hint := range writtenAs([]isa.Instruction{*in}, isa.Reg{File: in.Dest.File, Index: 1}) {
		if hint.Size() == in.Dest.Size && hint != t {
			t, as = hint, fmt.Sprintf(" (as %s)", hint)
		}
	}
	r := Register{Elem: elementTypes[t], Values: values}
	if !in.Dest.File.Vector() {
		return r.Text(values[0]) + as
	}
	return r.fold() + as
}
