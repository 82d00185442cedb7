package why

import (
	"math/bits"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
)

// role says what an input gives to a step.
type role uint8

const (
	// copied means that the step's value is the input's, unchanged: the input is
	// the data of a store or a move, a chosen arm, or a store that was loaded.
	copied role = iota
	// computed means that the value is computed from the input.
	computed
	// steering means that the input is a condition, an address or a lane number.
	steering
)

// input is a step that another comes from.
type input struct {
	node
	role role
	// readAs is the type as which the input's register was read, or nil.
	readAs *isa.ElementType
}

// hasLanes reports whether a record has a result for each lane.
func (r *record) hasLanes() bool { return r.perLane && r.in.Op.Class != isa.Reduce }

// nodeIn returns the step of a record that a lane sees.
func (h *history) nodeIn(record int32, lane int) node {
	if !h.records[record].hasLanes() {
		return node{record, 0}
	}
	return node{record, uint8(lane)}
}

// masked reports whether a step's lane was off, so that it did nothing.
func (h *history) masked(n node) bool {
	r := &h.records[n.record]
	return r.hasLanes() && !r.in.Op.Has(isa.IgnoresMask) && r.active>>n.lane&1 == 0
}

// readingLane returns the lane in which a step reads its vector registers. On
// the scalar lane that is the lowest active one.
func (h *history) readingLane(n node) int {
	r := &h.records[n.record]
	if r.hasLanes() {
		return int(n.lane)
	}
	return bits.TrailingZeros64(r.active) % isa.Lanes
}

// appendInputs appends the steps that a step comes from, in the order of its
// operands. The package comment has the rules.
func (h *history) appendInputs(list []input, n node) []input {
	if h.masked(n) {
		return list
	}
	r, lane := &h.records[n.record], h.readingLane(n)
	in := r.in
	switch {
	case in.Op.Class == isa.Reduce:
		for lane := range lanemask.Lanes(r.active) {
			list = h.appendOperand(list, r, 0, lane, computed)
			if !in.Src[0].File.Vector() {
				break
			}
		}
	case in.Op.Class == isa.Shuffle:
		if from := h.shuffledFrom(r, lane); from < h.run.Group(h.group).Lanes() {
			list = h.appendOperand(list, r, 0, from, copied)
		}
		list = h.appendIfFromData(list, r, 1, lane)
	case in.Op.Class == isa.MaskSelect:
		list = h.appendMaskBit(list, r.writers[0], lane)
		list = h.appendOperand(list, r, h.chosenArm(r, lane), lane, copied)
	case r.selects():
		list = h.appendOperand(list, r, 0, lane, steering)
		list = h.appendOperand(list, r, h.chosenArm(r, lane), lane, copied)
	default:
		list = h.appendPlainInputs(list, n, lane)
	}
	return list
}

func (h *history) appendPlainInputs(list []input, n node, lane int) []input {
	r := &h.records[n.record]
	how := computed
	if r.copies() {
		how = copied
	}
	for _, reload := range r.reloadsOf(n.lane) {
		list = append(list, input{node: reload.store, role: how})
	}
	for i := range r.in.Src {
		list = h.appendOperand(list, r, i, lane, how)
	}
	return h.appendIfFromData(list, r, len(r.in.Src), lane)
}

// appendOperand appends the step that wrote operand i as a lane sees it, if one did.
func (h *history) appendOperand(list []input, r *record, i, lane int, how role) []input {
	writer := r.writers[i]
	if writer == none {
		return list
	}
	// A compare into p has a step for each lane, and p as a number holds them all.
	if compare := &h.records[writer]; r.operands[i].File == isa.P && compare.hasLanes() {
		for lane := range lanemask.Lanes(compare.active) {
			list = append(list, input{node: node{writer, uint8(lane)}, role: max(how, computed)})
		}
		return list
	}
	return append(list, input{h.nodeIn(writer, lane), how, r.operandType(i)})
}

// appendIfFromData appends those of the operands from first on that were
// computed from loaded data.
func (h *history) appendIfFromData(list []input, r *record, first, lane int) []input {
	for i := first; i < len(r.operands); i++ {
		if writer := r.writers[i]; writer != none && h.records[writer].fromData {
			list = h.appendOperand(list, r, i, lane, steering)
		}
	}
	return list
}

// maxMaskRecords bounds the search for the compares behind one bit of a mask.
const maxMaskRecords = 16

