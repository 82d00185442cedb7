package kernels

import (
	"errors"

	"go.starlark.net/starlark"
)

var errTruth = errors.New("a kernel's value was the condition of a Starlark if, and, or, not or while, but it is not known until the block runs: " +
	"use k.when, k.select or k.loop, and join conditions with &, | and ~")

// Truth is always a mistake, and cannot return an error. So it halts the script,
// which stops at its next call, turn of a loop or use of a kernel. Answering
// true leads into the guarded code, which is likely to do one of those at once.
func (x *value) Truth() starlark.Bool {
	x.k.running.Halt(errTruth)
	return true
}
