package trace

import (
	"encoding/binary"
	"math/bits"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Event is a [machine.Event] as it is kept. Its values are apart: see
// [Record.Values].
type Event struct {
	Step        uint64 // how many instructions the block had run before it
	Group       int
	Lanes       int // that exist in the group
	Instruction *isa.Instruction
	P           uint64 // the mask before it
	PerLane     bool   // it ran under the mask, not once on the scalar lane

	// Access is the bytes that it read, wrote or both. The scalar lane counts
	// as lane 0 here: see [Event.Lane].
	Access        memory.Access
	Reads, Writes bool

	Entry int // the index of the entry that a bridge opened or completed
}

// Lane returns the number that users know a lane of the Access by:
// [fault.None] for the scalar lane.
func (e *Event) Lane(lane int) int {
	if e.PerLane {
		return lane
	}
	return fault.None
}

// Active returns the number of lanes that it ran in; 0 on the scalar lane.
func (e *Event) Active() int {
	if e.PerLane {
		return bits.OnesCount64(e.P)
	}
	return 0
}

// setInstruction sets all that follows from the instruction alone.
func (e *Event) setInstruction(in *isa.Instruction) {
	class := in.Op.Class
	e.Instruction = in
	e.Reads = class == isa.Load || class == isa.LoadBridge || class == isa.Atomic
	e.Writes = class == isa.Store || class == isa.StoreBridge || class == isa.Atomic
	e.Access.Space, e.Access.Size, e.Access.Mask = memory.GlobalSpace, in.Op.Size, 0
	if in.Local {
		e.Access.Space = memory.TileSpace
	}
}

// set makes e the event that a run has just reported.
func (e *Event) set(r *machine.Run, ev *machine.Event) {
	e.setInstruction(ev.Instruction)
	e.Group, e.Lanes, e.P, e.PerLane = ev.Group, ev.Lanes, ev.P, ev.PerLane
	e.Entry = entryOf(r, ev)
	touches := ev.Reads
	if e.Writes {
		touches = ev.Writes
	}
	e.Access.Listed = true
	for _, t := range touches {
		lane := max(t.Lane, 0)
		e.Access.Mask |= 1 << lane
		e.Access.List[lane] = t.Address
	}
}

func entryOf(r *machine.Run, ev *machine.Event) int {
	switch in := ev.Instruction; in.Op.Class {
	case isa.LoadBridge:
		return int(ev.Values[0])
	case isa.StoreBridge:
		regs, _ := r.Current().Registers() // the current group has some
		return regs.Slot(in.Src[0].Reg).Handle.Index
	}
	return 0
}

// perLaneFlag shares a byte with the number of lanes, which is at most 64.
const perLaneFlag = 0x80

// pack appends the event, with a number for its instruction, in this order:
//
//	one byte   the number of lanes, and perLaneFlag
//	4 varints  the instruction, the group, the inverted mask, the bridge entry
//	the rest   the addresses of an access, if it had any: see packLanes
//
// The mask is inverted because that makes the usual one, all lanes, a single byte.
func (e *Event) pack(b []byte, instruction int) []byte {
	lanes := byte(e.Lanes)
	if e.PerLane {
		lanes |= perLaneFlag
	}
	b = append(b, lanes)
	for _, n := range [...]uint64{uint64(instruction), uint64(e.Group), ^e.P, uint64(e.Entry)} {
		b = binary.AppendUvarint(b, n)
	}
	if e.Access.Mask == 0 {
		return b
	}
	return packLanes(b, e.Access.Mask, e.Access.List[:])
}

func (e *Event) unpack(b packed, instructions []*isa.Instruction) {
	e.Lanes, e.PerLane = int(b[0]&^perLaneFlag), b[0]&perLaneFlag != 0
	b = b[1:]
	e.setInstruction(instructions[b.unsigned()])
	e.Group, e.P, e.Entry = int(b.unsigned()), ^b.unsigned(), int(b.unsigned())
	if len(b) > 0 {
		b.lanes(&e.Access)
	}
}

// packLanes appends the numbers of the lanes in a mask that is not empty: the
// first, then one stride if they step evenly, else each difference. The first
// is rotated to bring down the top byte, which in a tile address is the slot.
func packLanes(b []byte, mask uint64, list []uint64) []byte {
	first, rest := bits.TrailingZeros64(mask), mask&(mask-1)
	b = binary.AppendUvarint(b, ^mask)
	b = binary.AppendUvarint(b, bits.RotateLeft64(list[first], 8))
	if stride, ok := strideOf(first, rest, list); ok {
		return binary.AppendVarint(append(b, 1), stride)
	}
	b = append(b, 0)
	last := list[first]
	for lane := range lanemask.Lanes(rest) {
		b, last = binary.AppendVarint(b, int64(list[lane]-last)), list[lane]
	}
	return b
}

func strideOf(first int, rest uint64, list []uint64) (stride int64, ok bool) {
	if rest == 0 {
		return 0, true
	}
	second := bits.TrailingZeros64(rest)
	stride = int64(list[second]-list[first]) / int64(second-first)
	for lane := range lanemask.Lanes(rest) {
		if list[lane] != list[first]+uint64(stride)*uint64(lane-first) {
			return 0, false
		}
	}
	return stride, true
}

// packed is what is left to read of a packed event.
type packed []byte

func (b *packed) unsigned() uint64 {
	v, n := binary.Uvarint(*b)
	*b = (*b)[n:]
	return v
}

func (b *packed) signed() uint64 {
	v, n := binary.Varint(*b)
	*b = (*b)[n:]
	return uint64(v)
}

// lanes reads what packLanes wrote.
func (b *packed) lanes(a *memory.Access) {
	a.Mask = ^b.unsigned()
	first, value := bits.TrailingZeros64(a.Mask), bits.RotateLeft64(b.unsigned(), -8)
	a.Listed = b.unsigned() == 0
	if !a.Listed {
		a.Stride = b.signed()
		a.Base = value - a.Stride*uint64(first)
		return
	}
	a.List[first] = value
	for lane := range lanemask.Lanes(a.Mask & (a.Mask - 1)) {
		value += b.signed()
		a.List[lane] = value
	}
}
