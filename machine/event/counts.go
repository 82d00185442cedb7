package event

import (
	"math/bits"
	"slices"
)

// CountLevel says how much a block counts as it runs. Counting needs no
// events, so it costs little and works on any number of threads.
type CountLevel uint8

// The levels. Each includes the one before.
const (
	CountNothing      CountLevel = iota
	CountInstructions            // all but the bytes and lines of memory
	CountMemory
)

// LineSize is the size in bytes of the lines that [Counter] counts.
const LineSize = 64

// Counter sums what one instruction did in all groups.
type Counter struct {
	// Runs is how many times it took effect.
	Runs uint64
	// PerLaneRuns is how many of those were under the mask, and not once on the
	// scalar lane. IdleRuns is how many of these found no lane active.
	PerLaneRuns, IdleRuns uint64
	// ActiveLanes and ExistingLanes add up the lanes of the per-lane runs.
	ActiveLanes, ExistingLanes uint64
	// Taken is how many times a branch went elsewhere than to the next instruction.
	Taken uint64

	// BytesRead and BytesWritten are in tile space if the instruction is Local,
	// else in global memory. A byte that several lanes of one store write counts
	// once. An atomic both reads and writes, in each lane.
	BytesRead, BytesWritten uint64
	// Lines adds up the 64-byte lines that each access touched.
	Lines uint64
}

// Add adds other to c.
func (c *Counter) Add(other Counter) {
	c.Runs += other.Runs
	c.PerLaneRuns += other.PerLaneRuns
	c.IdleRuns += other.IdleRuns
	c.ActiveLanes += other.ActiveLanes
	c.ExistingLanes += other.ExistingLanes
	c.Taken += other.Taken
	c.BytesRead += other.BytesRead
	c.BytesWritten += other.BytesWritten
	c.Lines += other.Lines
}

// AddPerLaneRun counts a run under the mask p, in a group of so many lanes.
func (c *Counter) AddPerLaneRun(p uint64, lanes int) {
	c.Runs++
	c.PerLaneRuns++
	c.ActiveLanes += uint64(bits.OnesCount64(p))
	c.ExistingLanes += uint64(lanes)
	if p == 0 {
		c.IdleRuns++
	}
}

// AddScalarRun counts a run on the scalar lane, or a whole block, that read
// and wrote these bytes. The ranges must not overlap, but for an atomic's.
func (c *Counter) AddScalarRun(reads, writes []Touch) {
	c.Runs++
	for _, t := range reads {
		c.BytesRead += uint64(t.Size)
		c.Lines += LinesIn(t.Address, t.Size)
	}
	for _, t := range writes {
		c.BytesWritten += uint64(t.Size)
		if atomic := len(reads) == 1 && reads[0] == t; !atomic {
			c.Lines += LinesIn(t.Address, t.Size)
		}
	}
}

// LinesIn returns how many 64-byte lines a range of bytes touches.
func LinesIn(addr uint64, size int) uint64 {
	if size == 0 {
		return 0
	}
	return (addr%LineSize + uint64(size) + LineSize - 1) / LineSize
}

// Counts is what one block has counted.
type Counts struct {
	// Instructions has a counter for each instruction of the body, in its order.
	Instructions []Counter
	// VectorRegsPeak is the most vector registers that one group could still read.
	VectorRegsPeak int
	// BridgesPeak is the most bridge entries that were open in one group.
	BridgesPeak int
}

// Add adds the counts of other groups, which ran the same body.
func (c *Counts) Add(other Counts) {
	if missing := len(other.Instructions) - len(c.Instructions); missing > 0 {
		c.Instructions = append(c.Instructions, make([]Counter, missing)...)
	}
	for i := range other.Instructions {
		c.Instructions[i].Add(other.Instructions[i])
	}
	c.VectorRegsPeak = max(c.VectorRegsPeak, other.VectorRegsPeak)
	c.BridgesPeak = max(c.BridgesPeak, other.BridgesPeak)
}

// Clone returns counts that share nothing with c.
func (c *Counts) Clone() Counts {
	clone := *c
	clone.Instructions = slices.Clone(c.Instructions)
	return clone
}
