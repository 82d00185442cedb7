package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/vector"
)

// maxProgramBytes bounds what the runs of one program keep for the host: their
// output tiles, and a few kilobytes for the rest of each.
const maxProgramBytes = 1 << 30

// runBytes is about what a run keeps beside its output tiles.
const runBytes = 4 << 10

// ProgramRun is one execution of a program, or one call of a function in it.
// Until it ends, one of its blocks is the machine's paused block; when that
// commits, the next one starts.
type ProgramRun struct {
	m         *Machine
	program   *isa.Program
	observers []Observer
	pausable  bool
	output    output
	stops     stops
	// call is nil unless the run is a call.
	call *call

	// control is what each block starts from: its Next is the index of the
	// header that runs next.
	control exec.Control
	calls   callStack
	tiles   tileRecycler
	current *Run
	// blocks counts those that have started, which maxBlocks limits.
	blocks, maxBlocks int
	// runs is every block's run, unless this is a call, and keptBytes their size.
	runs      []*Run
	keptBytes int

	// continuing says that Continue is running, so the host is not between blocks.
	continuing bool
	// results holds a0 and a1 as the last block left them.
	results [2]uint64
	err     error
}

// RunProgram runs a program from its first header, and returns a run for each
// block. The blocks before one that raises have committed. For a program of
// many blocks, use [Machine.Call].
func (m *Machine) RunProgram(ctx context.Context, p *isa.Program, observers ...Observer) ([]*Run, error) {
	pr, err := m.startProgram(p, observers, false)
	if err != nil {
		return nil, err
	}
	if !pr.Done() {
		_, err = pr.Continue(ctx)
	}
	return pr.runs, err
}

// StartProgram pauses before the first instruction of a program.
func (m *Machine) StartProgram(p *isa.Program, observers ...Observer) (*ProgramRun, error) {
	return m.startProgram(p, observers, true)
}

func (m *Machine) startProgram(p *isa.Program, observers []Observer, pausable bool) (*ProgramRun, error) {
	pr, err := m.newProgramRun(p, observers, pausable)
	if err != nil {
		return nil, err
	}
	if err := m.Load(p); err != nil {
		return nil, err
	}
	if err := pr.launch(); err != nil {
		return nil, err
	}
	return pr, nil
}

var errNoProgram = errors.New("the program is nil")

// newProgramRun returns a run that stands before the first header. It changes nothing.
func (m *Machine) newProgramRun(p *isa.Program, observers []Observer, pausable bool) (*ProgramRun, error) {
	switch {
	case p == nil:
		return nil, errNoProgram
	case len(p.Headers) == 0:
		return nil, errors.New("the program has no header: add one, or run its body as a block")
	}
	if err := cmp.Or(m.ready(), validateObservers(observers)); err != nil {
		return nil, err
	}
	pr := &ProgramRun{m: m, program: p, observers: slices.Clone(observers), pausable: pausable, output: m.output, maxBlocks: m.config.MaxBlocks}
	pr.control = exec.Control{Program: p, Output: pr.output.write}
	return pr, nil
}

// checkLimit returns the exception of a block past the limit. The program may be nil.
func (p *ProgramRun) checkLimit() *fault.Exception {
	if p == nil || p.blocks <= p.maxBlocks {
		return nil
	}
	x := fault.New(fault.BlockLimit, "the program has run %s without ending", plural.Count(p.maxBlocks, "block"))
	if p.call != nil {
		return x.WithHint("if it does end, raise the machine's max_blocks")
	}
	return x.WithHint("if it does end, raise the machine's max_blocks, or use m.call, which keeps no runs and allows far more")
}

// atEnd reports whether a block that left this control was the last.
func (p *ProgramRun) atEnd(control *exec.Control) bool {
	return control.Exited || control.Next == len(p.program.Headers)
}

// launch starts blocks from the next header on, until one has something to run
// or the program ends.
func (p *ProgramRun) launch() error {
	for !p.atEnd(&p.control) {
		if p.keptBytes > maxProgramBytes {
			return p.finish(fmt.Errorf("the results of the program's %d blocks so far take more than the limit of %d MiB", len(p.runs), maxProgramBytes>>20))
		}
		r := p.nextRun()
		r.readHeader(p.program.Headers[p.control.Next])
		p.enterBlock(r)
		err := r.launch(p.observers)
		p.keep(r)
		if err != nil {
			return p.finish(err)
		}
		if !r.Done() {
			return nil
		}
		p.leaveBlock(r)
	}
	return p.finish(p.checkWhole())
}

// nextRun returns an empty run for the next block. In a call whose runs
// nobody keeps, that is the last block's run again.
func (p *ProgramRun) nextRun() *Run {
	r := p.current
	if r == nil || !r.unseen {
		r = &Run{m: p.m, program: p, output: &p.output}
	} else {
		r.grid, r.order, r.record, r.debugger.offered = vector.Grid{}, vector.Order{}, record{}, false
		r.header.OutputTiles = r.header.OutputTiles[:0]
	}
	r.unseen = p.call != nil && p.continuing
	p.current = r
	return r
}

