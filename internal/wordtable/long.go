package wordtable

// A 64-bit word is a 32-bit word above a prefix of 32 bits. In a v. or l.
// instruction the upper word is laid out like its scalar relative, and the
// prefix gives each register five more bits, in the same place:
//
//	         31  27  26 25  24  20  19  15  14   12  11  7  6    0
//	upper    third    mod   right    left   choice   dest   opcode   bits 63:32
//	prefix   third    ...   right    left   options  dest   0x7f     bits 31:0
const (
	nextLongChoice = nextChoice << 32
	// secondPage is a bit of the options that gives some opcodes a second meaning.
	secondPage = 1 << 12
	// bridgeBit makes a load or a store a bridge.
	bridgeBit = 1 << 13
)

// vectorWord returns the fixed bits of the v. instruction around an upper word.
func vectorWord(upper uint64) uint64 { return upper<<32 | 0x7f }

// longWord returns the fixed bits of a 64-bit word that is no v. instruction.
func longWord(upper uint64) uint64 { return upper<<32 | 0x0f }

var (
	longLeft  = fieldIn(LongSourceField, "", 51, 47, 19, 15)
	longRight = fieldIn(LongSourceField, "", 56, 52, 24, 20).of(1)
	longThird = fieldIn(LongSourceField, "", 63, 59, 31, 27).of(2)
	longDest  = fieldIn(LongDestField, "dst", 43, 39, 11, 7)

	longModifier = fieldIn(ModifierField, "", 58, 57).of(1)
	longRounding = fieldIn(RoundingField, "rm", 58, 57, 25, 25)
	longSat      = fieldIn(SatField, "sat", 12, 12)
	longPacking  = fieldIn(PackingField, "vlen", 14, 13)
)

func (t wordTable) addLongForms() {
	t.addVectorIntegers()
	t.addVectorFloats()
	t.addCrossLane()
	t.addVectorMemory("", 0)
	t.addVectorMemory(".brg", bridgeBit)
	t.addAtomics()
	t.family("l.addli", longWord(0x15), 0, plainLeft.movedUp(32), numberIn(63, 52, 31, 12), plainDest.movedUp(32))
	t.family("l.bstop", longWord(0x01), 0)
}

// vectors adds a family of v. instructions whose choice rises by one.
func (t wordTable) vectors(names string, fixed uint64, fields ...Field) {
	t.family(each("v.", names, ""), fixed, nextLongChoice, fields...)
}

func (t wordTable) addVectorIntegers() {
	left, right, dest := longLeft, longRight, longDest
	number := plainNumber.movedUp(32)
	t.vectors(arithmeticNames, vectorWord(0x05), left, right, longModifier, plainShift.movedUp(32), dest, longSat, longPacking)
	t.vectors("addi subi andi ori xori", vectorWord(0x15), left, number, dest)
	t.vectors("srli srai slli", vectorWord(0x5015), left, numberIn(57, 52), dest)
	t.vectors(each("cmp.", conditionNames, ""), vectorWord(0x45), left, right, dest)
	t.vectors(each("cmp.", conditionNames, "i"), vectorWord(0x55), left, number, dest)
	t.vectors("mul - - - - - madd", vectorWord(0x47), left, right, longThird, dest, longPacking)
	t.vectors("div - - - rem", vectorWord(0x57), left, right, dest)
	t.vectors("max min fmax fmin", vectorWord(0x5b)|secondPage, left, right, dest, longPacking)
	t.vectors(bitFieldNames, vectorWord(0x67), left, bitFieldStart.movedUp(32), bitFieldLength.movedUp(32), dest)
	t.vectors("rev", vectorWord(0x7067), left, reversedPiece.movedUp(32), reversedUnit.movedUp(32), dest)
	t.vectors("csel psel", vectorWord(0x77), longThird.of(0), left.of(1), right.of(2), longModifier.of(2), dest)
	t.vectors("mov", vectorWord(0x3d), left, dest)
}

