package isa

import "slices"

func integerOps() []Op {
	l, r := source("L", IntegerTypes), source("R", IntegerTypes)
	negated, inverted := r.modified(Neg).shifted(0, 31), r.modified(Not).shifted(0, 31)
	count := number("n", 0, 63)
	left, right := source("L", AllTypes), source("R", AllTypes).modified(Neg)
	return slices.Concat(
		section("Add, subtract, logic",
			row("v.add", add, "L + R. With sat, clamped to the destination's range, signed if L is.", l, negated).saturating().packing(),
			row("v.sub", sub, "L - R. With sat, clamped to the destination's range, signed if L is.", l, negated).saturating().packing(),
			row("v.and", and, "Bitwise L and R.", l, inverted),
			row("v.or", or, "Bitwise L or R.", l, inverted),
			row("v.xor", xor, "Bitwise L xor R.", l, inverted),
			row("v.addi", add, "L + imm. With imm 0, the masked copy.", l, unsignedImm(12)),
			row("v.subi", sub, "L - imm.", l, unsignedImm(12)),
			row("v.andi", and, "Bitwise L and the sign-extended imm.", l, signedImm(12)),
			row("v.ori", or, "Bitwise L or the sign-extended imm.", l, signedImm(12)),
			row("v.xori", xor, "Bitwise L xor the sign-extended imm.", l, signedImm(12))),
		section("Shifts",
			row("v.sll", sll, "L shifted left by the low 6 bits of R.", l, r),
			row("v.srl", srl, "L, zero-extended from its own width, shifted right by the low 6 bits of R.", l, r),
			row("v.sra", sra, "L, sign-extended from its own width, shifted right by the low 6 bits of R.", l, r),
			row("v.slli", sll, "L shifted left by n.", l, count),
			row("v.srli", srl, "L, zero-extended from its own width, shifted right by n.", l, count),
			row("v.srai", sra, "L, sign-extended from its own width, shifted right by n.", l, count)),
		section("Multiply, divide, minimum, maximum",
			row("v.mul", mul, "The low 64 bits of L * R.", l, r).packing(),
			row("v.madd", madd, "L * R + A.", l, r, source("A", IntegerTypes)).packing(),
			row("v.div", byType("div", divu, divs), "L / R toward zero, signed if either source is. All ones if R is 0.", l, r),
			row("v.rem", byType("rem", remu, rems), "The remainder of L / R, with the sign of L. L if R is 0.", l, r),
			row("v.max", byType("max", maxu, maxs), "The larger of L and R, signed if either is.", l, r).packing(),
			row("v.min", byType("min", minu, mins), "The smaller of L and R, signed if either is.", l, r).packing()),
		section("Integer compares", compares("v.cmp.", l, r, r)...),
		section("Select and move",
			row("v.csel", csel, "L where C is not 0, else R.", source("C", IntegerTypes), left, right),
			row("v.psel", csel, "L in each lane whose bit of the scalar M is 1, else R. Ignores the mask.", source("M", IntegerTypes), left, right).as(MaskSelect).checked(ScalarMask),
			row("v.mov", mov, "L, in every lane. Ignores the mask.", left).as(Move)),
		section("Bit fields", bitFields("v.", l)...),
	)
}

// compares returns the 16 integer compares. The two that test bits take
// logical as their right source.
func compares(prefix string, l, r, logical Arg) []Op {
	var byRegister, byImmediate []Op
	for _, c := range conditions {
		right, imm := r, signedImm(12)
		switch c.name {
		case "and", "or":
			right = logical
		case "ltu", "geu":
			imm = unsignedImm(12)
		}
		o := operation{"cmp." + c.name, c.fn}
		byRegister = append(byRegister, row(prefix+c.name, o, "1 if "+c.text(l.Name, r.Name)+", else 0.", l, right).as(Compare))
		byImmediate = append(byImmediate, row(prefix+c.name+"i", o, "1 if "+c.text(l.Name, "imm")+", else 0.", l, imm).as(Compare))
	}
	return append(byRegister, byImmediate...)
}

func bitFields(prefix string, l Arg) []Op {
	const field = "the N-bit field that starts at bit M and wraps at the source's width."
	on := func(name string, fn Element, doc string) Op {
		return row(prefix+name, operation{name, fn}, doc, l, fieldAt, fieldLen).checked(FieldInSource)
	}
	return []Op{
		on("bxs", bxs, "Extracts and sign-extends "+field),
		on("bxu", bxu, "Extracts and zero-extends "+field),
		on("bic", bic, "Clears "+field),
		on("bis", bis, "Sets "+field),
		on("ctz", ctz, "Counts the zeros below the lowest 1 in "+field),
		on("clz", clz, "Counts the zeros above the highest 1 in "+field),
		on("bcnt", bcnt, "Counts the ones in "+field),
		row(prefix+"rev", operation{"rev", rev}, "Reverses the order of the N-bit units inside each M-bit piece.", l, number("M", 0, 64), fieldLen).checked(ReversedUnits),
	}
}
