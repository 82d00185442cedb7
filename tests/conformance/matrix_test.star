"""The multiplies, ACC and ACCCVT."""

load("helpers.star", "flags", "raises", "rows")

def load_tile(order, name, values, dtype, queue = "T"):
    """Loads a list of rows into a tile with room for 64 x 128 elements, and returns the tile."""
    height, width = len(values), len(values[0])
    m.reg.a0 = m.mem.alloc(array(values, dtype))
    m.run("TLOAD.ND2%s <LB0:%d, LB1:%d, LB2:128, %s>, [a0], ->%s<%dKB>" % (order, width, height, name, queue, 16 * dtype.size))

def column(values):
    return [[v] for v in values]

def product(a, b, start = 0):
    return [[start + sum([x * y for x, y in zip(row, col)]) for col in zip(*b)] for row in a]

def multiply(a, b, types = "FP32", a_type = f32, b_type = None):
    """Multiplies two lists of rows, whose elements are given as a_type and b_type, and returns ACC."""
    names = types.split(", ")
    load_tile("NZ", names[0], a, a_type)
    load_tile("ZN", names[-1], b, b_type or a_type)
    m.run("TMATMUL <LB0:%d, LB1:%d, LB2:%d, %s>, T#2, T#1, ->ACC<64KB>" % (len(a), len(b[0]), len(a[0]), types))
    return m.acc

def test_the_worked_example():
    m.reg.a0, m.reg.a1 = m.mem.alloc(array([1, 2, 3, 4, 5, 6], f16)), m.mem.alloc(array([1, -2, 0, 3, 2, 1], f16))
    m.reg.a2, m.reg.a3 = m.mem.alloc(array([10, 20], f32)), 0x3F000000
    m.run("""
        TLOAD.ND2NZ  <LB0:3, LB1:2, LB2:16, FP16>, [a0], ->T<512B>
        TLOAD.ND2ZN  <LB0:2, LB1:3, LB2:16, FP16>, [a1], ->T<512B>
        TLOAD        <LB0:2, FP32>, [a2], ->U<256B>
        TMATMUL.BIAS <LB0:2, LB1:2, LB2:3, FP16>, T#2, T#1, U#1, ->ACC<256B>
    """)
    assert.eq(m.acc.tolist(), [[17, 27], [26, 33]])
    assert.eq([t.released for t in m.tiles["T"]], [True, True])
    m.run("ACCCVT NZ2ND, <LB0:2, LB1:2, FP32, FP16>, ACC, [a3], ->T<256B>, U<256B>")
    assert.eq(m.tiles["T#1"].raw.view(u16)[:5], [0x4840, 0x4AC0, 0x4A80, 0x4C20, None])
    assert.eq(m.tiles["U#1"].raw.view(u16)[:3], [0x4AC0, 0x4C20, None])
    assert.eq(m.acc, None)

BIG, SMALL = 1 << 24, 1.0 / (1 << 12)

def arithmetic(case):
    row, col, want = case
    m.ssr["cstate"] = 3 << 37  # FRM says to round up, and is not read.
    assert.eq(hex(multiply([row], column(col)).view(u32)[0]), hex(want))
    assert.eq(flags(m), [])

test_arithmetic = cases(arithmetic, case = {
    "in rising k": ([BIG, 1, -BIG], [1, 1, 1], 0),
    "with the 1 last": ([BIG, -BIG, 1], [1, 1, 1], 0x3F800000),
    "fused": ([-1, 1 + SMALL], [1, 1 + SMALL], 0x3A000400),
    "from +0": ([-0.0], [1], 0),
    "subnormal": ([f32.from_bits(1)], [3], 3),
    "the default NaN": ([float("inf"), 1], [0, 1], 0x7FC00000),
})

