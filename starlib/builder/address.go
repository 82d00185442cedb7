package builder

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// term is coef * n.
type term struct {
	n    *node
	coef int64
}

// linear is an index as a sum, equal to it once wrapped to its type.
type linear struct {
	typ      dtype.Type
	terms    []term
	constant int64
}

func (s *linear) wrap(v int64) int64 { return integer(s.typ, v).signedBits() }

// add adds coef * n, looking through at most depth operations.
func (s *linear) add(n *node, coef int64, depth int) {
	open := depth > 0 && !n.verbatim
	switch {
	case n.isConst():
		s.constant = s.wrap(s.constant + coef*n.signedBits())
	case n.op == opView && !n.args[0].typ.IsFloat():
		s.add(n.args[0], coef, depth)
	case open && n.op == "add":
		s.add(n.args[0], coef, depth-1)
		s.add(n.args[1], coef, depth-1)
	case open && n.op == "sub":
		s.add(n.args[0], coef, depth-1)
		s.add(n.args[1], -coef, depth-1)
	case open && n.op == "mul" && n.args[1].isConst():
		s.add(n.args[0], coef*n.args[1].signedBits(), depth-1)
	default:
		i := slices.IndexFunc(s.terms, func(t term) bool { return t.n == n })
		if i < 0 {
			i, s.terms = len(s.terms), append(s.terms, term{n: n})
		}
		s.terms[i].coef = s.wrap(s.terms[i].coef + coef)
	}
}

// part is n << shift, in 64 bits.
type part struct {
	n     *node
	shift int
}

// total returns the sum of some terms. A lone power of two becomes the part's
// shift, if that is allowed.
func (s *linear) total(terms []term, shifted bool) part {
	if shift, ok := integer(dtype.I64, terms[0].coef).log2(); ok && shifted && len(terms) == 1 && shift <= maxShift-3 {
		return part{terms[0].n, shift}
	}
	sum := integer(s.typ, 0)
	for _, t := range terms {
		op := "add"
		if t.coef == -1 {
			op, t.coef = "sub", 1
		}
		sum = arith(op, sum, arith("mul", t.n, integer(s.typ, t.coef)))
	}
	return part{n: sum}
}

// plan is an index as the machine will add it up, in 64 bits.
type plan struct {
	contiguous bool   // it has the term lc0
	parts      []part // the one that changes most often is last
	constant   int64
}

// maxOffset bounds the elements in an immediate offset.
const maxOffset = 1 << 23

// plan returns the cheapest way to reach an element that is exact.
func (l *lowering) plan(b Buffer, index *node) plan {
	whole := plan{parts: []part{{n: index}}}
	s := linear{typ: index.typ}
	if s.typ.Size() == 8 {
		return whole
	}
	s.add(index, 1, 6)
	var p plan
	isLane := func(t term) bool { return t.coef == 1 && t.n.reg == isa.Reg{File: isa.LC} }
	others := slices.DeleteFunc(slices.Clone(s.terms), isLane)
	if len(others) < len(s.terms) && !slices.ContainsFunc(others, func(t term) bool { return l.value(t.n).perLane }) {
		p.contiguous, s.terms = true, others
	}
	if p.constant = s.constant; p.constant < -maxOffset || p.constant >= maxOffset {
		return whole
	}
	groups := l.byLoop(s.terms)
	if !p.contiguous && p.constant == 0 && len(groups) == 1 && len(s.terms) > 1 {
		return whole // nothing to gain, and the index may be at hand
	}
	for _, shifted := range []bool{true, false} {
		p.parts = nil
		for _, terms := range groups {
			p.parts = append(p.parts, s.total(terms, shifted))
		}
		if l.exact(b, s.typ, p, groups) {
			return p
		}
	}
	return whole
}

// byLoop parts the terms that change in the innermost loop from the others.
func (l *lowering) byLoop(terms []term) [][]term {
	var outer, inner []term
	for _, t := range terms {
		if in := l.value(t.n).inst; l.hoist && in != nil && in.region.loops == l.region.loops && in.region.loops > 0 {
			inner = append(inner, t)
		} else {
			outer = append(outer, t)
		}
	}
	return slices.DeleteFunc([][]term{outer, inner}, func(g []term) bool { return len(g) == 0 })
}

