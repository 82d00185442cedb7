package builder

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// class is the kind of queue that an instruction pushes.
type class uint8

const (
	scalar class = iota
	vector
	noValue
)

// inst is an instruction whose queue operands are not yet placed, and the value
// that it pushes. One without an op stands for a region, or for a value that a
// region defines.
type inst struct {
	op    string
	form  string // the operands, with a %s for each of args
	args  []operand
	class class
	size  int    // the destination's width
	modes string // the text after the destination
	Origin
	comment string

	region *region // that holds it
	inner  *region // that it stands for
	carry  *carry  // whose param or result it is

	effect bool // it stays, even if nothing reads its value
	pure   bool // running it again gives the same value
	copy   bool // it only copies its operand for a carry

	// A whole value matters in lanes that are off, so it is spilled and
	// reloaded with every lane on.
	whole bool

	access *access // of a load or a store
	paired *inst   // the store that completes a load bridge

	live    bool
	readers int
	at, end int   // its place in the code, and the last place that needs it
	uses    []int // the places that read it, in order
}

// operand is a value or a register outside the queues, and how it is read.
type operand struct {
	inst    *inst
	reg     isa.Reg
	typ     isa.Type
	perLane bool
}

func (in *inst) as(t isa.Type) operand { return operand{inst: in, typ: t, perLane: in.class == vector} }

// bits reads the value at the width that it was written.
func (in *inst) bits() operand { return in.as(isa.Unsigned(in.size)) }

func fixed(file isa.File, t isa.Type) operand { return operand{reg: isa.Reg{File: file}, typ: t} }

// recomputable reports whether the value needs no other to be made again.
func (in *inst) recomputable() bool {
	return in.pure && !in.whole && !slices.ContainsFunc(in.args, func(o operand) bool { return o.inst != nil })
}

// access is what decides whether a load and a store may become a bridge pair.
type access struct {
	size int
	// A load knows its memory and how many stores had gone there. A store knows
	// the load that it could pair with.
	memory isa.Reg
	stores int
	source *inst
}

// region is a stretch of code that runs once (the kernel), at most once (an arm
// of a When) or any number of times (a loop).
type region struct {
	parent *region
	body   []*inst
	Origin

	loop      bool
	loops     int   // how many hold its body
	counter   *node // of a loop
	masked    bool  // its test narrows the mask
	underMask bool  // it is masked, or one around it is
	closed    bool  // lowering has left it

	// The body runs while test holds: a write to the mask if the region is
	// masked, else a branch that is taken. Skip is the opposite branch.
	test   *inst
	skip   string
	enters bool // the first test is known to hold

	carries []*carry
	first   *region // the arm whose mask this one inverts
	restore *inst   // sets the mask back

	live       bool
	start, end int
}

// carry is one place that holds init before a region, param inside it, next at
// its end and result after it.
type carry struct {
	region                    *region
	init, param, next, result *inst
	live                      bool
}

// walk visits every instruction in order, and after each region its holder.
func (r *region) walk(visit func(*inst)) {
	for _, in := range r.body {
		if in.inner != nil {
			in.inner.walk(visit)
		}
		visit(in)
	}
}
