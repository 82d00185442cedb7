package backend

import (
	"math"
	"slices"
)

// loopPlan is the placement of one loop. It is made once, and the code around
// the loop adapts to it, because a move outside a loop is cheaper than one inside.
type loopPlan struct {
	// before is the layout that the loop needs, with each carry's Init.
	before layout
	// body is the last step of a round, which leaves each Next where Init was.
	body *step
}

// region returns the best way from any path of a beam through a loop or an arm.
func (p *placer) region(beam []*step, holder *Inst) *step {
	r := holder.Inner
	if !r.Loop {
		return p.arm(beam[0], holder)
	}
	if p.plans[r] == nil {
		p.plans[r] = p.planLoop(r, beam[0])
	}
	plan := p.plans[r]
	arranged := make([]*step, len(beam))
	for i, s := range beam {
		arranged[i] = p.arrange(s, &plan.before)
	}
	return p.pass(cheapest(arranged), plan.before, holder, plan.body)
}

// pass returns the step that runs a region, whose body starts from a layout and
// ends with the given step.
func (p *placer) pass(s *step, before layout, holder *Inst, body *step) *step {
	r := holder.Inner
	next := s.then(runRegion, holder)
	next.inner = body
	next.after = r.rename(before, (*Carry).initValue, (*Carry).resultValue)
	p.retire(&next.after, r.end)
	return next
}

func (c *Carry) initValue() *Inst   { return c.Init }
func (c *Carry) paramValue() *Inst  { return c.Param }
func (c *Carry) nextValue() *Inst   { return c.Next }
func (c *Carry) resultValue() *Inst { return c.Result }

// rename returns a layout in which one value of each carry stands for another.
func (r *Region) rename(l layout, from, to func(*Carry) *Inst) layout {
	for _, c := range r.Carries {
		l.replace(from(c).id, to(c).id)
	}
	return l
}

// arm places a region that runs at most once. It must leave the values that
// outlive it where it found them, since the path that skips it moves nothing.
func (p *placer) arm(s *step, holder *Inst) *step {
	r := holder.Inner
	for r.Test != nil {
		fetched := p.fetchScalar(s, r.Test)
		if fetched == nil {
			break
		}
		s = cheapest(fetched)
	}
	// A copy that was made for the test need not come back.
	entry := s.after.withoutScalarCopies()
	if !p.hasSpareVectorCell(&entry) {
		entry = p.packed(r, entry, scalarNeeds(r), true)
		s = p.arrange(s, &entry)
	}
	body := p.round(r, entry)
	next := p.pass(s, entry, holder, body)
	next.cost += body.cost
	return next
}

// canStart reports whether the rounds of a loop can start from a layout.
func (p *placer) canStart(r *Region, before layout) bool {
	top := r.rename(before, (*Carry).initValue, (*Carry).paramValue)
	for _, o := range r.testOperands() {
		if o.needsScalar() && !top.inScalar(o.Inst.id) {
			return false
		}
	}
	return p.hasSpareVectorCell(&top)
}

// hasSpareVectorCell reports whether arrange is sure to reach a layout.
func (p *placer) hasSpareVectorCell(l *layout) bool {
	return slices.ContainsFunc(p.vectorQueues, func(q queue) bool { return slices.Contains(l[q][:], hole) })
}

// round returns the best path through a region's body that starts from the
// layout before it, and ends with every lasting value back in its cell.
func (p *placer) round(r *Region, before layout) *step {
	top := r.rename(before, (*Carry).initValue, (*Carry).paramValue)
	exit := r.rename(before, (*Carry).initValue, (*Carry).nextValue)
	p.retire(&exit, r.end-1)
	paths := p.search(r, top, &exit)
	for i, s := range paths {
		paths[i] = p.arrange(s, &exit)
	}
	return cheapest(paths)
}

// planLoop tries a few layouts for a loop that is reached by the path s, and
// returns the plan that costs least, counting the moves that set it up.
//
// Each first guess says where the values that do not change should rest. A round
// that is free to leave the carries anywhere then shows where they fall by
// themselves, and that layout is the next guess.
func (p *placer) planLoop(r *Region, s *step) *loopPlan {
	const refinements = 1
	// In a large kernel, a loop this long takes the first layout that will do.
	const longLoop = 100
	var best *loopPlan
	bestCost := math.Inf(1)
	tried := map[layout]bool{}
	for _, guess := range p.guesses(r, s.after.withoutVectorCopies()) {
		for refined := 0; !tried[guess]; refined++ {
			tried[guess] = true
			if p.canStart(r, guess) {
				body := p.round(r, guess)
				cost := p.arrange(s, &guess).cost - s.cost + r.Rounds*body.cost
				if cost < bestCost {
					best, bestCost = &loopPlan{before: guess, body: body}, cost
				}
				if r.weight*body.cost <= p.negligible || p.width == 1 && len(r.Body) > longLoop {
					return best
				}
			}
			if refined < refinements {
				guess = p.naturalExit(r, guess)
			}
		}
	}
	return best
}

// naturalExit returns where a round leaves the carries if it need not put them
// back, as a layout to start from.
func (p *placer) naturalExit(r *Region, before layout) layout {
	resting := before
	for _, c := range r.Carries {
		resting.replace(c.Init.id, hole)
	}
	top := r.rename(before, (*Carry).initValue, (*Carry).paramValue)
	exit := p.search(r, top, &resting)[0].after.withoutVectorCopies()
	return r.rename(exit, (*Carry).nextValue, (*Carry).initValue)
}
