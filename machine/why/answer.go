package why

import (
	"cmp"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Answer is the steps that a value was computed from, the newest first. A step is
// one execution of an instruction in one lane. The first is the one that wrote
// the value itself.
type Answer struct {
	*history

	// The question was about the element, unless there is a register and a lane.
	element  location
	register isa.Reg
	lane     int

	roots []node
	// used lists the records that have steps in the answer, the newest first.
	used []usedRecord
	// usedLines lists their lines in the order in which they were met.
	usedLines []*usedLine
	steps     int
}

// usedRecord is a record's part in an answer.
type usedRecord struct {
	record int32
	// lanes has a bit for each of its steps.
	lanes uint64
	// first is the number in the answer of the step of its lowest lane.
	first int
	typ   *isa.ElementType
}

// usedLine is a line's part in an answer.
type usedLine struct {
	*line
	steps int
	// example is the first of its steps to be met, as an input of a step of reader.
	example node
	reader  *line
}

// follow finds all the steps behind the roots, whose value is wanted as a type
// that may be nil. An input is older than its step, or is a lower lane of the
// same atomic, so one pass backwards finds them all.
func (a *Answer) follow(roots []node, wanted *isa.ElementType) {
	a.roots = roots
	needed := make([]uint64, len(a.records))
	wantedAs := make([]*isa.ElementType, len(a.records))
	lines := map[*line]*usedLine{}
	need := func(n node, t *isa.ElementType, reader *line) {
		// A lane that reads the bits as a float knows best what they are.
		if old := wantedAs[n.record]; old == nil || old.Format == nil && t != nil && t.Format != nil {
			wantedAs[n.record] = t
		}
		if l := a.records[n.record].line; needed[n.record] == 0 && lines[l] == nil {
			lines[l] = &usedLine{line: l, example: n, reader: reader}
			a.usedLines = append(a.usedLines, lines[l])
		}
		needed[n.record] |= 1 << n.lane
	}
	for _, root := range roots {
		need(root, wanted, nil)
	}

	var inputs []input
	for index := int32(len(a.records)) - 1; index >= 0; index-- {
		if needed[index] == 0 {
			continue
		}
		r := &a.records[index]
		typ := r.typeOf(wantedAs[index])
		for rest := needed[index]; rest != 0; {
			lane := bits.Len64(rest) - 1
			inputs = a.appendInputs(inputs[:0], node{index, uint8(lane)})
			for _, in := range inputs {
				if in.role == copied {
					in.readAs = typ
				}
				need(in.node, in.readAs, r.line)
			}
			rest = needed[index] & (1<<lane - 1)
		}
		count := bits.OnesCount64(needed[index])
		a.used = append(a.used, usedRecord{index, needed[index], a.steps, typ})
		a.steps += count
		lines[r.line].steps += count
	}
}

// usedOf returns the part that a step's record has in the answer.
func (a *Answer) usedOf(n node) *usedRecord {
	i, _ := slices.BinarySearchFunc(a.used, n.record, func(u usedRecord, record int32) int { return cmp.Compare(record, u.record) })
	return &a.used[i]
}

// numberOf returns a step's number in the answer.
func (a *Answer) numberOf(n node) int {
	u := a.usedOf(n)
	return u.first + bits.OnesCount64(u.lanes&(1<<n.lane-1))
}

// nodeOf returns the step with a number in the answer.
func (a *Answer) nodeOf(number int) node {
	after, _ := slices.BinarySearchFunc(a.used, number+1, func(u usedRecord, first int) int { return cmp.Compare(u.first, first) })
	u := &a.used[after-1]
	lanes := u.lanes
	for range number - u.first {
		lanes &= lanes - 1
	}
	return node{u.record, uint8(bits.TrailingZeros64(lanes))}
}

// Len returns the number of steps. It is 0 if the block did not write the value.
func (a *Answer) Len() int { return a.steps }

// Group returns the id of the group that took the steps, if there are any.
func (a *Answer) Group() int { return a.group }

// Step is one execution of an instruction in one lane.
type Step struct {
	Instruction *isa.Instruction
	// Index is how many instructions the group had run before it, and Round
	// which execution of this instruction it was, from 1.
	Index, Round int
	// Lane is fault.None for a scalar instruction or a reduction.
	Lane int
	// Masked says that the lane was off, which is why its value is 0.
	Masked bool

	// Value is the bits that the step wrote to its register, or else stored, and
	// Type how they are meant. The data of a bridge or an atomic passes through
	// no register, so HasValue may be false.
	Value    uint64
	HasValue bool
	Type     *isa.ElementType

	// Access is the bytes that the step loaded or stored. Its Size is 0 if none.
	Access machine.Touch
}

// Step returns step i, which must exist.
func (a *Answer) Step(i int) Step {
	if i < 0 || i >= a.Len() {
		return Step{}
	}
	return a.step(a.nodeOf(i))
}

func (a *Answer) step(n node) Step {
	r := &a.records[n.record]
	s := Step{Instruction: r.in, Index: int(n.record), Round: int(r.round), Lane: fault.None, Masked: a.masked(n), Type: a.usedOf(n).typ}
	if r.hasLanes() {
		s.Lane = int(n.lane)
	}
	s.Value, s.HasValue = a.value(n)
	s.Value = isa.Truncate(s.Value, s.Type.Size())
	if r.accessed>>n.lane&1 != 0 {
		at := r.location(int(n.lane))
		s.Access = machine.Touch{Lane: s.Lane, Space: at.space, Address: at.addr, Size: at.size}
	}
	return s
}

// Inputs returns the numbers of the steps that step i was computed from
// directly, each once, in the order of its operands.
func (a *Answer) Inputs(i int) []int {
	if i < 0 || i >= a.Len() {
		return nil
	}
	var numbers []int
	for _, in := range a.appendInputs(nil, a.nodeOf(i)) {
		if number := a.numberOf(in.node); !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Origin returns the number of the step at which a value that is a NaN first
// became one, or likewise an infinity. For any other value it returns -1.
func (a *Answer) Origin() int {
	trail := a.oddTrail()
	if len(trail) == 0 {
		return -1
	}
	kind := a.oddity(trail[0])
	last := 0
	for last+1 < len(trail) && a.oddity(trail[last+1]) == kind {
		last++
	}
	return a.numberOf(trail[last])
}

func (a *Answer) oddity(n node) oddity {
	value, _ := a.value(n)
	return oddityOf(a.usedOf(n).typ, value)
}

// oddTrail follows a NaN back to where it was made, and from there any infinity
// that it was made of. It is empty for a value that is neither.
func (a *Answer) oddTrail() (trail []node) {
	candidates := make([]input, len(a.roots))
	for i, root := range a.roots {
		candidates[i].node = root
	}
	for limit := notANumber; ; {
		next, worst := noNode, finite
		for _, in := range candidates {
			if o := a.oddity(in.node); in.role != steering && o > worst && o <= limit {
				next, worst = in.node, o
			}
		}
		if next == noNode {
			return trail
		}
		trail, limit = append(trail, next), worst
		candidates = a.appendInputs(candidates[:0], next)
	}
}

// Name names some bytes as a person would look for them: "ta[17]" is the
// element of ta with that index, if its elements are as large as these bytes.
func (a *Answer) Name(t machine.Touch) string {
	if t.Space == memory.TileSpace {
		slot, off, _ := tilespace.Locate(t.Address)
		return indexed(tilespace.SlotName(slot, a.run.Binding().Stack), uint64(off), t.Size)
	}
	region := a.run.Machine().Memory().At(t.Address)
	if region == nil {
		return "memory at " + hex(t.Address)
	}
	return indexed(a.regionName(region), t.Address-region.Addr(), t.Size)
}

// regionName returns a region's own name, or else that of the argument that
// points to its start.
func (a *Answer) regionName(region *memory.Region) string {
	if region.Name() != "" {
		return region.Name()
	}
	for i, arg := range a.run.Block().Args {
		if arg.Value == region.Addr() {
			return isa.Reg{File: isa.RI, Index: uint8(i)}.String()
		}
	}
	return hex(region.Addr())
}
