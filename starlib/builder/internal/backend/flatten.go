package backend

import (
	"slices"

	"example.com/lxsh/machine/isa"
)

// maxFlatArm is the most instructions that an arm may have and still run under
// an empty mask, instead of being branched over.
const maxFlatArm = 6

// flatten splices each short masked arm into the code around it. That saves the
// branch, and the moves that would make both paths leave the queues alike.
func flatten(root *Region) {
	replacements := map[*Inst]*Inst{}
	root.eachRegion(func(r *Region) {
		var body []*Inst
		for _, in := range r.Body {
			if in.Inner != nil && canFlatten(in.Inner) {
				body = append(body, dissolve(in.Inner, replacements)...)
			} else {
				body = append(body, in)
			}
		}
		r.Body = body
	})
	root.walk(func(in *Inst) {
		replaceOperands(in, replacements)
		if in.Inner != nil && in.Inner.Test != nil {
			replaceOperands(in.Inner.Test, replacements)
		}
	})
}

func canFlatten(r *Region) bool {
	if r.Loop || !r.Masked || len(r.Body) > maxFlatArm {
		return false
	}
	return !slices.ContainsFunc(r.Body, func(in *Inst) bool { return in.Inner != nil || in.Guarded })
}

// dissolve returns the body of a masked arm as part of its parent, and notes
// which value now stands for each of its results.
func dissolve(r *Region, replacements map[*Inst]*Inst) []*Inst {
	for _, c := range r.Carries {
		// Next merges the arm's value into Param, and Init is a copy of the old value.
		merge, old := c.Next, c.Init.Args[0]
		fresh := merge.Args[1].Inst
		if old.Reg.File == isa.Zero && fresh != nil && fresh.Region == r && fresh.ZeroesOffLanes() && fresh.Size == merge.Size {
			fresh.Whole = true
			replacements[c.Result] = fresh
			continue
		}
		if old.Inst != nil {
			old.Inst.Whole = true
		}
		merge.Args[2] = old
		replacements[c.Result] = merge
	}
	for _, write := range r.MaskWrites {
		write.Effect = true
	}
	for _, in := range r.Body {
		in.Region = r.Parent
	}
	return r.Body
}

// replaceOperands makes an instruction read what stands for its operands. That
// is always a whole value, so it needs no mark from the one that it replaces.
func replaceOperands(in *Inst, replacements map[*Inst]*Inst) {
	for i, o := range in.Args {
		if v := replacements[o.Inst]; v != nil {
			in.Args[i].Inst = v
		}
	}
}
