package builder

import (
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder/internal/backend"
	"example.com/lxsh/starlib/dtype"
)

// loopFrame is what lowering knows of a loop while it is inside it.
type loopFrame struct {
	*loop
	frame *frame
	// multiples has, for each stride, the node that carries the counter times it.
	multiples map[operand]*node
	// steps are the instructions that end each round, by advancing those carries.
	steps []*inst
}

// enter opens a region inside the current one. It is not yet part of its
// parent's code, because what is hoisted out of it has to come first.
func (l *lowering) enter(masked bool) *frame {
	parent := l.frame
	r := &region{Parent: parent.region, Masked: masked, Origin: l.origin()}
	l.frame = &frame{region: r, parent: parent, underMask: masked || parent.underMask, loop: parent.loop}
	l.frames[r] = l.frame
	return l.frame
}

func (l *lowering) leave() {
	l.frame.closed = true
	l.frame = l.frame.parent
}

// place adds a region that has been left to its parent's code.
func (l *lowering) place(f *frame) {
	if f.Test != nil {
		f.Test.Region, f.Test.Origin = f.region, f.Origin
	}
	l.add(&inst{Inner: f.region})
}

// newCarry gives the current region a carry for the node n.
func (l *lowering) newCarry(n *node) *backend.Carry {
	if l.frame.Masked || l.varying.perLane[n] {
		return l.frame.NewCarry(backend.PerLane, n.typ.Size())
	}
	return l.frame.NewCarry(backend.Uniform, n.typ.Size())
}

// yield gives each of the first carries of the current region its next value.
func (l *lowering) yield(nodes []*node) {
	for i, n := range nodes {
		c, v := l.frame.Carries[i], l.value(n)
		if !l.frame.Masked {
			c.Next = l.copy(v, c.Param)
			continue
		}
		// Lanes that are off keep what they had.
		c.Next = l.add(vectorInst(backend.MaskSelect, placeholders(3), c.Param.Size, backend.Fixed(isa.P), v, c.Param.As(v.Type)))
		c.Next.Whole = true
	}
}

// copy gives a carry a value of its own, which nothing else reads.
func (l *lowering) copy(v operand, like *inst) *inst {
	in := &inst{Op: "v.mov", Form: "%s", Args: []operand{v}, Class: like.Class, Size: like.Size, Whole: like.Whole, Copy: true}
	if in.Class == backend.Uniform {
		in.Op, in.Form = "l.addi", "%s, 0"
		in.Args[0].Type = isa.Unsigned(v.Type.Size())
	}
	return l.add(in)
}

func setMask(effect backend.MaskEffect, op, form string, args ...operand) *inst {
	return &inst{Op: op, Form: form + ", ->p", Args: args, Mask: effect}
}

func setAllLanes() *inst {
	return setMask(backend.SetsAllLanes, "l.subi", "%s, 1", backend.Fixed(isa.Zero))
}

// narrow returns the instructions that turn off the lanes where cond fails.
func (l *lowering) narrow(cond *node, depth int) []*inst {
	const maxDepth = 2
	// A condition that is computed before the loop is cheaper to read than to repeat.
	repeatable := l.frame.loop == nil || l.changesInLoop(cond)
	switch {
	case repeatable && cond.isCompare():
		in := l.instruction(cond)
		return []*inst{setMask(backend.SetsSomeLanes, "v."+in.Op[len("v."):], in.Form, in.Args...)}
	case repeatable && cond.op == "and" && depth < maxDepth:
		return append(l.narrow(cond.args[0], depth+1), l.narrow(cond.args[1], depth+1)...)
	}
	return []*inst{setMask(backend.SetsSomeLanes, "v.cmp.nei", "%s, 0", l.value(cond))}
}

// saveMask returns the instructions that will set the mask back to what it is
// now, and to those of its lanes that are then off. Outside any mask there is
// nothing to save, because lanes that do not exist stay off.
func (l *lowering) saveMask() (restore, invert *inst) {
	p := backend.Fixed(isa.P)
	if !l.frame.underMask {
		return setAllLanes(), setMask(backend.SetsSomeLanes, "l.xori", "%s, -1", p)
	}
	save := l.add(laneInst("addi", "%s, 0", 8, p))
	save.ScalarOnly = true
	// The mask may be empty when these run, and then no lane of a vector is to be trusted.
	saved := save.Bits().InScalar()
	return setMask(backend.SetsSomeLanes, "l.addi", "%s, 0", saved), setMask(backend.SetsSomeLanes, "l.and", "%s, %s.not", saved, p)
}

// branch returns a test that compares two whole scalar registers.
func branch(op string, a, b operand) *inst {
	return &inst{Op: op, Form: "%s, %s", Args: []operand{a.As(isa.UD).InScalar(), b.As(isa.UD).InScalar()}}
}

// assumedRounds stands for the rounds of a loop that has at least as many, or an
// unknown number.
const assumedRounds = 64

