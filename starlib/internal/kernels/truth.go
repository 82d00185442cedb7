package kernels

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/bind"
)

// Truth is always a mistake, and cannot return an error; nor would cancelling
// the thread stop it before the next call. So the kernel keeps the mistake, and
// raises it in place of whatever it is asked next. Answering true leads into
// the guarded code, which is likely to ask at once.
func (x *value) Truth() starlark.Bool {
	if x.k.pending == nil {
		x.k.pending = &truthError{x.k.where()}
	}
	return true
}

// takePending returns the mistake that is waiting to be reported, once. The
// kernel has taken no store since it was made.
func (k *kernel) takePending() (err error) {
	err, k.pending = k.pending, nil
	return err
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
