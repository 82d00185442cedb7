package asserts

import (
	"context"
	"fmt"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

func (*module) eq(c *bind.Call) (starlark.Value, error) {
	var got, want starlark.Value
	fail, err := unpack(c, "got", &got, "want", &want)
	if err != nil {
		return nil, err
	}
	e := equality{ctx: c.Context()}
	if err := e.compare(nil, got, want); err != nil {
		return nil, c.Errorf("%w", err)
	}
	if e.found() {
		return nil, fail("%s", &e.report)
	}
	return starlark.None, nil
}

func (*module) ne(c *bind.Call) (starlark.Value, error) {
	var a, b starlark.Value
	fail, err := unpack(c, "a", &a, "b", &b)
	if err != nil {
		return nil, err
	}
	e := equality{ctx: c.Context()}
	if err := e.compare(nil, a, b); err != nil {
		return nil, c.Errorf("%w", err)
	}
	if !e.found() {
		return nil, fail("both are %s", brief(a))
	}
	return starlark.None, nil
}

// equality finds the differences that assert.eq reports.
type equality struct {
	report
	ctx context.Context
}

func (e *equality) compare(at *path, got, want starlark.Value) error {
	if at.tooDeep() {
		return errTooDeep
	}
	if g, w, ok := sequences(got, want); ok {
		return e.sequences(at, g, w)
	}
	switch g := got.(type) {
	case *starlark.Dict:
		if w, ok := want.(*starlark.Dict); ok {
			return e.dicts(at, g, w)
		}
	case starlark.HasAttrs:
		if w, ok := want.(starlark.HasAttrs); ok && g.Type() == "struct" && w.Type() == "struct" && slices.Equal(g.AttrNames(), w.AttrNames()) {
			return e.structs(at, g, w)
		}
	}
	e.compared++
	equal, err := equalScalars(got, want)
	if err != nil {
		return err
	}
	if !equal && isNumber(got) && isNumber(want) {
		e.differElement(scalarDifference(at, got, want))
	} else if !equal {
		e.differ(at, func() string { return describeScalars(got, want) })
	}
	return arrays.Interrupted(e.ctx, e.compared)
}

func (e *equality) sequences(at *path, got, want starlark.Indexable) error {
	n := e.common(at, got, want)
	if arrays.ShapesDisagree(got, want) {
		return nil
	}
	if isArray(got) || isArray(want) {
		e.compared += n
		return arrays.Mismatches(e.ctx, got, want, func(i int) bool {
			e.differElement(difference{at: at, got: got, want: want, index: i})
			return true
		})
	}
	for i := range n {
		if err := e.compare(at.child(i), got.Index(i), want.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (e *equality) dicts(at *path, got, want *starlark.Dict) error {
	for key, g := range got.Entries() {
		if w, found, _ := want.Get(key); !found {
			e.compared++
			e.differ(at.child(key), func() string { return gotWant(brief(g), "no such key") })
		} else if err := e.compare(at.child(key), g, w); err != nil {
			return err
		}
	}
	for key, w := range want.Entries() {
		if _, found, _ := got.Get(key); !found {
			e.compared++
			e.differ(at.child(key), func() string { return gotWant("no such key", brief(w)) })
		}
	}
	return nil
}

// structs compares two structs that have the same fields.
func (e *equality) structs(at *path, got, want starlark.HasAttrs) error {
	for _, name := range got.AttrNames() {
		g, _ := got.Attr(name)
		w, _ := want.Attr(name)
		if err := e.compare(at.child(name), g, w); err != nil {
			return err
		}
	}
	return nil
}

// equalScalars is Starlark's ==, except that it tells 0.0 from -0.0.
func equalScalars(got, want starlark.Value) (bool, error) {
	if dependsOnLanes(got, want) || dependsOnLanes(want, got) {
		return false, bind.ErrSymbolicAsserted
	}
	g, gotFloat := got.(starlark.Float)
	w, wantFloat := want.(starlark.Float)
	if gotFloat && wantFloat && g == 0 && w == 0 {
		return math.Signbit(float64(g)) == math.Signbit(float64(w)), nil
	}
	return starlark.Equal(got, want)
}

// dependsOnLanes reports whether x is a kernel's value that may turn out to equal y.
func dependsOnLanes(x, y starlark.Value) bool {
	if _, symbolic := x.(bind.Symbolic); !symbolic {
		return false
	}
	_, bothSymbolic := y.(bind.Symbolic)
	return bothSymbolic || isNumber(y)
}

func describeScalars(got, want starlark.Value) string {
	g, gotString := got.(starlark.String)
	w, wantString := want.(starlark.String)
	switch {
	case gotString && wantString && max(len(g), len(w)) > maxBrief:
		same := 0
		for same < min(len(g), len(w)) && g[same] == w[same] {
			same++
		}
		from := max(same-maxBrief/4, 0)
		return fmt.Sprintf("the strings part at byte %d; from byte %d on, %s", same, from, gotWant(brief(g[from:]), brief(w[from:])))
	case brief(got) == brief(want):
		return gotWant(brief(got)+" ("+got.Type()+")", "another value that prints alike ("+want.Type()+")")
	}
	return gotWant(brief(got), brief(want))
}
