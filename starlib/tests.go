package starlib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/bind"
)

const (
	testPrefix  = "test_"
	caseSetsKey = "lxsh.caseSets" // of the thread's pointer to Interpreter.caseSets
)

// MaxCases is the most tests that one call of cases can make.
const MaxCases = 100_000

// Test is a test_* function, or one of the cases of one. To run it, pass Func
// and Kwargs to [Interpreter.Call].
type Test struct {
	Name   string // such as "test_copies/lw/odd"
	Line   int    // where it is defined; 0 if not known
	Func   starlark.Callable
	Kwargs []starlark.Tuple
}

func isTest(v starlark.Value) bool {
	switch v.(type) {
	case *caseSet, starlark.Callable:
		return true
	}
	return false
}

// Tests returns the tests that the scripts run so far define, in order. Two
// with one name are an error, as are cases that no test_* name holds, since
// they would never run.
func (in *Interpreter) Tests() ([]Test, error) {
	var tests []Test
	var defined []binding
	index := map[string]int{}
	for _, b := range in.globals.tests {
		i, again := index[b.name]
		if !again {
			index[b.name], defined = len(defined), append(defined, b)
		} else if set, ok := b.value.(*caseSet); ok && set.fn == defined[i].value {
			defined[i] = b // test_x = cases(test_x, ...)
		} else {
			return nil, in.duplicate(b, defined[i])
		}
	}
	for _, set := range in.caseSets {
		if !slices.ContainsFunc(defined, func(b binding) bool { return b.value == set }) {
			return nil, in.errorAt(set.at, "these cases would never run: assign them to a name that starts with "+testPrefix)
		}
	}
	for _, b := range defined {
		line := int(definition(b.value).Line)
		if set, ok := b.value.(*caseSet); ok {
			for _, c := range set.cases {
				tests = append(tests, Test{b.name + c.suffix, line, set.fn, c.kwargs})
			}
		} else {
			tests = append(tests, Test{Name: b.name, Line: line, Func: b.value.(starlark.Callable)})
		}
	}
	return tests, nil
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

// caseSet is the value of a call of cases.
type caseSet struct {
	bind.Object
	fn    starlark.Callable
	at    syntax.Position
	cases []testCase
}

type testCase struct {
	suffix string // "/lw/odd"
	kwargs []starlark.Tuple
}

func (s *caseSet) Type() string   { return "cases" }
func (s *caseSet) String() string { return fmt.Sprintf("<%d cases of %s>", len(s.cases), s.fn.Name()) }

func casesGlobal() bind.Global {
	return bind.Global{Call: makeCases, Doc: bind.Doc{
		Name: "cases", Params: "(fn, **arguments)",
		Text: "Makes one test of fn for each combination of the arguments. " +
			"Each argument is a list of values, or a dict from names to values. Assign the result to a name that starts with test_.",
		Example: `def fits(size, count):
    assert.true(size * count <= 512)

test_fits = cases(fits, size=[4, 8], count={"one": 1, "full": 64})  # test_fits/4/one, ...`,
	}}
}

func makeCases(c *bind.Call) (starlark.Value, error) {
	set := &caseSet{cases: []testCase{{}}}
	if err := starlark.UnpackPositionalArgs(c.Name, c.Args, nil, 1, &set.fn); err != nil {
		return nil, err
	}
	if len(c.Kwargs) == 0 {
		return nil, c.Errorf("no cases: give the values of an argument, as in cases(%s, n=[1, 64])", set.fn.Name())
	}
	if c.Thread.CallStackDepth() > 1 {
		set.at = c.Thread.CallFrame(1).Pos
	}
	for _, kwarg := range c.Kwargs {
		choices, err := caseChoices(kwarg[1], MaxCases/len(set.cases))
		if err != nil {
			return nil, c.Errorf("%s %w", kwarg[0].(starlark.String).GoString(), err)
		}
		var product []testCase
		for _, have := range set.cases {
			for _, choice := range choices {
				kwargs := append(slices.Clip(have.kwargs), starlark.Tuple{kwarg[0], choice.value})
				product = append(product, testCase{have.suffix + "/" + choice.name, kwargs})
			}
		}
		set.cases = product
	}
	seen := map[string]bool{}
	for _, tc := range set.cases {
		if seen[tc.suffix] {
			return nil, c.Errorf("two cases are named %s; a dict can give each its own name", tc.suffix[1:])
		}
		seen[tc.suffix] = true
	}
	// Those of a module or a function may be on offer, and not meant to run.
	if made, ok := c.Thread.Local(caseSetsKey).(*[]*caseSet); ok && c.Thread.CallStackDepth() == 2 {
		*made = append(*made, set)
	}
	return set, nil
}

// caseChoices returns the values of one argument, each with its name.
func caseChoices(values starlark.Value, limit int) ([]binding, error) {
	iterable, ok := values.(starlark.Iterable)
	if !ok {
		return nil, fmt.Errorf("is of type %s, want a list or a dict", values.Type())
	}
	var choices []binding
	for key := range starlark.Elements(iterable) {
		if len(choices) == limit {
			return nil, fmt.Errorf("makes more than the limit of %d cases", MaxCases)
		}
		choice := binding{key.String(), key}
		switch key := key.(type) {
		case starlark.String:
			choice.name = key.GoString()
		case starlark.Callable:
			choice.name = key.Name()
		}
		choice.name = printable(choice.name)
		if dict, ok := values.(*starlark.Dict); ok {
			choice.value, _, _ = dict.Get(key) // the key came from the dict
		}
		choices = append(choices, choice)
	}
	if len(choices) == 0 {
		return nil, fmt.Errorf("has no values, so there would be no cases")
	}
	return choices, nil
}

// printable escapes a name that would not survive a line of a report, or the
// command that reruns its test.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