# Each entry has the bits of three elements, and the values that they stand for.
FLOATS = {
    "FP64": (u64, [0x3FF0000010000001, 0xC000 << 48, 0], [f32.from_bits(0x3F800001), -2, 0]),
    "FP32": (u32, [0x3FC00000, 0xC0000000, 1], [1.5, -2, f32.from_bits(1)]),
    "TF32": (u32, [0x3F803FFF, 0xC0000000, 0], [f32.from_bits(0x3F802000), -2, 0]),
    "HF32": (u32, [0x3F801FFF, 0xC0000000, 0], [f32.from_bits(0x3F801000), -2, 0]),
    "FP16": (u16, [0x3E00, 0xC000, 1], [1.5, -2, 1.0 / BIG]),
    "BF16": (u16, [0x3FC0, 0xC000, 0], [1.5, -2, 0]),
    "HiF8": (u8, [0x08, 0x88, 0x6E], [1, -1, 32768]),
    "E4M3": (u8, [0x3C, 0xC0, 0x7E], [1.5, -2, 448]),
    "FP8": (u8, [0x3C, 0xC0, 0x7E], [1.5, -2, 448]),
    "E5M2": (u8, [0x3E, 0xC0, 0x7B], [1.5, -2, 57344]),
    "E3M2": (u8, [0x0E, 0x30, 0x1F], [1.5, -2, 28]),
    "E2M3": (u8, [0x0C, 0x30, 0x1F], [1.5, -2, 7.5]),
}
INTEGERS = {
    "S64": (u64, [(1 << 32) + 5, (1 << 64) - 2, 0], [5, -2, 0]),
    "S32": (u32, [5, 0xFFFFFFFE, 0], [5, -2, 0]),
    "S16": (u16, [5, 0xFFFE, 0], [5, -2, 0]),
    "S8": (u8, [5, 0xFE, 0x80], [5, -2, -128]),
    "U64": (u64, [(1 << 32) + 5, 7, 0], [5, 7, 0]),
    "U32": (u32, [5, 0x7FFFFFFE, 0], [5, 0x7FFFFFFE, 0]),
    "U16": (u16, [5, 0xFFFE, 0], [5, 0xFFFE, 0]),
    "U8": (u8, [5, 0xFE, 0], [5, 0xFE, 0]),
}

def widened(name):
    dtype, bits, want = (FLOATS | INTEGERS)[name]
    other, one = ("FP32", f32) if name in FLOATS else ("S32", i32)
    assert.eq(multiply(column(bits), [[1]], name + ", " + other, dtype, one), want)
    assert.eq(multiply([[1]], [bits], other + ", " + name, one, dtype), want)

test_widened = cases(widened, name = list(FLOATS | INTEGERS))

def test_integers_wrap_and_are_unsigned_only_if_both_are():
    assert.eq((multiply([[255]], [[255]], "U8", u8).dtype, m.acc), (u32, [65025]))
    assert.eq((multiply([[255]], [[255]], "U8, S8", u8).dtype, m.acc), (i32, [-255]))
    assert.eq(multiply([[1 << 30, 1]], column([6, 3]), "S32", i32), [3 - (1 << 31)])

# Each entry has two pairs, and their four values in the order of k.
PAIRS = {
    "E2M1x2": ([0x72, 0x1C], [1, 6, -2, 0.5]),
    "E1M2x2": ([0x74, 0x1C], [1, 1.75, -1, 0.25]),
    "HiF4x2": ([0x74, 0x1C], [1, 1.75, -1, 0.25]),
    "S4x2": ([0x72, 0x1C], [2, 7, -4, 1]),
    "U4x2": ([0x72, 0x1C], [2, 7, 12, 1]),
}
WEIGHTS = [1, 10, 100, 1000]

def packed(name):
    pairs, values = PAIRS[name]
    other, dtype = ("S32", i32) if name in ["S4x2", "U4x2"] else ("FP32", f32)
    swapped = values[2:] + values[:2]

    # With A packed, LB2 counts pairs.
    assert.eq(multiply([pairs, pairs[::-1]], column(WEIGHTS), name + ", " + other, u8, dtype).tolist(), product([values, swapped], column(WEIGHTS)))
    assert.eq(multiply([WEIGHTS], [pairs, pairs[::-1]], other + ", " + name, dtype, u8).tolist(), product([WEIGHTS], list(zip(values, swapped))))
    assert.eq(multiply([pairs], column(pairs), name, u8), [sum([v * v for v in values])])

