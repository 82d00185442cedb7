package builder

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// lowering turns statements into instructions, for one target.
type lowering struct {
	target Target
	hoist  bool

	// A carry is taken to be uniform until its next value proves per-lane. It
	// then joins varying, and lowering starts over.
	varying map[*node]bool
	stale   bool

	region  *region
	pos     Position
	regions map[*scope]*region
	values  map[*node]operand
	known   map[instKey]*inst
	checked map[*node]*region // where each doubt has been dealt with
	stores  map[isa.Reg]int   // how many have gone to each memory
}

type instKey struct {
	op, form, modes string
	args            [3]operand
	size            int
}

func lower(root *scope, target Target, hoist bool) *region {
	varying := map[*node]bool{}
	for {
		l := &lowering{
			target: target, hoist: hoist, varying: varying, region: &region{},
			regions: map[*scope]*region{}, values: map[*node]operand{}, known: map[instKey]*inst{},
			checked: map[*node]*region{}, stores: map[isa.Reg]int{},
		}
		if l.statements(root); !l.stale {
			return l.region
		}
	}
}

func (l *lowering) statements(s *scope) {
	outer := l.pos
	l.regions[s] = l.region
	for _, st := range s.statements {
		l.pos = st.pos
		st.action.lower(l)
	}
	l.pos = outer
}

func (l *lowering) add(in *inst) *inst { return l.addTo(l.region, in) }

func (l *lowering) addTo(r *region, in *inst) *inst {
	if in.region = r; in.Position == (Position{}) {
		in.Position = l.pos
	}
	r.body = append(r.body, in)
	return in
}

// laneInst returns an instruction that runs on the scalar lane, unless one of
// its operands is per-lane.
func laneInst(op, form string, size int, args ...operand) *inst {
	for _, o := range args {
		if o.perLane {
			return &inst{op: "v." + op, form: form, args: args, class: vector, size: size}
		}
	}
	return &inst{op: "l." + op, form: form, args: args, class: scalar, size: 8}
}

// pure adds a computation, unless an equal one is at hand.
func (l *lowering) pure(in *inst, movable bool) *inst {
	key := instKey{op: in.op, form: in.form, modes: in.modes, size: in.size}
	copy(key.args[:], in.args)
	if same := l.known[key]; same != nil && !same.region.closed {
		return same
	}
	in.pure, l.known[key] = true, in
	home := l.region
	for r := l.region; movable && l.hoist && r.parent != nil && !defines(r, in.args); r = r.parent {
		if r.loop {
			home = r.parent
		}
	}
	return l.addTo(home, in)
}

func defines(r *region, args []operand) bool {
	for _, o := range args {
		if o.inst != nil && o.inst.region == r {
			return true
		}
	}
	return false
}

func (s let) lower(l *lowering) { l.value(s.n) }

// value returns the operand that holds n, adding the code for it if need be.
func (l *lowering) value(n *node) operand {
	if o, ok := l.values[n]; ok && (o.inst == nil || !o.inst.region.closed) {
		return o
	}
	var o operand
	switch n.op {
	case opConst:
		o = l.constant(n)
	case opRegister:
		o = operand{reg: n.reg, perLane: n.reg.File == isa.LC && (n.reg.Index == 0 || l.target.DR)}
	case opView:
		o = l.value(n.args[0])
	default:
		in := l.instruction(n)
		o = l.pure(in, !n.verbatim).bits()
	}
	o.typ = suffix(n.typ)
	l.values[n] = o
	return o
}

func (l *lowering) define(n *node, in *inst) { l.values[n] = in.as(suffix(n.typ)) }

// constant returns a scalar that holds n. A 64-bit constant fills the register.
func (l *lowering) constant(n *node) operand {
	o := fixed(isa.Zero, isa.UD)
	step := func(op, format string, imm any) {
		o = l.pure(laneInst(op, "%s, "+fmt.Sprintf(format, imm), 8, o), true).bits()
	}
	switch v := n.signedBits(); {
	case v == 0:
		return o
	case v > 0 && v <= 4095:
		step("addi", "%d", v)
	case v < 0 && v >= -4095:
		step("subi", "%d", -v)
	case n.bits>>32 == 0:
		step("addli", "%#x", n.bits)
	default:
		step("addli", "%#x", n.bits>>32)
		step("slli", "%d", 32)
		if low := uint32(n.bits); low != 0 {
			step("addli", "%#x", low)
		}
	}
	if n.typ.IsFloat() {
		o.inst.comment = n.typ.Text(n.bits)
	}
	return o
}

