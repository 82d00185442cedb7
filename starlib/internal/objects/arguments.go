package objects

import (
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/machine/isa"
)

// list is an argument that is a list, a tuple or a range. None is empty. A
// string or an array would pass for a sequence of other things, so is refused.
type list []starlark.Value

func (l *list) Unpack(v starlark.Value) error {
	if v == starlark.None {
		return nil
	}
	seq, ok := v.(starlark.Indexable)
	if !ok || !isList(v) {
		return fmt.Errorf("got %s, want a list: put even a single one in [brackets]", v.Type())
	}
	const longest = 1 << 16
	if seq.Len() > longest {
		return fmt.Errorf("got %d items, which is more than any use for them", seq.Len())
	}
	*l = make(list, seq.Len())
	for i := range *l {
		(*l)[i] = seq.Index(i)
	}
	return nil
}

func isList(v starlark.Value) bool {
	return v.Type() == "list" || v.Type() == "tuple" || v.Type() == "range"
}

// names is an argument that is a list of strings.
type names []string

func (n *names) Unpack(v starlark.Value) error {
	var items list
	if err := items.Unpack(v); err != nil {
		return err
	}
	for _, item := range items {
		name, ok := item.(starlark.String)
		if !ok {
			return fmt.Errorf("got %s in the list, want a name in quotes", item.Type())
		}
		*n = append(*n, string(name))
	}
	return nil
}

// count is an argument that is a whole number, 0 or more.
type count int

func (n *count) Unpack(v starlark.Value) error {
	i, err := toInt64(v)
	if err == nil && i < 0 {
		err = fmt.Errorf("got %d, want 0 or more", i)
	}
	*n = count(min(i, math.MaxInt))
	return err
}

// positive is an argument that is a whole number, 1 or more.
type positive int

func (n *positive) Unpack(v starlark.Value) error {
	i, err := toInt64(v)
	if err == nil && i < 1 {
		err = fmt.Errorf("got %d, want 1 or more", i)
	}
	*n = positive(min(i, math.MaxInt))
	return err
}

func toInt64(v starlark.Value) (int64, error) {
	n, ok := v.(starlark.Int)
	if !ok {
		return 0, fmt.Errorf("got %s, want int", v.Type())
	}
	i, ok := n.Int64()
	if !ok {
		return 0, fmt.Errorf("%s is out of range", n)
	}
	return i, nil
}

// toWord returns the bits that a register holds for an integer of either sign.
func toWord(v starlark.Value) (uint64, error) {
	switch v := v.(type) {
	case starlark.Int:
		if i, ok := v.Int64(); ok {
			return uint64(i), nil
		}
		if u, ok := v.Uint64(); ok {
			return u, nil
		}
		return 0, fmt.Errorf("%s does not fit 64 bits", v)
	case starlark.Float:
		return 0, fmt.Errorf("got the float %s, and a register holds bits: write f32.bits(%[1]s), or the same with another type", v)
	case starlark.Bool:
		return 0, fmt.Errorf("got the bool %s, want an integer: write int(%[1]s)", v)
	}
	return 0, fmt.Errorf("got %s, want an integer", v.Type())
}

// addressed is a value that stands for its address: a region or a FIFO.
type addressed interface {
	addressIn(*Machine) (uint64, error)
}

// word returns the bits of an integer, or the address of a region or a FIFO.
func (m *Machine) word(v starlark.Value) (uint64, error) {
	if a, ok := v.(addressed); ok {
		return a.addressIn(m)
	}
	if v.Type() == "array" {
		return 0, errNotRegion
	}
	return toWord(v)
}

func toGGPR(v starlark.Value) (isa.GGPR, error) {
	name, ok := v.(starlark.String)
	if !ok {
		return 0, fmt.Errorf(`got %s, want the name of a GGPR, such as "a0"`, v.Type())
	}
	r, ok := isa.ParseGGPR(string(name))
	if !ok {
		return 0, fmt.Errorf("no GGPR is named %s%s", name, suggest.Hint(string(name), isa.GGPRNames()))
	}
	return r, nil
}

// choose returns the place of name among the choices, in any case.
func choose(what, name string, choices ...string) (int, error) {
	for i, choice := range choices {
		if strings.EqualFold(name, choice) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("unknown %s %q%s; the choices are %s", what, name, suggest.Hint(name, choices), strings.Join(choices, ", "))
}
