package wordtable

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// headerEncodings returns the encodings of the lines of split headers, and of
// the blocks that are one word. Where two say the same, the compiler's choice
// comes first.
func headerEncodings() []*Encoding {
	return slices.Concat(scalarOpenings(), unitOpenings(), oneWordBlocks(), descriptorEncodings())
}

func opening(name string, form isa.Form, kind isa.BlockKind, fixed uint64, fields ...Field) *Encoding {
	return &Encoding{Name: name, Size: form.Bytes(), Fixed: fixed, Fields: fields, Opens: true, Kind: kind}
}

// scalarOpenings returns the BSTART of each kind of scalar block, for each
// flow and length. A word holds the kind's code and the flow's, which is one
// more than the Flow.
func scalarOpenings() []*Encoding {
	var all []*Encoding
	add := func(prefix, unit string, form isa.Form, kind isa.BlockKind, flow isa.Flow, fixed uint64, target Field) {
		e := opening(prefix+"BSTART."+unit+" "+flow.String(), form, kind, fixed)
		if flow.HasTarget() {
			e.Fields = []Field{target}
		}
		e.Flow = flow
		all = append(all, e)
	}
	// The two most common branches have opcodes of their own, with more reach.
	for i, flow := range []isa.Flow{isa.Direct, isa.Cond} {
		add("C.", "STD", isa.Compressed, isa.STD, flow, uint64(i+1)<<1, branchIn(15, 4))
		add("", "STD", isa.Plain, isa.STD, flow, uint64(i+1)<<4|1, branchIn(31, 7))
	}
	for kindCode, kind := range []isa.BlockKind{isa.STD, isa.SYS, isa.FP} {
		unit, lastFlow := kind.String(), isa.Ret
		if kind == isa.SYS {
			unit, lastFlow = "AUX", isa.Fall
		}
		for flow := isa.Fall; flow <= lastFlow; flow++ {
			word := uint64(flow+1)<<12 | uint64(kindCode)<<7 | 1
			add("", unit, isa.Plain, kind, flow, word, branchIn(31, 15))
			if !flow.HasTarget() {
				add("C.", unit, isa.Compressed, kind, flow, word>>1, Field{})
			}
			if !flow.Indirect() {
				add("HL.", unit, isa.HalfLong, kind, flow, halfLong(word), branchIn(47, 31, 15, 4))
				add("L.", unit, isa.Long, kind, flow, longWord(word), branchIn(63, 47, 31, 7))
			}
		}
	}
	return all
}

// unitOpenings returns the BSTART of the blocks that work on tiles. Bits 19:15
// choose the unit that runs the block, and the bits above them its operation.
func unitOpenings() []*Encoding {
	unitWord := func(unit, operation int) uint64 { return uint64(operation)<<20 | uint64(unit)<<15 | 0x1181 }
	var all []*Encoding
	for i, kind := range []isa.BlockKind{isa.MPAR, isa.MSEQ, isa.VPAR, isa.VSEQ} {
		name, unit := "BSTART."+kind.String(), []int{0, 1, 4, 5}[i]
		all = append(all,
			opening(name, isa.Plain, kind, unitWord(unit, 0), fieldIn(QueueSetField, "queues", 26, 25)),
			opening("C."+name, isa.Compressed, kind, uint64(i)<<14|0x08c0))
	}
	add := func(unit, firstOperation int, kinds ...isa.BlockKind) {
		for i, kind := range kinds {
			name := "BSTART." + kind.Info().Unit + " " + kind.String()
			all = append(all, opening(name, isa.Plain, kind, unitWord(unit, firstOperation+i), fieldIn(ElementField, "type", 31, 27)))
		}
	}
	const tma, tepl, cube = 2, 3, 6
	add(tma, 0, isa.TLOAD, isa.TSTORE, isa.TMOV)
	add(tma, 4, isa.MGATHER, isa.MSCATTER)
	add(tepl, 27, isa.TCVT)
	add(cube, 0, isa.TMATMUL, isa.TMATMULBias, isa.TMATMULAcc)
	add(cube, 4, isa.TMATMULMX, isa.TMATMULMXBias, isa.TMATMULMXAcc)
	add(cube, 8, isa.ACCCVT)
	add(cube, 16, isa.TGEMV, isa.TGEMVBias, isa.TGEMVAcc)
	add(cube, 20, isa.TGEMVMX, isa.TGEMVMXBias, isa.TGEMVMXAcc)
	return all
}

