package floats_test

import (
	"math"
	"math/big"

	"example.com/lxsh/machine/floats"
)

// The model's operations. The host's float64 settles the cases with an
// infinity or a NaN, and math/big all the others.

// precise holds any product. Quotients and roots get no nearer to a rounding
// boundary than about 2^-110 without lying on it, so it serves for them too.
func precise() *big.Float { return new(big.Float).SetPrec(192) }

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// special returns the answer for r, which the host worked out from the sources.
func (f *model) special(r float64, sources ...uint64) answer {
	if !math.IsNaN(r) {
		return f.rounded(big.NewFloat(r))
	}
	for _, a := range sources {
		if math.IsNaN(f.value(a)) {
			return f.notANumber(f.signals(sources...))
		}
	}
	return f.notANumber(nv)
}

// sum returns the answer for x*y + z, where the sources hold those values up to sign.
func (f *model) sum(x, y, z float64, sources ...uint64) answer {
	switch {
	case x == 0 && math.IsInf(y, 0) || y == 0 && math.IsInf(x, 0):
		return f.notANumber(nv)
	case !isFinite(x) || !isFinite(y):
		return f.special(x*y+z, sources...)
	case !isFinite(z):
		return f.special(z, sources...)
	}
	p, q := precise().Mul(big.NewFloat(x), big.NewFloat(y)), big.NewFloat(z)
	gap := p.MantExp(nil) - q.MantExp(nil)
	total := new(big.Float).SetPrec(uint(max(gap, -gap))+128).Add(p, q)
	if total.Sign() != 0 || p.Signbit() == q.Signbit() {
		return f.rounded(total)
	}
	return func(e floats.Env) (uint64, floats.Flags) {
		if e.Mode == rdn {
			return f.special(math.Copysign(0, -1))(e)
		}
		return f.special(0)(e)
	}
}

func (f *model) add(a, b uint64) answer { return f.sum(f.value(a), 1, f.value(b), a, b) }
func (f *model) sub(a, b uint64) answer { return f.sum(f.value(a), 1, -f.value(b), a, b) }

func (f *model) negated(plain answer) answer {
	return func(e floats.Env) (uint64, floats.Flags) {
		bits, flags := plain(e)
		switch x := f.value(bits); {
		case math.IsNaN(x):
			return bits, flags
		case f.s == 0:
			return f.nan, flags | nv
		default:
			return f.withSign(!math.Signbit(x), bits&^f.signBit()), flags
		}
	}
}

func (f *model) mul(a, b uint64) answer {
	x, y := f.value(a), f.value(b)
	if !isFinite(x) || !isFinite(y) {
		return f.special(x*y, a, b)
	}
	return f.rounded(precise().Mul(big.NewFloat(x), big.NewFloat(y)))
}

func (f *model) div(a, b uint64) answer {
	switch x, y := f.value(a), f.value(b); {
	case isFinite(x) && x != 0 && y == 0:
		return f.special(x / y).with(dz)
	case !isFinite(x) || !isFinite(y) || y == 0:
		return f.special(x/y, a, b)
	default:
		return f.rounded(precise().Quo(big.NewFloat(x), big.NewFloat(y)))
	}
}

func (f *model) recip(a uint64) answer {
	switch {
	case f.signals(a) != 0:
		return always(f.clean(a)|f.nan, nv)
	case math.IsNaN(f.value(a)):
		return always(f.clean(a), 0)
	}
	return f.div(f.one, a)
}

func (f *model) sqrt(a uint64) answer {
	x := f.value(a)
	if !isFinite(x) || x <= 0 {
		return f.special(math.Sqrt(x), a)
	}
	// Sqrt may be off in its last place, which the second rounding mends.
	return f.rounded(precise().Set(new(big.Float).SetPrec(256).Sqrt(big.NewFloat(x))))
}

func (f *model) abs(a uint64) answer {
	switch x := f.value(a); {
	case math.IsInf(x, 0):
		return f.special(math.Inf(1))
	case math.IsNaN(x) && f.name == "hif8":
		return always(f.nan, 0)
	}
	return always(f.clean(a)&^f.signBit(), 0)
}

