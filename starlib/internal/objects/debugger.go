package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
	"example.com/lxsh/starlib/internal/positions"
)

// debugger is what a launch knows of its stops beyond what the machine keeps.
type debugger struct {
	// thread is driving the run, and the conditions of breakpoints are called on it.
	thread *starlark.Thread
	// stop says why the last move ended early, or is nil.
	stop *machine.Stop
	// watched describes the elements of each watch that the script set.
	watched map[*machine.Watch]string
}

func debuggerMembers() []bind.Member[Run] {
	return []bind.Member[Run]{
		{Call: Run.step, Doc: bind.Doc{
			Name: "step", Params: "(n=1)",
			Text: "Runs `n` instructions, or to the end, past any breakpoint or watch, and returns the run. Groups step one after another; a block without a body is one step.",
			Example: `r = m.vpar("v.addi lc0.uh, 5, ->vt.w\nbstop", lb=3, pause=True)
assert.eq(r.step().group.reg("vt#1.sw"), [5, 6, 7])`,
		}},
		{Call: Run.cont, Doc: bind.Doc{Name: "cont", Params: "()", Text: "Runs to the end, or to a breakpoint or a watch, and returns the run."}},
		{Call: Run.back, Doc: bind.Doc{
			Name: "back", Params: "(n=1)",
			Text: "Undoes `n` instructions, memory included, and returns the run. It goes no further than the block's start or the script's last change to the machine, and not past a commit. " +
				"A paused run that has faulted is paused again; `back(0)` leaves it before the faulting instruction.",
		}},
		{Call: Run.abort, Doc: bind.Doc{Name: "abort", Params: "()", Text: "Ends the run as a fault would: it commits nothing, and the global stores made so far stay."}},
		{Call: Run.breakAt, Doc: bind.Doc{
			Name: "break_at", Params: "(line=None, group=None, when=None, source=None, symbol=None, address=None)",
			Text: "Makes `cont` stop before each instruction that passes all the filters, and returns the breakpoint. " +
				"`line` counts from 1 in the assembly text, as in the listing; in a program it may be a header's. `when` is called with the group, or with None at a header without a body that the breakpoint names.\n\n" +
				"`source` is a line of the script such as `\"flash.star:24\"`, or a function and offset such as `\"main+0x1c\"`. `symbol` is a label or a function, which for C++ needs no parameters. " +
				"Either may also come first, as in `break_at(\"main\")`.",
			Example: `r = m.vpar("v.addi lc0.uh, 5, ->vt.w\nbstop", lb=130, pause=True)
r.break_at(line=2, when=lambda g: len(g.lanes) < 64)
assert.eq(r.cont().group.id, 2)`,
		}},
		{Call: Run.watch, Doc: bind.Doc{
			Name: "watch", Params: "(elements)",
			Text: "Makes `cont` stop after each store to a region, an output tile or a slice of either, and returns the watch.",
			Example: `r = m.vpar("v.swi lc0.uh, [to, lc0<<2, 0]\nbstop", lb=130, outputs=[u32[130]], pause=True)
r.watch(r.out[70:71])
assert.eq((r.cont().stop.group, r.stop.lane), (1, 6))`,
		}},
		field("breakpoints", "The breakpoints.", func(r Run) starlark.Value { return bind.FrozenList(r.core().Breakpoints(), r.breakpoint) }),
		field("watches", "The watches.", func(r Run) starlark.Value { return bind.FrozenList(r.core().Watches(), r.watchOf) }),
		{Call: Run.clear, Doc: bind.Doc{Name: "clear", Params: "(which=None)", Text: "Removes one breakpoint or watch, or all of them."}},
		field("stop", "Why the last `cont` stopped early, or None.", Run.lastStop),
	}
}

// move drives the run and returns it, so that the REPL shows where it stands.
func (r Run) move(c *bind.Call, work func() error) (starlark.Value, error) {
	r.stop, r.thread = nil, c.Thread
	return r.value(), r.drive(c, work)
}

// checkPaused says why a run cannot go on, if it cannot.
func (r Run) checkPaused(c *bind.Call) error {
	if block := r.core(); block.Done() {
		return c.Errorf("%w (it %s); pause=True starts one that can be stepped", machine.ErrEnded, endings[block.Status()])
	}
	return nil
}

var endings = [...]string{machine.Committed: "committed", machine.Faulted: "faulted", machine.Aborted: "was aborted"}

func (r Run) step(c *bind.Call) (starlark.Value, error) {
	n := count(1)
	if err := cmp.Or(c.Unpack("n?", &n), r.checkPaused(c)); err != nil {
		return nil, err
	}
	return r.move(c, func() (err error) {
		ctx := c.Context()
		for ; n > 0 && err == nil && !r.core().Done(); n-- {
			if ctx.Err() != nil {
				return cmp.Or(r.core().Abort(), context.Cause(ctx))
			}
			_, err = r.core().Step()
		}
		return err
	})
}

func (r Run) cont(c *bind.Call) (starlark.Value, error) {
	if err := cmp.Or(c.Unpack(), r.checkPaused(c)); err != nil {
		return nil, err
	}
	return r.move(c, func() (err error) {
		if r.program != nil {
			r.stop, err = r.program.Continue(c.Context())
		} else {
			r.stop, err = r.single.Continue(c.Context())
		}
		if c.Context().Err() != nil && !r.core().Done() { // inside a condition
			return cmp.Or(r.core().Abort(), err)
		}
		return err
	})
}

