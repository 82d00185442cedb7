"""TLOAD, TSTORE and TMOV."""

load("helpers.star", "raises", "rows")

LOAD = "TLOAD%s <LB0:3, LB1:2, LB2:4, S32, Zero>, [a0, a1], ->T<256B>\n"

def run(text):
    """Runs text with the words 0, 1, 2, ... at a0, a stride of 20 in a1, and 8 zero words at a2."""
    dst = m.mem.alloc(u32[8])
    m.reg.a0, m.reg.a1, m.reg.a2 = m.mem.alloc(arange(256, u32)), 20, dst
    m.run(text)
    return dst

def words(name = "T#1"):
    return m.tiles[name].raw.view(u32)

def loads(case):
    text, want = case
    run(text)
    assert.eq(words(), want + [0] * (64 - len(want)))

test_loads = cases(loads, case = {
    "row-major": (LOAD % "", [0, 1, 2, 0, 5, 6, 7]),
    "NORM": (LOAD % ".NORM", [0, 1, 2, 0, 5, 6, 7]),
    "DN2ND": (LOAD % ".DN2ND", [0, 5, 10, 0, 1, 6, 11]),
    "ND2DN": (LOAD % ".ND2DN", [0, 5] + [0] * 14 + [1, 6] + [0] * 14 + [2, 7]),
    "dense": ("TLOAD <LB0:3, LB1:2, LB2:4, S32, Zero>, [a0], ->T<256B>", [0, 1, 2, 0, 3, 4, 5]),
    "dense columns": ("TLOAD.DN2ND <LB0:3, LB1:2, LB2:4, S32, Zero>, [a0], ->T<256B>", [0, 2, 4, 0, 1, 3, 5]),
    "pitch of LB0": ("TLOAD <LB0:3, LB1:2, S32, Zero>, [a0, a1], ->T<256B>", [0, 1, 2, 5, 6, 7]),
    "one row, from a GGPR": ("TLOAD <LB0:a1+1, S32, Zero>, [a0], ->T<256B>", list(range(21))),
    "no rows": ("TLOAD <LB0:3, LB1:0, S32, Zero>, [a3], ->T<256B>", []),
    "split": ("""
        BSTART.TMA TLOAD, S32
        B.DATR   DN2ND, Zero
        C.B.DIMI 3, ->lb0
        C.B.DIMI 2, ->lb1
        C.B.DIMI 4, ->lb2
        B.IOR    a0, a1
        B.IOT    last, ->T<256B>
    """, [0, 5, 10, 0, 1, 6, 11]),
    "as the compiler spells it": ("""
        BSTART.TLOAD INT32
        B.ARG    NORM.normal, FP16, Zero
        B.IOTI   [], last ->t<256B>
        B.IOR    [a0,a1],[]
        C.B.DIMI 3, ->lb0
        C.B.DIMI 2, ->lb1
        C.B.DIMI 4, ->lb2
    """, [0, 1, 2, 0, 5, 6, 7]),
})

def padding(row):
    dtype, pad, want = row.split()
    run("TLOAD <LB0:1, %s, %s>, [a0], ->T<256B>" % (dtype, pad))
    assert.eq(words()[63], None if want == "unwritten" else int(want, 0))

test_padding = cases(padding, row = rows("""
    S32   Null  unwritten
    S32   Max   0x7FFFFFFF
    S16   Min   0x80008000
    U8    Max   0xFFFFFFFF
    U32   Min   0
    FP32  Min   0xFF800000
    BF16  Max   0x7F807F80
"""))

def test_a_store_writes_only_valid_elements():
    assert.eq(run(LOAD % "" + "TSTORE <LB0:3, LB1:2, LB2:4, S32>, T#1, [a2]"), [0, 1, 2, 5, 6, 7, 0, 0])
    assert.true(m.tiles["T#1"].released)

def test_a_store_transposes():
    assert.eq(run(LOAD % "" + "TSTORE.ND2DN <LB0:3, LB1:2, LB2:4, S32>, T#1.reuse, [a2]"), [0, 5, 1, 6, 2, 7, 0, 0])
    assert.eq(m.tiles["T#1"].released, False)

def test_later_rows_overwrite_earlier_ones():
    m.reg.a3 = 4
    assert.eq(run(LOAD % "" + "TSTORE <LB0:3, LB1:2, LB2:4, S32>, T#1, [a2, a3]")[:5], [0, 5, 6, 7, 0])

def test_several_tiles_split_the_columns():
    dst = run("""
        TLOAD <LB0:4, LB1:2, S32>, [a0, a1], ->T<256B>, U<256B>
        TSTORE <LB0:4, LB1:2, S32>, U#1, T#1, [a2]
    """)
    assert.eq((words("T#1")[:5], words("U#1")[:5]), ([0, 1, 5, 6, None], [2, 3, 7, 8, None]))
    assert.eq(dst, [2, 3, 0, 1, 7, 8, 5, 6])

def test_a_move_pads_and_carries_unwritten_bytes_along():
    run("TLOAD <LB0:2, S32>, [a0], ->T<256B>\nTMOV <LB0:3, LB1:1, LB2:4, S32, Max>, T#1, ->U<512B>")
    assert.eq(words("U#1"), [0, 1, None] + [0x7FFFFFFF] * 125)

def breaks(row):
    rule, _, text = row.partition(" ")
    tile = m.tiles.push("T", arange(16, u32))
    m.reg.a4 = m.mem.alloc(64, readonly = True)
    raises(lambda: run(text), rule)
    assert.eq((tile.name, tile.released), ("T#1", False))
    assert.eq(m.mem.view(m.reg.a2, u32[8]), [0] * 8)

test_breaks = cases(breaks, row = rows("""
    tile-shape          TLOAD <LB0:4, LB1:17, S32>, [a0], ->T<256B>
    tile-shape          TLOAD <LB0:0, LB1:1, LB2:0, S32>, [a0], ->T<256B>
    tile-shape          TLOAD <LB0:4, S32>, [a0], ->T<256B>, U<512B>
    tile-shape          TLOAD <LB0:3, S32>, [a0], ->T<256B>, U<256B>
    tile-empty          TMOV <LB0:4, S32>, U#1, ->T<256B>
    unmapped-load       TLOAD <LB0:9, S32>, [a2], ->T<256B>
    unmapped-store      TSTORE <LB0:4, LB1:3, S32>, T#1, [a2]
    readonly-store      TSTORE <LB0:4, S32>, T#1, [a4]
    uninitialized-read  TSTORE <LB0:4, LB1:2, LB2:16, S32>, T#1, [a2]
"""))

def refused(row):
    name, _, text = row.partition(" ")
    assert.fails(lambda: asm(text), name)

test_refused = cases(refused, row = rows("""
    NZ2ND  TLOAD.NZ2ND <LB0:4, FP16>, [a0], ->T<256B>
    Max    TLOAD <LB0:4, E4M3, Max>, [a0], ->T<256B>
    LB0    TLOAD <LB1:4, S32>, [a0], ->T<256B>
"""))

def test_from_a_script():
    src, dst = m.mem.alloc(arange(20, i16)), m.mem.alloc(i16[10])
    tile = m.tload(src, 2, 3, stride = 5, offset = 1)
    assert.eq(tile, [1, 2, 3, 6, 7, 8])
    m.tstore(tile, dst, 2, 3, stride = 4, offset = 2)
    assert.eq(dst, [0, 0, 1, 2, 3, 0, 6, 7, 8, 0])
