"""Whole programs: split headers, scalar blocks, the lexical rules and listings."""

load("helpers.star", "ONES", "raises", "rows", "scalar")

# Split headers

BODY = """
.k: v.lwi [ta, 0], ->vt.w
    v.lwi [tb, 0], ->vu.w
    v.madd vt#1.uw, ri0.uw, vu#1.uw, ->vt.w
    v.lwi [tc, 0], ->vu.w
    v.madd vt#1.uw, ri1.uw, vu#1.uw, ->vt.w
    v.rdadd vt#1.uw, ->ro0.d
"""

def same_block(header, printed):
    m.reg.a0, m.reg.a1, m.reg.a3 = 10, 100, 2
    tiles = [m.tiles.push(queue, full(1, n, u32)) for queue, n in [("T", 3), ("T", 0), ("T", 1), ("U", 2), ("U", 0)]]
    p = asm(header + BODY)
    r = m.run(asm(str(p)) if printed else p)[0]
    assert.eq([len(g.lanes) for g in r.groups], [64, 56])
    assert.eq(m.reg.a2, 1203 * 120)
    assert.eq([t.released for t in tiles], [True, False, False, True, False])
    assert.eq([(t.name, t.size) for t in r.outputs], [("T#1", 8192), ("M#1", 256)])

test_same_block = cases(same_block, printed = [False, True], header = {
    "one line": "VPAR .k, <LB0:40, LB1:a3+1, VS8, DR>, T#1.reuse, U#2, T#3, [a0, a1], ->T<8KB>, M<256B>, [a2]",
    "no commas": "VPAR .k <LB0:40, LB1:a3+1, VS8, DR> T#1.reuse U#2 T#3 [a0, a1] ->T<8K> M<256B> [a2]",
    "split": """
        BSTART.VPAR VS8
        B.CATR   dr
        C.B.DIMI 40, ->lb0
        B.DIM    a3, 1, ->lb1
        B.IOT    T#1.reuse, U#2, ->T<8KB>
        B.IOT    T#3, last, ->M<256B>
        B.IOR    a0, a1, ->a2
        B.TEXT   .k
    """,
    "in any order": """
        BSTART.PAR VCALL
        B.TEXT   .k
        B.IOR    [zero,a0],[]
        B.IOTI   [] ->t<8KB>
        C.B.DIM  9, ->lb0
        B.IOTI   [t#1.reuse, u#2] ->m<256B>
        B.IOR    , ->a2
        B.HINT   anything at all
        B.IOD    D#1, ->D
        B.ATTR   dr, aqrl
        B.IOTI   [t#3], last
        B.DIMI   40, ->lb0
        B.DIM    zero, 3, ->lb1
        B.IOR    [a1],[zero]
        BSTOP
    """,
})

def opening(line):
    go = lambda: m.run(line + "\nB.TEXT .k\n.k: v.addi zero.ud, 0, ->vn.w")
    if line.endswith("VS8"):
        raises(go, "queue-not-available")
    else:
        assert.eq(len(go()), 1)

test_opening = cases(opening, line = ["BSTART.VSEQ", "BSTART.MPAR VS16", "BSTART.MSEQ VS8", "C.BSTART.VPAR FALL", "BSTART.VPAR VCALL", "BSTART.MSEQ 0"])

def test_inputs_are_resolved_before_outputs_are_pushed_in_order():
    old = m.tiles.push("U", zeros(1, u32))
    m.run("BSTART.VPAR\nB.IOT ->u<512B>\nB.IOT u#1, last, ->u<1KB>\nB.TEXT .k\n.k: bstop")
    assert.eq((m.tiles["U#1"].size, m.tiles["U#2"].size, old.name, old.released), (1024, 512, "U#3", True))

def test_errors_apply_to_the_totals():
    go = lambda descriptors: lambda: m.run("BSTART.VPAR\n%s\nB.TEXT .k\n.k: bstop" % descriptors)
    m.reg.a0 = 65535
    raises(go("B.IOT last, ->t<1KB>\nB.IOT last, ->t<1KB>"), "tile-list-last")
    raises(go("B.IOR a0\nB.IOR a1, a0"), "input-ggpr-repeated")
    raises(go("B.DIM a0, 1, ->lb2"), "loop-bound-range")
    raises(go("B.IOT ->t<1KB>\n" * 4 + "B.IOT last, ->t<1KB>"), "too-many-output-tiles")

def refused(row):
    """The text, with | between its lines, does not assemble, and the message names the first word."""
    name, _, text = row.partition(" ")
    assert.fails(lambda: asm(text.replace(" | ", "\n") + "\n.k: bstop"), name)

