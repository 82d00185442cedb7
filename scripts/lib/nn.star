"""The layers of a language model, on tensors of any size in global memory.

A tensor is a region with a shape, such as `m.mem.alloc(random((rows, cols), bf16))`.
Its elements are `f32`, `f16` or `bf16`. Each layer computes in `f32`, rounds once,
and returns a new region of its input's type, which the next layer can take. No
size has to be a multiple of 64. The source of each is a page long, and is meant
to be read.
"""

load("common.star", "check_counts", "check_region", "check_same_type")

_FLOATS = [f32, f16, bf16]
_LANES = 64
_NINF = float("-inf")

def rms_norm(m, x, weight, eps = 1e-6):
    """Divides each row of `x` by its root mean square, and multiplies its columns by `weight`.

    A row runs along the last dimension. `eps` is added to the mean square.
    """
    rows, cols = _rows_and_columns("x", x)
    _check_shape("weight", weight, (cols,))
    k = kernel()
    xs, weights, out = k.pointer(x.dtype), k.pointer(weight.dtype), k.pointer(x.dtype)

    def normalize(row):
        element = lambda col: xs[row * cols + col].to(f32)
        square = lambda v: v * v
        factor = k.rsqrt(_sum(k, cols, lambda col: square(element(col))) / cols + eps)
        scaled = lambda col: element(col) * factor * weights[col].to(f32)
        _each_column(k, cols, lambda col: out.set(row * cols + col, scaled(col).to(x.dtype)))

    return _run(m, k, _each_row(k, rows, normalize), [x, weight], x.shape)

def layer_norm(m, x, weight, bias, eps = 1e-5):
    """Gives each row of `x` the mean 0 and the variance 1, then applies `weight` and `bias` to its columns.

    The variance is taken around the mean in a second pass, so a large mean does
    not drown it. `eps` is added to the variance.
    """
    rows, cols = _rows_and_columns("x", x)
    _check_shape("weight", weight, (cols,))
    _check_shape("bias", bias, (cols,))
    k = kernel()
    xs, weights, biases, out = [k.pointer(t.dtype) for t in (x, weight, bias, x)]

    def normalize(row):
        element = lambda col: xs[row * cols + col].to(f32)
        mean = _sum(k, cols, element) / cols
        square = lambda v: v * v
        factor = k.rsqrt(_sum(k, cols, lambda col: square(element(col) - mean)) / cols + eps)
        scaled = lambda col: k.fma((element(col) - mean) * factor, weights[col].to(f32), biases[col].to(f32))
        _each_column(k, cols, lambda col: out.set(row * cols + col, scaled(col).to(x.dtype)))

    return _run(m, k, _each_row(k, rows, normalize), [x, weight, bias], x.shape)

def flash_attention(m, queries, keys, values, causal = False, scale = None):
    """Returns softmax(queries x keys' * scale) x values, without ever storing the scores.

    Each tensor has the shape `(length, width)` or `(heads, length, width)`. The
    keys and values may have another length than the queries, and fewer heads:
    neighbouring query heads then share one. The values may have their own width,
    of at most 512. `scale` is 1 / sqrt(width) unless it is given.

    With `causal`, the queries are the last positions of the sequence, and each
    sees only the keys up to its own.
    """
    heads, length, width, key_heads, key_length, value_width = _attention_sizes(queries, keys, values, causal)
    scale = 1 / math.sqrt(width) if scale == None else scale
    k = kernel()
    qs, ks, vs, out = [k.pointer(queries.dtype) for _ in range(4)]

    # A group takes one query, and goes through the keys 64 at a time. Its lanes
    # stand first for those keys, and then for columns of the result.
    columns = [first + k.lc0 for first in range(0, value_width, _LANES)]
    masks = [col < value_width if (i + 1) * _LANES > value_width else None for i, col in enumerate(columns)]

    def attend(row):
        first_key = row // length // (heads // key_heads) * key_length
        visible = row % length + key_length - length + 1 if causal else key_length

        def score(key):
            product = lambda i, total: k.fma(qs[row * width + i].to(f32), ks[key * width + i].to(f32), total)
            return k.loop(width, product, 0.0) * scale

        def take_keys(start, so_far):
            top, total, sums = so_far
            s = k.when(start + k.lc0 < visible, lambda: score(first_key + start + k.lc0), lambda: _NINF)

            # Weights are relative to the highest score so far. When that rises, all
            # that has been summed shrinks by one factor.
            new_top = k.max(top, k.reduce("max", s))
            weight, shrink = k.exp(s - new_top), k.exp(top - new_top)

            def add_value(j, sums):
                w, at = k.shuffle("idx", weight, j), (first_key + start + j) * value_width
                return [k.fma(w, vs.get(at + col, mask = mask).to(f32), v) for v, col, mask in zip(sums, columns, masks)]

            sums = k.loop(k.min(visible - start, _LANES), add_value, [v * shrink for v in sums])
            return new_top, k.fma(total, shrink, k.reduce("add", weight)), sums

        lowest = f32.from_bits(0xff7fffff)  # Unlike -inf, it can be taken from itself.
        _, total, sums = k.loop(visible, take_keys, (lowest, 0.0, [0.0] * len(columns)), step = _LANES)
        for v, col, mask in zip(sums, columns, masks):
            out.set(row * value_width + col, (v / total).to(queries.dtype), mask = mask)

    return _run(m, k, _each_row(k, heads * length, attend), [queries, keys, values], queries.shape[:-1] + (value_width,))

