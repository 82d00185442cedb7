package floats

import "math/bits"

// HiF8 spends more bits on the exponent, and fewer on the fraction, the further
// a value is from 1. Below the normal range come seven bare powers of two.

// taperedMinExp is the exponent of code 1, the smallest value.
const taperedMinExp = -22

// taperedFields returns the prefix, in place, and the size of the fraction that
// go with an exponent field of the given size.
func taperedFields(expBits int) (prefix uint64, fracBits int) {
	return [...]uint64{0x08, 0x10, 0x20, 0x40, 0x60}[expBits], min(3, 5-expBits)
}

func (f *Format) unpackTapered(negative bool, magnitude uint64) number {
	switch {
	case magnitude == 0 && negative:
		return number{kind: quietNaN}
	case magnitude == 0:
		return number{kind: zero}
	case magnitude == f.infinity:
		return number{kind: infinite, negative: negative}
	}
	for expBits := 4; expBits >= 0; expBits-- {
		prefix, fracBits := taperedFields(expBits)
		if magnitude < prefix {
			continue
		}
		// The exponent's sign sits where the leading 1 of its magnitude would.
		field, top := int(magnitude-prefix)>>fracBits, 1<<expBits>>1
		exp := field | top
		if field&top != 0 {
			exp = -exp
		}
		return number{sig: 1<<63 | magnitude<<(63-fracBits), exp: exp, negative: negative}
	}
	return scaled(negative, 1, taperedMinExp+int(magnitude)-1)
}

// truncateTapered returns the code of the magnitude at or below sig × 2^(exp-63),
// and the size of that code's fraction. exp is within the format's range.
func (f *Format) truncateTapered(sig uint64, exp int) (code uint64, fracBits int) {
	if exp < f.minExp {
		return uint64(exp - taperedMinExp + 1), 0
	}
	field := uint64(max(exp, -exp))
	expBits := bits.Len64(field)
	if exp > 0 {
		field &^= 1 << (expBits - 1)
	}
	prefix, fracBits := taperedFields(expBits)
	return prefix | field<<fracBits | sig<<1>>(64-fracBits), fracBits
}

// roundTapered packs a finite number or a zero.
func (f *Format) roundTapered(e *Env, x number) uint64 {
	switch {
	case x.kind == zero:
		return 0
	case x.exp > f.maxExp:
		return f.overflow(e, x.negative)
	case x.exp < taperedMinExp:
		f.inexact(e, x)
		if e.Mode.roundsAway(x.negative, false, shiftSticky(x.sig, uint(taperedMinExp-1-x.exp))) {
			return f.signed(x.negative, 1)
		}
		return 0
	}
	code, fracBits := f.truncateTapered(x.sig, x.exp)
	if rest := x.sig << (fracBits + 1); rest != 0 {
		f.inexact(e, x)
		// Codes do not rise with their values, so the next one is encoded afresh.
		if code != f.infinity && e.Mode.roundsAway(x.negative, code&1 != 0, rest) {
			next := scaled(false, x.sig>>(63-fracBits)+1, x.exp-fracBits)
			code, _ = f.truncateTapered(next.sig, next.exp)
		}
	}
	if code == f.infinity {
		return f.overflow(e, x.negative)
	}
	return f.signed(x.negative, code)
}
