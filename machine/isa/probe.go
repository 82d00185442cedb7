package isa

import "example.com/lxsh/machine/fault"

// ProbeKind says what a [Probe] does.
type ProbeKind uint8

// The kinds of probe.
const (
	// PrintProbe prints one line for a group, if it applies to any lane.
	PrintProbe ProbeKind = iota
	// RequireProbe raises in the lowest active lane where its condition is 0.
	RequireProbe
)

// Probe looks at a group's registers just before an instruction runs. It is a
// tool of lxsh and no instruction of the machine: it has no encoding, is not
// counted, and neither pushes nor releases a register. Only the kernel builder
// makes probes, and their operands are always there to be read.
type Probe struct {
	Kind   ProbeKind
	Script fault.ScriptLine

	// Condition is an integer in each lane. A print applies to the active lanes
	// where it is not 0, or to all active lanes if its File is NoFile.
	Condition Operand

	// Items are what a print shows, or the message of a requirement, in order.
	Items []ProbeItem
}

// ProbeItem is a register to show, or if its File is NoFile, a piece of text.
type ProbeItem struct {
	Text  string
	Value Operand
}
