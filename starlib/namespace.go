package starlib

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/compare"
)

// Starlark gives each compiled file its own globals, so a function would keep
// seeing the old value of one that a later REPL entry rebinds. Predeclared
// names, though, are looked up in a map each time. So compile turns every
// global x into the predeclared name "$x", which no script can spell, and
// every assignment to it into one to the field "$x" of the namespace itself.
const (
	slotPrefix = "$"
	selfSlot   = "$$namespace"
	showName   = "$show" // the function that a REPL entry passes its values to
)

// namespace holds the global variables of a script or module.
type namespace struct {
	bind.Object
	slots    starlark.StringDict // variables and builtins, by prefixed name
	assigned []string            // names that the code run so far may assign
	tests    []binding           // each assignment to a name like a test's, in order
}

type binding struct {
	name  string
	value starlark.Value
}

func newNamespace(predeclared starlark.StringDict) *namespace {
	n := &namespace{slots: make(starlark.StringDict, len(starlark.Universe)+len(predeclared))}
	n.slots[selfSlot] = n
	compare.Declare(n.slots)
	for _, dict := range []starlark.StringDict{universe, predeclared} {
		for name, value := range dict {
			n.set(name, value)
		}
	}
	return n
}

func (n *namespace) get(name string) starlark.Value        { return n.slots[slotPrefix+name] }
func (n *namespace) has(name string) bool                  { return n.get(name) != nil }
func (n *namespace) set(name string, value starlark.Value) { n.slots[slotPrefix+name] = value }

// names returns every variable and builtin, sorted.
func (n *namespace) names() []string {
	var names []string
	for _, slot := range n.slots.Keys() {
		name, isGlobal := strings.CutPrefix(slot, slotPrefix)
		if isGlobal && !strings.HasPrefix(name, slotPrefix) {
			names = append(names, name)
		}
	}
	return names
}

// exports returns the variables without the builtins.
func (n *namespace) exports() starlark.StringDict {
	dict := starlark.StringDict{}
	for _, name := range n.assigned {
		if n.has(name) {
			dict[name] = n.get(name)
		}
	}
	return dict
}

// run executes a compiled file. Its globals are not frozen afterwards.
func (n *namespace) run(thread *starlark.Thread, code *compiled) error {
	n.assigned = append(n.assigned, code.assigns...)
	_, err := code.program.Init(thread, n.slots)
	return err
}

func (n *namespace) String() string      { return "<globals>" }
func (n *namespace) Type() string        { return "globals" }
func (n *namespace) AttrNames() []string { return nil }

// Attr serves augmented assignments such as x += 1.
func (n *namespace) Attr(slot string) (starlark.Value, error) {
	if value := n.slots[slot]; value != nil {
		return value, nil
	}
	return nil, fmt.Errorf("undefined: %s", strings.TrimPrefix(slot, slotPrefix))
}

func (n *namespace) SetField(slot string, value starlark.Value) error {
	if strings.HasPrefix(slot, slotPrefix+testPrefix) && isTest(value) {
		n.tests = append(n.tests, binding{strings.TrimPrefix(slot, slotPrefix), value})
	}
	n.slots[slot] = value
	return nil
}
