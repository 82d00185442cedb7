package check

import (
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// The places of all six register queues are numbered in a row:
//
//	0..3    4..7    8..11   12..15  16..19  20..23
//	vt#1..4 vu#1..4 vm#1..4 vn#1..4 t#1..4  u#1..4
//
// Only scalars have values, so a state's values start at firstScalar, and the
// mask p follows them.
const (
	firstScalar = int(isa.T-isa.VT) * isa.QueueDepth
	placeCount  = int(isa.U-isa.VT+1) * isa.QueueDepth
	maskIndex   = placeCount - firstScalar
)

// placeOf returns the place of a queue register. For a destination, that is the place of #1.
func placeOf(r isa.Reg) int { return int(r.File-isa.VT)*isa.QueueDepth + max(int(r.Index)-1, 0) }

// content is what a place holds, as far as the rules care.
type content struct {
	kind contentKind
	// size is the width in bytes of a vector register, or of a handle's load.
	size uint8
}

type contentKind uint8

const (
	emptyPlace contentKind = iota
	liveRegister
	releasedRegister
	openHandle
	doneHandle
)

// occupancy is all that decides which register rules an instruction breaks.
type occupancy struct {
	contents [placeCount]content
	// bridgeDone says that the group has completed a bridge entry.
	bridgeDone bool
	// muted holds the rules that would only repeat an earlier fault of the path.
	muted fault.Set
}

// origin is what a message says about how a place came by its content. It
// decides no rule, so a merged state may keep that of either path.
type origin struct {
	// line is that of the read that released a register, or of a handle's load.
	line int32
	// entry is the index of a handle's bridge entry.
	entry int32
}

// groupState is a group at one point of one path, or of several that were merged.
type groupState struct {
	occupancy
	origins [placeCount]origin
	// entriesOpened counts the group's load bridges.
	entriesOpened int32

	// values holds t#1..4, u#1..4 and p.
	values [maskIndex + 1]value
	facts  facts

	// path is the latest conditional branch on the way here.
	path *decision
	// certain says that every group comes this way.
	certain bool
}

// Slot implements [legal.Queues].
func (s *groupState) Slot(r isa.Reg) legal.Slot {
	c, o := s.contents[placeOf(r)], s.origins[placeOf(r)]
	if c.kind == openHandle || c.kind == doneHandle {
		h := bridge.Handle{Index: int(o.entry), Size: int(c.size), Line: int(o.line), Open: c.kind == openHandle}
		return legal.Slot{Written: true, IsHandle: true, Handle: h}
	}
	return legal.Slot{Written: c.kind != emptyPlace, Size: int(c.size), Released: c.kind == releasedRegister, ReleasedOn: int(o.line)}
}

// BridgeDone implements [legal.Queues].
func (s *groupState) BridgeDone() bool { return s.bridgeDone }

// check returns the exception that an instruction raises in this state, given
// the one that it raises in any. It also mutes the rules that the rest of the
// path would break only because of that, so that one mistake is one finding.
func (s *groupState) check(in *isa.Instruction, illegal *fault.Exception) *fault.Exception {
	x := legal.Registers(in, s)
	if x != nil && s.muted.Has(x.Rule) {
		x = nil
	}
	x = fault.First(illegal, x)
	switch {
	case x == nil:
	case in.Op.Class == isa.Excluded || in.Op.Class == isa.Undecodable:
		// What the instruction would have pushed is not known.
		s.muted = s.muted.Union(fault.SetOf(fault.RegisterEmpty, fault.RegisterReleased, fault.RegisterWidthMismatch))
	case x.Rule == fault.BridgeUnpairedLoad:
		s.muted = s.muted.Union(fault.SetOf(fault.BridgeStoreWithoutLoad, fault.BridgeMultipleStores))
	case x.Kind() == fault.Bridge:
		s.muted = s.muted.With(fault.BridgeUnpairedLoad)
	}
	return x
}

// consume releases the vector registers, and completes the bridge entry, that
// an instruction names.
func (s *groupState) consume(in *isa.Instruction) {
	var buffer [5]isa.Operand
	for i, o := range in.AppendSources(buffer[:0]) {
		if !o.File.Queue() {
			continue
		}
		at := placeOf(o.Reg)
		switch kind := s.contents[at].kind; {
		case kind == liveRegister && o.File.Vector() && !o.Reuse:
			s.contents[at], s.origins[at] = content{kind: releasedRegister}, origin{line: int32(in.Line)}
		case kind == openHandle && i == 0 && in.Op.Class == isa.StoreBridge:
			s.contents[at].kind, s.bridgeDone = doneHandle, true
		}
	}
}

// produce pushes an instruction's result on its queue.
func (s *groupState) produce(in *isa.Instruction, v value) {
	at := placeOf(in.Dest.Reg)
	c, o := content{kind: liveRegister}, origin{}
	switch {
	case in.Dest.File.Vector():
		c.size = uint8(in.Dest.Size)
	case in.Op.Class == isa.LoadBridge:
		c, o = content{openHandle, uint8(in.Op.Size)}, origin{int32(in.Line), s.entriesOpened}
		s.entriesOpened++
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

// forgetDead empties the places that nothing will read, so that paths which
// differ only there can be merged. An open handle always matters.
func (s *groupState) forgetDead(live placeSet) {
	for at, c := range s.contents {
		if live.has(at) {
			continue
		}
		if c.kind != openHandle {
			s.contents[at] = content{}
		}
		if at >= firstScalar {
			s.values[at-firstScalar] = value{}
		}
	}
}

// maskOrderings returns how the mask can compare to 0.
func (s *groupState) maskOrderings() orderings {
	return s.facts.possible(s.values[maskIndex], constant(0))
}
