package asm

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// register reads a register's name, and returns its suffixes in lower case,
// each with its dot.
func (p *parser) register(what string) (r isa.Reg, suffixes string, at int) {
	if p.sees("-") && !p.sees("->") {
		p.numberForRegister = true
	}
	word, at := p.expectWord(what)
	name, _, _ := strings.Cut(word, ".")
	r, ok := isa.ParseReg(name)
	if !ok && word != "" {
		p.unknownRegister(word, name, at)
	}
	return r, strings.ToLower(word[len(name):]), at
}

func (p *parser) unknownRegister(word, name string, at int) {
	queue, _, hasDepth := strings.Cut(name, "#")
	_, isConstant := p.constants[word]
	switch r, _ := isa.ParseReg(queue); {
	case hasDepth && r.File.Queue():
		p.failAt(at, "there is no register %s: the queue holds %v#1 to %v#%d", clip(name), r, r, isa.QueueDepth)
	case isDigit(word[0]) || isConstant:
		p.numberForRegister = true
		p.failAt(at, "expected a register, but %s is a number", clip(word))
	case name == "":
		p.failAt(at, "expected a register, found %q", clip(word))
	default:
		p.failAt(at, "unknown register %s%s", clip(name), hint(name, append(names(isa.Regs()), "vt", "vu", "vm", "vn")))
	}
}

// nextSuffix splits ".a.b" into "a" and ".b".
func nextSuffix(suffixes string) (first, rest string) {
	first, _, _ = strings.Cut(strings.TrimPrefix(suffixes, "."), ".")
	return first, suffixes[min(len(first)+1, len(suffixes)):]
}

// operand reads name[.reuse][.type][.modifier][<<n] as arg allows it, and says
// whether the type was written.
func (p *parser) operand(arg isa.Arg, untyped isa.Type) (o isa.Operand, typed bool) {
	reg, suffixes, at := p.register("a register")
	if reg.File.Queue() && reg.Index == 0 {
		p.failAt(at, "a source needs its place in the queue, as in %v#1", reg)
	}
	o = isa.Operand{Reg: reg, Type: untyped, Shift: arg.MinShift}
	if s, rest := nextSuffix(suffixes); s == "reuse" {
		o.Reuse, suffixes = reg.File.Vector(), rest // nothing else is ever released
	}
	s, rest := nextSuffix(suffixes)
	if t, ok := isa.ParseType(s); ok {
		if !arg.Types.Has(t.Unpacked()) {
			p.failAt(p.pos-len(suffixes), "the type .%v does not suit this operand, which takes %s", t, strings.Join(names(arg.Types.List()), " "))
		}
		o.Type, typed, suffixes = t, true, rest
	}
	if s, rest := nextSuffix(suffixes); s != "" && s == arg.Modifier.String() {
		o.Modifier, suffixes = arg.Modifier, rest
	}
	if suffixes != "" && !p.failed() {
		p.badSuffix(arg, suffixes)
	}
	if p.sees("<<") {
		p.skip("<<")
		o.Shift = p.shiftCount(arg.MinShift, arg.MaxShift, "this operand")
	}
	return o, typed
}

// badSuffix fails for the suffixes that are left over at the end of a source.
func (p *parser) badSuffix(arg isa.Arg, suffixes string) {
	at := p.pos - len(suffixes)
	s, _ := nextSuffix(suffixes)
	_, isType := isa.ParseType(s)
	types := names(arg.Types.List())
	switch {
	case (s == isa.Neg.String() || s == isa.Not.String()) && s != arg.Modifier.String():
		p.failAt(at, "this operand takes no .%s", s)
	case isType || s == "reuse" || s != "" && s == arg.Modifier.String():
		p.failAt(at, ".%s is out of place: a source is name[.reuse][.type][.neg|.not]", s)
	case packsWideType(s):
		p.failAt(at, ".%s does not exist: only types of 8 and 16 bits can be packed", s)
	case widthOf(s) > 0:
		p.failAt(at, ".%s is a destination's width: a source takes a type, one of %s", s, strings.Join(types, " "))
	default:
		p.failAt(at, "unknown type .%s%s; this operand takes %s", clip(s), hint(s, slices.Concat(types, []string{"reuse"})), strings.Join(types, " "))
	}
}

// packsWideType recognises a suffix such as fsx2.
func packsWideType(suffix string) bool {
	stem, count, _ := strings.Cut(suffix, "x")
	_, isType := isa.ParseType(stem)
	return isType && (count == "2" || count == "4")
}

// widthOf returns the bytes that a destination's suffix stands for, or 0.
func widthOf(suffix string) int {
	if t, ok := isa.ParseType("u" + suffix); ok && t.Count() == 1 {
		return t.Size()
	}
	return 0
}

// destination reads ->name[.width]. A width that is left out is 0.
func (p *parser) destination() (d isa.Dest, at int) {
	if !p.sees("->") {
		p.expected(`a destination, such as "->t"`)
	}
	p.skip("->")
	reg, suffix, at := p.register("a destination register")
	switch f := reg.File; {
	case f.Queue() && reg.Index > 0:
		p.failAt(at, "a destination pushes on its queue and has no depth: write ->%v", isa.Reg{File: f})
	case f == isa.LB || f == isa.LC || f == isa.RI || f.Tile():
		p.failAt(at, "%v cannot be written: a destination is a queue, p or a GGPR", reg)
	}
	d.Reg = reg
	if suffix != "" {
		d.Size = widthOf(suffix[1:])
		if d.Size == 0 {
			p.failAt(p.pos-len(suffix), "a destination takes a width, one of .b .h .w .d, not %s", clip(suffix))
		}
	}
	return d, at
}
