package backend

import (
	"cmp"
	"slices"
)

// guesses lists the layouts from which planLoop starts, those that differ least
// from the present one first. Each has some queues for the work of a round, and
// keeps the values that rest out of them as far as there is room.
func (p *placer) guesses(r *Region, now layout) []layout {
	needs := scalarNeeds(r)
	perLaneCarries := 0
	for _, c := range r.Carries {
		if c.Param.Class == PerLane {
			perLaneCarries++
		}
	}
	workQueues := min(perLaneCarries/depth+1, len(p.vectorQueues))
	return []layout{
		now,
		p.cleared(r, now, needs, workQueues),
		p.cleared(r, now, needs, min(workQueues+1, len(p.vectorQueues))),
		p.packed(r, now, needs, true),
		p.packed(r, now, needs, false),
	}
}

// cleared returns the layout that a few moves make of now, so that one scalar
// queue and some vector queues hold the carries and nothing else.
func (p *placer) cleared(r *Region, now layout, needs map[*Inst]scalarNeed, vectorWorkQueues int) layout {
	isCarried := func(id valueID) bool {
		return slices.ContainsFunc(r.Carries, func(c *Carry) bool { return c.Init.id == id })
	}
	// The work goes where the fewest values have to make way.
	var misfits [queueCount]int
	for c, id := range now.cells {
		if isCarried(id) {
			misfits[c.queue]--
		} else {
			misfits[c.queue]++
		}
	}
	byMisfits := func(queues []queue) []queue {
		return slices.SortedStableFunc(slices.Values(queues), func(a, b queue) int { return cmp.Compare(misfits[a], misfits[b]) })
	}
	scalars, vectors := byMisfits(scalarQueues), byMisfits(p.vectorQueues)
	vectorWork, vectorRest := vectors[:vectorWorkQueues], vectors[vectorWorkQueues:]
	scalarWork, scalarRest := scalars[:1], scalars[1:]

	homes := func(id valueID) []queue {
		v := p.values[id]
		switch {
		case isCarried(id) && v.Class == PerLane:
			return vectorWork
		case isCarried(id):
			return scalarWork
		case v.Class == PerLane:
			return vectorRest
		case needs[v] >= readOnlyFromScalar:
			return scalarRest
		}
		return slices.Concat(scalarRest, vectorRest)
	}
	want := now
	var movers []valueID
	for c, id := range now.cells {
		if !slices.Contains(homes(id), c.queue) {
			movers = append(movers, id)
		}
	}
	slices.SortStableFunc(movers, func(a, b valueID) int { return cmp.Compare(needs[p.values[b]], needs[p.values[a]]) })
	// A value that finds no room stays where it is, and may find some once others have moved.
	for range 2 {
		for _, id := range movers {
			want.moveToAny(id, homes(id))
		}
	}
	return want
}

// moveToAny moves a value to the one of some queues that must turn least to take
// it, unless it is in one of them already or all are full.
func (l *layout) moveToAny(v valueID, queues []queue) {
	from, _ := l.find(v)
	if slices.Contains(queues, from.queue) {
		return
	}
	for turns := range depth {
		for _, q := range queues {
			if l[q][oldest-turns] != hole {
				continue
			}
			l.set(from, hole)
			for range turns {
				l.push(q, l[q][oldest])
			}
			l.push(q, v)
			return
		}
	}
}

// scalarNeed ranks how much a region gains from having a value in a scalar queue.
type scalarNeed int

const (
	unread scalarNeed = iota
	readByVector
	readByScalar
	readOnlyFromScalar
	readByTest
)

// scalarNeeds returns the need of each value that a region reads. A carry's is
// under its Init.
func scalarNeeds(r *Region) map[*Inst]scalarNeed {
	needs := map[*Inst]scalarNeed{}
	r.walk(func(in *Inst) {
		for _, o := range in.operands() {
			need := readByVector
			if o.needsScalar() {
				need = readOnlyFromScalar
			} else if in.Class == Uniform {
				need = readByScalar
			}
			needs[o.Inst] = max(needs[o.Inst], need)
		}
	})
	for _, o := range r.testOperands() {
		needs[o.Inst] = readByTest
	}
	for _, c := range r.Carries {
		needs[c.Init] = needs[c.Param]
	}
	return needs
}

