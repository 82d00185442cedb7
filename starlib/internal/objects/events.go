package objects

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

var traceDoc = bind.Doc{
	Name: "trace",
	Text: "Events in the order in which they ran, as a read-only list. An instruction that raised has none, and a block without a body has one.\n\n" +
		"One call's trace may take 256 MiB, about 20 million instructions; past that the block is aborted. Values have as much again, and past that they are not kept. " +
		"`trace=[group]` stays far below both.",
	Example: `r = m.vpar("v.addi lc0.uh, 5, ->vt.w\nbstop", lb=3, trace=True)
assert.eq((r.trace[0].dest, r.trace[0].values), ("vt.w", [5, 6, 7]))`,
}

// eventList is the [collection] behind r.trace: the events of one or more
// blocks, as they were when the script asked.
type eventList struct {
	launch  *launch
	records []*trace.Record
	// ends holds, for each record, the number of events up to its end.
	ends []int
}

func (l *launch) eventsOf(records ...*trace.Record) sequence {
	list, n := &eventList{launch: l, records: slices.Clone(records)}, 0
	for i, record := range records {
		if !record.Run().Done() || i == len(records)-1 { // Only these can still move.
			list.records[i] = record.Snapshot()
		}
		n += record.Len()
		if record.Whole() != nil {
			n++
		}
		list.ends = append(list.ends, n)
	}
	return newSequence(list, n)
}

func (*eventList) className() string            { return traceDoc.Name }
func (l *eventList) item(id int) starlark.Value { return l.event(id) }

func (l *eventList) event(index int) event {
	block, _ := slices.BinarySearch(l.ends, index+1)
	e := event{launch: l.launch, record: l.records[block], index: index, inRecord: index}
	if block > 0 {
		e.inRecord -= l.ends[block-1]
	}
	return e
}

// describe shows a long trace's two ends.
func (l *eventList) describe(s sequence) string {
	const atEachEnd = 15
	if s.Len() == 0 {
		return "<no events>"
	}
	rows := [][]string{{"event", "group", "line", "lanes", "instruction"}}
	for i := 0; i < s.Len(); i++ {
		if i == atEachEnd && s.Len() > 2*atEachEnd+1 {
			rows = append(rows, []string{"...", "", "", "", fmt.Sprintf("%d more", s.Len()-2*atEachEnd)})
			i = s.Len() - atEachEnd
		}
		e, group, lanes := l.event(s.id(i)).core(), "-", "-"
		if e.Group != fault.None {
			group = fmt.Sprint(e.Group)
		}
		if e.PerLane {
			lanes = fmt.Sprint(e.Active())
		}
		line := fmt.Sprint(e.Instruction.Line) + l.launch.source.Aside(e.Instruction.Line)
		rows = append(rows, []string{fmt.Sprint(s.id(i)), group, line, lanes, instructionText(e.Instruction)})
	}
	return wrap.Table(rows)
}

func instructionText(in *isa.Instruction) string {
	if in.Implied {
		return "bstop"
	}
	return in.Text
}

// event is what one instruction did in one group, or what a block without a body did.
type event struct {
	bind.Object
	launch *launch
	record *trace.Record
	// index is its place in the script's trace, and inRecord that in its block's.
	index, inRecord int
}

func (e event) core() *trace.Event {
	if whole := e.record.Whole(); whole != nil {
		return &trace.Event{Group: fault.None, Instruction: whole.Instruction}
	}
	return e.record.Event(e.inRecord)
}

func (event) Type() string                               { return eventClass.Name }
func (e event) Attr(name string) (starlark.Value, error) { return eventClass.Attr(e, name) }
func (event) AttrNames() []string                        { return eventClass.AttrNames() }

func (e event) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return equalFields(&eventClass, op, e, y)
}