test_refused = cases(refused, row = rows("""
    B.TEXT   BSTART.VPAR | C.B.DIMI 4, ->lb0
    B.TEXT   BSTART.VPAR | B.TEXT .k | B.TEXT .k
    B.IOR    B.IOR a0
    a3       BSTART.VPAR | B.IOR a0, a1, a2, a3 | B.TEXT .k
    T#3      BSTART.VPAR | B.IOT T#1, T#2, T#3, last | B.TEXT .k
    acc      BSTART.VPAR | B.IOT last, ->acc<1KB> | B.TEXT .k
    trap     BSTART.VPAR | B.CATR trap | B.TEXT .k
    256      BSTART.VPAR | C.B.DIMI 256, ->lb0 | B.TEXT .k
    VS32     BSTART.VPAR VS32 | B.TEXT .k
    DIRECT   BSTART.VPAR DIRECT, .k | B.TEXT .k
    .gone    VPAR .gone
    T#17     VPAR .k, T#17
    scope    BSTART.VPAR 164, FP16
    scope    BSTART.CUBE TADD, FP16
    setc.tgt BSTART.STD RET
    .word    .word 1
    .macro   .macro twice
"""))

def test_split_headers_and_tile_moves():
    dst = m.mem.alloc(u32[6])
    m.reg.a0, m.reg.a2 = m.mem.alloc(arange(10, u32)), dst
    p = asm("""
        BSTART.STD FALL
        addi   zero, 20, ->a1
        TLOAD  <LB0:3, LB1:2, LB2:4, S32, Zero>, [a0, a1], ->T<256B>
        BSTART.VPAR VCALL
        B.IOTI [t#1], last ->u<256B>
        B.IOR  [a1],[]
        C.B.DIMI 64, ->lb0
        B.TEXT .k
        TSTORE <LB0:3, LB1:2, LB2:4, S32>, U#1, [a2]
    .k: v.lw  [ta, lc0<<2, zero.sd], ->vt.w     ; as the compiler spells it
        v.add vt#1.sw, ri0.sw, ->vt.w
        v.sw  vt#1.sw, [to, lc0<<2, zero.sd<<2]
        C.BSTOP
    """)
    for program in [p, asm(str(p))]:
        dst.set([0] * 6)
        m.run(program)
        assert.eq(dst, [20, 21, 22, 25, 26, 27])

# Scalar blocks

def test_a_scalar_block_sets_up_the_next():
    m.mem.alloc(array([0, 70], u64), addr = 0x12ABC)
    runs = m.run("""
        BSTART.STD FALL
        lui    0x12, ->t
        addi   t#1, 0xABC, ->a0         # 0x12ABC
        subi   zero, 1, ->a1            # -1
        ldi    [a0, 8], ->a2
        MPAR   .copy, <LB0:a2>, [a0, a1], ->T<1KB>
    .copy: bstop
    """)
    assert.eq((m.reg.a0, m.reg.a1, m.reg.a2), (0x12ABC, ONES, 70))
    assert.eq([len(g.lanes) for g in runs[-1].groups], [64, 6])

def short_and_long(row):
    instruction, _, want = row.partition(" = ")
    m.reg.a0, m.reg.a1 = 0x1234567880008080, 3
    m.run("C.BSTART\n%s, ->t\nc.movr t#1, ->a2" % instruction)
    assert.eq(hex(m.reg.a2), hex(int(want, 0) & ONES))

test_short_and_long = cases(short_and_long, row = rows("""
    c.movi -16            = -16
    c.add a1, a1          = 6
    c.sub zero, a1        = -3
    c.addi a1, -4         = -1
    c.sext.b a0           = -0x80
    c.sext.w a0           = 0xFFFFFFFF80008080
    c.zext.h a0           = 0x8080
    hl.addi a1, 0xFFFFFF  = 0x1000002
    hl.subi a1, 0xFFFFFF  = -0xFFFFFC
    hl.lis -0x80000000    = -0x80000000
    hl.liu 0x80000000     = 0x80000000
    hl.lui 0x12345678     = 0x1234567800000000
"""))

test_not_in_a_scalar_block = cases(lambda text: raises(lambda: m.run("BSTART.STD\n" + text), "not-allowed-in-block", line = 2, group = None), text = [
    ".L: j .L",
    "v.addi zero.ud, 0, ->vt.w",
    "addi p, 0, ->t",
    "addi ri0, 0, ->t",
    "addi lb0, 0, ->t",
    "addi ta, 0, ->t",
])

def test_a_scalar_block_that_raises_keeps_only_its_stores():
    buf = m.mem.alloc(u32[1])
    m.reg.a0 = buf
    raises(lambda: m.run("BSTART\naddi zero, 7, ->a1\nssrset a1, gp\nswi a1, [a0, 0]\nswi a1, [a0, 4]"), "unmapped-store", line = 5)
    assert.eq((m.reg.a1, m.ssr["gp"], buf), (0, 0, [7]))

def test_t_dies_with_its_block_and_zero_stays_zero():
    raises(lambda: m.run("BSTART\naddi zero, 1, ->t\nBSTART\naddi t#1, 0, ->a0"), "register-empty", line = 4)
    m.run("BSTART\naddi zero, 1, ->zero\naddi zero, 2, ->a0\nBSTOP\nC.BSTART")
    assert.eq(m.reg.a0, 2)

def loop(condition):
    m.reg.a1 = 4
    m.run("""
    .again:
        VPAR .k, <LB0:a0+1>, ->[a2]
        BSTART.STD COND, .again
        addi a0, 1, ->a0
        %s
        BSTOP
    .k: v.rdadd lb0.ud, ->ro0.d
    """ % condition)
    assert.eq((m.reg.a0, m.reg.a2), (4, 1 + 4 + 9 + 16))

