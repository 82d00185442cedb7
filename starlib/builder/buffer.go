package builder

import (
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// Buffer is an input tile, an output tile or global memory behind a pointer,
// indexed in elements. Like a [Value], it may carry an error instead.
type Buffer struct {
	k    *Kernel
	elem dtype.Type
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
func (b Buffer) Type() dtype.Type { return b.elem }

// String returns the register that holds the buffer's address, such as "ta".
func (b Buffer) String() string { return b.base.String() }

// load and store are the statements that reach memory.
type (
	load struct {
		from          Buffer
		index, result *node
	}
	store struct {
		to          Buffer
		index, data *node
	}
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
		fromLeast := view(n, dtype.U64)
		if n.typ.Signed() {
			fromLeast = arith("add", fromLeast, integer(dtype.U64, maxIndex))
		}
		b.k.faultIf(compare("ge", fromLeast, integer(dtype.U64, 2*maxIndex)), "the index is far out of range")
	}
	return n, nil
}

// Load returns the element at an index.
func (b Buffer) Load(index Value) Value {
	i, err := b.index(index)
	if err != nil {
		return failed(err)
	}
	result := leaf(opGiven, b.elem)
	b.k.record(load{b, i, result})
	return b.k.made(result)
}

// Store sets the element at an index. Where lanes share one, the highest wins.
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
	data, err := v.as(b.elem)
	if err != nil {
		return err
	}
	i, err := b.index(index)
	if err != nil {
		return err
	}
	b.k.settle(v)
	b.k.record(store{b, i, data})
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
	offset := arith("mul", convert(i, dtype.U64), integer(dtype.U64, int64(b.elem.Size())))
	return b.k.made(arith("add", register(isa.RI, int(b.base.Index), dtype.U64), offset))
}
