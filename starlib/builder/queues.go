package builder

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

const depth = isa.QueueDepth

// layout says which value stands at each place of each queue, newest first. A
// value has at most one place; nil is a hole, whose contents nothing will read.
type layout [isa.U + 1][depth]*inst

func (l *layout) find(v *inst) (q isa.File, d int, ok bool) {
	for q := isa.VT; q <= isa.U; q++ {
		if d := slices.Index(l[q][:], v); d >= 0 {
			return q, d, true
		}
	}
	return 0, 0, false
}

func (l *layout) has(v *inst) bool {
	_, _, ok := l.find(v)
	return ok
}

func (l *layout) replace(old, v *inst) {
	if q, d, ok := l.find(old); ok {
		l[q][d] = v
	}
}

func (l *layout) push(q isa.File, v *inst) {
	copy(l[q][1:], l[q][:])
	l[q][0] = v
}

// drop makes a hole of each value for which gone holds.
func (l *layout) drop(gone func(*inst) bool) {
	for q := range l {
		for d, v := range l[q] {
			if v != nil && gone(v) {
				l[q][d] = nil
			}
		}
	}
}

func values(places []*inst) []*inst {
	return slices.DeleteFunc(slices.Clone(places), func(v *inst) bool { return v == nil })
}

// queues lists those that hold a class of values. A kernel that spills vectors
// keeps the last for the lanes' stack addresses.
func (a *allocator) queues(c class) []isa.File {
	if c == scalar {
		return []isa.File{isa.T, isa.U}
	}
	all := a.target.vectorQueues()
	if a.laneBase {
		return all[:len(all)-1]
	}
	return all
}

// turns returns how often q must turn, moving its oldest value to the front,
// before a push loses nothing. Values that end by the given place do not count.
func (a *allocator) turns(q isa.File, ending int) (int, bool) {
	for n := range depth {
		if v := a.regs[q][depth-1-n]; v == nil || v.end <= ending {
			return n, true
		}
	}
	return 0, false
}

func (a *allocator) turn(q isa.File, times int) {
	for range times {
		a.move(a.regs[q][depth-1], q)
	}
}

// room returns a queue on which v can be pushed. The held values stay in the
// queues, unless they end by the given place.
func (a *allocator) room(v *inst, held []*inst, ending int) isa.File {
	for {
		best, bestTurns, bestCost := isa.NoFile, 0, 0
		for _, q := range a.queues(v.class) {
			if turns, ok := a.turns(q, ending); ok {
				if cost := a.cost(v, q, turns); best == isa.NoFile || cost < bestCost {
					best, bestTurns, bestCost = q, turns, cost
				}
			}
		}
		// Once there is a stack, a store and a load beat three moves.
		if best != isa.NoFile && (bestTurns < depth-1 || !a.spilling(v.class)) {
			a.turn(best, bestTurns)
			return best
		}
		victim := a.victim(v.class, held)
		if _, d, _ := a.regs.find(victim); best != isa.NoFile && (victim == nil || d < depth-1 || a.expected(victim)) {
			a.turn(best, bestTurns)
			return best
		}
		a.evict(victim)
	}
}

// cost estimates, in eighths of a move, what pushing v on q will take, now and
// when the region's end puts the queues back.
func (a *allocator) cost(v *inst, q isa.File, turns int) int {
	const move = 8
	cost := move * turns
	if len(a.frames) > 0 {
		undone := 0
		for d, want := range a.frames[len(a.frames)-1].exit[q] {
			switch {
			case want == nil:
			case want == v:
				cost -= move - 1
			case want == a.regs[q][d]:
				undone = d + 1
			default:
				cost++
			}
		}
		cost += move * undone
	}
	// Values that stay long share queues, and leave the rest to those that pass.
	switch crowded := slices.ContainsFunc(values(a.regs[q][:]), a.lasting); {
	case !a.lasting(v) && crowded:
		cost += move / 2
	case a.lasting(v) && (crowded || q == slices.Max(a.queues(v.class))):
		cost -= move / 4
	}
	return cost
}

// lasting reports whether v would fall off if all coming pushes went its way.
func (a *allocator) lasting(v *inst) bool {
	return v.end > a.now && a.pushes[v.class][v.end-1]-a.pushes[v.class][a.now] >= depth
}

