package positions

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/bind"
)

// textOrigin returns the expression that gave the first of the calls its
// assembly, following variables and parameters as far as it can be sure. It
// may be nil.
func textOrigin(calls []syntax.Position, scripts map[string]string) (origin syntax.Expr, inCall bool) {
	index, keywords := 0, []string{"body", "text", "program"}
	for depth, at := range calls {
		file := parseScript(at.Filename(), scripts)
		arg := argument(file, at, index, keywords)
		origin = definition(file, arg)
		id, ok := origin.(*syntax.Ident)
		if !ok {
			return origin, depth == 0 && origin == arg
		}
		index, ok = parameterIndex(file, id)
		if !ok {
			break
		}
		keywords = []string{id.Name}
	}
	return nil, false
}

// parseScript returns a script with its names resolved, or nil.
func parseScript(name string, scripts map[string]string) *syntax.File {
	text, ok := scripts[name]
	if !ok {
		return nil
	}
	options := bind.FileOptions()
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

// argument returns what the call at a position passes at an index or by one of
// the keywords, or nil.
func argument(file *syntax.File, at syntax.Position, index int, keywords []string) (found syntax.Expr) {
	walk(file, func(call *syntax.CallExpr) {
		if call.Lparen.Line != at.Line || call.Lparen.Col != at.Col {
			return
		}
		for i, arg := range call.Args {
			named, ok := arg.(*syntax.BinaryExpr)
			ok = ok && named.Op == syntax.EQ
			if ok && slices.Contains(keywords, named.X.(*syntax.Ident).Name) {
				found = named.Y
			} else if !ok && i == index {
				found = arg
			}
		}
	})
	return found
}

// definition follows a variable to its value, if it is assigned only once.
func definition(file *syntax.File, e syntax.Expr) syntax.Expr {
	const longestChain = 8 // a = b and b = a must end somewhere
	for range longestChain {
		switch x := e.(type) {
		case *syntax.ParenExpr:
			e = x.X
		case *syntax.Ident:
			if value, n := assignments(file, firstBinding(x)); value != nil && n == 1 {
				e = value
			}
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

// assignments counts the statements that assign a variable, and returns the
// value of the one that first binds it, if that is a plain "name = value".
func assignments(file *syntax.File, first *syntax.Ident) (value syntax.Expr, n int) {
	note := func(target syntax.Expr) {
		syntax.Walk(target, func(node syntax.Node) bool {
			if id, ok := node.(*syntax.Ident); ok && firstBinding(id) == first {
				n++
			}
			return true
		})
	}
	walk(file, func(s *syntax.ForStmt) { note(s.Vars) })
	walk(file, func(s *syntax.AssignStmt) {
		note(s.LHS)
		if s.LHS == first && s.Op == syntax.EQ {
			value = s.RHS
		}
	})
	return value, n
}

// parameterIndex reports whether a name is a parameter, never assigned, of the
// very function that uses it. The index is -1 if only a keyword can pass it.
func parameterIndex(file *syntax.File, id *syntax.Ident) (index int, ok bool) {
	first := firstBinding(id)
	if _, n := assignments(file, first); first == nil || n > 0 || id.Binding.(*resolve.Binding).Scope == resolve.Free {
		return 0, false
	}
	look := func(params []syntax.Expr) {
		positional := true
		for i, param := range params {
			switch p := param.(type) {
			case *syntax.UnaryExpr:
				positional = false
			case *syntax.BinaryExpr:
				param = p.X
			}
			if param == first {
				index, ok = i, true
				if !positional {
					index = -1
				}
			}
		}
	}
	walk(file, func(def *syntax.DefStmt) { look(def.Params) })
	walk(file, func(lambda *syntax.LambdaExpr) { look(lambda.Params) })
	return index, ok
}
