package builder

import (
	"strings"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// open returns a region inside the current one, not yet part of its code: what
// is hoisted out of it has to come first.
func (l *lowering) open(loop, masked bool) *region {
	r := &region{parent: l.region, loop: loop, loops: l.region.loops, masked: masked, underMask: masked || l.region.underMask}
	if r.Position = l.pos; loop {
		r.loops++
	}
	return r
}

// inside lowers a block as the body of r, where each carry gets its next value.
func (l *lowering) inside(r *region, b block, more func()) {
	l.region = r
	l.statements(b.scope)
	for i, n := range b.yields {
		c, v := r.carries[i], l.value(n)
		if !r.masked {
			c.next = l.copy(v, c.param)
			continue
		}
		// Lanes that are off keep what they had.
		args := []operand{fixed(isa.P, isa.UD), v, c.param.as(v.typ)}
		c.next = l.add(&inst{op: "v.psel", form: placeholders(3), args: args, class: vector, size: c.param.size, whole: true})
	}
	more()
	l.region, r.closed = r.parent, true
}

// carry gives r a carry for n, a result of its statement.
func (l *lowering) carry(r *region, n *node, perLane bool) *carry {
	c := &carry{region: r}
	shape := inst{class: scalar, size: 8, carry: c, Origin: r.Origin}
	if perLane {
		shape.class, shape.size, shape.whole = vector, n.typ.Size(), r.masked
	}
	param, result := shape, shape
	param.region, result.region = r, r.parent
	c.param, c.result = &param, &result
	r.carries = append(r.carries, c)
	return c
}

// copy gives a carry a value of its own, which nothing else will move or keep.
func (l *lowering) copy(v operand, like *inst) *inst {
	in := &inst{op: "v.mov", form: "%s", args: []operand{v}, class: like.class, size: like.size, whole: like.whole, copy: true}
	if in.class == scalar {
		in.op, in.form = "l.addi", "%s, 0"
		if v.typ.Format() != nil {
			in.args[0].typ = isa.Unsigned(v.typ.Size())
		}
	}
	return l.add(in)
}

// confirm notes the results whose carries turned out to differ by lane.
func (l *lowering) confirm(r *region, results []*node) {
	for i, n := range results {
		if c := r.carries[i]; c.next.class == scalar && c.next.args[0].perLane {
			l.varying[n], l.stale = true, true
		}
	}
}

func setMask(op, form string, args ...operand) *inst {
	return &inst{op: op, form: form + ", ->p", args: args, class: noValue}
}

// narrow returns the instruction that turns off the lanes where cond fails.
func (l *lowering) narrow(cond *node) *inst {
	if !cond.isCompare() {
		return setMask("v.cmp.nei", "%s, 0", l.value(cond))
	}
	in := l.instruction(cond)
	return setMask("v."+strings.SplitN(in.op, ".", 2)[1], in.form, in.args...)
}

// saveMask returns the instructions that will set the mask back to what it is
// now, and to those of its lanes that are then off. At the top level there is
// nothing to save: lanes that do not exist stay off.
func (l *lowering) saveMask() (restore, invert *inst) {
	p := fixed(isa.P, isa.UD)
	if !l.region.underMask {
		return setMask("l.subi", "%s, 1", fixed(isa.Zero, isa.UD)), setMask("l.xori", "%s, -1", p)
	}
	saved := l.add(laneInst("addi", "%s, 0", 8, p)).bits()
	return setMask("l.addi", "%s, 0", saved), setMask("l.and", "%s, %s.not", saved, p)
}

func branch(op string, a, b operand) *inst {
	return &inst{op: op, form: "%s, %s", args: []operand{a, b}, class: noValue}
}

func (s *loop) lower(l *lowering) {
	count := l.value(s.count)
	if !count.perLane {
		count = l.wide(s.count)
	}
	r := l.open(true, count.perLane)
	r.counter, r.enters = s.counter, s.count.span.lo > 0
	inits := make([]operand, len(s.inits))
	for i, n := range s.inits {
		inits[i] = l.value(n)
		c := l.carry(r, n, r.masked || inits[i].perLane || l.varying[s.results[i]])
		l.define(s.params[i], c.param)
		l.define(s.results[i], c.result)
	}
	// The lanes that are still in the loop are all in the same round.
	counter := l.carry(r, s.counter, false)
	l.define(s.counter, counter.param)
	l.inside(r, s.body, func() {
		counter.next = l.add(&inst{op: "addi", form: "%s, 1", args: []operand{counter.param.bits()}, class: scalar, size: 8})
	})
	l.confirm(r, s.results)
	for i, v := range append(inits, fixed(isa.Zero, isa.UD)) {
		r.carries[i].init = l.copy(v, r.carries[i].param)
	}
	if !r.masked {
		r.test, r.skip = branch("b.lt", counter.param.bits(), count), "b.ge"
		l.place(r)
		return
	}
	r.test = setMask("v.cmp.lt", "%s, %s", counter.param.as(suffix(dtype.I32)), count)
	r.restore, _ = l.saveMask()
	l.place(r)
}

// place adds regions that share one restoring of the mask to the code.
func (l *lowering) place(regions ...*region) {
	for _, r := range regions {
		r.test.Position, r.test.region = r.Position, r
		l.add(&inst{inner: r, class: noValue})
	}
	if restore := regions[0].restore; restore != nil {
		l.add(restore)
	}
}

func (s *when) lower(l *lowering) {
	if s.cond.isConst() {
		s.lowerOneArm(l, 1-int(s.cond.bits))
		return
	}
	cond, zero := l.value(s.cond), fixed(isa.Zero, isa.UD)
	cond.typ = isa.UD
	tests, skips := []*inst{branch("b.ne", cond, zero), branch("b.eq", cond, zero)}, []string{"b.eq", "b.ne"}
	if cond.perLane {
		tests[0] = l.narrow(s.cond)
	}
	var arms []*region
	for _, b := range s.arms {
		r := l.open(false, cond.perLane)
		for _, n := range s.results {
			l.define(n, l.carry(r, n, r.masked || l.varying[n]).result)
		}
		l.inside(r, b, func() {})
		l.confirm(r, s.results)
		arms = append(arms, r)
	}
	for i, c := range arms[0].carries {
		c.init, arms[1].carries[i].init = l.copy(zero, c.param), c.result
	}
	var restore *inst
	if cond.perLane {
		restore, tests[1] = l.saveMask()
	}
	for i, r := range arms {
		if r.test, r.skip, r.restore = tests[i], skips[i], restore; i == 1 && r.masked {
			r.first = arms[0]
		}
	}
	l.place(arms...)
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

// The machine has no trap instruction, so the lanes whose flag is 1 store to that
// address, where no tile lies.
func (s check) lower(l *lowering) {
	for _, d := range s.doubts {
		if r := l.checked[d.when]; d.deferred != s.late || r != nil && !r.closed {
			continue
		}
		l.checked[d.when] = l.region
		flag := l.value(d.when)
		narrow := setMask("v.cmp.nei", "%s, 0", flag)
		restore, _ := l.saveMask()
		trap := &inst{op: "v.sbi.local", form: "%s, [%s, 0]", args: []operand{flag, flag}, class: noValue, comment: d.reason}
		for _, in := range []*inst{narrow, trap, restore} {
			in.effect, in.Position = true, d.pos
			l.add(in)
		}
		trap.Trap = d.reason
	}
}
