package storage

import (
	"fmt"

	"example.com/lxsh/internal/plural"
)

// Region is a mapped range of global memory.
type Region struct {
	// Tag is the host's own note, such as the type to read the region as.
	Tag any

	name   string
	addr   uint64
	serial int
	global *Global

	data []byte
	// written is nil unless the region started unwritten.
	written Bitmap
	// version rises whenever any byte may have changed.
	version uint64
	// unmap returns a sparse region's bytes to the operating system. It is nil
	// for bytes on the Go heap.
	unmap func()

	readOnly, fifo, freed bool
}

// Addr returns the address of the region's first byte.
func (r *Region) Addr() uint64 { return r.addr }

// End returns the address after the region's last byte.
func (r *Region) End() uint64 { return r.addr + uint64(len(r.data)) }

// Serial returns how many regions were allocated before this one.
func (r *Region) Serial() int { return r.serial }

// Name returns the name that the region was given, if any.
func (r *Region) Name() string { return r.name }

// ReadOnly reports whether blocks may only read the region.
func (r *Region) ReadOnly() bool { return r.readOnly }

// Freed reports whether the region has been unmapped.
func (r *Region) Freed() bool { return r.freed }

// Memory returns the memory that the region is, or was, part of.
func (r *Region) Memory() *Global { return r.global }

// Data returns the region's live bytes, or nil once it is freed. The slice
// must not be kept, since freeing may return the bytes to the operating
// system. To write them, use [Region.Change].
func (r *Region) Data() []byte { return r.data }

// Written returns the live bitmap of written bytes, or nil if the region did
// not start unwritten.
func (r *Region) Written() Bitmap { return r.written }

// Version returns a number that differs once any byte may have changed.
func (r *Region) Version() uint64 { return r.version }

// NoteChange gives the region a new version, for a caller that has changed its
// bytes other than through [Region.Change].
func (r *Region) NoteChange() { r.version++ }

// RestoreVersion gives the region back a version, for a caller that has put
// back every byte as it was then.
func (r *Region) RestoreVersion(version uint64) { r.version = version }

// FirstUnwritten returns the offset of the first of n bytes from off that
// nothing wrote, or -1.
func (r *Region) FirstUnwritten(off, n int) int {
	if r.written == nil {
		return -1
	}
	return r.written.FirstClear(off, n)
}

// Change marks n bytes as written, and returns them for the caller to fill. It
// is a block's way to write, so the host is not told.
func (r *Region) Change(off, n int) []byte {
	r.version++
	if r.written != nil {
		r.written.Set(off, n)
	}
	return r.data[off : off+n]
}

// Write changes the region's bytes from outside a block, and tells the host.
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
	copy(r.Change(off, len(data)), data)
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