// exact reports whether a plan reaches the element that the wrapped index
// names, or faults where that would. The two differ by a multiple of 2^bits.
func (l *lowering) exact(b Buffer, t dtype.Type, p plan, groups [][]term) bool {
	sum := only(p.constant)
	if p.contiguous {
		sum = sum.plus(span{0, 0xFFFF})
	}
	// A tile is so small that, this near it, both numbers lie in it or neither.
	const tileElements = 256 << 10
	near := span{tileElements - 1<<32, 1<<32 - 1}
	bounded := b.base.File.Tile() && t.Size() == 4
	for i, part := range p.parts {
		// Every round of a loop makes this access, so it faults one step past
		// the tile, long before a multiple of the counter could wrap. An unsigned
		// one that counts down wraps at once.
		if terms := groups[i]; bounded && l.hoist && len(terms) == 1 && terms[0].n == l.region.counter && part.n.typ.Signed() {
			continue
		}
		sum = sum.plus(part.n.span.times(only(1 << part.shift)))
	}
	return sum.within(spanOfType(t)) || bounded && sum.within(near)
}

// address returns the parts of an access: the letter that marks an immediate
// offset, the suffix that selects the space, and the operands.
func (l *lowering) address(b Buffer, index *node) (immediate, space, form string, args []operand, contiguous bool) {
	p, scale := l.plan(b, index), bits.TrailingZeros(uint(b.elem.Size()))
	var offset *part
	if last := len(p.parts) - 1; last >= 0 && p.constant == 0 {
		offset, p.parts = &p.parts[last], p.parts[:last]
	}
	base := operand{reg: b.base}
	for _, part := range p.parts {
		base = l.pure(laneInst("add", "%s, %s"+shiftText(part.shift+scale), 8, base, l.value(part.n)), true).bits()
		if b.base.File.Tile() {
			space = ".local"
		}
	}
	if form = "[%s"; p.contiguous {
		form += ", lc0" + shiftText(scale)
	}
	if offset == nil {
		return "i", space, fmt.Sprintf("%s, %d]", form, p.constant<<scale), []operand{base}, p.contiguous
	}
	return "", space, form + ", %s" + shiftText(offset.shift+scale) + "]", []operand{base, l.value(offset.n)}, p.contiguous
}

// memory names what a store to b may change: any pointer may reach any other's.
func (b Buffer) memory() isa.Reg {
	if b.base.File.Tile() {
		return b.base
	}
	return isa.Reg{}
}

func (s load) lower(l *lowering) {
	t := s.from.elem
	op := "l" + isa.WidthName(t.Size())
	if !t.Signed() && !t.IsFloat() && t.Size() < 8 {
		op += "u"
	}
	immediate, space, form, args, contiguous := l.address(s.from, s.index)
	in := laneInst(op+immediate+space, form, t.Size(), args...)
	if contiguous {
		in.op, in.class, in.size = "v."+op+immediate+space, vector, t.Size()
	}
	in.access = &access{size: t.Size(), memory: s.from.memory(), stores: l.stores[s.from.memory()]}
	l.define(s.result, l.add(in))
}

func (s store) lower(l *lowering) {
	data, size := l.value(s.data), s.to.elem.Size()
	immediate, space, form, args, _ := l.address(s.to, s.index)
	in := l.add(&inst{
		op: "v.s" + isa.WidthName(size) + immediate + space, form: "%s, " + form, args: append([]operand{data}, args...),
		class: noValue, effect: true, access: &access{size: size},
	})
	// The load may move down to here, into a mask but not into a loop.
	if from := data.inst; from != nil && from.access != nil && from.region.loops == l.region.loops &&
		from.access.size == size && from.access.stores == l.stores[from.access.memory] {
		in.access.source = from
	}
	l.stores[s.to.memory()]++
}
