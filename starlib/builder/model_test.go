package builder_test

import (
	"math"
	"math/big"

	"example.com/lxsh/starlib/dtype"
)

// This file says what the operators mean, one element at a time: integers by
// unbounded arithmetic that is then wrapped, floats by the host's.

func toBig(t dtype.Type, bits uint64) *big.Int {
	if t.Signed() {
		return big.NewInt(t.Int64(bits))
	}
	return new(big.Int).SetUint64(bits)
}

func wrap(t dtype.Type, v *big.Int) uint64 {
	return new(big.Int).And(v, new(big.Int).SetUint64(t.Mask())).Uint64()
}

func modelInt(op string, t dtype.Type, x, y uint64) uint64 {
	a, b, r := toBig(t, x), toBig(t, y), new(big.Int)
	switch op {
	case "+":
		r.Add(a, b)
	case "-":
		r.Sub(a, b)
	case "*":
		r.Mul(a, b)
	case "//", "%":
		rest := new(big.Int)
		if r.QuoRem(a, b, rest); rest.Sign()*b.Sign() < 0 {
			r.Sub(r, big.NewInt(1))
			rest.Add(rest, b)
		}
		if op == "%" {
			r = rest
		}
	case "&":
		r.And(a, b)
	case "|":
		r.Or(a, b)
	case "^":
		r.Xor(a, b)
	case "<<":
		r.Lsh(a, uint(min(y, 200)))
	case ">>":
		r.Rsh(a, uint(min(y, 200)))
	case "min", "max":
		if r = a; (a.Cmp(b) < 0) != (op == "min") {
			r = b
		}
	}
	return wrap(t, r)
}

// floatBits rounds to f32 or f64. Every NaN is the machine's default one.
func floatBits(t dtype.Type, v float64) uint64 {
	switch {
	case v != v:
		return map[dtype.Type]uint64{dtype.F32: 0x7FC00000, dtype.F64: 0x7FF8 << 48}[t]
	case t == dtype.F32:
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// A float64 has so many more bits that rounding these through it is exact for f32.
func modelFloat(op string, t dtype.Type, x, y uint64) uint64 {
	a, b := t.Float64(x), t.Float64(y)
	switch op {
	case "+":
		return floatBits(t, a+b)
	case "-":
		return floatBits(t, a-b)
	case "*":
		return floatBits(t, a*b)
	case "/":
		return floatBits(t, a/b)
	case "%":
		rest := math.Mod(a, b)
		if rest != 0 && (a < 0) != (b < 0) {
			rest += b
		}
		return floatBits(t, rest)
	}
	return floatBits(t, math.Floor(t.Float64(floatBits(t, a/b))))
}

func modelCompare(op string, t dtype.Type, x, y uint64) bool {
	a, b := t.Float64(x), t.Float64(y)
	if !t.IsFloat() {
		a, b = float64(toBig(t, x).Cmp(toBig(t, y))), 0
	}
	return map[string]bool{"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[op]
}

func modelConvert(from, to dtype.Type, x uint64) uint64 {
	switch v := from.Float64(x); {
	case from == to:
		return x
	case !from.IsFloat() && !to.IsFloat():
		return wrap(to, toBig(from, x))
	case from.IsFloat() && to.IsFloat():
		return floatBits(to, v)
	case to.IsFloat():
		rounded, _ := new(big.Float).SetPrec(uint(to.Precision())).SetInt(toBig(from, x)).Float64()
		return floatBits(to, rounded)
	case v != v:
		return 0
	default:
		least, greatest := to.Limits()
		if v <= float64(least) {
			return uint64(least) & to.Mask()
		} else if v >= float64(greatest) {
			return greatest
		}
		whole, _ := big.NewFloat(v).Int(nil)
		return wrap(to, whole)
	}
}
