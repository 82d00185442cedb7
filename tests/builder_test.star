# The kernel builder, as scripts use it.

OPTIONS = {"default": {}, "dr": {"dr": True}, "vs8": {"vs": 8}}
NAN, INF = float("nan"), float("inf")

def put(buffer, i, v):
    buffer[i] = v

def mapped(fn, arrays, to = None, **options):
    """Returns fn(k, a[i], b[i], ...) for each i, as a kernel computes it."""
    k = kernel()
    inputs = [k.input(a.dtype) for a in arrays]
    out = k.output(to or arrays[0].dtype)
    out[k.lc0] = fn(k, *[x[k.lc0] for x in inputs])
    n = len(arrays[0])
    return m.vpar(k, lb = n, inputs = arrays, outputs = [out.dtype[n]], **options).out

def saxpy(options):
    k = kernel()
    x, y, out, a = k.input(f32), k.input(f32), k.output(f32), k.arg(f32)
    i = k.lc0 + k.lc1 * 50
    out[i] = a * x[i] + y[i]
    text = k.assembly(**options)
    for body, two in [(k, 2), (text, f32.bits(2.0))]:
        r = m.vpar(body, lb = (50, 4), inputs = [arange(200, f32), full(200, 1, f32)], outputs = [f32[200]], args = [two], **options)
        assert.eq(r.out, [2 * i + 1 for i in range(200)])
    assert.eq(str(k), k.assembly().rstrip())

test_saxpy = cases(saxpy, options = OPTIONS)

def test_integer_operators_are_starlarks():
    a, b = [7, -7, 7, -7, 0, 100], [2, 2, -2, -2, 5, 33]
    for fn in [
        lambda x, y: x // y,
        lambda x, y: x % y,
        lambda x, y: 100 // y - 100 % y,
        lambda x, y: x // 4 + x % 4 + x // 3 + x % -3,
        lambda x, y: (x << (y & 7)) ^ (x >> (y & 63)) ^ (x >> 1000),
        lambda x, y: -x | ~y & +x,
    ]:
        assert.eq(mapped(lambda k, x, y: fn(x, y), [array(a, i32), array(b, i32)]), [fn(x, y) for x, y in zip(a, b)])
    assert.eq(mapped(lambda k, x: (x + 200) * 2 + (x << 300), [array([0, 100], u8)]), [144, 88])

