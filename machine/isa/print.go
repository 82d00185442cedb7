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
			operands = append(operands, in.Label)
		case arg.Kind != SourceArg:
			operands, numbers = append(operands, in.numberText(arg, numbers[0])), numbers[1:]
		case len(sources) > 0:
			operands, sources = append(operands, sources[0].text(long)), sources[1:]
		}
	}
	if d := in.Dest; d.Size == 8 && (!long || d.File == P) {
		operands = append(operands, "->"+d.Reg.String())
	} else if d.File != NoFile {
		operands = append(operands, "->"+d.String())
	}
	if in.Round != RNone {
		operands = append(operands, in.Round.String())
	}
	if in.Sat {
		operands = append(operands, "sat")
	}
	return statement(in.Mnemonic(), operands...)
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
func (o TileOut) String() string {
	if o.Size.Reg != 0 {
		return fmt.Sprintf("%v<%v>", o.Queue, o.Size)
	}
	return fmt.Sprintf("%v<%s>", o.Queue, SizeText(o.Size.Imm))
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

// String returns the header on one line. Only the split form can break the
// rule tile-list-last, so a header that does gets several lines.
func (h *Header) String() string {
	if h.Kind == STD || h.BadLast {
		return strings.Join(h.Split(), "\n")
	}
	mnemonic := h.Kind.String()
	var first []string
	switch {
	case h.Body != nil && h.Body.Name != "":
		first = []string{h.Body.Name}
	case h.Data.Layout != (Layout{}) && h.Kind == TMOV:
		first = []string{h.Data.Layout.String()}
	case h.Data.Layout != (Layout{}):
		mnemonic += "." + h.Data.Layout.String()
	}
	return statement(mnemonic, slices.Concat(first, bracketed("<", h.arguments(), ">"),
		texts(h.Inputs), bracketed("[", texts(h.Args), "]"),
		arrowed(append(texts(h.Outputs), bracketed("[", texts(h.Results), "]")...)))...)
}

// spelt reports whether a bound has to be written.
func (h *Header) spelt(bound int) bool {
	if h.Kind.MovesTiles() && bound != 1 {
		return bound == 0 || h.Bounds[bound] != h.Bounds[0]
	}
	return h.Bounds[bound] != Value{Imm: 1}
}

func (h *Header) arguments() (list []string) {
	for i, v := range h.Bounds {
		if h.spelt(i) {
			list = append(list, fmt.Sprintf("LB%d:%v", i, v))
		}
	}
	if h.Kind.MovesTiles() {
		list = append(list, h.Data.Type.String())
	}
	if h.Data.Pad != PadNull {
		list = append(list, h.Data.Pad.String())
	}
	if h.VS8 {
		list = append(list, "VS8")
	}
	if h.DR {
		list = append(list, "DR")
	}
	return list
}

// The inputs that one descriptor holds, beside one output.
const (
	DescriptorTiles = 2
	DescriptorGGPRs = 3
)

// Split returns the header as a BSTART and the fewest, shortest descriptors
// that say the same, one to a line.
func (h *Header) Split() []string {
	if h.Kind == STD {
		return []string{h.scalarOpening()}
	}
	lines := []string{"BSTART." + h.Kind.String()}
	if h.Kind.MovesTiles() {
		lines[0] = statement("BSTART.TMA", h.Kind.String(), h.Data.Type.String())
	} else if h.VS8 {
		lines[0] += " VS8"
	}
	if h.DR {
		lines = append(lines, "B.CATR dr")
	}
	if h.Data.Layout != (Layout{}) || h.Data.Pad != PadNull {
		lines = append(lines, statement("B.DATR", h.Data.Layout.String(), h.Data.Pad.String()))
	}
	for i, v := range h.Bounds {
		if h.spelt(i) {
			lines = append(lines, v.descriptor(i))
		}
	}
	tiles := descriptorLines("B.IOT", texts(h.Inputs), DescriptorTiles, texts(h.Outputs), !h.BadLast)
	if h.BadLast && len(tiles) == 0 {
		tiles = []string{"B.IOT []"}
	}
	lines = slices.Concat(lines, tiles, descriptorLines("B.IOR", texts(h.Args), DescriptorGGPRs, texts(h.Results), false))
	if h.Kind.MovesTiles() {
		return lines
	}
	if h.Body == nil {
		return append(lines, "B.TEXT")
	}
	return append(lines, "B.TEXT "+h.Body.Name)
}

func (h *Header) scalarOpening() string {
	mnemonic := "BSTART.STD"
	if h.Next-h.Addr == uint64(Compressed.Bytes()) {
		mnemonic = "C." + mnemonic
	}
	switch h.Flow {
	case Direct:
		return statement(mnemonic, "DIRECT", h.TargetLabel)
	case Cond:
		return statement(mnemonic, "COND", h.TargetLabel)
	}
	return mnemonic
}

// descriptor returns the shortest descriptor that gives a bound this value.
func (v Value) descriptor(bound int) string {
	switch {
	case v.Reg == 0 && v.Imm >= 0 && v.Imm <= 0xFF:
		return fmt.Sprintf("C.B.DIMI %d, ->lb%d", v.Imm, bound)
	case v.Imm == 0:
		return fmt.Sprintf("C.B.DIM %v, ->lb%d", v.Reg, bound)
	}
	return fmt.Sprintf("B.DIM %v, %d, ->lb%d", v.Reg, v.Imm, bound)
}

// descriptorLines deals out inputs, room to a line, and outputs, one to a line.
func descriptorLines(mnemonic string, inputs []string, room int, outputs []string, markLast bool) (lines []string) {
	for len(inputs)+len(outputs) > 0 {
		in, out := min(len(inputs), room), min(len(outputs), 1)
		var last []string
		if markLast && in == len(inputs) && out == len(outputs) {
			last = []string{"last"}
		}
		lines = append(lines, statement(mnemonic, slices.Concat(inputs[:in], last, arrowed(outputs[:out]))...))
		inputs, outputs = inputs[in:], outputs[out:]
	}
	return lines
}
