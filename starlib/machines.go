package starlib

import (
	"cmp"
	"io"
	"os"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/kernels"
	"example.com/lxsh/starlib/internal/objects"
)

// A script's machine, run, program or kernel is a view of a Go value. The
// functions in this file pass between the two and copy nothing, so the host and
// the script must take turns with what they share.

// MachineOf returns the machine behind a script's value, if it is one.
func MachineOf(v starlark.Value) (*machine.Machine, bool) { return objects.MachineOf(v) }

// RunOf returns the run behind a script's value, if it is one. Of a paused
// program, that is the block which it has come to.
func RunOf(v starlark.Value) (*machine.Run, bool) { return objects.RunOf(v) }

// ProgramOf returns the program behind a script's value, if it is one.
func ProgramOf(v starlark.Value) (*isa.Program, bool) { return objects.ProgramOf(v) }

// KernelOf returns the kernel behind a script's value, if it is one.
func KernelOf(v starlark.Value) (*builder.Kernel, bool) { return kernels.Unwrap(v) }

// NewMachine returns m as a value for the interpreter's scripts. The options'
// observers, coverage and statistics see the blocks that scripts run on it.
// Like the three methods that follow, it returns None for nil.
func (in *Interpreter) NewMachine(m *machine.Machine) starlark.Value {
	if m == nil {
		return starlark.None
	}
	return objects.NewMachine(m, in.loader.options.session())
}

// NewRun returns a run that the host started, paused or ended, as a value for
// the interpreter's scripts.
func (in *Interpreter) NewRun(r *machine.Run) starlark.Value {
	if r == nil {
		return starlark.None
	}
	return objects.NewMachine(r.Machine(), in.loader.options.session()).Adopt(r)
}

// NewProgram returns p as a value for the interpreter's scripts, as asm would.
func (*Interpreter) NewProgram(p *isa.Program) starlark.Value {
	if p == nil {
		return starlark.None
	}
	return objects.NewProgram(p)
}

// NewKernel returns k as a value that the interpreter's scripts can run, print
// and add to.
func (in *Interpreter) NewKernel(k *builder.Kernel) starlark.Value {
	if k == nil {
		return starlark.None
	}
	return kernels.Wrap(k, in.running)
}

// session returns what the machines of the scripts have in common.
func (o *Options) session() *objects.Session {
	return &objects.Session{
		Host: o.host(), Observers: o.Observers, Stats: o.Stats, Report: o.Report, Ignore: o.Ignore,
		Stdout: cmp.Or[io.Writer](o.Output, os.Stdout), Stderr: cmp.Or[io.Writer](o.ErrOutput, os.Stderr),
	}
}
