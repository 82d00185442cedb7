package isa

import (
	"slices"
	"strings"
	"sync"
)

// Form is an instruction's encoding, which its prefix shows.
type Form uint8

// The forms.
const (
	Plain      Form = iota // 32 bits, no prefix
	Vector                 // 64 bits, v.
	Long                   // 64 bits, l.
	Compressed             // 16 bits, c.
	HalfLong               // 48 bits, hl.
)

// Bytes returns the length of the encoding.
func (f Form) Bytes() int {
	switch f {
	case Vector, Long:
		return 8
	case Compressed:
		return 2
	case HalfLong:
		return 6
	}
	return 4
}

// usualBlocks returns the blocks that allow an instruction of the form, unless
// its row says otherwise. A body holds only 32- and 64-bit forms, and a scalar
// block all but the 64-bit ones.
func (f Form) usualBlocks() KindSet {
	switch f {
	case Vector, Long:
		return vectorBlocks
	case Compressed, HalfLong:
		return scalarBlocks
	}
	return anyBody
}

var (
	vectorBlocks = VectorFamily.Kinds()
	scalarBlocks = ScalarFamily.Kinds()
	anyBody      = vectorBlocks | scalarBlocks
)

// ArgKind is the kind of one operand in an instruction's text.
type ArgKind uint8

// The kinds of operand. Sources go to [Instruction.Src] and numbers to
// [Instruction.Imm], each in the order written.
const (
	SourceArg    ArgKind = iota
	ImmediateArg         // a number
	SSRArg               // a number, or a system register's name
	LabelArg             // goes to Instruction.Target
	AddressArg           // in brackets, as Op.Addressing says
)

// Modifier changes a source after it is extended and before it is shifted.
type Modifier uint8

// The modifiers.
const (
	NoModifier Modifier = iota
	Neg
	Not
)

func (m Modifier) String() string { return nameOf(m, "", "neg", "not") }

// Arg describes one operand.
type Arg struct {
	Kind ArgKind
	Name string // as the syntax line shows it

	// A source may have one of Types, then Modifier, then a shift. Left out,
	// the type is fd if only floats are allowed and else ud, and the shift is
	// MinShift. A 32-bit form takes a type or the modifier, not both, and
	// there sd means ud.
	Types              TypeSet
	Modifier           Modifier
	MinShift, MaxShift uint8

	// A number lies in Min..Max and is a multiple of Step. If Shiftable, it
	// may also be such a number shifted left by up to 31.
	Min, Max, Step int64
	Shiftable      bool

	Optional bool
}

// Addressing is the shape of an address operand.
type Addressing uint8

// The address shapes. A 64-bit form may put a bare lc0 term after the base of
// the first two. Their offset, described by [Op.Offset], may be left out.
const (
	NoAddress       Addressing = iota
	RegisterOffset             // [base, offset<<n]
	ImmediateOffset            // [base, imm]
	BaseOnly                   // [base]
	AtSymbol                   // [symbol]: Base is zero, Imm[0] the symbol's value
)

// DestKind says which destinations assemble.
type DestKind uint8

// The kinds of destination.
const (
	NoDest     DestKind = iota
	AnyDest             // a vector queue, t, u, p, a GGPR or ro, at any width
	ScalarDest          // t, u, p, a GGPR or ro, at width d
	HandleDest          // t or u, at any width
	TDest               // t, at width d
)

// Conversion says between which families a conversion goes.
type Conversion struct{ FromFloat, ToFloat bool }

