"""Copies between global memory and tiles, for any element type.

All go through bridges: the load names the source, the store names the
destination, and the data never enters a register.
"""

load("common.star", "check_below", "check_fits", "check_lined_up", "check_region", "check_same_type", "check_tile", "rows_of_64")

# Leaves on the lanes of the first ri0 elements; t#1 is the group's first element.
_MASK = """
    slli     lc1, 6, ->t
    sub      ri0, t#1, ->u
    v.cmp.lt lc0.uh, u#1.sd, ->p
"""

_COPY = """
    v.l{w}.brg [{source}, lc0<<{shift}, t#1.ud<<{shift}], ->u.d
    v.s{w}.brg u#1.ud, [{target}, lc0<<{shift}, t#1.ud<<{shift}]
"""

_READ = "v.l{w} [ta, lc0<<{shift}, t#1.ud<<{shift}], ->vt.{w}"

_GATHER = """
    v.l{w}.brg [ri1.ud, vt#1.u{index}<<{shift}], ->u.d
    v.s{w}.brg u#1.ud, [to, lc0<<{shift}, t#1.ud<<{shift}]
"""

_SHIFT = {1: 0, 2: 1, 4: 2, 8: 3}

def _width(dtype):
    return "bhwd"[_SHIFT[dtype.size]]

def _sized(template, dtype, **names):
    return template.format(w = _width(dtype), shift = _SHIFT[dtype.size], **names)

def _run(m, body, n, region, **header):
    return m.mpar(_MASK + body, lb = rows_of_64(n), args = [n, region], **header)

def copy_in(m, region):
    """Copies a region into a new tile on `T`, and returns the tile."""
    check_region("region", region)
    check_fits("region", len(region), region.dtype)
    body = _sized(_COPY, region.dtype, source = "ri1.ud", target = "to")
    return _run(m, body, len(region), region, outputs = [region.dtype[len(region)]]).out

def copy_out(m, tile, region):
    """Copies a tile or an array over a region of the same type and length, and returns the region.

    If an element of the tile is unwritten, nothing is copied.
    """
    check_tile("tile", tile, None)
    check_region("region", region)
    check_same_type("tile and region", tile, region)
    check_lined_up("tile and region", tile, region)

    # Global stores outlive a fault, so a first block only reads the tile.
    for template in [_READ, _COPY]:
        _run(m, _sized(template, tile.dtype, source = "ta", target = "ri1.ud"), len(tile), region, inputs = [tile])
    return region

def gather(m, region, indices):
    """Returns a new tile on `T` whose element `i` is `region[indices[i]]`.

    The indices are of any integer type. One that is negative or past the end is an error.
    """
    check_region("region", region)
    check_tile("indices", indices, [i8, i16, i32, i64, u8, u16, u32, u64])
    check_fits("the result", len(indices), region.dtype)
    check_below(m, "indices", indices, len(region))
    body = _sized(_READ, indices.dtype) + _sized(_GATHER, region.dtype, index = _width(indices.dtype))
    return _run(m, body, len(indices), region, inputs = [indices], outputs = [region.dtype[len(indices)]]).out
