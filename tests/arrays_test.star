# Element types and arrays.

INF, NAN = float("inf"), float("nan")
INTS = [u8, u16, u32, u64, i8, i16, i32, i64]
FLOATS = [f16, bf16, f32, f64, e4m3, e5m2]

def test_sizes_and_bits():
    assert.eq([t.size for t in INTS + FLOATS], [1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 1, 1])
    assert.eq([t.bits(1) for t in FLOATS], [0x3c00, 0x3f80, 0x3f800000, 0x3ff << 52, 0x38, 0x3c])
    assert.eq([t.bits(NAN) for t in FLOATS], [0x7e00, 0x7fc0, 0x7fc00000, 0x7ff8 << 48, 0x7f, 0x7e])
    assert.eq((i32.bits(-1), i8.from_bits(0x1ff), u16.from_bits(-1)), (0xffffffff, -1, 0xffff))
    assert.eq(f32.from_bits((1 << 100) + 0x3f800000), 1.0)

def test_specs():
    assert.eq((str(f32[256]), f32[256].dtype, f32[256].length, f32[256].size), ("f32[256]", f32, 256, 1024))
    assert.true(u8[2] == u8[2] and u8[2] != i8[2])
    assert.fails(lambda: f32[-1], "-1 elements")
    assert.fails(lambda: f32[2.0], "got float")

def integer_range(t):
    bits = 8 * t.size
    least = -(1 << (bits - 1)) if t.name[0] == "i" else 0
    greatest = least + (1 << bits) - 1
    assert.eq(list(array([least, greatest, 3.0, True], t)), [least, greatest, 3, 1])
    for bad in [least - 1, greatest + 1, 0.5, INF, NAN, 1e30]:
        assert.fails(lambda: array([0, bad], t), "element 1: %s does not fit %s" % (bad, t))

test_integer_range = cases(integer_range, t = {t.name: t for t in INTS})

def test_floats_round_once_to_nearest_even():
    assert.eq(list(array([2049, 2051, 65519.0, 1e-9], f16)), [2048.0, 2052.0, 65504.0, 0.0])
    assert.eq(f32.bits(0x8000008000000001), 0x5f000001)
    assert.eq(f32.bits((0x1000001 << 76) + 1), 0x71800001)
    assert.eq(array([0x8000008000000001], u64).to(f32).view(u32), [0x5f000001])
    assert.eq(array([0x3ff0020000400000], u64).view(f64).to(f16).view(u16), [0x3c01])

def test_float_overflow_is_an_error():
    for value, t in [(65520, f16), (1e39, f32), (int("1" + "0" * 309), f64), (465, e4m3), (INF, e4m3)]:
        assert.fails(lambda: array([value], t), "does not fit " + t.name)
    assert.eq(list(array([-INF], e5m2)), [-INF])
    assert.fails(lambda: array([1e6], f32).to(f16), "65504")

def test_constructors():
    assert.eq(list(zeros(2, f32)) + list(full(2, -7, i16)) + list(arange(2, bf16)), [0.0, 0.0, -7, -7, 0.0, 1.0])
    assert.eq(list(array(range(9, 0, -4), u8)), [9, 5, 1])
    assert.eq((arange(256, u8)[-1], len(arange(0, u8))), (255, 0))
    assert.fails(lambda: arange(257, u8), "256 does not fit")
    assert.fails(lambda: zeros(-1, u8), "negative")
    assert.fails(lambda: zeros(1, "f32"), "element type")
    assert.fails(lambda: array("12", u8), "got string")
    assert.fails(lambda: array([None], u8), "None")

def test_the_size_limit():
    for make in [zeros, arange, random, lambda n, t: full(n, 1, t), lambda n, t: t[n]]:
        for n in [(1 << 27) + 1, 1 << 62, 1 << 70]:
            assert.fails(lambda: make(n, u32), "512 MiB")
    assert.fails(lambda: array(range(1 << 30), u32), "512 MiB")
    assert.fails(lambda: array([range(1 << 15)] * (1 << 15), u32), "512 MiB")

def test_random_is_splitmix64():
    # The generator's published first outputs for seed 0.
    assert.eq(random(3, u64), [0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f])
    assert.eq(random(3, i8), [0xe2 - 256, 0x6e, 0x06])
    assert.eq(random(2, bf16), [(0x1c4 - 512) / 256, 0xdc / 256])
    assert.ne(random(4, u32, seed = 1), random(4, u32, seed = 2))

