package backend

import (
	"slices"
	"strings"
)

// prune drops the code that no effect needs, and counts the readers of each
// value that is left.
func prune(root *Region) {
	mark(root)
	root.eachRegion(func(r *Region) {
		r.Carries = slices.DeleteFunc(r.Carries, func(c *Carry) bool { return !c.live })
		r.Body = slices.DeleteFunc(r.Body, func(in *Inst) bool {
			if in.Inner != nil {
				return !in.Inner.live
			}
			return !in.live
		})
		for _, in := range r.Body {
			if in.readers == 0 && in.Access != nil && in.Access.WithoutResult != "" {
				in.Op, in.Class = in.Access.WithoutResult, NoValue
			}
		}
	})
}

// unmark forgets what an earlier call of mark found.
func unmark(root *Region) {
	forget := func(in *Inst) { in.live, in.readers = false, 0 }
	root.eachRegion(func(r *Region) {
		r.live = false
		if r.Test != nil {
			forget(r.Test)
		}
		for _, c := range r.Carries {
			c.live = false
			forget(c.Param)
			forget(c.Result)
		}
		for _, in := range r.Body {
			forget(in)
		}
	})
}

// mark finds what is live: the effects, what they read, and the regions that hold them.
func mark(root *Region) {
	unmark(root)
	var work []*Inst
	need := func(in *Inst) {
		if in != nil && !in.live {
			in.live = true
			work = append(work, in)
		}
	}
	read := func(in *Inst) {
		if in != nil {
			need(in)
			in.readers++
		}
	}
	enter := func(r *Region) {
		for ; r != nil && !r.live; r = r.Parent {
			r.live = true
			need(r.Test)
			for _, write := range r.MaskWrites {
				need(write)
			}
		}
	}
	root.walk(func(in *Inst) {
		if in.Effect {
			need(in)
		}
	})
	for len(work) > 0 {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		for _, o := range in.Args {
			read(o.Inst)
		}
		if c := in.Carry; c != nil && !c.live {
			c.live = true
			read(c.Init)
			read(c.Next)
		}
		enter(in.Region)
	}
}

// dropCopies lets a carry take a value itself in place of a copy of it, wherever
// the value has no other use for its place.
func dropCopies(root *Region) {
	dropped := map[*Inst]bool{}
	root.eachRegion(func(r *Region) {
		nexts := map[*Inst]bool{}
		for _, c := range r.Carries {
			if v := copiedValue(c.Next); v != nil && !v.isParam() && !nexts[v] {
				dropped[c.Next] = true
				c.Next = v
			}
			nexts[c.Next] = true
			if v := copiedValue(c.Init); v != nil && v.readers == 1 {
				v.Whole = v.Whole || c.Init.Whole
				dropped[c.Init] = true
				c.Init = v
			}
		}
	})
	root.eachRegion(func(r *Region) {
		r.Body = slices.DeleteFunc(r.Body, func(in *Inst) bool { return dropped[in] })
	})
}

// copiedValue returns the value that could stand in for a carry's copy of it, or nil.
func copiedValue(in *Inst) *Inst {
	if !in.Copy {
		return nil
	}
	source := in.Args[0]
	v := source.Inst
	if v == nil || v.Region != in.Region || v.Class != in.Class || v.Size != in.Size || source.Type.Size() != in.Size {
		return nil
	}
	return v
}

// pairBridges turns each store that is its load's only reader into a bridge
// pair. The load moves down to the store, because a handle cannot be moved and
// so must never wait in a queue.
func pairBridges(root *Region) {
	moved := map[*Inst]bool{}
	root.walk(func(store *Inst) {
		if store.Access == nil || store.Access.Source == nil || store.Access.Source.readers != 1 {
			return
		}
		load := store.Access.Source
		moved[load] = true
		second := *store
		second.Op, second.Args = bridgeMnemonic(store.Op), slices.Clone(store.Args)
		*store = Inst{
			Op: bridgeMnemonic(load.Op), Form: load.Form, Args: load.Args, Origin: load.Origin,
			Class: Uniform, Size: 8, ScalarOnly: true, Effect: true, Guarded: store.Guarded,
			Region: store.Region, Access: store.Access, paired: &second,
		}
		second.Args[0] = store.Bits()
	})
	root.eachRegion(func(r *Region) {
		r.Body = slices.DeleteFunc(r.Body, func(in *Inst) bool { return moved[in] })
	})
}

func bridgeMnemonic(op string) string {
	stem, local := strings.CutSuffix(op[len("v."):], ".local")
	if local {
		return "v." + stem + ".brg.local"
	}
	return "v." + stem + ".brg"
}
