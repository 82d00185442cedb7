package backend

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/machine/isa"
)

// slot is a home on the stack, for a spilled value or a demoted carry.
type slot struct {
	class Class
	size  int
	// A whole slot is loaded and stored with every lane on.
	whole bool

	// The slot is in use from one place in the code to another. layOutStack finds
	// those, and the offset.
	from, to int
	offset   int
}

func (s *slot) bytes() int {
	if s.class == Uniform {
		return 8
	}
	return s.size * isa.Lanes
}

// rewriter gives every use of a victim a value of its own, made just before it.
//
// A spilled value is stored once, where it is made, so that every path and every
// lane finds it. A demoted carry becomes a variable on the stack: its Init and its
// Next are stored where they are made, and its Param and its Result are loaded.
type rewriter struct {
	*victims
	// loadFrom has the slot that holds each value that is not kept in a queue.
	loadFrom map[*Inst]*slot
	// storeTo has the slots that a value goes to when it is made.
	storeTo map[*Inst][]*slot
	// renamed has the load that stands for a Param all through a round.
	renamed map[*Inst]*Inst
	// firstArgs has the operands that each pure instruction had before the rewriting.
	firstArgs map[*Inst][]Operand

	// region is being rewritten, and body is its new code so far.
	region *Region
	body   []*Inst
}

func (v *victims) rewrite(root *Region) {
	if v.empty() {
		return
	}
	w := &rewriter{
		victims: v, loadFrom: map[*Inst]*slot{}, storeTo: map[*Inst][]*slot{},
		renamed: map[*Inst]*Inst{}, firstArgs: map[*Inst][]Operand{},
	}
	root.eachRegion(w.assignSlots)
	w.region = root
	w.statements(root)
	root.Body = w.body
	dropUnread(root)
}

func (w *rewriter) assignSlots(r *Region) {
	spill := func(v *Inst) {
		if w.spilled[v] {
			s := &slot{class: v.Class, size: v.Size, whole: v.Whole}
			w.loadFrom[v] = s
			w.storeTo[v] = append(w.storeTo[v], s)
		}
	}
	for _, in := range r.Body {
		spill(in)
	}
	for _, c := range r.Carries {
		if !w.demoted[c] {
			spill(c.Result)
			continue
		}
		s := &slot{class: c.Param.Class, size: c.Param.Size, whole: c.Init.Whole || c.Param.Whole || c.Next.Whole || c.Result.Whole}
		w.loadFrom[c.Param], w.loadFrom[c.Result] = s, s
		w.storeTo[c.Init] = append(w.storeTo[c.Init], s)
		w.storeTo[c.Next] = append(w.storeTo[c.Next], s)
	}
}

func (w *rewriter) add(in *Inst) *Inst {
	in.Region = w.region
	w.body = append(w.body, in)
	return in
}

func (w *rewriter) statements(r *Region) {
	for _, in := range r.Body {
		if in.Inner != nil {
			w.inner(in)
			continue
		}
		if in.Pure {
			w.firstArgs[in] = in.Args
		}
		in.Args = w.operands(in.Args, in.Origin)
		if in.paired != nil {
			copy(in.paired.Args[1:], w.operands(in.paired.Args[1:], in.Origin))
		}
		w.made(w.add(in))
	}
}

// operands returns a list in which no value is a victim, adding code as needed.
func (w *rewriter) operands(list []Operand, origin Origin) []Operand {
	list = slices.Clone(list)
	standIns := map[*Inst]*Inst{}
	for i, o := range list {
		if o.Inst == nil {
			continue
		}
		if standIns[o.Inst] == nil {
			standIns[o.Inst] = w.use(o.Inst, origin)
		}
		list[i].Inst = standIns[o.Inst]
	}
	return list
}

// use returns the value to read for v.
func (w *rewriter) use(v *Inst, origin Origin) *Inst {
	switch {
	case w.renamed[v] != nil:
		return w.renamed[v]
	case w.loadFrom[v] != nil:
		return w.load(w.loadFrom[v], origin)
	case w.recomputed[v] > 0:
		first := len(w.body)
		again := w.recompute(v, v.end)
		// The mask may be empty here, so what a whole value is made from must be whole too.
		for _, part := range w.body[first:] {
			part.Whole = part.Whole || v.Whole
		}
		return again
	}
	return v
}

// recompute makes v again, by the recipe that chose it as a victim.
func (w *rewriter) recompute(v *Inst, until int) *Inst {
	again := *v
	again.clone = true
	again.Args = slices.Clone(w.firstArgs[v])
	for i, o := range again.Args {
		switch {
		case o.Inst == nil:
		case o.Inst.end < until && w.loadFrom[o.Inst] == nil:
			again.Args[i].Inst = w.recompute(o.Inst, until)
		default:
			again.Args[i].Inst = w.use(o.Inst, v.Origin)
		}
	}
	return w.add(&again)
}

func (w *rewriter) load(s *slot, origin Origin) *Inst {
	return w.add(&Inst{
		Class: s.class, Size: s.size, Whole: s.whole, ScalarOnly: true,
		Origin: Origin{Script: origin.Script}, slot: s, resident: true,
	})
}