// enterBlock counts a block whose header has been read, and sets it to fall through.
func (p *ProgramRun) enterBlock(r *Run) {
	p.blocks++
	r.header.Pausable, r.header.Control = p.pausable, p.control
	r.header.Control.Next++
}

// leaveBlock takes the way that a committed block has chosen.
func (p *ProgramRun) leaveBlock(r *Run) {
	left := &r.header.Control
	p.control.Next, p.control.Exited, p.control.Status = left.Next, left.Exited, left.Status
	if from := r.header.Source; from.Flow != isa.Fall && !p.atEnd(left) {
		p.calls.follow(from, left.Link, p.program.Headers[left.Next].Addr, p.m.state.GGPRs[isa.SP])
	}
}

func (p *ProgramRun) keep(r *Run) {
	if p.call != nil {
		return
	}
	p.runs = append(p.runs, r)
	p.keptBytes += runBytes
	for _, t := range r.header.OutputTiles {
		p.keptBytes += t.Size()
	}
}

// follow goes on from the current block, which has ended with err.
func (p *ProgramRun) follow(err error) error {
	if err != nil || p.current.Status() != Committed {
		return p.finish(err)
	}
	p.leaveBlock(p.current)
	return p.launch()
}

// finish ends the program, and returns err.
func (p *ProgramRun) finish(err error) error {
	p.err = err
	p.current.shown()
	copy(p.results[:], p.m.state.GGPRs[isa.A0:])
	// A block that can be stepped back from its fault still needs the stack.
	if p.m.revivable == p.current {
		p.m.faultedCall = p
	} else {
		p.freeStack()
	}
	return err
}

// scalarBlocksPerPoll is how many blocks runScalarBlocks runs between two looks
// at the context.
const scalarBlocksPerPoll = 1024

// runScalarBlocks runs the current block, which is a scalar one that nobody sees
// or observes, and the scalar blocks that follow it. Compiled code is mostly those, and
// launching one would take longer than running it. Their headers have no
// operands and break no rule, so one run stands for each in turn, and ends as
// the last of them.
func (p *ProgramRun) runScalarBlocks(ctx context.Context, e *scalarExecutor) error {
	r := p.current
	h := &r.header
	for n := 0; ; n++ {
		if n%scalarBlocksPerPoll == 0 {
			if err := r.poll(ctx); err != nil {
				return err
			}
		}
		if x := e.Advance(math.MaxUint64); x != nil {
			return r.endWithException(x)
		}
		if p.atEnd(&h.Control) || p.blocks >= p.maxBlocks || p.output.err != nil || !r.unseen {
			return r.commitIfDone()
		}
		next := p.program.Headers[h.Control.Next]
		if next.Kind.Family() != isa.ScalarFamily || p.stops.canStop(next, next.Body) {
			return r.commitIfDone()
		}

		e.Commit()
		e.Close()
		p.leaveBlock(r)
		h.Kind, h.Source, h.Entry.Body = next.Kind, next, next.Body
		p.enterBlock(r)
		e.Start(h)
	}
}

// Program returns the program that is run.
func (p *ProgramRun) Program() *isa.Program { return p.program }

// IsCall reports whether the run is that of [Machine.Call] or [Machine.StartCall].
func (p *ProgramRun) IsCall() bool { return p.call != nil }

// Runs returns a run for each block that has started. A call keeps none.
func (p *ProgramRun) Runs() []*Run { return slices.Clip(p.runs) }

// Blocks returns how many blocks have started.
func (p *ProgramRun) Blocks() int { return p.blocks }

// Current returns the block that is paused, or was the last to start. Its
// Step, Back, Abort, BreakAt and Watch drive the program.
func (p *ProgramRun) Current() *Run { return p.current.shown() }

// Done reports whether the program has ended, in any way.
func (p *ProgramRun) Done() bool { return p.current.Done() }

// Err returns what ended the program early, or nil.
func (p *ProgramRun) Err() error { return p.err }

// Results returns a0 and a1, where a function leaves its results, as they were
// when the program ended. Before that it returns their present values.
func (p *ProgramRun) Results() [2]uint64 {
	if !p.Done() {
		return [2]uint64(p.m.state.GGPRs[isa.A0:])
	}
	return p.results
}

// ExitStatus returns the status that the program gave to the system call exit,
// if it has made that call.
func (p *ProgramRun) ExitStatus() (status int, exited bool) {
	return int(int32(p.control.Status)), p.control.Exited
}

// Continue runs block after block until the program ends, or until a
// breakpoint or a watch stops it; the Stop is then not nil.
func (p *ProgramRun) Continue(ctx context.Context) (*Stop, error) {
	if p.continuing {
		return nil, ErrRunning
	}
	p.continuing = true
	defer func() {
		p.continuing = false
		p.current.shown()
	}()
	for {
		stop, err := p.current.Continue(ctx)
		if stop != nil || err != nil || p.Done() {
			return stop, err
		}
	}
}
