package isa

import (
	"fmt"
	"slices"
	"strings"
)

// BlockKind is the kind of block that a header opens. Everything that is true
// of a kind stands in its row, a [KindInfo].
type BlockKind uint8

// The kinds of block.
const (
	VPAR BlockKind = iota
	VSEQ
	MPAR
	MSEQ

	STD // the standard scalar block
	FP  // a scalar block that may also compute with floats
	SYS // a scalar block that may also make system calls

	TLOAD
	TSTORE
	TMOV
	TCVT
	MGATHER
	MSCATTER

	TMATMUL
	TMATMULBias
	TMATMULAcc
	TMATMULMX
	TMATMULMXBias
	TMATMULMXAcc
	TGEMV
	TGEMVBias
	TGEMVAcc
	TGEMVMX
	TGEMVMXBias
	TGEMVMXAcc
	ACCCVT

	FENTRY
	FEXIT
	FRETRA
	FRETSTK
	MCOPY
	MSET

	HINT     // B.HINT TRACE.begin or TRACE.end, which does nothing
	BadBlock // a word that decodes to nothing, where a header should start

	kindCount
)

// Family says which executor runs a kind of block.
type Family uint8

// The families. The zero Family belongs to no kind, so a kind without a row
// has no executor.
const (
	VectorFamily Family = iota + 1 // groups of lanes run a body that stands apart
	ScalarFamily                   // one lane runs the instructions that follow the header
	MoveFamily                     // elements move between tiles and memory
	MatrixFamily                   // the matrix unit fills or empties ACC
	FrameFamily                    // a stack frame opens or closes, or memory is copied or filled
	EmptyFamily                    // the block has no work to do
)

func (f Family) String() string {
	return nameOf(f, "none", "vector", "scalar", "tile move", "matrix", "frame", "empty")
}

// Reach is a set of the parts of the machine that a block may touch, beside
// the GGPRs and tiles that its header names.
type Reach uint8

// The parts of the machine.
const (
	ReadsMemory  Reach = 1 << iota // it may load from global memory
	WritesMemory                   // it may store to global memory
	ReadsACC                       // it needs the accumulator to be full
	FillsACC                       // it leaves a matrix in the accumulator
	EmptiesACC                     // it leaves the accumulator empty
)

// Has reports whether r holds any of the parts.
func (r Reach) Has(parts Reach) bool { return r&parts != 0 }

// Count is the least and the most that a header may list of something.
type Count struct{ Min, Max int }

// Allows reports whether n lies within the count.
func (c Count) Allows(n int) bool { return n >= c.Min && n <= c.Max }

// KindInfo is one row of the table of block kinds.
type KindInfo struct {
	// Name is the mnemonic of the one-line header, in upper case.
	Name   string
	Doc    string
	Family Family
	// Unit is the suffix of the BSTART that opens the split form, as TMA is in
	// BSTART.TMA. It is empty if the kind has no split form.
	Unit string
	// Parallel says that the groups may run in any order.
	Parallel bool
	Reach    Reach

	// These limit the input tiles, output tiles, input GGPRs and output GGPRs.
	Inputs, Outputs, Args, Results Count

	// Pitched says that LB2 is the number of columns in a row of the tile, and
	// so is LB0 if it is left out. Such a block takes a layout.
	Pitched bool
	// Pads says that the block fills its output outside the valid region.
	Pads bool
	// Converts says that the block takes a result type, rm and sat.
	Converts bool

	// Scaled, Biased and OneRow tell the multiplies apart: they stand for MX,
	// .BIAS and TGEMV. The .ACC forms are those that reach ReadsACC.
	Scaled, Biased, OneRow bool
}

