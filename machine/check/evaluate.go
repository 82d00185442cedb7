package check

import (
	"slices"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// setting is what is known of the header that a body runs under.
type setting struct {
	sig    legal.Signature
	bounds [3]number
	sizes  [memory.Slots]int64 // 0 if not known
	args   [isa.MaxInputGGPRs]number
	ggprs  [isa.GGPRCount]number // before a scalar block
}

func settingOf(h *legal.Header, inputs []int64) setting {
	s := setting{sig: h.Signature()}
	copy(s.sizes[:memory.FirstOutput], inputs)
	for i, o := range h.Outputs {
		s.sizes[h.OutputSlot(i)] = o.Size
	}
	return s
}

// evaluator works out the values of a body's scalars.
type evaluator struct {
	setting
	names int
	given int // the names up to this are those of the header's values
	terms map[term]value

	lb, lc [3]value
	ri     [isa.MaxInputGGPRs]value
	exists value // the mask of the lanes that exist

	// Only a scalar block writes these, and it has one path.
	ggprs     [isa.GGPRCount]value
	condition value
}

// term is a computation. The same term always has the same value, which is
// how a condition that is worked out twice is known to be one.
type term struct {
	operation string
	sources   [3]isa.Operand // without their registers
	size      int
	sat       bool
	args      [3]value
}

func newEvaluator(s setting) evaluator {
	e := evaluator{setting: s, terms: map[term]value{}, condition: constant(0)}
	for i, r := range s.ggprs {
		e.ggprs[i] = e.valueOf(r)
	}
	for i, r := range s.args {
		e.ri[i] = e.valueOf(r)
	}
	for i, b := range s.bounds {
		e.lb[i], e.lc[i] = e.valueOf(b), e.unknown()
		e.lb[i].positive = !b.known // else no group runs
		if e.lc[i].placed = true; b.known {
			e.lc[i].ends[1] = b.n - 1
		}
		if b.known && b.n == 1 {
			e.lc[i] = constant(0)
		}
	}
	e.exists = e.unknown()
	e.exists.mask = true
	if n := s.bounds[0].n; s.bounds[0].known && (n%isa.Lanes == 0 || n < isa.Lanes && !s.sig.DR) {
		e.exists = constant(vector.LaneMask(int(min(n, isa.Lanes))))
	}
	e.given = e.names
	return e
}

// start returns a group's state before its first instruction.
func (e *evaluator) start() *state {
	s := &state{certain: true}
	s.values[maskValue] = e.exists
	s.facts = s.facts.with(e.exists, constant(0), anyOrder&^equal)
	for i, lc := range e.lc {
		s.facts = s.facts.with(lc, e.lb[i], below)
	}
	return s
}

func (e *evaluator) unknown() value {
	e.names++
	return value{name: e.names}
}

func (e *evaluator) valueOf(n number) value {
	if n.known {
		return constant(n.n)
	}
	return e.unknown()
}

// apply returns the value of a term that fn computes.
func (e *evaluator) apply(t term, fn func(a, b, c uint64) uint64) value {
	var v value
	if !slices.ContainsFunc(t.args[:], func(a value) bool { return !a.placed }) {
		for i := range v.ends {
			v.ends[i] = fn(t.args[0].ends[i], t.args[1].ends[i], t.args[2].ends[i])
		}
		v.placed = true
	}
	if !slices.ContainsFunc(t.args[:], func(a value) bool { return !a.constant() }) {
		return v
	}
	if known, ok := e.terms[t]; ok {
		return known
	}
	v.name = e.unknown().name
	e.terms[t] = v
	return v
}

// read returns a source, extended by its type.
func (e *evaluator) read(s *state, o isa.Operand) value {
	v := e.register(s, o.Reg)
	if o.Type.Size() == 8 || o.File == isa.LC && o.Type.Size() >= 4 {
		return v
	}
	t := term{operation: "read", sources: [3]isa.Operand{{Type: o.Type}}, args: [3]value{v, constant(0), constant(0)}}
	return e.apply(t, func(a, _, _ uint64) uint64 { return o.Type.Extend(a) })
}

func (e *evaluator) register(s *state, r isa.Reg) value {
	switch r = e.sig.Resolve(r); r.File {
	case isa.NoFile, isa.Zero:
		return constant(0)
	case isa.T, isa.U:
		if s.contents[placeOf(r)].holds == data {
			return s.values[placeOf(r)-firstScalar]
		}
	case isa.P:
		return s.values[maskValue]
	case isa.LB:
		return e.lb[r.Index]
	case isa.LC:
		return e.lc[r.Index]
	case isa.RI:
		return e.ri[r.Index]
	case isa.Global:
		return e.ggprs[r.Index]
	case isa.InputTile, isa.OutputTile, isa.Stack:
		return constant(memory.SlotBase(memory.SlotOf(r)))
	}
	return e.unknown()
}

// result returns what an instruction writes to a scalar, or else unknown.
func (e *evaluator) result(s *state, in *isa.Instruction, unknown value) value {
	op := in.Op
	pure := op.Class <= isa.Move || op.Class == isa.SetCondition && op.Fn != nil
	if !pure || op.Float() || op.Conversion != nil || e.sig.HasPerLaneSource(in) {
		return unknown
	}
	t := term{operation: op.Operation, size: in.Dest.Size, sat: in.Sat}
	if in.Dest.File == isa.NoFile {
		t.size = 8
	}
	for i := range t.args {
		if k := i - len(in.Src); k < 0 {
			t.args[i] = e.read(s, in.Src[i])
			t.sources[i] = isa.Operand{Type: in.Src[i].Type, Modifier: in.Src[i].Modifier, Shift: in.Src[i].Shift}
		} else if t.args[i] = constant(0); k < len(in.Imm) {
			t.args[i] = constant(uint64(in.Imm[k]))
		}
	}
	if v, ok := t.copied(); ok {
		return v
	}
	env := in.Env(0)
	return t.refine(e.apply(t, func(a, b, c uint64) uint64 { return isa.Truncate(op.Fn(&env, a, b, c), t.size) }))
}

// copied sees through the ways to copy a register.
func (t *term) copied() (value, bool) {
	a, b := t.args[0], t.args[1]
	switch {
	case t.size != 8 || t.sat || t.sources[1].Modifier != isa.NoModifier:
	case t.operation != "mov" && t.operation != "add" && t.operation != "or":
	case b == constant(0):
		return a, true
	case a == constant(0) && t.operation != "mov" && t.sources[1].Shift == 0:
		return b, true
	}
	return value{}, false
}

// refine adds to v what a sum keeps of its parts: the tile of a pointer, and
// the sign of a counter.
func (t *term) refine(v value) value {
	if v.constant() || t.size != 8 || t.sat || t.operation != "add" && t.operation != "sub" {
		return v
	}
	a, b := t.args[0], t.args[1]
	plain := t.operation == "add" && t.sources[1].Modifier == isa.NoModifier && t.sources[1].Shift == 0
	if b.pointsInto() == 0 {
		v.tile = a.pointsInto()
	} else if plain && a.pointsInto() == 0 {
		v.tile = b.pointsInto()
	}
	v.positive = plain && a.positive && b.constant() && b.ends[0] < 1<<32
	return v
}

// pointsInto returns 1 + the slot of the tile that v points into, or 0.
func (v value) pointsInto() uint8 {
	if slot, _, ok := memory.Locate(v.ends[0]); ok && v.constant() {
		return uint8(slot + 1)
	}
	return v.tile
}

// write gives an instruction's result to its destination.
func (e *evaluator) write(s *state, in *isa.Instruction, v value) {
	switch d := in.Dest; {
	case d.File.Queue():
		s.produce(in, v)
	case d.File == isa.P && in.Op.Class == isa.Compare:
		e.narrow(s, v)
	case d.File == isa.P:
		s.values[maskValue] = e.asMask(v)
	case e.sig.Kind != isa.STD:
	case d.File == isa.Global:
		e.ggprs[d.Index] = v
	case in.Op.Class == isa.SetCondition:
		e.condition = v
	}
}

// narrow turns off the lanes in which a compare, or a FIFO operation, failed.
func (e *evaluator) narrow(s *state, holds value) {
	switch p := &s.values[maskValue]; {
	case holds == constant(0) || s.active() == equal:
		*p = constant(0)
	case !holds.constant():
		t := term{operation: "narrow", args: [3]value{*p, {name: holds.name}}}
		*p = e.apply(t, nil)
		p.mask = true
	}
}

func (e *evaluator) asMask(v value) value {
	switch {
	case v.mask || v == constant(0):
		return v
	case v == constant(^uint64(0)):
		return e.exists
	}
	v = e.apply(term{operation: "mask", args: [3]value{v, e.exists, constant(0)}}, func(a, b, _ uint64) uint64 { return a & b })
	v.mask = !v.constant()
	return v
}

// active returns how the mask can compare to 0.
func (s *state) active() orders { return s.facts.possible(s.values[maskValue], constant(0)) }