def test_float_operators_are_starlarks():
    a, b = [7.5, -7.5, 1e300, 0.3, -4.0], [2.0, 2.0, 0.7, -0.1, 2.0]
    for fn in [lambda x, y: x // y, lambda x, y: x % y, lambda x, y: -x / y - 1, lambda x, y: x * y + 0.1]:
        assert.eq(mapped(lambda k, x, y: fn(x, y), [array(a, f64), array(b, f64)]), [fn(x, y) for x, y in zip(a, b)])
    assert.eq(mapped(lambda k, x: x % 3, [array([7, -7, 448], e4m3)]), [1, 2, 1])

def test_nans_and_zeros():
    xs = array([NAN, 1, 0, -0.0], f32)
    assert.eq(mapped(lambda k, x: x.ne(1), [xs], i32), [1, 0, 1, 1])
    assert.eq(mapped(lambda k, x: x.le(0) | x.gt(0), [xs], u8), [0, 1, 1, 1])
    assert.eq(mapped(lambda k, x: -x, [xs]), [NAN, -1, -0.0, 0.0])
    assert.eq(mapped(lambda k, x: k.max(x, 0.5), [xs]), [0.5, 1, 0.5, 0.5])
    assert.eq(mapped(lambda k, x: x.to(u8), [array([NAN, -1.5, 2.9, INF], f32)], u8), [0, 0, 2, 255])

def test_functions():
    assert.close(mapped(lambda k, x: k.exp(x) + k.sqrt(k.abs(x)), [array([0, -4], f32)]), [1, math.exp(-4) + 2])
    near = array([f32.from_bits(0x3f800001)], f32)
    assert.eq(mapped(lambda k, x: k.fma(x, x, -(x * x)), [near]), [f32.from_bits(0x28800000)])
    assert.eq(mapped(lambda k, x: k.select(x & 1, 1, -1), [arange(3, i32)], f16), [-1, 1, -1])
    assert.eq(mapped(lambda k, x: k.select(x, 1.5, -2.5).to(i32), [arange(2, i32)]), [-2, 1])

def test_op():
    words = array([1, 0x100, 0], u32)
    assert.eq(mapped(lambda k, x: k.op("v.clz", x, dtype = u32), [words]), [31, 23, 32])
    assert.eq(mapped(lambda k, x: k.op("v.bxu", x, 4, 8), [words]), [0, 0x10, 0])
    assert.eq(mapped(lambda k, x: k.op("v.add", x, 100, sat = True), [array([1, 100], i8)]), [101, 127])
    assert.eq(mapped(lambda k, x: k.op("v.add", k.const(100, i8), 100, sat = True), [zeros(1, i8)]), [127])
    assert.eq(mapped(lambda k, x: k.op("v.fcvti.fp322s32", x, dtype = i32, rm = "rne"), [array([2.5, 3.5], f32)], i32), [2, 4])
    k = kernel()
    v, f = k.lc0, k.lc0.to(f32)
    assert.fails(lambda: k.op("v.clzz", v), "v.clz")
    assert.fails(lambda: k.op("v.addi", v, 5000), "4095")
    assert.fails(lambda: k.op("v.addi", v, v), "plain integer")
    assert.fails(lambda: k.op("v.bxu", v, 40, 1), "v.bxu")
    assert.fails(lambda: k.op("v.mul", v), "got 1 operands, want 2")
    assert.fails(lambda: k.op("v.fsqrt", f, dtype = f64), ".to(f64)")
    assert.fails(lambda: k.op("v.fsqrt", v), "v.fsqrt")
    assert.fails(lambda: k.op("v.rdadd", v), "reduce")

def test_atomics():
    k = kernel()
    bins, out = k.pointer(i32), k.output(i32)
    out[k.lc0] = k.op("v.lw.add", bins.address(k.lc0 % 2), 10)
    counts = m.mem.alloc(i32[2])
    assert.eq(m.mpar(k, lb = 5, args = [counts], outputs = [i32[5]]).out, [0, 0, 10, 10, 20])
    assert.eq(counts, [30, 20])

def test_what_has_no_answer_faults():
    xs = array([4, 0, -1], i32)
    e = assert.raises(lambda: mapped(lambda k, x: 8 // x, [xs]))
    assert.eq((e.message, e.lane), ("division by zero", 1))
    e = assert.raises(lambda: mapped(lambda k, x: k.const(1, i32) << x, [xs]))
    assert.eq((e.message, e.lane), ("negative shift count", 2))
    assert.eq(mapped(lambda k, x: k.select(x.ne(0), 8 // x + 1, 7), [xs]), [3, 7, -7])
    assert.eq(mapped(lambda k, x: k.when(x.ne(0), lambda: 8 % x, lambda: 7), [xs]), [0, 7, 0])

    e = assert.raises(lambda: mapped(lambda k, n: k.loop(n, lambda i, c: c + 1, n), [array([1, 1 << 32], i64)]))
    assert.eq((e.message, e.lane), ("the loop's count does not fit i32", 1))

    def also_unguarded(k, x):
        q = 8 // x
        return k.select(x.ne(0), q, 7) + q

    assert.eq(assert.raises(lambda: mapped(also_unguarded, [xs])).lane, 1)
    assert.eq(assert.raises(lambda: mapped(lambda k, x: k.select(x.lt(1), 8 // x, 7), [xs])).lane, 1)

def test_an_exception_points_at_the_starlark_line():
    k = kernel()
    x, out = k.input(i32), k.output(i32)
    v = x[k.lc0 + 64]
    out[k.lc0] = v + 1
    first = assert.raises(lambda: m.vpar(k, inputs = [arange(64, i32)], outputs = [i32[1]]), "out_of_bounds")
    second = assert.raises(lambda: m.vpar(k, lb = 2, inputs = [arange(128, i32)], outputs = [i32[1]]), rule = "store-past-length")
    lines = [int(str(e).split("builder_test.star:")[1].split(":")[0]) for e in (first, second)]
    assert.eq(lines[1], lines[0] + 1)

def loops(options):
    counts = [3, 0, -2, 5, 1]

    def fibonacci(k, n):
        return k.loop(n, lambda i, c: (c[1], c[0] + c[1]), (0, 1))[0]

    def triangle(k, n):
        row = lambda i, c: {"sum": k.loop(i + 1, lambda j, s: s + j, c["sum"]), "none": None}
        return k.loop(n, row, {"sum": 100, "none": None})["sum"]

    assert.eq(mapped(fibonacci, [array(counts, i32)], **options), [2, 0, 0, 5, 1])
    assert.eq(mapped(triangle, [array(counts, i32)], **options), [104, 100, 100, 120, 100])
    for n, want in [(0, 1), (-1, 1), (3, 8)]:
        assert.eq(mapped(lambda k, x: k.loop(n, lambda i, v: v * x, 1), [full(1, 2, i32)], **options), [want])

test_loops = cases(loops, options = OPTIONS)

def test_a_loop_without_carries():
    k = kernel()
    out = k.output(i32)
    assert.eq(k.loop(3, lambda i, _: put(out, i * 2 + k.lc0, i)), None)
    assert.eq(m.vpar(k, lb = 2, outputs = [i32[6]]).out, [0, 0, 1, 1, 2, 2])

def test_a_mask_that_no_lane_enters_does_nothing():
    k = kernel()
    x, out, total = k.input(i32), k.output(i32), k.result()

    def never():
        out[0] = x[100000] // x[0]
        k.reduce("add", 1, into = total)

    k.when(k.lc0.gt(10), never)
    r = m.vpar(k, lb = 4, inputs = [zeros(1, i32)], outputs = [i32[1]], results = {"a0": 5})
    assert.eq((list(r.out), r.results), ([None], [5]))

def test_across_lanes_under_a_mask():
    xs = array([10, 11, 12, 13], i32)
    first_two = lambda fn: mapped(lambda k, x: k.when(k.lc0.lt(2), lambda: fn(k, x), lambda: -1), [xs])
    assert.eq(first_two(lambda k, x: k.reduce("add", x)), [21, 21, -1, -1])
    assert.eq(first_two(lambda k, x: k.shuffle("down", x, 1)), [11, 12, -1, -1])
    assert.eq(first_two(lambda k, x: k.shuffle("down", x + 1, 1)), [12, 0, -1, -1])
    assert.eq(mapped(lambda k, x: k.shuffle("up", x, 1, segment = 2), [xs]), [10, 10, 12, 12])

def test_the_highest_lane_wins_a_store_if_overlap_is_ignored():
    k = kernel()
    out = k.output(i32)
    out[0] = k.lc0
    k.when(k.lc0.lt(3), lambda: put(out, 1, k.lc0))
    assert.eq(machine(ignore = ["lane-overlap"]).vpar(k, lb = 9, outputs = [i32[2]]).out, [8, 2])

def test_bridges():
    for bridge in [True, False]:
        k = kernel(bridge = bridge)
        src, out = k.pointer(u16), k.output(u16)
        v = src[k.lc0 * 2]
        k.when(k.lc0.ne(1), lambda: put(out, k.lc0, v))
        assert.eq(".brg" in str(k), bridge)
        assert.eq(m.mpar(k, lb = 3, args = [m.mem.alloc(arange(6, u16))], outputs = [u16[3]]).out, [0, None, 4])

def spilling(outputs):
    k = kernel()
    x, outs = k.input(i32), [k.output(i32) for _ in range(outputs)]

    # A shuffle cannot be computed again, and each is needed again once all have been summed.
    live = [k.shuffle("bfly", x[k.lc0 % 64] * n, 0) for n in range(30)]
    first = sum(live)
    for n, out in enumerate(outs):
        out[k.lc0] = sum([v + first for v in live]) - 30 * first + n
    return k

def spills(options):
    k = spilling(3)
    r = m.vpar(k, lb = 200, inputs = [arange(64, i32)], outputs = [i32[200]] * 3, **options)
    assert.eq([list(t) for t in r.outputs], [[i % 64 * 435 + n for i in range(200)] for n in range(3)])

test_spills = cases(spills, options = OPTIONS)

def test_the_limits_of_a_stack():
    k, xs = spilling(1), arange(64, i32)
    assert.eq(m.vpar(str(k), lb = 2, inputs = [xs], outputs = [i32[2], "S<%dB>" % k.stack]).out, [0, 435])
    assert.fails(lambda: m.vpar(k, lb = (1, 1000), inputs = [xs], outputs = [i32[1]]), "%d groups" % (512 * 1024 // k.stack))
    assert.true(spilling(4).stack > 0)
    assert.fails(lambda: m.vpar(spilling(4), inputs = [xs], outputs = [i32[1]] * 4), "three outputs")
    assert.eq(kernel().stack, 0)

def test_the_call_is_checked():
    k = kernel()
    x, out, p, n = k.input(f32), k.output(i8), k.pointer(i8), k.arg(i8)
    out[0] = x[0].to(i8) + p[0] + n
    good = {"inputs": [full(1, 1, f32)], "outputs": [i8[1]], "args": [m.mem.alloc(full(1, 2, i8)), -4]}
    run = lambda **changes: m.mpar(k, **dict(good, **changes))
    assert.eq(run().out, [-1])
    assert.eq(run(args = {"a0": good["args"][0], "a1": -5}).out, [-2])
    assert.eq(run(args = ["a0", "a1"], outputs = ["U<256B>"]).out[0], 0xfe)
    assert.fails(lambda: run(inputs = []), "inputs: got 0, but the kernel declares 1")
    assert.fails(lambda: run(results = ["a2"]), "results: got 1")
    assert.fails(lambda: run(inputs = [zeros(1, f16)]), "got f16, but the kernel reads f32")
    assert.fails(lambda: run(outputs = [u8[1]]), "writes i8")
    assert.fails(lambda: run(args = [m.mem.alloc(f32[1]), 0]), "pointer is to i8")
    assert.fails(lambda: run(args = [1.5, 0]), "a region or an address")
    assert.fails(lambda: run(args = [good["args"][0], 128]), "args[1]: 128 does not fit i8")

def test_mistakes_are_errors_and_change_nothing():
    k = kernel()
    x, out, total = k.input(f32), k.output(f32), k.result()
    v, leaked = x[k.lc0], []
    k.loop(2, lambda i, _: leaked.append(i))
    k.when(v.gt(0), lambda: leaked.append(v + 1))
    k.reduce("add", v, into = total)

    def broken():
        out[k.lc0] = 99
        fail("stop")

    for mistake, text in [
        (lambda: v + k.lc0, "f32 and i32"),
        (lambda: k.lc0 / 2, "//"),
        (lambda: k.lc0 * 0.5, "0.5 does not fit i32"),
        (lambda: k.lc0 // 0, "division by zero"),
        (lambda: k.lc0 << -1, "negative shift count"),
        (lambda: v & 1, "for integers"),
        (lambda: v * 1e39, "does not fit f32"),
        (lambda: v + "1", "got string"),
        (lambda: x + v, "index it"),
        (lambda: x[v], "must be an integer"),
        (lambda: x[-1], "negative"),
        (lambda: put(x, 0, v), "read-only"),
        (lambda: put(out, 0, k.lc0), "got i32, want f32"),
        (lambda: k.lc0 + kernel().lc0, "another kernel"),
        (lambda: k.reduce("add", v, into = kernel().result()), "another kernel"),
        (lambda: k.reduce("add", k.lc0, into = total), "holds f32"),
        (lambda: k.reduce("sum", v), "add, min"),
        (lambda: x[leaked[0]], "outside the loop"),
        (lambda: leaked[1] * 2, "outside the mask"),
        (lambda: k.when(True, broken), "plain bool"),
        (lambda: max(v, v), "k.max"),
        (lambda: put(out, 0, 1 if v.gt(0) else 2), "k.when"),
        (lambda: v.gt(0) and v.lt(1), "k.when"),
        (lambda: not v, "k.when"),
        (lambda: k.loop(2, lambda i, c: 1 if i else 2, 0), "k.when"),
        (lambda: k.when(v.gt(0), broken), "stop"),
        (lambda: k.when(v.gt(0), lambda: v, lambda: k.lc0), "f32 and i32"),
        (lambda: k.loop(2, lambda i, c: v, 0), "got f32, want i32"),
        (lambda: k.loop(2, lambda i, c: None, v), "got NoneType"),
        (lambda: k.loop(2, lambda i, c: c[:1], (v, v)), "want a tuple of 2"),
        (lambda: k.loop(v, lambda i, c: c), "must be an integer"),
        (lambda: k.loop(2, lambda i, c: k.stack), "still being built"),
    ]:
        assert.fails(mistake, text)
    out[k.lc0 + 1] = v
    r = m.vpar(k, inputs = [full(1, 3, f32)], outputs = [f32[2]], results = {"a0": 0})
    assert.eq((list(r.out), r.results), ([None, 3], [f32.bits(3.0)]))

def never_runs(fault):
    """A kernel written for any size can be built for the size 0."""
    k = kernel()
    x, out = k.input(i32), k.output(i32)
    faulty = lambda: fault(k, x)
    out[0] = k.loop(0, lambda j, _: k.when(x[j].gt(0), faulty, faulty), 7)
    out[1] = k.when(k.lc0.lt(0), faulty, lambda: 8)
    out[2] = k.when(k.lc0.ge(0), lambda: 9, faulty)
    assert.fails(lambda: k.loop(1, lambda j, _: faulty(), 0), "")
    assert.fails(lambda: k.when(k.lc0.ge(0), faulty), "")
    assert.eq(check(k), [])
    assert.eq(m.vpar(k, inputs = [arange(1, i32)], outputs = [i32[3]]).out, [7, 8, 9])

test_code_that_never_runs = cases(never_runs, fault = {
    "index": lambda k, x: x[-1],
    "quotient": lambda k, x: x[0] // 0,
    "remainder": lambda k, x: k.lc0 % 0,
    "shift": lambda k, x: (x[0].to(u32) << -1).to(i32),
    "typed shift": lambda k, x: x[0] >> k.const(-1, i32),
    "shuffle": lambda k, x: k.shuffle("up", x[0], -1),
})

def counts_down(t):
    k = kernel()
    x, out, last = k.input(i32), k.output(i32), k.arg(t)
    k.loop(4, lambda j, _: put(out, j, x[last - j.to(t)] + x[3 - j.to(t)]))
    assert.eq(m.vpar(k, inputs = [arange(8, i32)], outputs = [i32[4]], args = [7]).out, [10, 8, 6, 4])

test_an_index_that_counts_down = cases(counts_down, t = [i8, u8, i16, u16, i32, u32, i64, u64])
