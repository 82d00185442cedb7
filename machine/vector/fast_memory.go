package vector

import (
	"math/bits"
	"unsafe"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// selectAccessPath chooses the fast path of a load, a store, a bridge or an
// atomic. Uniform says that none of its operands is per-lane.
func selectAccessPath(s *step, uniform bool) {
	class, row := s.in.Op.Class, s.in.Contiguous
	switch {
	case s.once && class == isa.Load:
		s.fast = fastScalarLoad
	case s.once && class == isa.Store:
		s.fast = fastScalarStore
	case s.once:
		// An atomic in one lane is left to the executor.
	case class == isa.Load && uniform:
		s.fast = fastUniformLoad
	case class == isa.Load:
		s.fast = choose[fastPath](row && s.size == s.accessSize, fastRowLoad, fastLoad)
	case class == isa.Store:
		s.fast = choose[fastPath](row, fastRowStore, fastStore)
	case class == isa.LoadBridge:
		s.fast = choose[fastPath](row, fastRowLoadBridge, fastLoadBridge)
	case class == isa.StoreBridge:
		s.fast = choose[fastPath](row, fastRowStoreBridge, fastStoreBridge)
	case class == isa.Atomic:
		selectAtomicPath(s)
	}
}

// describeAccess is listAddresses, but gives base + stride*lane where it can,
// and otherwise works on whole registers.
func (e *Engine) describeAccess(s *step, mask uint64, a *memory.Access) {
	a.Space, a.Size, a.Mask, a.Listed = s.space, s.accessSize, mask, false
	switch {
	case e.code.plain:
		e.listAddresses(s, mask, a)
	case s.addressing == access.Scalar:
		a.Base, a.Stride = e.scalarAddress(s), 0
	case s.laneStride == 0:
		e.describePerLaneAccess(s, a)
	default:
		start, sideBySide := e.rowAddress(s, e.scalarAddress(s))
		a.Base, a.Stride = start, s.laneStride
		if !sideBySide {
			e.listAddresses(s, mask, a)
		}
	}
}

func (e *Engine) describePerLaneAccess(s *step, a *memory.Access) {
	shift := s.shift % 64
	base, baseStride, baseIsAffine := e.affine(&s.base, a.Mask)
	offset, offsetStride, offsetIsAffine := e.affine(&s.offset, a.Mask)
	if baseIsAffine && offsetIsAffine {
		a.Base, a.Stride = base+offset<<shift, baseStride+offsetStride<<shift
		return
	}
	a.Listed = true
	simd.AddShifted(simd.Ptr(&a.List), e.packed(&s.base, 8, 1), e.packed(&s.offset, 8, 2), shift)
}

// activeAccess describes a step's access under the mask in e.access. It
// returns nil if no lane is active, which is left to the executor.
func (e *Engine) activeAccess(s *step) *memory.Access {
	if e.P() == 0 {
		return nil
	}
	e.describeAccess(s, e.P(), &e.access)
	return &e.access
}

// contiguousRange returns the bytes of an access's lanes as one range, if the
// lanes of mask are consecutive and so are their elements. Skipped is the bytes
// of the lanes before them.
func contiguousRange(a *memory.Access, mask uint64) (skipped, n int, ok bool) {
	first := bits.TrailingZeros64(mask)
	shifted := mask >> (first % 64)
	ok = !a.Listed && a.Stride == uint64(a.Size) && shifted&(shifted+1) == 0
	return first * a.Size, bits.OnesCount64(mask) * a.Size, ok
}

// constantLanes returns all 64 lanes of a load, if they lie side by side in
// the written part of an input tile, or else nil.
func (e *Engine) constantLanes(a *memory.Access) simd.Ptr {
	if a.Space != memory.TileSpace || a.Listed || a.Stride != uint64(a.Size) {
		return nil
	}
	return simd.Ptr(unsafe.SliceData(e.mem.Constant(a.Base, isa.Lanes*a.Size)))
}

func fastLoad(e *Engine, s *step) bool {
	a := e.activeAccess(s)
	if a == nil {
		return false
	}
	if !a.Listed && a.Stride == 0 {
		return e.loadUniform(s, a.Base)
	}
	lanes := e.constantLanes(a)
	if lanes == nil {
		lanes = e.workBuffer(s, a.Size)
		loaded := e.tryGather(a, laneBytes(lanes, a.Size))
		if !loaded {
			return false
		}
	}
	e.pushResized(s, lanes, a.Size, s.in.Op.Signed, a.Mask)
	return true
}

func fastUniformLoad(e *Engine, s *step) bool {
	if e.P() == 0 {
		return false
	}
	addr := e.scalarAddress(s)
	// The usual case, an element of an input tile that is not extended, is spared two calls.
	if b := e.mem.Constant(addr, s.accessSize); b != nil && s.space == memory.TileSpace && s.size <= s.accessSize {
		e.pushAffine(s, storage.Get(b, s.accessSize), 0, e.P())
		return true
	}
	return e.loadUniform(s, addr)
}

// loadUniform loads one element into all active lanes.
func (e *Engine) loadUniform(s *step, addr uint64) bool {
	v, ok := e.tryLoadValue(s, addr)
	if ok {
		e.pushAffine(s, v, 0, e.P())
	}
	return ok
}

// tryLoadValue checks the load of one element, and returns it extended.
func (e *Engine) tryLoadValue(s *step, addr uint64) (v uint64, ok bool) {
	size := s.accessSize
	var b []byte
	if s.space == memory.TileSpace {
		b = e.mem.Constant(addr, size)
	}
	if b == nil {
		b = e.mem.TryRead(s.space, addr, size)
	}
	if b == nil {
		return 0, false
	}
	v = storage.Get(b, size)
	if s.size > size {
		v = extendLoaded(s.in.Op, v)
	}
	return v, true
}

// tryGather checks a load and puts its lanes into dst, unless that is nil.
func (e *Engine) tryGather(a *memory.Access, dst []byte) bool {
	skipped, n, sideBySide := contiguousRange(a, a.Mask)
	if !sideBySide {
		return e.mem.TryGather(a, dst)
	}
	b := e.mem.TryRead(a.Space, a.Base+uint64(skipped), n)
	if dst != nil {
		copy(dst[skipped:], b)
	}
	return b != nil
}

// tryScatter checks and makes a store of packed lanes.
func (e *Engine) tryScatter(s *step, a *memory.Access, src []byte) bool {
	if skipped, n, sideBySide := contiguousRange(a, a.Mask); sideBySide {
		b := e.mem.TryWrite(a.Space, a.Base+uint64(skipped), n)
		copy(b, src[skipped:])
		return b != nil
	}
	if !a.Listed && a.Stride == uint64(a.Size) {
		b := e.mem.TryWriteSome(a)
		if b != nil {
			simd.Select(simd.Ptr(&b[0]), simd.Ptr(&src[0]), simd.Ptr(&b[0]), a.Mask, a.Size)
			return true
		}
	}
	return e.mem.TryScatter(a, src, s.addressing)
}

func fastStore(e *Engine, s *step) bool {
	a := e.activeAccess(s)
	if a == nil || e.bridge.Exposed(a.Space, nil) {
		return false
	}
	size := a.Size
	lanes := e.packed(&s.src[0], size, 0)
	if s.addressing == access.Scalar {
		return e.storeOnce(a, lanes)
	}
	return e.tryScatter(s, a, laneBytes(lanes, size))
}

// storeOnce serves lanes that all store through one scalar address. If they
// agree, that is one store by the group.
func (e *Engine) storeOnce(a *memory.Access, lanes simd.Ptr) bool {
	v, agree := e.commonValue(lanes, a.Size, a.Mask)
	if !agree {
		return false
	}
	return e.tryStoreValue(a.Space, a.Base, a.Size, v)
}

func (e *Engine) tryStoreValue(space memory.Space, addr uint64, size int, v uint64) bool {
	b := e.mem.TryWrite(space, addr, size)
	if b == nil {
		return false
	}
	storage.Put(b, size, v)
	return true
}

func fastLoadBridge(e *Engine, s *step) bool {
	a := e.activeAccess(s)
	if a == nil {
		return false
	}
	admitted := e.tryGather(a, nil)
	if admitted {
		copyAccess(&e.openEntry(s).Src, a)
	}
	return admitted
}

func fastStoreBridge(e *Engine, s *step) bool {
	a, entry := e.activeAccess(s), e.entryOf(s)
	if a == nil || entry.Src.Size != a.Size || !entry.Intact(a.Mask) || e.bridge.Exposed(a.Space, entry) {
		return false
	}
	lanes := e.sourceLanes(&entry.Src, a)
	if lanes == nil {
		return false
	}
	stored := e.tryScatter(s, a, lanes)
	if stored {
		copyAccess(&entry.Dst, a)
		e.bridge.Complete(entry, s.in.Line)
	}
	return stored
}

// sourceLanes returns the packed lanes that a bridge moves from src to dst, or nil.
func (e *Engine) sourceLanes(src, dst *memory.Access) []byte {
	skipped, n, srcIsRange := contiguousRange(src, dst.Mask)
	_, _, dstIsRange := contiguousRange(dst, dst.Mask)
	if srcIsRange && dstIsRange && skipped == 0 {
		// The move is then one copy, which reads before it writes.
		return e.mem.Peek(src.Space, src.Base, n)
	}
	lanes := e.scratch[0][:]
	found := e.mem.PeekLanes(src, lanes)
	if !found {
		return nil
	}
	return lanes
}

func fastScalarLoad(e *Engine, s *step) bool {
	v, ok := e.tryLoadValue(s, e.scalarAddress(s))
	if ok {
		e.writeScalar(s, v)
	}
	return ok
}

func fastScalarStore(e *Engine, s *step) bool {
	if e.bridge.Exposed(s.space, nil) {
		return false
	}
	return e.tryStoreValue(s.space, e.scalarAddress(s), s.accessSize, e.scalar(&s.src[0]))
}
