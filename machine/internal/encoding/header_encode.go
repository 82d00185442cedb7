package encoding

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// headerEncodings holds the encodings of header lines by name. Of two with one
// name, it has the first, which is the compiler's choice.
var headerEncodings = sync.OnceValue(func() map[string]*wordtable.Encoding {
	byName := map[string]*wordtable.Encoding{}
	for _, e := range slices.Backward(wordtable.All()) {
		if e.Op == nil {
			byName[e.Name] = e
		}
	}
	return byName
})

// headerLine is one line of a header on its way to a word.
type headerLine struct {
	header *isa.Header
	isa.Part
}

func (l *headerLine) encode() (Word, error) {
	if l.header.Kind == isa.BadBlock {
		return Word{}, errUnknownWord
	}
	if l.Kind == isa.OpeningPart && l.header.Flow == isa.Call {
		w, err := l.encodeAs(l.encodingName(isa.Call))
		if err == nil {
			return w, nil
		}
		// A call does what DIRECT does, which has more forms and more reach.
		return l.encodeAs(l.encodingName(isa.Direct))
	}
	return l.encodeAs(l.encodingName(l.header.Flow))
}

func (l *headerLine) encodeAs(name string) (Word, error) {
	e := headerEncodings()[name]
	if e == nil {
		return Word{}, fmt.Errorf("no source gives the encoding of %s", name)
	}
	if err := l.checkRoom(); err != nil {
		return Word{}, err
	}
	w := Word{Addr: l.Addr, Size: e.Size, Bits: e.Fixed}
	for i := range e.Fields {
		f := &e.Fields[i]
		code, err := l.code(f)
		if err != nil {
			return Word{}, err
		}
		w.Bits |= f.Place(code)
	}
	return w, nil
}

var (
	formPrefixes    = map[isa.Form]string{isa.Compressed: "C.", isa.HalfLong: "HL.", isa.Long: "L."}
	descriptorNames = map[isa.PartKind]string{
		isa.BoundPart: "B.DIM", isa.RegistersPart: "B.IOR", isa.TilesPart: "B.IOT", isa.BodyPart: "B.TEXT",
		isa.DataPart: "B.DATR", isa.AttributesPart: "B.CATR", isa.DependencyPart: "B.IOD", isa.HintPart: "B.HINT",
	}
)

// encodingName returns the name of the line's encoding, whichever of its
// spellings the line was written in.
func (l *headerLine) encodingName(flow isa.Flow) string {
	prefix, kind := formPrefixes[isa.FormOf(l.Mnemonic)], l.header.Kind
	switch unit := kind.Info().Unit; {
	case l.Kind == isa.BoundPart && prefix == "C." && (l.Value.Imm != 0 || l.Mnemonic == "C.B.DIMI"):
		return "C.B.DIMI"
	case l.Kind != isa.OpeningPart:
		return prefix + descriptorNames[l.Kind]
	case kind == isa.TCVT && slices.Contains(l.operands(), "163"):
		return "BSTART.VPAR 163, an older compiler's TCVT"
	case kind == isa.HINT:
		return "B.HINT TRACE"
	case unit == "":
		return kind.String()
	case kind == isa.SYS:
		return prefix + "BSTART.AUX " + flow.String()
	case kind.Family() == isa.ScalarFamily:
		return prefix + "BSTART." + unit + " " + flow.String()
	case kind.Family() == isa.VectorFamily:
		return prefix + "BSTART." + unit
	default:
		return prefix + "BSTART." + unit + " " + kind.String()
	}
}

// operands returns the words of the line after its mnemonic. A hint may say
// anything, so the assembler keeps only its text.
func (l *headerLine) operands() []string {
	return strings.Fields(strings.ReplaceAll(l.Text, ",", " "))[1:]
}

// checkRoom refuses what a line can say and none of its fields can.
func (l *headerLine) checkRoom() error {
	h := l.header
	if l.Kind == isa.RegistersPart && h.Kind.MovesTiles() && len(h.Args) > 1 && h.Args[1] == 0 {
		return errors.New("zero marks an unused field of B.IOR, so it cannot be the stride: use a GGPR that holds 0")
	}
	if l.Kind != isa.HintPart {
		return nil
	}
	for _, word := range l.operands() {
		_, err := strconv.ParseInt(word, 0, 64)
		if err != nil && indexFold(likelihoods, word) < 0 && indexFold(heats, word) < 0 {
			return fmt.Errorf("no source gives the encoding of the hint %s", word)
		}
	}
	return nil
}

func indexFold(codes []string, name string) int {
	return slices.IndexFunc(codes, func(code string) bool { return strings.EqualFold(code, name) })
}

// namedCode returns the code of a name, in any case.
func namedCode(codes []string, name string) (uint64, error) {
	i := indexFold(codes, name)
	if i < 0 {
		return 0, fmt.Errorf("%s has no code", name)
	}
	return uint64(i), nil
}

