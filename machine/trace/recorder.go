package trace

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// DefaultLimit is the Limit of a [Recorder] that leaves it 0.
const DefaultLimit = 256 << 20

// ErrLimit is wrapped by the errors that come of a recorder's Limit.
var ErrLimit = errors.New("the trace is past its limit")

// Recorder is a [machine.Observer] that keeps a [Record] of each block. The
// zero Recorder is ready. It is for one goroutine at a time.
type Recorder struct {
	// Limit bounds the bytes of all the records' events: past it the block is
	// aborted. Their values may take as much again. Those are far larger, and
	// statistics and last writers do without them, so past the limit they are
	// just no longer kept.
	Limit int

	records                map[*machine.Run]*Record
	eventBytes, valueBytes int
	event                  Event
	buffer                 []byte
}

// Record is what one block has done so far.
type Record struct {
	run            *machine.Run
	events, values spool
	instructions   []*isa.Instruction // in the order in which they first ran
	numbers        map[*isa.Instruction]int
	index          storeIndex
	stats          Stats // of the first stats.Instructions events
}

// Of returns the record of a run, or nil if the recorder has not seen it.
func (c *Recorder) Of(r *machine.Run) *Record { return c.records[r] }

// Begin starts a record.
func (c *Recorder) Begin(r *machine.Run) error {
	if c.records == nil {
		c.records = map[*machine.Run]*Record{}
	}
	c.records[r] = &Record{run: r, numbers: map[*isa.Instruction]int{}}
	return nil
}

// Instruction keeps an event. The one that passes the limit has taken effect,
// so it is kept too.
func (c *Recorder) Instruction(r *machine.Run, ev *machine.Event) error {
	if !r.Block().Kind.HasBody() {
		return nil
	}
	rec, limit := c.records[r], cmp.Or(c.Limit, DefaultLimit)
	if rec.values.len == rec.events.len && c.valueBytes < limit {
		if c.buffer = c.buffer[:0]; len(ev.Values) > 0 {
			c.buffer = packLanes(c.buffer, vector.LaneMask(len(ev.Values)), ev.Values)
		}
		c.valueBytes += rec.values.add(c.buffer)
	}
	c.event.set(r, ev)
	c.buffer = c.event.pack(c.buffer[:0], rec.number(ev.Instruction))
	if c.eventBytes += rec.events.add(c.buffer); c.eventBytes > limit {
		return fmt.Errorf("%w of %s after %d instructions of this block: trace a smaller block, or stream the trace to a file", ErrLimit, sizeText(limit), rec.Len())
	}
	return nil
}

func sizeText(bytes int) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// Rewind drops the events that were undone.
func (c *Recorder) Rewind(r *machine.Run) error {
	rec := c.records[r]
	c.eventBytes -= rec.events.truncate(int(r.Steps()))
	c.valueBytes -= rec.values.truncate(int(r.Steps()))
	rec.stats, rec.index = Stats{}, storeIndex{}
	return nil
}

// End does nothing: the run itself says how it ended.
func (*Recorder) End(*machine.Run) error { return nil }

func (r *Record) number(in *isa.Instruction) int {
	n, ok := r.numbers[in]
	if !ok {
		n = len(r.instructions)
		r.numbers[in], r.instructions = n, append(r.instructions, in)
	}
	return n
}

// Snapshot returns the events so far, which stay as they are however the run
// moves. It copies none of them.
func (r *Record) Snapshot() *Record {
	return &Record{run: r.run, events: r.events, values: r.values, instructions: r.instructions}
}

// Len returns the number of events: one for each instruction that took effect.
func (r *Record) Len() int { return r.events.len }

// Event returns event i, which must exist.
func (r *Record) Event(i int) *Event {
	e := new(Event)
	e.unpack(r.events.at(i), r.instructions)
	return e
}

// All yields the events in order. Each is valid only until the next.
func (r *Record) All() iter.Seq[*Event] { return r.from(0) }

func (r *Record) from(first int) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		var e Event
		for i := first; i < r.Len(); i++ {
			if e.unpack(r.events.at(i), r.instructions); !yield(&e) {
				return
			}
		}
	}
}

// Values returns the [machine.Event.Values] of event i, which must exist.
func (r *Record) Values(i int) ([]uint64, error) {
	if i >= r.values.len {
		return nil, fmt.Errorf("%w for values, so only the first %d events have theirs: pause the block and break there, or stream the trace to a file", ErrLimit, r.values.len)
	}
	b := packed(r.values.at(i))
	if len(b) == 0 {
		return nil, nil
	}
	var list memory.Access
	b.lanes(&list)
	values := make([]uint64, 0, isa.Lanes)
	for lane := range memory.Lanes(list.Mask) {
		values = append(values, list.Address(lane))
	}
	return values, nil
}
