"""The scalar lane: 32-bit forms, branches and system registers."""

load("helpers.star", "ONES", "flags", "raises", "rows", "scalar")

def computes(row):
    """Checks "instruction : a0 a1 a2 = result", in a body and in a scalar block."""
    instruction, _, rest = row.partition(" :")
    inputs, _, result = rest.partition("= ")
    for name, value in zip(["a0", "a1", "a2"], inputs.split()):
        m.reg[name] = int(value, 0)
    want = hex(int(result, 0) & ONES)
    assert.eq(hex(scalar(m, instruction + ", ->t", "a0", "a1", "a2")), want)
    m.run("BSTART.STD\n%s, ->a3" % instruction)
    assert.eq(hex(m.reg.a3), want)

test_computes = cases(computes, row = rows("""
    add a0, a1.sw<<4    : 0x10 0xFFFFFFFF       = 0
    add a0, a1.uw<<4    : 0x10 0xFFFFFFFF       = 0x1000000000
    sub a0, a1.neg<<1   : 1 3                   = 7
    and a0, a1.not<<4   : 0xFFFF 0xF            = 0xFF00
    sra a0, a1          : -8 65                 = -4
    addw a0, a1         : 0x7FFFFFFF 1          = 0xFFFFFFFF80000000
    subiw a0, 1         : 0x100000000           = -1
    srlw a0, a1         : -1 33                 = 0x7FFFFFFF
    sraiw a0, 4         : 0x80000000            = 0xFFFFFFFFF8000000
    mulw a0, a1         : 0x10000 0x8000        = 0xFFFFFFFF80000000
    muluw a0, a1        : 0x10000 0x8000        = 0x80000000
    madd a0, a1, a2     : 3 4 5                 = 17
    maddw a0, a1, a2    : 0x10000 0x8000 1      = 0xFFFFFFFF80000001
    div a0, a1          : -7 2                  = -3
    rem a0, a1          : -7 2                  = -1
    div a0, a1          : 5 0                   = -1
    rem a0, a1          : 5 0                   = 5
    divuw a0, a1        : 5 0                   = -1
    div a0, a1          : 0x8000000000000000 -1 = 0x8000000000000000
    rem a0, a1          : 0x8000000000000000 -1 = 0
    divu a0, a1         : -1 2                  = 0x7FFFFFFFFFFFFFFF
    remuw a0, a1        : 0x80000000 0          = 0xFFFFFFFF80000000
    cmp.lt a0, a1.sw    : 0 0xFFFFFFFF          = 0
    cmp.ltu a0, a1      : 0 -1                  = 1
    cmp.and a0, a1.not  : 0x0F 0xFF             = 0
    csel a0, a1, a2.neg : 0 1 2                 = -2
    csel a0, a1, a2     : 4 1 2                 = 1
    bxu a0, 60, 8       : 0xF00000000000000A    = 0xAF
    bxs a0, 60, 8       : 0xF00000000000000A    = 0xFFFFFFFFFFFFFFAF
    bis a0, 62, 4       : 0                     = 0xC000000000000003
    clz a0, 0, 8        : 0x10                  = 3
    ctz a0, 2, 8        : 0x10                  = 2
    clz a0, 8, 8        : 0x10                  = 8
    rev a0, 32, 8       : 0x1122334455667788    = 0x4433221188776655
    rev a0, 8, 1        : 0x1122334455667788    = 0x8844CC22AA66EE11
    lui 0x12345         :                       = 0x12345000
    lui 0x80000         :                       = 0xFFFFFFFF80000000
    l.addli a0, 0xFFFFFFFF : 1                  = 0x100000000
"""))

def test_loads_and_stores():
    buf = m.mem.alloc(array([-2, 5, 0, 0], i32))
    for load_one, want in {"lw [ri0, zero]": -2, "lwui [ri0, 0]": 0xFFFFFFFE, "lb [ri0, ri1<<2]": 5, "lhi.u [ri0, 3]": 0x05FF}.items():
        assert.eq(scalar(m, load_one + ", ->t", buf, 1), want & ONES, load_one)
    m.mpar("sw ri1, [ri0, ri1]\nsh.u ri1, [ri0, ri1]\nsbi ri1, [ri0, 9]", args = [buf, 3])
    assert.eq(buf, [0x03FFFFFE, 0, 0x300, 3])

def test_a_scalar_load_from_a_tile_sign_extends():
    assert.eq(m.vpar("l.lwi [ta, 8], ->t.d", inputs = [array([0, 0, -3], i32)]).group.reg("t#1"), -3 & ONES)

def branch(condition):
    for a, b in [(1, 1), (1, 2), (2, 1), (-1, 1), (1, -1)]:
        taken = scalar(m, "addi zero, 1, ->t\nb.%s ri0, ri1, .end\naddi zero, 0, ->t\n.end:" % condition, a, b)
        want = {"eq": a == b, "ne": a != b, "lt": a < b, "ge": a >= b, "ltu": a & ONES < b & ONES, "geu": a & ONES >= b & ONES}
        assert.eq(taken == 1, want[condition], "%d, %d" % (a, b))

test_branch = cases(branch, condition = ["eq", "ne", "lt", "ge", "ltu", "geu"])

