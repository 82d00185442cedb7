package exec

import (
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Operation is the work of a family of blocks that have no body.
type Operation interface {
	// Check is as [Executor.Check].
	Check(b *Block) *fault.Exception
	// Run does all the block's work: it fills the output tiles, and changes
	// global memory, the GGPRs and ACC in b.State. If it raises, it must have
	// changed nothing in b.State. It reports what it touches with the block's
	// Note methods.
	Run(b *Block) *fault.Exception
}

// Whole returns the executor that runs an operation as a single step.
func Whole(op Operation) Executor { return &whole{Operation: op} }

type whole struct {
	Operation
	block *Block
	done  bool
}

func (w *whole) Start(b *Block) { w.block, w.done = b, false }
func (w *whole) Done() bool     { return w.done }
func (w *whole) Close()         { w.block = nil }

// Steps returns 0, since the block has no instructions.
func (w *whole) Steps() uint64 { return 0 }

// Commit has nothing left to do, since an operation cannot fail after it has run.
func (w *whole) Commit() {}

func (w *whole) Advance(n uint64) *fault.Exception {
	if w.done || n == 0 {
		return nil
	}
	x := w.Run(w.block)
	w.done = x == nil
	return x
}

func (w *whole) Step(ev *event.Event) *fault.Exception {
	b := w.block
	ev.Reset()
	ev.Whole, ev.Group, ev.Instruction = true, fault.None, b.AsInstruction()
	b.event = ev
	x := w.Advance(1)
	b.event = nil
	return x
}

// AsInstruction returns the instruction that stands for the header in an event.
func (b *Block) AsInstruction() *isa.Instruction {
	in := &isa.Instruction{Op: isa.ExcludedOp(b.Kind.String()), Text: b.Kind.String()}
	if h := b.Source; h != nil {
		in.Line, in.Addr, in.Text = h.Line, h.Addr, h.Text
	}
	return in
}
