package objects

import (
	"bufio"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	page "example.com/lxsh/starlib/report"
)

// traceIf gives a launch that has not started a recorder, if one is wanted.
func (l *launch) traceIf(wanted bool) *launch {
	if wanted {
		l.recorder = new(trace.Recorder)
		l.observers = append(l.observers, l.recorder)
	}
	return l
}

func traceMembers() []bind.Member[Run] {
	return []bind.Member[Run]{
		fallible("trace", "The block's events so far, one for each instruction. It needs `trace=True`.", Run.events),
		{Call: Run.writer, Doc: bind.Doc{
			Name: "writer", Params: "(array, index)",
			Text: "Returns the site that last wrote any byte of an element of an output tile or a region, or None if the block wrote none. It needs `trace=True`.",
			Example: `r = m.vpar("v.swi lc0.uh, [to, lc0<<2, 0]", lb=130, outputs=[u32[130]], trace=True)
who = r.writer(r.out, 70)
assert.eq((who.group, who.lane, who.line), (1, 6, 1))`,
		}},
		fallible("stats", "The block's statistics so far. They need `trace=True`.", Run.stats),
		reportMember(Run.report),
	}
}

func reportMember[T any](write func(T, *bind.Call) (starlark.Value, error)) bind.Member[T] {
	return bind.Member[T]{Call: write, Doc: bind.Doc{
		Name: "report", Params: "(path)",
		Text: "Writes one web page about the block: its listing, tiles, masks, bridge transfers and fault. The block's history needs `trace=True`.",
	}}
}

func (r Run) record() (*trace.Record, error) {
	if r.recorder == nil {
		return nil, errors.New("the block was not traced: run it with trace=True")
	}
	return r.recorder.Of(r.core()), nil
}

func (r Run) writer(c *bind.Call) (starlark.Value, error) {
	var a arrays.Arg
	var index starlark.Int
	if err := c.Unpack("array", &a, "index", &index); err != nil {
		return nil, err
	}
	who, err := r.lastWriter(a.Array, index)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return who, nil
}

func (r Run) lastWriter(a *arrays.Array, index starlark.Int) (starlark.Value, error) {
	record, err := r.record()
	if err != nil {
		return nil, err
	}
	if kind := r.core().Block().Kind; kind.MovesTiles() {
		return nil, fmt.Errorf("a %s has no groups, lanes or instructions", kind)
	}
	if _, _, err := a.Get(index); err != nil {
		return nil, err
	}
	i, _ := starlark.AsInt32(index) // Get has seen that it is in range
	i = (i + a.Len()) % a.Len()
	element, _ := arrays.From(a.Slice(i, i+1, 1))
	spans, err := spansOf(element)
	if err != nil {
		return nil, err
	}
	span := spans[0]
	space, addr, ok := r.core().Locate(span)
	if !ok || span.Tile != nil && !slices.Contains(r.core().Outputs(), span.Tile) {
		return nil, errors.New("the block can write only its machine's memory as it was mapped then, and its own output tiles: ask the run that made this one")
	}
	step, lane, ok := record.LastWriter(space, addr, span.Size)
	if !ok {
		return starlark.None, nil
	}
	e := record.Event(step)
	return site{Site: fault.Site{Group: e.Group, Lane: lane, Place: fault.Place{Line: e.Instruction.Line}, Instruction: e.Instruction.Text}}, nil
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
	record, _ := r.record() // the page says what it lacks without one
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
