package builder

import (
	"cmp"
	"slices"

	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
)

// The machine adds up an address in 64 bits, from a base, lc0, and a shifted
// register or an immediate. An index is a sum too, but it wraps in its own type.
// This file finds the cheapest way to leave the adding to the address, without
// changing which element is meant.

// part is n << shift, in 64 bits. The zero part is none.
type part struct {
	n     *node
	shift int
}

func (p part) span() span {
	if p.n == nil {
		return only(0)
	}
	return p.n.span.times(only(1 << p.shift))
}

// plan is an index as the machine will add it up.
type plan struct {
	// contiguous means that it has the term lc0.
	contiguous bool
	// The innermost loop does not change outer, and may change inner.
	outer, inner part
	constant     int64
}

const (
	// maxOffset bounds the elements in an immediate offset.
	maxOffset = 1 << 23
	// maxPartShift leaves room for the shift by an element's size.
	maxPartShift = maxShift - 3
)

// plan returns the cheapest way to reach an element that is exact.
func (l *lowering) plan(b Buffer, index *node) plan {
	s := l.split(index)
	lc0 := l.kernel.counters[0]
	differsByLane := func(t term) bool { return l.value(t.n).PerLane }
	contiguous := s.lane == 1 && !slices.ContainsFunc(slices.Concat(s.outer, s.stride, s.inner), differsByLane)
	if s.lane != 0 && !contiguous {
		s.outer = append(s.outer, term{lc0, s.lane})
	}
	if s.constant < -maxOffset || s.constant >= maxOffset {
		s.outer, s.constant = append(s.outer, term{one, s.constant}), 0
	}
	l.sortOutermostFirst(s.outer)
	inLoop := len(s.stride)+len(s.inner) > 0
	if !inLoop && !contiguous && s.constant == 0 && len(s.outer) > 1 {
		return plan{outer: part{n: index}} // There is nothing to gain, and the index may be at hand.
	}

	// The more parts a plan has, the less work is left for each round of a loop.
	for _, shifted := range [][2]bool{{true, true}, {false, true}, {false, false}} {
		p := plan{contiguous, s.asPart(s.outer, shifted[0]), l.innerPart(s, shifted[1]), s.constant}
		if b.reaches(s.typ, p.span(), l.target) || l.walksFromFirstRound(b, s, p) {
			return p
		}
	}
	whole := func(outer ...term) *node { return arith("add", s.sum(outer), l.innerProduct(s)) }
	p := plan{contiguous: contiguous, inner: part{n: whole(s.outer...)}, constant: s.constant}
	if b.reaches(s.typ, p.span(), l.target) {
		return p
	}
	if !inLoop {
		return plan{outer: part{n: index}}
	}
	if contiguous {
		s.outer = append(s.outer, term{lc0, 1})
	}
	return plan{inner: part{n: whole(append(s.outer, term{one, s.constant})...)}}
}

// sortOutermostFirst orders terms so that the first sums of them leave the most
// loops, and stay on the scalar lane.
func (l *lowering) sortOutermostFirst(terms []term) {
	rank := func(t term) (rank int) {
		o := l.value(t.n)
		if o.PerLane {
			rank = 1
		}
		if o.Inst != nil {
			for r := o.Inst.Region; r != nil; r = r.Parent {
				rank += 2
			}
		}
		return rank
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(rank(a), rank(b)) })
}

// asPart returns the sum of some terms. A lone power of two becomes the part's
// shift, if that is allowed.
func (s *linear) asPart(terms []term, shifted bool) part {
	if len(terms) == 0 {
		return part{}
	}
	shift, isPower := integer(dtype.I64, terms[0].coef).log2()
	if shifted && len(terms) == 1 && isPower && shift <= maxPartShift {
		return part{terms[0].n, shift}
	}
	return part{n: s.sum(terms)}
}

// innerPart returns what the innermost loop changes of an index.
func (l *lowering) innerPart(s *linear, shifted bool) part {
	if len(s.stride) == 0 {
		return s.asPart(s.inner, shifted)
	}
	stride, counter := s.sum(s.stride), l.frame.loop.counter
	shift, isPower := stride.log2()
	if shifted && len(s.inner) == 0 && isPower && shift <= maxPartShift {
		return part{counter, shift}
	}
	return part{n: arith("add", s.sum(s.inner), l.multiple(stride))}
}

// innerProduct is innerPart for a sum that is made anew in each round. It
// multiplies, since that is free in a multiply-add.
func (l *lowering) innerProduct(s *linear) *node {
	if len(s.stride) == 0 {
		return s.sum(s.inner)
	}
	return arith("add", s.sum(s.inner), arith("mul", convert(l.frame.loop.counter, s.typ), s.sum(s.stride)))
}

// span bounds the sum of a plan.
func (p plan) span() span {
	sum := only(p.constant).plus(p.outer.span()).plus(p.inner.span())
	if p.contiguous {
		sum = sum.plus(counterSpan)
	}
	return sum
}

// reaches reports whether a 64-bit sum in a span reaches the element that it
// names once it is wrapped to t, or faults where that would. The two numbers
// differ by a multiple of 2^bits.
func (b Buffer) reaches(t dtype.Type, sum span, target Target) bool {
	if t.Size() == 8 || sum.within(spanOfType(t)) {
		return true
	}
	valid, bounded := b.validIndices(t, target)
	// Within 2^32 of every valid index, both numbers are valid and equal, or neither is valid.
	return bounded && sum.within(span{valid.hi - 1<<32 + 1, valid.lo + 1<<32 - 1})
}

// validIndices bounds the indices of a 32-bit type that do not fault, if they are
// all small.
func (b Buffer) validIndices(t dtype.Type, target Target) (valid span, bounded bool) {
	if b.base.File.Tile() {
		return span{0, memory.MaxTileSize}, t.Size() == 4
	}
	// A pointer may be into the middle of its region.
	return span{-memory.MaxRegionSize, memory.MaxRegionSize}, target.Regions && t == dtype.I32
}

// walksFromFirstRound reports whether a plan is exact because every round of the
// loop makes the access, and only a multiple of the counter changes.
//
// That multiple is 0 in the first round, so if the access does not fault there,
// the rest of the sum is small. Adding any i32 to that is exact. So is adding a
// shifted counter, which leaves the valid indices in small steps and so faults
// long before it could wrap.
func (l *lowering) walksFromFirstRound(b Buffer, s *linear, p plan) bool {
	const maxStep = 1 << 29
	lf := l.frame.loop
	_, bounded := b.validIndices(dtype.I32, l.target)
	if !bounded || s.typ.Size() != 4 || len(s.stride) == 0 || len(s.inner) > 0 || lf.frame != l.frame {
		return false
	}
	// In a u32 index only the counter itself is an i32, and that never goes below 0.
	if p.inner.n.typ != dtype.I32 || p.inner.shift > 0 && lf.step<<p.inner.shift > maxStep {
		return false
	}
	p.inner = part{}
	return b.reaches(s.typ, p.span(), l.target)
}
