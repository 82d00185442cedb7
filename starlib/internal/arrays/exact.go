package arrays

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// EqualExactly implements == between an array and a result of [AsSequence].
// Nothing is rounded, so the answer is the same either way round. As between
// Starlark's own floats, 0.0 equals -0.0 and a NaN equals a NaN. An unwritten
// element equals only a None in a list.
func (a *Array) EqualExactly(other starlark.Indexable) (bool, error) {
	b, isArray := other.(*Array)
	if a == b { // A tile is in a list of tiles, whatever it holds.
		return true, nil
	}
	if err := cmp.Or(Readable(a), Readable(other)); err != nil {
		return false, err
	}
	if byRow, ok := Against(a, other).(rows); ok {
		return byRow.each(other, (*Array).EqualExactly)
	}
	if a.length != other.Len() || ShapesDisagree(a, other) {
		return false, nil
	}
	if isArray {
		return sameBytes(a, b) || sameValues(a, b), nil
	}
	for i := range a.length {
		v := other.Index(i)
		if _, symbolic := v.(bind.Symbolic); symbolic {
			return false, bind.ErrSymbolicInside
		}
		bits, written := a.Bits(i)
		want, isElement := exactElement(a.dtype, v)
		if written && !(isElement && sameValue(a.dtype, bits, want)) || !written && v != starlark.None {
			return false, nil
		}
	}
	return true, nil
}

// ShapesDisagree reports whether both sequences are arrays of several
// dimensions, and those differ. A flat sequence agrees with any shape.
func ShapesDisagree(x, y starlark.Indexable) bool {
	a, _ := x.(*Array)
	b, _ := y.(*Array)
	return a != nil && b != nil && len(a.shape) > 1 && len(b.shape) > 1 && !slices.Equal(a.shape, b.shape)
}

// sameValues compares two arrays of one length, whose types may differ.
func sameValues(a, b *Array) bool {
	for i := range a.length {
		x, xWritten := a.Bits(i)
		y, yWritten := b.Bits(i)
		if !xWritten || !yWritten {
			return false
		}
		// The values are equal if each is the other's nearest in its own type.
		xAsB, xFits := b.dtype.Convert(a.dtype, x)
		yAsA, yFits := a.dtype.Convert(b.dtype, y)
		if !xFits || !yFits || !sameValue(a.dtype, x, yAsA) || !sameValue(b.dtype, y, xAsB) {
			return false
		}
	}
	return true
}

// exactElement returns the element of type t whose value is exactly v, if there
// is one. A bool counts as 0 or 1.
func exactElement(t dtype.Type, v starlark.Value) (bits uint64, ok bool) {
	bits, ok, _ = expectation(t, v) // What overflows the type is no element of it.
	if _, isBool := v.(starlark.Bool); !ok || isBool || !t.IsFloat() {
		return bits, ok
	}
	ok, _ = starlark.Equal(Number(t, bits), v) // Numbers compare without error.
	return bits, ok
}

// sameValue is same, except that the two zeros of a float type are equal.
func sameValue(t dtype.Type, x, y uint64) bool {
	return same(t, x, y) || t.IsFloat() && t.Float64(x) == t.Float64(y)
}