func (t wordTable) addVectorFloats() {
	left, right, dest := longLeft, longRight, longDest
	t.vectors(floatNames, vectorWord(0x4b), left, right, longThird, dest, longRounding, longSat, longPacking)
	t.vectors("feq fne flt fge feqs fnes flts fges", vectorWord(0x5b), left, right, dest)
	t.vectors("fabs fsqrt frecip fexp", vectorWord(0x7b), left, dest, longRounding, longSat, longPacking)
	// The compiler names the register zero as the unused source of v.fclass, and
	// of no other instruction.
	const zeroRegister = 95
	t.vectors("fclass", vectorWord(0x707b)|right.Place(zeroRegister), left, dest)
	t.family("l.fclass", vectorWord(0x707b), 0, left, dest)
	from, to := fieldIn(FromField, "from", 31, 27), fieldIn(ToField, "to", 63, 59)
	t.vectors("fcvt fcvti - - - - icvt icvtf", vectorWord(0x6b), from, to, left, right, dest, longRounding, longSat)
}

func (t wordTable) addCrossLane() {
	left, right, dest := longLeft, longRight, longDest
	t.vectors("rdadd rdand rdor rdxor rdfadd", vectorWord(0x0d), left, dest)
	t.vectors("rdmax rdmin rdfmax rdfmin", vectorWord(0x0d)|secondPage, left, dest)
	t.vectors("shfl.up shfl.down - shfl.idx", vectorWord(0x1d), left, right, longThird, dest)
	t.vectors("shfl.bfly", vectorWord(0x201d), left, longThird.of(1), dest)
	// The compiler's tables count these four from 0, and the catalogue from 4.
	// Wherever real words decide between the two, they side with the compiler.
	t.vectors("shfli.up shfli.down shfli.bfly shfli.idx", vectorWord(0x2d), left, right, numberIn(63, 57, 31, 25), dest)
	t.vectors("- qpush qpop", vectorWord(0x7d), left, right, dest)
}

// addVectorMemory adds the 33 loads and stores, or their bridges.
func (t wordTable) addVectorMemory(suffix string, option uint64) {
	add := func(names string, upper uint64, fields ...Field) {
		fields = append(fields, fieldIn(ContiguousField, "lc0", 12, 12), fieldIn(LocalField, "local", 14, 14))
		t.vectors(each("", names, suffix), vectorWord(upper)|option, fields...)
	}
	base, offset, dest := longLeft.of(BaseIndex), longRight.of(OffsetIndex), longDest
	loadNumber, storeNumber := numberIn(63, 52, 31, 20), numberIn(63, 57, 43, 39, 31, 25, 11, 7)
	add(loadNames, 0x09, base, offset, fieldIn(ShiftField, "", 63, 59).of(OffsetIndex), dest)
	add(each("", loadNames, "i"), 0x19, base, loadNumber, dest)
	add(each("", wideLoadNames, "i.u"), 0x29, base, loadNumber, dest)
	add(storeNames+" "+each("", wideStoreNames, ".u"), 0x49, longThird.of(0), base, offset, fieldIn(ShiftField, "", 11, 7).of(OffsetIndex))
	add(each("", storeNames, "i")+" "+each("", wideStoreNames, "i.u"), 0x59, longLeft, longRight.of(BaseIndex), storeNumber)
}

// addAtomics adds the atomics. The three bits of an ordering stand for rl, f
// and, in a load, aq or, in a store, rd.
func (t wordTable) addAtomics() {
	const (
		operations = "add and or xor max min"
		eightBytes = 1 << 13
	)
	base, value := longLeft.of(BaseIndex), longRight.of(0)
	load, store := fieldIn(OrderingField, "aq:f:rl", 57, 57, 25, 25, 58, 58), fieldIn(OrderingField, "rd:f:rl", 57, 57, 26, 25)
	t.vectors(each("lw.", operations, ""), vectorWord(0x0b), base, value, longDest, load)
	t.vectors(each("ld.", operations, ""), vectorWord(0x0b)|eightBytes, base, value, longDest, load)
	t.vectors(each("sw.", operations, ""), vectorWord(0x0b)|secondPage, base, value, store)
	t.vectors(each("sd.", operations, ""), vectorWord(0x0b)|eightBytes|secondPage, base, value, store)
}
