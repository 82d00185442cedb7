package objects

import (
	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// collection is numbered things of which there may be millions.
type collection interface {
	item(id int) starlark.Value
	describe(s sequence) string
	className() string
}

// sequence is a read-only list of a collection's items, each made when it is
// asked for.
type sequence struct {
	bind.Object
	of             collection
	start, step, n int
}

func newSequence(of collection, n int) sequence { return sequence{of: of, step: 1, n: n} }

func (s sequence) String() string             { return s.of.describe(s) }
func (s sequence) Type() string               { return s.of.className() }
func (s sequence) Truth() starlark.Bool       { return s.n > 0 }
func (s sequence) Len() int                   { return s.n }
func (s sequence) id(i int) int               { return s.start + i*s.step }
func (s sequence) Index(i int) starlark.Value { return s.of.item(s.id(i)) }
func (s sequence) Iterate() starlark.Iterator { return &sequenceIterator{sequence: s} }

func (s sequence) Slice(start, end, step int) starlark.Value {
	return sequence{of: s.of, start: s.id(start), step: s.step * step, n: arrays.SliceLen(start, end, step)}
}

// Has implements "in".
func (s sequence) Has(v starlark.Value) (bool, error) {
	for i := range s.n {
		if equal, err := starlark.Equal(s.Index(i), v); equal || err != nil {
			return equal, err
		}
	}
	return false, nil
}

type sequenceIterator struct {
	sequence sequence
	next     int
}

func (it *sequenceIterator) Next(v *starlark.Value) bool {
	if it.next == it.sequence.n {
		return false
	}
	*v = it.sequence.Index(it.next)
	it.next++
	return true
}

func (*sequenceIterator) Done() {}
