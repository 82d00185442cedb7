package vector

import (
	"math/bits"

	"example.com/lxsh/machine/isa"
)

// occupancy sums up the register queues in one word, so that one comparison
// tells whether an instruction can break a rule about them. If it can, package
// legal says which.
//
// A place in a vector queue has three bits, and one in a scalar queue two:
//
//	bits    63..56    55..48    47..36     35..24     23..12     11..0
//	places  u#4..#1   t#4..#1   vn#4..#1   vm#4..#1   vu#4..#1   vt#4..#1
//
// A vector register that can be read has holdsLanes, below log2 of its size. A
// scalar register has holdsNumber or holdsOpenHandle. Any other place has 0:
// it is empty, or its register is released, or its handle is done.
type occupancy uint64

const (
	holdsLanes      = 1
	vectorPlaceBits = 3

	holdsNumber     = 1
	holdsOpenHandle = 2
	scalarPlaceBits = 2
	firstScalarBit  = 48

	// These have holdsLanes and holdsOpenHandle in every place that can.
	anyLanes      = 0o1111_1111_1111_1111
	anyOpenHandle = 0xAAAA << firstScalarBit
)

// place returns the bit at which a queue register's place starts, and how many
// it has. A destination lies where #1 does.
func place(r isa.Reg) (shift, width int) {
	depth := max(int(r.Index)-1, 0)
	if r.File.Scalar() {
		return firstScalarBit + (int(r.File-isa.T)*isa.QueueDepth+depth)*scalarPlaceBits, scalarPlaceBits
	}
	return (int(r.File-isa.VT)*isa.QueueDepth + depth) * vectorPlaceBits, vectorPlaceBits
}

// holding returns the word in which only a register's place is set, to a value.
func holding(r isa.Reg, value uint64) occupancy {
	shift, _ := place(r)
	return occupancy(value << shift)
}

// bitsOf returns all the bits of a register's place.
func bitsOf(r isa.Reg) occupancy {
	_, width := place(r)
	return holding(r, 1<<width-1)
}

// lanesOfSize returns the value of the place of a vector register.
func lanesOfSize(size int) uint64 { return uint64(bits.TrailingZeros(uint(size)))<<1 | holdsLanes }

// at returns the value of a register's place.
func (o occupancy) at(r isa.Reg) uint64 {
	shift, _ := place(r)
	return uint64(o&bitsOf(r)) >> shift
}

// liveVectors returns how many vector registers can still be read.
func (o occupancy) liveVectors() int { return bits.OnesCount64(uint64(o & anyLanes)) }

// queueUse is what an instruction needs of the queues, and what it does to them.
type queueUse struct {
	// The instruction can run if the bits of tested are those of wanted.
	tested, wanted occupancy
	// Afterwards the bits of kept stay where they are. A push ages its queue: the
	// bits of moved go up one place, which multiplying by onePlace does, and
	// those of pushed are set. Any other bit is cleared.
	kept, moved, onePlace, pushed occupancy
}

func (o occupancy) allows(u *queueUse) bool { return o&u.tested == u.wanted }

func (o occupancy) after(u *queueUse) occupancy { return o&u.kept | (o&u.moved)*u.onePlace | u.pushed }

// need makes the instruction wait for a value in a register's place.
func (u *queueUse) need(r isa.Reg, value uint64) {
	if u.tested&bitsOf(r) != 0 && u.wanted.at(r) != value {
		u.forbid() // Two operands want different things of one register.
	}
	u.tested |= bitsOf(r)
	u.wanted |= holding(r, value)
}

// forbid makes the instruction wait for what no word has: a place in t that
// holds both a number and a handle.
func (u *queueUse) forbid() {
	t1 := bitsOf(isa.Reg{File: isa.T, Index: 1})
	u.tested |= t1
	u.wanted |= t1
}

// push makes the instruction push a register. It must come after all that is
// cleared from kept, since that must not move up.
func (u *queueUse) push(r isa.Reg, value uint64) {
	shift, width := place(r)
	places := func(n int) occupancy { return (1<<(n*width) - 1) << shift }
	u.moved, u.onePlace = u.kept&places(isa.QueueDepth-1), 1<<width
	u.kept &^= places(isa.QueueDepth)
	u.pushed = holding(r, value)
}

// queueUseOf works out how an instruction uses the queues.
func queueUseOf(in *isa.Instruction) queueUse {
	u := queueUse{kept: ^occupancy(0)}
	for i, o := range in.AppendSources(nil) {
		namesHandle := i == 0 && in.Op.Class == isa.StoreBridge
		switch {
		case namesHandle && o.File.Scalar():
			u.need(o.Reg, holdsOpenHandle)
			u.kept &^= bitsOf(o.Reg)
		case namesHandle:
			u.forbid() // No other register can hold a handle.
		case o.File.Scalar():
			u.need(o.Reg, holdsNumber)
		case o.File.Vector():
			u.need(o.Reg, lanesOfSize(o.Type.Size()))
			if !o.Reuse {
				u.kept &^= bitsOf(o.Reg)
			}
		}
	}
	switch d := in.Dest; {
	case d.File.Vector():
		u.push(d.Reg, lanesOfSize(d.Size))
	case d.File.Scalar():
		// The register that falls off must not be an open handle.
		u.tested |= holding(isa.Reg{File: d.File, Index: isa.QueueDepth}, holdsOpenHandle)
		u.push(d.Reg, choose[uint64](in.Op.Class == isa.LoadBridge, holdsOpenHandle, holdsNumber))
	case in.Op.Class == isa.Stop:
		u.tested |= anyOpenHandle
	}
	return u
}
