package vector

import (
	"unsafe"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// This file runs the arithmetic that is not common enough for a fast path of
// its own: conversions, 8-bit floats, bit fields, sat and packed types. Each
// such instruction gets an elementLoop. One driver fetches the sources, picks
// the loop for the rounding mode, runs it once for each element of a packed
// lane, and pushes the result.

// elementLoop computes 64 elements from sources that have their types' sizes.
// Its mask, its flags and its declining are those of a [simd.FloatLoop].
type elementLoop func(work *loopScratch, dst, a, b, c simd.Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool)

// loopScratch is room for the steps of an elementLoop.
type loopScratch struct {
	sources [sourceCount][isa.Lanes]uint64
	result  [isa.Lanes]uint64
	simd    simd.Scratch
	env     isa.Env
}

// loopPlan is how an instruction runs through an elementLoop.
type loopPlan struct {
	// loops has one loop, or one for each mode of CSTATE if the step follows that.
	loops []elementLoop
	// count is how many times the loop runs. Each run takes the next 64 elements
	// of every source, and gives elements of resultSize bytes.
	count, resultSize int
}

// loopMaker returns the loop for an instruction in an environment, and the size
// of its results. It returns nil if it has none.
type loopMaker func(in *isa.Instruction, env floats.Env) (loop elementLoop, resultSize int)

// loopMakers are tried in order, the quickest first.
var loopMakers = []loopMaker{floatArithmeticLoop, conversionLoop, integerLoop, bitFieldLoop, lookupLoop, saturatingLoop, widenedLoop}

// selectLoop returns the best path for a step that has none of its own.
func selectLoop(s *step) fastPath {
	if !s.in.Dest.File.Vector() {
		return decline
	}
	one, count := oneElement(s.in)
	s.loopPlan = planLoops(s, one, count)
	if s.loopPlan == nil && count > 1 {
		// A table may still serve the whole of a narrow packed lane.
		s.loopPlan = planLoops(s, s.in, 1)
	}
	if s.loopPlan == nil {
		return fastElements
	}
	return fastLoop
}

// oneElement returns the instruction that does to one element what in does to
// each of count. For an instruction that is not packed, that is in itself.
func oneElement(in *isa.Instruction) (one *isa.Instruction, count int) {
	if !in.Packed() {
		return in, 1
	}
	one = &isa.Instruction{Op: isa.Lookup(in.Op.Name), Sat: in.Sat, Round: in.Round}
	for _, o := range in.Src {
		o.Type = o.Type.Unpacked()
		one.Src, one.Dest.Size = append(one.Src, o), o.Type.Size()
	}
	if !hasOneSize(one) {
		return in, 1
	}
	return one, in.Src[0].Type.Count()
}

// hasOneSize reports whether all of an instruction's sources are as wide as its destination.
func hasOneSize(in *isa.Instruction) bool {
	for _, o := range in.Src {
		if o.Type.Size() != in.Dest.Size {
			return false
		}
	}
	return true
}

func planLoops(s *step, in *isa.Instruction, count int) *loopPlan {
	modes := []floats.Mode{s.env.Mode}
	if s.followsFRM && s.in.Op.Float() {
		modes = []floats.Mode{floats.NearestEven, floats.TowardZero, floats.Down, floats.Up}
	}
	plan := &loopPlan{loops: make([]elementLoop, len(modes)), count: count}
	for i, mode := range modes {
		for _, maker := range loopMakers {
			loop, size := maker(in, floats.Env{Mode: mode, Sat: in.Sat})
			if loop != nil && (i == 0 || size == plan.resultSize) {
				plan.loops[i], plan.resultSize = loop, size
				break
			}
		}
	}
	if plan.loops[0] == nil {
		return nil
	}
	return plan
}

func fastLoop(e *Engine, s *step) bool {
	plan, p := s.loopPlan, e.P()
	loop := plan.loops[0]
	if len(plan.loops) > 1 && !e.system.nearest {
		loop = plan.loops[isa.DynamicMode(e.system.cstate())]
	}
	if loop == nil {
		return fastElements(e, s)
	}
	var sources [sourceCount]simd.Ptr
	for k := range s.in.Src {
		sources[k] = e.packed(&s.src[k], int(s.src[k].size), k)
	}
	size := plan.count * plan.resultSize
	dst := e.workBuffer(s, size)
	var raised floats.Flags
	for part := range plan.count {
		flags, ok := loop(&e.loopScratch, partOf(dst, part, plan.resultSize), sources[0], sources[1], sources[2], elementMask(p, part, plan.count), e.system.known)
		if !ok {
			return fastElements(e, s)
		}
		raised |= flags
		for k := 0; part+1 < plan.count && k < len(s.in.Src); k++ {
			sources[k] = partOf(sources[k], 1, int(s.src[k].size)/plan.count)
		}
	}
	if e.traps(raised) {
		return false
	}
	e.setFlags(raised)
	e.pushResized(s, dst, size, false, allLanes)
	return true
}

// partOf returns some 64 elements of a register whose lanes hold several, each of size bytes.
func partOf(register simd.Ptr, part, size int) simd.Ptr {
	return unsafe.Add(register, part*isa.Lanes*size)
}

// elementMask returns which of the 64 elements in one part of a register are
// active, where each lane has count elements.
func elementMask(p uint64, part, count int) (mask uint64) {
	if count == 1 || p == allLanes {
		return p
	}
	lanesInPart := isa.Lanes / count
	for lane := range lanemask.Lanes(p >> (part * lanesInPart) & LaneMask(lanesInPart)) {
		mask |= LaneMask(count) << (lane * count)
	}
	return mask
}