// instruction chooses the instruction that computes n.
func (l *lowering) instruction(n *node) *inst {
	size := n.typ.Size()
	if n.op == opExtend {
		return laneInst("addi", "%s, 0", size, l.value(n.args[0]))
	}
	if !n.verbatim && len(n.args) == 2 {
		if op, x, imm, ok := immediateForm(n); ok {
			return laneInst(op, fmt.Sprintf("%%s, %d", imm), size, l.value(x))
		}
		if in := l.fused(n); in != nil {
			return in
		}
	}
	args := make([]operand, len(n.args))
	for i, arg := range n.args {
		args[i] = l.value(arg)
	}
	in := laneInst(n.op, placeholders(len(args))+n.immediates, size, args...)
	if in.modes = n.modes; n.modes != "" {
		in.size = size // sat clamps to the destination's width
	}
	return in
}

func placeholders(n int) string { return strings.TrimSuffix(strings.Repeat("%s, ", n), ", ") }

// immediateForm finds the twin of n's instruction that takes its constant.
func immediateForm(n *node) (op string, x *node, imm int64, ok bool) {
	op, x = n.op, n.args[0]
	c := n.args[1]
	imm = c.signedBits()
	switch shift, power := c.log2(); {
	case n.isCompare() && x.isConst() && x.span.hi < exactBound:
		// c < x is x >= c+1, and c >= x is x < c+1. Equalities have the constant on the right.
		op = strings.NewReplacer("lt", "ge", "ge", "lt").Replace(op)
		x, imm = c, x.typ.Int64(x.bits)+1
	case !c.isConst():
		return "", nil, 0, false
	case n.isCompare():
		imm = c.typ.Int64(c.bits)
	case op == "mul" && power:
		op, imm = "sll", int64(shift)
	case op == "add" && imm < 0:
		op, imm = "sub", -imm
	}
	twin := isa.Lookup("v." + op + "i")
	return op + "i", x, imm, twin != nil && imm >= twin.Args[1].Min && imm <= twin.Args[1].Max
}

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
		factor := product.args[1]
		if shift, ok := factor.log2(); ok && shift <= maxShift {
			return laneInst("add", "%s, %s"+shiftText(shift), n.typ.Size(), l.value(addend), l.value(product.args[0]))
		}
		return laneInst("madd", placeholders(3), n.typ.Size(), l.value(product.args[0]), l.value(factor), l.value(addend))
	}
	return nil
}

// maxShift is the most that an operand can be shifted.
const maxShift = 31

func shiftText(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("<<%d", n)
}

func (s reduce) lower(l *lowering) {
	in := l.add(&inst{op: s.op, form: "%s", args: []operand{l.value(s.source)}, class: scalar, size: 8})
	if s.into == nil {
		l.define(s.result, in)
		return
	}
	in.form, in.class, in.effect = "%s, ->"+s.into.String()+".d", noValue, true
}

func (s shuffle) lower(l *lowering) {
	size := s.source.typ.Size()
	home, inner := l.regions[s.home], l.region
	l.region = home
	source := l.value(s.source)
	if l.region = inner; home.underMask {
		// The masked copy says what the lanes that are off hold, wherever the
		// value itself was computed.
		source.typ = isa.Unsigned(size)
		source = l.addTo(home, &inst{op: "v.addi", form: "%s, 0", args: []operand{source}, class: vector, size: size}).bits()
	}
	if source.inst != nil && source.perLane && inner.underMask {
		source.inst.whole = true
	}
	in := &inst{op: "v.shfl." + s.kind, args: []operand{source}, class: vector, size: size}
	if s.kind != "bfly" {
		in.args = append(in.args, l.value(s.segment))
	}
	if s.offset.isConst() && s.offset.bits < 1<<14 {
		in.op, in.form = "v.shfli."+s.kind, fmt.Sprintf("%s, %d", placeholders(len(in.args)), s.offset.bits)
	} else {
		in.args = append(in.args, l.value(s.offset))
		in.form = placeholders(len(in.args))
	}
	l.define(s.result, l.add(in))
}

// wide returns n in a whole register, as a branch reads it.
func (l *lowering) wide(n *node) operand {
	o := l.value(convert(n, dtype.I64))
	o.typ = isa.UD
	return o
}