// Op is one row of the instruction table.
type Op struct {
	Name string // the mnemonic, in lower case
	// Operation names what Fn computes, whatever the form and whether the
	// right operand is a register: "add" for v.add, l.addi and c.add.
	Operation string
	Section   string // the heading that it stands under in the reference
	Doc       string
	Form      Form
	Class     Class
	// Blocks holds the kinds of block that allow the instruction.
	Blocks KindSet
	// Check says which operands raise bad-operand though they assemble.
	Check OperandCheck

	Args      []Arg
	Dest      DestKind
	Rounds    bool // takes rm
	Saturates bool // takes sat
	Fn        Element

	// Identity gives a reduction's result over no lanes.
	Identity func(Type) uint64
	// Conversion is set where the mnemonic goes on with ".<from>2<to>".
	Conversion *Conversion

	// Suffixes is set in the 32-bit float instructions, whose mnemonic gives the
	// type of the sources, as in fadd.fs or scvtf.sw2fs. It holds those allowed.
	Suffixes TypeSet
	// fixedRounding is the mode of an instruction that always rounds one way.
	fixedRounding Rounding
	// Packed is the row that stands in for this one when the sources are of
	// packed types. It is nil if they cannot be.
	Packed *Op
	packs  bool

	// The rest describes a memory access.
	Addressing Addressing
	Offset     Arg
	Size       int      // in bytes
	Signed     bool     // a load sign-extends
	Orderings  []string // the suffixes that an atomic takes
}

// Float reports whether the instruction computes with floats, and so reads
// the rounding mode and may set flags.
func (op *Op) Float() bool {
	if c := op.Conversion; c != nil {
		return c.FromFloat || c.ToFloat
	}
	return op.Check == OneFloatType || op.Class == Reduce && op.Args[0].Types == FloatTypes
}

// TakesLocal reports whether the mnemonic may end in .local.
func (op *Op) TakesLocal() bool {
	return op.Has(mayBeLocal) && op.Form.Bytes() == 8
}

// Base describes the base register of the instruction's address.
func (op *Op) Base() Arg {
	if op.Form.Bytes() == 8 {
		return source("base", IntegerTypes)
	}
	return source("base", wholeTypes)
}

type table struct {
	ops    []*Op
	byName map[string]*Op
}

var instructions = sync.OnceValue(func() table {
	vector := slices.Concat(integerOps(), floatOps(), crossLaneOps(), vectorMemoryOps())
	rows := slices.Concat(vector, longTwins(vector), scalarOps(), controlOps(), shortOps(), scalarFloatOps())
	t := table{byName: make(map[string]*Op, len(rows))}
	for i := range rows {
		op := &rows[i]
		op.Form = FormOf(op.Name)
		if op.Blocks == 0 {
			op.Blocks = op.Form.usualBlocks()
		}
		if op.packs {
			op.Packed = packedTwin(op)
		}
		t.ops = append(t.ops, op)
		t.byName[op.Name] = op
	}
	return t
})

// Ops lists the instruction table. The rows are shared: do not change them.
func Ops() []*Op { return slices.Clone(instructions().ops) }

// Lookup returns the row of a lower-case mnemonic, or nil. The name has no
// .local, ordering or conversion suffix.
func Lookup(name string) *Op { return instructions().byName[name] }

// ExcludedOp returns a row for an instruction that the architecture has and
// these blocks exclude, such as fence.i. It assembles, and raises when run.
func ExcludedOp(name string) *Op { return &Op{Name: name, Form: FormOf(name), Class: Excluded} }

// UndecodableOp returns the row of a word of 2, 4, 6 or 8 bytes that decodes to nothing.
func UndecodableOp(size int) *Op {
	forms := map[int]Form{2: Compressed, 4: Plain, 6: HalfLong, 8: Long}
	return &Op{Name: BadBlock.String(), Form: forms[size], Class: Undecodable}
}

// FormOf returns the form that a mnemonic's prefix shows, in either case.
func FormOf(name string) Form {
	prefix, _, dotted := strings.Cut(name, ".")
	if !dotted {
		return Plain
	}
	switch strings.ToLower(prefix) {
	case "v":
		return Vector
	case "l":
		return Long
	case "c":
		return Compressed
	case "hl":
		return HalfLong
	}
	return Plain
}
