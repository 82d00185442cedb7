// Package tooling is what the lxsh command needs from an interpreter, and a host
// program does not: REPL entries, completion, help and tests.
//
// Package starlib implements all of it, and sets the variables below when it is
// imported. Declaring it here keeps it out of starlib's promised API, while the
// command, which may not import starlib's internal packages, can still reach it.
package tooling

import (
	"context"
	"errors"

	"go.starlark.net/starlark"
)

var (
	// Of returns the session of a *starlib.Interpreter.
	Of func(interpreter any) Session

	// Help returns the text that help(topic) prints. The error for an unknown
	// topic names the nearest one, of lxsh's own and the caller's others.
	Help func(topic string, others ...string) (string, error)

	// ScanEntry looks at whole lines, each ending in a newline.
	ScanEntry func(entry string) EntryState
)

// Session is the command's view of one interpreter.
type Session interface {
	// Eval runs one entry of a REPL. It passes show the value of each top-level
	// expression that is not None, and keeps the last as the variable _.
	//
	// A function may use a name that a later entry defines, and a load runs its
	// module again if a module's file has been edited.
	Eval(ctx context.Context, entry string, show func(starlark.Value)) error

	// Offer puts the exception of a failure, if it has one, in the variable e, or
	// in e_ if the user has an e of their own. It returns the error with a last
	// line that says which.
	Offer(err error) error

	// Complete returns the word that ends a partly typed entry, and the sorted
	// words that start with it: variables, attributes, names of arguments, or
	// inside a string the help topics, library modules or mnemonics. It calls no
	// function of the script's.
	Complete(entry string) (word string, candidates []string)

	// LoadTests runs a file and returns its tests, of which one may then be run.
	// Two with one name are an error, as are cases that no test_* name holds,
	// since they would never run.
	LoadTests(ctx context.Context, file string) (Suite, error)

	// LoadForTest is LoadTests for a suite that need only hold one test, which an
	// earlier load has listed. Its time does not grow with the other test_* functions.
	LoadForTest(ctx context.Context, file string, test Test) (Suite, error)

	// LoadSharedTests is LoadTests for a suite that can run any number of its
	// tests, one after another, and none can see a trace of an earlier one. It
	// returns nil if the file does not load or holds state that cannot be frozen.
	LoadSharedTests(ctx context.Context, file string) Suite
}

// EntryState says whether the lines typed so far make a REPL entry.
type EntryState int

const (
	// EntryWhole is ready to run, or has a fault that no more text can mend.
	EntryWhole EntryState = iota
	// EntryInBlock could run, but ends in a block that may have more lines.
	EntryInBlock
	// EntryOpen stops inside brackets or a string, or before a block's body.
	EntryOpen
)

// Suite is the tests of one loaded file.
type Suite interface {
	// Tests lists them in the order of their definition.
	Tests() ([]Test, error)
	// Run returns nil if a test passes, which another load may have listed. A shared
	// suite may return [ErrNeedsOwnCopy].
	Run(ctx context.Context, test Test) error
}

// Test is a test_* function, or one of the cases of one.
type Test struct {
	Name string // such as "test_copies/lw/odd"
	Line int    // where it is defined; 0 if not known
	Case int    // its place among the cases of one test_* name
}

// ErrNeedsOwnCopy says that a test tried to change a value of a shared suite. It
// has no verdict yet, and must run again on a copy of the file of its own.
var ErrNeedsOwnCopy = errors.New("the test changes its file's values")
