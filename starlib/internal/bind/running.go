package bind

import (
	"context"
	"strings"

	"go.starlark.net/starlark"
)

const runningKey = "lxsh.running"

// Running is what the threads of one interpreter share, for the methods of a
// value that Starlark gives no thread, or no way to fail.
type Running struct {
	Thread *starlark.Thread // the one that runs now
	// Mistake is an error that such a method could not return. Whoever takes it
	// raises it.
	Mistake error

	// MetFrozen says that a script has met an error about a frozen value.
	MetFrozen bool

	halted bool // Halt has cancelled the thread
}

// Enter makes thread the one that runs.
func (r *Running) Enter(thread *starlark.Thread) {
	r.Thread = thread
	thread.SetLocal(runningKey, r)
}

// Halt makes err the mistake, blamed on the line that runs now, and stops the
// script at its next call or turn of a loop.
func (r *Running) Halt(err error) {
	if r.Mistake != nil || r.Thread == nil {
		return
	}
	r.Mistake, r.halted = &starlark.EvalError{Msg: err.Error(), CallStack: r.Thread.CallStack()}, true
	r.Thread.Cancel(err.Error())
}

// TakeMistake returns the mistake that is waiting to be reported, once. The
// script may then go on, unless its context has ended.
func (r *Running) TakeMistake() (err error) {
	if r.halted {
		r.halted = false
		r.Thread.Uncancel()
		if cause := context.Cause(Context(r.Thread)); cause != nil {
			r.Thread.Cancel(cause.Error())
		}
	}
	err, r.Mistake = r.Mistake, nil
	return err
}

// NoteError is told of each error that a script catches or ends with. Starlark's
// refusals to change a frozen value have no type, only the word.
func (r *Running) NoteError(err error) {
	if err != nil && strings.Contains(err.Error(), "frozen") {
		r.MetFrozen = true
	}
}

// RunningOf returns what thread shares with its interpreter. A host's own
// thread gets a Running of its own on first use.
func RunningOf(thread *starlark.Thread) *Running {
	r, ok := thread.Local(runningKey).(*Running)
	if !ok {
		r = new(Running)
		r.Enter(thread)
	}
	return r
}