def test_a_loop_sums_rows():
    r = m.vpar("""
    .rows:  addi     zero, 0, ->t                       # sum ri0 rows of 64 words; t#1 is the row
            v.addi   zero.sw, 0, ->vu.w
    .next:  v.lw     [ta, lc0<<2, t#1.ud<<8], ->vt.w
            v.add    vu#1.sw, vt#1.sw, ->vu.w
            addi     t#1, 1, ->t
            b.lt     t#1, ri0, .next
            v.sw     vu#1.sw, [to, lc0<<2]
            bstop
    """, lb = 64, inputs = [arange(256, i32)], args = [3], outputs = [i32[64]])
    assert.eq(r.out, [3 * i + 192 for i in range(64)])

def test_a_last_instruction_may_branch():
    assert.eq(m.vpar("addi zero, 3, ->t\n.again: subi t#1, 1, ->t\nb.ne t#1, 0, .again").group.reg("t#1"), 0)

def test_jr():
    assert.eq(scalar(m, "addtpc %tpcrel_hi(.L), ->t\njr t#1, %tpcrel_lo(.L)\naddi zero, 1, ->u\n.L: addi zero, 2, ->t"), 2)
    over = "addtpc 0, ->t\njr t#1, %d\nl.addi zero, 1, ->t\naddi zero, 2, ->t"
    assert.eq(scalar(m, over % 16), 2)
    raises(lambda: scalar(m, over % 12), "branch-out-of-body", line = 2)

def test_setc_changes_nothing_and_setret_writes_a_ggpr():
    assert.eq(scalar(m, "addi zero, 4, ->t\nsetc.eq t#1, zero"), 4)
    raises(lambda: m.vpar("setc.eq t#1, zero"), "register-empty")
    raises(lambda: m.vpar(".L: setret .L, ->ra"), "ggpr-write-not-reduce")

test_stop = cases(lambda stop: m.vpar(stop + "\nv.lwi [ta, 0], ->vt.w"), stop = ["bstop", "l.bstop", "C.BSTOP"])

test_not_in_a_body = cases(
    lambda text: raises(lambda: m.mpar(text), "not-allowed-in-block"),
    text = ["c.movi 1, ->t", "c.addi zero, 1, ->t", "hl.lis 1, ->t"],
)

test_no_encoding = cases(lambda text: assert.fails(lambda: asm(text), text), text = rows("""
    addi lc0, 0, ->t
    addi vt#1, 0, ->t
    addi zero, -1, ->t
    slliw zero, 32, ->t
    lwi [ri0, 8192], ->t
    jr t#1, 3
    lsrget 3, ->t
    ssrget 0x1000, ->t
"""))

# System registers

def system_register(row):
    name, id, reset, access = row.split()
    for spelling in [id, name]:
        assert.eq(scalar(m, "ssrget %s, ->t" % spelling), int(reset, 0))
    write = lambda: scalar(m, "ssrswap ri0, %s, ->t" % id, -1)
    if access == "read-only":
        raises(write, "ssr-read-only")
    else:
        assert.eq((write(), m.ssr[name]), (int(reset, 0), int(access, 0)))

# The name, the id, the value at reset, and what a write of all ones leaves.
test_system_register = cases(system_register, row = rows("""
    TP        0x000  0                   0xFFFFFFFFFFFFFFFF
    GP        0x001  0                   0xFFFFFFFFFFFFFFFF
    CSTATE    0x020  0                   0xFF00000000
    LXLCID    0x021  0                   read-only
    VENDOR    0x022  0                   read-only
    VERSION   0x023  0                   read-only
    LCFR      0x024  0x000001FF0000600D  read-only
    LCFR_EN   0x025  0x000001FF0000600D  0x000001FF0000600D
    BLOCKNUM  0x050  0                   read-only
    BLOCKID   0x051  0                   read-only
"""))

def test_the_lane_count():
    assert.eq(scalar(m, "ssrget 0x24, ->t\nbxu t#1, 12, 4, ->t"), 6)

def cycles(id):
    m.vpar("addi zero, 0, ->t", lb = (1, 3))
    r = m.vpar("addi zero, 0, ->t\nssrget %s, ->t\nl.sd t#1, [to, lc1.uh<<3]" % id, lb = (1, 2), outputs = [u64[2]])
    assert.eq(r.out, [7, 7])
    raises(lambda: m.vpar("ssrset zero, " + id), "ssr-read-only")

test_cycles = cases(cycles, id = ["0x010", "0x011", "0xC00"])

def visibility(kind):
    m.ssr["gp"] = 40
    getattr(m, kind)("ssrget gp, ->t\nadd t#1, lc1, ->t\nssrset t#1, gp", lb = (1, 4))
    assert.eq(m.ssr["gp"], 46 if kind.endswith("seq") else 43)

test_visibility = cases(visibility, kind = ["vpar", "vseq", "mpar", "mseq"])

def test_a_group_sees_its_own_rounding_mode():
    assert.eq(scalar(m, "ssrset ri0, cstate\nl.fadd ri1.fs, ri2.fs, ->t", 1 << 37, 0x3F800000, 0x33C00000), 0x3F800000)
    assert.eq(m.ssr["cstate"], 1 << 37 | 1 << 36)

def test_flags_of_parallel_groups_outlive_a_later_write():
    body = "b.ne lc1, zero, .clear\nv.frecip zero.fs, ->vt.w\nbstop\n.clear: ssrset zero, cstate"
    m.vpar(body, lb = (1, 2))
    assert.eq(flags(m), ["DZ"])
    m.vseq(body, lb = (1, 2))
    assert.eq(flags(m), [])

def test_block_state():
    r = m.run("VPAR .k\n.k: lsrget 0, ->t\nlsrget 1, ->t\nlsrget 2, ->t")[0]
    assert.true(r.group.reg("t#3") < r.group.reg("t#2"))
    assert.eq(r.group.reg("t#1"), 0)
