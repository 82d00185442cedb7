package asserts

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// Comparisons and their messages are tested in tests/assert_test.star. These
// tests cover what a script cannot see: which kind of error comes out.

// halfWritten is storage whose second byte nothing wrote.
type halfWritten struct{ arrays.Storage }

func (halfWritten) Unwritten(off, n int) bool { return off+n > 1 }

// outcome evaluates an expression and says how it ended.
func outcome(t *testing.T, expr string) string {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	globals := starlark.StringDict{}
	bind.Declare(globals, arrays.Globals())
	bind.Declare(globals, Globals(func(error) starlark.Value { return starlark.String("the exception") }))
	bind.Declare(globals, []bind.Global{
		{Doc: bind.Doc{Name: "tile"}, Value: arrays.New(halfWritten{arrays.FromBytes(dtype.U8, []byte{7, 0}).Storage()}, dtype.U8, 0, 2)},
		{Doc: bind.Doc{Name: "trap"}, Call: func(c *bind.Call) (starlark.Value, error) {
			return nil, c.Errorf("%w", fault.New(fault.TileEmpty, "no T#1"))
		}},
		{Doc: bind.Doc{Name: "timeout"}, Call: func(*bind.Call) (starlark.Value, error) {
			cancel()
			return nil, ctx.Err()
		}},
	})
	thread := &starlark.Thread{}
	bind.SetContext(thread, ctx)
	v, err := starlark.EvalOptions(&syntax.FileOptions{}, thread, "test", expr, globals)
	switch {
	case err == nil:
		return v.String()
	case errors.As(err, new(*fault.Exception)):
		return "exception"
	case errors.As(err, new(*Skip)):
		return "skip"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.As(err, new(*Failure)):
		return "failure: " + err.Error()
	}
	return "error: " + err.Error()
}

func expect(t *testing.T, cases map[string]string) {
	t.Helper()
	for expr, want := range cases {
		if got := outcome(t, expr); !strings.HasPrefix(got, want) {
			t.Errorf("%s\n got %s\nwant %s", expr, got, want)
		}
	}
}

func TestCatching(t *testing.T) {
	expect(t, map[string]string{
		`catch(trap)`:               `"the exception"`,
		`catch(lambda: 1)`:          "None",
		`catch(lambda: fail("x"))`:  "error: fail: x",
		`assert.fails(trap, "T#1")`: `"trap: illegal_instruction [tile-empty]: no T#1"`,
		`assert.fails(trap, "U#1")`: `failure: assert.fails: want an error that contains "U#1", got: trap:`,

		`assert.raises(lambda: trap(), "illegal_instruction", rule = "tile-empty")`: `"the exception"`,
		`assert.raises(trap, rule = "tile-empty")`:                                  `"the exception"`,
		`assert.raises(trap, rule = "tile-released")`:                               "failure: assert.raises: want illegal_instruction [tile-released], got illegal_instruction [tile-empty]: no T#1",
		`catch(lambda: assert.raises(trap, "race"))`:                                "failure: assert.raises: want race, got illegal_instruction",
		`assert.raises(lambda: 1, "race", msg = "why")`:                             "failure: assert.raises: why: want race, but nothing was raised",
		`assert.raises(lambda: fail("x"), "race")`:                                  "failure: assert.raises: want race, got an error that is not the machine's: fail: x",
		`assert.raises(trap, "race", "tile-empty")`:                                 "error: assert.raises: the rule tile-empty raises illegal_instruction, never race",
	})
}

func TestSkipsAndCancellationPassThrough(t *testing.T) {
	for _, call := range []string{"catch(%s)", "assert.fails(%s)", `assert.raises(%s, "limit")`} {
		expect(t, map[string]string{
			fmt.Sprintf(call, `lambda: skip("later")`): "skip",
			fmt.Sprintf(call, "lambda: timeout()"):     "cancelled",
		})
	}
}

func TestUnwrittenElements(t *testing.T) {
	for _, name := range []string{"eq", "close"} {
		expect(t, map[string]string{
			"assert." + name + "(tile, [7, None])":         "None",
			"assert." + name + "([7, None], tile)":         "None",
			"assert." + name + "(tile, [7, 0])":            "failure: assert." + name + ": 1 of 2 elements differs\n  [1]: got None (unwritten), want 0",
			"assert." + name + "(tile, tile)":              "failure",
			"assert." + name + "(tile, array([7, 0], u8))": "failure",
			"assert." + name + "(array([7, 0], u8), tile)": "failure",
		})
	}
	expect(t, map[string]string{"assert.ne(tile, tile)": "None"})
}

func TestOverflowIsAnErrorNotADifference(t *testing.T) {
	expect(t, map[string]string{
		"assert.eq(zeros(1, f16), [1e6])":             "error: assert.eq: expected element 0: 1e+06 does not fit f16",
		"assert.ne(zeros(1, f16), full(1, 1e6, f32))": "error: assert.ne: expected element 0: 1000000.0 does not fit f16",
	})
}
