package isa_test

import (
	"math/big"
	"strings"
)

// This file models the integer instructions on unbounded integers, from the
// architecture's text. It goes by mnemonics and suffixes as they are written,
// and shares nothing with the element functions.

func num(n int64) *big.Int           { return big.NewInt(n) }
func fresh() *big.Int                { return new(big.Int) }
func power(n int) *big.Int           { return fresh().Lsh(num(1), uint(n)) }
func low(x *big.Int, n int) *big.Int { return fresh().Mod(x, power(n)) }

// asSigned reads the low n bits of x in two's complement.
func asSigned(x *big.Int, n int) *big.Int {
	if x = low(x, n); x.Bit(n-1) == 1 {
		x.Sub(x, power(n))
	}
	return x
}

func read(x *big.Int, n int, signed bool) *big.Int {
	if signed {
		return asSigned(x, n)
	}
	return low(x, n)
}

func bounds(n int, signed bool) (lo, hi *big.Int) {
	if signed {
		return fresh().Neg(power(n - 1)), fresh().Sub(power(n-1), num(1))
	}
	return num(0), fresh().Sub(power(n), num(1))
}

func larger(a, b *big.Int) *big.Int  { return choose(a.Cmp(b) > 0, a, b) }
func smaller(a, b *big.Int) *big.Int { return choose(a.Cmp(b) < 0, a, b) }

func clamp(x *big.Int, n int, signed bool) *big.Int {
	lo, hi := bounds(n, signed)
	return smaller(larger(x, lo), hi)
}

func choose(cond bool, a, b *big.Int) *big.Int {
	if cond {
		return a
	}
	return b
}

func oneIf(cond bool) *big.Int { return choose(cond, num(1), num(0)) }

// value is a source or an immediate as the model sees it.
type value struct {
	raw      *big.Int
	bits     int
	signed   bool
	modifier string
	shift    uint
}

func (v value) extended() *big.Int { return read(v.raw, v.bits, v.signed) }

// modified extends, negates or inverts, and then shifts.
func (v value) modified() *big.Int {
	x := v.extended()
	switch v.modifier {
	case "neg":
		x.Neg(x)
	case "not":
		x.Not(x)
	}
	return x.Lsh(x, v.shift)
}

// model returns the unbounded result of a mnemonic, or nil if it has none.
func model(mnemonic string, v []value) *big.Int {
	prefix, name, _ := strings.Cut(mnemonic, ".")
	switch prefix {
	case "v", "l":
		return typedModel(name, v)
	case "c", "hl":
		return shortModel(name, v)
	case "cmp", "setc", "b":
		return compareModel(name, v)
	}
	return plainModel(mnemonic, v)
}

func typedModel(name string, v []value) *big.Int {
	if condition, ok := strings.CutPrefix(name, "cmp."); ok {
		return compareModel(condition, v)
	}
	switch name {
	case "mov":
		return v[0].extended()
	case "addli":
		return commonModel("add", v)
	case "psel":
		return commonModel("csel", v)
	case "div", "rem", "max", "min":
		signed := v[0].signed || v[1].signed
		return orderedModel(name, read(v[0].extended(), 64, signed), read(v[1].extended(), 64, signed))
	}
	return commonModel(name, v)
}

// orderedModel has the operations for which the sign matters.
func orderedModel(name string, a, b *big.Int) *big.Int {
	switch {
	case name == "max":
		return larger(a, b)
	case name == "min":
		return smaller(a, b)
	case b.Sign() == 0:
		return choose(name == "div", num(-1), a)
	case name == "div":
		return fresh().Quo(a, b)
	}
	return fresh().Rem(a, b)
}

func commonModel(name string, v []value) *big.Int {
	a := v[0].extended()
	count := func() uint { return uint(low(v[1].raw, 6).Uint64()) }
	switch name {
	case "add", "addi":
		return a.Add(a, v[1].modified())
	case "sub", "subi":
		return a.Sub(a, v[1].modified())
	case "and", "andi":
		return a.And(a, v[1].modified())
	case "or", "ori":
		return a.Or(a, v[1].modified())
	case "xor", "xori":
		return a.Xor(a, v[1].modified())
	case "sll", "slli":
		return a.Lsh(a, count())
	case "srl", "srli":
		return a.Rsh(low(a, v[0].bits), count())
	case "sra", "srai":
		return a.Rsh(asSigned(a, v[0].bits), count())
	case "mul", "mulu":
		return a.Mul(a, v[1].extended())
	case "madd":
		return a.Add(a.Mul(a, v[1].extended()), v[2].extended())
	case "csel":
		return choose(a.Sign() != 0, v[1].extended(), v[2].modified())
	case "bxs", "bxu", "bic", "bis", "ctz", "clz", "bcnt", "rev":
		return fieldModel(name, v[0], int(v[1].raw.Int64()), int(v[2].raw.Int64()))
	}
	return nil
}

