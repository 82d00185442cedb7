package vector

import (
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// fastPath runs an instruction that the queues allow, or reports false having
// changed nothing that a program can see.
type fastPath func(*Engine, *step) bool

func declined(*Engine, *step) bool { return false }

// tuning is what decoding works out for a step's fast path.
type tuning struct {
	fn     isa.Element
	intEnv isa.Env // integer element functions only read it, so threads share it

	floatLoop simd.FloatLoop
	intLoop   simd.IntLoop
	relation  simd.Relation
	linear    linearOp
	sources   int  // how many of src the loop reads
	workSize  int  // the lane size at which it works
	dynamic   bool // CSTATE gives the rounding mode

	space         memory.Space
	accessSize    int
	laneStride    uint64 // of the bare lc0 term
	scalarAddress bool   // base and offset are both scalar
	shuffle       int    // an index into Engine.shuffles
}

// tune chooses a step's fast path.
func (c *Code) tune(s *step) {
	in := s.in
	s.fn, s.intEnv = in.Op.Fn, in.Env(0)
	uniform := !c.sig.HasPerLaneSource(in)
	switch in.Op.Class {
	case isa.Stop:
		s.fast = fastStop
	case isa.Branch:
		if uniform && in.Target != isa.OutOfBody {
			s.fast = fastBranch
		}
	case isa.Compute, isa.Compare, isa.Move, isa.MaskSelect:
		if !s.once {
			tuneLanes(s)
		} else if uniform && !in.Op.Float() && in.Op.Class != isa.MaskSelect {
			tuneScalar(s)
		}
	case isa.Reduce:
		tuneReduce(s)
	case isa.Shuffle:
		if segmented := len(in.Op.Args) == 3; !s.once && !(segmented && s.src[1].perLane) {
			s.fast, s.shuffle = pick[fastPath](s.src[1].perLane || s.src[2].perLane, fastLaneShuffle, fastShuffle), c.shuffles
			c.shuffles++
		}
	case isa.Load, isa.Store, isa.LoadBridge, isa.StoreBridge:
		tuneAccess(s, uniform)
	}
}

func fastStop(e *Engine, s *step) bool {
	e.endGroup(s)
	return true
}

func fastBranch(e *Engine, s *step) bool {
	if s.fn(&s.intEnv, e.scalar(&s.src[0]), e.scalar(&s.src[1]), 0) != 0 {
		e.pc = s.in.Target
	}
	return true
}

func tuneScalar(s *step) {
	s.fast = fastScalar
	if s.in.Op.Operation == "add" && plain(s.in) {
		s.fast = fastScalarAdd
	}
}

// plain reports whether an instruction has no sat, modifier or shift.
func plain(in *isa.Instruction) bool {
	for _, o := range in.Src {
		if o.Modifier != isa.NoModifier || o.Shift != 0 {
			return false
		}
	}
	return !in.Sat
}

func fastScalar(e *Engine, s *step) bool {
	e.writeScalar(s, s.fn(&s.intEnv, e.scalar(&s.src[0]), e.scalar(&s.src[1]), e.scalar(&s.src[2])))
	return true
}

// fastScalarAdd spares loop counters and address steps a call.
func fastScalarAdd(e *Engine, s *step) bool {
	e.writeScalar(s, e.scalar(&s.src[0])+e.scalar(&s.src[1]))
	return true
}

// affine returns a source, extended by its type, as base + stride*lane, if
// that holds in all the lanes of mask.
func (e *Engine) affine(o *source, mask uint64) (base, stride uint64, ok bool) {
	if !o.perLane {
		return e.scalar(o), 0, true
	}
	r := e.vector(o)
	if !r.affine || mask&^r.on != 0 {
		return 0, 0, false
	}
	// If the last lane's value fits the type, none before it has wrapped.
	base, stride = o.extend(r.base), isa.SignExtend(r.stride, 8*int(o.size))
	last := base + (isa.Lanes-1)*stride
	return base, stride, o.extend(last) == last
}

// packed returns all lanes of a source, extended or cut to a size. It may use
// scratch register k.
func (e *Engine) packed(o *source, size, k int) simd.Ptr {
	if o.perLane {
		if r := e.vector(o); !r.affine && int(r.size) == size && r.size == o.size {
			return r.lanes
		}
	}
	return e.repack(o, size, k)
}

func (e *Engine) repack(o *source, size, k int) simd.Ptr {
	out := simd.Ptr(&e.scratch[k])
	if !o.perLane {
		simd.Broadcast(out, e.scalar(o), size)
		return out
	}
	if base, stride, ok := e.affine(o, allLanes); ok {
		spell(out, base, stride, size)
		return out
	}
	r := e.peek(o)
	if r.lanes == nil {
		r.lanes = simd.Ptr(&e.storage[o.queue][e.ring(o)])
		spell(r.lanes, r.base, r.stride, int(r.size))
		simd.Keep(r.lanes, r.lanes, r.on, int(r.size))
	}
	lanes := r.lanes
	if o.size != r.size { // a loop counter, which is readable at any width
		lanes = simd.Ptr(&e.scratch[spareScratch])
		simd.Resize(lanes, int(o.size), r.lanes, int(r.size), false)
	}
	simd.Resize(out, size, lanes, int(o.size), o.sign != 0)
	return out
}

// The first three scratch registers serve the three sources.
const (
	resultScratch = 3
	spareScratch  = 4
)

func spell(dst simd.Ptr, base, stride uint64, size int) {
	if stride == 0 {
		simd.Broadcast(dst, base, size)
	} else {
		simd.Iota(dst, base, stride, size)
	}
}

// workRoom returns where lanes of a size should be put on their way to pushResized.
func (e *Engine) workRoom(s *step, size int) simd.Ptr {
	if size == s.size {
		return e.room(s)
	}
	return simd.Ptr(&e.scratch[resultScratch])
}

// pushResized pushes the lanes of mask, brought from a size to the destination's.
func (e *Engine) pushResized(s *step, lanes simd.Ptr, size int, signed bool, mask uint64) {
	dst := e.room(s)
	if size != s.size {
		simd.Resize(dst, s.size, lanes, size, signed)
		lanes = dst
	}
	if mask != allLanes || lanes != dst {
		simd.Keep(dst, lanes, mask, s.size)
	}
	e.pushPacked(s, dst)
}
