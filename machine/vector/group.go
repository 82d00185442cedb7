package vector

import (
	"errors"
	"fmt"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// Group is the state of one group: its program counter, mask, queues and
// bridge table. Looking at it changes nothing.
type Group struct {
	control
	vectors [queueCount][ringSize]vectorRegister
}

// control is all of a group but its vector registers.
type control struct {
	id int
	// lanes is how many lanes exist, and exists is their mask.
	lanes  int
	exists uint64
	// pc is the index in the body of the next instruction.
	pc        int
	occupancy occupancy
	// pushes counts those of each vector queue. It is longer than need be, so
	// that an index modulo ringSize needs no bounds check.
	pushes  [ringSize]uint64
	scalars [scalarSlots]uint64
	bridge  bridge.Table
	system  systemState
	code    *Code
}

// ID returns the group's id.
func (g *Group) ID() int { return g.id }

// P returns the mask.
func (g *Group) P() uint64 { return g.scalars[slotP] }

// Next returns the instruction that the group stands before; once it is done,
// the one that ended it.
func (g *Group) Next() *isa.Instruction { return g.code.steps[g.pc].in }

// Bridge returns the open entries and the last done ones, oldest first.
func (g *Group) Bridge() []*bridge.Entry { return g.bridge.Entries() }

// BridgeDone reports whether the group has completed a bridge entry.
func (g *Group) BridgeDone() bool { return g.bridge.AnyDone() }

// Slot describes a place in a vector or scalar queue.
func (g *Group) Slot(r isa.Reg) legal.Slot {
	if r.File.Scalar() {
		return g.scalarSlot(r)
	}
	if !r.File.Vector() || g.pushes[r.File-isa.VT] < uint64(r.Index) {
		return legal.Slot{}
	}
	v := g.register(&source{queue: uint8(r.File - isa.VT), depth: r.Index})
	s := legal.Slot{Written: true, Size: int(v.size)}
	if g.occupancy.at(r) == 0 {
		s.Released, s.ReleasedOn = true, int(v.lastReadLine)
	}
	return s
}

func (g *Group) scalarSlot(r isa.Reg) legal.Slot {
	holds, value := g.occupancy.at(r), g.scalars[slotOf(r)]
	if holds == holdsNumber {
		return legal.Slot{Written: true, Size: 8}
	}
	if value == 0 { // The queues start as zeros, and no handle is 0.
		return legal.Slot{Size: 8}
	}
	index, pc := unpackHandle(value)
	load := g.code.steps[pc].in
	handle := bridge.Handle{Index: index, Size: load.Op.Size, Line: load.Line, Open: holds == holdsOpenHandle}
	return legal.Slot{Written: true, Size: 8, IsHandle: true, Handle: handle}
}

// PerLane reports whether a register has a value for each lane.
func (g *Group) PerLane(r isa.Reg) bool { return g.code.sig.PerLane(r) }

// inspect decodes an operand that the host names. A released register can
// still be looked at.
func (g *Group) inspect(o isa.Operand) (source, error) {
	sig := &g.code.sig
	switch slot := g.Slot(o.Reg); {
	case o.File == isa.NoFile || o.File.Queue() && (o.Index < 1 || o.Index > isa.QueueDepth):
		return source{}, fmt.Errorf("name a place in the queue, from #1 to #%d", isa.QueueDepth)
	case !sig.Bound(o.Reg):
		return source{}, fmt.Errorf("the header does not bind %s", o.Reg)
	case sig.Resolve(o.Reg).File == isa.RO:
		return source{}, fmt.Errorf("%s is an output of the block, not of a group: see the run's results", o.Reg)
	case o.File.Queue() && !slot.Written:
		return source{}, fmt.Errorf("%s is empty", o.Reg)
	case o.File.Vector() && slot.Size != o.Type.Size():
		return source{}, fmt.Errorf("%s was written at width %s and cannot be read as %s", o.Reg, isa.WidthName(slot.Size), o.Type)
	}
	return decodeSource(sig, o.Reg, o.Type, 0), nil
}

// Read returns a register extended by the operand's type: a value for each
// lane that exists, or one value for a scalar. A handle reads as its index.
func (g *Group) Read(o isa.Operand) ([]uint64, error) {
	src, err := g.inspect(o)
	if err != nil {
		return nil, err
	}
	if slot := g.Slot(o.Reg); slot.IsHandle {
		return []uint64{uint64(slot.Handle.Index)}, nil
	}
	if !src.perLane {
		return []uint64{g.scalar(&src)}, nil
	}
	values := make([]uint64, g.lanes)
	for lane := range values {
		values[lane] = src.extend(g.register(&src).lane(lane))
	}
	return values, nil
}

// Write sets a register of the running group, for the host. A vector register
// changes in the lanes of mask, to values[lane]; a scalar one takes values[0].
func (e *Engine) Write(o isa.Operand, mask uint64, values []uint64) error {
	src, err := e.inspect(o)
	if err != nil {
		return err
	}
	switch slot := e.Slot(o.Reg); {
	case slot.Released:
		return fmt.Errorf("%s has been released, so no instruction could read it", o.Reg)
	case slot.IsHandle:
		return fmt.Errorf("%s holds a bridge handle, which is not a number", o.Reg)
	case o.File.Vector():
		e.writeLanes(&src, mask, values)
	case o.File == isa.P:
		e.scalars[slotP] = values[0] & src.mask & e.exists
	case o.File.Scalar(), e.code.sig.Resolve(o.Reg).File == isa.RI:
		e.scalars[src.slot] = values[0] & src.mask
	default:
		return errors.New(o.Reg.String() + " cannot be changed: the header fixes it")
	}
	return nil
}

func (e *Engine) writeLanes(o *source, mask uint64, values []uint64) {
	r, size := e.register(o), int(o.size)
	own := simd.Ptr(&e.registerBytes[o.queue][e.ringIndex(o)])
	for lane := range isa.Lanes {
		v := r.lane(lane)
		if mask&e.exists>>lane&1 != 0 {
			v = values[lane]
		}
		storage.Put(laneBytes(own, size)[lane*size:], size, v)
	}
	r.lanes, r.affine = own, false
}
