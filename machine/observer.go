package machine

import (
	"cmp"
	"math"
	"slices"

	"example.com/lxsh/machine/event"
)

// Event tells what one instruction did in one group, or what a block without a
// body did.
type Event = event.Event

// Touch is bytes that were read or written.
type Touch = event.Touch

// Observer is told what blocks do. An error from any method aborts the block,
// unless it has had its effects already, and is returned to whoever drives it.
//
// An observer gets every event, which makes a block run on one thread and
// several times slower, unless it is a [Selective] one.
type Observer interface {
	// Begin is called once the header has been read, even if it raises.
	Begin(*Run) error
	// Instruction is called after each step that took effect. The event is
	// valid only during the call.
	Instruction(*Run, *Event) error
	// Rewind is called when the run has been stepped back: only the events of
	// its first [Run.Steps] instructions still stand. That may revive a run
	// that faulted.
	Rewind(*Run) error
	// End is called when the block has committed, faulted or been aborted.
	End(*Run) error
}

// Selective is an [Observer] that says how much of each block it wants, and so
// costs no more than that.
type Selective interface {
	Observer
	// Wants is called for each block, just before Begin. The run has its
	// header and its groups, but no registers yet.
	Wants(*Run) Interest
}

// Interest is what an observer wants of a block beside Begin, Rewind and End.
type Interest struct {
	// Events asks for events. If Groups is not nil, they are only those of the
	// groups with these ids, and the other groups run at full speed. A scalar
	// block, and a block without a body, count as group 0.
	Events bool
	Groups []int
	// Count asks the block to count, in all groups: see [Run.Counts]. That needs no events.
	Count event.CountLevel
	// Transient promises that the observer keeps nothing that it got from a run
	// once the block has committed. A call can then use the run and its tiles
	// again, which makes its small blocks several times faster.
	Transient bool
}

// EventFunc is an [Observer] of events alone.
type EventFunc func(*Run, *Event) error

// Instruction calls f.
func (f EventFunc) Instruction(r *Run, ev *Event) error { return f(r, ev) }

// Begin does nothing.
func (EventFunc) Begin(*Run) error { return nil }

// Rewind does nothing.
func (EventFunc) Rewind(*Run) error { return nil }

// End does nothing.
func (EventFunc) End(*Run) error { return nil }

// audience is the observers of one block, and what they want together.
type audience struct {
	members []member
	// everyGroup says that some member wants the events of all groups. If not,
	// positions lists, rising, the places in the running order of the groups
	// that any member wants.
	everyGroup bool
	positions  []int
	count      event.CountLevel
	// transient says that no member keeps the run.
	transient bool

	// event is the storage that every step's event uses.
	event *Event
}

// member is an observer, with its Groups sorted.
type member struct {
	Observer
	Interest
}

// gather asks each observer what it wants of a run.
func (a *audience) gather(r *Run, lists ...[]Observer) {
	*a = audience{members: a.members[:0], transient: true, event: a.event}
	for _, list := range lists {
		for _, o := range list {
			a.add(r, o)
		}
	}
	slices.Sort(a.positions)
}

func (a *audience) add(r *Run, o Observer) {
	interest := Interest{Events: true}
	if selective, ok := o.(Selective); ok {
		interest = selective.Wants(r)
	}
	if interest.Events && interest.Groups == nil {
		a.everyGroup = true
	} else if interest.Events {
		interest.Groups = slices.Clone(interest.Groups)
		slices.Sort(interest.Groups)
		groups := max(r.grid.Groups, 1)
		for _, id := range interest.Groups {
			if id >= 0 && id < groups {
				a.positions = append(a.positions, r.order.Position(id, groups))
			}
		}
	}
	a.count, a.transient = max(a.count, interest.Count), a.transient && interest.Transient
	a.members = append(a.members, member{o, interest})
}

func (a *audience) wantsEvents() bool { return a.everyGroup || len(a.positions) > 0 }

// noPosition is a place in the running order after every group's.
const noPosition = math.MaxInt

// nextWanted returns the first position, from this one on, whose group's events
// are wanted, or noPosition.
func (a *audience) nextWanted(position int) int {
	if a.everyGroup {
		return position
	}
	i, _ := slices.BinarySearch(a.positions, position)
	if i == len(a.positions) {
		return noPosition
	}
	return a.positions[i]
}

// tell gives an event to the observers that want it, up to the first that fails.
func (a *audience) tell(r *Run, ev *Event) error {
	for i := range a.members {
		o := &a.members[i]
		wanted := o.Events
		if wanted && o.Groups != nil {
			_, wanted = slices.BinarySearch(o.Groups, max(ev.Group, 0))
		}
		if !wanted {
			continue
		}
		if err := o.Instruction(r, ev); err != nil {
			return err
		}
	}
	return nil
}

// notify tells every observer, and returns the first error.
func (r *Run) notify(tell func(Observer, *Run) error) (first error) {
	for _, o := range r.audience.members {
		first = cmp.Or(first, tell(o.Observer, r))
	}
	return first
}
