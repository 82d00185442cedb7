package access

import (
	"bytes"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is what a [View] needs to know of a block.
type Block struct {
	memory.Binding
	Ignore fault.Set

	Races        bool // the groups may race
	GlobalStores bool // the body can store to global memory, so its reads of it can race
	Pausable     bool // the block may be run again to any earlier step, not only up to a race
}

// area is a tile or a region as the running block sees it.
type area struct {
	base   uint64
	data   []byte
	tile   *storage.Tile
	region *storage.Region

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
	Block
	global  *storage.Global
	clock   clock
	slots   [memory.Slots]area
	regions map[*storage.Region]*area
	recent  [2]*area      // the regions last used, for a copy's two sides
	stack   *storage.Tile // a stack that the running group may have written

	located located // room for the fast paths
	marks   [isa.Lanes]mark
}

// Open starts a block.
func (v *View) Open(g *storage.Global, b *Block) {
	v.Close()
	v.global, v.Block = g, *b
	for slot, bound := range b.Tiles {
		t := (*storage.Tile)(bound)
		if t == nil {
			continue
		}
		a := &v.slots[slot]
		a.base, a.data, a.tile = memory.SlotBase(slot), t.Data(), t
		if slot < memory.FirstOutput {
			a.unchecked = t.Solid()
			continue
		}
		if a.writable = t.Length(); b.Ignore.Has(fault.StorePastLength) {
			a.writable = len(t.Data())
		}
		shared := b.Races && !(b.Stack && slot == memory.StackSlot)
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
	v.Block, v.recent, v.stack, v.located.area = Block{}, [2]*area{}, nil, nil
}

// forget drops the records of what groups touched.
func (v *View) forget() {
	v.clock.group++
	v.clock.block = v.clock.group
	for slot := memory.FirstOutput; slot < memory.Slots; slot++ {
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
		v.stack.Reset()
	}
	v.stack = v.slots[memory.StackSlot].tile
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
	for _, t := range v.Tiles[memory.FirstOutput:] {
		if t != nil {
			(*storage.Tile)(t).Reset()
		}
	}
	v.forget()
}

// Save keeps the present contents of n bytes of a region for [View.Rewind].
func (v *View) Save(r *storage.Region, off, n int) {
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

func (v *View) areaOf(r *storage.Region) *area {
	if a := v.regions[r]; a != nil {
		return a
	}
	a := &area{base: r.Addr(), data: r.Data(), region: r}
	if !r.ReadOnly() {
		a.writable = len(r.Data())
		a.tracked = [kindCount]bool{Read: v.Races && v.GlobalStores, Write: v.Races, Atomic: v.Races}
	}
	if !a.tracked[Read] {
		a.unchecked = len(r.Data())
	}
	if v.regions == nil {
		v.regions = map[*storage.Region]*area{}
	}
	v.regions[r] = a
	return a
}

// find returns the area that holds the byte at addr, or nil, and the byte's offset.
func (v *View) find(space memory.Space, addr uint64) (*area, int) {
	a := v.recent[0]
	if space == memory.TileSpace {
		a = &v.slots[min(addr>>slotShift-1, memory.Slots-1)]
	}
	if a != nil && addr-a.base < uint64(len(a.data)) {
		return a, int(addr - a.base)
	}
	if space == memory.TileSpace {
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
func (v *View) Load(space memory.Space, addr uint64, size int) uint64 {
	if a, off := v.find(space, addr); off+size <= len(a.data) {
		return memory.Get(a.data[off:], size)
	}
	half := size / 2 // the bytes lie in regions that touch
	return v.Load(space, addr, half) | v.Load(space, addr+uint64(half), half)<<(8*half)
}

// Store writes one lane's bytes, which [View.Check] has passed.
func (v *View) Store(space memory.Space, addr uint64, size int, value uint64) {
	if a, off := v.find(space, addr); off+size <= len(a.data) {
		memory.Put(v.change(a, off, size), size, value)
		return
	}
	half := size / 2
	v.Store(space, addr, half, value)
	v.Store(space, addr+uint64(half), half, value>>(8*half))
}

// change returns n bytes that the caller is about to write.
func (v *View) change(a *area, off, n int) []byte {
	if a.tile != nil {
		a.tile.Written().Set(off, n)
	} else {
		v.saveForStore(a, off, n)
	}
	return a.data[off : off+n]
}

// The outcomes of a push, in the top bits of its status.
const (
	fifoFull    = 1 << 62
	fifoCorrupt = 2 << 62
)

// changeFIFO returns the FIFO at addr, saved for replay.
func (v *View) changeFIFO(addr uint64) (storage.FIFO, bool) {
	f, ok := v.global.FIFOAt(addr)
	if ok {
		v.Save(f.Region(), 0, len(f.Region().Data()))
	}
	return f, ok
}

// Push appends a word to the FIFO at addr, and returns the status word of qpush.
func (v *View) Push(addr, word uint64) (status uint64) {
	f, ok := v.changeFIFO(addr)
	if !ok {
		return fifoCorrupt
	}
	pushed := f.Push(word)
	if !pushed {
		return fifoFull
	}
	return uint64(f.Slots() - f.Len())
}

// Pop takes the oldest word of the FIFO at addr, if there is one.
func (v *View) Pop(addr uint64) (word uint64, ok bool) {
	f, ok := v.changeFIFO(addr)
	if !ok {
		return 0, false
	}
	return f.Pop()
}
