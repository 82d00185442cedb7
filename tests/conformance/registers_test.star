"""The mask, the register queues, the tile queues and stacks."""

load("helpers.star", "ONES", "lanes", "raises", "scalar")

X = arange(64, u32)

# The mask

def test_if_else_by_mask():
    r = m.vpar("""
        l.addi p, 0, ->u
        v.cmp.lti lc0.uh, 70, ->p
        b.z .else
        v.swi ri0.sw, [to, lc0<<2, 0]
    .else:
        l.xor p, u#1, ->p
        v.swi ri1.sw, [to, lc0<<2, 0]
    """, lb = 150, args = [1, 2], outputs = [u32[152]])
    assert.eq(r.out, [1] * 70 + [2] * 80 + [None] * 2)

def test_lanes_that_do_not_exist_stay_off():
    r = m.vpar("l.addi ri0, 0, ->p\nv.swi lc0.uh, [to, lc0<<2, 0]", lb = 3, args = [-1], outputs = [u32[4]])
    assert.eq(r.out, [0, 1, 2, None])

def test_if_else_step_by_step():
    r = m.vpar("""
    .fold:  v.lw     [ta, lc0<<2], ->vt.w               # out = x < 0 ? -x : 2*x
            l.addi   p, 0, ->u.d
            v.cmp.lt vt#1.reuse.sw, zero.sw, ->p
            b.z      .other
            v.sub    zero.sw, vt#1.reuse.sw, ->vu.w
            v.sw     vu#1.sw, [to, lc0<<2]
    .other: l.and    u#1.ud, p.ud.not, ->p
            v.slli   vt#1.sw, 1, ->vu.w
            v.sw     vu#1.sw, [to, lc0<<2]
            l.addi   u#1, 0, ->p
            bstop
    """, lb = 4, inputs = [array([3, -5, 0, -1], i32)], outputs = [i32[4]], pause = True)
    masks = []
    while not r.done:
        masks.append(r.group.p)
        r.step()
    assert.eq(masks, [0xF] * 3 + [0xA] * 4 + [0x5] * 3 + [0xF])
    assert.eq(r.out, [6, 5, 0, 1])

def test_a_loop_whose_trip_count_differs_by_lane():
    assert.eq(lanes(m, """
        v.addi zero.ud, 0, ->vu.w
    .top:
        v.cmp.ne vt#1.reuse.sw, zero.sw, ->p
        b.z .out
        v.srli vt#1.uw, 1, ->vt.w
        v.addi vu#1.reuse.sw, 1, ->vu.w
        v.psel p, vu#1.sw, vu#2.sw, ->vu.w
        j .top
    .out:
        v.mov vu#1.sw, ->vt.w
    """, [0, 1, 5, 255, -1]), [0, 1, 3, 8, 32])

def compare_into_p(case):
    instruction, want = case
    assert.eq(m.vpar("l.addi zero, 0xF5, ->p\n" + instruction, lb = 8).group.p, want)

test_compare_into_p = cases(compare_into_p, case = {
    "only turns lanes off": ("v.cmp.lti lc0.sh, 6, ->p", 0x35),
    "spelt l.": ("l.cmp.lti lc0.sh, 6, ->p", 0x35),
    "scalar and true": ("v.cmp.eqi zero.sw, 0, ->p", 0xF5),
    "scalar and false": ("v.cmp.nei zero.sw, 0, ->p", 0),
    "32-bit form": ("cmp.eqi zero, 0, ->p", 0xF5),
    "float": ("v.flt zero.fs, lc0.fs, ->p", 0xF4),
})

def masked(case):
    instruction, want = case
    assert.eq(lanes(m, "l.addi zero, 0b0011, ->p\n" + instruction, [1, 2, 3, 4], [10, 20, 30, 40], [0, 5, 5, 0]), want)

test_masked = cases(masked, case = {
    "csel": ("v.csel vm#1.sw, vt#1.sw, vu#1.sw.neg, ->vt.w", [-10, 2, 0, 0]),
    "psel by p": ("v.psel p, vt#1.sw, vu#1.sw, ->vt.w", [1, 2, 30, 40]),
    "psel by a scalar": ("addi zero, 0b0110, ->t\nv.psel t#1, vt#1.sw, vu#1.sw, ->vt.w", [10, 2, 3, 40]),
    "mov": ("v.mov vt#1.sw, ->vt.w", [1, 2, 3, 4]),
    "addi": ("v.addi vt#1.sw, 0, ->vt.w", [1, 2, 0, 0]),
    "load": ("v.lwi [tb, lc0<<2, 0], ->vt.w", [10, 20, 0, 0]),
    "no lane": ("l.addi zero, 0, ->p\nv.addi vt#1.sw, 1, ->vt.w", [0, 0, 0, 0]),
})

def test_a_lane_that_is_off_makes_no_access():
    r = m.vpar("v.cmp.lti lc0.uh, 63, ->p\nv.lwi [ta, lc0<<2, 4], ->vt.w", lb = 64, inputs = [X])
    assert.eq(r.group.reg("vt#1.uw"), list(range(1, 64)) + [0])

def test_the_scalar_lane_ignores_the_mask():
    r = m.vpar("""
        l.addi zero, 0, ->p
        v.addi zero.ud, 7, ->t.d
        l.swi t#1.uw, [to, 0]
        swi t#1, [to, 4]
        v.swi t#1.uw, [to, 8]
        l.swi lc0.uh, [to, 12]
    """, lb = 4, outputs = [u32[4]])
    assert.eq(r.out, [7, 7, None, None])

