package starlib

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tooling"
)

// eval returns what a REPL would show for the entry.
func eval(t *testing.T, in *Interpreter, entry string) string {
	var shown []string
	if err := tooling.Of(in).Eval(t.Context(), entry+"\n", func(v starlark.Value) { shown = append(shown, v.String()) }); err != nil {
		shown = append(shown, err.Error())
	}
	return strings.Join(shown, "\n")
}

func TestEntriesShareGlobals(t *testing.T) {
	in := New(Options{})
	for _, step := range [][2]string{
		{"def f(): return scale * g()", ""},
		{"f()", "<input 1>:1: undefined: scale\n      def f(): return scale * g()"},
		{"scale = 2\ndef g(): return 3", ""},
		{"f()", "6"},
		{"scale += 1; f(); None", "9"},
		{"_ + 1, 2", "(10, 2)"},
		{"def g(): return 0", ""},
		{"f()", "0"},
		{"kept = 1; scal", "error: undefined: scal (did you mean scale?)"},
		{"kept", "1"},
		{"nothing += 1", "error: undefined: nothing"},
		{"  # copied with its margin\n  s = '''a\n  b'''\n  s\n  1 // 0", "\"a\\n  b\"\n<input 12>:5: floored division by zero\n      1 // 0"},
	} {
		if got := eval(t, in, step[0]); got != step[1] {
			t.Errorf("%s\nshows %q, want %q", step[0], got, step[1])
		}
	}
}

func TestOfferKeepsTheUsersVariable(t *testing.T) {
	in := New(goBuiltin(func(*starlark.Thread) error { return placed(0) }))
	for _, step := range [][2]string{{"host()", "e"}, {"host()", "e"}, {"e = 5; host()", "e_"}, {"host()", "e_"}} {
		err := tooling.Of(in).Offer(tooling.Of(in).Eval(t.Context(), step[0], nil))
		want := "error: kind [rule]: broken\n  in VPAR\n  (the exception is in " + step[1] + ")"
		if err.Error() != want || in.Global(step[1]) != starlark.True {
			t.Errorf("%s: got %q, want %q", step[0], err, want)
		}
	}
	if got := eval(t, in, "e"); got != "5" {
		t.Errorf("e is %s, want 5", got)
	}
}

func TestLoadingAgainSeesAnEdit(t *testing.T) {
	dir := folder(t, map[string]string{"a.star": "load('b.star', 'b')", "b.star": "b = [1]"})
	in := New(Options{Dir: dir})
	eval(t, in, "load('a.star', 'b'); b.append(2)")
	if got := eval(t, in, "load('a.star', 'b'); b"); got != "[1, 2]" {
		t.Errorf("before the edit: %s", got)
	}
	if err := os.WriteFile(filepath.Join(dir, "b.star"), []byte("b = 3"), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := eval(t, in, "load('a.star', 'b'); b"); got != "3" {
		t.Errorf("after the edit: %s", got)
	}
}

func TestScanEntry(t *testing.T) {
	for want, entries := range map[tooling.EntryState][]string{
		tooling.EntryWhole:   {"", "# note", "x = 1", "x =", "if x", "x = 'a", "x = )", "x = ?", "def f(): pass", "def f():\n  pass\nf()", "f(1,\n\n2)", "def f():\nx"},
		tooling.EntryInBlock: {"def f():\n  pass", "if x: pass", "for x in y:\n\tpass\n", "  while x:\n    pass"},
		tooling.EntryOpen:    {"def f():", "f(1,", "x = '''a\n", "x = 1 + \\", "def f():\n  x = [1,\n", "def f():\n  if x:", "if x:\n  pass\nelse:"},
	} {
		for _, entry := range entries {
			if got := scanEntry(entry + "\n"); got != want {
				t.Errorf("ScanEntry(%q) = %d, want %d", entry, got, want)
			}
		}
	}
}

func TestComplete(t *testing.T) {
	in := New(Options{})
	eval(t, in, "zebra = struct(items=[struct(left=1, leg=2)])")
	for entry, want := range map[string]string{
		"x = ze":                      "ze [zebra zeros]",
		"whi":                         "whi [while]",
		"print(assert.r":              "r [raises]",
		"zebra.items[0].le":           "le [left leg]",
		"zebra.nothing.":              " []",
		"fail().ze":                   "ze []",
		`asm("v.fmad`:                 "v.fmad [v.fmadd]",
		"x = '''\n  bstop\n .l: bsto": "bsto [bstop]",
		`asm("v.add bsto`:             " []",
		`x = "it's" + zeb`:            "zeb [zebra]",
		"# it's\nzeb":                 "zeb [zebra]",
		"m.vpar('(', f(1, 2), outp":   "outp [outputs=]",
		"m.vpar(lb=[1, outp":          "outp []",
		"m.vpar(lb=outp":              "outp []",
		"random(4, f32,\n  see":       "see [seed=]",
		`help("write-w`:               "write-w [write-write-race]",
	} {
		word, candidates := tooling.Of(in).Complete(entry)
		if got := fmt.Sprint(word, " ", candidates); got != want {
			t.Errorf("Complete(%q) = %s, want %s", entry, got, want)
		}
	}
	if _, all := tooling.Of(in).Complete(""); slices.ContainsFunc(all, func(s string) bool { return strings.Contains(s, slotPrefix) }) {
		t.Errorf("the namespace shows through: %v", all)
	}
}
