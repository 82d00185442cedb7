# Conversions, masks, ranges, atomics, packed types, typed results and probes in built kernels.

NAN, INF = float("nan"), float("inf")

def mapped(fn, x, to = None, **options):
    """Returns fn(k, x[i]) for each i, as a kernel computes it."""
    k = kernel()
    source, out = k.input(x.dtype), k.output(to or x.dtype)
    out[k.lc0] = fn(k, source[k.lc0])
    return m.vpar(k, lb = len(x), inputs = [x], outputs = [out.dtype[len(x)]], **options).out

# Conversions and functions

def test_rounding_and_saturation():
    x = array([2.5, 3.5, -1000, 470], f32)
    assert.eq(mapped(lambda k, v: v.to(i8, rm = "rne"), x, i8), [2, 4, -128, 127])
    assert.eq(mapped(lambda k, v: v.to(i16, rm = "rup"), x, i16), [3, 4, -1000, 470])
    assert.eq(mapped(lambda k, v: v.to(e4m3, sat = True), x, e4m3), [2.5, 3.5, -448, 448])
    assert.eq(mapped(lambda k, v: v.to(u8, sat = True), array([-5, 7, 300], i32), u8), [0, 7, 255])
    assert.eq(mapped(lambda k, v: v.to(bf16, rm = "rtz"), array([259], i32), bf16), [258])
    assert.eq(mapped(lambda k, v: k.select(v, 0.1, 0.0).to(f32, rm = "rdn").view(u32), arange(2, i32), u32), [0, 0x3dcccccc])
    assert.fails(lambda: kernel().lc0.to(f32, rm = "nearest"), "rne, rtz")

def test_views():
    x = array([2.5, -0.0, INF], f32)
    assert.eq(mapped(lambda k, v: v.view(u32), x, u32), x.view(u32))
    assert.eq(mapped(lambda k, v: (v.view(i32) ^ (-1 << 31)).view(f32), x), [-2.5, 0.0, -INF])
    assert.fails(lambda: kernel().lc0.view(f64), ".to(f64)")

def test_functions():
    x = array([1e-30, 0.001, 0.5, 1, 1.0001, 3, 20, 100], f32)
    for name, want in [("log", math.log), ("tanh", math.tanh), ("sin", math.sin), ("cos", math.cos), ("rsqrt", lambda v: 1 / math.sqrt(v))]:
        assert.close(mapped(lambda k, v: getattr(k, name)(v), x), [want(v) for v in x], rtol = 1e-6, msg = name)
    assert.eq(mapped(lambda k, v: k.isnan(v), array([NAN, INF, 0], f16), i32), [1, 0, 0])
    assert.fails(lambda: mapped(lambda k, v: k.log(v), arange(2, i32)), "for floats")

def test_an_angle_that_is_too_large_raises_unless_it_is_discarded():
    x = array([0, 1e6], f32)
    e = assert.raises(lambda: mapped(lambda k, v: k.sin(v), x))
    assert.eq((e.lane, "100,000" in e.message), (1, True))
    assert.eq(mapped(lambda k, v: k.select(v < 1000, k.cos(v), 7), x), [1, 7])

def test_plain_floats_are_rounded_once():
    for choose in [lambda k, c: k.select(c, 0.1, 0.7), lambda k, c: k.when(c, lambda: 0.1, lambda: 0.7)]:
        assert.eq(mapped(lambda k, v: choose(k, v == 0), arange(2, i32), f64), [0.1, 0.7])
        assert.eq(mapped(lambda k, v: choose(k, v == 0) * v.to(f64), arange(2, i32), f64), [0, 0.7])
        assert.eq(mapped(lambda k, v: k.when(v < 2, lambda: choose(k, v == 0), lambda: 0.3), arange(3, i32), f64), [0.1, 0.7, 0.3])

def test_op_takes_a_conversions_type_from_its_name():
    assert.eq(mapped(lambda k, v: k.op("v.fcvt.fp322bf16", v), array([1.5], f32), bf16), [1.5])
    assert.eq(mapped(lambda k, v: k.op("v.fcvt.fp322e8m0", v), array([4], f32), u8), [129])
    assert.eq(mapped(lambda k, v: k.op("v.fcvt.e8m02fp32", v), array([126], u8), f32), [0.5])
    assert.eq(mapped(lambda k, v: k.op("v.fcvt.fp322fp16x2", v, -2.0, dtype = u32), array([1], f32), u32), [0xc0003c00])
    assert.eq(mapped(lambda k, v: k.op("v.fcvt.fp16x22bf16x2", v).unpack()[1], array([0xc0003c00], u32), bf16), [-2])