var kinds = [kindCount]KindInfo{
	VPAR: vectorKind("VPAR", true, 0, "Runs a body on tiles; its groups run in any order."),
	VSEQ: vectorKind("VSEQ", false, 0, "Runs a body on tiles, one group after another."),
	MPAR: vectorKind("MPAR", true, allMemory, "As VPAR, and may reach global memory."),
	MSEQ: vectorKind("MSEQ", false, allMemory, "As VSEQ, and may reach global memory."),

	STD: scalarKind("STD", "Computes with integers in GGPRs and memory, and may branch to another block."),
	FP:  scalarKind("FP", "As STD, and may compute with floats."),
	SYS: scalarKind("SYS", "As STD, and may make a system call, but never branches."),

	TLOAD: {Name: "TLOAD", Family: MoveFamily, Unit: "TMA", Reach: ReadsMemory, Outputs: Count{1, MaxInputTiles}, Args: Count{1, 2},
		Pitched: true, Pads: true, Doc: "Loads a matrix from memory into tiles."},
	TSTORE: {Name: "TSTORE", Family: MoveFamily, Unit: "TMA", Reach: WritesMemory, Inputs: Count{1, MaxInputTiles}, Args: Count{1, 2},
		Pitched: true, Doc: "Stores a matrix from tiles into memory."},
	TMOV: {Name: "TMOV", Family: MoveFamily, Unit: "TMA", Inputs: Count{1, 1}, Outputs: Count{1, 1},
		Pitched: true, Pads: true, Doc: "Copies a tile, perhaps into another order."},
	TCVT: {Name: "TCVT", Family: MoveFamily, Unit: "TEPL", Inputs: Count{1, 1}, Outputs: Count{1, 1},
		Pitched: true, Pads: true, Converts: true, Doc: "Copies a tile and converts each element to another type."},
	MGATHER: {Name: "MGATHER", Family: MoveFamily, Unit: "TMA", Reach: ReadsMemory, Inputs: Count{1, 1}, Outputs: Count{1, 1}, Args: Count{1, 1},
		Doc: "Loads each element of a tile from a base address plus its own offset."},
	MSCATTER: {Name: "MSCATTER", Family: MoveFamily, Unit: "TMA", Reach: WritesMemory, Inputs: Count{2, 2}, Args: Count{1, 1},
		Doc: "Stores each element of a tile at a base address plus its own offset."},

	TMATMUL:       multiplyKind("TMATMUL"),
	TMATMULBias:   multiplyKind("TMATMUL.BIAS"),
	TMATMULAcc:    multiplyKind("TMATMUL.ACC"),
	TMATMULMX:     multiplyKind("TMATMULMX"),
	TMATMULMXBias: multiplyKind("TMATMULMX.BIAS"),
	TMATMULMXAcc:  multiplyKind("TMATMULMX.ACC"),
	TGEMV:         multiplyKind("TGEMV"),
	TGEMVBias:     multiplyKind("TGEMV.BIAS"),
	TGEMVAcc:      multiplyKind("TGEMV.ACC"),
	TGEMVMX:       multiplyKind("TGEMVMX"),
	TGEMVMXBias:   multiplyKind("TGEMVMX.BIAS"),
	TGEMVMXAcc:    multiplyKind("TGEMVMX.ACC"),
	ACCCVT: {Name: "ACCCVT", Family: MatrixFamily, Unit: "CUBE", Reach: ReadsACC | EmptiesACC, Outputs: Count{1, 2}, Args: Count{0, 1},
		Pads: true, Converts: true, Doc: "Empties ACC into a tile, scaled and converted; a second output gets each row's maximum."},

	FENTRY:  {Name: "FENTRY", Family: FrameFamily, Reach: WritesMemory, Doc: "Saves GGPRs below sp and opens a stack frame."},
	FEXIT:   {Name: "FEXIT", Family: FrameFamily, Reach: ReadsMemory, Doc: "Closes a stack frame and restores GGPRs."},
	FRETRA:  {Name: "FRET.RA", Family: FrameFamily, Reach: ReadsMemory, Doc: "As FEXIT, then returns to the address that was in ra."},
	FRETSTK: {Name: "FRET.STK", Family: FrameFamily, Reach: ReadsMemory, Doc: "As FEXIT, then returns to the address restored into the first GGPR."},
	MCOPY:   {Name: "MCOPY", Family: FrameFamily, Reach: allMemory, Args: Count{3, 3}, Doc: "Copies bytes in memory: [to, from, count]."},
	MSET:    {Name: "MSET", Family: FrameFamily, Reach: WritesMemory, Args: Count{3, 3}, Doc: "Fills bytes in memory: [to, value, count]."},

	HINT:     {Name: "B.HINT", Family: EmptyFamily, Doc: "Marks where a hardware trace begins or ends, and does nothing."},
	BadBlock: {Name: "<unknown>", Family: EmptyFamily, Doc: "A word that decodes to nothing, which raises bad-encoding when it runs."},
}

const allMemory = ReadsMemory | WritesMemory

