package builder

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"example.com/lxsh/starlib/dtype"
)

// block is a closed scope, and the values that leave it.
type block struct {
	*scope
	yields []*node
}

// loop is the statement that repeats its body while its counter is below its
// limit. The counter starts from 0 and grows by step, which is positive.
//
// Each carry is inits[i] before the loop, params[i] at the start of a round,
// body.yields[i] at its end, and results[i] after the loop.
type loop struct {
	counter, limit         *node
	step                   int64
	inits, params, results []*node
	body                   block
}

// when is the statement that runs its first arm where cond holds, and its second,
// if it has one, elsewhere.
type when struct {
	cond    *node
	arms    []block
	results []*node
}

// enclose calls build with a new scope open. If that fails, nothing is kept.
func (k *Kernel) enclose(what string, idle bool, build func() ([]Value, error)) (*scope, []Value, error) {
	s := &scope{parent: k.scope, idle: idle || k.scope.idle, what: what, pos: k.where()}
	k.scope = s
	defer func() { k.scope, s.closed = s.parent, true }()
	values, err := build()
	if err == nil {
		err = k.usable(values...)
	}
	if err != nil {
		return nil, nil, err
	}
	k.settle(values...)
	return s, values, nil
}

// given returns a value that a statement will set: a condition, or else one of type t.
func (k *Kernel) given(cond bool, t valueType) Value {
	v := k.madeAs(t, leaf(opGiven, t.word()))
	if cond {
		v.cond, v.n.typ, v.n.span = true, condType, span{0, 1}
	}
	return v
}

// like returns v in the type of another value, or as a condition if that is one.
func (v Value) like(other Value) (*node, error) {
	switch {
	case !other.cond:
		return v.asType(other.valueType())
	case !v.cond:
		return nil, fmt.Errorf("got %s, want a condition", v.valueType())
	}
	return v.n, nil
}

// LoopBody builds one round of a loop. It gets the i32 number of the round and
// the carries, and returns the next carries, of the same types.
type LoopBody = func(i Value, carries []Value) ([]Value, error)

// Loop calls body once, to record what runs count times: none if count is 0 or
// less. Each lane may have its own count. Loop returns the last carries.
func (k *Kernel) Loop(count Value, init []Value, body LoopBody) ([]Value, error) {
	return k.LoopRange(Int(0), count, Int(1), init, body)
}

// LoopRange is Loop over the numbers from start, by step, up to but not including
// stop. Start and step are i32, and a negative step counts down. Any of the three
// may differ by lane. A lane whose step is 0 faults.
func (k *Kernel) LoopRange(start, stop, step Value, init []Value, body LoopBody) ([]Value, error) {
	if body == nil {
		return nil, errors.New("a loop needs a body")
	}
	r, err := k.newRange(start, stop, step)
	err = cmp.Or(err, k.usable(init...))
	if err != nil {
		return nil, err
	}
	l, number := r.loop()
	var results []Value
	for _, v := range init {
		first, err := v.like(v)
		if err != nil {
			return nil, err
		}
		result := k.given(v.cond, v.valueType())
		results = append(results, result)
		l.inits, l.results = append(l.inits, first), append(l.results, result.n)
	}
	var next []Value
	l.body.scope, next, err = k.enclose("loop", l.limit.span.hi <= 0, func() ([]Value, error) {
		carries := make([]Value, len(init))
		for i, v := range results {
			carries[i] = k.given(v.cond, v.valueType())
			l.params = append(l.params, carries[i].n)
		}
		return body(k.made(number), carries)
	})
	if err != nil {
		return nil, err
	}
	l.body.yields, err = nextCarries(next, results)
	if err != nil {
		return nil, err
	}
	k.settle(start, stop, step)
	k.settle(init...)
	k.checkRange(r)
	k.record(l)
	k.hasLoops = true
	return results, nil
}

// loopRange is the numbers that a loop runs over.
type loopRange struct{ start, stop, step *node }

const zeroStep = "a loop's step is 0"

func (k *Kernel) newRange(start, stop, step Value) (r loopRange, err error) {
	r.stop, err = k.single(stop)
	err = cmp.Or(err, k.usable(start, step))
	if err != nil {
		return r, err
	}
	if r.stop.typ.IsFloat() {
		return r, fmt.Errorf("a loop's count must be an integer, not %s: convert it with .to(i32)", r.stop.typ)
	}
	r.start, err = start.as(dtype.I32)
	if err != nil {
		return r, fmt.Errorf("start: %w", err)
	}
	r.step, err = step.as(dtype.I32)
	if err != nil {
		return r, fmt.Errorf("step: %w", err)
	}
	if r.step.is(0) {
		return r, errors.New(zeroStep)
	}
	return r, nil
}

