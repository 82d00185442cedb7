package isa

// This file holds packed arithmetic, in which each lane has two or four
// elements. Such an instruction has a row of its own, made from the plain row.
// Its Operation differs, so that nothing which is tuned for the plain
// instruction takes it for that.

// packedTwin returns the row of op for sources of a packed type.
func packedTwin(op *Op) *Op {
	twin := *op
	twin.Operation, twin.Fn, twin.Packed = "packed "+op.Operation, onEachElement(op.Fn), nil
	return &twin
}

// onEachElement applies fn to the elements of the sources, one after another.
// The results lie side by side, each as wide as the widest source's elements.
func onEachElement(fn Element) Element {
	return func(e *Env, a, b, c uint64) uint64 {
		whole, one := e.In, e.unpacked
		bits := 8 * one.Dest.Size
		e.In = one
		var result uint64
		for i := range whole.Src[0].Type.Count() {
			args := [3]uint64{a, b, c}
			for k, src := range one.Src {
				args[k] = src.Type.Extend(args[k] >> (8 * src.Type.Size() * i))
			}
			result |= fn(e, args[0], args[1], args[2]) & ones(bits) << (bits * i)
		}
		e.In = whole
		return result
	}
}

// Packed reports whether the instruction's sources are of packed types.
func (in *Instruction) Packed() bool { return len(in.Src) > 0 && in.Src[0].Type.Count() > 1 }

// onOneElement returns the instruction that does to one element what a packed
// instruction does to each.
func (in *Instruction) onOneElement() *Instruction {
	one := &Instruction{Op: in.Op, Src: make([]Operand, len(in.Src))}
	for i, src := range in.Src {
		src.Type = src.Type.Unpacked()
		one.Src[i] = src
		one.Dest.Size = max(one.Dest.Size, src.Type.Size())
	}
	return one
}