var eventClass = bind.Class[event]{
	Doc: bind.Doc{Name: "event", Text: "What one instruction did in one group, or what a block without a body did. Two events are equal if all their fields but `source` are."},
	Members: []bind.Member[event]{
		field("index", "Its place in the trace.", func(e event) starlark.Value { return integer(e.index) }),
		field("step", "How many instructions its block had run before it, in all groups.", func(e event) starlark.Value { return unsigned(e.core().Step) }),
		field("group", "The id of the group; None for a block without a body.", func(e event) starlark.Value { return indexOrNone(e.core().Group) }),
		field("tpc", "The address of the instruction or header.", func(e event) starlark.Value { return unsigned(e.core().Instruction.Addr) }),
		field("line", "The line, from 1 in the assembly text.", func(e event) starlark.Value { return lineOrNone(e.core().Instruction.Line) }),
		sourceField("the instruction or header", func(e event) string { return e.launch.source.Label(e.core().Instruction.Line) }),
		field("instruction", "The instruction or header, as written.", func(e event) starlark.Value { return str(instructionText(e.core().Instruction)) }),
		field("p", "The mask before it; None for a block without a body.", func(e event) starlark.Value { return optional(unsigned(e.core().P), e.record.Whole() == nil) }),
		field("dest", "Its destination, such as `\"vt.w\"`, or None.", func(e event) starlark.Value { return textOrNone(e.core().Instruction.Dest.String()) }),
		fallible("values", "The bits that it wrote there, unsigned: a list over the lanes for a vector register, else a number, or None. "+
			"A bridge handle gives its index, and a reduction the group's own part.", event.values),
		field("reads", "The accesses of a load, a load bridge or an atomic, one for each lane that took part; or the ranges that a block without a body read.",
			func(e event) starlark.Value { return e.touchList(e.touches().Reads) }),
		field("writes", "The accesses of a store, a store bridge or an atomic; or the ranges that a block without a body wrote.",
			func(e event) starlark.Value { return e.touchList(e.touches().Writes) }),
	},
}

func (e event) values() (starlark.Value, error) {
	dest := e.core().Instruction.Dest
	if dest.File == isa.NoFile {
		return starlark.None, nil
	}
	values, err := e.record.Values(e.inRecord)
	switch {
	case err != nil:
		return nil, err
	case dest.File.Vector():
		return bind.FrozenList(values, unsigned), nil
	}
	return unsigned(values[0]), nil
}

// touches returns an event of which only Reads and Writes count.
func (e event) touches() *machine.Event {
	if whole := e.record.Whole(); whole != nil {
		return whole
	}
	core, unpacked := e.core(), new(machine.Event)
	a := &core.Access
	for lane := range lanemask.Lanes(a.Mask) {
		t := machine.Touch{Lane: core.Lane(lane), Space: a.Space, Address: a.Address(lane), Size: a.Size}
		if core.Reads {
			unpacked.Reads = append(unpacked.Reads, t)
		}
		if core.Writes {
			unpacked.Writes = append(unpacked.Writes, t)
		}
	}
	return unpacked
}

func (e event) touchList(touches []machine.Touch) starlark.Value {
	return bind.FrozenList(touches, func(t machine.Touch) starlark.Value { return touch{block: e.record.Run(), Touch: t} })
}

func (e event) String() string {
	core := e.core()
	in := core.Instruction
	where := e.launch.siteText(fault.Site{Group: core.Group, Lane: fault.None, Place: fault.Place{Line: in.Line}})
	title := fmt.Sprintf("event %d, %s: %s", e.index, where, instructionText(in))
	if whole := e.record.Whole(); whole != nil {
		return strings.Join(append([]string{title}, display.Ranges(e.record.Run(), whole)...), "\n")
	}
	return title + "\n" + wrap.Table(e.rows(core))
}

// rows lists the mask, the access and the values of an instruction's event.
func (e event) rows(core *trace.Event) [][]string {
	block, in := e.record.Run(), core.Instruction
	rows := [][]string{{"  p", display.Mask(core.P, core.Lanes)}}
	if core.Reads || core.Writes {
		where := block.Binding().Name(core.Access.Space, core.Access.Address(0))
		if core.PerLane {
			where = display.Addresses(block.Group(core.Group), &core.Access)
		}
		verb := "reads"
		if core.Writes {
			verb = "writes"
		}
		rows = append(rows, []string{"  " + verb, where})
	}
	if in.Dest.File == isa.NoFile {
		return rows
	}
	text := "not kept"
	if values, err := e.record.Values(e.inRecord); err == nil {
		text = display.Written(block.Entry().Body, in, values, core.Lanes)
	}
	return append(rows, []string{"  " + in.Dest.String(), text})
}
