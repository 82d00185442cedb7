package builder

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// line is one line of assembly.
type line struct {
	label, op, operands, comment string
	Origin

	// A line about a value's slot counts only if the value gets one. The slot's
	// offset then stands in for slotMark.
	slotOf *inst
}

const slotMark = "@"

func (l line) String() string {
	if l.label != "" {
		return l.label + ":"
	}
	if l.op == "" {
		return "# " + l.comment
	}
	text := strings.TrimRight(fmt.Sprintf("    %-11s %s", l.op, l.operands), " ")
	if l.comment != "" {
		return text + "    # " + l.comment
	}
	return text
}

func (a *allocator) write(op, operands string) *line {
	a.lines = append(a.lines, line{op: op, operands: operands, Origin: a.origin})
	return &a.lines[len(a.lines)-1]
}

func (a *allocator) label(name string) { a.write("", "").label = name }

// emit writes an instruction whose operands are in the queues, and pushes its
// value on q. It releases the operands that end here, but for those to keep.
func (a *allocator) emit(in *inst, q isa.File, keep []*inst) {
	texts := make([]any, len(in.args))
	for i, o := range in.args {
		texts[i] = a.source(o, o.inst != nil && (o.inst.end > a.now || slices.Contains(keep, o.inst)))
		if !strings.HasPrefix(in.op, "v.") && !strings.HasPrefix(in.op, "l.") {
			texts[i] = a.register(o).String() // a 32-bit form reads whole registers
		}
	}
	operands := fmt.Sprintf(in.form, texts...)
	if q != isa.NoFile {
		operands += ", " + destination(q, in.size) + in.modes
		a.regs.push(q, in)
	}
	a.write(in.op, operands).comment = in.comment
}

func destination(q isa.File, size int) string {
	return "->" + isa.Reg{File: q}.String() + "." + isa.WidthName(size)
}

func (a *allocator) register(o operand) isa.Reg {
	if o.inst != nil {
		q, d, _ := a.regs.find(o.inst)
		return isa.Reg{File: q, Index: uint8(d + 1)}
	}
	if a.stack && o.reg.File == isa.OutputTile && o.reg.Index > 0 {
		o.reg.Index++ // the stack takes the place of to1
	}
	return o.reg
}

func (a *allocator) source(o operand, reuse bool) string {
	switch reg := a.register(o); {
	case reg.File.Tile():
		return reg.String()
	case reg.File.Vector() && reuse:
		return reg.String() + ".reuse." + o.typ.String()
	default:
		return reg.String() + "." + o.typ.String()
	}
}

// move pushes v on q, and gives up its old place. A v.mov ignores the mask.
func (a *allocator) move(v *inst, q isa.File) {
	if v.class == scalar {
		a.write("addi", a.register(v.bits()).String()+", 0, "+destination(q, 8))
	} else {
		a.write("v.mov", a.source(v.bits(), false)+", "+destination(q, v.size))
	}
	a.regs.replace(v, nil)
	a.regs.push(q, v)
}

// pad pushes a hole.
func (a *allocator) pad(c class, q isa.File) {
	if c == scalar {
		a.write("addi", "zero, 0, "+destination(q, 8))
	} else {
		a.write("v.mov", "zero.ub, "+destination(q, 1))
	}
	a.regs.push(q, nil)
}
