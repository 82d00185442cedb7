package isa

import "slices"

func crossLaneOps() []Op {
	reduction := func(name string, o operation, types TypeSet, identity func(Type) uint64, what string) Op {
		op := row("v.rd"+name, o, what+" of the active lanes. Into a GGPR it folds into the value already there.", source("L", types)).as(Reduce).checked(ReducedDest)
		op.Identity = identity
		return op
	}
	return slices.Concat(
		section("Reductions",
			reduction("add", add, IntegerTypes, noBits, "The 64-bit sum"),
			reduction("and", and, IntegerTypes, allBits, "The bitwise and"),
			reduction("or", or, IntegerTypes, noBits, "The bitwise or, zero-extended,"),
			reduction("xor", xor, IntegerTypes, noBits, "The bitwise xor, zero-extended,"),
			reduction("max", byType("max", maxu, maxs), IntegerTypes, smallest, "The largest"),
			reduction("min", byType("min", minu, mins), IntegerTypes, largest, "The smallest"),
			reduction("fadd", fadd, FloatTypes, noBits, "The float sum, lowest lane first,"),
			reduction("fmax", fmax, FloatTypes, smallest, "The largest float, NaNs left out,"),
			reduction("fmin", fmin, FloatTypes, largest, "The smallest float, NaNs left out,")),
		section("Shuffles", slices.Concat(
			shuffles("v.shfl.", source("K", IntegerTypes)),
			shuffles("v.shfli.", number("K", 0, 16383)))...),
	)
}

func shuffles(prefix string, k Arg) []Op {
	const segments = " in its segment of S lanes (0 means 64); K is taken modulo S."
	l, s := source("L", AllTypes), source("S", IntegerTypes)
	return []Op{
		row(prefix+"up", operation{"up", laneBelow}, "Each lane gets L from K lanes below, or keeps its own at the edge,"+segments, l, s, k).as(Shuffle),
		row(prefix+"down", operation{"down", laneAbove}, "Each lane gets L from K lanes above, or keeps its own at the edge,"+segments, l, s, k).as(Shuffle),
		row(prefix+"idx", operation{"idx", laneAt}, "Each lane gets L from position K"+segments, l, s, k).as(Shuffle),
		row(prefix+"bfly", operation{"bfly", laneAcross}, "Lane i gets L from lane i xor K, modulo 64.", l, k).as(Shuffle),
	}
}
