package builder

import (
	"fmt"
	"slices"

	"example.com/lxsh/machine/isa"
)

// allocator writes the code while following what the queues hold.
//
// A region leaves the queues as it found them. So a value that loses its place
// inside one must not have had a place at its start: it is banned, and the pass
// is done again. The same goes for learning that there is a stack.
type allocator struct {
	target Target
	pushes [2][]int // for each class, how many there are up to each place

	banned   map[*inst]bool
	stack    bool // there is one, which shifts the outputs after the first
	laneBase bool // it holds vectors, so each lane has its address in a register
	again    bool

	pass
}

// pass is the state of one attempt.
type pass struct {
	regs   layout
	frames []frame
	now    int
	origin Origin
	masked bool // some lanes may be off
	slots  map[*inst]*slot
	lines  []line
	labels int
}

// frame is the layout at a region's start, and the one that its end must have.
type frame struct{ entry, exit layout }

func allocate(root *region, target Target) *allocator {
	a := &allocator{target: target, banned: map[*inst]bool{}}
	a.countPushes(root)
	for a.again = true; a.again; {
		laneBase := a.laneBase
		a.pass, a.again = pass{slots: map[*inst]*slot{}}, false
		a.body(root)
		a.origin = Origin{}
		a.write("bstop", "")
		if !laneBase && a.needsLaneBase() {
			a.laneBase, a.again = true, true
			clear(a.banned)
		}
	}
	return a
}

// countPushes counts a region's start as enough to push anything off.
func (a *allocator) countPushes(root *region) {
	a.pushes = [2][]int{make([]int, root.end+1), make([]int, root.end+1)}
	root.walk(func(in *inst) {
		if in.inner != nil {
			a.pushes[scalar][in.inner.start], a.pushes[vector][in.inner.start] = depth, depth
		} else if in.class != noValue {
			a.pushes[in.class][in.at]++
		}
	})
	for _, counts := range a.pushes {
		for i := range counts[1:] {
			counts[i+1] += counts[i]
		}
	}
}

func (a *allocator) body(r *region) {
	for _, in := range r.body {
		if in.inner != nil {
			a.region(in.inner)
			continue
		}
		a.now, a.origin = in.at, in.Origin
		if in.paired != nil {
			a.bridge(in)
		} else {
			a.instruction(in)
		}
		a.retire()
	}
}

// retire forgets the values that nothing more will read.
func (a *allocator) retire() { a.regs.drop(func(v *inst) bool { return v.end <= a.now }) }

func (in *inst) operands() []*inst {
	var list []*inst
	for _, o := range in.args {
		if o.inst != nil {
			list = append(list, o.inst)
		}
	}
	return list
}

func (a *allocator) instruction(in *inst) {
	held := in.operands()
	a.fetch(held...)
	if in.class == noValue {
		a.emit(in, isa.NoFile, nil)
		return
	}
	a.emit(in, a.room(in, held, a.now), nil)
	a.offerSpill(in, a.masked)
}

// bridge writes a pair with nothing in between, since a handle cannot be moved.
func (a *allocator) bridge(load *inst) {
	store := load.paired
	held := append(load.operands(), store.operands()[1:]...)
	a.fetch(held...)
	a.emit(load, a.room(load, held, never), store.operands())
	a.origin = store.Origin
	a.emit(store, isa.NoFile, nil)
}

