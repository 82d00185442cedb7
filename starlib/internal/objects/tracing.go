package objects

import (
	"bufio"
	"errors"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	page "example.com/lxsh/starlib/report"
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

func reportMember[T any](write func(T, *bind.Call) (starlark.Value, error)) bind.Member[T] {
	return bind.Member[T]{Call: write, Doc: bind.Doc{
		Name: "report", Params: "(path)",
		Text: "Writes one web page about the block: its listing, tiles, masks, bridge transfers and fault. The block's history needs `trace=True`.",
	}}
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

func (e exception) report(c *bind.Call) (starlark.Value, error) {
	if e.core.Run.Err() != e.core {
		return nil, c.Errorf("the run has been stepped back since this exception; .run.report shows it as it stands now")
	}
	return e.launch.run(e.core.Run).report(c)
}

func (r Run) report(c *bind.Call) (starlark.Value, error) {
	var name string
	if err := c.Unpack("path", &name); err != nil {
		return nil, err
	}
	path, err := r.m.host.Path(name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	record, _ := r.record() // The page says what it lacks without one.
	if r.traced && r.recorder.Groups != nil {
		record = nil
	}
	subject := page.Subject{Run: r.core(), Record: record, Where: r.source.WrittenAt, ElementSize: elementSize}
	err = safefile.Replace(path, func(w *bufio.Writer) error { return page.Write(w, subject) })
	if err != nil {
		return nil, c.Errorf("%s: %w", name, safefile.Cause(err))
	}
	return starlark.None, nil
}

func elementSize(tag any) int {
	if l, ok := tag.(layout); ok && l.elem != 0 {
		return l.elem.Size()
	}
	return 0
}
