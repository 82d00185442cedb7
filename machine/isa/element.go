package isa

import (
	"cmp"
	"math/bits"

	"example.com/lxsh/machine/floats"
)

// Element computes one element. Its arguments are the instruction's sources,
// each extended to 64 bits by its type, and then its immediates; the rest are
// 0. It applies the sources' modifiers and shifts itself. The caller cuts the
// result to the destination's width.
type Element func(e *Env, a, b, c uint64) uint64

// Env is what an [Element] may know besides its arguments, and where it
// leaves float flags.
type Env struct {
	floats.Env
	In *Instruction

	// unpacked is what a packed instruction does to one element.
	unpacked *Instruction
}

// Env returns the environment in which the instruction runs under a value of CSTATE.
func (in *Instruction) Env(cstate uint64) Env {
	env := Env{Env: floats.Env{Sat: in.Sat}, In: in}
	switch round := cmp.Or(in.Op.fixedRounding, in.Round); {
	case round != RNone:
		env.Mode = round.Mode()
	case in.To != nil && in.To.Format == nil:
		env.Mode = floats.TowardZero // as a cast in C
	default:
		env.Mode = DynamicMode(cstate)
	}
	if in.Packed() {
		env.unpacked = in.onOneElement()
	}
	return env
}

// modified applies to v the modifier and shift of source i, if there is one.
func (e *Env) modified(i int, v uint64) uint64 {
	if i >= len(e.In.Src) {
		return v
	}
	o := &e.In.Src[i]
	switch o.Modifier {
	case Neg:
		v = -v
	case Not:
		v = ^v
	}
	return v << (o.Shift & 63)
}

// bits returns the width of the first source.
func (e *Env) bits() int { return 8 * e.In.Src[0].Type.Size() }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

var (
	add = operation{"add", func(e *Env, a, b, _ uint64) uint64 {
		if e.Sat {
			return saturatingSum(e.In, a, b, false)
		}
		return a + e.modified(1, b)
	}}
	sub = operation{"sub", func(e *Env, a, b, _ uint64) uint64 {
		if e.Sat {
			return saturatingSum(e.In, a, b, true)
		}
		return a - e.modified(1, b)
	}}
	and  = operation{"and", func(e *Env, a, b, _ uint64) uint64 { return a & e.modified(1, b) }}
	or   = operation{"or", func(e *Env, a, b, _ uint64) uint64 { return a | e.modified(1, b) }}
	xor  = operation{"xor", func(e *Env, a, b, _ uint64) uint64 { return a ^ e.modified(1, b) }}
	sll  = operation{"sll", func(_ *Env, a, b, _ uint64) uint64 { return a << (b & 63) }}
	srl  = operation{"srl", func(e *Env, a, b, _ uint64) uint64 { return a & ones(e.bits()) >> (b & 63) }}
	sra  = operation{"sra", func(e *Env, a, b, _ uint64) uint64 { return uint64(int64(SignExtend(a, e.bits())) >> (b & 63)) }}
	mul  = operation{"mul", func(_ *Env, a, b, _ uint64) uint64 { return a * b }}
	madd = operation{"madd", func(_ *Env, a, b, c uint64) uint64 { return a*b + c }}
	mov  = operation{"mov", func(_ *Env, a, _, _ uint64) uint64 { return a }}
	csel = operation{"csel", func(e *Env, c, a, b uint64) uint64 {
		if c != 0 {
			return a
		}
		return e.modified(2, b)
	}}
)

// wide is a signed 128-bit integer: room for any sum of shifted sources.
type wide struct{ hi, lo uint64 }

func widen(v uint64, signed bool) wide {
	if signed {
		return wide{uint64(int64(v) >> 63), v}
	}
	return wide{0, v}
}

func (x wide) plus(y wide) wide {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return wide{x.hi + y.hi + carry, lo}
}

func (x wide) less(y wide) bool { return int64(x.hi) < int64(y.hi) || x.hi == y.hi && x.lo < y.lo }

// clamp returns the n-bit integer nearest to x, extended to 64 bits.
func (x wide) clamp(n int, signed bool) uint64 {
	lo, hi := limits(n, signed)
	switch {
	case x.less(widen(lo, signed)):
		return lo
	case widen(hi, signed).less(x):
		return hi
	}
	return x.lo
}

// limits returns the range of an n-bit integer, extended to 64 bits.
func limits(n int, signed bool) (lo, hi uint64) {
	if signed {
		return ^(ones(n) >> 1), ones(n) >> 1
	}
	return 0, ones(n)
}

