// Package cli turns lxsh's command line into a call of one command, and that
// command's error into a message and an exit status. Each command is one file
// and one row of [commands].
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/cmd/lxsh/internal/repl"
	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/starlib"
)

// command is one verb of the command line.
type command struct {
	name     string
	operands string // "FILE [ARG...]"
	summary  string // one line, for the list of commands
	text     string // what its own help adds; may be empty

	// passesArgs leaves whatever follows the first operand unparsed.
	passesArgs bool

	// setup declares the command's flags and returns its action.
	setup func(*flag.FlagSet) action
}

type action func(c *console.Console, operands []string) error

func commands() []command {
	return []command{runCommand(), testCommand(), checkCommand(), asmCommand(), disasmCommand(), diffCommand(), demoCommand(), helpCommand(), versionCommand()}
}

func findCommand(name string) (command, bool) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// errReported makes lxsh fail when the command has already said why.
var errReported = errors.New("failed")

// usageError is a command line that makes no sense.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// defaultMemoryLimit is the budget for arrays, regions and bookkeeping. It
// leaves Go's own needs room under a cap of 4 GB.
const defaultMemoryLimit = 2 << 30

// Main runs a command line and returns the exit status: 0 for success, 1 for
// failure, 2 for wrong usage, and 128 plus the number of a signal that ended it.
func Main(args []string) (status int) {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error like any other
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(defaultMemoryLimit)
	}
	c := console.New()
	c.HandleSignals()
	defer func() {
		p := recover()
		c.Restore()
		safefile.Abandon() // A test that could not be stopped may be writing still.
		if p != nil {
			c.Report(fmt.Errorf("lxsh: internal error: %v", p))
			status = 1
		}
		if signalled, ok := c.TerminationStatus(); ok {
			status = signalled
		}
	}()

	err := dispatch(c, args)
	if failure := c.Out.Failure(); failure != nil {
		err = fmt.Errorf("cannot write to standard output: %w", errors.Unwrap(failure))
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	report(c, err)
	if errors.As(err, new(usageError)) || errors.As(err, new(unreadableError)) {
		return 2
	}
	return 1
}

func report(c *console.Console, err error) {
	switch {
	case errors.Is(err, errReported):
	case errors.As(err, new(*starlib.Error)):
		c.Report(err)
	default:
		c.Report(fmt.Errorf("lxsh: %w", err))
	}
}

// dispatch finds the command. With none, the line is one for run.
func dispatch(c *console.Console, args []string) error {
	if len(args) > 0 && (args[0] == "-version" || args[0] == "--version") {
		return versionCommand().execute(c, args[1:])
	}
	run := runCommand()
	flags, _ := run.flags(c)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(c.Out, overview())
		return nil
	} else if err != nil {
		return usagef("%w\n  hint: lxsh help lists the commands; a command's flags follow its name", flagError(flags, err))
	}
	if flags.NArg() > 0 && !isSet(flags, "c") {
		first, before := flags.Arg(0), args[:len(args)-flags.NArg()]
		if cmd, ok := findCommand(first); ok {
			return cmd.execute(c, slices.Concat(before, flags.Args()[1:]))
		}
		if info, err := os.Stat(first); first != "-" && !strings.HasSuffix(first, ".star") && (err != nil || info.IsDir()) {
			return usagef("unknown command %q%s\n  hint: lxsh help lists the commands", first, suggest.Hint(first, commandNames()))
		}
	}
	if flags.NArg() == 0 && !isSet(flags, "c") {
		if c.Interactive() {
			fmt.Fprint(c.Err, repl.Banner)
		}
		if c.Interactive() || isSet(flags, "i") {
			args = slices.Concat([]string{"-i", "-c", ""}, args)
		} else {
			args = append(slices.Clip(args), "-")
		}
	}
	return run.execute(c, args)
}

func (cmd command) flags(c *console.Console) (*flag.FlagSet, action) {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&c.Color, "color", "`WHEN` to use colour: auto, always or never")
	return flags, cmd.setup(flags)
}

func (cmd command) execute(c *console.Console, args []string) error {
	flags, act := cmd.flags(c)
	operands, err := parse(flags, args, cmd.passesArgs)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(c.Out, cmd.help())
		return nil
	}
	if err == nil && cmd.operands == "" && len(operands) > 0 {
		err = usagef("%s takes no arguments", cmd.name)
	}
	if err == nil {
		err = act(c, operands)
	}
	if errors.As(err, new(usageError)) {
		return fmt.Errorf("%w\n  usage: %s; see lxsh help %s", err, cmd.usage(), cmd.name)
	}
	return err
}

// parse reads flags from anywhere before a "--", and returns the operands.
func parse(flags *flag.FlagSet, args []string, stopAtOperand bool) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, usageError{flagError(flags, err)}
		}
		rest := flags.Args()
		if used := len(args) - len(rest); stopAtOperand || len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

// flagError adds the nearest flag to the complaint about an unknown one.
func flagError(flags *flag.FlagSet, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	var known []string
	flags.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	if near := suggest.Nearest(name, known); near != "" {
		return fmt.Errorf("unknown flag -%s (did you mean -%s?)", name, near)
	}
	return fmt.Errorf("unknown flag -%s", name)
}

func isSet(flags *flag.FlagSet, name string) (set bool) {
	flags.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}
