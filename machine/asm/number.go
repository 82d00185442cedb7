package asm

import (
	"errors"
	"math/bits"
	"strconv"
	"strings"

	"example.com/lxsh/machine/isa"
)

var (
	errNotNumber = errors.New("not a number")
	errTooLarge  = errors.New("too large")
)

// parseNumber reads a decimal, 0x or 0b number. A leading 0 does not mean octal.
func parseNumber(word string) (uint64, error) {
	if word == "" || !isDigit(word[0]) {
		return 0, errNotNumber
	}
	base := 10
	switch strings.ToLower(word[:min(2, len(word))]) {
	case "0x":
		base, word = 16, word[2:]
	case "0b":
		base, word = 2, word[2:]
	}
	n, err := strconv.ParseUint(word, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errTooLarge
	case err != nil:
		return 0, errNotNumber
	}
	return n, nil
}

// address reads a plain number of up to 64 bits.
func (p *parser) address() uint64 {
	n, err := parseNumber(p.peekWord())
	if err != nil {
		p.expected("an address")
	}
	p.word()
	return n
}

// integer is high * 2^64 + low. Sums are exact, so that an address above 2^63
// is not taken for a negative number, nor an overflow for a small one.
type integer struct {
	high int64
	low  uint64
}

func signed(n int64) integer { return integer{n >> 63, uint64(n)} }

func (x integer) isSigned() bool { return x == signed(int64(x.low)) }

func (x integer) plus(y integer) integer {
	low, carry := bits.Add64(x.low, y.low, 0)
	return integer{x.high + y.high + int64(carry), low}
}

func (x integer) negated() integer { return integer{^x.high, ^x.low}.plus(integer{low: 1}) }

// expression reads a sum of numbers, constants and % operators.
func (p *parser) expression() int64 {
	at := p.here()
	x := p.sum(false)
	if !x.isSigned() {
		p.failAt(at, "%#x does not fit in a signed 64-bit number: for the same bits write %d", x.low, int64(x.low))
	}
	return int64(x.low)
}

// addressSum reads a sum in which labels may stand, and returns its 64 bits.
func (p *parser) addressSum() int64 { return int64(p.sum(true).low) }

// sum reads terms joined by + and -, whose total fits in 64 bits, signed or
// not. If addresses is set, a label may be one.
func (p *parser) sum(addresses bool) integer {
	at := p.here()
	total := p.term(addresses)
	for p.sees("+") || p.sees("-") && !p.sees("->") {
		total = total.plus(p.term(addresses))
	}
	if total.high != 0 && !total.isSigned() {
		p.failAt(at, "this value does not fit in 64 bits")
	}
	return total
}

// term reads one value with its sign.
func (p *parser) term(addresses bool) (value integer) {
	at := p.here()
	p.skip("+")
	negative := p.sees("-") && !p.sees("->")
	if negative {
		p.skip("-")
	}
	switch n, err := parseNumber(p.peekWord()); {
	case err == errTooLarge:
		p.failAt(at, "%s does not fit in 64 bits", clip(p.peekWord()))
	case err == nil:
		p.word()
		value.low = n
	case !addresses && p.sees("%"):
		p.skip("%")
		value = signed(p.operator(at))
	default:
		value = p.symbol(addresses)
	}
	if negative {
		return value.negated()
	}
	return value
}

// symbol reads a name and returns its value.
func (p *parser) symbol(addresses bool) integer {
	word, at := p.expectWord("a number")
	if c, ok := p.constants[word]; ok {
		return c.value
	}
	name, _, _ := strings.Cut(word, ".")
	_, isRegister := isa.ParseReg(name)
	switch l := p.findLabel(word, at); {
	case p.failed():
	case l != nil && !p.laidOut:
		p.failAt(at, "the address of %s cannot be used in a header or a constant", clip(word))
	case l != nil && !addresses:
		p.failAt(at, "%s is a label, not a number: %%hi and %%lo give the parts of its address", clip(word))
	case l != nil:
		return integer{low: l.addr}
	case isRegister:
		p.failAt(at, "expected a number, but %s is a register", clip(word))
	case isDigit(word[0]) && strings.Contains(word, "."):
		p.failAt(at, "%s is not a whole number: there are no float literals, so pass a float's bits in a register", clip(word))
	case isDigit(word[0]) && !isNumericReference(word):
		p.failAt(at, "%s is not a number: write decimal digits, 0x or 0b", clip(word))
	default:
		p.undefined("name", word, at)
	}
	return integer{}
}

// operator reads what follows a percent sign.
func (p *parser) operator(at int) (value int64) {
	word, _ := p.word()
	p.expect("(")
	switch strings.ToLower(word) {
	case "hi":
		value = p.addressSum() >> 12
	case "lo":
		value = p.addressSum() & 0xFFF
	case "tpcrel_lo":
		p.place() // %tpcrel_hi has given the whole address
	case "tpcrel_hi":
		p.failAt(at, "%%tpcrel_hi may only be the whole operand of addtpc")
	default:
		p.failAt(at, "unknown operator %%%s%s", clip(word), hint("%"+word, []string{"%hi", "%lo", "%tpcrel_hi", "%tpcrel_lo"}))
	}
	p.expect(")")
	return value
}

// place reads the operand of a %tpcrel operator: a label, or a constant that
// is an address.
func (p *parser) place() (name string, addr uint64) {
	if c, ok := p.constants[p.peekWord()]; ok {
		name, _ = p.word()
		return name, c.value.low
	}
	word, at := p.expectWord("a label")
	l := p.findLabel(word, at)
	if l == nil {
		p.undefined("label", word, at)
		return "", 0
	}
	return l.name, l.addr
}

// immediate reads a number that must suit arg. what names it in a message.
func (p *parser) immediate(arg isa.Arg, what string) int64 {
	at := p.here()
	n := p.expression()
	if arg.Shiftable && p.sees("<<") {
		p.skip("<<")
		p.checkRange(n, arg, what, at)
		return n << p.shiftCount(0, maxImmediateShift, what)
	}
	p.checkRange(n, arg, what, at)
	return n
}

const maxImmediateShift = 31

func (p *parser) checkRange(n int64, arg isa.Arg, what string, at int) {
	encoded := n
	for shift := 0; arg.Shiftable && shift < maxImmediateShift && encoded%2 == 0; shift++ {
		encoded /= 2
	}
	switch {
	case arg.Shiftable && (encoded < arg.Min || encoded > arg.Max):
		p.failAt(at, "%d is out of range: %s takes %d..%d, shifted left by up to %d", n, what, arg.Min, arg.Max, maxImmediateShift)
	case encoded < arg.Min || encoded > arg.Max:
		p.failAt(at, "%d is out of range: %s takes %d..%d", n, what, arg.Min, arg.Max)
	case n%arg.Step != 0:
		p.failAt(at, "%s takes a number of bytes that is a multiple of %d, not %d", what, arg.Step, n)
	}
}

// shiftCount reads the number after "<<".
func (p *parser) shiftCount(lo, hi uint8, what string) uint8 {
	at := p.here()
	n := p.expression()
	switch {
	case n >= int64(lo) && n <= int64(hi):
		return uint8(n)
	case hi == 0:
		p.failAt(at, "%s takes no shift", what)
	case lo == hi:
		p.failAt(at, "%s is shifted by exactly %d, not %d", what, lo, n)
	default:
		p.failAt(at, "%d is out of range: %s takes a shift of %d..%d", n, what, lo, hi)
	}
	return 0
}
