# Pausing, stepping, breakpoints and watches.

# Each lane stores lc0 + 100 to a region and to the output. A group takes four steps.
BODY = """v.addi lc0.uh, 100, ->vt.w
v.sw vt#1.reuse.sw, [ri0.ud, lc0<<2]
v.sw vt#1.sw, [to, lc0<<2]
bstop"""

PROGRAM = """BSTART.STD FALL
addi zero, 5, ->a0
VPAR .k, <LB0:a0>, ->T<256B>
TSTORE <LB0:5, U32>, T#1, [a1]
.k: v.swi lc0.uh, [to, lc0<<2, 0]
bstop"""

def start():
    buf = m.mem.alloc(u32[130])
    return buf, m.mpar(BODY, lb = 130, outputs = [u32[130]], args = [buf], pause = True)

def place(r):
    return (r.group.id, r.group.line)

def set_p(g, p):
    g.p = p

def test_a_pause_holds_the_machine():
    buf, r = start()
    assert.fails(lambda: m.vpar("bstop"), "paused")
    assert.fails(lambda: m.mem.free(buf), "paused")
    assert.eq(m.paused, r)
    r.step(3).abort()
    assert.eq((r.done, r.state, m.paused, buf[63:65], m.tiles["T"]), (True, "aborted", None, [163, 0], []))
    for use in [r.step, r.cont, r.abort, r.back, r.break_at]:
        assert.fails(use, "has ended")

def test_stepping_past_the_end_commits():
    _, r = start()
    assert.eq((r.step(1000).state, r.steps, r.out.name, r.group.id, r.group.line), ("committed", 12, "T#1", 2, None))
    assert.fails(r.back, "commit")

def test_views_are_live():
    _, r = start()
    out, g = r.out, r.groups[1]
    lane = g.lanes[1]
    assert.eq((g.state, g.line, lane.active, g.bridge), ("waiting", 1, True, []))
    assert.fails(lambda: g.reg("p"), "break at group 1")
    r.step(5)
    assert.eq((g.state, g.tpc - r.groups[2].tpc, lane.reg("vt#1"), out[63:65]), ("running", 8, 165, [163, None]))
    r.back(3)
    assert.eq((g.state, out[0]), ("waiting", None))

def test_registers_read_and_write_as_their_type():
    r = m.vpar("v.addi zero.sw, 0, ->vt.w\naddi zero, 0, ->t\nbstop", lb = (2, 1), pause = True).step(2)
    g = r.group
    g.set_reg("vt#1.sw", -1)
    g.lanes[1].set_reg("vt#1.fs", 1.5)
    assert.eq((g.reg("vt#1.sw"), g.reg("vt#1"), g.lanes[1].reg("vt#1.fs")), ([-1, 0x3fc00000], [0xffffffff, 0x3fc00000], 1.5))
    g.set_reg("t#1", -2)
    assert.eq((g.reg("t#1"), g.reg("t#1.sb"), g.lanes[1].reg("t#1.uh"), g.reg("lc0"), g.reg("lc1")), ((1 << 64) - 2, -2, 0xfffe, [0, 1], 0))
    for name, value, message in [
        ("vt#1.uw", -1, "-1"),
        ("vt#1.sw", 1.0, "float type"),
        ("vt#1.sw", True, "bool"),
        ("vt#1.sw", [1], "1 value for 2 lanes"),
        ("vt#1.sd", 1, "width"),
        ("vt#2.sw", 1, "empty"),
        ("t#1", [1, 2], "one number"),
        ("lb0", 1, "header"),
    ]:
        assert.fails(lambda: g.set_reg(name, value), message)
    assert.eq(g.reg("vt#1.sw"), [-1, 0x3fc00000])
    r.cont()
    assert.fails(lambda: set_p(g, 1), "paused")

def test_changes_take_effect_and_bound_stepping_back():
    buf, r = start()
    r.step()
    r.group.lanes[2].set_reg("vt#1.sw", 7)
    r.group.p = 0b101
    r.step(2).back(9)
    assert.eq((place(r), buf[0], [lane.active for lane in r.group.lanes[:3]]), ((0, 2), 0, [True, False, True]))
    assert.eq((r.cont().out[:4], buf[:4]), ([100, None, 7, None], [100, 0, 7, 0]))

def test_breakpoints():
    _, r = start()
    every, last = r.break_at(line = 2), r.break_at(line = 4, group = 1)
    assert.eq([(place(r.cont()), r.stop.breakpoint) for _ in range(3)], [((0, 2), every), ((1, 2), every), ((1, 4), last)])
    r.clear(every)
    assert.eq((r.breakpoints, last.line, last.group, every.group), ([last], 4, 1, None))
    assert.fails(lambda: r.clear(every), "none of this run's")
    assert.fails(lambda: r.break_at(line = 9), "line 9 holds no instruction")
    assert.fails(lambda: r.break_at(group = 3), "no group 3")
    assert.eq((r.cont().done, r.stop), (True, None))

