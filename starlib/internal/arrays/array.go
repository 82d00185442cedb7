package arrays

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/starlib/dtype"
)

// Array is a typed window on a Storage. The window never changes; the bytes may.
type Array struct {
	storage Storage
	dtype   dtype.Type
	offset  int // of element 0, in bytes
	stride  int // from one element to the next, in bytes; may be negative
	length  int
	shape   []int // nil for one dimension

	// holdsFlags marks the result of isnan, which covers its whole storage.
	holdsFlags bool
}

// New returns the array of n elements that starts offset bytes into storage.
func New(storage Storage, t dtype.Type, offset, n int) *Array {
	return &Array{storage: storage, dtype: t, offset: offset, stride: t.Size(), length: n}
}

// FromBytes returns a plain array that takes over data.
func FromBytes(t dtype.Type, data []byte) *Array {
	return New(&buffer{data: data}, t, 0, len(data)/t.Size())
}

// Zeros returns a plain array of n zeros.
func Zeros(t dtype.Type, n int) (*Array, error) {
	if err := Reserve(t, n); err != nil {
		return nil, err
	}
	return FromBytes(t, make([]byte, n*t.Size())), nil
}

// generate returns a plain array whose element i is element(i).
func generate(ctx context.Context, t dtype.Type, n int, element func(i int) (uint64, error)) (*Array, error) {
	a, err := Zeros(t, n)
	if err != nil {
		return nil, err
	}
	data, size := a.storage.Bytes(), t.Size()
	for i := range n {
		if err := Interrupted(ctx, i); err != nil {
			return nil, err
		}
		bits, err := element(i)
		if err != nil {
			return nil, fmt.Errorf("element %d: %w", i, err)
		}
		t.Store(data[i*size:], bits)
	}
	return a, nil
}

// Interrupted returns why a loop over elements should stop at element i, if it
// should. It seldom looks, so it is cheap enough to call for each.
func Interrupted(ctx context.Context, i int) error {
	if uint16(i) != 0xffff {
		return nil
	}
	return context.Cause(ctx)
}

// AsArray implements [Holder].
func (a *Array) AsArray() *Array { return a }

// Storage returns what the array is a window on.
func (a *Array) Storage() Storage { return a.storage }

// DType returns the type of the elements.
func (a *Array) DType() dtype.Type { return a.dtype }

// Len returns the number of elements.
func (a *Array) Len() int { return a.length }

// Spec returns the array's type and length.
func (a *Array) Spec() Spec { return Spec{a.dtype, a.length} }

// Shape returns the dimensions, whose product is the length.
func (a *Array) Shape() []int {
	if a.shape == nil {
		return []int{a.length}
	}
	return slices.Clone(a.shape)
}

// Offset returns where element i starts in the storage.
func (a *Array) Offset(i int) int { return a.offset + i*a.stride }

// Contiguous reports whether each element directly follows the one before, as
// it does in all but a slice with a step.
func (a *Array) Contiguous() bool { return a.stride == a.dtype.Size() }

// Window returns the range of the storage from the lowest byte of any element to
// the highest. Unless the array is contiguous, other bytes lie between.
func (a *Array) Window() (offset, size int) {
	if a.length == 0 {
		return a.offset, 0
	}
	first, last := a.offset, a.Offset(a.length-1)
	return min(first, last), max(first-last, last-first) + a.dtype.Size()
}

// Bits returns element i of a readable array, and whether all of it was written.
func (a *Array) Bits(i int) (bits uint64, written bool) {
	off := a.Offset(i)
	return a.dtype.Load(a.storage.Bytes()[off:]), !a.storage.Unwritten(off, a.dtype.Size())
}

// checkWritten returns an error if an element is unwritten or the storage is gone.
func (a *Array) checkWritten() error {
	if err := a.storage.Readable(); err != nil {
		return err
	}
	off, size := a.Window()
	if size == 0 || !a.storage.Unwritten(off, size) {
		return nil
	}
	for i := range a.length {
		if _, written := a.Bits(i); !written {
			return fmt.Errorf("element %d is unwritten (None): nothing stored to it, so it has no value", i)
		}
	}
	return nil
}

// Packed returns the bytes of the elements in order, or an error if one is
// unwritten or the storage is gone. They may be the storage's own: do not change
// or keep them.
func (a *Array) Packed() ([]byte, error) {
	if err := a.checkWritten(); err != nil {
		return nil, err
	}
	off, size := a.Window()
	all := a.storage.Bytes()
	if a.Contiguous() {
		return all[off : off+size : off+size], nil
	}
	t := a.dtype
	if err := Reserve(t, a.length); err != nil {
		return nil, err
	}
	data := make([]byte, a.length*t.Size())
	for i := range a.length {
		t.Store(data[i*t.Size():], t.Load(all[a.Offset(i):]))
	}
	return data, nil
}

// write replaces all elements with packed ones, in one call to the storage.
func (a *Array) write(data []byte) error {
	if err := a.storage.Readable(); err != nil {
		return err
	}
	off, size := a.Window()
	if a.Contiguous() {
		return a.storage.Write(off, data)
	}
	if err := budget.Reserve(size); err != nil {
		return err
	}
	t, window := a.dtype, bytes.Clone(a.storage.Bytes()[off:off+size])
	for i := range a.length {
		t.Store(window[a.Offset(i)-off:], t.Load(data[i*t.Size():]))
	}
	return a.storage.Write(off, window)
}

// To returns a plain array of the same shape with the values converted to t.
func (a *Array) To(ctx context.Context, t dtype.Type) (*Array, error) {
	data, err := a.Packed()
	if err != nil {
		return nil, err
	}
	if err := Reserve(t, a.length); err != nil {
		return nil, err
	}
	var b *Array
	if from := a.dtype; from == t {
		b = FromBytes(t, bytes.Clone(data))
	} else {
		b, err = generate(ctx, t, a.length, func(i int) (uint64, error) {
			return convert(t, from, from.Load(data[i*from.Size():]))
		})
	}
	if err != nil {
		return nil, err
	}
	b.shape = a.shape
	return b, nil
}

func convert(to, from dtype.Type, bits uint64) (uint64, error) {
	converted, ok := to.Convert(from, bits)
	if !ok {
		return 0, to.Misfit(from.Text(bits))
	}
	return converted, nil
}

// View returns the same bytes as elements of type t.
func (a *Array) View(t dtype.Type) (*Array, error) {
	if t.Size() == a.dtype.Size() {
		b := *a
		b.dtype = t
		return &b, nil
	}
	off, size := a.Window()
	switch {
	case !a.Contiguous():
		return nil, fmt.Errorf("a slice of %s with a step cannot be viewed as %s; copy() it first", a.dtype, t)
	case size%t.Size() != 0:
		return nil, fmt.Errorf("%d bytes are not a whole number of %s elements", size, t)
	}
	return New(a.storage, t, off, size/t.Size()), nil
}

// slice returns n elements from start on, step apart.
func (a *Array) slice(start, n, step int) *Array {
	if n == 0 {
		// An empty slice may start past either end.
		off, size := a.Window()
		return New(a.storage, a.dtype, min(max(a.Offset(start), off), off+size), 0)
	}
	b := New(a.storage, a.dtype, a.Offset(start), n)
	if n > 1 {
		b.stride = a.stride * step
	}
	return b
}
