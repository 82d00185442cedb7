"""Branches between blocks, frames, copies, system calls, data, and the rules that compiled code breaks."""

load("helpers.star", "ONES", "flags", "raises", "rows")

TOP = 0x8000
RETURN = "\nBSTART RET\nsetc.tgt ra"

def stack(m):
    """Maps 32 words below TOP, and points sp at their end."""
    m.reg.sp = TOP
    return m.mem.alloc(u64[32], addr = TOP - 256)

def branch(row):
    """Checks a row such as "COND, .far | setc.eq a0, a0 = far"."""
    block, _, where = row.partition(" = ")
    m.run("""
        BSTART
        addtpc .far, ->a1
        BSTART %s
        BSTART DIRECT, .end
        addi zero, 1, ->a0
    .far: BSTART
        addi zero, 2, ->a0
    .end:""" % block.replace(" | ", "\n"))
    assert.eq(m.reg.a0, {"next": 1, "far": 2}[where])

test_branch = cases(branch, row = rows("""
    FALL = next
    FALL | setc.eq a0, a0 = next
    DIRECT, .far = far
    DIRECT, .far | setc.ne a0, a0 = far
    CALL, .far = far
    COND, .far | setc.eq a0, a0 = far
    COND, .far | setc.ne a0, a0 = next
    COND, .far | setc.eq a0, zero | addi zero, 5, ->a0 = far
    IND | setc.tgt a1 = far
    ICALL | setc.tgt a1 | c.movi 0, ->a1 = far
    RET | c.setc.tgt a1 = far
"""))

def test_only_setret_links():
    p = asm("BSTART CALL, .f\n.f: BSTART\nc.movr ra, ->a0\nsetret .f, ->ra\nc.movr ra, ->a1")
    m.reg.ra = 7
    m.run(p)
    assert.eq((m.reg.a0, m.reg.a1), (7, p.symbols[".f"]))

def test_a_bad_branch_commits_nothing_but_its_stores():
    buf = m.mem.alloc(u64[1])
    m.reg.a1 = buf
    raises(lambda: m.run("BSTART IND\naddi zero, 6, ->a0\nsdi a0, [a1, 0]\nsetc.tgt a0"), "branch-target", line = 1, address = 6)
    assert.eq((m.reg.a0, buf[0]), (0, 6))

def test_a_call_may_return_to_a_trace_hint():
    assert.eq(m.call("BSTART CALL, f, ra=.back\n.back: B.HINT TRACE.end\nBSTART DIRECT, .end\nf: BSTART RET\nsetc.tgt ra\n.end:").blocks, 4)

def test_fentry_saves_downward_and_wraps():
    words = stack(m)
    m.reg.x2, m.reg.x3, m.reg.a0, m.reg.a1 = 1, 2, 3, 4
    m.run("FENTRY [x2 ~ a0], sp!, 40")
    assert.eq((words[27:], m.reg.sp), ([0, 0, 3, 2, 1], TOP - 40))

def closing(kind, want):
    p = asm(kind + " [ra ~ s0], sp!, 32\nBSTART DIRECT, .end\nc.movi 1, ->a0\n.ra: BSTART DIRECT, .end\nc.movi 2, ->a0\n.saved: BSTART\nc.movi 3, ->a0\n.end:")
    words = stack(m)
    words[31], words[30] = p.symbols[".saved"], 77
    m.reg.sp, m.reg.ra = TOP - 32, p.symbols[".ra"]
    m.run(p)
    assert.eq((m.reg.a0, m.reg.sp, m.reg.ra, m.reg.s0), (want, TOP, p.symbols[".saved"], 77))

test_fexit_goes_on = lambda: closing("FEXIT", 1)
test_fret_ra_takes_ra_from_before_the_loads = lambda: closing("FRET.RA", 2)
test_fret_stk_takes_the_loaded_value = lambda: closing("FRET.STK", 3)

def test_a_frame_that_raises_changes_nothing():
    words = stack(m)
    m.reg.sp, m.reg.ra, m.reg.s0 = TOP - 248, 5, 6
    raises(lambda: m.run("FENTRY [ra ~ s0], sp!, 16"), "unmapped-store")
    words[2] = 2
    raises(lambda: m.run("FRET.STK [ra ~ s0], sp!, 16"), "branch-target", address = 2)
    assert.eq((words[0], m.reg.sp, m.reg.ra, m.reg.s0), (0, TOP - 248, 5, 6))

def copied(text, to, source, count, **options):
    q = machine(**options)
    data = q.mem.alloc(arange(8, u8), addr = 0x1000)
    q.reg.a0, q.reg.a1, q.reg.a2 = 0x1000 + to, source, count
    q.run(text + " [a0, a1, a2]")
    assert.eq((q.reg.a0, q.reg.a1, q.reg.a2), (0x1000 + to, source, count))
    return data

