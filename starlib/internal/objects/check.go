package objects

import (
	"go.starlark.net/starlark"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
)

func checkGlobal() bind.Global {
	return bind.Global{Call: checkProgram, Doc: bind.Doc{
		Name: "check", Params: "(program, block=None)",
		Text: "Returns the findings of a program, a text, a body or a built kernel: the faults that show without running it. " +
			"What has no header is checked as if under any that suits it; `block`, such as `\"vpar\"`, names its kind.",
		Example: "found = check(\"v.sw vt#1.sw, [to, lc0<<2]\")\nassert.eq([(f.line, f.rule) for f in found], [(1, \"register-empty\")])",
	}}
}

func checkProgram(c *bind.Call) (starlark.Value, error) {
	var subject starlark.Value
	block := check.AnyBlock.String()
	if err := c.Unpack("program", &subject, "block??", &block); err != nil {
		return nil, err
	}
	kind, err := check.ParseBlock(block)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	found, err := findingsOf(c, subject, kind)
	if err != nil {
		return nil, err
	}
	return bind.FrozenList(found, func(f check.Finding) starlark.Value { return finding{Finding: f} }), nil
}

func findingsOf(c *bind.Call, subject starlark.Value, kind isa.BlockKind) ([]check.Finding, error) {
	switch v := subject.(type) {
	case body:
		return check.Headless(v.entry, kind, fault.Set{}), nil
	case Kernel:
		// A kernel prints as its assembly, or else as the reason why it has none.
		p, err := asm.Assemble("", v.String())
		if err != nil {
			return nil, c.Errorf("got %s", v)
		}
		return check.ProgramAs(p, kind, fault.Set{}), nil
	case program, starlark.String:
		source, err := toSource(c, v, nil)
		if err != nil {
			return nil, err
		}
		return check.ProgramAs(source.Program, kind, fault.Set{}), nil
	}
	return nil, c.Errorf("got %s, want assembly text, a program, a body or a kernel", subject.Type())
}

// finding is one line of what lxsh check prints.
type finding struct {
	bind.Object
	check.Finding
}

func (finding) Type() string                               { return findingClass.Name }
func (f finding) Attr(name string) (starlark.Value, error) { return findingClass.Attr(f, name) }
func (finding) AttrNames() []string                        { return findingClass.AttrNames() }

var findingClass = bind.Class[finding]{
	Doc: bind.Doc{Name: "finding", Text: "A fault that `check` has found. It prints as `file:line: kind [rule]: message`."},
	Members: []bind.Member[finding]{
		field("line", "The line in the assembly, from 1.", func(f finding) starlark.Value { return integer(f.Line) }),
		field("kind", "The kind of the exception.", func(f finding) starlark.Value { return str(string(f.Rule.Kind())) }),
		field("rule", "The id of the broken rule.", func(f finding) starlark.Value { return str(f.Rule.String()) }),
		field("message", "What is wrong, and on which paths.", func(f finding) starlark.Value { return str(f.Message) }),
		field("conditional", "Whether data decides if the fault is reached.", func(f finding) starlark.Value { return starlark.Bool(f.Conditional) }),
	},
}
