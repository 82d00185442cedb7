package vector

import (
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

type loop[Op any] struct {
	op      Op
	sources int
}

var floatLoops = map[string]loop[simd.FloatOp]{
	"fadd": {simd.FAdd, 2}, "fsub": {simd.FSub, 2}, "fmul": {simd.FMul, 2}, "fdiv": {simd.FDiv, 2},
	"fmadd": {simd.FMulAdd, 3}, "fmsub": {simd.FMulSub, 3}, "fnmadd": {simd.FNegMulAdd, 3}, "fnmsub": {simd.FNegMulSub, 3},
	"fsqrt": {simd.FSqrt, 1}, "frecip": {simd.FRecip, 1}, "fabs": {simd.FAbs, 1}, "fexp": {simd.FExp, 1},
	"fmax": {simd.FMax, 2}, "fmin": {simd.FMin, 2},
}

// The low bits of these results depend only on the low bits of the sources,
// so they can work at the destination's size.
var wrappingLoops = map[string]loop[simd.IntOp]{
	"add": {simd.Add, 2}, "sub": {simd.Sub, 2}, "mul": {simd.Mul, 2}, "madd": {simd.MulAdd, 3},
	"and": {simd.And, 2}, "or": {simd.Or, 2}, "xor": {simd.Xor, 2}, "sll": {simd.ShiftLeft, 2},
}

var relations = map[string]simd.Relation{
	"cmp.eq": simd.Equal, "cmp.ne": simd.NotEqual, "cmp.ltu": simd.Less, "cmp.geu": simd.GreaterEqual,
	"cmp.lt": simd.LessSigned, "cmp.ge": simd.GreaterEqualSigned,
	"feq": simd.Equal, "fne": simd.NotEqual, "flt": simd.Less, "fge": simd.GreaterEqual,
}

// selectLanesPath chooses the fast path of arithmetic that runs in the vector lanes.
func selectLanesPath(s *step) {
	if s.in.Dest.File.Vector() {
		s.fast = fastElements
	}
	switch op := s.in.Op; {
	case s.in.Packed():
		// Its element function changes its environment, so it needs the engine's.
	case op.Class == isa.Compare:
		selectComparePath(s)
	case op.Operation == "csel":
		s.fast = fastSelect
	case op.Class == isa.Move, op.Operation == "icvt" && !s.in.Sat && s.in.To.Count == 1 && s.in.From.Signed == s.in.Src[0].Type.Signed():
		s.fast = fastCopy
	case op.Float():
		selectFloatPath(s)
	default:
		selectIntegerPath(s)
	}
}

// fastElements serves whatever has no loop of its own: it still calls the
// element function for each lane, but fetches and packs whole registers.
func fastElements(e *Engine, s *step) bool {
	wide := func(k int) *[isa.Lanes]uint64 { return (*[isa.Lanes]uint64)(e.packed(&s.src[k], 8, k)) }
	a, b, c := wide(0), wide(1), wide(2)
	e.prepareEnv(s)
	for lane := range memory.Lanes(e.P()) {
		e.result[lane] = s.fn(&e.env, a[lane], b[lane], c[lane])
	}
	if e.traps(e.env.Flags) {
		return false
	}
	e.setFlags(e.env.Flags)
	e.pushResized(s, simd.Ptr(&e.result), 8, false, e.P())
	return true
}

func selectFloatPath(s *step) {
	in := s.in
	l, ok := floatLoops[in.Op.Operation]
	if !ok || in.Sat || s.env.Mode != floats.NearestEven || in.Src[0].Type.Size() != s.size {
		return
	}
	s.floatLoop = simd.Float(l.op, in.Src[0].Type.Format())
	if s.floatLoop != nil {
		s.fast, s.sources = fastFloat, l.sources
	}
}

func fastFloat(e *Engine, s *step) bool {
	if s.followsFRM && !e.system.nearest {
		return false
	}
	var b, c simd.Ptr
	a := e.packed(&s.src[0], s.size, 0)
	if s.sources > 1 {
		b = e.packed(&s.src[1], s.size, 1)
	}
	if s.sources > 2 {
		c = e.packed(&s.src[2], s.size, 2)
	}
	dst := e.destination(s)
	raised, ok := s.floatLoop(dst, a, b, c, e.P(), e.system.known)
	if !ok || e.traps(raised) {
		return false
	}
	e.setFlags(raised)
	e.pushPacked(s, dst)
	return true
}

func selectIntegerPath(s *step) {
	in := s.in
	s.fast, s.workSize, s.sources = fastInteger, s.size, 2
	if in.Sat {
		return
	}
	s.linear = linearOps[in.Op.Operation]
	if l, ok := wrappingLoops[in.Op.Operation]; ok {
		s.intLoop, s.sources = simd.Int(l.op, s.size), l.sources
		return
	}
	// A result narrower than the destination would have to be extended, so
	// these work at the wider of the two.
	size, signed := commonType(s)
	var op simd.IntOp
	switch left := in.Src; in.Op.Operation {
	case "min":
		op = choose(signed || size == 8 && in.AnySigned(), simd.MinSigned, simd.Min)
	case "max":
		op = choose(signed || size == 8 && in.AnySigned(), simd.MaxSigned, simd.Max)
	case "srl", "sra":
		op, size = choose(in.Op.Operation == "sra", simd.ShiftRightSigned, simd.ShiftRight), left[0].Type.Size()
		if size < s.size && left[0].Type.Signed() != (op == simd.ShiftRightSigned) {
			return
		}
	default:
		return
	}
	s.workSize = max(size, s.size)
	s.intLoop = simd.Int(op, s.workSize)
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

func fastInteger(e *Engine, s *step) bool {
	pushed := e.tryAffine(s)
	if pushed {
		return true
	}
	if s.intLoop == nil {
		return fastElements(e, s)
	}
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
	holds, ok := uint64(0), true
	if f := s.in.Src[0].Type.Format(); f != nil {
		holds, ok = simd.CompareFloat(s.relation, f, a, b)
	} else {
		holds = simd.Compare(s.relation, a, b, s.workSize)
	}
	holds &= e.P()
	switch {
	case !ok:
	case s.in.Dest.File == isa.P:
		e.scalars[slotP] = holds
	default:
		e.pushAffine(s, 1, 0, holds)
	}
	return ok
}
