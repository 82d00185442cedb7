package objects

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

// exception is a broken rule, as catch returns it.
type exception struct {
	bind.Object
	launch *launch
	core   *machine.Exception
}

func (exception) Type() string                               { return exceptionClass.Name }
func (e exception) Attr(name string) (starlark.Value, error) { return exceptionClass.Attr(e, name) }
func (exception) AttrNames() []string                        { return exceptionClass.AttrNames() }

var exceptionClass = bind.Class[exception]{
	Doc: bind.Doc{
		Name: "exception", Text: "A broken rule, as `catch` and `assert.raises` return it. A field that does not apply is None.",
		Example: `e = catch(lambda: m.vpar("v.lw [ta, lc0<<2], ->vt.w", lb=100, inputs=[arange(64, u32)]))
assert.eq((e.rule, e.group, e.lane, e.line), ("local-load-out-of-range", 1, 0, 1))`,
	},
	Members: append([]bind.Member[exception]{
		field("kind", "Its kind, such as `\"out_of_bounds\"`.", func(e exception) starlark.Value { return str(string(e.core.Kind())) }),
		field("rule", "The id of the rule, such as `\"store-to-input-tile\"`.", func(e exception) starlark.Value { return str(e.core.Rule.String()) }),
		field("message", "What happened. A line that it names counts in the assembly text.", func(e exception) starlark.Value { return str(e.core.Message) }),
		field("hint", "What to do about it.", func(e exception) starlark.Value { return textOrNone(e.core.Hint) }),
		field("trap", "The class and the cause that hardware reports, as a tuple.", func(e exception) starlark.Value {
			trap, ok := e.core.Rule.Trap()
			return optional(starlark.Tuple{integer(trap.Class), integer(trap.Cause)}, ok)
		}),
		field("address", "Where the faulting access starts.", func(e exception) starlark.Value { return optional(unsigned(e.core.Address), e.core.HasAddress) }),
		field("other", "Of a race, the site of the byte's last writer, else of its first reader. Of an overlap, the other lane.", func(e exception) starlark.Value {
			if e.core.Other == nil {
				return starlark.None
			}
			return site{launch: e.launch, Site: *e.core.Other}
		}),
		field("state", "The group as it stood at the fault.", func(e exception) starlark.Value { return e.launch.group(e.core.State) }),
		field("calls", callsText, func(e exception) starlark.Value { return e.launch.callStack(e.core.Run, e.core.Calls) }),
		reportMember(exception.report),
		field("call", "The call that it ended, or None.", func(e exception) starlark.Value {
			return optional(e.launch.follow(e.core.Run).value(), e.launch.isCall)
		}),
		field("run", "The run of the block that raised it.", func(e exception) starlark.Value { return e.launch.run(e.core.Run) }),
	}, siteMembers(func(e exception) site { return site{launch: e.launch, Site: e.core.Site} })...),
}

func (e exception) String() string {
	x := e.explain()
	if !x.Pos.IsValid() {
		x.Pos = e.launch.source.Call()
	}
	return positions.Report(x)
}

func (e exception) explain() bind.Explanation {
	source := e.launch.source
	x := e.core.Locate(nil, source.Name)
	x.Calls = e.launch.callers(e.core.Run, x.Calls)
	at := source.Position(x.Line, 0)
	if x.Script.Line != 0 {
		at = positions.ScriptPosition(x.Script)
	}
	// The report starts with the position, and this adds what that leaves out.
	switch {
	case x.Line == 0:
	case !source.Verbatim(x.Line):
		x.Block += fmt.Sprintf(" at line %d of the assembly", x.Line)
	case source.Program.Compiled:
		x.Block += " at " + source.Label(x.Line)
	}
	return bind.Explanation{Pos: at, Message: x.Summary(), Details: x.Details(source.Name), Value: e}
}

// raised is an exception on its way up. It implements [bind.Explainer].
type raised struct{ exception exception }

func (r raised) Error() string { return r.exception.core.Error() }
func (r raised) Unwrap() error { return r.exception.core }

func (r raised) Explain(call syntax.Position) bind.Explanation {
	x := r.exception.explain()
	x.InCall = r.exception.launch.source.WrittenIn(call, r.exception.core.Line)
	return x
}

// Caught returns the script's object for an error that holds an exception. It
// looks for no position, which would mean parsing the scripts again.
func Caught(err error) starlark.Value {
	if r, ok := errors.AsType[raised](err); ok {
		return r.exception
	}
	return str(err.Error()) // one that a host's own builtin returned
}

// site is a lane at an instruction.
type site struct {
	bind.Object
	launch *launch
	fault.Site
}

func (s site) String() string {
	return fmt.Sprintf("<%s: %s>", s.launch.siteText(s.Site), s.Instruction)
}
func (site) Type() string                               { return siteClass.Name }
func (s site) Attr(name string) (starlark.Value, error) { return siteClass.Attr(s, name) }
func (site) AttrNames() []string                        { return siteClass.AttrNames() }

func (s site) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return equalFields(&siteClass, op, s, y)
}

var siteClass = bind.Class[site]{
	Doc:     bind.Doc{Name: "site", Text: "Who made an access, such as the other side of a race."},
	Members: siteMembers(func(s site) site { return s }),
}

func siteMembers[T any](of func(T) site) []bind.Member[T] {
	return []bind.Member[T]{
		field("group", "The id of the group.", func(v T) starlark.Value { return indexOrNone(of(v).Group) }),
		field("lane", "The lane; None for the scalar lane.", func(v T) starlark.Value { return indexOrNone(of(v).Lane) }),
		field("line", "The line, from 1 in the assembly text.", func(v T) starlark.Value { return lineOrNone(of(v).Line) }),
		sourceField("the instruction or header", func(v T) string { return of(v).launch.source.LabelOf(of(v).Place) }),
		field("instruction", "The instruction or header, as written.", func(v T) starlark.Value { return textOrNone(of(v).Instruction) }),
	}
}

func (l *launch) siteText(s fault.Site) string {
	var parts []string
	if s.Group != fault.None {
		parts = append(parts, fmt.Sprintf("group %d", s.Group))
	}
	if s.Lane != fault.None {
		parts = append(parts, fmt.Sprintf("lane %d", s.Lane))
	}
	if s.Line != 0 {
		parts = append(parts, fmt.Sprintf("line %d", s.Line)+l.source.Aside(s.Line))
	}
	return cmp.Or(strings.Join(parts, ", "), l.source.Label(0))
}