func (s *loop) lower(l *lowering) {
	limit := l.extended(s.limit)
	fillsRegister := s.limit.op == opRegister && (limit.Reg.File == isa.LC || l.target.ExtendedArgs)
	if !limit.PerLane && !fillsRegister {
		limit = l.value(convert(s.limit, dtype.I64))
	}
	inits := make([]operand, len(s.inits))
	for i, n := range s.inits {
		inits[i] = l.value(n)
	}

	f := l.enter(limit.PerLane)
	f.Loop, f.Enters = true, s.limit.span.lo > 0
	f.Rounds = min(s.limit.span.hi/float64(s.step), assumedRounds)
	f.loop = &loopFrame{loop: s, frame: f, multiples: map[operand]*node{}}
	for i, param := range s.params {
		c := l.newCarry(param)
		l.define(param, c.Param)
		l.define(s.results[i], c.Result)
	}
	// The lanes that are still in the loop are all in the same round.
	counter := l.steppedCarry(f.loop, 8, integer(dtype.I64, s.step))
	l.define(s.counter, counter)
	l.statements(s.body.scope)
	l.yield(s.body.yields)
	for _, step := range slices.Backward(f.loop.steps) {
		l.add(step)
	}
	l.leave()

	for i, c := range f.Carries {
		first := backend.Fixed(isa.Zero).As(isa.Unsigned(c.Param.Size))
		if i < len(inits) {
			first = inits[i]
		}
		c.Init = l.copy(first, c.Param)
	}
	if !f.Masked {
		f.Test, f.Skip = branch("b.lt", counter.Bits(), limit), "b.ge"
		l.place(f)
		return
	}
	f.Test = setMask(backend.SetsSomeLanes, "v.cmp.lt", "%s, %s", counter.As(isa.SD), limit)
	restore, _ := l.saveMask()
	l.place(f)
	f.MaskWrites = []*inst{l.add(restore)}
}

// steppedCarry returns a uniform value that is 0 in a loop's first round, and
// grows by step in each. The loop must not change step.
func (l *lowering) steppedCarry(lf *loopFrame, size int, step *node) *inst {
	c := lf.frame.NewCarry(backend.Uniform, size)
	current := leaf(opGiven, step.typ)
	l.define(current, c.Param)
	// Any constant that the step needs must outlast the arm that asks for it.
	inner := l.frame
	l.frame = lf.frame
	c.Next = l.instruction(compute("add", step.typ, current, step))
	l.frame = inner
	lf.steps = append(lf.steps, c.Next)
	return c.Param
}

// multiple returns the counter of the innermost loop times a stride that the
// loop does not change.
func (l *lowering) multiple(stride *node) *node {
	lf := l.frame.loop
	counter := convert(lf.counter, stride.typ)
	_, isShift := stride.log2()
	if !l.step || isShift || stride.is(0) || stride.typ.Size() > 4 {
		return arith("mul", counter, stride)
	}
	key := l.value(stride)
	if key.PerLane {
		return arith("mul", counter, stride)
	}
	if lf.multiples[key] == nil {
		n := leaf(opGiven, stride.typ)
		n.span = counter.span.times(stride.span).wrapped(n.typ)
		step := arith("mul", stride, integer(n.typ, lf.step))
		l.define(n, l.steppedCarry(lf, n.typ.Size(), step))
		lf.multiples[key] = n
	}
	return lf.multiples[key]
}

func (s *when) lower(l *lowering) {
	if s.cond.isConst() {
		s.lowerOneArm(l, 1-int(s.cond.bits))
		return
	}
	cond := l.value(s.cond)
	arms := s.arms
	// The results start as 0, or as those of a second arm that does nothing else.
	previous := make([]operand, len(s.results))
	for i := range previous {
		previous[i] = backend.Fixed(isa.Zero).As(isa.Unsigned(s.results[i].typ.Size()))
	}
	if len(arms) == 2 && len(arms[1].statements) == 0 {
		for i, n := range arms[1].yields {
			previous[i] = l.value(n)
		}
		arms = arms[:1]
	}

	predicated := !cond.PerLane && l.predicate && s.canPredicate(l)
	masked := cond.PerLane || predicated
	var frames []*frame
	for _, arm := range arms {
		f := l.enter(masked)
		f.predicated = predicated
		frames = append(frames, f)
		for _, n := range s.results {
			l.define(n, l.newCarry(n).Result)
		}
		l.statements(arm.scope)
		l.yield(arm.yields)
		l.leave()
	}
	start := func(f *frame) {
		for i, c := range f.Carries {
			c.Init = l.copy(previous[i], c.Param)
			previous[i] = c.Result.Bits()
		}
	}
	if masked {
		s.placeMasked(l, frames, start)
		return
	}
	branches := [2]string{"b.ne", "b.eq"}
	for i, f := range frames {
		start(f)
		f.Test, f.Skip = branch(branches[i], cond, backend.Fixed(isa.Zero)), branches[1-i]
		l.place(f)
	}
}

// canPredicate reports whether the arms only load and compute, for results that
// are per-lane anyway. A branch around them would need moves on one path, to match
// the pushes on the other.
func (s *when) canPredicate(l *lowering) bool {
	for _, arm := range s.arms {
		for _, st := range arm.statements {
			switch st.action.(type) {
			case let, load:
			default:
				return false
			}
		}
	}
	return !slices.ContainsFunc(s.results, func(n *node) bool { return !l.varying.perLane[n] })
}

// placeMasked adds one or two arms to the code, between the writes of the mask.
func (s *when) placeMasked(l *lowering, arms []*frame, start func(*frame)) {
	narrows := l.narrow(s.cond, 0)
	start(arms[0])
	restore, invert := l.saveMask()
	for _, in := range narrows {
		l.add(in)
	}
	l.place(arms[0])
	arms[0].MaskWrites = append(narrows, restore)
	if len(arms) == 2 {
		start(arms[1])
		l.add(invert)
		l.place(arms[1])
		arms[1].MaskWrites = append(slices.Clone(arms[0].MaskWrites), invert)
	}
	l.add(restore)
}

// lowerOneArm lowers the arm that every lane takes, if there is one.
func (s *when) lowerOneArm(l *lowering, arm int) {
	if arm < len(s.arms) {
		l.statements(s.arms[arm].scope)
		for i, n := range s.results {
			l.values[n] = l.value(s.arms[arm].yields[i])
		}
	}
}
