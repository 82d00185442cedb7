"""Fractal layouts, the layout note, and the tile operations beyond TLOAD, TSTORE and TMOV."""

load("helpers.star", "raises", "rows")

ORDERS = ["ND", "DN", "NZ", "ZN", "ZZ", "NN"]

def index(order, i, j, height, width, c):
    """Returns where the architecture puts element (i, j) of a tile with that Row and Col."""
    return {
        "ND": i * width + j,
        "DN": j * height + i,
        "NZ": (j // c * height + i) * c + j % c,
        "ZN": (i // c * width + j) * c + i % c,
        "ZZ": i // 16 * 16 * width + j // c * 16 * c + i % 16 * c + j % c,
        "NN": j // 16 * 16 * height + i // c * 16 * c + j % 16 * c + i % c,
    }[order]

def numbered(height, width, dtype):
    return m.mem.alloc(array([100 * i + j for i in range(height) for j in range(width)], dtype))

def raw(dtype, name = "T#1"):
    return m.tiles[name].raw.view(dtype)

def test_the_worked_examples():
    m.reg.a0, m.reg.a1 = numbered(32, 32, i16), numbered(16, 32, i32)
    m.run("TLOAD.ND2NZ <LB0:32, LB1:32, S16>, [a0], ->T<2KB>\nTLOAD.ND2ZN <LB0:32, LB1:16, S32>, [a1], ->U<2KB>")
    nz, zn = raw(i16), raw(i32, "U#1")
    assert.eq([nz[n] for n in (0, 15, 16, 32, 512, 513, 1572 // 2)], [0, 15, 100, 200, 16, 17, 1718])
    assert.eq([zn[n] for n in (0, 1, 7, 8, 9, 256, 257, 1604 // 4)], [0, 100, 700, 1, 101, 800, 900, 918])

def round_trip(order, element):
    """Loads a ragged matrix into the order, and stores it back by columns."""
    name, dtype = element
    c = 2 if name == "E8M0" and order in ["ZZ", "NN"] else 32 // dtype.size
    values = [1 + n * 7 % 251 for n in range(19 * 35)]
    out = m.mem.alloc(dtype[19 * 35])
    m.reg.a0, m.reg.a1 = m.mem.alloc(array(values, dtype)), out
    shape = "<LB0:35, LB1:19, LB2:64, %s>" % name
    m.run("TLOAD.ND2%s %s, [a0], ->T<%dKB>\nTSTORE.%s2DN %s, T#1, [a1]" % (order, shape, 2 * dtype.size, order, shape))
    want = [None] * 2048
    for n, value in enumerate(values):
        want[index(order, n // 35, n % 35, 32, 64, c)] = value
    assert.eq(raw(dtype), want)
    assert.eq(out, [values[i * 35 + j] for j in range(35) for i in range(19)])
    assert.eq(m.tiles["T#1"].layout, order)

test_round_trip = cases(round_trip, order = ORDERS[2:], element = {"U8": ("U8", u8), "E8M0": ("E8M0", u8), "U16": ("U16", u16), "U64": ("U64", u64)})

def reordering(layout):
    source, to = layout.split("2")
    m.reg.a0 = numbered(9, 17, u32)
    shape = "<LB0:17, LB1:9, LB2:32, U32>"
    m.run("TLOAD%s %s, [a0], ->T<2KB>\nTMOV %s2%s, %s, T#1, ->T<4KB>" % ("" if source == "ND" else ".ND2" + source, shape, source, to, shape))
    got = raw(u32)
    assert.eq([got[index(to, i, j, 32, 32, 8)] for i in range(9) for j in range(17)], m.mem.view(m.reg.a0, u32[9 * 17]))

test_reordering = cases(reordering, layout = [a + "2" + b for a in ORDERS for b in ORDERS if a != b])

def test_each_of_several_tiles_is_laid_out_by_itself():
    m.reg.a0, m.reg.a1 = numbered(16, 32, i32), m.mem.alloc(i32[512])
    m.run("TLOAD.ND2NZ <LB0:32, LB1:16, S32>, [a0], ->T<1KB>, U<1KB>\nTSTORE.NZ2ND <LB0:32, LB1:16, S32>, T#1, U#1, [a1]")
    assert.eq([raw(i32, "U#1")[n] for n in (0, 8, 128)], [16, 116, 24])
    assert.eq(m.mem.view(m.reg.a1, i32[512]), m.mem.view(m.reg.a0, i32[512]))

    # From column-major memory they share the rows, and element (i, j) is 100j + i.
    m.run("TLOAD.DN2NZ <LB0:16, LB1:32, S32>, [a0], ->T<1KB>, U<1KB>")
    assert.eq([raw(i32, "U#1")[n] for n in (0, 1, 8, 128)], [16, 116, 17, 816])

def test_rows_may_go_down_in_memory_and_across_regions():
    low, high = m.mem.alloc(arange(3, u16), addr = 0x9000), m.mem.alloc(array([3, 4, 5, 6, 7], u16), addr = 0x9006)
    m.reg.a0, m.reg.a1 = 0x9008, -8
    m.run("TLOAD.ND2ZN <LB0:4, LB1:2, LB2:16, U16>, [a0, a1], ->T<512B>")
    assert.eq(m.tiles["T#1"].tolist(), [[4, 5, 6, 7], [0, 1, 2, 3]])
    m.reg.a0 = 0x9000
    m.run("TSTORE.ZN2ND <LB0:4, LB1:2, LB2:16, U16>, T#1, [a0]")
    assert.eq((low, high), ([4, 5, 6], [7, 0, 1, 2, 3]))

def test_overlapping_columns_are_stored_in_rising_rows():
    out = m.mem.alloc(i32[3])
    m.reg.a0, m.reg.a1, m.reg.a2 = numbered(2, 2, i32), out, 4
    m.run("TLOAD <LB0:2, LB1:2, S32>, [a0], ->T<256B>\nTSTORE.ND2DN <LB0:2, LB1:2, S32>, T#1, [a1, a2]")
    assert.eq(out, [0, 100, 101])

def test_unwritten_memory_is_not_loaded():
    buf = m.mem.alloc(i32[8], written = False)
    buf[0], buf[4] = 1, 2
    assert.eq(m.tload(buf, 2, 1, stride = 4), [1, 2])
    raises(lambda: m.tload(buf, 2, 2, stride = 4), "uninitialized-read", address = buf.addr + 4)
    m.tstore(array([7, 8], i32), buf, 2, 1, stride = 4, offset = 1)
    assert.eq(buf, [1, 7, None, None, 2, 8, None, None])

NZ = "TLOAD.ND2NZ <LB0:16, LB1:16, LB2:32, S16>, [a0], ->T<1KB>"
SHAPE = "<LB0:16, LB1:16, LB2:32, S16>"
WHOLE_LOAD = "BSTART.TMA TLOAD, S16\nC.B.DIMI 0, ->lb0\nC.B.DIMI 0, ->lb1\nB.IOR a0\nB.IOT last, ->T<1KB>"
WHOLE_MOVE = "BSTART.TMA TMOV,\nB.IOT [t#1], last ->t<%s>"

def run(*lines):
    m.reg.a0, m.reg.a1 = m.mem.alloc(arange(2048, i16)), m.mem.alloc(i16[2048])
    m.run("\n".join(lines))

def noted(case):
    run(*case[1:])
    assert.eq(m.tiles["T#1"].layout, case[0])

test_noted = cases(noted, case = {
    "a load of rows": ("ND", "TLOAD <LB0:4, LB1:2, S16>, [a0], ->T<256B>"),
    "a load of one row": (None, "TLOAD <LB0:4, S16>, [a0], ->T<256B>"),
    "a transposing load of one row": ("DN", "TLOAD.ND2DN <LB0:4, S16>, [a0], ->T<256B>"),
    "a whole load": ("ND", WHOLE_LOAD),
    "a NORM move": (None, NZ, "TMOV <LB0:16, S16>, T#1, ->T<1KB>"),
    "a NORM conversion": (None, NZ, "TCVT <LB0:16, S16, FP32>, T#1, ->T<1KB>"),
    "a whole move": ("NZ", NZ, WHOLE_MOVE % "1KB"),
    "a vector block": (None, NZ, "VPAR .k, T#1, ->T<1KB>", ".k: bstop"),
})

def misread(text):
    e = raises(lambda: run(NZ, text), "tile-layout")
    assert.true("NZ, 16 x 32 S16 in fractals of 16 x 16" in e.message, e.message)

test_misread = cases(misread, text = {
    "order": "TSTORE.ZN2ND %s, T#1, [a1]" % SHAPE,
    "no fractals": "TSTORE.ND2DN %s, T#1, [a1]" % SHAPE,
    "element size": "TSTORE.NZ2ND <LB0:8, LB1:8, LB2:32, S32>, T#1, [a1]",
    "Col": "TSTORE.NZ2ND <LB0:16, LB1:16, LB2:16, S16>, T#1, [a1]",
    "a move": "TMOV ZZ2ND, %s, T#1, ->T<1KB>" % SHAPE,
    "before tile-shape": "TMOV ZN2ND, <LB0:33, LB1:99, LB2:32, S16>, T#1, ->T<1KB>",
})

def trusted(lines):
    run(*lines)
    assert.eq(m.mem.view(m.reg.a1, i16[2]), [0, 1])

test_trusted = cases(trusted, lines = {
    "another type of the size": (NZ, "TSTORE.NZ2ND <LB0:2, LB1:1, LB2:32, BF16>, T#1, [a1]"),
    "a NORM store": (NZ, "TSTORE <LB0:256, S16>, T#1, [a1]"),
    "data packed beforehand": ("TLOAD <LB0:512, S16>, [a0], ->T<1KB>", "TSTORE.NZ2ND %s, T#1, [a1]" % SHAPE),
    "no fractals on either side": ("TLOAD <LB0:16, LB1:16, S16>, [a0], ->T<512B>", "TSTORE.DN2ND <LB0:1, LB1:2, S16>, T#1, [a1]"),
})

def test_a_wrong_layout_can_be_ignored():
    q = machine(ignore = ["tile-layout"])
    out = q.mem.alloc(i16[4])
    q.reg.a0, q.reg.a1 = q.mem.alloc(arange(256, i16)), out
    q.run("TLOAD.ND2NZ <LB0:16, LB1:16, S16>, [a0], ->T<512B>\nTSTORE.ZN2ND <LB0:2, LB1:2, LB2:16, S16>, T#1, [a1]")
    assert.eq(out, [0, 16, 1, 17])

def test_whole_tiles():
    run(WHOLE_LOAD, "BSTART.TMA TSTORE, S16\nC.B.DIMI 0, ->lb0\nC.B.DIMI 0, ->lb1\nB.IOR a1\nB.IOT T#1, last, ->U<1KB>")
    assert.eq(m.mem.view(m.reg.a1, i16[513]), list(range(512)) + [0])
    assert.eq(m.tiles["U"], [])

def test_a_whole_move_keeps_what_is_unwritten():
    run("TLOAD <LB0:3, U8>, [a0], ->T<256B>", WHOLE_MOVE % "256B")
    assert.eq(raw(u8), [0, 0, 1] + [None] * 253)

def conversion(case):
    types, source, want = case
    m.tiles.push("T", source)
    m.run("TCVT <LB0:%d, %s>, T#1, ->T<256B>" % (len(source), types))
    assert.eq(raw(want.dtype)[:len(want)], want)

HALVES = array([2.5, -2.5, 3.5, 300], f32)

test_conversion = cases(conversion, case = {
    "to nearest even, towards integers too": ("FP32, S8", HALVES, array([2, -2, 4, 127], i8)),
    "RNONE": ("FP32, S32, RNONE", HALVES, array([2, -2, 4, 300], i32)),
    "down": ("FP32, S16, rdn", HALVES, array([2, -3, 3, 300], i16)),
    "overflow": ("FP32, FP16", array([65520, 65519], f32), array([0x7C00, 0x7BFF], u16)),
    "sat": ("FP32, E4M3, sat", array([465, -1e9], f32), array([0x7E, 0xFE], u8)),
    "integers wrap": ("S32, S8", array([300], i32), array([0x2C], i8)),
    "integers clamp": ("S32, S8, sat", array([300], i32), array([127], i8)),
    "one rounding": ("U64, FP32", array([0x8000008000000001], u64), array([0x5F000001], u32)),
})

def test_a_conversion_pads_and_leaves_unwritten_elements_so():
    run("TLOAD <LB0:5, U8>, [a0], ->T<256B>", "TCVT <LB0:4, S16, FP32, Min>, T#1, ->T<256B>")
    assert.eq(raw(f32)[:5], [0, 1, None, None, float("-inf")])
    assert.eq(m.ssr["cstate"] >> 32 & 31, 0)

def split_conversion(opening):
    run("TLOAD <LB0:16, LB1:16, S16>, [a0], ->T<512B>", opening, "C.B.DIMI 16, ->lb0\nC.B.DIMI 16, ->lb1\nB.IOT T#1, last, ->T<1KB>")
    assert.eq([raw(f32)[n] for n in (7, 8, 128)], [7, 16, 8])

test_split_conversion = cases(split_conversion, opening = {
    "TEPL": "BSTART.TEPL TCVT, S16\nB.DATR ND2NZ, FP32",
    "163": "BSTART.VPAR 163, FP32\nB.ARG ND2NZ.normal, S16",
})

def indexed(dtype):
    table, out = m.mem.alloc(arange(64, i32)), m.mem.alloc(i32[4])
    m.reg.a0, m.reg.a1 = table, out
    m.tiles.push("U", array([252, 0, 8, 8] + [0] * 124, dtype))
    m.tiles.push("M", array([12, 4, 4, 0] + [0] * 124, dtype))
    m.run("MGATHER <LB0:2, LB1:2, S32>, U#1, [a0], ->T<512B>\nMSCATTER <LB0:3, LB1:1, S32>, T#1, M#1, [a1]")
    assert.eq(raw(i32)[:5], [63, 0, 2, 2, None])
    assert.eq(out, [0, 2, 0, 63])

test_indexed = cases(indexed, dtype = [u16, u32, u64])

def test_offsets_are_unsigned():
    m.reg.a0 = m.mem.alloc(arange(0x4000, u32))
    m.tiles.push("T", array([0xFFFC], u16))
    m.run("BSTART.TMA MGATHER, U32\nC.B.DIMI 1, ->lb0\nB.IOR a0\nB.IOT T#1, last, ->T<512B>")
    assert.eq(raw(u32)[0], 0x3FFF)

def breaks(row):
    rule, _, text = row.partition(" ")
    out = m.mem.alloc(i32[4])
    m.reg.a0, m.reg.a1, m.reg.a2 = m.mem.alloc(i32[1024]), out, m.mem.alloc(i32[64], readonly = True)
    m.tiles.push("U", array([0, 4, 16], u32))
    data = m.tiles.push("T", array([1, 2, 3, 4], i32))
    m.tiles.push("M", array([1], i32))
    if rule == "none":
        m.run(text.replace(" | ", "\n"))
        return
    raises(lambda: m.run(text.replace(" | ", "\n")), rule)
    assert.eq((data.name, data.released, out), ("T#1", False, [0] * 4))

test_breaks = cases(breaks, row = rows("""
    tile-shape          TLOAD.ND2NZ <LB0:8, LB1:16, S16>, [a0], ->T<512B>
    none                TLOAD.ND2NZ <LB0:8, LB1:16, S32>, [a0], ->T<512B>
    tile-shape          TLOAD.ND2ZN <LB0:16, LB1:8, S16>, [a0], ->T<256B>
    tile-shape          TLOAD.ND2NZ <LB0:16, LB1:1, S16>, [a0], ->T<1KB>, U<1KB>
    none                TLOAD.ND2ZZ <LB0:2, LB1:16, E8M0>, [a0], ->T<256B>
    tile-shape          TLOAD.ND2ZZ <LB0:2, LB1:16, U8>, [a0], ->T<256B>
    tile-shape          BSTART.TMA TMOV, | B.IOT [t#1], last ->t<512B>
    tile-shape          TCVT <LB0:64, S32, S64>, T#1, ->T<256B>
    none                TCVT <LB0:32, S32, S64>, T#1, ->T<256B>
    matrix-type         TCVT <LB0:4, S32, S4x2>, T#1, ->T<256B>
    matrix-type         TCVT <LB0:999, E2M1x2, FP32>, T#1, ->T<256B>
    tile-empty          TCVT <LB0:999, E2M1x2, FP32>, N#1, ->T<256B>
    tile-shape          MGATHER <LB0:2, S32>, U#1, [a0], ->T<1KB>
    tile-shape          MGATHER <LB0:2, U8>, U#1, [a0], ->T<256B>
    tile-shape          MGATHER <LB0:65, S32>, U#1, [a0], ->T<256B>
    none                MGATHER <LB0:3, S32>, U#1, [a0], ->T<256B>
    uninitialized-read  MGATHER <LB0:4, S32>, U#1, [a0], ->T<256B>
    unmapped-load       MGATHER <LB0:4, S32>, U#1, [a1], ->T<256B>
    unmapped-store      MSCATTER <LB0:3, S32>, T#1, U#1, [a1]
    readonly-store      MSCATTER <LB0:3, S32>, T#1, U#1, [a2]
    uninitialized-read  MSCATTER <LB0:2, S32>, M#1, U#1, [a1]
    uninitialized-read  MSCATTER <LB0:2, S32>, T#1, M#1, [a1]
    none                MSCATTER <LB0:0, S32>, M#1, M#1, [a3]
"""))

def refused(text):
    assert.fails(lambda: asm(text))

test_refused = cases(refused, text = rows("""
    TLOAD.NZ2ND <LB0:16, FP16>, [a0], ->T<512B>
    TSTORE.ND2NZ <LB0:16, FP16>, T#1, [a0]
    TMOV NZ2NZ, <LB0:16, FP16>, T#1, ->T<512B>
    MSCATTER <LB0:16, FP16>, T#1, [a0]
    BSTART.TEPL TADD, FP16
"""))
