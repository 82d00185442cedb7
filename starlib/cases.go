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
	maxCases    = 100_000         // from one call of cases
	caseSetsKey = "lxsh.caseSets" // of the thread's pointer to Interpreter.caseSets
)

// caseSet is the value of a call of cases. It keeps the choices for each
// argument and not their combinations, since a file that is loaded for one test
// needs only one of those.
type caseSet struct {
	bind.Object
	fn        starlark.Callable
	at        syntax.Position
	arguments []caseArgument
	count     int
}

// caseArgument is the values that one argument takes.
type caseArgument struct {
	keyword starlark.Value
	// keys name the values. They are the same, unless a dict gave both.
	keys, values starlark.Indexable
}

func (s *caseSet) Type() string   { return "cases" }
func (s *caseSet) String() string { return fmt.Sprintf("<%d cases of %s>", s.count, s.fn.Name()) }

// combination returns the arguments of case i, of which the last varies fastest,
// and the end of its name, such as "/lw/odd".
func (s *caseSet) combination(i int) (kwargs []starlark.Tuple, suffix string) {
	kwargs = make([]starlark.Tuple, len(s.arguments))
	for place, argument := range slices.Backward(s.arguments) {
		choice := i % argument.keys.Len()
		i /= argument.keys.Len()
		kwargs[place] = starlark.Tuple{argument.keyword, argument.values.Index(choice)}
		suffix = "/" + caseName(argument.keys.Index(choice)) + suffix
	}
	return kwargs, suffix
}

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
	set := &caseSet{count: 1}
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
		argument, err := newCaseArgument(kwarg[0].(starlark.String), kwarg[1], maxCases/set.count)
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
		set.arguments = append(set.arguments, argument)
		set.count *= argument.keys.Len()
	}
	// Those of a module or a function may be on offer, and not meant to run.
	if made, ok := c.Thread.Local(caseSetsKey).(*[]*caseSet); ok && c.Thread.CallStackDepth() == 2 {
		*made = append(*made, set)
	}
	return set, nil
}

func newCaseArgument(keyword starlark.String, given starlark.Value, limit int) (caseArgument, error) {
	argument := caseArgument{keyword: keyword}
	iterable, ok := given.(starlark.Iterable)
	if !ok {
		return argument, fmt.Errorf("%s is of type %s, want a list or a dict", keyword.GoString(), given.Type())
	}
	tooMany := fmt.Errorf("%s makes more than the limit of %d cases", keyword.GoString(), maxCases)
	if starlark.Len(given) > limit {
		return argument, tooMany
	}
	if given.Type() == "range" {
		argument.keys = given.(starlark.Indexable)
	} else { // The script may change its list or dict later.
		argument.keys = starlark.Tuple(slices.Collect(starlark.Elements(iterable)))
	}
	switch count := argument.keys.Len(); {
	case count > limit: // Not every iterable knows its length beforehand.
		return argument, tooMany
	case count == 0:
		return argument, fmt.Errorf("%s has no values, so there would be no cases", keyword.GoString())
	}
	argument.values = argument.keys
	if dict, ok := given.(*starlark.Dict); ok {
		var values starlark.Tuple
		for _, value := range dict.Entries() {
			values = append(values, value)
		}
		argument.values = values
	}
	return argument, nil
}

func caseName(key starlark.Value) string {
	switch key := key.(type) {
	case starlark.String:
		return printable(key.GoString())
	case starlark.Callable:
		return printable(key.Name())
	}
	return printable(key.String())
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
