package isa

import (
	"slices"

	"example.com/lxsh/machine/floats"
)

func floatOps() []Op {
	type format = *floats.Format
	l, r, a := source("L", FloatTypes), source("R", FloatTypes), source("A", FloatTypes)
	return slices.Concat(
		section("Float arithmetic",
			floatRow("v.fadd", fadd, "L + R.", l, r).rounding().packing(),
			floatRow("v.fsub", binary("fsub", format.Sub), "L - R.", l, r).rounding().packing(),
			floatRow("v.fmul", binary("fmul", format.Mul), "L * R.", l, r).rounding().packing(),
			floatRow("v.fdiv", binary("fdiv", format.Div), "L / R.", l, r).rounding().packing(),
			floatRow("v.fmadd", ternary("fmadd", format.MulAdd), "L * R + A, rounded once.", l, r, a).rounding().packing(),
			floatRow("v.fmsub", ternary("fmsub", format.MulSub), "L * R - A, rounded once.", l, r, a).rounding().packing(),
			floatRow("v.fnmadd", ternary("fnmadd", format.NegMulAdd), "-(L * R + A); the sign flips after rounding.", l, r, a).rounding().packing(),
			floatRow("v.fnmsub", ternary("fnmsub", format.NegMulSub), "-(L * R - A); the sign flips after rounding.", l, r, a).rounding().packing(),
			floatRow("v.fabs", unary("fabs", format.Abs), "L with its sign bit cleared.", l).rounding().packing(),
			floatRow("v.fsqrt", unary("fsqrt", format.Sqrt), "The square root of L.", l).rounding().packing(),
			floatRow("v.frecip", unary("frecip", format.Recip), "1 / L, not an estimate.", l).rounding().packing(),
			floatRow("v.fexp", unary("fexp", format.Exp), "e to the power of L, computed in fp64 and then rounded.", l).rounding().packing(),
			floatRow("v.fclass", operation{"fclass", fclass}, "One bit for the class of L, from bit 0: sNaN, qNaN, -inf, -normal, -subnormal, -0, +inf, +normal, +subnormal, +0.", l),
			floatRow("v.fmax", fmax, "The larger of L and R; -0 is below +0, and one NaN gives the other source.", l, r).packing(),
			floatRow("v.fmin", fmin, "The smaller of L and R; -0 is below +0, and one NaN gives the other source.", l, r).packing()),
		section("Float compares", floatCompares(l, r)...),
		section("Conversions",
			conversion("fcvt", true, true, "Converts floats to another float format, rounding once."),
			conversion("fcvti", true, false, "Converts floats to integers, toward zero unless rm says otherwise, clamping to their range."),
			conversion("icvt", false, false, "Converts integers to another width, truncating or, with sat, clamping."),
			conversion("icvtf", false, true, "Converts integers to floats, rounding once.")),
	)
}

func floatRow(name string, o operation, doc string, args ...Arg) Op {
	return row(name, o, doc, args...).checked(OneFloatType)
}

func floatCompares(l, r Arg) []Op {
	var quiet, signalling []Op
	for _, c := range []struct {
		name, text string
		holds      []floats.Order
	}{
		{"feq", "L == R", []floats.Order{floats.Equal}},
		{"fne", "L != R", []floats.Order{floats.Less, floats.Greater}},
		{"flt", "L < R", []floats.Order{floats.Less}},
		{"fge", "L >= R", []floats.Order{floats.Equal, floats.Greater}},
	} {
		doc := "1 if " + c.text + ", else 0; always 0 if either is a NaN."
		quiet = append(quiet, floatRow("v."+c.name, floatCompare(c.name, c.holds, false), doc, l, r).as(Compare))
		signalling = append(signalling, floatRow("v."+c.name+"s", floatCompare(c.name, c.holds, true), doc+" Any NaN sets NV.", l, r).as(Compare))
	}
	return append(quiet, signalling...)
}

func conversion(name string, fromFloat, toFloat bool, doc string) Op {
	types := IntegerTypes
	if fromFloat {
		types = FloatTypes
	}
	op := row("v."+name, operation{name, convert}, doc+" Two sources fill one packed result, L its low half.",
		source("L", types), source("R", types).optional()).rounding().checked(ConvertedTypes)
	op.Conversion = &Conversion{fromFloat, toFloat}
	return op
}
