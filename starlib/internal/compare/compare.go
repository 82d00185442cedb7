package compare

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// compare returns "x op y": a condition if either is a kernel's value, and
// otherwise a bool.
func compare(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	// Two numbers of one type are by far the commonest case, and cannot fail.
	switch x := x.(type) {
	case starlark.Int:
		if _, ok := y.(starlark.Int); ok {
			order, _ := x.Cmp(y, 1)
			return starlark.Bool(holds(op, order)), nil
		}
	case starlark.Float:
		if _, ok := y.(starlark.Float); ok {
			order, _ := x.Cmp(y, 1)
			return starlark.Bool(holds(op, order)), nil
		}
	}
	if c, err := condition(op, x, y); c != nil || err != nil {
		return c, err
	}
	if op == syntax.EQL || op == syntax.NEQ {
		same, err := equal(x, y, starlark.CompareLimit)
		return starlark.Bool(same == (op == syntax.EQL)), err
	}
	answer, err := starlark.Compare(op, x, y)
	return starlark.Bool(answer), err
}

// holds applies op to the result of a three-way comparison.
func holds(op syntax.Token, order int) bool {
	switch op {
	case syntax.EQL:
		return order == 0
	case syntax.NEQ:
		return order != 0
	case syntax.LT:
		return order < 0
	case syntax.LE:
		return order <= 0
	case syntax.GT:
		return order > 0
	}
	return order >= 0
}

// mirrored gives the operator that says the same with the operands exchanged.
var mirrored = map[syntax.Token]syntax.Token{
	syntax.EQL: syntax.EQL, syntax.NEQ: syntax.NEQ,
	syntax.LT: syntax.GT, syntax.GT: syntax.LT,
	syntax.LE: syntax.GE, syntax.GE: syntax.LE,
}

// condition returns nil, nil unless the answer depends on a kernel's value.
func condition(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if x, ok := x.(bind.Symbolic); ok {
		return x.Condition(op, y)
	}
	if y, ok := y.(bind.Symbolic); ok {
		return y.Condition(mirrored[op], x)
	}
	return nil, nil
}

var errTooDeep = errors.New("comparison exceeded maximum recursion depth")

// equal is [starlark.EqualDepth], except that it compares arrays by value
// wherever they lie in lists, tuples and dicts, and refuses a kernel's value
// there.
func equal(x, y starlark.Value, depth int) (bool, error) {
	if depth < 1 {
		return false, errTooDeep
	}
	switch x := x.(type) {
	case starlark.Int:
		if y, ok := y.(starlark.Int); ok {
			order, err := x.Cmp(y, depth)
			return order == 0, err
		}
	case starlark.String:
		return x == y, nil
	case *starlark.List:
		if y, ok := y.(*starlark.List); ok {
			return equalElements(x, y, depth)
		}
	case starlark.Tuple:
		if y, ok := y.(starlark.Tuple); ok {
			return equalElements(x, y, depth)
		}
	case *starlark.Dict:
		if y, ok := y.(*starlark.Dict); ok {
			return equalDicts(x, y, depth)
		}
	}
	if c, err := condition(syntax.EQL, x, y); c != nil || err != nil {
		return false, bind.ErrSymbolicInside
	}
	if a, other, ok := arrayAndSequence(x, y); ok {
		return a.EqualExactly(other)
	}
	return starlark.EqualDepth(x, y, depth)
}

// arrayAndSequence returns the operands, in either order, if one is an array
// and the other a sequence of another type. Two values of one type, such as two
// tiles, are left to compare themselves.
func arrayAndSequence(x, y starlark.Value) (*arrays.Array, starlark.Indexable, bool) {
	a, ok := arrays.From(x)
	if !ok {
		x, y = y, x
		a, ok = arrays.From(x)
	}
	if !ok || x.Type() == y.Type() {
		return nil, nil, false
	}
	other, ok := arrays.AsSequence(y)
	return a, other, ok
}

func equalElements[S starlark.Indexable](x, y S, depth int) (bool, error) {
	if x.Len() != y.Len() {
		return false, nil
	}
	for i := range x.Len() {
		if same, err := equal(x.Index(i), y.Index(i), depth-1); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

func equalDicts(x, y *starlark.Dict, depth int) (bool, error) {
	if x.Len() != y.Len() {
		return false, nil
	}
	for key, value := range x.Entries() {
		other, found, _ := y.Get(key) // A key of one dict can be hashed for another.
		if !found {
			return false, nil
		}
		if same, err := equal(value, other, depth-1); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

// EqualFields implements == between two structs.
func EqualFields(x, y starlark.HasAttrs, depth int) (bool, error) {
	names := x.AttrNames()
	if !slices.Equal(names, y.AttrNames()) {
		return false, nil
	}
	for _, name := range names {
		a, _ := x.Attr(name) // Both have the field.
		b, _ := y.Attr(name)
		if same, err := equal(a, b, depth-1); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

// maxCandidates bounds the elements that "v in values" compares a kernel's
// value with, since each costs the kernel two instructions.
const maxCandidates = 1024

// in returns "x in container".
func in(x, container starlark.Value) (starlark.Value, error) {
	switch container := container.(type) {
	case *starlark.List:
		return anyEqual(x, container)
	case starlark.Tuple:
		return anyEqual(x, container)
	}
	if _, symbolic := x.(bind.Symbolic); symbolic {
		return symbolicIn(x, container)
	}
	if _, isMapping := container.(*starlark.Dict); isMapping && holdsSymbolic(x) {
		return nil, bind.ErrSymbolicInside // Starlark takes a key that it cannot hash for a missing one.
	}
	return starlark.Binary(syntax.IN, x, container)
}

func holdsSymbolic(key starlark.Value) bool {
	if parts, ok := key.(starlark.Tuple); ok {
		return slices.ContainsFunc(parts, holdsSymbolic)
	}
	_, symbolic := key.(bind.Symbolic)
	return symbolic
}

// symbolicIn looks for a kernel's value in a range, a set, an array or the keys
// of a dict.
func symbolicIn(x, container starlark.Value) (starlark.Value, error) {
	seq, ok := container.(starlark.Sequence)
	if !ok {
		return starlark.Binary(syntax.IN, x, container)
	}
	if seq.Len() > maxCandidates {
		return nil, fmt.Errorf("a kernel's value can be looked for among at most %d values, not %d: "+
			"test the bounds, as in (v >= low) & (v < high), or load a flag from a table", maxCandidates, seq.Len())
	}
	return anyEqual(x, starlark.Tuple(slices.Collect(starlark.Elements(seq))))
}

// anyEqual joins "x == candidate" with "or" over the candidates.
func anyEqual[S starlark.Indexable](x starlark.Value, candidates S) (starlark.Value, error) {
	var either starlark.Value // the conditions so far, joined; nil while there are none
	for i := range candidates.Len() {
		answer, err := compare(syntax.EQL, x, candidates.Index(i))
		if err != nil {
			return nil, err
		}
		known, isKnown := answer.(starlark.Bool)
		switch {
		case isKnown && bool(known):
			return starlark.True, nil
		case isKnown:
		case either == nil:
			either = answer
		default:
			either, err = starlark.Binary(syntax.PIPE, either, answer)
			if err != nil {
				return nil, err
			}
		}
	}
	if either == nil {
		return starlark.False, nil
	}
	return either, nil
}

func notIn(x, container starlark.Value) (starlark.Value, error) {
	found, err := in(x, container)
	if err != nil {
		return nil, err
	}
	if found, ok := found.(starlark.Bool); ok {
		return !found, nil
	}
	return starlark.Unary(syntax.TILDE, found)
}
