package builder

import (
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// term is coef * n.
type term struct {
	n    *node
	coef int64
}

// linear is an index taken apart by how often its parts change. Wrapped to typ,
// the index is
//
//	constant + lane*lc0 + outer + counter*stride + inner
//
// where counter is that of the innermost loop. That loop does not change the
// terms of outer or of stride, and may change those of inner.
type linear struct {
	typ                  dtype.Type
	constant, lane       int64
	outer, stride, inner []term
}

// wrap returns the number nearest to zero that is v in the type of the sum.
func (s *linear) wrap(v int64) int64 { return integer(s.typ, v).signedBits() }

func (s *linear) withTerm(terms []term, n *node, coef int64) []term {
	i := slices.IndexFunc(terms, func(t term) bool { return t.n == n })
	if i < 0 {
		i = len(terms)
		terms = append(terms, term{n: n})
	}
	terms[i].coef = s.wrap(terms[i].coef + coef)
	return slices.DeleteFunc(terms, func(t term) bool { return t.coef == 0 })
}

// sum returns a node that adds up some terms, in the type of the index.
func (s *linear) sum(terms []term) *node {
	total := integer(s.typ, 0)
	for _, t := range terms {
		op := "add"
		if t.coef == -1 {
			op, t.coef = "sub", 1
		}
		total = arith(op, total, arith("mul", convert(t.n, s.typ), integer(s.typ, t.coef)))
	}
	return total
}

// splitter takes one index apart.
type splitter struct {
	*lowering
	// budget is the number of operations that it may still look through.
	budget int
	lc0    *node
}

// maxSplit bounds the work on one index, whose operations may share operands.
const maxSplit = 32

func (l *lowering) split(index *node) *linear {
	s := &linear{typ: index.typ}
	(&splitter{lowering: l, budget: maxSplit, lc0: l.kernel.counters[0]}).add(s, index, 1)
	return s
}

// add adds coef * n to a sum.
func (p *splitter) add(s *linear, n *node, coef int64) {
	// An operation of the sum's own width wraps as the sum does. A narrower one can
	// be taken apart only if it is known not to wrap.
	transparent := n.typ.Size() == s.typ.Size() || n.span != spanOfType(n.typ)
	open := transparent && !n.verbatim && p.budget > 0
	if open && len(n.args) > 0 {
		p.budget--
	}
	switch {
	case n.isConst():
		s.constant = s.wrap(s.constant + coef*n.typ.Int64(n.bits))
	case n.reg == isa.Reg{File: isa.LC}:
		s.lane = s.wrap(s.lane + coef)
	case n.isWidening(), open && n.op == opView && !n.args[0].typ.IsFloat():
		p.add(s, n.args[0], coef)
	case open && n.op == "add":
		p.add(s, n.args[0], coef)
		p.add(s, n.args[1], coef)
	case open && n.op == "sub":
		p.add(s, n.args[0], coef)
		p.add(s, n.args[1], -coef)
	case open && n.op == "mul" && n.args[1].isConst():
		p.add(s, n.args[0], coef*n.typ.Int64(n.args[1].bits))
	case !p.hoist || !p.changesInLoop(n):
		s.outer = s.withTerm(s.outer, n, coef)
	case n == p.frame.loop.counter && transparent:
		s.stride = s.withTerm(s.stride, one, coef)
	case open && n.op == "mul" && !p.changesInLoop(n.args[1]):
		p.addProduct(s, n, n.args[0], n.args[1], coef)
	case open && n.op == "mul" && !p.changesInLoop(n.args[0]):
		p.addProduct(s, n, n.args[1], n.args[0], coef)
	case open && p.stepOf(n) != nil:
		i := slices.Index(p.frame.loop.params, n)
		p.add(s, p.frame.loop.inits[i], coef)
		s.addToStride(p.stepOf(n), coef)
	default:
		s.inner = s.withTerm(s.inner, n, coef)
	}
}

// one is the term whose coefficient is the constant part of a stride.
var one = integer(dtype.U8, 1)

func (s *linear) addToStride(n *node, coef int64) {
	if n.isConst() {
		n, coef = one, coef*n.typ.Int64(n.bits)
	}
	s.stride = s.withTerm(s.stride, n, coef)
}

// addProduct adds coef * product, which is x * y where the loop changes only x. It
// multiplies out, so that (first + counter) * width needs no work in the loop but
// one step.
func (p *splitter) addProduct(s *linear, product, x, y *node, coef int64) {
	factor := &linear{typ: s.typ}
	p.add(factor, x, 1)
	if len(factor.inner) > 0 {
		s.inner = s.withTerm(s.inner, product, coef)
		return
	}
	times := func(terms ...term) *node { return arith("mul", s.sum(terms), convert(y, s.typ)) }
	if factor.lane != 0 {
		factor.outer = append(factor.outer, term{p.lc0, factor.lane})
	}
	if len(factor.outer) > 0 {
		s.outer = s.withTerm(s.outer, times(factor.outer...), coef)
	}
	if factor.constant != 0 {
		p.add(s, y, coef*factor.constant)
	}
	s.addToStride(times(factor.stride...), coef)
}

// stepOf returns what each round adds to n, if n is a carry of the innermost loop
// and that is always the same. Such a carry is its first value plus a multiple of
// the counter.
func (p *splitter) stepOf(n *node) *node {
	lf := p.frame.loop
	i := slices.Index(lf.params, n)
	if i < 0 || lf.step != 1 {
		return nil
	}
	next := lf.body.yields[i]
	if next.op != "add" || next.verbatim {
		return nil
	}
	for side, step := range next.args {
		if next.args[1-side] == n && p.isKnownBeforeLoop(step, 3) {
			return step
		}
	}
	return nil
}

// isKnownBeforeLoop reports whether n depends on nothing in the innermost loop,
// looking through at most depth operations. It adds no code, because n may be made
// by a statement that has not been lowered yet.
func (p *splitter) isKnownBeforeLoop(n *node, depth int) bool {
	if o, lowered := p.values[n]; lowered && p.isOpen(o.Inst) {
		return !p.changesInLoop(n)
	}
	if n.op == opGiven || n.verbatim || depth < 0 {
		return false
	}
	return !slices.ContainsFunc(n.args, func(arg *node) bool { return !p.isKnownBeforeLoop(arg, depth-1) })
}
