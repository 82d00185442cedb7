package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/cmd/lxsh/internal/repl"
	"example.com/lxsh/cmd/lxsh/internal/testrun"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib"
)

func runCommand() command {
	return command{
		name: "run", operands: "FILE [ARG...]", passesArgs: true,
		summary: "Run a script or a program. lxsh FILE does the same.",
		text: "Flags go before the file; what follows it is the script's argv.\nThe file - is standard input.\n\n" +
			"A program is an ELF file, a listing or assembly. It runs from its entry, _start\n" +
			"or main, and its output and exit status are lxsh's. With -i it is then p, and\n" +
			"its call is c.",
		setup: func(flags *flag.FlagSet) action {
			r := &runFlags{}
			flags.Func("c", "run `CODE` in place of a file", func(code string) error {
				if r.name != "" {
					return errors.New("give -c once, with ; or a new line between statements")
				}
				r.name, r.source = "<code>", []byte(code)
				return nil
			})
			flags.BoolVar(&r.inspect, "i", false, "open the REPL afterwards, or at the failure")
			flags.Func("trace", "write what every block does to `FILE`, as JSON Lines", r.setTrace)
			ignoreFlag(flags, &r.ignore, "run past these `RULES`, or kinds of rule, with commas between")
			flags.BoolVar(&r.stats, "stats", false, "print statistics of all blocks to standard error, by source line or function")
			r.report.declare(flags)
			return r.run
		},
	}
}

type runFlags struct {
	name string
	// source is the script, if it is in no file. program is set if the file is no script.
	source  []byte
	program *isa.Program

	inspect bool
	stats   bool
	trace   string
	report  reportFlags
	ignore  fault.Set
}

func (r *runFlags) run(c *console.Console, args []string) error {
	if r.name == "" {
		if len(args) == 0 {
			return usagef("run needs a file")
		}
		r.name, args = args[0], args[1:]
		if err := r.read(c, args); err != nil {
			return err
		}
	}
	collector, err := r.report.start(r.name, r.trace)
	if err != nil {
		return err
	}
	options := starlib.Options{Report: collector, Output: c.Out, ErrOutput: c.Err, Args: args, Ignore: r.ignore}
	if r.stats {
		options.Stats = new(trace.Meter)
	}
	err = r.withTrace(c, func(observers []machine.Observer) error {
		options.Observers = observers
		return r.runIn(c, starlib.New(options))
	})
	// A run that failed has statistics too, unless it never got as far as a block.
	if r.stats {
		if total := options.Stats.Stats(); err == nil || total.Blocks() > 0 {
			fmt.Fprintln(c.Err, total)
		}
	}
	return err
}

// read reads a program, or a script from standard input. That happens before
// the run, since waiting for input is no slow run to show progress for.
func (r *runFlags) read(c *console.Console, args []string) (err error) {
	switch {
	case r.name == "-":
		r.name = "<stdin>"
		r.source, err = io.ReadAll(io.LimitReader(c.In, starlib.MaxSource+1))
	case isProgram(r.name) && len(args) > 0:
		err = usagef("a program takes no arguments, and got %q: flags go before the file", args[0])
	case isProgram(r.name):
		r.program, err = loadProgram(c, r.name)
	}
	return err
}

func (r *runFlags) runIn(c *console.Console, in *starlib.Interpreter) error {
	err := c.Watch(in.Progress, func(ctx context.Context) error {
		switch {
		case r.program != nil:
			return callProgram(ctx, in, r.program)
		case r.source != nil:
			return in.RunSource(ctx, r.name, bytes.NewReader(r.source))
		}
		return in.RunFile(ctx, r.name)
	})
	if unwritten := r.report.write(c, r.name, err); unwritten != nil {
		if err != nil {
			report(c, err)
		}
		return unwritten
	}
	if status, exited := errors.AsType[exitStatus](err); exited && r.inspect {
		return cmp.Or(repl.Run(c, in, nil), error(status))
	}
	failure, ran := errors.AsType[*starlib.Error](err)
	if ran && failure.Skipped {
		fmt.Fprintln(c.Err, "skipped:", failure.Message)
		failure, err = nil, nil
	}
	if err == nil && !r.inspect && strings.HasSuffix(r.name, testrun.FileSuffix) {
		fmt.Fprintf(c.Err, "lxsh: no test was run; lxsh test %s runs them\n", r.name)
	}
	if !r.inspect || err != nil && !ran {
		return err
	}
	if err := repl.Run(c, in, failure); err != nil || failure == nil {
		return err
	}
	return errReported
}
