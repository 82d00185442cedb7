package vector

import (
	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// prepareEnv makes e.env the environment in which a step's element function
// runs. Its flags start as those that are known, which spares the arithmetic
// from finding them again. They never include a trapped one.
func (e *Engine) prepareEnv(s *step) {
	e.env = s.env
	e.env.Flags = e.system.known
	if s.followsFRM {
		e.env.Mode = isa.DynamicMode(e.system.cstate())
	}
}

// takeTrap returns the exception for a trapped flag that the last element
// function set in e.env, given these operands, or nil. It clears the flag, so
// that the next lane is judged by itself.
func (e *Engine) takeTrap(s *step, lane int, a, b, c uint64) *fault.Exception {
	trapped := e.env.Flags & e.block.Traps
	if trapped == 0 {
		return nil
	}
	e.env.Flags &^= trapped
	return legal.FloatTrap(s.in, trapped, [3]uint64{a, b, c}).InLane(lane)
}

// operands returns the arguments of a step's element function in one lane.
func (e *Engine) operands(s *step, lane int) (a, b, c uint64) {
	a = e.value(&s.src[0], lane)
	if s.in.Op.Class == isa.MaskSelect {
		a = a >> lane & 1
	}
	return a, e.value(&s.src[1], lane), e.value(&s.src[2], lane)
}

func (e *Engine) element(s *step, lane int) uint64 {
	a, b, c := e.operands(s, lane)
	return s.in.Op.Fn(&e.env, a, b, c)
}

func (e *Engine) executeCompute(s *step, pending *fault.Exception) *fault.Exception {
	mask := e.lanesOf(s)
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(mask) {
		a, b, c := e.operands(s, lane)
		e.result[lane] = s.in.Op.Fn(&e.env, a, b, c)
		pending = fault.First(pending, e.takeTrap(s, reportedLane(s, lane), a, b, c))
	}
	if pending != nil {
		return pending
	}
	e.setFlags(e.env.Flags)
	e.writeResult(s, mask)
	return nil
}

func (e *Engine) executeShuffle(s *step, pending *fault.Exception) *fault.Exception {
	if pending != nil {
		return pending
	}
	mask := e.lanesOf(s)
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(mask) {
		from := int(s.in.Op.Fn(&e.env, uint64(lane), e.value(&s.src[1], lane), e.value(&s.src[2], lane)))
		e.result[lane] = 0
		if from < e.lanes {
			e.result[lane] = e.value(&s.src[0], from)
		}
	}
	e.writeResult(s, mask)
	return nil
}

// executeReduce folds the active lanes, lowest first, into the group's part.
func (e *Engine) executeReduce(s *step, pending *fault.Exception) *fault.Exception {
	op := s.in.Op
	part := op.Identity(s.in.Src[0].Type)
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(e.P()) {
		sofar, v := part, e.value(&s.src[0], lane)
		part = op.Fn(&e.env, sofar, v, 0)
		pending = fault.First(pending, e.takeTrap(s, lane, sofar, v, 0))
	}
	flags := e.env.Flags
	// A lane that traps comes before the fold into the GGPR, which would use its result.
	if pending == nil || pending.Kind() != fault.Float {
		pending = fault.First(pending, e.checkPart(s, part))
	}
	if pending != nil {
		return pending
	}
	e.setFlags(flags)
	e.noteReads(s)
	e.writePart(s, part)
	return nil
}

// checkPart returns the trap that writePart would run into, or nil.
func (e *Engine) checkPart(s *step, part uint64) *fault.Exception {
	if e.block.Traps == 0 || s.result == noResult || e.P() == 0 || e.totals.deferred != nil {
		return nil
	}
	return e.checkAccumulate(s, part)
}

func (e *Engine) checkAccumulate(s *step, part uint64) *fault.Exception {
	sofar := e.totals.results[s.result]
	e.prepareEnv(s)
	s.in.Op.Fn(&e.env, sofar, part, 0)
	return e.takeTrap(s, fault.None, sofar, part, 0)
}

// writePart gives a group's part of a reduction to its destination. A float
// part must have passed checkPart.
func (e *Engine) writePart(s *step, part uint64) {
	e.totals.lastPart = part
	switch {
	case s.result == noResult:
		e.writeScalar(s, part)
	case e.P() == 0:
		// With no lane active, the GGPR stays as it is.
	case e.totals.deferred != nil:
		e.deferPart(s, part)
	default:
		e.accumulate(s, part)
	}
}

// accumulate folds a part into an output GGPR.
func (e *Engine) accumulate(s *step, part uint64) {
	e.prepareEnv(s)
	r := &e.totals.results[s.result]
	*r = s.in.Op.Fn(&e.env, *r, part, 0)
	e.setFlags(e.env.Flags)
}
