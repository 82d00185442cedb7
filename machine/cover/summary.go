package cover

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Summary is a profile in an order that does not depend on the order of running.
type Summary struct {
	Blocks    Split `json:"blocks"` // their kinds
	Mnemonics Split `json:"mnemonics"`
	Types     Split `json:"types"` // of source operands
	Rules     Split `json:"rules"`

	Lines int    `json:"lines"` // of kernels, that hold an instruction or a block without a body
	Never []Line `json:"never_ran"`
	Idle  []Line `json:"no_lane_active"`
}

// Split divides the names of a table, in its order.
type Split struct {
	Reached []string `json:"reached"`
	Missed  []string `json:"missed"`
}

// Line is an instruction of a kernel, or the header of a block without a body.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// AsmLine is its line in the assembly text, if Line is only where that was made or used.
	AsmLine int    `json:"asm_line,omitempty"`
	Text    string `json:"text"`
}

func (l Line) String() string {
	if l.AsmLine != 0 {
		return fmt.Sprintf("%s:%d: line %d of the assembly: %s", l.File, l.Line, l.AsmLine, l.Text)
	}
	return fmt.Sprintf("%s:%d: %s", l.File, l.Line, l.Text)
}

func compareLines(a, b Line) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.AsmLine-b.AsmLine, cmp.Compare(a.Text, b.Text))
}

func split[T any](table []T, name func(T) string, reached func(T) bool) Split {
	s := Split{Reached: []string{}, Missed: []string{}}
	for _, row := range table {
		if reached(row) {
			s.Reached = append(s.Reached, name(row))
		} else {
			s.Missed = append(s.Missed, name(row))
		}
	}
	return s
}

// Summary returns what has been reached so far.
func (p *Profile) Summary() Summary {
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := p.merged()
	s := Summary{
		Blocks:    split(writtenKinds(), isa.BlockKind.String, func(kind isa.BlockKind) bool { return p.kinds[kind] }),
		Mnemonics: split(isa.Ops(), func(op *isa.Op) string { return op.Name }, func(op *isa.Op) bool { return p.ops[op] }),
		Types:     split(isa.AllTypes.List(), isa.Type.String, p.types.Has),
		Rules:     split(fault.Rules(), fault.Rule.String, p.rules.Has),
		Lines:     len(lines), Never: []Line{}, Idle: []Line{},
	}
	for _, line := range slices.SortedFunc(maps.Keys(lines), compareLines) {
		switch lines[line] {
		case never:
			s.Never = append(s.Never, line)
		case idle:
			s.Idle = append(s.Idle, line)
		}
	}
	return s
}

// writtenKinds lists the kinds of block that a program can be written with.
func writtenKinds() []isa.BlockKind {
	return slices.DeleteFunc(isa.BlockKinds(), func(kind isa.BlockKind) bool { return kind == isa.BadBlock })
}

// merged joins what the kernels made from one template have in common.
func (p *Profile) merged() map[Line]reach {
	lines := map[Line]reach{}
	for _, state := range p.lines {
		lines[state.Line] = max(lines[state.Line], state.reach)
	}
	return lines
}

// String lays the summary out for a person.
func (s Summary) String() string {
	var b strings.Builder
	s.Blocks.print(&b, "kinds of block")
	s.Mnemonics.print(&b, "mnemonics")
	s.Types.print(&b, "operand types")
	s.Rules.print(&b, "rules")
	fmt.Fprintf(&b, "kernel lines: %d of %d\n", s.Lines-len(s.Never), s.Lines)
	printLines(&b, "never ran", s.Never)
	printLines(&b, "ran only with no lane active", s.Idle)
	return b.String()
}

const width = 100

// print lists whichever side is shorter.
func (s Split) print(b *strings.Builder, title string) {
	fmt.Fprintf(b, "%s: %d of %d\n", title, len(s.Reached), len(s.Reached)+len(s.Missed))
	lead, names := "  reached: ", s.Reached
	if len(s.Missed) < len(s.Reached) {
		lead, names = "  all but: ", s.Missed
	}
	if len(names) > 0 {
		fmt.Fprintln(b, wrap.Fill(lead, strings.Join(names, " "), width))
	}
}

func printLines(b *strings.Builder, title string, lines []Line) {
	if len(lines) > 0 {
		fmt.Fprintf(b, "  %s:\n", title)
	}
	for _, line := range lines {
		fmt.Fprintf(b, "    %s\n", line)
	}
}
