package vector

import (
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func spaceOf(in *isa.Instruction) memory.Space {
	if in.Local {
		return memory.TileSpace
	}
	return memory.GlobalSpace
}

func kindOf(in *isa.Instruction) access.Kind {
	switch in.Op.Class {
	case isa.Store, isa.StoreBridge:
		return access.Write
	case isa.Atomic:
		return access.Atomic
	}
	return access.Read
}

// executeAccess runs a load, store, bridge or atomic. Every lane is checked
// before any byte moves.
func (e *Engine) executeAccess(s *step, mask uint64, late *fault.Exception) *fault.Exception {
	in := s.in
	var entry *bridge.Entry
	if in.Op.Class == isa.StoreBridge {
		entry = e.entryOf(s)
		if e.block.Ignore.Has(fault.BridgeInactiveSource) {
			mask &= entry.Src.Mask
		}
		late = fault.First(entry.CheckLanes(mask, e.block.Ignore), late)
	}
	a, kind := e.listAddresses(s, mask), kindOf(in)
	if x := e.mem.Check(a, kind); x != nil {
		if s.once {
			x.Lane = fault.None
		}
		return x
	}
	if late != nil {
		return late
	}
	switch in.Op.Class {
	case isa.Load:
		e.load(s, a)
	case isa.Store:
		e.store(s, a)
	case isa.Atomic:
		e.atomic(s, a)
	case isa.LoadBridge:
		e.openEntry(s).Src.Set(a)
	case isa.StoreBridge:
		e.transfer(s, entry, a)
	}
	e.stampReads(s)
	if kind != access.Read {
		e.bridge.NoteStore(a)
	}
	if e.spy != nil {
		e.spy.saw(e, s, a, kind)
	}
	return nil
}

func (e *Engine) listAddresses(s *step, mask uint64) *memory.Access {
	a := &e.access
	a.Space, a.Size, a.Mask, a.Listed = spaceOf(s.in), s.in.Op.Size, mask, true
	for lane := range memory.Lanes(mask) {
		a.List[lane] = e.value(&s.base, lane) + e.value(&s.offset, lane)<<s.shift
		if s.in.Contiguous {
			a.List[lane] += e.vectors[counterQueue][0].lane(lane) * uint64(a.Size)
		}
	}
	return a
}

// loaded extends the bytes that a load or an atomic read.
func loaded(op *isa.Op, v uint64) uint64 {
	if op.Signed {
		return isa.SignExtend(v, 8*op.Size)
	}
	return v
}

func (e *Engine) load(s *step, a *memory.Access) {
	for lane := range memory.Lanes(a.Mask) {
		e.result[lane] = loaded(s.in.Op, e.mem.Load(a.Space, a.Address(lane), a.Size))
	}
	e.writeResult(s, a.Mask)
}

func (e *Engine) store(s *step, a *memory.Access) {
	for lane := range memory.Lanes(a.Mask) {
		e.mem.Store(a.Space, a.Address(lane), a.Size, e.value(&s.src[0], lane))
	}
}

func (e *Engine) atomic(s *step, a *memory.Access) {
	e.env = isa.Env{In: s.in}
	for lane := range memory.Lanes(a.Mask) {
		old := e.mem.Load(a.Space, a.Address(lane), a.Size)
		e.mem.Store(a.Space, a.Address(lane), a.Size, s.in.Op.Fn(&e.env, old, e.value(&s.src[0], lane), 0))
		e.result[lane] = loaded(s.in.Op, old)
	}
	e.writeResult(s, a.Mask)
}

func (e *Engine) openEntry(s *step) *bridge.Entry {
	entry := e.bridge.Open(s.in.Line)
	e.writeScalar(s, packHandle(entry.Index, s.pc))
	return entry
}

// entryOf returns the entry that a store bridge names, which must be open.
func (e *Engine) entryOf(s *step) *bridge.Entry {
	index, _ := unpackHandle(e.scalars[s.src[0].slot])
	return e.bridge.Find(index)
}

// pairsOtherSize reports whether s is a store bridge of another size than its open entry.
func (e *Engine) pairsOtherSize(s *step) bool {
	return s.in.Op.Class == isa.StoreBridge && e.entryOf(s).Src.Size != s.in.Op.Size
}

// transfer moves an entry's bytes: all lanes read, then all lanes write.
func (e *Engine) transfer(s *step, entry *bridge.Entry, dst *memory.Access) {
	for lane := range memory.Lanes(dst.Mask) {
		e.result[lane] = e.mem.Load(entry.Src.Space, entry.Src.Address(lane), dst.Size)
	}
	for lane := range memory.Lanes(dst.Mask) {
		e.mem.Store(dst.Space, dst.Address(lane), dst.Size, e.result[lane])
	}
	entry.Dst.Set(dst)
	e.bridge.Complete(entry, s.in.Line)
}
