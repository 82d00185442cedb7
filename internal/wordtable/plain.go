package wordtable

// A 32-bit word has its opcode in bits 6:0, and bits 14:12 choose among up to
// eight instructions of that opcode. Registers have fixed places:
//
//	31   27 26 25 24   20 19   15 14  12 11    7 6      0
//	 third   mod   right    left   choice  dest   opcode
const nextChoice = 1 << 12

var (
	plainLeft  = fieldIn(ShortSourceField, "", 19, 15)
	plainRight = fieldIn(ShortSourceField, "", 24, 20).of(1)
	plainThird = fieldIn(ShortSourceField, "", 31, 27).of(2)
	plainDest  = fieldIn(ShortDestField, "dst", 11, 7)

	plainExtension = fieldIn(ExtensionField, "", 26, 25).of(1)
	plainShift     = fieldIn(ShiftField, "", 31, 27).of(1)
	plainNumber    = numberIn(31, 20)
	// A store or a branch has no destination, and puts part of its number there.
	splitNumber = numberIn(31, 25, 11, 7)

	bitFieldStart  = numberIn(31, 26)
	bitFieldLength = numberIn(25, 20).of(1).storing(false, 1, 1)
	// The instruction rev takes 1 from its first number instead of its second.
	reversedPiece = numberIn(31, 26).storing(false, 1, 1)
	reversedUnit  = numberIn(25, 20).of(1)
)

func (t wordTable) addPlainForms() {
	t.addPlainIntegers()
	t.addPlainFloats()
	t.addPlainMemory()
	t.addPlainControl()
}

func (t wordTable) addPlainIntegers() {
	left, right, dest := plainLeft, plainRight, plainDest
	t.family(arithmeticNames, 0x05, nextChoice, left, right, plainExtension, plainShift, dest)
	t.family(each("", arithmeticNames, "w"), 0x25, nextChoice, left, right, plainExtension, plainShift, dest)
	t.family("addi subi andi ori xori", 0x15, nextChoice, left, plainNumber, dest)
	t.family("addiw subiw andiw oriw xoriw", 0x35, nextChoice, left, plainNumber, dest)
	t.family("srli srai slli", 0x5015, nextChoice, left, numberIn(25, 20), dest)
	t.family("srliw sraiw slliw", 0x5035, nextChoice, left, numberIn(24, 20), dest)
	t.family(each("cmp.", conditionNames, ""), 0x45, nextChoice, left, right, plainExtension, dest)
	t.family(each("cmp.", conditionNames, "i"), 0x55, nextChoice, left, plainNumber, dest)
	t.family("mul mulu mulw muluw - - madd maddw", 0x47, nextChoice, left, right, plainThird, dest)
	t.family("div divu divw divuw rem remu remw remuw", 0x57, nextChoice, left, right, dest)
	t.family(bitFieldNames, 0x67, nextChoice, left, bitFieldStart, bitFieldLength, dest)
	t.family("rev", 0x7067, 0, left, reversedPiece, reversedUnit, dest)
	t.family("csel", 0x77, 0, plainThird.of(0), left.of(1), right.of(2), plainExtension.of(2), dest)
	t.family("addtpc lui", 0x07, 1<<4, numberIn(31, 12), dest)
	t.family("max min", 0x405b, nextChoice, left, right, dest)
	t.family("maxu minu", 1<<27|0x405b, nextChoice, left, right, dest)
}

// addPlainFloats adds the instructions of FP blocks, whose mnemonics end in types.
func (t wordTable) addPlainFloats() {
	left, right, dest := plainLeft, plainRight, plainDest
	width := fieldIn(SuffixField, "width", 26, 25)
	t.family(floatNames, 0x4b, nextChoice, left, right, plainThird, width, dest)
	t.family("feq fne flt fge - - fmax fmin", 0x5b, nextChoice, left, right, width, dest)
	t.family("feqs fnes flts fges", 1<<27|0x5b, nextChoice, left, right, width, dest)
	t.family("fabs fsqrt frecip", 0x7b, nextChoice, left, width, dest)
	t.family("fcvt fcvta fcvtm fcvtn fcvtp fcvtz scvtf ucvtf", 0x6b, nextChoice, left, width, fieldIn(ResultField, "to", 29, 27), dest)
}

