package isa

import (
	"slices"
	"strings"

	"example.com/lxsh/internal/plural"
)

var (
	scalarA = source("a", wholeTypes)
	scalarB = source("b", wholeTypes)
	scalarC = source("c", wholeTypes)
	narrowB = source("b", narrowTypes)
)

func scalarOps() []Op {
	a, b, c := scalarA, scalarB, scalarC
	negated, inverted := narrowB.modified(Neg).shifted(0, 31), narrowB.modified(Not).shifted(0, 31)
	arithmetic := []Op{
		row("add", add, "a + b.", a, negated),
		row("sub", sub, "a - b.", a, negated),
		row("and", and, "Bitwise a and b.", a, inverted),
		row("or", or, "Bitwise a or b.", a, inverted),
		row("xor", xor, "Bitwise a xor b.", a, inverted),
		row("addi", add, "a + imm.", a, unsignedImm(12)),
		row("subi", sub, "a - imm.", a, unsignedImm(12)),
		row("andi", and, "Bitwise a and the sign-extended imm.", a, signedImm(12)),
		row("ori", or, "Bitwise a or the sign-extended imm.", a, signedImm(12)),
		row("xori", xor, "Bitwise a xor the sign-extended imm.", a, signedImm(12)),
		row("mul", mul, "The low 64 bits of a * b.", a, b),
		row("madd", madd, "a * b + c.", a, b, c),
	}
	return slices.Concat(
		section("Scalar arithmetic", slices.Concat(arithmetic, wordResults(arithmetic), scalarShifts(), scalarDivisions(), []Op{
			row("mulu", mul, "The low 64 bits of a * b.", a, b),
			row("muluw", operation{"muluw", muluw}, "The low 32 bits of a * b, zero-extended.", a, b),
			row("csel", csel, "a if c is not 0, else b.", c, a, b.modified(Neg)),
			row("lui", operation{"lui", lui}, "The sign-extended 20-bit imm, shifted left by 12.", number("imm", -1<<19, 1<<20-1)),
			row("addtpc", operation{"addtpc", addtpc}, "This instruction's address plus imm shifted left by 12; with a label, or %tpcrel_hi(label), that label's address.", signedImm(20)),
		})...),
		section("Scalar compares", compares("cmp.", a, narrowB, narrowB.modified(Not))...),
		section("Scalar bit fields", bitFields("", a)...),
		section("Scalar loads and stores", append(loadsAndStores("", c, source("offset", narrowTypes), 12, 0), symbolAccesses(c)...)...),
	)
}

// wordResults returns the w twin of each row.
func wordResults(ops []Op) []Op {
	twins := slices.Clone(ops)
	for i := range twins {
		op := &twins[i]
		op.Doc = "As " + op.Name + ", with the low 32 bits of the result sign-extended."
		op.Name, op.Operation, op.Fn = op.Name+"w", op.Operation+"w", wordResult(op.Fn)
	}
	return twins
}

func scalarShifts() []Op {
	var ops []Op
	for _, s := range []struct {
		operation
		read Type
		how  string
	}{{sll, UW, "left"}, {srl, UW, "right, filling with zeros,"}, {sra, SW, "right, filling with its sign,"}} {
		word := operation{s.name + "w", wordShift(s.fn, s.read)}
		ops = append(ops,
			row(s.name, s.operation, "a shifted "+s.how+" by the low 6 bits of b.", scalarA, scalarB),
			row(s.name+"i", s.operation, "a shifted "+s.how+" by n.", scalarA, number("n", 0, 63)),
			row(s.name+"w", word, "The low 32 bits of a shifted "+s.how+" by the low 5 bits of b, then sign-extended.", scalarA, scalarB),
			row(s.name+"iw", word, "The low 32 bits of a shifted "+s.how+" by n, then sign-extended.", scalarA, number("n", 0, 31)))
	}
	return ops
}

func scalarDivisions() []Op {
	var ops []Op
	for _, d := range []struct {
		name string
		fn   Element
		read Type
		doc  string
	}{
		{"div", divs, SW, "Signed a / b, toward zero. All ones if b is 0."},
		{"divu", divu, UW, "Unsigned a / b. All ones if b is 0."},
		{"rem", rems, SW, "The signed remainder of a / b, with the sign of a. a if b is 0."},
		{"remu", remu, UW, "The unsigned remainder of a / b. a if b is 0."},
	} {
		ops = append(ops,
			row(d.name, operation{"scalar " + d.name, d.fn}, d.doc, scalarA, scalarB),
			row(d.name+"w", operation{d.name + "w", onWords(d.fn, d.read)}, "As "+d.name+" on the low 32 bits of each, then sign-extended.", scalarA, scalarB))
	}
	return ops
}

func controlOps() []Op {
	id := Arg{Kind: SSRArg, Name: "id", Max: 0xFFF, Step: 1}
	stop := func(name string) Op { return row(name, operation{}, "Ends the group.").as(Stop).to(NoDest).in(anyBody) }
	return slices.Concat(
		section("Branches", append(branches(),
			row("jr", operation{}, "Jumps to the address a + offset.", scalarA, Arg{Kind: ImmediateArg, Name: "offset", Min: -4096, Max: 4094, Step: 2}.optional()).as(JumpRegister).to(NoDest).in(vectorBlocks),
			setReturn("setret"),
			stop("bstop"), stop("l.bstop"), stop("c.bstop"))...),
		section("Block conditions", setConditions()...),
		section("System calls",
			row("acrc", operation{}, "With n = 1, makes the Linux system call whose number is in x1. Any other n raises.", number("n", 0, 15)).as(SystemCall).to(NoDest).in(KindsOf(SYS)),
			row("ebreak", operation{}, "Raises system-call, as a breakpoint or a failed assertion does.", number("n", 0, 15).optional()).as(Breakpoint).to(NoDest).in(scalarBlocks)),
		section("System registers",
			row("ssrget", operation{}, "Reads a system register.", id).as(SystemGet),
			row("ssrset", operation{}, "Writes a to a system register.", scalarA, id).as(SystemSet).to(NoDest),
			row("ssrswap", operation{}, "Writes a to a system register and gives its old value.", scalarA, id).as(SystemSet),
			row("lsrget", operation{}, "Block state: 0 gives the header's address, 1 the address after it, 2 the attribute bits.", number("n", 0, 2)).as(BlockState)),
	)
}

