package backend

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// Line is one line of assembly: a label, an instruction or a comment.
type Line struct {
	Label, Op, Operands, Comment string
	Origin
	// Probes run just before the instruction.
	Probes []isa.Probe
}

func (l Line) String() string {
	if l.Label != "" {
		return l.Label + ":"
	}
	if l.Op == "" {
		return "# " + l.Comment
	}
	text := strings.TrimRight(fmt.Sprintf("    %-11s %s", l.Op, l.Operands), " ")
	if l.Comment != "" {
		return text + "    # " + l.Comment
	}
	return text
}

// ShiftText returns what follows an operand that is shifted left by n.
func ShiftText(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("<<%d", n)
}

// Destination returns the text of a push on a queue, at a width in bytes.
func Destination(q isa.File, size int) string {
	return "->" + isa.Reg{File: q}.String() + "." + isa.WidthName(size)
}

// Text returns the operand as the assembly has it, if it is in the given register.
func (o Operand) Text(reg isa.Reg, reuse bool) string {
	text := reg.String()
	if reg.File.Tile() {
		return text
	}
	if reuse && reg.File.Vector() {
		text += ".reuse"
	}
	return text + "." + o.Type.String()
}

// emitter writes the steps of a path as lines.
type emitter struct {
	Code
	values []*Inst
	// slotBytes is the part of the stack that slots take. The mask is kept after it.
	slotBytes int
	labels    int

	// origin and weight are those of the lines that are being written.
	origin Origin
	weight float64
	// probes wait for the next instruction.
	probes []isa.Probe
}

func emit(root *Region, last *step, values []*Inst, slotBytes int) Code {
	e := &emitter{Code: Code{StackBytes: slotBytes}, values: values, slotBytes: slotBytes}
	e.body(root, last)
	e.origin = Origin{}
	e.write("bstop", "")
	return e.Code
}

func (e *emitter) write(op, operands string) *Line {
	e.Lines = append(e.Lines, Line{Op: op, Operands: operands, Origin: e.origin, Probes: e.probes})
	e.probes = nil
	e.Cost += e.weight
	return &e.Lines[len(e.Lines)-1]
}

func (e *emitter) writeOverhead(op, operands string) {
	e.write(op, operands)
	e.Overhead += e.weight
}

// label writes a label. Probes must not pass it, since another path comes that
// way, so they get an instruction that does nothing.
func (e *emitter) label(name string) {
	if len(e.probes) > 0 {
		e.write("l.addi", "p.ud, 0, ->p")
	}
	e.Lines = append(e.Lines, Line{Label: name})
}

// body writes the path through a region that ends with the given step.
func (e *emitter) body(r *Region, last *step) {
	var steps []*step
	var origins []Origin
	// A move belongs to the line of the instruction that it makes room for.
	origin := r.Origin
	for s := last; s != nil; s = s.prev {
		if s.inst != nil {
			origin = Origin{Script: s.inst.Script}
		}
		steps, origins = append(steps, s), append(origins, origin)
	}
	for i, s := range slices.Backward(steps) {
		e.origin, e.weight = origins[i], r.weight
		switch s.action {
		case runInst:
			e.instruction(s)
		case moveValue, copyValue:
			e.move(s)
		case padQueue:
			e.pad(s.to)
		case runRegion:
			e.region(s)
		}
	}
}

func (e *emitter) move(s *step) {
	v := e.values[s.prev.after.at(s.from)]
	source := v.Bits().Text(s.from.register(), s.action == copyValue)
	switch {
	case !s.to.isScalar():
		e.writeOverhead("v.mov", source+", "+Destination(s.to.file(), v.Size))
	case s.from.queue.isScalar():
		e.writeOverhead("addi", s.from.register().String()+", 0, "+Destination(s.to.file(), 8))
	default:
		e.writeOverhead("l.addi", source+", 0, "+Destination(s.to.file(), 8))
	}
}

func (e *emitter) pad(q queue) {
	if q.isScalar() {
		e.writeOverhead("addi", "zero, 0, "+Destination(q.file(), 8))
	} else {
		e.writeOverhead("v.mov", "zero.ub, "+Destination(q.file(), 1))
	}
}

// register returns where an operand is, in a layout.
func (e *emitter) register(o Operand, l *layout) isa.Reg {
	if o.Inst != nil {
		c, _ := l.find(o.Inst.id)
		return c.register()
	}
	if e.slotBytes > 0 && o.Reg.File == isa.OutputTile && o.Reg.Index > 0 {
		o.Reg.Index++ // The stack takes the place of to1.
	}
	return o.Reg
}

// sources returns the text of an instruction's operands. A vector register is
// released unless its value is to be kept.
func (e *emitter) sources(in *Inst, l *layout, keep func(*Inst) bool) string {
	texts := make([]any, len(in.Args))
	for i, o := range in.Args {
		reg := e.register(o, l)
		if isa.FormOf(in.Op) == isa.Plain {
			texts[i] = reg.String() // A 32-bit form reads whole registers.
		} else {
			texts[i] = o.Text(reg, o.Inst != nil && keep(o.Inst))
		}
	}
	return fmt.Sprintf(in.Form, texts...)
}

