package isa

import (
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/machine/floats"
)

// ElementType is the type of a tile's elements, or of one side of a
// conversion: Count values of Bits bits each, with value 0 lowest. There is
// one of each, so compare pointers, and change none.
type ElementType struct {
	// Name is the spelling in a conversion's mnemonic, such as "bf16x2".
	Name string
	// HeaderName is the spelling in a header, such as "E2M1x2". It is empty for
	// a type that only conversions take.
	HeaderName string
	// Format is nil for integers.
	Format *floats.Format
	Signed bool
	Bits   int
	Count  int
}

var elementTypes = slices.Concat(
	floatType(floats.FP64, "FP64", 1),
	floatType(floats.FP32, "FP32", 1),
	floatType(floats.TF32, "TF32", 1),
	floatType(floats.HF32, "HF32", 1),
	floatType(floats.FP16, "FP16", 1, 2),
	floatType(floats.BF16, "BF16", 1, 2),
	floatType(floats.E4M3, "E4M3", 1, 2, 4),
	floatType(floats.E5M2, "E5M2", 1, 2, 4),
	floatType(floats.E3M2, "E3M2", 1),
	floatType(floats.E2M3, "E2M3", 1),
	floatType(floats.E2M1, "E2M1x2", 2),
	floatType(floats.E1M2, "E1M2x2", 2),
	floatType(floats.HiF4, "HiF4x2", 2),
	floatType(floats.E8M0, "E8M0", 1),
	floatType(floats.E6M2, "", 1, 2),
	floatType(floats.HiF8, "HiF8", 1),
	integerType("u", 64, "U64", 1),
	integerType("u", 32, "U32", 1),
	integerType("u", 16, "U16", 1, 2),
	integerType("u", 8, "U8", 1, 4),
	integerType("u", 4, "U4x2", 2),
	integerType("s", 64, "S64", 1),
	integerType("s", 32, "S32", 1),
	integerType("s", 16, "S16", 1, 2),
	integerType("s", 8, "S8", 1, 4),
	integerType("s", 4, "S4x2", 2),
)

func floatType(f *floats.Format, headerName string, counts ...int) []*ElementType {
	return packings(ElementType{Name: f.Name, Format: f, Bits: f.Bits}, headerName, counts)
}

func integerType(sign string, bits int, headerName string, counts ...int) []*ElementType {
	return packings(ElementType{Name: sign + strconv.Itoa(bits), Signed: sign == "s", Bits: bits}, headerName, counts)
}

// packings returns a type for each count of values. Headers take only the first.
func packings(value ElementType, headerName string, counts []int) []*ElementType {
	var types []*ElementType
	for _, count := range counts {
		packed := value
		packed.Count = count
		if count > 1 {
			packed.Name += "x" + strconv.Itoa(count)
		}
		types = append(types, &packed)
	}
	types[0].HeaderName = headerName
	return types
}

// ElementTypes lists what a conversion can name.
func ElementTypes() []*ElementType { return slices.Clone(elementTypes) }

// HeaderTypes lists what a header can name.
func HeaderTypes() []*ElementType {
	return slices.DeleteFunc(ElementTypes(), func(t *ElementType) bool { return t.HeaderName == "" })
}

// elementTypeByName has every spelling of every type, in lower case.
var elementTypeByName = func() map[string]*ElementType {
	byName := map[string]*ElementType{}
	for _, t := range elementTypes {
		byName[t.Name] = t
		if t.Format == nil && t.Count == 1 {
			compilerName := "uint"
			if t.Signed {
				compilerName = "int"
			}
			byName[compilerName+strconv.Itoa(t.Bits)] = t
		}
	}
	for _, suffix := range AllTypes.List() {
		byName[suffix.String()] = suffix.Element()
	}
	byName["fp8"] = byName["e4m3"]
	return byName
}()

// ParseElementType finds a type by its name, in any case, or returns nil. A
// source's suffix such as "fs" names its type too. The compiler's INT32 and
// UINT32, and the like, mean S32 and U32, and FP8 means E4M3.
func ParseElementType(name string) *ElementType { return elementTypeByName[strings.ToLower(name)] }

// Element returns the type of each element that a source of type t holds,
// or nil if t is no type.
func (t Type) Element() *ElementType {
	t = t.Unpacked()
	if t > FLB {
		return nil
	}
	return elementTypes[slices.IndexFunc(elementTypes, func(e *ElementType) bool {
		return e.Count == 1 && e.Format == t.Format() && e.Signed == t.Signed() && e.Size() == t.Size()
	})]
}

// String returns the type's name as a header spells it, if one can.
func (t *ElementType) String() string {
	if t.HeaderName != "" {
		return t.HeaderName
	}
	return t.Name
}

// Size returns the bytes in one element. A packed element counts as one.
func (t *ElementType) Size() int { return t.Bits * t.Count / 8 }

// Packed reports whether an element holds several values.
func (t *ElementType) Packed() bool { return t.Count > 1 }

// SourceType returns the suffix with which a register that holds the type is
// read: its own if it has one, else the first of its family and width.
func (t *ElementType) SourceType() Type {
	family := IntegerTypes
	if t.Format != nil {
		family = FloatTypes
	}
	fits := slices.DeleteFunc(family.List(), func(s Type) bool { return s.Size() != t.Size() || s.Signed() != t.Signed })
	own := slices.IndexFunc(fits, func(s Type) bool { return s.Element() == t })
	return fits[max(own, 0)]
}

// PadValue returns the bits of one padding element. A float format that has
// no infinity has no Max or Min.
func (t *ElementType) PadValue(p Pad) (bits uint64, ok bool) {
	if p != PadMax && p != PadMin {
		return 0, true
	}
	if t.Format != nil {
		return t.Format.Infinity(p == PadMin)
	}
	least, value := limits(t.Bits, t.Signed)
	if p == PadMin {
		value = least
	}
	for i := range t.Count {
		bits |= value & ones(t.Bits) << (i * t.Bits)
	}
	return bits, true
}
