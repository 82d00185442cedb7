package backend

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Class says what an instruction pushes.
type Class uint8

// The classes.
const (
	NoValue Class = iota
	// A Uniform value is the same in every lane. It belongs in a scalar queue,
	// and may use a vector queue when those are crowded.
	Uniform
	// A PerLane value needs a vector queue.
	PerLane
)

// MaskEffect says what an instruction does to the mask.
type MaskEffect uint8

// The effects on the mask.
const (
	KeepsMask     MaskEffect = iota
	SetsSomeLanes            // Lanes may be off afterwards.
	SetsAllLanes             // Every lane that exists is on afterwards.
)

// Origin says where an instruction comes from.
type Origin struct {
	Script fault.ScriptLine
	// Trap, if set, is the reason why the instruction faults in any lane that runs it.
	Trap string
}

// Inst is an instruction whose queue operands are not yet placed, and the value
// that it pushes. One without an Op stands for a region, for a probe, or for a
// value that a carry defines.
type Inst struct {
	// Op is the mnemonic. That of a Uniform instruction starts with "l.", which
	// becomes "v." if it gets a vector queue.
	Op string
	// Form is the text of the operands, with a %s for each of Args.
	Form string
	Args []Operand
	// Modes is the text after the destination, such as ", rne".
	Modes   string
	Comment string
	Origin

	Class Class
	// Size is the width in bytes that the value has in a vector queue. A scalar
	// destination is 8 bytes wide, unless there are Modes: sat clamps to the width.
	Size int
	Mask MaskEffect

	Region *Region // Region holds the instruction.
	Inner  *Region // Inner is the region that the instruction stands for.
	Carry  *Carry  // Carry has this value as its Param or its Result.

	// Effect keeps the instruction even if nothing reads its value.
	Effect bool
	// Pure means that running it again later gives the same value.
	Pure bool
	// Copy marks an instruction that only gives a carry a value of its own.
	Copy bool
	// Whole means that the value matters even in lanes that are off.
	Whole bool
	// ScalarOnly means that the instruction cannot push on a vector queue.
	ScalarOnly bool
	// Avoidable marks an instruction that another strategy might do without.
	Avoidable bool
	// Guarded marks a scalar instruction that may store, fault or set a float flag, and
	// so must not run unless some lane wants it.
	Guarded bool

	Access *Access // Access describes a load, a store or an atomic.
	// Probe is the probe that the instruction stands for. Args holds its
	// condition, if it has one, and then each of its items that is not text.
	Probe        *isa.Probe
	HasCondition bool

	paired *Inst // paired is the store that completes this load bridge.
	slot   *slot // slot is the place on the stack that it loads or stores.

	// A clone computes an evicted value again.
	clone bool
	// A resident value lives so briefly that evicting it would gain nothing.
	resident bool

	live bool // live is found by mark.
	facts
}

// Operand is a value, or a register outside the queues, and how it is read.
type Operand struct {
	Inst    *Inst
	Reg     isa.Reg
	Type    isa.Type
	PerLane bool
	// Scalar means that the instruction cannot read this from a vector queue.
	Scalar bool
}

// Fixed returns a scalar register outside the queues, such as zero or p.
func Fixed(file isa.File) Operand { return Operand{Reg: isa.Reg{File: file}, Type: isa.UD} }

// As returns the operand read as another type.
func (o Operand) As(t isa.Type) Operand {
	o.Type = t
	return o
}

// InScalar returns the operand for a place that takes no vector register.
func (o Operand) InScalar() Operand {
	o.Scalar = true
	return o
}

// needsScalar reports whether the operand's value must be in a scalar queue. A
// vector register can be read only at the width that it was written.
func (o Operand) needsScalar() bool {
	return o.Inst != nil && o.Inst.Class == Uniform && (o.Scalar || o.Type.Size() != o.Inst.Size)
}

// As returns the operand that reads the value as a type.
func (in *Inst) As(t isa.Type) Operand {
	return Operand{Inst: in, Type: t, PerLane: in.Class == PerLane}
}

// Bits returns the operand that reads the value as an unsigned integer.
func (in *Inst) Bits() Operand { return in.As(isa.Unsigned(in.Size)) }

