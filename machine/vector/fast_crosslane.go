package vector

import (
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

func tuneReduce(s *step) {
	switch s.in.Op.Operation {
	case "add":
		s.fast = fastSum
	case "max", "min":
		s.fast = fastExtreme
	}
}

func fastSum(e *Engine, s *step) bool {
	o := &s.src[0]
	size := int(o.size)
	lanes := e.packed(o, size, 0)
	if p := e.P(); p != allLanes {
		kept := simd.Ptr(&e.scratch[1])
		simd.Keep(kept, lanes, p, size)
		lanes = kept
	}
	sum := simd.Sum(lanes, size, o.sign != 0)
	if t := &e.totals; s.result >= 0 && t.deferred == nil {
		t.part = sum
		t.results[s.result] += sum
	} else {
		e.writePart(s, sum)
	}
	return true
}

func fastExtreme(e *Engine, s *step) bool {
	o := &s.src[0]
	size := int(o.size)
	lanes := e.packed(o, size, 0)
	if p := e.P(); p != allLanes {
		filled := simd.Ptr(&e.scratch[1])
		simd.Broadcast(filled, s.in.Op.Identity(s.in.Src[0].Type), size)
		simd.Select(filled, lanes, filled, p, size)
		lanes = filled
	}
	lo, hi := simd.Extremes(lanes, size, o.sign != 0)
	e.writePart(s, pick(s.in.Op.Operation == "min", lo, hi))
	return true
}

// permutation is where a shuffle's lanes came from when it last ran.
type permutation struct {
	from            [isa.Lanes]uint8
	segment, offset uint64
	valid           bool
}

func fastShuffle(e *Engine, s *step) bool {
	perm := &e.shuffles[s.shuffle]
	if segment, offset := e.scalar(&s.src[1]), e.scalar(&s.src[2]); !perm.valid || perm.segment != segment || perm.offset != offset {
		*perm = permutation{segment: segment, offset: offset, valid: true}
		for lane := range perm.from {
			perm.from[lane] = uint8(s.fn(&s.intEnv, uint64(lane), segment, offset))
		}
	}
	lanes := e.packed(&s.src[0], s.size, 0)
	if e.exists != allLanes {
		existing := simd.Ptr(&e.scratch[1])
		simd.Keep(existing, lanes, e.exists, s.size)
		lanes = existing
	}
	dst := e.room(s)
	simd.Permute(dst, lanes, &perm.from, s.size)
	e.pushResized(s, dst, s.size, false, e.P())
	return true
}
