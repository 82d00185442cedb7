package objects

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.starlark.net/syntax"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
)

// Source is a program, and where its lines were written: in a file of their
// own, by the calls that built a kernel, or in a string. Nothing is looked for
// until a position is asked for.
type Source struct {
	Program *isa.Program // nil for a tile move that a script asked for

	file    string
	builtAt []syntax.Position // of each line of a kernel
	traps   map[int]string    // of a kernel, by line

	text    string
	calls   []syntax.Position // the one that was given the text, then its callers
	scripts map[string]string // that may hold it, by name
	once    sync.Once
	literal *literal
}

// callSource returns the source of whatever a call was given.
func callSource(c *bind.Call) *Source {
	const mostCalls = 6
	calls := make([]syntax.Position, min(max(c.Thread.CallStackDepth()-1, 0), mostCalls))
	for i := range calls {
		calls[i] = c.Thread.CallFrame(i + 1).Pos
	}
	return &Source{calls: calls, scripts: bind.Sources(c.Thread)}
}

// call returns the line of the call that was given the text, if it is known.
func (s *Source) call() (at syntax.Position) {
	if len(s.calls) > 0 {
		at = s.calls[0]
		at.Col = 0
	}
	return at
}

// writtenIn reports whether a line that has a position stands among the
// arguments of the call at another.
func (s *Source) writtenIn(call syntax.Position, line int) bool {
	return s.Position(line, 0).IsValid() && s.literal != nil && s.literal.inCall && s.calls[0].String() == call.String()
}

// sourceOfBlock returns the source of a block that Go code started.
func sourceOfBlock(r *machine.Run) *Source {
	s := &Source{}
	if p := r.Program(); p != nil {
		s.Program = p.Program()
	} else if b := r.Block().Entry.Body; b != nil {
		s.Program = b.Program
	}
	return s
}

// Position returns where a line of the assembly was written, or a position
// that is not valid. Its Col is 0 unless a column is given and can be placed.
func (s *Source) Position(line, column int) syntax.Position {
	switch {
	case line < 1:
	case s.file != "":
		return syntax.MakePosition(&s.file, int32(line), int32(column))
	case line <= len(s.builtAt):
		at := s.builtAt[line-1]
		at.Col = 0
		return at
	case s.text != "":
		s.once.Do(func() { s.literal = findLiteral(s.text, s.calls, s.scripts) })
		if s.literal != nil {
			return s.literal.position(line, column)
		}
	}
	return syntax.Position{}
}

// verbatim reports whether a person who goes to a line's position finds that
// line of assembly there.
func (s *Source) verbatim(line int) bool { return s.builtAt == nil && s.Position(line, 0).IsValid() }

// Where names a line of the assembly, and says in which text the number counts.
func (s *Source) Where(line int) string {
	if s.verbatim(line) {
		at := s.Position(line, 0)
		return fmt.Sprintf("line %d of %s", at.Line, at.Filename())
	}
	return fmt.Sprintf("line %d of the assembly", line)
}

var lineMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bon line \d+`) })

// Reword makes each line number in a message say what it counts in, since the
// report's own position is the script's.
func (s *Source) Reword(message string) string {
	return lineMention().ReplaceAllStringFunc(message, func(mention string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(mention, "on line "))
		return "on " + s.Where(line)
	})
}

// explain makes an error of the assembler point into the script.
func (s *Source) explain(err error) error {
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
	inCall := e.source.writtenIn(call, e.faults[0].Line)
	call.Col = 0
	first := e.explain(e.faults[0], call)
	first.InCall = inCall
	for _, fault := range e.faults[1:] {
		first.Details += report(e.explain(fault, call)) + "\n"
	}
	return first
}

func (e *assemblyError) explain(fault *asm.Error, call syntax.Position) bind.Explanation {
	x := bind.Explanation{Pos: e.source.Position(fault.Line, fault.Column), Message: e.source.Reword(fault.Message)}
	for line := range strings.Lines(fault.Excerpt()) {
		x.Details += "  " + strings.TrimSuffix(line, "\n") + "\n"
	}
	if !x.Pos.IsValid() {
		x.Pos = call
		x.Details += fmt.Sprintf("  at line %d, column %d of the assembly\n", fault.Line, fault.Column)
	}
	return x
}

// report returns an explanation as the interpreter would print it.
func report(x bind.Explanation) string {
	text := strings.TrimSuffix(x.Message+"\n"+x.Details, "\n")
	if !x.Pos.IsValid() {
		return text
	}
	return x.Pos.String() + ": " + text
}
