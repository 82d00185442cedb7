package vector

import (
	"fmt"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// execute runs any instruction, or returns its exception having changed nothing.
func (e *Engine) execute(s *step) *fault.Exception {
	if s.illegal {
		return fault.First(e.code.sig.Instruction(s.in), legal.Registers(s.in, &e.Group))
	}
	if !s.vectors.allows(e.occupancy.vectors) || !s.scalars.allows(e.occupancy.scalars) || e.pairsOtherSize(s) {
		return legal.Registers(s.in, &e.Group)
	}
	mask := e.lanesOf(s)
	// These two rules come last, after those that the executors find.
	late := fault.First(e.checkUniform(s), e.checkSteps())
	switch s.in.Op.Class {
	case isa.Load, isa.Store, isa.LoadBridge, isa.StoreBridge, isa.Atomic:
		return e.executeAccess(s, mask, late)
	case isa.Branch, isa.JumpRegister:
		return e.executeBranch(s, lowestLane(mask), late)
	}
	if late == nil {
		e.executeSafe(s, mask)
	}
	return late
}

// lanesOf returns the lanes in which an instruction works. On the scalar lane
// that is the one lane whose sources it takes.
func (e *Engine) lanesOf(s *step) uint64 {
	switch class := s.in.Op.Class; {
	case s.once:
		return 1 << lowestLane(e.P())
	case class == isa.Move || class == isa.MaskSelect:
		return e.exists
	}
	return e.P()
}

func (e *Engine) checkSteps() *fault.Exception {
	if e.steps <= e.limit {
		return nil
	}
	return fault.New(fault.StepLimit, "the group has run %s without ending", plural.Count(int(e.block.MaxSteps), "instruction")).
		WithHint("if the body does end, raise the machine's max_steps")
}

// checkUniform holds the active lanes to one value of each source of an
// instruction on the scalar lane.
func (e *Engine) checkUniform(s *step) *fault.Exception {
	if !s.once || e.block.Ignore.Has(fault.NonUniformScalar) || !e.code.sig.HasPerLaneSource(s.in) {
		return nil
	}
	var room [6]isa.Operand
	operands := s.in.AppendSources(room[:0])
	if s.in.Contiguous {
		operands = append(operands, isa.Operand{Reg: isa.Reg{File: isa.LC}})
	}
	var first *fault.Exception
	for _, o := range operands {
		src, lowest := decodeSource(&e.code.sig, o.Reg, o.Type, s.in.Line), lowestLane(e.P())
		for lane := range memory.Lanes(e.P()) {
			if want, got := e.value(&src, lowest), e.value(&src, lane); got != want {
				first = fault.First(first, fault.New(fault.NonUniformScalar, "the instruction runs once, and %s is %#x in lane %d but %#x in lane %d", o.Reg, want, lowest, got, lane).
					WithHint("write a vector queue, reduce the lanes, or narrow p to lanes that agree").InLane(lane))
				break
			}
		}
	}
	return first
}

// executeSafe runs an instruction of a class that has no exceptions of its own.
func (e *Engine) executeSafe(s *step, mask uint64) {
	in, lane := s.in, lowestLane(mask)
	e.env = in.Env(e.system.cstate())
	e.env.Flags = e.system.known
	switch in.Op.Class {
	case isa.Compute, isa.Compare, isa.Move, isa.MaskSelect:
		e.compute(s, mask)
	case isa.Shuffle:
		e.shuffle(s, mask)
	case isa.Reduce:
		e.reduce(s, mask)
	case isa.QueuePush, isa.QueuePop:
		e.useFIFO(s, mask)
	case isa.SetCondition:
		e.totals.condition = in.Op.Fn != nil && e.element(s, lane) != 0
	case isa.SystemGet:
		e.writeScalar(s, e.ssrAfter(isa.SSR(in.Imm[0]), e.steps-1))
	case isa.SystemSet:
		old := e.ssrAfter(isa.SSR(in.Imm[0]), e.steps-1)
		e.system.write(isa.SSR(in.Imm[0]), e.value(&s.src[0], lane))
		e.writeScalar(s, old)
	case isa.BlockState:
		e.writeScalar(s, [...]uint64{e.block.Addr, e.block.Next, 0}[in.Imm[0]])
	case isa.Stop:
		e.endGroup(s)
	}
}

func (e *Engine) element(s *step, lane int) uint64 {
	a := e.value(&s.src[0], lane)
	if s.in.Op.Class == isa.MaskSelect {
		a = a >> lane & 1
	}
	return s.in.Op.Fn(&e.env, a, e.value(&s.src[1], lane), e.value(&s.src[2], lane))
}

func (e *Engine) compute(s *step, mask uint64) {
	for lane := range memory.Lanes(mask) {
		e.result[lane] = e.element(s, lane)
	}
	e.raise(e.env.Flags)
	e.writeResult(s, mask)
}

// writeResult gives the destination the results of the lanes in mask.
func (e *Engine) writeResult(s *step, mask uint64) {
	e.stampReads(s)
	switch {
	case s.once:
		e.writeScalar(s, e.result[lowestLane(mask)])
	case s.in.Dest.File == isa.P:
		var p uint64
		for lane := range memory.Lanes(mask) {
			p |= e.result[lane] << lane
		}
		e.scalars[slotP] = p
	case s.in.Dest.File.Vector():
		lanes := e.room(s)
		bytes := laneBytes(lanes, s.size)
		clear(bytes)
		for lane := range memory.Lanes(mask) {
			memory.Put(bytes[lane*s.size:], s.size, e.result[lane])
		}
		e.pushPacked(s, lanes)
	}
}

// stampReads notes that s read its registers, as it does even with no lane active.
func (e *Engine) stampReads(s *step) {
	for _, o := range [...]*source{&s.src[0], &s.src[1], &s.src[2], &s.base, &s.offset} {
		if o.perLane {
			e.vector(o)
		}
	}
}

func (e *Engine) shuffle(s *step, mask uint64) {
	for lane := range memory.Lanes(mask) {
		from := int(s.in.Op.Fn(&e.env, uint64(lane), e.value(&s.src[1], lane), e.value(&s.src[2], lane)))
		if e.result[lane] = 0; from < e.lanes {
			e.result[lane] = e.value(&s.src[0], from)
		}
	}
	e.writeResult(s, mask)
}

func (e *Engine) reduce(s *step, mask uint64) {
	op := s.in.Op
	part := op.Identity(s.in.Src[0].Type)
	for lane := range memory.Lanes(mask) {
		part = op.Fn(&e.env, part, e.value(&s.src[0], lane), 0)
	}
	e.raise(e.env.Flags)
	e.stampReads(s)
	e.writePart(s, part)
}

// writePart gives a group's reduction to its destination.
func (e *Engine) writePart(s *step, part uint64) {
	switch e.totals.part = part; {
	case s.result < 0:
		e.writeScalar(s, part)
	case e.P() == 0:
	case e.totals.deferred != nil:
		e.deferFold(s, part)
	default:
		e.fold(s, part)
	}
}

// fold accumulates a part in an output GGPR.
func (e *Engine) fold(s *step, part uint64) {
	e.env = s.in.Env(e.system.cstate())
	r := &e.totals.results[s.result]
	*r = s.in.Op.Fn(&e.env, *r, part, 0)
	e.raise(e.env.Flags)
}

func (e *Engine) useFIFO(s *step, mask uint64) {
	for lane := range memory.Lanes(mask) {
		addr, ok := e.value(&s.src[0], lane), true
		if s.in.Op.Class == isa.QueuePush {
			e.result[lane] = e.mem.Push(addr, e.value(&s.src[1], lane))
		} else {
			e.result[lane], ok = e.mem.Pop(addr)
		}
		if !ok {
			mask &^= 1 << lane
		}
	}
	e.writeResult(s, mask)
	e.scalars[slotP] = mask
}

func (e *Engine) executeBranch(s *step, lane int, late *fault.Exception) *fault.Exception {
	in, target := s.in, e.pc
	if in.Op.Class == isa.JumpRegister {
		addr := e.value(&s.src[0], lane) + uint64(in.Imm[0])
		if target = e.code.body.At(addr); target == isa.OutOfBody {
			return legal.OutOfBody(fmt.Sprintf("%#x", addr)).At(addr)
		}
	} else if e.env.In = in; e.element(s, lane) != 0 {
		if target = in.Target; target == isa.OutOfBody {
			return legal.OutOfBody(in.Label)
		}
	}
	if late == nil {
		e.pc = target
	}
	return late
}