def test_the_destination_decides_where_an_instruction_runs():
    assert.eq(lanes(m, "l.addi vt#1.sw, 1, ->vt.w", [1, 2, 3]), [2, 3, 4])
    r = m.vpar("l.addi zero, 0b100, ->p\nv.addi lc0.uh, 10, ->t.d\nl.addi zero, 0, ->p\nv.addi lc0.uh, 20, ->t.d", lb = 4)
    assert.eq((r.group.reg("t#2"), r.group.reg("t#1")), (12, 20))

# Register queues

def four_deep(queue):
    pushes = "".join(["v.addi zero.ud, %d, ->%s.d\n" % (n, queue) for n in range(1, 6)])
    stores = "".join(["v.sdi %s#%d.ud, [to, %d]\n" % (queue, k + 1, 8 * k) for k in range(4)])
    assert.eq(m.vpar(pushes + stores, outputs = [u64[4]]).out, [5, 4, 3, 2])
    assert.fails(lambda: asm("v.mov %s#5.ud, ->vt.d" % queue), queue + "#5")

test_four_deep = cases(four_deep, queue = ["vt", "vu", "vm", "vn", "t", "u"])

def test_a_released_register_keeps_its_place():
    body = "v.addi zero.ud, 7, ->vt.w\nv.addi vt#1.sw, 1, ->vu.w\nv.addi vt#%d.sw, 0, ->vt.w"
    assert.eq(lanes(m, body % 2, [3]), [3])
    e = raises(lambda: lanes(m, body % 1, [3]), "register-released", line = 4)
    assert.true("line 3" in e.message, e.message)

def test_a_register_is_released_after_the_instruction():
    assert.eq(lanes(m, "v.mul vt#1.sw, vt#1.sw, ->vt.w", [3, -4]), [9, 16])
    raises(lambda: lanes(m, "v.add vt#1.reuse.sw, vt#1.sw, ->vu.w", [3]), "register-released")

def width(written, read):
    go = lambda: m.vpar("v.subi zero.ud, 1, ->vt.%s\nv.sdi vt#1.u%s, [to, 0]" % (written, read), outputs = [u64[1]])
    if written == read:
        assert.eq(go().out, [{"b": 0xff, "h": 0xffff, "w": 0xffffffff, "d": ONES}[read]])
    else:
        raises(go, "register-width-mismatch")

test_width = cases(width, written = ["b", "h", "w", "d"], read = ["b", "h", "w", "d"])

def test_scalars_are_never_released_and_read_at_any_width():
    assert.eq(scalar(m, "l.subi zero, 1, ->u.h\nl.add u#1.sb, u#1.ud, ->t"), 0xfffe)

# Tile queues

def test_tiles_are_released_unless_reused():
    m.tiles.push("U", X)
    m.vpar("bstop", inputs = ["U#1.reuse"])
    m.vpar("bstop", inputs = ["U#1"])
    assert.raises(lambda: m.vpar("bstop", inputs = ["U#1"]), "illegal_instruction", rule = "tile-released")
    assert.raises(lambda: m.vpar("bstop", inputs = ["U#2"]), "illegal_instruction", rule = "tile-empty")

def sixteen_deep(queue):
    tiles = [m.tiles.push(queue, full(1, n, u32)) for n in range(17)]
    assert.eq((tiles[0].name, tiles[1].name), (None, queue + "#16"))
    assert.eq(m.vpar("v.lwi [ta, 0], ->vt.w", inputs = [queue + "#16"]).group.reg("vt#1.uw"), [1])

test_sixteen_deep = cases(sixteen_deep, queue = ["T", "U", "M", "N"])

def test_a_released_tile_keeps_its_place():
    old, new = m.tiles.push("T", X), m.tiles.push("T", X)
    m.vpar("bstop", inputs = ["T#1"], outputs = [u32[1]])
    assert.eq((old.name, old.released, new.name, new.released), ("T#3", False, "T#2", True))
    raises(lambda: m.vpar("bstop", inputs = [new]), "tile-released")

# Stacks

def test_each_group_has_its_own_stack():
    r = m.vpar("""
        v.swi lc1.uh, [ts, lc0<<2, 0]
        v.lwi [ts, lc0<<2, 0], ->vt.w
        v.sw vt#1.sw, [to, lc0<<2, lc1.uh<<8]
    """, lb = (64, 2), outputs = [u32[128], "S<256B>"])
    assert.eq(r.out, [0] * 64 + [1] * 64)
    assert.raises(lambda: m.vpar("bstop", outputs = ["S<256B>", u32[64]]), "illegal_instruction", rule = "stack-position")

def test_a_stack_starts_unwritten_in_every_group():
    body = "b.ne lc1, zero, .read\nv.swi zero.uw, [ts, 0]\n.read: v.lwi [ts, 0], ->vt.w"
    raises(lambda: m.vseq(body, lb = (1, 2), outputs = ["S<256B>"]), "uninitialized-read", group = 1)

def test_a_stack_alone_leaves_to_unbound():
    assert.eq(m.vpar("v.swi zero.uw, [ts, 0]", outputs = ["S<256B>"]).outputs, [])
    raises(lambda: m.vpar("v.swi zero.uw, [to, 0]", outputs = ["S<256B>"]), "tile-not-bound")
    raises(lambda: m.vpar("v.swi zero.uw, [ts, 0]", outputs = [u32[1], u32[1]]), "tile-not-bound")

def test_all_stacks_hold_512_kb():
    m.vpar("bstop", lb = (1, 512), outputs = ["S<1KB>"])
    raises(lambda: m.vpar("bstop", lb = (1, 513), outputs = ["S<1KB>"]), "tile-size")

def test_a_body_cannot_write_zero():
    """zero is r0, a GGPR."""
    for body in ["addi zero, 1, ->zero", "addi zero, 1, ->r0", "v.addi lc0.uh, 1, ->zero"]:
        raises(lambda: m.vpar(body, lb = 64), "ggpr-write-not-reduce")
