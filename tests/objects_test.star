# The machine as scripts see it: memory, registers, tiles, programs and the arguments of a block.

COPY = "v.lw [ta, lc0<<2], ->vt.w\nv.sw vt#1.sw, [to, lc0<<2]"
FILL = "v.swi lc0.uh, [to, lc0<<2, 0]"
ALL = (1 << 64) - 1

def put(target, key, value):
    target[key] = value

def half_written():
    return m.vpar(FILL, lb = 2, outputs = [u32[4]]).out

# Memory

def test_a_region_is_live_in_both_directions():
    source = arange(4, u32)
    buf = m.mem.alloc(source, name = "x")
    source[0], buf[1] = 99, 7
    m.mpar("v.lwi [ri0.ud, 4], ->vt.w\nv.swi vt#1.sw, [ri1.ud, 0]", args = [buf, buf[3:]])
    assert.eq(buf, [0, 7, 2, 7])
    assert.eq((buf.name, buf.size, buf.view(u8)[5:].addr - buf.addr), ("x", 16, 5))

def test_regions_keep_their_type_and_shape():
    high = m.mem.alloc(arange(6, i16).reshape(2, 3), addr = 0x9000)
    low = m.mem.alloc(3, addr = 0x10, readonly = True)
    assert.eq([(r.addr, r.dtype, r.shape, r.readonly) for r in m.mem.regions], [(0x10, u8, (3,), True), (0x9000, i16, (2, 3), False)])
    assert.raises(lambda: m.mpar("v.sbi zero.ub, [ri0.ud, 0]", args = [low]), rule = "readonly-store")
    assert.eq(high[2:4].hexdump(), "00009004  02 00 03 00")

def test_a_freed_region_is_refused_everywhere():
    buf = m.mem.alloc(u32[4])
    part, addr = buf[1:], buf.addr
    assert.fails(lambda: m.mem.free(part), "only a part")
    assert.fails(lambda: machine().mem.free(buf), "another machine")
    m.mem.free(buf)
    assert.eq((buf.freed, m.mem.regions), (True, []))
    for use in [
        lambda: part[0],
        lambda: list(part),
        lambda: [x for x in buf],
        lambda: any(buf),
        lambda: zip(buf, buf),
        lambda: json.encode(buf),
        lambda: put(buf, 0, 1),
        lambda: put(m.reg, "a0", buf),
        lambda: m.mem.free(buf),
        lambda: m.mem.alloc(buf),
        lambda: m.tiles.push("T", buf),
        lambda: m.tload(buf, 1, 1),
        lambda: m.mpar("bstop", args = [buf]),
        lambda: m.mpar("bstop", inputs = [buf]),
    ]:
        assert.fails(use, "freed")
    assert.raises(lambda: m.mpar("v.lwi [ri0.ud, 0], ->vt.w", args = [addr]), rule = "unmapped-load")

def test_reset():
    buf, q, t = m.mem.alloc(8), m.fifo(1), m.tiles.push("N", arange(2, u8))
    m.reg.a0, m.ssr.tp = 1, 2
    r = m.vpar("bstop", pause = True)
    m.reset()
    assert.eq((buf.freed, t.name, list(t), m.reg.a0, m.ssr.tp, r.state, m.paused), (True, None, [0, 1], 0, 0, "aborted", None))
    assert.fails(lambda: m.mpar("bstop", args = [q]), "reset")

# Registers

def test_registers_by_every_name():
    buf = m.mem.alloc(8)
    m.reg["FP"], m.reg.r2, m.reg.x3, m.ssr[0] = -2, ALL, buf, buf
    assert.eq((m.reg.s0, m.reg.a0, dict(m.reg)["x3"], m.ssr["TP"]), (ALL - 1, ALL, buf.addr, buf.addr))
    assert.eq(("a0" in m.reg, "q9" in m.reg, len(list(m.reg))), (True, False, 24))

# Tiles

