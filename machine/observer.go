package machine

import "example.com/lxsh/machine/vector"

// Event tells what one instruction did in one group.
type Event = vector.Event

// Touch is the bytes that one lane read or wrote.
type Touch = vector.Touch

// Observer is told what blocks do. An observed block runs on one thread. An
// error from any method aborts the block, unless it has ended already, and is
// returned to whoever drives it.
type Observer interface {
	// Begin is called once the header has been read, even if it raises.
	Begin(*Run) error
	// Instruction is called after each one that took effect. The event is
	// valid only during the call.
	Instruction(*Run, *Event) error
	// Rewind is called when the run has been stepped back: only its first
	// [Run.Steps] events still stand. That may revive a run that faulted.
	Rewind(*Run) error
	// End is called when the block has committed, faulted or been aborted.
	End(*Run) error
}

// EventFunc is an [Observer] of instructions alone.
type EventFunc func(*Run, *Event) error

// Instruction calls f.
func (f EventFunc) Instruction(r *Run, ev *Event) error { return f(r, ev) }

// Begin does nothing.
func (EventFunc) Begin(*Run) error { return nil }

// Rewind does nothing.
func (EventFunc) Rewind(*Run) error { return nil }

// End does nothing.
func (EventFunc) End(*Run) error { return nil }

// notify tells every observer, and returns the first error.
func (r *Run) notify(tell func(Observer, *Run) error) (first error) {
	for _, o := range r.observers {
		if err := tell(o, r); first == nil {
			first = err
		}
	}
	return first
}
