package access

import (
	"cmp"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/memory"
)

// Block is what a [View] needs to know of a block.
type Block struct {
	memory.Binding
	Ignore fault.Set

	// Races says that the groups may race.
	Races bool
	// GlobalStores says that the body can store to global memory. If it cannot,
	// its loads from there cannot race and need no record.
	GlobalStores bool
	// GlobalScatters and LocalScatters say that the body has a store to that
	// space whose lanes have addresses of their own and may overlap. Only then
	// does it matter what a group has loaded from the space.
	GlobalScatters, LocalScatters bool
	// Pausable says that the block may be run again to any earlier step, and
	// not only up to a race.
	Pausable bool
}

// area is a tile or a region as the running block sees it.
type area struct {
	base uint64
	data []byte
	// unchecked is how many leading bytes can be loaded with no check or record.
	unchecked int
	// writable is how many leading bytes a store may reach.
	writable int
	// written is the tile's or the region's own bitmap. It is nil for a region
	// that did not start unwritten.
	written storage.Bitmap

	// One of tile and region is nil.
	tile   *storage.Tile
	region *storage.Region

	// tracked says which kinds of access can race here, and so have a shadow.
	tracked   [kindCount]bool
	logsLoads bool
	records

	// These three serve a region only. See undo.go for saved.
	wasLoaded    bool
	startVersion uint64
	saved        [1 + keptCheckpoints]pages[savedPage]
}

// records is what an area knows of the accesses so far.
type records struct {
	shadows [kindCount]shadow
	// coarse and stored are explained in coarse.go.
	coarse bool
	stored footprint
	loaded loadLog
}

// View is the memory as a running block sees it. One View serves block after
// block, and keeps the storage of its tiles' records.
type View struct {
	Block
	global  *storage.Global
	clock   clock
	slots   [tilespace.Slots]area
	regions map[*storage.Region]*area
	// recent holds the areas of the regions that were last looked up, which
	// spares most accesses the map.
	recent [4]*area
	// stackInUse says that a group has started, so the stack may hold its bytes.
	stackInUse  bool
	checkpoints []checkpoint

	// These are scratch space, so that an access allocates nothing.
	located    located
	lineBuffer [maxLinesPerAccess]lineBytes
	laneTable  laneTable
}

// maxLinesPerAccess is enough for 64 aligned lanes, each in a line of its own.
const maxLinesPerAccess = 64

// Open starts a block.
func (v *View) Open(g *storage.Global, b *Block) {
	v.Close()
	v.global, v.Block = g, *b
	for slot, t := range &b.Tiles {
		if t != nil {
			v.bindTile(slot, (*storage.Tile)(t))
		}
	}
	v.forgetAccesses()
}

func (v *View) bindTile(slot int, t *storage.Tile) {
	a := &v.slots[slot]
	a.base, a.data, a.written, a.tile = tilespace.SlotBase(slot), t.Data(), t.Written(), t
	if slot < tilespace.FirstOutput {
		a.unchecked = t.Solid()
		return
	}
	a.writable = t.Length()
	if v.Ignore.Has(fault.StorePastLength) {
		a.writable = t.Size()
	}
	shared := v.Races && !v.isStack(slot)
	a.tracked = [kindCount]bool{shared, shared, shared}
	a.logsLoads = v.LocalScatters && !v.Ignore.Has(fault.LaneOverlap)
}

func (v *View) isStack(slot int) bool { return v.Stack && slot == tilespace.StackSlot }

// Close lets go of the block's tiles and of all that was saved.
func (v *View) Close() {
	for slot := range v.slots {
		if a := &v.slots[slot]; a.tile != nil {
			a.data, a.written, a.tile = nil, nil, nil
			a.unchecked, a.writable, a.tracked = 0, 0, [kindCount]bool{}
		}
	}
	clear(v.regions)
	clear(v.recent[:])
	v.Tiles, v.checkpoints, v.located.area = [tilespace.Slots]*memory.Tile{}, nil, nil
}

// forgetAccesses makes it as if no group had touched an output.
func (v *View) forgetAccesses() {
	v.clock.group++
	v.clock.block = v.clock.group
	v.stackInUse = false
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		a := &v.slots[slot]
		a.coarse = a.tracked[Write]
		for kind := range kindCount {
			a.shadows[kind].used = false
		}
	}
}

// NextGroup starts a group: what was touched so far was touched by others.
func (v *View) NextGroup() {
	v.clock.group++
	if v.Stack {
		v.emptyStack()
	}
}

func (v *View) emptyStack() {
	if v.stackInUse {
		v.slots[tilespace.StackSlot].tile.Reset()
	}
	v.stackInUse = true
}

