"""Matrix multiplies on the matrix unit, for data of any size.

The operands stay in global memory, and go through the unit a tile at a time.
That pushes tiles on `T`, and leaves the accumulator empty.
"""

load("common.star", "check_array")

# Squares of this side fit a tile in every type, and their product fits the accumulator.
_SIDE = 128

def gemm(m, a, b, bias = None, dtype = None):
    """Returns the product of the matrices `a` and `b`, as a new array with its shape.

    Each is a two-dimensional array, tile or region, such as `buf.reshape(rows, cols)`.
    Floats of any types are summed as `f32`, and integers as `i32` (`u32` if both
    are unsigned), which wraps. Each sum starts at its column's value in `bias`,
    and takes its terms in order, so the bits are those of a loop of `k.fma`.
    With `dtype` the sums are rounded to that type; an integer type clamps them.
    """
    for name, x in [("a", a), ("b", b)]:
        check_array(name, x)
        if len(x.shape) != 2:
            fail("%s has the shape %s; want rows and columns, which reshape(rows, cols) gives" % (name, x.shape))
    (rows, inner), cols = a.shape, b.shape[1]
    if b.shape[0] != inner:
        fail("a has the shape %s and b %s, but b must have a row for each column of a" % (a.shape, b.shape))
    if a.dtype.is_float != b.dtype.is_float:
        fail("a holds %s and b %s; both must be floats, or both integers" % (a.dtype, b.dtype))
    sums = _sum_type(a.dtype, b.dtype)
    if bias != None:
        check_array("bias", bias, [sums])
        if len(bias) != cols:
            fail("bias has %d elements, and b has %d columns" % (len(bias), cols))
    dtype = dtype or sums
    if rows * cols == 0:
        return zeros(0, dtype).reshape(rows, cols)

    left, right, out = _in_memory(m, a), _in_memory(m, b), m.mem.alloc(dtype[rows * cols])
    for i, height in _pieces(rows):
        for j, width in _pieces(cols):
            for k, depth in _pieces(inner):
                m.matmul(
                    m.tload(left, height, depth, stride = inner, offset = i * inner + k, layout = "NZ"),
                    m.tload(right, depth, width, stride = cols, offset = k * cols + j, layout = "ZN"),
                    accumulate = k > 0,
                    bias = bias[j:j + width] if bias != None and k == 0 else None,
                )
            m.tstore(m.acccvt(dtype, sat = not dtype.is_float), out, height, width, stride = cols, offset = i * cols + j)
    product = out.copy().reshape(rows, cols)
    m.mem.free(out)
    for given, region in [(a, left), (b, right)]:
        if not hasattr(given, "addr"):
            m.mem.free(region)
    return product

def _sum_type(a, b):
    if a.is_float:
        return f32
    return u32 if a.name.startswith("u") and b.name.startswith("u") else i32

# Returns the start and the length of each piece of a side. A side of 0 has one
# piece, since a sum of no terms still needs its multiply.
def _pieces(n):
    return [(start, min(_SIDE, n - start)) for start in range(0, max(n, 1), _SIDE)]

# Returns a region as it is, and a new region for anything else.
def _in_memory(m, x):
    if hasattr(x, "addr"):
        return x
    return m.mem.alloc(x if len(x) > 0 else x.dtype[1])