// made stores a value that has just been defined to the slots that take it.
func (w *rewriter) made(v *Inst) {
	for _, s := range w.storeTo[v] {
		source := v
		if w.demoted[v.Carry] {
			source = w.use(v, v.Origin)
		}
		w.add(&Inst{Args: []Operand{source.Bits().InScalar()}, Origin: v.Origin, slot: s, Effect: true})
	}
	v.resident = v.resident || w.spilled[v]
}

// inner rewrites the region that holder stands for.
func (w *rewriter) inner(holder *Inst) {
	r := holder.Inner
	carries := r.Carries
	r.Carries = slices.DeleteFunc(slices.Clone(carries), func(c *Carry) bool { return w.demoted[c] })
	kept := slices.Clone(r.Carries)
	for _, c := range kept {
		c.Init = w.use(c.Init, r.Origin)
	}
	tested := w.enterTest(r)

	outerBody := w.body
	w.region, w.body = r, nil
	for _, c := range carries {
		// The store of Next would overwrite a Param that is still to be read.
		if w.demoted[c] && c.Param.end > c.Next.at {
			first := w.load(w.loadFrom[c.Param], r.Origin)
			first.resident = false
			w.renamed[c.Param] = first
		}
	}
	for _, c := range carries {
		w.made(c.Param)
	}
	w.statements(r)
	for _, c := range kept {
		c.Next = w.use(c.Next, r.Origin)
	}
	for i, c := range r.Carries[len(kept):] {
		delete(w.renamed, tested[i])
		c.Next = w.use(tested[i], r.Origin)
	}
	r.Body = w.body

	w.region, w.body = r.Parent, outerBody
	w.add(holder)
	for _, c := range carries {
		w.made(c.Result)
	}
}

// enterTest brings the operands of a region's test into the queues. A loop tests
// again after its last move, when nothing may be pushed. So each victim that it
// reads gets a carry, and enterTest returns those victims.
func (w *rewriter) enterTest(r *Region) (tested []*Inst) {
	for i, o := range r.testOperands() {
		if o.Inst == nil {
			continue
		}
		first := w.use(o.Inst, r.Origin)
		r.Test.Args[i].Inst = first
		if r.Loop && w.has(o.Inst) && w.renamed[o.Inst] == nil {
			c := r.NewCarry(first.Class, first.Size)
			c.Init, c.Param.resident = first, true
			r.Test.Args[i].Inst = c.Param
			tested = append(tested, o.Inst)
		}
	}
	return tested
}

// dropUnread removes the first computation of each value that is now made again
// at all of its uses.
func dropUnread(root *Region) {
	analyze(root)
	var all []*Inst
	root.walk(func(in *Inst) { all = append(all, in) })
	unread := map[*Inst]bool{}
	for _, in := range slices.Backward(all) {
		if !in.Pure || in.readers > 0 {
			continue
		}
		unread[in] = true
		for _, o := range in.Args {
			if o.Inst != nil {
				o.Inst.readers--
			}
		}
	}
	root.eachRegion(func(r *Region) {
		r.Body = slices.DeleteFunc(r.Body, func(in *Inst) bool { return unread[in] })
	})
}

// layOutStack gives every slot an offset, reusing those that are free, and
// completes the instructions that reach them. It returns the bytes in use.
func layOutStack(root *Region) (size int) {
	type row struct{ offset, bytes, busyUntil int }
	var rows []row
	for _, s := range slotsInUse(root) {
		i := slices.IndexFunc(rows, func(r row) bool { return r.bytes == s.bytes() && r.busyUntil < s.from })
		if i < 0 {
			i = len(rows)
			rows = append(rows, row{offset: size, bytes: s.bytes()})
			size += s.bytes()
		}
		s.offset, rows[i].busyUntil = rows[i].offset, s.to
	}
	root.walk(func(in *Inst) {
		if in.slot != nil {
			in.Op, in.Form = in.slot.instruction(in.Class == NoValue)
		}
	})
	return size
}

// slotsInUse finds when each slot is needed, and lists them by their start.
func slotsInUse(root *Region) []*slot {
	var slots []*slot
	root.walk(func(in *Inst) {
		s := in.slot
		if s == nil {
			return
		}
		if s.from == 0 {
			s.from = in.at
			slots = append(slots, s)
		}
		s.to = max(s.to, in.at)
		for r := in.Region; r.start > s.from; r = r.Parent {
			if r.Loop {
				s.to = max(s.to, r.end)
			}
		}
	})
	return slots
}

// instruction returns the mnemonic and the form of a load or a store of the slot.
// On the stack, a bare lc0 term is the lane's number in its group.
func (s *slot) instruction(store bool) (op, form string) {
	direction, data := "l", ""
	if store {
		direction, data = "s", "%s, "
	}
	if s.class == Uniform {
		return "l." + direction + "di", fmt.Sprintf("%s[ts, %d]", data, s.offset)
	}
	lane := "lc0" + ShiftText(bits.TrailingZeros(uint(s.size)))
	return "v." + direction + isa.WidthName(s.size) + "i", fmt.Sprintf("%s[ts, %s, %d]", data, lane, s.offset)
}
