package isa

import (
	"slices"
	"strings"
)

// TileMove is what a TLOAD, TSTORE or TMOV has beyond other headers.
type TileMove struct {
	Layout Layout
	Type   DataType
	Pad    Pad
}

// Layout says which side of a tile move is column-major.
type Layout uint8

// The layouts, named source2destination: ND is row-major and DN column-major.
const (
	Norm Layout = iota
	DN2ND
	ND2DN
)

func (l Layout) String() string { return [...]string{"NORM", "DN2ND", "ND2DN"}[l] }

// Pad is what fills a tile outside the valid region.
type Pad uint8

// The pads.
const (
	PadNull Pad = iota // leaves it unwritten
	PadZero
	PadMax
	PadMin
)

func (p Pad) String() string { return [...]string{"Null", "Zero", "Max", "Min"}[p] }

// DataType is the element type of a tile move. It sets only the element's
// size and the pad values.
type DataType struct {
	Name    string
	Size    int
	numeric string // its name in conversions
}

var dataTypes = []DataType{
	{"FP64", 8, "fp64"}, {"S64", 8, "s64"}, {"U64", 8, "u64"},
	{"FP32", 4, "fp32"}, {"TF32", 4, "tf32"}, {"HF32", 4, "hf32"}, {"S32", 4, "s32"}, {"U32", 4, "u32"},
	{"FP16", 2, "fp16"}, {"BF16", 2, "bf16"}, {"S16", 2, "s16"}, {"U16", 2, "u16"},
	{"S8", 1, "s8"}, {"U8", 1, "u8"}, {"FP8", 1, "e4m3"}, {"E4M3", 1, "e4m3"}, {"E5M2", 1, "e5m2"}, {"E8M0", 1, "e8m0"}, {"HiF8", 1, "hif8"},
	{"S4x2", 1, "s4x2"}, {"U4x2", 1, "u4x2"}, {"E2M1x2", 1, "e2m1x2"}, {"E1M2x2", 1, "e1m2x2"}, {"HiF4x2", 1, "hif4x2"},
}

// DataTypes lists the element types of tile moves.
func DataTypes() []DataType { return slices.Clone(dataTypes) }

// ParseDataType finds a tile move's element type by its name, in any case.
// The compiler's INT32 and UINT32, and the like, mean S32 and U32.
func ParseDataType(name string) (DataType, bool) {
	name = strings.ToUpper(name)
	if bits, ok := strings.CutPrefix(name, "INT"); ok {
		name = "S" + bits
	} else if bits, ok := strings.CutPrefix(name, "UINT"); ok {
		name = "U" + bits
	}
	for _, t := range dataTypes {
		if strings.EqualFold(t.Name, name) {
			return t, true
		}
	}
	return DataType{}, false
}

// PadValue returns the bits of one padding element. A float format that has
// no infinity has no Max or Min.
func (t DataType) PadValue(p Pad) (bits uint64, ok bool) {
	if p != PadMax && p != PadMin {
		return 0, true
	}
	n := ParseNumeric(t.numeric)
	if n == nil {
		return 0, false
	}
	if n.Format != nil {
		return n.Format.Infinity(p == PadMin)
	}
	lo, element := limits(n.Bits, n.Signed)
	if p == PadMin {
		element = lo
	}
	for i := range n.Count {
		bits |= element & ones(n.Bits) << (i * n.Bits)
	}
	return bits, true
}