func branches() []Op {
	branch := func(name string, o operation, doc string, args ...Arg) Op {
		return row(name, o, doc, append(args, label)...).as(Branch).to(NoDest).in(vectorBlocks)
	}
	var ops []Op
	for _, c := range conditions[:6] {
		ops = append(ops, branch("b."+c.name, operation{"cmp." + c.name, c.fn}, "Branches if "+c.text("a", "b")+".", scalarA, scalarB))
	}
	return append(ops,
		branch("b.z", operation{"b.z", func(_ *Env, p, _, _ uint64) uint64 { return truth(p == 0) }}, "Branches if no lane is active."),
		branch("b.nz", operation{"b.nz", func(_ *Env, p, _, _ uint64) uint64 { return truth(p != 0) }}, "Branches if any lane is active."),
		branch("j", operation{"j", func(*Env, uint64, uint64, uint64) uint64 { return 1 }}, "Jumps to the label."))
}

func setConditions() []Op {
	ops := compares("setc.", scalarA, narrowB, narrowB.modified(Not))
	for i := range ops {
		op := &ops[i]
		op.Class, op.Dest = SetCondition, NoDest
		op.Doc = "Makes a COND block branch" + strings.TrimSuffix(op.Doc[1:], ", else 0.") + ". In a body it changes nothing."
		op.Args[1].Shiftable = op.Args[1].Kind == ImmediateArg
	}
	return append(ops, setTarget("setc.tgt"))
}

func setTarget(name string) Op {
	const doc = "Makes an IND, ICALL or RET block go on at the address a. In any other block it changes nothing."
	return row(name, operation{}, doc, scalarA).as(SetTarget).to(NoDest)
}

func setReturn(name string) Op {
	const doc = "The label's address, which a call writes to ra. A body may not write it there."
	return row(name, operation{"setret", symbolAddress}, doc, label)
}

// shortOps returns the 16- and 48-bit forms, which only a scalar block may hold.
func shortOps() []Op {
	a, b, c := scalarA, scalarB, scalarC
	short := func(name string, o operation, doc string, args ...Arg) Op { return row("c."+name, o, doc, args...) }
	intoT := func(name string, o operation, doc string, args ...Arg) Op {
		return short(name, o, doc, args...).to(TDest)
	}
	ops := []Op{
		short("movi", mov, "imm.", signedImm(5)),
		short("movr", mov, "a.", a),
		intoT("add", add, "a + b.", a, b),
		intoT("sub", sub, "a - b.", a, b),
		intoT("and", and, "Bitwise a and b.", a, b),
		intoT("or", or, "Bitwise a or b.", a, b),
		intoT("addi", add, "a + the signed imm.", a, signedImm(5)),
		intoT("slli", sll, "a shifted left by imm.", a, unsignedImm(5)),
		intoT("srli", srl, "a shifted right by imm, filling with zeros.", a, unsignedImm(5)),
		intoT("cmp.eqi", operation{"cmp.eq", conditions[0].fn}, "1 if a == imm, else 0.", a, signedImm(5)).as(Compare),
		intoT("cmp.nei", operation{"cmp.ne", conditions[1].fn}, "1 if a != imm, else 0.", a, signedImm(5)).as(Compare),
		short("setc.eq", operation{"cmp.eq", conditions[0].fn}, "Makes a COND block branch if a == b.", a, b).as(SetCondition).to(NoDest),
		short("setc.ne", operation{"cmp.ne", conditions[1].fn}, "Makes a COND block branch if a != b.", a, b).as(SetCondition).to(NoDest),
		setTarget("c.setc.tgt"),
		setReturn("c.setret"),
	}
	for _, size := range []int{4, 8} {
		offset := signedImm(5).scaled(size)
		ops = append(ops, load("c.l"+WidthName(size)+"i", size, "").at(offset).to(TDest), store("c.s"+WidthName(size)+"i", size, c).at(offset))
	}
	for _, size := range []int{1, 2, 4} {
		ops = append(ops,
			short("sext."+WidthName(size), extension(Unsigned(size)+SD), "The low "+plural.Count(size, "byte")+" of a, sign-extended.", a),
			short("zext."+WidthName(size), extension(Unsigned(size)), "The low "+plural.Count(size, "byte")+" of a, zero-extended.", a))
	}
	return section("Short and long forms, for scalar blocks", append(ops,
		row("hl.addi", add, "a + imm.", a, unsignedImm(24)),
		row("hl.subi", sub, "a - imm.", a, unsignedImm(24)),
		setReturn("hl.setret"),
		row("hl.bfi", operation{"hl.bfi", insertBytes}, "a with the N bytes from byte M upward, wrapping, replaced by the low bytes of b.", a, b, number("M", 0, 7), number("N", 1, 8)),
		row("hl.lis", mov, "The sign-extended imm.", signedImm(32)),
		row("hl.liu", mov, "The zero-extended imm.", unsignedImm(32)),
		row("hl.lui", operation{"hl.lui", func(_ *Env, imm, _, _ uint64) uint64 { return imm << 32 }}, "imm shifted left by 32.", number("imm", -1<<31, 1<<32-1)))...)
}
