package wordtable

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// This file holds the vocabulary in which long.go, plain.go and header.go describe
// families of instructions. A family says only where its fields lie. What they
// are called, whether a number is signed or scaled, and whether a source takes
// a shift all follow from the instruction's row, so the two cannot disagree.

// wordTable holds the fixed bits and the fields of each mnemonic.
type wordTable map[string]Encoding

// family adds mnemonics that share their fields. The first has the fixed bits
// given, each next one has step more, and "-" skips a code.
func (t wordTable) family(names string, fixed, step uint64, fields ...Field) {
	for i, name := range strings.Fields(names) {
		if name != "-" {
			t[name] = Encoding{Fixed: fixed + uint64(i)*step, Fields: fields}
		}
	}
}

// each puts a prefix and a suffix on every name of a family.
func each(prefix, names, suffix string) string {
	list := strings.Fields(names)
	for i, name := range list {
		if name != "-" {
			list[i] = prefix + name + suffix
		}
	}
	return strings.Join(list, " ")
}

// fieldIn returns a field from pairs of a high and a low bit, lowest part first.
func fieldIn(role FieldRole, name string, edges ...int) Field {
	f := Field{Name: name, Role: role, Step: 1}
	for pair := range slices.Chunk(edges, 2) {
		f.Bits = append(f.Bits, BitRange{pair[0], pair[1]})
	}
	return f
}

// of says which operand a field belongs to.
func (f Field) of(index int) Field {
	f.Index = index
	return f
}

// storing says how a number is stored, where its row does not.
func (f Field) storing(signed bool, step, bias int64) Field {
	f.Signed, f.Step, f.Bias = signed, step, bias
	return f
}

// movedUp returns the field that lies some bits higher in the word.
func (f Field) movedUp(bits int) Field {
	f.Bits = slices.Clone(f.Bits)
	for i := range f.Bits {
		f.Bits[i].High += bits
		f.Bits[i].Low += bits
	}
	return f
}

func numberIn(edges ...int) Field { return fieldIn(NumberField, "", edges...) }

// branchIn returns a signed distance in units of 2 bytes, the length of the
// shortest instruction.
func branchIn(edges ...int) Field {
	return fieldIn(DistanceField, "label", edges...).storing(true, 2, 0)
}

// encodingOf joins a row to its family. An l. form has the word of its v. twin.
func (t wordTable) encodingOf(op *isa.Op) *Encoding {
	word, ok := t[op.Name]
	if !ok && op.Form == isa.Long {
		word, ok = t["v."+strings.TrimPrefix(op.Name, "l.")]
	}
	if !ok {
		return nil
	}
	e := &Encoding{Name: op.Name, Size: op.Form.Bytes(), Fixed: word.Fixed, Op: op}
	for _, f := range word.Fields {
		if fitted, used := fit(op, f); used {
			e.Fields = append(e.Fields, fitted)
		}
	}
	return e
}

// fit completes a family's field from the row, and reports whether the row has
// any use for it. The bits of a field that it has no use for stay zero.
func fit(op *isa.Op, f Field) (fitted Field, used bool) {
	switch f.Role {
	case ShortSourceField, LongSourceField, NewestTField:
		arg, ok := SourceArg(op, f.Index)
		f.Name = arg.Name
		return f, ok
	case ExtensionField, ModifierField:
		arg, _ := SourceArg(op, f.Index)
		f.Name = arg.Name + ".mod"
		return f, arg.Modifier != isa.NoModifier || f.Role == ExtensionField && arg.Types.Has(isa.SW)
	case ShiftField:
		arg, _ := SourceArg(op, f.Index)
		f.Name, f.Bias = arg.Name+".shift", int64(arg.MinShift)
		return f, arg.MaxShift > arg.MinShift
	case NumberField, ShiftedNumberField:
		arg := NumberArg(op, f.Index)
		f.Name, f.Signed, f.Step = arg.Name, arg.Min < 0, arg.Step
		return f, true
	case ShortDestField, LongDestField:
		return f, op.Dest != isa.NoDest
	case RoundingField:
		return f, op.Rounds
	case SatField:
		return f, op.Saturates
	case PackingField:
		return f, op.Packed != nil
	}
	return f, true
}

// SourceArg describes the source that a field's Index names, if there is one.
func SourceArg(op *isa.Op, index int) (arg isa.Arg, ok bool) {
	switch index {
	case BaseIndex:
		return op.Base(), true
	case OffsetIndex:
		return op.Offset, true
	}
	for _, arg := range op.Args {
		if arg.Kind != isa.SourceArg {
			continue
		}
		if index == 0 {
			return arg, true
		}
		index--
	}
	return isa.Arg{}, false
}

// NumberArg describes the number that goes to a place in [isa.Instruction.Imm].
func NumberArg(op *isa.Op, index int) isa.Arg {
	for _, arg := range op.Args {
		if arg.Kind != isa.ImmediateArg && arg.Kind != isa.SSRArg {
			continue
		}
		if index == 0 {
			return arg
		}
		index--
	}
	return op.Offset
}

// Names that families of several lengths share, in the order of their codes.
const (
	arithmeticNames = "add sub and or xor srl sra sll"
	conditionNames  = "eq ne and or lt ge ltu geu"
	bitFieldNames   = "bxs bxu bic bis ctz clz bcnt"
	floatNames      = "fadd fsub fmul fdiv fmadd fmsub fnmadd fnmsub"
	loadNames       = "lb lh lw ld lbu lhu lwu"
	wideLoadNames   = "- lh lw ld - lhu lwu"
	storeNames      = "sb sh sw sd"
	wideStoreNames  = "- sh sw sd"
)
