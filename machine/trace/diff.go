package trace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// maxWaiting bounds the memory of the lines that wait for their like in the
// other trace, as they do when the groups ran in another order.
const maxWaiting = 1 << 30

// Source is a trace to read, and its name for messages. Only one that is also
// an [io.Seeker] may hold steps that were undone.
type Source struct {
	Name string
	io.Reader
}

// Comparison is what [Diff] found.
type Comparison struct {
	First *Difference // nil if the traces are the same

	Blocks, Steps int // that were found to be the same
	Remarks       int // how many of the same lines differ in line, text or message
}

// Diff finds the first place where two traces part: the lowest block, in it the
// lowest group, and in that the first step, however either was interleaved.
//
// It is an error if a trace breaks the format. So it is if one is cut short,
// unless they part in what there is.
func Diff(ctx context.Context, a, b Source) (Comparison, error) {
	return diff(ctx, a, b, maxWaiting)
}

func diff(ctx context.Context, a, b Source, limit int) (Comparison, error) {
	d := differ{limit: limit}
	for i, src := range []Source{a, b} {
		if src.Reader == nil {
			return Comparison{}, fmt.Errorf("the trace %q has no reader", src.Name)
		}
		r, err := newReader(ctx, src, d.parse)
		if err != nil {
			return Comparison{}, err
		}
		d.sides[i] = side{reader: r, waiting: map[position]numberedLine{}}
	}
	for s := d.behind(); s != nil; s = d.behind() {
		if err := cmp.Or(context.Cause(ctx), d.advance(s)); err != nil {
			return Comparison{}, err
		}
	}
	d.settle()
	for _, s := range d.sides {
		if d.First == nil && s.stopped != io.EOF {
			return Comparison{}, fmt.Errorf("%w; the traces agree on %d steps before that", s.stopped, d.Steps)
		}
	}
	return d.Comparison, nil
}

// position orders the lines of a trace, whatever their order in the file.
type position struct{ block, group, step int }

// The groups in the positions of a block's first and last lines.
const (
	headerGroup = -1
	endGroup    = math.MaxInt
)

func positionOf(e *entry) position {
	switch block := e.count("block"); e.kind {
	case "block":
		return position{block, headerGroup, 0}
	case "end":
		return position{block, endGroup, 0}
	default:
		return position{block, e.count("group"), e.count("step")}
	}
}

func (p position) before(q position) bool {
	return cmp.Or(cmp.Compare(p.block, q.block), cmp.Compare(p.group, q.group), cmp.Compare(p.step, q.step)) < 0
}

type numberedLine struct {
	text   []byte
	number int
}

// size is the memory that the line takes while it waits. For a short one, its
// share of a half-full map is as much as its text.
func (l numberedLine) size() int { return len(l.text) + 128 }

// side is one of the two traces.
type side struct {
	*reader
	// read counts the entries so far.
	read int
	// waiting holds the lines that the other trace has not come to yet.
	waiting map[position]numberedLine

	// These tell of the latest block that did not commit, since its ending is
	// why the trace may lack a step.
	earlyBlock int
	earlyEnd   string
}

func (s *side) noteEnd(block int, e *entry) {
	if status := e.get("status").text; !strings.EqualFold(status, "committed") {
		s.earlyBlock, s.earlyEnd = block, strings.TrimSuffix(printable(status)+": "+e.context(), ": ")
	}
}

type differ struct {
	Comparison
	// at is the position of First.
	at    position
	sides [2]side
	// waiting is the size in bytes of both sides' waiting lines, which limit bounds.
	waiting, limit int

	// These keep the last line that was parsed, because two traces that agree
	// mostly give the same line one after the other.
	lastText  []byte
	lastEntry *entry
}

func (d *differ) parse(text []byte) (*entry, error) {
	if d.lastEntry != nil && bytes.Equal(text, d.lastText) {
		return d.lastEntry, nil
	}
	e, err := parseEntry(text)
	d.lastText, d.lastEntry = append(d.lastText[:0], text...), e
	return e, err
}

// behind returns the side to read next, or nil once nothing that is left could
// come before the first difference.
func (d *differ) behind() (next *side) {
	for i := range d.sides {
		s := &d.sides[i]
		// A pipe is read to its end, as only that shows that it undoes nothing.
		wanted := d.First == nil || s.settled() <= d.at.block || s.backs == nil
		if wanted && s.stopped == nil && (next == nil || s.read < next.read) {
			next = s
		}
	}
	return next
}

func (d *differ) other(s *side) *side {
	if s == &d.sides[0] {
		return &d.sides[1]
	}
	return &d.sides[0]
}

func (d *differ) matters(at position) bool { return d.First == nil || at.before(d.at) }

// advance reads an entry, and compares it or leaves it waiting.
func (d *differ) advance(s *side) error {
	e, err := s.next()
	if e == nil || err != nil {
		return err
	}
	s.read++
	at, other := positionOf(e), d.other(s)
	if at.group == endGroup {
		s.noteEnd(at.block, e)
	}
	if !d.matters(at) {
		return nil
	}
	if first, twice := s.waiting[at]; twice {
		return s.errorf("line %d has this step already", first.number)
	}
	line := numberedLine{s.lines.Bytes(), s.lines.number}
	switch like, ok := other.waiting[at]; {
	case ok:
		delete(other.waiting, at)
		d.waiting -= like.size()
		d.compare(at, s, e, line.number, like)
	case other.stopped != nil || other.settled() > at.block:
		d.unmatched(at, s, line)
	default:
		s.waiting[at] = numberedLine{slices.Clone(line.text), line.number}
		d.waiting += line.size()
		if d.waiting > d.limit {
			return s.errorf("the lines that wait for their like in the other trace take more than the limit of %s: write the groups of both in a similar order", sizeText(d.limit))
		}
	}
	return nil
}

func (d *differ) compare(at position, s *side, e *entry, number int, like numberedLine) {
	other, _ := d.parse(like.text) // as it did when it was read
	a, b, lines := e, other, [2]int{number, like.number}
	if s != &d.sides[0] {
		a, b, lines = other, e, [2]int{like.number, number}
	}
	difference, remarks := compareEntries(a, b)
	if difference != nil {
		d.found(at, difference, lines)
		return
	}
	if remarks {
		d.Remarks++
	}
	switch e.kind {
	case "step":
		d.Steps++
	case "end":
		d.Blocks++
	}
}

// unmatched notes a line that the other trace lacks, unless that one was cut
// short before it could have had it.
func (d *differ) unmatched(at position, s *side, line numberedLine) {
	if !d.matters(at) || d.other(s).settled() <= at.block {
		return
	}
	e, _ := d.parse(line.text) // as it did when it was read
	i, lines := 0, [2]int{line.number, 0}
	if s != &d.sides[0] {
		i, lines = 1, [2]int{0, line.number}
	}
	d.found(at, onlyIn(i, e), lines)
	if other := d.other(s); other.earlyBlock == at.block {
		d.First.Sides[1-i].Context = other.earlyEnd
	}
}

func (d *differ) settle() {
	for i := range d.sides {
		for at, line := range d.sides[i].waiting {
			d.unmatched(at, &d.sides[i], line)
		}
	}
}

func (d *differ) found(at position, difference *Difference, lines [2]int) {
	for i := range difference.Sides {
		difference.Sides[i].Name, difference.Sides[i].Line = d.sides[i].name, lines[i]
	}
	d.First, d.at = difference, at
}
