package why

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// An answer may have a million steps, but only as many lines as the body has.
// The tree shows each line once, by one of its steps, and so folds both loops
// and lanes. The step is chosen in this order:
//
//  1. one on the trail of a NaN or an infinity, the oldest if a loop carries it;
//  2. one that the step shown above it really read;
//  3. any, for a line that only other rounds or lanes read, such as the start
//     value of a loop.
//
// Only the making of a NaN may show a line again.
//
// Steps that only carry a value, or make a constant, are left out. Their values
// still show as the operands of the steps that read them.

// maxRows is the most steps that a tree shows. Those that were chosen first stay.
const maxRows = 80

// branch is a step in the tree.
type branch struct {
	node
	children []*branch
	// indirect says that the parent's own step did not read this one.
	indirect bool
	steers   bool
	// serial counts the branches that were made before it.
	serial int
}

type tree struct {
	*Answer
	top branch
	// shown holds the branch of each line. A line that is left out has the
	// branch of the nearest step that is not.
	shown map[*line]*branch
	// notes marks the steps at which a NaN, an infinity or the winner of a maximum first appears.
	notes    map[node]string
	branches int
}

// Tree returns the answer as text: the value, and under each step those that it
// was computed from. Name words the place of an instruction, and may be nil.
func (a *Answer) Tree(name fault.Namer) string {
	if name == nil {
		name = fault.Place.Name
	}
	if a.steps == 0 {
		return "no instruction of this block wrote " + a.subject()
	}
	t := &tree{Answer: a, shown: map[*line]*branch{}, notes: map[node]string{}}
	t.top.node = noNode
	t.plantTrail()
	for _, root := range a.roots {
		t.add(&t.top, input{node: root}, false)
	}
	t.grow(&t.top)
	for _, l := range a.usedLines {
		if t.shown[l.line] == nil && l.reader != nil {
			t.grow(t.add(t.shown[l.reader], input{node: l.example}, true))
		}
	}
	return t.text(name)
}

func (a *Answer) subject() string {
	if a.register.File != isa.NoFile {
		return a.register.String()
	}
	return a.Name(machine.Touch{Space: a.element.space, Address: a.element.addr, Size: a.element.size})
}

// plantTrail adds the trail of a NaN or an infinity, without the rounds of loops
// that only pass it on.
func (t *tree) plantTrail() {
	trail := t.oddTrail()
	// One line may first pass on an infinity and then make a NaN of it.
	type passage struct {
		line *line
		kind oddity
	}
	passageOf := func(n node) passage { return passage{t.records[n.record].line, t.oddity(n)} }
	oldest := map[passage]int{}
	for i, n := range trail {
		oldest[passageOf(n)] = i
	}
	// The origin is the step that made a NaN of an infinity, and followed that infinity.
	var origin *branch
	var followed node
	parent := &t.top
	for i := 0; i < len(trail); i++ {
		i = oldest[passageOf(trail[i])]
		n, kind := trail[i], t.oddity(trail[i])
		if i+1 == len(trail) || t.oddity(trail[i+1]) != kind {
			t.notes[n] = "<- the " + kind.String() + " starts here"
		}
		if t.notes[n] != "" || !t.hidden(n) {
			parent = t.attach(parent, input{node: n}, false)
		}
		if t.notes[n] != "" && i+1 < len(trail) {
			origin, followed = parent, trail[i+1]
		}
	}
	if origin != nil {
		t.addOtherCause(origin, followed)
	}
}

// addOtherCause shows the second infinity of which a NaN was made, as in inf -
// inf, even if its line is shown already.
func (t *tree) addOtherCause(origin *branch, followed node) {
	for _, in := range t.appendInputs(nil, origin.node) {
		if in.node != followed && t.oddity(in.node) == infinite && !t.hidden(in.node) {
			t.attach(origin, in, false)
			return
		}
	}
}

