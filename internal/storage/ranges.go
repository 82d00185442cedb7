package storage

// These methods move ranges of global memory for blocks that have no lanes and
// so cannot race: tile moves, frames, copies and scalar blocks. Such a block
// first tries Readable or Writable. If that gives nil, access.CheckRange says
// whether the range raises, and if it does not, Load or Store moves it.

// Readable returns the n live bytes at addr if they lie in one region and are
// all written, else nil.
func (g *Global) Readable(addr uint64, n int) []byte {
	r := g.At(addr)
	if r == nil {
		return nil
	}
	off := int(addr - r.addr)
	if n > len(r.data)-off || r.FirstUnwritten(off, n) >= 0 {
		return nil
	}
	return r.data[off : off+n]
}

// Writable returns the n live bytes at addr if they lie in one region that
// blocks may write, else nil. They count as written, so the caller must fill them.
func (g *Global) Writable(addr uint64, n int) []byte {
	r := g.At(addr)
	if r == nil || r.readOnly {
		return nil
	}
	off := int(addr - r.addr)
	if n > len(r.data)-off {
		return nil
	}
	return r.Change(off, n)
}

// Load fills dst from addr on. Every byte must be mapped, though the range may
// cross from one region into the next.
func (g *Global) Load(addr uint64, dst []byte) {
	for len(dst) > 0 {
		r := g.At(addr)
		n := copy(dst, r.data[addr-r.addr:])
		addr, dst = addr+uint64(n), dst[n:]
	}
}

// Store writes src from addr on. Every byte must be mapped, though the range
// may cross from one region into the next.
func (g *Global) Store(addr uint64, src []byte) {
	for len(src) > 0 {
		r := g.At(addr)
		off := int(addr - r.addr)
		n := copy(r.Change(off, min(len(src), len(r.data)-off)), src)
		addr, src = addr+uint64(n), src[n:]
	}
}
