package arrays

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// What scripts see of plain arrays is tested in tests/arrays_test.star. These
// tests cover arrays on other storage.

type testStorage struct {
	buffer
	holes   []int // unwritten bytes
	gone    error
	refusal error
	writes  int
}

func (s *testStorage) Readable() error { return s.gone }

func (s *testStorage) Unwritten(off, n int) bool {
	return slices.ContainsFunc(s.holes, func(at int) bool { return off <= at && at < off+n })
}

func (s *testStorage) Write(off int, data []byte) error {
	if s.refusal != nil {
		return s.refusal
	}
	s.writes++
	return s.buffer.Write(off, data)
}

func (s *testStorage) Wrap(a *Array) starlark.Value { return held{a} }

type held struct{ *Array }

func (held) Type() string { return "held" }

func newStorage() *testStorage {
	return &testStorage{buffer: buffer{data: []byte{1, 0, 2, 0, 3, 0, 4, 0}}}
}

// eval evaluates an expression in which x is four u16s on s.
func eval(ctx context.Context, s Storage, expr string) (starlark.Value, error) {
	globals := starlark.StringDict{"x": held{New(s, dtype.U16, 0, 4)}}
	bind.Declare(globals, Globals())
	thread := &starlark.Thread{}
	bind.SetContext(thread, ctx)
	return starlark.EvalOptions(&syntax.FileOptions{}, thread, "test", expr, globals)
}

func expect(t *testing.T, s Storage, expr, want string) {
	t.Helper()
	if v, err := eval(t.Context(), s, expr); err != nil || v.String() != want {
		t.Errorf("%s = %v, %v; want %s", expr, v, err, want)
	}
}

func expectError(t *testing.T, s Storage, expr, want string) {
	t.Helper()
	if v, err := eval(t.Context(), s, expr); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s = %v, %v; want an error with %q", expr, v, err, want)
	}
}

func TestUnwritten(t *testing.T) {
	s := newStorage()
	s.holes = []int{3}
	for expr, want := range map[string]string{
		"x":                         "array([1, None, 3, 4], u16)",
		"list(x[::-1])":             "[4, 3, None, 1]",
		"x.view(u8)[2:4]":           "array([2, None], u8)",
		"x.view(u32)[0]":            "None",
		"x[::2].copy()":             "array([1, 3], u16)",
		"None in x, 2 in x":         "(True, False)",
		"x.equals([1, None, 3, 4])": "True",
		"x.equals([1, 2, 3, 4])":    "False",
		"x.equals(x)":               "False",
		"x.hexdump()":               `"00000000  01 00 02 .. 03 00 04 00"`,
	} {
		expect(t, s, expr, want)
	}
	for _, expr := range []string{"x.copy()", "x.to(f32)", "array(x, u16)", "zeros(4, u16).set(x)", "array([x], u16)"} {
		expectError(t, s, expr, "element 1 is unwritten")
	}
}

func TestStorageThatIsGone(t *testing.T) {
	s := &testStorage{gone: errors.New("the region was freed")}
	for _, expr := range []string{"x[0]", "x[1:][0]", "1 in x", "x.copy()", "x[::2].set([1, 2])", "x.equals([])", "x.tolist()", "x.hexdump()"} {
		expectError(t, s, expr, "the region was freed")
	}
	expect(t, s, "x", "<u16[4]: the region was freed>")
}

func TestEachChangeIsOneWrite(t *testing.T) {
	s := newStorage()
	expect(t, s, "x[::-2].set([7, 8]) or x", "array([1, 8, 3, 7], u16)")
	expectError(t, s, "x.set([0, 0, 0, -1])", "element 3: -1 does not fit u16")
	s.refusal = errors.New("read-only")
	expectError(t, s, "x.set([0, 0, 0, 0])", "read-only")
	if err := New(s, dtype.U8, 0, 8).SetIndex(0, starlark.MakeInt(9)); !errors.Is(err, s.refusal) {
		t.Errorf("assignment: %v", err)
	}
	expect(t, s, "x", "array([1, 8, 3, 7], u16)")
	if s.writes != 1 {
		t.Errorf("%d writes, want 1", s.writes)
	}
}

func TestWindowsStayWrapped(t *testing.T) {
	expect(t, newStorage(), "[type(a) for a in (x[1:], x.view(u8), x.reshape(2, 2), x.copy())]", `["held", "held", "held", "array"]`)
}

func TestWindow(t *testing.T) {
	for expr, want := range map[string]string{
		"x": "0 8 true", "x[1:3]": "2 4 true", "x[::-2]": "2 6 false", "x[2::-5]": "4 2 true", "x[4:]": "8 0 true", "x[::3][2:]": "8 0 true",
	} {
		v, err := eval(t.Context(), newStorage(), expr)
		if err != nil {
			t.Fatal(err)
		}
		a, _ := From(v)
		if offset, size := a.Window(); fmt.Sprint(offset, size, a.Contiguous()) != want {
			t.Errorf("%s: %v %v %v, want %s", expr, offset, size, a.Contiguous(), want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := eval(ctx, nil, "random(1 << 20, e4m3)"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNoValuePerElement(t *testing.T) {
	const expr = "[arange(50000, f32).copy().to(f64).equals(a) for a in (random(50000, f16), full(50000, 1 << 40, i64))]"
	if n := testing.AllocsPerRun(1, func() { expect(t, nil, expr, "[False, False]") }); n > 2000 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkMillionElements(b *testing.B) {
	for _, expr := range []string{"full(1 << 20, 1, f32)", "arange(1 << 20, f32)", "random(1 << 20, f32)", "random(1 << 20, f16)", "zeros(1 << 20, i32).to(f32)"} {
		b.Run(expr, func(b *testing.B) {
			for b.Loop() {
				if _, err := eval(b.Context(), nil, expr); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
