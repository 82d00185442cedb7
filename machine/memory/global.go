package memory

import (
	"slices"

	"example.com/lxsh/internal/storage"
)

// MaxRegionSize is the most bytes that one region may have.
const MaxRegionSize = storage.MaxRegionSize

// Global is a machine's global memory: sparse, and mapped in regions.
type Global storage.Global

func (g *Global) stored() *storage.Global { return (*storage.Global)(g) }

// Mapping describes a region to allocate.
type Mapping struct {
	// Size is in bytes; 0 means that of Data.
	Size int
	// Data is copied into the first bytes. The rest are 0.
	Data []byte
	// Name appears in messages.
	Name string
	// ReadOnly keeps blocks from writing the region. The host still may.
	ReadOnly bool
	// Addr is where to put the region, if Fixed is set. Otherwise it gets an
	// address far from all others, so that running off it faults.
	Addr  uint64
	Fixed bool
	// Unwritten makes a load of a byte raise uninitialized-read until Data, a
	// store or the host has written it.
	Unwritten bool
	// Sparse suits a large region of which little is used, such as a call
	// stack: it costs memory and time only where it is touched.
	Sparse bool
}

// Alloc maps a new region.
func (g *Global) Alloc(m Mapping) (*Region, error) {
	r, err := g.stored().Alloc(storage.Mapping(m))
	return (*Region)(r), err
}

// Free unmaps a region. Its address is not given out again.
func (g *Global) Free(r *Region) error { return g.stored().Free(r.stored()) }

// At returns the region that maps an address, or nil.
func (g *Global) At(addr uint64) *Region { return (*Region)(g.stored().At(addr)) }

// Regions lists the regions by address.
func (g *Global) Regions() []*Region {
	var regions []*Region
	for _, r := range g.stored().Regions() {
		regions = append(regions, (*Region)(r))
	}
	return regions
}

// Describe names an address by the nearest region, for a message.
func (g *Global) Describe(addr uint64) string { return g.stored().Describe(addr) }

// Region is a mapped range of global memory. Its field Tag is free for the
// host's own note, such as the type to read the region as.
type Region storage.Region

func (r *Region) stored() *storage.Region { return (*storage.Region)(r) }

// Addr returns the address of the region's first byte.
func (r *Region) Addr() uint64 { return r.stored().Addr() }

// Size returns the region's size in bytes; 0 once it is freed.
func (r *Region) Size() int { return len(r.stored().Data()) }

// Name returns the name that the region was given, if any.
func (r *Region) Name() string { return r.stored().Name() }

// ReadOnly reports whether blocks may only read the region.
func (r *Region) ReadOnly() bool { return r.stored().ReadOnly() }

// Freed reports whether the region has been unmapped.
func (r *Region) Freed() bool { return r.stored().Freed() }

// Memory returns the memory that the region is, or was, part of.
func (r *Region) Memory() *Global { return (*Global)(r.stored().Memory()) }

// Bytes returns a copy of the region's bytes; nil once it is freed. For a few
// of them, [Region.Read] is quicker.
func (r *Region) Bytes() []byte { return slices.Clone(r.stored().Data()) }

// Read copies the bytes from off on into dst, and returns how many there were.
func (r *Region) Read(off int, dst []byte) int { return readAt(r.stored().Data(), off, dst) }

// FirstUnwritten returns the offset of the first of n bytes from off that
// nothing wrote, or -1. Only a region that started unwritten has any.
func (r *Region) FirstUnwritten(off, n int) int {
	off, n = within(off, n, r.Size())
	return r.stored().FirstUnwritten(off, n)
}

// Write changes the region's bytes from outside a block.
func (r *Region) Write(off int, data []byte) error { return r.stored().Write(off, data) }

func (r *Region) String() string { return r.stored().String() }

// within cuts a range of n bytes from off down to what lies inside size bytes.
func within(off, n, size int) (int, int) {
	n = max(n, 0)
	if off < 0 {
		off, n = 0, max(n+off, 0)
	}
	off = min(off, size)
	return off, min(n, size-off)
}

func readAt(data []byte, off int, dst []byte) int {
	if off < 0 || off > len(data) {
		return 0
	}
	return copy(dst, data[off:])
}
