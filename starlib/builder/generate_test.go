package builder_test

import (
	"iter"
	"math/rand/v2"
	"slices"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

// The shape of a random program's block, and of its tiles.
const (
	columns, rows = 70, 2
	iterations    = columns * rows
	cells         = 24 // the elements of each output that one iteration owns
	inputLen      = 512
	totalCount    = 8 // the elements of global memory that atomics add to
)

var (
	randomTypes = []dtype.Type{dtype.I32, dtype.I32, dtype.I32, dtype.U32, dtype.I8, dtype.U8, dtype.I16, dtype.U16, dtype.I64, dtype.U64, dtype.F32, dtype.F64}
	inputTypes  = []dtype.Type{dtype.I32, dtype.U8, dtype.F32, dtype.I64}
	outputTypes = []dtype.Type{dtype.I32, dtype.I64}
	argTypes    = []dtype.Type{dtype.I32, dtype.U16, dtype.I64, dtype.F32}
)

type lanes [64]uint64

// world is what the direct evaluation of one group reads and writes.
type world struct {
	inputs  [][]uint64
	args    []uint64
	outputs []map[int]uint64
	sum     uint64
	totals  [totalCount]uint64

	lc   [2]lanes
	mask uint64
}

func (w *world) active() iter.Seq[int] {
	return func(yield func(int) bool) {
		for lane := range 64 {
			if w.mask>>lane&1 == 1 && !yield(lane) {
				return
			}
		}
	}
}

// twin is a value in the kernel, and in the direct evaluation.
type twin struct {
	builder.Value
	t       dtype.Type
	uniform bool // a guess, which only steers the choice of operands
	*lanes
}

// generator builds a random kernel, and beside it the steps that evaluate it.
type generator struct {
	*rand.Rand
	k               *builder.Kernel
	inputs, outputs []builder.Buffer
	result          *builder.Result
	totals          builder.Buffer
	lc0, lc1        twin
	pool, counters  []twin
	steps           []func(*world)
	uniformity      float64
	depth, budget   int
	err             error
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) step(f func(*world)) { g.steps = append(g.steps, f) }

// define adds a value that is f in the active lanes, and 0 in the others.
func (g *generator) define(v builder.Value, t dtype.Type, f func(w *world, lane int) uint64, from ...twin) twin {
	out := twin{v, t, !slices.ContainsFunc(from, func(x twin) bool { return !x.uniform }), new(lanes)}
	g.check(v.Err())
	g.step(func(w *world) {
		var all lanes
		for lane := range w.active() {
			all[lane] = f(w, lane) & t.Mask()
		}
		*out.lanes = all
	})
	return out
}

func (g *generator) check(err error) {
	if g.err == nil {
		g.err = err
	}
}

func generate(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.k = builder.New(builder.Options{NoBridge: g.IntN(4) == 0})
	g.uniformity, g.budget = pick(g, 0.1, 0.4, 0.8), pick(g, 10, 30, 90)
	for _, t := range inputTypes {
		g.inputs = append(g.inputs, g.k.Input(t))
	}
	for _, t := range outputTypes {
		g.outputs = append(g.outputs, g.k.Output(t))
	}
	g.result, g.err = g.k.Result()
	g.lc0 = g.define(g.k.LC(0), dtype.I32, func(w *world, lane int) uint64 { return w.lc[0][lane] }, twin{})
	g.lc1 = g.define(g.k.LC(1), dtype.I32, func(w *world, lane int) uint64 { return w.lc[1][lane] })
	g.pool = []twin{g.lc0, g.lc1}
	for i, t := range argTypes {
		g.pool = append(g.pool, g.define(g.k.Arg(t), t, func(w *world, _ int) uint64 { return w.args[i] }))
	}
	g.totals = g.k.Pointer(dtype.I64)
	g.store(0, 0, g.lc0)
	g.statements(g.budget)
	g.keepAlive(0, pick(g, 3, 10, 40))
	return g
}

// keepAlive has up to n of the values made since a mark matter to the outputs.
func (g *generator) keepAlive(mark, n int) {
	digest := g.constant(dtype.I64, 0)
	for _, i := range g.Perm(len(g.pool) - mark)[:min(n, len(g.pool)-mark)] {
		v := g.pool[mark+i]
		if v.t.IsFloat() {
			v = g.binary("*", v, g.constant(v.t, floatBits(v.t, 1024)))
		}
		digest = g.binary("+", g.binary("*", digest, g.constant(dtype.I64, 31)), g.convert(v, dtype.I64))
	}
	g.store(1, g.IntN(cells), digest)
}

func (g *generator) statements(n int) {
	for ; n > 0 && g.budget > 0; n-- {
		g.budget--
		switch choice := g.IntN(20); {
		case choice < 2 && g.depth < 3:
			g.loop()
		case choice < 4 && g.depth < 3:
			g.when()
		case choice < 6:
			g.store(g.IntN(2), g.IntN(cells), pick(g, g.load, g.any)())
		case choice < 7 && g.IntN(3) == 0:
			g.probe()
		case choice < 7 && g.IntN(2) == 0:
			g.atomic()
		case choice < 7:
			v := g.operand(dtype.I16)
			g.check(g.k.ReduceInto("add", v.Value, g.result))
			g.step(func(w *world) {
				for lane := range w.active() {
					w.sum += uint64(v.t.Int64(v.lanes[lane]))
				}
			})
		default:
			g.pool = append(g.pool, g.expression())
		}
	}
}

func (g *generator) constant(t dtype.Type, bits uint64) twin {
	number := builder.Number(t.IsFloat(), func(dtype.Type) (uint64, error) { return bits & t.Mask(), nil })
	return g.define(g.k.Const(number, t), t, func(*world, int) uint64 { return bits })
}

func randomBits(r *rand.Rand, t dtype.Type) uint64 {
	if t.IsFloat() {
		return floatBits(t, float64(r.IntN(200)-100)/float64(1+r.IntN(8)))
	}
	edge := uint64(1) << r.IntN(8*t.Size())
	return []uint64{r.Uint64(), uint64(r.IntN(9)), -uint64(r.IntN(9)), edge, edge - 1, -edge, t.Mask()>>1 + uint64(r.IntN(2))}[r.IntN(7)] & t.Mask()
}

func (g *generator) any() twin {
	uniform := g.Float64() < g.uniformity
	v := pick(g, g.pool...)
	for tries := 0; v.uniform != uniform && tries < 8; tries++ {
		v = pick(g, g.pool...)
	}
	return v
}

func (g *generator) operand(t dtype.Type) twin {
	if g.IntN(5) == 0 {
		return g.constant(t, randomBits(g.Rand, t))
	}
	return g.convert(g.any(), t)
}

func (g *generator) convert(x twin, t dtype.Type) twin {
	return g.define(g.k.To(x.Value, t), t, func(_ *world, lane int) uint64 { return modelConvert(x.t, t, x.lanes[lane]) }, x)
}

func operators(k *builder.Kernel) map[string]func(x, y builder.Value) builder.Value {
	return map[string]func(x, y builder.Value) builder.Value{
		"+": k.Add, "-": k.Sub, "*": k.Mul, "/": k.Div, "//": k.FloorDiv, "%": k.Mod, "min": k.Min, "max": k.Max,
		"&": k.And, "|": k.Or, "^": k.Xor, "<<": k.Shl, ">>": k.Shr,
		"==": k.Eq, "!=": k.Ne, "<": k.Lt, "<=": k.Le, ">": k.Gt, ">=": k.Ge,
	}
}

func (g *generator) binary(op string, x, y twin) twin {
	return g.define(operators(g.k)[op](x.Value, y.Value), x.t, func(_ *world, lane int) uint64 {
		if x.t.IsFloat() {
			return modelFloat(op, x.t, x.lanes[lane], y.lanes[lane])
		}
		if (op == "//" || op == "%") && y.lanes[lane] == 0 {
			return 0 // and is never chosen
		}
		return modelInt(op, x.t, x.lanes[lane], y.lanes[lane])
	}, x, y)
}

func (g *generator) compare(op string, x, y twin) twin {
	return g.define(operators(g.k)[op](x.Value, y.Value), dtype.I32, func(_ *world, lane int) uint64 {
		if modelCompare(op, x.t, x.lanes[lane], y.lanes[lane]) {
			return 1
		}
		return 0
	}, x, y)
}

func (g *generator) condition() twin {
	x := g.any()
	c := g.compare(pick(g, "==", "!=", "<", "<", "<=", ">", ">", ">="), x, g.operand(x.t))
	switch g.IntN(6) {
	case 0:
		return g.binary(pick(g, "&", "|", "^"), c, g.condition())
	case 1:
		return g.define(g.k.Not(c.Value), c.t, func(_ *world, lane int) uint64 { return 1 - c.lanes[lane] }, c)
	}
	return c
}

func (g *generator) choose(c, x, y twin) twin {
	return g.define(g.k.Select(c.Value, x.Value, y.Value), x.t, func(_ *world, lane int) uint64 {
		if c.lanes[lane] != 0 {
			return x.lanes[lane]
		}
		return y.lanes[lane]
	}, c, x, y)
}

func (g *generator) expression() twin {
	x := g.operand(pick(g, g.any().t, pick(g, randomTypes...)))
	switch choice := g.IntN(19); {
	case choice == 16:
		return g.maskedLoad()
	case choice == 17:
		return g.packed()
	case choice == 18:
		return g.reinterpret(x)
	case choice < 3:
		return g.load()
	case choice < 4:
		return g.choose(g.condition(), x, g.operand(x.t))
	case choice < 5:
		return g.shuffle()
	case x.t.IsFloat():
		return g.binary(pick(g, "+", "-", "*", "/", "//"), x, g.operand(x.t))
	case choice < 6:
		return g.reduce(x, pick(g, 64, 64, 2, 16))
	case choice < 8:
		y := g.operand(x.t)
		if g.IntN(2) == 0 {
			return g.binary(pick(g, "//", "%"), x, g.binary("|", y, g.constant(x.t, 1<<g.IntN(8))))
		}
		y = g.binary("&", g.convert(g.load(), x.t), g.constant(x.t, ^uint64(5)))
		return g.choose(g.compare(pick(g, "!=", ">"), y, g.constant(x.t, 0)), g.binary(pick(g, "//", "%"), x, y), x)
	case choice < 10:
		return g.binary(pick(g, "<<", ">>"), x, g.binary("&", g.operand(x.t), g.constant(x.t, pick[uint64](g, 7, 63, 127))))
	}
	return g.binary(pick(g, "+", "+", "-", "*", "&", "|", "^", "min", "max"), x, g.operand(x.t))
}

func (g *generator) reduce(x twin, segment int) twin {
	op := pick(g, "+", "min", "max", "^")
	name := map[string]string{"+": "add", "min": "min", "max": "max", "^": "xor"}[op]
	return g.define(g.k.ReduceSegments(name, x.Value, segment), x.t, func(w *world, own int) uint64 {
		active := slices.DeleteFunc(slices.Collect(w.active()), func(lane int) bool { return lane/segment != own/segment })
		total := x.lanes[active[0]]
		for _, lane := range active[1:] {
			total = modelInt(op, x.t, total, x.lanes[lane])
		}
		return total
	}, twin{uniform: segment == 64})
}

func (g *generator) shuffle() twin {
	x, n := g.any(), g.IntN(64)
	if g.IntN(2) == 0 {
		return g.define(g.k.Shuffle("bfly", x.Value, builder.Int(int64(n)), builder.Int(0)), x.t,
			func(_ *world, lane int) uint64 { return x.lanes[lane^n] }, twin{})
	}
	from := g.operand(dtype.U8)
	return g.define(g.k.Shuffle("idx", x.Value, from.Value, builder.Int(16)), x.t,
		func(_ *world, lane int) uint64 { return x.lanes[lane&^15+int(from.lanes[lane]%16)] }, twin{})
}

// load reads an input at a sum of small terms, or the cell that every iteration wrote first.
func (g *generator) load() twin {
	if g.IntN(8) == 0 {
		i := g.cell(0)
		return g.define(g.outputs[0].Load(i.Value), dtype.I32, func(w *world, lane int) uint64 { return w.outputs[0][int(i.lanes[lane])] }, i)
	}
	// A loop's number may be as low as -1.
	i := g.constant(dtype.I32, pick[uint64](g, 0, 0, 3)+4*uint64(len(g.counters)))
	terms := append([]twin{g.lc0, g.lc1, g.binary("&", g.operand(dtype.I32), g.constant(dtype.I32, 15))}, g.counters...)
	for n, term := range terms {
		if g.IntN(2) == 0 && (n > 0 || g.Float64() > g.uniformity) {
			i = g.binary("+", i, g.binary("*", term, g.constant(dtype.I32, pick[uint64](g, 1, 1, 3, 4))))
		}
	}
	if g.IntN(8) == 0 {
		i = g.convert(i, pick(g, dtype.U16, dtype.U32, dtype.I64))
	}
	in := g.IntN(len(g.inputs))
	return g.define(g.inputs[in].Load(i.Value), inputTypes[in], func(w *world, lane int) uint64 { return w.inputs[in][i.lanes[lane]] }, i)
}

func (g *generator) cell(n int) twin {
	row := g.binary("+", g.binary("*", g.lc1, g.constant(dtype.I32, columns)), g.constant(dtype.I32, uint64(n*iterations)))
	return g.binary("+", row, g.lc0)
}

func (g *generator) store(output, cell int, v twin) {
	i, v, mask := g.cell(cell), g.convert(v, outputTypes[output]), g.constant(dtype.I32, 1)
	if cell != 0 && g.IntN(4) == 0 {
		mask = g.condition()
	}
	g.check(g.outputs[output].StoreWhere(mask.Value, i.Value, v.Value))
	g.step(func(w *world) {
		for lane := range w.active() {
			if mask.lanes[lane] != 0 {
				w.outputs[output][int(i.lanes[lane])] = v.lanes[lane]
			}
		}
	})
}
