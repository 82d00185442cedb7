package objects

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

var traceDoc = bind.Doc{
	Name: "trace",
	Text: "A block's events in the order in which they ran, as a read-only list. An instruction that raised has none.\n\n" +
		"One call's trace may take 256 MiB, about 20 million instructions; past that the block is aborted. Values have as much again, and past that they are not kept.",
	Example: `r = m.vpar("v.addi lc0.uh, 5, ->vt.w\nbstop", lb=3, trace=True)
assert.eq((r.trace[0].dest, r.trace[0].values), ("vt.w", [5, 6, 7]))`,
}

// eventList is the [collection] behind r.trace.
type eventList struct {
	block  *machine.Run
	record *trace.Record
}

func (r Run) events() (starlark.Value, error) {
	record, err := r.record()
	if err != nil {
		return nil, err
	}
	return newSequence(eventList{r.core(), record.Snapshot()}, record.Len()), nil
}

func (eventList) className() string            { return traceDoc.Name }
func (l eventList) item(id int) starlark.Value { return event{list: l, index: id} }

// describe shows a long trace's two ends.
func (l eventList) describe(s sequence) string {
	const atEachEnd = 15
	if s.Len() == 0 {
		return "<no events>"
	}
	rows := [][]string{{"event", "group", "line", "lanes", "instruction"}}
	for i := 0; i < s.Len(); i++ {
		if i == atEachEnd && s.Len() > 2*atEachEnd+1 {
			rows, i = append(rows, []string{"...", "", "", "", fmt.Sprintf("%d more", s.Len()-2*atEachEnd)}), s.Len()-atEachEnd
		}
		e, lanes := l.record.Event(s.id(i)), "-"
		if e.PerLane {
			lanes = fmt.Sprint(e.Active())
		}
		rows = append(rows, []string{fmt.Sprint(s.id(i)), fmt.Sprint(e.Group), fmt.Sprint(e.Instruction.Line), lanes, instructionText(e.Instruction)})
	}
	return display.Table(rows)
}

func instructionText(in *isa.Instruction) string {
	if in.Implied {
		return "bstop"
	}
	return in.Text
}

// event is what one instruction did in one group.
type event struct {
	bind.Object
	list  eventList
	index int
}

func (e event) core() *trace.Event                       { return e.list.record.Event(e.index) }
func (event) Type() string                               { return eventClass.Name }
func (e event) Attr(name string) (starlark.Value, error) { return eventClass.Attr(e, name) }
func (event) AttrNames() []string                        { return eventClass.AttrNames() }

func (e event) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return eventClass.Compare(op, e, y)
}

var eventClass = bind.Class[event]{
	Doc: bind.Doc{Name: "event", Text: "What one instruction did in one group. Two events are equal if all their fields are."},
	Members: []bind.Member[event]{
		field("index", "Its place in the trace.", func(e event) starlark.Value { return integer(e.index) }),
		field("group", "The id of the group.", func(e event) starlark.Value { return integer(e.core().Group) }),
		field("tpc", "The address of the instruction.", func(e event) starlark.Value { return unsigned(e.core().Instruction.Addr) }),
		field("line", "The line, from 1 in the assembly text.", func(e event) starlark.Value { return lineOrNone(e.core().Instruction.Line) }),
		field("instruction", "The instruction, as written.", func(e event) starlark.Value { return str(instructionText(e.core().Instruction)) }),
		field("p", "The mask before it.", func(e event) starlark.Value { return unsigned(e.core().P) }),
		field("dest", "Its destination, such as `\"vt.w\"`, or None.", func(e event) starlark.Value { return textOrNone(e.core().Instruction.Dest.String()) }),
		fallible("values", "The bits that it wrote there, unsigned: a list over the lanes for a vector register, else a number, or None. "+
			"A bridge handle gives its index, and a reduction the group's own part.", event.values),
		field("reads", "The accesses of a load, a load bridge or an atomic, one for each lane that took part.", func(e event) starlark.Value { return e.touches(e.core().Reads) }),
		field("writes", "The accesses of a store, a store bridge or an atomic.", func(e event) starlark.Value { return e.touches(e.core().Writes) }),
	},
}

func (e event) values() (starlark.Value, error) {
	dest := e.core().Instruction.Dest
	if dest.File == isa.NoFile {
		return starlark.None, nil
	}
	values, err := e.list.record.Values(e.index)
	switch {
	case err != nil:
		return nil, err
	case dest.File.Vector():
		return bind.FrozenList(values, unsigned), nil
	}
	return unsigned(values[0]), nil
}

func (e event) touches(wanted bool) starlark.Value {
	var lanes []int
	core := e.core()
	if wanted {
		lanes = slices.Collect(memory.Lanes(core.Access.Mask))
	}
	return bind.FrozenList(lanes, func(lane int) starlark.Value {
		a := &core.Access
		return touch{block: e.list.block, Touch: machine.Touch{Lane: core.Lane(lane), Space: a.Space, Address: a.Address(lane), Size: a.Size}}
	})
}

func (e event) String() string {
	core := e.core()
	in := core.Instruction
	rows := [][]string{{"  p", display.Mask(core.P, core.Lanes)}}
	if core.Reads || core.Writes {
		where := e.list.block.Binding().Name(core.Access.Space, core.Access.Address(0))
		if core.PerLane {
			where = display.Addresses(e.list.block.Group(core.Group), &core.Access)
		}
		verb := "reads"
		if core.Writes {
			verb = "writes"
		}
		rows = append(rows, []string{"  " + verb, where})
	}
	if in.Dest.File != isa.NoFile {
		rows = append(rows, []string{"  " + in.Dest.String(), e.valuesText()})
	}
	return fmt.Sprintf("event %d, group %d, line %d: %s\n%s", e.index, core.Group, in.Line, instructionText(in), display.Table(rows))
}

func (e event) valuesText() string {
	values, err := e.list.record.Values(e.index)
	if err != nil {
		return "not kept"
	}
	return display.Written(e.core().Instruction, values, e.core().Lanes)
}

// touch is the bytes that one lane read or wrote.
type touch struct {
	bind.Object
	machine.Touch
	block *machine.Run
}

func (touch) Type() string                               { return touchClass.Name }
func (t touch) Attr(name string) (starlark.Value, error) { return touchClass.Attr(t, name) }
func (touch) AttrNames() []string                        { return touchClass.AttrNames() }

func (t touch) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return touchClass.Compare(op, t, y)
}

var touchClass = bind.Class[touch]{
	Doc: bind.Doc{Name: "access", Text: "The bytes that one lane read or wrote."},
	Members: []bind.Member[touch]{
		field("lane", "The lane; None for the scalar lane.", func(t touch) starlark.Value { return indexOrNone(t.Lane) }),
		field("space", "`\"global\"` or `\"tile\"`.", func(t touch) starlark.Value { return str(t.Space.String()) }),
		field("address", "Where the bytes start.", func(t touch) starlark.Value { return unsigned(t.Address) }),
		field("size", "How many there are.", func(t touch) starlark.Value { return integer(t.Size) }),
	},
}

func (t touch) String() string {
	who := "scalar lane"
	if t.Lane >= 0 {
		who = fmt.Sprintf("lane %d", t.Lane)
	}
	return fmt.Sprintf("<%s: %s at %s>", who, plural.Count(t.Size, "byte"), t.block.Binding().Name(t.Space, t.Address))
}
