// Package frame runs the blocks that open and close a stack frame, and the two
// that copy and fill memory.
//
// A frame's top is the value of sp before it was opened. The saved GGPRs lie
// below it, 8 bytes each, the first of the list highest:
//
//	top-8    first
//	top-16   the second
//	...
//	sp       the lowest byte of the function's own part
package frame

import (
	"encoding/binary"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

const wordSize = 8

// Operation is the [exec.Operation] of the frame family. The zero Operation is ready.
type Operation struct {
	// buffer is storage for the bytes on their way to or from memory.
	buffer []byte
}

// Check applies the rules on a frame's size, and on the ranges of a copy.
func (o *Operation) Check(b *exec.Block) *fault.Exception {
	if b.Kind.HasFrame() {
		return b.CheckFrame()
	}
	return legal.CheckCopy(b.Kind, b.ArgValues[0], b.ArgValues[1], b.ArgValues[2], b.Ignore)
}

// Run does the block's work.
func (o *Operation) Run(b *exec.Block) *fault.Exception {
	switch b.Kind {
	case isa.FENTRY:
		return o.open(b)
	case isa.FEXIT, isa.FRETRA, isa.FRETSTK:
		return o.close(b)
	case isa.MCOPY:
		return o.copy(b, b.ArgValues[0], b.ArgValues[1], int(b.ArgValues[2]))
	case isa.MSET:
		return o.fill(b, b.ArgValues[0], byte(b.ArgValues[1]), int(b.ArgValues[2]))
	}
	panic("the frame executor cannot run " + b.Kind.String())
}

func (o *Operation) bytes(n int) []byte {
	if cap(o.buffer) < n {
		o.buffer = make([]byte, n)
	}
	return o.buffer[:n]
}

// savedWord returns the place of register k of the list among the saved bytes.
func savedWord(saved []byte, k int) []byte { return saved[len(saved)-wordSize*(k+1):] }

func (o *Operation) open(b *exec.Block) *fault.Exception {
	ggprs := &b.State.GGPRs
	saved := o.bytes(wordSize * b.Frame.Len())
	for k := range b.Frame.Len() {
		binary.LittleEndian.PutUint64(savedWord(saved, k), ggprs[b.Frame.Register(k)])
	}
	if x := store(b, ggprs[isa.SP]-uint64(len(saved)), saved); x != nil {
		if ggprs[isa.SP] == 0 {
			x.WithHint("sp is 0: point it at the end of a region, or run the function with m.call, which makes a stack")
		}
		return x
	}
	ggprs[isa.SP] -= uint64(b.Frame.Size)
	return nil
}

func (o *Operation) close(b *exec.Block) *fault.Exception {
	ggprs := &b.State.GGPRs
	top := ggprs[isa.SP] + uint64(b.Frame.Size)
	saved := o.bytes(wordSize * b.Frame.Len())

	// FRET.RA knows its target before it loads, and that rule comes first.
	if b.Kind == isa.FRETRA {
		if x := b.Control.Branch(ggprs[isa.RA]); x != nil {
			return x
		}
	}
	if x := load(b, top-uint64(len(saved)), saved); x != nil {
		return x
	}
	if b.Kind == isa.FRETSTK {
		if x := b.Control.Branch(binary.LittleEndian.Uint64(savedWord(saved, 0))); x != nil {
			return x
		}
	}

	for k := range b.Frame.Len() {
		ggprs[b.Frame.Register(k)] = binary.LittleEndian.Uint64(savedWord(saved, k))
	}
	ggprs[isa.SP] = top
	return nil
}

func (o *Operation) copy(b *exec.Block, to, from uint64, count int) *fault.Exception {
	// A destination that starts inside the source, which needs copy-overlap to
	// be ignored, makes a copy byte by byte repeat the bytes before it.
	fresh := count
	if distance := to - from; distance > 0 && distance < uint64(count) {
		fresh = int(distance)
	}

	// The repeated bytes must be mapped too, but the copy itself writes them.
	state := b.State
	x := fault.First(
		access.CheckRange(state.Global, from, count, access.Read, state.Ignore.With(fault.UninitializedRead)),
		access.CheckRange(state.Global, to, count, access.Write, state.Ignore))
	if x == nil {
		x = access.CheckRange(state.Global, from, fresh, access.Read, state.Ignore)
	}
	if x != nil {
		return x
	}

	data := o.bytes(count)
	state.Global.Load(from, data[:fresh])
	for i := fresh; i < count; i++ {
		data[i] = data[i-fresh]
	}
	state.Global.Store(to, data)
	b.NoteLoad(from, count)
	b.NoteStore(to, count)
	return nil
}

func (o *Operation) fill(b *exec.Block, to uint64, value byte, count int) *fault.Exception {
	data := o.bytes(count)
	for i := range data {
		data[i] = value
	}
	return store(b, to, data)
}

func load(b *exec.Block, addr uint64, dst []byte) *fault.Exception {
	if x := access.CheckRange(b.State.Global, addr, len(dst), access.Read, b.Ignore); x != nil {
		return x
	}
	b.State.Global.Load(addr, dst)
	b.NoteLoad(addr, len(dst))
	return nil
}

func store(b *exec.Block, addr uint64, src []byte) *fault.Exception {
	if x := access.CheckRange(b.State.Global, addr, len(src), access.Write, b.Ignore); x != nil {
		return x
	}
	b.State.Global.Store(addr, src)
	b.NoteStore(addr, len(src))
	return nil
}