// packed returns a layout with the values of now, in which those that a region
// carries share some queues and those that rest share others. One scalar queue is
// for resting values. Unless fillScalars is set it gets only those that must be
// scalar, which leaves it room for the work of a round.
func (p *placer) packed(r *Region, now layout, needs map[*Inst]scalarNeed, fillScalars bool) layout {
	// The newest value of a queue comes first. A carry is as new as its Next.
	madeAt := map[*Inst]int{}
	var carried, resting []*Inst
	for _, c := range r.Carries {
		madeAt[c.Init] = c.Next.at
		carried = append(carried, c.Init)
	}
	for _, id := range now.cells {
		if v := p.values[id]; !slices.Contains(carried, v) {
			madeAt[v] = v.at
			resting = append(resting, v)
		}
	}

	restingNeed := readOnlyFromScalar
	if fillScalars {
		restingNeed = unread
	}
	carriedScalars, carried := takeNeediest(carried, needs, unread, depth)
	restingScalars, resting := takeNeediest(resting, needs, restingNeed, depth)
	// What the vector queues cannot take, with one cell left free, stays scalar.
	for _, scalars := range []*[]*Inst{&restingScalars, &carriedScalars} {
		for _, vectors := range []*[]*Inst{&resting, &carried} {
			excess := len(resting) + len(carried) - (len(p.vectorQueues)*depth - 1)
			var taken []*Inst
			taken, *vectors = takeNeediest(*vectors, needs, unread, min(excess, depth-len(*scalars)))
			*scalars = append(*scalars, taken...)
		}
	}

	var want layout
	for _, list := range [][]*Inst{carriedScalars, restingScalars, carried, resting} {
		slices.SortStableFunc(list, func(a, b *Inst) int { return cmp.Compare(madeAt[b], madeAt[a]) })
	}
	fill(&want, &now, scalarQueues, restingScalars, carriedScalars)
	fill(&want, &now, p.vectorQueues, resting, carried)
	return want
}

// takeNeediest parts up to count uniform values that have at least some need from the rest.
func takeNeediest(values []*Inst, needs map[*Inst]scalarNeed, least scalarNeed, count int) (taken, rest []*Inst) {
	slices.SortStableFunc(values, func(a, b *Inst) int { return cmp.Compare(needs[b], needs[a]) })
	for _, v := range values {
		if v.Class == Uniform && needs[v] >= least && len(taken) < count {
			taken = append(taken, v)
		} else {
			rest = append(rest, v)
		}
	}
	return taken, rest
}

// fill puts resting values, and then carried ones, into some queues of want. The
// two share a queue only if they must. To save moves, the resting values take the
// queues where most of them are now, and stay in their cells if all can.
func fill(want, now *layout, queues []queue, resting, carried []*Inst) {
	restingIn := func(q queue) (count int) {
		for _, v := range resting {
			if slices.Contains(now[q][:], v.id) {
				count++
			}
		}
		return count
	}
	queues = slices.Clone(queues)
	slices.SortStableFunc(queues, func(a, b queue) int { return cmp.Compare(restingIn(b), restingIn(a)) })

	for i, q := range queues {
		count := min(len(resting), depth)
		if count > 0 && restingIn(q) == count && len(carried) <= (len(queues)-i-1)*depth {
			resting = slices.DeleteFunc(resting, func(v *Inst) bool {
				d := slices.Index(now[q][:], v.id)
				if d >= 0 {
					want[q][d] = v.id
				}
				return d >= 0
			})
			continue
		}
		values := slices.Clone(resting[len(resting)-count:])
		resting = resting[:len(resting)-count]
		// The carries that the later queues cannot take come here.
		extra := len(carried) - (len(queues)-i-1)*depth
		if count == 0 {
			extra = len(carried)
		}
		extra = min(max(extra, 0), depth-count)
		values = slices.Concat(carried[:extra], values)
		carried = carried[extra:]
		for d, v := range values {
			want[q][d] = v.id
		}
	}
}
