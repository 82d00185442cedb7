package vector

import (
	"unsafe"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

const (
	allLanes    = ^uint64(0)
	maxRegBytes = isa.Lanes * 8

	// A queue is a ring with room to spare, so that a result never lands on a source.
	ringSize = 8
	// The loop counters are kept as a fifth queue that nothing pushes.
	counterQueue = 4
	queueCount   = 5
)

// Every scalar that an instruction can read has a place in one array.
const (
	slotT       = 0
	slotU       = slotT + isa.QueueDepth
	slotP       = slotU + isa.QueueDepth
	slotZero    = slotP + 1
	slotLB      = slotZero + 1
	slotLC      = slotLB + 3
	slotDiscard = slotLC // lc0 is never scalar, so its place takes what is written to zero
	slotRI      = slotLC + 3
	slotTile    = slotRI + isa.MaxInputGGPRs
	slotGGPR    = slotTile + memory.Slots
	scalarSlots = slotGGPR + isa.GGPRCount
)

// vreg is a vector register. It knows its shape: if it is affine, the lanes
// in on hold base + stride*lane and the others 0, and its bytes are laid out
// only when something needs them.
type vreg struct {
	lanes            simd.Ptr // 64 values packed at size; may point into an input tile
	base, stride, on uint64
	reader           int32 // the line of its last read
	size             uint8
	affine           bool
}

func (r *vreg) bytes() []byte { return laneBytes(r.lanes, int(r.size)) }

func laneBytes(p simd.Ptr, size int) []byte { return unsafe.Slice((*byte)(p), isa.Lanes*size) }

func (r *vreg) lane(i int) uint64 {
	size := int(r.size)
	if r.affine {
		return isa.Truncate(r.base+r.stride*uint64(i), size) * (r.on >> i & 1)
	}
	return memory.Get(r.bytes()[i*size:], size)
}

// source is a decoded operand: a register or an immediate. The zero source
// is not valid; see constant.
type source struct {
	// A value is extended as (v&mask ^ sign) + bias, which also serves for an
	// immediate: there mask is 0.
	mask, sign, bias uint64

	perLane bool
	slot    uint8 // of a scalar
	queue   uint8 // of a per-lane one
	depth   uint8
	size    uint8
	line    int32
}

func constant(v uint64) source { return source{bias: v, size: 8} }

func decodeSource(sig *legal.Signature, r isa.Reg, t isa.Type, line int) source {
	o := source{mask: isa.Truncate(allLanes, t.Size()), size: uint8(t.Size()), line: int32(line), perLane: sig.PerLane(r)}
	if t.Signed() {
		o.sign = o.mask>>1 + 1
		o.bias = -o.sign
	}
	switch r = sig.Resolve(r); {
	case r.File.Vector():
		o.queue, o.depth = uint8(r.File-isa.VT), r.Index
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
	case isa.T, isa.U:
		return uint8(shiftOf(r) / placeBits)
	case isa.P:
		return slotP
	case isa.LB:
		return slotLB + r.Index
	case isa.LC:
		return slotLC + r.Index
	case isa.RI:
		return slotRI + r.Index
	case isa.Global:
		return slotGGPR + r.Index
	case isa.InputTile, isa.OutputTile, isa.Stack:
		return slotTile + uint8(memory.SlotOf(r))
	}
	return slotZero
}

func (o *source) extend(v uint64) uint64 { return (v&o.mask ^ o.sign) + o.bias }

func (g *Group) scalar(o *source) uint64 { return o.extend(g.scalars[o.slot%scalarSlots]) }

func (g *Group) ring(o *source) uint64 {
	return (g.pushes[o.queue%ringSize] - uint64(o.depth)) % ringSize
}

// peek returns the register that a per-lane source names.
func (g *Group) peek(o *source) *vreg { return &g.vectors[o.queue][g.ring(o)] }

// vector is peek for an instruction's read, which may be the one that releases it.
func (g *Group) vector(o *source) *vreg {
	r := g.peek(o)
	r.reader = o.line
	return r
}

// value returns a source's value in a lane, extended by its type.
func (g *Group) value(o *source, lane int) uint64 {
	if o.perLane {
		return o.extend(g.vector(o).lane(lane))
	}
	return g.scalar(o)
}

// room returns the storage of the register that s is about to push.
func (e *Engine) room(s *step) simd.Ptr {
	return simd.Ptr(&e.storage[s.queue][e.pushes[s.queue%ringSize]%ringSize])
}

func (g *Group) push(s *step) *vreg {
	n := &g.pushes[s.queue%ringSize]
	r := &g.vectors[s.queue][*n%ringSize]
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
	v &= s.keep
	switch slot := s.slot % scalarSlots; {
	case slot < slotP:
		q := (*[isa.QueueDepth]uint64)(g.scalars[slot&slotU:])
		q[3], q[2], q[1], q[0] = q[2], q[1], q[0], v
	case slot == slotP:
		g.scalars[slotP] = v & g.exists
	default:
		g.scalars[slot] = v
	}
}

// A handle sits in its register as the entry's index above the load's place in
// the body. No instruction can see those bits.
const handleShift = 24

func packHandle(index, pc int) uint64 { return uint64(index)<<handleShift | uint64(pc) }

func unpackHandle(v uint64) (index, pc int) {
	return int(v >> handleShift), int(v & (1<<handleShift - 1))
}
