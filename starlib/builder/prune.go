package builder

import (
	"slices"
	"strings"
)

// prune drops the code that no effect needs, and the copies that carries can do
// without. It then numbers what is left.
func prune(root *region, bridge bool) {
	mark(root)
	sweep(root, bridge)
	number(root, 0)
	noteUses(root)
}

// mark finds what is live, and counts the readers of each value.
func mark(root *region) {
	var work []*inst
	need := func(in *inst) {
		if in != nil && !in.live {
			in.live, work = true, append(work, in)
		}
	}
	read := func(in *inst) {
		if need(in); in != nil {
			in.readers++
		}
	}
	root.walk(func(in *inst) {
		if in.effect {
			need(in)
		}
	})
	for len(work) > 0 {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		for _, o := range in.args {
			read(o.inst)
		}
		r := in.region
		if c := in.carry; c != nil && !c.live {
			c.live = true
			read(c.init)
			read(c.next)
		}
		for ; r.parent != nil && !r.live; r = r.parent {
			r.live = true
			need(r.test)
			need(r.restore)
			if r.first != nil {
				need(r.first.test)
			}
		}
	}
}

func sweep(r *region, bridge bool) {
	r.carries = slices.DeleteFunc(r.carries, func(c *carry) bool { return !c.live })
	var nexts []*inst
	for _, c := range r.carries {
		if v := copied(c.next); v != nil && !slices.Contains(nexts, v) {
			c.next.live, c.next = false, v
		}
		nexts = append(nexts, c.next)
	}
	for _, in := range r.body {
		switch {
		case in.inner != nil && in.inner.live:
			in.live = true
			adoptInits(in.inner)
			sweep(in.inner, bridge)
		case bridge && in.access != nil && in.access.source != nil && in.access.source.readers == 1:
			pair(in.access.source, in)
		}
	}
	r.body = slices.DeleteFunc(r.body, func(in *inst) bool { return !in.live })
}

// copied returns the value that could stand in for a carry's copy of it, or nil.
func copied(in *inst) *inst {
	if !in.copy {
		return nil
	}
	v := in.args[0].inst
	if v == nil || v.region != in.region || v.class != in.class || v.size != in.size || v.carry != nil && v.carry.param == v {
		return nil
	}
	return v
}

// adoptInits lets each carry start from the value itself, where nothing else
// reads it.
func adoptInits(r *region) {
	for _, c := range r.carries {
		if v := copied(c.init); c.live && v != nil && v.readers == 1 && v.carry == nil {
			v.pure, v.whole = false, v.whole || c.init.whole
			c.init.live, c.init = false, v
		}
	}
}

// pair turns a store into the bridge pair that also does its load. The load
// moves down to it, so the handle never waits in a queue.
func pair(load, store *inst) {
	bridged := func(op string) string {
		stem, local := strings.CutSuffix(op[len("v."):], ".local")
		if local {
			return "v." + stem + ".brg.local"
		}
		return "v." + stem + ".brg"
	}
	complete := *store
	complete.op, complete.args = bridged(store.op), slices.Clone(store.args)
	*store = inst{
		op: bridged(load.op), form: load.form, args: load.args, class: scalar, size: 8,
		Origin: load.Origin, region: store.region, live: true, paired: &complete,
	}
	complete.args[0], load.live = store.bits(), false
}

// number gives each instruction, and each region's start and end, its place.
func number(r *region, at int) int {
	r.start = at
	for _, in := range r.body {
		if at++; in.inner != nil {
			at = number(in.inner, at)
		}
		in.at = at
	}
	r.end = at + 1
	for _, c := range r.carries {
		c.param.at, c.result.at = r.start, r.end
	}
	return r.end
}

// noteUses tells each value where it is read, and until when it must be kept.
func noteUses(r *region) {
	for _, c := range r.carries {
		c.init.use(r.parent, r.start)
	}
	if r.test != nil {
		r.test.useOperands(r, r.start)
	}
	for _, in := range r.body {
		if in.inner != nil {
			noteUses(in.inner)
		}
		if in.useOperands(r, in.at); in.paired != nil {
			in.paired.useOperands(r, in.at)
		}
	}
	for _, c := range r.carries {
		c.next.use(r, r.end)
	}
}

func (in *inst) useOperands(r *region, at int) {
	for _, o := range in.args {
		if o.inst != nil {
			o.inst.use(r, at)
		}
	}
}

func (in *inst) use(r *region, at int) {
	in.uses, in.end = append(in.uses, at), max(in.end, at)
	for ; r != in.region; r = r.parent {
		if r.loop { // the next round needs it again
			in.end = max(in.end, r.end)
		}
	}
}
