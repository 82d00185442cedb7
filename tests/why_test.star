"""r.why: where a value came from."""

INF = float("inf")

SUM = """
    v.addi   zero.sw, 0, ->vu.w
    addi     zero, 0, ->t
.k: v.lw     [ta, lc0<<2, t#1.ud<<8], ->vt.w
    v.fadd   vu#1.fs, vt#1.fs, ->vu.w
    addi     t#1, 1, ->t
    b.lt     t#1, ri0, .k
    v.fmul   vu#1.fs, ri1.fs, ->vu.w
    v.sw     vu#1.fs, [to, lc0<<2]
"""

def column_sums(x, q = None, **options):
    return (q or m).vpar(SUM, lb = 64, inputs = [x], args = [100, f32.bits(0.5)], outputs = [f32[64]], **options)

def without_places(steps):
    return [" ".join([word for word in line.split() if "why_test.star" not in word]) for line in str(steps).splitlines()]

def test_a_loop_is_folded_to_the_round_where_the_nan_starts():
    x = full(6400, 1, f32)
    x[20 * 64 + 7], x[41 * 64 + 7] = INF, -INF
    r = column_sums(x)
    assert.eq(without_places(r.why(r.out, 7))[:7], [
        "to[7] comes from lane 7 of group 0, in 203 steps:",
        "to[7] = nan",
        "└ nan = v.fmul(nan, ri1=0.5)",
        "└ nan = v.fadd(inf, -inf) round 42 of 100, ×100 <- the NaN starts here",
        "├ inf = v.fadd(20.0, inf) round 21 of 100",
        "│ └ inf = ta[1287] <- the infinity starts here",
        "└ -inf = ta[2631]",
    ])
    origin = [s for s in r.why(r.out, 7) if math.isnan(s.value)][-1]
    assert.eq((origin.round, [s.value for s in origin.inputs()], origin.inputs()[1].element), (42, [INF, -INF], "ta[2631]"))

def test_a_register_at_a_trap():
    x = full(6400, 1, f32)
    x[3 * 64 + 9], x[4 * 64 + 9] = 3e38, 3e38
    e = catch(lambda: column_sums(x, machine(trap = ["overflow"])))
    assert.eq([s.element for s in e.run.why("vu#1.fs", e.lane) if s.element], ["ta[201]", "ta[137]", "ta[73]", "ta[9]"])

def test_a_paused_run_is_explained_as_far_as_it_has_come():
    r = column_sums(arange(6400, f32), pause = True).step(8)
    assert.eq((r.why("vu#1.fs", 2)[0].value, len(r.why(r.out, 2))), (68, 0))
    assert.eq(str(r.why(r.out, 2)), "no instruction of this block wrote to[2]")
    assert.eq(r.cont().why(r.out, 2)[0].value, r.out[2])

def test_a_changed_register_cannot_be_explained():
    r = column_sums(arange(6400, f32), pause = True, trace = True).step()
    r.group.set_reg("vu#1.fs", 1)
    assert.fails(lambda: r.cont().why(r.out, 0), "a register was changed")

def test_a_gather_shows_its_index_and_a_masked_lane_says_so():
    r = m.vpar("""
        v.lw      [ta, lc0<<2], ->vt.w
        v.cmp.lti lc0.uh, 2, ->p
        v.lw      [tb, vt#1.uw<<2], ->vt.w
        l.subi    zero, 1, ->p
        v.sw      vt#1.sw, [to, lc0<<2]
    """, lb = 3, inputs = [array([2, 0, 1], u32), array([-5, -6, -7], i32)], outputs = [i32[3]])
    assert.eq([(s.element, s.value) for s in r.why(r.out, 0)], [("to[0]", -7), ("tb[2]", -7), ("ta[0]", 2)])
    assert.eq([(s.masked, s.value) for s in r.why(r.out, 2)], [(False, 0), (True, 0)])

def test_a_later_group_of_a_sequence_is_the_writer():
    r = m.vseq("l.lwi [ta, 0], ->t.d\nb.eq lc1, zero, .first\nl.lwi [to, 0], ->t.d\n.first: addi t#1, 1, ->t\nl.swi t#1.sw, [to, 0]", lb = (1, 5), inputs = [array([10], i32)], outputs = [i32[1]])
    assert.eq([(s.group, s.value, s.element) for s in r.why(r.out, 0)], [(4, 15, "to[0]"), (4, 15, None), (4, 14, "to[0]")])

COPY = "v.lw.brg [ri0.ud, lc0<<2], ->t.d\nv.sw.brg t#1.ud, [ri1.ud, lc0<<2]"

def test_only_a_change_to_what_was_read_stands_in_the_way():
    x, y, other = m.mem.alloc(arange(200, f16), name = "x"), m.mem.alloc(f16[200], name = "y"), m.mem.alloc(4)
    r = m.mpar(COPY.replace("w.", "h.").replace("<<2", "<<1"), lb = 200, args = [x, y])
    other[0], y[150] = 1, -1
    assert.eq([(s.element, s.value) for s in r.why(y, 150)], [("y[150]", 150), ("x[150]", 150)])
    assert.eq(y[150], -1)
    x[0] = 1
    assert.fails(lambda: r.why(y, 150), 'region "x"')
    assert.fails(lambda: r.why(y, 150), "trace=[2] would keep")

def test_a_traced_group_is_explained_in_place():
    k = kernel()
    x = k.pointer(i32)
    x[k.lc0] = x[k.lc0] * 3
    data = m.mem.alloc(arange(200, i32))
    r = m.mpar(k, lb = 200, args = [data], trace = [1])
    assert.eq([s.value for s in r.why(data, 70) if s.element], [210, 70])
    assert.fails(lambda: r.why(data, 7), "trace=[0]")

def test_the_block_is_replayed_under_its_own_rounding_mode():
    m.ssr["cstate"] = 1 << 37
    r = m.vpar("v.lw [ta, lc0<<2], ->vt.w\nv.frecip vt#1.fs, ->vt.w\nv.sw vt#1.fs, [to, lc0<<2]", inputs = [array([3], f32)], outputs = [f32[1]])
    m.ssr["cstate"] = 0
    assert.eq(f32.bits(r.why(r.out, 0)[1].value), 0x3EAAAAAA)

def test_what_cannot_be_asked():
    r = column_sums(arange(6400, f32))
    assert.fails(lambda: r.why(r.out, 64), "out of range")
    assert.fails(lambda: r.why(r.out.copy(), 0), "plain array")
    assert.fails(lambda: r.why(5, 0), "want an output tile")
    assert.fails(lambda: r.why("ri0", 0), "comes from the header")
    assert.fails(lambda: r.why("vt#1.fs", 64), "no lane 64")
    assert.fails(lambda: column_sums(arange(6400, f32)).why(r.out, 0), "ask the run that made this one")
    m.reg.a0 = m.mem.alloc(f32[4])
    move = m.run("TLOAD <LB0:4, FP32>, [a0], ->T<256B>")[0]
    assert.fails(lambda: move.why(move.out, 0), "this one is TLOAD")
