package machine

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/internal/storage"
)

// debugger is what a paused run needs in order to stop and to go back. Nothing
// is recorded as a block runs: to go back, it is run again.
type debugger struct {
	// edits lists the host's changes during pauses, which a replay makes again.
	edits []edit
	// registersEdited says that one of them was to a register of the block.
	registersEdited bool
	// floor is the step of the host's last change. The run goes no further back.
	floor     uint64
	replaying bool
	// offered says that the breakpoints have had their chance where the run
	// stands, so that continuing from one does not stop there again.
	offered bool
	// stops serves a block by itself. The blocks of a program share theirs.
	stops stops
}

// edit is a change that the host made after a number of steps.
type edit struct {
	step  uint64
	apply func() error
}

func (r *Run) remember(apply func() error) {
	r.debugger.edits = append(r.debugger.edits, edit{r.Steps(), apply})
}

// replay runs the block again up to a step that it has reached before, so
// neither an instruction nor an edit can fail. It starts no later than from.
func (r *Run) replay(from, to uint64) {
	e := r.body
	r.debugger.replaying = true
	e.rewind(from)
	for _, change := range r.debugger.edits {
		if change.step >= e.Steps() {
			_ = e.Advance(change.step - e.Steps())
			_ = change.apply()
		}
	}
	_ = e.Advance(to - e.Steps())
	r.debugger.replaying = false
}

// replayAll runs the block again from its start to where it stands.
func (r *Run) replayAll() { r.replay(0, r.Steps()) }

// Back undoes up to n instructions, memory included, and returns how many. It
// goes no further than the block's start or the host's last change to the
// machine. A paused block that faulted is paused again, unless the machine
// has changed since.
func (r *Run) Back(n uint64) (uint64, error) {
	switch {
	case r.running:
		return 0, ErrRunning
	case r.m.revivable == r:
		r.revive()
	case r.Status() == Committed:
		return 0, errors.New("the block has committed, and a commit cannot be undone")
	case r.Done():
		return 0, errors.New("the block has ended: only one that was paused can step back from a fault, and only until the machine changes")
	}
	n = min(n, r.Steps()-r.debugger.floor)
	if r.body != nil {
		r.replay(r.Steps()-n, r.Steps()-n)
	}
	r.debugger.offered = true
	if err := r.notify(Observer.Rewind); err != nil {
		return n, r.leave(r.end(Aborted, err))
	}
	return n, nil
}

// revive pauses again a block that faulted, which its executor still holds.
func (r *Run) revive() {
	m := r.m
	r.record = record{}
	r.attach(m.executorOf(r.header.Kind.Family()))
	m.active, m.revivable = r, nil
	if r.program != nil {
		r.program.err = nil
	}
}

// changed notes a change from outside a block. No run steps back past one.
func (m *Machine) changed() {
	if r := m.active.shown(); r != nil {
		r.debugger.floor = r.Steps()
	}
	r := m.revivable
	if r == nil {
		return
	}
	m.revivable = nil
	m.executorOf(r.header.Kind.Family()).Close()
}

// memoryHost keeps a paused block replayable while the host changes memory.
type memoryHost struct{ m *Machine }

func (h memoryHost) Writing(region *storage.Region, off int, data []byte) {
	r := h.m.active
	if r != nil && r.debugger.replaying {
		return
	}
	h.m.changed()
	if r != nil && r.body != nil {
		r.body.Save(region, off, len(data))
		data = slices.Clone(data)
		r.remember(func() error { return region.Write(off, data) })
	}
}

func (h memoryHost) Freeing(region *storage.Region) error {
	if h.m.active != nil {
		return fmt.Errorf("%s cannot be freed while a block is paused: continue or abort it first", region)
	}
	h.m.changed()
	return nil
}
