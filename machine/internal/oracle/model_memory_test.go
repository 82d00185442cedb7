package oracle

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// cell is one byte of a tile or a region.
type cell struct {
	value             byte
	written, readOnly bool
}

type tile struct {
	bytes    []cell
	length   int // how many the host asked for
	released bool
	note     *layout
}

func newTile(size int) *tile { return &tile{bytes: make([]cell, size), length: size} }

type region struct {
	addr  uint64
	bytes []cell
}

type fifo struct {
	slots int
	words []uint64
}

// place names a byte as a block sees it.
type place struct {
	local bool
	addr  uint64
}

// history is who has touched a byte in this block, in order.
type history struct {
	readers, writers []site
	plainWriters     []site // atomics left out
}

// access is the bytes of one lane.
type access struct {
	lane int // None on the scalar lane
	place
	size int
}

func (a access) byteAt(n int) place { return place{a.local, a.addr + uint64(n)} }

func (a access) overlaps(b access) bool {
	return a.local == b.local && (a.addr-b.addr < uint64(b.size) || b.addr-a.addr < uint64(a.size))
}

func (m *model) globalByte(addr uint64) *cell {
	for _, r := range m.regions {
		if addr-r.addr < uint64(len(r.bytes)) {
			return &r.bytes[addr-r.addr]
		}
	}
	return nil
}

func slotBase(slot int) uint64 { return uint64(slot+1) << 56 }

// tileHolding returns the slot whose tile holds a local address, or -1, and
// the offset in it.
func (b *block) tileHolding(addr uint64) (slot, offset int) {
	slot = int(addr>>56) - 1
	if slot < 0 || slot >= len(b.slots) || b.slots[slot] == nil || addr-slotBase(slot) >= uint64(len(b.slots[slot].bytes)) {
		return -1, 0
	}
	return slot, int(addr - slotBase(slot))
}

// cellAt returns the byte in a place, or nil if there is none.
func (b *block) cellAt(p place) *cell {
	if !p.local {
		return b.globalByte(p.addr)
	}
	if slot, offset := b.tileHolding(p.addr); slot >= 0 {
		return &b.slots[slot].bytes[offset]
	}
	return nil
}

// canRace reports whether the byte is one that groups running at once share
// and may change.
func (b *block) canRace(p place) bool {
	slot, _ := b.tileHolding(p.addr)
	return b.Kind.Parallel() && (!p.local || slot >= firstOutputSlot && !(b.stack && slot == stackSlot))
}

func (a access) breaks(rule fault.Rule) violation {
	return violation{rule: rule, site: site{lane: a.lane}, address: a.addr, hasAddress: true}
}

func (g *group) checkLoad(a access) {
	for n := range a.size {
		switch c := g.cellAt(a.byteAt(n)); {
		case c == nil && a.local:
			g.add(a.breaks(fault.LocalLoadOutOfRange))
		case c == nil:
			g.add(a.breaks(fault.UnmappedLoad))
		case !c.written:
			g.add(a.breaks(fault.UninitializedRead))
		}
		if h := g.history[a.byteAt(n)]; h != nil {
			g.checkRace(a, fault.ReadWriteRace, h.writers, true)
		}
	}
}

func (g *group) checkStore(a access) {
	atomic, inInput := g.in.Op.Class == isa.Atomic, 0
	for n := range a.size {
		p := a.byteAt(n)
		slot, offset := g.tileHolding(p.addr)
		switch c := g.cellAt(p); {
		case a.local && slot >= 0 && slot < firstOutputSlot:
			inInput++
			g.add(a.breaks(fault.LocalStoreOutOfRange))
		case a.local && c == nil:
			g.add(a.breaks(fault.LocalStoreOutOfRange))
		case a.local && offset >= g.slots[slot].length:
			g.add(a.breaks(fault.StorePastLength))
		case c == nil:
			g.add(a.breaks(fault.UnmappedStore))
		case c.readOnly:
			g.add(a.breaks(fault.ReadonlyStore))
		case atomic && !c.written:
			g.add(a.breaks(fault.UninitializedRead))
		}
		if h := g.history[p]; h != nil {
			writers := h.writers
			if atomic {
				writers = h.plainWriters
			}
			g.checkRace(a, fault.WriteWriteRace, writers, true)
			g.checkRace(a, fault.ReadWriteRace, h.readers, false)
		}
	}
	if inInput == a.size {
		g.add(a.breaks(fault.StoreToInputTile))
	}
	if atomic && a.addr%uint64(a.size) != 0 {
		g.add(a.breaks(fault.MisalignedAtomic))
	}
}

