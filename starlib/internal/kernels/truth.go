package kernels

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/bind"
)

// Truth is always a mistake, and cannot return an error; nor would cancelling
// the thread stop it before the next call. So the mistake waits for the next use
// of a kernel, or the end of the script or of an assert.fails. Answering true
// leads into the guarded code, which is likely to use the kernel at once.
func (x *value) Truth() starlark.Bool {
	if x.k.running.Mistake == nil {
		x.k.running.Mistake = &truthError{x.k.where()}
	}
	return true
}

// truthError implements [bind.Explainer], to blame the line that asked.
type truthError struct{ at builder.Position }

func (*truthError) Error() string {
	return "a kernel's value was the condition of a Starlark if, and, or, not or while, but it is not known until the block runs: " +
		"use k.when, k.select or k.loop, and join conditions with &, | and ~"
}

func (e *truthError) Explain(syntax.Position) bind.Explanation {
	return bind.Explanation{Pos: position(e.at), Message: e.Error()}
}

// position returns a line of a script, which is not valid if it is not known.
func position(at builder.Position) syntax.Position {
	if at.Line == 0 {
		return syntax.Position{}
	}
	return syntax.MakePosition(&at.File, int32(at.Line), 0)
}
