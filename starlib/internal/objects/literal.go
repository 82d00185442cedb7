package objects

import (
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// literal is a string in a script whose lines are those of the script.
type literal struct {
	start         syntax.Position // of its first character
	written, text []string        // its lines, with and without their escapes
}

// position returns the place of a line and column of the string.
func (l *literal) position(line, column int) syntax.Position {
	if line > len(l.text) {
		return syntax.Position{}
	}
	at := l.start
	at.Line += int32(line - 1)
	switch {
	case column == 0 || l.written[line-1] != l.text[line-1]:
		at.Col = 0
	case line == 1:
		at.Col += int32(column - 1)
	default:
		at.Col = int32(column)
	}
	return at
}

// findLiteral returns the literal that gave a call its text, or nil if there is
// any doubt. Starlark's strings do not know where they came from, so it reads
// the scripts: first the call's own argument, and if that leads nowhere, all of
// them for the only literal with this text.
func findLiteral(text string, call syntax.Position, scripts map[string]string) *literal {
	if file := parseScript(call.Filename(), scripts); file != nil {
		switch arg := definition(file, textArgument(file, call)).(type) {
		case *syntax.Literal:
			if arg.Value == text {
				return overRealLines(arg)
			}
		case *syntax.BinaryExpr:
			if arg.Op == syntax.PERCENT || arg.Op == syntax.PLUS || arg.Op == syntax.STAR {
				return nil
			}
		case *syntax.CallExpr:
			if _, method := arg.Fn.(*syntax.DotExpr); method { // such as format or join
				return nil
			}
		}
	}
	var found []*syntax.Literal
	for name := range scripts {
		walk(parseScript(name, scripts), func(l *syntax.Literal) {
			if l.Value == text {
				found = append(found, l)
			}
		})
	}
	if len(found) != 1 {
		return nil
	}
	return overRealLines(found[0])
}

// parseScript returns a script with its names resolved, or nil.
func parseScript(name string, scripts map[string]string) *syntax.File {
	text, ok := scripts[name]
	if !ok {
		return nil
	}
	options := syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, LoadBindsGlobally: true, Recursion: true}
	file, err := options.Parse(name, text, 0)
	if err != nil { // a REPL entry may be indented as a whole
		file, err = options.Parse(name, syntax.FilePortion{Content: []byte("if True:\n" + text), FirstCol: 1}, 0)
	}
	defined := func(string) bool { return true }
	if err != nil || resolve.File(file, defined, defined) != nil {
		return nil
	}
	return file
}

// walk visits the nodes of one type. The file may be nil.
func walk[N syntax.Node](file *syntax.File, visit func(N)) {
	if file == nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if n, ok := node.(N); ok {
			visit(n)
		}
		return true
	})
}

// textArgument returns the argument that holds the assembly in the call at a
// position, or nil.
func textArgument(file *syntax.File, at syntax.Position) (found syntax.Expr) {
	walk(file, func(call *syntax.CallExpr) {
		if call.Lparen.Line != at.Line || call.Lparen.Col != at.Col {
			return
		}
		for i, arg := range call.Args {
			if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
				if name := named.X.(*syntax.Ident).Name; name == "body" || name == "text" || name == "program" {
					found = named.Y
				}
			} else if i == 0 {
				found = arg
			}
		}
	})
	return found
}

// definition follows a name to what it stands for, if it is assigned only once.
func definition(file *syntax.File, e syntax.Expr) syntax.Expr {
	const longestChain = 8 // a = b and b = a must end somewhere
	for range longestChain {
		switch x := e.(type) {
		case *syntax.ParenExpr:
			e = x.X
		case *syntax.Ident:
			e = onlyAssignment(file, firstBinding(x))
		}
	}
	return e
}

func firstBinding(id *syntax.Ident) *syntax.Ident {
	if b, ok := id.Binding.(*resolve.Binding); ok {
		return b.First
	}
	return nil
}

// onlyAssignment returns the value of the statement "name = value" that first
// binds a name, unless anything else binds it too.
func onlyAssignment(file *syntax.File, first *syntax.Ident) (value syntax.Expr) {
	bindings := 0
	note := func(target syntax.Expr) {
		syntax.Walk(target, func(node syntax.Node) bool {
			if id, ok := node.(*syntax.Ident); ok && firstBinding(id) == first {
				bindings++
			}
			return true
		})
	}
	walk(file, func(s *syntax.ForStmt) { note(s.Vars) })
	walk(file, func(s *syntax.AssignStmt) {
		if note(s.LHS); s.LHS == first && s.Op == syntax.EQ {
			value = s.RHS
		}
	})
	if bindings != 1 {
		return nil
	}
	return value
}

// overRealLines returns nil if an escape makes or removes a line break.
func overRealLines(l *syntax.Literal) *literal {
	text, start := l.Value.(string), l.TokenPos
	quoted, raw := strings.CutPrefix(l.Raw, "r")
	quote := quoted[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(quoted, triple) {
		quote = triple
	}
	written := strings.TrimSuffix(strings.TrimPrefix(quoted, quote), quote)
	start.Col += int32(len(l.Raw) - len(quoted) + len(quote))
	if rest, ok := strings.CutPrefix(written, "\\\n"); ok && !raw {
		written, start.Line, start.Col = rest, start.Line+1, 1
	}
	found := &literal{start, strings.Split(written, "\n"), strings.Split(text, "\n")}
	if len(found.written) != len(found.text) || strings.Contains(text, "\r") || !raw && strings.Contains(written, "\\\n") {
		return nil
	}
	return found
}
