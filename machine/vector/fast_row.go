package vector

import (
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// The commonest access of all is a row: all 64 lanes, side by side. These
// paths take it as one range, and hand anything else to fast_memory.go.

// isRow reports whether an access with a bare lc0 term is a row.
func (e *Engine) isRow() bool {
	return e.P() == allLanes && e.spy == nil && e.vectors[counterQueue][0].affine
}

// rowOffset returns what the bare lc0 term adds to a row's address.
func (e *Engine) rowOffset(s *step) uint64 { return e.firstLC0() * s.laneStride }

// fastRowLoad makes the register point into the input tile, and copies nothing.
func fastRowLoad(e *Engine, s *step) bool {
	if e.isRow() {
		if b := e.mem.Constant(e.scalarAddress(s) + e.rowOffset(s)); len(b) >= isa.Lanes*s.size {
			e.pushPacked(s, simd.Ptr(&b[0]))
			return true
		}
	}
	return fastLoad(e, s)
}

func fastRowStore(e *Engine, s *step) bool {
	if !e.isRow() || e.bridge.OpenCount() > 0 {
		return fastStore(e, s)
	}
	dst := e.mem.TryWrite(s.space, e.scalarAddress(s)+e.rowOffset(s), isa.Lanes*s.accessSize)
	copy(dst, laneBytes(e.packed(&s.src[0], s.accessSize, 0), s.accessSize))
	return dst != nil
}

func fastRowLoadBridge(e *Engine, s *step) bool {
	if !e.isRow() {
		return fastLoadBridge(e, s)
	}
	addr := e.scalarAddress(s) + e.rowOffset(s)
	if e.mem.TryRead(s.space, addr, isa.Lanes*s.accessSize) == nil {
		return false
	}
	e.openEntry(s).Src.SetRow(s.space, addr, s.accessSize)
	return true
}

func fastRowStoreBridge(e *Engine, s *step) bool {
	entry, size := e.entryOf(s), s.accessSize
	if !e.isRow() || !entry.Src.IsRow(size) || !entry.Intact(allLanes) || e.bridge.OpenCount() > 1 {
		return fastStoreBridge(e, s)
	}
	addr := e.scalarAddress(s) + e.rowOffset(s)
	src := e.mem.Peek(entry.Src.Space, entry.Src.Base, isa.Lanes*size)
	if src == nil || copy(e.mem.TryWrite(s.space, addr, len(src)), src) == 0 {
		return false
	}
	entry.Dst.SetRow(s.space, addr, size)
	e.bridge.Complete(entry, s.in.Line)
	return true
}
