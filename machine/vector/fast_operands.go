package vector

import (
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// This file fetches and pushes whole registers for the fast paths.

// Scratch register k below sourceCount serves source k. The other two hold a
// result on its way to the destination, and what a helper needs for a moment.
const (
	resultScratch = sourceCount + iota
	spareScratch
	scratchCount
)

// affine returns a source, extended by its type, as base + stride*lane, if
// that holds in all the lanes of mask.
func (e *Engine) affine(o *source, mask uint64) (base, stride uint64, ok bool) {
	if !o.perLane {
		return e.scalar(o), 0, true
	}
	r := e.readRegister(o)
	if !r.affine || mask&^r.on != 0 {
		return 0, 0, false
	}
	// If the last lane's value fits the type, none before it has wrapped.
	base, stride = o.extend(r.base), isa.SignExtend(r.stride, 8*int(o.size))
	last := base + (isa.Lanes-1)*stride
	return base, stride, o.extend(last) == last
}

// packed returns all lanes of a source, extended or cut to a size, to read
// only. They are valid until the next call with the same k, which is below
// sourceCount, or until scratch register k is written.
func (e *Engine) packed(o *source, size, k int) simd.Ptr {
	if lanes := e.asStored(o, size); lanes != nil {
		return lanes
	}
	return e.repack(o, size, k)
}

// asStored is packed for a vector register whose bytes are already as wanted,
// and gives nil for any other source. It is small enough to be inlined.
func (g *Group) asStored(o *source, size int) simd.Ptr {
	if int(o.vectorSize) != size {
		return nil
	}
	return g.readVector(o).lanes
}

// readVector is readRegister for a source in a vector queue, and needs no bounds check.
func (g *Group) readVector(o *source) *vectorRegister {
	queue := o.queue % counterQueue
	r := &g.vectors[queue][(g.pushes[queue]-uint64(o.depth))%ringSize]
	r.lastReadLine = o.line
	return r
}

// broadcast is a register with one value in every lane.
type broadcast struct {
	lanes [maxRegisterBytes]byte
	value uint64
	size  int
}

// broadcast returns lanes that all hold v, for source k. A constant that is
// used again and again is laid out only once.
func (e *Engine) broadcast(v uint64, size, k int) simd.Ptr {
	b := &e.broadcasts[k]
	if b.value != v || b.size != size {
		b.value, b.size = v, size
		simd.Broadcast(simd.Ptr(&b.lanes), v, size)
	}
	return simd.Ptr(&b.lanes)
}

// repack is packed for a source whose bytes are not yet as wanted.
func (e *Engine) repack(o *source, size, k int) simd.Ptr {
	if !o.perLane {
		return e.broadcast(e.scalar(o), size, k)
	}
	r := e.readRegister(o)
	if r.affine && r.stride == 0 && r.on == allLanes {
		return e.broadcast(o.extend(r.base), size, k)
	}
	out := simd.Ptr(&e.scratch[k])
	if base, stride, ok := e.affine(o, allLanes); ok {
		simd.Iota(out, base, stride, size)
		return out
	}
	if r.lanes == nil {
		r.lanes = simd.Ptr(&e.registerBytes[o.queue][e.ringIndex(o)])
		simd.Iota(r.lanes, r.base, r.stride, int(r.size))
		simd.Keep(r.lanes, r.lanes, r.on, int(r.size))
	}
	lanes := r.lanes
	if o.size != r.size { // It is a loop counter, which is readable at any width.
		lanes = simd.Ptr(&e.scratch[spareScratch])
		simd.Resize(lanes, int(o.size), r.lanes, int(r.size), false)
	}
	simd.Resize(out, size, lanes, int(o.size), o.sign != 0)
	return out
}

// workBuffer returns where lanes of a size should be put on their way to pushResized.
func (e *Engine) workBuffer(s *step, size int) simd.Ptr {
	if size == s.size {
		return e.destination(s)
	}
	return simd.Ptr(&e.scratch[resultScratch])
}

// pushResized pushes the lanes of mask, brought from a size to the destination's.
func (e *Engine) pushResized(s *step, lanes simd.Ptr, size int, signed bool, mask uint64) {
	dst := e.destination(s)
	if size != s.size {
		simd.Resize(dst, s.size, lanes, size, signed)
		lanes = dst
	}
	if mask != allLanes || lanes != dst {
		simd.Keep(dst, lanes, mask, s.size)
	}
	e.pushPacked(s, dst)
}