def test_op_refuses_the_bits_of_another_type():
    k = kernel()
    i, f, b = k.lc0, k.lc0.to(f32), k.lc0.to(bf16)
    for mistake, text in [
        (lambda: k.op("v.fcvt.fp162fp32", b, dtype = f32), "did you mean v.fcvt.bf162fp32"),
        (lambda: k.op("v.fcvt.fp322e4m3", f, dtype = e5m2), "did you mean v.fcvt.fp322e5m2"),
        (lambda: k.op("v.icvtf.u322fp32", i), "reads u32, but the operand is i32"),
        (lambda: k.op("v.fcvti.fp322s32", f, dtype = u32), "the result is i32"),
        (lambda: k.op("v.fcvt.fp322s32", f), "is v.fcvti.fp322s32"),
        (lambda: k.op("v.fcvt.f322i8", f), "is v.fcvti.fp322s8"),
        (lambda: k.op("v.fcvt", f, dtype = f16), "as in v.fcvt.fp322fp16; the floats are fp64"),
        (lambda: k.op("v.fadd", f, f, dtype = u32), ".view(u32)"),
        (lambda: k.op("v.add", i, i, dtype = f32), ".view(f32)"),
        (lambda: k.op("v.flt", f, f, dtype = f32), "the result is i32"),
        (lambda: k.op("v.csel", i, f, i), "mixed types"),
        (lambda: k.op("v.fadd", f, b), "mixed types"),
    ]:
        assert.fails(mistake, text)

# Packed types

