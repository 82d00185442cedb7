package builder

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/builder/internal/backend"
	"example.com/lxsh/starlib/dtype"
)

// Some operations have no answer for some operands, such as a division by zero.
// A lane that meets one must fault, unless a Select or the mask of an access
// discards the result.
//
// So each Value has a pending fault, which says in which lanes it stems from such an
// operation. At first an operation is checked where it stands. Once its result
// reaches an arm of a Select, it is deferred: it gives a code instead, which is 0
// in the lanes that are fine and else the operation's number. The code travels
// beside the value through every Select, and is checked where the value has an
// effect. Each operation adds at most two pending faults, so the work is linear.

// pendingFault is one of three things: an operation, the pending faults of two operands joined,
// or a choice between the pending faults of two arms. The nil pending fault is none.
type pendingFault struct {
	// An operation has no answer in the lanes where the condition when holds.
	when   *node
	reason string
	pos    Position

	// A choice is first where cond holds, and second elsewhere. A join has no cond.
	cond          *node
	first, second *pendingFault

	// deferred means that every operation in the pending fault is deferred.
	deferred bool
}

// track is the statement that stands where a pending fault is made, and check the one that
// stands where its value has an effect.
type (
	track struct{ *pendingFault }
	check struct{ *pendingFault }
)

func (k *Kernel) newPendingFault(d pendingFault) *pendingFault {
	k.record(track{&d})
	return &d
}

// join returns the pending fault about a value that is computed from two others.
func (k *Kernel) join(a, b *pendingFault) *pendingFault {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	return k.newPendingFault(pendingFault{first: a, second: b})
}

// faultingWhen returns v as the result of an operation that has no answer in some lanes.
func (k *Kernel) faultingWhen(v Value, when *node, reason string) Value {
	if !when.is(0) {
		v.pendingFault = k.join(v.pendingFault, k.newPendingFault(pendingFault{when: when, reason: reason, pos: k.where()}))
	}
	return v
}

// faultIf makes the lanes where a condition holds fault, whatever follows.
func (k *Kernel) faultIf(when *node, reason string) { k.faultingWhen(Value{}, when, reason) }

// choosePendingFault returns the pending fault about a Select between two values.
func (k *Kernel) choosePendingFault(cond *node, x, y *pendingFault) *pendingFault {
	if x == y {
		return x
	}
	x.postpone()
	y.postpone()
	k.compiled = nil
	x, y = x.given(cond, true), y.given(cond, false)
	if x == y {
		return x
	}
	return k.newPendingFault(pendingFault{cond: cond, first: x, second: y})
}

// excuseMaskedLanes defers the pending faults about the operands of a masked access, so
// that they are checked under its mask, where they have their effect.
func (k *Kernel) excuseMaskedLanes(mask Value, operands ...Value) {
	if mask.k == nil { // A plain number stands for no mask at all.
		return
	}
	for _, v := range operands {
		v.pendingFault.postpone()
	}
	k.compiled = nil
}

// postpone defers every operation in a pending fault.
func (d *pendingFault) postpone() {
	if d != nil && !d.deferred {
		d.deferred = true
		d.first.postpone()
		d.second.postpone()
	}
}

// given returns what is left of a pending fault in the lanes where a condition is known to
// hold or to fail. It sees only the usual guard, such as b != 0 around a // b.
func (d *pendingFault) given(cond *node, holds bool) *pendingFault {
	switch {
	case d == nil:
		return nil
	case d.rulesOut(cond, holds):
		return nil
	case d.when == nil && d.cond == nil && d.second.rulesOut(cond, holds):
		return d.first
	}
	return d
}

var oppositeComparison = map[string]string{"cmp.eq": "cmp.ne", "cmp.lt": "cmp.ge"}