def test_unwritten_elements_stay_unwritten():
    t = half_written()
    assert.eq((list(t), list(t.view(u16)[3:5]), len(t.raw), t.raw[8]), ([0, 1, None, None], [0, None], 256, None))
    assert.eq(m.tiles.push("U", t[::-1]), [None, None, 1, 0])
    for given, lane in [(t, 2), (t[1:], 1), (t[::-1], 0)]:
        e = assert.raises(lambda: m.vpar(COPY, lb = 3, inputs = [given], outputs = [u32[3]]), rule = "uninitialized-read")
        assert.eq(e.lane, lane)
    assert.fails(lambda: m.mem.alloc(t), "element 2 is unwritten")
    assert.fails(lambda: put(t[:1], 0, 1), "read-only")

def test_how_each_kind_of_input_is_kept():
    t = m.tiles.push("M", arange(3, u32))
    copy = lambda given, on = m: on.vpar(COPY, lb = 3, inputs = [given], outputs = [u32[3]]).out
    for given in [t, "m#1.reuse", arange(3, u32), m.mem.alloc(t)]:
        assert.eq((copy(given), t.released), ([0, 1, 2], False))
    assert.eq(copy(t, machine()), t)
    assert.eq((copy("M#1"), t.released, list(t)), ([0, 1, 2], True, [0, 1, 2]))
    assert.raises(lambda: copy(t), rule = "tile-released")

    # Only the queue that holds it knows it as released.
    assert.eq(copy(t, machine()), [0, 1, 2])
    m.reset()
    assert.eq(copy(t), [0, 1, 2])

def test_a_tile_that_fell_off_is_copied():
    t = m.tiles.push("T", arange(3, u32))
    for _ in range(16):
        m.tiles.push("T", zeros(1, u8))
    assert.eq((t.name, t in m.tiles, "T#16" in m.tiles, "U#1" in m.tiles, len(m.tiles["t"])), (None, False, True, False, 16))
    assert.eq(m.vpar(COPY, lb = 3, inputs = [t], outputs = [u32[3]]).out, [0, 1, 2])

def test_tile_moves():
    buf = m.mem.alloc(arange(10, i32))
    assert.eq(m.tload(buf, 2, 3, stride = 5, pitch = 4, pad = "zero"), [0, 1, 2, 0, 5, 6, 7, 0])
    assert.eq(m.tload(buf, 2, 1, stride = -3, offset = 9, pitch = 2), [9, None, 6, None])
    t = m.tload(buf[2:], 2, 2, pad = "min")
    assert.eq((t.name, t.shape, t.raw.view(i32)[63]), ("T#1", (2, 2), -1 << 31))
    m.tstore(t, buf, 2, 2, stride = 8)
    assert.eq((buf, t.released), ([2, 3, 2, 3, 4, 5, 6, 7, 4, 5], False))
    m.tstore("T#1", buf, 1, 1)
    assert.true(t.released)
    assert.raises(lambda: m.tload(buf, 1, 11), rule = "unmapped-load")
    assert.fails(lambda: m.tstore(zeros(4, i32), buf[:3], 2, 2), "the slice has 3")

def moves_every_type(dtype):
    a = arange(3, dtype)
    assert.eq(m.tload(m.mem.alloc(a), 1, 3), a)

test_moves_every_type = cases(moves_every_type, dtype = [u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64, e4m3, e5m2])

# Blocks

def test_dicts_set_ggprs_only_on_commit():
    go = lambda body: m.vpar(body, lb = 3, args = {"a0": -1}, results = {"a1": 10})
    assert.raises(lambda: go("addi t#1, 0, ->t"))
    assert.eq((m.reg.a0, m.reg.a1), (0, 0))
    assert.eq((go("v.rdadd a0.sd, ->a1.d").results, m.reg.a0, m.reg.a1), ([7], ALL, 7))

def test_the_header_shows_the_bindings():
    m.reg.a3 = 9
    r = m.mseq("bstop", lb = [5, 2], dr = True, vs = 8, inputs = [arange(2, f16)], outputs = ["U<a4>", "S<256B>", f32[1]], args = {"a4": 512}, results = ["a3"])
    h = r.header
    assert.eq((h.kind, h.lb, h.dr, h.vs, h.stack, h.args, h.results, h.line), ("MSEQ", (5, 2, 1), True, 8, 256, [512], ["a3"], None))
    assert.eq([(t.dtype, len(t), t.name) for t in h.inputs + r.outputs], [(f16, 2, None), (u8, 512, "U#1"), (f32, 1, "T#1")])

