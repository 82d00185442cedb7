package isa

import (
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/machine/floats"
)

// Type is the suffix that says how a source's bits are read.
type Type uint8

// The source types: unsigned, signed, then float. Those of 8 and 16 bits also
// have packed twins, which [Type.PackedBy] gives.
const (
	UD Type = iota
	UW
	UH
	UB
	SD
	SW
	SH
	SB
	FD
	FS
	FH
	FB
	BF
	FLB
)

// A Type has one of the types above in its low four bits. The next two hold
// log2 of the number of elements that are packed in a lane.
const (
	unpackedMask = 15
	countShift   = 4
)

var (
	typeNames   = [...]string{"ud", "uw", "uh", "ub", "sd", "sw", "sh", "sb", "fd", "fs", "fh", "fb", "bf", "flb"}
	typeSizes   = [16]uint8{8, 4, 2, 1, 8, 4, 2, 1, 8, 4, 2, 1, 2, 1}
	typeFormats = [1 << 8]*floats.Format{FD: floats.FP64, FS: floats.FP32, FH: floats.FP16, FB: floats.E4M3, BF: floats.BF16, FLB: floats.E5M2}
)

// ParseType finds a type by its lower-case suffix, such as "sw" or "bfx2".
func ParseType(name string) (Type, bool) {
	stem, count, packed := strings.Cut(name, "x")
	i := slices.Index(typeNames[:], stem)
	switch {
	case i < 0:
		return UD, false
	case !packed:
		return Type(i), true
	case count == "2":
		return Type(i).PackedBy(2)
	case count == "4":
		return Type(i).PackedBy(4)
	}
	return UD, false
}

// Unsigned returns the unsigned type of a size in bytes.
func Unsigned(size int) Type { return Type(slices.Index(typeSizes[:], uint8(size))) }

// PackedBy returns the type that has two or four elements of type t in a lane,
// if there is one. Taken whole, a packed type is an unsigned word: it has no
// sign and no float format. Its Unpacked type has those.
func (t Type) PackedBy(count int) (Type, bool) {
	if t.Count() > 1 || t.Size() > 2 || count != 2 && count != 4 {
		return UD, false
	}
	return t | Type(count/2)<<countShift, true
}

// Count returns the number of elements in a lane: 1, 2 or 4.
func (t Type) Count() int { return 1 << (t >> countShift) }

// Unpacked returns the type of one element.
func (t Type) Unpacked() Type { return t & unpackedMask }

func (t Type) String() string {
	if t.Count() > 1 {
		return t.Unpacked().String() + "x" + strconv.Itoa(t.Count())
	}
	return nameOf(t, typeNames[:]...)
}

// Size returns the type's width in bytes, which for a packed type is that of
// all its elements together.
func (t Type) Size() int { return int(typeSizes[t&unpackedMask]) << (t >> countShift) }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool { return t >= SD && t <= SB }

// Format returns a float type's format, or nil for an integer type.
func (t Type) Format() *floats.Format { return typeFormats[t] }

// Extend cuts v to the type's width and extends it to 64 bits: by its sign if
// the type is signed, else with zeros.
func (t Type) Extend(v uint64) uint64 {
	if t.Signed() {
		return SignExtend(v, 8*t.Size())
	}
	return Truncate(v, t.Size())
}

// Truncate keeps the low size bytes of v.
func Truncate(v uint64, size int) uint64 { return v & ones(8*size) }

// SignExtend extends the low n bits of v by the highest of them.
func SignExtend(v uint64, n int) uint64 {
	spare := uint(64-n) & 63
	return uint64(int64(v<<spare) >> spare)
}

// ones returns a word whose low n bits are set, for n in 1..64.
func ones(n int) uint64 { return ^uint64(0) >> (uint(64-n) & 63) }

// WidthName returns the destination suffix for a size in bytes: b, h, w or d.
func WidthName(size int) string { return Unsigned(size).String()[1:] }

// TypeSet is a set of source types.
type TypeSet uint16

// The families of types that operands accept.
const (
	IntegerTypes TypeSet = 1<<FD - 1
	AllTypes     TypeSet = 1<<(FLB+1) - 1
	FloatTypes           = AllTypes &^ IntegerTypes

	// ScalarFloatTypes are those that the instructions of an FP block compute in.
	ScalarFloatTypes TypeSet = 1<<FD | 1<<FS | 1<<FH | 1<<FB

	unsignedTypes TypeSet = 1<<SD - 1
	signedTypes           = IntegerTypes &^ unsignedTypes
	wholeTypes    TypeSet = 1<<UD | 1<<SD // all that a 32-bit form's plain source takes
	narrowTypes           = wholeTypes | 1<<UW | 1<<SW
)

// Has reports whether t is in the set. No set holds a packed type.
func (s TypeSet) Has(t Type) bool { return s&(1<<t) != 0 }

// List returns the types in the set.
func (s TypeSet) List() []Type {
	var list []Type
	for t := UD; t <= FLB; t++ {
		if s.Has(t) {
			list = append(list, t)
		}
	}
	return list
}

// Rounding is the rm operand of a float instruction.
type Rounding uint8

// The rounding operands, by their codes.
const (
	RNone Rounding = iota // follow CSTATE
	RNE
	RTZ
	RDN
	RUP
	RNA
	RTO
	RHB // named by the architecture but not defined, so illegal
)

var roundingNames = [...]string{"rnone", "rne", "rtz", "rdn", "rup", "rna", "rto", "rhb"}

// ParseRounding finds a rounding operand by its lower-case name.
func ParseRounding(name string) (Rounding, bool) {
	i := slices.Index(roundingNames[:], name)
	return Rounding(max(i, 0)), i >= 0
}

func (r Rounding) String() string { return nameOf(r, roundingNames[:]...) }

// Mode returns the way of rounding that r names. For RNone, which names none,
// that is to nearest even.
func (r Rounding) Mode() floats.Mode { return roundingModes[r&7] }

var roundingModes = [8]floats.Mode{RTZ: floats.TowardZero, RDN: floats.Down, RUP: floats.Up, RNA: floats.NearestAway, RTO: floats.ToOdd}