def test_random_floats_fill_their_range():
    for t in FLOATS:
        a = random(2000, t, seed = 5)
        assert.true(-1 <= min(a) and min(a) < -0.8 and 0.8 < max(a) and max(a) < 1, t)

def test_slices_match_those_of_lists():
    a, model = arange(7, i16), list(range(7))
    ends = [None, -9, -3, 0, 2, 6, 7, 9]
    for start in ends:
        for end in ends:
            for step in [1, 2, 5, -1, -3]:
                got, want = a[start:end:step], model[start:end:step]
                assert.eq((list(got), list(got.copy()), list(got[::-2])), (want, want, want[::-2]))

def test_indexing():
    a = arange(4, u8)
    a[-1] = 9
    assert.eq((a[3], a[-4], 9 in a, 3 in a, "x" in a, bool(a[:0])), (9, 0, True, False, False, False))
    assert.true(0.5 in array([0.5], f16))
    assert.fails(lambda: a[4], "index 4 out of range")
    assert.fails(lambda: a[0, 1], "reshape")

def test_slices_and_views_share_bytes():
    a = zeros(4, u16)
    a[::-2][0] = 0x0102
    a.view(u8)[1] = 3
    a.reshape(2, 2)[1] = 4
    a[::2].view(i16)[1] = -1
    a.copy()[0] = 5
    a.to(u16)[0] = 5
    assert.eq(a, [0x300, 4, 0xffff, 0x102])
    assert.fails(lambda: a[:3].view(u32), "6 bytes")
    assert.fails(lambda: a[::2].view(u8), "step")

def test_set():
    a = arange(4, u8)
    a.set(a[::-1])
    a[1:].set(a[:3])
    assert.eq(a, [3, 3, 2, 1])
    assert.fails(lambda: a.set([0, 0, 0, 256]), "256")
    assert.fails(lambda: a.set(full(4, 0.5, f32)), "0.5")
    assert.fails(lambda: a.set([0]), "1 values for 4 elements")
    assert.eq(a, [3, 3, 2, 1])

def test_equality():
    a = arange(3, u8)
    assert.eq((a == arange(3, f32), a != a[:2], a == [0, 1, 2]), (True, True, True))
    assert.eq((a.equals([0, 1, 2]), a.equals([0, 1]), a.equals([0, 1, 258])), (True, False, False))

def test_shapes():
    a = array([[1, 2, 3], [4, 5, 6]], i32)
    assert.eq((a.shape, a.to(f32).shape, a[1:].shape, a.view(u8).shape), ((2, 3), (2, 3), (5,), (24,)))
    assert.eq(a.reshape(-1, 2).tolist(), [[1, 2], [3, 4], [5, 6]])
    assert.eq((a.reshape((1, 6)).shape, a.reshape(6).shape, zeros((2, 0), u8).tolist()), ((1, 6), (6,), [[], []]))
    for dims in [(4, 2), (4, -1), (0, -1)]:
        assert.fails(lambda: a.reshape(dims), "6 elements do not make")
    assert.fails(lambda: array([[1, 2], [3]], u8), "row 1")
    cycle = []
    cycle.append(cycle)
    assert.fails(lambda: array(cycle, u8), "nest")

def test_printing():
    assert.eq(str(array([0.1, -0.0, 1e20, NAN], f32)), "array([0.1, -0.0, 1e+20, nan], f32)")
    assert.eq(str(arange((2, 2), u8)), "array([0, 1, 2, 3], u8).reshape(2, 2)")
    assert.eq(str(arange(100, u8)), "array([0, 1, 2, 3, 4, 5, 6, 7, ..., 92, 93, 94, 95, 96, 97, 98, 99], u8[100])")

def test_hexdump():
    assert.eq(full(17, 0x0102, u32).hexdump().split("\n"), [
        "00000000  02 01 00 00 02 01 00 00  02 01 00 00 02 01 00 00",
        "*",
        "00000040  02 01 00 00",
    ])
    assert.eq(arange(64, u8).hexdump(lines = 1).split("\n")[1], "... 48 more bytes")
