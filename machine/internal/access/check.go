package access

import (
	"fmt"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Check returns the exception that an access raises, or nil, and records the
// access for finding races. It moves no data.
func (v *View) Check(a *memory.Access, kind Kind) *fault.Exception {
	var first fault.Rule
	var firstLane int
	for lane := range memory.Lanes(a.Mask) {
		if rule := v.judge(a.Space, a.Address(lane), a.Size, kind); rule != 0 && (first == 0 || rule < first) {
			first, firstLane = rule, lane
		}
	}
	if first == 0 {
		return nil
	}
	return v.explain(first, a.Space, a.Address(firstLane), a.Size, kind).InLane(firstLane)
}

// judge returns the first rule that one lane's access breaks, or 0.
func (v *View) judge(space memory.Space, addr uint64, size int, kind Kind) fault.Rule {
	if space == memory.TileSpace {
		return v.judgeLocal(addr, size, kind)
	}
	var broken fault.Set
	if kind == Atomic && addr%uint64(size) != 0 {
		broken = fault.SetOf(fault.MisalignedAtomic)
	}
	for size > 0 {
		a, off := v.find(memory.GlobalSpace, addr)
		switch {
		case a == nil && kind == Read:
			return fault.UnmappedLoad
		case a == nil:
			return fault.UnmappedStore
		case kind != Read && a.region.ReadOnly():
			broken = broken.With(fault.ReadonlyStore)
		}
		n := min(size, len(a.data)-off)
		broken = broken.Union(v.races(a, off, n, kind))
		addr, size = addr+uint64(n), size-n
	}
	return broken.Without(v.Ignore).First()
}

func (v *View) judgeLocal(addr uint64, size int, kind Kind) fault.Rule {
	a, off := v.find(memory.TileSpace, addr)
	switch outside := a == nil || off+size > len(a.data); {
	case outside && kind == Read:
		return fault.LocalLoadOutOfRange
	case outside:
		return fault.LocalStoreOutOfRange
	case kind != Read && a.base < memory.SlotBase(memory.FirstOutput):
		return fault.StoreToInputTile
	}
	broken := v.races(a, off, size, kind)
	if kind == Read && a.tile.FirstUnwritten(off, size) >= 0 {
		broken = broken.With(fault.UninitializedRead)
	}
	if kind != Read && off+size > a.tile.Length() {
		broken = broken.With(fault.StorePastLength)
	}
	return broken.Without(v.Ignore).First()
}

// races records an access and returns the race rules that it breaks.
func (v *View) races(a *area, off, n int, kind Kind) (broken fault.Set) {
	if !a.tracked[kind] {
		return fault.Set{}
	}
	s, c := &a.shadows, v.clock
	a.refine(c)
	again := s[kind].mark(c, off, n)
	var written bool
	switch kind {
	case Read:
		if s[Write].earlier(c, off, n) || s[Atomic].earlier(c, off, n) {
			return fault.SetOf(fault.ReadWriteRace)
		}
		return fault.Set{}
	case Write:
		written = again || s[Atomic].earlier(c, off, n)
	case Atomic:
		written = s[Write].earlier(c, off, n)
	}
	if written {
		broken = broken.With(fault.WriteWriteRace)
	}
	if s[Read].earlier(c, off, n) {
		broken = broken.With(fault.ReadWriteRace)
	}
	return broken
}

func (v *View) explain(rule fault.Rule, space memory.Space, addr uint64, size int, kind Kind) *fault.Exception {
	raise := func(format string, args ...any) *fault.Exception {
		return fault.New(rule, "%s of %s at %s, %s", kind, plural.Count(size, "byte"), v.Name(space, addr), fmt.Sprintf(format, args...)).At(addr)
	}
	slot, off, _ := memory.Locate(addr)
	switch rule {
	case fault.StoreToInputTile:
		return raise("and %s is an input", v.slotName(slot)).WithHint("a block may store only to its outputs: %s", v.list(memory.FirstOutput))
	case fault.LocalLoadOutOfRange:
		return raise("%s", v.outside(addr)).WithHint("a block may load only from its tiles: %s", v.list(0))
	case fault.LocalStoreOutOfRange:
		return raise("%s", v.outside(addr)).WithHint("a block may store only to its outputs: %s", v.list(memory.FirstOutput))
	case fault.UnmappedLoad, fault.UnmappedStore:
		return raise("which is not all mapped").WithHint("%s", v.unmapped(addr))
	case fault.ReadonlyStore:
		return raise("which is read-only").WithHint("%s", v.global.Describe(addr))
	case fault.MisalignedAtomic:
		return raise("which is not a multiple of %d", size)
	case fault.WriteWriteRace, fault.ReadWriteRace:
		other := "wrote"
		if rule == fault.ReadWriteRace && kind != Read {
			other = "read"
		}
		return raise("which another group %s", other).WithHint("groups of a parallel block run in any order: give each its own bytes, or use VSEQ or MSEQ")
	case fault.UninitializedRead:
		t := v.Tiles[slot]
		at := t.FirstUnwritten(int(off), size)
		e := raise("and nothing wrote %s", v.Name(space, memory.SlotBase(slot)+uint64(at)))
		if at >= t.Length() {
			e.WithHint("%s holds only %s; mask the lanes past them, or lower the bound", v.slotName(slot), plural.Count(t.Length(), "byte"))
		}
		return e
	}
	return raise("past the %s that were asked of %s", plural.Count(v.Tiles[slot].Length(), "byte"), v.slotName(slot)).
		WithHint("ask for more elements, mask the lanes past the end, or lower the bound")
}

func (v *View) outside(addr uint64) string {
	if slot, _, ok := memory.Locate(addr); ok && v.Tiles[slot] != nil {
		return fmt.Sprintf("outside the %s of %s", plural.Count(v.Tiles[slot].Size(), "byte"), v.slotName(slot))
	}
	return "which is in none of the block's tiles"
}

func (v *View) unmapped(addr uint64) string {
	if slot, _, ok := memory.Locate(addr); ok && v.Tiles[slot] != nil {
		return fmt.Sprintf("that is the local address %s: add .local to the mnemonic", v.Name(memory.TileSpace, addr))
	}
	for r := v.global.At(addr); r != nil; r = v.global.At(addr) {
		addr = r.End()
	}
	return v.global.Describe(addr)
}

// list names the tiles from a slot upward, with their sizes.
func (v *View) list(from int) string {
	var names []string
	for slot := from; slot < memory.Slots; slot++ {
		if t := v.Tiles[slot]; t != nil {
			names = append(names, fmt.Sprintf("%s (%s)", v.slotName(slot), isa.SizeText(int64(t.Size()))))
		}
	}
	if names == nil {
		return "this one has none"
	}
	return strings.Join(names, ", ")
}

func (v *View) slotName(slot int) string { return memory.SlotName(slot, v.Stack) }

// CheckRange returns the exception that a load or store of n bytes of global
// memory raises in a block that has no groups to race, or nil.
func CheckRange(g *storage.Global, addr uint64, n int, kind Kind, ignore fault.Set) *fault.Exception {
	if r := g.At(addr); r != nil && uint64(n) <= r.End()-addr && r.Written() == nil && (kind == Read || !r.ReadOnly()) {
		return nil
	}
	v := new(View)
	v.Open(g, &Block{Ignore: ignore})
	if rule := v.judge(memory.GlobalSpace, addr, n, kind); rule != 0 {
		return v.explain(rule, memory.GlobalSpace, addr, n, kind)
	}
	return nil
}
