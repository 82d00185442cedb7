package objects

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
	"example.com/lxsh/starlib/internal/positions"
)

// lookOptions holds the arguments that say how closely to look at a run. Every
// call that runs assembly takes them last.
type lookOptions struct {
	pause bool
	trace tracedGroups
	stats bool
}

// after returns a call's own parameters followed by these, for Unpack.
func (o *lookOptions) after(pairs ...any) []any {
	return append(pairs, "pause?", &o.pause, "trace?", &o.trace, "stats?", &o.stats)
}

// tracedGroups is the argument trace: a bool, or a list of the ids of groups.
type tracedGroups struct {
	wanted bool
	// ids is nil if every group is traced.
	ids []int
}

func (t *tracedGroups) Unpack(v starlark.Value) error {
	if all, ok := v.(starlark.Bool); ok {
		t.wanted = bool(all)
		return nil
	}
	var items list
	if !isList(v) {
		return fmt.Errorf("got %s, want True, False or a list of groups such as [763]", display.Brief(v))
	}
	if err := items.Unpack(v); err != nil {
		return err
	}
	t.wanted, t.ids = true, make([]int, len(items))
	for i, item := range items {
		if err := (*count)(&t.ids[i]).Unpack(item); err != nil {
			return err
		}
	}
	return nil
}

// checkAgainst refuses a group that a block does not have, whose trace would
// be empty for no reason that the script could see.
func (t *tracedGroups) checkAgainst(b *machine.Block) error {
	groups := b.Groups()
	for _, id := range t.ids {
		if int64(id) >= groups && groups > 0 {
			return fmt.Errorf("trace: there is no group %d: the block has %d", id, groups)
		}
	}
	return nil
}

// looking gives a launch that has not started what the options ask for.
func (l *launch) looking(o lookOptions) *launch {
	// Counting costs little beside a full trace, but more than a trace of a few groups.
	l.traced, l.counted = o.trace.wanted, o.stats || o.trace.wanted && o.trace.ids == nil
	switch {
	case l.traced:
		l.recorder = &trace.Recorder{Groups: o.trace.ids, Count: o.stats}
	case l.counted && !l.isCall:
		l.recorder = &trace.Recorder{Groups: []int{}, Count: true}
	}
	if l.counted && l.isCall {
		l.meter = new(trace.Meter)
	}
	return l
}

// audience returns the observers of the blocks that a call starts.
func (l *launch) audience(c *bind.Call) []machine.Observer {
	m := l.m
	observers := slices.Clip(m.host.Observers)
	if profile := m.host.Cover; profile != nil {
		observers = append(observers, m.covering.of(l.source, func() machine.Observer { return profile.Observer(l.source.CoverOrigin) }))
	}
	if meter := m.host.Stats; meter != nil {
		observers = append(observers, m.metering.of(l.source, func() machine.Observer { return meter.Observer(l.source.Row) }))
	}
	if collector := m.host.Report; collector != nil {
		observers = append(observers, collector.Observer(l.source.Label, l.reportHints()))
	}
	for active := measuringOn(c.Thread); active != nil; active = active.outer {
		observers = append(observers, active.observers.of(l.source, func() machine.Observer { return active.meter.Observer(l.source.Row) }))
	}
	if l.meter != nil {
		observers = append(observers, l.meter.Observer(l.source.Row))
	}
	if l.recorder != nil {
		observers = append(observers, l.recorder)
	}
	return observers
}

// sourceObservers keeps one observer for each program and place of use, since
// finding a program's lines in a script costs far more than a small block does.
type sourceObservers map[positions.Key]machine.Observer

// of returns the observer of a source, and makes it if there is none.
func (cache *sourceObservers) of(source *positions.Source, makeObserver func() machine.Observer) machine.Observer {
	key := source.Key()
	if (*cache)[key] == nil {
		if *cache == nil || len(*cache) == maxCachedPrograms {
			*cache = sourceObservers{}
		}
		(*cache)[key] = makeObserver()
	}
	return (*cache)[key]
}
