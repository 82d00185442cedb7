package scalar

import (
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// The slots of [Registers.slots]. The GGPRs come first, under their own numbers,
// so slot 0 is the register zero and always holds 0.
const (
	slotT       = isa.GGPRCount          // t#1 to t#4
	slotU       = slotT + isa.QueueDepth // u#1 to u#4
	slotCount   = slotU + isa.QueueDepth
	slotDiscard = slotCount // as a destination: the result goes nowhere
)

// step is a decoded instruction.
type step struct {
	in    *isa.Instruction
	class isa.Class
	fn    isa.Element

	// src holds the arguments of fn: the sources, then the immediates, then zeros.
	src          [3]source
	base, offset source
	offsetShift  uint8

	// dest is a GGPR's number, slotT or slotU for a push, or slotDiscard.
	dest uint8
	// keep has a 1 for each bit that the destination holds.
	keep uint64
	// depthT and depthU are how far down the instruction reads each queue.
	depthT, depthU uint8

	float   bool // it reads the rounding mode and may set flags
	links   bool // it is a setret
	illegal bool // it raises whenever it runs
}

// source says how to get one operand: a slot, extended from its low bits, plus
// a constant. A register has the constant 0, and an immediate has slot 0.
type source struct {
	constant uint64
	slot     uint8
	// dropped is how many high bits the operand's type leaves out.
	dropped uint8
	signed  bool
}

func slotOf(r isa.Reg) uint8 {
	switch r.File {
	case isa.Global:
		return r.Index
	case isa.T:
		return slotT + max(r.Index, 1) - 1
	case isa.U:
		return slotU + max(r.Index, 1) - 1
	}
	return 0
}

func sourceOf(o isa.Operand) source {
	return source{slot: slotOf(o.Reg), dropped: uint8(64 - 8*o.Type.Size()), signed: o.Type.Signed()}
}

// decode prepares the instructions of a scalar block of one kind.
func decode(body *isa.Body, kind isa.BlockKind) []step {
	signature := legal.Signature{Kind: kind}
	steps := make([]step, len(body.Instructions))
	for i := range steps {
		in := &body.Instructions[i]
		steps[i] = step{in: in, class: in.Op.Class, fn: in.Op.Fn, illegal: signature.Instruction(in) != nil}
		if !steps[i].illegal {
			steps[i].decodeOperands()
		}
	}
	return steps
}

func (s *step) decodeOperands() {
	in := s.in
	s.float, s.links = in.Op.Float(), in.Op.Operation == "setret"
	for i := range s.src {
		immediate := i - len(in.Src)
		if immediate < 0 {
			s.src[i] = sourceOf(in.Src[i])
		} else if immediate < len(in.Imm) && in.Op.Addressing == isa.NoAddress {
			s.src[i] = source{constant: uint64(in.Imm[immediate])}
		}
	}

	s.base, s.offset = sourceOf(in.Base), source{constant: uint64(in.Imm[0])}
	if in.Offset.File != isa.NoFile {
		s.offset, s.offsetShift = sourceOf(in.Offset), in.Offset.Shift
	}

	s.dest, s.keep = slotOf(in.Dest.Reg), isa.Truncate(^uint64(0), in.Dest.Size)
	if s.dest == 0 {
		s.dest = slotDiscard
	}

	for _, o := range in.AppendSources(nil) {
		switch o.File {
		case isa.T:
			s.depthT = max(s.depthT, o.Index)
		case isa.U:
			s.depthU = max(s.depthU, o.Index)
		}
	}
}
