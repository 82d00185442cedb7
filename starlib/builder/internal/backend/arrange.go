package backend

// arranger finds the moves that lead from one layout to another.
//
// It sees each queue as a ring of four cells that can be written only at its
// oldest, and that turns by one cell with each push. The fewest pushes that a
// queue needs say how far it will turn, and so which value each cell of the ring
// must end up with. What is left is to write those cells, in an order that
// overwrites no value before it has moved.
//
// The wanted layout must leave a vector cell free. That cell breaks the cycles.
type arranger struct {
	*placer
	now *step
	// goal has the value that belongs in each cell. It turns with the queues.
	goal layout
	// pushes is how often each queue has yet to turn. It goes below 0 where a queue
	// has turned too far, and must come all the way round.
	pushes [queueCount]int
}

// arrange returns the path from s to a layout that has the same values.
func (p *placer) arrange(s *step, want *layout) *step {
	a := arranger{placer: p, now: s.then(begin, nil)}
	for q := range queue(queueCount) {
		a.pushes[q] = s.after.shortfall(q, want)
		for d := range depth {
			a.goal[q][d] = want[q][(d+a.pushes[q])%depth]
		}
	}
	a.dropSpareCopies()
	for a.writeNext() || a.unblock() || a.writeAny() {
		// Each of these fills a cell for good, or frees one that the next call fills.
	}
	for q := range queue(queueCount) {
		for !want.isEmpty(q) && a.pushes[q]%depth != 0 {
			a.move(cell{q, oldest}, q)
		}
	}
	return a.now
}

// dropSpareCopies leaves each value in one cell: its goal, if it is there.
func (a *arranger) dropSpareCopies() {
	now := &a.now.after
	for c, v := range now.cells {
		if a.goal.at(c) != v && now.copies(v) > 1 {
			now.set(c, hole)
		}
	}
}

func (a *arranger) move(from cell, q queue) {
	a.now = a.now.moveTo(from, q)
	a.goal.push(q, a.goal[q][oldest])
	a.pushes[q]--
}

// write turns a queue until a free cell is its oldest, and moves v there.
func (a *arranger) write(c cell, v valueID) {
	for range oldest - c.depth {
		a.move(cell{c.queue, oldest}, c.queue)
	}
	from, _ := a.now.after.find(v)
	a.move(from, c.queue)
}

func (a *arranger) isWrong(c cell) bool {
	return a.goal.at(c) != hole && a.goal.at(c) != a.now.after.at(c)
}

// firstWrong returns the next cell of q to come round that lacks its value.
func (a *arranger) firstWrong(q queue) (cell, bool) {
	for c := (cell{q, oldest}); c.depth >= 0; c.depth-- {
		if a.isWrong(c) {
			return c, true
		}
	}
	return cell{}, false
}

// writeNext fills a cell that is free, and the next in its queue to need it.
func (a *arranger) writeNext() bool {
	for q := range queue(queueCount) {
		if c, found := a.firstWrong(q); found && a.now.after.at(c) == hole {
			a.write(c, a.goal.at(c))
			return true
		}
	}
	return false
}

// unblock moves a value out of a cell that another is waiting for, to a cell
// that none is.
func (a *arranger) unblock() bool {
	for q := range queue(queueCount) {
		blocked, found := a.firstWrong(q)
		if !found {
			continue
		}
		v := a.now.after.at(blocked)
		if spare, ok := a.cheapestSpare(a.values[v]); ok {
			a.write(spare, v)
			return true
		}
	}
	return false
}

// cheapestSpare returns a free cell without a goal that can hold v.
func (a *arranger) cheapestSpare(v *Inst) (best cell, found bool) {
	bestCost := 0
	for _, q := range a.queuesToHold(v) {
		wrong, hasWrong := a.firstWrong(q)
		for c := (cell{q, oldest}); c.depth >= 0; c.depth-- {
			if a.goal.at(c) != hole || a.now.after.at(c) != hole {
				continue
			}
			cost := int(oldest - c.depth)
			onTheWay := cost < a.pushes[q] && !(hasWrong && wrong.depth > c.depth)
			if !a.goal.isEmpty(q) && !onTheWay {
				cost += depth
			}
			if !found || cost < bestCost {
				best, bestCost, found = c, cost, true
			}
		}
	}
	return best, found
}

// writeAny fills any free cell that lacks its value, although its queue must
// then come round again for the cells before it.
func (a *arranger) writeAny() bool {
	for c, v := range a.goal.cells {
		if a.now.after.at(c) == hole {
			a.write(c, v)
			return true
		}
	}
	return false
}
