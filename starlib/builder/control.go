package builder

import (
	"fmt"
	"math"

	"example.com/lxsh/starlib/dtype"
)

// block is a closed scope, and the values that leave it.
type block struct {
	*scope
	yields []*node
}

// loop and when are the statements that hold others.
type (
	loop struct {
		count, counter         *node
		inits, params, results []*node
		body                   block
	}
	when struct {
		cond    *node
		arms    []block // one or two
		results []*node
	}
)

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

// given returns a value that a statement will set, of the same kind as like.
func (k *Kernel) given(like Value, t dtype.Type) Value {
	v := Value{k: k, scope: k.scope, n: leaf(opGiven, t), cond: like.cond}
	if v.cond {
		v.n.typ, v.n.span = condType, span{0, 1}
	}
	return v
}

// like returns v in the type of another value, or as a condition if that is one.
func (v Value) like(other Value) (*node, error) {
	switch {
	case !other.cond:
		return v.as(other.Type())
	case !v.cond:
		return nil, fmt.Errorf("got %s, want a condition", v.Type())
	}
	return v.n, nil
}

// Loop calls body once, to record what runs count times: none if count is 0 or
// less. Each lane may have its own count. The body gets the i32 number of the
// round and the carries, and returns the next carries, of the same types. Loop
// returns the last ones.
func (k *Kernel) Loop(count Value, init []Value, body func(i Value, carries []Value) ([]Value, error)) ([]Value, error) {
	n, err := k.single(count)
	if err == nil {
		err = k.usable(init...)
	}
	if err != nil {
		return nil, err
	}
	if n.typ.IsFloat() {
		return nil, fmt.Errorf("a loop's count must be an integer, not %s: convert it with .to(i32)", n.typ)
	}
	l := &loop{count: n, counter: leaf(opGiven, dtype.I32)}
	l.counter.span = span{0, max(min(n.span.hi, math.MaxInt32)-1, 0)}
	var results []Value
	for _, v := range init {
		first, err := v.like(v)
		if err != nil {
			return nil, err
		}
		results = append(results, k.given(v, first.typ))
		l.inits, l.results = append(l.inits, first), append(l.results, results[len(results)-1].n)
	}
	var next []Value
	l.body.scope, next, err = k.enclose("loop", n.span.hi <= 0, func() ([]Value, error) {
		carries := make([]Value, len(init))
		for i, v := range results {
			carries[i] = k.given(v, v.n.typ)
			l.params = append(l.params, carries[i].n)
		}
		return body(Value{k: k, scope: k.scope, n: l.counter}, carries)
	})
	if err != nil {
		return nil, err
	}
	if l.body.yields, err = nextCarries(next, results); err != nil {
		return nil, err
	}
	k.settle(count)
	k.settle(init...)
	if n.span.hi > math.MaxInt32 {
		k.faultIf(compare("lt", integer(n.typ, math.MaxInt32), n), "the loop's count does not fit i32")
	}
	k.record(l)
	k.loops = true
	return results, nil
}

func nextCarries(next, carries []Value) (nodes []*node, err error) {
	if len(next) != len(carries) {
		return nil, fmt.Errorf("the loop carries %d values, but its body returns %d", len(carries), len(next))
	}
	nodes = make([]*node, len(next))
	for i, v := range next {
		if nodes[i], err = v.like(carries[i]); err != nil {
			return nil, fmt.Errorf("a carry must keep its type: %w", err)
		}
	}
	return nodes, nil
}

// When records then for the lanes where cond holds, and otherwise, which may be
// nil, for the rest. If both return values, it returns those of each lane's arm.
func (k *Kernel) When(cond Value, then, otherwise func() ([]Value, error)) ([]Value, error) {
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
		var s *scope
		if s, yields[i], err = k.enclose("mask (when)", c.is(int64(i)), arm); err != nil {
			return nil, err
		}
		w.arms = append(w.arms, block{scope: s})
	}
	var results []Value
	if len(yields[0]) > 0 && len(yields[1]) > 0 {
		if results, err = k.join(w, yields); err != nil {
			return nil, err
		}
	}
	k.settle(cond)
	k.record(w)
	return results, nil
}

// join makes the results of w from what its arms returned.
func (k *Kernel) join(w *when, yields [2][]Value) (results []Value, err error) {
	if len(yields[0]) != len(yields[1]) {
		return nil, fmt.Errorf("one arm returns %d values and the other %d", len(yields[0]), len(yields[1]))
	}
	for i, x := range yields[0] {
		y := yields[1][i]
		t, err := commonType(x, y)
		if err != nil {
			return nil, err
		}
		result := k.given(Value{cond: x.cond && y.cond}, t)
		for arm, v := range []Value{x, y} {
			n, err := v.like(result)
			if err != nil {
				return nil, err
			}
			w.arms[arm].yields = append(w.arms[arm].yields, n)
		}
		results, w.results = append(results, result), append(w.results, result.n)
	}
	return results, nil
}
