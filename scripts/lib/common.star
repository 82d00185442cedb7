# What the modules of the library share: checks of arguments, and ways to
# spread work over lanes.

TILE_BYTES = 256 * 1024
_MAX_BOUND = 65535

# Checks

def check_array(name, a, dtypes = None):
    if not hasattr(a, "shape"):
        fail("%s must be an array or a tile, not %s" % (name, type(a)))
    if dtypes and a.dtype not in dtypes:
        fail("%s holds %s; want %s" % (name, a.dtype, " or ".join([str(t) for t in dtypes])))

def check_region(name, a, dtypes = None):
    check_array(name, a, dtypes)
    if getattr(a, "addr", None) == None:
        fail("%s must lie in global memory: make it with m.mem.alloc" % name)

def check_fits(name, n, dtype):
    if n * dtype.size > TILE_BYTES:
        fail("%s has %d elements of %s; a tile holds %d" % (name, n, dtype, TILE_BYTES // dtype.size))

def check_tile(name, a, dtypes = (i32, f32)):
    check_array(name, a, dtypes)

    # A script indexes such a tile as its matrix, but a kernel sees its bytes as they lie.
    if getattr(a, "layout", None) not in (None, "ND"):
        fail("%s has the layout %s; want rows one after another, which %s.copy() gives" % (name, a.layout, name))
    check_fits(name, len(a), a.dtype)

def check_counts(**counts):
    for name, n in counts.items():
        if type(n) != "int" or n < 0:
            fail("%s must be an integer, 0 or more, not %r" % (name, n))

def check_matrix(name, a, rows, cols, dtypes = (i32, f32)):
    check_tile(name, a, dtypes)
    if len(a) != rows * cols:
        fail("%s has %d elements; %d rows of %d need %d" % (name, len(a), rows, cols, rows * cols))
    if len(a.shape) == 2 and a.shape != (rows, cols):
        fail("%s has the shape %s, not %s" % (name, a.shape, (rows, cols)))

# Two arrays line up if they have one length and, when both are matrices, one
# shape. A single row or column is no matrix.
def check_lined_up(names, a, b):
    if len(a) != len(b):
        fail("%s differ in length: %d and %d" % (names, len(a), len(b)))
    if a.shape != b.shape and all([len(x.shape) == 2 and 1 not in x.shape for x in (a, b)]):
        fail("%s differ in shape: %s and %s" % (names, a.shape, b.shape))

def check_same_type(names, a, b):
    if a.dtype != b.dtype:
        fail("%s differ in type: %s and %s" % (names, a.dtype, b.dtype))

def check_below(m, name, a, limit):
    if len(a) == 0:
        return
    for value in [extreme(m, "min", a), extreme(m, "max", a)]:
        if value < 0 or value >= limit:
            fail("%s holds %d, which is out of range: want 0 <= value < %d" % (name, value, limit))

# Lanes

# A loop bound stops at 65535 and a tile holds more elements, so n elements run
# as rows of 64 lanes, with the lanes past n masked off.
def rows_of_64(n):
    return (64, (n + 63) // 64)

# Builds fn(i) for each i below n, and returns the loop bounds to run it with.
def each(k, n, fn):
    i = k.lc0 + k.lc1 * 64
    k.when(i < n, lambda: fn(i))
    return rows_of_64(n)

# Returns the loop bounds that give a lane to each of up to 65536 cells, and the
# lane's row and column. A side of 65536 is cut in two, and lc2 picks the half.
def grid(k, rows, cols):
    if rows * cols == 0:
        return 0, k.lc1, k.lc0
    if rows > _MAX_BOUND:
        return (cols, rows // 2, 2), k.lc1 + k.lc2 * (rows // 2), k.lc0
    if cols > _MAX_BOUND:
        return (cols // 2, rows, 2), k.lc1, k.lc0 + k.lc2 * (cols // 2)
    return (cols, rows), k.lc1, k.lc0

# Runs a kernel whose reductions start from `starts`, and returns where they
# end. Reductions can only land in GGPRs, so these are borrowed and put back. A
# block that raises has not touched them.
def accumulate(m, k, lb, inputs, starts):
    saved = {"a%d" % i: m.reg["a%d" % i] for i in range(len(starts))}
    results = m.vpar(k, lb = lb, inputs = inputs, results = dict(zip(saved, starts))).results
    for name, value in saved.items():
        m.reg[name] = value
    return results

# Returns the "max" or "min" of an array that is not empty. Any element will do
# as the start value. NaN lanes are masked off, so that a NaN start survives
# if there is no number to replace it.
def extreme(m, op, a):
    k = kernel()
    x, result = k.input(a.dtype), k.result(a.dtype)

    def fold(i):
        value = x[i]
        k.when(~k.isnan(value), lambda: k.reduce(op, value, into = result))

    start = a[0] if a[0] != None else 0  # the load reports an unwritten element
    return accumulate(m, k, each(k, len(a), fold), [a], [start])[0]
