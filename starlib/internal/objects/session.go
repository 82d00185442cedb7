package objects

import (
	"io"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
	"example.com/lxsh/starlib/report"
)

// Session is what all the machines of one host's scripts have in common.
type Session struct {
	*bind.Host

	// Observers are told of every block that a script runs.
	Observers []machine.Observer
	// Stats, if set, adds up what those blocks do.
	Stats *trace.Meter
	// Report, if set, gathers them for a web page.
	Report *report.Collector
	// Ignore holds the rules that every machine which a script makes runs past.
	Ignore fault.Set
	// Stdout and Stderr receive what programs write to descriptors 1 and 2.
	Stdout, Stderr io.Writer
}

// Config adds the session's settings to those of one machine.
func (s *Session) Config(c machine.Config) machine.Config {
	c.Ignore = c.Ignore.Union(s.Ignore)
	return c
}

// NewMachine returns a machine as scripts see it. From now on, what its programs
// and kernels print goes where the session's output does.
func NewMachine(core *machine.Machine, session *Session) *Machine {
	core.SetOutput(session.Stdout, session.Stderr)
	return &Machine{core: core, host: session}
}

// MachineOf returns the machine behind a script's value, if it is one.
func MachineOf(v starlark.Value) (*machine.Machine, bool) {
	m, ok := v.(*Machine)
	if !ok {
		return nil, false
	}
	return m.core, true
}

// Adopt returns a run of the machine that Go code started, as scripts see it.
func (m *Machine) Adopt(block *machine.Run) starlark.Value {
	l := m.newLaunch(positions.OfBlock(block))
	if block.Done() {
		return l.run(block)
	}
	l.isCall = block.Program() != nil && len(block.Program().Runs()) == 0
	m.paused = l.follow(block)
	return m.paused.value()
}

// RunOf returns the block that a script's run shows, if the value is a run.
func RunOf(v starlark.Value) (*machine.Run, bool) {
	r, ok := v.(interface{ core() *machine.Run })
	if !ok {
		return nil, false
	}
	return r.core(), true
}

// NewProgram returns a program as scripts see it.
func NewProgram(p *isa.Program) starlark.Value {
	source := positions.OfFile(p.Name)
	source.Program = p
	return program{Source: source}
}

// ProgramOf returns the program behind a script's value, if it is one.
func ProgramOf(v starlark.Value) (*isa.Program, bool) {
	p, ok := v.(program)
	if !ok {
		return nil, false
	}
	return p.Program, true
}
