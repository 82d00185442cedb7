// Package asserts gives scripts the assert module, catch and skip.
//
// Starlark has no try, so each of these is a builtin that returns an error: a
// [*Failure] when a check does not hold, a [*Skip] from skip, and a plain error
// when it was called wrongly. The builtins that catch errors let skips and the
// cancellation of the thread's context through.
package asserts

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/bind"
)

// Failure is an assertion that did not hold. It wraps nothing: an exception that
// assert.raises did not want must not be caught again further out.
type Failure struct{ Message string }

func (f *Failure) Error() string { return f.Message }

// Skip ends a test without a verdict.
type Skip struct{ Reason string }

func (s *Skip) Error() string { return "skipped: " + s.Reason }

// Globals returns assert, catch and skip. Exception makes the script's object
// for an error that holds a *fault.Exception.
func Globals(exception func(err error) starlark.Value) []bind.Global {
	m := &module{exception: exception}
	return []bind.Global{{Doc: class.Doc, Value: m}, {
		Doc: bind.Doc{
			Name: "catch", Params: "(fn)",
			Text:    "Calls `fn` and returns the machine's exception, or `None` if it raised none. Other errors pass through.",
			Example: "e = catch(lambda: m.vpar(\"bstop\", lb = 70000))\nassert.eq(e.kind, \"illegal_parameter\")",
		},
		Call: m.catch,
	}, {
		Doc:  bind.Doc{Name: "skip", Params: "(reason)", Text: "Ends the test, which counts as skipped."},
		Call: skip,
	}}
}

// Types documents the assert module.
func Types() []bind.TypeDoc { return []bind.TypeDoc{class.Describe()} }

type module struct {
	bind.Object
	exception func(error) starlark.Value
}

func (*module) String() string                             { return "<module assert>" }
func (*module) Type() string                               { return "assert" }
func (m *module) Attr(name string) (starlark.Value, error) { return class.Attr(m, name) }
func (*module) AttrNames() []string                        { return class.AttrNames() }
func (*module) Name() string                               { return "assert" }

// CallInternal answers Python's assert(x == y).
func (*module) CallInternal(*starlark.Thread, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
	return nil, errors.New("assert is a module: write assert.eq(got, want) or assert.true(x)")
}

var class = bind.Class[*module]{
	Doc: bind.Doc{
		Name: "assert",
		Text: "Checks that end the script or test when they do not hold. Each takes a last `msg`, which is shown with the failure.",
	},
	Members: []bind.Member[*module]{{
		Doc: bind.Doc{
			Name: "eq", Params: "(got, want, msg=None)",
			Text: "Fails unless two values are equal. Arrays, lists, tuples and ranges are compared element by element, in any mix, also inside dicts and structs. " +
				"Two arrays of several dimensions must have one shape, and an array meets a list of rows row by row; a flat sequence matches any shape. " +
				"Against a float array the expected numbers are first rounded to its type; one that overflows is an error. " +
				"Floats are compared by bits, so 0.0 is not -0.0, but all NaNs are equal. An unwritten element matches only a `None` in a list.",
			Example: "assert.eq(array([0.1, 2], f32), [0.1, 2])",
		},
		Call: (*module).eq,
	}, {
		Doc: bind.Doc{
			Name: "ne", Params: "(a, b, msg=None)",
			Text:    "Fails unless `assert.eq` would find a difference.",
			Example: "assert.ne(arange(3, u8), [0, 1])",
		},
		Call: (*module).ne,
	}, {
		Doc: bind.Doc{
			Name: "true", Params: "(x, msg=None)",
			Text:    "Fails unless `x` is true. A function that was not called is an error.",
			Example: "assert.true(2 in arange(3, u8))",
		},
		Call: (*module).isTrue,
	}, {
		Doc: bind.Doc{
			Name: "close", Params: "(got, want, rtol=1e-5, atol=0, msg=None)",
			Text: "Fails unless `|got - want| <= atol + rtol * |want|`, for two numbers or each pair from two sequences. " +
				"A NaN or an infinity is close only to its like, and an unwritten element only to a `None` in a list; any other `None` fails. " +
				"Shapes must agree as for `assert.eq`. A failure gives the first differences by row and column, the worst one, and how many are NaN or unwritten.",
			Example: "assert.close(array([1 / 3], f16), [0.333], rtol = 1e-3)",
		},
		Call: (*module).close,
	}, {
		Doc: bind.Doc{
			Name: "fails", Params: "(fn, text=\"\", msg=None)",
			Text:    "Calls `fn` and fails unless that ends in an error whose message contains `text`. An exception's message ends with its hint. Returns the message. Skips and timeouts pass through.",
			Example: "assert.fails(lambda: array([256], u8), \"does not fit\")",
		},
		Call: (*module).fails,
	}, {
		Doc: bind.Doc{
			Name: "raises", Params: "(fn, kind=None, rule=None, msg=None)",
			Text:    "Calls `fn` and fails unless the machine raises an exception of that kind and rule. Returns the exception.",
			Example: "e = assert.raises(lambda: m.vpar(\"bstop\", lb = 70000), \"illegal_parameter\")\nprint(e.message)",
		},
		Call: (*module).raises,
	}},
}

// unpack reads the arguments of an assertion, and the msg that follows them. The
// function that it returns makes the assertion's failure.
func unpack(c *bind.Call, pairs ...any) (fail func(format string, args ...any) error, err error) {
	c.Name = "assert." + c.Name
	var msg starlark.Value
	err = c.Unpack(append(pairs, "msg??", &msg)...)
	return func(format string, args ...any) error {
		parts := []string{c.Name}
		if text, ok := starlark.AsString(msg); ok {
			parts = append(parts, text)
		} else if msg != nil {
			parts = append(parts, msg.String())
		}
		return &Failure{strings.Join(append(parts, fmt.Sprintf(format, args...)), ": ")}
	}, err
}

func (*module) isTrue(c *bind.Call) (starlark.Value, error) {
	var x starlark.Value
	fail, err := unpack(c, "x", &x)
	if err != nil {
		return nil, err
	}
	if _, ok := x.(starlark.Callable); ok {
		return nil, c.Errorf("got %s, which is always true: call it", brief(x))
	}
	if !x.Truth() {
		return nil, fail("got %s", brief(x))
	}
	return starlark.None, nil
}

func skip(c *bind.Call) (starlark.Value, error) {
	var reason string
	if err := c.Unpack("reason", &reason); err != nil {
		return nil, err
	}
	return nil, &Skip{reason}
}
