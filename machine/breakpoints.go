package machine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/isa"
)

// AnyGroup is the Group of a breakpoint that stops in every group.
const AnyGroup = -1

// Breakpoint stops a run before an instruction that passes all its filters. In
// a program it also stops before a block whose header passes them. A filter
// that is zero lets everything pass, except Group.
type Breakpoint struct {
	// Line is a line of the assembly text, and Lines lets any of several pass.
	Line  int
	Lines []int
	// Symbol is a label or a function. A C++ function may be named without its
	// parameters and template arguments, which chooses all that are called so.
	Symbol  string
	Address uint64
	// Group is the id of a group, or AnyGroup.
	Group int
	// When is asked last. A block without a body has no group: there it is asked
	// with nil if the breakpoint names that one place, and otherwise does not hold.
	When func(*Group) (bool, error)
}

// Stop says why a run stopped: at a Breakpoint, or for a Watch.
type Stop struct {
	Breakpoint *Breakpoint
	Watch      *Watch
	// Run is the block that it stopped in. If a watched store was the block's
	// last step, its program has gone on to the next.
	Run *Run
	// Group and Line are those of the next instruction at a breakpoint, and of
	// the store for a watch.
	Group, Line int
	Store       Touch
}

// stops is the breakpoints and watches of a block, or of all a program's blocks.
type stops struct {
	breakpoints breakpoints
	watches     watches
}

func (r *Run) stops() *stops {
	if r.program != nil {
		return &r.program.stops
	}
	return &r.debugger.stops
}

// canStop reports whether anything could stop a block with this header and
// body. Either may be nil.
func (s *stops) canStop(h *isa.Header, body *isa.Body) bool {
	if !s.watches.empty() {
		return true
	}
	if len(s.breakpoints.list) == 0 {
		return false
	}
	atHeader := func(b *setBreakpoint) bool { return b.passesHeader(h) }
	return s.breakpoints.marks(body) != nil || slices.ContainsFunc(s.breakpoints.list, atHeader)
}

// setBreakpoint is a breakpoint as it was when it was set.
type setBreakpoint struct {
	Breakpoint
	given *Breakpoint
	// symbolAddresses holds the addresses that Symbol names.
	symbolAddresses []uint64
}

func (b *setBreakpoint) anywhere() bool {
	return b.Line == 0 && b.Lines == nil && b.Symbol == "" && b.Address == 0
}

// passes reports whether a line and an address pass the filters of place.
func (b *setBreakpoint) passes(line int, addr uint64) bool {
	return (b.Line == 0 || b.Line == line) && (b.Lines == nil || slices.Contains(b.Lines, line)) &&
		(b.Address == 0 || b.Address == addr) && (b.Symbol == "" || slices.Contains(b.symbolAddresses, addr))
}

func (b *setBreakpoint) passesHeader(h *isa.Header) bool {
	return b.anywhere() || h != nil && b.passes(h.Line, h.Addr)
}

// passesInstruction leaves out an implied bstop, which borrows its line from an
// instruction that has had its stop.
func (b *setBreakpoint) passesInstruction(in *isa.Instruction) bool {
	return b.anywhere() || !in.Implied && b.passes(in.Line, in.Addr)
}

// breakpoints is a list of breakpoints, in the order in which they were set.
type breakpoints struct {
	list []*setBreakpoint
	// marked keeps the answers of marks until the list changes.
	marked map[*isa.Body][]bool
}

// marks says for each instruction of a body whether some breakpoint's place is
// there. It returns nil if none is.
func (bs *breakpoints) marks(body *isa.Body) []bool {
	if body == nil || len(bs.list) == 0 {
		return nil
	}
	if marks, ok := bs.marked[body]; ok {
		return marks
	}
	marks := make([]bool, len(body.Instructions))
	for i := range marks {
		marks[i] = slices.ContainsFunc(bs.list, func(b *setBreakpoint) bool { return b.passesInstruction(&body.Instructions[i]) })
	}
	if !slices.Contains(marks, true) {
		marks = nil
	}
	if bs.marked == nil {
		bs.marked = map[*isa.Body][]bool{}
	}
	bs.marked[body] = marks
	return marks
}