func (r Run) back(c *bind.Call) (starlark.Value, error) {
	n := count(1)
	if err := c.Unpack("n?", &n); err != nil {
		return nil, err
	}
	return r.move(c, func() error {
		_, err := r.core().Back(uint64(n))
		if err == nil {
			r.m.paused = r.follow(r.core())
		}
		return err
	})
}

func (r Run) abort(c *bind.Call) (starlark.Value, error) {
	if err := cmp.Or(c.Unpack(), r.checkPaused(c)); err != nil {
		return nil, err
	}
	_, err := r.move(c, r.core().Abort)
	return starlark.None, err
}

func (r Run) breakAt(c *bind.Call) (starlark.Value, error) {
	var line, address starlark.Value
	var when starlark.Callable
	var label string
	b := &machine.Breakpoint{Group: machine.AnyGroup}
	err := c.Unpack("line??", &line, "group??", (*count)(&b.Group), "when??", &when, "source??", &label, "symbol??", &b.Symbol, "address??", &address)
	if err := cmp.Or(err, r.checkPaused(c)); err != nil {
		return nil, err
	}
	switch name, isName := line.(starlark.String); {
	case isName && positions.IsLabel(string(name)):
		label = string(name)
	case isName:
		b.Symbol = string(name)
	case line != nil:
		err = (*positive)(&b.Line).Unpack(line)
	}
	if err == nil && label != "" {
		b.Lines, err = r.source.Lines(label)
	}
	if err == nil && address != nil {
		err = r.setAddress(b, address)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	r.thread = c.Thread
	if when != nil {
		b.When = func(g *machine.Group) (bool, error) {
			v, err := starlark.Call(r.thread, when, starlark.Tuple{r.group(g)}, nil)
			return err == nil && bool(v.Truth()), err
		}
	}
	if err := r.core().BreakAt(b); err != nil {
		return nil, c.Errorf("%w%s", err, r.numberingHint(b))
	}
	return r.breakpoint(b), nil
}

// setAddress gives a breakpoint an address. The machine takes the address 0
// for any, so the line that stands there takes its place.
func (r Run) setAddress(b *machine.Breakpoint, address starlark.Value) (err error) {
	b.Address, err = toAddress(address)
	if err == nil && b.Address == 0 {
		b.Line, err = r.source.LineAt(0)
	}
	return err
}

// numberingHint helps someone who gave a line of the script for one of the assembly.
func (r Run) numberingHint(b *machine.Breakpoint) string {
	first := r.source.Position(1, 0)
	line := b.Line - int(first.Line) + 1
	if b.Line == 0 || first.Line <= 1 || !r.source.Verbatim(line) {
		return ""
	}
	return fmt.Sprintf("; lines count in the assembly text, where %s is line %d, and source=\"%[1]s\" names that too", r.source.Position(line, 0), line)
}

func (r Run) watch(c *bind.Call) (starlark.Value, error) {
	var a arrays.Arg
	if err := cmp.Or(c.Unpack("elements", &a), r.checkPaused(c)); err != nil {
		return nil, err
	}
	spans, err := spansOf(a.Array)
	w := &machine.Watch{Spans: spans}
	if err == nil {
		err = r.core().Watch(w)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if r.watched == nil {
		r.watched = map[*machine.Watch]string{}
	}
	space, addr, _ := r.core().Locate(spans[0]) // Watch has found it
	r.watched[w] = fmt.Sprintf("%s at %s", a.Spec(), r.core().Binding().Name(space, addr))
	return r.watchOf(w), nil
}

// spansOf returns the bytes of an array that lies in a region or a tile.
func spansOf(a *arrays.Array) ([]machine.Span, error) {
	var span machine.Span
	switch s := a.Storage().(type) {
	case regionStorage:
		span.Region = s.Region
	case tileStorage:
		span.Tile = s.core
	default:
		return nil, errors.New("no store reaches a plain array: give a region, an output tile, or a slice of one")
	}
	if err := a.Storage().Readable(); err != nil {
		return nil, err
	}
	const mostSpans = 1 << 16
	switch {
	case a.Len() == 0:
		return nil, errors.New("the slice is empty")
	case a.Contiguous():
		span.Offset, span.Size = a.Window()
		return []machine.Span{span}, nil
	case a.Len() > mostSpans:
		return nil, fmt.Errorf("a slice with a step may have %d elements, not %d", mostSpans, a.Len())
	}
	spans := make([]machine.Span, a.Len())
	for i := range spans {
		span.Offset, span.Size = a.Offset(i), a.DType().Size()
		spans[i] = span
	}
	return spans, nil
}

func (r Run) clear(c *bind.Call) (starlark.Value, error) {
	var which starlark.Value
	if err := c.Unpack("which??", &which); err != nil {
		return nil, err
	}
	block, found := r.core(), which == nil
	for _, b := range block.Breakpoints() {
		if given, _ := which.(breakpoint); which == nil || given.core == b {
			block.ClearBreakpoint(b)
			found = true
		}
	}
	for _, w := range block.Watches() {
		if given, _ := which.(watch); which == nil || given.core == w {
			block.ClearWatch(w)
			found = true
		}
	}
	if !found {
		return nil, c.Errorf("%s is none of this run's breakpoints and watches", display.Brief(which))
	}
	return starlark.None, nil
}
