# Built kernels take about as many instructions as hand-written ones, however the
# same work is phrased.

NINF = float("-inf")

# Attention

L, D = 128, 64

ATTENTION_BY_HAND = """
        v.addi   zero.sw, 0, ->vm.w                # acc
        v.addi   zero.sw, 0, ->vm.w                # sum
        v.addi   ri1.uw, 0, ->vm.w                 # top = -inf
        addi     zero, 0, ->u                      # first key of the block
.block: l.add    ta, lc1.uh<<8, ->u.d              # u#1 = &Q[q]
        addi     zero, 64, ->u                     # u#1 = 64, u#2 = &Q[q], u#3 = first key
        v.add    lc0.uh, u#3.uw, ->vn.w
        v.add    tb, vn#1.reuse.uw<<8, ->vn.d
        v.addi   zero.sw, 0, ->vu.w
        addi     zero, 0, ->t
.qk:    l.lw.local [u#2.ud, t#1.ud<<2], ->t.d
        v.lw.local [vn#1.reuse.ud, t#2.ud<<2], ->vt.w
        v.fmadd  t#1.fs, vt#1.fs, vu#1.fs, ->vu.w
        addi     t#2, 1, ->t
        b.lt     t#1, u#1, .qk
        v.fmul   vu#1.fs, ri0.fs, ->vu.w
        v.cmp.ge lc1.uh, vn#2.uw, ->vt.b
        v.csel   vt#1.ub, vu#1.fs, ri1.fs, ->vu.w
        v.rdfmax vu#1.reuse.fs, ->t.d
        v.fmax   vm#1.reuse.fs, t#1.fs, ->vt.w     # new top
        v.fsub   vu#1.fs, vt#1.reuse.fs, ->vu.w
        v.fexp   vu#1.fs, ->vn.w                   # p
        v.fsub   vm#1.fs, vt#1.reuse.fs, ->vu.w
        v.fexp   vu#1.fs, ->vu.w                   # alpha
        v.rdfadd vn#1.reuse.fs, ->t.d
        v.fmadd  vm#2.fs, vu#1.reuse.fs, t#1.fs, ->vt.w   # new sum
        v.fmul   vm#3.fs, vu#1.fs, ->vm.w
        l.add    tc, u#3.ud<<7, ->u.d              # u#1 = &V[first], u#2 = 64, u#4 = first key
        addi     zero, 0, ->t
.pv:    v.shfl.idx vn#1.reuse.fs, zero, t#1, ->vu.w
        v.lh.local [u#1.ud, lc0<<1, t#1.ud<<7], ->vu.h
        v.fcvt.fp162fp32 vu#1.fh, ->vu.w
        v.fmadd  vu#3.fs, vu#1.fs, vm#1.fs, ->vm.w
        addi     t#1, 1, ->t
        b.lt     t#1, u#2, .pv
        v.mov    vt#1.fs, ->vm.w
        v.mov    vt#2.fs, ->vm.w
        addi     u#4, 64, ->u
        b.ge     lc1, u#1, .block
        v.fdiv   vm#3.fs, vm#2.fs, ->vt.w
        v.sw     vt#1.fs, [to, lc0<<2, lc1.uh<<8]
"""

Q, K, V = random(L * D, f32, seed = 1), random(L * D, f32, seed = 2), random(L * D, f16, seed = 3)
BY_HAND = m.vpar(ATTENTION_BY_HAND, lb = (64, L), inputs = [Q, K, V], outputs = [f32[L * D]], args = [f32.bits(0.125), f32.bits(NINF)])

