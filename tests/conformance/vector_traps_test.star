# Float traps in vector blocks, regions that start unwritten, and what compiled bodies need.

INF = float("inf")
LOAD = "v.lw [ta, lc0<<2], ->vt.w\n"

def trapped(flags, text, values, **options):
    q = machine(trap = flags)
    return assert.raises(lambda: q.vpar(LOAD + text, lb = len(values), inputs = [array(values, f32)], **options), "float")

def test_each_flag_traps_in_its_first_lane():
    for flag, text, bad in [
        ("invalid", "v.fsub vt#1.reuse.fs, vt#1.fs, ->vt.w", INF),
        ("divide_by_zero", "v.frecip vt#1.fs, ->vt.w", 0.0),
        ("overflow", "v.fmul vt#1.reuse.fs, vt#1.fs, ->vt.w", 1e30),
        ("overflow", "v.fcvt.fp322fp16 vt#1.fs, ->vt.h", 70000.0),
        ("underflow", "v.fmul vt#1.reuse.fs, vt#1.fs, ->vt.w", 1e-30),
        ("inexact", "v.fsqrt vt#1.fs, ->vt.w", 2.0),
        ("invalid", "v.fcvti.fp322s8 vt#1.fs, ->vt.b", 300.0),
        ("invalid", "v.flts vt#1.reuse.fs, vt#1.fs, ->p", float("nan")),
    ]:
        e = trapped([flag], text, [4.0] * 70 + [bad, 4.0, bad])
        assert.eq((e.rule, e.group, e.lane, e.line), ("float-" + flag.replace("_", "-"), 1, 6, 2), text)

def test_the_message_has_the_operands():
    e = trapped(["overflow"], "v.fadd vt#1.reuse.fs, vt#1.fs, ->vu.w", [1.0, 3e38])
    assert.true("3e+38" in e.message, e.message)
    assert.eq(e.state.reg("vt#1.fs")[0], 1.0)

def test_other_flags_and_lanes_that_are_off_do_not_trap():
    text = LOAD + "l.addi zero, 1, ->p\nv.frecip vt#1.fs, ->vt.w\nv.sw vt#1.uw, [to, lc0<<2]"
    r = machine(trap = ["divide_by_zero", "invalid"]).vpar(text, lb = 2, inputs = [array([3, 0], f32)], outputs = [f32[1]])
    assert.close(r.out, [1 / 3])

def test_a_reduction_traps_in_a_lane_or_as_it_meets_the_other_groups():
    assert.eq(trapped(["overflow"], "v.rdfadd vt#1.fs, ->t.d", [1.0, 3e38, 3e38, 1.0]).lane, 2)
    e = trapped(["overflow"], "v.rdfadd vt#1.fs, ->ro0.d", [3e38] + [0.0] * 63 + [3e38], results = {"a0": 0})
    assert.eq((e.group, e.lane), (1, None))

def test_a_region_that_starts_unwritten():
    c = m.mem.alloc(u32[128], written = False, name = "c")
    read = lambda lanes, text = "v.lw [ri0.ud, lc0<<2], ->vt.w": m.mpar(text, lb = lanes, args = [c])
    m.mpar("v.sw lc0.uw, [ri0.ud, lc0<<2]", lb = 70, args = [c])
    c[70] = 1
    read(71)
    for text in ("v.lw [ri0.ud, lc0<<2], ->vt.w", "v.lw.brg [ri0.ud, lc0<<2], ->t.d\nv.sw.brg t#1.ud, [ri0.ud, lc0<<2]", "v.add ri0.ud, lc0.uh<<2, ->vt.d\nv.sw.add [vt#1.ud], lc0.uw"):
        e = assert.raises(lambda: read(128, text), rule = "uninitialized-read")
        assert.eq((e.group, e.lane), (1, 7))
        assert.true('byte 284 of region "c"' in e.hint, e.hint)

def test_lc0_on_the_stack_is_the_lane():
    text = """
        v.sd       lc0.ud, [ts, lc0<<3]
        l.addi     ts, 0, ->t.d
        v.ld.local [t#1.ud, lc0<<3], ->vt.d
        v.madd     lc1.uh, lb0.uh, lc0.uh, ->vu.w
        v.sd       vt#1.ud, [to, vu#1.uw<<3]
    """
    for dr in (False, True):
        assert.eq(m.vpar(text, lb = (100, 2), dr = dr, outputs = [u64[200], "S<512B>"]).out, list(range(100)) * 2)

def test_a_handle_keeps_its_index_at_any_width():
    text = """
        l.addi zero, 300, ->u
    .again:
        v.lw.brg [ta, lc0<<2], ->t.b
        v.sw.brg t#1.sh, [to, lc0<<2]
        subi u#1, 1, ->u
        b.ne u#1, zero, .again
    """
    assert.eq(m.vpar(text, lb = 2, inputs = [array([7, 8], u32)], outputs = [u32[2]]).out, [7, 8])
