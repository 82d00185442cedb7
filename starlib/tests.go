package starlib

import (
	"context"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/tooling"
)

const testPrefix = "test_"

func isTest(v starlark.Value) bool {
	switch v.(type) {
	case *caseSet, starlark.Callable:
		return true
	}
	return false
}

// suite implements [tooling.Suite].
type suite struct {
	in      *Interpreter
	file    string
	defined []binding      // the test_* names, in the order of their definition
	index   map[string]int // into defined, by name
}

func (in commandSession) LoadTests(ctx context.Context, file string) (tooling.Suite, error) {
	s, err := in.loadSuite(ctx, file)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (in *Interpreter) loadSuite(ctx context.Context, file string) (*suite, error) {
	if err := in.RunFile(ctx, file); err != nil {
		return nil, err
	}
	return in.gatherSuite(file)
}

// gatherSuite returns the tests of a file that has just run.
func (in *Interpreter) gatherSuite(file string) (*suite, error) {
	s := &suite{in: in, file: file, index: map[string]int{}}
	for _, b := range in.globals.tests {
		i, again := s.index[b.name]
		set, isCases := b.value.(*caseSet)
		switch {
		case !again:
			s.index[b.name], s.defined = len(s.defined), append(s.defined, b)
		case isCases && set.fn == s.defined[i].value: // test_x = cases(test_x, ...)
			s.defined[i] = b
		default:
			return nil, in.duplicate(b, s.defined[i])
		}
	}
	named := map[*caseSet]bool{}
	for _, b := range s.defined {
		if set, ok := b.value.(*caseSet); ok {
			named[set] = true
		}
	}
	for _, set := range in.caseSets {
		if !named[set] {
			return nil, in.errorAt(set.at, "these cases would never run: assign them to a name that starts with "+testPrefix)
		}
	}
	return s, nil
}

func (s *suite) Tests() ([]tooling.Test, error) {
	var tests []tooling.Test
	for _, b := range s.defined {
		at := definition(b.value)
		set, isCases := b.value.(*caseSet)
		if !isCases {
			tests = append(tests, tooling.Test{Name: b.name, Line: int(at.Line)})
			continue
		}
		seen := map[string]bool{}
		for i := range set.count {
			_, suffix := set.combination(i)
			if seen[suffix] {
				return nil, s.in.errorAt(at, fmt.Sprintf("cases: two cases are named %s; a dict can give each its own name", suffix[1:]))
			}
			seen[suffix] = true
			tests = append(tests, tooling.Test{Name: b.name + suffix, Line: int(at.Line), Case: i})
		}
	}
	return tests, nil
}

func (s *suite) Run(ctx context.Context, test tooling.Test) error {
	variable, _, _ := strings.Cut(test.Name, "/")
	var fn starlark.Value
	var kwargs []starlark.Tuple
	var suffix string
	if i, defined := s.index[variable]; defined {
		fn = s.defined[i].value
	}
	if set, isCases := fn.(*caseSet); isCases {
		fn = set.fn
		kwargs, suffix = set.combination(test.Case)
	}
	if fn == nil || variable+suffix != test.Name {
		return fmt.Errorf("%s did not define this test when it was loaded again; names must be the same each time", s.file)
	}
	result, err := s.in.Call(ctx, fn, nil, kwargs)
	if err == nil && result == starlark.False {
		return &Error{
			File: s.file, Line: test.Line, Message: "the test returned False",
			Details: "  hint: assert.eq(got, want) would show what differs\n",
		}
	}
	return err
}

func (in *Interpreter) duplicate(second, first binding) error {
	e := in.errorAt(definition(second.value), "two tests are named "+second.name)
	if at := definition(first.value); at.IsValid() {
		e.Details += fmt.Sprintf("  the first is at %s:%d\n", at.Filename(), at.Line)
	}
	return e
}

func (in *Interpreter) errorAt(at syntax.Position, message string) *Error {
	e := &Error{Message: message}
	if at.IsValid() {
		e.File, e.Line = at.Filename(), int(at.Line)
		e.Details = quote(in.sourceLine(e.File, e.Line), 0)
	}
	return e
}

func definition(test starlark.Value) syntax.Position {
	switch test := test.(type) {
	case *caseSet:
		return test.at
	case *starlark.Function:
		return test.Position()
	}
	return syntax.Position{}
}
