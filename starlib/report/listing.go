package report

import (
	"strings"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/trace"
)

// maxLines bounds a listing. Past it, only the marked lines are shown.
const maxLines = 5000

type listing struct {
	Rows    []row
	Omitted int
}

// row is a line of the body, with its labels and comments.
type row struct {
	Line int
	Text string
	trace.Count
	Heat  float64 // its count, as a share of the largest
	Never bool    // it holds an instruction that did not run
	Marks []party
}

func viewListing(r *machine.Run, record *trace.Record, f *faultView) (l listing) {
	body := r.Block().Entry.Body
	if body == nil {
		return l
	}
	counts, most := map[int]trace.Count{}, 1
	if record != nil {
		for i := range body.Instructions {
			counts[body.Instructions[i].Line] = trace.Count{}
		}
		for e := range record.All() {
			if e.Instruction.Implied { // That bstop only borrows its line.
				continue
			}
			c := counts[e.Instruction.Line]
			c.Instructions++
			c.LaneOps += e.Active()
			if e.PerLane {
				c.PerLane++
			}
			counts[e.Instruction.Line], most = c, max(most, c.Instructions)
		}
	}
	source := strings.Split(body.Program.Source, "\n")
	first, last := max(body.Instructions[0].Line, 1), min(body.Instructions[len(body.Instructions)-1].Line, len(source))
	for line := first; line <= last; line++ {
		count, holds := counts[line]
		row := row{Line: line, Text: source[line-1], Count: count, Heat: float64(count.Instructions) / float64(most), Marks: marksAt(r, f, line)}
		row.Never = holds && count.Instructions == 0 && row.Marks == nil
		if len(l.Rows) < maxLines || row.Marks != nil {
			l.Rows = append(l.Rows, row)
		} else {
			l.Omitted++
		}
	}
	dedent(l.Rows)
	return l
}

func marksAt(r *machine.Run, f *faultView, line int) (marks []party) {
	if g := r.Current(); !r.Done() && g != nil && g.Next().Line == line {
		return []party{{Class: "next", Role: "next"}}
	}
	if f == nil {
		return nil
	}
	for _, p := range f.Parties {
		if p.Line == line {
			marks = append(marks, p)
		}
	}
	return marks
}

// dedent drops the margin that a script's own indentation gave the text. Line 1
// follows the opening quotes, and so has none.
func dedent(rows []row) {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	margin := -1
	for _, r := range rows {
		if n := indent(r.Text); n < len(r.Text) && (r.Line > 1 || n > 0) && (margin < 0 || n < margin) {
			margin = n
		}
	}
	for i, r := range rows {
		rows[i].Text = r.Text[min(max(margin, 0), indent(r.Text)):]
	}
}
