package encoding

import (
	"errors"
	"fmt"
	"math/bits"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// instructionField says what the codes of one role mean to an instruction.
type instructionField struct {
	// write returns the code for the instruction, or says why it has none.
	write func(in *isa.Instruction, f *wordtable.Field) (uint64, error)
	// read puts what a code says into the instruction, and reports whether the
	// code means anything. The fields are read in the order of their encoding.
	read func(in *isa.Instruction, f *wordtable.Field, code uint64) bool
}

var instructionFields = [...]instructionField{
	wordtable.ShortSourceField:   {writeShortSource, readShortSource},
	wordtable.LongSourceField:    {writeLongSource, readLongSource},
	wordtable.NewestTField:       {writeNewestT, readNewestT},
	wordtable.ExtensionField:     {writeExtension, readExtension},
	wordtable.ModifierField:      {writeModifier, readModifier},
	wordtable.ShiftField:         {writeShift, readShift},
	wordtable.ShortDestField:     {writeShortDest, readShortDest},
	wordtable.LongDestField:      {writeLongDest, readLongDest},
	wordtable.PushTField:         impliedDest(isa.Reg{File: isa.T}),
	wordtable.LinkField:          impliedDest(isa.Reg{File: isa.Global, Index: uint8(isa.RA)}),
	wordtable.NumberField:        {writeNumber, readNumber},
	wordtable.ShiftedNumberField: {writeShiftedNumber, readShiftedNumber},
	wordtable.DistanceField:      {writeDistance, readDistance},
	wordtable.ContiguousField:    flag(func(in *isa.Instruction) *bool { return &in.Contiguous }),
	wordtable.LocalField:         flag(func(in *isa.Instruction) *bool { return &in.Local }),
	wordtable.SatField:           flag(func(in *isa.Instruction) *bool { return &in.Sat }),
	wordtable.OrderingField:      {writeOrdering, readOrdering},
	wordtable.RoundingField:      {writeRounding, readRounding},
	wordtable.PackingField:       {writePacking, readPacking},
	wordtable.FromField:          {writeFormat, readFormat},
	wordtable.ToField:            {writeFormat, readFormat},
	wordtable.SuffixField:        {writeSuffix, readSuffix},
	wordtable.ResultField:        {writeResult, readResult},
}

// sourceOf returns the source that a field belongs to. Only a conversion's
// second source can be absent, and then it is nil.
func sourceOf(in *isa.Instruction, f *wordtable.Field) *isa.Operand {
	switch {
	case f.Index == wordtable.BaseIndex:
		return &in.Base
	case f.Index == wordtable.OffsetIndex:
		return &in.Offset
	case f.Index < len(in.Src):
		return &in.Src[f.Index]
	}
	return nil
}

func writeShortSource(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	o := sourceOf(in, f)
	code, ok := codeOf(shortSources, o.Reg)
	if !ok {
		return 0, fmt.Errorf("its word has room only for zero, GGPRs, t and u, so it cannot read %v: copy that to t with l.addi first", o.Reg)
	}
	if in.Op.Form == isa.Long && o.Type.Size() != 8 {
		return 0, fmt.Errorf("its word has no room for the type .%v", o.Type)
	}
	return code, nil
}

func readShortSource(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	arg, _ := wordtable.SourceArg(in.Op, f.Index)
	*sourceOf(in, f) = isa.Operand{Reg: shortSources[code], Shift: arg.MinShift}
	return true
}

// typeCodes returns the list of the types that a long source can have.
func typeCodes(in *isa.Instruction, f *wordtable.Field) []string {
	if arg, _ := wordtable.SourceArg(in.Op, f.Index); arg.Types == isa.FloatTypes {
		return floatTypes
	}
	return integerTypes
}

func writeLongSource(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	o := sourceOf(in, f)
	if o == nil {
		return 0, nil
	}
	code, ok := codeOf(longSources, o.Reg)
	if !ok {
		return 0, fmt.Errorf("%v has no code as a source", o.Reg)
	}
	if o.Reuse {
		code += reuseCode
	}
	typeCode, ok := codeOf(typeCodes(in, f), o.Type.Unpacked().String())
	if !ok {
		// An operand that only moves bits takes a float type for its width.
		typeCode, _ = codeOf(widths, o.Type.Size())
	}
	return typeCode<<registerBits | code, nil
}

func readLongSource(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	o := sourceOf(in, f)
	if o == nil {
		return code == 0
	}
	register := code & (1<<registerBits - 1)
	if register >= reuseCode {
		o.Reuse = true
		register -= reuseCode
	}
	name, _ := valueOf(typeCodes(in, f), code>>registerBits)
	var isRegister, isType bool
	o.Reg, isRegister = valueOf(longSources, register)
	o.Type, isType = isa.ParseType(name)
	return isRegister && isType
}

var newestT = isa.Reg{File: isa.T, Index: 1}

func writeNewestT(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	if o := sourceOf(in, f); o.Reg != newestT {
		return 0, fmt.Errorf("its word always reads t#1, and has no room for %v: leave out the prefix \"c.\"", o.Reg)
	}
	return 0, nil
}

func readNewestT(in *isa.Instruction, f *wordtable.Field, _ uint64) bool {
	sourceOf(in, f).Reg = newestT
	return true
}

func writeExtension(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	o := sourceOf(in, f)
	if code, ok := codeOf(extensions, o.Type); ok && o.Modifier == isa.NoModifier {
		return code, nil
	}
	return writeModifier(in, f)
}

func readExtension(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	if code == modifierCode {
		return readModifier(in, f, code)
	}
	arg, _ := wordtable.SourceArg(in.Op, f.Index)
	sourceOf(in, f).Type = extensions[code]
	return arg.Types.Has(extensions[code])
}

func writeModifier(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	return modifierCode * bit(sourceOf(in, f).Modifier != isa.NoModifier), nil
}

func readModifier(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	if code != modifierCode {
		return code == 0
	}
	arg, _ := wordtable.SourceArg(in.Op, f.Index)
	sourceOf(in, f).Modifier = arg.Modifier
	return arg.Modifier != isa.NoModifier
}

func writeShift(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	return numberCode(f, int64(sourceOf(in, f).Shift))
}

func readShift(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	sourceOf(in, f).Shift = uint8(numberOf(f, code))
	return true
}

func writeShortDest(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	code, ok := codeOf(shortDests, in.Dest.Reg)
	if !ok {
		return 0, fmt.Errorf("its word has room only for GGPRs, t and u, so it cannot write %v: write t, and copy that with l.addi", in.Dest.Reg)
	}
	if in.Dest.Size != 8 {
		return 0, errors.New("its word has no room for a destination's width")
	}
	return code, nil
}

func readShortDest(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	reg, ok := valueOf(shortDests, code)
	in.Dest = isa.Dest{Reg: reg, Size: 8}
	return ok
}

func writeLongDest(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	code, ok := codeOf(longDests, in.Dest.Reg)
	if !ok {
		return 0, fmt.Errorf("%v has no code as the destination of a 64-bit instruction", in.Dest.Reg)
	}
	width, _ := codeOf(widths, in.Dest.Size)
	return width<<registerBits | code, nil
}

func readLongDest(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	reg, isRegister := valueOf(longDests, code&(1<<registerBits-1))
	size, isWidth := valueOf(widths, code>>registerBits)
	in.Dest = isa.Dest{Reg: reg, Size: size}
	return isRegister && isWidth
}

func impliedDest(reg isa.Reg) instructionField {
	return instructionField{
		write: func(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
			if in.Dest.Reg != reg {
				return 0, fmt.Errorf("its word always writes %v, and has no room for %v", reg, in.Dest.Reg)
			}
			return 0, nil
		},
		read: func(in *isa.Instruction, _ *wordtable.Field, _ uint64) bool {
			in.Dest = isa.Dest{Reg: reg, Size: 8}
			return true
		},
	}
}

func writeNumber(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	n := in.Imm[f.Index]
	if arg := wordtable.NumberArg(in.Op, f.Index); f.Signed && arg.Max == 1<<f.Width()-1 {
		// The row accepts a negative number written as its bits, as in lui 0x80000.
		n = int64(isa.SignExtend(uint64(n), f.Width()))
	}
	return numberCode(f, n)
}

func readNumber(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	n, arg := numberOf(f, code), wordtable.NumberArg(in.Op, f.Index)
	in.Imm[f.Index] = n
	return n >= arg.Min && n <= arg.Max
}

// unshiftedBits is how much of a ShiftedNumberField holds the number.
const unshiftedBits = 12

// writeShiftedNumber uses the smallest shift with which the number fits.
func writeShiftedNumber(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	n, arg := in.Imm[f.Index], wordtable.NumberArg(in.Op, f.Index)
	for shift := range 1 << (f.Width() - unshiftedBits) {
		if part := n >> shift; part<<shift == n && part >= arg.Min && part <= arg.Max {
			return uint64(shift)<<unshiftedBits | uint64(part)&(1<<unshiftedBits-1), nil
		}
	}
	return 0, fmt.Errorf("%d is not a number of %d bits shifted left", n, unshiftedBits)
}

func readShiftedNumber(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	part := code & (1<<unshiftedBits - 1)
	if f.Signed {
		part = isa.SignExtend(part, unshiftedBits)
	}
	in.Imm[f.Index] = int64(part << (code >> unshiftedBits))
	return true
}

func writeDistance(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	if in.Op.Addressing == isa.AtSymbol {
		return distanceCode(f, in.Addr, uint64(in.Imm[0]))
	}
	return distanceCode(f, in.Addr, in.LabelAddr)
}

func readDistance(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	in.LabelAddr = in.Addr + uint64(numberOf(f, code))
	return true
}

func flag(of func(*isa.Instruction) *bool) instructionField {
	return instructionField{
		write: func(in *isa.Instruction, _ *wordtable.Field) (uint64, error) { return bit(*of(in)), nil },
		read: func(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
			*of(in) = code != 0
			return true
		},
	}
}

func orderingsOf(op *isa.Op) []string {
	if op.Dest == isa.NoDest {
		return storeOrderings
	}
	return loadOrderings
}

func writeOrdering(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	code, _ := codeOf(orderingsOf(in.Op), in.Ordering)
	return code, nil
}

func readOrdering(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	in.Ordering = orderingsOf(in.Op)[code]
	return true
}

func writeRounding(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	return uint64(in.Round), nil
}

func readRounding(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	in.Round = isa.Rounding(code)
	return true
}

func writePacking(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	return uint64(bits.TrailingZeros(uint(in.Src[0].Type.Count()))), nil
}

func readPacking(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	if code == 0 {
		return true
	}
	for i := range in.Src {
		packed, ok := in.Src[i].Type.PackedBy(1 << code)
		if !ok {
			return false
		}
		in.Src[i].Type = packed
	}
	return true
}

// formatOf returns the side of a conversion that a field holds, and its codes.
func formatOf(in *isa.Instruction, f *wordtable.Field) (side **isa.ElementType, codes []string) {
	side, float := &in.To, in.Op.Conversion.ToFloat
	if f.Role == wordtable.FromField {
		side, float = &in.From, in.Op.Conversion.FromFloat
	}
	if float {
		return side, floatFormats
	}
	return side, integerFormats
}

// sourcesToConvert returns how many sources a conversion's word has. No bit says
// so: there are two just when the result has twice the elements of a source.
func sourcesToConvert(in *isa.Instruction) int {
	if in.To.Count == 2*in.From.Count {
		return 2
	}
	return 1
}

func writeFormat(in *isa.Instruction, f *wordtable.Field) (uint64, error) {
	if want := sourcesToConvert(in); len(in.Src) != want {
		return 0, fmt.Errorf("the word that converts %s to %s has %d sources, and this has %d", in.From.Name, in.To.Name, want, len(in.Src))
	}
	side, codes := formatOf(in, f)
	code, ok := codeOf(codes, (*side).Name)
	if !ok {
		return 0, fmt.Errorf("the format %s has no code", (*side).Name)
	}
	return code, nil
}

func readFormat(in *isa.Instruction, f *wordtable.Field, code uint64) bool {
	side, codes := formatOf(in, f)
	name, ok := valueOf(codes, code)
	if !ok {
		return false
	}
	*side = isa.ParseElementType(name)
	if f.Role == wordtable.ToField {
		in.Src = in.Src[:sourcesToConvert(in)]
	}
	return true
}

func writeSuffix(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	size := in.Src[0].Type.Size()
	if in.From != nil {
		size = in.From.Size()
	}
	code, _ := codeOf(widths, size)
	return code, nil
}

// readSuffix relies on a row having four suffixes, which run from 64 bits to 8.
func readSuffix(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	t := in.Op.Suffixes.List()[code]
	for i := range in.Src {
		in.Src[i].Type = t
	}
	if in.Op.Conversion != nil {
		in.From = t.Element()
	}
	return true
}

func resultCodes(in *isa.Instruction) []string {
	if in.Op.Conversion.ToFloat {
		return floatTypes[:len(widths)]
	}
	return integerTypes
}

func writeResult(in *isa.Instruction, _ *wordtable.Field) (uint64, error) {
	code, ok := codeOf(resultCodes(in), in.To.SourceType().String())
	if !ok {
		return 0, fmt.Errorf("the result type %s has no code", in.To.Name)
	}
	return code, nil
}

func readResult(in *isa.Instruction, _ *wordtable.Field, code uint64) bool {
	name, ok := valueOf(resultCodes(in), code)
	in.To = isa.ParseElementType(name)
	return ok
}
