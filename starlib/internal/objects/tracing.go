package objects

import (
	"errors"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
)

func traceMembers() []bind.Member[Run] {
	return []bind.Member[Run]{
		fallible("trace", "The block's events so far, one for each instruction. It needs `trace=True`, or a list of groups such as `trace=[763]`.", Run.events),
		{Call: Run.writer, Doc: bind.Doc{
			Name: "writer", Params: "(array, index)",
			Text: "Returns the site that last wrote any byte of an element of an output tile or a region, or None if the block wrote none. It needs `trace=True`; `why` says more, and needs no trace.",
			Example: `r = m.vpar("v.swi lc0.uh, [to, lc0<<2, 0]", lb=130, outputs=[u32[130]], trace=True)
who = r.writer(r.out, 70)
assert.eq((who.group, who.lane, who.line), (1, 6, 1))`,
		}},
		fallible("stats", "The block's statistics so far. They need `stats=True` or `trace=True`.", Run.stats),
		reportMember(Run.report),
	}
}

var errNotTraced = errors.New("the block was not traced: run it with trace=True, or with a list of groups such as trace=[0]")

func (r Run) record() (*trace.Record, error) {
	if !r.traced {
		return nil, errNotTraced
	}
	return r.recorder.Of(r.core()), nil
}

func (r Run) events() (starlark.Value, error) {
	record, err := r.record()
	if err != nil {
		return nil, err
	}
	if record == nil { // A call keeps no record of a block without events.
		return r.eventsOf(), nil
	}
	return r.eventsOf(record), nil
}

// events keeps its answer for a call that has committed, since a script may ask
// for each of many events in turn.
func (f functionCall) events() (starlark.Value, error) {
	if !f.traced {
		return nil, errNotTraced
	}
	if f.core().Status() != machine.Committed {
		return f.eventsOf(f.recorder.Records()...), nil
	}
	if f.callTrace == nil {
		f.callTrace = f.eventsOf(f.recorder.Records()...)
	}
	return f.callTrace, nil
}