test_packed = cases(packed, name = list(PAIRS))

def test_the_scaled_example():
    load_tile("NZ", "E4M3", [[1] * 64], e4m3)
    load_tile("ZZ", "E8M0", [[127, 128]], u8)
    load_tile("ZN", "E5M2", column([2] * 64), e5m2)
    load_tile("NN", "E8M0", column([126, 130]), u8)
    m.run("TMATMULMX <LB2:64, E4M3, E5M2>, T#4, T#3, T#2, T#1, ->ACC<256B>")
    assert.eq(m.acc, [1056])

def test_scales_count_values_and_255_is_nan():
    load_tile("NZ", "E2M1x2", [[0x22] * 32] * 2, u8)
    load_tile("ZZ", "E8M0", [[127, 129], [127, 255]], u8)
    load_tile("ZN", "BF16", column(range(64)), bf16)
    m.run("TMATMULMX <LB0:2, LB2:32, E2M1x2, BF16>, T#3.reuse, T#2.reuse, T#1.reuse, ->ACC<256B>")
    want = [f32.bits(sum(range(32)) + 4 * sum(range(32, 64))), 0x7FC00000]
    assert.eq(m.acc.view(u32), want)

    # A scale that is not needed may be listed, and is released but not read.
    spare = m.tiles.push("U", zeros(1, u8))
    m.run("TMATMULMX <LB0:2, LB2:32, E2M1x2, BF16>, T#3, T#2, T#1, U#1, ->ACC<256B>")
    assert.eq((m.acc.view(u32), spare.released), (want, True))

def pattern(height, width, seed, span, least):
    return [[(i * i * 3 + j * seed + i * j) % span + least for j in range(width)] for i in range(height)]

