package vector

import (
	"math/bits"

	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func tuneAccess(s *step, uniform bool) {
	in := s.in
	s.space, s.accessSize = spaceOf(in), in.Op.Size
	s.scalarAddress = !s.base.perLane && !s.offset.perLane
	if in.Contiguous {
		s.laneStride = uint64(in.Op.Size)
	}
	switch class := in.Op.Class; {
	case s.once && !uniform:
	case s.once:
		s.fast = pick[fastPath](class == isa.Load, fastScalarLoad, fastScalarStore)
	case class == isa.Load && in.Contiguous && in.Local && s.size == s.accessSize:
		s.fast = fastRowLoad
	case class == isa.Load && uniform:
		s.fast = fastUniformLoad
	case class == isa.Load:
		s.fast = fastLoad
	case class == isa.Store && in.Contiguous:
		s.fast = fastRowStore
	case class == isa.Store:
		s.fast = fastStore
	case class == isa.LoadBridge:
		s.fast = pick[fastPath](in.Contiguous, fastRowLoadBridge, fastLoadBridge)
	default:
		s.fast = pick[fastPath](in.Contiguous, fastRowStoreBridge, fastStoreBridge)
	}
}

func (e *Engine) scalarAddress(s *step) uint64 {
	return e.scalar(&s.base) + e.scalar(&s.offset)<<(s.shift%64)
}

// addresses works out an access under the mask, as base + stride*lane where it
// can. It returns nil if the access must take the general way.
func (e *Engine) addresses(s *step) *memory.Access {
	a, p := &e.access, e.P()
	if p == 0 || e.spy != nil {
		return nil
	}
	a.Space, a.Size, a.Mask, a.Listed = s.space, s.accessSize, p, false
	if s.scalarAddress {
		lc0 := &e.vectors[counterQueue][0]
		if s.laneStride != 0 && !lc0.affine {
			return e.listAddresses(s, p)
		}
		a.Base, a.Stride = e.scalarAddress(s)+lc0.base*s.laneStride, s.laneStride
		return a
	}
	base, dbase, ok := e.affine(&s.base, p)
	offset, doffset, ok2 := e.affine(&s.offset, p)
	if ok && ok2 {
		a.Base, a.Stride = base+offset<<s.shift, dbase+doffset<<s.shift
		return a
	}
	bases, offsets, shift := (*[isa.Lanes]uint64)(e.packed(&s.base, 8, 1)), (*[isa.Lanes]uint64)(e.packed(&s.offset, 8, 2)), s.shift%64
	for lane := range a.List {
		a.List[lane] = bases[lane] + offsets[lane]<<shift
	}
	a.Listed = true
	return a
}

// run returns the bytes of an access's lanes as one range, if the lanes of
// mask are consecutive and so are their elements. Skip is the bytes of the
// lanes before them.
func run(a *memory.Access, mask uint64) (skip, n int, ok bool) {
	first := bits.TrailingZeros64(mask)
	shifted := mask >> (first % 64)
	return first * a.Size, bits.OnesCount64(mask) * a.Size, !a.Listed && a.Stride == uint64(a.Size) && shifted&(shifted+1) == 0
}

// constantLanes returns all 64 lanes of a load, if they lie side by side in
// the written part of an input tile.
func (e *Engine) constantLanes(a *memory.Access) simd.Ptr {
	if a.Space != memory.TileSpace || a.Listed || a.Stride != uint64(a.Size) {
		return nil
	}
	if b := e.mem.Constant(a.Base); len(b) >= isa.Lanes*a.Size {
		return simd.Ptr(&b[0])
	}
	return nil
}

func fastLoad(e *Engine, s *step) bool {
	a := e.addresses(s)
	if a == nil {
		return false
	}
	if !a.Listed && a.Stride == 0 {
		return e.loadUniform(s, a.Base)
	}
	lanes := e.constantLanes(a)
	if lanes == nil {
		if lanes = e.workRoom(s, a.Size); !e.gather(a, laneBytes(lanes, a.Size)) {
			return false
		}
	}
	e.pushResized(s, lanes, a.Size, s.in.Op.Signed, a.Mask)
	return true
}

func fastUniformLoad(e *Engine, s *step) bool {
	return e.P() != 0 && e.spy == nil && e.loadUniform(s, e.scalarAddress(s))
}

func (e *Engine) loadUniform(s *step, addr uint64) bool {
	b := e.mem.TryRead(s.space, addr, s.accessSize)
	if b == nil {
		return false
	}
	v := memory.Get(b, s.accessSize)
	if s.size > s.accessSize {
		v = loaded(s.in.Op, v)
	}
	e.pushAffine(s, v, 0, e.P())
	return true
}

// gather checks a load and puts its lanes into dst, unless that is nil.
func (e *Engine) gather(a *memory.Access, dst []byte) bool {
	skip, n, ok := run(a, a.Mask)
	if !ok {
		return e.mem.TryGather(a, dst)
	}
	b := e.mem.TryRead(a.Space, a.Base+uint64(skip), n)
	if dst != nil {
		copy(dst[skip:], b)
	}
	return b != nil
}

// scatter checks and makes a store of packed lanes.
func (e *Engine) scatter(a *memory.Access, src []byte) bool {
	skip, n, ok := run(a, a.Mask)
	if ok {
		b := e.mem.TryWrite(a.Space, a.Base+uint64(skip), n)
		copy(b, src[skip:])
		return b != nil
	}
	if !a.Listed && a.Stride == uint64(a.Size) {
		if b := e.mem.TryWriteSome(a); b != nil {
			simd.Select(simd.Ptr(&b[0]), simd.Ptr(&src[0]), simd.Ptr(&b[0]), a.Mask, a.Size)
			return true
		}
	}
	return e.mem.TryScatter(a, src)
}

func fastStore(e *Engine, s *step) bool {
	a := e.addresses(s)
	return a != nil && !e.bridge.Exposed(a.Space, nil) && e.scatter(a, laneBytes(e.packed(&s.src[0], a.Size, 0), a.Size))
}

func fastLoadBridge(e *Engine, s *step) bool {
	a := e.addresses(s)
	if a == nil || !e.gather(a, nil) {
		return false
	}
	e.openEntry(s).Src.Set(a)
	return true
}

func fastStoreBridge(e *Engine, s *step) bool {
	a, entry := e.addresses(s), e.entryOf(s)
	if a == nil || entry.Src.Size != a.Size || !entry.Intact(a.Mask) || e.bridge.Exposed(a.Space, entry) {
		return false
	}
	src := &entry.Src
	_, n, srcRun := run(src, a.Mask)
	_, _, dstRun := run(a, a.Mask)
	var lanes []byte
	if srcRun && dstRun && a.Mask&1 != 0 {
		lanes = e.mem.Peek(src.Space, src.Base, n) // one copy, which reads before it writes
	} else if e.mem.PeekLanes(src, e.scratch[0][:]) {
		lanes = e.scratch[0][:]
	}
	if lanes == nil || !e.scatter(a, lanes) {
		return false
	}
	entry.Dst.Set(a)
	e.bridge.Complete(entry, s.in.Line)
	return true
}

func fastScalarLoad(e *Engine, s *step) bool {
	if e.spy != nil {
		return false
	}
	b := e.mem.TryRead(s.space, e.scalarAddress(s), s.accessSize)
	if b != nil {
		e.writeScalar(s, loaded(s.in.Op, memory.Get(b, s.accessSize)))
	}
	return b != nil
}

func fastScalarStore(e *Engine, s *step) bool {
	if e.spy != nil || e.bridge.Exposed(s.space, nil) {
		return false
	}
	b := e.mem.TryWrite(s.space, e.scalarAddress(s), s.accessSize)
	if b != nil {
		memory.Put(b, s.accessSize, e.scalar(&s.src[0]))
	}
	return b != nil
}
