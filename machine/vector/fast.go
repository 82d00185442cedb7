package vector

import (
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// fastPath runs a legal instruction that the queues allow, or reports false
// having changed nothing that a program can see. One that finds float flags
// must ask [Engine.traps] about them before it has any effect.
type fastPath func(*Engine, *step) bool

func decline(*Engine, *step) bool { return false }

// fastPlan is what decoding works out for a step's fast path.
type fastPlan struct {
	// fn is the element function. An integer one that is not packed only reads
	// its environment, so it can be given the step's own, which threads share.
	fn isa.Element

	floatLoop simd.FloatLoop
	intLoop   simd.IntLoop
	relation  simd.Relation
	linear    linearOp
	loopPlan  *loopPlan
	// unlessAffine computes an integer result that turns out not to be affine.
	unlessAffine fastPath
	// sources is how many of the step's sources the loop reads.
	sources int
	// workSize is the lane size at which the loop works.
	workSize int
	// shuffle is an index into Engine.shuffles.
	shuffle int
}

// selectFastPath chooses the fast path of a legal step, if it has one.
func (c *Code) selectFastPath(s *step) {
	in := s.in
	s.fn = in.Op.Fn
	uniform := !c.sig.HasPerLaneSource(in)
	if s.once && !uniform {
		if !in.Contiguous && executorOf(in.Op.Class) != nil {
			s.fast = fastAgreedSources
		}
		return
	}
	switch in.Op.Class {
	case isa.Stop:
		s.fast = fastStop
	case isa.Branch:
		if in.Target != isa.OutOfBody {
			s.fast = fastBranch
		}
	case isa.Compute, isa.Compare, isa.Move, isa.MaskSelect:
		if !s.once {
			selectLanesPath(s)
		} else if in.Op.Class != isa.MaskSelect {
			selectScalarPath(s)
		}
	case isa.Reduce:
		selectReducePath(s)
	case isa.Shuffle:
		c.selectShufflePath(s)
	case isa.Load, isa.Store, isa.LoadBridge, isa.StoreBridge, isa.Atomic:
		selectAccessPath(s, uniform)
	}
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// traps reports whether any of some flags raises an exception. A fast path
// must then decline, and the executor finds the lane.
func (e *Engine) traps(flags floats.Flags) bool { return flags&e.block.Traps != 0 }

func fastStop(e *Engine, s *step) bool {
	e.endGroup(s)
	return true
}

func fastBranch(e *Engine, s *step) bool {
	if s.fn(&s.env, e.scalar(&s.src[0]), e.scalar(&s.src[1]), 0) != 0 {
		e.pc = s.in.Target
	}
	return true
}

func selectScalarPath(s *step) {
	switch in := s.in; {
	case in.Op.Float() || in.Packed():
		s.fast = fastScalarElement
	case in.Op.Operation == "add" && hasNoOptions(in):
		s.fast = fastScalarAdd
	default:
		s.fast = fastScalar
	}
}

// hasNoOptions reports whether an instruction has no sat, modifier or shift.
func hasNoOptions(in *isa.Instruction) bool {
	for _, o := range in.Src {
		if o.Modifier != isa.NoModifier || o.Shift != 0 {
			return false
		}
	}
	return !in.Sat
}

func fastScalar(e *Engine, s *step) bool {
	e.writeScalar(s, s.fn(&s.env, e.scalar(&s.src[0]), e.scalar(&s.src[1]), e.scalar(&s.src[2])))
	return true
}

// fastScalarAdd spares loop counters and address steps a call.
func fastScalarAdd(e *Engine, s *step) bool {
	e.writeScalar(s, e.scalar(&s.src[0])+e.scalar(&s.src[1]))
	return true
}
