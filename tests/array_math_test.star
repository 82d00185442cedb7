# Arithmetic on whole arrays. Starlark's own numbers, one at a time, are the model.

INTEGERS = [u8, u16, u32, u64, i8, i16, i32, i64]
FLOATS = [e4m3, e5m2, f16, bf16, f32, f64]

def integers_wrap(t):
    a, b = random(50, t, seed = 1), random(50, t, seed = 2) | 1
    counts = random(50, t, seed = 3, high = 70)
    wrapped = lambda values: [t.from_bits(v) for v in values]
    for f in [
        lambda x, y: x + y,
        lambda x, y: x - y,
        lambda x, y: x * y,
        lambda x, y: x // y,
        lambda x, y: x % y,
        lambda x, y: x & y | ~x ^ y,
    ]:
        assert.eq(f(a, b), wrapped([f(x, y) for x, y in zip(a, b)]))
    assert.eq(7 - a * 3, wrapped([7 - x * 3 for x in a]))
    assert.eq(100 // b, wrapped([100 // y for y in b]))
    assert.eq((-a, a.abs()), (wrapped([-x for x in a]), wrapped([abs(x) for x in a])))
    assert.eq(a << counts, wrapped([x << n for x, n in zip(a, counts)]))
    assert.eq(a >> counts, [x >> n for x, n in zip(a, counts)])
    assert.eq((a.sum(), a.min(), a.max()), (sum(list(a)), min(a), max(a)))

test_integers_wrap = cases(integers_wrap, t = INTEGERS)

def floats_round_once(t):
    a, b = random(50, t, seed = 1), random(50, t, seed = 2, low = 0.5, high = 2)
    for f in [lambda x, y: x + y, lambda x, y: x - y, lambda x, y: x * y, lambda x, y: x / y, lambda x, y: -x, lambda x, y: 3 / y]:
        got = f(a, b)
        assert.eq((got.dtype, got), (t, [f(x, y) for x, y in zip(a, b)]))
    assert.eq((a.abs(), a.min(), a.max()), ([abs(x) for x in a], min(a), max(a)))
    assert.close(a.sum(), sum(list(a)), rtol = 1e-12)

test_floats_round_once = cases(floats_round_once, t = FLOATS)

def test_special_floats():
    a = array([1, 0, 60000], f16)
    assert.eq((a / 0, a * 2), ([math.inf, math.nan, math.inf], [2, 0, math.inf]))
    assert.eq(((a / 0).min(), (a / 0).max(), (a * 2).sum()), (math.nan, math.nan, math.inf))
    assert.eq(((a / 0).isnan(), bool((a / 0).isnan()), bool(a.isnan())), ([False, True, False], True, False))
    assert.eq(array([1e100, 1, -1e100], f64).sum(), 1)

def test_operands_must_agree():
    a, n = arange(6, f32), arange(6, i32)
    unwritten = m.vpar("v.swi zero.uw, [to, 0]", outputs = [u32[2]]).out
    for mistake, text in [
        (lambda: a + n, "f32 and i32"),
        (lambda: a + a[1:], "(6,) and (5,)"),
        (lambda: a.reshape(2, 3) * a.reshape(3, 2), "(2, 3) and (3, 2)"),
        (lambda: a + list(a), "array(values, f32)"),
        (lambda: n / 2, "//"),
        (lambda: n * 0.5, "0.5 does not fit i32"),
        (lambda: 1 // n, "element 0: division by zero"),
        (lambda: n << -1, "negative shift count"),
        (lambda: a & 1, "for integers"),
        (lambda: a + "1", "unknown binary op"),
        (lambda: unwritten + 1, "element 1 is unwritten"),
        (lambda: -unwritten, "element 1 is unwritten"),
        (lambda: unwritten.sum(), "element 1 is unwritten"),
        (lambda: a[:0].max(), "no elements"),
        (lambda: a.sum(axis = 1), "no axis 1"),
        (lambda: a.transpose(), "reshape"),
        (lambda: a.reshape(2, 3).transpose(0, 0), "each dimension"),
    ]:
        assert.fails(mistake, text)

def test_a_result_is_a_new_array_with_the_shape():
    region = m.mem.alloc(arange((2, 3), i32))
    assert.eq(((arange(6, i32) + region).shape, (1 + region).shape, (-region).shape), [(2, 3)] * 3)
    assert.eq(region[::-2] * region[:3], [0, 3, 2])
    (+region)[0] = 9
    assert.eq(region, range(6))

def test_rows_and_columns():
    a = arange((2, 3), i32)
    a[1, -1] = 9
    a[0, 1] += 10
    assert.eq((a[1, 0], a[-1, 2], a), (3, 9, [[0, 11, 2], [3, 4, 9]]))
    for index in [(0, 3), (2, 0), (0, -4)]:
        assert.fails(lambda: a[index], "out of range for the shape (2, 3)")
    assert.fails(lambda: a[:][0, 1], "reshape")

def test_transpose_and_axes():
    a = arange((2, 3, 4), i16)
    assert.eq(a.transpose(), [[[a[i, j, k] for i in range(2)] for j in range(3)] for k in range(4)])
    assert.eq(a.transpose(1, 0, 2), [[[a[i, j, k] for k in range(4)] for i in range(2)] for j in range(3)])
    assert.eq(a.sum(axis = 1), [[sum([a[i, j, k] for j in range(3)]) for k in range(4)] for i in range(2)])
    assert.eq((a.min(axis = 0), a.max(axis = -1)), (range(12), [[3, 7, 11], [15, 19, 23]]))
    assert.eq((zeros((0, 3), u8).transpose().shape, zeros((0, 3), u8).sum(axis = 0)), ((3, 0), [0, 0, 0]))

def stays_in_bounds(t):
    a = random(2000, t, seed = 1, low = 3, high = 7)
    assert.true(3 <= a.min() and a.min() < 3.1 and 6 <= a.max() and a.max() < 7)
    assert.close(a.sum() / 2000, 5 if t.is_float else 4.5, atol = 0.2)

test_random_stays_in_bounds = cases(stays_in_bounds, t = INTEGERS + FLOATS)

def test_random_bounds():
    assert.eq(sorted(set(random(200, i8, low = -2, high = 2))), [-2, -1, 0, 1])
    assert.eq((random(200, i32, high = 2).min(), random(200, u8, low = 254).max()), (0, 255))
    assert.eq(random(9, u64, low = 0, high = 1 << 64), random(9, u64))
    assert.fails(lambda: random(1, u8, high = 257), "does not fit u8")
    assert.fails(lambda: random(1, u8, low = 2, high = 2), "no u8")
    assert.fails(lambda: random(1, u8, high = 0.5), "want integers")
    assert.fails(lambda: random(1, e5m2, low = 1.01, high = 1.2), "no e5m2")
    assert.fails(lambda: random(1, f16, high = 1e6), "fit f16")
