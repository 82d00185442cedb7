"""Attention, softmax(Q x K' / sqrt(d)) x V, as one VPAR block.

A group takes one query. Its lanes are first the keys, and then the columns of
the result, so it needs D <= KEYS <= 64.
"""

QUERIES, KEYS, D = 4, 48, 16

# ta, tb and tc are Q, K and V. The weights go to `to`, and the result to `to1`.
ATTENTION = """
        mul      lc1, ri0, ->u                     # ri0 is d; u#1 is where the query starts
        v.mul    lc0.uh, ri0.uw, ->vn.w            # where the lane's key starts
        v.addi   zero.sw, 0, ->vu.w
        addi     zero, 0, ->t
.score: l.add    u#1, t#1, ->t                     # 1. scores: the query times each key
        v.lw     [ta, t#1.ud<<2], ->vt.w
        v.add    vn#1.reuse.uw, t#2.uw, ->vm.w
        v.lw     [tb, vm#1.uw<<2], ->vt.w
        v.fmadd  vt#2.fs, vt#1.fs, vu#1.fs, ->vu.w
        addi     t#2, 1, ->t
        b.lt     t#1, ri0, .score
        v.fmul   vu#1.fs, ri1.fs, ->vt.w           # ri1 is 1 / sqrt(d)

        v.rdfmax vt#1.reuse.fs, ->t.d              # 2. the row's maximum
        v.fsub   vt#1.fs, t#1.fs, ->vt.w
        v.fexp   vt#1.fs, ->vt.w                   # 3. exponentials, none above 1
        v.rdfadd vt#1.reuse.fs, ->t.d
        v.fdiv   vt#1.fs, t#1.fs, ->vn.w           # 4. normalised: the weights
        mul      lc1, lb0, ->t
        v.sw     vn#1.reuse.sw, [to, lc0<<2, t#1.ud<<2]

        v.cmp.lt lc0.uh, ri0.uw, ->p               # 5. one lane for each column of V
        v.addi   zero.sw, 0, ->vu.w
        addi     zero, 0, ->t
.mix:   v.shfl.idx vn#1.reuse.fs, zero, t#1, ->vt.w   # every lane gets the weight of key t#1
        mul      t#1, ri0, ->t
        v.lw     [tc, lc0<<2, t#1.ud<<2], ->vt.w
        v.fmadd  vt#2.fs, vt#1.fs, vu#1.fs, ->vu.w
        addi     t#2, 1, ->t
        b.lt     t#1, lb0, .mix
        v.sw     vu#1.sw, [to1, lc0<<2, u#1.ud<<2]
"""

def attend(query, keys, values):
    """The same in plain Starlark, for one query."""
    scores = [sum([x * y for x, y in zip(query, key)]) / math.sqrt(D) for key in keys]
    powers = [math.exp(score - max(scores)) for score in scores]
    return [sum([p * value[col] for p, value in zip(powers, values)]) / sum(powers) for col in range(D)]

keys, values = random((KEYS, D), f32, seed = 1), random((KEYS, D), f32, seed = 2)

# Each query is a multiple of one key, so it should attend to that key most.
chosen = [3, 17, 30, 47]
queries = array([[3 * x for x in keys.tolist()[i]] for i in chosen], f32)

weights, result = m.vpar(
    ATTENTION,
    lb = (KEYS, QUERIES),
    inputs = [queries, keys, values],
    args = [D, f32.bits(1 / math.sqrt(D))],
    outputs = [f32[QUERIES * KEYS], f32[QUERIES * D]],
).outputs

for i, query in enumerate(queries.tolist()):
    assert.close(result[i * D:][:D], attend(query, keys.tolist(), values.tolist()), atol = 1e-6)
    row = list(weights[i * KEYS:][:KEYS])
    assert.eq(row.index(max(row)), chosen[i])
    print("query %d gives %d%% of its attention to key %d" % (i, round(100 * max(row)), chosen[i]))
print("The result matches plain Starlark.")
