"""The 33 loads and stores, plain and bridged, in both spaces."""

load("helpers.star", "UNSIGNED", "raises", "rows")

SIGNED = {"b": i8, "h": i16, "w": i32, "d": i64}
DATA = random(1024, u8, seed = 1)
LANES = 40

# Each mnemonic, with an offset operand and the bytes that it adds when ri1 holds 2.
LOADS = {op: ("ri1.ud<<2", 8) for op in ["lb", "lh", "lw", "ld", "lbu", "lhu", "lwu"]}
LOADS.update({op: ("16", 16) for op in ["lbi", "lhi", "lwi", "ldi", "lbui", "lhui", "lwui"]})
LOADS.update({op: ("3", 3) for op in ["lhi.u", "lwi.u", "ldi.u", "lhui.u", "lwui.u"]})
STORES = {"sb": ("ri1.ud", 2), "sh": ("ri1.ud<<1", 4), "sw": ("ri1.ud", 8), "sd": ("ri1.ud<<4", 32)}
STORES.update({op: ("ri1.ud", 2) for op in ["sh.u", "sw.u", "sd.u"]})
STORES.update({op: ("8", 8) for op in ["sbi", "shi", "swi", "sdi"]})
STORES.update({op: ("5", 5) for op in ["shi.u", "swi.u", "sdi.u"]})

# The suffix and the base that reach an input and an output; t#1 is ta, and u#1 is to.
SPACES = {"global": ("", "ri0.ud", "ri0.ud"), "tile": ("", "ta", "to"), "local": (".local", "t#1.ud", "u#1.ud")}
BASES = "l.addi ta, 0, ->t\nl.addi to, 0, ->u\n"

def size(op):
    return UNSIGNED[op[1]].size

def address(op, base):
    lc0 = {"b": "lc0", "h": "lc0<<1", "w": "lc0<<2", "d": "lc0<<3"}[op[1]]
    return "[%s, %s, %s]" % (base, lc0, (LOADS | STORES)[op][0])

def placed(data, offset, blank):
    return [blank] * offset + list(data) + [blank] * (1024 - offset - len(data))

def test_there_are_33():
    assert.eq(len(LOADS) + len(STORES), 33)

def loads(op, space):
    suffix, base, _ = SPACES[space]
    body = BASES + "v.%s%s %s, ->vt.d\nv.sdi vt#1.sd, [to, lc0<<3, 0]" % (op, suffix, address(op, base))
    r = m.mpar(body, lb = LANES, inputs = [DATA], args = [m.mem.alloc(DATA), 2], outputs = [i64[LANES]])
    dtype = (UNSIGNED if op[2:3] == "u" else SIGNED)[op[1]]
    assert.eq(r.out, DATA[LOADS[op][1]:][:LANES * size(op)].copy().view(dtype))

def stores(op, space):
    suffix, _, base = SPACES[space]
    body = BASES + "v.ldi [ta, lc0<<3, 0], ->vt.d\nv.%s%s vt#1.ud, %s" % (op, suffix, address(op, base))
    buf = m.mem.alloc(1024)
    r = m.mpar(body, lb = LANES, inputs = [DATA], args = [buf, 2], outputs = [u8[1024]])
    low_bytes = [DATA[8 * lane + byte] for lane in range(LANES) for byte in range(size(op))]
    got, blank = (buf, 0) if space == "global" else (r.out, None)
    assert.eq(got, placed(low_bytes, STORES[op][1], blank))

test_loads = cases(loads, op = list(LOADS), space = list(SPACES))
test_stores = cases(stores, op = list(STORES), space = list(SPACES))

def bridges(op, route):
    """Pairs one load bridge with every store bridge."""
    (load_suffix, source, _), (store_suffix, _, target) = SPACES[route[0]], SPACES[route[1]]
    for store in STORES:
        body = BASES + "v.%s.brg%s %s, ->t.d\n" % (op, load_suffix, address(op, source))
        body += "v.%s.brg%s t#1.ud, %s" % (store, store_suffix, address(store, target))
        buf = m.mem.alloc(DATA if route[0] == "global" else 1024)
        go = lambda: m.mpar(body, lb = LANES, inputs = [DATA], args = [buf, 2], outputs = [u8[1024]])
        if size(op) != size(store):
            raises(go, "bridge-width-mismatch")
            continue
        out = go().out
        got, blank = (buf, 0) if route[1] == "global" else (out, None)
        assert.eq(got, placed(DATA[LOADS[op][1]:][:LANES * size(op)], STORES[store][1], blank), store)

test_bridges = cases(bridges, op = list(LOADS), route = {
    "in": ("global", "tile"),
    "out": ("tile", "global"),
    "computed": ("local", "local"),
})

