// Package wordtable says how each instruction, and each line of a header, lies
// in a word of machine code. The encoder, the decoder and help all read it.
package wordtable

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/lxsh/machine/isa"
)

// Encoding says how an instruction, or one line of a split header, lies in a
// word of machine code. The same record serves for writing and for reading.
//
// A word is stored little-endian, and its bits are numbered from 0 at the
// bottom of its first byte.
type Encoding struct {
	// Name is an instruction's mnemonic, or the start of a header's line up to
	// its first operand that has a field: "v.add", "B.IOT", "BSTART.FP COND".
	Name string
	// Size is the length of the word in bytes.
	Size int
	// Fixed is the word with every field at zero. All bits outside the fields
	// must be as they are here.
	Fixed  uint64
	Fields []Field
	// Confirmed says that a program built by the architecture's own compiler
	// holds such a word. Other encodings rest on published tables alone.
	Confirmed bool

	// Op is the instruction's row. It is nil for a line of a header.
	Op *isa.Op
	// Opens says that the word starts a block, of this Kind and with this Flow.
	Opens bool
	Kind  isa.BlockKind
	Flow  isa.Flow
}

// Field is a part of a word that holds one value.
type Field struct {
	Name string
	Role FieldRole
	// Index says which operand the field belongs to, where the role has several.
	Index int
	// Bits lists the places of the field's bits, its lowest bits first. A field
	// with none stands for an operand that the word implies.
	Bits []BitRange

	// A number is stored as (number - Bias) / Step, in two's complement if Signed.
	Signed     bool
	Step, Bias int64
}

// BitRange is the bits of a word from High down to Low, both included.
type BitRange struct{ High, Low int }

// Width returns the number of bits in the range.
func (r BitRange) Width() int { return r.High - r.Low + 1 }

// ones returns a word with as many low bits set as the range has bits.
func (r BitRange) ones() uint64 { return ^uint64(0) >> (64 - r.Width()) }

// FieldRole says what a field holds.
type FieldRole uint8

// The roles of an instruction's fields. For those that belong to a source, the
// field's Index is a place in [isa.Instruction.Src], BaseIndex or OffsetIndex.
const (
	ShortSourceField   FieldRole = iota // a GGPR, or a place in t or u
	LongSourceField                     // any register of a body, and its type
	NewestTField                        // t#1, implied
	ExtensionField                      // a source's .sw, .uw, .neg or .not
	ModifierField                       // a source's .neg or .not
	ShiftField                          // how far a source is shifted left
	ShortDestField                      // a GGPR, t or u
	LongDestField                       // any destination of a body, and its width
	PushTField                          // ->t, implied
	LinkField                           // ->ra, implied
	NumberField                         // Instruction.Imm[Index]
	ShiftedNumberField                  // 12 bits of a number, then 5 bits that say how far to shift it left
	DistanceField                       // from the word's own address to the one that it names
	ContiguousField                     // the address has a bare lc0 term
	LocalField                          // the address is in tile space
	OrderingField                       // an atomic's ordering
	RoundingField
	SatField
	PackingField // log2 of the elements in each lane
	FromField    // the format that a conversion reads
	ToField      // the format that it writes
	SuffixField  // the width of the sources in a 32-bit float instruction
	ResultField  // the type that a 32-bit conversion writes

	// The roles of the fields in a header's lines. DistanceField is one too.

	GGPRField       // the line's GGPR number Index
	ConstantField   // a bound, a frame's size, or the amount to prefetch
	BoundField      // which of LB0 to LB2 is set
	QueueSetField   // VS8 or VS16
	ElementField    // an element type, or none
	LayoutField     // NORM, or a pair of orders
	CanonField      // .canon
	PadField        // Zero, Max, Min or Null
	TileCountField  // how many of a B.IOT's two inputs are absent
	TileInputField  // input number Index: its queue, depth and .reuse
	TileOutputField // the output's queue, or none
	TileSizeField   // the output's size
	FlagField       // a word that is there or not, which the field's Name gives
	DependencyField // the k of D#k, or 0
	LikelihoodField // how likely a hint says that the branch is
	HeatField       // how often a hint says that the block runs
)

// The Index of a field that belongs to a part of an address.
const (
	BaseIndex   = -1
	OffsetIndex = -2
)

// Width returns the number of bits in the field.
func (f *Field) Width() int {
	width := 0
	for _, r := range f.Bits {
		width += r.Width()
	}
	return width
}

// Extract returns the bits of the field in a word.
func (f *Field) Extract(word uint64) uint64 {
	var code uint64
	at := 0
	for _, r := range f.Bits {
		code |= word >> r.Low & r.ones() << at
		at += r.Width()
	}
	return code
}

// Place returns the word whose field holds the low bits of code, and whose
// other bits are zero.
func (f *Field) Place(code uint64) uint64 {
	var word uint64
	for _, r := range f.Bits {
		word |= code & r.ones() << r.Low
		code >>= r.Width()
	}
	return word
}

// String gives the field's name and bits, its highest bits first: "imm 11:7 31:25".
func (f *Field) String() string {
	text := f.Name
	for _, r := range slices.Backward(f.Bits) {
		text += fmt.Sprintf(" %d", r.High)
		if r.Low != r.High {
			text += fmt.Sprintf(":%d", r.Low)
		}
	}
	return text
}

// Mask returns the bits of the word that lie outside all fields.
func (e *Encoding) Mask() uint64 {
	mask := BitRange{High: 8*e.Size - 1}.ones()
	for i := range e.Fields {
		mask &^= e.Fields[i].Place(^uint64(0))
	}
	return mask
}

// String gives the fixed bits and then the fields:
//
//	0x00000015 with a 19:15, imm 31:20, dst 11:7
func (e *Encoding) String() string {
	var fields []string
	for i := range e.Fields {
		if f := &e.Fields[i]; f.Width() > 0 {
			fields = append(fields, f.String())
		}
	}
	text := fmt.Sprintf("0x%0*x", 2*e.Size, e.Fixed)
	if fields == nil {
		return text
	}
	return text + " with " + strings.Join(fields, ", ")
}

// Of returns an instruction's encoding, or nil if no source gives one.
// It is shared: do not change it.
func Of(op *isa.Op) *Encoding { return encodings().byName[op.Name] }

// All lists the encodings of all instructions, in the order of their
// table, and then those of the lines of headers. They are shared.
func All() []*Encoding { return slices.Clone(encodings().all) }

type encodingTable struct {
	all    []*Encoding
	byName map[string]*Encoding // of the instructions
}

var encodings = sync.OnceValue(func() encodingTable {
	words := wordTable{}
	words.addLongForms()
	words.addPlainForms()
	words.addShortForms()
	t := encodingTable{byName: map[string]*Encoding{}}
	for _, op := range isa.Ops() {
		if e := words.encodingOf(op); e != nil {
			t.all = append(t.all, e)
			t.byName[op.Name] = e
		}
	}
	t.all = append(t.all, headerEncodings()...)
	markConfirmed(t.all)
	return t
})
