// Package dtype names the element types of arrays and kernels.
//
// An element is a bit pattern in the low bits of a uint64, stored little-endian.
// A [Type] says what number the pattern stands for. Conversions into a type
// round once, to nearest even, and report a number that does not fit instead of
// wrapping, truncating or saturating it.
package dtype

import (
	"encoding/binary"

	"example.com/lxsh/machine/floats"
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

var types = [...]struct {
	name      string
	size      int
	signed    bool
	precision int
	format    *floats.Format
}{
	U8:   {name: "u8", size: 1},
	U16:  {name: "u16", size: 2},
	U32:  {name: "u32", size: 4},
	U64:  {name: "u64", size: 8},
	I8:   {name: "i8", size: 1, signed: true},
	I16:  {name: "i16", size: 2, signed: true},
	I32:  {name: "i32", size: 4, signed: true},
	I64:  {name: "i64", size: 8, signed: true},
	F16:  {name: "f16", size: 2, precision: 11, format: floats.FP16},
	BF16: {name: "bf16", size: 2, precision: 8, format: floats.BF16},
	F32:  {name: "f32", size: 4, precision: 24, format: floats.FP32},
	F64:  {name: "f64", size: 8, precision: 53, format: floats.FP64},
	E4M3: {name: "e4m3", size: 1, precision: 4, format: floats.E4M3},
	E5M2: {name: "e5m2", size: 1, precision: 3, format: floats.E5M2},
}

// All lists every type.
func All() []Type {
	all := make([]Type, 0, len(types)-1)
	for t := U8; int(t) < len(types); t++ {
		all = append(all, t)
	}
	return all
}

// String returns the name that scripts use, such as "f32".
func (t Type) String() string { return types[t].name }

// Size returns the bytes in one element.
func (t Type) Size() int { return types[t].size }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool { return types[t].signed }

// IsFloat reports whether t is a float type.
func (t Type) IsFloat() bool { return types[t].precision != 0 }

// Format returns the machine's format for a float type, else nil.
func (t Type) Format() *floats.Format { return types[t].format }

// Precision returns the bits in a float type's significand, the implicit one
// included, else 0.
func (t Type) Precision() int { return types[t].precision }

// Mask returns the bits that an element occupies.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - 8*t.Size()) }

// Limits returns the least and greatest values of an integer type.
func (t Type) Limits() (least int64, greatest uint64) {
	if t.Signed() {
		return ^int64(t.Mask() >> 1), t.Mask() >> 1
	}
	return 0, t.Mask()
}

// Load returns the element at the start of b.
func (t Type) Load(b []byte) uint64 {
	switch t.Size() {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// Store puts an element at the start of b.
func (t Type) Store(b []byte, bits uint64) {
	switch t.Size() {
	case 1:
		b[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(b, bits)
	}
}
