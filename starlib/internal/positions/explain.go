package positions

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/syntax"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/starlib/internal/bind"
)

// Explain makes an error of the assembler point into the script.
func (s *Source) Explain(err error) error {
	if faults, ok := errors.AsType[asm.ErrorList](err); ok {
		return &assemblyError{faults, s}
	}
	return err
}

// assemblyError implements [bind.Explainer] for the faults of one text.
type assemblyError struct {
	faults asm.ErrorList
	source *Source
}

func (e *assemblyError) Error() string { return e.faults.Error() }
func (e *assemblyError) Unwrap() error { return e.faults }

func (e *assemblyError) Explain(call syntax.Position) bind.Explanation {
	inCall := e.source.WrittenIn(call, e.faults[0].Line)
	call.Col = 0
	first := e.explain(e.faults[0], call)
	first.InCall = inCall
	for _, fault := range e.faults[1:] {
		first.Details += Report(e.explain(fault, call)) + "\n"
	}
	return first
}

func (e *assemblyError) explain(fault *asm.Error, call syntax.Position) bind.Explanation {
	x := bind.Explanation{Pos: e.source.Position(fault.Line, fault.Column), Message: fault.Worded(e.source.Name)}
	for line := range strings.Lines(fault.Excerpt()) {
		x.Details += "  " + strings.TrimSuffix(line, "\n") + "\n"
	}
	if !x.Pos.IsValid() {
		x.Pos = call
		x.Details += fmt.Sprintf("  at line %d, column %d of the assembly\n", fault.Line, fault.Column)
	}
	return x
}

// Report returns an explanation as the interpreter would print it.
func Report(x bind.Explanation) string {
	text := strings.TrimSuffix(x.Message+"\n"+x.Details, "\n")
	if !x.Pos.IsValid() {
		return text
	}
	return x.Pos.String() + ": " + text
}
