// Package compare answers a script's comparisons, and its "in" and "not in".
//
// Starlark answers these itself whenever the two types differ, and always with
// a bool. A kernel's value must give a condition instead, and an array must be
// able to equal a list. So [Rewrite] turns x == y into
//
//	<==>[x] ^ y
//
// where <==> is a variable whose name no script can spell. Indexing it pairs
// the operator with x, and ^ on that pair compares. Starlark lets a value
// define both operations, they keep the order of evaluation, and they cost far
// less than a call. The commonest kind, a comparison with a number as in x < 5,
// needs only one: it becomes <<>5 ^ x, where the file's first statements have
// paired the operator with the 5.
package compare

import (
	"errors"
	"math"
	"slices"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// operator is the value of a name such as <==>.
type operator struct {
	bind.Object
	name  string
	token syntax.Token
	// withItself says that both operands are the same text, as in x != x.
	withItself bool
}

var operators = []*operator{
	{name: "<==>", token: syntax.EQL},
	{name: "<!=>", token: syntax.NEQ},
	{name: "<<>", token: syntax.LT},
	{name: "<<=>", token: syntax.LE},
	{name: "<>>", token: syntax.GT},
	{name: "<>=>", token: syntax.GE},
	{name: "<in>", token: syntax.IN},
	{name: "<not in>", token: syntax.NOT_IN},
	{name: "<== itself>", token: syntax.EQL, withItself: true},
	{name: "<!= itself>", token: syntax.NEQ, withItself: true},
}

// predeclaredSuffix tells an operator's predeclared name from the variable that
// a file copies it to. Starlark finds a variable by its index, but a
// predeclared name in a map.
const predeclaredSuffix = " operator"

// Declare adds the names that a rewritten file needs.
func Declare(predeclared starlark.StringDict) {
	for _, op := range operators {
		predeclared[op.name+predeclaredSuffix] = op
	}
}

// Rewrite routes the file's comparisons through this package. The file must be
// resolved again afterwards.
func Rewrite(file *syntax.File) {
	variables := preamble{defined: map[string]bool{}}
	syntax.Walk(file, func(node syntax.Node) bool {
		e, ok := node.(*syntax.BinaryExpr)
		if !ok {
			return true
		}
		op := operatorFor(e)
		if op == nil {
			return true
		}
		start := syntax.Start(e.X)
		var value syntax.Expr = &syntax.Ident{NamePos: start, Name: op.name + predeclaredSuffix}
		if number, ok := e.Y.(*syntax.Literal); ok && op.token != syntax.IN && op.token != syntax.NOT_IN {
			value = &syntax.BinaryExpr{X: value, OpPos: start, Op: syntax.CIRCUMFLEX, Y: number}
			e.X, e.Y = variables.define(op.name+number.Raw, value, start), e.X
		} else {
			e.X = &syntax.IndexExpr{X: variables.define(op.name, value, start), Lbrack: e.OpPos, Y: e.X, Rbrack: e.OpPos}
		}
		e.Op = syntax.CIRCUMFLEX
		return true
	})
	file.Stmts = append(variables.assignments, file.Stmts...)
}

// preamble gathers the assignments that a rewritten file starts with.
type preamble struct {
	defined     map[string]bool
	assignments []syntax.Stmt
}

// define returns a use of the named variable, and assigns it if it is new.
func (p *preamble) define(name string, value syntax.Expr, at syntax.Position) *syntax.Ident {
	if !p.defined[name] {
		p.defined[name] = true
		p.assignments = append(p.assignments, &syntax.AssignStmt{LHS: &syntax.Ident{NamePos: at, Name: name}, OpPos: at, Op: syntax.EQ, RHS: value})
	}
	return &syntax.Ident{NamePos: at, Name: name}
}

// operatorFor returns nil for an expression that Starlark answers rightly.
func operatorFor(e *syntax.BinaryExpr) *operator {
	if isStringOrNone(e.X) || isStringOrNone(e.Y) {
		return nil
	}
	withItself := (e.Op == syntax.EQL || e.Op == syntax.NEQ) && sameText(e.X, e.Y)
	for _, op := range operators {
		if op.token == e.Op && op.withItself == withItself {
			return op
		}
	}
	return nil
}

func isStringOrNone(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Literal:
		return e.Token == syntax.STRING
	case *syntax.Ident:
		return e.Name == "None"
	}
	return false
}

