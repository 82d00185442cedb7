package starlib

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/machine"
	"example.com/lxsh/starlib/internal/bind"
)

// Interpreter runs Starlark in one set of global variables, which stay as
// they are after an error or a cancellation. Only [Interpreter.Progress] may
// be called while another method runs.
//
// A failure of the script is an [*Error].
type Interpreter struct {
	output   io.Writer
	globals  *namespace
	loader   *loader
	progress bind.Progress
	running  *bind.Running
	entries  int                 // REPL entries so far
	offered  starlark.StringDict // the variables that Offer has set
	caseSets []*caseSet          // those made at the top level of a script
}

// New returns an interpreter whose m is a fresh machine, or that of the options.
func New(options Options) *Interpreter {
	if options.Output == nil {
		options.Output = os.Stdout
	}
	options.running = new(bind.Running)
	module, script := options.predeclared()
	return &Interpreter{running: options.running, output: options.Output, globals: newNamespace(script), loader: newLoader(&options, module), offered: starlark.StringDict{}}
}

// RunFile runs a script.
func (in *Interpreter) RunFile(ctx context.Context, name string) error {
	text, err := in.loader.read(name)
	if err != nil {
		return err
	}
	return in.runText(ctx, name, text)
}

// RunSource runs the script that r holds. Errors carry name, and loads are
// relative to it.
func (in *Interpreter) RunSource(ctx context.Context, name string, r io.Reader) error {
	if r == nil {
		return fmt.Errorf("the script %s has no reader", name)
	}
	text, err := bind.ReadSource(name, r)
	if err != nil {
		return err
	}
	return in.runText(ctx, name, text)
}

func (in *Interpreter) runText(ctx context.Context, name, text string) error {
	return in.run(ctx, func(thread *starlark.Thread) error {
		return in.loader.run(thread, name, text, in.globals)
	})
}

// Call calls a Starlark function, such as one from [Interpreter.Global].
func (in *Interpreter) Call(ctx context.Context, fn starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) (result starlark.Value, err error) {
	err = in.run(ctx, func(thread *starlark.Thread) (err error) {
		result, err = starlark.Call(thread, fn, args, kwargs)
		return err
	})
	return result, err
}

// Global returns the value of a global variable or builtin, or nil.
func (in *Interpreter) Global(name string) starlark.Value { return in.globals.get(name) }

// SetGlobal assigns a global variable.
func (in *Interpreter) SetGlobal(name string, value starlark.Value) { in.globals.set(name, value) }

// Machine returns the machine that scripts got as m.
func (in *Interpreter) Machine() *machine.Machine { return in.loader.options.Machine }

// Progress returns a few words on how far the running block has come, or "".
// Any goroutine may call it.
func (in *Interpreter) Progress() string { return in.progress.String() }

// run calls body on a new thread, since a cancelled one stays cancelled.
func (in *Interpreter) run(ctx context.Context, body func(*starlark.Thread) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var writeErr error
	thread := &starlark.Thread{Load: in.loader.load}
	thread.Print = func(thread *starlark.Thread, line string) {
		if _, err := io.WriteString(in.output, line+"\n"); err != nil {
			writeErr = err
			cancel(err)
			thread.Cancel(err.Error())
		}
	}
	bind.SetContext(thread, ctx)
	bind.SetSources(thread, in.loader.sources)
	thread.SetLocal(caseSetsKey, &in.caseSets)
	in.progress.Watch(thread)
	in.running.Enter(thread)
	enforceLimits(ctx, thread)
	stop := func() { thread.Cancel(context.Cause(ctx).Error()) }
	defer context.AfterFunc(ctx, stop)()
	if ctx.Err() != nil {
		stop() // AfterFunc would let a short script finish first
	}

	defer func() {
		if p := recover(); p != nil {
			err = &Error{Message: fmt.Sprint("internal error in lxsh: ", p)}
		}
	}()
	err = body(thread)
	err = cmp.Or(in.running.TakeMistake(), err, writeErr)
	if err != nil {
		return in.explain(err, context.Cause(ctx))
	}
	return nil
}

// enforceLimits ends runaway recursion long before Starlark's own limit, which
// takes hundreds of megabytes of stack to reach, and a loop that fills memory
// with Starlark's own values. The step counter is the only hook there is. Every
// call takes a step, so it looks again after as many as could reach the limit.
func enforceLimits(ctx context.Context, thread *starlark.Thread) {
	const framesPerStep = 4 // a function, and the builtins that it was called through
	var passed error
	thread.SetMaxExecutionSteps(maxCallDepth / framesPerStep)
	thread.OnMaxSteps = func(thread *starlark.Thread) {
		if passed != nil { // assert.fails caught the error, and the script goes on.
			thread.Uncancel()
			if ctx.Err() != nil {
				thread.Cancel(context.Cause(ctx).Error())
			}
		}
		room := maxCallDepth - thread.CallStackDepth()
		if room < 0 {
			passed = fmt.Errorf("recursion is deeper than the limit of %d calls", maxCallDepth)
		} else {
			passed = budget.Check()
		}
		if passed != nil {
			thread.Cancel(passed.Error())
			room = 0
		}
		thread.SetMaxExecutionSteps(thread.Steps + uint64(max(room/framesPerStep, 1)))
	}
}