test_loop = cases(loop, condition = ["setc.lt a0, a1", "setc.ne a0, a1", "setc.ltui a0, 4", "setc.andi a0, 3"])

def test_a_jump_is_taken_when_its_block_ends():
    m.run("""
        BSTART.STD DIRECT, .last
        addi zero, 1, ->a0
        BSTART.STD
        addi zero, 1, ->a1
    .last:
        BSTART.STD
        addi a0, 1, ->a2
    """)
    assert.eq((m.reg.a0, m.reg.a1, m.reg.a2), (1, 0, 2))

def test_an_endless_program_is_stopped():
    raises(lambda: machine(max_blocks = 50).run(".spin: BSTART.STD DIRECT, .spin"), "block-limit")

# Lexical rules

test_spelling = cases(lambda text: assert.eq(scalar(m, text), 42), text = {
    "case": "ADDI ZERO, 40, ->T\nL.ADDI T#1.UD, 2, ->T.D",
    "comments": "# one\naddi /* two */ zero, 40, ->t // three\n/* four\nfive */ addi t#1, 2, ->t #six\n; seven",
    "tabs and CRLF": "\taddi\tzero,42,\t->t\r\n",
    "numbers": "addi zero, 0b101000, ->t\nori t#1, 0x2, ->t\nandi t#1, -0x1, ->t",
    "labels keep their case": "j a$.B\na$.b: bstop\na$.B: addi zero, 42, ->t",
    "numeric labels": "addi zero, 0, ->t\nj 1f\n1: addi t#1, 21, ->t\ncmp.lti t#1, 42, ->u\nb.ne u#1, zero, 1b\nj 1f\nbstop\n1:",
    "constants": ".equ ANSWER, 42\naddi zero, ANSWER, ->t",
    "hi and lo": "lui %hi(0x1FFF), ->t\naddi t#1, %lo(0x1FFF), ->t\nsubi t#1, 4095, ->t\nsubi t#1, 4054, ->t",
    "directives": ".text\n.globl f\n.p2align 3\n.type f,@function\nf:\n.cfi_startproc\naddi zero, 42, ->t\n.size f, .-f",
})

LISTING = """
0000000000011e00 <main>:
; scale(tile, 2.0f);
   11e00: 00021181     \tBSTART.VPAR\tVCALL
   11e04: 0c80e013     \tB.IOTI\t[t#1], last\t->u<256B>
   11e08: 00010013     \tB.IOR\t[a0],[]
   11e0c: 103c         \tC.B.DIMI\t64, \t->lb0
   11e0e: 00004903     \tB.TEXT\t0x11ea0 <_Z5scaleIN3pto4TileILi1EfEEEvRT_f>
   11e12: 0800         \tC.BSTART.STD

0000000000011ea0 <_Z5scaleIN3pto4TileILi1EfEEEvRT_f>:
   11ea0: 0000207f 00002009    \tv.lw\t[ta, lc0<<2, zero.sd], \t->vu.w
   11ea8: 0000207f 0000204b    \tv.fmul\tvu#1.reuse.fs, ri0.fs, \t->vt.w
   11eb0: 0000207f 0000004b    \tv.fadd\tvt#1.fs, vu#1.fs, \t->vt.w
   11eb8: 0000207f 00002049    \tv.sw\tvt#1.sw, [to, lc0<<2, zero.sd<<2]
   11ec0: 00000007     \taddtpc\t0, \t->t
   11ec4: 0000000f 00000001    \tC.BSTOP
"""

def listing(target):
    m.tiles.push("T", arange(64, f32))
    m.reg.a0 = f32.bits(2.0)
    p = asm(LISTING.replace("0x11ea0 <", target + " <"))
    assert.eq(m.run(p)[0].group.reg("t#1"), 0x11ec0)
    assert.eq(m.tiles["U#1"].view(f32), [3 * i for i in range(64)])
    assert.eq(str(asm(str(p))), str(p))

test_listing = cases(listing, target = {"by address": "0x11ea0", "by name": "0x99999"})

def test_addresses_and_constants_use_all_64_bits():
    m.mem.alloc(array([7, 8], u64), addr = 0xFFFFFFFF80001230)
    m.run("""
        .equ    TABLE, 0xFFFFFFFF80001230
        BSTART
        ld.pcr  [TABLE + 8], ->a0
        ld.pcr  [18446744071562072624], ->a1
        lui     %hi(TABLE), ->t
        addi    t#1, %lo(TABLE), ->a2
    """)
    assert.eq([m.reg.a0, m.reg.a1, m.reg.a2], [8, 7, 0xFFFFFFFF80001230])

def test_a_header_needs_no_commas():
    m.reg.a0, m.reg.a1 = 3, 4
    m.run("VPAR .k <LB0:5 LB1:2 DR> [a0 a1] ->[a2 a3]\n.k: v.rdadd ri0, ->ro0\nv.rdadd ri1, ->ro1")
    assert.eq([m.reg.a2, m.reg.a3], [30, 40])