func (d *pendingFault) rulesOut(cond *node, holds bool) bool {
	if d.when == nil || oppositeComparison[d.when.op] == "" || len(cond.args) != 2 {
		return false
	}
	want := d.when.op
	if holds {
		want = oppositeComparison[want]
	}
	return cond.op == want && cond.args[0].equals(d.when.args[0]) && cond.args[1].equals(d.when.args[1])
}

// settle records that the values are about to have an effect.
func (k *Kernel) settle(values ...Value) { k.settleIn(k.scope, values...) }

func (k *Kernel) settleIn(s *scope, values ...Value) {
	for _, v := range values {
		if v.pendingFault != nil {
			k.recordIn(s, check{v.pendingFault})
		}
	}
}

// severalCauses is the Trap of a line that faults for one of several operations.
const severalCauses = "an operation has no answer"

// faultState is what lowering knows of the pending faults so far.
type faultState struct {
	codes map[*pendingFault]faultCode
	// causes lists the deferred operations. The first has the code 1.
	causes []Origin
	// checked has the region where each flag or code is known to be 0.
	checked map[operand]*frame
}

// faultCode is a pending fault's code, which is nil if no operation in it is deferred.
type faultCode struct {
	n *node
	// cause is the operation that the code stands for, if there is only one.
	cause Origin
}

func newPendingFaultState() faultState {
	return faultState{codes: map[*pendingFault]faultCode{}, checked: map[operand]*frame{}}
}

func (d track) lower(l *lowering) {
	cause := Origin{d.pos, d.reason}
	if d.when != nil && !d.deferred {
		l.trap(d.when, cause)
		return
	}
	code := l.combinedCode(d.pendingFault)
	if d.when != nil {
		l.pendingFaults.causes = append(l.pendingFaults.causes, cause)
		number := integer(dtype.U32, int64(len(l.pendingFaults.causes)))
		code = faultCode{arith("mul", convert(d.when, dtype.U32), number), cause}
	}
	if code.n != nil {
		l.value(code.n)
		l.pendingFaults.codes[d.pendingFault] = code
	}
}

// combinedCode returns the code of a join or of a choice.
func (l *lowering) combinedCode(d *pendingFault) faultCode {
	first, second := l.pendingFaults.codes[d.first], l.pendingFaults.codes[d.second]
	cause := Origin{Trap: severalCauses}
	none := integer(dtype.U32, 0)
	switch {
	case first.n == nil && second.n == nil:
		return faultCode{}
	case first.n == nil:
		first.n, cause = none, second.cause
	case second.n == nil:
		second.n, cause = none, first.cause
	}
	switch {
	case d.cond != nil:
		return faultCode{choose(d.cond, first.n, second.n), cause}
	case second.n == none:
		return first
	}
	// The first operand's fault may be why the second has one, so it is blamed.
	return faultCode{choose(first.n, first.n, second.n), cause}
}

func (d check) lower(l *lowering) {
	if code := l.pendingFaults.codes[d.pendingFault]; code.n != nil {
		l.trap(code.n, code.cause)
	}
}

// trap makes the lanes where flag is not 0 fault. The machine has no trap
// instruction, so they store to the address flag, where no tile lies.
func (l *lowering) trap(flag *node, cause Origin) {
	o := l.extended(flag)
	if f := l.pendingFaults.checked[o]; flag.is(0) || f != nil && !f.closed {
		return
	}
	l.pendingFaults.checked[o] = l.frame
	l.noteRaise()
	narrow := setMask(backend.SetsSomeLanes, "v.cmp.nei", "%s, 0", o)
	// In machine code a store heeds the mask only if it has a per-lane operand.
	store := &inst{Op: "v.sbi.local", Form: "lc0.ub, [%s, 0]", Args: []operand{o}, Comment: cause.Trap}
	store.Trap = cause.Trap
	restore, _ := l.saveMask()
	for _, in := range []*inst{narrow, store, restore} {
		in.Effect, in.Script = true, fault.ScriptLine(cause.Position)
		l.add(in)
	}
}
