package floats

import (
	"math"
	"math/bits"
)

// number is a value freed from its format.
//
// A finite one is sig × 2^(exp-63), with the top bit of sig set. A result that
// needs more than 64 bits is cut short and gets a 1 near the bottom, far below
// any format's last place: that sticky bit is all rounding needs of the rest.
//
// The arithmetic in this file takes sources of at most 53 significant bits.
type number struct {
	sig      uint64
	exp      int
	kind     kind
	negative bool
}

type kind uint8

const (
	finite kind = iota // and not zero
	zero
	infinite
	quietNaN
	// signallingNaN is also the result of an invalid operation, since both
	// are packed as the default NaN and set Invalid.
	signallingNaN
)

func (x number) isNaN() bool { return x.kind >= quietNaN }

func (x number) negated() number {
	x.negative = !x.negative
	return x
}

func one() number { return number{sig: 1 << 63} }

// scaled returns ±n × 2^exp.
func scaled(negative bool, n uint64, exp int) number {
	if n == 0 {
		return number{kind: zero, negative: negative}
	}
	shift := bits.LeadingZeros64(n)
	return number{sig: n << shift, exp: exp + 63 - shift, negative: negative}
}

// sticky returns 1 if any bit was lost, and otherwise 0.
func sticky(lost uint64) uint64 { return (lost | -lost) >> 63 }

// shiftSticky shifts right by any amount, and keeps a sticky bit.
func shiftSticky(n uint64, by uint) uint64 {
	if by >= 64 {
		return sticky(n)
	}
	return n>>by | sticky(n<<(64-by))
}

// wide is a 128-bit significand.
type wide struct{ hi, lo uint64 }

func (w wide) shiftSticky(by uint) wide {
	if by >= 64 {
		return wide{0, shiftSticky(w.hi, by-64) | sticky(w.lo)}
	}
	return wide{w.hi >> by, w.hi<<(64-by) | shiftSticky(w.lo, by)}
}

// minus returns w - v, and whether that wrapped around.
func (w wide) minus(v wide) (wide, bool) {
	lo, borrow := bits.Sub64(w.lo, v.lo, 0)
	hi, borrow := bits.Sub64(w.hi, v.hi, borrow)
	return wide{hi, lo}, borrow != 0
}

// scaled returns ±w × 2^exp.
func (w wide) scaled(negative bool, exp int) number {
	if w.hi == 0 {
		return scaled(negative, w.lo, exp)
	}
	shift := uint(bits.LeadingZeros64(w.hi))
	sig := w.hi<<shift | w.lo>>(64-shift) | sticky(w.lo<<shift)
	return number{sig: sig, exp: exp + 127 - int(shift), negative: negative}
}

func product(x, y number) number {
	negative := x.negative != y.negative
	k := max(x.kind, y.kind)
	if k == finite {
		hi, lo := bits.Mul64(x.sig, y.sig)
		return wide{hi, lo}.scaled(negative, x.exp+y.exp-126)
	}
	if k == infinite && min(x.kind, y.kind) == zero {
		k = signallingNaN
	}
	return number{kind: k, negative: negative}
}

// fused returns x*y + z. The mode only picks the sign of an exact zero.
func fused(mode Mode, x, y, z number) number {
	if x.kind != finite || y.kind != finite || z.kind != finite {
		return specialSum(mode, product(x, y), z)
	}
	// Both terms get their unit at bit 125, which leaves room for a carry.
	// They end in over 20 zeros, so aligning them loses bits only when they
	// are too far apart to cancel.
	var p wide
	p.hi, p.lo = bits.Mul64(x.sig, y.sig>>1)
	q := wide{hi: z.sig >> 2}
	exp, negative := x.exp+y.exp, x.negative != y.negative
	if exp >= z.exp {
		q = q.shiftSticky(uint(exp - z.exp))
	} else {
		p, exp = p.shiftSticky(uint(z.exp-exp)), z.exp
	}
	if negative == z.negative {
		lo, carry := bits.Add64(p.lo, q.lo, 0)
		return wide{p.hi + q.hi + carry, lo}.scaled(negative, exp-125)
	}
	if p == q {
		return cancelled(mode)
	}
	difference, wrapped := p.minus(q)
	if wrapped {
		difference, _ = q.minus(p)
	}
	return difference.scaled(negative != wrapped, exp-125)
}

// specialSum returns x + y where at least one is a zero, an infinity or a NaN.
func specialSum(mode Mode, x, y number) number {
	opposed := x.kind == y.kind && x.negative != y.negative
	switch {
	case x.isNaN() || y.isNaN():
		return number{kind: max(x.kind, y.kind)}
	case opposed && x.kind == infinite:
		return number{kind: signallingNaN}
	case opposed:
		return cancelled(mode)
	case x.kind == infinite || y.kind == zero:
		return x
	}
	return y
}

// cancelled returns the sum of two opposite values.
func cancelled(mode Mode) number { return number{kind: zero, negative: mode == Down} }

func quotient(x, y number) number {
	negative := x.negative != y.negative
	switch {
	case x.kind == finite && y.kind == finite:
		q, rest := bits.Div64(x.sig>>1, 0, y.sig)
		return scaled(negative, q|sticky(rest), x.exp-y.exp-63)
	case x.isNaN() || y.isNaN():
		return number{kind: max(x.kind, y.kind)}
	case x.kind == y.kind:
		return number{kind: signallingNaN}
	case x.kind == infinite || y.kind == zero:
		return number{kind: infinite, negative: negative}
	}
	return number{kind: zero, negative: negative}
}

func squareRoot(x number) number {
	switch {
	case x.isNaN() || x.kind == zero:
		return x
	case x.negative:
		return number{kind: signallingNaN}
	case x.kind == infinite:
		return x
	}
	// Find the 55-bit root of n × 2^56. The host's guess is a few units off,
	// so the remainder is small and the low 64 bits of each term give it.
	n := x.sig >> 11 << (x.exp & 1)
	root := int64(math.Sqrt(float64(n)) * (1 << 28))
	rest := int64(n<<56) - root*root
	for ; rest < 0; root-- {
		rest += 2*root - 1
	}
	for ; rest > 2*root; root++ {
		rest -= 2*root + 1
	}
	return number{sig: uint64(root)<<9 | sticky(uint64(rest)), exp: x.exp >> 1}
}
