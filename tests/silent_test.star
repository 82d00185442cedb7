# Mistakes that are easy to make, and must not give a wrong answer in silence.
# compare_test.star and assert_test.star have those that concern comparisons.

def test_lanes_that_lose_updates():
    k = kernel()
    e, h = k.input(i32), k.pointer(i32)
    h[e[k.lc0]] += 1
    go = lambda bins: m.mseq(k, lb = 3, inputs = [array(bins, i32)], args = [m.mem.alloc(i32[3])])
    go([2, 0, 1])
    assert.raises(lambda: go([2, 0, 2]), "undefined", rule = "lane-overlap")

def test_a_forgotten_reduction():
    assert.raises(lambda: m.vpar("v.swi lc0.uw, [to, 0]", lb = 64, outputs = [u32[1]]), rule = "lane-overlap")

def test_lanes_that_agree():
    k = kernel()
    e, seen = k.input(i32), k.pointer(i32)
    seen[e[k.lc0]] = 1
    flags = m.mem.alloc(i32[3])
    m.mpar(k, lb = 3, inputs = [array([2, 0, 2], i32)], args = [flags])
    assert.eq(flags, [1, 0, 1])

def lowest(result):
    k = kernel()
    k.reduce("min", k.input(f32)[k.lc0], into = result(k))
    return m.vpar(k, lb = 2, inputs = [array([5, 7], f32)], results = {"a0": 1000}).results

def test_a_float_result_starts_from_a_number():
    assert.eq(lowest(lambda k: k.result(f32)), [5.0])
    assert.fails(lambda: lowest(lambda k: k.result()), "k.result(f32)")

def test_a_header_is_not_dropped():
    assert.fails(lambda: m.vpar("VPAR .s, <LB0:10>, ->[a0]\n.s: v.rdadd lc0.uh, ->a0.d", results = ["a0"]), "m.run")

def test_types_that_disagree():
    k = kernel()
    assert.fails(lambda: k.op("v.fcvt.fp162fp32", k.input(bf16)[k.lc0], dtype = f32), "bf16")
    assert.fails(lambda: k.op("v.fcvt.fp322e4m3", k.input(f32)[k.lc0], dtype = e5m2), "e5m2")
    assert.fails(lambda: asm("v.fcvt.fp162fp32 vt#1.bf, ->vt.w"))
    assert.fails(lambda: m.tstore(arange(4, i32), m.mem.alloc(f32[4]), 1, 4), "i32")

def test_two_instructions_on_a_line():
    assert.fails(lambda: asm("v.addi lc0.uh, 1, ->vt.w; v.addi lc0.uh, 2, ->vt.w"))
    asm("v.addi lc0.uh, 1, ->vt.w ; add one to each lane")

def test_guarded_division_stays_small():
    k = kernel()
    x, out = k.input(i32), k.output(i32)
    a, b = x[0], x[1]
    for _ in range(40):
        a, b = k.select(b.ne(0), b, a), k.select(b.ne(0), a % b, 0)
    out[0] = a
    r = m.vpar(k, inputs = [array([84, 36], i32)], outputs = [i32[1]])
    assert.eq((r.out[0], r.steps < 2000), (12, True))

def test_state_as_json():
    assert.eq(json.decode(json.encode(m.vpar("bstop", lb = 2).group))["id"], 0)

def test_a_second_instruction_is_not_hidden_by_a_label_or_a_typo():
    for text in ["bstop; .again: bstop", "bstop; v.mov vt#1, ->nowhere; bstop"]:
        assert.fails(lambda: asm(text), "this comment is an instruction")
    assert.eq(str(asm("bstop ; was: bstop; and still is")), str(asm("bstop")))

def test_a_masked_lane_may_divide_by_zero():
    def run(use):
        k = kernel()
        x, out = k.input(i32), k.output(i32)
        use(x, out, k.lc0, x[k.lc0])
        return m.vpar(k, lb = 4, inputs = [array([3, 0, 1, 2], i32)], outputs = [i32[4]]).out

    assert.eq(run(lambda x, out, i, d: out.set(i, 6 // d, mask = d != 0)), [2, None, 6, 3])
    assert.eq(run(lambda x, out, i, d: out.set(3 // d - d // 2, d, mask = (d > 0) & (d < 3))), [2, None, None, 1])
    assert.eq(run(lambda x, out, i, d: out.set(i, x.get(3 // d, mask = d != 0, other = 6 // (d - 1)))), [0, -6, 2, 0])
    for guilty in [
        lambda x, out, i, d: out.set(i, 6 // d),
        lambda x, out, i, d: out.set(i, 6 // d, mask = i < 2),
        lambda x, out, i, d: out.set(6 // d + 1, d, mask = i == 1),
        lambda x, out, i, d: out.set(i, 6 // d, mask = 6 // d > 0),
        lambda x, out, i, d: out.set(i, x.get(3 // d + 1, mask = i == 1)),
        lambda x, out, i, d: out.set(i, x.get(i, mask = d != 0, other = 6 // d)),
        lambda x, out, i, d: [(out.set(i, q, mask = d != 0), out.set(i, q + 1)) for q in [6 // d]],
    ]:
        assert.fails(lambda: run(guilty), "division by zero")
