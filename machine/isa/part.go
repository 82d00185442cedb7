package isa

import (
	"fmt"
	"slices"
	"strings"
)

// PartKind says what one line of a split header gives.
type PartKind uint8

// The kinds of part, with their usual mnemonics.
const (
	OpeningPart    PartKind = iota // BSTART, or the only line of a header that has no split form
	BoundPart                      // B.DIM, B.DIMI, C.B.DIM and C.B.DIMI
	RegistersPart                  // B.IOR
	TilesPart                      // B.IOT and B.IOTI
	BodyPart                       // B.TEXT
	DataPart                       // B.DATR and B.ARG
	AttributesPart                 // B.CATR and B.ATTR
	DependencyPart                 // B.IOD
	HintPart                       // B.HINT
)

// Part is one line of a split header, which is one instruction of machine
// code. A header can be split in many ways, and an encoder needs to know which.
type Part struct {
	Kind PartKind
	// Mnemonic is in upper case, with its prefix, as in "C.B.DIMI".
	Mnemonic string
	Addr     uint64
	Line     int
	// Text is the whole line.
	Text string

	// A BoundPart gives LB0, LB1 or LB2 a value.
	Bound int
	Value Value
	// A RegistersPart lists GGPRs, among which zero marks an unused field.
	Args, Results []GGPR
	// A TilesPart has at most one output. If Acc is set, that is ACC, and its
	// size is the header's AccSize.
	Inputs    []TileRef
	Outputs   []TileOut
	Acc, Last bool
	// A DataPart has the attributes that it names, with its type in Second.
	Data DataAttributes
	// An AttributesPart has its words in lower case, such as "dr" and "aqrl".
	Attributes []string
	// A DependencyPart has the k of its D#k, or 0, and perhaps the output D.
	Wait  int
	Marks bool
}

// The inputs that one descriptor holds, beside one output.
const (
	DescriptorTiles = 2
	DescriptorGGPRs = 3
)

// SplitParts returns a copy of the header's Parts if it was written split.
// Otherwise it returns the fewest and shortest that say the same.
func (h *Header) SplitParts() []Part {
	parts := slices.Clone(h.Parts)
	if parts == nil {
		parts = h.shortestParts()
	}
	for i := range parts {
		p := &parts[i]
		p.Args, p.Results, p.Attributes = slices.Clone(p.Args), slices.Clone(p.Results), slices.Clone(p.Attributes)
		p.Inputs, p.Outputs = slices.Clone(p.Inputs), slices.Clone(p.Outputs)
	}
	return parts
}

// Split returns the header as a BSTART and the fewest, shortest descriptors
// that say the same, one to a line.
func (h *Header) Split() []string {
	var lines []string
	for _, part := range h.shortestParts() {
		lines = append(lines, part.Text)
	}
	return lines
}

func (h *Header) shortestParts() []Part {
	parts := []Part{{Kind: OpeningPart, Text: h.opening()}}
	if h.Kind.Family() != ScalarFamily && h.Kind.row().Unit != "" {
		parts = append(parts, h.descriptors()...)
	}
	addr := h.Addr
	for i := range parts {
		part := &parts[i]
		part.Mnemonic, _, _ = strings.Cut(part.Text, " ")
		part.Addr, part.Line = addr, h.Line
		addr += uint64(FormOf(part.Mnemonic).Bytes())
	}
	return parts
}

// opening returns the first line of the split form.
func (h *Header) opening() string {
	mnemonic := "BSTART." + h.Kind.row().Unit
	switch family := h.Kind.Family(); {
	case family == ScalarFamily:
		return h.scalarOpening()
	case family == VectorFamily && h.VS8:
		return mnemonic + " VS8"
	case family == VectorFamily:
		return mnemonic
	case h.Kind.HasFrame():
		return fmt.Sprintf("%v [%v ~ %v], sp!, %d", h.Kind, h.Frame.First, h.Frame.Last, h.Frame.Size)
	case family == FrameFamily:
		return statement(h.Kind.String(), bracketed("[", texts(h.Args), "]")...)
	case h.Kind == HINT && h.TraceEnd:
		return "B.HINT TRACE.end"
	case h.Kind == HINT:
		return "B.HINT TRACE.begin"
	case family == EmptyFamily:
		return h.Kind.String()
	case h.Data.Type == nil:
		return statement(mnemonic, h.Kind.String())
	}
	return statement(mnemonic, h.Kind.String(), h.Data.Type.String())
}