func saturatingSum(in *Instruction, a, b uint64, subtract bool) uint64 {
	l, r := in.Src[0], in.Src[1]
	y := widen(b, r.Type.Signed())
	if subtract != (r.Modifier == Neg) {
		y = wide{^y.hi, ^y.lo}.plus(wide{0, 1})
	}
	y = wide{y.hi<<r.Shift | y.lo>>(64-r.Shift), y.lo << r.Shift}
	return widen(a, l.Type.Signed()).plus(y).clamp(8*in.Dest.Size, l.Type.Signed())
}

// byType picks the signed function if any source is signed.
func byType(name string, unsigned, signed Element) operation {
	return operation{name, func(e *Env, a, b, c uint64) uint64 {
		if e.In.AnySigned() {
			return signed(e, a, b, c)
		}
		return unsigned(e, a, b, c)
	}}
}

// atomicByType is byType on as many low bits as the access has.
func atomicByType(name string, unsigned, signed Element) operation {
	return operation{name, func(e *Env, old, v, _ uint64) uint64 {
		n := 8 * e.In.Op.Size
		if e.In.AnySigned() {
			return signed(e, SignExtend(old, n), SignExtend(v, n), 0)
		}
		return unsigned(e, old&ones(n), v&ones(n), 0)
	}}
}

func maxu(_ *Env, a, b, _ uint64) uint64 { return max(a, b) }
func minu(_ *Env, a, b, _ uint64) uint64 { return min(a, b) }
func maxs(_ *Env, a, b, _ uint64) uint64 { return uint64(max(int64(a), int64(b))) }
func mins(_ *Env, a, b, _ uint64) uint64 { return uint64(min(int64(a), int64(b))) }

// Go already gives MinInt64 / -1 as MinInt64 with remainder 0, as the
// architecture does; only a divisor of 0 needs care.

func divu(_ *Env, a, b, _ uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return a / b
}

func divs(_ *Env, a, b, _ uint64) uint64 {
	if b == 0 {
		return ^uint64(0)
	}
	return uint64(int64(a) / int64(b))
}

func remu(e *Env, a, b, _ uint64) uint64 { return a - b*divu(e, a, b, 0) }
func rems(e *Env, a, b, _ uint64) uint64 { return a - b*divs(e, a, b, 0) }

type condition struct {
	name, operator, remark string
	fn                     Element
}

func (c condition) text(l, r string) string { return l + " " + c.operator + " " + r + c.remark }

// The first six are also the conditions of branches.
var conditions = []condition{
	{"eq", "==", "", func(_ *Env, a, b, _ uint64) uint64 { return truth(a == b) }},
	{"ne", "!=", "", func(_ *Env, a, b, _ uint64) uint64 { return truth(a != b) }},
	{"lt", "<", " as signed 64-bit numbers", func(_ *Env, a, b, _ uint64) uint64 { return truth(int64(a) < int64(b)) }},
	{"ge", ">=", " as signed 64-bit numbers", func(_ *Env, a, b, _ uint64) uint64 { return truth(int64(a) >= int64(b)) }},
	{"ltu", "<", " as unsigned 64-bit numbers", func(_ *Env, a, b, _ uint64) uint64 { return truth(a < b) }},
	{"geu", ">=", " as unsigned 64-bit numbers", func(_ *Env, a, b, _ uint64) uint64 { return truth(a >= b) }},
	{"and", "and", " have a 1 bit in common", func(e *Env, a, b, _ uint64) uint64 { return truth(a&e.modified(1, b) != 0) }},
	{"or", "or", " is not 0", func(e *Env, a, b, _ uint64) uint64 { return truth(a|e.modified(1, b) != 0) }},
}

func wordResult(fn Element) Element {
	return func(e *Env, a, b, c uint64) uint64 { return SW.Extend(fn(e, a, b, c)) }
}

func wordShift(fn Element, read Type) Element {
	return func(e *Env, a, b, _ uint64) uint64 { return SW.Extend(fn(e, read.Extend(a), b&31, 0)) }
}

func onWords(fn Element, read Type) Element {
	return func(e *Env, a, b, _ uint64) uint64 { return SW.Extend(fn(e, read.Extend(a), read.Extend(b), 0)) }
}

func extension(t Type) operation {
	return operation{"extend " + t.String(), func(_ *Env, a, _, _ uint64) uint64 { return t.Extend(a) }}
}

func muluw(_ *Env, a, b, _ uint64) uint64 { return UW.Extend(a * b) }
func lui(_ *Env, imm, _, _ uint64) uint64 { return SignExtend(imm, 20) << 12 }

func addtpc(e *Env, imm, _, _ uint64) uint64 {
	if e.In.Label != "" {
		return e.In.LabelAddr
	}
	return e.In.Addr + imm<<12
}

func symbolAddress(e *Env, _, _, _ uint64) uint64 { return e.In.LabelAddr }
