package scalar

import (
	"fmt"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

var (
	cstateIndex = isa.CSTATE.Index()
	cycleIndex  = isa.CYCLE.Index()
	timeIndex   = isa.TIME.Index()
)

// Registers is the state of a running scalar block. To the debugger it is a
// group of one lane. A copy of it is a snapshot.
type Registers struct {
	// slots holds the block's own copy of the GGPRs, then the queues t and u.
	slots [slotCount]uint64
	// heldT and heldU count the places of each queue that have been pushed.
	heldT, heldU uint8
	ssrs         [isa.SSRCount]uint64

	code []step
	// pc is the index in code of the next instruction.
	pc int
}

// ID returns 0, the id of the block's only group.
func (r *Registers) ID() int { return 0 }

// P returns the mask of the block's only lane.
func (r *Registers) P() uint64 { return 1 }

// PerLane reports that no register has a value for each lane.
func (r *Registers) PerLane(isa.Reg) bool { return false }

// BridgeDone reports that the block has completed no bridge entry.
func (r *Registers) BridgeDone() bool { return false }

// Next returns the instruction that the block stands before, or the one that ended it.
func (r *Registers) Next() *isa.Instruction { return r.code[r.pc].in }

// Flags returns the sticky float flags.
func (r *Registers) Flags() floats.Flags {
	const allFlags = 1<<(isa.FRMShift-isa.FlagsShift) - 1
	return floats.Flags(r.ssrs[cstateIndex] >> isa.FlagsShift & allFlags)
}

// Slot describes a place in a queue.
func (r *Registers) Slot(reg isa.Reg) legal.Slot {
	switch reg.File {
	case isa.T:
		return legal.Slot{Written: reg.Index <= r.heldT, Size: 8}
	case isa.U:
		return legal.Slot{Written: reg.Index <= r.heldU, Size: 8}
	}
	return legal.Slot{}
}

// Read returns the one value of a register, extended by the operand's type.
func (r *Registers) Read(o isa.Operand) ([]uint64, error) {
	if o.File == isa.P {
		return []uint64{r.P()}, nil
	}
	if err := r.checkHeld(o.Reg); err != nil {
		return nil, err
	}
	src := sourceOf(o)
	return []uint64{r.value(&src)}, nil
}

// checkHeld says why the host cannot look at a register, if it cannot.
func (r *Registers) checkHeld(reg isa.Reg) error {
	switch {
	case reg.File == isa.Global || reg.File == isa.Zero:
		return nil
	case !reg.File.Scalar():
		return fmt.Errorf("a scalar block has no %s", reg)
	case reg.Index < 1 || reg.Index > isa.QueueDepth:
		return fmt.Errorf("name a place in the queue, from #1 to #%d", isa.QueueDepth)
	case !r.Slot(reg).Written:
		return fmt.Errorf("%s is empty", reg)
	}
	return nil
}

func (r *Registers) value(s *source) uint64 {
	// The remainders change nothing. They spare a bounds check and a test for
	// shifts of 64 or more.
	dropped := s.dropped % 64
	v := r.slots[s.slot%slotCount] << dropped
	if s.signed {
		return uint64(int64(v) >> dropped)
	}
	return v>>dropped + s.constant
}

// push makes v the newest entry of the queue that starts at a slot.
func (r *Registers) push(queue uint8, v uint64) {
	places := (*[isa.QueueDepth]uint64)(r.slots[queue:])
	places[3], places[2], places[1], places[0] = places[2], places[1], places[0], v
}
