package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// GGPR numbers a global general-purpose register. Register 0 is always zero.
type GGPR uint8

// GGPRCount is the number of GGPRs.
const GGPRCount = 24

// The GGPRs to which the calling convention gives a job.
const (
	SP GGPR = 1  // the stack pointer
	A0 GGPR = 2  // the first of eight arguments, and of two results
	RA GGPR = 10 // the return address
	X1 GGPR = 21 // the number of a system call
)

var ggprNames = [GGPRCount]string{
	"zero", "sp", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "ra", "s0",
	"s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "x0", "x1", "x2", "x3",
}

func (r GGPR) String() string {
	if r >= GGPRCount {
		return fmt.Sprintf("r%d", uint8(r))
	}
	return ggprNames[r]
}

// GGPRNames lists the usual name of each GGPR, by number.
func GGPRNames() []string { return slices.Clone(ggprNames[:]) }

// ParseGGPR finds a GGPR by any of its names, in any case: "a0", "r2", "fp".
func ParseGGPR(name string) (GGPR, bool) {
	name = strings.ToLower(name)
	if name == "fp" {
		name = "s0"
	}
	if i := slices.Index(ggprNames[:], name); i >= 0 {
		return GGPR(i), true
	}
	n, ok := numbered(name, "r", 0, GGPRCount-1)
	return GGPR(n), ok
}

// numbered reads a name that is prefix and then a number from lo to hi.
func numbered(name, prefix string, lo, hi int) (uint8, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < lo || n > hi || strconv.Itoa(n) != digits {
		return 0, false
	}
	return uint8(n), true
}

// What one header may bind.
const (
	MaxInputTiles  = 8
	MaxOutputTiles = 4
	MaxInputGGPRs  = 12
	MaxOutputGGPRs = 4
)

// File is a kind of register that an instruction can name.
type File uint8

// The register files.
const (
	NoFile File = iota
	VT
	VU
	VM
	VN
	T
	U
	P
	Zero
	LB
	LC
	RI
	RO
	Global     // a GGPR other than zero, by its own name
	InputTile  // ta..th
	OutputTile // to..to3
	Stack      // ts
)

var fileNames = [...]string{VT: "vt", VU: "vu", VM: "vm", VN: "vn", T: "t", U: "u", P: "p", Zero: "zero", LB: "lb", LC: "lc", RI: "ri", RO: "ro", OutputTile: "to", Stack: "ts"}

// Vector reports whether f is one of the four vector queues.
func (f File) Vector() bool { return f >= VT && f <= VN }

// Scalar reports whether f is one of the two scalar queues.
func (f File) Scalar() bool { return f == T || f == U }

// Queue reports whether f is a vector or scalar queue.
func (f File) Queue() bool { return f >= VT && f <= U }

// Tile reports whether f names the base address of a tile.
func (f File) Tile() bool { return f >= InputTile }

// Reg names a register inside a block. In a queue, Index is the depth from 1
// for a source and 0 for a destination; elsewhere it counts from 0.
type Reg struct {
	File  File
	Index uint8
}

func (r Reg) String() string {
	name := nameOf(r.File, fileNames[:]...)
	switch {
	case r.File == Global:
		return GGPR(r.Index).String()
	case r.File == InputTile:
		return "t" + string(rune('a'+r.Index))
	case r.File.Queue() && r.Index > 0:
		return name + "#" + strconv.Itoa(int(r.Index))
	case r.File >= LB && r.File <= RO, r.Index > 0:
		return name + strconv.Itoa(int(r.Index))
	}
	return name
}

// Regs lists every register that can be a source.
func Regs() []Reg {
	var all []Reg
	for f := VT; f <= Stack; f++ {
		lo, hi := f.indices()
		for i := lo; i <= hi; i++ {
			all = append(all, Reg{f, uint8(i)})
		}
	}
	return all
}

func (f File) indices() (lo, hi int) {
	switch f {
	case P, Zero, Stack:
		return 0, 0
	case LB, LC:
		return 0, 2
	case RI:
		return 0, MaxInputGGPRs - 1
	case RO:
		return 0, MaxOutputGGPRs - 1
	case Global:
		return 1, GGPRCount - 1
	case InputTile:
		return 0, MaxInputTiles - 1
	case OutputTile:
		return 0, MaxOutputTiles - 1
	}
	return 1, QueueDepth
}

// ParseReg finds a register by its name, in any case. A queue without a depth,
// such as "vt", gives Index 0.
func ParseReg(name string) (Reg, bool) {
	name = strings.ToLower(name)
	if g, ok := ParseGGPR(name); ok {
		if g == 0 {
			return Reg{File: Zero}, true
		}
		return Reg{Global, uint8(g)}, true
	}
	if len(name) == 2 && name[0] == 't' && name[1] >= 'a' && name[1] < 'a'+MaxInputTiles {
		return Reg{InputTile, name[1] - 'a'}, true
	}
	for f := VT; f <= Stack; f++ {
		prefix := fileNames[f]
		if prefix == "" || !strings.HasPrefix(name, prefix) {
			continue
		}
		if r := (Reg{File: f}); r.String() == name {
			return r, true
		}
		if f.Queue() {
			prefix += "#"
		}
		lo, hi := f.indices()
		if n, ok := numbered(name, prefix, max(lo, 1), hi); ok {
			return Reg{f, n}, true
		}
	}
	return Reg{}, false
}
