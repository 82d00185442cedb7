"""Reductions, shuffles, atomics and FIFOs."""

load("helpers.star", "ONES", "flags", "lanes", "raises")

NAN = float("nan")
SUFFIXES = {"u8": ("b", "ub"), "i8": ("b", "sb"), "i32": ("w", "sw"), "f32": ("w", "fs")}

def reduction(case):
    """Reduces into t, or into a GGPR if the case gives its start value."""
    width, suffix = SUFFIXES[case.values.dtype.name]
    body = "v.l%s [ta, lc0.uh<<%d], ->vt.%s\n" % (width, case.values.dtype.size // 2, width)
    body += "l.and p, ri0, ->p\nv.%s vt#1.%s, ->%s.d" % (case.op, suffix, "t" if case.start == None else "ro0")
    r = m.vpar(body, lb = len(case.values), inputs = [case.values], args = [case.p], results = {"a0": case.start or 0})
    assert.eq(hex(r.group.reg("t#1") if case.start == None else m.reg.a0), hex(case.want & ONES))
    assert.eq(flags(m), case.flags)

def fold(op, values, dtype, want, start = None, p = ONES, flags = []):
    return struct(op = op, values = array(values, dtype), want = want, start = start, p = p, flags = flags)

test_reduction = cases(reduction, case = {
    "add unsigned": fold("rdadd", [0xFF] * 64, u8, 0x3FC0),
    "add signed": fold("rdadd", [-1] * 64, i8, -64),
    "add over two groups": fold("rdadd", range(100), i32, 5950, start = 1000),
    "add under a mask": fold("rdadd", [1, 2, 4], i32, 5, p = 0b101),
    "max keeps the start": fold("rdmax", [-5, -3], i32, 0, start = 0),
    "max": fold("rdmax", [-5, -3], i32, -3),
    "max of no lanes": fold("rdmax", [-5, -3], i32, 0xFFFFFFFF80000000, p = 0),
    "max of no lanes into a GGPR": fold("rdmax", [-5, -3], i32, -1 << 40, start = -1 << 40, p = 0),
    "min unsigned": fold("rdmin", [0x80, 0x7F], u8, 0x7F),
    "min of no lanes": fold("rdmin", [1], u8, 0xFF, p = 0),
    "or never extends": fold("rdor", [-0x80, 0x01], i8, 0x181, start = 0x100),
    "xor never extends": fold("rdxor", [-1, 0x0F], i8, 0xF0),
    "and": fold("rdand", [0xF3, 0x3F], u8, 0x33),
    "and of no lanes": fold("rdand", [0xF3, 0x3F], u8, ONES, p = 0),
    "fadd large first": fold("rdfadd", [1 << 24, 1, 1], f32, 0x4B800000, flags = ["NX"]),
    "fadd large last": fold("rdfadd", [1, 1, 1 << 24], f32, 0x4B800001),
    "fadd sums the group first": fold("rdfadd", [1, 1], f32, 0x4B800001, start = 0x4B800000),
    "fadd of no lanes into a GGPR": fold("rdfadd", [1], f32, 0x80000000, start = 0x80000000, p = 0),
    "fmax": fold("rdfmax", [NAN, -0.0, 0.0], f32, 0x00000000),
    "fmax of no lanes": fold("rdfmax", [NAN, -0.0, 0.0], f32, 0xFF800000, p = 0),
    "fmax into a GGPR": fold("rdfmax", [NAN, -6, -8], f32, f32.bits(-6.0), start = 0xFF800000),
    "fmin": fold("rdfmin", [0.0, NAN, -0.0], f32, 0x80000000),
})

def test_a_scalar_source_counts_once_for_each_active_lane():
    assert.eq(m.vpar("v.rdadd ri0.sw, ->a1.d", lb = (100, 3), args = [2], results = {"a1": 7}).results, [607])

X = list(range(10, 18))

def shuffle(case):
    instruction, want = case
    assert.eq(lanes(m, "addi zero, 3, ->u\naddi zero, 4, ->t\n%s, ->vt.w" % instruction, X, [7, 0, 0, 2, 63, 65, 1, 1]), want)

# t#1 is 4, u#1 is 3, and vu#1 differs by lane.
test_shuffle = cases(shuffle, case = {
    "up": ("v.shfli.up vt#1.sw, t#1, 1", [10, 10, 11, 12, 14, 14, 15, 16]),
    "up by more than a segment": ("v.shfli.up vt#1.sw, t#1, 5", [10, 10, 11, 12, 14, 14, 15, 16]),
    "up by a segment": ("v.shfli.up vt#1.sw, t#1, 4", X),
    "up by a register": ("v.shfl.up vt#1.sw, zero, u#1", [10, 11, 12, 10, 11, 12, 13, 14]),
    "down": ("v.shfli.down vt#1.sw, t#1, 1", [11, 12, 13, 13, 15, 16, 17, 17]),
    "down from missing lanes": ("v.shfli.down vt#1.sw, zero, 2", [12, 13, 14, 15, 16, 17, 0, 0]),
    "down in segments of 3": ("v.shfl.down vt#1.sw, u#1, t#1", [11, 12, 12, 14, 15, 15, 17, 0]),
    "idx": ("v.shfli.idx vt#1.sw, t#1, 6", [12, 12, 12, 12, 16, 16, 16, 16]),
    "idx by lane": ("v.shfl.idx vt#1.sw, zero, vu#1.uw", [17, 10, 10, 12, 0, 11, 11, 11]),
    "bfly": ("v.shfli.bfly vt#1.sw, 3", [13, 12, 11, 10, 17, 16, 15, 14]),
    "bfly by a register": ("v.shfl.bfly vt#1.sw, t#1", [14, 15, 16, 17, 10, 11, 12, 13]),
    "bfly under a mask": ("l.addi zero, 0x03, ->p\nv.shfli.bfly vt#1.sw, 3", [13, 12, 0, 0, 0, 0, 0, 0]),
})

def test_a_shuffle_stays_in_its_group():
    assert.eq(lanes(m, "v.shfli.down vt#1.sw, zero, 1, ->vt.w", range(66)), list(range(1, 64)) + [63, 65, 0])

def atomic(case):
    instruction, p, before, want, after = case
    word = m.mem.alloc(array([before], u32))
    body = "v.addi lc0.uh, 1, ->vu.w\nl.addi zero, %d, ->p\n%s" % (p, instruction)
    r = m.mpar(body, lb = 4, args = [word, 1])
    assert.eq((r.group.reg("vt#1.s" + instruction[-1]), word), (want, [after]))

# The instruction, the mask, the word before, what each lane gets, and the word after.
test_atomic = cases(atomic, case = {
    "lanes go in order": ("v.lw.add [ri0.ud], vu#1.uw, ->vt.w", 0b1111, 10, [10, 11, 13, 16], 20),
    "under a mask": ("v.lw.add [ri0.ud], vu#1.uw, ->vt.w", 0b1010, 10, [0, 10, 0, 12], 16),
    "signed max": ("v.lw.max [ri0.ud], ri1.sw, ->vt.d", 1, 0xFFFFFFFF, [-1, 0, 0, 0], 1),
    "unsigned max": ("v.lw.max [ri0.ud], ri1.uw, ->vt.d", 1, 0xFFFFFFFF, [-1, 0, 0, 0], 0xFFFFFFFF),
    "ordered": ("v.lw.xor.aqrlf [ri0.ud], vu#1.uw, ->vt.w", 0b1111, 0, [0, 1, 3, 0], 4),
})

def atomic_operation(form, op):
    cell = m.mem.alloc(array([12], i32 if form[1] == "w" else i64))
    dest = ", ->vt.d" if form[0] == "l" else ""
    m.mpar("v.%s.%s [ri0.ud], ri1.sd%s" % (form, op, dest), args = [cell, -6])
    assert.eq(cell, [{"add": 6, "and": 12 & -6, "or": 12 | -6, "xor": 12 ^ -6, "max": 12, "min": -6}[op]])

test_atomic_operation = cases(atomic_operation, form = ["lw", "ld", "sw", "sd"], op = ["add", "and", "or", "xor", "max", "min"])

def test_an_atomic_wraps_in_its_word():
    words = m.mem.alloc(array([0xFFFFFFF0, 0], u32))
    m.mpar("v.sw.add [ri0.ud], ri1.uw", lb = 64, args = [words, 1])
    assert.eq(words, [0x30, 0])

def test_an_atomic_on_the_scalar_lane_runs_once():
    count = m.mem.alloc(u32[1])
    m.mpar("l.lw.add [ri0.ud], ri1.uw, ->t.d\nl.sw.add [ri0.ud], ri1.uw", lb = (100, 3), args = [count, 1])
    assert.eq(count, [2 * 6])

def test_an_atomic_checks_every_lane_first():
    words = m.mem.alloc(u32[3])
    body = "v.add ri0.ud, lc0.uh<<2, ->vt.d\nv.sw.add [vt#1.ud], ri1.uw"
    raises(lambda: m.mpar(body, lb = 4, args = [words, 1]), "unmapped-store", lane = 3)
    assert.eq(words, [0, 0, 0])

def test_a_fifo_fills_and_empties():
    q = m.fifo(2)
    r = m.mseq("v.addi lc0.uh, 7, ->vt.d\nv.qpush ri0.ud, vt#1.ud, ->vt.d", lb = 3, args = [q.addr])
    assert.eq((r.group.reg("vt#1.ud"), list(q)), ([1, 0, 1 << 62], [7, 8]))
    r = m.mseq("v.qpop ri0.ud, ->vt.d", lb = 3, args = [q.addr])
    assert.eq((r.group.reg("vt#1.ud"), r.group.p, list(q)), ([7, 8, 0], 0b011, []))

def test_an_address_without_a_fifo_is_corrupt():
    assert.eq(m.mpar("v.qpush ri0.ud, zero.ud, ->vt.d", args = [m.mem.alloc(8)]).group.reg("vt#1.ud"), [2 << 62])

def test_loads_may_not_touch_a_fifo():
    raises(lambda: m.mpar("v.ldi [ri0.ud, 0], ->vt.d", args = [m.fifo(128).addr]), "unmapped-load")
    assert.fails(lambda: m.fifo(129), "128")
