package display

import (
	"fmt"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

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
	r.Elem, r.PerLane = elementType(r.Operand.Type), regs.PerLane(r.Operand.Reg)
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
// lanes. If the body suggests a type other than unsigned, it reads them as that
// type and names it.
func Written(body *isa.Body, in *isa.Instruction, values []uint64, lanes int) string {
	if in.Dest.File == isa.P {
		return Mask(values[0], lanes)
	}
	newest := isa.Reg{File: in.Dest.File, Index: 1}
	t := likelyType(newest, in.Dest.Size, in.ResultType(), readAs(body.Instructions[body.At(in.Addr)+1:], newest))
	r := Register{Elem: elementType(t), Values: values}
	text := r.Text(values[0])
	if in.Dest.File.Vector() {
		text = r.fold()
	}
	if t != isa.Unsigned(in.Dest.Size) {
		text += fmt.Sprintf(" (as %s)", t)
	}
	return text
}
