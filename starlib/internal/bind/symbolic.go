package bind

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Symbolic is a value that is not known until a block runs, so that comparing
// it gives a condition and not a bool. Conditions take | and ~, from which
// "in" and "not in" are made.
type Symbolic interface {
	starlark.Value

	// Condition returns "value op other" for one of == != < <= > >=. The value
	// is always on the left: a script's 1 < v arrives as v > 1. It returns
	// nil, nil to leave the answer to Starlark, as for v == None.
	Condition(op syntax.Token, other starlark.Value) (starlark.Value, error)
}

// ErrSymbolicAsserted refuses an assertion about a [Symbolic] value, which
// assert.ne would pass whatever the lanes come to hold.
var ErrSymbolicAsserted = errors.New("a kernel's value is not known until the block runs: k.require(condition, message) checks it then")

// ErrSymbolicInside refuses a comparison of containers whose answer depends on
// a [Symbolic] value in one of them.
var ErrSymbolicInside = errors.New("a list, tuple, dict or struct that holds a kernel's value cannot be compared as a whole: " +
	"compare the values one by one, and join the conditions with &")