def test_a_condition_that_fails_leaves_the_run_paused():
    _, r = start()
    for when, message in [(lambda g: g.id == 1 and 1 // 0, "division by zero"), (lambda g: r.step(), "from inside itself"), (lambda g: m.reset(), "from inside itself")]:
        r.break_at(when = when)
        assert.fails(r.cont, message)
        assert.eq((r.state, r.group.id), ("paused", 1))
        r.clear()
    assert.eq(r.cont().out, list(range(100, 230)))

def test_watches():
    buf, r = start()
    tile, region = r.watch(r.out.view(u8)[281:282]), r.watch(buf[1::128])
    stops = [r.cont().stop for _ in range(3)]
    assert.eq([(s.watch, s.group, s.lane, s.line) for s in stops], [(region, 0, 1, 2), (tile, 1, 6, 3), (region, 2, 1, 2)])
    assert.eq((stops[2].address, r.watches, region.size), (buf[129:].addr, [tile, region], 8))
    for what, message in [(zeros(1, u8), "plain array"), (buf[:0], "empty"), (machine().mem.alloc(1), "this machine's"), (m.tiles.push("U", buf), "output tiles")]:
        assert.fails(lambda: r.watch(what), message)

def test_a_fault_can_be_stepped_back_and_mended():
    r = m.vpar("v.slli lc0.uh, 8, ->vt.w\nv.lw [ta, vt#1.uw], ->vt.w\nv.sw vt#1.sw, [to, lc0<<2]", lb = 2, inputs = [arange(4, u32)], outputs = [u32[2]], pause = True)
    e = assert.raises(r.cont, "out_of_bounds")
    assert.eq((r.state, r.exception, m.paused), ("faulted", e, None))
    r.back(0).group.lanes[1].set_reg("vt#1.uw", 12)
    assert.eq((m.paused, r.cont().out, e.state.reg("vt#1.uw")), (r, [0, 3], [0, 256]))

def test_bridge_entries_are_live():
    src = m.mem.alloc(u16[3])
    r = m.mpar("v.cmp.nei lc0.uh, 1, ->p\nv.lh.brg [ri0.ud, lc0<<1], ->t.d\nv.sh.brg t#1.ud, [ri0.ud, lc0<<1]", lb = 3, args = [src], pause = True)
    entry, addresses = r.step(2).group.bridge[0], [src.addr, None, src.addr + 4]
    assert.eq((entry.state, entry.size, entry.src, entry.dst, entry.dst_space, entry.store_line), ("open", 2, addresses, None, None, None))
    r.cont()
    assert.eq((entry.state, entry.dst, entry.dst_space, entry.store_line, m.bridge), ("done", addresses, "global", 3, [entry]))

def test_a_program_steps_from_block_to_block():
    m.reg.a1 = m.mem.alloc(u32[5])
    r = m.run(PROGRAM, pause = True)
    assert.eq((r.step().group.reg("a0"), m.reg.a0), (5, 0))
    kinds = []
    while not r.done:
        assert.eq(m.paused, r)
        kinds.append(r.header.kind)
        r.step()
    assert.eq(kinds, ["STD", "VPAR", "VPAR", "TSTORE"])
    assert.eq((len(r), r[1].out[:8], m.mem.regions[0]), (3, [0, 0, 0, 0, 1, 0, 0, 0], [0, 1, 2, 3, 4]))

def test_stops_hold_for_a_whole_program():
    buf = m.mem.alloc(u32[5])
    m.reg.a1 = buf
    r = m.run(PROGRAM, pause = True)
    r.break_at(line = 6)
    r.break_at(line = 4)
    r.watch(buf[4:])
    assert.eq([(r.cont().header.kind, r.stop.line, buf[4]) for _ in range(3)], [("VPAR", 6, 0), ("TSTORE", 4, 0), ("TSTORE", 4, 4)])
    assert.true(r.done)

def folds(case):
    values, dtype, want = case
    use = "v.fabs vt#1.fs, ->vt.w" if dtype == f32 else "v.addi vt#1.sw, 0, ->vt.w"
    r = m.vpar("v.lw [ta, lc0<<2], ->vt.w\n" + use, lb = len(values), inputs = [array(values, dtype)], pause = True)
    assert.eq(str(r.step()).split("vt#1")[-1].split("  ", 1)[1], want)

test_folds = cases(folds, case = {
    "equal": ([7] * 64, i32, "[0-63] all 7"),
    "falling": (list(range(3, -125, -2)), i32, "[0-63] 3, 1 .. -123"),
    "one odd lane": (list(range(30)) + [-1] + list(range(31, 64)), i32, "[0-29] 0, 1 .. 29  [30] -1  [31-63] 31, 32 .. 63"),
    "too few": ([1, 2, 3], i32, "[0] 1, 2, 3"),
    "floats": ([0.5, 0.75, 1.0, 1.25], f32, "[0-3] 0.5, 0.75 .. 1.25"),
    "signed zeros": ([0.0, -0.0, -0.0, 0.0], f32, "[0] 0.0, -0.0, -0.0, 0.0"),
})

def test_a_ggpr_written_during_a_pause_outlasts_the_dict_that_first_set_it():
    r = m.vpar("v.rdadd ri0.ud, ->ro0.d\nbstop", args = {"a0": 2, "a1": 3}, results = {"a2": 0}, pause = True)
    m.reg.a0 = 7
    r.step().back().cont()
    assert.eq((m.reg.a0, m.reg.a1, r.results), (7, 3, [2]))
