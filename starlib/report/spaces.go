package report

import (
	"fmt"
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

const (
	// maxRegions is how many regions of global memory one block has maps of.
	maxRegions = 12
	// maxElements is how many elements of one region are followed.
	maxElements = 1 << 20
	// pageElements is how many accessors are allocated at a time.
	pageElements = 1 << 10
)

// accessor is who made an access. The zero accessor is nobody.
type accessor struct {
	// group is one more than the group's id.
	group      int32
	step, site uint32
}

// siteLanes leaves room in a site for the 64 lanes and the scalar lane.
const siteLanes = 128

// siteOf joins an instruction's place in the body and a lane, which may be fault.None.
func siteOf(index, lane int) uint32 { return uint32(index*siteLanes + lane + 1) }

// plane holds an accessor for each element, in pages that are made when touched.
type plane []*[pageElements]accessor

func (p *plane) set(i int, who accessor) {
	number := i / pageElements
	if number >= len(*p) {
		*p = append(*p, make(plane, number+1-len(*p))...)
	}
	if (*p)[number] == nil {
		(*p)[number] = new([pageElements]accessor)
	}
	(*p)[number][i%pageElements] = who
}

func (p plane) at(i int) accessor {
	if number := i / pageElements; number < len(p) && p[number] != nil {
		return p[number][i%pageElements]
	}
	return accessor{}
}

// backing is the bytes of a tile or a region.
type backing interface {
	Read(off int, dst []byte) int
	FirstUnwritten(off, n int) int
}

// space is a tile or a region, and the last accesses to each of its elements.
type space struct {
	backing
	name, role string
	kind       memory.Space
	base       uint64
	// size is in bytes. Of a tile it is the part that was asked for.
	size int
	shape

	// The planes start at the element origin, and have at most maxElements.
	origin           int
	writers, readers plane
	// low and high are the first and last elements that were touched, if any was.
	touched   bool
	low, high int
	// anchor is the element that the map should have if it cannot have all: that of
	// the fault, or the first that an important group touched.
	anchored bool
	anchor   int
	// stride is the distance in bytes from the first access to the second.
	firstOffset, stride, accesses int
}

func (s *space) elements() int { return (s.size + s.unit - 1) / s.unit }

func (s *space) holds(kind memory.Space, addr uint64) bool {
	return s.kind == kind && addr-s.base < uint64(s.size)
}

// setAnchor moves the planes on to an element that lies beyond them. They then
// start after all that has been touched, so that they lack no access.
func (s *space) setAnchor(element int) {
	s.anchored, s.anchor = true, element
	if element >= s.origin+maxElements && element > s.high {
		s.origin, s.writers, s.readers = max(element-maxElements/4, s.high+1), nil, nil
	}
}

// touch notes an access of some bytes from an offset, which end inside the space.
func (s *space) touch(off, size int, who accessor, reads, writes bool) {
	first, last := off/s.unit, (off+size-1)/s.unit
	if !s.touched {
		s.touched, s.low, s.high, s.firstOffset = true, first, last, off
	}
	s.accesses++
	if s.accesses == 2 {
		s.stride = off - s.firstOffset
	}
	s.low, s.high = min(s.low, first), max(s.high, last)
	for i := max(first-s.origin, 0); i <= min(last-s.origin, maxElements-1); i++ {
		if writes {
			s.writers.set(i, who)
		}
		if reads {
			s.readers.set(i, who)
		}
	}
}

// spaces is all that one block has maps of.
type spaces struct {
	subject        Subject
	tiles, regions []*space
	// last is the space of the latest access, where the next one probably is too.
	last *space

	// inImportant says that the accesses now come from an important group.
	inImportant bool

	// undrawn holds the regions past maxRegions.
	undrawn map[*memory.Region]bool
	// gone says that the block touched memory which is no longer mapped as it was,
	// from goneLow to goneHigh.
	gone              bool
	goneLow, goneHigh uint64
}

// bind adds the block's tiles, and the region of its fault. A stack has no map,
// since each group has its own.
func (all *spaces) bind(s Subject) {
	all.subject = s
	r := s.Run
	for _, t := range r.Outputs() {
		all.addTile(t, outputSlot(r, t), "output", s.arrayOf(t.Tag))
	}
	for slot, t := range r.Inputs() {
		array := s.arrayOf(t.Tag)
		if array.Elem == 0 && slot < len(s.Hints.Inputs) {
			array = s.Hints.Inputs[slot]
		}
		all.addTile(t, slot, "input", array)
	}
	all.findFault()
}

// findFault makes sure that the space in which the block faulted has a map.
func (all *spaces) findFault() {
	kind, addr, ok := faultAddress(all.subject.Run)
	if !ok || kind == memory.GlobalSpace && all.mappedAt(addr) == nil {
		return
	}
	if s := all.find(kind, addr); s != nil {
		s.setAnchor(int(addr-s.base) / s.unit)
	}
}

func (all *spaces) addTile(t *memory.Tile, slot int, role string, array Array) {
	r := all.subject.Run
	s := &space{
		backing: t, name: tileName(r, slot), role: role + " tile", kind: memory.TileSpace,
		base: tilespace.SlotBase(slot), size: t.Length(),
	}
	s.shape = tileShape(t, array, smallestAccess(r.Block(), s))
	if s.layout != nil {
		s.size = t.Size()
	}
	all.tiles = append(all.tiles, s)
}

// mappedAt returns the region at an address, if the block had it there too.
func (all *spaces) mappedAt(addr uint64) *memory.Region {
	r := all.subject.Run
	region := r.Machine().Memory().At(addr)
	if region == nil {
		return nil
	}
	if _, _, existed := r.Locate(machine.Span{Region: region}); !existed {
		return nil
	}
	return region
}

// find returns the space that holds an address, or nil. It adds a region when it
// is first met.
func (all *spaces) find(kind memory.Space, addr uint64) *space {
	known := all.tiles
	if kind == memory.GlobalSpace {
		known = all.regions
	}
	if i := slices.IndexFunc(known, func(s *space) bool { return s.holds(kind, addr) }); i >= 0 {
		return known[i]
	}
	if kind != memory.GlobalSpace {
		return nil
	}
	switch region := all.mappedAt(addr); {
	case region == nil && all.gone:
		all.goneLow, all.goneHigh = min(all.goneLow, addr), max(all.goneHigh, addr)
	case region == nil:
		all.gone, all.goneLow, all.goneHigh = true, addr, addr
	case len(all.regions) < maxRegions:
		return all.addRegion(region, addr)
	case all.undrawn == nil:
		all.undrawn = map[*memory.Region]bool{region: true}
	default:
		all.undrawn[region] = true
	}
	return nil
}

func (all *spaces) addRegion(region *memory.Region, addr uint64) *space {
	s := &space{
		backing: region, name: region.Name(), role: fmt.Sprintf("memory at %#x", region.Addr()), kind: memory.GlobalSpace,
		base: region.Addr(), size: region.Size(),
	}
	if s.name == "" {
		s.name, s.role = fmt.Sprintf("%#x", s.base), "memory"
	}
	s.shape = arrayShape(all.subject.arrayOf(region.Tag), smallestAccess(all.subject.Run.Block(), s))
	// Most kernels work upwards from where they start.
	s.origin = max(min(int(addr-s.base)/s.unit-maxElements/4, s.elements()-maxElements), 0)
	all.regions = append(all.regions, s)
	return s
}

// touch notes an access, which may run on from one region into the next.
func (all *spaces) touch(kind memory.Space, addr uint64, size int, who accessor, reads, writes bool) {
	for size > 0 {
		if all.last == nil || !all.last.holds(kind, addr) {
			all.last = all.find(kind, addr)
		}
		s := all.last
		if s == nil {
			return
		}
		off := int(addr - s.base)
		n := min(size, s.size-off)
		if all.inImportant && !s.anchored {
			s.setAnchor(off / s.unit)
		}
		s.touch(off, n, who, reads, writes)
		addr, size = addr+uint64(n), size-n
	}
}

// smallestAccess returns the fewest bytes that a block may access at once in a
// space. Those serve as its elements if it has no type, so that no cell of the
// map stands for two accesses.
func smallestAccess(b *machine.Block, s *space) int {
	switch {
	case b.Kind.HasFrame():
		return isa.UD.Size()
	case b.Entry.Body == nil && b.Data.Type != nil:
		return b.Data.Type.Size()
	case b.Entry.Body == nil:
		return 1
	}
	smallest := 0
	for i := range b.Entry.Body.Instructions {
		in := &b.Entry.Body.Instructions[i]
		reaches := in.Op.Addressing != isa.NoAddress && in.Local == (s.kind == memory.TileSpace)
		if in.Base.File.Tile() {
			reaches = reaches && tilespace.SlotBase(tilespace.SlotOf(in.Base.Reg)) == s.base
		}
		if reaches && (smallest == 0 || in.Op.Size < smallest) {
			smallest = in.Op.Size
		}
	}
	return max(smallest, 1)
}
