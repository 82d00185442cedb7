# Traces, last writers and statistics, as scripts see them.

IOTA = """v.addi lc0.uw, 1, ->vt.w
v.sw vt#1.uw, [to, lc0<<2]
bstop"""

def iota(n, on = None, **kw):
    return (on or m).vpar(IOTA, lb = n, outputs = [u32[n]], trace = True, **kw)

def accesses(list):
    return [(a.lane, a.space, a.address, a.size) for a in list]

def test_events():
    buf = m.mem.alloc(array([5, -6, 7], i16))
    add, get, atomic, compare, store, stop = m.mpar("""l.addi zero, 5, ->p
        v.lh [ri0.ud, lc0<<1], ->vt.w
        v.lw.add [ri0.ud], lc0.uw, ->vu.w
        v.cmp.lti vt#1.sw, 6, ->p
        l.sbi zero, [ri0.ud, 5]""", lb = 3, args = [buf], trace = True).trace
    assert.eq((add.p, add.dest, add.values, add.reads, add.writes), (7, "p.d", 5, [], []))
    assert.eq((get.p, get.tpc - add.tpc, get.line, get.instruction), (5, 8, 2, "v.lh [ri0.ud, lc0<<1], ->vt.w"))
    assert.eq((get.dest, get.values), ("vt.w", [5, 0, 7]))
    assert.eq(accesses(get.reads), [(0, "global", buf.addr, 2), (2, "global", buf.addr + 4, 2)])
    assert.eq(accesses(atomic.reads), [(0, "global", buf.addr, 4), (2, "global", buf.addr, 4)])
    assert.eq(accesses(atomic.writes), accesses(atomic.reads))
    assert.eq(compare.values, 1)
    assert.eq((store.dest, store.values, accesses(store.writes)), (None, None, [(None, "global", buf.addr + 5, 1)]))
    assert.eq((stop.instruction, stop.line), ("bstop", 5))

def test_trace_is_a_read_only_list():
    trace = iota(130).trace
    assert.eq([e.group for e in trace[::3]], [0, 1, 2])
    assert.eq((len(trace), trace[-1].index, trace[-3].values), (9, 8, [129, 130]))
    assert.fails(lambda: trace[9], "out of range")
    assert.fails(lambda: trace[0].values.append(1), "frozen")

def test_trace_follows_the_order_of_groups():
    assert.eq([e.group for e in iota(130, machine(order = "reverse")).trace[::3]], [2, 1, 0])

def needs_a_trace(ask):
    assert.fails(lambda: ask(m.vpar(IOTA, outputs = [u32[1]])), "trace=True")

test_needs_a_trace = cases(needs_a_trace, ask = {"trace": lambda r: r.trace, "stats": lambda r: r.stats, "writer": lambda r: r.writer(r.out, 0)})

def test_stepping_back():
    r = iota(130, pause = True).step(5)
    held = r.trace
    assert.eq((r.writer(r.out, 64).group, r.stats.tile_written), (1, 512))
    r.back(2)
    assert.eq((len(r.trace), r.writer(r.out, 64), r.stats.tile_written), (3, None, 256))
    r.group.p = 1
    r.cont()
    assert.eq((r.trace[3].values[:2], r.writer(r.out, 65), r.stats.tile_written), ([65, 0], None, 268))
    assert.eq((len(held), held[3].values[:2]), (5, [65, 66]))

def test_writer_takes_slices_and_views():
    r = iota(5000)
    where = lambda a, i: (r.writer(a, i).group, r.writer(a, i).lane, r.writer(a, i).line)
    assert.eq(where(r.out, 4097), (64, 1, 2))
    assert.eq(where(r.out, -1), (78, 7, 2))
    assert.eq(where(r.out[4000::-2], 10), (62, 12, 2))
    assert.eq(where(r.out.view(u8), 4 * 4097 + 3), (64, 1, 2))
    assert.eq(where(r.out.view(u64), 1), (0, 3, 2))
    assert.eq(r.writer(r.out.raw, 20000), None)

def test_writer_refuses_what_the_block_could_not_write():
    first = iota(4)
    r = iota(4, inputs = [first.out])
    assert.fails(lambda: r.writer(r.out, 4), "out of range")
    assert.fails(lambda: r.writer(r.out.copy(), 0), "plain array")
    assert.fails(lambda: r.writer(first.out, 0), "ask the run that made this one")
    assert.fails(lambda: r.writer(machine().mem.alloc(u32[4]), 0), "its machine's memory")

def test_the_faulting_instruction_has_no_event():
    r = catch(lambda: m.vpar(IOTA, lb = 130, outputs = [u32[64]], trace = True)).run
    assert.eq(([e.line for e in r.trace], r.stats.by_line), ([1, 2, 3, 1], {1: 2, 2: 1, 3: 1}))

def test_programs():
    m.reg.a0 = m.mem.alloc(arange(32, u32))
    move, scalar, sum = m.run("""
        TLOAD <LB0:8, LB1:2, U32>, [a0], ->T<256B>
        BSTART.STD
        addi zero, 16, ->a1
        VPAR .sum, <LB0:a1>, T#1, ->[a2]
    .sum:
        v.lw [ta, lc0<<2], ->vt.w
        v.rdadd vt#1.uw, ->a2.d
    """, trace = True)
    assert.eq((len(move.trace), move.stats.global_read, move.stats.tile_written), (1, 64, 64))
    assert.eq((move.writer(move.out, 0).group, move.writer(move.out, 0).instruction), (None, move.trace[0].instruction))
    assert.eq((scalar.trace[0].values, scalar.stats.utilization), (16, 0))
    assert.eq((sum.trace[1].values, sum.stats.utilization), (120, 0.25))

def test_printing():
    r = m.vpar("v.fadd ri0.fs, ri0.fs, ->vt.w\nv.sw vt#1.uw, [to, lc0<<2]", lb = 8, args = [f32.bits(0.75)], outputs = [f32[8]], trace = True)
    assert.true("[0-7] all 1.5 (as fs)" in str(r.trace[0]))
    assert.true("writes  [0-7] to+0x0, to+0x4 .. to+0x1c" in str(r.trace[1]))
    assert.eq(str(r.trace[1].writes[2]), "<lane 2: 4 bytes at to+0x8>")
    assert.eq(len(str(iota(6400).trace).splitlines()), 32)

def test_events_and_statistics_compare_by_their_fields():
    a, same, longer = iota(3), iota(3, machine()), iota(4)
    assert.eq((a.trace, a.stats), (same.trace, same.stats))
    assert.true(a.trace[1] in a.trace)
    assert.ne(a.trace[0], longer.trace[0])
    assert.eq(a.trace[1].writes, longer.trace[1].writes[:3])
    assert.ne(a.trace[1].writes[0], a.trace[1].writes[1])
    assert.ne(a.stats, longer.stats)

def test_a_run_does_not_claim_a_later_region_at_the_same_address():
    old = m.mem.alloc(u32[4], addr = 0x8000)
    r = m.mpar("v.swi lc0.uh, [ri0.ud, lc0<<2, 0]", lb = 4, args = [old], trace = True)
    assert.eq(r.writer(old, 2).lane, 2)
    m.mem.free(old)
    new = m.mem.alloc(u32[4], addr = 0x8000)
    assert.fails(lambda: r.writer(new, 2), "mapped then")
