package legal

import (
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Slot is what one place in a register queue holds.
type Slot struct {
	Written    bool
	Size       int // of a vector register, in bytes
	Released   bool
	ReleasedOn int // the line
	IsHandle   bool
	Handle     bridge.Handle
}

// Queues is a group's register queues and bridge table, without their data.
type Queues interface {
	// Slot describes a place in a vector or scalar queue.
	Slot(isa.Reg) Slot
	// BridgeDone reports whether the group has completed a bridge entry.
	BridgeDone() bool
}

// Registers returns the first exception that an instruction raises for what
// the queues hold, or nil.
func Registers(in *isa.Instruction, q Queues) *fault.Exception {
	var buffer [5]isa.Operand
	sources := in.AppendSources(buffer[:0])
	var first *fault.Exception
	if in.Op.Class == isa.StoreBridge {
		first, sources = checkHandle(in, q), sources[1:]
	}
	for _, o := range sources {
		if o.File.Queue() {
			first = fault.First(first, checkRead(o, q.Slot(o.Reg)))
		}
	}
	if d := in.Dest.Reg; d.File.Scalar() {
		if oldest := q.Slot(isa.Reg{File: d.File, Index: isa.QueueDepth}); oldest.Handle.Open {
			first = fault.First(first, oldest.Handle.PushedOff(d))
		}
	}
	if in.Op.Class == isa.Stop {
		if h := oldestOpen(q); h.Open {
			return h.OpenAtStop()
		}
	}
	return first
}

func checkRead(o isa.Operand, s Slot) *fault.Exception {
	switch {
	case s.IsHandle:
		return s.Handle.IllegalRead(o.Reg)
	case !s.Written:
		return fault.New(fault.RegisterEmpty, "nothing has been pushed as far as %s", o.Reg).
			WithHint("each group starts with empty queues, and #1 is the newest")
	case s.Released:
		return fault.New(fault.RegisterReleased, "%s was released by its read on %v", o.Reg, fault.Place{Line: s.ReleasedOn}).
			WithHint("add .reuse to that read to keep the register")
	case o.File.Vector() && s.Size != o.Type.Size():
		e := fault.New(fault.RegisterWidthMismatch, "%s was written at width %s (%d bits) and is read as %s (%d bits)",
			o.Reg, isa.WidthName(s.Size), 8*s.Size, o.Type, 8*o.Type.Size())
		if s.Size == 8 || o.Type.Size() == 8 {
			return e.WithHint("a source without a type, like a destination without a width, has 64 bits")
		}
		return e
	}
	return nil
}

func checkHandle(in *isa.Instruction, q Queues) *fault.Exception {
	r := in.Src[0].Reg
	if r.File.Scalar() {
		if s := q.Slot(r); s.IsHandle {
			return s.Handle.CheckStore(in.Op.Size)
		}
	}
	return bridge.NoHandle(r, oldestOpen(q).Open, q.BridgeDone())
}

// oldestOpen finds the oldest open entry by its handle, which is always in a
// queue: pushing it off raises.
func oldestOpen(q Queues) (oldest bridge.Handle) {
	for file := isa.T; file <= isa.U; file++ {
		for depth := uint8(isa.QueueDepth); depth > 0; depth-- {
			if h := q.Slot(isa.Reg{File: file, Index: depth}).Handle; h.Open && (!oldest.Open || h.Index < oldest.Index) {
				oldest = h
			}
		}
	}
	return oldest
}