// BreakAt adds a breakpoint. In a program it holds for later blocks too.
func (r *Run) BreakAt(b *Breakpoint) error {
	if b == nil {
		return errors.New("the breakpoint is nil")
	}
	set := &setBreakpoint{Breakpoint: *b, given: b}
	set.Lines = slices.Clone(b.Lines)
	if b.Symbol != "" {
		addresses, err := findSymbol(r.text(), b.Symbol)
		if err != nil {
			return err
		}
		set.symbolAddresses = addresses
	}
	switch {
	case !r.canReach(set):
		return fmt.Errorf("%s holds no instruction that this run can reach", b.place())
	case b.Group < AnyGroup || r.program == nil && b.Group >= r.grid.Groups:
		return fmt.Errorf("there is no group %d: the block has %d", b.Group, r.grid.Groups)
	}
	bs := &r.stops().breakpoints
	*bs = breakpoints{list: append(bs.list, set)}
	return nil
}

func (b *Breakpoint) place() string {
	switch {
	case b.Symbol != "":
		return b.Symbol
	case b.Address != 0:
		return fmt.Sprintf("address %#x", b.Address)
	case b.Line != 0:
		return fmt.Sprintf("line %d", b.Line)
	}
	return fmt.Sprintf("the list of lines %v", b.Lines)
}

// canReach reports whether the block, or its program, has the breakpoint's place.
func (r *Run) canReach(b *setBreakpoint) bool {
	inBody := func(body *isa.Body) bool {
		return body != nil && slices.ContainsFunc(body.Instructions, func(in isa.Instruction) bool { return b.passesInstruction(&in) })
	}
	if r.program == nil {
		return b.anywhere() || inBody(r.header.Entry.Body)
	}
	return slices.ContainsFunc(r.program.program.Headers, func(h *isa.Header) bool { return b.passesHeader(h) || inBody(h.Body) })
}

// Breakpoints lists the breakpoints.
func (r *Run) Breakpoints() []*Breakpoint {
	var list []*Breakpoint
	for _, b := range r.stops().breakpoints.list {
		list = append(list, b.given)
	}
	return list
}

// ClearBreakpoint removes a breakpoint.
func (r *Run) ClearBreakpoint(b *Breakpoint) {
	bs := &r.stops().breakpoints
	// The list is copied because a condition may clear one while it is walked.
	*bs = breakpoints{list: slices.DeleteFunc(slices.Clone(bs.list), func(set *setBreakpoint) bool { return set.given == b })}
}

// nextGuarded returns the first position in the running order, from this one on,
// whose group some breakpoint may stop in, or noPosition.
func (r *Run) nextGuarded(position int) int {
	next := noPosition
	for _, b := range r.stops().breakpoints.list {
		if b.Group == AnyGroup {
			return position
		}
		if b.Group < r.grid.Groups {
			if guarded := r.order.Position(b.Group, r.grid.Groups); guarded >= position {
				next = min(next, guarded)
			}
		}
	}
	return next
}

// atBreakpoint returns the first breakpoint that holds where the run stands.
func (r *Run) atBreakpoint() (*Stop, error) {
	for _, b := range r.stops().breakpoints.list {
		stop := r.placeOfStop(b)
		if stop == nil {
			continue
		}
		if b.When == nil {
			return stop, nil
		}
		if r.body == nil && (b.anywhere() || len(b.Lines) > 1) {
			continue
		}
		holds, err := b.When(r.Current())
		if err != nil {
			return nil, err
		}
		if holds {
			return stop, nil
		}
	}
	return nil, nil
}

// placeOfStop returns the stop at a breakpoint if the run stands at its place
// and in its group, or nil.
func (r *Run) placeOfStop(b *setBreakpoint) *Stop {
	group, line, there := 0, 0, false
	if r.body != nil {
		registers := r.body.live()
		next := registers.Next()
		group, there = registers.ID(), b.passesInstruction(next)
		if there && !next.Implied {
			line = next.Line
		}
	}
	if h := r.header.Source; r.Steps() == 0 && b.passesHeader(h) {
		line, there = cmp.Or(line, r.header.Place().Line), true
	}
	if !there || b.Group != AnyGroup && b.Group != group {
		return nil
	}
	return &Stop{Breakpoint: b.given, Run: r, Group: group, Line: line}
}
