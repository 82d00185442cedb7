package builder

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder/internal/backend"
)

// Lowering speaks of the backend's code all the time.
type (
	inst    = backend.Inst
	operand = backend.Operand
	region  = backend.Region
)

// lowering turns statements into instructions, for one target and one strategy.
// It lowers every statement, and leaves it to the backend to drop what is dead.
type lowering struct {
	strategy
	kernel  *Kernel
	target  Target
	varying *varying

	// frame is the region that gets the code, and pos the script's line for it.
	frame *frame
	pos   Position
	// frames has the frame of every region, and homes that of every scope.
	frames map[*region]*frame
	homes  map[*scope]*frame

	// values has the operand that holds each node, and known each computation that
	// has been added. An entry holds while its region is open.
	values map[*node]operand
	known  map[instKey]*inst

	memory        memoryState
	pendingFaults faultState
}

// frame is what lowering knows of a region.
type frame struct {
	*region
	parent *frame
	// underMask means that this region or one around it is masked.
	underMask bool
	// closed means that lowering has left the region, so its values are gone.
	closed bool
	// predicated means that the region may run with no lane on, so it leaves what
	// could fault to the vector lanes.
	predicated bool
	// mayHaveRaised means that the region has a trap or a probe so far. What
	// follows must not fault before it does, and so stays behind it.
	mayHaveRaised bool
	// loop is the innermost loop that holds the region's body, or nil.
	loop *loopFrame
}

// instKey identifies a computation.
type instKey struct {
	op, form, modes string
	args            [3]operand
	size            int
}

func keyOf(in *inst) instKey {
	key := instKey{op: in.Op, form: in.Form, modes: in.Modes, size: in.Size}
	copy(key.args[:], in.Args)
	return key
}

func lower(k *Kernel, target Target, s strategy, v *varying) (root *region, causes []Origin) {
	top := &frame{region: &region{}}
	l := &lowering{
		strategy: s, kernel: k, target: target, varying: v, frame: top,
		frames: map[*region]*frame{top.region: top}, homes: map[*scope]*frame{},
		values: map[*node]operand{}, known: map[instKey]*inst{},
		memory: newMemoryState(), pendingFaults: newPendingFaultState(),
	}
	l.statements(k.root)
	return top.region, l.pendingFaults.causes
}

func (l *lowering) statements(s *scope) {
	outer := l.pos
	l.homes[s] = l.frame
	for _, st := range s.statements {
		l.pos = st.pos
		st.action.lower(l)
	}
	l.pos = outer
}

func (l *lowering) origin() backend.Origin { return backend.Origin{Script: fault.ScriptLine(l.pos)} }

func (l *lowering) add(in *inst) *inst { return l.addTo(l.frame, in) }

// addTo appends an instruction to an open region. If that is an outer one, the
// instruction will stand before the loop or arm that is being lowered.
func (l *lowering) addTo(f *frame, in *inst) *inst {
	in.Region = f.region
	if !in.Script.IsValid() {
		in.Script = l.origin().Script
	}
	f.Body = append(f.Body, in)
	return in
}

// noteRaise records that the code so far may raise on purpose.
func (l *lowering) noteRaise() {
	for f := l.frame; f != nil; f = f.parent {
		f.mayHaveRaised = true
	}
}

// isOpen reports whether a value can still be read.
func (l *lowering) isOpen(in *inst) bool { return in == nil || !l.frames[in.Region].closed }

func isPerLane(o operand) bool { return o.PerLane }

// laneInst returns an instruction that is uniform unless one of its operands is per-lane.
func laneInst(op, form string, size int, args ...operand) *inst {
	if slices.ContainsFunc(args, isPerLane) {
		return vectorInst("v."+op, form, size, args...)
	}
	return &inst{Op: "l." + op, Form: form, Args: args, Class: backend.Uniform, Size: size}
}

func vectorInst(mnemonic, form string, size int, args ...operand) *inst {
	return &inst{Op: mnemonic, Form: form, Args: args, Class: backend.PerLane, Size: size}
}

