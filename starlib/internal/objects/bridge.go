package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// entry is a live view of one row of a group's bridge table.
type entry struct {
	bind.Object
	group machine.Group
	index int
}

func bridgeTable(g machine.Group) (starlark.Value, error) {
	var entries []*machine.BridgeEntry
	if g.State() != machine.GroupWaiting {
		regs, err := g.Registers()
		if err != nil {
			return nil, err
		}
		entries = regs.Bridge()
	}
	return bind.FrozenList(entries, func(e *machine.BridgeEntry) starlark.Value { return entry{group: g, index: e.Index} }), nil
}

func (e entry) core() (*machine.BridgeEntry, error) {
	regs, err := e.group.Registers()
	if err != nil {
		return nil, fmt.Errorf("bridge entry %d of group %d is gone: %w", e.index, e.group.ID(), err)
	}
	for _, found := range regs.Bridge() {
		if found.Index == e.index {
			return found, nil
		}
	}
	return nil, fmt.Errorf("bridge entry %d is no longer in the table, which keeps the open entries and the last %d done", e.index, machine.KeptBridges)
}

func (entry) Type() string                               { return entryClass.Name }
func (e entry) Attr(name string) (starlark.Value, error) { return entryClass.Attr(e, name) }
func (entry) AttrNames() []string                        { return entryClass.AttrNames() }

var entryClass = bind.Class[entry]{
	Doc: bind.Doc{Name: "bridge_entry", Text: "A live view of what a load bridge has opened and its store bridge completes. It holds addresses, never data."},
	Members: []bind.Member[entry]{
		field("index", "Its number, from 0 in each group.", func(e entry) starlark.Value { return integer(e.index) }),
		entryField("size", "The bytes that each lane moves.", func(e *machine.BridgeEntry, _ int) starlark.Value { return integer(e.Src.Size) }),
		entryField("state", "`\"open\"` or `\"done\"`.", func(e *machine.BridgeEntry, _ int) starlark.Value { return str(display.EntryState(e.Done)) }),
		entryField("load_line", "The line of the load bridge.", func(e *machine.BridgeEntry, _ int) starlark.Value { return integer(e.LoadLine) }),
		entryField("store_line", "The line of the store bridge; None while open.", func(e *machine.BridgeEntry, _ int) starlark.Value { return optional(integer(e.StoreLine), e.Done) }),
		entryField("src_space", "`\"global\"` or `\"tile\"`.", func(e *machine.BridgeEntry, _ int) starlark.Value { return str(e.Src.Space.String()) }),
		entryField("dst_space", "`\"global\"` or `\"tile\"`; None while open.", func(e *machine.BridgeEntry, _ int) starlark.Value { return optional(str(e.Dst.Space.String()), e.Done) }),
		entryField("src", "The source address of each lane, None where it was off.", func(e *machine.BridgeEntry, lanes int) starlark.Value { return addresses(&e.Src, lanes) }),
		entryField("dst", "The destination address of each lane, None where it was off; None while open.", func(e *machine.BridgeEntry, lanes int) starlark.Value {
			return optional(addresses(&e.Dst, lanes), e.Done)
		}),
	},
}

func entryField(name, text string, get func(e *machine.BridgeEntry, lanes int) starlark.Value) bind.Member[entry] {
	return fallible(name, text, func(e entry) (starlark.Value, error) {
		core, err := e.core()
		if err != nil {
			return nil, err
		}
		return get(core, e.group.Lanes()), nil
	})
}

func addresses(a *memory.Access, lanes int) starlark.Value {
	values := make([]starlark.Value, lanes)
	for lane := range values {
		values[lane] = optional(unsigned(a.Address(lane)), a.Mask>>lane&1 != 0)
	}
	return bind.FrozenList(values, func(v starlark.Value) starlark.Value { return v })
}

func (e entry) String() string {
	core, err := e.core()
	if err != nil {
		return fmt.Sprintf("<bridge entry %d of group %d, no longer kept>", e.index, e.group.ID())
	}
	text := fmt.Sprintf("bridge entry %d, %s, %s a lane\n", e.index, display.EntryState(core.Done), plural.Count(core.Src.Size, "byte"))
	rows := [][]string{{fmt.Sprintf("  from (line %d)", core.LoadLine), display.Addresses(&e.group, &core.Src)}}
	if core.Done {
		rows = append(rows, []string{fmt.Sprintf("  to (line %d)", core.StoreLine), display.Addresses(&e.group, &core.Dst)})
	}
	return text + wrap.Table(rows)
}