def test_copy_and_fill():
    assert.eq(copied("MCOPY", 4, 0x1001, 3), [0, 1, 2, 3, 1, 2, 3, 7])
    assert.eq(copied("MSET", 6, 0x1FF, 2), [0, 1, 2, 3, 4, 5, 255, 255])
    assert.eq(copied("MCOPY", 99, 0, 0), arange(8, u8))
    raises(lambda: copied("MCOPY", 7, 0x1008, 1), "unmapped-load")
    raises(lambda: copied("MSET", 7, 0, 2), "unmapped-store")

def test_an_ignored_overlap_copies_upward():
    assert.eq(copied("MCOPY", 3, 0x1001, 5, ignore = ["copy-overlap"]), [0, 1, 2, 1, 2, 1, 2, 1])
    assert.eq(copied("MCOPY", 0, 0x1001, 5, ignore = ["copy-overlap"]), [1, 2, 3, 4, 5, 5, 6, 7])
    raises(lambda: copied("MCOPY", 3, 0x1001, 8, ignore = ["copy-overlap"]), "unmapped-load")

def test_a_fill_may_name_one_register_twice():
    data = m.mem.alloc(u8[4])
    m.call("MSET [a0, a1, a1]", args = [data, 3])
    assert.eq(data, [3, 3, 3, 0])

def test_a_tile_move_may_not_name_one_register_twice():
    assert.raises(lambda: m.run("TLOAD <LB0:1, LB1:2, U32>, [a0, a0], ->T<256B>"), rule = "input-ggpr-repeated")

def test_every_block_heeds_unwritten_memory():
    m.reg.a1, m.reg.a0, m.reg.a2 = m.mem.alloc(u64[2], written = False), m.mem.alloc(u64[2]), 8
    m.reg.sp = m.reg.a1
    readers = ["MCOPY [a0, a1, a2]", "BSTART\nldi [a1, 0], ->t", "FEXIT [s0 ~ s0], sp!, 8"]
    for text in readers:
        raises(lambda: m.run(text), "uninitialized-read")
    m.run("BSTART\nswi zero, [a1, 0]\nswi zero, [a1, 4]")
    for text in readers:
        m.run(text)

def system(number, *args):
    return m.call("BSTART.SYS\naddi zero, %d, ->x1\nacrc 1\nc.movi 1, ->a1" % number, args = list(args))

def test_exit_ends_the_block_and_the_run():
    for number in [93, 94]:
        c = system(number, 3, 0)
        assert.eq((c.status, c.results, m.reg.x1), (3, [3, 0], number))

def test_what_system_calls_return():
    text = m.mem.alloc(array([10], u8))
    pieces = m.mem.alloc(array([text.addr, 1, 0, 0, text.addr, 1], u64))
    assert.eq([system(64, 1, text, 1).results[0], system(66, 2, pieces, 3).results[0]], [1, 2])
    assert.eq([system(64, 3, text, 1).results[0], system(66, 0, pieces, 3).results[0], system(29).results[0]], [-9 & ONES, -9 & ONES, -25 & ONES])
    raises(lambda: system(64, 1, text, ONES), "unmapped-load")
    raises(lambda: system(56), "system-call", line = 3)
    raises(lambda: m.run("BSTART.SYS\nacrc 2"), "system-call")
    raises(lambda: m.run("BSTART.STD\nacrc 1"), "not-allowed-in-block")

def floating(instruction, *args, **options):
    q = machine(**options)
    return q.call("BSTART.FP\n" + instruction + ", ->a0" + RETURN, args = list(args)).results[0], flags(q)

def test_the_float_block():
    assert.eq(floating("scvtf.sd2fs a0", -3), (0xC0400000, []))
    assert.eq(floating("fcvtz.fs2sw a0", 0xC0200000), (-2 & ONES, ["NX"]))
    assert.eq(floating("fcvtm.fs2sw a0", 0xC0200000), (-3 & ONES, ["NX"]))
    assert.eq(floating("fdiv.fd a0, a1", f64.bits(1), 0), (f64.bits(float("inf")), ["DZ"]))
    assert.eq(floating("flt.fh a0, a1", f16.bits(-1), 0), (1, []))
    assert.eq(floating("maxu a0, a1", -1, 5), (ONES, []))
    raises(lambda: m.run("BSTART.STD\nfadd.fs a0, a0, ->a0"), "not-allowed-in-block")

def test_the_float_block_rounds_by_cstate():
    third = "ssrset a2, cstate\nfdiv.fs a0, a1"
    assert.eq([floating(third, f32.bits(1), f32.bits(3), mode << 37)[0] for mode in [0, 1]], [0x3EAAAAAB, 0x3EAAAAAA])