// mobility says how far an instruction may move out of loops.
type mobility uint8

const (
	// An instruction that is anywhere has no effect at all, so it may run for
	// lanes and in rounds that did not ask for it.
	anywhere mobility = iota
	// One that is onlyIfSureToRun may fault or set a flag. It leaves only the loops
	// that are sure to run it.
	onlyIfSureToRun
)

// pure adds a computation, outside the loops that do not change its operands,
// unless an equal one is at hand.
func (l *lowering) pure(in *inst, m mobility) *inst {
	key := keyOf(in)
	if same := l.known[key]; same != nil && l.isOpen(same) {
		return same
	}
	in.Pure, l.known[key] = true, in
	return l.addTo(l.homeFor(in, m), in)
}

// homeFor returns the outermost region in which an instruction is worth running.
func (l *lowering) homeFor(in *inst, m mobility) *frame {
	home := l.frame
	for f := l.frame; l.hoist && f.parent != nil && !definesAny(f.region, in.Args); f = f.parent {
		if m == onlyIfSureToRun && (!f.Enters || f.mayHaveRaised) {
			break
		}
		if f.Loop {
			home = f.parent
		}
	}
	return home
}

func definesAny(r *region, args []operand) bool {
	for _, o := range args {
		if o.Inst != nil && o.Inst.Region == r {
			return true
		}
	}
	return false
}

func (s let) lower(l *lowering) { l.value(s.n) }

// value returns the operand that holds n, adding the code for it if need be.
func (l *lowering) value(n *node) operand {
	if o, ok := l.values[n]; ok && l.isOpen(o.Inst) {
		return o
	}
	var o operand
	switch {
	case n.isConst():
		o = l.constant(n)
	case n.op == opRegister:
		o = operand{Reg: n.reg, PerLane: isPerLaneRegister(n.reg, l.target.DR)}
	case n.op == opView:
		o = l.value(n.args[0])
	case n.verbatim:
		o = l.pure(l.instruction(n), onlyIfSureToRun).Bits()
	default:
		o = l.pure(l.instruction(n), anywhere).Bits()
	}
	o.Type = suffix(n.typ)
	l.values[n] = o
	return o
}

// extended is value for an instruction that extends its sources to 64 bits by
// their types. It reads a narrow integer as it is, in place of its widened copy.
func (l *lowering) extended(n *node) operand {
	for n.isWidening() {
		n = n.args[0]
	}
	return l.value(n)
}

func (l *lowering) define(n *node, in *inst) { l.values[n] = in.As(suffix(n.typ)) }

// constant returns a scalar that holds n. A 64-bit constant fills the register.
func (l *lowering) constant(n *node) operand {
	o := backend.Fixed(isa.Zero)
	then := func(op, format string, imm any) {
		// There is no vector twin of addli, so it neither reads nor pushes a vector queue.
		o.Scalar = op == "addli"
		in := laneInst(op, "%s, "+fmt.Sprintf(format, imm), n.typ.Size(), o)
		in.ScalarOnly = o.Scalar
		o = l.pure(in, anywhere).Bits()
	}
	const maxImmediate = 4095
	switch v := n.signedBits(); {
	case v == 0:
		return o
	case v > 0 && v <= maxImmediate:
		then("addi", "%d", v)
	case v < 0 && v >= -maxImmediate:
		then("subi", "%d", -v)
	case n.bits>>32 == 0:
		then("addli", "%#x", n.bits)
	default:
		then("addli", "%#x", n.bits>>32)
		then("slli", "%d", 32)
		if low := uint32(n.bits); low != 0 {
			then("addli", "%#x", low)
		}
	}
	if n.typ.IsFloat() {
		o.Inst.Comment = n.typ.Text(n.bits)
	}
	return o
}

