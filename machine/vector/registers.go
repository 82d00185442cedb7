package vector

import (
	"unsafe"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

const (
	allLanes         = ^uint64(0)
	maxRegisterBytes = isa.Lanes * 8

	// Each vector queue is a ring. The group counts its pushes, and #d lies at
	// (pushes - d) % ringSize. The ring is longer than the queue, so that a
	// result never lands on a source.
	ringSize = 8
	// The loop counters are kept as a fifth queue that nothing pushes, with lc0
	// at index 0, lc1 at 1 and lc2 at 2.
	counterQueue = 4
	queueCount   = 5
)

// Every scalar that an instruction can read has a slot in one array, so that
// reading one needs no branch. The queues t and u come first, each with #1 lowest.
const (
	slotT     = 0
	slotU     = slotT + isa.QueueDepth
	slotP     = slotU + isa.QueueDepth
	slotZero  = slotP + 1
	slotLB    = slotZero + 1
	slotLC    = slotLB + 3
	slotRI    = slotLC + 3
	slotTile  = slotRI + isa.MaxInputGGPRs
	usedSlots = slotTile + tilespace.Slots

	// scalarSlots is a power of two, so that an index modulo it is quick and
	// needs no bounds check.
	scalarSlots = 64
	_           = uint(scalarSlots - usedSlots)

	// slotDiscard takes what is written to zero. It is free as lc0 is never scalar.
	slotDiscard = slotLC
)

// vectorRegister is a vector register. It knows its shape. If it is affine, the
// lanes in on hold base + stride*lane and the others 0, so addresses made from
// it can be checked as one range. Otherwise lanes holds its values.
type vectorRegister struct {
	// lanes points to 64 values packed at size, in the engine or in an input
	// tile. For an affine register it is nil until something needs the bytes.
	lanes            simd.Ptr
	base, stride, on uint64
	// lastReadLine names the instruction that released the register, if it is released.
	lastReadLine int32
	size         uint8
	affine       bool
}

func (r *vectorRegister) bytes() []byte { return laneBytes(r.lanes, int(r.size)) }

func laneBytes(p simd.Ptr, size int) []byte { return unsafe.Slice((*byte)(p), isa.Lanes*size) }

func (r *vectorRegister) lane(i int) uint64 {
	size := int(r.size)
	if r.affine {
		return isa.Truncate(r.base+r.stride*uint64(i), size) * (r.on >> i & 1)
	}
	return storage.Get(r.bytes()[i*size:], size)
}

// source is a decoded operand: a register or an immediate. The zero source
// is not valid; see constant.
type source struct {
	// A value v is extended to 64 bits as (v&mask ^ sign) + bias. For a signed
	// type, sign is its top bit and bias is -sign; for an unsigned one both are
	// 0. An immediate has mask 0, and its value in bias.
	mask, sign, bias uint64

	// A per-lane source is found by queue and depth, and a scalar one by slot.
	perLane            bool
	slot, queue, depth uint8
	size               uint8
	// vectorSize is size for a source in a vector queue, and 0 for any other.
	vectorSize uint8
	// line is that of the instruction that reads the source.
	line int32
}

func constant(v uint64) source { return source{bias: v, size: 8} }

func decodeSource(sig *legal.Signature, r isa.Reg, t isa.Type, line int) source {
	o := source{mask: isa.Truncate(allLanes, t.Size()), size: uint8(t.Size()), line: int32(line), perLane: sig.PerLane(r)}
	if t.Signed() {
		o.sign = o.mask>>1 + 1
		o.bias = -o.sign
	}
	r = sig.Resolve(r)
	switch {
	case r.File.Vector():
		o.queue, o.depth, o.vectorSize = uint8(r.File-isa.VT), r.Index, o.size
	case o.perLane:
		o.queue, o.depth = counterQueue, ringSize-r.Index
	default:
		o.slot = slotOf(r)
	}
	return o
}

// slotOf returns the place of a scalar register; for t or u alone, that of #1.
func slotOf(r isa.Reg) uint8 {
	switch r.File {
	case isa.T:
		return slotT + max(r.Index, 1) - 1
	case isa.U:
		return slotU + max(r.Index, 1) - 1
	case isa.P:
		return slotP
	case isa.LB:
		return slotLB + r.Index
	case isa.LC:
		return slotLC + r.Index
	case isa.RI:
		return slotRI + r.Index
	case isa.InputTile, isa.OutputTile, isa.Stack:
		return slotTile + uint8(tilespace.SlotOf(r))
	}
	return slotZero
}

func (o *source) extend(v uint64) uint64 { return (v&o.mask ^ o.sign) + o.bias }

func (g *Group) scalar(o *source) uint64 { return o.extend(g.scalars[o.slot%scalarSlots]) }

func (g *Group) ringIndex(o *source) uint64 {
	return (g.pushes[o.queue%ringSize] - uint64(o.depth)) % ringSize
}

// register returns the register that a per-lane source names.
func (g *Group) register(o *source) *vectorRegister { return &g.vectors[o.queue][g.ringIndex(o)] }

// readRegister is register for an instruction's read, which may be the one that releases it.
func (g *Group) readRegister(o *source) *vectorRegister {
	r := g.register(o)
	r.lastReadLine = o.line
	return r
}

// value returns a source's value in a lane, extended by its type.
func (g *Group) value(o *source, lane int) uint64 {
	if o.perLane {
		return o.extend(g.readRegister(o).lane(lane))
	}
	return g.scalar(o)
}

// destination returns the storage of the register that s is about to push.
func (e *Engine) destination(s *step) simd.Ptr {
	return simd.Ptr(&e.registerBytes[s.queue%counterQueue][e.pushes[s.queue%counterQueue]%ringSize])
}

func (g *Group) push(s *step) *vectorRegister {
	n := &g.pushes[s.queue%counterQueue]
	r := &g.vectors[s.queue%counterQueue][*n%ringSize]
	*n++
	r.size = uint8(s.size)
	return r
}

// pushPacked pushes 64 packed lanes, which must not change while they are in the queue.
func (g *Group) pushPacked(s *step, lanes simd.Ptr) {
	r := g.push(s)
	r.lanes, r.affine = lanes, false
}

func (g *Group) pushAffine(s *step, base, stride, on uint64) {
	r := g.push(s)
	r.lanes, r.affine, r.base, r.stride, r.on = nil, true, base, stride, on
}

// writeScalar writes to the destination of an instruction on the scalar lane.
func (g *Group) writeScalar(s *step, v uint64) {
	v &= s.destMask
	slot := s.slot % scalarSlots
	if slot < slotP {
		// The slot is slotT or slotU, and the older registers move up.
		q := (*[isa.QueueDepth]uint64)(g.scalars[slot&slotU:])
		q[3], q[2], q[1] = q[2], q[1], q[0]
	} else if slot == slotP {
		v &= g.exists
	}
	g.scalars[slot] = v
}

// A handle sits in its register as 1 more than the entry's index, above the
// load's index in the body, so it is never 0. No instruction can see those bits.
const handleShift = 24

func packHandle(index, pc int) uint64 { return uint64(index+1)<<handleShift | uint64(pc) }

func unpackHandle(v uint64) (index, pc int) {
	return int(v>>handleShift) - 1, int(v & (1<<handleShift - 1))
}