def forms(stem, scaled, start):
    """Runs each of the twelve multiplies on ragged matrices."""
    height, width, depth = 1 if stem == "TGEMV" else 17, 19, 64 if scaled else 21
    a, b = pattern(height, depth, 5, 7, -3), pattern(depth, width, 2, 5, -2)
    a_scales, b_scales = pattern(height, 2, 1, 3, 127), pattern(2, width, 1, 4, 127)
    multiply(column([1] * height), [list(range(width))])
    if stem == "TGEMV":
        m.tiles.push("T", array(a, e4m3))
        m.tiles.push("U", array(a_scales, u8))
    else:
        load_tile("NZ", "E4M3", a, e4m3)
        load_tile("ZZ", "E8M0", a_scales, u8, "U")
    load_tile("ZN", "E4M3", b, e4m3)
    load_tile("NN", "E8M0", b_scales, u8, "U")
    m.tiles.push("M", array([-j for j in range(width)], f32))
    inputs = ("T#2, U#2, T#1, U#1" if scaled else "T#2, T#1") + {"": "", ".BIAS": ", M#1", ".ACC": ", ACC"}[start]
    m.run("%s%s%s <LB0:%d, LB1:%d, LB2:%d, E4M3>, %s, ->ACC<2KB>" % (stem, scaled, start, height, width, depth, inputs))
    if scaled:
        a = [[a[i][k] << (a_scales[i][k // 32] - 127) for k in range(depth)] for i in range(height)]
        b = [[b[k][j] << (b_scales[k // 32][j] - 127) for j in range(width)] for k in range(depth)]
    sign = {"": 0, ".BIAS": -1, ".ACC": 1}[start]
    assert.eq(m.acc.tolist(), [[v + sign * j for j, v in enumerate(row)] for row in product(a, b)])

test_forms = cases(forms, stem = ["TMATMUL", "TGEMV"], scaled = {"plain": "", "MX": "MX"}, start = {"zero": "", "BIAS": ".BIAS", "ACC": ".ACC"})

def split(opening):
    multiply([[1]], [[5]])
    load_tile("NZ", "BF16", [[2, 3]], bf16)
    load_tile("ZN", "E4M3", column([4, 1]), e4m3, "U")
    m.reg.a4 = 2
    m.run(opening + "\nB.DATR E4M3\nB.IOT [t#1, u#1.reuse], last ->acc<2KB>\nB.DIM a4, 0, ->lb2")
    assert.eq((m.acc, m.tiles["U#1"].released), ([16], False))

test_split = cases(split, opening = ["BSTART.CUBE TMATMUL.ACC, BF16", "BSTART.TMATMUL.ACC BF16", "BSTART.CUBE MAMULB.ACC, BF16"])

def test_a_tile_without_a_note_has_a_power_of_two_for_its_columns():
    # Three fractals of columns are rounded up to four, so Row is 16 and not 21.
    m.tiles.push("T", arange(512, i32))
    load_tile("ZN", "S32", column([0] * 16 + [1]), i32)
    m.run("TMATMUL <LB0:2, LB2:17, S32>, T#2, T#1, ->ACC<256B>")
    assert.eq(m.acc, [256, 264])

def test_bounds_of_zero():
    load_tile("NZ", "FP32", [[1]], f32)
    load_tile("ZN", "FP32", [[1]], f32)
    m.tiles.push("U", array([7, 0xFFC00001], u32))
    m.run("TMATMUL.BIAS <LB0:2, LB1:2, LB2:0, FP32>, T#2.reuse, T#1.reuse, U#1, ->ACC<256B>")
    assert.eq(m.acc.view(u32), [7, 0x7FC00000] * 2)
    m.run("TMATMUL <LB0:0, LB1:1, FP32>, T#2, T#1, ->ACC<256B>")
    assert.eq(m.acc.shape, (0, 1))
    m.run("ACCCVT NZ2ND, <FP32>, ACC, ->T<256B>")
    assert.eq((m.acc, m.tiles["T#1"].raw[0]), (None, None))

def fill_acc(types = "FP32", dtype = f32):
    """Leaves a 3 x 20 matrix in ACC whose element (i, j) is 100i + j."""
    multiply([[100 * i, 1] for i in range(3)], [[1] * 20, list(range(20))], types, dtype)

def placed(row):
    layout, name, order, at = row.split()
    fill_acc()
    m.run("ACCCVT %s, <FP32, %s>, ACC, ->T<4KB>" % (layout, name))
    tile = m.tiles["T#1"]
    stored = tile.raw.view({"FP32": f32, "S16": i16}[name])
    assert.eq((stored[int(at)], tile.layout), (217, order))
    assert.eq(len([v for v in stored if v != None]), 60)

# The last number is the index of element (2, 17). With fractals, Col is 32.
test_placed = cases(placed, row = rows("""
    NZ2ND        FP32  ND  57
    NZ2ND.canon  FP32  ND  57
    NZ2DN        FP32  DN  869
    NZ2ZN        FP32  ZN  138
    NZ2ZZ        FP32  ZZ  273
    NZ2NN        FP32  NN  522
    NORM         FP32  NZ  545
    NORM.canon   FP32  NZ  529
    NORM         S16   NZ  1057
"""))

def test_a_result_can_be_the_next_a():
    fill_acc()
    load_tile("ZN", "FP32", column([1] * 20), f32, "U")
    again = "TMATMUL <LB0:3, LB2:20, FP32>, T#1, U#1, ->ACC<256B>"
    e = raises(lambda: m.run("ACCCVT <FP32>, ACC, ->T<2KB>\n" + again), "tile-layout")
    assert.true("NORM.canon" in e.hint)
    fill_acc()
    m.run("ACCCVT NORM.canon, <FP32>, ACC, ->T<2KB>\n" + again)
    assert.eq(m.acc, [190, 2190, 4190])

def converted(case):
    values, factor, types, want, greatest = case
    multiply([[1]], [list(values)], {f32: "FP32", i32: "S32"}[values.dtype], values.dtype)
    m.reg.a1 = factor
    m.run("ACCCVT NZ2ND, <%s>, ACC, [a1], ->T<256B>, U<256B>" % types)
    assert.eq(m.tiles["T#1"].raw.view(want.dtype)[:len(want)], want)
    assert.eq(m.tiles["U#1"].raw.view(want.dtype)[:2], [greatest, None])
    assert.eq(flags(m), [])

ONE = f32.bits(1)

test_converted = cases(converted, case = {
    "to nearest even": (array([2.5, 3.5, -2.5], f32), ONE, "FP32, S32", array([2, 4, -2], i32), 4),
    "toward zero": (array([2.5, 3.5, -2.5], f32), ONE, "FP32, S32, rtz", array([2, 3, -2], i32), 3),
    "the maximum follows the scale": (array([1, 2], f32), 7 << 32 | f32.bits(-2), "FP32", array([-2, -4], f32), -2),
    "a NaN is no maximum": (array([float("inf"), 1], f32), 0, "FP32", array([0x7FC00000, 0], u32), 0),
    "sat": (array([float("inf"), 1], f32), ONE, "FP32, FP32, sat", array([0x7F7FFFFF, ONE], u32), 0x7F7FFFFF),
    "the scale wraps": (array([1 << 30, 1], i32), 3, "S32", array([-(1 << 30), 3], i32), 3),
    "read as unsigned": (array([-1, 1], i32), 1, "U32, FP32", array([1 << 32, 1], f32), 1 << 32),
    "the maximum is taken before the conversion": (array([256, 1], i32), 1, "S32, S8", array([0, 1], i8), 0),
})

def test_smaller_bounds_a_pad_and_no_maxima_with_fractals():
    fill_acc()
    m.run("BSTART.CUBE ACCCVT, FP32\nB.DATR NZ2ND, S16, Max\nC.B.DIMI 2, ->lb0\nC.B.DIMI 3, ->lb1\nB.IOT last, ->T<256B>")
    assert.eq(m.tiles["T#1"].raw.view(i16), [0, 1, 2, 100, 101, 102] + [32767] * 122)
    fill_acc()
    m.run("ACCCVT NZ2ZN, <FP32>, ACC, ->T<4KB>, U<256B>")
    assert.eq(m.tiles["U#1"].raw, [None] * 256)

def test_an_empty_acc_names_what_emptied_it():
    raises(lambda: m.run("ACCCVT <FP32>, ACC, ->T<2KB>"), "acc-empty")
    fill_acc()
    e = raises(lambda: m.run("ACCCVT <FP32>, ACC, ->T<2KB>\nACCCVT <FP32>, ACC, ->T<2KB>"), "acc-empty")
    assert.true("emptied by the ACCCVT on" in e.message, e.message)

def breaks(row):
    """Runs a block while ACC holds 3 x 20 S32. T#2 is 3 x 2 of S32 in NZ, T#1 is 2 x 20 in ZN, and U#1 has no note."""
    rule, _, text = row.partition(" ")
    fill_acc("S32", i32)
    before = m.acc
    load_tile("NZ", "S32", [[1, 1]] * 3, i32)
    load_tile("ZN", "S32", [[1] * 20] * 2, i32)
    m.tiles.push("U", zeros(2048, u8))
    m.tiles.push("M", zeros(19, i32))
    if rule == "none":
        m.run(text)
        return
    raises(lambda: m.run(text), rule)
    assert.eq((m.acc, m.tiles["T#1"].released), (before, False))

test_breaks = cases(breaks, row = rows("""
    tile-empty          TMATMUL <FP16, S8>, N#1, U#1, ->ACC<256B>
    tile-size           TMATMUL <FP16, S8>, U#1, U#1, ->ACC<300B>
    matrix-type         TMATMUL <LB0:99, FP16, S8>, T#1, T#2, ->ACC<256B>
    matrix-type         TMATMUL <E8M0>, U#1, U#1, ->ACC<256B>
    matrix-type         TMATMULMX <LB2:32, HiF4x2>, U#1, U#1, U#1, U#1, ->ACC<256B>
    matrix-type         TMATMULMX <LB2:64, FP32>, U#1, U#1, U#1, U#1, ->ACC<256B>
    matrix-type         TMATMULMX <LB2:32, S4x2>, U#1, U#1, U#1, U#1, ->ACC<256B>
    none                TMATMULMX <LB2:32, E1M2x2>, U#1, U#1, U#1, U#1, ->ACC<256B>
    matrix-type         ACCCVT <FP16>, ACC, ->T<2KB>
    matrix-type         ACCCVT <S32, S4x2>, ACC, ->T<2KB>
    acc-mismatch        TMATMUL.ACC <LB0:2, LB1:20, S32>, T#2, T#1, ->ACC<256B>
    acc-mismatch        TMATMUL.ACC <LB0:3, LB1:99, S32>, T#2, T#1, ->ACC<256B>
    acc-mismatch        TMATMUL.ACC <LB0:3, LB1:20, FP32>, T#2, T#1, ->ACC<256B>
    none                TMATMUL.ACC <LB0:3, LB1:20, U32>, T#2, T#1, ->ACC<256B>
    acc-mismatch        ACCCVT NZ2ND, <LB0:4, LB1:20, S32>, ACC, ->T<2KB>
    acc-mismatch        ACCCVT NZ2ND, <FP32>, ACC, ->T<2KB>
    none                ACCCVT NZ2ND, <LB0:3, LB1:20, U32>, ACC, ->T<256B>
    acc-size            TMATMUL <LB0:13, LB1:5, S32>, T#1, T#2, ->ACC<256B>
    none                TMATMUL <LB0:8, LB1:8, S32>, U#1, U#1, ->ACC<256B>
    tile-layout         TMATMUL <S32>, T#1, T#1, ->ACC<256B>
    tile-layout         TMATMUL <S32, S16>, T#2, T#1, ->ACC<256B>
    tile-layout         TGEMV <LB0:2, S32>, T#2, T#1, ->ACC<256B>
    tile-layout         TMATMUL.BIAS <S32>, T#2, T#1, T#2, ->ACC<256B>
    tile-layout         TMATMUL <LB0:65, S32>, U#1, T#2, ->ACC<512B>
    tile-shape          TMATMUL <LB0:65, S32>, U#1, U#1, ->ACC<512B>
    none                TMATMUL <LB0:64, S32>, U#1, U#1, ->ACC<512B>
    tile-shape          TMATMUL <LB2:129, S32>, T#2, T#1, ->ACC<256B>
    tile-shape          TMATMUL <S32>, M#1, T#1, ->ACC<256B>
    tile-shape          TGEMV <LB0:2, S32>, U#1, T#1, ->ACC<256B>
    tile-shape          TMATMULMX <LB2:32, FP16>, U#1, U#1, ->ACC<256B>
    none                TMATMULMX <LB2:64, FP16>, U#1, U#1, ->ACC<256B>
    tile-shape          TMATMUL <LB2:3, FP16, E2M1x2>, U#1, U#1, ->ACC<256B>
    none                TMATMUL <LB2:3, E2M1x2, FP16>, U#1, U#1, ->ACC<256B>
    tile-shape          TMATMUL.BIAS <LB1:65, S32>, T#2, T#1, M#1, ->ACC<512B>
    tile-shape          ACCCVT NZ2ND, <S32, S64>, ACC, ->T<256B>
    tile-shape          ACCCVT <S32>, ACC, ->T<1KB>
    uninitialized-read  TMATMUL <LB0:3, LB1:20, LB2:3, S32>, T#2, T#1, ->ACC<256B>
    uninitialized-read  TMATMUL.BIAS <LB0:3, LB1:20, LB2:2, S32>, T#2, T#1, M#1, ->ACC<256B>
    none                TMATMUL.BIAS <LB0:3, LB1:19, LB2:2, S32>, T#2, T#1, M#1, ->ACC<256B>
"""))

def refused(text):
    assert.fails(lambda: asm(text))

test_refused = cases(refused, text = rows("""
    TMATMUL <FP16>, T#1, ->ACC<256B>
    TMATMUL <FP16>, T#2, T#1, ACC, ->ACC<256B>
    TMATMUL.BIAS <FP16>, T#2, T#1, ->ACC<256B>
    TMATMULMX <LB2:64, E4M3>, T#3, T#2, T#1, ->ACC<256B>
    TMATMULMX <LB2:64, FP16>, T#3, T#2, T#1, ->ACC<256B>
    ACCCVT ND2NZ, <FP32>, ACC, ->T<1KB>
"""))
