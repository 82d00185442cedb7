package isa

import (
	"slices"

	"example.com/lxsh/machine/fault"
)

// Operand is a source register and how it is read.
type Operand struct {
	Reg
	Type     Type
	Reuse    bool
	Modifier Modifier
	Shift    uint8
}

// Dest is a destination register and the width, in bytes, written to it.
type Dest struct {
	Reg
	Size int
}

// OutOfBody is the Target of a branch whose label lies outside its body.
const OutOfBody = -1

// Instruction is one instruction, with every default filled in. An operand
// that it lacks has the File NoFile.
type Instruction struct {
	Op   *Op
	Src  []Operand // the sources outside any address, as written
	Imm  [2]int64  // the numbers, as written; an address's is in bytes
	Dest Dest

	Round    Rounding
	Sat      bool
	From, To *ElementType // of a conversion

	Base, Offset Operand
	Contiguous   bool   // the address has a bare lc0 term
	Local        bool   // by .local, or by a tile name as the base
	Ordering     string // an atomic's suffix, such as "aqrl"

	// Label is the label operand of a branch, of setret or of
	// addtpc %tpcrel_hi(label), and LabelAddr its address.
	Label     string
	LabelAddr uint64
	Target    int // where a branch goes: an index into the body, or OutOfBody

	Addr    uint64 // its TPC
	Line    int    // from 1 in the source
	Text    string // as written, without label or comment, blanks folded
	Implied bool   // the bstop that stands for running off the end

	// Script is the line that built the instruction, in a built kernel.
	Script fault.ScriptLine
	// Probes run in order each time the instruction is about to.
	Probes []Probe
}

// AppendSources appends every register that the instruction reads: Src, then
// the base and the offset.
func (in *Instruction) AppendSources(list []Operand) []Operand {
	list = append(list, in.Src...)
	if in.Base.File != NoFile {
		list = append(list, in.Base)
	}
	if in.Offset.File != NoFile {
		list = append(list, in.Offset)
	}
	return list
}

// AnySigned reports whether any source outside the address is a signed integer.
func (in *Instruction) AnySigned() bool {
	for i := range in.Src {
		if in.Src[i].Type.Signed() {
			return true
		}
	}
	return false
}

// ReducedType returns the type as which a reduction reads its lanes. Those
// that only gather bits never extend a sign.
func (in *Instruction) ReducedType() Type {
	if len(in.Src) == 0 {
		return UD
	}
	t := in.Src[0].Type
	if in.Op.Operation == or.name || in.Op.Operation == xor.name {
		return Unsigned(t.Size())
	}
	return t
}

// StoresScalars reports whether the instruction is a v. store, plain or atomic,
// of which no operand always differs by lane. Its word is that of its l. twin.
func (in *Instruction) StoresScalars() bool {
	op := in.Op
	if op.Form != Vector || op.Dest != NoDest || op.Class != Store && op.Class != Atomic || in.Contiguous {
		return false
	}
	return !slices.ContainsFunc(in.AppendSources(nil), func(o Operand) bool { return o.File.Vector() || o.Reg == Reg{File: LC} })
}
