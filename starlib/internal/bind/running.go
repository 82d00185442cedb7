package bind

import "go.starlark.net/starlark"

const runningKey = "lxsh.running"

// Running is what the threads of one interpreter share, for the methods of a
// value that Starlark gives no thread, or no way to fail.
type Running struct {
	Thread *starlark.Thread // the one that runs now
	// Mistake is an error that such a method could not return. Whoever takes it
	// raises it.
	Mistake error
}

// Enter makes thread the one that runs.
func (r *Running) Enter(thread *starlark.Thread) {
	r.Thread = thread
	thread.SetLocal(runningKey, r)
}

// TakeMistake returns the mistake that is waiting to be reported, once.
func (r *Running) TakeMistake() (err error) {
	err, r.Mistake = r.Mistake, nil
	return err
}

// RunningOf returns what thread shares with its interpreter. A host's own
// thread shares nothing.
func RunningOf(thread *starlark.Thread) *Running {
	if r, ok := thread.Local(runningKey).(*Running); ok {
		return r
	}
	return &Running{Thread: thread}
}
