package check

import (
	"fmt"
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// walker follows the paths of one body under one header. It always moves the
// states that are furthest back, so those that part at a branch are together
// again where their paths meet.
type walker struct {
	evaluator
	graph
	tiles tiles

	points []point
	cursor int // no state waits before this
	work   int // instructions stepped, over all states

	// A rough walk ignores conditions; see admitRoughly.
	rough bool
}

// point is what the walker keeps for one instruction.
type point struct {
	waiting  []*state
	junction bool // a branch leads here
	outcomes []outcome

	passes    int // by backward branches
	rounds    map[round]bool
	summaries map[shape]*summary
	covered   *coverage
}

// newWalker walks a body to the end of every path.
func newWalker(e isa.Entry, s setting, t tiles) *walker {
	w := &walker{evaluator: newEvaluator(s), graph: newGraph(e), tiles: t}
	w.points = make([]point, len(w.next))
	if hasGroups := !slices.Contains(s.bounds[:], number{0, true}); hasGroups && !w.walk() {
		w.rough = true
		w.walk()
	}
	return w
}

// walk reports whether it came to an end within its limits.
func (w *walker) walk() bool {
	for pc := range w.points {
		w.points[pc].waiting = nil
	}
	w.points[w.entry].waiting = []*state{w.start()}
	for w.cursor = w.entry; w.cursor < len(w.code); {
		pc, p := w.cursor, &w.points[w.cursor]
		states := p.waiting
		p.waiting, w.cursor = nil, pc+1
		if p.junction {
			states = w.meet(pc, states)
		}
		w.work += 1 + len(states)
		if !w.rough && (len(states) > maxShapes || w.tired()) {
			return false
		}
		if len(states) == 0 {
			continue
		}
		illegal, unknown := w.sig.Instruction(&w.code[pc]), w.unknown()
		for _, s := range states {
			w.step(pc, s, illegal, unknown)
		}
	}
	return true
}

func (w *walker) tired() bool { return w.work > maxWork+workPerInstruction*len(w.code) }

// step moves a state over one instruction, which raises illegal whenever it
// runs. What it writes, if that depends on data, is called unknown.
func (w *walker) step(pc int, s *state, illegal *fault.Exception, unknown value) {
	in := &w.code[pc]
	x := legal.Registers(in, s)
	if x != nil && s.muted.Has(x.Rule) {
		x = nil
	}
	o := outcome{Exception: fault.First(illegal, x)}
	switch class := in.Op.Class; {
	case o.Exception != nil:
		s.mute(in, o.Exception)
	case in.Local:
		o = w.access(s, in)
	case class == isa.Branch || class == isa.JumpRegister:
		w.branch(pc, s, true)
		return
	}
	w.note(pc, s, o)
	switch class := in.Op.Class; {
	case class == isa.Stop:
		w.link(pc, w.exit())
	case (class == isa.Branch || class == isa.JumpRegister) && w.sig.Kind != isa.STD:
		w.branch(pc, s, false)
	default:
		v := unknown
		if illegal == nil && !in.Dest.File.Vector() {
			v = w.result(s, in, unknown)
		}
		s.consume(in)
		w.write(s, in, v)
		if class == isa.QueuePush || class == isa.QueuePop {
			w.narrow(s, unknown)
		}
		w.link(pc, pc+1)
		w.points[pc+1].waiting = append(w.points[pc+1].waiting, s)
	}
}

// branch sends a state each way that a branch can go. If the branch has broken
// no rule so far, it also notes the outcome.
func (w *walker) branch(pc int, s *state, sound bool) {
	in := &w.code[pc]
	goTo := func(s *state, target int, name string) {
		var o outcome
		if target == isa.OutOfBody {
			o.Exception = legal.OutOfBody(name)
		}
		if sound {
			w.note(pc, s, o)
		}
		w.jump(pc, target, s)
	}
	if in.Op.Class == isa.JumpRegister {
		if to := w.read(s, in.Src[0]).number(); to.known {
			addr := to.n + uint64(in.Imm[0])
			goTo(s, w.at(addr), fmt.Sprintf("%#x", addr))
		} else {
			s.certain, s.trail = false, &turn{pc, true, s.trail}
			goTo(s, w.anywhere(), "")
		}
		return
	}
	a, b := s.values[maskValue], constant(0)
	if len(in.Src) > 0 {
		a, b = w.read(s, in.Src[0]), w.read(s, in.Src[1])
	}
	possible, takes := s.facts.possible(a, b), takenOn(in)
	for _, taken := range [...]bool{false, true} {
		is, target := possible&^takes, pc+1
		if taken {
			is, target = possible&takes, in.Target
		}
		if is == 0 {
			continue
		}
		next := *s
		if takes != anyOrder {
			next.trail = &turn{pc, taken, s.trail}
		}
		if is != possible {
			next.certain, next.facts = false, w.makeRoom(s).with(a, b, is)
		}
		goTo(&next, target, in.Label)
	}
}

// takenOn returns the orders of its sources on which a branch is taken.
func takenOn(in *isa.Instruction) (is orders) {
	env := isa.Env{In: in}
	for _, pair := range samples {
		if in.Op.Fn(&env, pair[0], pair[1], 0) != 0 {
			is |= orderOf(pair[0], pair[1])
		}
	}
	return is
}

func (w *walker) jump(from, to int, s *state) {
	if to == isa.OutOfBody {
		w.link(from, w.exit())
		return
	}
	w.link(from, to)
	if to == w.anywhere() {
		w.jumpAnywhere(from, s)
	} else {
		w.arrive(from, to, s)
	}
}

// jumpAnywhere follows a jr whose target depends on data.
func (w *walker) jumpAnywhere(from int, s *state) {
	if w.rough && !w.admitRoughly(w.anywhere(), s) {
		return
	}
	for _, to := range w.next[w.anywhere()] {
		if w.work++; !w.rough && w.tired() {
			return // the walk is about to start again
		}
		next := *s
		w.arrive(from, to, &next)
	}
}

func (w *walker) arrive(from, to int, s *state) {
	p := &w.points[to]
	if to <= from && !w.rough {
		if s = w.goRound(to, s); s == nil {
			return
		}
	}
	p.waiting, p.junction, w.cursor = append(p.waiting, s), true, min(w.cursor, to)
}