// checkRace raises rule if another group is among the rivals, and names the
// last or the first of those.
func (g *group) checkRace(a access, rule fault.Rule, rivals []site, last bool) {
	if len(rivals) == 0 || rivals[0].group == g.id {
		return // the running group's own come after all others
	}
	v := a.breaks(rule)
	v.other = rivals[0]
	for _, s := range rivals {
		if last && s.group != g.id {
			v.other = s
		}
	}
	g.add(v)
}

// remember notes that the running instruction touches the bytes of a.
func (g *group) remember(a access, write bool) {
	here := site{g.id, a.lane, g.in.Line}
	for n := range a.size {
		p := a.byteAt(n)
		g.loaded[p] = g.loaded[p] || !write
		if !g.canRace(p) {
			continue
		}
		h := g.history[p]
		if h == nil {
			h = &history{}
			g.history[p] = h
		}
		switch {
		case !write:
			h.readers = append(h.readers, here)
		case g.in.Op.Class == isa.Atomic:
			h.writers = append(h.writers, here)
		default:
			h.writers, h.plainWriters = append(h.writers, here), append(h.plainWriters, here)
		}
	}
}

func (g *group) contents(a access) (value uint64) {
	for n := range a.size {
		value |= uint64(g.cellAt(a.byteAt(n)).value) << (8 * n)
	}
	return value
}

func (g *group) peek(a access) uint64 {
	g.event.reads = append(g.event.reads, a)
	return g.contents(a)
}

func (g *group) poke(a access, value uint64) {
	for n := range a.size {
		*g.cellAt(a.byteAt(n)) = cell{value: byte(value >> (8 * n)), written: true}
	}
	g.remember(a, true)
	g.event.writes = append(g.event.writes, a)
	for _, e := range g.entries {
		for i, source := range e.sources {
			if !e.done && source.overlaps(a) {
				e.changed[i] = true
			}
		}
	}
}

// accessOf returns the bytes that the instruction's address names in a lane.
func (g *group) accessOf(lane int) access {
	in := g.in
	a := access{lane, place{in.Local, g.read(in.Base, lane) + uint64(in.Imm[0])}, in.Op.Size}
	if in.Offset.File != isa.NoFile {
		a.addr += g.read(in.Offset, lane) << in.Offset.Shift
	}
	if in.Contiguous {
		index := g.counters[lane][0]
		if g.onStack(a.place) {
			index = lane
		}
		a.addr += uint64(index * a.size)
	}
	if !g.masked {
		a.lane = fault.None
	}
	return a
}

// onStack reports whether an address is nearer to the stack than to any other tile.
func (b *block) onStack(p place) bool {
	return p.local && b.stack && (p.addr+1<<55)>>56 == slotBase(stackSlot)>>56
}

// entry is one row of a group's bridge table.
type entry struct {
	size    int
	done    bool
	sources []access
	changed [64]bool // by index into sources
}

func (e *entry) sourceOf(lane int) int {
	return slices.IndexFunc(e.sources, func(a access) bool { return a.lane == lane })
}

// checkAccesses judges the addresses of every lane that runs.
func (g *group) checkAccesses() {
	for _, lane := range g.lanes() {
		switch g.in.Op.Class {
		case isa.Load, isa.LoadBridge:
			g.checkLoad(g.accessOf(lane))
		case isa.Store, isa.Atomic:
			g.checkStore(g.accessOf(lane))
		case isa.StoreBridge:
			g.checkBridgeLane(g.queued(g.in.Src[0].Reg).handle, g.accessOf(lane))
		}
	}
	if class := g.in.Op.Class; class == isa.Store || class == isa.StoreBridge {
		g.checkLaneOverlap()
	}
}

