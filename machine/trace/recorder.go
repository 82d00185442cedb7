package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
)

// DefaultLimit is the Limit of a [Recorder] that leaves it 0.
const DefaultLimit = 256 << 20

// ErrLimit is wrapped by the errors that come of a recorder's Limit.
var ErrLimit = errors.New("the trace is past its limit")

// These are about what a record keeps for its run, beside the tiles, and for
// one range of bytes of a block without a body.
const (
	runBytes   = 2 << 10
	touchBytes = 32
)

// Recorder is a [machine.Observer] that keeps a [Record] of each block. The
// zero Recorder is ready. It is for one goroutine at a time.
type Recorder struct {
	// Limit bounds the bytes of all the records' events: past it the block is
	// aborted. Their values may take as much again. Those are far larger, and
	// last writers do without them, so past the limit they are just no longer
	// kept.
	Limit int
	// Groups, unless it is nil, lists the only groups whose events are kept. The
	// others run at full speed. A scalar block, and a block without a body,
	// count as group 0.
	Groups []int
	// Count makes the records have statistics even though Groups is not nil.
	// With an empty list of Groups they then have nothing else.
	Count bool

	records map[*machine.Run]*Record
	ordered []*Record

	eventBytes, valueBytes int
	// event and buffer are storage that each step uses again.
	event  Event
	buffer []byte
}

// Of returns the record of a run, or nil if the recorder has not seen it. Of a
// call with a list of Groups, it keeps only the blocks that have events, and the last.
func (c *Recorder) Of(r *machine.Run) *Record { return c.records[r] }

// Records returns the record of each block, in the order in which they started.
func (c *Recorder) Records() []*Record { return slices.Clone(c.ordered) }

func (c *Recorder) counts() bool { return c.Groups == nil || c.Count }

// Wants implements [machine.Selective].
func (c *Recorder) Wants(r *machine.Run) machine.Interest {
	interest := machine.Interest{Events: true, Groups: c.Groups}
	if c.counts() {
		forStats := wantedForStats(r)
		interest.Count = forStats.Count
		if forStats.Events {
			interest.Groups = nil
		}
	}
	return interest
}

// Begin starts a record.
func (c *Recorder) Begin(r *machine.Run) error {
	if c.records == nil {
		c.records = map[*machine.Run]*Record{}
	}
	c.dropUntraced()
	c.records[r] = &Record{run: r}
	c.ordered = append(c.ordered, c.records[r])
	c.records[r].tally.begin(r)

	if !inCall(r) {
		return nil
	}
	return c.charge(heldBytes(r), c.records[r])
}

func inCall(r *machine.Run) bool { return r.Program() != nil && r.Program().IsCall() }

// heldBytes returns the size of a run and its tiles. A call would let go of them,
// so there they count as the trace's.
func heldBytes(r *machine.Run) int {
	size := runBytes
	for _, t := range r.Outputs() {
		size += t.Size()
	}
	return size
}

// dropUntraced forgets the last block if it was one of a call and had none of the
// chosen groups, so that tracing a few groups costs no memory for the other blocks.
func (c *Recorder) dropUntraced() {
	if c.Groups == nil || len(c.ordered) == 0 {
		return
	}
	last := c.ordered[len(c.ordered)-1]
	if !inCall(last.run) || !last.run.Done() || last.Len() > 0 || last.whole != nil {
		return
	}
	c.eventBytes -= heldBytes(last.run)
	delete(c.records, last.run)
	c.ordered = c.ordered[:len(c.ordered)-1]
}

func (c *Recorder) limit() int { return cmp.Or(c.Limit, DefaultLimit) }

// charge counts bytes against the limit.
func (c *Recorder) charge(bytes int, current *Record) error {
	c.eventBytes += bytes
	switch {
	case c.eventBytes <= c.limit():
		return nil
	case len(c.ordered) > 1:
		return fmt.Errorf("%w of %s after %d blocks: trace a smaller program, or stream the trace to a file", ErrLimit, sizeText(c.limit()), len(c.ordered))
	}
	return fmt.Errorf("%w of %s after %d instructions of this block: trace only some groups, as with trace=[0], or stream the trace to a file",
		ErrLimit, sizeText(c.limit()), current.Len())
}

// Instruction keeps an event. The one that passes the limit has taken effect,
// so it is kept too.
func (c *Recorder) Instruction(r *machine.Run, ev *machine.Event) error {
	rec := c.records[r]
	if ev.Whole {
		return c.keepWhole(rec, ev)
	}
	if rec.values.len == rec.events.len && c.valueBytes < c.limit() {
		c.buffer = c.buffer[:0]
		if len(ev.Values) > 0 {
			everyLane := ^uint64(0) >> (isa.Lanes - len(ev.Values))
			c.buffer = packLanes(c.buffer, everyLane, ev.Values)
		}
		c.valueBytes += rec.values.add(c.buffer)
	}
	rec.noteStep(ev.Step)
	c.event.set(r, ev)
	c.buffer = c.event.pack(c.buffer[:0], rec.number(ev.Instruction))
	return c.charge(rec.events.add(c.buffer), rec)
}

func (c *Recorder) keepWhole(rec *Record, ev *machine.Event) error {
	rec.tally.addWhole(rec.run, ev)
	if c.Groups != nil && !slices.Contains(c.Groups, 0) { // The event came only to be counted.
		return nil
	}
	whole := *ev
	whole.Values, whole.Reads, whole.Writes = nil, slices.Clone(ev.Reads), slices.Clone(ev.Writes)
	rec.whole = &whole
	return c.charge(touchBytes*(len(ev.Reads)+len(ev.Writes)), rec)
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
	kept := sort.Search(rec.Len(), func(i int) bool { return rec.stepOf(i) >= r.Steps() })
	c.eventBytes -= rec.events.truncate(kept)
	c.valueBytes -= rec.values.truncate(kept)
	// A snapshot may share the stretches, so they are copied and not cut in place.
	rec.stretches = slices.DeleteFunc(slices.Clone(rec.stretches), func(s stretch) bool { return s.firstEvent >= kept })
	rec.index = storeIndex{}
	return nil
}

// End does nothing: the run itself says how it ended.
func (*Recorder) End(*machine.Run) error { return nil }