// sameText reports whether two expressions spell the same value. Two calls do
// not count, since each may return another.
func sameText(x, y syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.ParenExpr:
		y, ok := y.(*syntax.ParenExpr)
		return ok && sameText(x.X, y.X)
	case *syntax.UnaryExpr:
		y, ok := y.(*syntax.UnaryExpr)
		return ok && x.Op == y.Op && sameText(x.X, y.X)
	case *syntax.BinaryExpr:
		y, ok := y.(*syntax.BinaryExpr)
		return ok && x.Op == y.Op && sameText(x.Y, y.Y) && sameText(x.X, y.X)
	case *syntax.Ident:
		y, ok := y.(*syntax.Ident)
		return ok && x.Name == y.Name
	case *syntax.Literal:
		y, ok := y.(*syntax.Literal)
		return ok && x.Raw == y.Raw
	case *syntax.DotExpr:
		y, ok := y.(*syntax.DotExpr)
		return ok && sameText(x.Name, y.Name) && sameText(x.X, y.X)
	case *syntax.IndexExpr:
		y, ok := y.(*syntax.IndexExpr)
		return ok && sameText(x.Y, y.Y) && sameText(x.X, y.X)
	case *syntax.TupleExpr:
		y, ok := y.(*syntax.TupleExpr)
		return ok && slices.EqualFunc(x.List, y.List, sameText)
	}
	return false
}

func (op *operator) String() string { return op.name }
func (*operator) Type() string      { return "comparison" }

// Binary takes a constant right operand.
func (op *operator) Binary(_ syntax.Token, right starlark.Value, _ starlark.Side) (starlark.Value, error) {
	return &withConstant{operator: op, right: right}, nil
}

// withConstant is a comparison that waits for its left operand, any number of times.
type withConstant struct {
	*operator
	right starlark.Value
}

// Binary takes the left operand, and returns the answer.
func (c *withConstant) Binary(_ syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	return compare(c.token, left, c.right)
}

// Get takes the left operand.
func (op *operator) Get(left starlark.Value) (starlark.Value, bool, error) {
	p := spare.Get().(*pending)
	p.operator, p.left = op, left
	return p, true, nil
}

// pending is a comparison that waits for its right operand.
type pending struct {
	*operator
	left starlark.Value
}

// spare holds the pending values that have given their answer. Allocating one
// for each comparison would double the time of a tight loop.
var spare = sync.Pool{New: func() any { return new(pending) }}

var errNaNTest = errors.New("in Starlark a NaN equals itself, so comparing a float with itself never finds one: write math.isnan(x), or a.isnan() for an array")

// holdsNaN reports whether v is a NaN, or an array that has one.
func holdsNaN(v starlark.Value) bool {
	if a, ok := arrays.From(v); ok {
		found, _ := a.Has(starlark.Float(math.NaN())) // An array that cannot be read has none to miss.
		return found
	}
	x, ok := v.(starlark.Float)
	return ok && math.IsNaN(float64(x))
}

// Binary takes the right operand, and returns the answer.
func (p *pending) Binary(_ syntax.Token, right starlark.Value, _ starlark.Side) (starlark.Value, error) {
	op, left := p.operator, p.left
	p.left = nil
	spare.Put(p)

	if op.withItself && holdsNaN(left) {
		return nil, errNaNTest
	}
	switch op.token {
	case syntax.IN:
		return in(left, right)
	case syntax.NOT_IN:
		return notIn(left, right)
	}
	return compare(op.token, left, right)
}
