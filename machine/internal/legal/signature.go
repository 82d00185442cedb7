// Package legal holds the rules that need no data: those of headers, those
// that an instruction breaks by its text under a given header, and those that
// follow from what the register queues hold. The engine asks as it runs, the
// static checker asks along every path, and so the two cannot disagree.
package legal

import (
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
)

// Signature is all that a body's legality depends on in its header. It can be
// a map key.
type Signature struct {
	Kind    isa.BlockKind
	DR, VS8 bool
	Stack   bool
	Tiles   [tilespace.Slots]bool

	// An argument that is a plain value has the GGPR zero.
	Args                  [isa.MaxInputGGPRs]isa.GGPR
	Results               [isa.MaxOutputGGPRs]isa.GGPR
	ArgCount, ResultCount uint8

	// Headless stands for a header that is not known: it binds whatever the
	// body names.
	Headless bool
}

// scalar reports whether the body is that of a scalar block.
func (s *Signature) scalar() bool { return s.Kind.Family() == isa.ScalarFamily }

// Resolve returns the ri or ro register that a GGPR's name means in a body.
// Any other register, and a GGPR that is not bound, is returned as it is.
func (s *Signature) Resolve(r isa.Reg) isa.Reg {
	if r.File != isa.Global || s.scalar() {
		return r
	}
	if i := slices.Index(s.Args[:s.ArgCount], isa.GGPR(r.Index)); i >= 0 {
		return isa.Reg{File: isa.RI, Index: uint8(i)}
	}
	if i := slices.Index(s.Results[:s.ResultCount], isa.GGPR(r.Index)); i >= 0 {
		return isa.Reg{File: isa.RO, Index: uint8(i)}
	}
	return r
}

// Bound reports whether the header gives a meaning to a GGPR, ri, ro or tile name.
func (s *Signature) Bound(r isa.Reg) bool {
	r = s.Resolve(r)
	switch {
	case s.Headless:
		return true
	case r.File == isa.Global:
		return s.scalar()
	case r.File == isa.RI:
		return r.Index < s.ArgCount
	case r.File == isa.RO:
		return r.Index < s.ResultCount
	case r.File == isa.Stack:
		return s.Stack
	case r.File.Tile():
		return s.Tiles[tilespace.SlotOf(r)]
	}
	return true
}

// PerLane reports whether a register can differ from lane to lane.
func (s *Signature) PerLane(r isa.Reg) bool {
	return r.File.Vector() || r.File == isa.LC && (r.Index == 0 || s.DR)
}

// HasPerLaneSource reports whether anything that an instruction reads can
// differ from lane to lane.
func (s *Signature) HasPerLaneSource(in *isa.Instruction) bool {
	return in.Contiguous || s.PerLane(in.Base.Reg) || s.PerLane(in.Offset.Reg) ||
		slices.ContainsFunc(in.Src, func(o isa.Operand) bool { return s.PerLane(o.Reg) })
}

// Once reports whether an instruction runs once, on the scalar lane, whatever
// the mask. Its destination decides, not its prefix.
func (s *Signature) Once(in *isa.Instruction) bool {
	switch {
	case in.Op.Has(isa.SpansLanes):
		return false
	case in.Op.Class == isa.Compare && in.Dest.File == isa.P:
		return false
	case in.Op.Has(isa.Stores) && in.Dest.File == isa.NoFile:
		return in.Op.Form != isa.Vector && !s.HasPerLaneSource(in)
	}
	return !in.Dest.File.Vector()
}
