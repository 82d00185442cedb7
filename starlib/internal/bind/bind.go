// Package bind ties Go code to Starlark names. Each builtin and each attribute
// is one record that holds both its code and its documentation, so that
// calling, completion, help and the reference page cannot drift apart.
package bind

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/cover"
)

// Doc describes one name to a user.
type Doc struct {
	Name    string
	Params  string // "(n, dtype, seed=0)" for something to call, else ""
	Text    string // the first sentence serves as the summary
	Example string // Starlark that a test runs; optional
}

// Host is what the embedding program allows its scripts.
type Host struct {
	NoFiles bool
	Dir     string         // where relative paths start; "" is the working directory
	Cover   *cover.Profile // that gathers what their blocks reach; may be nil
	Running *Running       // nil if the host runs its own threads
}

// ErrNoFiles is the answer to any use of a file when the host withholds them.
var ErrNoFiles = errors.New("this host does not allow file access")

// Path returns where a script's file name leads. Every use of a file goes
// through it.
func (h *Host) Path(name string) (string, error) {
	if h.NoFiles {
		return "", fmt.Errorf("%s: %w", name, ErrNoFiles)
	}
	if h.Dir == "" || filepath.IsAbs(name) {
		return name, nil
	}
	return filepath.Join(h.Dir, name), nil
}

const contextKey = "lxsh.context"

// SetContext makes ctx stop the builtins that thread calls, which the
// thread's own Cancel does not reach.
func SetContext(thread *starlark.Thread, ctx context.Context) {
	thread.SetLocal(contextKey, ctx)
}

// Context returns the thread's context, or one that is never cancelled.
func Context(thread *starlark.Thread) context.Context {
	if ctx, ok := thread.Local(contextKey).(context.Context); ok {
		return ctx
	}
	return context.Background()
}

// Call is one call of a builtin or a method.
type Call struct {
	Thread *starlark.Thread
	Name   string
	Args   starlark.Tuple
	Kwargs []starlark.Tuple
}

// Unpack is [starlark.UnpackArgs] for this call.
func (c *Call) Unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.Name, c.Args, c.Kwargs, pairs...)
}

// Errorf returns an error that starts with the called name.
func (c *Call) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", c.Name, fmt.Errorf(format, args...))
}

// Context returns the context of the calling thread.
func (c *Call) Context() context.Context { return Context(c.Thread) }

// Global is a predeclared name: a function if Call is set, else Value.
type Global struct {
	Doc
	Call  func(*Call) (starlark.Value, error)
	Value starlark.Value
}

// Declare adds the globals to dict.
func Declare(dict starlark.StringDict, globals []Global) {
	for _, g := range globals {
		dict[g.Name] = g.Value
		if g.Call != nil {
			dict[g.Name] = builtin(g.Name, g.Call)
		}
	}
}

func builtin(name string, fn func(*Call) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return fn(&Call{thread, name, args, kwargs})
	})
}
