package encoding

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// This file lists what the codes of fields stand for. A list is indexed by the
// code, and holds the zero value where a code is reserved.

// codeOf returns the place of a value in a list of codes.
func codeOf[T comparable](codes []T, value T) (code uint64, ok bool) {
	i := slices.Index(codes, value)
	return uint64(i), i >= 0
}

// valueOf returns what a code stands for.
func valueOf[T comparable](codes []T, code uint64) (value T, ok bool) {
	var reserved T
	if code >= uint64(len(codes)) {
		return reserved, false
	}
	return codes[code], codes[code] != reserved
}

// names returns a list of codes from its names, among which "-" is a reserved code.
func names(list string) []string {
	codes := strings.Fields(list)
	for i, name := range codes {
		if name == "-" {
			codes[i] = ""
		}
	}
	return codes
}

// registerRun is some registers of one file that have consecutive codes.
type registerRun struct {
	code         int
	file         isa.File
	first, count int
}

func registerCodes(runs ...registerRun) []isa.Reg {
	var codes []isa.Reg
	for _, run := range runs {
		codes = append(codes, make([]isa.Reg, run.code-len(codes))...)
		for i := range run.count {
			codes = append(codes, isa.Reg{File: run.file, Index: uint8(run.first + i)})
		}
	}
	return codes
}

var (
	zeroRun = registerRun{0, isa.Zero, 0, 1}
	ggprRun = registerRun{1, isa.Global, 1, isa.GGPRCount - 1}

	shortSources = registerCodes(zeroRun, ggprRun, registerRun{24, isa.T, 1, 4}, registerRun{28, isa.U, 1, 4})
	shortDests   = registerCodes(zeroRun, ggprRun, registerRun{30, isa.U, 0, 1}, registerRun{31, isa.T, 0, 1})

	longSources = registerCodes([]registerRun{
		{0, isa.VT, 1, 4}, {8, isa.VU, 1, 4}, {16, isa.VM, 1, 4}, {24, isa.VN, 1, 4},
		{32, isa.RI, 0, isa.MaxInputGGPRs}, {56, isa.T, 1, 4}, {60, isa.U, 1, 4},
		{64, isa.LC, 0, 1}, {65, isa.LB, 0, 1}, {68, isa.LC, 1, 1}, {69, isa.LB, 1, 1}, {72, isa.LC, 2, 1}, {73, isa.LB, 2, 1},
		{80, isa.InputTile, 0, isa.MaxInputTiles}, {88, isa.OutputTile, 0, isa.MaxOutputTiles},
		{92, isa.P, 0, 1}, {95, isa.Zero, 0, 1},
	}...)
	longDests = registerCodes([]registerRun{
		{0, isa.VT, 0, 1}, {1, isa.VU, 0, 1}, {2, isa.VM, 0, 1}, {3, isa.VN, 0, 1},
		{32, isa.RO, 0, isa.MaxOutputGGPRs}, {62, isa.U, 0, 1}, {63, isa.T, 0, 1}, {92, isa.P, 0, 1},
	}...)
)

// A long register field has 7 bits of register below 3 of type or width. A
// vector register that is read with .reuse has reuseCode added.
const (
	registerBits = 7
	reuseCode    = 96
)

var (
	integerTypes = names("ud uw uh ub sd sw sh sb")
	floatTypes   = names("fd fs fh fb - - bf flb")
	widths       = []int{8, 4, 2, 1}

	floatFormats = names(`fp64 fp32 tf32 hf32 fp16 bf16 hif8 e4m3 e5m2 e3m2 e2m3 e2m1x2 e1m2x2 hif4x2 e8m0 e6m2
		fp16x2 bf16x2 e4m3x4 e5m2x4 e4m3x2 e5m2x2 e6m2x2`)
	integerFormats = names("u64 u32 u16 u8 u4x2 u16x2 u8x4 - s64 s32 s16 s8 s4x2 s16x2 s8x4")

	// headerTypes has the toolchain's spellings. Codes 13 and 14 are the other
	// way round than in a conversion.
	headerTypes = names(`FP64 FP32 TF32 HF32 FP16 BF16 HiF8 e4m3 e5m2 e3m2 e2m3 e2m1x2 e1m2x2 e8m0 HiF4x2 -
		S64 S32 S16 S8 S4x2 - - - U64 U32 U16 U8 U4x2`)
	layouts = names(`NORM ND2DN ND2ZZ ND2ZN ND2NZ ND2NN DN2ND DN2ZZ DN2ZN DN2NZ DN2NN ZZ2ND ZZ2DN ZZ2ZN ZZ2NZ ZZ2NN -
		ZN2ND ZN2DN ZN2ZZ ZN2NZ ZN2NN NN2ND NN2DN NN2ZZ NN2ZN NN2NZ NZ2ND NZ2DN NZ2ZZ NZ2ZN NZ2NN`)
	pads        = names("Zero Max Min Null")
	queueSets   = names("VS8 VS16")
	tileOutputs = names("t u m n acc s")
	likelihoods = names("- BR.unlikely - BR.likely")
	heats       = names("TEMP.none TEMP.cool TEMP.warm TEMP.hot")

	// The code of an ordering has a bit for each of its parts. Code 0 is no ordering.
	loadOrderings  = names("- rl f rlf aq aqrl aqf aqrlf")
	storeOrderings = names("- rl f rlf rd rlrd rdf rlrdf")
)

const (
	// noTypeCode stands in a header's field for an element type that is left out.
	noTypeCode = 31
	// noOutputCode stands in a B.IOT that has no output.
	noOutputCode = 7
	// modifierCode stands for .neg or .not, whichever the instruction takes.
	modifierCode = 3
	// maxDependency is the largest k of D#k.
	maxDependency = 8
)

// tileSizes has 16 << code bytes for every code but 0.
var tileSizes = []int64{0, 32, 64, 128, 256, 512, 1 << 10, 2 << 10, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 128 << 10, 256 << 10, 512 << 10}

// extensions holds the types that the right source of a 32-bit instruction can have.
var extensions = []isa.Type{isa.UD, isa.SW, isa.UW}

// limitsOf returns the least and the most that a field of numbers can hold.
func limitsOf(f *wordtable.Field) (least, most int64) {
	if f.Signed {
		half := int64(1) << (f.Width() - 1)
		return -half*f.Step + f.Bias, (half-1)*f.Step + f.Bias
	}
	return f.Bias, (1<<f.Width()-1)*f.Step + f.Bias
}

// numberCode returns the code that a field stores for a number.
func numberCode(f *wordtable.Field, n int64) (uint64, error) {
	least, most := limitsOf(f)
	if n < least || n > most {
		return 0, fmt.Errorf("its field %s holds %d to %d, and not %d", f.Name, least, most, n)
	}
	if (n-f.Bias)%f.Step != 0 {
		return 0, fmt.Errorf("its field %s holds multiples of %d, and not %d", f.Name, f.Step, n)
	}
	return uint64((n - f.Bias) / f.Step), nil
}

// numberOf returns the number that a field's code stands for.
func numberOf(f *wordtable.Field, code uint64) int64 {
	if f.Signed {
		code = isa.SignExtend(code, f.Width())
	}
	return int64(code)*f.Step + f.Bias
}

// distanceCode returns the code with which a word at one address names another.
func distanceCode(f *wordtable.Field, from, to uint64) (uint64, error) {
	distance := int64(to - from)
	if least, most := limitsOf(f); distance < least || distance > most {
		return 0, fmt.Errorf("its target is %d bytes away, and it reaches from %d to %d", distance, least, most)
	}
	return numberCode(f, distance)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
