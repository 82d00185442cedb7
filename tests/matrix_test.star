"""Layouts and the matrix unit from a script, and gemm."""

load("@lxsh//linalg.star", "transpose")
load("@lxsh//matrix.star", "gemm")

def numbers(height, width, dtype, seed = 1):
    return array([[(i * i + j * seed + i * j) % 7 for j in range(width)] for i in range(height)], dtype)

def product(a, b):
    columns = list(zip(*b.tolist()))
    return [[sum([x * y for x, y in zip(row, column)]) for column in columns] for row in a.tolist()]

def a_tile_is_its_matrix(layout):
    a = numbers(5, 19, i16)
    t = m.tload(m.mem.alloc(a), 5, 19, layout = layout)
    assert.eq((t.layout, t.shape, t.dtype, t[4, 18]), (layout, (5, 19), i16, a[4, 18]))
    assert.eq(t, a)
    assert.eq(t.view(u8)[:190].tolist(), t.raw[:190].tolist())
    out = m.mem.alloc(i16[5 * 19])
    m.tstore(t, out, 5, 19)
    assert.eq(out, a)

test_a_tile_is_its_matrix = cases(a_tile_is_its_matrix, layout = ["ND", "DN", "NZ", "ZN", "ZZ", "NN"])

def a_smaller_store_takes_the_corner(layout):
    out = m.mem.alloc(i32[4])
    m.tstore(m.tload(m.mem.alloc(arange(9, i32)), 3, 3, layout = layout), out, 2, 2)
    assert.eq(out, [0, 1, 3, 4])

test_a_smaller_store_takes_the_corner = cases(a_smaller_store_takes_the_corner, layout = ["ND", "DN", "NZ"])

def test_a_row_major_tile_can_be_stored_in_another_shape():
    out = m.mem.alloc(i32[9])
    m.tstore(m.tload(m.mem.alloc(arange(6, i32)), 2, 3), out, 3, 2, stride = 3)
    assert.eq(out, [0, 1, 0, 2, 3, 0, 4, 5, 0])

def test_memory_may_be_column_major():
    buf, out = m.mem.alloc(arange(8, f32)), m.mem.alloc(f32[6])
    t = m.tload(buf, 3, 2, stride = 4, layout = "DN2ZN")
    assert.eq(t.tolist(), [[0, 4], [1, 5], [2, 6]])
    m.tstore("T#1", out, 3, 2, layout = "ZN2DN")
    assert.eq(out, [0, 1, 2, 4, 5, 6])

def test_a_tile_prints_as_its_matrix():
    m.reg.a0 = m.mem.alloc(array([1, -20, 3, 400], i16))
    m.run("TLOAD.ND2ZN <LB0:2, LB1:2, LB2:16, S16>, [a0], ->T<512B>\nTMOV ZN2NZ, <LB0:3, LB1:2, LB2:16, S16>, T#1, ->T<512B>")
    assert.eq(str(m.tiles["T#1"]), "<tile T#1, NZ, 2 x 3 i16:\n  1  -20  None\n  3  400  None>")
    lines = str(m.tload(m.mem.alloc(arange(100, u8)), 10, 10)).splitlines()
    assert.eq((len(lines), lines[-1]), (10, "   90   91   92   93  ...   96   97   98   99>"))

def test_a_store_keeps_to_the_type_and_the_layout():
    out = m.mem.alloc(f32[4])
    assert.fails(lambda: m.tstore(arange(4, i32), out, 1, 4), "the tile holds i32 and the region f32")
    m.reg.a0 = m.mem.alloc(arange(4, i32))
    m.run("TLOAD <LB0:2, LB1:2, S32>, [a0], ->T<256B>")
    assert.fails(lambda: m.tstore("T#1", out, 2, 2), "the tile holds i32")
    m.tstore(m.tiles["T#1"].raw, out, 1, 4)
    assert.eq(out.view(i32), [0, 1, 2, 3])
    t = m.tload(out, 2, 2, layout = "NZ")
    assert.fails(lambda: m.tstore(t, out, 2, 2, layout = "ND"), "layout is NZ, not ND")
    assert.raises(lambda: m.tstore(t, out, 2, 2, layout = "ZN"), rule = "tile-layout")

def test_arrays_and_tiles_multiply_alike():
    a, b = numbers(17, 33, f16), numbers(33, 5, e4m3, 3)
    m.matmul(a, b, bias = arange(5, f32))
    m.matmul(m.tload(m.mem.alloc(a), 17, 33, layout = "NZ"), m.tload(m.mem.alloc(b), 33, 5, layout = "ZN"), accumulate = True)
    want = [[2 * v + j for j, v in enumerate(row)] for row in product(a, b)]
    assert.eq((m.acc.dtype, m.acc.tolist()), (f32, want))
    assert.fails(lambda: m.acc.set([0] * 85), "read-only")
    halves, greatest = m.acccvt(scale = 0.5, layout = "DN", maxima = True)
    assert.eq(halves.tolist(), [[v / 2 for v in row] for row in want])
    assert.eq((greatest, greatest.name), ([max(row) / 2 for row in want], "U#1"))

