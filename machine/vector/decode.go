package vector

import (
	"math/bits"

	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/fastpath"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Code is a body decoded for one signature. Nothing changes it, so engines
// may share one.
type Code struct {
	sig   legal.Signature
	body  *isa.Body
	steps []step
	// batch is nil unless the body can run in batches.
	batch []batchStep

	// parallel says that the groups may run in any order.
	parallel bool
	// plain says that no fast path may be taken.
	plain bool

	// These say what some legal instruction of the body does. For the scatters,
	// see access.Block.
	reachesGlobal, globalStores   bool
	globalScatters, localScatters bool
	usesSSRs, prints              bool
	// accumulatesFloats says that a float reduction writes a GGPR.
	accumulatesFloats bool
	// shuffles is how many steps cache a permutation.
	shuffles int
}

// sourceCount is the number of arguments of an element function.
const sourceCount = 3

// noResult is the result of a step that writes no output GGPR.
const noResult = -1

// step is a decoded instruction.
type step struct {
	fast   fastPath
	queues queueUse

	// src has the sources, then the immediates, then zeros.
	src [sourceCount]source

	// A vector destination is in queue, an output GGPR in result, and any other
	// in slot. It has size bytes, which are the bits of destMask.
	queue, slot uint8
	result      int
	size        int
	destMask    uint64

	accessPlan
	fastPlan

	in *isa.Instruction
	// pc is the instruction's index in the body.
	pc int
	// once says that it runs on the scalar lane, whatever the mask.
	once bool
	// illegal says that it raises whenever it runs. Little else is then decoded.
	illegal bool
	jumps   bool

	// env is what the element function runs in, but for the rounding mode if
	// followsFRM says that CSTATE gives it.
	env        isa.Env
	followsFRM bool

	// A step with probes keeps its fast path in fastAfterProbes, and declines.
	probes          []probe
	fastAfterProbes fastPath
}

// accessPlan is the decoded address of a load, a store, a bridge or an atomic.
// Lane i's is base + offset<<shift + laneStride*lc0.
type accessPlan struct {
	base, offset source
	shift        uint8
	// laneStride is the access's size if it has a bare lc0 term, else 0.
	laneStride uint64
	// mayReachStack says that the bare lc0 term may turn out to be on the
	// stack, where it stands for the lane's index in its group.
	mayReachStack bool

	accessesMemory bool
	space          memory.Space
	accessKind     access.Kind
	accessSize     int
	addressing     access.Addressing
}

// allSources returns the step's sources, with those of its address.
func (s *step) allSources() [sourceCount + 2]*source {
	return [...]*source{&s.src[0], &s.src[1], &s.src[2], &s.base, &s.offset}
}

// Decode prepares a body to run under a signature.
func Decode(body *isa.Body, sig legal.Signature) *Code {
	c := &Code{sig: sig, body: body, steps: make([]step, len(body.Instructions)), parallel: sig.Kind.Parallel(), plain: fastpath.Off.Load()}
	for pc := range c.steps {
		s, in := &c.steps[pc], &body.Instructions[pc]
		*s = step{in: in, pc: pc, fast: decline, illegal: sig.Instruction(in) != nil}
		if !s.illegal {
			c.decodeLegal(s)
		}
		c.decodeProbes(s)
	}
	c.batch = c.planBatches()
	return c
}

func (c *Code) decodeLegal(s *step) {
	in := s.in
	s.once, s.jumps, s.queues = c.sig.Once(in), in.Op.Has(isa.Jumps), queueUseOf(in)
	const someOtherMode = 1 << isa.FRMShift
	s.env = in.Env(0)
	s.followsFRM = in.Env(someOtherMode).Mode != s.env.Mode
	c.decodeSources(s)
	c.decodeDest(s)
	if in.Op.Addressing != isa.NoAddress {
		c.decodeAccess(s)
	}
	c.summarize(s)
	if !c.plain {
		c.selectFastPath(s)
	}
}

func (c *Code) decodeOperand(o isa.Operand, line int) source {
	return decodeSource(&c.sig, o.Reg, o.Type, line)
}

func (c *Code) decodeSources(s *step) {
	in := s.in
	for i := range s.src {
		switch immediate := i - len(in.Src); {
		case immediate < 0:
			s.src[i] = c.decodeOperand(in.Src[i], in.Line)
		case immediate < len(in.Imm) && in.Op.Addressing == isa.NoAddress:
			s.src[i] = constant(uint64(in.Imm[immediate]))
		default:
			s.src[i] = constant(0)
		}
	}
	switch {
	case in.Op.Class == isa.Reduce:
		s.src[0] = c.decodeOperand(isa.Operand{Reg: in.Src[0].Reg, Type: in.ReducedType()}, in.Line)
	case in.Op.Class == isa.Branch && len(in.Src) == 0:
		s.src[0] = c.decodeOperand(isa.Operand{Reg: isa.Reg{File: isa.P}}, in.Line)
	}
}

func (c *Code) decodeDest(s *step) {
	d := s.in.Dest
	s.size, s.destMask, s.result = d.Size, isa.Truncate(allLanes, d.Size), noResult
	if s.in.Op.Class == isa.LoadBridge {
		s.destMask = allLanes // A handle is no number, so no width cuts it.
	}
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

func (c *Code) decodeAccess(s *step) {
	in := s.in
	s.accessesMemory, s.space, s.accessSize = true, memory.GlobalSpace, in.Op.Size
	if in.Local {
		s.space = memory.TileSpace
	}
	switch {
	case in.Op.Class == isa.Atomic:
		s.accessKind = access.Atomic
	case in.Op.Has(isa.Stores):
		s.accessKind = access.Write
	}
	s.base, s.offset = c.decodeOperand(in.Base, in.Line), constant(uint64(in.Imm[0]))
	if in.Offset.File != isa.NoFile {
		s.offset, s.shift = c.decodeOperand(in.Offset, in.Line), in.Offset.Shift
	}
	if in.Contiguous {
		s.laneStride, s.mayReachStack = uint64(in.Op.Size), in.Local && c.sig.Stack
	}
	if s.base.perLane || s.offset.perLane || in.Contiguous {
		s.addressing = access.PerLane
	}
}

// summarize gathers what the engine must know of the body as a whole.
func (c *Code) summarize(s *step) {
	in := s.in
	if in.Op.Has(isa.Loads|isa.Stores) && !in.Local {
		c.reachesGlobal = true
	}
	if s.accessKind != access.Read && !in.Local {
		c.globalStores = true
	}
	// The lanes of a bare lc0 term lie side by side, unless DR starts a new row among them.
	if s.accessKind == access.Write && s.addressing == access.PerLane && !s.once && (!in.Contiguous || c.sig.DR) {
		c.localScatters = c.localScatters || in.Local
		c.globalScatters = c.globalScatters || !in.Local
	}
	if in.Op.Has(isa.ReadsSSR | isa.WritesSSR) {
		c.usesSSRs = true
	}
	if in.Op.Class == isa.Reduce && in.Op.Float() && s.result != noResult {
		c.accumulatesFloats = true
	}
}

// lowestLane returns the lane that speaks for a mask: its lowest, or lane 0.
func lowestLane(mask uint64) int { return bits.TrailingZeros64(mask) & (isa.Lanes - 1) }