// ZeroesOffLanes reports whether the value is 0 in the lanes that were off in
// its region.
func (in *Inst) ZeroesOffLanes() bool {
	return in.Class == PerLane && in.Carry == nil && in.Op != MaskSelect && !in.Copy
}

// MaskSelect is the mnemonic that merges a new value into an old one, by the mask.
const MaskSelect = "v.psel"

// operands returns Args and, for a load bridge, the address of its store too.
func (in *Inst) operands() []Operand {
	if in.paired == nil {
		return in.Args
	}
	return slices.Concat(in.Args, in.paired.Args[1:])
}

func (in *Inst) reads(v *Inst) bool {
	return slices.ContainsFunc(in.operands(), func(o Operand) bool { return o.Inst == v })
}

// readsScalar reports whether the instruction needs v in a scalar queue.
func (in *Inst) readsScalar(v *Inst) bool {
	return slices.ContainsFunc(in.operands(), func(o Operand) bool { return o.Inst == v && o.needsScalar() })
}

func (in *Inst) isParam() bool { return in.Carry != nil && in.Carry.Param == in }

// Access is what the passes need to know of a load, a store or an atomic.
type Access struct {
	// Memory names the tile that is reached. It is the zero Reg for global memory,
	// where any pointer may reach what any other does.
	Memory isa.Reg
	Writes bool
	// Source is the load whose value a store writes, if the two may become a
	// bridge pair.
	Source *Inst
	// WithoutResult is the form that an atomic takes if nothing reads its value.
	WithoutResult string
}

// Region is a stretch of code that runs once (the kernel), at most once (an arm)
// or any number of times (a loop).
type Region struct {
	Parent *Region
	Body   []*Inst
	Origin

	Loop bool
	// Rounds estimates how often a loop's body runs, to weigh what is in it.
	Rounds float64
	// Enters means that a loop is known to run at least once.
	Enters bool
	// Masked means that lanes are turned off for the body, which runs while any is on.
	Masked bool

	// Test decides whether the body runs. In a region that is not masked it is a
	// branch that is taken if so, and Skip is the opposite branch. In a masked loop
	// it narrows the mask before each round. A masked arm has none, because
	// instructions before it set the mask.
	Test *Inst
	Skip string
	// MaskWrites are the instructions around the region that set its mask and
	// restore it. They stay as long as the region does.
	MaskWrites []*Inst

	Carries []*Carry

	live bool
	// start and end are the places of the region's two ends.
	start, end int
	// weight estimates how often the body runs in one group.
	weight float64
}

// Carry is one place in the queues that holds Init before a region, Param at the
// start of its body, Next at the end of its body and Result after it. Init and
// Next each belong to one carry, and nothing reads Init but that carry.
type Carry struct {
	Region                    *Region
	Init, Param, Next, Result *Inst

	live bool
}

// NewCarry gives r a carry, whose Init and Next the caller must set.
func (r *Region) NewCarry(class Class, size int) *Carry {
	c := &Carry{Region: r}
	c.Param = &Inst{Class: class, Size: size, Carry: c, Region: r, Origin: r.Origin, Whole: r.Masked && class == PerLane}
	result := *c.Param
	result.Region = r.Parent
	c.Result = &result
	r.Carries = append(r.Carries, c)
	return c
}

// walk visits every instruction in order, and each region's Inst after its body.
func (r *Region) walk(visit func(*Inst)) {
	for _, in := range r.Body {
		if in.Inner != nil {
			in.Inner.walk(visit)
		}
		visit(in)
	}
}

// eachRegion visits r and every region in it, the inner ones first.
func (r *Region) eachRegion(visit func(*Region)) {
	for _, in := range r.Body {
		if in.Inner != nil {
			in.Inner.eachRegion(visit)
		}
	}
	visit(r)
}

func (r *Region) hasLoop() (found bool) {
	r.eachRegion(func(inner *Region) { found = found || inner.Loop })
	return found
}

// testOperands returns what the region's test reads, if it has a test.
func (r *Region) testOperands() []Operand {
	if r.Test == nil {
		return nil
	}
	return r.Test.Args
}
