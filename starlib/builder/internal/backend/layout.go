package backend

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// queue numbers the queues: vt, vu, vm and vn from 0, then t and u.
type queue int8

const (
	scalarT    = 4
	scalarU    = 5
	queueCount = 6
	depth      = isa.QueueDepth
)

var (
	allVectorQueues = []queue{0, 1, 2, 3}
	scalarQueues    = []queue{scalarT, scalarU}
)

func (q queue) file() isa.File { return isa.VT + isa.File(q) }
func (q queue) isScalar() bool { return q >= scalarT }

// cell is a place in a queue. The newest value has depth 0, and the one at depth
// oldest falls off at the next push.
type cell struct {
	queue queue
	depth int8
}

const oldest = depth - 1

func (c cell) register() isa.Reg { return isa.Reg{File: c.queue.file(), Index: uint8(c.depth + 1)} }

// layout says which live value is in each cell. A uniform value may be in two
// for a while, after it has been copied to a scalar queue, but never at the ends
// of a region.
type layout [queueCount][depth]valueID

func (l *layout) at(c cell) valueID     { return l[c.queue][c.depth] }
func (l *layout) set(c cell, v valueID) { l[c.queue][c.depth] = v }

func (l *layout) push(q queue, v valueID) {
	l[q] = [depth]valueID{v, l[q][0], l[q][1], l[q][2]}
}

// find returns the cell that holds v, preferring a scalar one.
func (l *layout) find(v valueID) (cell, bool) {
	for q := queue(queueCount - 1); q >= 0; q-- {
		for d, other := range l[q] {
			if other == v {
				return cell{q, int8(d)}, true
			}
		}
	}
	return cell{}, false
}

func (l *layout) inScalar(v valueID) bool {
	return slices.Contains(l[scalarT][:], v) || slices.Contains(l[scalarU][:], v)
}

// copies returns the number of cells that hold v.
func (l *layout) copies(v valueID) (n int) {
	for q := range l {
		for _, other := range l[q] {
			if other == v {
				n++
			}
		}
	}
	return n
}

// replace puts v in every cell that holds old.
func (l *layout) replace(old, v valueID) {
	for q := range l {
		for d, other := range l[q] {
			if other == old {
				l[q][d] = v
			}
		}
	}
}

// cells iterates over the cells that hold a value, the vector ones first.
func (l *layout) cells(yield func(cell, valueID) bool) {
	for q := range l {
		for d, v := range l[q] {
			if v != hole && !yield(cell{queue(q), int8(d)}, v) {
				return
			}
		}
	}
}

// drop makes a hole of each value for which gone holds.
func (l *layout) drop(gone func(valueID) bool) {
	for c, v := range l.cells {
		if gone(v) {
			l.set(c, hole)
		}
	}
}

// withoutVectorCopies leaves each value in one cell, a scalar one if it has any.
func (l *layout) withoutVectorCopies() layout {
	single := *l
	for c, v := range l.cells {
		if single.copies(v) > 1 {
			single.set(c, hole)
		}
	}
	return single
}

// withoutScalarCopies leaves each value in one cell, a vector one if it has any.
func (l *layout) withoutScalarCopies() layout {
	var single layout
	for c, v := range l.cells {
		if single.copies(v) == 0 {
			single.set(c, v)
		}
	}
	return single
}

func (l *layout) isEmpty(q queue) bool { return l[q] == [depth]valueID{} }

// shortfall returns how many pushes on q it takes at least to give it the wanted
// values. What is wanted deeper than that is already in line.
func (l *layout) shortfall(q queue, want *layout) int {
nextCount:
	for pushes := range depth {
		for d := pushes; d < depth; d++ {
			if v := want[q][d]; v != hole && v != l[q][d-pushes] {
				continue nextCount
			}
		}
		return pushes
	}
	return depth
}

// step is one action, and the layout that it leaves. Each step points to the one
// before it, so a step is also the whole path that led there, and paths share
// their beginnings.
type step struct {
	prev   *step
	action action
	// inst is the instruction that runs, or the one that stands for the region.
	inst *Inst
	// A move or a copy reads from, and any push goes on to.
	from cell
	to   queue
	// inner is the last step of the region's body.
	inner *step

	after layout
	// cost counts the moves on the path, leaving out those inside loops.
	cost float64
}

type action uint8

const (
	begin     action = iota // A path starts.
	runInst                 // An instruction of the kernel runs.
	moveValue               // A value is pushed again, and gives up its old cell.
	copyValue               // A value is pushed again, and keeps its old cell.
	padQueue                // A hole is pushed.
	runRegion               // A loop or an arm runs.
)

// then returns a step after s that changes nothing yet.
func (s *step) then(a action, in *Inst) *step {
	return &step{prev: s, action: a, inst: in, after: s.after, cost: s.cost}
}

// copyTo returns the step that pushes the value of a cell on q.
func (s *step) copyTo(from cell, q queue) *step {
	next := s.then(copyValue, nil)
	next.from, next.to = from, q
	next.after.push(q, s.after.at(from))
	next.cost++
	return next
}

// moveTo is copyTo for a value that gives up its cell. A hole is moved by
// pushing another.
func (s *step) moveTo(from cell, q queue) *step {
	v := s.after.at(from)
	next := s.then(moveValue, nil)
	if v == hole {
		next.action = padQueue
	}
	next.from, next.to = from, q
	next.after.set(from, hole)
	next.after.push(q, v)
	next.cost++
	return next
}

// turn moves the oldest value of q to its front, which loses nothing.
func (s *step) turn(q queue) *step { return s.moveTo(cell{q, oldest}, q) }
