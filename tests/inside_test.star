# Looking inside a block of any size.

def scaled():
    k = kernel()
    x, out = k.input(f32), k.output(f32)
    v = x[k.lc1 * 64 + k.lc0]
    low = v - v
    out[k.lc1 * 64 + k.lc0] = low * 2 + 1
    return k

def launch(q, **options):
    x = arange(65536, f32)
    x[763 * 64 + 5] = float("inf")
    return q.vpar(scaled(), lb = (64, 1024), inputs = [x], outputs = [f32[65536]], **options)

def test_a_trap_finds_the_first_nan():
    e = assert.raises(lambda: launch(machine(trap = ["invalid"])), "float", rule = "float-invalid")
    assert.eq((e.group, e.lane, e.instruction.split()[0]), (763, 5, "v.fsub"))

def test_why_needs_no_trace():
    r = launch(m)
    steps = [s for s in r.why(r.out, 763 * 64 + 5) if s.instruction.split()[0] in ("v.fsub", "v.lw")]
    assert.true(math.isnan(steps[0].value) and steps[0].source.endswith("inside_test.star:7"))
    assert.true(math.isinf(steps[1].value) and steps[1].source.endswith("inside_test.star:6"))

def test_one_group_is_traced():
    assert.eq(set([ev.group for ev in launch(m, trace = [763]).trace]), set([763]))

def test_a_breakpoint_in_the_script():
    r = launch(m, pause = True)
    r.break_at(source = "inside_test.star:7", group = 2)
    assert.eq((r.cont().group.id, r.group.instruction.split()[0]), (2, "v.fsub"))

def read(step):
    return m.mpar("v.mul lc0.uh, ri1.uw, ->vt.w\nv.lw [ri0.ud, vt#1.uw], ->vt.w", lb = 64, args = [m.mem.alloc(1 << 16, addr = step << 20), step], stats = True).stats

def test_statistics_show_a_stride():
    assert.eq((read(4).memory_lines, read(1024).memory_lines), (4, 64))

def test_statistics_over_many_blocks():
    s = m.measure(lambda: [m.vpar("bstop", lb = 128) for _ in range(3)])
    assert.eq((len(s.value), s.stats.instructions, (s.stats + s.stats).instructions), (3, 6, 12))

def test_global_memory_that_nothing_wrote():
    c = m.mem.alloc(f32[64], written = False)
    assert.raises(lambda: m.mpar("v.lw [ri0.ud, lc0<<2], ->vt.w", lb = 64, args = [c]), rule = "uninitialized-read")

def test_a_requirement():
    k = kernel()
    k.require(k.input(i32)[k.lc0].lt(70), "too large")
    e = assert.raises(lambda: m.vpar(k, lb = 100, inputs = [arange(100, i32)]), "assertion")
    assert.eq((e.group, e.lane, "too large" in e.message), (1, 6, True))

def test_both_sides_of_a_race_name_the_script():
    k = kernel()
    out = k.output(i32)
    out[k.lc0] = k.lc1
    out[k.lc0 + 1] = k.lc1 + 1
    e = assert.raises(lambda: m.vpar(k, lb = (1, 2), outputs = [i32[2]]), "race")
    assert.true(e.source == e.other.source and e.source.endswith("inside_test.star:57"))
    assert.true("against group 0, lane 0 at " + e.source in str(e))

def test_events_writers_and_listings_name_the_script():
    r = m.vpar(scaled(), lb = 64, inputs = [arange(64, f32)], outputs = [f32[64]], trace = True, pause = True)
    b = r.break_at("inside_test.star:7")
    assert.true(b.source.endswith("inside_test.star:7") and r.cont().stop.source == b.source and r.source == b.source)
    assert.true(any(["=>" in line and line.endswith("inside_test.star:7") for line in str(r).splitlines()]))
    assert.fails(lambda: r.break_at(source = "inside_test.star:4"), "inside_test.star:6")
    r.cont()
    assert.eq([e.source for e in r.trace if e.instruction.startswith("v.fsub")], [b.source])
    assert.true(r.writer(r.out, 3).source.endswith("inside_test.star:8"))

def test_a_finding_names_the_script():
    found = check("""
        addi zero, 1, ->u
        addi t#1, 1, ->t""")
    assert.true(found[0].source.endswith("inside_test.star:76"))
    assert.eq(check("v.lwi [ri0.ud, 0], ->vt.w", "vpar", ignore = ["global-access-in-vector-block"]), [])

def test_traced_groups_are_as_in_a_full_trace():
    go = lambda order, groups: machine(order = order).vpar("v.mul lc0.uw, lc1.uw, ->vt.w", lb = (3, 9), trace = groups)
    for order in ["forward", "shuffle"]:
        facts = lambda trace: [(e.step, e.group, e.values) for e in trace if e.group in (2, 7)]
        some = go(order, [7, 2])
        assert.eq((len(some.trace), facts(some.trace)), (4, facts(go(order, True).trace)))
    assert.fails(lambda: go("forward", [9]), "no group 9")
    assert.fails(lambda: go("forward", 3), "such as [763]")
    assert.fails(lambda: go("forward", [3]).stats, "stats=True")

def test_stepping_back_over_traced_groups():
    r = m.vpar("v.addi lc1.uw, 0, ->vt.w\nbstop", lb = (1, 6), trace = [1, 3], pause = True)
    assert.eq([e.step for e in r.step(9).trace], [2, 3, 6, 7])
    assert.eq([e.step for e in r.back(2).trace], [2, 3, 6])
    assert.eq([e.step for e in r.back(4).step(4).trace], [2, 3, 6])

def test_scalar_floats_print_as_floats():
    r = m.vpar("v.rdfmax ri0.fs, ->t.d\nv.fdiv t#1.fs, zero.fs, ->vt.w\nbstop", args = [f32.bits(2.5)], pause = True, trace = True).step(2)
    assert.true("t#1.fs   2.5" in str(r) and "2.5 (as fs)" in str(r.trace[0]))
    assert.eq(r.group.flags, ["divide_by_zero"])
    assert.true("flags    divide_by_zero" in str(r))

def test_an_unwritten_region_reads_as_none():
    c = m.mem.alloc(u32[3], written = False)
    c[0] = 5
    m.mpar("v.swi zero.uw, [ri0.ud, 8]", args = [c])
    assert.eq(list(c), [5, None, 0])
    assert.fails(lambda: m.mem.alloc(arange(3, u32), written = False), "u32[3]")
