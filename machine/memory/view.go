package memory

import (
	"bytes"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// A block's tiles lie in local space in slots: the inputs, then the outputs.
const (
	Slots       = isa.MaxInputTiles + isa.MaxOutputTiles
	FirstOutput = isa.MaxInputTiles
	StackSlot   = FirstOutput + 1

	slotShift = 56 // so far apart that running off one tile reaches no other
)

// SlotOf returns the slot that a tile name stands for.
func SlotOf(r isa.Reg) int {
	switch r.File {
	case isa.InputTile:
		return int(r.Index)
	case isa.OutputTile:
		return FirstOutput + int(r.Index)
	}
	return StackSlot
}

// SlotBase returns the local address of a slot's first byte.
func SlotBase(slot int) uint64 { return uint64(slot+1) << slotShift }

// Locate returns the slot nearest to a local address, and the address's
// distance from its base.
func Locate(addr uint64) (slot int, off int64, ok bool) {
	slot = int((addr+1<<(slotShift-1))>>slotShift) - 1
	return slot, int64(addr - SlotBase(slot)), slot >= 0 && slot < Slots
}

// SlotName returns the name by which a body reaches a slot.
func SlotName(slot int, stack bool) string {
	switch {
	case slot < FirstOutput:
		return isa.Reg{File: isa.InputTile, Index: uint8(slot)}.String()
	case slot == StackSlot && stack:
		return isa.Reg{File: isa.Stack}.String()
	}
	return isa.Reg{File: isa.OutputTile, Index: uint8(slot - FirstOutput)}.String()
}

// Binding is what a [View] needs to know of a block.
type Binding struct {
	Tiles  [Slots]*Tile
	Stack  bool // the tile in StackSlot is a stack, private to each group
	Ignore fault.Set

	Races        bool // the groups may race
	GlobalStores bool // the body can store to global memory, so its reads of it can race
	Pausable     bool // the block may be run again to any earlier step, not only up to a race
}

// area is a tile or a region as the running block sees it.
type area struct {
	base   uint64
	data   []byte
	tile   *Tile
	region *Region

	unchecked int // loads of the bytes below this need no check or record
	writable  int // stores may reach the bytes below this without raising
	tracked   [kindCount]bool
	shadows   [kindCount]shadow
	saved     pages[[pageSize]byte]

	coarse   bool // see coarse.go
	owned    []stripe
	ownStamp uint64
}

// View is the memory as a running block sees it. One View serves block after
// block, and keeps the storage of its records.
type View struct {
	Binding
	global  *Global
	clock   clock
	slots   [Slots]area
	regions map[*Region]*area
	recent  [2]*area // the regions last used, for a copy's two sides
	stack   *Tile    // a stack that the running group may have written

	located located // room for the fast paths
	marks   [isa.Lanes]mark
}

// Open starts a block.
func (v *View) Open(g *Global, b *Binding) {
	v.Close()
	v.global, v.Binding = g, *b
	for slot, t := range b.Tiles {
		if t == nil {
			continue
		}
		a := &v.slots[slot]
		a.base, a.data, a.tile = SlotBase(slot), t.data, t
		if slot < FirstOutput {
			t.seal()
			a.unchecked = t.solid
			continue
		}
		if a.writable = t.length; b.Ignore.Has(fault.StorePastLength) {
			a.writable = len(t.data)
		}
		shared := b.Races && !(b.Stack && slot == StackSlot)
		a.tracked = [kindCount]bool{shared, shared, shared}
	}
	v.forget()
}

// Close lets go of the block's tiles and of all that was saved.
func (v *View) Close() {
	for slot := range v.slots {
		if a := &v.slots[slot]; a.tile != nil {
			*a = area{shadows: a.shadows, owned: a.owned}
		}
	}
	clear(v.regions)
	v.Binding, v.recent, v.stack, v.located.area = Binding{}, [2]*area{}, nil, nil
}

// forget drops the records of what groups touched.
func (v *View) forget() {
	v.clock.group++
	v.clock.block = v.clock.group
	for slot := FirstOutput; slot < Slots; slot++ {
		a := &v.slots[slot]
		a.coarse = a.tracked[Write]
		for k := range kindCount {
			a.shadows[k].used = false
		}
	}
}

// NextGroup starts a group: what was touched so far was touched by others.
func (v *View) NextGroup() {
	v.clock.group++
	if v.Stack {
		v.freshStack()
	}
}

func (v *View) freshStack() {
	if v.stack != nil {
		v.stack.reset()
	}
	v.stack = v.Tiles[StackSlot]
}

// Rewind puts global memory and the outputs back as they were when the block
// started, as far as a replay can tell. The block must be Pausable or able to race.
func (v *View) Rewind() {
	for _, a := range v.regions {
		for off, page := range a.saved.all {
			copy(a.data[off:], page[:])
		}
		a.shadows = [kindCount]shadow{}
	}
	for _, t := range v.Tiles[FirstOutput:] {
		if t != nil {
			t.reset()
		}
	}
	v.forget()
}

// Save keeps the present contents of n bytes of a region for [View.Rewind].
func (v *View) Save(r *Region, off, n int) {
	if v.Pausable || v.Races {
		v.areaOf(r).save(off, n)
	}
}

// saveForStore is Save before a store of the block's own. A replay up to a race
// makes every store again, so it needs the old bytes only if they were read.
func (v *View) saveForStore(a *area, off, n int) {
	if v.Pausable || v.Races && (a.shadows[Read].touches(off, n) || a.shadows[Atomic].touches(off, n)) {
		a.save(off, n)
	}
}

// zeroPage stands for every saved page that held only zeros, as a new region
// does. Nothing writes it.
var zeroPage [pageSize]byte

func (a *area) save(off, n int) {
	for at := off &^ (pageSize - 1); at < off+n; at += pageSize {
		if a.saved.get(at) != nil {
			continue
		}
		page, old := &zeroPage, a.data[at:min(at+pageSize, len(a.data))]
		if !bytes.Equal(old, zeroPage[:len(old)]) {
			page = new([pageSize]byte)
			copy(page[:], old)
		}
		a.saved.put(at, page)
	}
}

func (v *View) areaOf(r *Region) *area {
	if a := v.regions[r]; a != nil {
		return a
	}
	a := &area{base: r.addr, data: r.data, region: r}
	if !r.readOnly {
		a.writable = len(r.data)
		a.tracked = [kindCount]bool{Read: v.Races && v.GlobalStores, Write: v.Races, Atomic: v.Races}
	}
	if !a.tracked[Read] {
		a.unchecked = len(r.data)
	}
	if v.regions == nil {
		v.regions = map[*Region]*area{}
	}
	v.regions[r] = a
	return a
}

// find returns the area that holds the byte at addr, or nil, and the byte's offset.
func (v *View) find(space Space, addr uint64) (*area, int) {
	a := v.recent[0]
	if space == TileSpace {
		a = &v.slots[min(addr>>slotShift-1, Slots-1)]
	}
	if a != nil && addr-a.base < uint64(len(a.data)) {
		return a, int(addr - a.base)
	}
	if space == TileSpace {
		return nil, 0
	}
	return v.findRegion(addr)
}

// findRegion makes the region that holds addr the most recent.
func (v *View) findRegion(addr uint64) (*area, int) {
	a := v.recent[1]
	if a == nil || addr-a.base >= uint64(len(a.data)) {
		r := v.global.At(addr)
		if r == nil {
			return nil, 0
		}
		a = v.areaOf(r)
	}
	v.recent[0], v.recent[1] = a, v.recent[0]
	return a, int(addr - a.base)
}

// Load reads one lane's bytes, which [View.Check] has passed.
func (v *View) Load(space Space, addr uint64, size int) uint64 {
	if a, off := v.find(space, addr); off+size <= len(a.data) {
		return Get(a.data[off:], size)
	}
	half := size / 2 // the bytes lie in regions that touch
	return v.Load(space, addr, half) | v.Load(space, addr+uint64(half), half)<<(8*half)
}

// Store writes one lane's bytes, which [View.Check] has passed.
func (v *View) Store(space Space, addr uint64, size int, value uint64) {
	if a, off := v.find(space, addr); off+size <= len(a.data) {
		Put(v.change(a, off, size), size, value)
		return
	}
	half := size / 2
	v.Store(space, addr, half, value)
	v.Store(space, addr+uint64(half), half, value>>(8*half))
}

// change returns n bytes that the caller is about to write.
func (v *View) change(a *area, off, n int) []byte {
	if a.tile != nil {
		a.tile.written.set(off, n)
	} else {
		v.saveForStore(a, off, n)
	}
	return a.data[off : off+n]
}