// areaOf returns the area of a region, making it on first touch.
func (v *View) areaOf(r *storage.Region) *area {
	if a := v.regions[r]; a != nil {
		return a
	}
	a := &area{base: r.Addr(), data: r.Data(), written: r.Written(), region: r, startVersion: r.Version()}
	if !r.ReadOnly() {
		a.writable = len(a.data)
		a.tracked = [kindCount]bool{Read: v.Races && v.GlobalStores, Write: v.Races, Atomic: v.Races}
		a.logsLoads = v.GlobalScatters && !v.Ignore.Has(fault.LaneOverlap)
	}
	if !a.tracked[Read] && !a.logsLoads && a.written == nil {
		a.unchecked = len(a.data)
	}
	if v.regions == nil {
		v.regions = map[*storage.Region]*area{}
	}
	v.regions[r] = a
	return a
}

// find returns the area that holds the byte at addr, or nil, and the byte's offset.
func (v *View) find(space memory.Space, addr uint64) (*area, int) {
	if space == memory.TileSpace {
		// An address below the first slot wraps round, and so fails the test too.
		a := &v.slots[min(addr/tilespace.SlotSpacing-1, tilespace.Slots-1)]
		if !a.holds(addr) {
			return nil, 0
		}
		return a, int(addr - a.base)
	}
	for _, a := range &v.recent {
		if a != nil && a.holds(addr) {
			return a, int(addr - a.base)
		}
	}
	return v.findRegion(addr)
}

func (a *area) holds(addr uint64) bool { return addr-a.base < uint64(len(a.data)) }

// findRegion is find for a region that is not among the recent ones.
func (v *View) findRegion(addr uint64) (*area, int) {
	r := v.global.At(addr)
	if r == nil {
		return nil, 0
	}
	a := v.areaOf(r)
	copy(v.recent[1:], v.recent[:])
	v.recent[0] = a
	return a, int(addr - a.base)
}

// firstUnwritten returns the offset of the first of n bytes that nothing wrote, or -1.
func (a *area) firstUnwritten(off, n int) int {
	if a.written == nil {
		return -1
	}
	return a.written.FirstClear(off, n)
}

// Load reads one lane's bytes, which [View.Check] has passed.
func (v *View) Load(space memory.Space, addr uint64, size int) uint64 {
	a, off := v.find(space, addr)
	if off+size <= len(a.data) {
		return storage.Get(a.data[off:], size)
	}
	half := size / 2 // The bytes lie in regions that touch.
	return v.Load(space, addr, half) | v.Load(space, addr+uint64(half), half)<<(8*half)
}

// Store writes one lane's bytes, which [View.Check] has passed.
func (v *View) Store(space memory.Space, addr uint64, size int, value uint64) {
	a, off := v.find(space, addr)
	if off+size <= len(a.data) {
		storage.Put(v.changeRange(a, off, size), size, value)
		return
	}
	half := size / 2 // The bytes lie in regions that touch.
	v.Store(space, addr, half, value)
	v.Store(space, addr+uint64(half), half, value>>(8*half))
}

// changeRange returns n bytes that the caller is about to write.
func (v *View) changeRange(a *area, off, n int) []byte {
	if a.tile != nil {
		return a.tile.Change(off, n)
	}
	if v.savesForStores(a) {
		for page := off &^ (pageSize - 1); page < off+n; page += pageSize {
			v.saveForStore(a, page)
		}
	}
	return a.region.Change(off, n)
}

// changeLines is changeRange for bytes that are given line by line.
func (v *View) changeLines(a *area, lines []lineBytes) {
	if a.region != nil {
		if v.savesForStores(a) {
			newest := &a.saved[len(v.checkpoints)]
			for _, l := range lines {
				if newest.get(l.off) == nil {
					v.saveForStore(a, l.off)
				}
			}
		}
		a.region.NoteChange()
	}
	if a.written != nil {
		for _, l := range lines {
			a.written[uint(l.off)/lineSize] |= l.bytes
		}
	}
}

// RegionUse is what a block has had to do with a region.
type RegionUse struct {
	Region *storage.Region
	// Size is the region's, which a freed region no longer knows.
	Size int
	// Loaded says that the block read from it, and did not only store.
	Loaded bool
	// startVersion is the region's version when the block first touched it.
	startVersion uint64
}

// Stale reports whether bytes that the block read may have changed since.
func (u RegionUse) Stale() bool { return u.Loaded && u.Region.Version() != u.startVersion }

// RegionsUsed lists, by address, the regions that the block has touched.
func (v *View) RegionsUsed() (uses []RegionUse) {
	for r, a := range v.regions {
		uses = append(uses, RegionUse{r, len(a.data), a.wasLoaded, a.startVersion})
	}
	slices.SortFunc(uses, func(a, b RegionUse) int { return cmp.Compare(a.Region.Addr(), b.Region.Addr()) })
	return uses
}
