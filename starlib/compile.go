package starlib

import (
	"fmt"
	"slices"
	"sync"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/compare"
)

// FileOptions returns the dialect of Starlark that lxsh's scripts are in.
func FileOptions() *syntax.FileOptions { return bind.FileOptions() }

// Cache holds compiled files, and never their values. Interpreters that run at
// the same time may share one. The zero value is ready to use.
type Cache struct {
	files      sync.Map // from a name to the *compiled of its latest text
	splitFiles sync.Map // from a test file's name to a function that returns its *splitFile
}

// compiled is a file that is ready to run in a namespace.
type compiled struct {
	text    string
	program *starlark.Program
	needs   []string // the names that it expects the namespace to have
	assigns []string
}

// compile returns the code of a file that is to run where defined says which
// names exist. The cache may be nil.
func (c *Cache) compile(name, text string, defined func(string) bool) (*compiled, error) {
	if c != nil {
		if hit, ok := c.files.Load(name); ok {
			code := hit.(*compiled)
			if code.text == text && !slices.ContainsFunc(code.needs, func(n string) bool { return !defined(n) }) {
				return code, nil
			}
		}
	}
	if err := reserveToCompile(name, text); err != nil {
		return nil, err
	}
	file, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	code, err := compile(file, defined)
	if err == nil && c != nil {
		code.text = text
		c.files.Store(name, code)
	}
	return code, err
}

// parse also refuses a tree so deep that walking it could overflow the stack.
// The parser bounds brackets and blocks, but not chains such as 1+1+1+...
func parse(name string, src any) (*syntax.File, error) {
	file, err := FileOptions().Parse(name, src, 0)
	if err != nil {
		return nil, err
	}
	for _, stmt := range file.Stmts {
		depth := 0
		at := syntax.MakePosition(&name, 1, 0)
		syntax.Walk(stmt, func(node syntax.Node) bool {
			clauses := 0 // each is compiled inside the one before it
			switch node := node.(type) {
			case nil:
				depth--
				return true
			case *syntax.BinaryExpr:
				at = node.OpPos
			case *syntax.DotExpr:
				at = node.Dot
			case *syntax.CallExpr:
				at = node.Lparen
			case *syntax.IndexExpr:
				at = node.Lbrack
			case *syntax.Comprehension:
				at, clauses = node.Lbrack, len(node.Clauses)
			}
			depth++
			if depth+clauses > maxNesting && err == nil {
				err = syntax.Error{Pos: at, Msg: fmt.Sprintf("nested deeper than the limit of %d levels", maxNesting)}
			}
			return err == nil
		})
	}
	return file, err
}

// compile resolves the file as written, so that errors are in the user's
// terms. It then moves the file's globals into a namespace, and routes its
// comparisons through package compare.
func compile(file *syntax.File, defined func(string) bool) (*compiled, error) {
	code := &compiled{}
	needs := func(name string) bool {
		code.needs = append(code.needs, name)
		return defined(name)
	}
	if err := resolve.File(file, needs, starlark.Universe.Has); err != nil {
		return nil, err
	}
	for _, global := range file.Module.(*resolve.Module).Globals {
		code.assigns = append(code.assigns, global.First.Name)
	}

	file.Stmts = assignToSlots(file.Stmts)
	compare.Rewrite(file)
	syntax.Walk(file, func(node syntax.Node) bool {
		if id, ok := node.(*syntax.Ident); ok && isGlobal(id) {
			id.Name, id.Binding = slotPrefix+id.Name, nil
		}
		return true
	})
	var err error
	code.program, err = starlark.FileProgram(file, func(string) bool { return true })
	return code, err
}

func isGlobal(id *syntax.Ident) bool {
	b, ok := id.Binding.(*resolve.Binding)
	return ok && (b.Scope == resolve.Global || b.Scope == resolve.Predeclared || b.Scope == resolve.Universal)
}

// assignToSlots rewrites the statements, outside any function, that bind a
// global. A def or load can only bind a plain name, so it keeps its own, which
// nothing else reads, and an assignment to the slot follows it.
func assignToSlots(stmts []syntax.Stmt) []syntax.Stmt {
	var out []syntax.Stmt
	for _, stmt := range stmts {
		var bound []*syntax.Ident
		switch s := stmt.(type) {
		case *syntax.AssignStmt:
			s.LHS = slotTargets(s.LHS)
		case *syntax.ForStmt:
			s.Vars, s.Body = slotTargets(s.Vars), assignToSlots(s.Body)
		case *syntax.WhileStmt:
			s.Body = assignToSlots(s.Body)
		case *syntax.IfStmt:
			s.True, s.False = assignToSlots(s.True), assignToSlots(s.False)
		case *syntax.DefStmt:
			bound = []*syntax.Ident{s.Name}
		case *syntax.LoadStmt:
			bound = s.To
		}
		out = append(out, stmt)
		for _, id := range bound {
			id.Binding = nil
			out = append(out, &syntax.AssignStmt{
				LHS: slotTargets(id), OpPos: id.NamePos, Op: syntax.EQ,
				RHS: &syntax.Ident{NamePos: id.NamePos, Name: id.Name},
			})
		}
	}
	return out
}

func slotTargets(target syntax.Expr) syntax.Expr {
	var parts []syntax.Expr
	switch t := target.(type) {
	case *syntax.Ident:
		return slotField(slotPrefix+t.Name, t.NamePos)
	case *syntax.ParenExpr:
		t.X = slotTargets(t.X)
	case *syntax.TupleExpr:
		parts = t.List
	case *syntax.ListExpr:
		parts = t.List
	}
	for i, part := range parts {
		parts[i] = slotTargets(part)
	}
	return target
}

func slotField(slot string, at syntax.Position) syntax.Expr {
	return &syntax.DotExpr{
		X:   &syntax.Ident{NamePos: at, Name: selfSlot},
		Dot: at, NamePos: at,
		Name: &syntax.Ident{NamePos: at, Name: slot},
	}
}
