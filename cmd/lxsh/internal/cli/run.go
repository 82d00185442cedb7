package cli

import (
	"bytes"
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
	"example.com/lxsh/starlib"
)

func runCommand() command {
	return command{
		name: "run", operands: "FILE [ARG...]", passesArgs: true,
		summary: "Run a script. lxsh FILE.star does the same.",
		text:    "Flags go before the file; what follows it is the script's argv.\nThe file - is standard input.",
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
			return r.run
		},
	}
}

type runFlags struct {
	name    string
	source  []byte // nil if name is a file to read
	inspect bool
	trace   string
}

func (r *runFlags) run(c *console.Console, args []string) (err error) {
	if r.name == "" {
		if len(args) == 0 {
			return usagef("run needs a file")
		}
		r.name, args = args[0], args[1:]
		if isAssembly(r.name) {
			return usagef("%s is assembly: lxsh check checks it, and a script runs it with m.run(asm(file=%[1]q))", r.name)
		}
	}
	if r.name == "-" { // read now: waiting for input is not a slow run
		r.name = "<stdin>"
		if r.source, err = io.ReadAll(io.LimitReader(c.In, starlib.MaxSource+1)); err != nil {
			return err
		}
	}
	return r.withTrace(c, func(observers []machine.Observer) error {
		return r.runIn(c, starlib.New(starlib.Options{Output: c.Out, Args: args, Observers: observers}))
	})
}

func (r *runFlags) runIn(c *console.Console, in *starlib.Interpreter) error {
	err := c.Watch(in.Progress, func(ctx context.Context) error {
		if r.source == nil {
			return in.RunFile(ctx, r.name)
		}
		return in.RunSource(ctx, r.name, bytes.NewReader(r.source))
	})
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