def test_groups_are_made_when_asked_for():
    r = m.vpar("bstop", lb = (64, 4096, 4096), pause = True)
    assert.eq((len(r.groups), r.groups[-1].lanes[-1].lc), (1 << 24, (63, 4095, 4095)))
    assert.eq([g.id for g in r.groups[10:0:-3][1:]], [7, 4, 1])
    assert.true(len(str(r.groups).splitlines()) < 25)

def test_programs():
    p = asm("VPAR .a, <LB0:3>, ->[a0]\nVSEQ .b\n.a: v.rdadd lc0.uh, ->a0.d\n.end: bstop\n.b: bstop")
    assert.eq([(r.header.kind, r.header.line, r.results) for r in m.run(p)], [("VPAR", 1, [3]), ("VSEQ", 2, [])])
    assert.eq((p.labels, len(p.headers), p.body(".end").line), ([".a", ".b", ".end"], 2, 4))
    assert.eq([m.vpar(p.body(label)).steps for label in [".end", ".b"]], [1, 1])
    assert.fails(lambda: m.vpar(p.body()), "choose one by its label")
    assert.fails(lambda: p.body(".edn"), "did you mean .end?")

def test_more_texts_than_are_cached():
    for n in list(range(300)) + [0, 299]:
        assert.eq(m.vpar("addi zero, %d, ->t" % n).group.reg("t#1"), n)

def test_equal_views_are_equal():
    t, buf = half_written(), m.mem.alloc(arange(2, u32))
    r = m.vpar("v.lwi.brg [ta, 0], ->t.d", inputs = [t], lb = 65, pause = True).step()
    for view in [lambda: m.mem, lambda: m.reg, lambda: m.tiles, lambda: r.header, lambda: r.groups, lambda: r.group.lanes[1], lambda: m.bridge[0]]:
        assert.true(view() == view())
    assert.true(m.paused == r and r.group == r.groups[0] and r.group in r.groups and m.tiles["T#1"] == t and m.mem.regions[0] == buf)
    assert.true(buf == arange(2, u32) and arange(2, u32) == buf and t[:2] == buf and m.tiles.push("U", buf) == buf)
    assert.true(r.groups[0] != r.groups[1] and m.reg != machine().reg and asm("bstop") == asm(" bstop ; x") and asm("bstop") != asm(FILL))

def test_lists_of_state_are_frozen_and_their_items_are_not():
    m.mem.alloc(u32[1])
    r = m.vpar("v.addi lc0.uh, 0, ->vt.w", outputs = [u32[1]], results = ["a0"])
    for state in [r.outputs, r.results, r.group.reg("vt#1"), m.mem.regions, m.tiles["T"]]:
        assert.fails(lambda: put(state, 0, 1), "frozen")
    m.mem.regions[0][0] = 5
    assert.eq(m.mem.regions[0], [5])

def test_an_exception_leaves_out_what_does_not_apply():
    e = catch(lambda: m.vpar("bstop", lb = -1))
    assert.eq((e.rule, e.trap, e.run.exception == e), ("loop-bound-range", (4, 2), True))
    assert.eq([e.group, e.lane, e.line, e.instruction, e.address, e.other, e.state], [None] * 7)

def test_everything_prints_within_80_columns():
    m.reg.a0 = ALL
    t = m.tiles.push("T", random(64, u64, seed = 1))
    r = m.mpar("v.ld [ta, lc0<<3], ->vt.d\nv.lw.brg [ri0.ud, lc0<<2], ->t.d\nbstop", lb = 64, inputs = [t], args = [m.mem.alloc(256)], pause = True).step(2)
    for v in [m, m.mem, m.reg, m.ssr, m.tiles, r, r.header, r.groups, r.group, r.group.lanes, m.bridge[0]]:
        assert.true(max([len(line) for line in str(v).splitlines()]) <= 80, str(v))

BLOCK = lambda **kw: lambda: m.vpar("bstop", **kw)

