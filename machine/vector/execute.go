package vector

import (
	"fmt"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// executor runs an instruction of one class that is legal and that the queues
// allow. Pending is an exception that is already known to apply, or nil. If
// there is one, or the executor finds one of its own, it changes nothing and
// returns the one that comes first.
type executor func(e *Engine, s *step, pending *fault.Exception) *fault.Exception

// executorOf returns the executor of a class, or nil for a class that these
// blocks exclude. A test holds that against the instruction table.
func executorOf(class isa.Class) executor {
	switch class {
	case isa.Compute, isa.Compare, isa.Move, isa.MaskSelect:
		return (*Engine).executeCompute
	case isa.Reduce:
		return (*Engine).executeReduce
	case isa.Shuffle:
		return (*Engine).executeShuffle
	case isa.Load, isa.LoadBridge:
		return (*Engine).executeLoad
	case isa.Store:
		return (*Engine).executeStore
	case isa.StoreBridge:
		return (*Engine).executeStoreBridge
	case isa.Atomic:
		return (*Engine).executeAtomic
	case isa.QueuePush, isa.QueuePop:
		return (*Engine).executeFIFO
	case isa.Branch, isa.JumpRegister:
		return (*Engine).executeBranch
	case isa.SystemGet, isa.SystemSet, isa.BlockState:
		return (*Engine).executeSystem
	case isa.SetCondition, isa.SetTarget:
		return (*Engine).executeSetc
	case isa.Stop:
		return (*Engine).executeStop
	}
	return nil
}

// execute runs any instruction, or returns its exception having changed nothing.
func (e *Engine) execute(s *step) *fault.Exception {
	if x := e.runProbes(s); x != nil {
		return x
	}
	if s.illegal {
		return fault.First(e.code.sig.Instruction(s.in), legal.Registers(s.in, &e.Group))
	}
	if !e.occupancy.allows(&s.queues) || e.pairsOtherSize(s) {
		return legal.Registers(s.in, &e.Group)
	}
	if s.fastAfterProbes != nil && e.steps <= e.stepLimit {
		ran := s.fastAfterProbes(e, s)
		if ran {
			return nil
		}
	}
	run := executorOf(s.in.Op.Class)
	if run == nil {
		return fault.New(fault.NotAllowedInBlock, "%s cannot run in a %s block", s.in.Op.Name, e.block.Kind)
	}
	return run(e, s, fault.First(e.checkUniform(s), e.checkStepLimit()))
}

// lanesOf returns the lanes in which an instruction works. On the scalar lane
// that is the one lane whose sources it takes.
func (e *Engine) lanesOf(s *step) uint64 {
	switch {
	case s.once:
		return 1 << lowestLane(e.P())
	case s.in.Op.Has(isa.IgnoresMask):
		return e.exists
	}
	return e.P()
}

func (e *Engine) checkStepLimit() *fault.Exception {
	if e.steps <= e.stepLimit {
		return nil
	}
	return fault.New(fault.StepLimit, "the group has run %s without ending", plural.Count(int(e.block.MaxSteps), "instruction")).
		WithHint("if the body does end, raise the machine's max_steps")
}

// checkUniform holds the active lanes to one value of each source of an
// instruction on the scalar lane.
func (e *Engine) checkUniform(s *step) (first *fault.Exception) {
	if !s.once || e.block.Ignore.Has(fault.NonUniformScalar) || !e.code.sig.HasPerLaneSource(s.in) {
		return nil
	}
	var buffer [5]isa.Operand
	for _, o := range s.in.AppendSources(buffer[:0]) {
		src := e.code.decodeOperand(o, s.in.Line)
		first = fault.First(first, checkLanesAgree(o.Reg, e.P(), func(lane int) uint64 { return e.value(&src, lane) }))
	}
	if s.in.Contiguous {
		first = fault.First(first, checkLanesAgree(isa.Reg{File: isa.LC}, e.P(), func(lane int) uint64 { return e.laneTerm(s, lane) }))
	}
	return first
}

func checkLanesAgree(r isa.Reg, mask uint64, value func(lane int) uint64) *fault.Exception {
	lowest := lowestLane(mask)
	for lane := range lanemask.Lanes(mask) {
		if want, got := value(lowest), value(lane); got != want {
			return fault.New(fault.NonUniformScalar, "the instruction runs once, and %s is %#x in lane %d but %#x in lane %d", r, want, lowest, got, lane).
				WithHint("write a vector queue, reduce the lanes, or narrow p to lanes that agree").InLane(lane)
		}
	}
	return nil
}

// writeResult gives the destination the results of the lanes in mask.
func (e *Engine) writeResult(s *step, mask uint64) {
	e.noteReads(s)
	switch {
	case s.once:
		e.writeScalar(s, e.result[lowestLane(mask)])
	case s.in.Dest.File == isa.P:
		var p uint64
		for lane := range lanemask.Lanes(mask) {
			p |= e.result[lane] << lane
		}
		e.scalars[slotP] = p
	case s.in.Dest.File.Vector():
		lanes := e.destination(s)
		bytes := laneBytes(lanes, s.size)
		clear(bytes)
		for lane := range lanemask.Lanes(mask) {
			storage.Put(bytes[lane*s.size:], s.size, e.result[lane])
		}
		e.pushPacked(s, lanes)
	}
}

// noteReads notes that s read its registers, as it does even with no lane active.
func (e *Engine) noteReads(s *step) {
	for _, o := range s.allSources() {
		if o.perLane {
			e.readRegister(o)
		}
	}
}

func (e *Engine) executeBranch(s *step, pending *fault.Exception) *fault.Exception {
	in, lane, target := s.in, lowestLane(e.P()), e.pc
	e.prepareEnv(s)
	switch {
	case in.Op.Class == isa.JumpRegister:
		addr := e.value(&s.src[0], lane) + uint64(in.Imm[0])
		target = e.code.body.At(addr)
		if target == isa.OutOfBody {
			return legal.OutOfBody(fmt.Sprintf("%#x", addr)).At(addr)
		}
	case e.element(s, lane) != 0:
		target = in.Target
		if target == isa.OutOfBody {
			return legal.OutOfBody(in.Label)
		}
	}
	if pending == nil {
		e.pc = target
	}
	return pending
}

func (e *Engine) executeSystem(s *step, pending *fault.Exception) *fault.Exception {
	if pending != nil {
		return pending
	}
	in := s.in
	if in.Op.Class == isa.BlockState {
		e.writeScalar(s, [...]uint64{e.block.Addr, e.block.Next, 0}[in.Imm[0]])
		return nil
	}
	id := isa.SSR(in.Imm[0])
	old := e.ssrAfter(id, e.steps-1)
	if in.Op.Has(isa.WritesSSR) {
		e.system.write(id, e.value(&s.src[0], lowestLane(e.P())))
	}
	e.writeScalar(s, old)
	return nil
}

// executeSetc only reads its sources: a setc decides where a scalar block
// branches, and these blocks always fall through.
func (e *Engine) executeSetc(s *step, pending *fault.Exception) *fault.Exception {
	if pending == nil {
		e.noteReads(s)
	}
	return pending
}

func (e *Engine) executeStop(s *step, pending *fault.Exception) *fault.Exception {
	if pending == nil {
		e.endGroup(s)
	}
	return pending
}
