package access

import (
	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/memory"
)

// Check returns the exception that an access raises, or nil, and records the
// access. It moves no data. A store must also pass [View.CheckOverlap].
func (v *View) Check(a *memory.Access, kind Kind) *fault.Exception {
	var first fault.Rule
	var firstLane int
	for lane := range lanemask.Lanes(a.Mask) {
		rule := v.judge(a.Space, a.Address(lane), a.Size, kind)
		if rule != 0 && (first == 0 || rule < first) {
			first, firstLane = rule, lane
		}
	}
	if first == 0 {
		return nil
	}
	return v.explain(first, a.Space, a.Address(firstLane), a.Size, kind).InLane(firstLane)
}

// CheckRange returns the exception that an access to n bytes of global memory
// raises in a block that has no groups to race, or nil.
func CheckRange(g *storage.Global, addr uint64, n int, kind Kind, ignore fault.Set) *fault.Exception {
	// The usual answers need no View, which would be allocated.
	r := g.At(addr)
	inside := r != nil && uint64(n) <= r.End()-addr
	switch {
	case n == 0,
		inside && kind == Write && !r.ReadOnly(),
		inside && kind == Read && (ignore.Has(fault.UninitializedRead) || r.FirstUnwritten(int(addr-r.Addr()), n) < 0):
		return nil
	}
	v := new(View)
	v.Open(g, &Block{Ignore: ignore})
	rule := v.judge(memory.GlobalSpace, addr, n, kind)
	if rule == 0 {
		return nil
	}
	return v.explain(rule, memory.GlobalSpace, addr, n, kind)
}

// judge records one lane's access, and returns the first rule that it breaks, or 0.
func (v *View) judge(space memory.Space, addr uint64, size int, kind Kind) fault.Rule {
	if space == memory.TileSpace {
		return v.judgeLocal(addr, size, kind)
	}
	var broken fault.Set
	if kind == Atomic && addr%uint64(size) != 0 {
		broken = broken.With(fault.MisalignedAtomic)
	}
	// The bytes may lie in several regions that touch.
	for size > 0 {
		a, off := v.find(memory.GlobalSpace, addr)
		switch {
		case a == nil && kind == Read:
			return fault.UnmappedLoad
		case a == nil:
			return fault.UnmappedStore
		case kind != Read && a.region.ReadOnly():
			broken = broken.With(fault.ReadonlyStore)
		}
		n := min(size, len(a.data)-off)
		broken = broken.Union(v.judgeBytes(a, off, n, kind))
		addr, size = addr+uint64(n), size-n
	}
	return broken.Without(v.Ignore).First()
}

func (v *View) judgeLocal(addr uint64, size int, kind Kind) fault.Rule {
	a, off := v.find(memory.TileSpace, addr)
	outside := a == nil || off+size > len(a.data)
	switch {
	case outside && kind == Read:
		return fault.LocalLoadOutOfRange
	case outside:
		return fault.LocalStoreOutOfRange
	case kind != Read && a.base < tilespace.SlotBase(tilespace.FirstOutput):
		return fault.StoreToInputTile
	}
	broken := v.judgeBytes(a, off, size, kind)
	if kind != Read && off+size > a.tile.Length() {
		broken = broken.With(fault.StorePastLength)
	}
	return broken.Without(v.Ignore).First()
}

// judgeBytes records an access to n bytes inside an area, and returns the
// rules that it breaks for what has, or has not, happened to them before.
func (v *View) judgeBytes(a *area, off, n int, kind Kind) fault.Set {
	broken := v.recordRange(a, kind, off, n)
	if kind == Write {
		return broken
	}
	a.wasLoaded = true
	if kind == Read && a.logsLoads {
		a.loaded.addRange(v.clock, off, n)
	}
	if a.firstUnwritten(off, n) >= 0 {
		broken = broken.With(fault.UninitializedRead)
	}
	return broken
}
