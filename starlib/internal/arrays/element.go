package arrays

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
)

// Number returns the value of an element of type t. Bits above it are ignored.
func Number(t dtype.Type, bits uint64) starlark.Value {
	switch {
	case t.IsFloat():
		return starlark.Float(t.Float64(bits))
	case t.Signed():
		return starlark.MakeInt64(t.Int64(bits))
	}
	return starlark.MakeUint64(bits & t.Mask())
}

// Encode returns the element of type t for a number. A bool counts as 0 or 1.
func Encode(t dtype.Type, v starlark.Value) (bits uint64, err error) {
	var fits bool
	switch v := v.(type) {
	case starlark.Float:
		bits, fits = t.FromFloat64(float64(v))
	case starlark.Int:
		if small, ok := v.Int64(); ok {
			bits, fits = t.FromInt64(small)
		} else {
			bits, fits = t.FromBig(v.BigInt())
		}
	case starlark.Bool:
		fits = true
		if v {
			bits, _ = t.FromInt64(1)
		}
	case starlark.NoneType:
		return 0, fmt.Errorf("got None, which stands for an unwritten element, want a number for %s", t)
	default:
		return 0, fmt.Errorf("got %s, want a number for %s", v.Type(), t)
	}
	if !fits {
		return 0, t.Misfit(v.String())
	}
	return bits, nil
}

// AsSequence returns v if it is an array, list, tuple or range. A region or a
// tile comes back as its *Array.
func AsSequence(v starlark.Value) (starlark.Indexable, bool) {
	if a, ok := From(v); ok {
		return a, true
	}
	_, iterable := v.(starlark.Iterable) // strings are not
	seq, indexable := v.(starlark.Indexable)
	return seq, iterable && indexable
}

// Readable says why the elements of a sequence cannot be read, if they cannot.
func Readable(seq starlark.Indexable) error {
	if a, ok := From(seq); ok {
		return a.storage.Readable()
	}
	return nil
}
