"""Blocks: what a header binds, how lanes form groups, their order, and commit."""

load("helpers.star", "BLOCKS", "raises")

X = arange(64, u32)

def add(kind):
    r = getattr(m, kind)("""
        v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w
        v.lw [tb, lc0<<2, lc1.uh<<8], ->vt.w
        v.add vt#1.sw, vt#2.sw, ->vt.w
        v.sw vt#1.sw, [to, lc0<<2, lc1.uh<<8]
    """, lb = (64, 4), inputs = [arange(256, i32), full(256, -3, i32)], outputs = [i32[256]])
    assert.eq(r.out, [i - 3 for i in range(256)])

test_add = cases(add, kind = BLOCKS)

def test_saxpy():
    r = m.vpar("""
        v.lwi [ta, lc0<<2, 0], ->vt.w
        v.fmul vt#1.fs, ri0.fs, ->vt.w
        v.lwi [tb, lc0<<2, 0], ->vu.w
        v.fadd vt#1.fs, vu#1.fs, ->vt.w
        v.swi vt#1.sw, [to, lc0<<2, 0]
    """, lb = 100, inputs = [arange(100, f32), full(100, 0.5, f32)], args = [f32.bits(2.0)], outputs = [f32[100]])
    assert.eq(r.out, [2 * i + 0.5 for i in range(100)])

def test_a_program_of_three_blocks():
    m.reg.a0 = m.mem.alloc(arange(128, u32))
    dst = m.mem.alloc(u32[128])
    m.reg.a1, m.reg.a2, m.reg.a3 = dst, 3, 1
    runs = m.run("""
        MPAR .in, <LB0:128>, [a0], ->T<512B>
        VPAR .scale <LB0:64, LB1:a3+1, VS8>, T#1, [a2], ->U<512B>, [a4]
        MPAR .out, <LB0:128>, U#1.reuse, [a1]
    .in:
        v.lwi.brg [a0.ud, lc0<<2, 0], ->t.d
        v.swi.brg t#1.ud, [TO, lc0<<2, 0]
        bstop
    .scale:
        v.lw [TA, lc0<<2, lc1.uh<<8], ->vt.w
        v.mul vt#1.sw, ri0.sw, ->vt.w
        v.rdadd vt#1.reuse.sw, ->a4.d
        v.sw vt#1.sw, [TO, lc0<<2, lc1.uh<<8]
        bstop
    .out:
        v.lwi.brg [TA, lc0<<2, 0], ->u.d
        v.swi.brg u#1.ud, [ri0.ud, lc0<<2, 0]
        bstop
    """)
    assert.eq(len(runs), 3)
    assert.eq(dst, [3 * i for i in range(128)])
    assert.eq(m.reg.a4, 3 * 127 * 64)
    assert.eq((m.tiles["T#1"].released, m.tiles["U#1"].released), (True, False))

def test_every_slot_binds_in_order():
    tiles = ["v.lwi [t%s, 0], ->vt.w\nv.swi vt#1.uw, [to, %d]" % (name, 4 * i) for i, name in enumerate("abcdefgh".elems())]
    ggprs = ["v.swi ri%d.uw, [to1, %d]" % (i, 4 * i) for i in range(12)]
    results = ["v.rdadd ri%d.uw, ->ro%d.d" % (i, i) for i in range(4)]
    r = m.vpar(
        "\n".join(tiles + ggprs + results + ["v.swi lb0.uw, [to2, 0]", "v.swi zero.uw, [to3, 0]"]),
        inputs = [full(1, i, u32) for i in range(8)],
        outputs = [u32[8], u32[12], u32[1], u32[1]],
        args = list(range(20, 32)),
        results = ["s4", "s3", "s2", "s1"],
    )
    assert.eq(r.outputs, [range(8), range(20, 32), [1], [0]])
    assert.eq([m.reg.s4, m.reg.s3, m.reg.s2, m.reg.s1], [20, 21, 22, 23])
    assert.eq([t.name for t in r.outputs], ["T#4", "T#3", "T#2", "T#1"])

def test_a_bound_or_a_size_is_no_input():
    m.reg.a0 = 256
    raises(lambda: m.run("VPAR .k, <LB0:a0>, ->T<a0>\n.k: addi a0, 0, ->t"), "ggpr-not-bound")
    m.run("VPAR .k, <LB0:a0>, ->T<a0>, [a0]\n.k: v.rdadd lb0.ud, ->a0.d")
    assert.eq((m.tiles["T#1"].size, m.reg.a0), (256, 256 + 256 * 256))

def tile_size(size):
    m.reg.a0 = size
    raises(lambda: m.run("VPAR .k, ->T<a0>\n.k: bstop"), "tile-size")