def attention(phrasing):
    """Causal attention. Each word of the phrasing changes how it is written, and not what it does."""
    has = lambda word: word in phrasing.split()
    k, args = kernel(), []

    def parameter(word, value, dtype):
        if not has(word):
            return value
        args.append(value)
        return k.arg(dtype)

    def tensor(data):
        if not has("pointers"):
            return k.input(data.dtype)
        args.append(m.mem.alloc(data))
        return k.pointer(data.dtype)

    qs, ks, vs, out = tensor(Q), tensor(K), tensor(V), k.output(f32)
    d, scale, length = parameter("width", D, i32), parameter("scale", 0.125, f32), parameter("length", L, i32)
    head = parameter("heads", 0, i32) + k.lc2 * length * d if has("heads") else 0
    q = k.lc1

    def score(key):
        if has("carried"):
            step = lambda _, c: (k.fma(qs[c[1]], ks[c[2]], c[0]), c[1] + 1, c[2] + 1)
            return k.loop(d, step, (0.0, head + q * d, head + key * d))[0]
        return k.loop(d, lambda i, s: k.fma(qs[head + q * d + i], ks[i + d * key + head], s), 0.0)

    def block(first, c):
        key = first + k.lc0
        if has("when"):
            s = k.when(key <= q, lambda: score(key) * scale, lambda: NINF)
        else:
            s = k.select((key <= q) & (key < length), score(key) * scale, NINF)
        top = k.max(c[0], k.reduce("max", s))
        p, alpha = k.exp(s - top), k.exp(c[0] - top)
        weigh = lambda j, acc: k.fma(k.shuffle("idx", p, j), vs[head + (first + j) * d + k.lc0].to(f32), acc)
        acc = c[2] * alpha + k.loop(64, weigh, 0.0) if has("late") else k.loop(64, weigh, c[2] * alpha)
        return top, c[1] * alpha + k.reduce("add", p), acc

    def row():
        if has("step"):
            c = k.loop(q + 1, block, (NINF, 0.0, 0.0), step = 64)
        else:
            c = k.loop(q // 64 + 1, lambda b, c: block(b * 64, c), (NINF, 0.0, 0.0))
        out[head + q * d + k.lc0] = c[2] / c[1]

    k.when(k.lc0 < d, row) if has("masked") else row()
    r = m.mpar(k, lb = (64, L), inputs = [] if has("pointers") else [Q, K, V], outputs = [f32[L * D]], args = args)
    assert.close(r.out, BY_HAND.out, atol = 1e-5)
    assert.eq(k.stack, 0)
    return r.steps / BY_HAND.steps

ATTENTION_PHRASINGS = [
    "",
    "step",
    "late",
    "when",
    "carried",
    "pointers",
    "width scale length",
    "pointers width scale length",
    "pointers width scale length heads",
    "pointers width scale length heads step late",
    "pointers width scale length heads carried",
    "pointers width scale length heads masked",
    "pointers width scale length heads masked when step",
]

def attends(phrasing):
    ratio = attention(phrasing)
    print(round(ratio, 2))
    assert.true(ratio <= 1.25, "%s times the instructions of the hand-written kernel" % ratio)

test_attention = cases(attends, phrasing = ATTENTION_PHRASINGS)

# Matrix multiply

ROWS, INNER, COLS = 24, 96, 64
A, B = random(ROWS * INNER, i8, seed = 1), random(INNER * COLS, i8, seed = 2)
PRODUCT = [sum([A[i * INNER + j] * B[j * COLS + col] for j in range(INNER)]) for i in range(ROWS) for col in range(COLS)]

def multiply(phrasing, rows):
    """Returns the instructions of a multiply in which each lane takes some rows of the result."""
    has = lambda word: word in phrasing.split()
    narrow, wide = (bf16, f32) if has("floats") else (i8, i32)
    k = kernel()
    a, b, c = k.pointer(narrow), k.pointer(narrow), k.pointer(wide)
    args = [m.mem.alloc(A.to(narrow)), m.mem.alloc(B.to(narrow)), m.mem.alloc(wide[ROWS * COLS])]
    result = args[2]
    if has("addresses"):
        args = [region.addr for region in args]

    def size(value):
        if has("constants"):
            return value
        args.append(value)
        return k.arg(i64 if has("wide") else i32)

    height, inner, cols = size(ROWS), size(INNER), size(COLS)
    lda, ldb, ldc = [size(n) for n in (INNER, COLS, COLS)] if has("strides") else (inner, cols, cols)
    col = k.lc2 * 64 + k.lc0 if has("strides") else k.lc0
    row = [k.lc1 * rows + r for r in range(rows)]
    if has("wide"):
        col, row = col.to(i64), [r.to(i64) for r in row]
    if has("clamped"):
        row = [k.min(r, height - 1) for r in row]

    def left(r, j):
        return a.get(row[r] * lda + j, mask = row[r] < height) if has("guarded") else a[row[r] * lda + j]

    def step(j, acc):
        j = j.to(col.dtype)
        if has("reloaded"):
            return [acc[r] + left(r, j).to(wide) * b[col + ldb * j].to(wide) for r in range(rows)]
        right = (b.get(j * ldb + col, mask = col < cols) if has("ragged") else b[j * ldb + col]).to(wide)
        if has("skipped"):
            return [k.when(row[r] < height, lambda: acc[r] + left(r, j).to(wide) * right, lambda: acc[r]) for r in range(rows)]
        if has("batched"):
            lefts = [left(r, j).to(wide) for r in range(rows)]
            products = [x * right for x in lefts]
            return [x + y for x, y in zip(acc, products)]
        return [k.fma(left(r, j).to(wide), right, acc[r]) for r in range(rows)]

    def carried(_, state):
        acc, at_a, at_b = state
        right = b[at_b].to(wide)
        return [x + a[i].to(wide) * right for x, i in zip(acc, at_a)], [i + 1 for i in at_a], at_b + ldb

    def compute():
        zeros = [k.const(0, wide)] * rows
        if has("carried"):
            totals = k.loop(inner, carried, (zeros, [r * lda for r in row], col))[0]
        elif has("unrolled"):
            totals = k.loop(inner, lambda j, acc: step(j + 1, step(j, acc)), zeros, step = 2)
        elif has("blocked"):
            totals = k.loop(inner // 32, lambda i, acc: k.loop(32, lambda j, acc: step(i * 32 + j, acc), acc), zeros)
        else:
            totals = k.loop(inner, step, zeros)
        for r, total in enumerate(totals):
            c[row[r] * ldc + col] = total

    k.when(col < cols, compute) if has("masked") else compute()
    r = m.mpar(k, lb = (COLS, ROWS // rows), args = args)
    assert.eq(result, PRODUCT)
    assert.eq(k.stack, 0)
    return r.steps

MULTIPLY_PHRASINGS = [
    "",
    "clamped",
    "constants",
    "addresses clamped",
    "strides clamped",
    "floats strides clamped",
    "floats batched strides",
    "reloaded",
    "carried",
    "unrolled strides",
    "blocked clamped strides",
    "masked clamped strides",
    "floats masked blocked batched clamped strides",
    "ragged clamped",
    "ragged guarded",
    "skipped strides",
    "wide strides",
]

def multiplies(phrasing):
    one = multiply(phrasing, 1)
    ratios = [multiply(phrasing, rows) / one for rows in (3, 4)]
    print(round(one / (ROWS * INNER), 2), [round(x, 2) for x in ratios])
    assert.true(max(ratios) <= 0.8, "3 and 4 rows take %s times the instructions of one" % ratios)

test_more_rows_for_each_lane_save_instructions = cases(multiplies, phrasing = MULTIPLY_PHRASINGS)
