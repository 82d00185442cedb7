package vector

import "example.com/lxsh/machine/isa"

// occupancy sums up the register queues in four bits for each place, so that
// one comparison tells whether an instruction can break a rule about them. If
// it can, package legal says which.
type occupancy struct {
	vectors uint64 // a register that can be read has its size in bytes
	scalars uint64 // holdsNumber, holdsHandle, holdsOpen
}

const (
	holdsNumber = 1 << iota
	holdsHandle
	holdsOpen // with holdsHandle

	placeBits = 4
	placeMask = 1<<placeBits - 1
	anyOpen   = 0x44444444
)

// shiftOf returns where a queue register's bits lie in its word. A destination
// lies where #1 does.
func shiftOf(r isa.Reg) int {
	queue := r.File - isa.VT
	if r.File.Scalar() {
		queue = r.File - isa.T
	}
	return (int(queue)*isa.QueueDepth + max(int(r.Index)-1, 0)) * placeBits
}

// change is what an instruction needs of one word of the occupancy, and what
// it does to it.
type change struct {
	mask, want      uint64
	keep, move, set uint64
}

func (c *change) allows(word uint64) bool  { return word&c.mask == c.want }
func (c *change) apply(word uint64) uint64 { return word&c.keep | word&c.move<<placeBits | c.set }

func (c *change) need(r isa.Reg, bits uint64) {
	c.mask |= bits << shiftOf(r)
	c.want |= bits << shiftOf(r)
}

func (c *change) drop(r isa.Reg, bits uint64) { c.keep &^= bits << shiftOf(r) }

// push must come after every drop.
func (c *change) push(r isa.Reg, bits uint64) {
	const queue = 1<<(isa.QueueDepth*placeBits) - 1
	c.move = c.keep & (queue >> placeBits << shiftOf(r))
	c.keep &^= queue << shiftOf(r)
	c.set = bits << shiftOf(r)
}

func changesOf(in *isa.Instruction) (vectors, scalars change) {
	vectors.keep, scalars.keep = ^uint64(0), ^uint64(0)
	var room [5]isa.Operand
	for i, o := range in.AppendSources(room[:0]) {
		switch {
		case i == 0 && in.Op.Class == isa.StoreBridge && o.File.Scalar():
			scalars.need(o.Reg, holdsOpen)
			scalars.drop(o.Reg, holdsOpen)
		case i == 0 && in.Op.Class == isa.StoreBridge:
			scalars.want = ^uint64(0) // no other register can hold a handle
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
		scalars.mask |= holdsOpen << shiftOf(isa.Reg{File: d.File, Index: isa.QueueDepth})
		holds := uint64(holdsNumber)
		if in.Op.Class == isa.LoadBridge {
			holds = holdsHandle | holdsOpen
		}
		scalars.push(d.Reg, holds)
	case in.Op.Class == isa.Stop:
		scalars.mask |= anyOpen
	}
	return vectors, scalars
}
