package vector

import (
	"math/bits"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Code is a body decoded for one signature. Nothing changes it, so engines
// may share one.
type Code struct {
	sig   legal.Signature
	body  *isa.Body
	steps []step

	globalStores bool
	usesSSRs     bool
	foldsFloats  bool // a float reduction writes a GGPR
	shuffles     int
}

// step is a decoded instruction.
type step struct {
	fast             fastPath
	vectors, scalars change

	src          [3]source // the sources, then the immediates, then zeros
	base, offset source
	shift        uint8 // of the offset

	// The destination: a queue for a vector, else a slot or an output GGPR.
	queue, slot uint8
	size        int
	keep        uint64 // the bits that it holds
	result      int    // or -1

	in      *isa.Instruction
	pc      int
	once    bool // runs on the scalar lane
	illegal bool // raises whenever it runs
	tuning
}

// Decode prepares a body to run under a signature.
func Decode(body *isa.Body, sig legal.Signature) *Code {
	c := &Code{sig: sig, body: body, steps: make([]step, len(body.Instructions))}
	for pc := range c.steps {
		s, in := &c.steps[pc], &body.Instructions[pc]
		*s = step{in: in, pc: pc, fast: declined, illegal: sig.Instruction(in) != nil}
		if s.illegal {
			continue
		}
		s.once = sig.Once(in)
		s.vectors, s.scalars = changesOf(in)
		c.decodeSources(s)
		c.decodeDest(s)
		c.note(s)
		c.tune(s)
	}
	return c
}

func (c *Code) decodeSources(s *step) {
	in := s.in
	register := func(o isa.Operand) source { return decodeSource(&c.sig, o.Reg, o.Type, in.Line) }
	for i := range s.src {
		switch k := i - len(in.Src); {
		case k < 0:
			s.src[i] = register(in.Src[i])
		case k < len(in.Imm) && in.Op.Addressing == isa.NoAddress:
			s.src[i] = constant(uint64(in.Imm[k]))
		default:
			s.src[i] = constant(0)
		}
	}
	switch {
	case in.Op.Class == isa.Reduce:
		s.src[0] = register(isa.Operand{Reg: in.Src[0].Reg, Type: in.ReducedType()})
	case in.Op.Class == isa.Branch && len(in.Src) == 0:
		s.src[0] = register(isa.Operand{Reg: isa.Reg{File: isa.P}})
	}
	s.base, s.offset = register(in.Base), constant(uint64(in.Imm[0]))
	if in.Offset.File != isa.NoFile {
		s.offset, s.shift = register(in.Offset), in.Offset.Shift
	}
}

func (c *Code) decodeDest(s *step) {
	d := s.in.Dest
	s.size, s.keep, s.result = d.Size, isa.Truncate(allLanes, d.Size), -1
	switch r := c.sig.Resolve(d.Reg); {
	case r.File.Vector():
		s.queue = uint8(r.File - isa.VT)
	case r.File == isa.RO:
		s.result = int(r.Index)
	case r.File == isa.Zero || r.File == isa.NoFile:
		s.slot = slotDiscard
	default:
		s.slot = slotOf(r)
	}
}

// note gathers what the engine must know of the body as a whole.
func (c *Code) note(s *step) {
	switch op := s.in.Op; op.Class {
	case isa.Store, isa.StoreBridge, isa.Atomic:
		c.globalStores = c.globalStores || !s.in.Local
	case isa.SystemGet, isa.SystemSet:
		c.usesSSRs = true
	case isa.Reduce:
		c.foldsFloats = c.foldsFloats || op.Float() && s.result >= 0
	}
}

// lowestLane returns the lane that speaks for a mask: its lowest, or lane 0.
func lowestLane(mask uint64) int { return bits.TrailingZeros64(mask) % isa.Lanes }