def refused(case):
    call, message = case
    assert.fails(call, message)

test_refused = cases(refused, case = {
    "input not in a list": (BLOCK(inputs = "T#1"), "[brackets]"),
    "array for inputs": (BLOCK(inputs = arange(2, u8)), "[brackets]"),
    "list as an input": (BLOCK(inputs = [[1]]), "inputs[0]: got list"),
    "bad tile name": (BLOCK(inputs = ["T#17"]), "inputs[0]"),
    "array as an output": (BLOCK(outputs = [zeros(3, f32)]), "ask for f32[3]"),
    "type as an output": (BLOCK(outputs = [f32]), "such as f32[64]"),
    "string for results": (BLOCK(results = "a0"), "[brackets]"),
    "number as a result": (BLOCK(results = [2]), "name of a GGPR"),
    "zero as a result": (BLOCK(results = ["zero"]), "zero"),
    "unknown GGPR": (BLOCK(args = ["a9"]), "did you mean"),
    "float arg": (BLOCK(args = [0, 1.5]), "args[1]: got the float 1.5, and a register holds bits: write f32.bits(1.5)"),
    "float start value": (BLOCK(results = {"a0": 0.0}), 'results["a0"]'),
    "bool arg": (BLOCK(args = [True]), "bool"),
    "huge arg": (BLOCK(args = [1 << 64]), "64 bits"),
    "tiny arg": (BLOCK(args = [-(1 << 63) - 1]), "64 bits"),
    "plain array arg": (BLOCK(args = [zeros(1, u8)]), "m.mem.alloc"),
    "foreign region": (BLOCK(args = [machine().mem.alloc(1)]), "another machine"),
    "stepped region": (lambda: m.mpar("bstop", args = [m.mem.alloc(8)[::2]]), "with a step"),
    "bool bound": (BLOCK(lb = True), "whole number"),
    "float bound": (BLOCK(lb = (64, 2.0)), "want int"),
    "four bounds": (BLOCK(lb = (1, 1, 1, 1)), "up to three"),
    "huge bound": (BLOCK(lb = 1 << 64), "out of range"),
    "vs": (BLOCK(vs = 4), "8 or 16"),
    "keyword": (BLOCK(output = []), "did you mean outputs?"),
    "no body": (lambda: m.vpar(None), "want assembly text"),
    "file as text": (lambda: asm("k.s"), 'asm(file="k.s")'),
    "no header": (lambda: m.run("bstop"), "no header"),
    "negative size": (lambda: m.mem.alloc(-1), "0 or more"),
    "huge size": (lambda: m.mem.alloc(1 << 40), "limit"),
    "bool size": (lambda: m.mem.alloc(True), "got bool"),
    "list to allocate": (lambda: m.mem.alloc([1]), "element type"),
    "negative address": (lambda: m.mem.alloc(1, addr = -1), "no address"),
    "unmapped view": (lambda: m.mem.view(0, 1), "not mapped"),
    "long view": (lambda: m.mem.view(m.mem.alloc(7).addr, u32[2]), "past the end"),
    "empty place": (lambda: m.tiles["U#1"], "U#1 is empty"),
    "queue": (lambda: m.tiles.push("S", zeros(1, u8)), "T, U, M, N"),
    "large tile": (lambda: m.tiles.push("T", zeros(65537, u32)), "256KB"),
    "pad": (lambda: m.tload(m.mem.alloc(1), 1, 1, pad = 7), "pad only with"),
    "write zero": (lambda: put(m.reg, "zero", 1), "cannot be written"),
    "read-only SSR": (lambda: put(m.ssr, "cycle", 1), "read-only"),
    "unknown SSR": (lambda: m.ssr["cstat"], "did you mean cstate?"),
    "FIFO": (lambda: m.fifo(129), "1 to 128"),
    "ignore a string": (lambda: machine(ignore = "race"), "[brackets]"),
    "ignore a typo": (lambda: machine(ignore = ["rase"]), "did you mean race?"),
    "no steps": (lambda: machine(max_steps = 0), "1 or more"),
    "order": (lambda: machine(order = "reversed"), "did you mean reverse?"),
})
