package backend

import (
	"cmp"
	"slices"
)

// placer chooses a queue for every push, and the moves between them.
//
// It goes through a region's instructions with a beam: a few of the most
// promising paths. Each path is extended in every way that the next instruction
// allows, and the best are kept. A path is ranked by the moves that it has made,
// by those that it must make to reach the next layout that is prescribed, and
// last by how long its queues are blocked.
type placer struct {
	values []*Inst
	// vectorQueues are those that the block has, and allQueues adds the scalar ones.
	vectorQueues, allQueues []queue
	// width is the number of paths in the beam.
	width int
	// negligible is a number of moves that is not worth more search.
	negligible float64
	plans      map[*Region]*loopPlan
	// neededUntil has, for each value, the last place that needs its cell. That of
	// a loop's Next reaches into the following round.
	neededUntil []int
}

// A thorough search has a wider beam, which narrows as a kernel grows.
const (
	quickBeamWidth    = 2
	thoroughBeamWidth = 8
	beamEffort        = 1000
)

// place returns the last step of the best path through a kernel.
func place(root *Region, values []*Inst, options Options) *step {
	p := &placer{
		values: values, vectorQueues: allVectorQueues[:options.VectorQueues],
		width: quickBeamWidth, plans: map[*Region]*loopPlan{}, neededUntil: make([]int, len(values)),
	}
	if options.Thorough {
		p.width = thoroughBeamWidth
	}
	p.width = min(p.width, max(beamEffort/root.end, 1))
	p.allQueues = slices.Concat(scalarQueues, p.vectorQueues)
	for id, v := range values[1:] {
		p.neededUntil[id+1] = v.end
	}
	root.eachRegion(func(r *Region) {
		const negligibleShare = 0.01
		p.negligible += negligibleShare * r.weight * float64(len(r.Body))
		for _, c := range r.Carries {
			if r.Loop {
				p.neededUntil[c.Next.id] += max(c.Param.end-r.start, 0)
			}
		}
	})
	best := p.search(root, layout{}, &layout{})[0]
	if len(p.plans) == 0 {
		return best
	}
	// The loops now have their layouts, so the code before each can aim for them.
	return cheapest([]*step{best, p.search(root, layout{}, &layout{})[0]})
}

func cheapest(paths []*step) *step {
	return slices.MinFunc(paths, func(a, b *step) int { return cmp.Compare(a.cost, b.cost) })
}

// queuesToHold lists the queues that a value can be moved to.
func (p *placer) queuesToHold(v *Inst) []queue {
	if v.Class == PerLane {
		return p.vectorQueues
	}
	return p.allQueues
}

// queuesToPush lists the queues that an instruction can push on.
func (p *placer) queuesToPush(in *Inst) []queue {
	if in.mayPushVector() {
		return p.queuesToHold(in)
	}
	return scalarQueues
}

// search returns the best paths through a region's body, best first. They start
// from a layout and aim for another, but do not yet make the moves to reach it.
func (p *placer) search(r *Region, start layout, exit *layout) []*step {
	p.retire(&start, r.start)
	beam := []*step{{action: begin, after: start}}
	aims := p.aims(r, exit)
	var extended []*step
	for i, in := range r.Body {
		if in.Inner != nil {
			beam = append(beam[:0], p.region(beam, in))
			continue
		}
		extended = extended[:0]
		for _, s := range beam {
			extended = p.extend(extended, s, in, aims[i])
		}
		beam = p.keepBest(beam[:0], extended, in.at, aims[i])
	}
	return beam
}

// aims returns, for each instruction of a body, the next layout that is prescribed.
func (p *placer) aims(r *Region, exit *layout) []*layout {
	aims := make([]*layout, len(r.Body))
	aim := exit
	for i, in := range slices.Backward(r.Body) {
		aims[i] = aim
		if in.Inner != nil && in.Inner.Loop {
			aim = &layout{}
			if plan := p.plans[in.Inner]; plan != nil {
				aim = &plan.before
			}
		}
	}
	return aims
}

