package isa

import (
	"slices"
	"strings"
)

// scalarFloatOps returns the instructions that only an FP block may hold. Each
// computes as its 64-bit twin does, with its types in the mnemonic.
func scalarFloatOps() []Op {
	var ops []Op
	for _, op := range floatOps() {
		if op.Conversion != nil || op.Operation == "fexp" {
			continue
		}
		op.Name = strings.TrimPrefix(op.Name, "v.")
		op.Dest, op.Rounds, op.Saturates, op.packs = ScalarDest, false, false, false
		op.Suffixes = ScalarFloatTypes
		op.Args = slices.Clone(op.Args)
		for i := range op.Args {
			op.Args[i].Types = wholeTypes
		}
		ops = append(ops, op)
	}
	const toInteger = ", clamping to its range."
	ops = append(ops,
		scalarConversion("fcvt", "fcvt", ScalarFloatTypes, RNone, "Converts a float to another float format, rounding once."),
		scalarConversion("scvtf", "icvtf", signedTypes, RNone, "Converts a signed integer to a float, rounding once."),
		scalarConversion("ucvtf", "icvtf", unsignedTypes, RNone, "Converts an unsigned integer to a float, rounding once."),
		scalarConversion("fcvta", "fcvti", ScalarFloatTypes, RNA, "Converts a float to the nearest integer, ties away from zero"+toInteger),
		scalarConversion("fcvtm", "fcvti", ScalarFloatTypes, RDN, "Converts a float to an integer, rounding down"+toInteger),
		scalarConversion("fcvtn", "fcvti", ScalarFloatTypes, RNE, "Converts a float to the nearest integer, ties to even"+toInteger),
		scalarConversion("fcvtp", "fcvti", ScalarFloatTypes, RUP, "Converts a float to an integer, rounding up"+toInteger),
		scalarConversion("fcvtz", "fcvti", ScalarFloatTypes, RTZ, "Converts a float to an integer, rounding toward zero"+toInteger),
		row("max", operation{"scalar max", maxs}, "The larger of the signed a and b.", scalarA, scalarB),
		row("min", operation{"scalar min", mins}, "The smaller of the signed a and b.", scalarA, scalarB),
		row("maxu", operation{"scalar maxu", maxu}, "The larger of the unsigned a and b.", scalarA, scalarB),
		row("minu", operation{"scalar minu", minu}, "The smaller of the unsigned a and b.", scalarA, scalarB))
	for i := range ops {
		ops[i].Blocks = KindsOf(FP)
	}
	return section("Floats, for FP blocks", ops...)
}

// scalarConversion returns a conversion that does what its 64-bit twin does
// under a rounding mode, from one of some types.
func scalarConversion(name, twin string, from TypeSet, mode Rounding, doc string) Op {
	op := row(name, operation{twin, convert}, doc, scalarA).checked(ConvertedTypes)
	op.Conversion = &Conversion{FromFloat: twin != "icvtf", ToFloat: twin != "fcvti"}
	op.Suffixes, op.fixedRounding = from, mode
	return op
}
