package encoding

import (
	"strconv"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// instructionText returns the text of a word whose fixed bits are those of an
// instruction, and reports whether the word is that instruction.
func instructionText(w Word, e *wordtable.Encoding, namer Namer) (string, bool) {
	in := &isa.Instruction{Op: e.Op, Addr: w.Addr}
	for _, arg := range e.Op.Args {
		if arg.Kind == isa.SourceArg {
			in.Src = append(in.Src, isa.Operand{})
		}
	}
	p := printer{Instruction: in, namer: namer}
	for i := range e.Fields {
		f := &e.Fields[i]
		if !instructionFields[f.Role].read(in, f, f.Extract(w.Bits)) {
			return "", false
		}
		p.typed = p.typed || f.Role == wordtable.LongSourceField
	}
	if rowOfWord(in) != in.Op || !wellFormed(in) {
		return "", false
	}
	return p.text(), true
}

// twinOf returns the row whose mnemonic differs from op's only in its prefix of
// "v." or "l.", or op itself if there is none.
func twinOf(op *isa.Op, prefix string) *isa.Op {
	if strings.HasPrefix(op.Name, prefix) {
		return op
	}
	if twin := isa.Lookup(prefix + op.Name[len(prefix):]); twin != nil {
		return twin
	}
	return op
}

// rowOfWord returns the row that the toolchain names an instruction's word by.
// It differs from the instruction's own where two mnemonics share a word, and
// only the operands tell them apart.
func rowOfWord(in *isa.Instruction) *isa.Op {
	op := in.Op
	writesRA := in.Dest.Reg == isa.Reg{File: isa.Global, Index: uint8(isa.RA)}
	switch {
	case writesRA && op.Name == "addtpc":
		return isa.Lookup("setret")
	case writesRA && op.Name == "c.movi":
		return isa.Lookup("c.setret")
	case op.Form.Bytes() != 8:
		return op
	case namedAsScalar(in):
		return twinOf(op, "l.")
	}
	return twinOf(op, "v.")
}

// namedAsScalar reports whether the toolchain gives a 64-bit word the prefix l.
func namedAsScalar(in *isa.Instruction) bool {
	if in.Dest.File == isa.P {
		return in.Op.Class != isa.Compare
	}
	if in.Op.Dest != isa.NoDest {
		return !in.Dest.File.Vector()
	}
	for _, o := range in.AppendSources(nil) {
		if !o.File.Scalar() && o.File != isa.RI {
			return false
		}
	}
	return !in.Contiguous
}

// wellFormed reports whether fields that each mean something also make sense
// together. What is refused here does not assemble either.
func wellFormed(in *isa.Instruction) bool {
	op := in.Op
	switch {
	case in.Base.File.Tile() && !in.Local:
		return false
	case op.Dest == isa.HandleDest:
		return in.Dest.File.Scalar()
	case op.Class == isa.Load:
		return in.Dest.Size >= op.Size
	}
	for _, o := range in.Src {
		namesFormat := o.Type == isa.BF || o.Type == isa.FLB
		if in.From != nil && namesFormat && o.Type.Format() != in.From.Format {
			return false
		}
	}
	return true
}

// printer spells an instruction as the toolchain does. Unlike
// [isa.Instruction.String], it writes out .local, RNONE and nosat, and gives a
// target as its address.
type printer struct {
	*isa.Instruction
	namer Namer
	// typed says that the word has a type for each source.
	typed bool
}

func (p *printer) text() string {
	op := p.Op
	var operands []string
	var annotation string
	sources, numbers := p.Src, p.Imm[:]
	for _, arg := range op.Args {
		switch {
		case arg.Kind == isa.AddressArg:
			operands = append(operands, p.address())
		case arg.Kind == isa.LabelArg:
			operands = append(operands, hex(p.LabelAddr))
			annotation = p.namer.annotation(p.LabelAddr)
		case arg.Kind != isa.SourceArg:
			operands = append(operands, strconv.FormatInt(numbers[0], 10))
			numbers = numbers[1:]
		case len(sources) > 0:
			operands = append(operands, p.source(sources[0]))
			sources = sources[1:]
		}
	}
	if op.Dest != isa.NoDest {
		operands = append(operands, p.destination())
	}
	if op.Rounds {
		operands = append(operands, strings.ToUpper(p.Round.String()))
	}
	if op.Saturates {
		operands = append(operands, satNames[bit(p.Sat)])
	}
	return line(p.mnemonic(), operands...) + annotation
}

var satNames = [2]string{"nosat", "sat"}

func line(mnemonic string, operands ...string) string {
	if len(operands) == 0 {
		return mnemonic
	}
	return mnemonic + "\t" + strings.Join(operands, ", ")
}

func hex(addr uint64) string { return "0x" + strconv.FormatUint(addr, 16) }

func (p *printer) mnemonic() string {
	switch {
	case p.Op.Class == isa.Stop, p.Op.Class == isa.Breakpoint:
		return strings.ToUpper(p.Op.Name)
	case p.Local:
		return p.Op.Name + ".local"
	}
	return p.Mnemonic()
}

func (p *printer) source(o isa.Operand) string {
	text := o.Reg.String()
	if o.Reuse {
		text += ".reuse"
	}
	if p.showsType(o) {
		text += "." + o.Type.String()
	}
	if o.Modifier != isa.NoModifier {
		text += "." + o.Modifier.String()
	}
	if o.Shift > 0 {
		text += "<<" + strconv.Itoa(int(o.Shift))
	}
	return text
}

// showsType reports whether a source is printed with its type. The toolchain
// prints none for a tile or for p. One that would change the value is printed
// here all the same.
func (p *printer) showsType(o isa.Operand) bool {
	switch {
	case p.Op.Suffixes != 0:
		return false
	case !p.typed:
		return o.Type != isa.UD
	case p.From == nil && o.File.Tile():
		return o.Type != isa.UD && o.Type != isa.SD
	case p.From == nil && o.File == isa.P:
		return o.Type != isa.UD
	}
	return true
}

func (p *printer) address() string {
	op := p.Op
	if op.Addressing == isa.AtSymbol {
		return "[" + hex(p.LabelAddr) + "]"
	}
	text := "[" + p.source(p.Base)
	if p.Contiguous {
		text += ", " + op.LaneTerm()
	}
	switch op.Addressing {
	case isa.RegisterOffset:
		text += ", " + p.source(p.Offset)
	case isa.ImmediateOffset:
		text += ", " + strconv.FormatInt(p.Imm[0], 10)
	}
	return text + "]"
}

func (p *printer) destination() string {
	if d := p.Dest; !p.typed || d.File == isa.P && d.Size == 8 {
		return "->" + d.Reg.String()
	}
	return "->" + p.Dest.String()
}