// retire makes holes of the values that nothing needs after a place.
func (p *placer) retire(l *layout, at int) {
	l.drop(func(v valueID) bool { return p.values[v].end <= at })
}

// extend appends the ways to run an instruction after s.
func (p *placer) extend(paths []*step, s *step, in *Inst, aim *layout) []*step {
	if fetched := p.fetchScalar(s, in); fetched != nil {
		for _, ready := range fetched {
			paths = p.extend(paths, ready, in, aim)
		}
		return paths
	}
	if in.Class == NoValue {
		return append(paths, p.run(s, in, 0))
	}
	// A bridge's store reads its address after the handle has been pushed.
	ownPush := in.paired == nil
	isReady := func(q queue) bool { return p.isExpendable(&s.after, cell{q, oldest}, in, ownPush) }
	// A beam of one would hardly ever keep a move that it can do without.
	onlyReady := p.width == 1 && slices.ContainsFunc(p.queuesToPush(in), isReady)
	triedIdle := false
	for _, q := range p.queuesToPush(in) {
		// Vector queues that hold nothing and are wanted for nothing are all alike.
		idle := !q.isScalar() && s.after.isEmpty(q) && aim.isEmpty(q)
		if idle && triedIdle || onlyReady && !isReady(q) {
			continue
		}
		triedIdle = triedIdle || idle
		for _, ready := range p.makeRoom(s, q, in, ownPush) {
			paths = append(paths, p.run(ready, in, q))
		}
	}
	return paths
}

// fetchScalar returns the ways to copy to a scalar queue the first operand that
// has to be in one and is not. It returns nil if there is no such operand.
func (p *placer) fetchScalar(s *step, in *Inst) (ways []*step) {
	for _, o := range in.operands() {
		if !o.needsScalar() || s.after.inScalar(o.Inst.id) {
			continue
		}
		for _, q := range scalarQueues {
			for _, ready := range p.makeRoom(s, q, in, false) {
				from, _ := ready.after.find(o.Inst.id)
				ways = append(ways, ready.copyTo(from, q))
			}
		}
		break
	}
	return ways
}

// These fractions of a move keep uniform work on the scalar lane, and its operands
// in scalar queues, wherever that costs no move. Worst is a scalar instruction that
// reads a vector register, which must first see that all lanes agree.
const (
	vectorResultCost  = 0.1
	vectorOperandCost = 0.15
	crossingCost      = 0.6
)

// run returns the step in which an instruction runs, and pushes on q if it has a value.
func (p *placer) run(s *step, in *Inst, q queue) *step {
	next := s.then(runInst, in)
	for _, o := range in.operands() {
		if o.Inst == nil {
			continue
		}
		switch {
		case in.Class != Uniform || s.after.inScalar(o.Inst.id):
		case q.isScalar():
			next.cost += crossingCost
		default:
			next.cost += vectorOperandCost
		}
		if o.Inst.end <= in.at {
			next.after.replace(o.Inst.id, hole)
		}
	}
	if in.Class == NoValue {
		return next
	}
	next.to = q
	if in.end > in.at {
		next.after.push(q, in.id)
	} else {
		next.after.push(q, hole)
	}
	if in.Class == Uniform && !q.isScalar() {
		next.cost += vectorResultCost
	}
	return next
}

