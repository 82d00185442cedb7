package builder

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder/internal/backend"
	"example.com/lxsh/starlib/dtype"
)

// memoryState is what lowering knows of the accesses so far.
type memoryState struct {
	// stores counts those that have gone to each memory.
	stores map[isa.Reg]int
	// loads describes each load, and count is their number.
	loads map[*inst]loadState
	count int
	// offsets has the first constant offset that a loop used with each other address.
	offsets map[addressKey]int64
}

// addressKey is an address without its constant.
type addressKey struct {
	base, offset operand
	shift        int
}

type loadState struct {
	// number counts the loads before it, and stores the stores to its memory.
	number, stores int
}

func newMemoryState() memoryState {
	return memoryState{stores: map[isa.Reg]int{}, loads: map[*inst]loadState{}, offsets: map[addressKey]int64{}}
}

// isCurrent reports whether nothing has been stored to a load's memory since it.
func (m *memoryState) isCurrent(load *inst) bool {
	return m.loads[load].stores == m.stores[load.Access.Memory]
}

// address is the address operand of a load or a store.
type address struct {
	// suffix follows the mnemonic: "i" for an immediate offset, and ".local" for
	// a computed address in a tile.
	suffix     string
	form       string
	args       []operand
	contiguous bool
}

func (l *lowering) address(b Buffer, index *node) address {
	p, scale := l.plan(b, index), bits.TrailingZeros(uint(b.elem.size()))
	base := register(b.base.File, int(b.base.Index), dtype.I64)
	addToBase := func(p part) {
		if p.n != nil {
			base = arith("add", base, arith("mul", convert(p.n, dtype.I64), integer(dtype.I64, 1<<(p.shift+scale))))
		}
	}
	offset := p.inner
	if offset.n == nil {
		offset = p.outer
	} else {
		addToBase(p.outer)
	}
	baseValue := l.value(base)
	switch l.placeOffset(baseValue, p) {
	case inBase:
		addToBase(part{n: integer(dtype.I64, p.constant)})
	case inOffset:
		offset.n = arith("add", convert(offset.n, dtype.I64), integer(dtype.I64, p.constant>>offset.shift))
		l.markAvoidable(offset.n)
	case inImmediate:
		addToBase(offset)
		offset = part{}
		l.markAvoidable(base)
	}

	a := address{form: "[%s", args: []operand{l.value(base).As(isa.UD)}, contiguous: p.contiguous}
	if p.contiguous {
		a.form += ", lc0" + backend.ShiftText(scale)
	}
	if offset.n == nil {
		a.suffix = "i"
		a.form += fmt.Sprintf(", %d]", p.constant<<scale)
	} else {
		a.form += ", %s" + backend.ShiftText(offset.shift+scale) + "]"
		a.args = append(a.args, l.extended(offset.n))
	}
	if b.base.File.Tile() && base.op != opRegister {
		a.suffix += ".local"
	}
	if p.contiguous {
		a.keepScalar()
	}
	return a
}

// keepScalar makes the uniform operands of an address stay on the scalar lane.
func (a *address) keepScalar() {
	for i, o := range a.args {
		a.args[i] = o.InScalar()
	}
}

// offsetPlacement says where the constant of an index goes, since an address has
// an offset register or an immediate but not both.
type offsetPlacement uint8

const (
	// With the constant inImmediate, the offset is added to the base. In a loop that
	// takes an addition for each base in each round.
	inImmediate offsetPlacement = iota
	// Adding it inOffset takes an addition for each constant in each round.
	inOffset
	// Adding it inBase happens before the loop, and takes a register.
	inBase
)

func (l *lowering) placeOffset(base operand, p plan) offsetPlacement {
	first := p.constant
	inLoop := p.inner.n != nil && l.hoist && l.changesInLoop(p.inner.n)
	if inLoop {
		key := addressKey{base, l.value(p.inner.n), p.inner.shift}
		if _, seen := l.memory.offsets[key]; !seen {
			l.memory.offsets[key] = p.constant
		}
		first = l.memory.offsets[key]
	}
	switch {
	case p.constant == 0, inLoop && p.constant == first:
		return inBase // That takes no register which the address did not need anyway.
	case !inLoop, l.offsets == inOffset && p.constant%(1<<p.inner.shift) != 0:
		return inImmediate
	}
	return l.offsets
}

func (l *lowering) markAvoidable(n *node) {
	if l.changesInLoop(n) {
		l.value(n).Inst.Avoidable = true
	}
}

// isFar returns the condition that a 64-bit index is past maxIndex either way.
func isFar(index *node) *node {
	if index.span.within(span{-maxIndex, maxIndex}) {
		return truth(false)
	}
	fromLeast := view(index, dtype.U64)
	if index.typ.Signed() {
		fromLeast = arith("add", fromLeast, integer(dtype.U64, maxIndex))
	}
	return compare("ge", fromLeast, integer(dtype.U64, 2*maxIndex))
}

