package vector

import (
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file decides whether a body can run in batches; batch.go runs them.

// maxBatchedSteps bounds the room that a batch needs for its values.
const maxBatchedSteps = 64

// batchAction says what a step does in a batch.
type batchAction uint8

const (
	computeScalar batchAction = iota
	computeRows
	loadRows
	storeRows
	sumRows
)

// batchStep is a step of a body that can run in batches.
type batchStep struct {
	*step
	action batchAction
	// inputs has the step's sources, or for a store bridge its load.
	inputs []batchInput
	loop   elementLoop
}

// batchInput is a source, whose lanes are needed at a size.
type batchInput struct {
	// producer is the step that made a vector source, or scalarInput.
	producer, size int
}

const scalarInput = -1

// planBatches returns the steps before the first bstop, or nil unless each of
// them can run for many groups at once.
func (c *Code) planBatches() []batchStep {
	if c.plain || !c.parallel || c.sig.DR || c.sig.Stack {
		return nil
	}
	var planner batchPlanner
	// With no branch, every group finds the queues alike, so one look serves all.
	var queues occupancy
	for i := range c.steps[:min(len(c.steps), maxBatchedSteps)] {
		s := &c.steps[i]
		if s.illegal || len(s.probes) > 0 || !queues.allows(&s.queues) {
			return nil
		}
		if s.in.Op.Class == isa.Stop {
			return planner.steps
		}
		added := planner.add(s)
		if !added {
			return nil
		}
		queues = queues.after(&s.queues)
	}
	return nil
}

type batchPlanner struct {
	steps []batchStep
	// pushed lists, for each vector queue, the steps that have pushed to it.
	pushed [counterQueue][]int
}

// add appends a step to the plan, and reports whether it can run in batches.
func (p *batchPlanner) add(s *step) bool {
	b, ok := p.describe(s)
	p.steps = append(p.steps, b)
	if s.in.Dest.File.Vector() {
		p.pushed[s.queue] = append(p.pushed[s.queue], s.pc)
	}
	return ok
}

func (p *batchPlanner) describe(s *step) (b batchStep, ok bool) {
	in, class := s.in, s.in.Op.Class
	b.step = s
	// A bridge that is completed at once can be exposed to no other access.
	followsLoadBridge := s.pc > 0 && p.steps[s.pc-1].in.Op.Class == isa.LoadBridge
	if followsLoadBridge != (class == isa.StoreBridge) {
		return b, false
	}
	switch {
	case s.once:
		b.action = computeScalar
		scalarSources := !s.src[0].perLane && !s.src[1].perLane && !s.src[2].perLane
		return b, (class == isa.Compute || class == isa.Move) && !in.Op.Float() && !in.Packed() && scalarSources && in.Dest.File.Scalar()
	case class == isa.Load, class == isa.LoadBridge:
		b.action = loadRows
		return b, in.Contiguous && (class == isa.LoadBridge || s.size == s.accessSize)
	case class == isa.Store:
		b.action = storeRows
		b.inputs, ok = p.inputs(s, s.accessSize)
		return b, ok && s.src[0].perLane && in.Contiguous && s.space == memory.TileSpace
	case class == isa.StoreBridge:
		b.action, b.inputs = storeRows, []batchInput{{s.pc - 1, s.accessSize}}
		return b, p.steps[s.pc-1].accessSize == s.accessSize && in.Contiguous && s.space == memory.TileSpace
	case class == isa.Reduce:
		b.action = sumRows
		b.inputs, ok = p.inputs(s, int(s.src[0].size))
		return b, ok && s.src[0].perLane && in.Op.Operation == "add" && s.result != noResult
	case class == isa.Compute && in.Dest.File.Vector():
		var sizes []int
		b.action = computeRows
		b.loop, sizes = wholeLoop(s)
		b.inputs, ok = p.inputs(s, sizes...)
		return b, ok && b.loop != nil
	}
	return b, false
}

// inputs finds a step's first sources, one for each size. It fails if one is a
// loop counter with lanes, or would have to be resized.
func (p *batchPlanner) inputs(s *step, sizes ...int) (inputs []batchInput, ok bool) {
	for k, size := range sizes {
		input, o := batchInput{scalarInput, size}, &s.src[k]
		if o.perLane {
			if int(o.vectorSize) != size {
				return nil, false
			}
			pushed := p.pushed[o.queue]
			input.producer = pushed[len(pushed)-int(o.depth)]
		}
		inputs = append(inputs, input)
	}
	return inputs, true
}

// wholeLoop returns the loop of a step's fast path and the sizes of its
// sources, if one call of it gives the destination when rounding to nearest.
func wholeLoop(s *step) (loop elementLoop, sizes []int) {
	_, divides := divisionOps[s.in.Op.Operation]
	alike := []int{s.size, s.size, s.size}
	switch floatLoop, intLoop, plan := s.floatLoop, s.intLoop, s.loopPlan; {
	case floatLoop != nil:
		return func(_ *loopScratch, dst, a, b, c simd.Ptr, mask uint64, known floats.Flags) (floats.Flags, bool) {
			return floatLoop(dst, a, b, c, mask, known)
		}, alike[:s.sources]
	case intLoop != nil && s.workSize == s.size && hasNoOptions(s.in) && !divides:
		return func(_ *loopScratch, dst, a, b, c simd.Ptr, _ uint64, _ floats.Flags) (floats.Flags, bool) {
			intLoop(dst, a, b, c)
			return 0, true
		}, alike[:s.sources]
	case plan != nil && plan.count == 1 && plan.resultSize == s.size:
		for k := range s.in.Src {
			sizes = append(sizes, int(s.src[k].size))
		}
		return plan.loops[0], sizes
	}
	return nil, nil
}

// rowsFollowOn reports whether a batch may go on from one value of lc1 to the
// next: every access then continues where it left off, and nothing else changes.
func rowsFollowOn(plan []batchStep, grid *Grid) bool {
	const lc1 = slotLC + 1
	lastRow := uint64(grid.Bounds[1] - 1)
	for _, b := range plan {
		if b.src[0].slot == lc1 || b.src[1].slot == lc1 || b.src[2].slot == lc1 || b.base.slot == lc1 {
			return false
		}
		rowBytes := uint64(grid.Bounds[0] * b.accessSize)
		if b.accessesMemory && (b.offset.slot != lc1 || b.offset.extend(lastRow) != lastRow || 1<<b.shift != rowBytes) {
			return false
		}
	}
	return grid.Bounds[0]%isa.Lanes == 0
}
