package asserts

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

func (*module) close(c *bind.Call) (starlark.Value, error) {
	var got, want starlark.Value
	n := nearness{ctx: c.Context(), report: report{rtol: 1e-5}}
	fail, err := unpack(c, "got", &got, "want", &want, "rtol?", &n.rtol, "atol?", &n.atol)
	if err != nil {
		return nil, err
	}
	if err := n.compare(nil, got, want); err != nil {
		return nil, c.Errorf("%w", err)
	}
	if n.found() {
		return nil, fail("%s\n  with rtol=%g, atol=%g", &n.report, n.rtol, n.atol)
	}
	return starlark.None, nil
}

type tolerance float64

func (t *tolerance) Unpack(v starlark.Value) error {
	x, ok := starlark.AsFloat(v)
	if !ok || !(x >= 0) || math.IsInf(x, 0) {
		return fmt.Errorf("got %s, want a finite number that is not negative", brief(v))
	}
	*t = tolerance(x)
	return nil
}

// nearness finds the differences that assert.close reports.
type nearness struct {
	report
	ctx context.Context
}

func (n *nearness) compare(at *path, got, want starlark.Value) error {
	if at.tooDeep() {
		return errTooDeep
	}
	if g, w, ok := sequences(got, want); ok {
		return n.sequences(at, g, w)
	}
	n.compared++
	if !n.values(got, want) {
		n.differElement(scalarDifference(at, got, want))
	}
	return arrays.Interrupted(n.ctx, n.compared)
}

func (n *nearness) sequences(at *path, got, want starlark.Indexable) error {
	if err := cmp.Or(arrays.Readable(got), arrays.Readable(want)); err != nil {
		return err
	}
	flat := isArray(got) || isArray(want)
	for i := range n.common(at, got, want) {
		var err error
		if flat {
			if !n.elements(got, want, i) {
				n.differElement(difference{at: at, got: got, want: want, index: i})
			}
			n.compared++
			err = arrays.Interrupted(n.ctx, n.compared)
		} else {
			err = n.compare(at.child(i), got.Index(i), want.Index(i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// elements reports whether element i is close in two sequences, of which at
// least one is an array.
func (n *nearness) elements(got, want starlark.Indexable, i int) bool {
	if g, ok := exactFloat(got, i); ok {
		if w, ok := exactFloat(want, i); ok {
			return n.floats(g, w)
		}
	}
	g, w := got.Index(i), want.Index(i)
	if g == starlark.None && w == starlark.None {
		return isArray(got) != isArray(want)
	}
	return n.values(g, w)
}

// exactFloat returns element i of an array, if a float64 holds all of it.
func exactFloat(seq starlark.Indexable, i int) (float64, bool) {
	a, ok := seq.(*arrays.Array)
	if !ok {
		return 0, false
	}
	bits, written := a.Bits(i)
	x := a.DType().Float64(bits)
	return x, written && (a.DType().IsFloat() || math.Abs(x) < 1<<53)
}

func (n *nearness) values(got, want starlark.Value) bool {
	g, gotNumber := starlark.AsFloat(got)
	w, wantNumber := starlark.AsFloat(want)
	if !gotNumber || !wantNumber {
		return false
	}
	if !mayRound(got, g) && !mayRound(want, w) {
		return n.floats(g, w)
	}
	// Subtracting first keeps a large integer apart from its nearest float.
	exactGot, exactWant := rational(got), rational(want)
	if exactGot == nil || exactWant == nil {
		return false
	}
	difference, _ := exactGot.Sub(exactGot, exactWant).Float64()
	return n.within(difference, min(math.Abs(w), math.MaxFloat64))
}

// mayRound reports whether v is an integer that its float x may not hold.
func mayRound(v starlark.Value, x float64) bool {
	_, isInt := v.(starlark.Int)
	return isInt && math.Abs(x) >= 1<<53
}

// rational returns a number exactly, or nil if it is not finite.
func rational(number starlark.Value) *big.Rat {
	if n, ok := number.(starlark.Int); ok {
		return new(big.Rat).SetInt(n.BigInt())
	}
	return new(big.Rat).SetFloat64(float64(number.(starlark.Float)))
}

func (n *nearness) floats(got, want float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || n.within(got-want, want)
}

func (n *nearness) within(difference, want float64) bool {
	return difference == 0 || !math.IsInf(difference, 0) && math.Abs(difference) <= n.allowed(want)
}
