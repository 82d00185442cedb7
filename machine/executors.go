package machine

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/frame"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/internal/matrix"
	"example.com/lxsh/machine/internal/scalar"
	"example.com/lxsh/machine/internal/tilemove"
	"example.com/lxsh/machine/isa"
)

// executorMakers says who runs each family of blocks. A new family needs a line
// here, and nothing else in this package.
var executorMakers = map[isa.Family]func(*Machine) exec.Executor{
	isa.VectorFamily: func(m *Machine) exec.Executor { return newVectorExecutor(m.config.Order) },
	isa.ScalarFamily: func(*Machine) exec.Executor { return new(scalarExecutor) },
	isa.MoveFamily:   func(*Machine) exec.Executor { return exec.Whole(new(tilemove.Operation)) },
	isa.MatrixFamily: func(*Machine) exec.Executor { return exec.Whole(new(matrix.Operation)) },
	isa.FrameFamily:  func(*Machine) exec.Executor { return exec.Whole(new(frame.Operation)) },
	isa.EmptyFamily:  func(*Machine) exec.Executor { return exec.Whole(emptyOperation{}) },
}

// executorOf returns the machine's executor of a family. Each is made for its
// first block, and keeps its storage and decoded code for the next.
func (m *Machine) executorOf(family isa.Family) exec.Executor {
	for len(m.executors) <= int(family) {
		m.executors = append(m.executors, nil)
	}
	if m.executors[family] == nil {
		m.executors[family] = executorMakers[family](m)
	}
	return m.executors[family]
}

// bodyExecutor is the executor of a block with a body, as the debugger needs it.
type bodyExecutor interface {
	exec.Executor

	// live returns the registers of the running group, which change as it runs.
	live() groupRegisters
	// snapshot copies them. The function that it returns gives the copy, which
	// is put together only if somebody looks.
	snapshot() func() groupRegisters
	// position returns the running group's place in the running order.
	position() int
	// advanceUntil runs at least one instruction and at most n. It stops before
	// the group at a position, and before an instruction whose index is marked.
	advanceUntil(n uint64, position int, marks []bool) *fault.Exception

	// Counts returns what the block has counted, if it was asked to.
	Counts() event.Counts

	// rewind takes a pausable block back to a step, or to some step before it.
	rewind(step uint64)
	// Save keeps bytes that the host is about to change, for rewind.
	Save(r *storage.Region, off, n int)

	// These let the host reach the running group.
	Write(o isa.Operand, mask uint64, values []uint64) error
	Jump(index int)
	SSR(id isa.SSR) uint64
	SetSSR(id isa.SSR, v uint64)
}

// scalarExecutor shows a scalar block to the debugger as one group of one lane.
type scalarExecutor struct{ scalar.Executor }

func (e *scalarExecutor) live() groupRegisters { return &e.Registers }
func (e *scalarExecutor) position() int        { return 0 }
func (e *scalarExecutor) rewind(uint64)        { e.Rewind() }

func (e *scalarExecutor) snapshot() func() groupRegisters {
	registers := e.Registers
	return func() groupRegisters { return &registers }
}

func (e *scalarExecutor) advanceUntil(uint64, int, []bool) *fault.Exception { return e.Advance(1) }

// emptyOperation runs the blocks that do no work: a trace hint, and a word that
// is no header at all.
type emptyOperation struct{}

func (emptyOperation) Run(*exec.Block) *fault.Exception { return nil }

func (emptyOperation) Check(b *exec.Block) *fault.Exception {
	if b.Kind == isa.BadBlock {
		return legal.BadHeader()
	}
	return nil
}