func (h *Header) scalarOpening() string {
	prefixes := map[uint64]string{2: "C.", 6: "HL.", 8: "L."}
	mnemonic := prefixes[h.Next-h.Addr] + "BSTART." + h.Kind.String()
	switch {
	case h.Flow == Fall:
		return mnemonic
	case h.Flow.Indirect():
		return statement(mnemonic, h.Flow.String())
	case h.TargetLabel == "":
		return statement(mnemonic, h.Flow.String(), fmt.Sprintf("%#x", h.TargetAddr))
	}
	return statement(mnemonic, h.Flow.String(), h.TargetLabel)
}

func (h *Header) descriptors() []Part {
	var parts []Part
	if h.DR {
		parts = append(parts, Part{Kind: AttributesPart, Attributes: []string{"dr"}, Text: "B.CATR dr"})
	}
	data := DataAttributes{Layout: h.Data.Layout, Pad: h.Data.Pad, Round: h.Data.Round, Sat: h.Data.Sat}
	if h.Data.Second != h.Data.Type {
		data.Second = h.Data.Second
	}
	if data != (DataAttributes{}) {
		operands := slices.Concat([]string{data.Layout.String()}, data.secondType(), []string{data.Pad.String()}, data.rounding())
		parts = append(parts, Part{Kind: DataPart, Data: data, Text: statement("B.DATR", operands...)})
	}
	// Without an LB2, bounds of 0 would ask the split form for a whole tile.
	looksWhole := (h.Kind == TLOAD || h.Kind == TSTORE) && !h.Data.Whole && h.Bounds[0] == Value{} && h.Bounds[1] == Value{}
	for i, v := range h.Bounds {
		if h.spelt(i) || looksWhole {
			parts = append(parts, Part{Kind: BoundPart, Bound: i, Value: v, Text: v.descriptor(i)})
		}
	}
	parts = slices.Concat(parts, h.tileParts(), h.registerParts(), h.dependencyParts())
	if !h.Kind.HasBody() {
		return parts
	}
	text := "B.TEXT"
	if h.Body != nil {
		text += " " + h.Body.Name
	}
	return append(parts, Part{Kind: BodyPart, Text: text})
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

// take splits off the first n items of a list, or all if it has fewer.
func take[T any](list []T, n int) (first, rest []T) {
	n = min(n, len(list))
	return list[:n:n], list[n:]
}

func (h *Header) tileParts() []Part {
	var parts []Part
	inputs, outputs := h.Inputs, h.Outputs
	for len(inputs)+len(outputs) > 0 {
		part := Part{Kind: TilesPart}
		part.Inputs, inputs = take(inputs, DescriptorTiles)
		part.Outputs, outputs = take(outputs, 1)
		final := len(inputs)+len(outputs) == 0
		part.Last, part.Acc = final && !h.BadLast, final && h.Kind.Reaches(FillsACC)

		operands := texts(part.Inputs)
		if part.Last {
			operands = append(operands, "last")
		}
		if part.Acc {
			operands = append(operands, "->"+h.accOutput())
		}
		part.Text = statement("B.IOT", append(operands, arrowed(texts(part.Outputs))...)...)
		parts = append(parts, part)
	}
	if h.BadLast && parts == nil {
		return []Part{{Kind: TilesPart, Text: "B.IOT []"}}
	}
	return parts
}

func (h *Header) registerParts() []Part {
	var parts []Part
	args, results := h.Args, h.Results
	for len(args)+len(results) > 0 {
		part := Part{Kind: RegistersPart}
		part.Args, args = take(args, DescriptorGGPRs)
		part.Results, results = take(results, 1)
		part.Text = statement("B.IOR", append(texts(part.Args), arrowed(texts(part.Results))...)...)
		parts = append(parts, part)
	}
	return parts
}

func (h *Header) dependencyParts() []Part {
	var parts []Part
	for i, wait := range h.waitTexts() {
		parts = append(parts, Part{Kind: DependencyPart, Wait: h.Waits[i], Text: "B.IOD " + wait})
	}
	switch {
	case !h.Marks:
	case parts == nil:
		parts = []Part{{Kind: DependencyPart, Marks: true, Text: "B.IOD ->D"}}
	default:
		last := &parts[len(parts)-1]
		last.Marks, last.Text = true, last.Text+", ->D"
	}
	return parts
}

func (h *Header) waitTexts() []string {
	var list []string
	for _, k := range h.Waits {
		list = append(list, fmt.Sprintf("D#%d", k))
	}
	return list
}
