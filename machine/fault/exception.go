package fault

import (
	"fmt"
	"strings"
)

// None stands for a group or lane where none applies.
const None = -1

// Site is a group and a lane at an instruction or a header.
type Site struct {
	Group, Lane int // None where they do not apply
	Place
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

	// Other is the second party to a race, which is the byte's last writer or
	// else its first reader, or the other lane of an overlap.
	Other *Site

	// Calls is the call stack: the place of each call that has not returned,
	// the innermost first. It is empty outside a function.
	Calls []Place

	// These are Message and Hint before they were put into words.
	message, hint phrase
}

// New returns an exception that has no site yet. A message that refers to
// another instruction takes its [Place] as an argument, for %v, and never a
// line number: "released on %v" then names it in the reader's own terms.
func New(rule Rule, format string, args ...any) *Exception {
	e := &Exception{Rule: rule, Site: Site{Group: None, Lane: None}}
	return e.Add(format, args...)
}

// Add appends to the message and returns e.
func (e *Exception) Add(format string, args ...any) *Exception {
	e.message = e.message.then(format, args...)
	e.Message = e.message.words(nil)
	return e
}

// WithHint sets the hint and returns e.
func (e *Exception) WithHint(format string, args ...any) *Exception {
	e.hint = phrase{format, args}
	e.Hint = e.hint.words(nil)
	return e
}

// OrIgnore ends the hint by saying that the rule can be ignored, and to what
// effect, and returns e. It is for the rules of hardware that compiled
// programs break.
func (e *Exception) OrIgnore() *Exception {
	if e.Hint != "" {
		e.hint = e.hint.then("; ")
	}
	e.hint = e.hint.then("compiled code does this, so the rule can be ignored by its id, %q: then %s", e.Rule, e.Rule.WhenIgnored())
	e.Hint = e.hint.words(nil)
	return e
}

// Locate returns a copy of e in which complete has filled in every place: the
// site's, the other site's, the calls', and those that the message and the
// hint mention. These two are put into words again, by name. Either function
// may be nil.
func (e *Exception) Locate(complete func(Place) Place, name Namer) *Exception {
	if complete == nil {
		complete = func(p Place) Place { return p }
	}
	located := *e
	located.Place = complete(e.Place)
	if e.Other != nil {
		other := *e.Other
		other.Place = complete(other.Place)
		located.Other = &other
	}
	located.Calls = nil
	for _, call := range e.Calls {
		located.Calls = append(located.Calls, complete(call))
	}
	if e.message.mentionsPlace() {
		located.message = e.message.located(complete)
		located.Message = located.message.words(name)
	}
	if e.hint.mentionsPlace() {
		located.hint = e.hint.located(complete)
		located.Hint = located.hint.words(name)
	}
	return &located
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

// Error returns the summary, after the place if there is one.
func (e *Exception) Error() string {
	if e.Place == (Place{}) {
		return e.Summary()
	}
	return e.Name() + ": " + e.Summary()
}

// Details returns the indented lines that follow the summary in a report: the
// instruction, the group and lane, the other side of a race, the call stack
// and the hint.
func (e *Exception) Details(name Namer) string {
	var b strings.Builder
	if e.Instruction != "" {
		fmt.Fprintf(&b, "      %s\n", e.Instruction)
	}
	if e.Block != "" {
		fmt.Fprintf(&b, "  in %s%s\n", e.Block, e.groupText())
	}
	if o := e.Other; o != nil {
		fmt.Fprintf(&b, "  against group %d%s at %s\n      %s\n", o.Group, laneText(o.Lane), name.of(o.Place), o.Instruction)
	}
	e.writeCalls(&b, name)
	if e.Hint != "" {
		fmt.Fprintf(&b, "  hint: %s\n", e.Hint)
	}
	return b.String()
}

// shownCalls is the most lines that a report spends on the call stack.
const shownCalls = 16

// writeCalls writes the call stack. Of a deep one it keeps both ends.
func (e *Exception) writeCalls(b *strings.Builder, name Namer) {
	for i, call := range e.Calls {
		switch {
		case i < shownCalls/2 || i >= len(e.Calls)-shownCalls/2:
			fmt.Fprintf(b, "  called from %s\n", name.of(call))
		case i == shownCalls/2:
			b.WriteString("  ...\n")
		}
	}
}

func (e *Exception) groupText() string {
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
