package access

import (
	"fmt"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// useAtomics is the advice for lanes or groups that update one place.
const useAtomics = "use an atomic on global memory, such as v.sw.add, or k.atomic in a built kernel"

// explain puts into words why an access breaks a rule.
func (v *View) explain(rule fault.Rule, space memory.Space, addr uint64, size int, kind Kind) *fault.Exception {
	x := fault.New(rule, "%s of %s at %s, ", kind, plural.Count(size, "byte"), v.Name(space, addr)).At(addr)
	slot, _, _ := tilespace.Locate(addr)
	switch rule {
	case fault.StoreToInputTile:
		return x.Add("and %s is an input", v.slotName(slot)).
			WithHint("a block may store only to its outputs: %s", v.listTiles(tilespace.FirstOutput))
	case fault.LocalLoadOutOfRange:
		return x.Add("%s", v.describeOutside(addr)).WithHint("a block may load only from its tiles: %s", v.listTiles(0))
	case fault.LocalStoreOutOfRange:
		return x.Add("%s", v.describeOutside(addr)).WithHint("a block may store only to its outputs: %s", v.listTiles(tilespace.FirstOutput))
	case fault.UnmappedLoad, fault.UnmappedStore:
		return x.Add("which is not all mapped").WithHint("%s", v.describeUnmapped(addr))
	case fault.ReadonlyStore:
		return x.Add("which is read-only").WithHint("%s", v.global.Describe(addr))
	case fault.MisalignedAtomic:
		return x.Add("which is not a multiple of %d", size)
	case fault.WriteWriteRace, fault.ReadWriteRace:
		return v.explainRace(x, space, kind)
	case fault.UninitializedRead:
		return v.explainUnwritten(x, space, addr)
	}
	return x.Add("past the %s that were asked of %s", plural.Count(v.Tiles[slot].Length(), "byte"), v.slotName(slot)).
		WithHint("ask for more elements, mask the lanes past the end, or lower the bound")
}

func (v *View) explainRace(x *fault.Exception, space memory.Space, kind Kind) *fault.Exception {
	verb := "wrote"
	if Race(kind, Read) == x.Rule {
		verb = "read"
	}
	x.Add("which another group %s", verb)
	v.nameRegion(x, space, x.Address)
	return x.WithHint("groups of a parallel block run in any order: give each its own bytes, or use VSEQ or MSEQ; to count or sum into one place, %s", useAtomics)
}

// nameRegion ends the message by saying where a global address lies.
func (v *View) nameRegion(x *fault.Exception, space memory.Space, addr uint64) {
	if space == memory.GlobalSpace {
		x.Add("; %s", v.global.Describe(addr))
	}
}

func (v *View) explainUnwritten(x *fault.Exception, space memory.Space, addr uint64) *fault.Exception {
	a, off := v.find(space, addr)
	gap := a.firstUnwritten(off, len(a.data)-off)
	for gap < 0 { // It is in a later one of several regions that touch.
		a, _ = v.find(space, a.region.End())
		gap = a.firstUnwritten(0, len(a.data))
	}
	addr = a.base + uint64(gap)
	x.Add("and nothing wrote %s", v.Name(space, addr))
	switch {
	case a.region != nil:
		x.WithHint("%s, which started unwritten", v.global.Describe(addr))
	case gap >= a.tile.Length():
		slot, _, _ := tilespace.Locate(addr)
		x.WithHint("%s holds only %s; mask the lanes past them, or lower the bound", v.slotName(slot), plural.Count(a.tile.Length(), "byte"))
	}
	return x
}

func (v *View) slotName(slot int) string { return tilespace.SlotName(slot, v.Stack) }

func (v *View) describeOutside(addr uint64) string {
	if slot, _, ok := tilespace.Locate(addr); ok && v.Tiles[slot] != nil {
		return fmt.Sprintf("outside the %s of %s", plural.Count(v.Tiles[slot].Size(), "byte"), v.slotName(slot))
	}
	return "which is in none of the block's tiles"
}

func (v *View) describeUnmapped(addr uint64) string {
	if slot, _, ok := tilespace.Locate(addr); ok && v.Tiles[slot] != nil {
		return fmt.Sprintf("that is the local address %s: add .local to the mnemonic", v.Name(memory.TileSpace, addr))
	}
	for r := v.global.At(addr); r != nil; r = v.global.At(addr) {
		addr = r.End()
	}
	return v.global.Describe(addr)
}

// listTiles names the tiles from a slot upward, with their sizes.
func (v *View) listTiles(from int) string {
	var names []string
	for slot := from; slot < tilespace.Slots; slot++ {
		if t := v.Tiles[slot]; t != nil {
			names = append(names, fmt.Sprintf("%s (%s)", v.slotName(slot), isa.SizeText(int64(t.Size()))))
		}
	}
	if names == nil {
		return "this one has none"
	}
	return strings.Join(names, ", ")
}
