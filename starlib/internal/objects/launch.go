package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

// launch is what the blocks share that one call starts.
type launch struct {
	m      *Machine
	source *positions.Source
	// isCall says that the blocks are those of m.call.
	isCall bool

	// traced and counted say that the script asked for a trace, and for statistics.
	traced, counted bool
	// recorder holds both for each block, but meter the statistics of a call,
	// which keeps no blocks. Either may be nil.
	recorder *trace.Recorder
	meter    *trace.Meter
	// callTrace is the trace of a call that has committed, once it is asked for.
	callTrace starlark.Value

	// These two belong to a single block, whose copies of arrays have neither.
	inputTypes  []dtype.Type
	inputShapes [][]int
	// kernel is zero unless that block runs a built kernel.
	kernel KernelCode

	debugger
}

func (m *Machine) newLaunch(source *positions.Source) *launch { return &launch{m: m, source: source} }

// blockMethod returns m.vpar or one of its kin.
func blockMethod(kind isa.BlockKind) func(*Machine, *bind.Call) (starlark.Value, error) {
	return func(m *Machine, c *bind.Call) (starlark.Value, error) {
		call := blockCall{block: machine.Block{Kind: kind}, vs: 16}
		var look lookOptions
		if err := c.Unpack(look.after("body", &call.body, "lb?", &call.lb, "inputs?", &call.inputs, "outputs?", &call.outputs,
			"args?", &call.args, "results?", &call.results, "dr?", &call.block.DR, "vs?", &call.vs)...); err != nil {
			return nil, err
		}
		source, err := m.readCall(c, &call)
		if err != nil {
			return nil, err
		}
		if err := look.trace.checkAgainst(&call.block); err != nil {
			return nil, c.Errorf("%w", err)
		}
		l := m.newLaunch(source).looking(look)
		l.inputTypes, l.inputShapes, l.kernel = call.inputTypes, shapesOf(call.inputs), call.kernel
		r, err := l.block(c, call.block, look.pause)
		if err != nil {
			call.blameStack(err)
			return nil, err
		}
		return r, nil
	}
}

// block runs one block, or starts it and pauses.
func (l *launch) block(c *bind.Call, b machine.Block, pause bool) (Run, error) {
	b.Observers, b.Tag = l.audience(c), l.source
	var started *machine.Run
	err := l.drive(c, func() (err error) {
		if pause {
			started, err = l.m.core.Start(b)
		} else {
			started, err = l.m.core.Run(c.Context(), b)
		}
		return err
	})
	r := l.run(started)
	if err == nil && pause {
		l.m.paused = r
	}
	return r, err
}

func (m *Machine) runProgram(c *bind.Call) (starlark.Value, error) {
	var text starlark.Value
	var look lookOptions
	if err := c.Unpack(look.after("program", &text)...); err != nil {
		return nil, err
	}
	source, err := toSource(c, text, &m.assembled)
	if err != nil {
		return nil, err
	}
	l := m.newLaunch(source).looking(look)
	if look.pause {
		return l.startProgram(c)
	}
	var blocks []*machine.Run
	err = l.drive(c, func() (err error) {
		blocks, err = m.core.RunProgram(c.Context(), source.Program, l.audience(c)...)
		return err
	})
	return l.runList(blocks), err
}

func (l *launch) startProgram(c *bind.Call) (starlark.Value, error) {
	var started *machine.ProgramRun
	if err := l.drive(c, func() (err error) {
		started, err = l.m.core.StartProgram(l.source.Program, l.audience(c)...)
		return err
	}); err != nil {
		return nil, err
	}
	l.m.paused = l.follow(started.Current())
	return l.m.paused.value(), nil
}

// drive lets the machine work, with its progress on show, and words its error
// for the script.
func (l *launch) drive(c *bind.Call, work func() error) error {
	defer bind.ShowProgress(c.Thread, l.m.progress)()
	switch err := work().(type) {
	case nil:
		return nil
	case *machine.Exception:
		l.nameTrap(err.Exception)
		return raised{exception{launch: l, core: err}}
	case *starlark.EvalError: // from a breakpoint's condition
		return err
	default:
		if c.Context().Err() != nil {
			return err
		}
		return c.Errorf("%w", err)
	}
}

func (m *Machine) progress() string {
	done, total := m.core.Progress()
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %s done", done, plural.Count(total, "group"))
}
