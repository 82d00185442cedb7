package bind

import (
	"cmp"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/suggest"
)

// Member is an attribute of a T: a method if Call is set, else a field, which
// can be assigned if Set is.
type Member[T any] struct {
	Doc
	Get  func(T) (starlark.Value, error)
	Set  func(T, starlark.Value) error
	Call func(T, *Call) (starlark.Value, error)
}

// Class lists the attributes of one Starlark type. Its Name is what the
// values' Type method returns.
type Class[T starlark.Value] struct {
	Doc
	Members []Member[T]
}

// TypeDoc is a Class without its code, for help and the reference page.
type TypeDoc struct {
	Doc
	Members []Doc
}

// Describe returns the documentation of the class.
func (c *Class[T]) Describe() TypeDoc {
	t := TypeDoc{Doc: c.Doc}
	for _, m := range c.Members {
		t.Members = append(t.Members, m.Doc)
	}
	return t
}

func (c *Class[T]) member(name string) *Member[T] {
	for i := range c.Members {
		if c.Members[i].Name == name {
			return &c.Members[i]
		}
	}
	return nil
}

// Attr implements [starlark.HasAttrs] for v.
func (c *Class[T]) Attr(v T, name string) (starlark.Value, error) {
	m := c.member(name)
	switch {
	case m == nil:
		return nil, nil // Starlark words the error, with the nearest name
	case m.Call == nil:
		return m.Get(v)
	}
	return builtin(name, func(call *Call) (starlark.Value, error) { return m.Call(v, call) }).BindReceiver(v), nil
}

// AttrNames implements [starlark.HasAttrs].
func (c *Class[T]) AttrNames() []string {
	names := make([]string, len(c.Members))
	for i, m := range c.Members {
		names[i] = m.Name
	}
	slices.Sort(names)
	return names
}

// SetField implements [starlark.HasSetField] for v.
func (c *Class[T]) SetField(v T, name string, value starlark.Value) error {
	switch m := c.member(name); {
	case m == nil:
		return fmt.Errorf("%s has no .%s%s", c.Name, name, suggest.Hint(name, c.AttrNames()))
	case m.Set == nil:
		return fmt.Errorf("cannot assign to .%s of a %s", name, c.Name)
	default:
		return m.Set(v, value)
	}
}

// Compare implements [starlark.Comparable] for a class that has only fields:
// two values are equal if all of those are.
func (c *Class[T]) Compare(op syntax.Token, x T, y starlark.Value) (bool, error) {
	other, equal := y.(T)
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("%s %s %s not implemented", c.Name, op, y.Type())
	}
	for i := 0; equal && i < len(c.Members); i++ {
		a, errA := c.Members[i].Get(x)
		b, errB := c.Members[i].Get(other)
		err := cmp.Or(errA, errB)
		if err == nil {
			equal, err = starlark.Equal(a, b)
		}
		if err != nil {
			return false, err
		}
	}
	return equal == (op == syntax.EQL), nil
}

// Object, embedded, gives a type the methods of [starlark.Value] that most of
// ours share: it is true, cannot be hashed, and is live, so never frozen.
type Object struct{}

func (Object) Freeze()               {}
func (Object) Truth() starlark.Bool  { return true }
func (Object) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable value") }

// FrozenList returns a list that describes state: assigning into it is an
// error and not a lost write.
func FrozenList[T any](items []T, value func(T) starlark.Value) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	list := starlark.NewList(values)
	list.Freeze()
	return list
}
