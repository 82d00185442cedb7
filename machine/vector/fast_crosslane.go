package vector

import (
	"encoding/binary"
	"math"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

func selectReducePath(s *step) {
	switch s.in.Op.Operation {
	case "add":
		s.fast = fastSum
	case "max", "min":
		s.fast = fastExtreme
	case "and", "or", "xor":
		s.fast = fastBits
	case "fadd":
		selectFloatReducePath(s, hostSum[float32], hostSum[float64])
	case "fmax", "fmin":
		selectFloatReducePath(s, hostExtreme[float32], hostExtreme[float64])
	}
}

func selectFloatReducePath(s *step, single, double fastPath) {
	switch s.in.Src[0].Type {
	case isa.FS:
		s.fast = single
	case isa.FD:
		s.fast = double
	default:
		s.fast = fastReduceNarrowFloats
	}
}

// fastReduceNarrowFloats serves the narrow floats. Their sums round at every lane, so it
// still calls the element function for each.
func fastReduceNarrowFloats(e *Engine, s *step) bool {
	lanes, part := (*wideLanes)(e.packed(&s.src[0], 8, 0)), s.in.Op.Identity(s.in.Src[0].Type)
	e.prepareEnv(s)
	for lane := range lanemask.Lanes(e.P()) {
		part = s.fn(&e.env, part, lanes[lane%isa.Lanes], 0)
	}
	return e.tryFloatPart(s, part, e.env.Flags)
}

// fastBits gathers the bits of the active lanes in all three ways at once.
func fastBits(e *Engine, s *step) bool {
	lanes := (*wideLanes)(e.packed(&s.src[0], 8, 0))
	and, or, xor := allLanes, uint64(0), uint64(0)
	for lane := range lanemask.Lanes(e.P()) {
		v := lanes[lane%isa.Lanes]
		and, or, xor = and&v, or|v, xor^v
	}
	switch s.in.Op.Operation {
	case "and":
		e.writePart(s, and)
	case "or":
		e.writePart(s, or)
	default:
		e.writePart(s, xor)
	}
	return true
}

func hostLanes[F float32 | float64](e *Engine, o *source) *[isa.Lanes]F {
	return (*[isa.Lanes]F)(e.packed(o, int(o.size), 0))
}

func hostBits[F float32 | float64](v F, size uint8) uint64 {
	if size == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(float64(v))
}

// hostSum adds with the host's arithmetic. A sum that ends finite was finite
// all along, and additions cannot underflow, so the only flag is inexact.
func hostSum[F float32 | float64](e *Engine, s *step) bool {
	var sum F
	lanes, inexact := hostLanes[F](e, &s.src[0]), e.system.known&floats.Inexact != 0
	for lane := range lanemask.Lanes(e.P()) {
		v := lanes[lane%isa.Lanes]
		next := sum + v
		inexact = inexact || next-sum != v || next-v != sum
		sum = next
	}
	if !e.system.nearest || sum-sum != 0 {
		return false
	}
	return e.tryFloatPart(s, hostBits(sum, s.src[0].size), choose(inexact, floats.Inexact, 0))
}

// hostExtreme relies on Go's max putting -0 below +0 and passing on a NaN,
// which it declines.
func hostExtreme[F float32 | float64](e *Engine, s *step) bool {
	lanes, sign := hostLanes[F](e, &s.src[0]), choose[F](s.in.Op.Operation == "fmin", -1, 1)
	best := F(math.Inf(-1))
	for lane := range lanemask.Lanes(e.P()) {
		if v := sign * lanes[lane%isa.Lanes]; !(v < best) {
			best = max(best, v)
		}
	}
	if math.IsNaN(float64(best)) {
		return false
	}
	return e.tryFloatPart(s, hostBits(sign*best, s.src[0].size), 0)
}

// tryFloatPart ends a float reduction that found some flags, unless it traps.
func (e *Engine) tryFloatPart(s *step, part uint64, flags floats.Flags) bool {
	if e.traps(flags) || e.checkPart(s, part) != nil {
		return false
	}
	e.setFlags(flags)
	e.writePart(s, part)
	return true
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
	if t := &e.totals; s.result != noResult && t.deferred == nil {
		t.lastPart = sum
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
	e.writePart(s, choose(s.in.Op.Operation == "min", lo, hi))
	return true
}

// permutation is where a shuffle's lanes came from when it last ran.
type permutation struct {
	from            [isa.Lanes]uint8
	segment, offset uint64
	valid           bool
}

func (c *Code) selectShufflePath(s *step) {
	segmented := len(s.in.Op.Args) == 3
	if s.once || segmented && s.src[1].perLane {
		return
	}
	s.fast = choose[fastPath](s.src[1].perLane || s.src[2].perLane, fastLaneShuffle, fastShuffle)
	s.shuffle = c.shuffles
	c.shuffles++
}

// fastShuffle serves one offset for all lanes.
func fastShuffle(e *Engine, s *step) bool {
	segment, offset := e.scalar(&s.src[1]), e.scalar(&s.src[2])
	if s.in.Op.Operation == "idx" && segment&^isa.Lanes == 0 && offset < uint64(e.lanes) {
		// Every lane reads the same one.
		e.pushAffine(s, e.value(&s.src[0], int(offset)), 0, e.P())
		return true
	}
	perm := &e.shuffles[s.shuffle]
	if !perm.valid || perm.segment != segment || perm.offset != offset {
		perm.segment, perm.offset, perm.valid = segment, offset, true
		e.findPermutation(s, &perm.from, segment, offset)
	}
	e.permute(s, &perm.from)
	return true
}

func (e *Engine) findPermutation(s *step, from *[isa.Lanes]uint8, segment, offset uint64) {
	found := e.findInSegments(s, from)
	for lane := 0; !found && lane < len(from); lane++ {
		from[lane] = uint8(s.fn(&s.env, uint64(lane), segment, offset))
	}
}

// fastLaneShuffle serves an offset for each lane.
func fastLaneShuffle(e *Engine, s *step) bool {
	from := &e.shuffles[s.shuffle].from
	found := e.findInSegments(s, from)
	if found {
		e.permute(s, from)
	}
	return found
}

// findInSegments works out which lane each lane of a shuffle reads, if the size
// of its segments is a power of two. Only the low byte of an offset then counts,
// so eight lanes fit in a word.
func (e *Engine) findInSegments(s *step, from *[isa.Lanes]uint8) bool {
	const each = 0x0101010101010101
	kind, size, k := s.in.Op.Operation, uint64(0), &s.src[1]
	if kind != "bfly" {
		size, k = e.scalar(&s.src[1]), &s.src[2]
	}
	if size == 0 {
		size = isa.Lanes
	}
	if size > isa.Lanes || size&(size-1) != 0 {
		return false
	}
	offsets, low := laneBytes(e.packed(k, 1, 1), 1), (size-1)*each
	for i, lane := 0, uint64(0x0706050403020100); i < isa.Lanes; i, lane = i+8, lane+8*each {
		d, position := binary.LittleEndian.Uint64(offsets[i:])&low, lane&low
		to := lane ^ d
		switch kind {
		case "idx":
			to = lane - position + d
		case "up":
			to = lane - within(d, position)
		case "down":
			to = lane + within(d, low-position)
		}
		binary.LittleEndian.PutUint64(from[i:], to)
	}
	return true
}

// within keeps the bytes of d that are at most those of limit; all are below 128.
func within(d, limit uint64) uint64 {
	const top = 0x8080808080808080
	fits := ((limit | top) - d) & top
	return d & (fits >> 7 * 0xFF)
}

func (e *Engine) permute(s *step, from *[isa.Lanes]uint8) {
	lanes := e.packed(&s.src[0], s.size, 0)
	if e.exists != allLanes {
		existing := simd.Ptr(&e.scratch[1])
		simd.Keep(existing, lanes, e.exists, s.size)
		lanes = existing
	}
	dst := e.destination(s)
	simd.Permute(dst, lanes, from, s.size)
	e.pushResized(s, dst, s.size, false, e.P())
}
