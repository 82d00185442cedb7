// Package positions leads from a line of assembly back to where a person wrote
// it: a file of assembly, a string in a script, or the line of a script that
// built it into a kernel. Messages, listings and coverage all ask a [Source].
package positions

import (
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
)

// Source is a program, and where its lines were written. Finding a string in a
// script means parsing the script again, so nothing is looked for until a
// position is asked for.
type Source struct {
	// Program is nil for a block without a body that a script asked for.
	Program *isa.Program

	// file is the name of the file of assembly, if the program came from one.
	file string

	// text is the assembly, if a script gave it as a string.
	text string
	// calls holds the call that was given the program, and then its callers.
	calls []syntax.Position
	// scripts holds the scripts in which the string may stand, by name.
	scripts map[string]string

	searchOnce sync.Once
	literal    *literal

	listOnce sync.Once
	listed   []statement
	// functions maps each symbol that has been met to its name for people. Tests
	// that run side by side may share a program.
	functions sync.Map
}

// mostCalls is how many callers a string is followed back through.
const mostCalls = 6

// OfCall returns a source that knows only the call that the thread is making.
func OfCall(thread *starlark.Thread) *Source {
	calls := make([]syntax.Position, min(max(thread.CallStackDepth()-1, 0), mostCalls))
	for i := range calls {
		calls[i] = thread.CallFrame(i + 1).Pos
	}
	return &Source{calls: calls, scripts: bind.Sources(thread)}
}

// OfText returns the source of a string that the thread's call was given. The
// caller sets the Program, once the text has assembled.
func OfText(thread *starlark.Thread, text string) *Source {
	s := OfCall(thread)
	s.text = text
	return s
}

// OfFile returns the source of a file. The caller sets the Program.
func OfFile(name string) *Source { return &Source{file: name} }

// OfKernel returns the source of a built kernel, whose instructions know the
// lines of the script that made them.
func OfKernel(thread *starlark.Thread, program *isa.Program) *Source {
	s := OfCall(thread)
	s.Program = program
	return s
}

// Call returns the line of the call that was given the text, if it is known.
func (s *Source) Call() (at syntax.Position) {
	if len(s.calls) > 0 {
		at = s.calls[0]
		at.Col = 0
	}
	return at
}

// WrittenIn reports whether a line that has a position stands among the
// arguments of the call at another.
func (s *Source) WrittenIn(call syntax.Position, line int) bool {
	return s.Position(line, 0).IsValid() && s.literal != nil && s.literal.inCall && s.calls[0].String() == call.String()
}

// OfBlock returns the source of a block that Go code started.
func OfBlock(r *machine.Run) *Source {
	s := &Source{}
	if p := r.Program(); p != nil {
		s.Program = p.Program()
	} else if b := r.Entry().Body; b != nil {
		s.Program = b.Program
	}
	return s
}

// Position returns where a line of the assembly was written, or a position
// that is not valid. Its Col is 0 unless a column is given and can be placed.
func (s *Source) Position(line, column int) syntax.Position {
	switch {
	case line < 1:
		return syntax.Position{}
	case s.file != "":
		return syntax.MakePosition(&s.file, int32(line), int32(column))
	case s.text == "":
		return ScriptPosition(s.placeOf(line).Script)
	}
	s.searchOnce.Do(func() { s.literal = findLiteral(s.text, s.calls, s.scripts) })
	if s.literal == nil {
		return syntax.Position{}
	}
	return s.literal.position(line, column)
}

// ScriptPosition returns a script's line as a position, which is not valid if
// the line is not known.
func ScriptPosition(at fault.ScriptLine) syntax.Position {
	if at.Line == 0 {
		return syntax.Position{}
	}
	return syntax.MakePosition(&at.File, int32(at.Line), 0)
}

// Verbatim reports whether a person who goes to a line's position finds that
// line of assembly there.
func (s *Source) Verbatim(line int) bool {
	return (s.file != "" || s.text != "") && s.Position(line, 0).IsValid()
}

// WrittenAt names the place in a file that a line of the assembly comes from,
// or is empty.
func (s *Source) WrittenAt(line int) string {
	if at := s.Position(line, 0); at.IsValid() {
		return at.String()
	}
	return ""
}
