package builder

import (
	"math"

	"example.com/lxsh/starlib/dtype"
)

// span bounds the values of an integer. Bounds past exactBound may have been
// rounded, so a node never keeps them, except as the limits of its type.
type span struct{ lo, hi float64 }

const exactBound = 1 << 52

// counterSpan bounds lc0, lc1 and lc2.
var counterSpan = span{0, 0xFFFF}

func only(v int64) span { return span{float64(v), float64(v)} }

func spanOfType(t dtype.Type) span {
	lo, hi := t.Limits()
	return span{float64(lo), float64(hi)}
}

func (s span) within(o span) bool { return s.lo >= o.lo && s.hi <= o.hi }
func (s span) plus(o span) span   { return span{s.lo + o.lo, s.hi + o.hi} }

func (s span) times(o span) span {
	a, b, c, d := s.lo*o.lo, s.lo*o.hi, s.hi*o.lo, s.hi*o.hi
	return span{min(a, b, c, d), max(a, b, c, d)}
}

// wrapped returns the span of a result once it is cut to t.
func (s span) wrapped(t dtype.Type) span {
	if all := spanOfType(t); !s.within(all) || !s.within(span{-exactBound, exactBound}) {
		return all
	}
	return s
}

// resultSpan bounds the result of an integer instruction before it is cut.
func resultSpan(op string, args []*node) span {
	a, b := args[0].span, args[min(1, len(args)-1)].span
	natural := a.lo >= 0 && b.lo >= 0
	switch {
	case op == opExtend, op == opView:
		return a
	case op == "add":
		return a.plus(b)
	case op == "sub":
		return a.plus(b.times(only(-1)))
	case op == "mul":
		return a.times(b)
	case op == "min":
		return span{min(a.lo, b.lo), min(a.hi, b.hi)}
	case op == "max":
		return span{max(a.lo, b.lo), max(a.hi, b.hi)}
	case op == "csel":
		return span{min(b.lo, args[2].span.lo), max(b.hi, args[2].span.hi)}
	case op == "and" && natural:
		return span{0, min(a.hi, b.hi)}
	case op == "and" && b.lo >= 0:
		return span{0, b.hi}
	case (op == "or" || op == "xor") && natural:
		_, bits := math.Frexp(max(a.hi, b.hi))
		if op == "or" {
			return span{max(a.lo, b.lo), math.Ldexp(1, bits) - 1}
		}
		return span{0, math.Ldexp(1, bits) - 1}
	case op == "rem" && natural && b.lo > 0:
		return span{0, min(a.hi, b.hi-1)}
	case op == "rem" && natural:
		return span{0, a.hi}
	case op == "div" && natural && b.lo > 0:
		return span{0, math.Ceil(a.hi / b.lo)}
	case (op == "sra" || op == "srl") && b.lo == b.hi && b.within(span{0, 63}):
		return span{math.Floor(math.Ldexp(a.lo, -int(b.lo))), math.Floor(math.Ldexp(a.hi, -int(b.lo)))}
	}
	return span{math.Inf(-1), math.Inf(1)}
}