def quantized_matmul(m, x, weights, scales, group_size = None):
    """Multiplies `x` by a matrix that is stored as `i8` weights and their scales.

    `weights` has a row for each column of `x`. Every `group_size` of its rows
    share a row of `scales`, so the matrix is `weights[i, j] * scales[i // group_size, j]`.
    Without `group_size`, `scales` is one number for each column.
    """
    rows, inner = _rows_and_columns("x", x)
    check_region("weights", weights, [i8])
    if len(weights.shape) != 2 or weights.shape[0] != inner:
        fail("weights has the shape %s; want %d rows, one for each column of x" % (weights.shape, inner))
    cols = weights.shape[1]
    if group_size != None and (type(group_size) != "int" or group_size < 1):
        fail("group_size must be an integer, 1 or more, not %r" % group_size)
    _check_shape("scales", scales, (_ceil(inner, group_size), cols) if group_size else (cols,))
    group_size = min(group_size or inner, inner)
    k = kernel()
    xs, ws, ss, out = [k.pointer(t.dtype) for t in (x, weights, scales, x)]

    # A lane takes four rows of one column, so each weight that it loads serves four sums.
    height, strips = min(rows, 4), _ceil(cols, _LANES)

    def multiply(first_row, col):
        # Rows past the end repeat the last one, and are not stored.
        starts = [k.min(first_row + r, rows - 1) * inner for r in range(height)]

        def add_group(group, totals):
            def add_term(i, sums):
                w = ws[i * cols + col].to(f32)
                return [k.fma(xs[start + i].to(f32), w, v) for start, v in zip(starts, sums)]

            first = group * group_size
            sums = k.loop(k.min(first + group_size, inner), add_term, [0.0] * height, start = first)
            scale = ss[group * cols + col].to(f32)
            return [k.fma(v, scale, total) for v, total in zip(sums, totals)]

        for r, total in enumerate(k.loop(_ceil(inner, group_size), add_group, [0.0] * height)):
            out.set((first_row + r) * cols + col, total.to(x.dtype), mask = first_row + r < rows)

    def take_part(part):
        col = part % strips * _LANES + k.lc0
        k.when(col < cols, lambda: multiply(part // strips * height, col))

    return _run(m, k, _each_row(k, _ceil(rows, height) * strips, take_part), [x, weights, scales], x.shape[:-1] + (cols,))

def top_k(m, x, count):
    """Returns the `count` largest elements of each row of `x`, largest first, and their columns as `i32`.

    Of equal elements, the one in the lower column comes first. A NaN counts as the
    largest. Each of the `count` takes a pass over the row.
    """
    rows, cols = _rows_and_columns("x", x)
    check_counts(count = count)
    if count < 1 or count > cols:
        fail("count is %d; want 1 to %d, the length of a row" % (count, cols))
    k = kernel()
    xs, columns, out = k.pointer(x.dtype), k.pointer(i32), k.pointer(x.dtype)
    lowest, highest = k.const(-1 << 63, i64), k.const((1 << 63) - 1, i64)

    def choose(row):
        # One integer orders the elements by value and then by column, with no ties.
        # So the next largest is the largest below the last.
        def rank(col):
            v = xs[row * cols + col].to(f32)
            bits = k.select(k.isnan(v), 0x7fc00000, v.view(i32))
            return (k.select(bits < 0, -(bits & 0x7fffffff), bits).to(i64) << 32) - col.to(i64)

        def next_largest(place, last):
            def better(col, best):
                candidate = rank(col)
                return k.select(candidate < last, k.max(best, candidate), best)

            best = k.reduce("max", _fold_columns(k, cols, better, lowest))
            col = (-best).to(i32)
            columns[row * count + place], out[row * count + place] = col, xs[row * cols + col]
            return best

        k.loop(count, next_largest, highest)

    shape = x.shape[:-1] + (count,)
    indices = _new_tensor(m, i32, shape)
    return _run(m, k, _each_row(k, rows, choose), [x, indices], shape), indices

def embedding(m, table, ids):
    """Returns the row of `table` that each of `ids` names.

    The table is of any type, and the ids are integers of any shape. An id that is
    negative or past the table's end is an error. The rows are copied by bridges.
    """
    check_region("table", table)
    check_region("ids", ids, [i8, i16, i32, i64, u8, u16, u32, u64])
    if len(table.shape) != 2:
        fail("table has the shape %s; want rows and columns, which reshape(rows, cols) gives" % (table.shape,))
    entries, cols = table.shape
    for id in [ids.min(), ids.max()]:
        if id < 0 or id >= entries:
            fail("ids holds %d, which is out of range: want 0 <= id < %d" % (id, entries))
    k = kernel()
    source, wanted, out = k.pointer(table.dtype), k.pointer(ids.dtype), k.pointer(table.dtype)

    def copy(row):
        start = wanted[row].to(i32) * cols
        _each_column(k, cols, lambda col: out.set(row * cols + col, source[start + col]))

    return _run(m, k, _each_row(k, len(ids), copy), [table, ids], ids.shape + (cols,))

# Spreading work over groups and lanes

def _ceil(a, b):
    return (a + b - 1) // b

# Builds fn(row) for one group, and returns the loop bounds that give each row a group.
def _each_row(k, rows, fn):
    most = 65535  # A loop bound stops there.
    if rows <= most:
        fn(k.lc1)
        return (_LANES, rows)
    row = k.lc2 * most + k.lc1
    k.when(row < rows, lambda: fn(row))
    return (_LANES, most, _ceil(rows, most))

# Folds fn(col, carry) over the columns of a row, 64 at a time. Only the last few
# need a mask, so they stand outside the loop.
def _fold_columns(k, cols, fn, init):
    whole = cols - cols % _LANES
    carry = k.loop(whole, lambda first, carry: fn(first + k.lc0, carry), init, step = _LANES)
    if whole == cols:
        return carry
    return k.when(k.lc0 < cols - whole, lambda: fn(whole + k.lc0, carry), lambda: carry)

def _each_column(k, cols, fn):
    _fold_columns(k, cols, lambda col, _: fn(col), None)

# Returns the sum of term(col) over a row. Each lane sums its own columns first.
def _sum(k, cols, term):
    return k.reduce("add", _fold_columns(k, cols, lambda col, total: total + term(col), 0.0))

# Runs a kernel whose pointers are the tensors and then a new one, which it returns.
def _run(m, k, lb, tensors, shape):
    out = _new_tensor(m, tensors[0].dtype, shape)
    m.mpar(k, lb = lb, args = tensors + [out])
    return out

def _new_tensor(m, dtype, shape):
    size = 1
    for n in shape:
        size *= n
    return m.mem.alloc(dtype[size], written = False).reshape(*shape)

# Checks

def _rows_and_columns(name, x):
    check_region(name, x, _FLOATS)
    return len(x) // x.shape[-1], x.shape[-1]

def _check_shape(name, x, shape):
    check_region(name, x, _FLOATS)
    if x.shape != shape:
        fail("%s has the shape %s, not %s" % (name, x.shape, shape))

def _attention_sizes(queries, keys, values, causal):
    shapes = []
    for name, x in [("queries", queries), ("keys", keys), ("values", values)]:
        check_region(name, x, _FLOATS)
        check_same_type("queries and " + name, queries, x)
        if len(x.shape) not in (2, 3):
            fail("%s has the shape %s; want (length, width) or (heads, length, width)" % (name, x.shape))
        shapes.append(((1,) + x.shape)[-3:])
    (heads, length, width), (key_heads, key_length, key_width), value_shape = shapes
    if key_width != width or heads % key_heads != 0:
        fail("queries have the shape %s and keys %s; want one width, and a whole number of query heads for each key head" % (queries.shape, keys.shape))
    if value_shape[:2] != (key_heads, key_length) or value_shape[2] > 512:
        fail("keys have the shape %s and values %s; want a value for each key, at most 512 wide" % (keys.shape, values.shape))
    if causal and key_length < length:
        fail("causal attention needs a key for each of the %d queries, and there are %d" % (length, key_length))
    return heads, length, width, key_heads, key_length, value_shape[2]
