package check

import (
	"fmt"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// branch sends a state each way that a branch can go. If the branch has broken
// no rule so far, it is sound, and the outcome of each way is recorded here.
func (w *walker) branch(pc int, s *groupState, sound bool) {
	in := &w.code[pc]
	goTo := func(s *groupState, target int, targetName string) {
		var o outcome
		if target == isa.OutOfBody {
			o.Exception = legal.OutOfBody(targetName)
		}
		if sound {
			w.record(pc, s, o)
		}
		w.jump(pc, target, s)
	}

	if in.Op.Class == isa.JumpRegister {
		addr := w.read(s, in.Src[0]).number().plus(in.Imm[0])
		if addr.known {
			goTo(s, w.instructionAt(addr.n), fmt.Sprintf("%#x", addr.n))
			return
		}
		s.certain, s.path = false, &decision{pc, true, s.path}
		goTo(s, w.anywhere(), "")
		return
	}

	// A branch without sources compares the mask with 0.
	a, b := s.values[maskIndex], constant(0)
	if len(in.Src) > 0 {
		a, b = w.read(s, in.Src[0]), w.read(s, in.Src[1])
	}
	possible, taking := s.facts.possible(a, b), takenOn(in)
	for _, taken := range [...]bool{false, true} {
		thisWay, target := possible&^taking, pc+1
		if taken {
			thisWay, target = possible&taking, in.Target
		}
		if thisWay == 0 {
			continue
		}
		next := *s
		if taking != anyOrdering {
			next.path = &decision{pc, taken, s.path}
		}
		if thisWay != possible {
			next.certain, next.facts = false, w.factsWithRoom(s).with(a, b, thisWay)
		}
		goTo(&next, target, in.Label)
	}
}

// takenOn returns the orderings of its sources on which a branch is taken. It
// finds them by trying the branch's own function on a sample of each.
func takenOn(in *isa.Instruction) (taking orderings) {
	env := isa.Env{In: in}
	for _, pair := range orderingSamples {
		if in.Op.Fn(&env, pair[0], pair[1], 0) != 0 {
			taking |= orderingOf(pair[0], pair[1])
		}
	}
	return taking
}

// jump moves a state from one node of the graph to another.
func (w *walker) jump(from, to int, s *groupState) {
	switch to {
	case isa.OutOfBody:
		w.addEdge(from, w.exit())
	case w.anywhere():
		w.addEdge(from, to)
		w.jumpAnywhere(from, s)
	default:
		w.addEdge(from, to)
		w.arrive(from, to, s)
	}
}

// jumpAnywhere follows a jr whose target depends on data.
func (w *walker) jumpAnywhere(from int, s *groupState) {
	if w.rough {
		isNew := w.admitRoughly(w.anywhere(), s)
		if !isNew {
			return
		}
	}
	for _, to := range w.next[w.anywhere()] {
		w.work++
		if !w.rough && w.overBudget() {
			return // The walk is about to start again, roughly.
		}
		next := *s
		w.arrive(from, to, &next)
	}
}

// arrive makes a state wait at the target of a branch.
func (w *walker) arrive(from, to int, s *groupState) {
	if to <= from && !w.rough {
		s = w.repeatLoop(to, s)
	}
	if s != nil {
		p := &w.points[to]
		p.waiting, p.isTarget = append(p.waiting, s), true
		w.cursor = min(w.cursor, to)
	}
}
