"""The library, against plain Starlark."""

load("@lxsh//linalg.star", "conv2d", "dot", "matmul", "softmax", "transpose")
load("@lxsh//move.star", "copy_in", "copy_out", "gather")
load("@lxsh//reduce.star", "compact", "histogram", "maximum", "minimum", "scan", "total")

NAN, INF = float("nan"), float("inf")
LENGTHS = [0, 1, 63, 64, 65, 1000, 65535, 65536]
NUMBERS = [i32, f32]
ALL_TYPES = [u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64, e4m3, e5m2]

def numbers(n, dtype, seed = 1):
    """Returns i32s of any size, or floats that are small integers, whose sums are exact in any order."""
    if dtype == i32:
        return random(n, i32, seed = seed)
    return array([x >> 4 for x in random(n, i8, seed = seed)], dtype)

def wrapped(values, dtype):
    return [i32.from_bits(v) for v in values] if dtype == i32 else values

def raw(n, dtype):
    return random(n * dtype.size, u8, seed = n).view(dtype)

# linalg

def dots(n, dtype):
    a, b = numbers(n, dtype), numbers(n, dtype, 2)
    assert.eq(dot(m, a, b), sum([x * y for x, y in zip(a, b)]))

test_dot = cases(dots, n = LENGTHS, dtype = NUMBERS)

def test_dot_is_exact_past_64_bits():
    lowest = full(1000, -1 << 31, i32)
    assert.eq(dot(m, lowest, lowest), 1000 << 62)

def multiplies(shape, dtype):
    rows, inner, cols = shape
    a, b = numbers(rows * inner, dtype), numbers(inner * cols, dtype, 2)
    want = [sum([a[i * inner + j] * b[j * cols + col] for j in range(inner)]) for i in range(rows) for col in range(cols)]
    got = matmul(m, a, b, rows, inner, cols)
    assert.eq(got, wrapped(want, dtype))
    assert.eq(got.dtype, i32 if dtype == i32 else f32)

test_matmul = cases(multiplies, shape = [(1, 1, 1), (2, 3, 2), (5, 7, 65), (65, 3, 63), (2, 0, 3), (0, 4, 3)], dtype = [i32, f32, f16, bf16])
test_matmul_at_the_limit = cases(multiplies, shape = [(1, 65536, 1), (65536, 1, 1), (1, 1, 65536), (256, 1, 256)], dtype = [i32])

def test_matmul_sums_halves_in_f32():
    ones = full(131072, 1, f16)
    assert.eq(matmul(m, ones, ones, 1, 131072, 1), [131072])

def transposes(shape, dtype):
    rows, cols = shape
    a = random(rows * cols, dtype)
    assert.eq(transpose(m, a, rows, cols), [a[i * cols + j] for j in range(cols) for i in range(rows)])

test_transpose = cases(transposes, shape = [(0, 70000), (1, 1), (2, 3), (63, 65), (255, 257), (2, 32768), (1, 65536), (65536, 1)], dtype = NUMBERS)

def convolves(shape, dtype):
    rows, cols, wrows, wcols = shape
    image, weights = numbers(rows * cols, dtype), numbers(wrows * wcols, dtype, 2)
    at = lambda y, x: sum([image[(y + i) * cols + x + j] * weights[i * wcols + j] for i in range(wrows) for j in range(wcols)])
    want = [at(y, x) for y in range(rows - wrows + 1) for x in range(cols - wcols + 1)]
    assert.eq(conv2d(m, image, rows, cols, weights, wrows, wcols), wrapped(want, dtype))

test_conv2d = cases(convolves, shape = [(1, 1, 1, 1), (3, 3, 2, 2), (5, 70, 3, 2), (9, 4, 1, 4), (7, 9, 7, 9)], dtype = NUMBERS)
test_conv2d_at_the_limit = cases(convolves, shape = [(1, 65536, 1, 1), (256, 256, 256, 256)], dtype = [i32])

