package asm

import (
	"math"
	"strings"

	"example.com/lxsh/machine/isa"
)

// This file reads the operands that headers and descriptors share.

// maxDependency is how far back a D#k may look.
const maxDependency = 8

// depth reads the k of Q#k, which runs from 1 to limit.
func depth(digits string, limit uint64) (int, bool) {
	n, err := parseNumber(digits)
	return int(n), allDigits(digits) && err == nil && n >= 1 && n <= limit
}

func (p *parser) tileRef() isa.TileRef {
	word, at := p.expectWord("a tile, such as T#1")
	name, suffix, dotted := strings.Cut(word, ".")
	letter, digits, hasDepth := strings.Cut(name, "#")
	queue, isQueue := isa.ParseTileQueue(letter)
	k, inQueue := depth(digits, isa.TileQueueDepth)
	_, isGGPR := isa.ParseGGPR(word)
	switch {
	case strings.EqualFold(letter, "acc"):
		p.failAt(at, "ACC, the accumulator, is a source only in a one-line ACCCVT or .ACC multiply")
	case isQueue && !hasDepth && p.sees("<"):
		p.failAt(at, "%s<...> is an output, and needs -> before it", word)
	case isGGPR:
		p.failAt(at, "%s is a GGPR, not a tile: GGPRs stand in brackets, as in [%s]", word, word)
	case !isQueue || !hasDepth || queue == isa.QueueS:
		p.failAt(at, "expected a tile of T, U, M or N, such as T#1, found %q", clip(word))
	case !inQueue:
		p.failAt(at, "there is no tile %s: the queue holds %v#1 to %v#%d", clip(name), queue, queue, isa.TileQueueDepth)
	case dotted && !strings.EqualFold(suffix, "reuse"):
		p.failAt(at+len(name), "a tile takes only the suffix .reuse, not .%s", clip(suffix))
	}
	return isa.TileRef{Queue: queue, Depth: k, Reuse: dotted}
}

func (p *parser) tileOut() isa.TileOut {
	word, at := p.expectWord("an output, such as T<1KB>")
	queue, isQueue := isa.ParseTileQueue(word)
	if !isQueue {
		p.failAt(at, "expected an output of T, U, M, N or S with its size, such as T<1KB>, found %q", clip(word))
	}
	return isa.TileOut{Queue: queue, Size: p.outputSize(queue.String(), at)}
}

// outputSize reads the "<size>" after the name of an output, which stands at an offset.
func (p *parser) outputSize(name string, at int) isa.Value {
	if !p.sees("<") {
		p.failAt(at, "an output needs its size, as in %s<1KB>", name)
	}
	p.skip("<")
	size := p.size()
	p.expect(">")
	return size
}

// size reads 256B, 8KB, 16K, a plain number of bytes, a constant or a GGPR.
func (p *parser) size() isa.Value {
	word, at := p.expectWord("a size")
	if r, ok := isa.ParseGGPR(word); ok {
		return isa.Value{Reg: r}
	}
	if c, ok := p.constants[word]; ok && c.value.high == 0 && c.value.isSigned() {
		return isa.Value{Imm: int64(c.value.low)}
	}
	digits, unit := strings.ToLower(word), uint64(1)
	if strings.HasSuffix(digits, "kb") || !strings.HasPrefix(digits, "0x") {
		digits = strings.TrimSuffix(digits, "b") // in 0x10B it is a digit
	}
	if kilobytes, ok := strings.CutSuffix(digits, "k"); ok {
		digits, unit = kilobytes, 1024
	}
	n, err := parseNumber(digits)
	if err == errNotNumber {
		p.failAt(at, "%s is not a size: write one like 256B, 8KB or 16K, or a GGPR", clip(word))
	} else if err != nil || n > math.MaxInt64/unit {
		p.failAt(at, "%s does not fit in a signed 64-bit number", clip(word))
	}
	return isa.Value{Imm: int64(n * unit)}
}

func (p *parser) ggpr() isa.GGPR {
	word, at := p.expectWord("a GGPR")
	r, ok := isa.ParseGGPR(word)
	if !ok {
		p.failAt(at, "%s is not a GGPR%s", clip(word), hint(word, isa.GGPRNames()))
	}
	return r
}

func (p *parser) seesGGPR() bool {
	_, ok := isa.ParseGGPR(p.peekWord())
	return ok
}

// ggprList reads GGPRs in brackets.
func (p *parser) ggprList() (list []isa.GGPR) {
	p.expect("[")
	p.list("]", func() { list = append(list, p.ggpr()) })
	return list
}

// withoutZero drops the register zero, which marks an unused field.
func withoutZero(list []isa.GGPR) (kept []isa.GGPR) {
	for _, r := range list {
		if r != 0 {
			kept = append(kept, r)
		}
	}
	return kept
}

// boundName reads lb0, lb1 or lb2, if one comes next.
func (p *parser) boundName() (n int, ok bool) {
	r, _ := isa.ParseReg(p.peekWord())
	if r.File != isa.LB {
		return 0, false
	}
	p.word()
	return int(r.Index), true
}

// boundValue reads a constant, a GGPR, or a GGPR plus a constant.
func (p *parser) boundValue() (v isa.Value) {
	if !p.seesGGPR() {
		return isa.Value{Imm: p.expression()}
	}
	v.Reg = p.ggpr()
	if at := p.here(); p.sees("+") || p.sees("-") {
		v.Imm = p.expression()
		if v.Imm < 0 {
			p.failAt(at, "a bound can only add to its GGPR: the constant is unsigned")
		}
	}
	return v
}

// dependency reads a D#k, if one comes next, and returns k or else 0.
func (p *parser) dependency() int {
	digits, ok := strings.CutPrefix(strings.ToUpper(p.peekWord()), "D#")
	if !ok {
		return 0
	}
	word, at := p.word()
	k, ok := depth(digits, maxDependency)
	if !ok {
		p.failAt(at, "there is no dependency %s: they run from D#1 to D#%d", clip(word), maxDependency)
		return 1
	}
	return k
}
