package storage

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/internal/plural"
)

// The limits of one machine's global memory.
const (
	MaxRegionSize = 512 << 20
	MaxMapped     = 2 << 30
)

// Regions that are given no address go upward from firstAddress, far enough
// apart that running off one faults. Addresses are never used again, so a
// pointer into a freed region faults too.
const (
	firstAddress = 1 << 20
	minGap       = 1 << 20
)

// Global is the machine's global memory: sparse, and mapped in regions. The
// zero Global has none.
type Global struct {
	// regions holds every region and FIFO under the address of its last byte,
	// so the first entry at or after an address is the only one that can map it.
	regions btree.Map[uint64, *Region]
	// recent holds the regions that were last looked up, newest first.
	recent [4]*Region

	nextAddress uint64
	mappedBytes int
	made        int
	host        Host
}

// Host hears of changes that are made from outside a block.
type Host interface {
	// Writing is called before data is written at off.
	Writing(r *Region, off int, data []byte)
	// Freeing is called before a region is freed, and may refuse.
	Freeing(r *Region) error
}

// NewGlobal returns an empty memory that tells host of changes.
func NewGlobal(host Host) *Global { return &Global{host: host} }

// Mapping describes a region to allocate. Its fields are explained at
// memory.Mapping, which converts to it.
type Mapping struct {
	Size      int
	Data      []byte
	Name      string
	ReadOnly  bool
	Addr      uint64
	Fixed     bool
	Unwritten bool
	Sparse    bool
}

// Alloc maps a new region.
func (g *Global) Alloc(m Mapping) (*Region, error) {
	size := max(m.Size, len(m.Data))
	switch {
	case m.Size < 0 || size == 0:
		return nil, errors.New("a region needs at least 1 byte")
	case size > MaxRegionSize:
		return nil, fmt.Errorf("a region of %d bytes is past the limit of %d MiB", size, MaxRegionSize>>20)
	case size > MaxMapped-g.mappedBytes:
		return nil, fmt.Errorf("%d bytes more would take the machine's memory past the limit of %d MiB: free a region first", size, MaxMapped>>20)
	}
	addr, err := g.place(m, uint64(size))
	if err != nil {
		return nil, err
	}
	r := &Region{name: m.Name, addr: addr, serial: g.made, readOnly: m.ReadOnly, global: g}
	if err := r.makeBytes(size, m.Sparse); err != nil {
		return nil, err
	}
	if m.Unwritten {
		r.written = newBitmap(size)
	}
	copy(r.Change(0, len(m.Data)), m.Data)
	g.regions.Set(r.End()-1, r)
	g.mappedBytes += size
	g.made++
	return r, nil
}

func (r *Region) makeBytes(size int, sparse bool) error {
	if sparse {
		return r.makeSparse(size)
	}
	if err := budget.Reserve(size); err != nil {
		return err
	}
	r.data = make([]byte, size)
	return nil
}

// place returns the address for a new region.
func (g *Global) place(m Mapping, size uint64) (uint64, error) {
	if !m.Fixed {
		return g.vacancy(size), nil
	}
	if m.Addr > math.MaxUint64-size {
		return 0, fmt.Errorf("%d bytes at %#x reach the end of the address space", size, m.Addr)
	}
	if other := g.overlapping(m.Addr, m.Addr+size); other != nil {
		return 0, fmt.Errorf("%d bytes at %#x overlap %s", size, m.Addr, other)
	}
	return m.Addr, nil
}

// vacancy returns the next address with a gap on both sides of size bytes.
func (g *Global) vacancy(size uint64) uint64 {
	roundUp := func(n uint64) uint64 { return (n + minGap - 1) / minGap * minGap }
	addr, gap := max(g.nextAddress, firstAddress), roundUp(size)
	for {
		other := g.overlapping(addr-minGap, addr+size+gap)
		if other == nil {
			g.nextAddress = roundUp(addr + size + gap)
			return addr
		}
		addr = roundUp(other.End()) + minGap
	}
}

// endingAfter returns the first region or FIFO that ends after addr, or nil.
func (g *Global) endingAfter(addr uint64) (found *Region) {
	g.regions.Ascend(addr, func(_ uint64, r *Region) bool {
		found = r
		return false
	})
	return found
}

