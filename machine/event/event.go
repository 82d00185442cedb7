// Package event holds what a running block reports: an [Event] for each step,
// or only their sums, the [Counts]. Every kind of block reports in these terms.
package event

import (
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Touch is bytes that were read or written, by one lane or by a whole block.
type Touch struct {
	// Lane is fault.None on the scalar lane, and for a whole block.
	Lane    int
	Space   memory.Space
	Address uint64
	Size    int
}

// Event tells what one step did: one instruction in one group, or the whole of
// a block that has no body.
type Event struct {
	// Step is how many instructions the block had run before this one.
	Step  uint64
	Group int
	// Lanes is how many lanes exist in the group.
	Lanes       int
	Instruction *isa.Instruction
	// P is the mask before the step.
	P uint64
	// PerLane says that the step ran under the mask, and not once on the scalar lane.
	PerLane bool

	// Whole says that the step was a whole block, such as a TLOAD or a FENTRY.
	// Instruction then stands for the header: it has the header's line, address
	// and text, the kind's name as its mnemonic, and no operands. Group is
	// fault.None, and each Touch is a range of any length. Such a step does not
	// count as an instruction.
	Whole bool

	// Values holds the bits written to the destination: one for each lane of
	// a vector register, else one. For a handle that is its index, and for a
	// reduction into a GGPR the group's own part.
	Values []uint64
	// Reads and Writes hold the accesses to memory. An atomic is in both.
	Reads, Writes []Touch

	// LiveVectors is how many vector registers can still be read after the step,
	// and OpenBridges how many bridge entries are then open.
	LiveVectors int
	OpenBridges int
}

// Reset empties the event and keeps the storage of its slices.
func (ev *Event) Reset() {
	*ev = Event{Values: ev.Values[:0], Reads: ev.Reads[:0], Writes: ev.Writes[:0]}
}