// checkRange makes the lanes fault whose range has no meaning, or numbers past i32.
func (k *Kernel) checkRange(r loopRange) {
	const tooLong = "the loop's count does not fit i32"
	if r.stop.span.hi > math.MaxInt32 && r.step.span.hi > 0 {
		k.faultIf(compare("lt", integer(r.stop.typ, math.MaxInt32), r.stop), tooLong)
	}
	if r.stop.span.lo < math.MinInt32 && !(r.start.is(0) && r.step.span.lo > 0) {
		k.faultIf(compare("lt", r.stop, integer(r.stop.typ, math.MinInt32)), tooLong)
	}
	k.faultIf(compare("eq", r.step, integer(dtype.I32, 0)), zeroStep)
}

// loop returns a loop over the range, and the number that each round sees.
func (r loopRange) loop() (l *loop, number *node) {
	l = &loop{counter: leaf(opGiven, dtype.I32), step: 1}
	start, stop, step := convert(r.start, dtype.I64), convert(r.stop, dtype.I64), r.step.signedBits()
	// The direction is what the counter is multiplied by.
	direction := integer(dtype.I32, 1)
	switch {
	case !r.step.isConst():
		// The counter counts rounds, of which there are ceil((stop - start) / step).
		rounds := quotient(arith("sub", start, stop), convert(r.step, dtype.I64))
		l.limit, direction = arith("sub", integer(dtype.I64, 0), rounds), r.step
	case step < 0:
		l.limit, l.step, direction = arith("sub", start, stop), -step, integer(dtype.I32, -1)
	case r.start.is(0):
		l.limit, l.step = r.stop, step
	default:
		l.limit, l.step = arith("sub", stop, start), step
	}
	// From 0, a limit past i32 faults. From elsewhere the counter may wrap, and the
	// number is still right.
	if l.limit == r.stop || l.limit.span.hi <= math.MaxInt32 {
		last := max(min(l.limit.span.hi, math.MaxInt32)-1, 0)
		l.counter.span = span{0, last - math.Mod(last, float64(l.step))}
	}
	if direction.is(-1) {
		return l, arith("sub", r.start, l.counter)
	}
	return l, arith("add", r.start, arith("mul", l.counter, direction))
}

func nextCarries(next, carries []Value) ([]*node, error) {
	if len(next) != len(carries) {
		return nil, fmt.Errorf("the loop carries %d values, but its body returns %d", len(carries), len(next))
	}
	nodes := make([]*node, len(next))
	for i, v := range next {
		n, err := v.like(carries[i])
		if err != nil {
			return nil, fmt.Errorf("a carry must keep its type: %w", err)
		}
		nodes[i] = n
	}
	return nodes, nil
}

// When records then for the lanes where cond holds, and otherwise, which may be
// nil, for the rest. If both return values, it returns those of each lane's arm.
// Like the result of Select, one that has no type in either arm has none yet.
func (k *Kernel) When(cond Value, then, otherwise func() ([]Value, error)) ([]Value, error) {
	if then == nil {
		return nil, errors.New("a mask needs a function for the lanes where it holds")
	}
	c, err := k.condition(cond)
	if err != nil {
		return nil, err
	}
	w := &when{cond: c}
	var yields [2][]Value
	for i, arm := range []func() ([]Value, error){then, otherwise} {
		if i == 1 && arm == nil {
			break
		}
		s, values, err := k.enclose("mask (when)", c.is(int64(i)), arm)
		if err != nil {
			return nil, err
		}
		w.arms, yields[i] = append(w.arms, block{scope: s}), values
	}
	var results []Value
	if len(yields[0]) > 0 && len(yields[1]) > 0 {
		results, err = k.merge(w, yields[0], yields[1])
		if err != nil {
			return nil, err
		}
	}
	k.settle(cond)
	k.record(w)
	return results, nil
}

// merge makes the results of w from what its arms returned.
func (k *Kernel) merge(w *when, first, second []Value) (results []Value, err error) {
	if len(first) != len(second) {
		return nil, fmt.Errorf("one arm returns %d values and the other %d", len(first), len(second))
	}
	for i, x := range first {
		y := second[i]
		if !x.typed() && !y.typed() && !(x.cond && y.cond) {
			results = append(results, k.looseChoice(x, y, func(a, b *node) *node {
				return w.addResult(leaf(opGiven, a.typ), a, b)
			}))
			continue
		}
		t, err := commonType(x, y)
		if err != nil {
			return nil, err
		}
		result := k.given(x.cond && y.cond, t)
		a, errA := x.like(result)
		b, errB := y.like(result)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		w.addResult(result.n, a, b)
		results = append(results, result)
	}
	return results, nil
}

// addResult makes result stand for a after the first arm, and for b after the second.
func (w *when) addResult(result, a, b *node) *node {
	w.results = append(w.results, result)
	w.arms[0].yields = append(w.arms[0].yields, a)
	w.arms[1].yields = append(w.arms[1].yields, b)
	return result
}
