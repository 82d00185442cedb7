package machine

import "errors"

// history is what a replay needs beyond the block itself. Nothing is recorded
// as a block runs: to go back, it is run again from its start.
type history struct {
	edits     []edit
	floor     uint64 // the step of the host's last change
	replaying bool
	seen      bool // the host has had its chance to stop where the run stands
	own       stops
}

// edit is a change that the host made during a pause.
type edit struct {
	step  uint64
	apply func() error
}

func (r *Run) remember(apply func() error) { r.edits = append(r.edits, edit{r.Steps(), apply}) }

// replay runs the block again up to a step that it has reached before, so
// neither an instruction nor an edit can fail.
func (r *Run) replay(to uint64) {
	e := r.m.engine
	r.replaying = true
	e.Restart()
	for _, change := range r.edits {
		_ = e.Advance(change.step - e.Steps())
		_ = change.apply()
	}
	_ = e.Advance(to - e.Steps())
	r.replaying = false
}

// Back undoes up to n instructions, memory included, and returns how many. It
// goes no further than the block's start or the host's last change to the
// machine. A paused block that faulted is paused again, unless the machine
// has changed since.
func (r *Run) Back(n uint64) (uint64, error) {
	switch m := r.m; {
	case r.running:
		return 0, ErrRunning
	case m.revivable == r:
		r.status, r.err, r.inEngine, r.final = Paused, nil, true, nil
		m.active, m.revivable = r, nil
	case r.status == Committed:
		return 0, errors.New("the block has committed, and a commit cannot be undone")
	case r.Done():
		return 0, errors.New("the block has ended: only one that was paused can step back from a fault, and only until the machine changes")
	case !r.inEngine:
		return 0, nil
	}
	n = min(n, r.Steps()-r.floor)
	r.replay(r.Steps() - n)
	r.seen = true
	if err := r.notify(Observer.Rewind); err != nil {
		return n, r.end(Aborted, err)
	}
	return n, nil
}
