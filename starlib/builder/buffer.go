package builder

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// Buffer is an input tile, an output tile or global memory behind a pointer,
// indexed in elements. Like a [Value], it may carry an error instead.
type Buffer struct {
	k    *Kernel
	elem valueType
	base isa.Reg
	err  error
}

// Err returns the mistake that kept b from being declared, if any.
func (b Buffer) Err() error {
	if b.k == nil && b.err == nil {
		return errors.New("the zero Buffer is not a buffer")
	}
	return b.err
}

// Type returns the type of the elements.
func (b Buffer) Type() dtype.Type { return b.elem.elem }

// Count returns the number of elements that one index reaches, which is 1 unless
// the buffer comes from [Buffer.Packed].
func (b Buffer) Count() int { return b.elem.count }

// Packed returns the same memory as a buffer of packed values. Its index counts
// groups of count elements.
func (b Buffer) Packed(count int) Buffer {
	if err := b.Err(); err != nil {
		return Buffer{err: err}
	}
	b.elem, b.err = packedType(b.elem.elem, count)
	return b
}

// globalMemory names what any pointer reaches, since any two may overlap.
var globalMemory = isa.Reg{}

// memory names what a store to b may change.
func (b Buffer) memory() isa.Reg {
	if b.base.File.Tile() {
		return b.base
	}
	return globalMemory
}

// String returns the register that holds the buffer's address, such as "ta".
func (b Buffer) String() string { return b.base.String() }

// These are the statements that reach memory.
type (
	load struct {
		from          Buffer
		index, result *node
	}
	store struct {
		to          Buffer
		index, data *node
	}
	// An indexCheck stands before an access whose index may be past maxIndex.
	indexCheck struct{ index *node }
)

// maxIndex keeps a 64-bit index from wrapping the address, or reaching another tile.
const maxIndex = 1 << 48

// index checks an index, now and when the block runs.
func (b Buffer) index(v Value) (*node, error) {
	if err := b.Err(); err != nil {
		return nil, err
	}
	if v.k == nil && v.loose != nil && !v.inexact {
		if n, err := v.as(dtype.I64); err == nil && !n.span.within(spanOfType(dtype.I32)) {
			v = Value{n: n}
		}
	}
	n, err := b.k.single(v)
	switch {
	case err != nil:
		return nil, err
	case n.typ.IsFloat():
		return nil, fmt.Errorf("an index must be an integer, not %s: convert it with .to(i32)", n.typ)
	case n.isConst() && n.span.hi < 0 && b.base.File.Tile() && !b.k.scope.idle:
		return nil, fmt.Errorf("the index %d is negative, and a kernel does not count from the end of a tile", n.signedBits())
	}
	b.k.settle(v)
	if !n.span.within(span{-maxIndex, maxIndex}) {
		b.k.record(indexCheck{n})
	}
	return n, nil
}

// Load returns the element at an index.
func (b Buffer) Load(index Value) Value {
	i, err := b.index(index)
	if err != nil {
		return failed(err)
	}
	result := leaf(opGiven, b.elem.word())
	b.k.record(load{b, i, result})
	return b.k.madeAs(b.elem, result)
}

// LoadWhere returns the element at an index in the lanes where mask holds, and
// other in the rest. Those make no access, so their index may be out of range.
func (b Buffer) LoadWhere(mask, index, other Value) Value {
	if err := cmp.Or(b.Err(), other.err); err != nil {
		return failed(err)
	}
	if other.typed() {
		if _, err := other.asType(b.elem); err != nil {
			return failed(fmt.Errorf("other: %w", err))
		}
	}
	values, err := b.k.When(mask,
		func() ([]Value, error) { return []Value{b.Load(index)}, nil },
		func() ([]Value, error) { return []Value{other}, nil })
	if err != nil {
		return failed(err)
	}
	b.k.excuseMaskedLanes(mask, index, other)
	return values[0]
}

// StoreWhere is Store for only the lanes where mask holds.
func (b Buffer) StoreWhere(mask, index, v Value) error {
	if err := b.Err(); err != nil {
		return err
	}
	_, err := b.k.When(mask, func() ([]Value, error) { return nil, b.Store(index, v) }, nil)
	if err == nil {
		b.k.excuseMaskedLanes(mask, index, v)
	}
	return err
}

// Store sets the element at an index. Lanes that share an index must store the
// same value, and not update one that they have loaded: see [Kernel.Atomic].
func (b Buffer) Store(index, v Value) error {
	if err := b.Err(); err != nil {
		return err
	}
	if b.base.File == isa.InputTile {
		return errors.New("an input tile is read-only: store to an output or through a pointer")
	}
	if err := b.k.usable(v); err != nil {
		return err
	}
	data, err := v.asType(b.elem)
	if err != nil {
		return err
	}
	i, err := b.index(index)
	if err != nil {
		return err
	}
	b.k.settle(v)
	b.k.record(store{b, i, data})
	b.k.written[b.memory()] = true
	return nil
}

// Address returns the global address of an element, a u64, for an atomic.
func (b Buffer) Address(index Value) Value {
	if b.base.File.Tile() {
		return failed(errors.New("a tile has no global address: only a pointer does"))
	}
	i, err := b.index(index)
	if err != nil {
		return failed(err)
	}
	offset := arith("mul", convert(i, dtype.U64), integer(dtype.U64, int64(b.elem.size())))
	return b.k.made(arith("add", register(isa.RI, int(b.base.Index), dtype.U64), offset))
}
