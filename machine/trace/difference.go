package trace

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/lxsh/machine/fault"
)

// Difference is a place where two traces part.
type Difference struct {
	Type              string // of the lines: "block", "step" or "end"
	Block             int
	Group, Step, Lane int    // fault.None where they do not apply
	Field             string // "" if only one trace has the line
	Sides             [2]Side
}

// Side is what one trace has where two part.
type Side struct {
	Name    string
	Line    int    // in the trace; 0 if it lacks the line
	Value   string // of the field, in that lane
	Context string // the instruction or exception, in words
}

func differenceAt(e *entry) *Difference {
	d := &Difference{Type: e.kind, Block: e.count("block"), Group: fault.None, Step: fault.None, Lane: fault.None}
	if e.kind == "step" {
		d.Group, d.Step = e.count("group"), e.count("step")
	}
	return d
}

// onlyIn returns the difference of a line that only one side has.
func onlyIn(side int, e *entry) *Difference {
	d := differenceAt(e)
	d.Sides[side] = Side{Value: "has this " + e.kind, Context: e.context()}
	d.Sides[1-side].Value = "has no such " + e.kind
	return d
}

// compareEntries returns the first difference of two lines at one position, and
// whether their remarks differ.
func compareEntries(a, b *entry) (d *Difference, remarks bool) {
	for i, f := range fields[a.kind] {
		x, y := a.values[i], b.values[i]
		item, unequal := firstUnequal(x, y)
		if !unequal || f.role == remark {
			remarks = remarks || unequal
			continue
		}
		d = differenceAt(a)
		d.Field = f.name
		d.Sides = [2]Side{{Value: f.item(x, item), Context: a.context()}, {Value: f.item(y, item), Context: b.context()}}
		switch {
		case f.shape == lanes && (x.list || y.list):
			d.Lane = item
		case x.list || y.list:
			d.Field = fmt.Sprintf("%s[%d]", f.name, item)
		case x.present && y.present && a.isMask(f):
			d.Lane = bits.TrailingZeros64(x.items[0] ^ y.items[0])
		}
		return d, false
	}
	return nil, remarks
}

// isMask reports whether a field has a bit for each lane.
func (e *entry) isMask(f field) bool {
	return f.name == "p" || f.name == "values" && strings.HasPrefix(strings.ToLower(e.get("dest").text), "p.")
}

// context says in words what a line is about.
func (e *entry) context() string {
	var about string
	switch text := e.get("text").text; {
	case e.kind == "end" && e.get("rule").present:
		about = fmt.Sprintf("[%s] %s", e.get("rule").text, e.get("message").text)
	case text == "" && e.kind == "step":
		about = e.get("op").text
	default:
		about = text
	}
	if line := e.get("line"); line.present {
		about = fmt.Sprintf("line %d: %s", line.items[0], about)
	}
	return printable(about)
}

// printable keeps a trace's text from driving the terminal.
func printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}

// String names the place on one line, and gives one more to each trace.
func (d *Difference) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "the traces part at block %d", d.Block)
	switch {
	case d.Type == "step":
		fmt.Fprintf(&b, ", group %d, step %d", d.Group, d.Step)
	case d.Type == "end":
		b.WriteString(", at its end")
	case d.Field != "":
		b.WriteString(", at its header")
	}
	if d.Lane != fault.None {
		fmt.Fprintf(&b, ", lane %d", d.Lane)
	}
	if d.Field != "" {
		fmt.Fprintf(&b, ", field %s", d.Field)
	}
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, s := range d.Sides {
		place := s.Name
		if s.Line != 0 {
			place += ":" + strconv.Itoa(s.Line)
		}
		fmt.Fprint(w, strings.TrimRight(fmt.Sprintf("\n  %s\t%s\t%s", place, s.Value, s.Context), "\t"))
	}
	w.Flush()
	return b.String()
}
