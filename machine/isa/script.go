package isa

import "fmt"

// ScriptLine is the line of a script that built an instruction. The zero value
// means that there is none, as for assembly that someone wrote.
type ScriptLine struct {
	File string
	Line int // Line counts from 1.
}

// IsValid reports whether the line is known.
func (s ScriptLine) IsValid() bool { return s.Line > 0 }

// String returns the line as "flash.star:24", or "" if it is not known.
func (s ScriptLine) String() string {
	if !s.IsValid() {
		return ""
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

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
	Script ScriptLine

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