// stored returns the bytes that a lane of a store or a store bridge would write.
func (g *group) stored(lane int) (value uint64, ok bool) {
	if g.in.Op.Class == isa.Store {
		return g.read(g.in.Src[0], lane), true
	}
	e := g.queued(g.in.Src[0].Reg).handle
	i := e.sourceOf(lane)
	if i < 0 {
		return 0, false
	}
	return g.contents(e.sources[i]), true
}

// checkLaneOverlap compares each byte of a store with what lower lanes put there.
func (g *group) checkLaneOverlap() {
	type claim struct {
		lane  int
		value byte
	}
	perLane := g.in.Contiguous || g.perLane(g.in.Base.Reg) || g.perLane(g.in.Offset.Reg)
	claims := map[place][]claim{}
	for _, lane := range g.lanes() {
		value, stores := g.stored(lane)
		if !stores {
			continue
		}
		a, rival := g.accessOf(lane), lane
		for n := range a.size {
			p, mine := a.byteAt(n), claim{lane, byte(value >> (8 * n))}
			for _, other := range claims[p] {
				if other.value != mine.value || perLane && g.loaded[p] {
					rival = min(rival, other.lane)
				}
			}
			claims[p] = append(claims[p], mine)
		}
		if rival != lane {
			v := a.breaks(fault.LaneOverlap)
			v.other = site{g.id, rival, g.in.Line}
			g.add(v)
			return
		}
	}
}

func (g *group) checkBridgeLane(e *entry, to access) {
	i := e.sourceOf(to.lane)
	switch {
	case i < 0 && g.ignore.Has(fault.BridgeInactiveSource):
		return
	case i < 0:
		g.add(violation{rule: fault.BridgeInactiveSource, site: site{lane: to.lane}})
	case e.changed[i]:
		g.add(e.sources[i].breaks(fault.BridgeSourceChanged))
	}
	g.checkStore(to)
}

func (g *group) load(lane int) uint64 {
	a := g.accessOf(lane)
	g.remember(a, false)
	return extend(g.peek(a), a.size, g.in.Op.Signed)
}

func (g *group) store(lane int) uint64 {
	g.poke(g.accessOf(lane), g.read(g.in.Src[0], lane))
	return 0
}

func (g *group) atomic(lane int) uint64 {
	a := g.accessOf(lane)
	old := extend(g.peek(a), a.size, true)
	g.poke(a, g.apply(old, g.read(g.in.Src[0], lane)))
	return old
}

func (g *group) openBridge() *register {
	e := &entry{size: g.in.Op.Size}
	for _, lane := range g.lanes() {
		a := g.accessOf(lane)
		g.remember(a, false)
		e.sources = append(e.sources, a)
	}
	g.event.reads = e.sources
	g.entries = append(g.entries, e)
	return &register{values: []uint64{uint64(len(g.entries) - 1)}, handle: e}
}

func (g *group) closeBridge() {
	e := g.queued(g.in.Src[0].Reg).handle
	e.done = true
	var data [64]uint64
	lanes := slices.DeleteFunc(g.lanes(), func(lane int) bool { return e.sourceOf(lane) < 0 })
	for _, lane := range lanes {
		data[lane] = g.peek(e.sources[e.sourceOf(lane)])
	}
	g.event.reads = nil // the pair's one load was at the load bridge
	for _, lane := range lanes {
		g.poke(g.accessOf(lane), data[lane])
	}
}

func (g *group) queuePush(lane int) uint64 {
	switch f := g.fifos[g.read(g.in.Src[0], lane)]; {
	case f == nil:
		return 2 << 62
	case len(f.words) == f.slots:
		return 1 << 62
	default:
		f.words = append(f.words, g.read(g.in.Src[1], lane))
		return uint64(f.slots - len(f.words))
	}
}

func (g *group) queuePop(lane int) uint64 {
	f := g.fifos[g.read(g.in.Src[0], lane)]
	if f == nil || len(f.words) == 0 {
		g.failedPops |= 1 << lane
		return 0
	}
	word := f.words[0]
	f.words = f.words[1:]
	return word
}
