// Package dtype names the element types of arrays and kernels.
//
// An element is a bit pattern in the low bits of a uint64, stored little-endian.
// A [Type] says what number the pattern stands for. Conversions into a type
// round once, to nearest even, and report a number that does not fit instead of
// wrapping, truncating or saturating it.
package dtype

import (
	"math"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// Type is an element type. The zero Type is no type.
type Type uint8

// The element types.
const (
	U8 Type = iota + 1
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F16
	BF16
	F32
	F64
	E4M3
	E5M2
)

// row is what a Type adds to the machine's element type: a name for scripts.
// The size and format are copied from it, since loops over arrays ask for them
// at every element.
type row struct {
	name      string
	element   *isa.ElementType
	size      int
	format    *floats.Format
	precision int
}

func newRow(name, machineName string) row {
	e := isa.ParseElementType(machineName)
	r := row{name: name, element: e, size: e.Size(), format: e.Format}
	if f := e.Format; f != nil {
		// The float after 1 lies 2^(1-precision) above it.
		next := f.Float64(f.FromFloat64(&floats.Env{}, 1) + 1)
		r.precision = 1 - math.Ilogb(next-1)
	}
	return r
}

var types = [...]row{
	{element: &isa.ElementType{}},
	U8:   newRow("u8", "u8"),
	U16:  newRow("u16", "u16"),
	U32:  newRow("u32", "u32"),
	U64:  newRow("u64", "u64"),
	I8:   newRow("i8", "s8"),
	I16:  newRow("i16", "s16"),
	I32:  newRow("i32", "s32"),
	I64:  newRow("i64", "s64"),
	F16:  newRow("f16", "fp16"),
	BF16: newRow("bf16", "bf16"),
	F32:  newRow("f32", "fp32"),
	F64:  newRow("f64", "fp64"),
	E4M3: newRow("e4m3", "e4m3"),
	E5M2: newRow("e5m2", "e5m2"),
}

// row returns the type's row. A number that is no type has that of the zero Type.
func (t Type) row() *row {
	if int(t) >= len(types) {
		return &types[0]
	}
	return &types[t]
}

// Of returns the Type of arrays that hold the machine's element type. There is
// none for packed types and the rarer float formats, whose arrays hold bits.
func Of(e *isa.ElementType) (t Type, ok bool) {
	for t := U8; int(t) < len(types); t++ {
		if types[t].element == e {
			return t, true
		}
	}
	return 0, false
}

// Element returns the machine's element type, which has the spellings for a
// header, a conversion and a source operand.
func (t Type) Element() *isa.ElementType { return t.row().element }

// All lists every type.
func All() []Type {
	all := make([]Type, 0, len(types)-1)
	for t := U8; int(t) < len(types); t++ {
		all = append(all, t)
	}
	return all
}

// String returns the name that scripts use, such as "f32".
func (t Type) String() string { return t.row().name }

// Size returns the bytes in one element.
func (t Type) Size() int { return t.row().size }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool { return t.row().element.Signed }

// IsFloat reports whether t is a float type.
func (t Type) IsFloat() bool { return t.row().format != nil }

// Format returns the machine's format for a float type, else nil.
func (t Type) Format() *floats.Format { return t.row().format }

// Precision returns the bits in a float type's significand, the implicit one
// included, else 0.
func (t Type) Precision() int { return t.row().precision }

// Mask returns the bits that an element occupies.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - 8*t.Size()) }

// Limits returns the least and greatest values of an integer type.
func (t Type) Limits() (least int64, greatest uint64) {
	if t.Signed() {
		return ^int64(t.Mask() >> 1), t.Mask() >> 1
	}
	return 0, t.Mask()
}

// Load returns the element at the start of b, which must hold one.
func (t Type) Load(b []byte) uint64 { return storage.Get(b, t.Size()) }

// Store puts an element at the start of b, which must have room for it.
func (t Type) Store(b []byte, bits uint64) { storage.Put(b, t.Size(), bits) }
