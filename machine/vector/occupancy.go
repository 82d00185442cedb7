package vector

import (
	"math/bits"

	"example.com/lxsh/machine/isa"
)

// occupancy sums up the register queues, so that one comparison tells whether
// an instruction can break a rule about them. If it can, package legal says which.
//
// Each place in a queue has four bits, with #1 lowest:
//
//	bits      63..48     47..32     31..16     15..0
//	vectors   vn#4..#1   vm#4..#1   vu#4..#1   vt#4..#1
//	scalars   0          0          u#4..#1    t#4..#1
//
// A vector register that can be read has its size in bytes there: 1, 2, 4 or
// 8, which is one bit. One that is empty or released has 0. A scalar register
// has holdsNumber, or holdsHandle with or without holdsOpen, or 0 if it is empty.
type occupancy struct {
	vectors, scalars uint64
}

const (
	holdsNumber = 1 << iota
	holdsHandle
	holdsOpen

	placeBits = 4
	placeMask = 1<<placeBits - 1
	// anyOpen is holdsOpen in every place of both scalar queues.
	anyOpen = 0x4444_4444
)

// liveVectors returns how many vector registers can still be read.
func (o *occupancy) liveVectors() int { return bits.OnesCount64(o.vectors) }

// shiftOf returns where a queue register's bits lie in its word. A destination
// lies where #1 does.
func shiftOf(r isa.Reg) int {
	queue := r.File - isa.VT
	if r.File.Scalar() {
		queue = r.File - isa.T
	}
	return (int(queue)*isa.QueueDepth + max(int(r.Index)-1, 0)) * placeBits
}

// queueUse is what an instruction needs of the queues, and what it does to them.
type queueUse struct {
	vectors, scalars wordUse
}

// wordUse is queueUse for one word of the occupancy.
type wordUse struct {
	// The instruction can run if the bits of tested are those of wanted.
	tested, wanted uint64
	// Afterwards the bits of kept stay where they are, those of moved go up one
	// place, as a push ages its queue, and those of pushed are set. Any other
	// bit is cleared, as for a register that is released or falls off.
	kept, moved, pushed uint64
}

func (o *occupancy) allows(use *queueUse) bool {
	v, s := &use.vectors, &use.scalars
	return (o.vectors&v.tested^v.wanted)|(o.scalars&s.tested^s.wanted) == 0
}

func (o *occupancy) apply(use *queueUse) {
	o.vectors, o.scalars = use.vectors.after(o.vectors), use.scalars.after(o.scalars)
}

func (u *wordUse) after(word uint64) uint64 {
	return word&u.kept | (word&u.moved)<<placeBits | u.pushed
}

// need makes the instruction wait for some bits in a register's place.
func (u *wordUse) need(r isa.Reg, bits uint64) {
	u.tested |= bits << shiftOf(r)
	u.wanted |= bits << shiftOf(r)
}

// drop makes the instruction clear some bits in a register's place.
func (u *wordUse) drop(r isa.Reg, bits uint64) { u.kept &^= bits << shiftOf(r) }

// push makes the instruction push a register with some bits. It must come
// after every drop, since what is dropped must not move up.
func (u *wordUse) push(r isa.Reg, bits uint64) {
	const wholeQueue = 1<<(isa.QueueDepth*placeBits) - 1
	u.moved = u.kept & (wholeQueue >> placeBits << shiftOf(r))
	u.kept &^= wholeQueue << shiftOf(r)
	u.pushed = bits << shiftOf(r)
}

// queueUseOf works out how an instruction uses the queues.
func queueUseOf(in *isa.Instruction) queueUse {
	vectors, scalars := wordUse{kept: ^uint64(0)}, wordUse{kept: ^uint64(0)}
	for i, o := range in.AppendSources(nil) {
		namesHandle := i == 0 && in.Op.Class == isa.StoreBridge
		switch {
		case namesHandle && o.File.Scalar():
			scalars.need(o.Reg, holdsOpen)
			scalars.drop(o.Reg, holdsOpen)
		case namesHandle:
			// No other register can hold a handle, so want what no word has.
			scalars.wanted = ^uint64(0)
		case o.File.Scalar():
			scalars.need(o.Reg, holdsNumber)
		case o.File.Vector():
			vectors.need(o.Reg, uint64(o.Type.Size()))
			if !o.Reuse {
				vectors.drop(o.Reg, placeMask)
			}
		}
	}
	switch d := in.Dest; {
	case d.File.Vector():
		vectors.push(d.Reg, uint64(d.Size))
	case d.File.Scalar():
		// The register that falls off must not be an open handle.
		scalars.tested |= holdsOpen << shiftOf(isa.Reg{File: d.File, Index: isa.QueueDepth})
		holds := uint64(holdsNumber)
		if in.Op.Class == isa.LoadBridge {
			holds = holdsHandle | holdsOpen
		}
		scalars.push(d.Reg, holds)
	case in.Op.Class == isa.Stop:
		scalars.tested |= anyOpen
	}
	return queueUse{vectors, scalars}
}
