package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

var groupsDoc = bind.Doc{Name: "groups", Text: "A run's groups, to index, slice and loop over. It prints as a table."}

// groups is the collection of a block's groups.
type groups struct {
	launch *launch
	block  *machine.Run
}

func (l *launch) groups(block *machine.Run) sequence {
	return newSequence(groups{l, block}, block.Groups())
}

func (groups) className() string             { return groupsDoc.Name }
func (gs groups) item(id int) starlark.Value { return gs.launch.group(gs.block.Group(id)) }

func (gs groups) describe(s sequence) string {
	if s.n == 0 {
		return "<no groups>"
	}
	const ends = 8
	rows := [][]string{{"group", "state", "lanes", "first lc", "last lc"}}
	for i := 0; i < s.n; i++ {
		if i == ends && s.n > 3*ends {
			rows, i = append(rows, []string{"..."}), s.n-ends
		}
		g := gs.block.Group(s.id(i))
		rows = append(rows, []string{fmt.Sprint(g.ID()), string(g.State()), fmt.Sprint(g.Lanes()), counters(g, 0).String(), counters(g, g.Lanes()-1).String()})
	}
	return wrap.Table(rows)
}

// group is a live view of one group.
type group struct {
	bind.Object
	launch *launch
	view   machine.Group // by value, so that two views of one group are equal
}

// group returns None for nil.
func (l *launch) group(g *machine.Group) starlark.Value {
	if g == nil {
		return starlark.None
	}
	return group{launch: l, view: *g}
}

func (group) Type() string                                   { return groupClass.Name }
func (g group) Attr(name string) (starlark.Value, error)     { return groupClass.Attr(g, name) }
func (group) AttrNames() []string                            { return groupClass.AttrNames() }
func (g group) SetField(name string, v starlark.Value) error { return groupClass.SetField(g, name, v) }

var groupClass = bind.Class[group]{
	Doc: bind.Doc{Name: "group", Text: "A live view of up to 64 lanes and their scalar lane. Registers are kept only for the group that is running, or was the last to run."},
	Members: []bind.Member[group]{
		field("id", "Its number, from 0.", func(g group) starlark.Value { return integer(g.view.ID()) }),
		field("state", "`\"waiting\"`, `\"running\"`, `\"done\"` or `\"faulted\"`.", func(g group) starlark.Value { return str(string(g.view.State())) }),
		{Get: group.p, Set: group.setP, Doc: bind.Doc{Name: "p", Text: "The mask, with bit 0 for lane 0. It can be assigned while the run is paused."}},
		nextField("tpc", "The address of the next instruction; None once the group is done.", func(in *isa.Instruction) starlark.Value { return unsigned(in.Addr) }),
		nextField("line", "The line of the next instruction, from 1 in the assembly text.", func(in *isa.Instruction) starlark.Value { return lineOrNone(in.Line) }),
		sourceField("the next instruction", group.label),
		fallible("flags", "The float flags that are set, as the group sees them, by the names that `machine(trap=...)` takes.", group.flags),
		nextField("instruction", "The next instruction, as written.", func(in *isa.Instruction) starlark.Value { return str(in.Text) }),
		field("lanes", "The lanes that exist.", func(g group) starlark.Value { return newSequence(lanes{g}, g.view.Lanes()) }),
		fallible("bridge", "The open bridge entries and the last 16 done, oldest first.", func(g group) (starlark.Value, error) { return bridgeTable(g.view) }),
		{Call: group.reg, Doc: bind.Doc{
			Name: "reg", Params: "(name)",
			Text: "Returns a register such as `\"vt#1.sw\"` as a list over the lanes, or one such as `\"t#1\"` as a number. " +
				"The type says whether the numbers are signed, unsigned or floats; without one they are unsigned. Looking releases nothing.",
		}},
		{Call: group.setReg, Doc: bind.Doc{
			Name: "set_reg", Params: "(name, value)",
			Text: "Changes a register of the running group of a paused run. A vector register takes one number, or one for each lane.",
			Example: `r = m.vpar("v.addi zero.sw, 0, ->vt.w\nv.sw vt#1.sw, [to, lc0<<2]", lb=2, outputs=[f32[2]], pause=True)
r.step().group.set_reg("vt#1.fs", [0.5, -2])
assert.eq(r.cont().out, [0.5, -2])`,
		}},
	},
}

func nextField(name, text string, get func(*isa.Instruction) starlark.Value) bind.Member[group] {
	return field(name, text, func(g group) starlark.Value {
		if in := g.view.Next(); in != nil {
			return get(in)
		}
		return starlark.None
	})
}

func (g group) label() string {
	if in := g.view.Next(); in != nil {
		return g.launch.source.Label(in.Line)
	}
	return ""
}

func (g group) flags() (starlark.Value, error) {
	flags, err := g.view.Flags()
	return bind.FrozenList(display.FlagNames(flags), str), err
}

func (g group) p() (starlark.Value, error) {
	p, err := g.view.P()
	return unsigned(p), err
}

func (g group) setP(v starlark.Value) error {
	mask, err := toWord(v)
	if err != nil {
		return err
	}
	return g.view.Write("p", mask)
}

func (g group) reg(c *bind.Call) (starlark.Value, error) {
	var name string
	if err := c.Unpack("name", &name); err != nil {
		return nil, err
	}
	r, err := readRegister(&g.view, name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if !r.PerLane {
		return r.number(r.Values[0]), nil
	}
	return bind.FrozenList(r.Values, r.number), nil
}

func (g group) setReg(c *bind.Call) (starlark.Value, error) {
	var name string
	var value starlark.Value
	if err := c.Unpack("name", &name, "value", &value); err != nil {
		return nil, err
	}
	r, err := readRegister(&g.view, name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	values, err := r.encodeAll(value)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return nothing(c, g.view.Write(name, values...))
}

func (g group) String() string {
	title := fmt.Sprintf("group %d, %s, %s from lc %s", g.view.ID(), g.view.State(), plural.Count(g.view.Lanes(), "lane"), counters(&g.view, 0))
	if _, err := g.view.Registers(); err != nil {
		return "<" + title + ">"
	}
	return title + "\n" + display.GroupState(g.launch.source, &g.view)
}

func counters(g *machine.Group, lane int) starlark.Tuple {
	lc := g.LC(lane)
	return starlark.Tuple{integer(lc[0]), integer(lc[1]), integer(lc[2])}
}