// instruction chooses the instruction that computes n.
func (l *lowering) instruction(n *node) *inst {
	size := n.typ.Size()
	if n.verbatim {
		return l.verbatimInstruction(n)
	}
	read := l.extended
	if n.op == "sra" || n.op == "srl" {
		read = l.value // These fill from the width of their source.
	}
	if n.op == opExtend {
		return laneInst("addi", "%s, 0", size, read(n.args[0]))
	}
	if len(n.args) == 2 {
		if op, x, imm, ok := immediateForm(n); ok {
			return laneInst(op, fmt.Sprintf("%%s, %d", imm), size, read(x))
		}
		if in := l.fused(n); in != nil {
			return in
		}
	}
	args := make([]operand, len(n.args))
	for i, arg := range n.args {
		args[i] = read(arg)
	}
	return laneInst(n.op, placeholders(len(args)), size, args...)
}

func (l *lowering) verbatimInstruction(n *node) *inst {
	args := make([]operand, len(n.args))
	for i, arg := range n.args {
		args[i] = l.value(arg).As(n.sourceType(i))
	}
	in := l.guardedInst(n.op, placeholders(len(args))+n.immediates, n.typ.Size(), args...)
	in.Modes = n.modes
	return in
}

// guardedInst is laneInst for an instruction that may fault or set a flag.
func (l *lowering) guardedInst(op, form string, size int, args ...operand) *inst {
	if l.frame.predicated {
		return vectorInst("v."+op, form, size, args...)
	}
	in := laneInst(op, form, size, args...)
	in.Guarded = in.Class == backend.Uniform
	return in
}

func placeholders(n int) string { return strings.TrimSuffix(strings.Repeat("%s, ", n), ", ") }

// mirroredOrder gives, for a comparison of a constant c with x, the one that
// compares x with c+1: c < x is x >= c+1, and c >= x is x < c+1.
var mirroredOrder = map[string]string{"cmp.lt": "cmp.ge", "cmp.ge": "cmp.lt", "cmp.ltu": "cmp.geu", "cmp.geu": "cmp.ltu"}

// immediateForm finds the twin of n's instruction that takes its constant.
func immediateForm(n *node) (op string, x *node, imm int64, ok bool) {
	op, x = n.op, n.args[0]
	c := n.args[1]
	imm = c.signedBits()
	shift, isPower := c.log2()
	switch {
	case mirroredOrder[op] != "" && x.isConst() && x.span.hi < exactBound:
		op, x, imm = mirroredOrder[op], c, x.typ.Int64(x.bits)+1
	case !c.isConst():
		return "", nil, 0, false
	case n.isCompare():
		imm = c.typ.Int64(c.bits)
	case op == "mul" && isPower:
		op, imm = "sll", int64(shift)
	case op == "add" && imm < 0:
		op, imm = "sub", -imm
	}
	twin := isa.Lookup("v." + op + "i")
	return op + "i", x, imm, twin != nil && imm >= twin.Args[1].Min && imm <= twin.Args[1].Max
}

// maxShift is the most that an operand can be shifted.
const maxShift = 31

// fused returns one instruction for a sum and the product in it, or nil.
func (l *lowering) fused(n *node) *inst {
	if n.op != "add" {
		return nil
	}
	for _, side := range []int{1, 0} {
		product, addend := n.args[side], n.args[1-side]
		if product.op != "mul" || product.verbatim {
			continue
		}
		x, y := product.args[0], product.args[1]
		if shift, ok := y.log2(); ok && shift <= maxShift {
			return laneInst("add", "%s, %s"+backend.ShiftText(shift), n.typ.Size(), l.extended(addend), l.extended(x))
		}
		// A product that is computed before the loop would keep two values in it, not one.
		if l.changesInLoop(addend) && !l.changesInLoop(x) && !l.changesInLoop(y) {
			continue
		}
		return laneInst("madd", placeholders(3), n.typ.Size(), l.extended(x), l.extended(y), l.extended(addend))
	}
	return nil
}

// changesInLoop reports whether n is computed inside the innermost loop.
func (l *lowering) changesInLoop(n *node) bool {
	in := l.extended(n).Inst
	return l.frame.loop != nil && in != nil && l.frames[in.Region].loop == l.frame.loop
}