func (e *emitter) instruction(s *step) {
	in, before := s.inst, s.prev.after
	e.origin = in.Origin
	if in.Probe != nil {
		e.probe(in, &before)
		return
	}
	readLater := func(v *Inst) bool { return v.end > in.at }
	op := in.Op
	operands := e.sources(in, &before, func(v *Inst) bool { return readLater(v) || in.paired != nil && in.paired.reads(v) })
	if in.Class != NoValue {
		size := in.Size
		if !s.to.isScalar() {
			op = "v." + op[len("l."):]
		} else if in.Modes == "" {
			size = 8
		}
		operands += ", " + Destination(s.to.file(), size) + in.Modes
	}
	if in.Class == NoValue && in.Guarded && !readsVector(in, &before) {
		op = "l." + op[len("v."):]
	}
	if in.slot != nil {
		e.reachStack(in, op, operands)
		return
	}
	e.write(op, operands).Comment = in.Comment
	if in.clone || in.Avoidable {
		e.Overhead += e.weight
	}
	if store := in.paired; store != nil {
		before.push(s.to, in.id)
		e.origin = store.Origin
		e.write(store.Op, e.sources(store, &before, readLater))
	}
}

// readsVector reports whether any of an instruction's values is in a vector queue.
func readsVector(in *Inst, l *layout) bool {
	return slices.ContainsFunc(in.Args, func(o Operand) bool { return o.Inst != nil && !l.inScalar(o.Inst.id) })
}

// reachStack writes a load or a store of a slot, with every lane on if it is whole.
func (e *emitter) reachStack(in *Inst, op, operands string) {
	if !in.masked || !in.slot.whole || in.slot.class == Uniform {
		e.writeOverhead(op, operands)
		return
	}
	maskSlot := fmt.Sprintf("[ts, %d]", e.slotBytes)
	e.StackBytes = e.slotBytes + 8
	e.writeOverhead("l.sdi", "p.ud, "+maskSlot)
	e.writeOverhead("l.subi", "zero.ud, 1, ->p")
	e.writeOverhead(op, operands)
	e.writeOverhead("l.ldi", maskSlot+", ->p")
}

// probe gives a probe its registers, and leaves it for the next instruction.
func (e *emitter) probe(in *Inst, l *layout) {
	args := in.Args
	nextOperand := func() isa.Operand {
		o := args[0]
		args = args[1:]
		return isa.Operand{Reg: e.register(o, l), Type: o.Type, Reuse: true}
	}
	probe := *in.Probe
	probe.Script, probe.Items = in.Script, slices.Clone(probe.Items)
	if in.HasCondition {
		probe.Condition = nextOperand()
	}
	for i, item := range probe.Items {
		if item.Value.File != isa.NoFile {
			probe.Items[i].Value = nextOperand()
		}
	}
	e.probes = append(e.probes, probe)
}

// region writes a loop or an arm. A loop tests at its bottom, and once more
// before its first round unless that is sure to run.
func (e *emitter) region(s *step) {
	r := s.inst.Inner
	e.labels++
	top, done := fmt.Sprintf(".loop%d", e.labels), fmt.Sprintf(".done%d", e.labels)
	if !r.Loop {
		top = fmt.Sprintf(".arm%d", e.labels)
	}
	atTest := r.rename(s.prev.after, (*Carry).initValue, (*Carry).paramValue)
	// A branch that compares reaches 4 KB, and a jump or a branch on the mask 4 MB.
	const reach, longestInstruction = 4000, 8
	far := !r.Masked && maxLines(s.inner) > reach/longestInstruction

	switch {
	case r.Enters:
	case far:
		e.branch(r, &atTest, true, top)
		e.write("j", done)
	default:
		e.branch(r, &atTest, false, done)
	}
	if r.Loop || far {
		e.label(top)
	}
	e.body(r, s.inner)
	e.origin = r.Origin
	switch {
	case !r.Loop:
	case far:
		e.branch(r, &atTest, false, done)
		e.write("j", top)
	default:
		e.branch(r, &atTest, true, top)
	}
	if !r.Enters || far {
		e.label(done)
	}
}

// maxLines bounds the instructions that a path is written as.
func maxLines(last *step) (lines int) {
	// No step but a region takes more than a load of a whole slot, and no region's
	// own tests take more than this either.
	const mostForOneStep = 5
	for s := last; s != nil; s = s.prev {
		switch {
		case s.action == runRegion:
			lines += mostForOneStep + maxLines(s.inner)
		case s.action == runInst && (s.inst.slot != nil || s.inst.paired != nil):
			lines += mostForOneStep
		default:
			lines++
		}
	}
	return lines
}

// branch writes a region's test, and a branch that is taken if the body is to
// run, or else one that is taken if it is not.
func (e *emitter) branch(r *Region, l *layout, ifBodyRuns bool, label string) {
	operands := ""
	if r.Test != nil {
		operands = e.sources(r.Test, l, func(*Inst) bool { return true })
	}
	if r.Masked && r.Test != nil {
		e.write(r.Test.Op, operands)
	}
	switch {
	case r.Masked && ifBodyRuns:
		e.write("b.nz", label)
	case r.Masked:
		e.write("b.z", label)
	case ifBodyRuns:
		e.write(r.Test.Op, operands+", "+label)
	default:
		e.write(r.Skip, operands+", "+label)
	}
}