def normalises(shape):
    rows, cols = shape
    a = array([1000 + 8 * x for x in random(rows * cols, f32)], f32)
    want = []
    for row in range(rows):
        powers = [math.exp(x - 1000) for x in a[row * cols:][:cols]]
        whole = sum(powers)
        want += [p / whole for p in powers]
    assert.close(softmax(m, a, rows, cols), want)

test_softmax = cases(normalises, shape = [(0, 3), (3, 0), (1, 1), (3, 63), (2, 64), (3, 65), (70, 5), (1, 65536), (65536, 1)])

def test_softmax_of_special_values():
    a = array([[-1000, -1000, -INF], [0, NAN, 1], [-3e38, 0, 3e38]], f32)
    assert.eq(softmax(m, a, 3, 3), [0.5, 0.5, 0] + [NAN] * 3 + [0, 0, 1])

# reduce

def reduces(n, dtype):
    a = numbers(n, dtype)
    sums = [0]
    for x in a:
        sums.append(sums[-1] + x)
    assert.eq(total(m, a), sums[-1])
    assert.eq(scan(m, a), wrapped(sums[1:], dtype))

test_total_and_scan = cases(reduces, n = LENGTHS, dtype = NUMBERS)

def extremes(n, dtype):
    a = random(n, dtype)
    assert.eq((minimum(m, a), maximum(m, a)), (min(a), max(a)))
    for others, last in [(-9, -3), (9, 3)]:
        a = full(n, others, dtype)
        a[-1] = last
        assert.eq((maximum if last < 0 else minimum)(m, a), last)

test_extremes = cases(extremes, n = LENGTHS[1:], dtype = NUMBERS)

def test_nans_and_infinities():
    a = array([NAN, -2, NAN, -5], f32)
    assert.eq((maximum(m, a), minimum(m, a), total(m, a), dot(m, a, a)), (-2.0, -5.0, NAN, NAN))
    assert.eq((maximum(m, full(70, NAN, f32)), minimum(m, full(70, NAN, f32))), (NAN, NAN))
    assert.eq((maximum(m, full(3, -INF, f32)), minimum(m, full(3, INF, f32))), (-INF, INF))
    assert.eq(scan(m, array([1, INF, 2, NAN, 3], f32)), [1, INF, INF, NAN, NAN])

def compacts(n, dtype):
    a, keep = random(n, dtype), array([x >> 6 for x in random(n, i8, seed = 2)], dtype)
    assert.eq(compact(m, a, keep), [x for x, wanted in zip(a, keep) if wanted != 0])

test_compact = cases(compacts, n = LENGTHS, dtype = NUMBERS)

def test_compact_keeps_what_is_not_zero():
    assert.eq(compact(m, arange(4, i32), array([-0.0, NAN, 1e-40, 0], f32)), [1, 2])
    assert.eq(compact(m, arange(65536, i32), full(65536, -1, i32)), range(65536))
    nothing = compact(m, arange(100, f32), zeros(100, i32))
    assert.eq((nothing, nothing.dtype, total(m, nothing), scan(m, nothing)), ([], f32, 0.0, []))

def counts(size):
    n, bins = size
    a, want = array([x % bins for x in random(n, u32)], i32), [0] * bins
    for x in a:
        want[x] += 1
    assert.eq(histogram(m, a, bins), want)

test_histogram = cases(counts, size = [(0, 0), (0, 3), (1, 1), (63, 65), (65, 2), (1000, 64), (65535, 7), (65536, 1), (65536, 65536)])

# move

def round_trip(n, dtype):
    data = raw(n, dtype)
    tile = copy_in(m, m.mem.alloc(data))
    assert.eq((tile.dtype, tile.view(u8)), (dtype, data.view(u8)))
    dst = m.mem.alloc(dtype[n])
    copy_out(m, tile, dst)
    assert.eq(dst.view(u8), data.view(u8))

