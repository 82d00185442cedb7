package vector

import (
	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The executors of this file check every lane before any byte moves.

// accessLanes returns the lanes in which an instruction accesses memory.
func (e *Engine) accessLanes(s *step) uint64 {
	mask := e.lanesOf(s)
	if s.in.Op.Class == isa.StoreBridge && e.block.Ignore.Has(fault.BridgeInactiveSource) {
		mask &= e.entryOf(s).Src.Mask
	}
	return mask
}

// listAddresses makes a the access of a step in the lanes of mask, one by one.
func (e *Engine) listAddresses(s *step, mask uint64, a *memory.Access) {
	a.Space, a.Size, a.Mask, a.Listed = s.space, s.accessSize, mask, true
	for lane := range lanemask.Lanes(mask) {
		a.List[lane] = e.value(&s.base, lane) + e.value(&s.offset, lane)<<s.shift
		if s.in.Contiguous {
			a.List[lane] += e.laneTerm(s, lane) * s.laneStride
		}
	}
}

// laneTerm returns what a bare lc0 term stands for in a lane.
func (e *Engine) laneTerm(s *step, lane int) uint64 {
	if s.mayReachStack && onStack(e.scalarAddress(s)) {
		return uint64(lane)
	}
	return e.counter(0).lane(lane)
}

// onStack reports whether the stack's slot is the nearest to a local address.
func onStack(addr uint64) bool {
	return addr-tilespace.SlotBase(tilespace.StackSlot)+tilespace.SlotSpacing/2 < tilespace.SlotSpacing
}

// scalarAddress returns the sum of a base and an offset that are both scalar.
func (e *Engine) scalarAddress(s *step) uint64 {
	return e.scalar(&s.base) + e.scalar(&s.offset)<<(s.shift%64)
}

// checkAccess lists a step's addresses in e.access, and returns the exception
// that any one lane raises, or nil.
func (e *Engine) checkAccess(s *step) *fault.Exception {
	e.listAddresses(s, e.accessLanes(s), &e.access)
	x := e.mem.Check(&e.access, s.accessKind)
	if x != nil {
		x.Lane = reportedLane(s, x.Lane)
	}
	return x
}

// extendLoaded extends the bytes that a load or an atomic read.
func extendLoaded(op *isa.Op, v uint64) uint64 {
	if op.Signed {
		return isa.SignExtend(v, 8*op.Size)
	}
	return v
}

// executeLoad runs a load, or a load bridge, which only notes its addresses.
func (e *Engine) executeLoad(s *step, pending *fault.Exception) *fault.Exception {
	if x := fault.First(e.checkAccess(s), pending); x != nil {
		return x
	}
	a := &e.access
	if s.in.Op.Class == isa.LoadBridge {
		e.noteReads(s)
		copyAccess(&e.openEntry(s).Src, a)
		return nil
	}
	for lane := range lanemask.Lanes(a.Mask) {
		e.result[lane] = extendLoaded(s.in.Op, e.mem.Load(a.Space, a.Address(lane), a.Size))
	}
	e.writeResult(s, a.Mask)
	return nil
}

func (e *Engine) executeStore(s *step, pending *fault.Exception) *fault.Exception {
	for lane := range lanemask.Lanes(e.lanesOf(s)) {
		e.result[lane] = e.value(&s.src[0], lane)
	}
	if x := e.checkStore(s, allLanes, pending); x != nil {
		return x
	}
	e.writeLanesToMemory(s)
	return nil
}

// executeStoreBridge moves an entry's bytes: all lanes read, then all lanes write.
func (e *Engine) executeStoreBridge(s *step, pending *fault.Exception) *fault.Exception {
	entry, mask := e.entryOf(s), e.accessLanes(s)
	pending = fault.First(entry.CheckLanes(mask, e.block.Ignore), pending)
	src := &entry.Src
	for lane := range lanemask.Lanes(mask & src.Mask) {
		e.result[lane] = e.mem.Load(src.Space, src.Address(lane), src.Size)
	}
	if x := e.checkStore(s, mask&src.Mask, pending); x != nil {
		return x
	}
	copyAccess(&entry.Dst, &e.access)
	e.bridge.Complete(entry, s.in.Line)
	e.writeLanesToMemory(s)
	return nil
}

// checkStore is checkAccess for a store of e.result, in which only the lanes
// of hasData have any.
func (e *Engine) checkStore(s *step, hasData uint64, pending *fault.Exception) *fault.Exception {
	x := e.checkAccess(s)
	a := &e.access
	mask := a.Mask
	a.Mask &= hasData
	overlap := e.mem.CheckOverlap(a, &e.result, s.addressing)
	a.Mask = mask
	return fault.First(fault.First(x, overlap), pending)
}

// writeLanesToMemory stores e.result at e.access, lowest lane first.
func (e *Engine) writeLanesToMemory(s *step) {
	a := &e.access
	for lane := range lanemask.Lanes(a.Mask) {
		e.mem.Store(a.Space, a.Address(lane), a.Size, e.result[lane])
	}
	e.noteReads(s)
	e.bridge.NoteStore(a)
}

func (e *Engine) executeAtomic(s *step, pending *fault.Exception) *fault.Exception {
	if x := fault.First(e.checkAccess(s), pending); x != nil {
		return x
	}
	a := &e.access
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(a.Mask) {
		old := e.mem.Load(a.Space, a.Address(lane), a.Size)
		e.mem.Store(a.Space, a.Address(lane), a.Size, s.in.Op.Fn(&e.env, old, e.value(&s.src[0], lane), 0))
		e.result[lane] = extendLoaded(s.in.Op, old)
	}
	e.writeResult(s, a.Mask)
	e.bridge.NoteStore(a)
	return nil
}

// executeFIFO runs a qpush or a qpop. Lanes that pop nothing are turned off.
func (e *Engine) executeFIFO(s *step, pending *fault.Exception) *fault.Exception {
	if pending != nil {
		return pending
	}
	mask := e.lanesOf(s)
	for lane := range lanemask.Lanes(mask) {
		addr, ok := e.value(&s.src[0], lane), true
		if s.in.Op.Class == isa.QueuePush {
			e.result[lane] = e.mem.Push(addr, e.value(&s.src[1], lane))
		} else {
			e.result[lane], ok = e.mem.Pop(addr)
		}
		if !ok {
			mask &^= 1 << lane
		}
	}
	e.writeResult(s, mask)
	e.scalars[slotP] = mask
	return nil
}

// openEntry adds a bridge entry and pushes its handle. The caller sets its source.
func (e *Engine) openEntry(s *step) *bridge.Entry {
	entry := e.bridge.Open(s.in.Line)
	e.writeScalar(s, packHandle(entry.Index, s.pc))
	return entry
}

// entryOf returns the entry that a store bridge names, which must be open.
func (e *Engine) entryOf(s *step) *bridge.Entry {
	index, _ := unpackHandle(e.scalars[s.src[0].slot%scalarSlots])
	return e.bridge.Find(index)
}

// pairsOtherSize reports whether s is a store bridge of another size than its open entry.
func (e *Engine) pairsOtherSize(s *step) bool {
	return s.in.Op.Class == isa.StoreBridge && e.entryOf(s).Src.Size != s.accessSize
}

// copyAccess makes to a copy of from, without copying a list that is not in use.
func copyAccess(to, from *memory.Access) {
	to.Space, to.Size, to.Mask = from.Space, from.Size, from.Mask
	to.Listed, to.Base, to.Stride = from.Listed, from.Base, from.Stride
	if from.Listed {
		to.List = from.List
	}
}
