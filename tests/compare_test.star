# Comparisons and "in", which lxsh answers in place of Starlark.

def build(use):
    k = kernel()
    x, out = k.input(i32), k.output(i32)
    out[k.lc0] = use(k, x[k.lc0])
    return list(m.vpar(k, lb = 3, inputs = [array([0, 1, 5], i32)], outputs = [i32[3]]).out)

def agrees_with_plain_numbers(question):
    assert.eq(build(lambda k, v: k.select(question(v), 1, 0)), [int(question(v)) for v in [0, 1, 5]])

test_conditions = cases(agrees_with_plain_numbers, question = {
    "eq": lambda v: v == 1,
    "ne": lambda v: v != 1,
    "lt": lambda v: v < 1,
    "le": lambda v: v <= 1,
    "gt": lambda v: v > 1,
    "ge": lambda v: v >= 1,
    "eq_mirrored": lambda v: 1 == v,
    "ne_mirrored": lambda v: 1 != v,
    "lt_mirrored": lambda v: 1 < v,
    "le_mirrored": lambda v: 1 <= v,
    "gt_mirrored": lambda v: 1 > v,
    "ge_mirrored": lambda v: 1 >= v,
    "two_values": lambda v: v * v == v,
    "itself": lambda v: v == v,
    "in_tuple": lambda v: v in (1, 5),
    "in_list": lambda v: v in [None, 0],
    "not_in": lambda v: v not in [1, 5],
    "in_range": lambda v: v in range(1, 5),
    "in_array": lambda v: v in arange(2, i32),
    "in_dict": lambda v: v in {5: "five"},
    "in_set": lambda v: v in set([0, 5]),
    "number_in_values": lambda v: 2 in [v + 1, v - 3],
})

def test_none_and_strings_are_still_plain():
    nothing, word = None, "auto"
    assert.eq(build(lambda k, v: 7 if v == None or v == nothing or word == v or v in [] else v), [0, 1, 5])

def cannot_decide(use):
    assert.fails(lambda: build(lambda k, v: 1 if use(v) else 2), "kernel")

test_starlark_cannot_branch = cases(cannot_decide, use = {
    "eq": lambda v: v == 0,
    "not": lambda v: not v == 0,
    "in": lambda v: v in [0, 1],
    "not_in": lambda v: v not in [0, 1],
    "in_array": lambda v: v in arange(2, i32),
    "int": lambda v: int(v != 0),
    "lists": lambda v: [v] == [0],
    "tuples": lambda v: (0, 1) != (0, v),
    "dicts": lambda v: {"a": v} == {"a": 0},
    "structs": lambda v: struct(a = 0) == struct(a = v),
    "array": lambda v: zeros(1, i32) == [v],
    "tuple_in_list": lambda v: (v, 0) in [(0, 0)],
    "tuple_in_dict": lambda v: (v, 0) in {(0, 0): 1},
    "a_list": lambda v: v == [0, 1],
    "a_bool": lambda v: (v > 0) == True,
    "too_many": lambda v: v in range(1 << 30),
})

def both_ways(a, b, want):
    assert.eq((a == b, b == a, a != b, b != a), (want, want, not want, not want), "%s and %s" % (a, b))
    assert.eq(([a] == [b], {1: (b,)} == {1: (a,)}, struct(x = a) == struct(x = b), a in [0, b], b in (a,)), [want] * 5)

def test_arrays_compare_by_exact_value():
    six = arange(6, f32)
    for a, b, want in [
        (arange(3, i32), [0, 1, 2], True),
        (arange(3, i32), (0.0, 1.0, 2.0), True),
        (arange(3, i32), range(3), True),
        (arange(3, i32), [0, 1], False),
        (arange(3, i32), [0, 1, "2"], False),
        (arange(3, i32), arange(3, bf16), True),
        (arange(3, u8), m.mem.alloc(arange(3, i32)), True),
        (array([2048], f16), array([2049], i32), False),
        (array([2048], f16), [2049], False),
        (array([1], f16), array([1e6], f32), False),
        (array([1], f16), [1e6], False),
        (array([0.1], f32), [0.1], False),
        (array([0.1], f64), [0.1], True),
        (array([1 << 53], f64), array([(1 << 53) + 1], i64), False),
        (array([(1 << 53) + 1], u64), [float(1 << 53)], False),
        (array([255], u8), array([-1], i8), False),
        (array([-0.0, math.nan, math.inf], f16), [0, math.nan, math.inf], True),
        (array([-0.0, math.nan], f16), array([0, math.nan], f32), True),
        (six.reshape(2, 3), six, True),
        (six.reshape(2, 3), six.reshape(3, 2), False),
        (six.reshape(2, 3), [[0, 1, 2], [3, 4, 5]], True),
        (six.reshape(2, 3), [[0, 1], [2, 3], [4, 5]], False),
    ]:
        both_ways(a, b, want)

def test_an_unwritten_element_equals_only_none():
    out = m.vpar("v.swi zero.uw, [to, 0]", outputs = [u32[2]]).out
    both_ways(out, [0, None], True)
    both_ways(out, [0, 0], False)
    both_ways(out, zeros(2, u32), False)

def test_in_an_array_is_exact():
    a = array([2048, 0.5], f16)
    assert.eq((2048 in a, 2049 in a, 0.5 in a, 0.50001 not in a, 1e6 in a), (True, False, True, True, False))

def test_a_float_is_not_compared_with_itself():
    x, xs = math.nan, [1.0, math.nan]
    assert.fails(lambda: x != x, "math.isnan")
    assert.fails(lambda: [i for i in range(2) if xs[i] == xs[i]], "math.isnan")
    assert.eq((xs[0] != xs[0], xs[0] != xs[1]), (False, True))
    row, a, clean = 0, array(xs, f16), arange(2, f16)
    assert.fails(lambda: xs[row * 2 + 1] != xs[row * 2 + 1], "math.isnan")
    assert.fails(lambda: (x - 1) != (x - 1), "math.isnan")
    assert.fails(lambda: a[-1] != a[-1], "math.isnan")
    assert.fails(lambda: a != a, "a.isnan()")
    assert.eq((clean != clean, a == a.copy(), (x - 1) == (x + 1)), (False, True, True))

def test_an_assertion_cannot_judge_a_kernels_value():
    v = kernel().lc0
    assert.ne(v, None)
    for check in [assert.eq, assert.ne]:
        for got, want in [(v, 0), (0, v), (v + 1, v), ([v], [0]), (zeros(1, i32), [v])]:
            assert.fails(lambda: check(got, want), "k.require")
    assert.fails(lambda: zeros(1, i32).equals([v]), "k.require")

def test_special_floats():
    values = [1, 1 << 500, 0.5, math.nan, math.inf, -math.inf]
    assert.eq([math.isnan(x) for x in values], [False, False, False, True, False, False])
    assert.eq([math.isinf(x) for x in values], [False, False, False, False, True, True])
    assert.eq([math.isfinite(x) for x in values], [True, True, True, False, False, False])
