package vector

import (
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// floatOps maps the operations of the instruction table to those of package simd.
var floatOps = map[string]simd.FloatOp{
	"fadd": simd.FAdd, "fsub": simd.FSub, "fmul": simd.FMul, "fdiv": simd.FDiv,
	"fmadd": simd.FMulAdd, "fmsub": simd.FMulSub, "fnmadd": simd.FNegMulAdd, "fnmsub": simd.FNegMulSub,
	"fsqrt": simd.FSqrt, "frecip": simd.FRecip, "fabs": simd.FAbs, "fexp": simd.FExp,
	"fmax": simd.FMax, "fmin": simd.FMin,
}

// nearestLoop returns the loop that does an instruction's arithmetic in a
// format under NearestEven, or nil.
func nearestLoop(in *isa.Instruction, f *floats.Format) simd.FloatLoop {
	op, ok := floatOps[in.Op.Operation]
	if !ok {
		return nil
	}
	return simd.Float(op, f)
}

// selectFloatPath gives plain float arithmetic the shortest path of all.
func selectFloatPath(s *step) {
	in := s.in
	if in.Sat || s.env.Mode != floats.NearestEven || in.Src[0].Type.Size() != s.size {
		return
	}
	s.floatLoop = nearestLoop(in, in.Src[0].Type.Format())
	if s.floatLoop != nil {
		s.fast, s.sources = fastFloat, len(in.Src)
	}
}

func fastFloat(e *Engine, s *step) bool {
	if s.followsFRM && !e.system.nearest {
		return fastElements(e, s)
	}
	// This is packed written out, which spares the commonest instructions a call for each source.
	var lanes [sourceCount]simd.Ptr
	for k := range s.src[:s.sources] {
		o := &s.src[k]
		if int(o.vectorSize) != s.size {
			lanes[k] = e.repack(o, s.size, k)
			continue
		}
		switch r := e.readVector(o); {
		case r.lanes != nil:
			lanes[k] = r.lanes
		case r.stride == 0 && r.on == allLanes: // It is affine, with one value in every lane.
			lanes[k] = e.broadcast(r.base, s.size, k)
		default:
			lanes[k] = e.repack(o, s.size, k)
		}
	}
	dst := e.destination(s)
	raised, ok := s.floatLoop(dst, lanes[0], lanes[1], lanes[2], e.P(), e.system.known)
	if !ok || e.traps(raised) {
		return fastElements(e, s)
	}
	e.setFlags(raised)
	e.pushPacked(s, dst)
	return true
}

// fastScalarElement runs float or packed arithmetic on the scalar lane.
func fastScalarElement(e *Engine, s *step) bool {
	e.prepareEnv(s)
	result := s.fn(&e.env, e.scalar(&s.src[0]), e.scalar(&s.src[1]), e.scalar(&s.src[2]))
	if e.traps(e.env.Flags) {
		return false
	}
	e.setFlags(e.env.Flags)
	e.writeScalar(s, result)
	return true
}

// floatArithmeticLoop serves what fastFloat cannot: packed types, another
// width of destination, and sat. Saturation changes only an infinite result,
// so the loop declines one.
func floatArithmeticLoop(in *isa.Instruction, env floats.Env) (elementLoop, int) {
	f := in.Src[0].Type.Format()
	loop := nearestLoop(in, f)
	if loop == nil || env.Mode != floats.NearestEven {
		return nil, 0
	}
	size := in.Src[0].Type.Size()
	var infinities [2][isa.Lanes]uint64
	for i := range infinities {
		infinity, _ := f.Infinity(i == 1)
		simd.Broadcast(simd.Ptr(&infinities[i]), infinity, size)
	}
	return func(_ *loopScratch, dst, a, b, c simd.Ptr, mask uint64, known floats.Flags) (floats.Flags, bool) {
		raised, ok := loop(dst, a, b, c, mask, known)
		for i := 0; env.Sat && i < len(infinities); i++ {
			ok = ok && simd.Compare(simd.Equal, dst, simd.Ptr(&infinities[i]), size) == 0
		}
		return raised, ok
	}, size
}

func numberOf(t *isa.ElementType) simd.Number {
	return simd.Number{Format: t.Format, Bits: t.Bits, Signed: t.Signed}
}

// conversionLoop serves the conversions that involve a float.
func conversionLoop(in *isa.Instruction, env floats.Env) (elementLoop, int) {
	if in.From == nil || !in.Op.Float() {
		return nil, 0
	}
	from, to := numberOf(in.From), numberOf(in.To)
	converter, count := simd.NewConverter(from, to, env), in.From.Count
	if !converter.Vectorized() {
		return nil, 0
	}
	if !in.To.Packed() {
		return func(work *loopScratch, dst, a, _, _ simd.Ptr, mask uint64, known floats.Flags) (floats.Flags, bool) {
			return converter.Convert(dst, a, mask, known, &work.simd), true
		}, in.To.Size()
	}
	convert := func(work *loopScratch, dst, src simd.Ptr, mask uint64, known floats.Flags) (raised floats.Flags) {
		for part := range count {
			raised |= converter.Convert(partOf(dst, part, to.Size()), partOf(src, part, from.Size()), elementMask(mask, part, count), known, &work.simd)
		}
		return raised
	}
	return func(work *loopScratch, dst, a, b, _ simd.Ptr, mask uint64, known floats.Flags) (raised floats.Flags, ok bool) {
		low, high := simd.Ptr(&work.sources[0]), simd.Ptr(&work.sources[1])
		switch {
		case len(in.Src) == 2:
			raised = convert(work, low, a, mask, known) | convert(work, high, b, mask, known)
			simd.Pair(dst, low, high, count*to.Bits)
		case to.Bits == 4:
			raised = convert(work, low, a, mask, known)
			simd.PackNibbles(dst, low)
		default:
			raised = convert(work, dst, a, mask, known)
		}
		return raised, true
	}, in.To.Size()
}

// widenedLoop does sums and products in a wider format. If they are exact
// there, as they nearly always are, converting back is the only rounding. That
// serves the fused arithmetic of 8-bit floats, and the directed rounding modes.
func widenedLoop(in *isa.Instruction, env floats.Env) (elementLoop, int) {
	t := in.Src[0].Type
	switch in.Op.Operation {
	case "fadd", "fsub", "fmul", "fmadd", "fmsub":
	case "fnmadd", "fnmsub":
		if env.Mode == floats.Down || env.Mode == floats.Up {
			return nil, 0 // The sign flips after rounding, which these two modes can tell.
		}
	default:
		return nil, 0
	}
	narrow, wide := simd.Number{Format: t.Format(), Bits: 8 * t.Size()}, simd.Number{Format: floats.FP32, Bits: 32}
	if t == isa.FS {
		wide = simd.Number{Format: floats.FP64, Bits: 64}
	}
	loop, widen, round := nearestLoop(in, wide.Format), simd.NewConverter(narrow, wide, floats.Env{}), simd.NewConverter(wide, narrow, env)
	if t == isa.FD || !widen.Vectorized() {
		return nil, 0
	}
	return func(work *loopScratch, dst, a, b, c simd.Ptr, mask uint64, known floats.Flags) (floats.Flags, bool) {
		sources, exact := [sourceCount]simd.Ptr{a, b, c}, simd.Ptr(&work.result)
		var signalled floats.Flags
		for k := range in.Src {
			signalled |= widen.Convert(simd.Ptr(&work.sources[k]), sources[k], mask, 0, &work.simd)
			sources[k] = simd.Ptr(&work.sources[k])
		}
		raised, ok := loop(exact, sources[0], sources[1], sources[2], mask, 0)
		// Rounding down, a sum that cancels is -0.
		cancels := env.Mode == floats.Down && simd.Compare(simd.Equal, exact, simd.Ptr(&noLanes), wide.Size())&mask != 0
		if !ok || signalled|raised != 0 || cancels {
			return 0, false
		}
		return round.Convert(dst, exact, allLanes, known, &work.simd), true
	}, t.Size()
}

// noLanes is a register of zeros. Nothing writes it.
var noLanes wideLanes
