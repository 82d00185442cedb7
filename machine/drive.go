package machine

import (
	"cmp"
	"context"
	"time"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/machine/vector"
)

// Step runs one instruction, or the whole of a block that has no body, and
// returns its event, which is valid until the next step. After the last step
// the block commits.
func (r *Run) Step() (*Event, error) {
	if err := r.enter(); err != nil {
		return nil, err
	}
	r.debugger.offered = true
	ev, err := r.step()
	return ev, r.leave(err)
}

// Continue runs until the block ends, or until a breakpoint or a watch stops
// it; the Stop is then not nil. If ctx ends first, so does the block.
func (r *Run) Continue(ctx context.Context) (*Stop, error) {
	if err := r.enter(); err != nil {
		return nil, err
	}
	var stop *Stop
	var err error
	if r.stops().canStop(r.header.Source, r.header.Entry.Body) {
		stop, err = r.shown().runObserved(ctx)
	} else if r.audience.wantsEvents() {
		stop, err = r.runObserved(ctx)
	} else {
		err = r.runUnobserved(ctx)
	}
	r.m.clearProgress()
	return stop, r.leave(err)
}

// Abort ends the block as a fault would: it commits nothing, and the global
// stores made so far stay.
func (r *Run) Abort() error {
	if err := r.enter(); err != nil {
		return err
	}
	return r.leave(r.end(Aborted, nil))
}

// enter starts a call of the host's that drives the block.
func (r *Run) enter() error {
	switch {
	case r.Done():
		return ErrEnded
	case r.running:
		return ErrRunning
	}
	r.running = true
	return nil
}

// leave ends such a call. If the block has ended, its program goes on.
func (r *Run) leave(err error) error {
	r.running = false
	if !r.Done() {
		return err
	}
	if err == nil {
		err = r.output.err
	}
	if r.program != nil {
		return r.program.follow(err)
	}
	return err
}

// step runs one step with an event, and tells those who want it.
func (r *Run) step() (*Event, error) {
	if r.audience.event == nil {
		r.audience.event = new(Event)
	}
	ev := r.audience.event
	if x := r.executor.Step(ev); x != nil {
		return nil, r.endWithException(x)
	}
	err := r.audience.tell(r, ev)
	switch {
	case err == nil:
		return ev, r.commitIfDone()
	case ev.Whole:
		// The block has had all its effects on memory and ACC, so it is too
		// late to abort it.
		return nil, cmp.Or(err, r.commitIfDone())
	}
	return nil, r.end(Aborted, err)
}

// runUnobserved runs to the end at full speed, on several threads if that pays.
func (r *Run) runUnobserved(ctx context.Context) error {
	if e, ok := r.executor.(*scalarExecutor); ok && r.unseen && len(r.audience.members) == 0 {
		return r.program.runScalarBlocks(ctx, e)
	}
	engine, _ := r.executor.(*vectorExecutor)
	threads := r.m.config.Threads
	spreadable := engine != nil && threads > 1 && !r.header.Pausable && engine.Spreadable()
	var start time.Time
	if spreadable {
		start = time.Now()
	}
	for {
		if err := r.poll(ctx); err != nil {
			return err
		}
		if x := r.executor.Advance(vector.Slice); x != nil {
			return r.endWithException(x)
		}
		if r.executor.Done() {
			return r.commitIfDone()
		}
		r.publishProgress()
		if spreadable && engine.WorthSpreading(time.Since(start)) {
			spreadable = false
			engine.Spread(ctx, threads, &r.m.groupsDone)
		}
	}
}

// runObserved runs to the end or to a stop. It makes events only where an
// observer or a watch needs them, and looks at the breakpoints only where one
// may hold.
func (r *Run) runObserved(ctx context.Context) (*Stop, error) {
	nextPoll := r.Steps()
	for !r.Done() {
		if r.Steps() >= nextPoll {
			nextPoll = r.Steps() + vector.Slice
			r.publishProgress()
			if err := r.poll(ctx); err != nil {
				return nil, err
			}
		}
		if !r.debugger.offered {
			r.debugger.offered = true
			if stop, err := r.atBreakpoint(); stop != nil || err != nil {
				return stop, err
			}
		}
		stop, err := r.moveOn()
		r.debugger.offered = false
		if stop != nil || err != nil {
			return stop, err
		}
	}
	return nil, nil
}

// moveOn runs one step if its event is needed, and otherwise as many as nobody
// wants to see.
func (r *Run) moveOn() (*Stop, error) {
	stops := r.stops()
	if r.body != nil && stops.watches.empty() {
		position := r.body.position()
		if wanted := r.audience.nextWanted(position); wanted != position {
			var marks []bool
			if guarded := r.nextGuarded(position); guarded == position {
				marks = stops.breakpoints.marks(r.header.Entry.Body)
			} else {
				wanted = min(wanted, guarded)
			}
			if x := r.body.advanceUntil(vector.Slice, wanted, marks); x != nil {
				return nil, r.endWithException(x)
			}
			return nil, r.commitIfDone()
		}
	}
	ev, err := r.step()
	if err != nil {
		return nil, err
	}
	return r.atWatch(ev), nil
}

// pollsPerBudget spaces out the looks at the memory budget. They catch the
// bookkeeping of one long block, and the outputs that a host keeps of many.
const pollsPerBudget = 16

// poll ends the block if ctx has ended or memory has run out.
func (r *Run) poll(ctx context.Context) error {
	if ctx.Err() != nil {
		return r.end(Aborted, context.Cause(ctx))
	}
	if r.unseen && r.Steps() == 0 {
		return nil // The blocks before this one have left nothing behind.
	}
	r.m.polls++
	if r.m.polls%pollsPerBudget != 0 {
		return nil
	}
	if err := budget.Check(); err != nil {
		return r.end(Aborted, err)
	}
	return nil
}

func (r *Run) publishProgress() {
	if r.body != nil {
		r.m.groupsTotal.Store(int64(r.grid.Groups))
		r.m.groupsDone.Store(int64(r.body.position()))
	}
}

// clearProgress writes only after a block that has published some, as an atomic
// store would be a large part of a short block's time.
func (m *Machine) clearProgress() {
	if m.groupsTotal.Load() != 0 {
		m.groupsTotal.Store(0)
		m.groupsDone.Store(0)
	}
}
