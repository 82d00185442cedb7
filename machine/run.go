package machine

import (
	"context"
	"errors"
	"time"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// Status says where a run stands.
type Status uint8

// The statuses of a run.
const (
	Paused    Status = iota // or running
	Committed               // ended, with all its effects
	Faulted                 // ended by an exception
	Aborted                 // ended by the host, its context or an observer
)

func (s Status) String() string { return [...]string{"paused", "committed", "faulted", "aborted"}[s] }

// The errors of using a run at the wrong time.
var (
	ErrEnded   = errors.New("the block has ended")
	ErrRunning = errors.New("the block is running, and cannot be driven from inside itself")
)

// Run is one execution of a block: live while it is paused, and its record afterwards.
type Run struct {
	m         *Machine
	block     Block
	header    legal.Header
	grid      vector.Grid
	order     Order
	inputs    []*memory.Tile
	outputs   []*memory.Tile // as listed, a stack included
	slots     [memory.Slots]*memory.Tile
	observers []Observer
	program   *ProgramRun

	status   Status
	err      error
	pausable bool
	inEngine bool // the machine's engine holds it
	running  bool
	branches bool // a scalar block's setc held
	event    *Event

	// What the engine held when the run ended.
	final    *vector.Snapshot
	steps    uint64
	position int
	regions  int // that had been made
	results  [isa.MaxOutputGGPRs]uint64

	history

	// overwritten has a bit for each GGPR that the host wrote during a pause,
	// which is later than an argument's Set, though that waits for the commit.
	overwritten uint32
}

// Machine returns the machine that the block runs on.
func (r *Run) Machine() *Machine { return r.m }

// Block returns the block as its header was read: with all three bounds and
// the value of every binding. Do not change its slices.
func (r *Run) Block() *Block { return &r.block }

// Program returns the run of the program that the block is part of, or nil.
func (r *Run) Program() *ProgramRun { return r.program }

// Status says whether and how the block has ended.
func (r *Run) Status() Status { return r.status }

// Done reports whether the block has ended, in any way.
func (r *Run) Done() bool { return r.status != Paused }

// Err returns what ended the block early, or nil.
func (r *Run) Err() error { return r.err }

// Inputs returns the input tiles.
func (r *Run) Inputs() []*memory.Tile { return r.inputs }

// Outputs returns the output tiles, without a stack. Until the block commits
// they show what has been written so far.
func (r *Run) Outputs() []*memory.Tile {
	tiles := make([]*memory.Tile, 0, len(r.outputs))
	for i, t := range r.outputs {
		if r.block.Outputs[i].Queue != isa.QueueS {
			tiles = append(tiles, t)
		}
	}
	return tiles
}

// Binding returns the tiles by their slots in local space, which names addresses.
func (r *Run) Binding() *memory.Binding {
	return &memory.Binding{Tiles: r.slots, Stack: len(r.outputs) > len(r.Outputs())}
}

// Results returns the values of the output GGPRs, as far as the groups have come.
func (r *Run) Results() []uint64 {
	results := r.results
	if r.inEngine {
		results = r.m.engine.Results()
	}
	return results[:min(len(r.block.Results), len(results))]
}

// Steps returns the number of instructions that the block has run.
func (r *Run) Steps() uint64 {
	if r.inEngine {
		return r.m.engine.Steps()
	}
	return r.steps
}

// Step runs one instruction and returns its event, which is valid until the
// next step. After the last instruction the block commits. A tile move runs
// whole and has no event.
func (r *Run) Step() (*Event, error) {
	if err := r.enter(); err != nil {
		return nil, err
	}
	ev, err := r.step()
	return ev, r.leave(err)
}

// Continue runs until the block ends, or until a breakpoint or a watch stops
// it; the Stop is then not nil. If ctx ends first, so does the block.
func (r *Run) Continue(ctx context.Context) (*Stop, error) {
	if err := r.enter(); err != nil {
		return nil, err
	}
	stop, err := r.proceed(ctx)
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

func (r *Run) leave(err error) error {
	if r.running = false; r.program != nil && r.Done() {
		return r.program.follow(err)
	}
	return err
}

func (r *Run) step() (*Event, error) {
	r.seen = true
	if !r.inEngine {
		return nil, r.moveTiles()
	}
	if r.event == nil {
		r.event = new(Event)
	}
	if x := r.m.engine.Step(r.event); x != nil {
		return nil, r.raise(x)
	}
	for _, o := range r.observers {
		if err := o.Instruction(r, r.event); err != nil {
			return nil, r.end(Aborted, err)
		}
	}
	return r.event, r.commitIfDone()
}

// advance runs up to n instructions that nobody watches.
func (r *Run) advance(n uint64) error {
	r.seen = true
	if x := r.m.engine.Advance(n); x != nil {
		return r.raise(x)
	}
	return r.commitIfDone()
}

func (r *Run) commitIfDone() error {
	if r.m.engine.Done() {
		return r.commit()
	}
	return nil
}

// proceed runs to the end or to a stop.
func (r *Run) proceed(ctx context.Context) (stop *Stop, err error) {
	r.running = true
	r.m.groupsTotal.Store(int64(r.grid.Groups))
	if r.inEngine && len(r.observers) == 0 && r.stops().none() {
		err = r.sprint(ctx)
	} else {
		stop, err = r.walk(ctx)
	}
	r.running = false
	r.m.groupsTotal.Store(0)
	r.m.groupsDone.Store(0)
	return stop, err
}

// sprint runs to the end at full speed, on several threads if that pays.
func (r *Run) sprint(ctx context.Context) error {
	e, threads := r.m.engine, r.m.config.Threads
	var start time.Time
	spreadable := threads > 1 && !r.pausable && e.Spreadable()
	if spreadable {
		start = time.Now()
	}
	for {
		if err := r.poll(ctx); err != nil {
			return err
		}
		if err := r.advance(vector.Slice); err != nil || r.Done() {
			return err
		}
		if spreadable && e.WorthSpreading(time.Since(start)) {
			spreadable = false
			e.Spread(ctx, threads, &r.m.groupsDone)
		}
	}
}

// pollsPerBudget spaces out the looks at the memory budget. They catch the
// bookkeeping of one long block, and the outputs that a host keeps of many.
const pollsPerBudget = 16

// poll publishes the progress, and ends the block if ctx has ended or memory
// has run out.
func (r *Run) poll(ctx context.Context) error {
	if ctx.Err() != nil {
		return r.end(Aborted, context.Cause(ctx))
	}
	if r.m.polls++; r.m.polls%pollsPerBudget == 0 {
		if err := budget.Check(); err != nil {
			return r.end(Aborted, err)
		}
	}
	if r.inEngine {
		r.m.groupsDone.Store(int64(r.m.engine.Position()))
	}
	return nil
}

func (r *Run) raiseAtHeader(x *fault.Exception) error {
	x.Block = r.header.Kind.String()
	if h := r.block.Header; h != nil {
		x.Line, x.Instruction = h.Line, h.Text
	}
	return r.end(Faulted, &Exception{Exception: x, Run: r})
}

func (r *Run) raise(x *fault.Exception) error {
	e := r.m.engine
	if x.Kind() == fault.Race {
		x.Other = e.FindRival(x, func() { r.replay(e.Steps()) })
	}
	state := &Group{run: r, id: e.ID(), frozen: e.Snapshot().Group()}
	return r.end(Faulted, &Exception{Exception: x, Run: r, State: state})
}

// end takes from the engine what can still be looked at, and frees the machine.
func (r *Run) end(status Status, err error) error {
	m := r.m
	r.status, r.err, r.regions, m.active = status, err, m.global.Made(), nil
	if e := m.engine; r.inEngine {
		r.inEngine, r.steps, r.position, r.results = false, e.Steps(), e.Position(), e.Results()
		if r.grid.Groups > 0 {
			r.final = e.Snapshot()
		}
		if status == Faulted && r.pausable {
			m.revivable = r
		} else {
			r.edits = nil
			e.Close()
		}
	}
	if failure := r.notify(Observer.End); err == nil {
		return failure
	}
	return err
}