// endingBefore returns the last region or FIFO that has no byte above addr, or nil.
func (g *Global) endingBefore(addr uint64) (found *Region) {
	g.regions.Descend(addr, func(_ uint64, r *Region) bool {
		found = r
		return false
	})
	return found
}

// overlapping returns the first region or FIFO with a byte from one address up
// to another, or nil.
func (g *Global) overlapping(from, to uint64) *Region {
	if r := g.endingAfter(from); r != nil && r.addr < to {
		return r
	}
	return nil
}

// At returns the region that maps an address, or nil.
func (g *Global) At(addr uint64) *Region {
	for _, r := range &g.recent {
		if r != nil && addr-r.addr < uint64(len(r.data)) {
			return r
		}
	}
	r := g.overlapping(addr, addr+1)
	if r == nil || r.fifo {
		return nil
	}
	copy(g.recent[1:], g.recent[:])
	g.recent[0] = r
	return r
}

// Regions lists the regions by address.
func (g *Global) Regions() []*Region {
	return slices.DeleteFunc(g.regions.Values(), func(r *Region) bool { return r.fifo })
}

// Made returns how many regions have ever been allocated.
func (g *Global) Made() int { return g.made }

// Free unmaps a region, unless the host refuses.
func (g *Global) Free(r *Region) error {
	switch {
	case r == nil:
		return errors.New("there is no region to free")
	case r.global != g:
		return fmt.Errorf("%s belongs to another machine", r)
	case r.freed:
		return fmt.Errorf("%s was already freed", r)
	}
	if g.host != nil {
		if err := g.host.Freeing(r); err != nil {
			return err
		}
	}
	g.regions.Delete(r.End() - 1)
	g.drop(r)
	return nil
}

// Clear frees every region and FIFO, without asking the host.
func (g *Global) Clear() {
	for _, r := range g.regions.Values() {
		g.drop(r)
	}
	g.regions.Clear()
}

// drop lets go of a region's bytes. It may stay in g.recent, where it now
// matches no address.
func (g *Global) drop(r *Region) {
	g.mappedBytes -= len(r.data)
	if r.unmap != nil {
		r.unmap()
	}
	r.freed, r.data, r.written, r.unmap = true, nil, nil, nil
	r.version++
}

// Copy returns a memory with the same regions and FIFOs at the same addresses,
// which shares no bytes with g and tells host of changes.
func (g *Global) Copy(host Host) (*Global, error) {
	if err := budget.Reserve(g.mappedBytes); err != nil {
		return nil, err
	}
	c := &Global{nextAddress: g.nextAddress, mappedBytes: g.mappedBytes, made: g.made, host: host}
	for _, r := range g.regions.Values() {
		twin := *r
		twin.global, twin.data, twin.written, twin.unmap = c, slices.Clone(r.data), slices.Clone(r.written), nil
		c.regions.Set(twin.End()-1, &twin)
	}
	return c, nil
}

// IsNearRegion reports whether an address is so near a region that it was likely
// meant to lie in it.
func (g *Global) IsNearRegion(addr uint64) bool {
	next, previous := g.endingAfter(addr), g.endingBefore(addr)
	return next != nil && next.addr-min(addr, next.addr) <= minGap/2 || previous != nil && addr-previous.End() <= minGap/2
}

// Describe names an address by the nearest region, for a message.
func (g *Global) Describe(addr uint64) string {
	next, previous := g.endingAfter(addr), g.endingBefore(addr)
	if next != nil && next.addr <= addr {
		return fmt.Sprintf("%#x is byte %d of %s", addr, addr-next.addr, next)
	}
	before, after := uint64(math.MaxUint64), uint64(math.MaxUint64)
	if previous != nil {
		after = addr - previous.End()
	}
	if next != nil {
		before = next.addr - addr
	}
	switch {
	case !g.IsNearRegion(addr):
		return fmt.Sprintf("no region is near %#x", addr)
	case after == 0:
		return fmt.Sprintf("%#x is the first byte past %s", addr, previous)
	case after < before:
		return fmt.Sprintf("%#x is %s past the end of %s", addr, plural.Count(int(after), "byte"), previous)
	}
	return fmt.Sprintf("%#x is %s before %s", addr, plural.Count(int(before), "byte"), next)
}