def test_a_product_feeds_the_next():
    a, b, c = numbers(3, 4, i8), numbers(4, 9, i8, 2), numbers(9, 2, i8, 3)
    m.matmul(a, b)
    m.matmul(m.acccvt(layout = "NZ"), c)
    assert.eq(m.acccvt(i64).tolist(), product(array(product(a, b), i32), c))

def test_acc_is_a_copy_and_a_copied_machine_has_its_own():
    m.matmul(array([[2]], f32), array([[3]], f32))
    before, other = m.acc, m.copy()
    m.matmul(array([[1]], f32), array([[1]], f32), accumulate = True)
    assert.eq((before, other.acc, m.acc), ([6], [6], [7]))

SQUARE = numbers(2, 2, f32)

def refused(case):
    assert.fails(*case)

test_refused = cases(refused, case = {
    "a list": (lambda: m.matmul([[1]], SQUARE), "a: got list"),
    "one dimension": (lambda: m.matmul(SQUARE, arange(4, f32)), "b: got the shape"),
    "shapes": (lambda: m.matmul(SQUARE, numbers(3, 2, f32)), "a row for each column"),
    "too large": (lambda: m.matmul(zeros(300 * 300, f32).reshape(300, 300), SQUARE), "gemm"),
    "a row-major tile": (lambda: m.matmul(m.tload(m.mem.alloc(SQUARE), 2, 2), SQUARE), "tile-layout"),
    "a float by an integer": (lambda: m.matmul(SQUARE, numbers(2, 2, i8)), "matrix-type"),
    "the bias's type": (lambda: m.matmul(SQUARE, SQUARE, bias = zeros(2, f16)), "bias: got f16"),
    "two starts": (lambda: m.matmul(SQUARE, SQUARE, accumulate = True, bias = zeros(2, f32)), "not both"),
    "nothing to add to": (lambda: m.matmul(SQUARE, SQUARE, accumulate = True), "acc-empty"),
    "nothing to convert": (lambda: m.acccvt(f32), "acc-empty"),
    "maxima with fractals": (lambda: m.acccvt(layout = "NZ", maxima = True), "only with the layouts"),
    "a layout": (lambda: m.tload(m.mem.alloc(4), 1, 1, layout = "NX"), "unknown layout"),
    "fractals in memory": (lambda: m.tload(m.mem.alloc(4), 1, 1, layout = "NZ2ND"), "memory is ND"),
    "fractals for a vector kernel": (lambda: transpose(m, m.tload(m.mem.alloc(SQUARE), 2, 2, layout = "NZ"), 2, 2), "has the layout NZ"),
    "gemm's shapes": (lambda: gemm(m, SQUARE, numbers(3, 2, f32)), "a row for each column"),
    "gemm's types": (lambda: gemm(m, SQUARE, numbers(2, 2, i8)), "both must be floats"),
    "gemm's bias": (lambda: gemm(m, SQUARE, SQUARE, bias = zeros(3, f32)), "bias has 3 elements"),
})

def gemm_with_ragged_edges(shape):
    height, depth, width = shape
    a, b = numbers(height, depth, bf16), numbers(depth, width, f32, 3)
    got = gemm(m, a, b, bias = arange(width, f32))
    assert.eq(got.tolist(), [[v + j for j, v in enumerate(row)] for row in product(a, b)])

test_gemm_with_ragged_edges = cases(gemm_with_ragged_edges, shape = [(1, 1, 1), (130, 3, 129), (3, 257, 131), (129, 128, 2)])

def test_gemm_has_the_bits_of_a_fused_loop_beyond_a_tile():
    height, depth, width = 270, 300, 140
    a = m.mem.alloc(random(height * depth, f32, seed = 1)).reshape(height, depth)
    b = m.mem.alloc(random(depth * width, f32, seed = 2)).reshape(depth, width)
    k = kernel()
    x, y, out = k.pointer(f32), k.pointer(f32), k.output(f32)
    step = lambda n, so_far: k.fma(x[k.lc1 * depth + n], y[n * width + k.lc0], so_far)
    out[k.lc1 * width + k.lc0] = k.loop(depth, step, k.const(0, f32))
    want = m.mpar(k, lb = (width, height), args = [a, b], outputs = [f32[height * width]]).out
    assert.eq(gemm(m, a, b).view(u32), want.view(u32))
    assert.eq((a.freed, m.acc), (False, None))

def test_gemm_takes_a_tile_of_any_layout():
    a = numbers(3, 20, f32)
    assert.eq(gemm(m, m.tload(m.mem.alloc(a), 3, 20, layout = "ZN"), a.transpose()).tolist(), product(a, a.transpose()))

def test_gemm_of_integers_and_of_nothing():
    assert.eq(gemm(m, array([[100, 100]], i8), array([[2, -2], [1, 0]], i8), dtype = i8), [127, -128])
    assert.eq(gemm(m, array([[255]], u8), array([[255]], u16)).dtype, u32)
    empty = zeros(0, f32)
    assert.eq(gemm(m, empty.reshape(2, 0), empty.reshape(0, 2), bias = array([1, 2], f32)), [1, 2, 1, 2])
    assert.eq(gemm(m, empty.reshape(0, 2), SQUARE).shape, (0, 2))
