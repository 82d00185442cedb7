package isa

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// String spells the source in full: vt#1.reuse.sw.neg<<2.
func (o Operand) String() string { return o.text(true) }

// text leaves the type out if it is ud, unless typed is set.
func (o Operand) text(typed bool) string {
	s := o.Reg.String()
	if o.Reuse {
		s += ".reuse"
	}
	if typed || o.Type != UD {
		s += "." + o.Type.String()
	}
	if o.Modifier != NoModifier {
		s += "." + o.Modifier.String()
	}
	if o.Shift > 0 {
		s += "<<" + strconv.Itoa(int(o.Shift))
	}
	return s
}

// String spells the destination without its arrow: vt.w. It is empty if there is none.
func (d Dest) String() string {
	if d.File == NoFile {
		return ""
	}
	return d.Reg.String() + "." + WidthName(d.Size)
}

// Mnemonic returns the instruction's name with its suffixes.
func (in *Instruction) Mnemonic() string {
	switch name := in.Op.Name; {
	case in.From != nil && in.Op.Suffixes != 0:
		return name + "." + in.From.SourceType().String() + "2" + in.To.SourceType().String()
	case in.Op.Suffixes != 0:
		return name + "." + in.Src[0].Type.String()
	case in.From != nil:
		return name + "." + in.From.Name + "2" + in.To.Name
	case in.Ordering != "":
		return name + "." + in.Ordering
	case in.Local && !in.Base.File.Tile():
		return name + ".local"
	default:
		return name
	}
}

// String returns the instruction's canonical text. The 64-bit forms show every
// type and width; the others only those that mean something.
func (in *Instruction) String() string {
	if in.Op.Class == Excluded {
		return in.Text // its operands were never read
	}
	long := in.Op.Form.Bytes() == 8
	var operands []string
	sources, numbers := in.Src, in.Imm[:]
	for _, arg := range in.Op.Args {
		switch {
		case arg.Kind == AddressArg:
			operands = append(operands, in.addressText(long))
		case arg.Kind == LabelArg:
			operands = append(operands, in.labelText())
		case arg.Kind != SourceArg:
			operands, numbers = append(operands, in.numberText(arg, numbers[0])), numbers[1:]
		case in.Op.Suffixes != 0:
			operands, sources = append(operands, sources[0].Reg.String()), sources[1:]
		case len(sources) > 0:
			operands, sources = append(operands, sources[0].text(long)), sources[1:]
		}
	}
	if d := in.Dest; d.Size == 8 && (!long || d.File == P) {
		operands = append(operands, "->"+d.Reg.String())
	} else if d.File != NoFile {
		operands = append(operands, "->"+d.String())
	}
	return statement(in.Mnemonic(), append(operands, roundingText(in.Round, in.Sat)...)...)
}

// labelText spells a label operand. A setret that has no label is given by its distance.
func (in *Instruction) labelText() string {
	if in.Label == "" {
		return strconv.FormatInt(int64(in.LabelAddr-in.Addr), 10)
	}
	return in.Label
}

func statement(mnemonic string, operands ...string) string {
	if len(operands) == 0 {
		return mnemonic
	}
	return mnemonic + " " + strings.Join(operands, ", ")
}

func (in *Instruction) numberText(arg Arg, n int64) string {
	if in.Label != "" {
		return "%tpcrel_hi(" + in.Label + ")"
	}
	if info, ok := SSR(n).Info(); arg.Kind == SSRArg && ok && info.ID == SSR(n) {
		return info.Name
	}
	if arg.Kind == SSRArg || n > 0xFFFF {
		return fmt.Sprintf("%#x", n)
	}
	return strconv.FormatInt(n, 10)
}

// LaneTerm spells the bare lc0 term of a memory access: lc0<<2.
func (op *Op) LaneTerm() string {
	return Operand{Reg: Reg{File: LC}, Shift: op.scale()}.text(false)
}

// scale returns log2 of the size of a memory access.
func (op *Op) scale() uint8 { return uint8(bits.TrailingZeros(uint(op.Size))) }

func (in *Instruction) addressText(long bool) string {
	if in.Op.Addressing == AtSymbol {
		return fmt.Sprintf("[%#x]", in.Imm[0])
	}
	terms := []string{in.Base.text(long && !in.Base.File.Tile())}
	if in.Contiguous {
		terms = append(terms, in.Op.LaneTerm())
	}
	if in.Op.Addressing == ImmediateOffset {
		terms = append(terms, strconv.FormatInt(in.Imm[0], 10))
	} else if in.Offset.File != NoFile {
		terms = append(terms, in.Offset.text(long))
	}
	return "[" + strings.Join(terms, ", ") + "]"
}