test_tile_size = cases(tile_size, size = [0, 128, 768, 512 << 10, -256])

def global_access(kind, instruction):
    go = lambda: getattr(m, kind)(instruction, args = [m.mem.alloc(X)])
    if kind.startswith("v"):
        raises(go, "global-access-in-vector-block")
    else:
        go()

test_global_access = cases(global_access, kind = BLOCKS, instruction = [
    "v.lwi [ri0.ud, 0], ->vt.w",
    "v.swi zero.uw, [ri0.ud, 0]",
    "lwi [ri0, 0], ->t",
    "l.sdi zero.ud, [ri0.ud, 0]",
    "v.lw.add [ri0.ud], zero.uw, ->vt.w",
    "v.qpop ri0.ud, ->vt.d",
])

# Groups

def grouping(lb, dr):
    points = [(x, y, z) for z in range(lb[2]) for y in range(lb[1]) for x in range(lb[0])]
    runs = [points] if dr else [points[at:at + lb[0]] for at in range(0, len(points), lb[0] or 1)]
    want = [run[at:at + 64] for run in runs for at in range(0, len(run), 64)]
    r = m.vpar("""
        v.madd lc2.uh, lb1.uh, lc1.uh, ->vt.w
        v.madd vt#1.uw, lb0.uh, lc0.uh, ->vt.w
        v.sw lc0.uh, [to, vt#1.reuse.uw<<2]
        v.sw lc1.uh, [to1, vt#1.reuse.uw<<2]
        v.sw lc2.uh, [to2, vt#1.uw<<2]
    """, lb = lb, dr = dr, outputs = [u32[len(points) + 1]] * 3)
    assert.eq([[lane.lc for lane in g.lanes] for g in r.groups], want)
    assert.eq(zip(*r.outputs), points + [(None, None, None)])

test_grouping = cases(grouping, dr = [False, True], lb = [(1, 1, 1), (64, 2, 1), (65, 1, 2), (100, 2, 1), (3, 5, 7), (0, 2, 2), (2, 2, 0)])

def test_the_sizes_of_groups():
    sizes = lambda **header: [len(g.lanes) for g in m.vpar("bstop", **header).groups]
    assert.eq(sizes(lb = (100, 2)), [64, 36, 64, 36])
    assert.eq(sizes(lb = (100, 2), dr = True), [64, 64, 64, 8])

def test_lc1_is_per_lane_under_dr():
    load_row = lambda dr: lambda: m.vpar("v.lw [ta, lc0<<2, lc1.uh<<4], ->vt.w", lb = (4, 2), dr = dr, inputs = [X])
    load_row(False)()
    raises(load_row(True), "contiguous-needs-scalar")

def test_each_group_takes_its_own_path():
    r = m.vpar("""
        l.addi lc1.uh, 0, ->u.d
        addi zero, 0, ->t
        v.addi zero.ud, 1, ->vt.w
    .loop:
        b.eq t#1, u#1, .done
        v.add vt#1.reuse.sw, vt#1.sw, ->vt.w
        addi t#1, 1, ->t
        j .loop
    .done:
        v.sw vt#1.sw, [to, lc1.uh<<2]
    """, lb = (1, 5), outputs = [u32[5]])
    assert.eq(r.out, [1, 2, 4, 8, 16])

def test_each_group_starts_afresh():
    raises(lambda: m.vseq("b.ne lc1, zero, .use\naddi zero, 1, ->t\n.use: addi t#1, 0, ->u", lb = (1, 2)), "register-empty", group = 1)
    assert.eq(m.vseq("v.rdadd ri0.ud, ->ro0.d\nl.addi zero, 0, ->p", lb = 100, args = [1], results = {"a0": 0}).results, [100])

# Each group appends its number as a decimal digit.
CHAIN = """
    v.addi zero.ud, 0, ->vt.w
    b.eq lc1, zero, .first
    v.lwi [to, lc0<<2, 0], ->vt.w
.first:
    v.madd vt#1.sw, ri0.sw, lc1.uh, ->vt.w
    v.swi vt#1.sw, [to, lc0<<2, 0]
"""

def sequential(kind, order):
    block = getattr(machine(order = order), kind)
    assert.eq(block(CHAIN, lb = (64, 5), args = [10], outputs = [u32[64]]).out, [1234] * 64)

test_sequential = cases(sequential, kind = ["vseq", "mseq"], order = ["reverse", "shuffle"])