// makeRoom returns the ways to lose nothing by a push on q, for the sake of an
// instruction. If the push is the instruction's own, it may take the cell of an
// operand that it is the last to read.
func (p *placer) makeRoom(s *step, q queue, in *Inst, ownPush bool) (ways []*step) {
	turns := 0
	for turns < depth && !p.isExpendable(&s.after, cell{q, int8(oldest - turns)}, in, ownPush) {
		turns++
	}
	if turns == 0 {
		return []*step{s}
	}
	if turns < depth {
		turned := s
		for range turns {
			turned = turned.turn(q)
		}
		ways = append(ways, turned)
	}
	ways = p.appendMovesAway(ways, s, q, in, 0)
	// In a full queue, the oldest value may have no other place to go at once.
	for tries := 0; len(ways) == 0 && tries < depth; tries++ {
		ways = p.appendMovesAway(ways, s, q, in, oldest)
		s = s.turn(q)
	}
	return ways
}

// isExpendable reports whether the contents of a cell may be lost before an instruction runs.
func (p *placer) isExpendable(l *layout, c cell, in *Inst, ownPush bool) bool {
	id := l.at(c)
	if id == hole {
		return true
	}
	v := p.values[id]
	if ownPush && v.end <= in.at {
		return true
	}
	if v.Class == PerLane || l.copies(id) == 1 {
		return false
	}
	return ownPush || !(c.queue.isScalar() && in.readsScalar(v))
}

// appendMovesAway appends the ways to move the oldest value of q to another
// queue, which may have to turn up to maxTurns times first.
func (p *placer) appendMovesAway(ways []*step, s *step, q queue, in *Inst, maxTurns int) []*step {
	v := p.values[s.after[q][oldest]]
	others := p.queuesToHold(v)
	if q.isScalar() && in.readsScalar(v) {
		others = scalarQueues
	}
	for _, other := range others {
		for turns := 0; other != q && turns <= maxTurns; turns++ {
			if !p.isExpendable(&s.after, cell{other, int8(oldest - turns)}, in, false) {
				continue
			}
			ready := s
			for range turns {
				ready = ready.turn(other)
			}
			ways = append(ways, ready.moveTo(cell{q, oldest}, other))
			break
		}
	}
	return ways
}

// keepBest appends to beam the best of some paths that end in different layouts.
func (p *placer) keepBest(beam, paths []*step, at int, aim *layout) []*step {
	type ranked struct {
		*step
		rank float64
	}
	best := make([]ranked, 0, thoroughBeamWidth+1)
	for _, s := range paths {
		rank := s.cost + p.movesToReach(&s.after, aim, at) + p.blockage(&s.after, at)
		i := len(best)
		for i > 0 && best[i-1].rank > rank {
			i--
		}
		sameLayout := func(other ranked) bool { return other.after == s.after }
		if i == p.width || slices.ContainsFunc(best[:i], sameLayout) {
			continue
		}
		best = slices.Insert(slices.DeleteFunc(best, sameLayout), i, ranked{s, rank})
		best = best[:min(len(best), p.width)]
	}
	for _, s := range best {
		beam = append(beam, s.step)
	}
	return beam
}

// movesToReach estimates the moves from a layout to one that is aimed for. A
// value that has not been made yet may still be pushed in the right place.
func (p *placer) movesToReach(l, aim *layout, at int) (moves float64) {
	// A hole in the aim takes a push too, but any passing value can give it.
	const holeCost = 0.2
	for q := range queue(queueCount) {
		if aim.isEmpty(q) {
			continue
		}
		for _, v := range aim[q][:l.shortfall(q, aim)] {
			if v == hole {
				moves += holeCost
			} else if p.values[v].at <= at {
				moves++
			}
		}
	}
	return moves
}

// blockage measures how long the next four pushes on each queue must wait for
// values to die, as a fraction of a move. It is least when the values that stay
// long share queues, and leave the others to those that pass.
func (p *placer) blockage(l *layout, at int) float64 {
	// A cell that is blocked for horizon instructions or more costs cellCost.
	const horizon, cellCost = 24, 0.3
	total := 0
	for q := range l {
		wait := 0
		for d := oldest; d >= 0; d-- {
			wait = max(wait, min(p.neededUntil[l[q][d]]-at, horizon))
			total += wait
		}
	}
	return float64(total) * cellCost / horizon
}
