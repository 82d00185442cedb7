package starlib

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/starlib/internal/bind"
)

// run runs source as the script main.star, and returns what it printed.
func run(t *testing.T, options Options, source string) (string, error) {
	t.Helper()
	var out strings.Builder
	options.Output = &out
	err := New(options).RunSource(t.Context(), "main.star", strings.NewReader(source))
	return out.String(), err
}

// folder returns a new folder that holds the files.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), filepath.FromSlash(text)) && !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// Globals are moved into a namespace, so stock Starlark is the model of what
// scripts must print.
func TestScopesAgreeWithStarlark(t *testing.T) {
	for _, script := range []string{
		"x = 1\nx += 2\n(a, [b, c]), d = (1, [2, 3]), 4\nprint(x, a, b, c, d)",
		"x = [1]\ny = x\nx += [2]\nx[0] += 5\nprint(x, y)",
		"def f(): return i\nfor i in range(3):\n    print(f())\nprint(i)",
		"x = 1\nprint([x for x in range(3)], x, {x: y for y in [x]})",
		"x = 1\ndef f(x=x, *a, **k): return x, a, k\nx = 2\nprint(f(), f(x=x), f(1, x, y=x), f)",
		"def f(n): return 0 if n == 0 else 1 + f(n - 1)\ng = f\nf = lambda n: 10\nprint(g(3))",
		"n = 0\nwhile n < 3:\n    if n == 1:\n        def f(): return n\n    elif n == 2:\n        m2 = f()\n    n += 1\nprint(m2, f())",
		"def f():\n    x = 2\n    def g(): return x + y\n    return g\nx, y = 5, 1\nprint(f()(), [h() for h in [lambda: x]])",
		"def f(): return len([1])\nlen = lambda x: 7\nprint(f(), set([1]), dict(len=1))",
		"x = struct(x=1, y=[2])\nprint(x.x, x, x == struct(x=1, y=[2]), x != 1, x + struct(z=3), type(x), json.encode(x), {struct(a=1): 2})",
	} {
		var want strings.Builder
		thread := &starlark.Thread{Print: func(_ *starlark.Thread, s string) { want.WriteString(s + "\n") }}
		if _, err := starlark.ExecFileOptions(FileOptions(), thread, "main.star", script, Builtins(Options{})); err != nil {
			t.Fatal(err)
		}
		if got, err := run(t, Options{}, script); err != nil || got != want.String() {
			t.Errorf("%s\nprinted %q, %v; want %q", script, got, err, &want)
		}
	}
}

// The expected values are Python's.
func TestLanguageBuiltins(t *testing.T) {
	for expr, want := range map[string]string{
		"sum([]), sum([1, 2.5]), sum([[1], [2]], []), sum(arange(4, u8))": "0 3.5 [1, 2] 6",
		"round(0.5), round(1.5), round(-2.5), round(1e20), round(7)":      "0 2 -2 100000000000000000000 7",
		"round(2.675, 2), round(0.125, 2), round(-0.01, 1)":               "2.67 0.12 -0.0",
		"round(25, -1), round(35, -1), round(1234.5, -2), round(3, 2)":    "20 40 1200.0 3",
		"hex(0), hex(-255), hex(1 << 64), hex(10, 4)":                     "0x0 -0xff 0x10000000000000000 0x000a",
		"argv": `["a", "-b"]`,
	} {
		if got, err := run(t, Options{Args: []string{"a", "-b"}}, "print("+expr+")"); err != nil || got != want+"\n" {
			t.Errorf("%s = %q, %v; want %s", expr, got, err, want)
		}
	}
	for script, want := range map[string]string{
		`round(float("nan"))`: "no nearest integer", `round("1")`: "want a number", `round(1.0, 1 << 40)`: "from -400 to 400",
		`sum(["a"])`: "int + string", `hex(1.0)`: "want int", `struct(1)`: "needs a name",
	} {
		_, err := run(t, Options{}, script)
		wantError(t, err, want)
	}
}