func vectorKind(name string, parallel bool, reach Reach, doc string) KindInfo {
	return KindInfo{
		Name: name, Doc: doc, Family: VectorFamily, Unit: name, Parallel: parallel, Reach: reach,
		Inputs: Count{0, MaxInputTiles}, Outputs: Count{0, MaxOutputTiles},
		Args: Count{0, MaxInputGGPRs}, Results: Count{0, MaxOutputGGPRs},
	}
}

func scalarKind(name, doc string) KindInfo {
	return KindInfo{Name: name, Doc: doc, Family: ScalarFamily, Unit: name, Reach: allMemory}
}

// multiplyKind returns the row of a multiply. The parts of its name say all
// that sets it apart from the other eleven.
func multiplyKind(name string) KindInfo {
	stem, suffix, _ := strings.Cut(name, ".")
	row := KindInfo{
		Name: name, Doc: "Multiplies two matrices into ACC.", Family: MatrixFamily, Unit: "CUBE", Reach: FillsACC, Inputs: Count{2, 2},
		Scaled: strings.HasSuffix(stem, "MX"), Biased: suffix == "BIAS", OneRow: strings.HasPrefix(stem, "TGEMV"),
	}
	if row.OneRow {
		row.Doc = "Multiplies a row by a matrix into ACC."
	}
	if row.Scaled {
		row.Doc += " Every 32 values along k share a scale."
		row.Inputs.Max += 2
	}
	if row.Biased {
		row.Doc += " Each sum starts at its column's bias."
		row.Inputs.Min++
		row.Inputs.Max++
	}
	if suffix == "ACC" {
		row.Doc += " Each sum starts at what ACC held."
		row.Reach |= ReadsACC
	}
	return row
}

// BlockKinds lists every kind of block.
func BlockKinds() []BlockKind {
	all := make([]BlockKind, kindCount)
	for i := range all {
		all[i] = BlockKind(i)
	}
	return all
}

// ParseBlockKind finds a kind by its name, in any case.
func ParseBlockKind(name string) (BlockKind, bool) {
	for i := range kinds {
		if len(name) == len(kinds[i].Name) && strings.EqualFold(name, kinds[i].Name) {
			return BlockKind(i), true
		}
	}
	return 0, false
}

// noKind is the row of a number that is no kind of block.
var noKind KindInfo

func (k BlockKind) row() *KindInfo {
	if k >= kindCount {
		return &noKind
	}
	return &kinds[k]
}

// Info returns the kind's row. For a number that is no kind, the row is zero.
func (k BlockKind) Info() KindInfo { return *k.row() }

func (k BlockKind) String() string {
	if k >= kindCount {
		return fmt.Sprintf("BlockKind(%d)", uint8(k))
	}
	return kinds[k].Name
}

// Family says which executor runs the block.
func (k BlockKind) Family() Family { return k.row().Family }

// HasBody reports whether the block runs instructions.
func (k BlockKind) HasBody() bool { return k.Family() == VectorFamily || k.Family() == ScalarFamily }

// Parallel reports whether the block's groups may run in any order.
func (k BlockKind) Parallel() bool { return k.row().Parallel }

// Reaches reports whether the block may touch any of these parts of the machine.
func (k BlockKind) Reaches(parts Reach) bool { return k.row().Reach.Has(parts) }

// ReachesMemory reports whether the block may touch global memory.
func (k BlockKind) ReachesMemory() bool { return k.Reaches(allMemory) }

// MovesTiles reports whether the block is of the MoveFamily.
func (k BlockKind) MovesTiles() bool { return k.Family() == MoveFamily }

// HasFrame reports whether the block opens or closes a stack frame.
func (k BlockKind) HasFrame() bool { return k.Family() == FrameFamily && k.row().Args.Max == 0 }

// KindSet is a set of kinds of block.
type KindSet uint64

// KindsOf returns the set of some kinds.
func KindsOf(kinds ...BlockKind) KindSet {
	var set KindSet
	for _, k := range kinds {
		set |= 1 << k
	}
	return set
}

// Has reports whether k is in the set.
func (s KindSet) Has(k BlockKind) bool { return s&(1<<k) != 0 }

// List returns the kinds in the set.
func (s KindSet) List() []BlockKind {
	return slices.DeleteFunc(BlockKinds(), func(k BlockKind) bool { return !s.Has(k) })
}

// Kinds returns the kinds of a family.
func (f Family) Kinds() KindSet {
	return KindsOf(slices.DeleteFunc(BlockKinds(), func(k BlockKind) bool { return k.Family() != f })...)
}