// ggprFields returns the GGPRs of a line, in the places of a 32-bit
// instruction's left, right and third source and its destination.
func ggprFields(names ...string) []Field {
	var fields []Field
	for i, name := range names {
		low := []int{15, 20, 27, 7}[i]
		fields = append(fields, fieldIn(GGPRField, name, low+4, low).of(i))
	}
	return fields
}

func flagIn(name string, bit int) Field { return fieldIn(FlagField, name, bit, bit) }

func oneWordBlocks() []*Encoding {
	var all []*Encoding
	frame := append(ggprFields("first", "last"), fieldIn(ConstantField, "size", 31, 25, 11, 7).storing(false, 8, 0))
	for i, kind := range []isa.BlockKind{isa.FENTRY, isa.FEXIT, isa.FRETRA, isa.FRETSTK} {
		all = append(all, opening(kind.String(), isa.Plain, kind, 0x41+uint64(i)*nextChoice, frame...))
	}
	return append(all,
		opening("MCOPY", isa.Plain, isa.MCOPY, 0x0031, ggprFields("to", "from", "count")...),
		opening("MSET", isa.Plain, isa.MSET, 0x1031, ggprFields("to", "value", "count")...),
		opening("B.HINT TRACE", isa.Plain, isa.HINT, 0x1033, flagIn("end", 15)))
}

func descriptorEncodings() []*Encoding {
	descriptor := func(name string, fixed uint64, fields ...Field) *Encoding {
		return &Encoding{Name: name, Size: isa.FormOf(name).Bytes(), Fixed: fixed, Fields: fields}
	}
	return []*Encoding{
		descriptor("B.TEXT", 0x03, branchIn(31, 7)),
		descriptor("B.IOR", 0x13, ggprFields("in0", "in1", "in2", "out")...),
		descriptor("B.IOT", 0x4013,
			fieldIn(TileCountField, "absent", 13, 12),
			fieldIn(TileInputField, "in0", 25, 20, 10, 10),
			fieldIn(TileInputField, "in1", 31, 26, 11, 11).of(1),
			flagIn("last", 19),
			fieldIn(TileOutputField, "out", 9, 7),
			fieldIn(TileSizeField, "size", 18, 15)),
		descriptor("B.DIM", 0x43, fieldIn(GGPRField, "reg", 19, 15), fieldIn(ConstantField, "imm", 31, 20, 11, 7), fieldIn(BoundField, "lb", 13, 12)),
		descriptor("C.B.DIM", 0xc03c, fieldIn(GGPRField, "reg", 10, 6), fieldIn(BoundField, "lb", 12, 11)),
		descriptor("C.B.DIMI", 0x3c, fieldIn(ConstantField, "imm", 13, 6), fieldIn(BoundField, "lb", 15, 14)),
		descriptor("B.CATR", 0x23, flagIn("atomic", 17), flagIn("aq", 16), flagIn("rl", 15), flagIn("far", 18), flagIn("dr", 26)),
		descriptor("B.DATR", 0x1023,
			fieldIn(LayoutField, "layout", 11, 7),
			fieldIn(CanonField, "canon", 25, 25),
			fieldIn(ElementField, "type", 24, 20),
			fieldIn(PadField, "pad", 28, 27),
			fieldIn(RoundingField, "rm", 17, 15),
			fieldIn(SatField, "sat", 26, 26)),
		descriptor("B.IOD", 0x1013, fieldIn(DependencyField, "k", 19, 15), flagIn("->d", 7)),
		descriptor("B.HINT", 0x33, fieldIn(LikelihoodField, "likely", 16, 15), fieldIn(HeatField, "temp", 18, 17), fieldIn(ConstantField, "prefetch", 31, 20)),
	}
}
