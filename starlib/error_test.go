package starlib

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/bind"
)

func TestReports(t *testing.T) {
	for script, want := range map[string]string{
		"def f(x):\n\treturn x[3]\ndef g():\n    f([])\ng()": `
main.star:2: index 3 out of range: empty list
      return x[3]
  called from main.star:4, in g
  called from main.star:5`,

		"def f(): return zeroes\nprint(quux)": `
main.star:1:17: undefined: zeroes (did you mean zeros?)
      def f(): return zeroes
                      ^
main.star:2:7: undefined: quux
      print(quux)
            ^`,

		"if True\n  pass": `
main.star:1:8: got newline, want ':'
      if True
             ^`,

		"def f(): return later\nf()\nlater = 1": `
main.star:1: undefined: later
      def f(): return later
  called from main.star:2`,

		"load('@lxsh//linalg.star', 'dot')\ndot(m, zeros(3, i32), zeros(4, i32))": `
main.star:2: dot: a and b differ in length: 3 and 4
      dot(m, zeros(3, i32), zeros(4, i32))`,

		`fail("one\n  two")`: `
main.star:1: fail: one
      fail("one\n  two")
  two`,
	} {
		if _, err := run(t, Options{}, script); err == nil || err.Error() != want[1:] {
			t.Errorf("%s\ngives:\n%v\nwant:%s", script, err, want)
		}
	}
}

// placed is an error that knows its line, or with 0 does not.
type placed int32

func (placed) Error() string { return "plain" }

func (p placed) Explain(call syntax.Position) bind.Explanation {
	x := bind.Explanation{Message: "kind [rule]: broken", Details: "  in VPAR\n", Value: starlark.True}
	if file := call.Filename(); p != 0 {
		x.Pos = syntax.MakePosition(&file, int32(p), 0)
	}
	return x
}

func TestAnErrorExplainsItself(t *testing.T) {
	for cause, want := range map[error]string{
		placed(0):                        "main.star:1: kind [rule]: broken\n  in VPAR\n  called from main.star:2",
		placed(7):                        "main.star:7: kind [rule]: broken\n  in VPAR\n  called from main.star:1, in f\n  called from main.star:2",
		fmt.Errorf("asm: %w", placed(0)): "main.star:1: asm: kind [rule]: broken\n  in VPAR\n  called from main.star:2",
	} {
		_, err := run(t, goBuiltin(func(*starlark.Thread) error { return cause }), "def f(): host()\nf()")
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Error() != want || e.Value != starlark.True || !errors.Is(err, cause) {
			t.Errorf("got:\n%v\nwant:\n%s", err, want)
		}
	}
}

func TestPythonHabitsGetAHint(t *testing.T) {
	for script, want := range map[string]string{
		"assert 1 == 2":                 "assert.eq",
		"def f():\n  assert not f, 'x'": "assert.eq",
		"import numpy as np":            "no import",
		"from math import pi":           "no import",
		"try:\n  pass":                  "catch(fn)",
		"raise ValueError()":            "fail(",
		"class A:\n  pass":              "struct(",
		"with open('f') as f:\n  pass":  "no with",
		"x = None is None":              "x == None",
		"x = 2 ** 8":                    "1 << n",
		`print(f"{argv} is it")`:        "f-strings",
		"x = f'''\n v.add {argv}\n'''":  "f-strings",
		"x = 1_000":                     "separators",
		"sum(x for x in range(3))":      "[ ]",
		"print 'hi'":                    "print(x)",
		"x = {1, 2}":                    "set(",
		"x = 0 <= 1 < 2":                "chain",
		"def f(x: int):\n  pass":        "annotations",
		"def f():\n  global x":          "outer variable",
		"x = ('a' 'b')":                 "put +",
		"isinstance(1, int)":            "type(x)",
		"'%08x' % 1":                    "hex(x, digits)",
		"'{:.2f}'.format(1.0)":          "round(x, digits)",
		"x = [1]\nx[0:1] = [2]":         ".set(",
		"v.lw [ta, lc0<<2], ->vt.w":     "in a string",
		"m.vpar?":                       "help(x)",
		"help m":                        "help(x)",
		"exit(1)":                       "fail(",
		"print(1, end='')":              "whole lines",
		"for c in 'ab': pass":           ".elems()",

		"x = = 'import ** is'  # try with f\"\"": "",
		"print(*[1], **{}) 3":                    "",
	} {
		_, err := run(t, Options{}, script)
		_, hint, _ := strings.Cut(fmt.Sprint(err), "\n  hint: ")
		if err == nil || !strings.Contains(hint, want) || want == "" && hint != "" {
			t.Errorf("%s\ngives %v\nwant a hint with %q", script, err, want)
		}
	}
}

func TestTheClausesOfAComprehensionCountAsNesting(t *testing.T) {
	_, err := run(t, Options{}, "[1 for x in [1]"+strings.Repeat(" if x", maxNesting)+"]")
	if want := "main.star:1:1: nested deeper than the limit of 10000 levels"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
