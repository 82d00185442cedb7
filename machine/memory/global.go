package memory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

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
	regions []*Region // by address; FIFOs too
	next    uint64
	mapped  int
	made    int
	host    Host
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

// Region is a mapped range of global memory.
type Region struct {
	// Tag is the host's own note, such as the type to read the region as.
	Tag any

	name     string
	addr     uint64
	serial   int
	data     []byte
	readOnly bool
	fifo     bool
	freed    bool
	global   *Global
}

// Mapping describes a region to allocate.
type Mapping struct {
	Size     int    // in bytes; 0 means that of Data
	Data     []byte // its first bytes, copied; the rest are 0
	Name     string // for messages
	ReadOnly bool   // to blocks; the host may still write
	Addr     uint64 // where to put it, if Fixed
	Fixed    bool
}

// Alloc maps a new region.
func (g *Global) Alloc(m Mapping) (*Region, error) {
	size := max(m.Size, len(m.Data))
	switch {
	case m.Size < 0 || size == 0:
		return nil, errors.New("a region needs at least 1 byte")
	case size > MaxRegionSize:
		return nil, fmt.Errorf("a region of %d bytes is past the limit of %d MiB", size, MaxRegionSize>>20)
	case size > MaxMapped-g.mapped:
		return nil, fmt.Errorf("%d bytes more would take the machine's memory past the limit of %d MiB: free a region first", size, MaxMapped>>20)
	}
	if err := budget.Reserve(size); err != nil {
		return nil, err
	}
	addr := m.Addr
	if !m.Fixed {
		addr = g.vacancy(uint64(size))
	} else if addr > math.MaxUint64-uint64(size) {
		return nil, fmt.Errorf("%d bytes at %#x reach the end of the address space", size, addr)
	} else if other := g.overlapping(addr, addr+uint64(size)); other != nil {
		return nil, fmt.Errorf("%d bytes at %#x overlap %s", size, addr, other)
	}
	r := &Region{name: m.Name, addr: addr, serial: g.made, data: make([]byte, size), readOnly: m.ReadOnly, global: g}
	copy(r.data, m.Data)
	g.regions = slices.Insert(g.regions, g.search(addr), r)
	g.mapped += size
	g.made++
	return r, nil
}

// vacancy returns the next address with a gap on both sides of size bytes.
func (g *Global) vacancy(size uint64) uint64 {
	roundUp := func(n uint64) uint64 { return (n + minGap - 1) / minGap * minGap }
	addr, gap := max(g.next, firstAddress), roundUp(size)
	for {
		other := g.overlapping(addr-minGap, addr+size+gap)
		if other == nil {
			g.next = roundUp(addr + size + gap)
			return addr
		}
		addr = roundUp(other.end()) + minGap
	}
}

// search returns the index of the first region that ends after addr.
func (g *Global) search(addr uint64) int {
	return sort.Search(len(g.regions), func(i int) bool { return g.regions[i].end() > addr })
}

func (g *Global) overlapping(from, to uint64) *Region {
	if i := g.search(from); i < len(g.regions) && g.regions[i].addr < to {
		return g.regions[i]
	}
	return nil
}

// At returns the region that maps an address, or nil.
func (g *Global) At(addr uint64) *Region {
	if r := g.overlapping(addr, addr+1); r != nil && !r.fifo {
		return r
	}
	return nil
}

// Regions lists the regions by address.
func (g *Global) Regions() []*Region {
	return slices.DeleteFunc(slices.Clone(g.regions), func(r *Region) bool { return r.fifo })
}

// Made returns how many regions have ever been allocated.
func (g *Global) Made() int { return g.made }

// Free unmaps a region.
func (g *Global) Free(r *Region) error {
	switch {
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
	i := g.search(r.addr)
	g.regions = slices.Delete(g.regions, i, i+1)
	g.drop(r)
	return nil
}

// Clear frees every region and FIFO, without asking the host.
func (g *Global) Clear() {
	for _, r := range g.regions {
		g.drop(r)
	}
	g.regions = nil
}

func (g *Global) drop(r *Region) {
	g.mapped -= len(r.data)
	r.freed, r.data = true, nil
}

// Describe names an address by the nearest region, for a message.
func (g *Global) Describe(addr uint64) string {
	i := g.search(addr)
	if i < len(g.regions) && g.regions[i].addr <= addr {
		return fmt.Sprintf("%#x is byte %d of %s", addr, addr-g.regions[i].addr, g.regions[i])
	}
	before, after := uint64(math.MaxUint64), uint64(math.MaxUint64)
	if i > 0 {
		after = addr - g.regions[i-1].end()
	}
	if i < len(g.regions) {
		before = g.regions[i].addr - addr
	}
	switch {
	case min(before, after) > minGap/2:
		return fmt.Sprintf("no region is near %#x", addr)
	case after == 0:
		return fmt.Sprintf("%#x is the first byte past %s", addr, g.regions[i-1])
	case after < before:
		return fmt.Sprintf("%#x is %s past the end of %s", addr, plural.Count(int(after), "byte"), g.regions[i-1])
	}
	return fmt.Sprintf("%#x is %s before %s", addr, plural.Count(int(before), "byte"), g.regions[i])
}

// Addr returns the address of the region's first byte.
func (r *Region) Addr() uint64 { return r.addr }

// Serial returns how many regions were allocated before this one. It tells
// apart regions that were given one address.
func (r *Region) Serial() int { return r.serial }

// Name returns the name that the region was given, if any.
func (r *Region) Name() string { return r.name }

// ReadOnly reports whether blocks may only read the region.
func (r *Region) ReadOnly() bool { return r.readOnly }

// Freed reports whether the region has been unmapped.
func (r *Region) Freed() bool { return r.freed }

// Memory returns the memory that the region is, or was, part of.
func (r *Region) Memory() *Global { return r.global }

// Bytes returns the region's live bytes, to read only; nil once it is freed.
func (r *Region) Bytes() []byte { return r.data }

func (r *Region) end() uint64 { return r.addr + uint64(len(r.data)) }

// Write changes the region's bytes from outside a block.
func (r *Region) Write(off int, data []byte) error {
	if r.freed {
		return fmt.Errorf("%s was freed", r)
	}
	if off < 0 || off > len(r.data)-len(data) {
		return fmt.Errorf("%s at offset %d do not fit %s", plural.Count(len(data), "byte"), off, r)
	}
	if host := r.global.host; host != nil {
		host.Writing(r, off, data)
	}
	copy(r.data[off:], data)
	return nil
}

func (r *Region) String() string {
	switch {
	case r.fifo:
		return fmt.Sprintf("the FIFO at %#x", r.addr)
	case r.freed && r.name == "":
		return fmt.Sprintf("the region at %#x", r.addr)
	case r.freed:
		return fmt.Sprintf("region %q at %#x", r.name, r.addr)
	case r.name == "":
		return fmt.Sprintf("the region at %#x (%s)", r.addr, plural.Count(len(r.data), "byte"))
	}
	return fmt.Sprintf("region %q at %#x (%s)", r.name, r.addr, plural.Count(len(r.data), "byte"))
}
