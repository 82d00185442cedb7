package check

import (
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// setting is what is known of the header that a body runs under.
type setting struct {
	sig    legal.Signature
	bounds [3]number
	// sizes holds those of the tiles, by slot, with 0 where one is not known.
	sizes [tilespace.Slots]int64
	args  [isa.MaxInputGGPRs]number
}

// hasGroups reports whether the body may run, which it does unless a bound is 0.
func (s *setting) hasGroups() bool { return !slices.Contains(s.bounds[:], knownNumber(0)) }

// evaluator works out the values of a body's scalars.
type evaluator struct {
	setting
	// lastName is the latest name that a value was given. Those up to
	// lastHeaderName come from the header, and can be read all through the body.
	lastName, lastHeaderName int
	// terms holds the value of each computation so far.
	terms map[term]value

	lb, lc [3]value
	ri     [isa.MaxInputGGPRs]value
	// existing is the mask of the lanes that exist.
	existing value
	// ggprs belongs to a scalar block. A body reaches GGPRs only as ri and ro.
	ggprs [isa.GGPRCount]value
}

// term is a computation. The same term always has the same value, which is
// how a condition that is worked out twice is known to be one.
type term struct {
	operation string
	// sources holds the types, modifiers and shifts, but not the registers.
	sources [3]isa.Operand
	// numbers holds the immediates, some of which may be missing from args.
	numbers [2]int64
	size    int
	sat     bool
	args    [3]value
}

func newEvaluator(s setting) evaluator {
	e := evaluator{setting: s, terms: map[term]value{}}
	for i, arg := range s.args {
		e.ri[i] = e.valueOf(arg)
	}
	for i, bound := range s.bounds {
		e.lb[i], e.lc[i] = e.valueOf(bound), e.loopCounter(bound)
		// If a bound that is not known were 0, no group would run.
		e.lb[i].positive = !bound.known
	}
	e.existing = e.unknown()
	e.existing.isMask = true
	// Every group has the same lanes if all are full, or if each is one short row.
	if lb0 := s.bounds[0]; lb0.known && (lb0.n%isa.Lanes == 0 || lb0.n < isa.Lanes && !s.sig.DR) {
		e.existing = constant(^uint64(0) >> (isa.Lanes - min(lb0.n, isa.Lanes)))
	}
	e.lastHeaderName = e.lastName
	return e
}

// loopCounter returns the value of a counter that runs from 0 to below a bound.
// If the bound is not known, only the first iteration is sure to run, and so it
// stands for the last too.
func (e *evaluator) loopCounter(bound number) value {
	if bound == knownNumber(1) {
		return constant(0)
	}
	counter := e.unknown()
	counter.hasEnds = true
	if bound.known {
		counter.ends[1] = bound.n - 1
	}
	return counter
}

// start returns a group's state before its first instruction.
func (e *evaluator) start() *groupState {
	s := &groupState{certain: true}
	s.values[maskIndex] = e.existing
	s.facts = s.facts.with(e.existing, constant(0), anyOrdering&^equal)
	for i, lc := range e.lc {
		s.facts = s.facts.with(lc, e.lb[i], below)
	}
	return s
}

// unknown returns a value with a new name.
func (e *evaluator) unknown() value {
	e.lastName++
	return value{name: e.lastName}
}

func (e *evaluator) valueOf(n number) value {
	if n.known {
		return constant(n.n)
	}
	return e.unknown()
}

// apply returns the value of a term that fn computes. It calls fn only if all
// arguments have ends.
func (e *evaluator) apply(t term, fn func(a, b, c uint64) uint64) value {
	a, b, c := t.args[0], t.args[1], t.args[2]
	v := value{hasEnds: a.hasEnds && b.hasEnds && c.hasEnds}
	if v.hasEnds {
		for i := range v.ends {
			v.ends[i] = fn(a.ends[i], b.ends[i], c.ends[i])
		}
	}
	if a.isConstant() && b.isConstant() && c.isConstant() {
		return v
	}
	if earlier, ok := e.terms[t]; ok {
		return earlier
	}
	v.name = e.unknown().name
	e.terms[t] = v
	return v
}

// read returns a source, extended by its type.
func (e *evaluator) read(s *groupState, o isa.Operand) value {
	v := e.register(s, o.Reg)
	// A loop counter has 16 bits, so a type of 32 leaves it as it is.
	if o.Type.Size() == 8 || o.File == isa.LC && o.Type.Size() >= 4 {
		return v
	}
	t := term{operation: "read", sources: [3]isa.Operand{{Type: o.Type}}, args: [3]value{v, constant(0), constant(0)}}
	return e.apply(t, func(a, _, _ uint64) uint64 { return o.Type.Extend(a) })
}

func (e *evaluator) register(s *groupState, r isa.Reg) value {
	r = e.sig.Resolve(r)
	switch r.File {
	case isa.NoFile, isa.Zero:
		return constant(0)
	case isa.T, isa.U:
		if s.contents[placeOf(r)].kind == liveRegister {
			return s.values[placeOf(r)-firstScalar]
		}
	case isa.P:
		return s.values[maskIndex]
	case isa.LB:
		return e.lb[r.Index]
	case isa.LC:
		return e.lc[r.Index]
	case isa.RI:
		return e.ri[r.Index]
	case isa.Global:
		// In a body this is a GGPR that no known header binds, but it is the same at each read.
		if e.ggprs[r.Index] == (value{}) {
			e.ggprs[r.Index] = e.unknown()
		}
		return e.ggprs[r.Index]
	case isa.InputTile, isa.OutputTile, isa.Stack:
		return constant(tilespace.SlotBase(tilespace.SlotOf(r)))
	}
	return e.unknown()
}

// result returns what an instruction writes to a scalar. If that is not an
// integer function of scalars, it returns unknown.
func (e *evaluator) result(s *groupState, in *isa.Instruction, unknown value) value {
	op := in.Op
	if !op.Has(isa.Pure) || op.Float() || op.Conversion != nil || e.sig.HasPerLaneSource(in) {
		return unknown
	}
	t := term{operation: op.Operation, numbers: in.Imm, size: in.Dest.Size, sat: in.Sat}
	if in.Dest.File == isa.NoFile {
		t.size = 8
	}
	// An element function takes the sources, then the immediates, then zeros.
	for i := range t.args {
		switch number := i - len(in.Src); {
		case number < 0:
			src := in.Src[i]
			t.args[i], t.sources[i] = e.read(s, src), isa.Operand{Type: src.Type, Modifier: src.Modifier, Shift: src.Shift}
		case number < len(in.Imm):
			t.args[i], t.numbers[number] = constant(uint64(in.Imm[number])), 0
		default:
			t.args[i] = constant(0)
		}
	}
	if original, isCopy := t.copied(); isCopy {
		return original
	}
	env := in.Env(0)
	return t.withSumFlags(e.apply(t, func(a, b, c uint64) uint64 { return isa.Truncate(op.Fn(&env, a, b, c), t.size) }))
}

// copied returns the value that the term copies, if it is one of the ways to
// copy a register: a move, or an add or an or with 0.
func (t *term) copied() (original value, isCopy bool) {
	a, b := t.args[0], t.args[1]
	whole := t.size == 8 && !t.sat && t.sources[1].Modifier == isa.NoModifier
	commutes := t.operation == "add" || t.operation == "or"
	switch {
	case whole && (commutes || t.operation == "mov") && b == constant(0):
		return a, true
	case whole && commutes && a == constant(0) && t.sources[1].Shift == 0:
		return b, true
	}
	return value{}, false
}

// withSumFlags adds to the term's value v what a sum keeps of its parts: the
// tile of a pointer, and the sign of a counter.
func (t *term) withSumFlags(v value) value {
	if v.isConstant() || t.size != 8 || t.sat || t.operation != "add" && t.operation != "sub" {
		return v
	}
	a, b := t.args[0], t.args[1]
	plainAdd := t.operation == "add" && t.sources[1].Modifier == isa.NoModifier && t.sources[1].Shift == 0
	if b.pointsInto() == 0 {
		v.tile = a.pointsInto()
	} else if plainAdd && a.pointsInto() == 0 {
		v.tile = b.pointsInto()
	}
	v.positive = plainAdd && a.positive && b.isConstant() && b.ends[0] < 1<<32
	return v
}

// write gives an instruction's result to its destination, if that is a queue or the mask.
func (e *evaluator) write(s *groupState, in *isa.Instruction, v value) {
	switch file := in.Dest.File; {
	case file.Queue():
		s.produce(in, v)
	case file == isa.P && in.Op.Class == isa.Compare:
		e.narrowMask(s, v)
	case file == isa.P:
		s.values[maskIndex] = e.asMask(v)
	}
}

// narrowMask turns off the lanes in which a compare, or a FIFO operation, failed.
func (e *evaluator) narrowMask(s *groupState, holds value) {
	p := &s.values[maskIndex]
	switch {
	case holds == constant(0) || s.maskOrderings() == equal:
		*p = constant(0)
	case !holds.isConstant():
		// The second argument has no ends, so apply needs no function.
		*p = e.apply(term{operation: "narrow", args: [3]value{*p, {name: holds.name}}}, nil)
		p.isMask = true
	}
}

// asMask returns what p holds after v is written to it: the lanes that do not exist stay off.
func (e *evaluator) asMask(v value) value {
	switch {
	case v.isMask || v == constant(0):
		return v
	case v == constant(^uint64(0)):
		return e.existing
	}
	v = e.apply(term{operation: "mask", args: [3]value{v, e.existing, constant(0)}}, func(a, b, _ uint64) uint64 { return a & b })
	v.isMask = !v.isConstant()
	return v
}
