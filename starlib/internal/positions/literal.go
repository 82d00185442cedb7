package positions

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// literal is a string in a script whose lines are those of the script.
type literal struct {
	// start is the position of the string's first character.
	start syntax.Position
	// written holds its lines with their escapes, and text without.
	written, text []string
	// inCall says that the string stands among the arguments of the call that was given it.
	inCall bool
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
// the scripts: it follows the call's argument back, and if that leads to
// neither a literal nor a computed string, looks for the only literal with
// this text that could have reached the call.
func findLiteral(text string, calls []syntax.Position, scripts map[string]string) *literal {
	origin, inCall := textOrigin(calls, scripts)
	if l, ok := origin.(*syntax.Literal); ok && l.Value == text {
		return overRealLines(l, inCall)
	}
	if computed(origin) {
		return nil
	}
	var found []*syntax.Literal
	for name := range scripts {
		file := parseScript(name, scripts)
		walk(file, func(l *syntax.Literal) {
			if l.Value == text && !confined(file, l, calls) {
				found = append(found, l)
			}
		})
	}
	if len(found) != 1 {
		return nil
	}
	return overRealLines(found[0], false)
}

// confined reports whether a literal is only of use where it stands, apart from
// the calls: it is the text of another block, or lies in a function that is not
// running and returns nothing, such as another test.
func confined(file *syntax.File, l *syntax.Literal, calls []syntax.Position) (found bool) {
	walk(file, func(call *syntax.CallExpr) {
		method, ok := call.Fn.(*syntax.DotExpr)
		if ok && len(call.Args) > 0 && call.Args[0] == l {
			found = found || slices.Contains([]string{"vpar", "vseq", "mpar", "mseq", "run", "call"}, method.Name.Name)
		}
	})
	walk(file, func(def *syntax.DefStmt) {
		start, end := def.Span()
		inside := func(at syntax.Position) bool {
			return at.Filename() == file.Path && start.Line <= at.Line && at.Line <= end.Line
		}
		if inside(l.TokenPos) && !slices.ContainsFunc(calls, inside) {
			returns := false
			walk(file, func(r *syntax.ReturnStmt) { returns = returns || r.Result != nil && inside(r.Return) })
			found = found || !returns
		}
	})
	return found
}

// computed reports whether an expression makes a new string.
func computed(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.BinaryExpr:
		return e.Op != syntax.OR && e.Op != syntax.AND
	case *syntax.CallExpr:
		_, method := e.Fn.(*syntax.DotExpr) // such as format or join
		return method
	}
	return false
}

// overRealLines returns nil if an escape makes or removes a line break.
func overRealLines(l *syntax.Literal, inCall bool) *literal {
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
	found := &literal{start, strings.Split(written, "\n"), strings.Split(text, "\n"), inCall}
	if len(found.written) != len(found.text) || strings.Contains(text, "\r") || !raw && strings.Contains(written, "\\\n") {
		return nil
	}
	return found
}