func (t wordTable) addPlainMemory() {
	base, offset, dest := plainLeft.of(BaseIndex), plainRight.of(OffsetIndex), plainDest
	extension := plainExtension.of(OffsetIndex)
	t.family(loadNames, 0x09, nextChoice, base, offset, extension, plainShift.of(OffsetIndex), dest)
	t.family(each("", loadNames, "i"), 0x19, nextChoice, base, plainNumber, dest)
	t.family(each("", wideLoadNames, "i.u"), 0x29, nextChoice, base, plainNumber, dest)
	t.family(storeNames+" "+each("", wideStoreNames, ".u"), 0x49, nextChoice, plainThird.of(0), base, offset, extension)
	t.family(each("", storeNames, "i")+" "+each("", wideStoreNames, "i.u"), 0x59, nextChoice, plainLeft, plainRight.of(BaseIndex), splitNumber)

	symbolIn := func(edges ...int) Field { return fieldIn(DistanceField, "symbol", edges...).storing(true, 1, 0) }
	t.family(each("", loadNames, ".pcr"), 0x39, nextChoice, symbolIn(31, 15), dest)
	t.family(each("", storeNames, ".pcr"), 0x69, nextChoice, plainLeft, symbolIn(31, 20, 11, 7))
}

func (t wordTable) addPlainControl() {
	left, right, dest := plainLeft, plainRight, plainDest
	t.family("b.eq b.ne b.lt b.ge b.ltu b.geu", 0x27, nextChoice, left, right, branchIn(31, 25, 11, 7))
	t.family("jr", 0x6027, 0, left, splitNumber)
	t.family("j b.z b.nz", 0x37, nextChoice, branchIn(31, 15, 11, 7))
	t.family(each("setc.", conditionNames, ""), 0x65, nextChoice, left, right, plainExtension)
	t.family(each("setc.", conditionNames, "i"), 0x75, nextChoice, left, fieldIn(ShiftedNumberField, "", 31, 20, 11, 7))
	t.family("setret", 0x507, 0, returnIn(31, 12), linkRegister)
	t.family("ssrget ssrset ssrswap lsrget", 0x3b, nextChoice, left, plainNumber, dest)
	t.family("setc.tgt", 0x403b, 0, left)
	t.family("acrc", 0x302b, 0, numberIn(23, 20))
	t.family("ebreak", 0x10102b, 0, numberIn(27, 24))
	t.family("bstop", 0x01, 0)
}

// A setret is the word of an addtpc, or of a c.movi, whose destination is ra.
var linkRegister = fieldIn(LinkField, "dst")

// returnIn returns the distance of a setret, which only reaches forward.
func returnIn(edges ...int) Field { return branchIn(edges...).storing(false, 2, 0) }

// addShortForms adds the words of 16 and 48 bits.
func (t wordTable) addShortForms() {
	// A 16-bit word has its opcode in bits 5:0, and two fields of 5 bits.
	low, high := fieldIn(ShortSourceField, "", 10, 6), fieldIn(ShortSourceField, "", 15, 11).of(1)
	lowNumber, highNumber := numberIn(10, 6), numberIn(15, 11)
	dest, pushT, newestT := fieldIn(ShortDestField, "dst", 15, 11), fieldIn(PushTField, "dst"), fieldIn(NewestTField, "")
	t.family("c.bstop", 0x00, 0)
	t.family("c.movr", 0x06, 0, low, dest)
	t.family("c.movi", 0x16, 0, lowNumber, dest)
	t.family("c.setret", 0x5016, 0, returnIn(10, 6), linkRegister)
	t.family("c.setc.eq c.setc.ne", 0x26, 1<<4, low, high)
	t.family("c.add c.sub c.and c.or", 0x08, 1<<4, low, high, pushT)
	t.family("c.lwi c.ldi", 0x0a, 1<<4, low.of(BaseIndex), highNumber, pushT)
	t.family("c.swi c.sdi", 0x2a, 1<<4, newestT, low.of(BaseIndex), highNumber)
	t.family("c.addi", 0x0c, 0, low, highNumber, pushT)
	t.family("c.setc.tgt", 0x1c, 0, low)
	t.family("c.sext.b c.sext.h c.sext.w c.zext.b c.zext.h c.zext.w", 0x401c, 1<<11, low, pushT)
	t.family("c.cmp.eqi c.cmp.nei c.slli c.srli", 0x2c, 1<<11, newestT, lowNumber, pushT)

	// A 48-bit word is a 32-bit word above a prefix, whose bits 15:4 lengthen its number.
	left, farDest := plainLeft.movedUp(16), plainDest.movedUp(16)
	t.family("hl.addi hl.subi", halfLong(0x15), nextChoice<<16, left, numberIn(47, 36, 15, 4), farDest)
	t.family("hl.lis hl.liu", halfLong(0x0d), 1<<20, numberIn(47, 28, 15, 4), farDest)
	t.family("hl.lui", halfLong(0x17), 0, numberIn(47, 28, 15, 4), farDest)
	t.family("hl.setret", halfLong(0x507), 0, returnIn(47, 28, 15, 4), linkRegister)
	t.family("hl.bfi", halfLong(0x204d), 0, left, plainRight.movedUp(16), numberIn(15, 10), numberIn(9, 4).of(1).storing(false, 1, 1), farDest)
}

// halfLong returns the fixed bits of the 48-bit word around a 32-bit one.
func halfLong(word uint64) uint64 { return word<<16 | 0x0e }
