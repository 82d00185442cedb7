"""Linear algebra on tiles.

Matrices are row-major arrays or tiles of `i32` or `f32`, and a result is a new
tile on `T`. A length or a two-dimensional shape that contradicts the dimensions
is an error. `i32` elements of a result wrap at 32 bits.
"""

load("common.star", "accumulate", "check_counts", "check_fits", "check_lined_up", "check_matrix", "check_same_type", "check_tile", "each", "grid")

def dot(m, a, b):
    """Returns the sum of `a[i] * b[i]` as a plain number, which for `i32` is exact."""
    check_tile("a", a)
    check_tile("b", b)
    check_same_type("a and b", a, b)
    check_lined_up("a and b", a, b)
    k = kernel()
    x, y, low = k.input(a.dtype), k.input(a.dtype), k.result(f32 if a.dtype == f32 else i64)
    if a.dtype == f32:
        lb = each(k, len(a), lambda i: k.reduce("add", x[i] * y[i], into = low))
        return accumulate(m, k, lb, [a, b], [0])[0]

    # A sum of 64-bit products outgrows a register, so their halves are summed apart.
    high = k.result(i64)

    def add_product(i):
        product = x[i].to(i64) * y[i].to(i64)
        k.reduce("add", product & 0xffffffff, into = low)
        k.reduce("add", product >> 32, into = high)

    halves = accumulate(m, k, each(k, len(a), add_product), [a, b], [0, 0])
    return halves[0] + (halves[1] << 32)

def matmul(m, a, b, rows, inner, cols):
    """Multiplies `a` (`rows` by `inner`) by `b` (`inner` by `cols`).

    Also takes `f16` and `bf16`, which it sums and returns as `f32`. It runs on the
    vector lanes, and each matrix must fit a tile. For larger ones, `gemm` of
    `@lxsh//matrix.star` uses the matrix unit.
    """
    check_counts(rows = rows, inner = inner, cols = cols)
    check_matrix("a", a, rows, inner, [i32, f32, f16, bf16])
    check_matrix("b", b, inner, cols, [i32, f32, f16, bf16])
    check_same_type("a and b", a, b)
    dtype = f32 if a.dtype.is_float else i32
    check_fits("the product", rows * cols, dtype)

    # The lanes of a group share a row of a, and read neighbouring columns of b.
    k = kernel()
    x, y, out = k.input(a.dtype), k.input(a.dtype), k.output(dtype)
    lb, row, col = grid(k, rows, cols)

    def step(j, so_far):
        return k.fma(x[row * inner + j].to(dtype), y[j * cols + col].to(dtype), so_far)

    out[row * cols + col] = k.loop(inner, step, k.const(0, dtype))
    return m.vpar(k, lb = lb, inputs = [a, b], outputs = [dtype[rows * cols]]).out

def transpose(m, a, rows, cols):
    """Turns `a` (`rows` by `cols`) into a matrix of `cols` by `rows`."""
    check_counts(rows = rows, cols = cols)
    check_matrix("a", a, rows, cols)
    k = kernel()
    x, out = k.input(a.dtype), k.output(a.dtype)
    lb, row, col = grid(k, rows, cols)
    out[col * rows + row] = x[row * cols + col]
    return m.vpar(k, lb = lb, inputs = [a], outputs = [a.dtype[len(a)]]).out

def conv2d(m, image, rows, cols, weights, wrows, wcols):
    """Slides `weights` (`wrows` by `wcols`) over `image` (`rows` by `cols`).

    There is no padding, and the weights are not flipped. The result has
    `rows - wrows + 1` rows of `cols - wcols + 1`.
    """
    check_counts(rows = rows, cols = cols, wrows = wrows, wcols = wcols)
    check_matrix("image", image, rows, cols)
    check_matrix("weights", weights, wrows, wcols)
    check_same_type("image and weights", image, weights)
    if len(weights) == 0 or wrows > rows or wcols > cols:
        fail("weights of %d by %d must fit the image of %d by %d, and not be empty" % (wrows, wcols, rows, cols))
    dtype, out_rows, out_cols = image.dtype, rows - wrows + 1, cols - wcols + 1

    k = kernel()
    x, w, out = k.input(dtype), k.input(dtype), k.output(dtype)
    lb, row, col = grid(k, out_rows, out_cols)

    def weigh_row(i, so_far):
        weigh = lambda j, so_far: k.fma(x[(row + i) * cols + j + col], w[i * wcols + j], so_far)
        return k.loop(wcols, weigh, so_far)

    out[row * out_cols + col] = k.loop(wrows, weigh_row, k.const(0, dtype))
    return m.vpar(k, lb = lb, inputs = [image, weights], outputs = [dtype[out_rows * out_cols]]).out

def softmax(m, a, rows, cols):
    """Turns each row of `a` (`f32`) into `exp(x)` over the row's sum of `exp(x)`.

    The row's maximum is taken off first, so that nothing overflows. An element
    of `-inf` gives 0; a NaN makes its whole row NaN.
    """
    check_counts(rows = rows, cols = cols)
    check_matrix("a", a, rows, cols, [f32])

    # One group takes a row, and walks along it 64 columns at a time.
    k = kernel()
    x, out = k.input(f32), k.output(f32)
    lb, row, lane = grid(k, rows, min(cols, 64))
    start, steps = row * cols, (cols + 63) // 64
    column = lambda j: j * 64 + lane

    # Past the end of the row a lane reads -inf, which changes neither the maximum nor the sum.
    lowest = k.const(float("-inf"), f32)
    element = lambda j: x.get(start + column(j), mask = column(j) < cols, other = lowest)
    peak = k.reduce("max", k.loop(steps, lambda j, best: k.max(best, element(j)), lowest))
    power = lambda j: k.exp(element(j) - peak)
    whole = k.reduce("add", k.loop(steps, lambda j, so_far: so_far + power(j), k.const(0, f32)))

    def store(j):
        out[start + column(j)] = power(j) / whole

    k.loop(steps, lambda j, _: k.when(column(j) < cols, lambda: store(j)), None)
    return m.vpar(k, lb = lb, inputs = [a], outputs = [f32[len(a)]]).out
