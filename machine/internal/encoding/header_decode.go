package encoding

import (
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// headerLineText returns the text of a word whose fixed bits are those of a
// line of a header, and reports whether its fields mean anything.
func headerLineText(w Word, e *wordtable.Encoding, namer Namer) (string, bool) {
	// Each field gives one piece of text, which is empty if it says nothing.
	pieces := make([]string, len(e.Fields))
	for i := range e.Fields {
		var ok bool
		pieces[i], ok = spellField(w, &e.Fields[i], namer)
		if !ok {
			return "", false
		}
	}
	mnemonic, operation, _ := strings.Cut(e.Name, " ")
	switch {
	case e.Name == "B.IOT":
		return tilesText(w, e, pieces)
	case e.Name == "B.IOR":
		return registersText(pieces), true
	case e.Name == "B.DATR":
		return line(mnemonic, present(pieces[0]+pieces[1], pieces[2], pieces[3], pieces[4], pieces[5])...), true
	case !e.Opens:
		return line(mnemonic, present(pieces...)...), true
	case e.Kind == isa.HINT && pieces[0] == "":
		return "B.HINT TRACE.begin", true
	case e.Kind == isa.HINT:
		return "B.HINT TRACE.end", true
	case e.Kind.HasFrame():
		saved := !slices.Contains(pieces, "zero") && !slices.Contains(pieces, "sp")
		return line(mnemonic, "["+pieces[0]+" ~ "+pieces[1]+"]", "sp!", pieces[2]), saved
	case e.Kind.Family() == isa.FrameFamily:
		return line(mnemonic, "["+strings.Join(pieces, ", ")+"]"), true
	case e.Size == 2 && e.Flow == isa.Fall:
		return mnemonic, true
	}
	// The comma after an operation stays even where no type follows.
	return line(mnemonic, append(present(operation), pieces...)...), true
}

// present returns the pieces that are not empty.
func present(pieces ...string) []string {
	return slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
}

// textIf returns a text if a field's code is not 0.
func textIf(code uint64, text string) string {
	if code == 0 {
		return ""
	}
	return text
}

// spellField returns the text of one field, and reports whether its code means anything.
func spellField(w Word, f *wordtable.Field, namer Namer) (string, bool) {
	code := f.Extract(w.Bits)
	switch f.Role {
	case wordtable.DistanceField:
		target := w.Addr + uint64(numberOf(f, code))
		return hex(target) + namer.annotation(target), true
	case wordtable.GGPRField:
		return isa.GGPR(code).String(), code < isa.GGPRCount
	case wordtable.ConstantField:
		return strconv.FormatInt(numberOf(f, code), 10), true
	case wordtable.BoundField:
		return "->lb" + strconv.Itoa(int(code)), code < uint64(len(isa.Header{}.Bounds))
	case wordtable.QueueSetField:
		return valueOf(queueSets, code)
	case wordtable.ElementField:
		name, ok := valueOf(headerTypes, code)
		return name, ok || code == noTypeCode
	case wordtable.LayoutField:
		return valueOf(layouts, code)
	case wordtable.CanonField:
		return []string{".normal", ".canon"}[code], true
	case wordtable.PadField:
		return valueOf(pads, code)
	case wordtable.RoundingField:
		return textIf(code, strings.ToUpper(isa.Rounding(code).String())), true
	case wordtable.SatField, wordtable.FlagField:
		return textIf(code, f.Name), true
	case wordtable.TileCountField:
		return "", code <= isa.DescriptorTiles
	case wordtable.TileInputField:
		tile := isa.TileRef{Queue: isa.TileQueue(code >> tileQueueShift & 3), Depth: int(code%isa.TileQueueDepth) + 1, Reuse: code>>tileReuseShift != 0}
		return strings.ToLower(tile.String()), true
	case wordtable.TileOutputField:
		name, ok := valueOf(tileOutputs, code)
		return name, ok || code == noOutputCode
	case wordtable.TileSizeField:
		return isa.SizeText(tileSizes[code]), true
	case wordtable.DependencyField:
		return textIf(code, "d#"+strconv.Itoa(int(code))), code <= maxDependency
	case wordtable.LikelihoodField:
		name, ok := valueOf(likelihoods, code)
		return name, ok || code == 0
	case wordtable.HeatField:
		return valueOf(heats, code)
	}
	return "", false
}

// tilesText spells a B.IOT. The fields of an absent input or output must be zero.
func tilesText(w Word, e *wordtable.Encoding, pieces []string) (string, bool) {
	const count, firstInput, last, output, size = 0, 1, 3, 4, 5
	code := func(field int) uint64 { return e.Fields[field].Extract(w.Bits) }
	inputsEnd := firstInput + isa.DescriptorTiles - int(code(count))
	for unused := inputsEnd; unused < last; unused++ {
		if code(unused) != 0 {
			return "", false
		}
	}
	text := line(e.Name, present("["+strings.Join(pieces[firstInput:inputsEnd], ", ")+"]", pieces[last])...)
	if pieces[output] == "" {
		return text, code(size) == 0
	}
	return text + "\t->" + pieces[output] + "<" + pieces[size] + ">", true
}

// registersText spells a B.IOR, leaving out the unused fields at the end of each
// list. If all are unused the first stays, since a tile move's base may be zero.
func registersText(pieces []string) string {
	inputs, output := pieces[:isa.DescriptorGGPRs], pieces[isa.DescriptorGGPRs]
	fewest := 0
	if output == "zero" {
		output, fewest = "", 1
	}
	for len(inputs) > fewest && inputs[len(inputs)-1] == "zero" {
		inputs = inputs[:len(inputs)-1]
	}
	return line("B.IOR", "["+strings.Join(inputs, ",")+"],["+output+"]")
}
