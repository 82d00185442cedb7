package objects

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

func checkGlobal(session *Session) bind.Global {
	doc := bind.Doc{
		Name: "check", Params: "(program, block=None, ignore=[])",
		Text: "Returns the findings of a program, a text, a body or a built kernel: the faults that show without running it. " +
			"What has no header is checked as if under any that suits it; `block`, such as `\"vpar\"`, names its kind. `ignore` is as for `machine`.",
		Example: "found = check(\"v.sw vt#1.sw, [to, lc0<<2]\")\nassert.eq([(f.line, f.rule) for f in found], [(1, \"register-empty\")])",
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) { return checkProgram(c, session.Ignore) }}
}

func checkProgram(c *bind.Call, alwaysIgnored fault.Set) (starlark.Value, error) {
	var subject starlark.Value
	var ignoredNames names
	block := check.AnyBlock.String()
	if err := c.Unpack("program", &subject, "block??", &block, "ignore?", &ignoredNames); err != nil {
		return nil, err
	}
	kind, err := check.ParseBlock(block)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	ignored, err := fault.ParseIgnore(ignoredNames...)
	if err != nil {
		return nil, c.Errorf("ignore: %w", err)
	}
	ignored = ignored.Union(alwaysIgnored)
	source, err := sourceToCheck(c, subject)
	if err != nil {
		return nil, err
	}
	var found []check.Finding
	if b, ok := subject.(body); ok {
		found = check.Headless(b.entry, kind, ignored)
	} else {
		found = check.ProgramAs(source.Program, kind, ignored)
	}
	return bind.FrozenList(found, func(f check.Finding) starlark.Value { return finding{Finding: &f, source: source} }), nil
}

func sourceToCheck(c *bind.Call, subject starlark.Value) (*positions.Source, error) {
	switch v := subject.(type) {
	case body:
		return v.source, nil
	case Kernel:
		code, err := v.Code()
		if _, explains := errors.AsType[bind.Explainer](err); explains {
			return nil, err
		} else if err != nil {
			return nil, c.Errorf("%w", err)
		}
		return positions.OfKernel(c.Thread, code.Program), nil
	case program, starlark.String:
		return toSource(c, v, nil)
	}
	return nil, c.Errorf("got %s, want assembly text, a program, a body or a kernel", subject.Type())
}

// finding is one line of what lxsh check prints.
type finding struct {
	bind.Object
	*check.Finding
	source *positions.Source
}

// String places a finding in a built kernel at the script's line, since nobody
// has the assembly before them.
func (f finding) String() string {
	if f.Script.Line == 0 {
		return f.Finding.String()
	}
	x := fault.Exception{Rule: f.Rule, Message: f.Worded(f.source.Name)}
	return fmt.Sprintf("%s: %s", f.Script, x.Summary())
}

func (f finding) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return equalFields(&findingClass, op, f, y)
}

func (finding) Type() string                               { return findingClass.Name }
func (f finding) Attr(name string) (starlark.Value, error) { return findingClass.Attr(f, name) }
func (finding) AttrNames() []string                        { return findingClass.AttrNames() }

var findingClass = bind.Class[finding]{
	Doc: bind.Doc{Name: "finding", Text: "A fault that `check` has found. It prints as `file:line: kind [rule]: message`."},
	Members: []bind.Member[finding]{
		field("line", "The line in the assembly, from 1.", func(f finding) starlark.Value { return integer(f.Line) }),
		sourceField("that line", func(f finding) string { return f.source.LabelOf(f.Place) }),
		field("kind", "The kind of the exception.", func(f finding) starlark.Value { return str(string(f.Rule.Kind())) }),
		field("rule", "The id of the broken rule.", func(f finding) starlark.Value { return str(f.Rule.String()) }),
		field("message", "What is wrong, and on which paths.", func(f finding) starlark.Value { return str(f.Message) }),
		field("conditional", "Whether data decides if the fault is reached.", func(f finding) starlark.Value { return starlark.Bool(f.Conditional) }),
	},
}