func TestNothingOverflowsTheStack(t *testing.T) {
	for script, want := range map[string]string{
		"def f(): f()\nf()":                           "recursion is deeper than the limit of 10000 calls",
		"def f(x): return sorted([1], key=f)\nf(0)":   "recursion is deeper",
		"x = 1" + strings.Repeat("+1", 50_000):        "nested deeper than the limit",
		"x = f32" + strings.Repeat(".a[0]()", 20_000): "nested deeper than the limit",
		"x = " + strings.Repeat("[", 5000):            "nesting",
	} {
		_, err := run(t, Options{}, script)
		if wantError(t, err, want); err != nil && len(err.Error()) > 1000 {
			t.Errorf("the report has %d bytes", len(err.Error()))
		}
	}
	got, err := run(t, Options{}, `
def depth(n): return 0 if n == 0 else 1 + depth(n - 1)
assert.fails(lambda: depth(-1), "recursion")
items = []
items.append(struct(items=items))
print(depth(9900), items[0])`)
	if want := "9900 struct(items = [struct(...)])\n"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestCancellingKeepsVariables(t *testing.T) {
	in := New(Options{})
	for _, script := range []string{"n = 1\nwhile True: pass", "sum(range(1 << 60))", "def spin():\n  while True: pass\nassert.fails(spin)"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if err := in.RunSource(ctx, "spin.star", strings.NewReader(script)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline's error", script, err)
		}
		cancel()
	}
	if err := in.RunSource(t.Context(), "next.star", strings.NewReader("assert.eq(n, 1)")); err != nil {
		t.Error(err)
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestAFailedWriteStopsTheScript(t *testing.T) {
	for _, script := range []string{"print(1)", "while True: print(1)"} {
		err := New(Options{Output: brokenWriter{}}).RunSource(t.Context(), "main.star", strings.NewReader(script))
		if !errors.Is(err, os.ErrClosed) {
			t.Errorf("%s: got %v, want the writer's error", script, err)
		}
	}
}

func goBuiltin(fn func(*starlark.Thread) error) Options {
	return Options{Builtins: starlark.StringDict{"host": starlark.NewBuiltin("host",
		func(thread *starlark.Thread, _ *starlark.Builtin, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return starlark.None, fn(thread)
		})}}
}

func TestAPanicIsAnError(t *testing.T) {
	_, err := run(t, goBuiltin(func(*starlark.Thread) error { panic("oops") }), "host()")
	wantError(t, err, "internal error in lxsh: oops")
}

func TestBuiltinsSeeProgressAndSources(t *testing.T) {
	var in *Interpreter
	var during, source string
	in = New(goBuiltin(func(thread *starlark.Thread) error {
		defer bind.ShowProgress(thread, func() string { return "group 3 of 4" })()
		during = in.Progress()
		source = bind.Sources(thread)[thread.CallFrame(1).Pos.Filename()]
		return nil
	}))
	err := in.RunSource(t.Context(), "main.star", strings.NewReader("host()"))
	if err != nil || during != "group 3 of 4" || in.Progress() != "" || source != "host()" {
		t.Errorf("got %v, progress %q then %q, source %q", err, during, in.Progress(), source)
	}
}

func TestACacheSharesNoValues(t *testing.T) {
	options := Options{Cache: &Cache{}, Dir: folder(t, map[string]string{"state.star": "seen = []"})}
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := run(t, options, "load('state.star', 'seen')\nseen.append(1)\nassert.eq(seen, [1])"); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()

	for i := range 2 { // the same name with another text
		if got, _ := run(t, options, fmt.Sprintf("print(%d)", i)); got != fmt.Sprintln(i) {
			t.Errorf("text %d printed %q", i, got)
		}
	}
	with := goBuiltin(func(*starlark.Thread) error { return nil })
	with.Cache = options.Cache
	if _, err := run(t, with, "f = lambda: host()"); err != nil {
		t.Error(err)
	}
	_, err := run(t, options, "f = lambda: host()")
	wantError(t, err, "undefined: host")
}

func TestTests(t *testing.T) {
	const prelude = "def f(a=0, b=0): pass\n"
	for script, want := range map[string]string{
		"def test_b(): pass\ntest_data = [1]\ntest_a = lambda: 0":        "test_b test_a",
		`test_x = cases(f, a=["lw", 2], b={"odd": 1, "all": -1})`:        "test_x/lw/odd test_x/lw/all test_x/2/odd test_x/2/all",
		"def test_x(a): pass\ntest_x = cases(test_x, a=[f32, f])":        "test_x/f32 test_x/f",
		"if True:\n  def test_x(): pass\nelse:\n  def test_x(): fail(1)": "test_x",
		"def test_x(): pass\ndef test_x(): pass":                         "main.star:3: two tests are named test_x\n      def test_x(): pass\n  the first is at main.star:2",
		"for i in range(2):\n  def test_x(): pass":                       "two tests are named test_x",
		`test_x = cases(f, a=[1, "1"])`:                                  "two cases are named 1",
		`test_x = cases(f, a=["x", "x/y"], b=["y/z", "z"])`:              "two cases are named x/y/z",
		"test_x = cases(f)":                                  "no cases",
		"test_x = cases(f, a=[1], b=[])":                     "b has no values",
		`test_x = cases(f, a="lw")`:                          "want a list or a dict",
		"test_x = cases(f, a=range(1000), b=range(1 << 40))": "limit of 100000 cases",
	} {
		in := New(Options{Load: func(string) ([]byte, error) { return []byte(prelude + script), nil }})
		var tests []tooling.Test
		suite, err := tooling.Of(in).LoadTests(t.Context(), "main.star")
		if err == nil {
			tests, err = suite.Tests()
		}
		var names []string
		for _, test := range tests {
			names = append(names, test.Name)
		}
		if !strings.HasPrefix(want, "test_") {
			wantError(t, err, want)
		} else if got := strings.Join(names, " "); got != want {
			t.Errorf("%s\ndefines %q, %v; want %q", script, got, err, want)
		}
	}
}
