package check

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// walker follows the paths of one body under one header. It always moves the
// states that are furthest back, so those that part at a branch are together
// again where their paths meet.
type walker struct {
	evaluator
	graph
	tiles blankTiles

	// points has an entry for each node of the graph.
	points []point
	// cursor is the first instruction at which a state may be waiting.
	cursor int
	// work counts the instructions stepped, over all states.
	work int
	// rough says that the walk ignores conditions, because an exact one has
	// failed. See admitRoughly.
	rough bool
}

// point is what the walker keeps for one instruction.
type point struct {
	// waiting holds the states that are about to run the instruction.
	waiting []*groupState
	// isTarget says that a branch leads here, so that paths may meet.
	isTarget bool
	outcomes []outcome

	// These belong to an instruction that starts a loop. passes counts the
	// backward branches to it, seenPasses tells them apart, and summaries holds
	// the states that stand for all passes once the loop is no longer unrolled.
	passes     int
	seenPasses map[passKey]bool
	summaries  map[occupancy]*summary

	// seenContents belongs to a rough walk.
	seenContents *contentSets
}

// walkBody follows every path of a body, and returns its findings.
func walkBody(e isa.Entry, s setting, tiles blankTiles) []Finding {
	w := &walker{evaluator: newEvaluator(s), graph: newGraph(e), tiles: tiles}
	w.points = make([]point, len(w.next))
	finished := w.walk()
	if !finished {
		w.rough = true
		w.walk()
	}
	return w.findings()
}

// walk moves a group from the entry to the end of every path. It reports
// whether it finished within its limits, which a rough walk always does.
func (w *walker) walk() bool {
	for pc := range w.points {
		w.points[pc].waiting = nil
	}
	w.points[w.entry].waiting = []*groupState{w.start()}
	w.cursor = w.entry
	for w.cursor < len(w.code) {
		pc, p := w.cursor, &w.points[w.cursor]
		states := p.waiting
		p.waiting, w.cursor = nil, pc+1
		if p.isTarget {
			states = w.meet(pc, states)
		}
		w.work += 1 + len(states)
		if !w.rough && (len(states) > maxOccupancies || w.overBudget()) {
			return false
		}
		if len(states) == 0 {
			continue
		}
		// All states share one name for what the instruction writes, if data
		// decides that. Their values then stay alike, and they can be merged.
		illegal, unknown := w.sig.Instruction(&w.code[pc]), w.unknown()
		for _, s := range states {
			w.step(pc, s, illegal, unknown)
		}
	}
	return true
}

func (w *walker) overBudget() bool { return w.work > maxWork+workPerInstruction*len(w.code) }

// step moves a state over one instruction. illegal is the exception that the
// instruction raises whenever it runs, and unknown the name for its result.
func (w *walker) step(pc int, s *groupState, illegal *fault.Exception, unknown value) {
	in := &w.code[pc]
	o := outcome{Exception: s.check(in, illegal)}
	if in.Op.Has(isa.Jumps) {
		if o.Exception != nil {
			w.record(pc, s, o)
		}
		w.branch(pc, s, o.Exception == nil)
		return
	}
	if o.Exception == nil && in.Local {
		o = w.access(s, in)
	}
	w.record(pc, s, o)
	if in.Op.Class == isa.Stop {
		w.addEdge(pc, w.exit())
		return
	}

	written := unknown
	if illegal == nil && !in.Dest.File.Vector() {
		written = w.result(s, in, unknown)
	}
	s.consume(in)
	w.write(s, in, written)
	if in.Op.Class == isa.QueuePush || in.Op.Class == isa.QueuePop {
		w.narrowMask(s, unknown)
	}
	w.addEdge(pc, pc+1)
	w.points[pc+1].waiting = append(w.points[pc+1].waiting, s)
}
