package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/lxsh/internal/safefile"
)

// windDown is how long a command has to write its reports after SIGTERM. CI
// systems wait ten seconds or so before they kill.
const windDown = 5 * time.Second

// termination is why work stops after SIGTERM or SIGHUP.
type termination struct{ signal syscall.Signal }

func (t termination) Error() string { return t.signal.String() }

// status is what a shell reports for a process that the signal killed.
func (t termination) status() int { return 128 + int(t.signal) }

// HandleSignals makes SIGTERM and SIGHUP stop work as Ctrl-C does, and end any
// wait for input, so that the command can finish its files. It makes Ctrl-\ end
// the process with a message, where Go would print every goroutine's stack.
func (c *Console) HandleSignals() {
	quit, ending := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)
	signal.Notify(ending, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay ignored.
		signal.Notify(ending, syscall.SIGHUP)
	}
	alive, end := context.WithCancelCause(c.alive)
	c.alive = alive
	go func() {
		<-quit
		c.abandon(errInterrupted, 1)
	}()
	go func() {
		t := termination{(<-ending).(syscall.Signal)}
		end(t)
		if c.heeded.Load() {
			time.Sleep(windDown)
		}
		c.abandon(t, t.status())
	}()
}

// TerminationStatus returns the exit status for the signal that has told lxsh
// to end, if one has.
func (c *Console) TerminationStatus() (status int, ok bool) {
	t, ok := errors.AsType[termination](context.Cause(c.alive))
	return t.status(), ok
}

// abandon ends the process without waiting for its work, or for the lock that
// a blocked write may hold.
func (c *Console) abandon(why error, status int) {
	c.Restore()
	safefile.Abandon()
	fmt.Fprintln(c.Err.w, "\nlxsh:", why)
	os.Exit(status)
}

// Input returns a reader of standard input that stops waiting when lxsh is told
// to end.
func (c *Console) Input() io.Reader {
	c.heeded.Store(true)
	return input{c}
}

type input struct{ console *Console }

func (in input) Read(p []byte) (int, error) {
	type result struct {
		data []byte
		err  error
	}
	alive, done := in.console.alive, make(chan result, 1)
	if alive.Err() != nil {
		return 0, context.Cause(alive)
	}
	// A read cannot be cancelled. It has a buffer of its own, since it may outlive
	// this call.
	buffer := make([]byte, min(len(p), 64<<10))
	go func() {
		n, err := in.console.In.Read(buffer)
		done <- result{buffer[:n], err}
	}()
	select {
	case r := <-done:
		return copy(p, r.data), r.err
	case <-alive.Done():
		return 0, context.Cause(alive)
	}
}