// hidden reports whether the tree leaves a step out.
func (t *tree) hidden(n node) bool {
	r := &t.records[n.record]
	switch {
	case t.masked(n) || slices.Contains(t.roots, n):
		return false
	case r.constant:
		return true
	case r.in.Op.Size == 0:
		return r.copies()
	}
	// A value that goes to the stack and back was only spilled.
	at := r.location(int(n.lane))
	slot, _, _ := tilespace.Locate(at.addr)
	onStack := at.space == memory.TileSpace && slot == tilespace.StackSlot && t.run.Binding().Stack
	return onStack && r.copies() && len(r.reloadsOf(n.lane)) <= 1
}

func (t *tree) attach(parent *branch, in input, indirect bool) *branch {
	b := &branch{node: in.node, indirect: indirect, steers: in.role == steering, serial: t.branches}
	t.branches++
	parent.children = append(parent.children, b)
	t.shown[t.records[in.record].line] = b
	return b
}

// add puts a step under a parent, unless its line is shown already, and returns
// the parent. For a step that is left out it adds what that was a copy of.
func (t *tree) add(parent *branch, in input, indirect bool) *branch {
	for pending := []input{in}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		next.role = in.role
		r := &t.records[next.record]
		if !t.hidden(next.node) {
			if t.shown[r.line] == nil || t.shown[r.line].lineIn(t) != r.line {
				t.attach(parent, next, indirect)
			}
			continue
		}
		if t.shown[r.line] == nil {
			t.shown[r.line] = parent
		}
		if !r.constant {
			pending = t.appendInputs(pending, next.node)
		}
	}
	return parent
}

func (b *branch) lineIn(t *tree) *line {
	if b.node == noNode {
		return nil
	}
	return t.records[b.record].line
}

// grow adds the inputs of a branch and of all under it. It goes level by level,
// so that a line which several steps read stands as near the top as it can.
func (t *tree) grow(from *branch) {
	for level := []*branch{from}; len(level) > 0; level = level[1:] {
		b := level[0]
		if b.node != noNode {
			t.addWinner(b)
			for _, in := range t.inputsToShow(b.node) {
				t.add(b, in, false)
			}
		}
		level = append(level, b.children...)
	}
}

// addWinner shows, directly under a maximum or a minimum, the step that made the
// value which others of the kind have only passed on. Else a loop would show its
// last round, and unrolled code would fill the tree with the operands that lost.
func (t *tree) addWinner(b *branch) {
	if t.branches >= maxRows { // It would not show, and each search may be long.
		return
	}
	winner, picks := b.node, 0
	for t.picksOne(winner) || picks > 0 && t.hidden(winner) {
		if t.picksOne(winner) {
			picks++
		}
		value := t.step(winner).Value
		inputs := t.appendInputs(nil, winner)
		i := slices.IndexFunc(inputs, func(in input) bool { return in.role != steering && t.step(in.node).Value == value })
		if i < 0 { // The winner is a constant or an argument.
			return
		}
		winner = inputs[i].node
	}
	if picks > 1 && t.shown[t.records[winner.record].line] == nil {
		t.attach(b, input{node: winner}, false)
		t.notes[winner] = "<- the winner starts here"
	}
}

// picksOne reports whether a step is the maximum or the minimum of two operands.
func (t *tree) picksOne(n node) bool {
	op := t.records[n.record].in.Op
	return op.Class == isa.Compute && slices.Contains([]string{"max", "min", "fmax", "fmin"}, op.Operation) && !t.masked(n)
}

// inputsToShow returns a step's inputs. Of a reduction's lanes, one that has
// the very result comes first, as that is the winner of a maximum.
func (t *tree) inputsToShow(n node) []input {
	inputs := t.appendInputs(nil, n)
	if t.records[n.record].in.Op.Class == isa.Reduce {
		result := t.step(n).Value
		if i := slices.IndexFunc(inputs, func(in input) bool { return t.step(in.node).Value == result }); i > 0 {
			inputs[0], inputs[i] = inputs[i], inputs[0]
		}
	}
	return inputs
}

// legends explains the notes that need it, under a tree that has them.
var legends = []struct{ mark, meaning string }{
	{"×", "(×N: one of N steps of that instruction, over lanes and rounds. A note holds until another replaces it.)"},
	{"read elsewhere", "(read elsewhere: by another lane or round of the instruction above, as a loop's start value is.)"},
}

// row is one line of the text.
type row struct{ step, place, notes string }