test_copy = cases(round_trip, n = [1, 63, 65], dtype = ALL_TYPES)
test_copy_a_full_tile = cases(lambda dtype, short: round_trip(262144 // dtype.size - short, dtype), dtype = [u8, f16, i32, f64], short = [0, 1])

def test_copy_part_of_a_region():
    region = m.mem.alloc(arange(8, u16))
    copy_out(m, copy_in(m, region[5:]), region[1:4])
    copy_out(m, copy_in(m, region[:0]), region[:0])
    assert.eq(region, [0, 5, 6, 7, 4, 5, 6, 7])

def gathers(n, dtype):
    region = m.mem.alloc(raw(300, dtype))
    indices = array([x % 300 for x in random(n, u32)], i32)
    assert.eq(gather(m, region, indices), [region[i] for i in indices])

test_gather = cases(gathers, n = [65], dtype = ALL_TYPES)
test_gather_any_number = cases(gathers, n = LENGTHS, dtype = [u32])

test_gather_by_any_integer = cases(
    lambda dtype: assert.eq(gather(m, m.mem.alloc(arange(200, f32)), array([127, 0, 5], dtype)), [127, 0, 5]),
    dtype = [t for t in ALL_TYPES if not t.is_float],
)

def test_gather_from_a_region_larger_than_a_tile():
    assert.eq(gather(m, m.mem.alloc(arange(100000, i32)), array([99999, 70000], i32)), [99999, 70000])

# What every call promises

GGPRS = ["r%d" % i for i in range(1, 24)]

def state(m):
    return [m.reg[name] for name in GGPRS], [(r.addr, list(r)) for r in m.mem.regions]

def busy(m):
    """Fills the GGPRs and returns a region, and a function that checks that only T has changed."""
    for i, name in enumerate(GGPRS):
        m.reg[name] = 1000 + i
    region = m.mem.alloc(array([i % 100 for i in range(100)], i32))
    tiles = [m.tiles.push(queue, zeros(1, i32)) for queue in ["U", "M", "N"]]
    before = state(m)

    def unchanged():
        assert.eq(state(m), before)
        assert.eq([(t.name, t.released) for t in tiles], [("U#1", False), ("M#1", False), ("N#1", False)])

    return region, unchanged

# Each takes 100 elements, of f32 for softmax and otherwise of i32, and a region of 100.
CALLS = {
    "dot": lambda a, region: dot(m, a, a),
    "matmul": lambda a, region: matmul(m, a, a, 10, 10, 10),
    "transpose": lambda a, region: transpose(m, a, 4, 25),
    "conv2d": lambda a, region: conv2d(m, a, 10, 10, a, 10, 10),
    "softmax": lambda a, region: softmax(m, a.view(f32), 4, 25),
    "total": lambda a, region: total(m, a),
    "maximum": lambda a, region: maximum(m, a),
    "minimum": lambda a, region: minimum(m, a),
    "scan": lambda a, region: scan(m, a),
    "compact": lambda a, region: compact(m, a, a),
    "histogram": lambda a, region: histogram(m, a, 100),
    "copy_in": lambda a, region: copy_in(m, region),
    "copy_out": lambda a, region: copy_out(m, a, region),
    "gather": lambda a, region: gather(m, region, a),
}

def leaves_no_trace(name):
    region, unchanged = busy(m)
    tile = m.tiles.push("T", arange(100, i32))
    assert.eq(CALLS[name](tile, region), CALLS[name](arange(100, i32), region))
    assert.eq(tile.released, False)
    unchanged()

def fails_without_a_trace(name, written):
    region, unchanged = busy(m)
    part = m.vpar("v.swi zero.uw, [to, lc0<<2, 0]", lb = written, outputs = [i32[100]]).out
    assert.raises(lambda: CALLS[name](part, region), rule = "uninitialized-read")
    unchanged()

test_leaves_no_trace = cases(leaves_no_trace, name = list(CALLS))
test_fails_without_a_trace = cases(fails_without_a_trace, name = [name for name in CALLS if name != "copy_in"], written = [0, 99])

def test_results_do_not_depend_on_the_order_of_groups():
    backwards, a = machine(order = "reverse"), arange(200, i32)
    assert.eq(compact(backwards, a, a), range(1, 200))
    assert.eq(histogram(backwards, a, 200), [1] * 200)

def test_a_tile_may_fall_off_during_a_call():
    tiles = [m.tiles.push("T", arange(3, i32)) for _ in range(16)]
    assert.eq(compact(m, tiles[0], tiles[1]), [1, 2])

SIX = arange(6, i32)

def refused(case):
    call, text = case
    region, unchanged = busy(m)
    assert.fails(lambda: call(region), text)
    unchanged()

test_refused = cases(refused, case = {
    "a list": (lambda _: total(m, [1, 2]), "array or a tile"),
    "another type": (lambda _: total(m, arange(3, u8)), "u8"),
    "two types": (lambda _: dot(m, SIX, SIX.to(f32)), "i32 and f32"),
    "two lengths": (lambda _: dot(m, SIX, SIX[:5]), "6 and 5"),
    "two shapes": (lambda _: dot(m, SIX.reshape(2, 3), SIX.reshape(3, 2)), "shape"),
    "a tile in another layout": (lambda region: total(m, m.tload(region, 4, 8, layout = "NZ")), "a.copy()"),
    "too long": (lambda _: scan(m, zeros(65537, i32)), "65537"),
    "too short for the dimensions": (lambda _: matmul(m, SIX, SIX, 2, 3, 3), "b has 6 elements"),
    "too long for the dimensions": (lambda _: transpose(m, SIX, 2, 2), "a has 6 elements"),
    "a contradicting shape": (lambda _: matmul(m, SIX.reshape(3, 2), SIX, 2, 3, 2), "(3, 2)"),
    "negative dimensions": (lambda _: transpose(m, SIX, -2, -3), "rows"),
    "a float dimension": (lambda _: transpose(m, SIX, 2, 3.0), "cols"),
    "a product too large": (lambda _: matmul(m, zeros(257, f32), zeros(256, f32), 257, 1, 256), "65792"),
    "weights wider than the image": (lambda _: conv2d(m, SIX, 3, 2, SIX, 2, 3), "fit"),
    "no weights": (lambda _: conv2d(m, SIX, 3, 2, SIX[:0], 0, 1), "empty"),
    "softmax of integers": (lambda _: softmax(m, SIX, 2, 3), "f32"),
    "the maximum of nothing": (lambda _: maximum(m, SIX[:0]), "empty"),
    "a short keep": (lambda _: compact(m, SIX, SIX[:5]), "6 and 5"),
    "a value past the bins": (lambda _: histogram(m, SIX, 5), "holds 5"),
    "a negative value": (lambda _: histogram(m, array([0, -1], i32), 5), "holds -1"),
    "a histogram of floats": (lambda _: histogram(m, SIX.to(f32), 6), "i32"),
    "not a region": (lambda _: copy_in(m, SIX), "m.mem.alloc"),
    "a region in pieces": (lambda region: copy_in(m, region[::2]), "step"),
    "a shorter tile": (lambda region: copy_out(m, SIX, region), "6 and 100"),
    "a tile of another type": (lambda region: copy_out(m, zeros(100, f32), region), "f32 and i32"),
    "a negative index": (lambda region: gather(m, region[50:], array([0, -1], i32)), "holds -1"),
    "an index past the end": (lambda region: gather(m, region[:5], SIX), "holds 5"),
    "a huge index": (lambda region: gather(m, region, array([0, 1 << 63], u64)), "out of range"),
    "float indices": (lambda region: gather(m, region, SIX.to(f32)), "f32"),
})
