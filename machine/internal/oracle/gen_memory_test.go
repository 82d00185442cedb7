package oracle

import (
	"math/bits"
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// area is a tile, a stack or a stretch of global memory.
type area struct {
	base     isa.Operand
	size     int
	solid    int      // how many of its first bytes are written
	as       isa.Type // what they hold
	writable bool
	atomics  bool // kept for them
	used     int  // by planes
}

// plane is a part of an area in which each iteration has an element of its
// own, so that groups do not race there.
type plane struct {
	*area
	offset, size, shift int
	reversed            bool
	flip                int  // xored into the index
	whole               bool // every element is written
}

// target is where the lanes of an access go: base + offset + index<<shift,
// and if contiguous, lc0 elements further.
type target struct {
	*area
	offset     int
	index      isa.Operand // or none
	shift      int
	contiguous bool
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

func (b *body) iterations() int { return b.bounds[0] * b.bounds[1] * b.bounds[2] }

func (b *body) reachesMemory() bool {
	return b.header.Kind.ReachesMemory() || b.ignores(fault.GlobalAccessInVectorBlock)
}

// mayShare reports whether groups may touch the same bytes of an area.
func (b *body) mayShare(a *area) bool {
	oneGroup := b.iterations() <= isa.Lanes && (b.header.DR || b.iterations() == b.bounds[0])
	return !b.header.Kind.Parallel() || !a.writable || oneGroup || b.racesIgnored() || a.base.File == isa.Stack || b.racy && b.chance(12)
}

// pickArea returns an area that an instruction can reach and that fits, or nil.
func (b *body) pickArea(op *isa.Op, fits func(*area) bool) *area {
	slip := b.slip() || b.sloppy && b.chance(4)
	if slip && op.TakesLocal() && b.chance(20) { // it may not be bound
		return &area{base: reg(oneOf(b.dice, isa.InputTile, isa.OutputTile), b.IntN(4), isa.UD), size: 256}
	}
	areas := slices.DeleteFunc(slices.Clone(b.areas), func(a *area) bool {
		local := a.base.File.Tile()
		if b.encodable && op.Addressing == isa.AtSymbol && !local && b.model.ggprs[a.base.Index] > 2*nearText {
			return true
		}
		return local && (op.Class == isa.Atomic || op.Addressing == isa.AtSymbol) || !slip && (!fits(a) || !local && !b.reachesMemory())
	})
	if len(areas) == 0 {
		return nil
	}
	return oneOf(b.dice, areas...)
}

// anywhere returns a target in the first room bytes of an area, with no care
// for what other lanes and groups do.
func (b *body) anywhere(a *area, room, size int, inLanes, aligned bool) target {
	t := target{area: a, shift: max(log2(size)+oneOf(b.dice, 0, 0, 0, 1, 3, -1), 0)}
	if aligned {
		t.shift = max(t.shift, log2(size))
	}
	lanes, fit := max(b.bounds[0], 1), (room-size)>>t.shift+1
	span, lc0 := 1, reg(isa.LC, 0, oneOf(b.dice, isa.UH, isa.UW, isa.SD))
	switch n := b.IntN(10); {
	case !inLanes || fit < 2 || n == 0:
	case n <= 3 && lanes*size <= room:
		t.contiguous, t.shift, span = true, log2(size), lanes
	case n <= 5 && lanes <= fit:
		t.index, span = lc0, lanes
	case n == 6 && lanes <= fit: // falling
		t.index, span = b.do("v.sub", b.vectorQueue(), oneOf(b.dice, isa.SH, isa.SW, isa.SD), 0, zero(), lc0), lanes
		t.offset = (lanes - 1) << t.shift
	case n == 7 && fit >= 256: // wrapping
		t.index, span = b.do("v.addi", b.vectorQueue(), oneOf(b.dice, isa.UB, isa.SB), b.IntN(256), lc0), 256
		if t.index.Type.Signed() {
			t.offset = 128 << t.shift
		}
	default:
		span = 1 << b.IntN(min(log2(fit), 11)+1)
		t.index = b.do("v.andi", b.vectorQueue(), oneOf(b.dice, isa.UH, isa.SW, isa.UW, isa.UD), span-1, b.source(isa.IntegerTypes, isa.Lookup("v.andi"), true))
	}
	spare := max(room-size-(span-1)<<t.shift, 0)
	start := oneOf(b.dice, 0, spare, b.IntN(spare+1), b.IntN(spare+1), b.IntN(min(spare, 64)+1))
	if aligned || b.chance(75) {
		start &^= size - 1
	}
	if b.slip() || b.sloppy && b.chance(5) {
		start = oneOf(b.dice, spare+1, spare+size, spare+b.IntN(span*size), -1, -size, start+1, start+a.size-room)
	}
	t.offset += start
	return t
}

// newPlane sets aside a plane of an area, if there is room.
func (b *body) newPlane(a *area, size int) *plane {
	p := &plane{area: a, offset: (a.used + 7) &^ 7, size: size, shift: log2(size) + oneOf(b.dice, 0, 0, 0, 1), reversed: b.chance(15)}
	if b.chance(15) {
		p.flip = b.IntN(8)
	}
	if b.chance(15) {
		p.offset += b.IntN(8)
	}
	end := p.offset + (b.iterations()+oneOf(b.dice, 7, 7*min(p.flip, 1)))<<p.shift
	if end > a.size {
		return nil
	}
	a.used, b.planes = end, append(b.planes, p)
	return p
}

// own returns the target at which each lane finds its element of a plane.
func (b *body) own(p *plane, op *isa.Op) target {
	t := target{area: p.area, offset: p.offset, shift: p.shift}
	if b.racy && b.chance(30) { // a neighbour's
		t.offset = max(t.offset+oneOf(b.dice, 1, -1)*oneOf(b.dice, 1, p.size, 1<<p.shift, b.IntN(isa.Lanes)<<p.shift, b.bounds[0]<<p.shift), 0)
	}
	lc := func(i int) isa.Operand { return reg(isa.LC, i, isa.UH) }
	lb := func(i int) isa.Operand { return reg(isa.LB, i, isa.UH) }
	oneRow := b.iterations() == b.bounds[0]
	t.contiguous = p.shift == log2(op.Size) && op.Addressing != isa.BaseOnly && !p.reversed && p.flip == 0 && (oneRow || !b.header.DR && !b.frozen[isa.T]) && b.chance(70)
	as := oneOf(b.dice, isa.UW, isa.SW, isa.SD, isa.UH)
	switch {
	case t.contiguous && oneRow:
	case t.contiguous:
		t.index = b.do("l.mul", isa.T, isa.UD, 0, b.do("v.madd", isa.T, isa.UD, 0, lc(2), lb(1), lc(1)), lb(0))
	case oneRow:
		t.index = lc(0)
	default:
		t.index = b.do("v.madd", b.vectorQueue(), as, 0, b.do("v.madd", b.vectorQueue(), as, 0, lc(2), lb(1), lc(1)), lb(0), lc(0))
	}
	if p.reversed {
		falling := b.do("v.sub", b.vectorQueue(), isa.SW, 0, zero(), t.index)
		t.index = b.do("l.addli", b.vectorQueue(), as, max(b.iterations()-1, 0), falling)
	}
	if p.flip != 0 {
		t.index = b.do("v.xori", b.vectorQueue(), as, p.flip, t.index)
	}
	return t
}

// address fills in an instruction's address, after instructions that work out
// whatever part of the target its form has no room for.
func (b *body) address(in *isa.Instruction, t target) {
	op, long := in.Op, in.Op.Form.Bytes() == 8
	in.Base, in.Local = t.base, t.base.File.Tile()
	if op.Addressing == isa.AtSymbol {
		in.Imm[0] = int64(b.model.ggprs[t.base.Index]) + int64(t.offset)
		return
	}
	if !in.Local {
		in.Base = b.ggpr(isa.GGPR(t.base.Index))
	}
	index, shift, offset := t.index, t.shift, int64(t.offset)
	if in.Contiguous = t.contiguous; t.contiguous && (op.Addressing == isa.BaseOnly || !long || b.frozen[isa.T] && !fitsImmediate(op, offset)) {
		in.Contiguous, index = false, reg(isa.LC, 0, isa.UH)
	}
	file := isa.T
	if long && (b.perLane(index.Reg) || b.frozen[isa.T]) {
		file = b.vectorQueue()
	}
	if fitsImmediate(op, offset) {
		in.Imm[0] = offset
	} else if offset != 0 {
		in.Base = b.displace(in.Base, file, offset)
		if index.File == file {
			index.Index++
		}
	}
	switch {
	case index.File == isa.NoFile:
	case op.Addressing == isa.RegisterOffset && shift >= int(op.Offset.MinShift) && shift <= int(op.Offset.MaxShift):
		in.Offset, in.Offset.Shift = index, uint8(shift)
	default:
		index.Shift = uint8(shift)
		in.Base = b.do("v.add", file, isa.UD, 0, in.Base, index)
	}
	if in.Contiguous && b.slipRate > 0 && b.chance(5) {
		*oneOf(b.dice, &in.Base, &in.Offset) = reg(isa.LC, b.IntN(2), isa.UD)
		in.Offset.Shift = op.Offset.MinShift
	}
	if !long {
		in.Local = in.Base.File.Tile()
	}
}

func fitsImmediate(op *isa.Op, n int64) bool {
	return op.Addressing == isa.ImmediateOffset && n >= op.Offset.Min && n <= op.Offset.Max && n%op.Offset.Step == 0
}

// displace adds a constant to a base, with one push.
func (b *body) displace(base isa.Operand, to isa.File, by int64) isa.Operand {
	if by < 0 && isScalar(b.header.Kind) {
		return b.do("subi", to, isa.UD, int(min(-by, 4095)), base)
	} else if by < 0 {
		return b.do("l.subi", to, isa.UD, int(min(-by, 4095)), base)
	}
	return b.do("l.addli", to, isa.UD, int(by), base)
}

// access returns an instruction with its destination, and whether it runs in the lanes.
func (b *body) access(op *isa.Op) (in *isa.Instruction, inLanes bool) {
	in = &isa.Instruction{Op: op, Dest: b.dest(op, max(op.Size, oneOf(b.dice, 1, 1, b.size())))}
	return in, in.Dest.File.Vector() || op.Form.Bytes() == 8 && b.careless() || op.Dest == isa.NoDest && (op.Form == isa.Vector || op.Form == isa.Long && b.chance(40))
}

// reaches reports whether an instruction's form can address all of an area.
// The short forms reach a tile only by its name.
func reaches(op *isa.Op, a *area) bool { return op.Form.Bytes() == 8 || !a.base.File.Tile() }

// aimLoad picks what a load or a load bridge reads. It reports false if there is nothing.
func (b *body) aimLoad(in *isa.Instruction, inLanes bool) (as isa.Type, ok bool) {
	op := in.Op
	planes := slices.DeleteFunc(slices.Clone(b.planes), func(p *plane) bool {
		return p.size < op.Size || !p.whole && p.solid == 0 && !b.unwrittenIgnored() && !b.sloppy
	})
	if a := b.pickArea(op, func(a *area) bool { return a.writable && a.solid > 0 }); a != nil && a.solid > 0 && inLanes && b.chance(20) {
		if p := b.newPlane(a, op.Size); p != nil { // read before it is written
			planes = []*plane{p}
		}
	}
	if len(planes) > 0 && inLanes && (b.racy || b.chance(40)) {
		b.address(in, b.own(oneOf(b.dice, planes...), op))
		return isa.UD, true
	}
	a := b.pickArea(op, func(a *area) bool {
		return reaches(op, a) && (a.solid >= op.Size || b.unwrittenIgnored()) && b.mayShare(a)
	})
	if a == nil {
		return 0, false
	}
	room := a.solid
	if b.unwrittenIgnored() && b.chance(50) || room < op.Size {
		room = a.size
	}
	b.address(in, b.anywhere(a, room, op.Size, inLanes, false))
	return a.as, true
}

// aimStore picks what a store or a store bridge writes. It reports false if there is nothing.
func (b *body) aimStore(in *isa.Instruction, inLanes bool) bool {
	op := in.Op
	a := b.pickArea(op, func(a *area) bool { return a.writable && reaches(op, a) && (!a.atomics || b.mayShare(a)) })
	if a == nil {
		return false
	}
	planes := slices.DeleteFunc(slices.Clone(b.planes), func(p *plane) bool { return p.size < op.Size })
	// Outside a plane the lanes of a store often overlap.
	if inLanes && (!b.mayShare(a) || b.chance(50) || !b.ignores(fault.LaneOverlap) && b.chance(85)) {
		if len(planes) == 0 || b.chance(75) && !b.racy {
			if p := b.newPlane(a, op.Size); p != nil {
				planes = []*plane{p}
			}
		}
		if len(planes) > 0 {
			p := oneOf(b.dice, planes...)
			p.whole = p.whole || !b.masked && b.depth == 0 && p.size == op.Size
			b.address(in, b.own(p, op))
			return true
		}
	}
	if !b.mayShare(a) || inLanes && !b.ignores(fault.LaneOverlap) && b.chance(50) {
		return false
	}
	b.address(in, b.anywhere(a, a.size, op.Size, inLanes, false))
	return true
}

func (b *body) load() {
	in, inLanes := b.access(b.drawClass(isa.Load))
	if as, ok := b.aimLoad(in, inLanes); ok {
		b.emit(in, as)
	}
}

// feed loads an input's data at its own type, as most kernels start.
func (b *body) feed() {
	a := b.pickArea(isa.Lookup("v.lw"), func(a *area) bool { return !a.writable && a.solid >= 8 })
	if a == nil {
		b.linearArithmetic()
		return
	}
	size := a.as.Size()
	in := &isa.Instruction{Op: isa.Lookup("v.l" + isa.WidthName(size) + "i"), Dest: isa.Dest{Reg: isa.Reg{File: b.vectorQueue()}, Size: size}}
	b.address(in, b.anywhere(a, max(a.solid, size), size, true, true))
	b.emit(in, a.as)
}

func (b *body) store() {
	in, inLanes := b.access(b.drawClass(isa.Store))
	if b.aimStore(in, inLanes) {
		b.operands(in, sized(isa.AllTypes, oneOf(b.dice, in.Op.Size, 0)), inLanes)
		b.emit(in, isa.UD)
	}
}

func (b *body) atomic() {
	op := b.drawClass(isa.Atomic)
	in, inLanes := b.access(op)
	a := b.pickArea(op, func(a *area) bool { return a.atomics || a.writable && b.mayShare(a) })
	if a == nil {
		return
	}
	planes := slices.DeleteFunc(slices.Clone(b.planes), func(p *plane) bool {
		return p.base.File.Tile() || p.size < op.Size || p.offset%op.Size != 0
	})
	if len(planes) > 0 && inLanes && b.chance(40) {
		b.address(in, b.own(oneOf(b.dice, planes...), op))
	} else {
		b.address(in, b.anywhere(a, a.size, op.Size, inLanes, !b.sloppy && b.slipRate == 0))
	}
	b.operands(in, sized(isa.IntegerTypes, op.Size)|sized(isa.IntegerTypes, 8), inLanes)
	if b.chance(30) {
		in.Ordering = oneOf(b.dice, op.Orderings...)
	}
	b.emit(in, isa.UD)
}

// bridges opens some entries, does other work, and completes them in any order.
func (b *body) bridges() {
	type pair struct {
		file         isa.File
		pushed, size int
	}
	var open []pair
	var pushes [isa.U + 1]int
	if b.sloppy && b.chance(25) {
		b.narrow()
	}
	frozen, count := b.frozen, oneOf(b.dice, 1, 1, 2, 3, 8)
	for range count {
		op := b.drawClass(isa.LoadBridge)
		file := b.scalarQueue()
		if pushes[file] == isa.QueueDepth && !b.slip() {
			continue
		}
		in := &isa.Instruction{Op: op, Dest: isa.Dest{Reg: isa.Reg{File: file}, Size: b.size()}}
		b.frozen[isa.T] = b.frozen[isa.T] || len(open) > 0
		if _, ok := b.aimLoad(in, true); ok {
			b.emit(in, isa.UD)
			open = append(open, pair{file, pushes[file], op.Size})
			pushes[file]++
		}
	}
	b.frozen[isa.T], b.frozen[isa.U] = true, true
	b.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
	for _, p := range open {
		b.choose(choice{12, func() {}}, choice{2, b.store}, choice{2, b.anyArithmetic}, choice{2, b.narrow}, choice{weightIf(b.sloppy, 4), b.setMask}, choice{weightIf(b.sloppy, 4), b.restoreMask})
		handle := reg(p.file, min(pushes[p.file]-p.pushed, isa.QueueDepth), oneOf(b.dice, isa.IntegerTypes.List()...))
		b.completeBridge(handle, p.size)
	}
	b.frozen = frozen
}

func (b *body) completeBridge(handle isa.Operand, size int) {
	times := 1
	if b.sloppy && b.chance(15) {
		b.choose(choice{1, func() { times = 0 }}, choice{1, func() { times = 2 }}, choice{1, func() { size = b.size() }},
			choice{1, func() { handle = b.anySource(handle.Type, true) }}, choice{1, func() { b.do("v.mov", b.vectorQueue(), isa.UD, 0, handle) }})
	}
	for range times {
		in := &isa.Instruction{Op: b.draw(func(op *isa.Op) bool { return op.Class == isa.StoreBridge && op.Size == size }), Src: []isa.Operand{handle}}
		if !b.aimStore(in, true) { // there is no room, so the pair is completed in no lane
			b.do("l.addi", isa.P, isa.UD, 0, zero())
			in.Base = zero()
			in.Local = true
			defer b.restoreMask()
		}
		b.emit(in, isa.UD)
	}
}
