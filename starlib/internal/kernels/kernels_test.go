package kernels_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"example.com/lxsh/starlib"
)

const start = `k = kernel()
x, out = k.input(i32), k.output(i32)
v = x[k.lc0]
`

const launch = `
m.vpar(k, lb = 2, inputs = [arange(2, i32)], outputs = [i32[2]])
`

func TestErrorsNameTheLineThatMadeThem(t *testing.T) {
	for _, c := range []struct {
		script string
		line   int
		text   string
	}{
		{"pass\nw = v + v.to(f32)", 5, "i32 and f32"},
		{"if v.gt(0):\n    pass\nout[0] = v", 4, "k.when"},
		{"out[0] = v\nw = not v", 5, "k.when"},
		{"def f(i, c):\n    if i:\n        return c\nk.loop(2, f)", 5, "k.when"},
		{"def f():\n    out[v + 999] = 1\nk.when(v.gt(0), f)", 5, "local-store-out-of-range"},
		{"q = 5 // v\nout[k.lc0] = k.select(v.lt(9), q, 0)", 4, "division by zero"},
		{"w = x[v + 500]\nout[k.lc0] = w", 4, "local-load-out-of-range"},
		{"w = x[v]\nout[k.lc0 + 500] = w", 5, "local-store-out-of-range"},
	} {
		in := starlib.New(starlib.Options{Output: io.Discard})
		err := in.RunSource(context.Background(), "k.star", strings.NewReader(start+c.script+launch))
		if e, ok := errors.AsType[*starlib.Error](err); !ok || e.File != "k.star" || e.Line != c.line || !strings.Contains(e.Message, c.text) {
			t.Errorf("%q: want %q at line %d, got: %v", c.script, c.text, c.line, err)
		}
	}
}

func TestLinesAreKnownInALaterRun(t *testing.T) {
	in := starlib.New(starlib.Options{Output: io.Discard})
	run := func(name, text string) error {
		return in.RunSource(context.Background(), name, strings.NewReader(text))
	}
	if err := errors.Join(run("a.star", start), run("b.star", "\nout[v + 999] = 1")); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"\nw = not v": "c.star:2: a kernel's value", launch: "b.star:2: out_of_bounds"} {
		if err := run("c.star", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: want %q, got: %v", text, want, err)
		}
	}
}

func TestPrintsComeInGroupOrder(t *testing.T) {
	const script = `k = kernel()
k.print("row", k.lc1, k.lc0.to(f32) / 2, 7, when = (k.lc0 > 0) & (k.lc1 != 1))
k.loop(2, lambda i, _: k.when(k.lc1 == 1, lambda: k.print("round", i)))
m.vpar(k, lb = (3, 3))`
	var out strings.Builder
	if err := starlib.New(starlib.Options{Output: &out}).RunSource(context.Background(), "k.star", strings.NewReader(script)); err != nil {
		t.Fatal(err)
	}
	if want := "row 0 [0.5, 1.0] 7\nround 0\nround 1\nrow 2 [0.5, 1.0] 7\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestAKernelThatIsTooLargeIsRefusedWhileItIsBuilt(t *testing.T) {
	script := start + "for _ in range(600000):\n    v = v ^ k.lc0"
	err := starlib.New(starlib.Options{Output: io.Discard}).RunSource(context.Background(), "k.star", strings.NewReader(script))
	if err == nil || !strings.Contains(err.Error(), "k.star:5: a kernel has at most 250000 operations") {
		t.Errorf("got %v", err)
	}
}
