package starlib

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/tooling"
)

// Eval implements [tooling.Session].
func (in commandSession) Eval(ctx context.Context, entry string, show func(starlark.Value)) error {
	in.entries++
	name := fmt.Sprintf("<input %d>", in.entries)
	in.loader.sources[name] = entry
	in.globals.set(showName, starlark.NewBuiltin("show", func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		if args[0] != starlark.None {
			in.globals.set("_", args[0])
			show(args[0])
		}
		return starlark.None, nil
	}))
	err := in.run(ctx, func(thread *starlark.Thread) error {
		file, err := parseEntry(name, entry)
		if err != nil {
			return err
		}
		showValues(file)
		code, err := compile(file, func(string) bool { return true })
		if err != nil {
			return err
		}
		if code.program.NumLoads() > 0 {
			in.loader.forgetIfEdited()
		}
		return in.globals.run(thread, code)
	})
	if e, ok := errors.AsType[*Error](err); ok && !strings.Contains(strings.TrimSpace(entry), "\n") {
		e.dropPlace(name, quote(in.sourceLine(name, 1), 0))
	}
	return err
}

// Offer implements [tooling.Session].
func (in commandSession) Offer(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Value == nil {
		return err
	}
	name := "e"
	for in.globals.has(name) && in.Global(name) != in.offered[name] {
		name += "_"
	}
	in.offered[name] = failure.Value
	in.SetGlobal(name, failure.Value)
	return fmt.Errorf("%w\n  (the exception is in %s)", err, name)
}

// dropPlace leaves out what a user who has just typed one line can see.
func (e *Error) dropPlace(file, source string) {
	if last := len(e.Callers) - 1; last >= 0 && e.Callers[last].File == file {
		e.Callers = e.Callers[:last]
	}
	if e.File == file {
		if e.Column == 0 {
			e.Details = strings.TrimPrefix(e.Details, source)
		}
		e.File, e.Line, e.Column = "", 0, 0
	}
}

// parseEntry also accepts code that was copied with its indentation, by making
// it the body of an if on line 0. Stripping the lines would change strings.
func parseEntry(name, entry string) (*syntax.File, error) {
	if !startsIndented(entry) {
		return parse(name, entry)
	}
	file, err := parse(name, syntax.FilePortion{Content: []byte("if True:\n" + entry), FirstLine: 0, FirstCol: 1})
	if err != nil {
		return nil, err
	}
	file.Stmts = append(file.Stmts[0].(*syntax.IfStmt).True, file.Stmts[1:]...)
	return file, nil
}

func startsIndented(entry string) bool {
	for line := range strings.Lines(entry) {
		if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
			return line[0] != code[0]
		}
	}
	return false
}

func showValues(file *syntax.File) {
	for _, stmt := range file.Stmts {
		if s, ok := stmt.(*syntax.ExprStmt); ok {
			start, end := s.Span()
			show := &syntax.Ident{NamePos: start, Name: showName}
			s.X = &syntax.CallExpr{Fn: show, Lparen: start, Args: []syntax.Expr{s.X}, Rparen: end}
		}
	}
}

func scanEntry(entry string) tooling.EntryState {
	file, err := parseEntry("", entry)
	if err != nil {
		// If the parser gets as far as a stray character after the text,
		// indented to be inside any block, all before it is a right start.
		_, err := parseEntry("", entry+strings.Repeat("\t", 100)+"?")
		e, _ := errors.AsType[syntax.Error](err)
		if e.Msg == "unexpected EOF in string" || strings.Contains(e.Msg, "'?'") && int(e.Pos.Line) > strings.Count(entry, "\n") {
			return tooling.EntryOpen
		}
		return tooling.EntryWhole
	}
	if len(file.Stmts) == 0 {
		return tooling.EntryWhole
	}
	switch last := file.Stmts[len(file.Stmts)-1].(type) {
	case *syntax.IfStmt:
		return tooling.EntryInBlock
	case *syntax.DefStmt, *syntax.ForStmt, *syntax.WhileStmt:
		if start, end := last.Span(); end.Line > start.Line {
			return tooling.EntryInBlock
		}
	}
	return tooling.EntryWhole
}