def test_a_trap_in_the_float_block_names_its_operands():
    e = raises(lambda: floating("fdiv.fs a0, a1", f32.bits(1.5), 0, trap = ["divide_by_zero"]), "float-divide-by-zero", line = 2)
    assert.true("a0 = 1.5, a1 = 0.0" in e.message)

DATA = """
main:   BSTART
        addtpc table, ->t
        ldi    [t#1, 0], ->t
        lhui   [t#1, 2], ->a0
        addtpc total, ->u
        ldi    [u#1, 0], ->t
        add    t#1, a0, ->a0
        sdi    a0, [u#1, 0]
        BSTART COND, .end
        setc.eq a1, zero
        BSTART
        addtpc table, ->t
        sdi    zero, [t#1, 0]
.end:
.rodata
table:  .quad  numbers+2
.data
numbers: .short 1, 2, 300
.bss
total:  .zero  8
"""

def test_data_is_mapped_once():
    p = asm(DATA)
    assert.eq([m.call(p).results[0] for _ in range(2)], [300, 600])
    raises(lambda: m.call(p, args = [0, 1]), "readonly-store")
    assert.eq([p.symbols[name] % 4096 for name in ["table", "numbers", "total"]], [0, 0, 0])
    m.reset()
    assert.eq(m.call(p).results[0], 300)

def test_the_stack_is_zeros_and_goes_with_the_call():
    p = asm("BSTART\nldi [sp, -8], ->a0\nsdi sp, [sp, -8]\nandi sp, 15, ->a1" + RETURN)
    assert.eq([m.call(p).results for _ in range(2)], [[0, 0], [0, 0]])
    raises(lambda: m.run("BSTART\nldi [sp, -8], ->a0"), "unmapped-load")

def test_a_call_has_its_own_limit():
    spin = "f: BSTART COND, f\nsubi a0, 1, ->a0\nsetc.ne a0, zero"
    assert.eq(m.call(spin, args = [20000]).blocks, 20000)
    assert.eq(machine(max_blocks = 50).call(spin, args = [50]).blocks, 50)
    raises(lambda: machine(max_blocks = 50).call(spin, args = [51]), "block-limit", line = 1)

def ignoring(rule, work):
    """Checks that work raises the rule with a hint that names it, and returns what it gives with the rule ignored."""
    assert.true('"%s"' % rule in raises(lambda: work(machine()), rule).hint)
    return work(machine(ignore = [rule]))

def test_a_repeated_ggpr_takes_two_places():
    def work(q):
        q.reg.a0, q.reg.a1 = 3, 5
        q.run("VPAR .k, [a0, a1, a0], ->[a2]\n.k: l.madd ri2, ri1, a0, ->t.d\nv.rdadd t#1.ud, ->a2.d")
        return q.reg.a2

    assert.eq(ignoring("input-ggpr-repeated", work), 18)

def misplaced_stack(position):
    outputs = [u32[1]] * 3
    outputs.insert(position, "S<256B>")
    body = "l.swi lb0.uw, [ts, 0]\nl.lwi [ts, 0], ->t.d\n" + "".join(["l.swi t#1.uw, [%s, 0]\naddi t#1, 1, ->t\n" % name for name in ["to", "to2", "to3"]])
    assert.eq([tile[0] for tile in ignoring("stack-position", lambda q: q.vpar(body, lb = 7, outputs = outputs).outputs)], [7, 8, 9])

test_a_misplaced_stack_is_still_ts = cases(misplaced_stack, position = [0, 2, 3])

def test_two_stacks_raise_even_so():
    raises(lambda: machine(ignore = ["stack-position"]).vpar("bstop", outputs = ["S<256B>", "S<256B>"]), "stack-position")

def test_small_tiles():
    store = lambda q, size, lanes: q.vpar("v.sb lc0.ub, [to, lc0]", lb = lanes, outputs = ["T<%dB>" % size]).out
    assert.eq(ignoring("tile-size", lambda q: store(q, 32, 32)), arange(32, u8))
    q = machine(ignore = ["tile-size"])
    raises(lambda: store(q, 32, 33), "local-store-out-of-range", lane = 32)
    for size in [16, 96, 1 << 19]:
        assert.true("ignore" not in raises(lambda: store(q, size, 1), "tile-size").hint)

def test_a_vector_block_in_global_memory_can_still_race():
    def work(q, kind = "vseq"):
        total = q.mem.alloc(u32[1])
        getattr(q, kind)("lwi [ri0, 0], ->t\naddi t#1, 1, ->t\nswi t#1, [ri0, 0]", lb = (1, 3), args = [total])
        return total[0]

    assert.eq(ignoring("global-access-in-vector-block", work), 3)
    raises(lambda: work(machine(ignore = ["global-access-in-vector-block"]), "vpar"), "read-write-race")
