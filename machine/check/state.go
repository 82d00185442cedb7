package check

import (
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// The places of all six queues are numbered in a row, the vector ones first.
const (
	firstScalar = int(isa.T-isa.VT) * isa.QueueDepth
	places      = int(isa.U-isa.VT+1) * isa.QueueDepth
	maskValue   = places - firstScalar // where p stands among a state's values
)

// placeOf returns the place of a queue register; for a destination, that of #1.
func placeOf(r isa.Reg) int { return int(r.File-isa.VT)*isa.QueueDepth + max(int(r.Index)-1, 0) }

// content is what a place holds, as far as the rules care.
type content struct {
	holds holding
	size  uint8 // of a vector register, or of a handle's load
}

type holding uint8

const (
	nothing holding = iota
	data
	released
	openHandle
	doneHandle
)

// shape is all that decides which register rules an instruction breaks.
type shape struct {
	contents   [places]content
	bridgeDone bool
	muted      fault.Set // rules that would only repeat an earlier fault
}

// origin is what a message says of a place.
type origin struct {
	line  int32 // that released it, or of its load bridge
	index int32 // of its bridge entry
}

// state is a group at one point of one path, or of several that were merged.
type state struct {
	shape
	origins [places]origin
	opened  int32

	values [maskValue + 1]value // t, u and p
	facts  facts

	trail   *turn
	certain bool // every group comes this way
}

// Slot implements [legal.Queues].
func (s *state) Slot(r isa.Reg) legal.Slot {
	c, o := s.contents[placeOf(r)], s.origins[placeOf(r)]
	if c.holds >= openHandle {
		h := bridge.Handle{Index: int(o.index), Size: int(c.size), Line: int(o.line), Open: c.holds == openHandle}
		return legal.Slot{Written: true, IsHandle: true, Handle: h}
	}
	return legal.Slot{Written: c.holds != nothing, Size: int(c.size), Released: c.holds == released, ReleasedOn: int(o.line)}
}

// BridgeDone implements [legal.Queues].
func (s *state) BridgeDone() bool { return s.bridgeDone }

// consume releases the vector registers, and completes the bridge entry, that
// an instruction names.
func (s *state) consume(in *isa.Instruction) {
	var room [5]isa.Operand
	for i, o := range in.AppendSources(room[:0]) {
		if !o.File.Queue() {
			continue
		}
		switch c := &s.contents[placeOf(o.Reg)]; {
		case o.File.Vector() && !o.Reuse && c.holds == data:
			*c, s.origins[placeOf(o.Reg)] = content{holds: released}, origin{line: int32(in.Line)}
		case i == 0 && in.Op.Class == isa.StoreBridge && c.holds == openHandle:
			c.holds, s.bridgeDone = doneHandle, true
		}
	}
}

// produce pushes an instruction's result on its queue.
func (s *state) produce(in *isa.Instruction, v value) {
	at := placeOf(in.Dest.Reg)
	c, o := content{holds: data}, origin{}
	switch {
	case in.Dest.File.Vector():
		c.size = uint8(in.Dest.Size)
	case in.Op.Class == isa.LoadBridge:
		c, o = content{openHandle, uint8(in.Op.Size)}, origin{int32(in.Line), s.opened}
		s.opened++
	}
	push(s.contents[at:][:isa.QueueDepth], c)
	push(s.origins[at:][:isa.QueueDepth], o)
	if in.Dest.File.Scalar() {
		push(s.values[at-firstScalar:][:isa.QueueDepth], v)
	}
}

func push[T any](queue []T, newest T) {
	copy(queue[1:], queue)
	queue[0] = newest
}

// mute keeps one mistake from being reported again in its consequences.
func (s *state) mute(in *isa.Instruction, x *fault.Exception) {
	switch {
	case in.Op.Class == isa.Excluded: // what it would have pushed is not known
		s.muted = s.muted.Union(fault.SetOf(fault.RegisterEmpty, fault.RegisterReleased, fault.RegisterWidthMismatch))
	case x.Rule == fault.BridgeUnpairedLoad:
		s.muted = s.muted.Union(fault.SetOf(fault.BridgeStoreWithoutLoad, fault.BridgeMultipleStores))
	case x.Kind() == fault.Bridge:
		s.muted = s.muted.Union(fault.SetOf(fault.BridgeUnpairedLoad))
	}
}

// tidy empties the places that nothing will read, so that paths which differ
// only there can be merged. An open handle always matters.
func (s *state) tidy(live placeSet) {
	for at, c := range s.contents {
		if live>>at&1 != 0 {
			continue
		}
		if c.holds != openHandle {
			s.contents[at] = content{}
		}
		if at >= firstScalar {
			s.values[at-firstScalar] = value{}
		}
	}
}
