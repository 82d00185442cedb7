// Package starlib runs Starlark scripts that drive a LinxISA machine.
//
// [New] returns a ready [Interpreter]: one set of global variables in which
// files, source text and REPL entries run in turn, each under a context that
// can stop it. A host that has its own Starlark thread takes [Builtins] and
// [Loader] instead.
//
// Nothing is shared between interpreters but an optional [Cache] of compiled
// code, so any number can run at once. Scripts are trusted code: a host can
// withhold files and set a deadline, but one step of Starlark, such as repeating
// a list, can still take any amount of memory.
package starlib

import (
	"cmp"
	"context"
	"io"
	"maps"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/cover"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/report"
)

// The limits on a script. Past one, it fails with an error that names it.
const (
	MaxSource    = bind.MaxSource // bytes in one file
	maxNesting   = 10_000         // levels of syntax, such as the terms of one sum
	maxLoadDepth = 100            // modules that are loading one another
	maxCallDepth = 10_000         // calls that have not returned
)

// Options says what scripts can see and do. The zero value is ready to use.
type Options struct {
	// Output receives what scripts print; nil means standard output. A failed
	// write stops the script.
	Output io.Writer

	// ErrOutput receives what a compiled program writes to its error output; nil
	// means standard error. Its ordinary output goes to Output.
	ErrOutput io.Writer

	// Args is the scripts' argv.
	Args []string

	// Builtins are predeclared in every script and module, over any of ours
	// with the same name.
	Builtins starlark.StringDict

	// Load, if set, supplies scripts and modules in place of the file system.
	// The name has already been made relative to the loading file. The
	// @lxsh// library does not go through it.
	Load func(name string) ([]byte, error)

	// NoFiles makes every use of the file system an error.
	NoFiles bool

	// Dir is where relative file names start; "" is the working directory.
	Dir string

	// Cache, if set, saves compiling a file that another interpreter has run.
	Cache *Cache

	// Machine is the scripts' m, for a host that also holds it; nil means a
	// fresh one. The two must take turns.
	Machine *machine.Machine

	// Ignore holds the rules to run past, on a fresh m and on every machine that
	// a script makes. See [fault.ParseIgnore].
	Ignore fault.Set

	// Observers are told of every block that a script runs, on m or on a
	// machine that it makes.
	Observers []machine.Observer

	// Cover, if set, gathers what those blocks reach, with the lines of their
	// kernels placed in the scripts. Interpreters may share one.
	Cover *cover.Profile

	// Stats, if set, adds up what those blocks do, by the scripts' lines.
	// Interpreters that run at the same time may not share one.
	Stats *trace.Meter

	// Report, if set, gathers those blocks for a web page. It may not be shared
	// either.
	Report *report.Collector

	running *bind.Running // of the interpreter that has these options
}

// machine returns the scripts' m, and makes it if the host gave none.
func (o *Options) machine() *machine.Machine {
	if o.Machine == nil {
		o.Machine = machine.New(o.session().Config(machine.Config{}))
	}
	return o.Machine
}

func (o *Options) host() *bind.Host {
	return &bind.Host{NoFiles: o.NoFiles, Dir: o.Dir, Cover: o.Cover, Running: o.running}
}

// predeclared returns the names that a loaded module sees, and those that a
// script sees.
func (o *Options) predeclared() (module, script starlark.StringDict) {
	module = starlark.StringDict{}
	bind.Declare(module, moduleGlobals(o))
	script = maps.Clone(module)
	bind.Declare(script, scriptGlobals(o))
	maps.Copy(module, o.Builtins)
	maps.Copy(script, o.Builtins)
	return module, script
}

// Builtins returns the names that lxsh predeclares in a script, for a host
// that runs its own thread. Printing goes through that thread's Print.
func Builtins(options Options) starlark.StringDict {
	_, script := options.predeclared()
	return script
}

// ExecFile runs a script on a host's own thread, compiled as lxsh compiles it,
// and returns its global variables. Use it in place of
// [starlark.ExecFileOptions], which answers comparisons without asking lxsh:
// there an array never equals a list, and v == 0 on a kernel's value is False
// and not a condition.
func ExecFile(thread *starlark.Thread, name, text string, predeclared starlark.StringDict) (starlark.StringDict, error) {
	globals := newNamespace(predeclared)
	code, err := new(Cache).compile(name, text, globals.has)
	if err != nil {
		return nil, err
	}
	if bind.Sources(thread) == nil {
		bind.SetSources(thread, map[string]string{})
	}
	bind.Sources(thread)[name] = text
	running := bind.RunningOf(thread)
	err = globals.run(thread, code)
	return globals.exports(), cmp.Or(running.TakeMistake(), err)
}

// Loader returns a function for the Load field of one host thread, which
// finds modules as lxsh does.
func Loader(options Options) func(*starlark.Thread, string) (starlark.StringDict, error) {
	module, _ := options.predeclared()
	return newLoader(&options, module).load
}

// SetContext makes ctx stop the builtins that a host's thread calls, such as a
// running block, which the thread's own Cancel does not reach.
func SetContext(thread *starlark.Thread, ctx context.Context) {
	if thread != nil {
		bind.SetContext(thread, ctx)
	}
}
