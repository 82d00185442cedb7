package builder

import (
	"fmt"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder/internal/backend"
)

func (s reduce) lower(l *lowering) {
	in := l.add(&inst{Op: s.op.Name, Form: "%s", Args: []operand{l.value(s.source)}})
	if s.into != nil {
		in.Form, in.Effect = "%s, ->"+s.into.String()+".d", true
		return
	}
	in.Class, in.Size, in.ScalarOnly = backend.Uniform, s.result.typ.Size(), true
	l.define(s.result, in)
}

func (s shuffle) lower(l *lowering) {
	size := s.source.typ.Size()
	home, here := l.homes[s.home], l.frame
	l.frame = home
	source := l.value(s.source)
	l.frame = here
	madeUnderItsMask := source.Inst != nil && source.Inst.Region == home.region && source.Inst.ZeroesOffLanes()
	if home.underMask && !madeUnderItsMask {
		// The masked copy says what the lanes that are off hold, wherever the
		// value itself was computed.
		source = l.addTo(home, vectorInst("v.addi", "%s, 0", size, source.As(isa.Unsigned(size)))).Bits()
	}
	if source.Inst != nil && here.underMask {
		source.Inst.Whole = true
	}
	in := vectorInst("v.shfl."+s.kind, "", size, source)
	if s.kind != "bfly" {
		in.Args = append(in.Args, l.value(s.segment))
	}
	const maxImmediate = 1<<14 - 1
	if s.offset.isConst() && s.offset.bits <= maxImmediate {
		in.Op, in.Form = "v.shfli."+s.kind, fmt.Sprintf("%s, %d", placeholders(len(in.Args)), s.offset.bits)
	} else {
		in.Args = append(in.Args, l.value(s.offset))
		in.Form = placeholders(len(in.Args))
	}
	l.define(s.result, l.add(in))
}

// lower folds each segment as a tree of butterfly shuffles, and then hands the
// result of the segment's first lane to all of its lanes. Only that lane is sure
// to be right when the group ends inside the segment.
//
// The tree passes through lanes that are off. So it runs with every lane on, and
// those lanes start from the identity of the operation.
func (s segmentedReduce) lower(l *lowering) {
	t := s.source.typ
	size, typed, raw := t.Size(), suffix(t), isa.Unsigned(t.Size())
	identity := constant(t, s.op.Identity(typed))
	// Nothing here is pure, because it must not leave the stretch with every lane on.
	emit := func(mnemonic, form string, args ...operand) operand {
		return l.add(vectorInst(mnemonic, form, size, args...)).As(typed)
	}
	// A lane that does not exist reads as 0, which two flips turn into the identity.
	flip := func(v operand) operand {
		if identity.is(0) {
			return v
		}
		return emit("v.xor", "%s, %s", v.As(raw), l.value(identity).As(raw))
	}

	v := l.value(s.source)
	var restore *inst
	if l.frame.underMask {
		filler := l.value(identity)
		if filler.Inst != nil {
			filler.Inst.Whole = true
		}
		v = emit(backend.MaskSelect, placeholders(3), backend.Fixed(isa.P), v, filler)
		v.Inst.Whole = true
		restore, _ = l.saveMask()
		l.add(setAllLanes()).Effect = true
	}
	combine := "v." + s.op.Operation
	if t.IsFloat() {
		// As in the machine's reductions, NaNs alone give the identity, and a sum is never -0.
		v = emit(combine, "%s, %s", v, l.value(identity))
	}
	for distance := 1; distance < s.segment; distance *= 2 {
		other := flip(emit("v.shfli.bfly", fmt.Sprintf("%%s, %d", distance), flip(v)))
		v = emit(combine, "%s, %s", v, other)
	}
	if restore != nil {
		v.Inst.Whole = true
		l.add(restore).Effect = true
	}
	segment := l.value(integer(condType, int64(s.segment)))
	l.define(s.result, emit("v.shfli.idx", "%s, %s, 0", v, segment).Inst)
}
