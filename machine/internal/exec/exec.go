// Package exec is the contract between a machine and what runs its blocks.
//
// A kind of block is a row in package isa and an [Executor]. The machine reads
// the header into a [Block], applies the rules that all headers share, and hands
// the Block to the executor of the kind's family. When the executor is done,
// the machine pushes the outputs and releases the inputs.
//
// A block with a body runs step by step. A block without one is a single step,
// and needs only the two methods of an [Operation].
package exec

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// Executor runs blocks of one family, one after another, on one machine.
type Executor interface {
	// Check returns the exception that the header raises by the rules of its
	// own kind, or nil. The shared rules have passed and the inputs are bound,
	// but the output tiles do not exist yet. It changes nothing.
	Check(b *Block) *fault.Exception
	// Start stands before the first step of a block that has passed Check. The
	// block stays valid until Close.
	Start(b *Block)

	// Advance runs n steps, or to the end. A step that raises has no effect.
	Advance(n uint64) *fault.Exception
	// Step runs one step and describes it in ev, whose slices it uses again.
	Step(ev *event.Event) *fault.Exception
	// Done reports whether the last step has run.
	Done() bool
	// Steps returns the number of instructions that the block has run.
	Steps() uint64

	// Commit writes the registers that a block which is done has changed.
	Commit()
	// Close lets go of the block.
	Close()
}

// State is what outlives a block.
type State struct {
	GGPRs  [isa.GGPRCount]uint64
	SSRs   [isa.SSRCount]uint64 // in the order of [isa.SSRs]
	Global *storage.Global
	Tiles  storage.Tiles
	ACC    Accumulator

	// Ignore holds the rules to run past, and Traps the float flags that raise.
	Ignore fault.Set
	Traps  floats.Flags
	// MaxSteps is the most instructions that one group may run.
	MaxSteps uint64
}
