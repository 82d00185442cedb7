package builder_test

import (
	"slices"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

// nested generates a body that can use some new values, and returns values of the
// types of like, with the function that evaluates it all.
func (g *generator) nested(given, like []twin) (yields []twin, run func(*world)) {
	pool, outer := len(g.pool), g.steps
	g.pool, g.steps = append(g.pool, given...), nil
	g.depth++
	g.statements(1 + g.IntN(12))
	if g.IntN(3) == 0 {
		g.keepAlive(pick(g, 0, pool), pick(g, 2, 20))
	}
	for i, v := range like {
		next := g.operand(v.t)
		if i+1 < len(given) && g.IntN(3) > 0 {
			next = g.binary("+", given[i+1], next)
		} else if v := g.any(); v.t == next.t {
			next = v
		}
		yields = append(yields, next)
	}
	g.depth--
	steps := g.steps
	g.pool, g.steps = g.pool[:pool], outer
	return yields, func(w *world) {
		for _, step := range steps {
			step(w)
		}
	}
}

func valuesOf(twins []twin) (values []builder.Value) {
	for _, v := range twins {
		values = append(values, v.Value)
	}
	return values
}

func fresh(like []twin) []twin {
	out := slices.Clone(like)
	for i := range out {
		out[i].lanes = new(lanes)
	}
	return out
}

// assign copies the active lanes of each value, all at once.
func (w *world) assign(to, from []twin, clearOthers bool) {
	var copies []lanes
	for _, v := range from {
		copies = append(copies, *v.lanes)
	}
	for i, v := range to {
		if clearOthers {
			*v.lanes = lanes{}
		}
		for lane := range w.active() {
			v.lanes[lane] = copies[i][lane]
		}
	}
}

func (g *generator) some() (twins []twin) {
	for range pick(g, 0, 1, 1, 2, 3, 6, 18) {
		twins = append(twins, g.operand(g.any().t))
	}
	return twins
}

func (g *generator) publish(results []twin, values []builder.Value, err error) {
	g.check(err)
	for i, v := range values {
		results[i].Value = v
		g.pool = append(g.pool, results[i])
	}
}

func (g *generator) loop() {
	t := pick(g, dtype.I32, dtype.I32, dtype.I8, dtype.I64)
	count := g.binary("-", g.binary("%", g.operand(t), g.constant(t, 5)), g.constant(t, uint64(g.IntN(2))))
	start, step := g.constant(dtype.I32, 0), g.constant(dtype.I32, 1)
	if g.IntN(3) == 0 {
		start = g.binary("-", g.binary("&", g.operand(dtype.I32), g.constant(dtype.I32, 3)), g.constant(dtype.I32, 1))
		step = g.constant(dtype.I32, pick(g, 1, 2, ^uint64(0), ^uint64(1)))
		if g.IntN(3) == 0 {
			step = g.binary("-", g.binary("&", g.operand(dtype.I32), g.constant(dtype.I32, 4)), g.constant(dtype.I32, 2))
		}
	}
	init := g.some()
	counter, params, results := twin{t: dtype.I32, uniform: true, lanes: new(lanes)}, fresh(init), fresh(init)
	var next []twin
	var body func(*world)
	values, err := g.k.LoopRange(start.Value, count.Value, step.Value, valuesOf(init), func(i builder.Value, carries []builder.Value) ([]builder.Value, error) {
		counter.Value = i
		for n := range params {
			params[n].Value = carries[n]
		}
		g.counters = append(g.counters, counter)
		next, body = g.nested(append([]twin{counter}, params...), init)
		g.counters = g.counters[:len(g.counters)-1]
		return valuesOf(next), nil
	})
	g.publish(results, values, err)
	g.step(func(w *world) {
		outer := w.mask
		w.assign(results, init, true)
		for round := int64(0); ; round++ {
			*counter.lanes = lanes{}
			for lane := range w.active() {
				by := dtype.I32.Int64(step.lanes[lane])
				i := dtype.I32.Int64(start.lanes[lane]) + round*by
				if (t.Int64(count.lanes[lane])-i)*by > 0 {
					counter.lanes[lane] = uint64(i) & dtype.I32.Mask()
				} else {
					w.mask &^= 1 << lane
				}
			}
			if w.mask == 0 {
				break
			}
			w.assign(params, results, true)
			body(w)
			w.assign(results, next, false)
		}
		w.mask = outer
	})
}

func (g *generator) when() {
	cond := g.condition()
	var results []twin
	var yields [2][]twin
	var bodies [2]func(*world)
	var arms [2]func() ([]builder.Value, error)
	for i := range 1 + g.IntN(2) {
		if i == 1 {
			results = fresh(g.some())
		}
		arms[i] = func() ([]builder.Value, error) {
			yields[i], bodies[i] = g.nested(nil, results)
			return valuesOf(yields[i]), nil
		}
	}
	values, err := g.k.When(cond.Value, arms[0], arms[1])
	g.publish(results, values, err)
	g.step(func(w *world) {
		outer, taken := w.mask, uint64(0)
		for lane := range w.active() {
			taken |= cond.lanes[lane] << lane
		}
		for _, v := range results {
			*v.lanes = lanes{}
		}
		for i, mask := range []uint64{taken, outer &^ taken} {
			if w.mask = mask; mask != 0 && bodies[i] != nil {
				bodies[i](w)
				w.assign(results, yields[i], false)
			}
		}
		w.mask = outer
	})
}
