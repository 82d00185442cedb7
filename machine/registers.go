package machine

import (
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// groupRegisters is a group's state as its executor keeps it.
type groupRegisters interface {
	ID() int
	P() uint64
	Next() *isa.Instruction
	Slot(isa.Reg) legal.Slot
	PerLane(isa.Reg) bool
	Flags() floats.Flags
	Read(isa.Operand) ([]uint64, error)
}

// Registers is a group's mask, queues and bridge table. Looking at them changes nothing.
type Registers struct{ group groupRegisters }

// Slot is what one place in a register queue holds.
type Slot struct {
	Written bool
	// Size is the register's width in bytes.
	Size int
	// Released says that a vector register was read without .reuse, and
	// ReleasedOn on which line.
	Released   bool
	ReleasedOn int
	// IsHandle says that a scalar register holds Handle, and not a number.
	IsHandle bool
	Handle   Handle
}

// Handle names a bridge entry.
type Handle struct {
	Index int
	Open  bool
}

// KeptBridges is how many of its completed bridge entries a group keeps to be looked at.
const KeptBridges = bridge.KeptDone

// BridgeEntry is one row of a group's bridge table. It holds addresses, never data.
type BridgeEntry struct {
	// Index counts the entries from 0 in each group.
	Index int
	// Done says that a store bridge has completed the entry. Only then does it
	// have a StoreLine and a Dst.
	Done                bool
	LoadLine, StoreLine int
	Src, Dst            memory.Access
}

// P returns the mask.
func (r *Registers) P() uint64 { return r.group.P() }

// Next returns the instruction that the group stands before; once it is done,
// the one that ended it.
func (r *Registers) Next() *isa.Instruction { return r.group.Next() }

// PerLane reports whether a register has a value for each lane.
func (r *Registers) PerLane(reg isa.Reg) bool { return r.group.PerLane(reg) }

// Read returns a register extended by the operand's type: a value for each
// lane that exists, or one value for a scalar. A handle reads as its index.
func (r *Registers) Read(o isa.Operand) ([]uint64, error) { return r.group.Read(o) }

// Slot describes a place in a vector or scalar queue. For any other register it is zero.
func (r *Registers) Slot(reg isa.Reg) Slot {
	if !reg.File.Queue() || reg.Index < 1 || reg.Index > isa.QueueDepth {
		return Slot{}
	}
	s := r.group.Slot(reg)
	return Slot{s.Written, s.Size, s.Released, s.ReleasedOn, s.IsHandle, Handle{s.Handle.Index, s.Handle.Open}}
}

// Bridge returns copies of the open entries and the last done ones, oldest first.
func (r *Registers) Bridge() []*BridgeEntry {
	group, ok := r.group.(interface{ Bridge() []*bridge.Entry })
	if !ok {
		return nil
	}
	var entries []*BridgeEntry
	for _, e := range group.Bridge() {
		entries = append(entries, &BridgeEntry{e.Index, e.Done, e.LoadLine, e.StoreLine, e.Src, e.Dst})
	}
	return entries
}