// lower checks a signed index that every round of a loop uses, and that grows by
// a fixed stride, once before the loop. If its first value and its stride are not
// far, the access faults by itself before the address could wrap.
func (s indexCheck) lower(l *lowering) {
	cause := Origin{l.pos, "the index is far out of range"}
	lf, sum := l.frame.loop, l.split(s.index)
	walks := l.hoist && lf != nil && lf.frame == l.frame && !l.frame.mayHaveRaised && len(sum.inner) == 0
	if !walks || !s.index.typ.Signed() {
		l.trap(isFar(s.index), cause)
		return
	}
	first := sum.sum(append(sum.outer, term{l.kernel.counters[0], sum.lane}, term{one, sum.constant}))
	stride := arith("mul", sum.sum(sum.stride), integer(sum.typ, lf.step))
	reachesRound := func(round int64) *node {
		return compare("lt", integer(dtype.I64, round*lf.step), convert(lf.limit, dtype.I64))
	}
	far := arith("or", arith("and", isFar(first), reachesRound(0)), arith("and", isFar(stride), reachesRound(1)))
	l.frame = lf.frame.parent
	l.trap(far, cause)
	l.frame = lf.frame
}

func (s load) lower(l *lowering) {
	t := s.result.typ
	op := "l" + isa.WidthName(t.Size())
	if !t.Signed() && !t.IsFloat() && t.Size() < 8 {
		op += "u"
	}
	a := l.address(s.from, s.index)
	in := l.guardedInst(op+a.suffix, a.form, t.Size(), a.args...)
	if a.contiguous {
		in = vectorInst("v."+op+a.suffix, a.form, t.Size(), a.args...)
	}
	in.Access = &backend.Access{Memory: s.from.memory()}
	l.define(s.result, l.addLoad(in))
}

// addLoad adds a load, unless a recent one has the same value.
func (l *lowering) addLoad(in *inst) *inst {
	// Holding on to an older one would crowd the queues.
	const recent = 32
	m, key := &l.memory, keyOf(in)
	// A load from memory that the kernel never writes is as good as a computation.
	in.Pure = !l.kernel.written[in.Access.Memory]
	if same := l.known[key]; same != nil && l.isOpen(same) && m.count-m.loads[same].number <= recent {
		if in.Pure || m.isCurrent(same) && l.frames[same.Region].loop == l.frame.loop {
			return same
		}
	}
	l.known[key] = in
	m.loads[in] = loadState{number: m.count, stores: m.stores[in.Access.Memory]}
	m.count++
	if in.Pure {
		return l.addTo(l.homeFor(in, onlyIfSureToRun), in)
	}
	return l.add(in)
}

func (s store) lower(l *lowering) {
	data, a := l.value(s.data), l.address(s.to, s.index)
	// Through a scalar address, lanes that agree make one store. Through a vector
	// one they would overlap.
	if !slices.ContainsFunc(a.args, isPerLane) {
		a.keepScalar()
	}
	in := l.add(&inst{
		Op: "v.s" + isa.WidthName(s.data.typ.Size()) + a.suffix, Form: "%s, " + a.form, Args: append([]operand{data}, a.args...),
		Effect: true, Access: &backend.Access{Memory: s.to.memory(), Writes: true},
	})
	// A store with only scalar operands is the scalar lane's, which ignores the mask.
	in.Guarded = !a.contiguous && !slices.ContainsFunc(in.Args, isPerLane)
	// The load may move down to here, into a mask but not into a loop.
	if _, isLoad := l.memory.loads[data.Inst]; isLoad && l.memory.isCurrent(data.Inst) && l.frames[data.Inst.Region].loop == l.frame.loop {
		in.Access.Source = data.Inst
	}
	l.memory.stores[s.to.memory()]++
}

func (s atomic) lower(l *lowering) {
	address, source := l.value(s.address), l.value(s.source)
	// In machine code, an atomic without a destination runs for each lane only if it
	// has a per-lane operand.
	if !address.PerLane && !source.PerLane {
		s.withoutResult = ""
		if !s.gives {
			source = l.add(vectorInst("v.mov", "%s", source.Type.Size(), source)).As(source.Type)
		}
	}
	in := l.add(&inst{
		Op: s.op, Form: "[%s], %s", Args: []operand{address, source},
		Effect: true, Access: &backend.Access{Memory: globalMemory, Writes: true, WithoutResult: s.withoutResult},
	})
	if s.gives {
		in.Class, in.Size = backend.PerLane, s.result.typ.Size()
		l.define(s.result, in)
	}
	l.memory.stores[globalMemory]++
}
