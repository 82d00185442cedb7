package report

import (
	"context"
	"slices"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
)

// observer tells a collector of blocks.
type observer struct {
	*Collector
	where func(line int) string
	hints Hints
}

// Wants numbers a block, and asks for the events of one that is to have detail.
func (o *observer) Wants(r *machine.Run) machine.Interest {
	listed, detailed := o.choose(r)
	var e *entry
	if listed {
		e = new(entry)
		o.listed, o.open[r] = append(o.listed, e), e
	} else {
		e = &o.recent[o.unlisted%lastBlocks]
		o.unlisted++
	}
	*e = entry{number: o.count, run: r, observer: o, accFrom: -1, detailed: detailed}
	if o.acc.machine == r.Machine() {
		e.accFrom = o.acc.block
	}
	o.latest = e
	o.count++
	o.kinds[r.Kind()]++
	if !listed && isPlain(r.Kind()) {
		e.header = r.Header()
	}
	if !detailed {
		return machine.Interest{Transient: e.header != nil}
	}
	// The recorder counts, and keeps the event of a block without a body.
	e.counter = &trace.Recorder{Groups: []int{0}, Count: true}
	return machine.Interest{Events: true, Count: e.counter.Wants(r).Count}
}

func (o *observer) Begin(r *machine.Run) error {
	e := o.latest
	if !e.detailed {
		return nil
	}
	err := e.counter.Begin(r)
	if r.Kind().HasBody() {
		e.capture = newCapture(e.subject())
		e.capture.live = true
	}
	if r.Kind().Family() == isa.ScalarFamily {
		for reg := range isa.GGPR(isa.GGPRCount) {
			e.capture.ggprs = append(e.capture.ggprs, r.Machine().Reg(reg))
		}
	}
	return err
}

func (o *observer) Instruction(r *machine.Run, ev *machine.Event) error {
	e := o.entryOf(r)
	c := e.capture
	switch {
	case ev.Whole:
		return e.counter.Instruction(r, ev)
	case c == nil:
	case c.hasTime() || c.isIn(ev.Group) || c.important[ev.Group]:
		c.addEvent(ev, &o.scratch)
	default:
		r.Narrow(o, c.Hints.Groups)
	}
	return nil
}

// Rewind gives up the block's capture, which cannot forget events. When the block
// ends it is run again instead.
func (o *observer) Rewind(r *machine.Run) error {
	if e := o.entryOf(r); e != nil {
		e.capture, e.view, o.cramped = nil, nil, nil
		if slices.Contains(o.listed, e) {
			o.open[r] = e
		}
	}
	return nil
}

func (o *observer) End(r *machine.Run) error {
	e := o.entryOf(r)
	if e == nil {
		return nil
	}
	if r.Status() == machine.Committed && r.Kind().Reaches(isa.FillsACC) {
		o.acc = accMaker{r.Machine(), e.number}
	}
	if e.header != nil && r.Status() == machine.Committed {
		e.run, e.steps = nil, r.Steps()
		return nil
	}
	if o.open[r] == nil {
		return nil
	}
	delete(o.open, r)
	return o.seal(context.Background(), e)
}
