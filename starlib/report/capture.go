package report

import (
	"context"
	"errors"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
)

// maxFollowedSteps bounds the time that goes into one block. Events cost many
// times what plain running does, so after this many only the groups that matter
// most are followed. A block that has been traced has paid for its events already.
const maxFollowedSteps = 2 << 20

// capture gathers the events of one block. To follow a group is to see all its
// events, which fill the maps. The steps of fewer groups are also kept.
type capture struct {
	Subject
	body *isa.Body
	// indices finds an instruction in the body by its address, without a search.
	indices map[uint64]int
	// important holds the groups to follow and to keep whatever the bounds say.
	important map[int]bool

	// groups lists those that were followed, in the order in which they ran.
	groups []followedGroup
	// steps counts the events of them all, and counters those of each instruction.
	steps    uint64
	counters []event.Counter
	// sawWhole says that the one event of a block without a body has come.
	sawWhole bool

	logs   stepLogs
	spaces spaces

	// The events came from the subject's Record, from running the block again, or
	// live, as it ran.
	fromRecord, replayed, live bool
	// justEnded says that memory is still as the block left it.
	justEnded bool
	// lacksValues says that the record was too full to keep the values of some steps.
	lacksValues bool
	// notReplayed is why a block whose events nobody kept could not be run again.
	notReplayed error
	// ggprs holds the GGPRs as a scalar block found them, if they are known.
	ggprs []uint64
}

// followedGroup is the little that is kept of every group that is followed.
type followedGroup struct {
	id, steps            int
	perLane, activeLanes int
}

// step is an instruction that took effect, whether it came from a run or a record.
type step struct {
	*trace.Event
	// index is the instruction's place in the body, and number the step's in its group.
	index, number int
	values        []uint64
}

func newCapture(s Subject) *capture {
	c := &capture{Subject: s, body: s.Run.Entry().Body, important: map[int]bool{}}
	if c.body != nil {
		c.counters = make([]event.Counter, len(c.body.Instructions))
		c.indices = make(map[uint64]int, len(c.body.Instructions))
		for i := range c.body.Instructions {
			c.indices[c.body.Instructions[i].Addr] = i
		}
	}
	for _, id := range s.Hints.Groups {
		c.important[id] = true
	}
	c.noteOutcome()
	c.spaces.bind(s)
	return c
}

// noteOutcome makes important the group in which the block stopped, and the
// other side of a race.
func (c *capture) noteOutcome() {
	if g := c.Run.Current(); g != nil && (c.Run.Status() == machine.Faulted || c.Run.Steps() > 0 && !c.Run.Done()) {
		c.important[g.ID()] = true
	}
	if x := exceptionOf(c.Run); x != nil && x.Other != nil {
		c.important[x.Other.Group] = true
	}
}

// captureOf gathers the events of a block that has run, in the best way that is open.
func captureOf(ctx context.Context, s Subject) (*capture, error) {
	c := newCapture(s)
	recordIsWhole := s.Record != nil && uint64(s.Record.Len()) == s.Run.Steps()
	if !recordIsWhole && s.Run.Steps() > 0 {
		c.notReplayed = s.Run.Replayable()
		if c.notReplayed == nil {
			return c, c.replay(ctx)
		}
	}
	if s.Record != nil {
		return c, c.readRecord(ctx)
	}
	return c, nil
}

func (c *capture) readRecord(ctx context.Context) error {
	c.fromRecord = true
	if whole := c.Record.Whole(); whole != nil {
		c.addWhole(whole)
	}
	for e := range c.Record.All() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s := c.enter(e)
		if c.logs.isRecording() {
			var err error
			s.values, err = c.Record.Values(int(c.steps))
			c.lacksValues = c.lacksValues || err != nil
		}
		c.add(s)
	}
	return nil
}

var errEnough = errors.New("no later group is wanted")

