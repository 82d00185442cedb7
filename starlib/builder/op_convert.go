package builder

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// conversion returns the node of a conversion, and the type of its result. The
// mnemonic alone says how the machine reads the bits, so the operands and the
// result must have the types that it names.
func (in Instruction) conversion(stem string, _ *isa.Op, operands []Value) (*node, valueType, error) {
	from, to, err := parseConversion(stem, in.example(operands))
	if err != nil {
		return nil, valueType{}, err
	}
	if len(operands) != 1 && len(operands) != 2 {
		return nil, valueType{}, fmt.Errorf("got %d operands, want 1, or 2 for a packed result", len(operands))
	}
	result := typeHolding(to)
	if in.Type != 0 && in.Type != result.elem {
		result = unpacked(in.Type)
	}
	if !result.holds(to) {
		return nil, result, fmt.Errorf("the result is %s, not %s%s", typeHolding(to), in.Type, in.suggestion(operands))
	}
	n := verbatim(stem, result.word())
	n.readAs = new(from.SourceType())
	for _, v := range operands {
		own := typeHolding(from)
		if v.typed() {
			own = v.valueType()
		}
		if !own.holds(from) {
			return nil, result, fmt.Errorf("it reads %s, but the operand is %s%s", typeHolding(from), own, in.suggestion(operands))
		}
		arg, err := v.asType(own)
		if err != nil {
			return nil, result, err
		}
		n.args = append(n.args, arg)
	}
	return n, result, nil
}

// typeHolding returns the type of a value that holds one side of a conversion. A
// format that has no dtype.Type is held in an unsigned integer.
func typeHolding(side *isa.ElementType) valueType {
	for _, t := range dtype.All() {
		if e := t.Element(); e.Format == side.Format && e.Signed == side.Signed && e.Bits == side.Bits {
			return valueType{t, side.Count}
		}
	}
	return unpacked(unsignedOfSize(side.Size()))
}

// holds reports whether a value of this type may stand for one side of a
// conversion. An unsigned word is welcome for packed elements, since arrays and
// tiles keep them so. The formats tf32 and hf32 are f32 with fewer bits.
func (t valueType) holds(side *isa.ElementType) bool {
	switch {
	case side.Packed() && t == unpacked(unsignedOfSize(side.Size())):
		return true
	case side.Format != nil && side.Bits == 32 && t == unpacked(dtype.F32):
		return true
	}
	return t == typeHolding(side)
}

// example returns the conversion that the operands and the result's type call
// for, or "" if they do not say.
func (in Instruction) example(operands []Value) string {
	if len(operands) != 1 || !operands[0].typed() || operands[0].Count() > 1 || in.Type == 0 {
		return ""
	}
	return "v." + conversionStem(operands[0].Type().Element(), in.Type.Element())
}

func (in Instruction) suggestion(operands []Value) string {
	if example := in.example(operands); example != "" {
		return fmt.Sprintf(": did you mean %s, which is .to(%s)?", example, in.Type)
	}
	return ": convert with .to, or mean the bits with .view"
}

// parseConversion finds the two types in a conversion's mnemonic. The 2 between
// them runs into their digits, so it tries each.
func parseConversion(stem, example string) (from, to *isa.ElementType, err error) {
	family, names, _ := strings.Cut(stem, ".")
	for i, c := range names {
		if c != '2' {
			continue
		}
		from, to = parseSide(names[:i]), parseSide(names[i+1:])
		if from == nil || to == nil {
			continue
		}
		right := conversionStem(from, to)
		spelt := isa.ParseElementType(names[:i]) != nil && isa.ParseElementType(names[i+1:]) != nil
		if !spelt || !strings.HasPrefix(right, family+".") {
			return nil, nil, fmt.Errorf("the conversion from %s to %s is v.%s", from.Name, to.Name, right)
		}
		return from, to, nil
	}
	var floats, integers []string
	for _, t := range isa.ElementTypes() {
		if t.Format != nil {
			floats = append(floats, t.Name)
		} else {
			integers = append(integers, t.Name)
		}
	}
	if example == "" {
		example = "v.fcvti.fp322s32"
	}
	return nil, nil, fmt.Errorf("a conversion names two types with a 2 between them, as in %s; the floats are %s, and the integers %s",
		example, strings.Join(floats, " "), strings.Join(integers, " "))
}

// parseSide finds a type by the machine's name for it, or else by a script's.
func parseSide(name string) *isa.ElementType {
	if t := isa.ParseElementType(name); t != nil {
		return t
	}
	elem, count, packed := strings.Cut(name, "x")
	for _, t := range dtype.All() {
		if t.String() != elem {
			continue
		}
		if packed {
			return isa.ParseElementType(t.Element().Name + "x" + count)
		}
		return t.Element()
	}
	return nil
}
