package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/trace"
)

// withTrace calls work with the observers that -trace asks for, and finishes the
// trace however work ends. A trace that is not whole fails the run, even if
// the script caught the error.
func (r *runFlags) withTrace(c *console.Console, work func([]machine.Observer) error) error {
	if r.trace == "" {
		return work(nil)
	}
	if r.source == nil {
		if _, err := os.Stat(r.name); err != nil {
			return work(nil) // which says so, and leaves an old trace alone
		}
		if sameFile(r.name, r.trace) {
			return usagef("-trace would overwrite the script")
		}
	}
	f, err := os.OpenFile(r.trace, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	w := trace.NewWriter(f)
	err = work([]machine.Observer{w})
	failure := cmp.Or(w.Close(), f.Close())
	switch {
	case failure == nil:
		return err
	case err == nil:
		return failure
	case errors.Is(err, errors.Unwrap(failure)): // it is what ended the script
		return err
	}
	report(c, err)
	return failure
}

func (r *runFlags) setTrace(path string) error {
	if path == "" || path == "-" || isSource(path) || isProgram(path) {
		return errors.New("want the file to write, such as trace.jsonl, and then the script")
	}
	r.trace = path
	return nil
}