def packed_arithmetic(dtype, count):
    a, b = array([1, -2, 3, 4, -5, 6, 7, 1], dtype), array([2, 2, -1, 0, 1, -2, 1, 3], dtype)
    k = kernel()
    x, y, out = k.input(dtype).packed(count), k.input(dtype).packed(count), k.output(dtype).packed(count)
    v, w = x[k.lc0], y.get(k.lc0, mask = k.lc0 < 100)
    total = k.loop(2, lambda _, so_far: so_far + k.max(v, w), -k.abs(w))
    out[k.lc0] = k.fma(v, w, total) - 1 + x[0] * 0
    got = m.vpar(k, lb = 8 // count, inputs = [a, b], outputs = [dtype[8]]).out
    assert.eq(got, [p * q + 2 * max(p, q) - abs(q) - 1 for p, q in zip(a, b)])
    assert.true("x%d" % count in str(k))

test_packed_arithmetic = cases(packed_arithmetic, dtype = [f16, bf16, i8, i16], count = [2, 4])

def test_packing_and_unpacking():
    x = array([1.5, -3], f16)
    assert.eq(mapped(lambda k, v: (k.pack(v, 2) * 2).view(u32), x, u32), array([3, 4, -6, 4], f16).view(u32))
    assert.eq(mapped(lambda k, v: k.pack(v, -v).to(i8).unpack()[1], x, i8), [-1, 3])
    assert.eq(mapped(lambda k, v: sum([e.to(i32) for e in v.view(i8).unpack()]), array([0xff020304], u32), i32), [8])
    k = kernel()
    h = k.lc0.to(f16)
    pair = k.pack(h, h)
    assert.eq(str(pair), "<f16x2 value of a kernel>")
    for mistake, text in [
        (lambda: pair + h, "f16x2 and f16"),
        (lambda: pair < 1, ".unpack()"),
        (lambda: k.reduce("add", pair), ".unpack()"),
        (lambda: pair.to(f32), ".unpack()"),
        (lambda: k.pack(k.lc0, k.lc0), "not 2 of i32"),
        (lambda: k.output(f16).set(0, pair), "x.packed(n)"),
        (lambda: h.unpack(), "not packed"),
    ]:
        assert.fails(mistake, text)

# Masks, ranges and lanes

def test_a_masked_tail():
    k = kernel()
    x, out, n = k.input(i32), k.output(i32), k.arg(i32)
    out.set(k.lc0, x.get(k.lc0, mask = k.lc0 < n, other = -1), mask = k.lc0 != 1)
    assert.eq(m.vpar(k, lb = 5, inputs = [arange(3, i32)], outputs = [i32[5]], args = [3]).out, [0, None, 2, -1, -1])
    assert.fails(lambda: x.get(0, mask = n, other = 0.5), "0.5 does not fit i32")

def test_ranges():
    digest = lambda i, so_far: so_far * 3 % 1000 + i
    def want(*bounds):
        so_far = 1
        for i in range(*bounds):
            so_far = digest(i, so_far)
        return so_far

    numbers = [-7, -1, 1, 4, 9]
    each = lambda fn: mapped(fn, array(numbers, i32))
    for step in [1, 3, -1, -4]:
        assert.eq(each(lambda k, v: k.loop(v, digest, 1, start = 2, step = step)), [want(2, v, step) for v in numbers])
        assert.eq(each(lambda k, v: k.loop(2, digest, 1, start = v, step = step)), [want(v, 2, step) for v in numbers])
    for stop in [-20, 20]:
        assert.eq(each(lambda k, v: k.loop(stop, digest, 1, step = v)), [want(0, stop, v) for v in numbers])
    assert.eq(assert.raises(lambda: each(lambda k, v: k.loop(3, digest, 1, step = v - 4))).lane, 3)
    assert.fails(lambda: kernel().loop(3, digest, 1, step = 0), "step is 0")

def test_a_range_may_span_all_of_i32():
    lowest, step = -1 << 31, 1 << 30
    got = mapped(lambda k, v: k.loop(v, lambda i, total: total + (i >> 28), 0, start = lowest, step = step), array([(1 << 31) - 1], i32))
    assert.eq(got, [-8 - 4 + 0 + 4])

def segments(op, dtype, segment):
    """The group ends inside a segment, and every third lane is off."""
    x = array([(i * 7) % 23 + 1 if op != "max" else -i - 1 for i in range(43)], dtype)
    fold = {"add": sum, "min": min, "max": max}[op]
    for every in [100, 3]:
        on = lambda lane: lane % every != 2
        got = mapped(lambda k, v: k.when(on(k.lc0), lambda: k.reduce(op, v, segment = segment), lambda: 0) if every == 3 else k.reduce(op, v, segment = segment), x)
        counts = lambda lane: on(lane) or every != 3
        want = [fold([x[j] for j in range(43) if j // segment == i // segment and counts(j)]) if counts(i) else 0 for i in range(43)]
        assert.eq(got, want)

test_segments = cases(segments, op = ["add", "min", "max"], dtype = [i32, f32], segment = [1, 4, 32])

def test_atomics():
    k = kernel()
    e, counts, least, out = k.input(i32), k.pointer(i32), k.pointer(u64), k.output(i32)
    out[k.lc0] = k.atomic("add", counts, e[k.lc0], 1)
    k.atomic("min", least, 0, (k.lc0 + 5).to(u64))
    h, low = m.mem.alloc(i32[3]), m.mem.alloc(array([1 << 63], u64))
    r = m.mpar(k, lb = 6, inputs = [array([2, 0, 2, 2, 1, 0], i32)], outputs = [i32[6]], args = [h, low])
    assert.eq((list(r.out), list(h), low[0]), ([0, 0, 1, 2, 0, 1], [2, 1, 3], 5))
    assert.fails(lambda: k.atomic("add", out, 0, 1), "k.pointer")
    assert.fails(lambda: k.atomic("add", k.pointer(f32), 0, 1), "not f32")
    assert.fails(lambda: k.atomic("swap", counts, 0, 1), "add, min")

def test_one_update_by_the_whole_group_is_no_overlap():
    """So many addresses are live that some must wait in vector registers."""
    k = kernel()
    y, stride = k.pointer(i32), k.arg(i32)

    def add(j, _):
        for row in range(10):
            y[row * stride + j] += k.reduce("add", k.lc0)

    k.loop(3, add)
    sums = m.mem.alloc(full(30, 1, i32))
    m.mseq(k, lb = 5, args = [sums, 3])
    assert.eq(sums, [11] * 30)

def test_a_load_sees_the_store_before_it():
    k = kernel()
    p, alias, out = k.pointer(i32), k.pointer(i32), k.output(i32)
    first = p[k.lc0]

    def bump(_, total):
        before = p[k.lc0]
        alias[k.lc0] = before + 1
        return total * 10 + p[k.lc0]

    out[k.lc0] = k.loop(2, bump, first) * 10 + p[k.lc0] + first * 10000
    cell = m.mem.alloc(full(1, 1, i32))
    assert.eq(m.mpar(k, args = [cell, cell], outputs = [i32[1]]).out, [11233])

def test_a_count_in_a_register_ignores_its_upper_bits():
    k = kernel()
    out, n = k.output(i32), k.arg(i32)
    out[0] = k.loop(n, lambda _, c: c + 1, 0)
    m.reg.a0 = (1 << 40) + 3
    assert.eq(m.vpar(k, args = ["a0"], outputs = [i32[1]]).out, [3])

# Results

def test_typed_results():
    k = kernel()
    x, n = k.input(f32), k.input(i8)
    k.reduce("min", x[k.lc0], into = k.result(f32))
    k.reduce("add", n[k.lc0], into = k.result(i32))
    k.reduce("add", 0.5, into = k.result(f64))
    r = m.vpar(k, lb = 2, inputs = [array([5, 7], f32), array([-100, -100], i8)], results = {"a0": 1000, "a1": -1, "a2": 0.25})
    assert.eq(r.results, [5.0, -201, 1.25])
    assert.fails(lambda: k.reduce("add", n[0], into = k.result(u32)), "holds u32, not i8")

# Faults that a select may discard

def test_euclid_stays_small():
    for guard in [lambda b: b != 0, lambda b: b > 0]:
        k = kernel()
        x, out = k.input(i32), k.output(i32)
        a, b = x[0], x[1]
        for _ in range(40):
            a, b = k.select(guard(b), b, a), k.select(guard(b), a % b, 0)
        out[0] = a
        r = m.vpar(k, inputs = [array([84, 36], i32)], outputs = [i32[1]])
        assert.eq((r.out[0], r.steps < 1000), (12, True))

def test_the_operation_that_is_chosen_is_blamed():
    def run(v):
        def both(k, x):
            quotient = 8 // x
            shifted = k.const(1, i32) << x - 3
            return k.select(x == 1, 0, k.select(x < 1, quotient, shifted))

        return mapped(both, array([1, v], i32))

    assert.eq((run(-2), run(4)), ([0, -4], [0, 2]))
    first, second = assert.raises(lambda: run(0)), assert.raises(lambda: run(2))
    assert.eq([(e.message, e.lane) for e in (first, second)], [("division by zero", 1), ("negative shift count", 1)])
    line = lambda e: int(e.source.split(":")[-1])
    assert.eq(line(second), line(first) + 1)

def test_a_load_does_not_leave_its_loop_ahead_of_its_guard():
    def run(index):
        k = kernel()
        x, out, n = k.input(i32), k.output(i32), k.arg(i32)
        out[0] = k.loop(3, lambda _, total: total + x[index(k, n)], 0)
        return assert.raises(lambda: m.vpar(k, inputs = [arange(1, i32)], outputs = [i32[1]], args = [0])).message

    assert.eq(run(lambda k, n: 8 // n), "division by zero")
    assert.true("too small" in run(lambda k, n: (k.require(n > 0, "too small"), n - 1)[1]))

# Probes

def test_a_requirement():
    def steps(required):
        k = kernel()
        v = k.input(i32)[k.lc0]
        small = v < 70
        k.output(i32)[k.lc0] = small
        if required:
            k.require(small, "too large")
        return lambda n: m.vpar(k, lb = n, inputs = [arange(n, i32)], outputs = [i32[n]]).steps

    e = assert.raises(lambda: steps(True)(100), "assertion")
    assert.eq((e.group, e.lane, "too large" in e.message), (1, 6, True))
    assert.eq(steps(True)(70), steps(False)(70))

def test_a_requirement_holds_only_where_it_stands():
    k = kernel()
    k.when(k.lc0 < 3, lambda: k.require(k.lc0 < 3))
    k.when(k.lc1 == 1, lambda: k.require(k.lc1 == 1))
    k.loop(k.lc0, lambda i, _: k.require(i < k.lc0))
    m.vpar(k, lb = (8, 3))
    k.loop(4, lambda i, _: k.require(i + k.lc1 < 5))
    assert.eq(assert.raises(lambda: m.vpar(k, lb = (8, 3)), "assertion").group, 2)