// code returns what a field of the line holds.
func (l *headerLine) code(f *wordtable.Field) (uint64, error) {
	switch f.Role {
	case wordtable.DistanceField:
		return distanceCode(f, l.Addr, l.target())
	case wordtable.GGPRField:
		return uint64(l.ggprs()[f.Index]), nil
	case wordtable.ConstantField:
		return numberCode(f, l.constant())
	case wordtable.BoundField:
		return uint64(l.Bound), nil
	case wordtable.QueueSetField:
		return bit(!l.header.VS8), nil
	case wordtable.ElementField:
		return l.typeCode()
	case wordtable.LayoutField:
		return namedCode(layouts, isa.Layout{From: l.Data.Layout.From, To: l.Data.Layout.To}.String())
	case wordtable.CanonField:
		return bit(l.Data.Layout.Canon), nil
	case wordtable.PadField:
		return namedCode(pads, l.Data.Pad.String())
	case wordtable.RoundingField:
		return uint64(l.Data.Round), nil
	case wordtable.SatField:
		return bit(l.Data.Sat), nil
	case wordtable.TileCountField:
		return uint64(isa.DescriptorTiles - len(l.Inputs)), nil
	case wordtable.TileInputField:
		return l.tileInputCode(f.Index), nil
	case wordtable.TileOutputField:
		return l.tileOutputCode()
	case wordtable.TileSizeField:
		return l.tileSizeCode()
	case wordtable.FlagField:
		return bit(l.hasFlag(f.Name)), nil
	case wordtable.DependencyField:
		return uint64(l.Wait), nil
	case wordtable.LikelihoodField:
		return l.mentionedCode(likelihoods), nil
	case wordtable.HeatField:
		return l.mentionedCode(heats), nil
	}
	return 0, fmt.Errorf("a header has no field %s", f.Name)
}

func (l *headerLine) target() uint64 {
	if l.Kind == isa.BodyPart {
		return l.header.Body.Instructions[0].Addr
	}
	return l.header.TargetAddr
}

// ggprs returns the line's GGPRs by the Index of their fields.
func (l *headerLine) ggprs() (ggprs [isa.DescriptorGGPRs + 1]isa.GGPR) {
	switch h := l.header; {
	case l.Kind == isa.BoundPart:
		ggprs[0] = l.Value.Reg
	case l.Kind == isa.RegistersPart:
		copy(ggprs[:], l.Args)
		copy(ggprs[isa.DescriptorGGPRs:], l.Results)
	case h.Kind.HasFrame():
		ggprs[0], ggprs[1] = h.Frame.First, h.Frame.Last
	default:
		copy(ggprs[:], h.Args)
	}
	return ggprs
}

func (l *headerLine) constant() int64 {
	switch l.Kind {
	case isa.BoundPart:
		return l.Value.Imm
	case isa.HintPart:
		return l.prefetchSize()
	}
	return l.header.Frame.Size
}

// prefetchSize returns the number among a hint's operands, or 0 if it has none.
func (l *headerLine) prefetchSize() int64 {
	for _, word := range l.operands() {
		if n, err := strconv.ParseInt(word, 0, 64); err == nil {
			return n
		}
	}
	return 0
}

// mentionedCode returns the code of the first operand that has one in a list, or 0.
func (l *headerLine) mentionedCode(codes []string) uint64 {
	for _, word := range l.operands() {
		if i := indexFold(codes, word); i >= 0 {
			return uint64(i)
		}
	}
	return 0
}

func (l *headerLine) hasFlag(name string) bool {
	switch l.Kind {
	case isa.OpeningPart:
		return l.header.TraceEnd
	case isa.TilesPart:
		return l.Last
	case isa.DependencyPart:
		return l.Marks
	}
	return slices.Contains(l.Attributes, name) || (name == "aq" || name == "rl") && slices.Contains(l.Attributes, "aqrl")
}

func (l *headerLine) typeCode() (uint64, error) {
	t := l.header.Data.Type
	if l.Kind == isa.DataPart {
		t = l.Data.Second
	}
	if t == nil {
		return noTypeCode, nil
	}
	return namedCode(headerTypes, t.Name)
}

// An input tile's code has 4 bits of depth, then 2 of queue, then 1 for .reuse.
const (
	tileQueueShift = 4
	tileReuseShift = 6
)

func (l *headerLine) tileInputCode(i int) uint64 {
	if i >= len(l.Inputs) {
		return 0
	}
	tile := l.Inputs[i]
	return bit(tile.Reuse)<<tileReuseShift | uint64(tile.Queue)<<tileQueueShift | uint64(tile.Depth-1)
}

func (l *headerLine) tileOutputCode() (uint64, error) {
	switch {
	case l.Acc:
		return namedCode(tileOutputs, "acc")
	case len(l.Outputs) == 0:
		return noOutputCode, nil
	}
	return namedCode(tileOutputs, l.Outputs[0].Queue.String())
}

func (l *headerLine) tileSizeCode() (uint64, error) {
	var size isa.Value
	if l.Acc {
		size = l.header.AccSize
	} else if len(l.Outputs) > 0 {
		size = l.Outputs[0].Size
	}
	if size.Reg != 0 {
		return 0, fmt.Errorf("B.IOT holds a tile's size as a constant, and has no room for %v", size.Reg)
	}
	code, ok := codeOf(tileSizes, size.Imm)
	if !ok {
		return 0, fmt.Errorf("B.IOT holds sizes that are powers of two from 32B to 512KB, and not %s", isa.SizeText(size.Imm))
	}
	return code, nil
}