// fieldModel goes bit by bit.
func fieldModel(name string, v value, m, n int) *big.Int {
	x, result := v.extended(), fresh()
	if name == "rev" {
		for j := range v.bits {
			result.SetBit(result, j^(m-n), x.Bit(j))
		}
		return read(result, v.bits, v.signed)
	}
	digits := "" // the field, highest bit first
	for i := range n {
		at := (m + i) % v.bits
		digits = string(rune('0'+x.Bit(at))) + digits
		result.SetBit(result, at, 1)
	}
	field, _ := fresh().SetString(digits, 2)
	return map[string]*big.Int{
		"bxu":  field,
		"bxs":  asSigned(field, n),
		"bic":  fresh().AndNot(x, result),
		"bis":  fresh().Or(x, result),
		"ctz":  num(int64(n - len(strings.TrimRight(digits, "0")))),
		"clz":  num(int64(n - len(strings.TrimLeft(digits, "0")))),
		"bcnt": num(int64(strings.Count(digits, "1"))),
	}[name]
}

func compareModel(name string, v []value) *big.Int {
	a, b := v[0].extended(), v[1].modified()
	signed, unsigned := asSigned(a, 64).Cmp(asSigned(b, 64)), low(a, 64).Cmp(low(b, 64))
	holds, ok := map[string]bool{
		"eq": signed == 0, "ne": signed != 0, "lt": signed < 0, "ge": signed >= 0, "ltu": unsigned < 0, "geu": unsigned >= 0,
		"and": low(fresh().And(a, b), 64).Sign() != 0, "or": low(fresh().Or(a, b), 64).Sign() != 0,
	}[strings.TrimSuffix(name, "i")]
	return choose(ok, oneIf(holds), nil)
}

func plainModel(name string, v []value) *big.Int {
	name, word := strings.CutSuffix(name, "w")
	width := 64
	if word {
		width = 32
	}
	var result *big.Int
	switch name {
	case "lui":
		return fresh().Lsh(asSigned(v[0].raw, 20), 12)
	case "max", "min", "maxu", "minu":
		signed := !strings.HasSuffix(name, "u")
		result = orderedModel(name[:3], read(v[0].raw, 64, signed), read(v[1].raw, 64, signed))
	case "addtpc":
		return fresh().Add(num(exampleAddress), fresh().Lsh(v[0].raw, 12))
	case "div", "divu", "rem", "remu":
		signed := !strings.HasSuffix(name, "u")
		result = orderedModel(name[:3], read(v[0].raw, width, signed), read(v[1].raw, width, signed))
	case "sll", "slli", "srl", "srli", "sra", "srai":
		count := value{raw: fresh().Mod(v[1].raw, num(int64(width)))}
		result = commonModel(name, []value{{raw: v[0].raw, bits: width}, count})
	default:
		result = commonModel(name, v)
	}
	return read(result, width, name != "mulu")
}

func shortModel(name string, v []value) *big.Int {
	kind, width, _ := strings.Cut(name, ".")
	switch kind {
	case "movi", "movr", "lis", "liu":
		return v[0].extended()
	case "lui":
		return fresh().Lsh(v[0].raw, 32)
	case "sext", "zext":
		return read(v[0].raw, widths[width], kind == "sext")
	case "bfi":
		bytes, from := low(v[0].raw, 64).FillBytes(make([]byte, 8)), low(v[1].raw, 64).FillBytes(make([]byte, 8))
		for i := range v[3].raw.Int64() {
			bytes[7-(v[2].raw.Int64()+i)%8] = from[7-i] // FillBytes is big-endian
		}
		return fresh().SetBytes(bytes)
	case "cmp", "setc":
		return compareModel(width, v)
	}
	return commonModel(name, v)
}

var widths = map[string]int{"b": 8, "h": 16, "w": 32, "d": 64}

// shuffleModel returns the lane that lane i reads.
func shuffleModel(name string, i int64, size, k *big.Int) int64 {
	if name == "bfly" {
		return i ^ low(k, 6).Int64()
	}
	s, lane := choose(size.Sign() == 0, num(64), size), num(i)
	d, pos := fresh().Mod(k, s), fresh().Mod(lane, s)
	j := map[string]*big.Int{
		"up":   choose(pos.Cmp(d) >= 0, fresh().Sub(lane, d), lane),
		"down": choose(fresh().Add(pos, d).Cmp(s) < 0, fresh().Add(lane, d), lane),
		"idx":  fresh().Add(fresh().Sub(lane, pos), d),
	}[name]
	return choose(j.Cmp(num(63)) > 0, lane, j).Int64()
}

// foldModel is the step of a reduction or an atomic.
func foldModel(name string, a, b *big.Int) *big.Int {
	if name == "max" || name == "min" {
		return orderedModel(name, a, b)
	}
	return commonModel(name, []value{{raw: a, bits: 64}, {raw: b, bits: 64}})
}
