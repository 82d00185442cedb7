package fault

import (
	"fmt"
	"strings"
)

// None stands for a group or lane where none applies.
const None = -1

// Site is a place in a running block.
type Site struct {
	Group, Lane int    // None where they do not apply
	Line        int    // from 1 in the assembly text; 0 if there is no text
	Instruction string // the instruction or header as written
}

// Exception is a broken rule.
type Exception struct {
	Rule    Rule
	Message string
	Hint    string // what to do about it; may be empty
	Site

	Block      string // the block's kind, such as "VPAR"
	LC         [3]int // the loop counters of Lane
	Address    uint64 // of the faulting access, if HasAddress
	HasAddress bool

	// Other is the second party to a race: the byte's last writer, else its
	// first reader.
	Other *Site
}

// New returns an exception that has no place yet.
func New(rule Rule, format string, args ...any) *Exception {
	return &Exception{Rule: rule, Message: fmt.Sprintf(format, args...), Site: Site{Group: None, Lane: None}}
}

// WithHint sets the hint and returns e.
func (e *Exception) WithHint(format string, args ...any) *Exception {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// InLane sets the lane and returns e.
func (e *Exception) InLane(lane int) *Exception {
	e.Lane = lane
	return e
}

// At sets the address and returns e.
func (e *Exception) At(address uint64) *Exception {
	e.Address, e.HasAddress = address, true
	return e
}

// First returns whichever of two exceptions is raised when both apply: the
// one with the earlier rule, then the lower lane, then a. Either may be nil.
func First(a, b *Exception) *Exception {
	if a == nil || b != nil && (b.Rule < a.Rule || b.Rule == a.Rule && b.Lane < a.Lane) {
		return b
	}
	return a
}

// Kind returns the kind of the broken rule.
func (e *Exception) Kind() Kind { return e.Rule.Kind() }

// Summary returns "kind [rule]: message".
func (e *Exception) Summary() string {
	return fmt.Sprintf("%s [%s]: %s", e.Kind(), e.Rule, e.Message)
}

// Error returns the summary, after the line if there is one.
func (e *Exception) Error() string {
	if e.Line == 0 {
		return e.Summary()
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Summary())
}

// Details returns the indented lines that follow the summary in a report: the
// instruction, the group and lane, the other side of a race and the hint.
// Where describes a line of the assembly text; nil gives "line N".
func (e *Exception) Details(where func(line int) string) string {
	if where == nil {
		where = func(line int) string { return fmt.Sprintf("line %d", line) }
	}
	var b strings.Builder
	if e.Instruction != "" {
		fmt.Fprintf(&b, "      %s\n", e.Instruction)
	}
	if e.Block != "" {
		fmt.Fprintf(&b, "  in %s%s\n", e.Block, e.place())
	}
	if o := e.Other; o != nil {
		fmt.Fprintf(&b, "  against group %d%s at %s\n      %s\n", o.Group, laneText(o.Lane), where(o.Line), o.Instruction)
	}
	if e.Hint != "" {
		fmt.Fprintf(&b, "  hint: %s\n", e.Hint)
	}
	return b.String()
}

func (e *Exception) place() string {
	switch {
	case e.Group == None:
		return ""
	case e.Lane == None:
		return fmt.Sprintf(", group %d", e.Group)
	}
	return fmt.Sprintf(", group %d, lane %d (lc0=%d lc1=%d lc2=%d)", e.Group, e.Lane, e.LC[0], e.LC[1], e.LC[2])
}

func laneText(lane int) string {
	if lane == None {
		return ""
	}
	return fmt.Sprintf(", lane %d", lane)
}
