package builder

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
)

// atomic is the statement that updates global memory, one lane after another.
type atomic struct {
	op string
	// withoutResult, if set, is the mnemonic to use if nothing reads the result.
	withoutResult           string
	address, source, result *node
	// gives means that op has a destination.
	gives bool
}

// Atomic combines v into an element behind a pointer, with "add", "min", "max",
// "and", "or" or "xor", and returns what the element was before. Lanes take their
// turns, lowest first, so none loses another's update. The elements must be
// integers of 32 or 64 bits.
func (k *Kernel) Atomic(op string, b Buffer, index, v Value) Value {
	if err := cmp.Or(oneOf("atomic", op, "add", "min", "max", "and", "or", "xor"), b.Err(), k.usable(v)); err != nil {
		return failed(err)
	}
	t := b.Type()
	switch {
	case b.k != k:
		return failed(errors.New("this buffer belongs to another kernel"))
	case b.base.File.Tile():
		return failed(errors.New("the machine has atomics only for global memory: declare the buffer with k.pointer, and run the kernel with m.mpar"))
	case t.IsFloat() || t.Size() < 4:
		return failed(fmt.Errorf("the machine has atomics only for i32, u32, i64 and u64, not %s: use k.reduce, or scale to integers", t))
	}
	source, err := v.as(t)
	if err != nil {
		return failed(err)
	}
	address := b.Address(index)
	if address.err != nil {
		return address
	}
	operation := isa.WidthName(t.Size()) + "." + op
	k.settle(v)
	return k.recordAtomic(atomic{
		op: "v.l" + operation, withoutResult: "v.s" + operation,
		address: address.n, source: source, result: leaf(opGiven, t), gives: true,
	})
}

// recordAtomic returns the result of an atomic, which is 0 if it gives none.
func (k *Kernel) recordAtomic(s atomic) Value {
	k.record(s)
	k.written[globalMemory] = true
	if !s.gives {
		return k.made(constant(s.result.typ, 0))
	}
	return k.made(s.result)
}
