package starlib

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// Without arrays and kernels, stock Starlark is the model of every comparison.
func TestPlainComparisonsAgreeWithStarlark(t *testing.T) {
	values := []string{
		"1", "2", "1 << 70", "1.0", "-0.0", `float("nan")`, "True", "None", `"1"`, `b"1"`, "[]", "[1, 2]", "[1.0, [2]]",
		"(1, 2)", "{1: 2}", "{1: 2.0}", "set([1])", "range(1, 3)", "len",
	}
	for _, op := range []string{"==", "!=", "<", "<=", ">", ">=", "in", "not in"} {
		for _, x := range values {
			for _, y := range values {
				script := fmt.Sprintf("x, y = %s, %s\nanswer = x %s y", x, y, op)
				if len(x)%2 == 1 { // A literal on the right takes another path.
					script = fmt.Sprintf("answer = (%s) %s %s", x, op, y)
				}
				want, wantErr := starlark.ExecFileOptions(FileOptions(), &starlark.Thread{}, "a.star", script, nil)
				got, err := ExecFile(&starlark.Thread{}, "a.star", script, nil)
				if got["answer"] != want["answer"] || fmt.Sprint(err) != fmt.Sprint(wantErr) {
					t.Errorf("%s %s %s: got %v, %v; want %v, %v", x, op, y, got["answer"], err, want["answer"], wantErr)
				}
			}
		}
	}
}

func TestOperandsAreEvaluatedInOrder(t *testing.T) {
	out, err := run(t, Options{}, "def f(x):\n    print(x)\n    return x\nprint(f(1) < (f(2) if f(3) in [f(4), 3] else 0))")
	if want := "1\n3\n4\n2\nTrue\n"; out != want || err != nil {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestBranchingOnAKernelsValueSurfacesOnAHostsThread(t *testing.T) {
	const start = "k = kernel()\nv = k.input(i32)[k.lc0]\n"
	_, err := starlark.ExecFileOptions(FileOptions(), &starlark.Thread{}, "a.star", start+"if v.gt(1):\n    len([])", Builtins(Options{}))
	wantError(t, err, "k.when")
	_, err = ExecFile(&starlark.Thread{}, "a.star", start+"x = 1 if v == 1 else 2", Builtins(Options{}))
	wantError(t, err, "k.when")
}

func BenchmarkComparisons(b *testing.B) {
	script := fmt.Sprintf("def f():\n    for i in range(%d):\n        if i < 5: pass\nf()", b.N)
	if err := New(Options{}).RunSource(b.Context(), "a.star", strings.NewReader(script)); err != nil {
		b.Fatal(err)
	}
}
