package why

import (
	"math"
	"strconv"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Registers and memory hold bare bits. The functions here find the type that a
// step's bits are meant as, from the instruction and from what reads them.

// operandType returns the type as which the line reads operand i.
func (l *line) operandType(i int) *isa.ElementType {
	if i == 0 && l.in.From != nil {
		return l.in.From
	}
	return l.operands[i].Type.Element()
}

// size returns the width in bytes of the line's value.
func (l *line) size() int {
	in := l.in
	switch {
	case in.Op.Has(isa.Stores) && in.Op.Size > 0 || in.Op.Class == isa.LoadBridge:
		return in.Op.Size
	case in.Dest.Size > 0:
		return in.Dest.Size
	}
	return wordSize
}

// typeOf returns the type of a line's value, given the type as which it was
// wanted, which may be nil.
func (l *line) typeOf(wanted *isa.ElementType) *isa.ElementType {
	in, size := l.in, l.size()
	switch {
	case in.To != nil:
		return in.To
	case in.Op.Class == isa.Compare || in.Op.Operation == "fclass":
		return integer(size, false)
	case in.Op.Float() || len(in.Src) > 0 && in.Src[0].Type.Count() > 1 && in.Op.Class == isa.Compute:
		return in.Src[0].Type.Element()
	}

	// An instruction that moves bits has no type of its own, and an integer one
	// may be putting a float together. A scalar register holds a float in its low bits.
	candidates := [...]*isa.ElementType{wanted, nil}
	if l.selects() {
		candidates[1] = l.operandType(1)
	} else if len(in.Src) > 0 && in.Op.Class != isa.StoreBridge {
		candidates[1] = l.operandType(0)
	}
	for _, t := range candidates {
		if t != nil && (t.Format != nil || t.Count > 1) && (t.Size() == size || in.Dest.File.Scalar() && t.Size() < size) {
			return t
		}
	}
	if wanted != nil && wanted.Size() == size {
		return wanted
	}
	return integer(size, in.AnySigned() || in.Op.Signed && in.Op.Size < size)
}

func integer(size int, signed bool) *isa.ElementType {
	t := isa.Unsigned(size)
	if signed {
		t += isa.SD
	}
	return t.Element()
}

// value returns the bits of a step: what it wrote to its register, or else to
// memory. Those of a bridge or an atomic pass through no register, and are not
// always known.
func (h *history) value(n node) (bits uint64, known bool) {
	r := &h.records[n.record]
	switch in := r.in; {
	case h.masked(n):
		return 0, true
	case in.Op.Class == isa.Store:
		return isa.Truncate(h.operandValue(r, 0, h.readingLane(n)), in.Op.Size), true
	case in.Op.Class == isa.StoreBridge:
		return h.value(node{r.writers[0], n.lane})
	case in.Op.Class == isa.LoadBridge:
		return h.bridged(n)
	case in.Dest.File == isa.NoFile:
		return 0, false
	case in.Dest.File == isa.P && r.hasLanes():
		return r.values.at(0) >> n.lane & 1, true
	}
	return r.values.at(int(n.lane)), true
}

// bridged returns the bytes at the source of a load bridge's lane.
func (h *history) bridged(n node) (bits uint64, known bool) {
	r := &h.records[n.record]
	at := r.location(int(n.lane))
	if reloads := r.reloadsOf(n.lane); len(reloads) > 0 {
		store := reloads[0].store
		if from := &h.records[store.record]; len(reloads) > 1 || from.location(int(store.lane)) != at || from.in.Op.Class == isa.Atomic {
			return 0, false
		}
		return h.value(store)
	}
	var bytes [wordSize]byte
	read := 0
	if at.inInputTile() {
		slot, off, _ := tilespace.Locate(at.addr)
		read = h.run.Inputs()[slot].Read(int(off), bytes[:at.size])
	} else if region := h.run.Machine().Memory().At(at.addr); region != nil && at.space == memory.GlobalSpace && h.run.Replayable() == nil {
		read = region.Read(int(at.addr-region.Addr()), bytes[:at.size])
	}
	return storage.Get(bytes[:], at.size), read == at.size
}

// oddity is how far a value is from being an ordinary number.
type oddity uint8

const (
	finite oddity = iota
	infinite
	notANumber
)

func (o oddity) String() string { return [...]string{"number", "infinity", "NaN"}[o] }

// oddityOf returns the worst oddity among the parts of a value.
func oddityOf(t *isa.ElementType, bits uint64) (worst oddity) {
	if t.Format == nil {
		return finite
	}
	for i := range t.Count {
		x := t.Format.Float64(bits >> (i * t.Bits) & (1<<t.Bits - 1))
		if math.IsNaN(x) {
			return notANumber
		}
		if math.IsInf(x, 0) {
			worst = infinite
		}
	}
	return worst
}

// valueText spells a value. A large 64-bit integer is an address or a mask, and
// reads best in hexadecimal.
func valueText(t *isa.ElementType, bits uint64) string {
	const large = 1 << 20
	if t.Format != nil || t.Bits != 64 {
		return t.Text(bits)
	}
	if signed := int64(bits); signed > -large && signed < large {
		return strconv.FormatInt(signed, 10)
	}
	return "0x" + strconv.FormatUint(bits, 16)
}
