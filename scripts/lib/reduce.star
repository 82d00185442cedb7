"""Sums, extremes, scans, filters and histograms.

Each takes an array or a tile of `i32` or `f32`. A result that is not a plain
number is a new tile on `T`.
"""

load("common.star", "accumulate", "check_below", "check_counts", "check_fits", "check_lined_up", "check_tile", "each", "extreme", "rows_of_64")

def total(m, a):
    """Returns the sum of the elements, which for `i32` is exact."""
    check_tile("a", a)
    k = kernel()
    x, result = k.input(a.dtype), k.result(f32 if a.dtype == f32 else i64)
    lb = each(k, len(a), lambda i: k.reduce("add", x[i], into = result))
    return accumulate(m, k, lb, [a], [0])[0]

def maximum(m, a):
    """Returns the largest element. NaNs are skipped, unless there is nothing else. An empty array is an error."""
    return _extreme(m, "max", a)

def minimum(m, a):
    """Returns the smallest element. NaNs are skipped, unless there is nothing else. An empty array is an error."""
    return _extreme(m, "min", a)

def _extreme(m, op, a):
    check_tile("a", a)
    if len(a) == 0:
        fail("a is empty, so it has no %simum" % op)
    return extreme(m, op, a)

def scan(m, a):
    """Returns the running sums: element `i` is `a[0] + ... + a[i]`. An `i32` sum wraps at 32 bits."""
    check_tile("a", a)
    k = kernel()
    x, out = k.input(a.dtype), k.output(a.dtype)

    def scan_group(i):
        # Each round doubles the number of lanes that a lane has summed.
        sums = x[i]
        for distance in [1, 2, 4, 8, 16, 32]:
            sums += k.select(k.lc0 >= distance, k.shuffle("up", sums, distance), 0)

        def store(value):
            out[i] = value

        # In a VSEQ block a group may read what the one before it wrote.
        k.when(k.lc1 > 0, lambda: store(out[k.lc1 * 64 - 1] + sums), lambda: store(sums))

    return m.vseq(k, lb = each(k, len(a), scan_group), inputs = [a], outputs = [a.dtype[len(a)]]).out

def compact(m, a, keep):
    """Returns the elements of `a` whose `keep` is not 0, in order. There may be none."""
    check_tile("a", a)
    check_tile("keep", keep)
    check_lined_up("a and keep", a, keep)

    # An element's place is the number of kept elements before it.
    kept = _nonzero(m, keep)
    counts = scan(m, kept)
    k = kernel()
    x, flag, count, out = k.input(a.dtype), k.input(i32), k.input(i32), k.output(a.dtype)

    def place(i):
        out[count[i] - 1] = x[i]

    lb = each(k, len(a), lambda i: k.when(flag[i] != 0, lambda: place(i)))
    return m.vpar(k, lb = lb, inputs = [a, kept, counts], outputs = [a.dtype[counts[-1] if len(a) else 0]]).out

def _nonzero(m, a):
    k = kernel()
    x, out = k.input(a.dtype), k.output(i32)

    def mark(i):
        out[i] = x[i] != 0

    return m.vpar(k, lb = each(k, len(a), mark), inputs = [a], outputs = [i32[len(a)]]).out

# Lanes that hold the same value would overwrite each other's count, and tiles
# have no atomics. So a group counts one value at a time, using the mask.
_HISTOGRAM = """
        b.ne      lc1, zero, .count           # the first group clears the ri1 bins
        addi      zero, 0, ->t
.clear: sub       ri1, t#1, ->u
        v.cmp.lt  lc0.uh, u#1.sd, ->p
        v.sw      zero.sw, [to, lc0<<2, t#1.ud<<2]
        addi      t#1, 64, ->t
        b.lt      t#1, ri1, .clear
        l.subi    zero, 1, ->p

.count: sub       ri0, lc1<<6, ->t            # how many of the ri0 values remain
        v.cmp.lt  lc0.uh, t#1.sd, ->p
        v.lw      [ta, lc0<<2, lc1.uh<<8], ->vt.w
.next:  b.z       .done
        l.addi    p, 0, ->u                   # the lanes not yet counted
        v.rdmin   vt#1.reuse.sw, ->t.d        # one of their values
        v.cmp.eq  vt#1.reuse.sw, t#1.sw, ->p  # the lanes that hold it
        bcnt      p, 0, 64, ->t
        l.lw      [to, t#2.ud<<2], ->t.d
        add       t#1, t#2, ->t
        l.sw      t#1.sw, [to, t#4.ud<<2]
        l.and     u#1.ud, p.ud.not, ->p
        j         .next
.done:  bstop
"""

def histogram(m, a, bins):
    """Counts how often each number from 0 to `bins - 1` occurs in `a` (`i32`). Any other value is an error."""
    check_tile("a", a, [i32])
    check_counts(bins = bins)
    check_fits("the histogram", bins, i32)
    check_below(m, "a", a, bins)
    lb = rows_of_64(max(len(a), 1))
    return m.vseq(_HISTOGRAM, lb = lb, inputs = [a], args = [len(a), bins], outputs = [i32[bins]]).out
