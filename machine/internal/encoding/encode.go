package encoding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// bodyContext is what encoding an instruction needs to know of its surroundings.
type bodyContext struct {
	// headers holds the vector and memory blocks that run the body.
	headers []*isa.Header
	// inScalarBlock says that the instructions follow their header, and name GGPRs freely.
	inScalarBlock bool
	// writesMask says that some instruction of the body may clear all of p.
	writesMask bool
}

// encodeInstruction returns the word of an instruction.
func encodeInstruction(written *isa.Instruction, c *bodyContext) (Word, error) {
	in := *written
	in.Src = slices.Clone(in.Src)
	if in.Op.Class == isa.Undecodable {
		return Word{}, errUnknownWord
	}
	e := wordtable.Of(in.Op)
	if e == nil {
		return Word{}, fmt.Errorf("no source gives the encoding of %s", in.Op.Name)
	}
	if err := c.nameRegisters(&in, e); err != nil {
		return Word{}, err
	}
	if err := c.checkSharedWord(&in); err != nil {
		return Word{}, err
	}
	e = wordtable.Of(rowOfWord(&in))
	if in.Op.Name == "addtpc" && in.Label != "" {
		distance := int64(in.LabelAddr - in.Addr)
		if distance%pageSize != 0 {
			return Word{}, fmt.Errorf("addtpc adds multiples of %d, and %s is %d bytes away", pageSize, in.Label, distance)
		}
		in.Imm[0] = distance / pageSize
	}
	w := Word{Addr: in.Addr, Size: e.Size, Bits: e.Fixed}
	for i := range e.Fields {
		f := &e.Fields[i]
		code, err := instructionFields[f.Role].write(&in, f)
		if err != nil {
			return Word{}, err
		}
		w.Bits |= f.Place(code)
	}
	return w, nil
}

var errUnknownWord = errors.New("it is no instruction, and its line does not show its word")

// pageSize is the unit of the number in an addtpc.
const pageSize = 4096

// checkSharedWord refuses an instruction whose word would mean something else.
func (c *bodyContext) checkSharedWord(in *isa.Instruction) error {
	op := in.Op
	if other := rowOfWord(in); op.Form.Bytes() != 8 && other != op {
		return fmt.Errorf("with the destination ra, its word is that of %s", other.Name)
	}
	if !in.StoresScalars() {
		return nil
	}
	// A store to one place does the same once as in every lane, unless no lane is on.
	if op.Class == isa.Store && !c.writesMask {
		return nil
	}
	return fmt.Errorf("with only scalar operands its word is that of %s, which runs once whatever p is: give it an operand in a vector register", twinOf(op, "l.").Name)
}

// nameRegisters gives the registers of an instruction the names that its fields
// have codes for. Assembly may call a bound GGPR by its own name or by its slot,
// but a short field has only the first and a long field only the second.
func (c *bodyContext) nameRegisters(in *isa.Instruction, e *wordtable.Encoding) error {
	if in.Op.Addressing == isa.RegisterOffset && in.Offset.File == isa.NoFile {
		in.Offset = isa.Operand{Reg: isa.Reg{File: isa.Zero}, Type: isa.SD, Shift: in.Op.Offset.MinShift}
	}
	for i := range e.Fields {
		var err error
		switch f := &e.Fields[i]; f.Role {
		case wordtable.ShortSourceField:
			err = c.rename(&sourceOf(in, f).Reg, isa.RI, inputGGPR)
		case wordtable.ShortDestField:
			err = c.rename(&in.Dest.Reg, isa.RO, outputGGPR)
		case wordtable.LongSourceField:
			err = c.nameLongSource(in, sourceOf(in, f))
		case wordtable.LongDestField:
			err = c.rename(&in.Dest.Reg, isa.Global, outputSlot)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *bodyContext) nameLongSource(in *isa.Instruction, o *isa.Operand) error {
	if o == nil {
		return nil
	}
	if o.File == isa.Stack {
		if slices.ContainsFunc(c.headers, hasSecondOutputTile) {
			return errors.New("ts has the code of to1, which is a tile in a block that runs this body")
		}
		o.Reg = secondOutput
	}
	// Listings print no type for a tile, and its address is the same as ud or sd.
	// The compiler writes sd, except where it spills to the stack.
	unscaled := strings.HasSuffix(in.Op.Name, ".u")
	spills := o.Reg == secondOutput && (unscaled || in.Offset.File != isa.NoFile && in.Offset.Type == isa.UD)
	if o.File.Tile() && o.Type == isa.UD && in.From == nil && !spills {
		o.Type = isa.SD
	}
	return c.rename(&o.Reg, isa.Global, inputSlot)
}

var secondOutput = isa.Reg{File: isa.OutputTile, Index: 1}

func hasSecondOutputTile(h *isa.Header) bool {
	hasStack := slices.ContainsFunc(h.Outputs, func(o isa.TileOut) bool { return o.Queue == isa.QueueS })
	return !hasStack && len(h.Outputs) > 1
}

// rename replaces a register of one file by its other name, on which all the
// body's headers must agree.
func (c *bodyContext) rename(reg *isa.Reg, file isa.File, otherName func(*isa.Header, isa.Reg) isa.Reg) error {
	if reg.File != file || c.inScalarBlock {
		return nil
	}
	if len(c.headers) == 0 {
		return fmt.Errorf("its word names %v by what a header binds to it, and no header runs this body", *reg)
	}
	name := otherName(c.headers[0], *reg)
	for _, h := range c.headers {
		switch other := otherName(h, *reg); {
		case other.File == isa.NoFile:
			return fmt.Errorf("its word names %v by what a header binds to it, and the header on line %d binds nothing", *reg, h.Line)
		case other != name:
			return fmt.Errorf("its word names %v by what a header binds to it, which is %v on line %d and %v on line %d", *reg, name, c.headers[0].Line, other, h.Line)
		}
	}
	*reg = name
	return nil
}

func inputGGPR(h *isa.Header, slot isa.Reg) isa.Reg  { return ggprIn(h.Args, slot) }
func outputGGPR(h *isa.Header, slot isa.Reg) isa.Reg { return ggprIn(h.Results, slot) }
func inputSlot(h *isa.Header, ggpr isa.Reg) isa.Reg  { return slotOf(h.Args, isa.RI, ggpr) }
func outputSlot(h *isa.Header, ggpr isa.Reg) isa.Reg { return slotOf(h.Results, isa.RO, ggpr) }

func ggprIn(bound []isa.GGPR, slot isa.Reg) isa.Reg {
	if int(slot.Index) >= len(bound) {
		return isa.Reg{}
	}
	return isa.Reg{File: isa.Global, Index: uint8(bound[slot.Index])}
}

func slotOf(bound []isa.GGPR, file isa.File, ggpr isa.Reg) isa.Reg {
	i := slices.Index(bound, isa.GGPR(ggpr.Index))
	if i < 0 {
		return isa.Reg{}
	}
	return isa.Reg{File: file, Index: uint8(i)}
}
