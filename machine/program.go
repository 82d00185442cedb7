package machine

import (
	"context"
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
)

// MaxProgramBytes bounds what the runs of one program keep for the host: their
// output tiles, and runBytes for the rest of each.
const (
	MaxProgramBytes = 1 << 30
	runBytes        = 4 << 10
)

// ProgramRun is one execution of a program. Until it ends, one of its blocks
// is the machine's paused block; when that commits, the next one starts.
type ProgramRun struct {
	m         *Machine
	program   *isa.Program
	observers []Observer
	pausable  bool

	runs  []*Run
	index int // of the current block's header
	bytes int
	err   error // that kept the next block from starting
	stops stops
}

// RunProgram runs a program's headers in order, and returns a run for each
// block. The blocks before one that raises have committed.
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
	if len(p.Headers) == 0 {
		return nil, errors.New("the program has no header: add one, or run its body as a block")
	}
	pr := &ProgramRun{m: m, program: p, observers: observers, pausable: pausable}
	if err := pr.launch(); err != nil {
		return nil, err
	}
	return pr, nil
}

// launch starts blocks from the current header on, until one has something to run.
func (p *ProgramRun) launch() error {
	for p.index < len(p.program.Headers) {
		if p.bytes > MaxProgramBytes {
			p.err = fmt.Errorf("the results of the program's %d blocks so far take more than the limit of %d MiB", len(p.runs), MaxProgramBytes>>20)
			return p.err
		}
		b := p.m.blockOf(p.program.Headers[p.index])
		b.Observers = p.observers
		r, err := p.m.launch(b, p.pausable, p)
		if r != nil {
			p.keep(r)
		}
		if p.err = err; err != nil || !r.Done() {
			return err
		}
		p.index = p.after(r)
	}
	return nil
}

func (p *ProgramRun) keep(r *Run) {
	p.runs = append(p.runs, r)
	p.bytes += runBytes
	for _, t := range r.outputs {
		p.bytes += t.Size()
	}
}

// after returns the header that follows a committed block.
func (p *ProgramRun) after(r *Run) int {
	if h := r.block.Header; h.Flow == isa.Direct || h.Flow == isa.Cond && r.branches {
		return h.Target
	}
	return p.index + 1
}

// follow goes on from a block that has ended with err.
func (p *ProgramRun) follow(err error) error {
	if err != nil || p.Current().status != Committed {
		return err
	}
	p.index = p.after(p.Current())
	return p.launch()
}

// Program returns the program that is run.
func (p *ProgramRun) Program() *isa.Program { return p.program }

// Runs returns a run for each block that has started.
func (p *ProgramRun) Runs() []*Run { return p.runs }

// Current returns the block that is paused, or was the last to start. Its
// Step, Back, Abort, BreakAt and Watch drive the program.
func (p *ProgramRun) Current() *Run { return p.runs[len(p.runs)-1] }

// Done reports whether the program has ended, in any way.
func (p *ProgramRun) Done() bool { return p.Current().Done() }

// Err returns what ended the program early, or nil.
func (p *ProgramRun) Err() error {
	if p.err != nil {
		return p.err
	}
	return p.Current().err
}

// Continue runs block after block until the program ends, or until a
// breakpoint or a watch stops it; the Stop is then not nil.
func (p *ProgramRun) Continue(ctx context.Context) (*Stop, error) {
	for {
		if stop, err := p.Current().Continue(ctx); stop != nil || err != nil || p.Done() {
			return stop, err
		}
	}
}
