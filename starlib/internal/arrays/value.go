package arrays

import (
	"cmp"
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

var (
	_ starlark.Sequence    = (*Array)(nil)
	_ starlark.Sliceable   = (*Array)(nil)
	_ starlark.HasSetIndex = (*Array)(nil)
	_ starlark.HasSetKey   = (*Array)(nil)
	_ starlark.HasBinary   = (*Array)(nil)
	_ starlark.HasUnary    = (*Array)(nil)
	_ starlark.Container   = (*Array)(nil)
	_ starlark.Comparable  = (*Array)(nil)
	_ starlark.HasAttrs    = (*Array)(nil)
)

func (*Array) Type() string                               { return "array" }
func (*Array) Freeze()                                    {} // the bytes may be a live machine's
func (*Array) Hash() (uint32, error)                      { return 0, fmt.Errorf("unhashable type: array") }
func (a *Array) Attr(name string) (starlark.Value, error) { return arrayClass.Attr(a, name) }
func (*Array) AttrNames() []string                        { return arrayClass.AttrNames() }

// Truth is that of a list, except for the result of isnan, where "if a.isnan():"
// can only mean "if any is".
func (a *Array) Truth() starlark.Bool {
	if a.holdsFlags {
		return starlark.Bool(slices.Contains(a.storage.Bytes(), 1))
	}
	return a.length > 0
}

// Index returns element i, or None if it has no value. It cannot fail, so a
// script's a[i] goes through Get.
func (a *Array) Index(i int) starlark.Value {
	if a.storage.Readable() == nil {
		if bits, written := a.Bits(i); written {
			return Number(a.dtype, bits)
		}
	}
	return starlark.None
}

// Get implements a[i] and a[row, column], which are errors once the storage is
// gone.
func (a *Array) Get(index starlark.Value) (starlark.Value, bool, error) {
	i, err := a.Locate(index)
	if err != nil {
		return nil, false, err
	}
	return a.Index(i), true, nil
}

// SetKey implements a[i] = v and a[row, column] = v.
func (a *Array) SetKey(index, v starlark.Value) error {
	i, err := a.Locate(index)
	if err != nil {
		return err
	}
	return a.SetIndex(i, v)
}

// Locate returns the flat position of the element that a script's index names.
func (a *Array) Locate(index starlark.Value) (int, error) {
	if err := a.storage.Readable(); err != nil {
		return 0, err
	}
	indices, several := index.(starlark.Tuple)
	if !several {
		i, inRange, err := position(index, a.length)
		if err == nil && !inRange {
			err = fmt.Errorf("index %s out of range for %s", index, a.Spec())
		}
		return i, err
	}
	shape := a.Shape()
	if len(indices) != len(shape) {
		return 0, fmt.Errorf("the index %s does not suit the shape %s: give one number for each dimension, or reshape the array", index, ShapeText(shape))
	}
	flat := 0
	for d, size := range shape {
		i, inRange, err := position(indices[d], size)
		if err != nil {
			return 0, err
		}
		if !inRange {
			return 0, fmt.Errorf("index %s out of range for the shape %s", index, ShapeText(shape))
		}
		flat = flat*size + i
	}
	return flat, nil
}

// position reads an index into size elements. A negative one counts from the end.
func position(index starlark.Value, size int) (i int, inRange bool, err error) {
	if _, ok := index.(starlark.Int); !ok {
		return 0, false, fmt.Errorf("array index: got %s, want int", index.Type())
	}
	i, tooLarge := starlark.AsInt32(index)
	if i < 0 {
		i += size
	}
	return i, tooLarge == nil && 0 <= i && i < size, nil
}

// SetIndex assigns element i.
func (a *Array) SetIndex(i int, v starlark.Value) error {
	bits, err := Encode(a.dtype, v)
	if err != nil {
		return err
	}
	data := make([]byte, a.dtype.Size())
	a.dtype.Store(data, bits)
	return a.slice(i, 1, 1).write(data)
}

// Slice implements a[start:end:step], which shares a's bytes.
func (a *Array) Slice(start, end, step int) starlark.Value {
	return a.slice(start, SliceLen(start, end, step), step).wrapped()
}

// SliceLen returns how many elements the arguments of [starlark.Sliceable] pick.
func SliceLen(start, end, step int) int {
	return max((end-start+step-cmp.Compare(step, 0))/step, 0)
}

// wrapped returns a new window as the kind of value that its storage asks for.
func (a *Array) wrapped() starlark.Value {
	if w, ok := a.storage.(Wrapper); ok {
		return w.Wrap(a)
	}
	return a
}

// Has implements "v in a", by exact value as == is.
func (a *Array) Has(v starlark.Value) (bool, error) {
	if err := a.storage.Readable(); err != nil {
		return false, err
	}
	want, isElement := exactElement(a.dtype, v)
	for i := range a.length {
		bits, written := a.Bits(i)
		if written && isElement && sameValue(a.dtype, bits, want) || !written && v == starlark.None {
			return true, nil
		}
	}
	return false, nil
}

// CompareSameType implements == and != between arrays, by exact value.
func (a *Array) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	b, ok := From(y)
	if !ok || op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("arrays cannot be compared with %s", op)
	}
	equal, err := a.EqualExactly(b)
	return equal == (op == syntax.EQL), err
}

// Iterate implements [starlark.Iterable].
func (a *Array) Iterate() starlark.Iterator { return &iterator{array: a} }

type iterator struct {
	array *Array
	next  int
}

func (it *iterator) Next(v *starlark.Value) bool {
	if it.next == it.array.length {
		return false
	}
	*v = it.array.Index(it.next)
	it.next++
	return true
}

func (*iterator) Done() {}