func (f *model) extreme(choose func(x, y float64) float64, a, b uint64) answer {
	switch x, y := f.value(a), f.value(b); {
	case math.IsNaN(x) && math.IsNaN(y):
		return always(f.nan, f.signals(a, b))
	case math.IsNaN(y) || !math.IsNaN(x) && math.Float64bits(choose(x, y)) == math.Float64bits(x):
		return always(f.clean(a), f.signals(a, b))
	}
	return always(f.clean(b), f.signals(a, b))
}

func (f *model) compare(a, b uint64, signalling bool) answer {
	x, y := f.value(a), f.value(b)
	switch {
	case !math.IsNaN(x) && !math.IsNaN(y):
		orders := [...]floats.Order{floats.Less, floats.Equal, floats.Greater}
		return always(uint64(orders[big.NewFloat(x).Cmp(big.NewFloat(y))+1]), 0)
	case signalling:
		return always(uint64(floats.Unordered), nv)
	}
	return always(uint64(floats.Unordered), f.signals(a, b))
}

func (f *model) class(a uint64) uint64 {
	x, normal := f.value(a), math.Ldexp(1, f.minExp())
	for bit, holds := range []bool{
		f.signals(a) != 0, math.IsNaN(x),
		math.IsInf(x, -1), x <= -normal, x < 0, math.Signbit(x),
		math.IsInf(x, 1), x >= normal, x > 0,
	} {
		if holds {
			return 1 << bit
		}
	}
	return 1 << 9
}

func (f *model) convert(from *model, a uint64) answer {
	switch x := from.value(a); {
	case math.IsNaN(x):
		return f.notANumber(from.signals(a))
	case math.IsInf(x, 0) && f.inf == none:
		return f.rounded(new(big.Float).SetMantExp(big.NewFloat(math.Copysign(1, x)), 2000))
	default:
		return f.rounded(big.NewFloat(x))
	}
}

func (f *model) fromInt(v uint64, signed bool) answer {
	if signed {
		return f.rounded(precise().SetInt64(int64(v)))
	}
	return f.rounded(precise().SetUint64(v))
}

func (f *model) toInt(a uint64, bits int, signed bool) answer {
	x := f.value(a)
	if math.IsNaN(x) {
		return always(0, nv)
	}
	one := big.NewInt(1)
	least, most := new(big.Int), new(big.Int).Lsh(one, uint(bits))
	if signed {
		least.Neg(most.Rsh(most, 1))
	}
	most.Sub(most, one)
	at := place(big.NewFloat(max(-1e30, min(x, 1e30))), 0)
	clamped := func(n *big.Int) answer {
		if x < 0 {
			n = new(big.Int).Neg(n)
		}
		switch {
		case n.Cmp(least) < 0:
			return always(uint64(least.Int64()), nv)
		case n.Cmp(most) > 0:
			return always(most.Uint64(), nv)
		case n.Sign() < 0:
			return always(uint64(n.Int64()), 0)
		}
		return always(n.Uint64(), 0)
	}
	lower, upper := clamped(at.below), clamped(new(big.Int).Add(at.below, one))
	return func(e floats.Env) (uint64, floats.Flags) {
		chosen := lower
		if at.upper(e.Mode, x < 0, at.below.Bit(0) == 1) {
			chosen = upper
		}
		n, flags := chosen(e)
		if flags == 0 && !at.exact {
			flags = nx
		}
		return n, flags
	}
}

// bigExp returns e^x to well over 100 bits: a short series for x/2^n, squared n times.
func bigExp(x float64) *big.Float {
	_, size := math.Frexp(x)
	halvings := max(0, size+10)
	r := new(big.Float).SetMantExp(big.NewFloat(x), -halvings)
	one, sum := big.NewFloat(1), precise().SetInt64(1)
	for n := min(12, 1+140/(halvings-size)); n > 0; n-- {
		sum.Mul(sum, r).Quo(sum, big.NewFloat(float64(n))).Add(sum, one)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