// String spells a bound: 64, a3 or a4+1.
func (v Value) String() string {
	switch {
	case v.Reg == 0:
		return strconv.FormatInt(v.Imm, 10)
	case v.Imm == 0:
		return v.Reg.String()
	}
	return fmt.Sprintf("%v%+d", v.Reg, v.Imm)
}

// String spells an output without its arrow: T<8KB>.
func (o TileOut) String() string { return o.Queue.String() + "<" + o.Size.sizeText() + ">" }

func (v Value) sizeText() string {
	if v.Reg != 0 {
		return v.String()
	}
	return SizeText(v.Imm)
}

func texts[T fmt.Stringer](values []T) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = v.String()
	}
	return list
}

// bracketed returns the items as one operand, or none if there are no items.
func bracketed(open string, items []string, close string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{open + strings.Join(items, ", ") + close}
}

// arrowed puts an arrow before the first of the outputs.
func arrowed(outputs []string) []string {
	if len(outputs) > 0 {
		outputs[0] = "->" + outputs[0]
	}
	return outputs
}

// String returns the header on one line, if it has such a form. Only the split
// form can break the rule tile-list-last, or load or store a whole tile, so a
// header that does gets several lines.
func (h *Header) String() string {
	family := h.Kind.Family()
	hasBindings := family == VectorFamily || family == MoveFamily || family == MatrixFamily
	if !hasBindings || h.BadLast || h.Data.Whole && h.Kind != TMOV {
		return strings.Join(h.Split(), "\n")
	}
	mnemonic := h.Kind.String()
	var first []string
	switch {
	case h.Body != nil && h.Body.Name != "":
		first = []string{h.Body.Name}
	case h.Data.Layout == Layout{}:
	case h.Kind.ReachesMemory():
		mnemonic += "." + h.Data.Layout.String()
	default:
		first = []string{h.Data.Layout.String()}
	}
	inputs := texts(h.Inputs)
	if h.Kind.Reaches(ReadsACC) {
		inputs = append(inputs, "ACC")
	}
	outputs := append(texts(h.Outputs), bracketed("[", texts(h.Results), "]")...)
	if h.Kind.Reaches(FillsACC) {
		outputs = append(outputs, h.accOutput())
	}
	if h.Marks {
		outputs = append(outputs, "D")
	}
	return statement(mnemonic, slices.Concat(first, bracketed("<", h.arguments(), ">"),
		inputs, bracketed("[", texts(h.Args), "]"), h.waitTexts(), arrowed(outputs))...)
}

func (h *Header) accOutput() string { return "ACC<" + h.AccSize.sizeText() + ">" }

// spelt reports whether a bound has to be written, because leaving it out
// would give it another value.
func (h *Header) spelt(bound int) bool {
	switch {
	case h.Kind == TMOV && h.Data.Whole:
		return false
	case h.Kind == ACCCVT && bound == 0:
		return !h.Data.AllRows
	case h.Kind == ACCCVT && bound == 1:
		return !h.Data.AllColumns
	case h.Kind.MovesTiles() && bound == 0:
		return true
	case h.Kind.row().Pitched && bound == 2:
		return h.Bounds[2] != h.Bounds[0]
	}
	return h.Bounds[bound] != Value{Imm: 1}
}

// arguments returns what stands in the angle brackets of a one-line header.
func (h *Header) arguments() (list []string) {
	for i, v := range h.Bounds {
		if h.spelt(i) {
			list = append(list, fmt.Sprintf("LB%d:%v", i, v))
		}
	}
	if h.Data.Type != nil {
		list = append(list, h.Data.Type.String())
	}
	list = append(list, h.Data.secondType()...)
	if h.Data.Pad != PadNull {
		list = append(list, h.Data.Pad.String())
	}
	list = append(list, h.Data.rounding()...)
	if h.VS8 {
		list = append(list, "VS8")
	}
	if h.DR {
		list = append(list, "DR")
	}
	return list
}

// secondType spells the second type, unless it goes without saying.
func (d DataAttributes) secondType() []string {
	if d.Second == nil || d.Second == d.Type {
		return nil
	}
	return []string{d.Second.String()}
}

func (d DataAttributes) rounding() []string { return roundingText(d.Round, d.Sat) }

// roundingText spells the operands rm and sat, leaving out those that ask for nothing.
func roundingText(round Rounding, sat bool) (list []string) {
	if round != RNone {
		list = append(list, round.String())
	}
	if sat {
		list = append(list, "sat")
	}
	return list
}