def test_a_signed_load_extends_to_the_destination_only():
    body = "v.lbi [ta, 0], ->vt.h\nv.swi vt#1.reuse.uh, [to, 0]\nv.swi vt#1.sh, [to, 4]"
    assert.eq(m.vpar(body, inputs = [array([0x80], u8)], outputs = [u32[2]]).out, [0xff80, 0xffffff80])

def test_a_float_is_stored_as_unsigned():
    assert.eq(m.vpar("v.sdi ri0.fs, [to, 0]", args = [f32.bits(-2.0)], outputs = [u64[1]]).out, [0xC0000000])

def test_an_offset_is_extended_before_its_shift():
    words = m.mem.alloc(arange(512, u32))
    word = lambda offset: m.mpar("v.lw [ri0.ud, %s], ->vt.w" % offset, args = [words.addr + 400, 0xff]).group.reg("vt#1.uw")
    assert.eq((word("ri1.sb<<2"), word("ri1.ub<<2")), ([99], [355]))

def test_gather_and_scatter():
    r = machine(ignore = ["lane-overlap"]).vpar("""
        v.lwi [tb, lc0<<2, 0], ->vu.w
        v.lw [ta, vu#1.reuse.uw<<2], ->vt.w
        v.swi vt#1.uw, [to, lc0<<2, 0]
        v.sw lc0.uh, [to1, vu#1.uw<<2]
    """, lb = 4, inputs = [array([10, 11, 12, 13], u32), array([2, 0, 2, 3], u32)], outputs = [u32[4], u32[4]])
    assert.eq(r.outputs, [[12, 10, 12, 13], [1, None, 2, 3]])

def test_the_highest_lane_wins_each_byte_if_overlap_is_ignored():
    r = machine(ignore = ["lane-overlap"]).vpar("v.addi lc0.uh, 0x110, ->vt.h\nv.sh.u vt#1.uh, [to, lc0.uh]", lb = 3, outputs = [u8[4]])
    assert.eq(r.out, [0x10, 0x11, 0x12, 0x01])

def test_a_group_sees_its_own_stores():
    r = m.vpar("v.swi lc0.uh, [to, lc0<<2, 0]\nv.lwi [to, 12], ->vt.w\nv.swi vt#1.uw, [to, 0]", lb = 4, outputs = [u32[4]])
    assert.eq(r.out, [3, 1, 2, 3])

def test_every_byte_of_an_access_counts():
    x = arange(64, u32)
    raises(lambda: m.vpar("v.lwi.u [ta, lc0<<2, -1], ->vt.w", lb = 64, inputs = [x]), "local-load-out-of-range", lane = 0)
    raises(lambda: m.vpar("v.swi.u zero.uw, [to, 253]", outputs = [u32[64]]), "local-store-out-of-range")
    raises(lambda: m.vpar("v.lwi [ta, 0], ->vt.w", inputs = [zeros(3, u8)]), "uninitialized-read")
    raises(lambda: m.mpar("v.lwi [ri0.ud, 0], ->vt.w", args = [m.mem.alloc(3)]), "unmapped-load")

def test_running_off_a_tile_never_reaches_another():
    x = arange(64, u32)
    raises(lambda: m.vpar("v.lwi [ta, 256], ->vt.w", inputs = [x, x]), "local-load-out-of-range")

def test_an_access_may_span_regions_that_touch():
    m.mem.alloc(array([1, 2], u8), addr = 0x8000)
    m.mem.alloc(array([3, 4], u8), addr = 0x8002)
    assert.eq(m.mpar("v.lwi [ri0.ud, 0], ->vt.w", args = [0x8000]).group.reg("vt#1.uw"), [0x04030201])

def encoding(row):
    bad, _, good = row.partition(" | ")
    asm(good)
    assert.fails(lambda: asm(bad), bad)

test_encoding = cases(encoding, row = rows("""
    v.lwi [ta, 2], ->vt.w                 | v.lwi.u [ta, 2], ->vt.w
    v.lwi [ta, 0x2000000], ->vt.w         | v.lwi [ta, 0x1FFFFFC], ->vt.w
    v.lwi.u [ta, -0x800001], ->vt.w       | v.lwi.u [ta, -0x800000], ->vt.w
    v.lw [ta, t#1.ud<<32], ->vt.w         | v.lw [ta, t#1.ud<<31], ->vt.w
    v.sw zero.uw, [to, t#1.ud<<1]         | v.sw.u zero.uw, [to, t#1.ud<<1]
    v.sw zero.uw, [to, t#1.ud<<34]        | v.sw zero.uw, [to, t#1.ud<<33]
    v.lwi [ta, lc0<<3, 0], ->vt.w         | v.lw [ta, lc0.uh<<3], ->vt.w
    v.lwi [ta, 0], ->vt.h                 | v.lhi [ta, 0], ->vt.h
    v.lwi.brg [ta, 0], ->p                | v.lwi.brg [ta, 0], ->t.w
    v.lw.add [ta], zero.uw, ->vt.w        | v.lw.add [t#1.ud], zero.uw, ->vt.w
"""))
