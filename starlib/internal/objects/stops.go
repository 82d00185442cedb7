package objects

import (
	"cmp"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
)

// breakpoint is what break_at returns.
type breakpoint struct {
	bind.Object
	launch *launch
	core   *machine.Breakpoint
}

func (l *launch) breakpoint(b *machine.Breakpoint) starlark.Value {
	return breakpoint{launch: l, core: b}
}

func (breakpoint) Type() string                               { return breakpointClass.Name }
func (b breakpoint) Attr(name string) (starlark.Value, error) { return breakpointClass.Attr(b, name) }
func (breakpoint) AttrNames() []string                        { return breakpointClass.AttrNames() }
func (b breakpoint) String() string                           { return "<" + b.describe() + ">" }

var breakpointClass = bind.Class[breakpoint]{
	Doc: bind.Doc{Name: "breakpoint", Text: "A place where `cont` stops. `r.clear(b)` removes it."},
	Members: []bind.Member[breakpoint]{
		field("line", "Its line in the assembly, or the first of them if it was set by `source`; else None.", func(b breakpoint) starlark.Value { return lineOrNone(b.line()) }),
		sourceField("it", breakpoint.label),
		field("group", "Its group, or None for any.", func(b breakpoint) starlark.Value {
			return optional(integer(b.core.Group), b.core.Group != machine.AnyGroup)
		}),
	},
}

func (b breakpoint) line() int {
	if len(b.core.Lines) > 0 {
		return b.core.Lines[0]
	}
	return b.core.Line
}

func (b breakpoint) label() string {
	line := b.line()
	if b.core.Address != 0 {
		line, _ = b.launch.source.LineAt(b.core.Address) // The machine has seen that there is one.
	}
	if line == 0 {
		return b.core.Symbol
	}
	return b.launch.source.Label(line)
}

func (b breakpoint) describe() string {
	text := "breakpoint on every line"
	if b.core.Line != 0 {
		text = fmt.Sprintf("breakpoint on line %d", b.core.Line) + b.launch.source.Aside(b.core.Line)
	} else if b.label() != "" {
		text = "breakpoint at " + b.label()
	}
	if b.core.Group != machine.AnyGroup {
		text += fmt.Sprintf(" in group %d", b.core.Group)
	}
	if b.core.When != nil {
		text += " with a condition"
	}
	return text
}

// watch is what a run's watch method returns.
type watch struct {
	bind.Object
	core *machine.Watch
	what string
}

func (l *launch) watchOf(w *machine.Watch) starlark.Value {
	return watch{core: w, what: cmp.Or(l.watched[w], "bytes that the host chose")}
}

func (w watch) String() string                           { return "<watch on " + w.what + ">" }
func (watch) Type() string                               { return watchClass.Name }
func (w watch) Attr(name string) (starlark.Value, error) { return watchClass.Attr(w, name) }
func (watch) AttrNames() []string                        { return watchClass.AttrNames() }

var watchClass = bind.Class[watch]{
	Doc: bind.Doc{Name: "watch", Text: "Bytes after a store to which `cont` stops. `r.clear(w)` removes it."},
	Members: []bind.Member[watch]{
		field("size", "The number of bytes watched.", func(w watch) starlark.Value {
			size := 0
			for _, span := range w.core.Spans {
				size += span.Size
			}
			return integer(size)
		}),
	},
}

// stop says why cont returned early.
type stop struct {
	bind.Object
	launch *launch
	core   *machine.Stop
}

func (r Run) lastStop() starlark.Value {
	return optional(stop{launch: r.launch, core: r.stop}, r.stop != nil && (r.program != nil || r.stop.Run == r.single))
}

func (stop) Type() string                               { return stopClass.Name }
func (s stop) Attr(name string) (starlark.Value, error) { return stopClass.Attr(s, name) }
func (stop) AttrNames() []string                        { return stopClass.AttrNames() }

var stopClass = bind.Class[stop]{
	Doc: bind.Doc{Name: "stop", Text: "Why `cont` returned before the run had ended."},
	Members: []bind.Member[stop]{
		field("breakpoint", "The breakpoint that stopped it, or None.", func(s stop) starlark.Value {
			return optional(s.launch.breakpoint(s.core.Breakpoint), s.core.Breakpoint != nil)
		}),
		field("watch", "The watch that stopped it, or None.", func(s stop) starlark.Value { return optional(s.launch.watchOf(s.core.Watch), s.core.Watch != nil) }),
		field("group", "The group that stands at the breakpoint, or made the store.", func(s stop) starlark.Value { return indexOrNone(s.core.Group) }),
		field("line", "The line of the breakpoint or the store.", func(s stop) starlark.Value { return lineOrNone(s.core.Line) }),
		sourceField("that line", func(s stop) string { return s.launch.source.Label(s.core.Line) }),
		field("lane", "The lowest lane that stored to the watched bytes, or None.", func(s stop) starlark.Value {
			return optional(indexOrNone(s.core.Store.Lane), s.core.Watch != nil)
		}),
		field("address", "Where that lane's store starts, or None.", func(s stop) starlark.Value { return optional(unsigned(s.core.Store.Address), s.core.Watch != nil) }),
	},
}

func (s stop) String() string {
	if b := s.core.Breakpoint; b != nil {
		return "stopped at the " + breakpoint{launch: s.launch, core: b}.describe()
	}
	store := s.core.Store
	return fmt.Sprintf("stopped by a store to %s: %s", s.core.Run.Binding().Name(store.Space, store.Address),
		s.launch.siteText(fault.Site{Group: s.core.Group, Lane: store.Lane, Place: fault.Place{Line: s.core.Line}}))
}
