package vector

import (
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The commonest access of all is a row: all 64 lanes, side by side. These
// paths serve accesses with a bare lc0 term. They take a row as one range, and
// hand anything else to fast_memory.go.

// rowAddress returns the address of lane 0 of an access with a bare lc0 term,
// given its scalar part, and whether the other lanes follow it side by side.
func (g *Group) rowAddress(s *step, scalarPart uint64) (addr uint64, sideBySide bool) {
	if s.mayReachStack && onStack(scalarPart) {
		return scalarPart, true
	}
	lc0 := &g.vectors[counterQueue][0]
	return scalarPart + lc0.base*s.laneStride, lc0.affine
}

// fastRowLoad copies nothing from an input tile: the register points into it.
func fastRowLoad(e *Engine, s *step) bool {
	addr, sideBySide := e.rowAddress(s, e.scalarAddress(s))
	if !sideBySide || e.P() != allLanes {
		return fastLoad(e, s)
	}
	n := isa.Lanes * s.size
	if s.space == memory.TileSpace {
		if lanes := e.mem.Constant(addr, n); lanes != nil {
			e.pushPacked(s, simd.Ptr(&lanes[0]))
			return true
		}
	}
	src := e.mem.TryRead(s.space, addr, n)
	if src == nil {
		return false
	}
	dst := e.destination(s)
	copy(laneBytes(dst, s.size), src)
	e.pushPacked(s, dst)
	return true
}

func fastRowStore(e *Engine, s *step) bool {
	addr, sideBySide := e.rowAddress(s, e.scalarAddress(s))
	if !sideBySide || e.P() != allLanes || e.bridge.OpenCount() > 0 {
		return fastStore(e, s)
	}
	size := s.accessSize
	dst := e.mem.TryWrite(s.space, addr, isa.Lanes*size)
	if dst == nil {
		return false
	}
	copy(dst, laneBytes(e.packed(&s.src[0], size, 0), size))
	return true
}

func fastRowLoadBridge(e *Engine, s *step) bool {
	addr, sideBySide := e.rowAddress(s, e.scalarAddress(s))
	if !sideBySide || e.P() != allLanes {
		return fastLoadBridge(e, s)
	}
	src := e.mem.TryRead(s.space, addr, isa.Lanes*s.accessSize)
	if src == nil {
		return false
	}
	setRow(&e.openEntry(s).Src, s, addr)
	return true
}

func fastRowStoreBridge(e *Engine, s *step) bool {
	addr, sideBySide := e.rowAddress(s, e.scalarAddress(s))
	entry, size := e.entryOf(s), s.accessSize
	if !sideBySide || e.P() != allLanes || !isRow(&entry.Src, size) || !entry.Intact(allLanes) || e.bridge.OpenCount() > 1 {
		return fastStoreBridge(e, s)
	}
	src := e.mem.Peek(entry.Src.Space, entry.Src.Base, isa.Lanes*size)
	if src == nil {
		return false
	}
	dst := e.mem.TryWrite(s.space, addr, len(src))
	if dst == nil {
		return false
	}
	copy(dst, src)
	setRow(&entry.Dst, s, addr)
	e.bridge.Complete(entry, s.in.Line)
	return true
}

// setRow makes a the access of a step to the row at addr.
func setRow(a *memory.Access, s *step, addr uint64) {
	a.Space, a.Size, a.Mask, a.Listed, a.Base, a.Stride = s.space, s.accessSize, allLanes, false, addr, s.laneStride
}

// isRow reports whether a is a row of elements of a size.
func isRow(a *memory.Access, size int) bool {
	return a.Size == size && a.Mask == allLanes && !a.Listed && a.Stride == uint64(size)
}
