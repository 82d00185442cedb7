package display

import (
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// A register holds only bits. This file guesses from the code around it which
// type a person would want to see them as.

var elementTypes = map[isa.Type]dtype.Type{
	isa.UB: dtype.U8, isa.UH: dtype.U16, isa.UW: dtype.U32, isa.UD: dtype.U64,
	isa.SB: dtype.I8, isa.SH: dtype.I16, isa.SW: dtype.I32, isa.SD: dtype.I64,
	isa.FH: dtype.F16, isa.BF: dtype.BF16, isa.FS: dtype.F32, isa.FD: dtype.F64, isa.FB: dtype.E4M3, isa.FLB: dtype.E5M2,
}

// elementType returns the type of the numbers that a script gets for a register
// read as t. A packed pair is one unsigned number.
func elementType(t isa.Type) dtype.Type {
	if t.Count() > 1 {
		t = isa.Unsigned(t.Size())
	}
	return elementTypes[t]
}

// unknownType is the guess that says nothing.
const unknownType = isa.UD

// displayed reads a register that has been written, as its likely type.
func displayed(g *machine.Group, regs *machine.Registers, reg isa.Reg) Register {
	body := g.Run().Entry().Body
	code, next := body.Instructions, body.At(regs.Next().Addr)
	t := likelyType(reg, regs.Slot(reg).Size, append(pastUses(code, next, reg), readAs(code[next:], reg))...)
	r, _ := ReadRegister(g, isa.Operand{Reg: reg, Type: t}.String()) // The type fits the register.
	return r
}

// likelyType chooses among the types as which a register of some size is
// written and read. A float is the better guess, since loads and copies
// name integers whatever they move. A scalar register holds a float of any size.
func likelyType(reg isa.Reg, size int, guesses ...isa.Type) isa.Type {
	t := isa.Unsigned(size)
	for _, guess := range guesses {
		fits := guess.Size() == size || !reg.File.Vector() && guess.Format() != nil
		if fits && guess != unknownType && guess.Count() == 1 && t.Format() == nil {
			t = guess
		}
	}
	return t
}

// pastUses returns the type of the instruction that pushed a register and the
// type of its first read, if the code ran straight on up to the instruction next.
func pastUses(code []isa.Instruction, next int, reg isa.Reg) []isa.Type {
	depth := reg.Index
	for i := next - 1; i >= 0; i-- {
		if code[i].Dest.File != reg.File {
			continue
		}
		depth--
		if depth == 0 {
			return []isa.Type{code[i].ResultType(), readAs(code[i+1:], isa.Reg{File: reg.File, Index: 1})}
		}
	}
	return nil
}

// readAs returns the type as which a register is next read, if the code runs straight on.
func readAs(after []isa.Instruction, reg isa.Reg) isa.Type {
	for i := 0; i < len(after) && reg.Index <= isa.QueueDepth; i++ {
		for _, o := range after[i].AppendSources(nil) {
			if o.Reg == reg {
				return o.Type
			}
		}
		if after[i].Dest.File == reg.File {
			reg.Index++
		}
	}
	return unknownType
}
