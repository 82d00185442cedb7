package vector

import (
	"math"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// The low bits of these results depend only on the low bits of the sources,
// so they can work at the destination's size.
var wrappingOps = map[string]simd.IntOp{
	"add": simd.Add, "sub": simd.Sub, "mul": simd.Mul, "madd": simd.MulAdd,
	"and": simd.And, "or": simd.Or, "xor": simd.Xor, "sll": simd.ShiftLeft,
}

// extremeOps gives the unsigned operation, and then the signed one.
var extremeOps = map[string][2]simd.IntOp{"min": {simd.Min, simd.MinSigned}, "max": {simd.Max, simd.MaxSigned}}

var divisionOps = map[string]simd.IntOp{"div": simd.Quotient, "rem": simd.Remainder}

// bitTestOps gives the operation whose result a compare tests against 0.
var bitTestOps = map[string]simd.IntOp{"cmp.and": simd.And, "cmp.or": simd.Or}

var relations = map[string]simd.Relation{
	"cmp.eq": simd.Equal, "cmp.ne": simd.NotEqual, "cmp.ltu": simd.Less, "cmp.geu": simd.GreaterEqual,
	"cmp.lt": simd.LessSigned, "cmp.ge": simd.GreaterEqualSigned,
	"feq": simd.Equal, "fne": simd.NotEqual, "flt": simd.Less, "fge": simd.GreaterEqual,
}

// selectLanesPath chooses the fast path of arithmetic that runs in the vector
// lanes. The commonest instructions have paths of their own, most others an
// elementLoop, and the rest fastElements.
func selectLanesPath(s *step) {
	in, op := s.in, s.in.Op
	s.fast = nil
	switch {
	case in.Packed():
	case op.Class == isa.Compare:
		selectComparePath(s)
	case op.Operation == "csel":
		s.fast = fastSelect
	case op.Class == isa.Move, op.Operation == "icvt" && !in.Sat && in.To.Count == 1 && in.From.Signed == in.Src[0].Type.Signed():
		s.fast = fastCopy
	case op.Float():
		selectFloatPath(s)
	default:
		selectIntegerPath(s)
		return
	}
	if s.fast == nil {
		s.fast = selectLoop(s)
	}
}

// fastElements serves whatever has no loop of its own: it still calls the
// element function for each lane, but fetches and packs whole registers.
func fastElements(e *Engine, s *step) bool {
	wide := func(k int) *[isa.Lanes]uint64 { return (*[isa.Lanes]uint64)(e.packed(&s.src[k], 8, k)) }
	a, b, c := wide(0), wide(1), wide(2)
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(e.P()) {
		e.result[lane] = s.fn(&e.env, a[lane], b[lane], c[lane])
	}
	if e.traps(e.env.Flags) {
		return false
	}
	e.setFlags(e.env.Flags)
	e.pushResized(s, simd.Ptr(&e.result), 8, false, e.P())
	return true
}

func selectIntegerPath(s *step) {
	in := s.in
	s.fast = fastInteger
	if !in.Sat {
		s.linear, s.sources = linearOps[in.Op.Operation], max(len(in.Src), 2)
		selectIntLoop(s)
	}
	if s.unlessAffine == nil {
		s.unlessAffine = selectLoop(s)
	}
}

// selectIntLoop finds the loop of package simd for an integer instruction, and
// the lane size at which it gives the right result.
func selectIntLoop(s *step) {
	in, operation := s.in, s.in.Op.Operation
	use := func(op simd.IntOp, size int) {
		// A result narrower than the destination would have to be extended.
		s.workSize = max(size, s.size)
		s.intLoop, s.unlessAffine = simd.Int(op, s.workSize), fastIntLoop
	}
	if op, ok := wrappingOps[operation]; ok {
		use(op, s.size)
	}
	if ops, ok := extremeOps[operation]; ok {
		size, signed := commonType(s)
		use(ops[choose(signed || size == 8 && in.AnySigned(), 1, 0)], size)
	}
	if op, ok := divisionOps[operation]; ok {
		use(op, 8)
		s.unlessAffine = fastDivision
	}
	if operation == "srl" || operation == "sra" {
		// A wider destination needs the source extended as the shift fills it.
		left, fillsSign := in.Src[0].Type, operation == "sra"
		if left.Size() >= s.size || left.Signed() == fillsSign {
			use(choose(fillsSign, simd.ShiftRightSigned, simd.ShiftRight), left.Size())
		}
	}
}

// commonType returns a size, and a sign, that hold every value of both sources.
// At size 8 the sign is not meaningful.
func commonType(s *step) (size int, signed bool) {
	l := s.in.Src[0].Type
	if len(s.in.Src) < 2 {
		if imm := s.src[1].bias; l.Extend(imm) != imm {
			return 8, false
		}
		return l.Size(), l.Signed()
	}
	r := s.in.Src[1].Type
	if l.Signed() != r.Signed() {
		return 8, false
	}
	return max(l.Size(), r.Size()), l.Signed()
}

func fastInteger(e *Engine, s *step) bool { return e.tryAffine(s) || s.unlessAffine(e, s) }

// fastDivision has a loop only for values that 32 bits hold, which wider
// registers often have.
func fastDivision(e *Engine, s *step) bool {
	for k := range 2 {
		if s.src[k].size < 8 {
			continue
		}
		lowest, highest := simd.Extremes(e.packed(&s.src[k], 8, k), 8, true)
		if int64(lowest) < choose[int64](s.in.AnySigned(), math.MinInt32, 0) || int64(highest) > math.MaxUint32 {
			return fastElements(e, s)
		}
	}
	return fastIntLoop(e, s)
}

func fastIntLoop(e *Engine, s *step) bool {
	var c simd.Ptr
	a, b := e.packed(&s.src[0], s.workSize, 0), e.modified(s, 1, s.workSize)
	if s.sources > 2 {
		c = e.packed(&s.src[2], s.workSize, 2)
	}
	dst := e.workBuffer(s, s.workSize)
	s.intLoop(dst, a, b, c)
	e.pushResized(s, dst, s.workSize, false, e.P())
	return true
}

// modified is packed with source k's modifier and shift applied.
func (e *Engine) modified(s *step, k, size int) simd.Ptr {
	lanes := e.packed(&s.src[k], size, k)
	if k >= len(s.in.Src) {
		return lanes
	}
	o := &s.in.Src[k]
	apply := func(op simd.IntOp, operand uint64) {
		out, by := simd.Ptr(&e.scratch[spareScratch]), simd.Ptr(&e.scratch[resultScratch])
		simd.Broadcast(by, operand, size)
		simd.Int(op, size)(out, lanes, by, nil)
		lanes = simd.Ptr(&e.scratch[k])
		copy(laneBytes(lanes, size), laneBytes(out, size))
	}
	if o.Modifier != isa.NoModifier {
		apply(choose(o.Modifier == isa.Neg, simd.Mul, simd.Xor), allLanes)
	}
	if o.Shift != 0 {
		apply(simd.ShiftLeft, uint64(o.Shift))
	}
	return lanes
}

// linearOp says in which of its sources an operation is linear, as a function
// of the three strides: whether the result is then affine too.
type linearOp func(a, b, c uint64) bool

var linearOps = map[string]linearOp{
	"add":  func(_, _, _ uint64) bool { return true },
	"sub":  func(_, _, _ uint64) bool { return true },
	"mul":  func(a, b, _ uint64) bool { return a == 0 || b == 0 },
	"madd": func(a, b, _ uint64) bool { return a == 0 || b == 0 },
	"sll":  func(_, b, _ uint64) bool { return b == 0 },
}

// tryAffine computes an integer result that is affine from two of its lanes.
func (e *Engine) tryAffine(s *step) bool {
	p := e.P()
	a, da, ok := e.affine(&s.src[0], p)
	if !ok {
		return false
	}
	b, db, ok := e.affine(&s.src[1], p)
	if !ok {
		return false
	}
	c, dc, ok := e.affine(&s.src[2], p)
	uniform := da|db|dc == 0
	if !ok || !uniform && (s.linear == nil || !s.linear(da, db, dc)) {
		return false
	}
	base, stride := s.fn(&s.env, a, b, c), uint64(0)
	if !uniform {
		stride = s.fn(&s.env, a+da, b+db, c+dc) - base
	}
	e.pushAffine(s, base, stride, p)
	return true
}

func fastCopy(e *Engine, s *step) bool {
	mask := e.lanesOf(s)
	if base, stride, ok := e.affine(&s.src[0], mask); ok {
		e.pushAffine(s, base, stride, mask)
	} else {
		e.pushResized(s, e.packed(&s.src[0], s.size, 0), s.size, false, mask)
	}
	return true
}

func fastSelect(e *Engine, s *step) bool {
	var left uint64
	if c := &s.src[0]; s.in.Op.Class == isa.MaskSelect {
		left = e.scalar(c)
	} else {
		left = e.nonZeroLanes(c)
	}
	dst := e.destination(s)
	simd.Select(dst, e.packed(&s.src[1], s.size, 1), e.modified(s, 2, s.size), left, s.size)
	e.pushResized(s, dst, s.size, false, e.lanesOf(s))
	return true
}

func selectComparePath(s *step) {
	in := s.in
	if op, ok := bitTestOps[in.Op.Operation]; ok && hasNoOptions(in) {
		s.workSize, _ = commonType(s)
		s.fast, s.intLoop = fastBitTest, simd.Int(op, s.workSize)
		return
	}
	relation, ok := relations[in.Op.Operation]
	if !ok {
		return
	}
	size, signed := commonType(s)
	// Narrow unsigned values are in the same order when extended and compared as signed.
	if size < 8 && !signed && relation >= simd.LessSigned {
		relation = choose(relation == simd.LessSigned, simd.Less, simd.GreaterEqual)
	}
	s.fast, s.relation, s.workSize = fastCompare, relation, size
}

func fastCompare(e *Engine, s *step) bool {
	a, b := e.packed(&s.src[0], s.workSize, 0), e.packed(&s.src[1], s.workSize, 1)
	f := s.in.Src[0].Type.Format()
	if f == nil {
		e.writeTruths(s, simd.Compare(s.relation, a, b, s.workSize))
		return true
	}
	holds, ok := simd.CompareFloat(s.relation, f, a, b)
	if ok {
		e.writeTruths(s, holds)
	}
	return ok
}

func fastBitTest(e *Engine, s *step) bool {
	bits := simd.Ptr(&e.scratch[resultScratch])
	s.intLoop(bits, e.packed(&s.src[0], s.workSize, 0), e.packed(&s.src[1], s.workSize, 1), nil)
	e.writeTruths(s, simd.Compare(simd.NotEqual, bits, e.broadcast(0, s.workSize, 2), s.workSize))
	return true
}

// writeTruths writes the outcome of a compare, which holds in some lanes.
func (e *Engine) writeTruths(s *step, holds uint64) {
	holds &= e.P()
	if s.in.Dest.File == isa.P {
		e.scalars[slotP] = holds
	} else {
		e.pushAffine(s, 1, 0, holds)
	}
}
