package arrays

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// Mismatches calls yield with each index at which two sequences differ, as far
// as the shorter goes and until yield returns false. They come from
// [AsSequence], and at least one is an array: got, if both are, sets the type.
//
// Against a float array the other numbers are rounded to its type and compared
// by bits, all NaNs being equal; one that overflows the type is an error. An
// unwritten element matches only a None in a list.
func Mismatches(ctx context.Context, got, want starlark.Indexable, yield func(i int) bool) error {
	if err := cmp.Or(Readable(got), Readable(want)); err != nil {
		return err
	}
	a, ok := got.(*Array)
	other := want
	if !ok {
		a, other = want.(*Array), got
	}
	match := func(i int) (bool, error) { return a.matchesValue(i, other.Index(i)) }
	if b, ok := other.(*Array); ok {
		if sameBytes(a, b) {
			return nil
		}
		match = func(i int) (bool, error) { return a.matchesElement(i, b) }
	}
	for i := range min(a.length, other.Len()) {
		if err := Interrupted(ctx, i); err != nil {
			return err
		}
		matches, err := match(i)
		if err != nil {
			return fmt.Errorf("expected element %d: %w", i, err)
		}
		if !matches && !yield(i) {
			break
		}
	}
	return nil
}

// sameBytes is the quick way to find two arrays equal.
func sameBytes(a, b *Array) bool {
	if a.Spec() != b.Spec() || !a.Contiguous() || !b.Contiguous() {
		return false
	}
	x, errX := a.Packed()
	y, errY := b.Packed()
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

func (a *Array) matchesValue(i int, v starlark.Value) (bool, error) {
	if _, symbolic := v.(bind.Symbolic); symbolic {
		return false, bind.ErrSymbolicAsserted
	}
	want, ok, err := expectation(a.dtype, v)
	bits, written := a.Bits(i)
	if !written {
		return v == starlark.None, err
	}
	return ok && same(a.dtype, bits, want), err
}

func (a *Array) matchesElement(i int, b *Array) (bool, error) {
	other, written := b.Bits(i)
	if !written {
		return false, nil
	}
	want, fits := a.dtype.Convert(b.dtype, other)
	if !fits && a.dtype.IsFloat() {
		return false, a.dtype.Misfit(b.dtype.Text(other))
	}
	bits, written := a.Bits(i)
	return written && fits && same(a.dtype, bits, want), nil
}

// expectation returns the element of type t that v matches, if there is one.
func expectation(t dtype.Type, v starlark.Value) (bits uint64, ok bool, err error) {
	switch v.(type) {
	case starlark.Int, starlark.Float, starlark.Bool:
		bits, err = Encode(t, v)
		if t.IsFloat() {
			return bits, err == nil, err
		}
		return bits, err == nil, nil
	}
	return 0, false, nil
}

func same(t dtype.Type, x, y uint64) bool { return x == y || t.IsNaN(x) && t.IsNaN(y) }

func (a *Array) equal(ctx context.Context, other starlark.Indexable) (bool, error) {
	if r, ok := Against(a, other).(rows); ok {
		return r.each(other, func(row *Array, want starlark.Indexable) (bool, error) { return row.equal(ctx, want) })
	}
	if ShapesDisagree(a, other) {
		return false, nil
	}
	equal := a.length == other.Len()
	err := Mismatches(ctx, a, other, func(int) bool {
		equal = false
		return false
	})
	return equal, err
}

// Against returns seq as it is compared with other: an array with several
// dimensions meets a list of rows as its own rows, and anything else flat.
func Against(seq, other starlark.Indexable) starlark.Indexable {
	if a, ok := seq.(*Array); ok && len(a.shape) > 1 && other.Len() > 0 {
		if _, nested := AsSequence(other.Index(0)); nested {
			return rows{a}
		}
	}
	return seq
}

// rows is an array indexed by its first dimension.
type rows struct{ *Array }

func (r rows) Len() int                   { return r.shape[0] }
func (r rows) Index(i int) starlark.Value { return r.row(i) }

func (r rows) row(i int) *Array {
	n := r.length / r.Len()
	row, _ := r.slice(i*n, n, 1).Reshape(r.shape[1:]...) // their product is n
	return row
}

// each reports whether other has as many rows, and equal holds for each pair.
func (r rows) each(other starlark.Indexable, equal func(*Array, starlark.Indexable) (bool, error)) (bool, error) {
	if r.Len() != other.Len() {
		return false, nil
	}
	for i := range r.Len() {
		row, ok := AsSequence(other.Index(i))
		if !ok {
			return false, nil
		}
		if same, err := equal(r.row(i), row); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}