// victim chooses the value to give up its place: one that can do without a
// stack while there is none, then one about to fall off, then the least urgent.
func (a *allocator) victim(c class, held []*inst) *inst {
	var best *inst
	var bestRank []int
	for _, q := range a.queues(c) {
		for d, v := range a.regs[q] {
			if v == nil || slices.Contains(held, v) {
				continue
			}
			rank := []int{0, d / (depth - 1), v.end + 1}
			if !a.spilling(c) && v.recomputable() {
				rank[0] = 1
			}
			if i, _ := slices.BinarySearch(v.uses, a.now); i < len(v.uses) {
				rank[2] = v.uses[i]
			}
			if slices.Compare(rank, bestRank) > 0 {
				best, bestRank = v, rank
			}
		}
	}
	return best
}

// fetch brings values into the queues, all at once.
func (a *allocator) fetch(held ...*inst) {
	for _, v := range held {
		if !a.regs.has(v) {
			a.reload(v, a.room(v, held, never))
		}
	}
}

// never is a place by which no value ends.
const never = -1

// shortfall returns how many pushes it takes to give q the wanted values.
func (a *allocator) shortfall(q isa.File, want *layout) int {
	for n := range depth {
		if slices.EqualFunc(want[q][n:], a.regs[q][:depth-n], func(w, v *inst) bool { return w == nil || w == v }) {
			return n
		}
	}
	return depth
}

// arrange brings the queues into a layout, and forgets every other value.
func (a *allocator) arrange(want layout) {
	a.regs.drop(func(v *inst) bool { return !want.has(v) })
	for _, c := range []class{scalar, vector} {
		for _, q := range a.queues(c) {
			for d := a.shortfall(q, &want) - 1; d >= 0; d-- {
				v := want[q][d]
				if last := a.regs[q][depth-1]; last != nil && last != v {
					a.rescue(last, q, &want)
				}
				switch {
				case v == nil:
					a.pad(c, q)
				case a.regs.has(v):
					a.move(v, q)
				default:
					a.reload(v, q)
				}
			}
		}
	}
}

// rescue takes a value off the queue that is being arranged, to another that
// does not yet matter, or else to the stack.
func (a *allocator) rescue(v *inst, from isa.File, want *layout) {
	for _, q := range a.queues(v.class) {
		spare := want[q] == [depth]*inst{} || q > from
		if turns, ok := a.turns(q, never); ok && spare && q != from {
			a.turn(q, turns)
			a.move(v, q)
			return
		}
	}
	a.evict(v)
}

// tidy lays out one class for a loop so that, if there is room, no round has to
// move anything: the carries go in queues of their own, oldest first, and the
// values that only wait keep out of those.
func (a *allocator) tidy(r *region, c class, want *layout) {
	var carried []*inst
	for _, carry := range slices.SortedFunc(slices.Values(r.carries), func(x, y *carry) int { return y.next.at - x.next.at }) {
		if carry.init.class == c && a.regs.has(carry.init) {
			carried = append(carried, carry.init)
		}
	}
	waiting := a.regs
	waiting.drop(func(v *inst) bool { return slices.Contains(carried, v) })
	queues, total := a.queues(c), 0
	for _, q := range queues {
		total += len(values(waiting[q][:]))
	}
	work := max((len(carried)+depth-1)/depth, 1)
	if total > depth*(len(queues)-work) || a.pushes[c][r.end] == a.pushes[c][r.start] {
		return
	}
	if len(carried) > 1 && total <= depth*(len(queues)-work-1) {
		work++ // one more, for what a round computes on the way
	}
	crowd := func(q isa.File) int { return depth*len(values(waiting[q][:])) - len(values(a.regs[q][:])) }
	slices.SortStableFunc(queues, func(p, q isa.File) int { return crowd(p) - crowd(q) })
	var homeless []*inst
	for _, q := range queues[:work] {
		homeless = append(homeless, values(waiting[q][:])...)
		want[q] = [depth]*inst{}
		carried = carried[copy(want[q][:], carried):]
	}
	for _, q := range queues[work:] {
		n := min(len(homeless), depth-len(values(waiting[q][:])))
		places := slices.Concat(homeless[:n], waiting[q][:])
		if len(values(places[depth:])) > 0 {
			places = values(places)
		}
		want[q], homeless = [depth]*inst{}, homeless[n:]
		copy(want[q][:], places)
	}
}
