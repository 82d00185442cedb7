package cli

import (
	"context"
	"flag"
	"fmt"
	"os"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/trace"
)

// unreadableError is a trace that cannot be compared. It has the exit status of
// wrong usage, so that nothing takes it for a difference.
type unreadableError struct{ error }

func diffCommand() command {
	return command{
		name: "diff", operands: "A B",
		summary: "Name the first place where two traces part.",
		text: "lxsh run -trace FILE writes a trace. Groups are compared one by one, however\n" +
			"they were interleaved. The exit status is 0 if the traces are the same, 1 if\n" +
			"they differ, and 2 if one cannot be read.",
		setup: func(*flag.FlagSet) action { return diff },
	}
}

func diff(c *console.Console, paths []string) error {
	if len(paths) != 2 {
		return usagef("diff needs two traces")
	}
	var sources [2]trace.Source
	for i, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return unreadableError{err}
		}
		defer f.Close()
		sources[i] = trace.Source{Name: path, Reader: f}
	}
	result, err := trace.Diff(context.Background(), sources[0], sources[1])
	if err != nil {
		return unreadableError{err}
	}
	if result.First != nil {
		fmt.Fprintln(c.Out, result.First)
		return errReported
	}
	fmt.Fprintf(c.Out, "the traces are the same: %s, %s\n", plural.Count(result.Blocks, "block"), plural.Count(result.Steps, "step"))
	if result.Remarks > 0 {
		fmt.Fprintf(c.Out, "  line, text and message are not compared, and differ in %s\n", plural.Count(result.Remarks, "place"))
	}
	return nil
}