// appendRows appends the rows of the branches under a parent.
func (t *tree) appendRows(rows []row, parent *branch, indent string, name fault.Namer) []row {
	children := slices.DeleteFunc(slices.Clone(parent.children), func(b *branch) bool { return b.serial >= maxRows })
	for i, b := range children {
		joint, below := "├ ", "│ "
		if parent == &t.top {
			joint, below = "", ""
		} else if i == len(children)-1 {
			joint, below = "└ ", "  "
		}
		place := name(machine.PlaceOf(nil, t.records[b.record].in))
		rows = append(rows, row{indent + joint + t.equation(b.node), place, t.notesOn(b, parent)})
		rows = t.appendRows(rows, b, indent+below, name)
	}
	return rows
}

func (t *tree) text(name fault.Namer) string {
	rows := t.appendRows(nil, &t.top, "", name)
	top := t.step(t.roots[0])
	who := fmt.Sprintf("lane %d of group %d", top.Lane, t.group)
	if top.Lane == fault.None {
		who = fmt.Sprintf("group %d", t.group)
	}
	lines := []string{fmt.Sprintf("%s comes from %s, in %s:", t.subject(), who, plural.Count(t.steps, "step"))}
	lines = append(lines, align(rows)...)
	if t.branches > len(rows) {
		lines = append(lines, fmt.Sprintf("(%s further from the value are left out)", plural.Count(t.branches-len(rows), "instruction")))
	}
	for _, legend := range legends {
		if slices.ContainsFunc(rows, func(r row) bool { return strings.Contains(r.notes, legend.mark) }) {
			lines = append(lines, legend.meaning)
		}
	}
	if slices.ContainsFunc(t.usedLines, func(l *usedLine) bool { return l.in.Op.Class == isa.Atomic }) {
		lines = append(lines, "(an atomic also builds on what other groups left there, which is not followed)")
	}
	if t.fromTrace && !t.run.Kind().Parallel() {
		lines = append(lines, "(from the trace: a later group that was not traced may have written it again)")
	}
	return strings.Join(lines, "\n")
}

func align(rows []row) []string {
	// One long step should not push all the places off the screen.
	const widest = 64
	stepWidth, placeWidth := 0, 0
	for _, r := range rows {
		if width := utf8.RuneCountInString(r.step); width <= widest {
			stepWidth = max(stepWidth, width)
		}
		placeWidth = max(placeWidth, utf8.RuneCountInString(r.place))
	}
	lines := make([]string, len(rows))
	for i, r := range rows {
		lines[i] = strings.TrimRight(fmt.Sprintf("%-*s  %-*s  %s", stepWidth, r.step, placeWidth, r.place, r.notes), " ")
	}
	return lines
}

// standing is where a step stands among the others of its line.
type standing struct{ lane, round, rounds, steps int }

func (t *tree) standingOf(n node) standing {
	s, l := t.step(n), t.records[n.record].line
	used := t.usedLines[slices.IndexFunc(t.usedLines, func(u *usedLine) bool { return u.line == l })]
	return standing{s.Lane, s.Round, int(l.runs), used.steps}
}

// notesOn says what sets a step apart from its parent.
func (t *tree) notesOn(b, parent *branch) string {
	own := t.standingOf(b.node)
	above := standing{lane: t.step(t.roots[0]).Lane, round: 1, rounds: 1, steps: 1}
	if parent != &t.top {
		above = t.standingOf(parent.node)
	}
	var notes []string
	if b.steers {
		notes = append(notes, "steers")
	}
	if b.indirect {
		notes = append(notes, "read elsewhere")
	}
	if own.lane != fault.None && own.lane != above.lane {
		notes = append(notes, fmt.Sprintf("lane %d", own.lane))
	}
	if own.rounds > 1 && (own.round != above.round || own.rounds != above.rounds) {
		notes = append(notes, fmt.Sprintf("round %d of %d", own.round, own.rounds))
	}
	if own.steps != above.steps {
		notes = append(notes, fmt.Sprintf("×%d", own.steps))
	}
	return strings.TrimSpace(strings.Join(notes, ", ") + "  " + t.notes[b.node])
}
