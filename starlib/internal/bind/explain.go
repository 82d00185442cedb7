package bind

import (
	"sync/atomic"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Explainer is an error that knows better than the interpreter how to report
// itself. A builtin returns it as it is; if it is wrapped, what the wrapper
// wrote before it stays at the front of the message.
type Explainer interface {
	error
	// Explain is given the position of the call that failed.
	Explain(call syntax.Position) Explanation
}

// Explanation is the report of an error, which prints as "file:line: Message",
// then Details, then the calls that led there.
type Explanation struct {
	Pos     syntax.Position // the zero value means the call; a Col of 0 is not shown
	InCall  bool            // Pos is among the call's arguments, so the call need not be named
	Message string
	Details string         // whole lines, indented, each ending in a newline
	Value   starlark.Value // what the REPL offers as e after the failure; may be nil
}

const progressKey = "lxsh.progress"

// Progress passes word of a long builtin to a host that watches from another
// goroutine.
type Progress struct{ describe atomic.Pointer[func() string] }

// Watch makes p follow the builtins that thread calls.
func (p *Progress) Watch(thread *starlark.Thread) { thread.SetLocal(progressKey, p) }

// String describes the work under way, or is empty.
func (p *Progress) String() string {
	if describe := p.describe.Load(); describe != nil {
		return (*describe)()
	}
	return ""
}

// ShowProgress offers a few words on the running builtin, such as "group 12 of
// 4096", until done is called. Another goroutine calls describe.
func ShowProgress(thread *starlark.Thread, describe func() string) (done func()) {
	p, ok := thread.Local(progressKey).(*Progress)
	if !ok {
		return func() {}
	}
	outer := p.describe.Swap(&describe)
	return func() { p.describe.Store(outer) }
}
