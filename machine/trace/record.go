package trace

import (
	"fmt"
	"iter"
	"sort"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Record is what one block has done so far.
type Record struct {
	run *machine.Run

	// events and values hold an item for each instruction that took effect.
	// Past the recorder's limit, values has fewer.
	events, values spool
	stretches      []stretch
	// An event names its instruction by a place in instructions, which are in
	// the order in which they first ran. numbers gives those places.
	instructions []*isa.Instruction
	numbers      map[*isa.Instruction]int

	// whole is the one event of a block without a body.
	whole *machine.Event

	index storeIndex
	tally tally
}

// stretch is a run of events with no untraced instruction between them.
type stretch struct {
	firstEvent int
	firstStep  uint64
}

// noteStep notes the step of the event that is added next.
func (r *Record) noteStep(step uint64) {
	if len(r.stretches) == 0 || r.stepOf(r.Len()) != step {
		r.stretches = append(r.stretches, stretch{r.Len(), step})
	}
}

// stepOf returns how many instructions the block had run before event i.
func (r *Record) stepOf(i int) uint64 {
	after := sort.Search(len(r.stretches), func(k int) bool { return r.stretches[k].firstEvent > i })
	s := r.stretches[after-1]
	return s.firstStep + uint64(i-s.firstEvent)
}

func (r *Record) number(in *isa.Instruction) int {
	n, ok := r.numbers[in]
	if ok {
		return n
	}
	if r.numbers == nil {
		r.numbers = map[*isa.Instruction]int{}
	}
	r.numbers[in] = len(r.instructions)
	r.instructions = append(r.instructions, in)
	return r.numbers[in]
}

// Run returns the block that the record is of.
func (r *Record) Run() *machine.Run { return r.run }

// Snapshot returns the events so far, which stay as they are however the run
// moves. It copies none of them.
func (r *Record) Snapshot() *Record {
	return &Record{run: r.run, events: r.events, values: r.values, stretches: r.stretches, instructions: r.instructions, whole: r.whole, tally: r.tally}
}

// Whole returns the one event of a block without a body, or nil if the block has
// a body or has not run. It is not among those that [Record.Len] counts.
func (r *Record) Whole() *machine.Event { return r.whole }

// Len returns the number of events: one for each instruction that took effect
// in a traced group.
func (r *Record) Len() int { return r.events.len }

// Event returns event i, or nil if there is none.
func (r *Record) Event(i int) *Event {
	if i < 0 || i >= r.Len() {
		return nil
	}
	e := new(Event)
	r.read(i, e)
	return e
}

func (r *Record) read(i int, e *Event) {
	e.unpack(r.events.at(i), r.instructions)
	e.Step = r.stepOf(i)
}

// All yields the events in order. Each is valid only until the next.
func (r *Record) All() iter.Seq[*Event] { return r.from(0) }

func (r *Record) from(first int) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		var e Event
		for i := first; i < r.Len(); i++ {
			r.read(i, &e)
			if !yield(&e) {
				return
			}
		}
	}
}

// Values returns the [machine.Event.Values] of event i.
func (r *Record) Values(i int) ([]uint64, error) {
	if i < 0 || i >= r.Len() {
		return nil, fmt.Errorf("the record has no event %d", i)
	}
	if i >= r.values.len {
		return nil, fmt.Errorf("%w for values, so only the first %d events have theirs: trace only this group, as with trace=[%d], or stream the trace to a file",
			ErrLimit, r.values.len, r.Event(i).Group)
	}
	b := packed(r.values.at(i))
	if len(b) == 0 {
		return nil, nil
	}
	var list memory.Access
	b.lanes(&list)
	values := make([]uint64, 0, isa.Lanes)
	for lane := range lanemask.Lanes(list.Mask) {
		values = append(values, list.Address(lane))
	}
	return values, nil
}

// Stats measures the block as far as it has come, in all its groups. It is valid
// only if the recorder's Groups is nil or its Count is set. The namer may be nil.
func (r *Record) Stats(name RowNamer) (s Stats) {
	r.tally.addTo(&s, name, r.run)
	return s
}