func (c *capture) replay(ctx context.Context) error {
	c.replayed = true
	awaited := len(c.important)
	enough := false
	wanted := func(group int) bool {
		if c.important[group] {
			awaited--
			return true
		}
		// One more event is asked for, since only an event can end the replay.
		enough = !c.hasTime() && awaited == 0
		return c.hasTime() || enough
	}
	var scratch trace.Event
	err := c.Run.ReplayGroups(ctx, wanted, func(ev *machine.Event) error {
		if enough {
			return errEnough
		}
		c.addEvent(ev, &scratch)
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// hasTime reports whether a group that is not important may still be followed.
func (c *capture) hasTime() bool { return c.steps < maxFollowedSteps }

// addEvent adds an instruction's event as a run reports it. The scratch is storage to use.
func (c *capture) addEvent(ev *machine.Event, scratch *trace.Event) {
	e := scratch
	e.Step, e.Group, e.Lanes, e.Instruction, e.P, e.PerLane = ev.Step, ev.Group, ev.Lanes, ev.Instruction, ev.P, ev.PerLane
	e.Reads, e.Writes = len(ev.Reads) > 0, len(ev.Writes) > 0
	touches := ev.Reads
	if e.Writes {
		touches = ev.Writes
	}
	a := &e.Access
	a.Mask, a.Listed = 0, true
	for _, t := range touches {
		lane := max(t.Lane, 0)
		a.Space, a.Size, a.Mask, a.List[lane] = t.Space, t.Size, a.Mask|1<<lane, t.Address
	}
	s := c.enter(e)
	s.values = ev.Values
	c.add(s)
}

// enter starts a new group if the event is its first, and numbers the step.
func (c *capture) enter(e *trace.Event) step {
	if !c.isIn(e.Group) {
		c.groups = append(c.groups, followedGroup{id: e.Group})
		c.spaces.inImportant = c.important[e.Group]
		// Any group may turn out to be the one that faults, unless that is known already.
		c.logs.start(e.Group, c.steps, c.important[e.Group], c.live)
	}
	return step{Event: e, index: c.indices[e.Instruction.Addr], number: c.groups[len(c.groups)-1].steps}
}

// isIn reports whether a group is the one whose events came last.
func (c *capture) isIn(group int) bool {
	return len(c.groups) > 0 && c.groups[len(c.groups)-1].id == group
}

func (c *capture) add(s step) {
	g := &c.groups[len(c.groups)-1]
	c.steps++
	g.steps++
	if s.PerLane {
		c.counters[s.index].AddPerLaneRun(s.P, s.Lanes)
		g.perLane++
		g.activeLanes += s.Active()
	} else {
		c.counters[s.index].Runs++
	}
	c.logs.add(s)

	a := &s.Access
	for lane := range lanemask.Lanes(a.Mask) {
		who := accessor{group: int32(s.Group) + 1, step: uint32(s.number), site: siteOf(s.index, s.Lane(lane))}
		c.spaces.touch(a.Space, a.Address(lane), a.Size, who, s.Reads, s.Writes)
	}
}

func (c *capture) addWhole(ev *machine.Event) {
	c.sawWhole = true
	for _, t := range ev.Reads {
		c.spaces.touch(t.Space, t.Address, t.Size, accessor{group: 1}, true, false)
	}
	for _, t := range ev.Writes {
		c.spaces.touch(t.Space, t.Address, t.Size, accessor{group: 1}, false, true)
	}
}

// isComplete reports whether every access of the block has been seen.
func (c *capture) isComplete() bool {
	if c.body == nil {
		return c.sawWhole || c.Run.Status() != machine.Committed
	}
	return c.steps == c.Run.Steps()
}

// lacksImportant reports whether an important group has run and its steps are not kept.
func (c *capture) lacksImportant() bool {
	for id := range c.important {
		followed := slices.ContainsFunc(c.groups, func(g followedGroup) bool { return g.id == id })
		if !c.logs.has(id) && (followed || !c.isComplete()) {
			return true
		}
	}
	return false
}
