"""The layers of @lxsh//nn.star, against plain Starlark in f64."""

load("@lxsh//nn.star", "embedding", "flash_attention", "layer_norm", "quantized_matmul", "rms_norm", "top_k")

FLOATS = [f32, f16, bf16]
NAN, INF = float("nan"), float("inf")

# A result is rounded once to its type, after sums in f32.
RTOL = {f32: 1e-5, f16: 1.0 / 1024, bf16: 1.0 / 128}

def tensor(shape, dtype, seed):
    return m.mem.alloc(random(shape, dtype, seed = seed))

def rows_of(x):
    return x.reshape(len(x) // x.shape[-1], x.shape[-1]).tolist()

def check(got, want, like, shape):
    assert.eq((got.dtype, got.shape), (like.dtype, shape))
    assert.close(got, [v for row in want for v in row], rtol = RTOL[like.dtype], atol = 2e-5)

def dot(a, b):
    return sum([x * y for x, y in zip(a, b)])

def norms(shape, dtype):
    x, weight, bias = tensor(shape, dtype, 1), tensor(shape[-1], dtype, 2), tensor(shape[-1], f32, 3)
    by_rms, by_layer = [], []
    for row in rows_of(x):
        rms = math.sqrt(dot(row, row) / len(row) + 1e-6)
        by_rms.append([v / rms * w for v, w in zip(row, weight)])
        mean = sum(row) / len(row)
        centred = [v - mean for v in row]
        deviation = math.sqrt(dot(centred, centred) / len(row) + 1e-5)
        by_layer.append([v / deviation * w + b for v, w, b in zip(centred, weight, bias)])
    check(rms_norm(m, x, weight), by_rms, x, shape)
    check(layer_norm(m, x, weight, bias), by_layer, x, shape)

test_norms = cases(norms, shape = [(1,), (3, 63), (2, 128), (2, 3, 1000)], dtype = FLOATS)

def test_layer_norm_keeps_the_variance_of_a_row_with_a_large_mean():
    x = m.mem.alloc(array([10000 + i % 2 for i in range(100)], f32))
    ones, nothing = m.mem.alloc(full(100, 1, f32)), m.mem.alloc(f32[100])
    assert.close(layer_norm(m, x, ones, nothing, eps = 0), [-1, 1] * 50)

def test_more_rows_than_a_loop_bound():
    ids = m.mem.alloc(random(66000, i32, low = 0, high = 100))
    assert.eq(embedding(m, m.mem.alloc(arange(100, i32).reshape(100, 1)), ids), ids)

def attend(query, keys, values, scale):
    scores = [dot(query, key) * scale for key in keys]
    top = max(scores)
    weights = [math.exp(s - top) for s in scores]
    return [dot(weights, column) / sum(weights) for column in zip(*values)]

ATTENTION = {
    # The heads and the length of the queries, those of the keys, the two widths, and causal.
    "one": (1, 1, 1, 1, 1, 1, False),
    "causal": (1, 67, 1, 67, 5, 7, True),
    "decoding": (4, 2, 2, 130, 24, 64, True),
    "wide": (2, 3, 2, 70, 80, 130, False),
}

def attention(sizes, dtype):
    heads, length, key_heads, key_length, width, value_width, causal = sizes
    q = tensor((heads, length, width), dtype, 1)
    k, v = tensor((key_heads, key_length, width), dtype, 2), tensor((key_heads, key_length, value_width), dtype, 3)
    want = []
    for head, queries in enumerate(q.tolist()):
        keys, values = [x.tolist()[head * key_heads // heads] for x in (k, v)]
        for i, query in enumerate(queries):
            seen = key_length - (length - 1 - i) if causal else key_length
            want.append(attend(query, keys[:seen], values[:seen], 1 / math.sqrt(width)))
    check(flash_attention(m, q, k, v, causal = causal), want, q, (heads, length, value_width))

test_attention = cases(attention, sizes = ATTENTION, dtype = FLOATS)

def test_attention_is_stable_and_never_looks_ahead():
    q, k, v = tensor((70, 4), f32, 1), tensor((70, 4), f32, 2), tensor((70, 4), f32, 3)
    want = [attend(query, k.tolist()[:i + 1], v.tolist()[:i + 1], 200) for i, query in enumerate(q.tolist()[:69])]
    k[69 * 4], v[69 * 4] = NAN, INF
    got = flash_attention(m, q, k, v, causal = True, scale = 200)
    assert.close(got[:69 * 4], [x for row in want for x in row], atol = 1e-4)
    assert.true(math.isnan(got[69 * 4]))

def multiplies(sizes, dtype):
    rows, inner, cols, group_size = sizes
    x, weights = tensor((rows, inner), dtype, 1), tensor((inner, cols), i8, 2)
    groups = (inner + group_size - 1) // group_size if group_size else 1
    scales = m.mem.alloc((random(groups * cols, f32, seed = 3) / 128).to(dtype))
    columns = [[weights[i * cols + j] * scales[i // (group_size or inner) * cols + j] for i in range(inner)] for j in range(cols)]
    got = quantized_matmul(m, x, weights, scales.reshape(groups, cols) if group_size else scales, group_size)
    check(got, [[dot(row, column) for column in columns] for row in x.tolist()], x, (rows, cols))

test_quantized_matmul = cases(multiplies, sizes = [(1, 1, 1, None), (3, 20, 64, None), (6, 70, 67, 32)], dtype = FLOATS)

def chooses(sizes, dtype):
    rows, cols, count = sizes
    x = tensor((rows, cols), dtype, 1)
    values, columns = top_k(m, x, count)
    want = [sorted(range(cols), key = lambda col: -row[col])[:count] for row in x.tolist()]
    assert.eq(columns.tolist(), want)
    assert.eq(values.tolist(), [[row[col] for col in chosen] for row, chosen in zip(x.tolist(), want)])

test_top_k = cases(chooses, sizes = [(1, 1, 1), (2, 70, 70), (3, 1000, 5)], dtype = FLOATS)

def test_top_k_of_special_values():
    x = m.mem.alloc(array([-0.0, -INF, 0.0, f32.from_bits(0xffc00000), INF, -1, -INF], f32))
    assert.eq(top_k(m, x, 7)[1], [3, 4, 0, 2, 5, 1, 6])

def embeds(cols, dtype):
    table, ids = tensor((50, cols), dtype, 1), m.mem.alloc(random((2, 3), i64, low = 0, high = 50))
    got = embedding(m, table, ids)
    assert.eq(got.tolist(), [[table.tolist()[id] for id in row] for row in ids.tolist()])

test_embedding = cases(embeds, cols = [1, 64, 200], dtype = FLOATS)

def refused(case):
    call, text = case
    x, row, ids = tensor((4, 6), f32, 1), tensor(6, f32, 2), m.mem.alloc(array([0, 4], i32))
    weights = tensor((6, 6), i8, 3)
    regions = len(m.mem.regions)
    assert.fails(lambda: call(x, row, ids, weights), text)
    assert.eq(len(m.mem.regions), regions)

test_refused = cases(refused, case = {
    "not a region": (lambda x, row, *_: rms_norm(m, x.copy(), row), "m.mem.alloc"),
    "integers": (lambda x, row, *_: rms_norm(m, x.view(i32), row), "i32"),
    "a short weight": (lambda x, row, *_: layer_norm(m, x, row[:5], row), "(5,)"),
    "another width": (lambda x, *_: flash_attention(m, x, x.reshape(6, 4), x), "one width"),
    "too few values": (lambda x, *_: flash_attention(m, x, x, x.reshape(2, 12)), "a value for each key"),
    "too few keys": (lambda x, *_: flash_attention(m, x, x[:6].reshape(1, 6), x[:6].reshape(1, 6), causal = True), "4 queries"),
    "scales of another shape": (lambda x, row, _, weights: quantized_matmul(m, x, weights, row, 4), "(2, 6)"),
    "more than a row": (lambda x, *_: top_k(m, x, 7), "1 to 6"),
    "an id past the end": (lambda x, _, ids, __: embedding(m, x, ids), "holds 4"),
})
