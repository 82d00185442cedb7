// Package arrays gives scripts element types and typed arrays.
//
// An [Array] is a typed window on a [Storage]: a first byte, a length and a
// stride. Slices, views and reshaped arrays are further windows on the same
// bytes. Plain arrays own their storage; regions of global memory and tiles bring
// their own, and embed *Array to be accepted wherever an array is.
//
// A number that does not fit an element is an error, and a write that fails
// changes nothing. Work on whole arrays runs on bits, with no Starlark value for
// each element.
package arrays

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/starlib/dtype"
)

// MaxBytes is the size of the largest array.
const MaxBytes = 512 << 20

// CheckLen refuses a number of elements that no array of type t can have.
func CheckLen(t dtype.Type, n int) error {
	switch {
	case n < 0:
		return fmt.Errorf("an array cannot have %d elements", n)
	case n > MaxBytes/t.Size():
		return fmt.Errorf("%d elements of %s are past the limit of 512 MiB for an array", n, t)
	}
	return nil
}

// Reserve is CheckLen for elements that are about to be allocated.
func Reserve(t dtype.Type, n int) error {
	if err := CheckLen(t, n); err != nil {
		return err
	}
	return budget.Reserve(n * t.Size())
}

// Storage holds the bytes of arrays.
type Storage interface {
	// Bytes returns all the bytes, not to be changed. It is called for each
	// element, and only while Readable returns nil.
	Bytes() []byte
	// Readable says why the bytes are gone, as those of a freed region are.
	Readable() error
	// Unwritten reports whether any of the n bytes at off was never written. An
	// element with such a byte reads as None and cannot be copied.
	Unwritten(off, n int) bool
	// Write stores data at off, all or nothing. Each change to an array is one
	// call.
	Write(off int, data []byte) error
}

// Wrapper is a Storage whose slices, views and reshaped arrays are values of
// its own kind, so that a slice of a region still has an address.
type Wrapper interface {
	Storage
	Wrap(*Array) starlark.Value
}

// Holder is a value that is an array. Embedding *Array makes one.
type Holder interface {
	starlark.Value
	AsArray() *Array
}

// From returns the array that v is, if it is one.
func From(v starlark.Value) (*Array, bool) {
	if h, ok := v.(Holder); ok {
		return h.AsArray(), true
	}
	return nil, false
}

// Arg receives any [Holder] from [starlark.UnpackArgs].
type Arg struct{ *Array }

// Unpack implements [starlark.Unpacker].
func (arg *Arg) Unpack(v starlark.Value) error {
	a, ok := From(v)
	if !ok {
		return fmt.Errorf("got %s, want an array, such as array([1, 2, 3], i32)", v.Type())
	}
	arg.Array = a
	return nil
}

// FreezeBytes makes a plain array refuse all changes, and reports whether a is
// one. The bytes of a region or a tile are a machine's, and cannot be frozen.
func (a *Array) FreezeBytes() bool {
	b, plain := a.storage.(*buffer)
	if plain {
		b.frozen = true
	}
	return plain
}

// buffer is the storage of a plain array.
type buffer struct {
	data   []byte
	frozen bool
}

func (b *buffer) Bytes() []byte         { return b.data }
func (*buffer) Readable() error         { return nil }
func (*buffer) Unwritten(int, int) bool { return false }

func (b *buffer) Write(off int, data []byte) error {
	if b.frozen {
		return errors.New("cannot change a frozen array")
	}
	copy(b.data[off:], data)
	return nil
}
