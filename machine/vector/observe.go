package vector

import (
	"math/bits"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// observation is who, beside the block's own watcher, is told of accesses.
type observation struct {
	// event is the event being filled in, during Step.
	event *event.Event
	// racing is the search for the other side of a race, during its replay.
	racing *racingAccessFinder
	// observedAccess is the access of the instruction that is running.
	observedAccess memory.Access
}

func (e *Engine) isObserved() bool {
	return e.block.Count != event.CountNothing || e.observesAccesses()
}

func (e *Engine) observesAccesses() bool {
	return e.block.Count == event.CountMemory || e.block.WatchAccess != nil || e.event != nil || e.racing != nil
}

// runObserved is the instruction loop for a block that counts, has marked
// instructions, or has its accesses looked at. It works out each access a
// second time, beforehand, so that no fast path need know of onlookers.
func (e *Engine) runObserved(marks []bool) *fault.Exception {
	counting, observesAccesses := e.block.Count != event.CountNothing, e.observesAccesses()
	for e.steps < e.stopStep {
		s, p, lanes := &e.code.steps[e.pc], e.P(), e.lanes
		// If the queues do not allow the instruction, it raises and has no access.
		observedAccess := observesAccesses && s.accessesMemory && e.occupancy.allows(&s.queues)
		if observedAccess {
			e.describeAccess(s, e.accessLanes(s), &e.observedAccess)
		}
		if x := e.runStep(s); x != nil {
			return x
		}
		if counting {
			e.countRun(s, p, lanes)
		}
		if observedAccess {
			e.reportAccess(s, &e.observedAccess)
		}
		if marks != nil && marks[e.pc] {
			break
		}
	}
	return nil
}

// countRun counts an instruction that ran under the mask p in a group of so many lanes.
func (e *Engine) countRun(s *step, p uint64, lanes int) {
	counts := &e.counts
	c := &counts.Instructions[s.pc]
	if s.once {
		c.Runs++
	} else {
		c.AddPerLaneRun(p, lanes)
	}
	if s.jumps && e.pc != s.pc+1 {
		c.Taken++
	}
	counts.VectorRegsPeak = max(counts.VectorRegsPeak, e.occupancy.liveVectors())
	counts.BridgesPeak = max(counts.BridgesPeak, e.bridge.OpenCount())
}

// reportAccess tells everyone who looks of an access that has taken effect.
func (e *Engine) reportAccess(s *step, a *memory.Access) {
	if e.block.Count == event.CountMemory {
		countAccess(&e.counts.Instructions[s.pc], a, s.accessKind)
	}
	if watch := e.block.WatchAccess; watch != nil {
		watch(e.id, s.in, a, s.accessKind)
	}
	if e.event != nil {
		addTouches(e.event, s, a)
	}
	if e.racing != nil {
		e.racing.see(e, s, a)
	}
}

// reportedLane returns the number by which events and exceptions know a lane.
func reportedLane(s *step, lane int) int {
	if s.once {
		return fault.None
	}
	return lane
}

func addTouches(ev *event.Event, s *step, a *memory.Access) {
	for lane := range lanemask.Lanes(a.Mask) {
		t := event.Touch{Lane: reportedLane(s, lane), Space: a.Space, Address: a.Address(lane), Size: a.Size}
		if s.accessKind != access.Write {
			ev.Reads = append(ev.Reads, t)
		}
		if s.accessKind != access.Read {
			ev.Writes = append(ev.Writes, t)
		}
	}
}

// Step runs one instruction and describes it in ev, whose slices it uses again.
func (e *Engine) Step(ev *event.Event) *fault.Exception {
	s := &e.code.steps[e.pc]
	ev.Reset()
	ev.Step, ev.Group, ev.Lanes, ev.Instruction, ev.P, ev.PerLane = e.steps, e.id, e.lanes, s.in, e.P(), !s.once
	e.event = ev
	x := e.Advance(1)
	e.event = nil
	if x != nil {
		return x
	}
	ev.Values = e.appendWritten(ev.Values, s)
	if s.in.Op.Class != isa.Stop {
		ev.LiveVectors, ev.OpenBridges = e.occupancy.liveVectors(), e.bridge.OpenCount()
	}
	return nil
}

// appendWritten appends what an instruction has just written to its destination.
func (e *Engine) appendWritten(values []uint64, s *step) []uint64 {
	switch file := s.in.Dest.File; {
	case file == isa.NoFile:
		return values
	case file.Vector():
		r := e.register(&source{queue: s.queue, depth: 1})
		for lane := range e.lanes {
			values = append(values, r.lane(lane))
		}
		return values
	case s.result != noResult:
		return append(values, e.totals.lastPart)
	case s.in.Op.Class == isa.LoadBridge:
		index, _ := unpackHandle(e.scalars[s.slot])
		return append(values, uint64(index))
	}
	return append(values, e.scalars[s.slot])
}

// countAccess adds the bytes and lines of an access to a counter.
func countAccess(c *event.Counter, a *memory.Access, kind access.Kind) {
	laneBytes := uint64(bits.OnesCount64(a.Mask) * a.Size)
	distinctBytes, lines := extentOf(a)
	c.Lines += lines
	switch kind {
	case access.Read:
		c.BytesRead += laneBytes
	case access.Write:
		c.BytesWritten += distinctBytes
	case access.Atomic:
		c.BytesRead += laneBytes
		c.BytesWritten += laneBytes
	}
}
