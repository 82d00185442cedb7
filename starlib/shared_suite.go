package starlib

import (
	"context"
	"errors"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// sharedSuite runs many tests on one load of their file, since loading it for
// each would take time that grows with the square of their number.
//
// Each test must still behave as it would on a fresh copy. A function cannot
// assign a global, so a test can leave a trace only in the machine or in a value
// that the file holds. So each test gets a new machine, and all those values are
// frozen. A test that then runs into a frozen value is sent back for its own copy.
type sharedSuite struct {
	*suite
	hasMachine bool // False if the file has an m of its own.
}

func (in commandSession) LoadSharedTests(ctx context.Context, file string) tooling.Suite {
	standIn := new(absentMachine)
	in.globals.set("m", standIn)
	s, err := in.loadSuite(ctx, file)
	if err != nil || standIn.used {
		return nil
	}
	roots := slices.Collect(maps.Values(in.globals.exports()))
	for _, module := range in.loader.modules {
		roots = slices.AppendSeq(roots, maps.Values(module.exports))
	}
	for _, test := range s.defined {
		roots = append(roots, test.value)
	}
	if !freezeAll(roots) {
		return nil
	}
	return sharedSuite{suite: s, hasMachine: in.globals.get("m") == standIn}
}

func (s sharedSuite) Run(ctx context.Context, test tooling.Test) error {
	if s.hasMachine {
		options := s.in.loader.options
		options.Machine = nil
		s.in.globals.set("m", s.in.NewMachine(options.machine()))
	}
	s.in.running.MetFrozen = false
	err := s.suite.Run(ctx, test)
	s.in.running.NoteError(err)
	if s.in.running.MetFrozen {
		return tooling.ErrNeedsOwnCopy
	}
	return err
}

// absentMachine is m while a file loads to be shared. A file that uses it then
// cannot be shared, since its tests expect the machine as the file left it.
type absentMachine struct {
	bind.Object
	used bool
}

func (a *absentMachine) use() string {
	a.used = true
	return "machine"
}

func (a *absentMachine) String() string      { return a.use() }
func (a *absentMachine) Type() string        { return a.use() }
func (a *absentMachine) AttrNames() []string { return []string{a.use()} }

func (a *absentMachine) Attr(string) (starlark.Value, error) {
	return nil, errors.New("no " + a.use())
}

// freezeAll freezes all that the values reach. It reports false, and stops, at a
// value that could still change, such as a kernel or a machine.
func freezeAll(pending []starlark.Value) bool {
	seen := map[starlark.Value]bool{} // Only pointers, which cycles must go through.
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch v.(type) {
		case *starlark.List, *starlark.Dict, *starlark.Set, *starlark.Function, *record:
			if seen[v] {
				continue
			}
			seen[v] = true
		}
		parts, freezable := partsOf(v)
		if !freezable {
			return false
		}
		pending = append(pending, parts...)
	}
	for v := range seen {
		if fn, ok := v.(*starlark.Function); ok && holdsItself(fn) {
			return false
		}
	}
	for v := range seen {
		v.Freeze()
	}
	return true
}

// holdsItself finds a function, such as a recursive closure, that Starlark's
// Freeze would follow without end. Lists, dicts and structs stop it.
func holdsItself(fn *starlark.Function) bool {
	seen := map[*starlark.Function]bool{}
	pending, _ := partsOf(fn)
	for i := 0; i < len(pending); i++ {
		inner, isFunction := pending[i].(*starlark.Function)
		_, isTuple := pending[i].(starlark.Tuple)
		if isTuple || isFunction && !seen[inner] {
			parts, _ := partsOf(pending[i])
			seen[inner], pending = true, append(pending, parts...)
		}
	}
	return seen[fn]
}

// immutableTypes names the values that have no parts and never change.
var immutableTypes = []string{
	"NoneType", "bool", "int", "float", "string", "bytes", "range",
	"module", "time.time", "time.duration", "assert", "dtype", "array_spec", "program",
}

// partsOf returns the values that v holds, and whether v itself can be frozen.
// It freezes an array at once.
func partsOf(v starlark.Value) (parts []starlark.Value, freezable bool) {
	switch v := v.(type) {
	case nil: // A default that is not given, or a variable that was never assigned.
	case *starlark.List, starlark.Tuple, *starlark.Set:
		parts = slices.Collect(starlark.Elements(v.(starlark.Iterable)))
	case *starlark.Dict:
		for key, value := range v.Entries() {
			parts = append(parts, key, value)
		}
	case *record:
		for _, name := range v.AttrNames() {
			field, _ := v.Attr(name)
			parts = append(parts, field)
		}
	case *starlark.Function:
		for i := range v.NumParams() {
			parts = append(parts, v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, value := v.FreeVar(i)
			parts = append(parts, value)
		}
	case *starlark.Builtin:
		parts = append(parts, v.Receiver())
	case *caseSet:
		parts = append(parts, v.fn)
		for _, argument := range v.arguments {
			parts = append(parts, argument.keys, argument.values)
		}
	case *arrays.Array:
		return nil, v.FreezeBytes()
	default:
		return nil, slices.Contains(immutableTypes, v.Type())
	}
	return parts, true
}