// region writes a loop or an arm.
func (a *allocator) region(r *region) {
	a.now, a.origin = r.start, r.Origin
	a.labels++
	top, done := fmt.Sprintf(".loop%d", a.labels), fmt.Sprintf(".done%d", a.labels)
	outer := a.masked
	a.dropBanned()
	if r.loop {
		want := a.regs
		a.tidy(r, scalar, &want)
		a.tidy(r, vector, &want)
		a.arrange(want)
	} else {
		a.fetch(r.test.operands()...)
		a.test(r, false, done)
		a.dropBanned()
	}
	a.masked = r.underMask
	f := a.enter(r)
	after := f.entry
	// The test goes at the bottom, unless it has something to load.
	atBottom := r.loop && !slices.ContainsFunc(r.test.operands(), func(v *inst) bool { return !a.regs.has(v) })
	if atBottom && !r.enters {
		a.test(r, false, done)
	}
	if r.loop {
		a.label(top)
	}
	if r.loop && !atBottom {
		a.fetch(r.test.operands()...)
		a.test(r, false, done)
		after = a.regs
		after.drop(func(v *inst) bool { return !f.entry.has(v) })
	}
	a.retire()
	a.body(r)
	a.leave(r, f)
	switch {
	case atBottom:
		a.regs, a.now = f.entry, r.start
		a.test(r, true, top)
	case r.loop:
		a.write("j", top)
	}
	if !atBottom || !r.enters {
		a.label(done)
	}
	a.regs, a.now, a.frames = after, r.end, a.frames[:len(a.frames)-1]
	a.results(r)
	a.masked = outer
}

// test writes a region's test, and a branch that is taken if it is as wanted.
func (a *allocator) test(r *region, holds bool, label string) {
	in := *r.test
	if r.masked {
		a.emit(&in, isa.NoFile, nil)
		in = inst{op: "b.nz", form: label}
		if !holds {
			in.op = "b.z"
		}
	} else if in.form += ", " + label; !holds {
		in.op = r.skip
	}
	a.emit(&in, isa.NoFile, nil)
}

func (a *allocator) dropBanned() {
	for _, places := range a.regs {
		for _, v := range values(places[:]) {
			if a.banned[v] {
				a.evict(v)
			}
		}
	}
}

// enter turns each carry's first value into its param, in a queue or in a slot.
func (a *allocator) enter(r *region) frame {
	f := frame{exit: a.regs}
	f.exit.drop(func(v *inst) bool { return v.end < r.end && !r.carried(v) })
	for _, c := range r.carries {
		if !a.regs.has(c.init) {
			s := a.slots[c.init]
			s.to = max(s.to, r.end, c.result.end)
			a.slots[c.param], a.slots[c.result] = s, s
		}
		f.exit.replace(c.init, c.next)
		a.regs.replace(c.init, c.param)
	}
	f.entry = f.exit
	for _, c := range r.carries {
		f.entry.replace(c.next, c.param)
	}
	a.frames = append(a.frames, f)
	return f
}

func (r *region) carried(v *inst) bool {
	return slices.ContainsFunc(r.carries, func(c *carry) bool { return c.init == v })
}

// leave puts each carry's next value where its param was, and the rest back.
func (a *allocator) leave(r *region, f frame) {
	a.now, a.origin = r.end, r.Origin
	for _, c := range r.carries {
		if !f.exit.has(c.next) {
			a.fetch(c.next)
			a.spill(c.next, c.param, c.param.whole && a.masked)
			a.regs.replace(c.next, nil)
		}
	}
	a.arrange(f.exit)
}

func (a *allocator) results(r *region) {
	for _, c := range r.carries {
		if a.regs.has(c.param) {
			a.regs.replace(c.param, c.result)
			a.offerSpill(c.result, r.underMask)
		}
	}
	a.retire()
}

// expected reports whether a region counts on v being in a queue.
func (a *allocator) expected(v *inst) bool {
	return slices.ContainsFunc(a.frames, func(f frame) bool { return f.entry.has(v) })
}

// evict takes v out of the queues, leaving a way to get it back.
func (a *allocator) evict(v *inst) {
	if a.expected(v) {
		banned := v
		if c := v.carry; c != nil && c.param == v && slices.ContainsFunc(a.frames, func(f frame) bool { return f.entry.has(v) && !f.exit.has(v) }) {
			banned = c.init
		}
		a.banned[banned], a.again = true, true
	}
	if !v.recomputable() && a.slots[v] == nil {
		a.slots[v] = &slot{class: v.class, size: v.size, from: v.at, to: v.end}
		a.again = a.again || !a.stack
		a.stack = true
	}
	a.regs.replace(v, nil)
}
