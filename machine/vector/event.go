package vector

import (
	"math/bits"

	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Event is what Step fills.
type Event = event.Event

// spy is told of each access that takes effect. While there is one, accesses
// take no fast path.
type spy interface {
	saw(e *Engine, s *step, a *memory.Access, kind access.Kind)
}

func laneOf(s *step, lane int) int {
	if s.once {
		return fault.None
	}
	return lane
}

type eventSpy Event

func (ev *eventSpy) saw(_ *Engine, s *step, a *memory.Access, kind access.Kind) {
	for lane := range memory.Lanes(a.Mask) {
		t := event.Touch{Lane: laneOf(s, lane), Space: a.Space, Address: a.Address(lane), Size: a.Size}
		if kind != access.Write {
			ev.Reads = append(ev.Reads, t)
		}
		if kind != access.Read {
			ev.Writes = append(ev.Writes, t)
		}
	}
}

// Step runs one instruction and describes it in ev, whose slices it uses again.
func (e *Engine) Step(ev *Event) *fault.Exception {
	s := &e.code.steps[e.pc]
	*ev = Event{
		Step: e.steps, Group: e.id, Lanes: e.lanes, Instruction: s.in, P: e.P(), PerLane: !s.once,
		Values: ev.Values[:0], Reads: ev.Reads[:0], Writes: ev.Writes[:0],
	}
	e.spy = (*eventSpy)(ev)
	x := e.Advance(1)
	if e.spy = nil; x != nil {
		return x
	}
	ev.Values = e.appendWritten(ev.Values, s)
	if s.in.Op.Class != isa.Stop {
		ev.LiveVectors, ev.OpenBridges = bits.OnesCount64(e.occupancy.vectors), e.bridge.OpenCount()
	}
	return nil
}

func (e *Engine) appendWritten(values []uint64, s *step) []uint64 {
	switch file := s.in.Dest.File; {
	case file == isa.NoFile:
		return values
	case file.Vector():
		r := e.peek(&source{queue: s.queue, depth: 1})
		for lane := range e.lanes {
			values = append(values, r.lane(lane))
		}
		return values
	case s.result >= 0:
		return append(values, e.totals.part)
	case s.in.Op.Class == isa.LoadBridge:
		index, _ := unpackHandle(e.scalars[s.slot])
		return append(values, uint64(index))
	}
	return append(values, e.scalars[s.slot])
}
