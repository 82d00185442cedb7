package isa

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/floats"
)

// SSR is the id of a system register.
type SSR uint16

// The system registers.
const (
	TP       SSR = 0x000
	GP       SSR = 0x001
	TIME     SSR = 0x010
	CYCLE    SSR = 0x011
	CSTATE   SSR = 0x020
	LXLCID   SSR = 0x021
	VENDOR   SSR = 0x022
	VERSION  SSR = 0x023
	LCFR     SSR = 0x024
	LCFREn   SSR = 0x025
	BLOCKNUM SSR = 0x050
	BLOCKID  SSR = 0x051

	cycleAlias SSR = 0xC00
)

// SSRInfo describes a system register.
type SSRInfo struct {
	ID       SSR
	Name     string
	ReadOnly bool   // to instructions
	Reset    uint64 // its value in a new machine
	Kept     uint64 // the bits that a write changes; for a read-only one, the host's write
	Doc      string
}

// The fields of CSTATE.
const (
	FlagsShift = 32 // FFLAGS, five bits laid out as [floats.Flags]
	FRMShift   = 37 // FRM, three bits
)

const features = 0x000001FF0000600D

var ssrs = [...]SSRInfo{
	{TP, "tp", false, 0, ^uint64(0), "thread pointer: 64 free bits"},
	{GP, "gp", false, 0, ^uint64(0), "global pointer: 64 free bits"},
	{TIME, "time", true, 0, 0, "timer; equals cycle"},
	{CYCLE, "cycle", true, 0, 0, "instructions run by all earlier blocks, plus this group's so far"},
	{CSTATE, "cstate", false, 0, 0xFF << FlagsShift, "rounding mode in bits 39:37, sticky float flags in bits 36:32"},
	{LXLCID, "lxlcid", true, 0, 0, "core id"},
	{VENDOR, "vendor", true, 0, 0, "vendor"},
	{VERSION, "version", true, 0, 0, "version"},
	{LCFR, "lcfr", true, features, 0, "features and lane count"},
	{LCFREn, "lcfr_en", false, features, 0, "feature enables; writes are ignored"},
	{BLOCKNUM, "blocknum", true, 0, 0xFFFF, "number of logical cores, set by the host"},
	{BLOCKID, "blockid", true, 0, 0xFFFF, "this core's id, set by the host"},
}

// SSRCount is the number of system registers.
const SSRCount = len(ssrs)

// SSRs lists the system registers.
func SSRs() []SSRInfo { return slices.Clone(ssrs[:]) }

// ParseSSR finds a system register by its name, in any case.
func ParseSSR(name string) (SSR, bool) {
	for _, s := range ssrs {
		if strings.EqualFold(s.Name, name) {
			return s.ID, true
		}
	}
	return 0, false
}

// Index returns the register's place in [SSRs], or -1 if no register has this id.
func (id SSR) Index() int {
	if id == cycleAlias {
		id = CYCLE
	}
	return slices.IndexFunc(ssrs[:], func(s SSRInfo) bool { return s.ID == id })
}

// Info describes the register, if there is one.
func (id SSR) Info() (SSRInfo, bool) {
	if i := id.Index(); i >= 0 {
		return ssrs[i], true
	}
	return SSRInfo{}, false
}

func (id SSR) String() string {
	if s, ok := id.Info(); ok {
		return s.Name
	}
	return fmt.Sprintf("%#x", uint16(id))
}

// DynamicMode returns the rounding mode that a value of CSTATE selects.
func DynamicMode(cstate uint64) floats.Mode {
	return [8]floats.Mode{1: floats.TowardZero, 2: floats.Down, 3: floats.Up}[cstate>>FRMShift&7]
}