// appendMaskBit appends the compares that decided one lane's bit of a mask.
// Masks are saved and combined by scalar instructions, and following those as
// numbers would bring in the compares of all 64 lanes. If the mask is more than
// a few such steps from its compares, it is followed as a number after all.
func (h *history) appendMaskBit(list []input, writer int32, lane int) []input {
	if writer == none {
		return list
	}
	before := len(list)
	pending := append(make([]int32, 0, maxMaskRecords+2), writer)
	for i := 0; i < len(pending); i++ {
		if len(pending) > maxMaskRecords {
			return append(list[:before], input{node: node{writer, 0}, role: steering})
		}
		r := &h.records[pending[i]]
		if !r.keepsBits() {
			list = append(list, input{node: h.nodeIn(pending[i], lane), role: steering})
			continue
		}
		for _, source := range r.writers[:len(r.operands)] {
			if source != none && !slices.Contains(pending, source) {
				pending = append(pending, source)
			}
		}
	}
	return list
}

// keepsBits reports whether the line is a scalar instruction in which each bit
// of the result depends only on the same bit of its sources.
func (r *record) keepsBits() bool {
	in := r.in
	if r.perLane || in.Op.Class != isa.Compute {
		return false
	}
	for _, o := range in.Src {
		if o.Shift != 0 || o.Type.Size() != wordSize || o.File.Vector() {
			return false
		}
	}
	return r.copies() || slices.Contains([]string{"and", "or", "xor"}, in.Op.Operation)
}

// selects reports whether the line chooses between its second and third sources.
func (l *line) selects() bool { return l.in.Op.Operation == "csel" }

// copies reports whether the line passes its data on unchanged.
func (l *line) copies() bool {
	in := l.in
	switch in.Op.Class {
	case isa.Move, isa.Load, isa.Store, isa.LoadBridge, isa.StoreBridge:
		return true
	case isa.Compute:
		addsZero := in.Op.Operation == "add" && len(in.Src) == 1 && in.Imm[0] == 0
		if !addsZero {
			return false
		}
		// Zeros above a value leave its bits alone. That is how a float moves to a scalar register.
		from := in.Src[0].Type
		return from.Size() == in.Dest.Size || from.Size() < in.Dest.Size && !from.Signed()
	}
	return false
}

// chosenArm returns the index of the source that a select took in a lane.
func (h *history) chosenArm(r *record, lane int) int {
	condition := h.operandValue(r, 0, lane)
	if r.in.Op.Class == isa.MaskSelect {
		condition = condition >> lane & 1
	}
	if condition != 0 {
		return 1
	}
	return 2
}

// shuffledFrom returns the lane that a shuffle read for a lane.
func (h *history) shuffledFrom(r *record, lane int) int {
	var arguments [3]uint64
	for i := 1; i < len(arguments); i++ {
		if i < len(r.in.Src) {
			arguments[i] = h.operandValue(r, i, lane)
		} else {
			arguments[i] = uint64(r.in.Imm[i-len(r.in.Src)])
		}
	}
	env := r.in.Env(0)
	return int(r.in.Op.Fn(&env, uint64(lane), arguments[1], arguments[2]))
}

// operandValue returns operand i of a record as a lane read it, extended by its type.
func (h *history) operandValue(r *record, i, lane int) uint64 {
	o, writer := r.operands[i], r.writers[i]
	switch {
	case o.File == isa.P:
		return o.Type.Extend(r.active)
	case writer == none:
		return o.Type.Extend(h.headerValue(o.Reg, lane))
	case o.File.Vector():
		return o.Type.Extend(h.records[writer].values.at(lane))
	}
	return o.Type.Extend(h.records[writer].values.at(0))
}

// headerValue returns a register that the header fills, as a lane sees it.
func (h *history) headerValue(r isa.Reg, lane int) uint64 {
	block := h.block
	switch {
	case r.File == isa.LC:
		return uint64(h.run.Group(h.group).LC(lane)[r.Index])
	case r.File == isa.LB:
		return uint64(block.Bounds[r.Index])
	case r.File == isa.RI:
		return block.Args[r.Index].Value
	case r.File.Tile():
		return tilespace.SlotBase(tilespace.SlotOf(r))
	case r.File == isa.Global:
		for _, arg := range block.Args {
			if arg.Reg == isa.GGPR(r.Index) {
				return arg.Value
			}
		}
	}
	return 0
}