def test_parallel_groups_may_not_chain():
    e = raises(lambda: m.vpar(CHAIN, lb = (64, 5), args = [10], outputs = [u32[64]]), "read-write-race", group = 1, lane = 0, line = 4)
    assert.eq((e.other.group, e.other.lane, e.other.line), (0, 0, 7))

def tickets(**options):
    """Returns the place of each of nine groups in the running order."""
    m = machine(**options)
    body = "v.lw.add [ri0.ud], ri1.uw, ->vt.w\nv.sw vt#1.uw, [to, lc1.uh<<2]"
    return list(m.mpar(body, lb = (1, 9), args = [m.mem.alloc(4), 1], outputs = [u32[9]]).out)

def test_group_order():
    assert.eq(tickets(), range(9))
    assert.eq(tickets(order = "reverse"), range(8, -1, -1))
    shuffled = [tickets(order = "shuffle", seed = seed) for seed in [1, 1, 2]]
    assert.eq(sorted(shuffled[0]), range(9))
    assert.eq(shuffled[0], shuffled[1])
    assert.ne(shuffled[0], shuffled[2])

def test_group_order_decides_stores_sums_and_exceptions():
    reverse = machine(order = "reverse", ignore = ["race"])
    assert.eq(reverse.vpar("v.swi lc1.uh, [to, 0]", lb = (1, 9), outputs = [u32[1]]).out, [0])
    raises(lambda: reverse.vpar("v.lwi [ta, 256], ->vt.w", lb = (1, 9), inputs = [X]), "local-load-out-of-range", group = 8)
    terms = array([1 << 24, 1, 1], f32)
    total = lambda m: m.vpar("v.lw [ta, lc1.uh<<2], ->vt.w\nv.rdfadd vt#1.fs, ->ro0.d", lb = (1, 3), inputs = [terms], results = {"a0": 0})
    assert.eq(total(m).results + total(reverse).results, [0x4B800000, 0x4B800001])

# Commit

def test_a_block_that_raises_commits_nothing():
    t, buf = m.tiles.push("T", X), m.mem.alloc(u32[100])
    m.reg.a1 = 5
    raises(lambda: m.mpar("""
        v.rdadd lc0.uh, ->ro0.d
        v.fdiv zero.fs, zero.fs, ->vt.w
        ssrset ri0, gp
        v.swi lc0.uh, [ri0.ud, lc0<<2, 0]
    """, lb = 128, inputs = ["T#1"], outputs = [u32[64]], args = {"a0": buf}, results = {"a1": 9}), "unmapped-store", group = 1, lane = 36)
    assert.eq((t.name, t.released), ("T#1", False))
    assert.eq((m.reg.a0, m.reg.a1, m.ssr["gp"], m.ssr["cstate"]), (0, 5, 0, 0))
    assert.eq(buf, list(range(64)) + [0] * 36, "earlier stores stay, and the faulting one has no effect")

def test_blocks_before_the_one_that_raises_stay_committed():
    raises(lambda: m.run("VPAR .k, ->U<256B>\nVPAR .k, M#1, ->U<512B>\nVPAR .k, ->U<1KB>\n.k: bstop"), "tile-empty", line = 2)
    assert.eq(m.tiles["U#1"].size, 256)

def test_nothing_commits_before_the_last_group_ends():
    t = m.tiles.push("T", X)
    r = m.vpar("v.rdadd lc0.uh, ->ro0.d", lb = 128, inputs = ["T#1"], outputs = [u32[1]], results = ["a1"], pause = True)
    r.step(3)
    assert.eq((t.name, t.released, m.reg.a1), ("T#1", False, 0))
    r.step()
    assert.eq((t.name, t.released, m.reg.a1), ("T#2", True, 127 * 64))

def test_a_block_without_groups_commits():
    t = m.tiles.push("T", X)
    r = m.vpar("v.lwi [th, 0], ->vt.w", lb = 0, inputs = ["T#1"], outputs = [u32[2]], results = {"a0": 7})
    assert.eq((r.out, r.results, t.released), ([None, None], [7], True))

def test_a_body_ends_at_the_next_body():
    runs = m.run("""
        VPAR .a, ->T<256B>
        VPAR .b, ->T<256B>
        VPAR .a, D#1, ->T<256B>, D
    .a: v.sbi lb0.ub, [to, 0]
    .inner:
        v.sbi lb0.ub, [to, 1]
    .b: v.sbi lb0.ub, [to, 2]
    """)
    assert.eq([r.out[:3] for r in runs], [[1, 1, None], [None, None, 1], [1, 1, None]])

def test_the_implied_bstop_carries_the_last_line():
    raises(lambda: machine(max_steps = 2).vpar("addi zero, 1, ->t\naddi zero, 2, ->t\n\n"), "step-limit", line = 2)
