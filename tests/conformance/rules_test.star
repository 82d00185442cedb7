"""Every rule: a program that breaks it, and a near miss that does not."""

load("helpers.star", "TA", "TO")

DATA = 0x10000  # 64 words, which ri0 points to
ROM = 0x20000  # 64 read-only words, which ri1 points to
X = arange(64, u32)

def block(body = "bstop", kind = "vpar", options = {}, **header):
    """Returns a function that runs two groups over the tile ta, with an output of 128 words."""

    def run():
        m = machine(**options)
        m.mem.alloc(X, addr = DATA)
        m.mem.alloc(X, addr = ROM, readonly = True)
        defaults = dict(lb = (64, 2), inputs = [X], outputs = [u32[128]], args = [DATA, ROM])
        getattr(m, kind)(body, **(defaults | header))

    return run

def mseq(body, **header):
    return block(body, "mseq", **header)

def program(headers, **options):
    """Returns a function that runs headers over the body .k, with one tile on T."""

    def run():
        m = machine(**options)
        m.tiles.push("T", X)
        m.reg.a0 = m.mem.alloc(X)
        m.run(headers + "\n.k: bstop")

    return run

def rule(bad, near_miss, trap = None, group = None, lane = None, line = None, address = None):
    return struct(bad = bad, near_miss = near_miss, trap = trap, where = (group, lane, line, address))

def body(template, bad, near_miss, run = block, group = 0, line = 1, **where):
    """A rule that an instruction breaks: the two programs differ only at the template's %s."""
    return rule(run(template % bad), run(template % near_miss), group = group, line = line, **where)

def header(template, bad, near_miss, line = 1, **where):
    return rule(program(template % bad), program(template % near_miss), line = line, **where)

SAVED = ["s0", "s1", "s2", "s3", "s4"]
PUSH = "v.addi lc0.uh, 0, ->vt.w\n"
OPEN = "v.lwi.brg [ta, lc0<<2, 0], ->t.d\n"
CLOSE = "v.sw.brg t#1.ud, [to, lc0<<2, lc1.uh<<8]\n"
OPERANDS = "".join(["TLOAD.%s <LB0:16, LB1:16, FP16>, [a0, zero], ->T<512B>\n" % layout for layout in ["ND2NZ", "ND2ZN"]])
MULTIPLY = OPERANDS + "TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#2.reuse, T#1.reuse, ->ACC<1KB>\n"
CONVERT = "ACCCVT NZ2ND, <LB0:%d, LB1:16, FP32>, ACC, ->T<2KB>\n"

def trapped(flag, instruction, bad, near_miss):
    """A float rule: lane 3 of the instruction has the operand bad, and the others near_miss."""
    text = "v.lw [ta, lc0<<2], ->vt.w\n" + instruction + ", ->vt.w"
    run = lambda x: block(text, options = dict(trap = [flag]), inputs = [array([near_miss] * 3 + [x] + [near_miss] * 60, f32)])
    return rule(run(bad), run(near_miss), group = 0, lane = 3, line = 2)

def copying(kind, count):
    def run():
        m = machine()
        m.mem.alloc(1 << 17, addr = DATA)
        m.call(kind + " [a0, a1, a2]", args = [DATA, DATA + 8, count])

    return run

def requiring(limit):
    def run():
        k = kernel()
        k.require(k.lc0 < limit, "too many lanes")
        machine().vpar(k, lb = 64)

    return run

ILLEGAL_PARAMETER = {
    "too-many-input-tiles": rule(block(inputs = [X] * 9), block(inputs = [X] * 8)),
    "too-many-output-tiles": rule(block(outputs = [u32[64]] * 5), block(outputs = [u32[64]] * 4)),
    "too-many-input-ggprs": rule(block(args = [0] * 13), block(args = [0] * 12)),
    "too-many-output-ggprs": rule(block(results = SAVED), block(results = SAVED[:4])),
    "input-ggpr-repeated": header("VPAR .k, [a0, %s]", "a0", "a1"),
    "output-ggpr-repeated": header("VPAR .k, ->[a0, %s]", "a0", "a1", trap = (4, 3)),
    "loop-bound-range": rule(block(lb = 65536), block(lb = 65535)),
    "tile-size": rule(block(outputs = ["T<512KB>"]), block(outputs = ["T<256KB>"])),
    "tile-list-last": header("BSTART.VPAR\nB.IOT T#1%s\nB.TEXT .k", "", ", last"),
    "tile-shape": header("TLOAD <LB0:%d, LB1:2, LB2:4, S32>, [a0], ->T<256B>", 5, 4),
    "acc-mismatch": header(MULTIPLY + CONVERT, 17, 16, line = 4),
    "acc-size": header(OPERANDS + "TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#2, T#1, ->ACC<%s>", "512B", "1KB", line = 3),
    "frame-size": header("BSTART\naddi a0, 64, ->sp\nFENTRY [ra ~ s1], sp!, %d", 16, 24, line = 3),
    "copy-length": rule(copying("MSET", 65536), copying("MSET", 65535), line = 1),
}

ILLEGAL_INSTRUCTION = {
    "matrix-type": header(OPERANDS + "TMATMUL <LB0:16, LB1:16, LB2:16, FP16, %s>, T#2, T#1, ->ACC<1KB>", "S16", "BF16", line = 3),
    "acc-empty": header(MULTIPLY + CONVERT % 16 + "%s" + CONVERT % 16, "", MULTIPLY, line = 5),
    "branch-target": header("BSTART IND\naddtpc .next, ->t\naddi t#1, %d, ->t\nsetc.tgt t#1\n.next: VPAR .k", 2, 0, address = 18),
    "system-call": header("BSTART.SYS\naddi zero, %d, ->x1\nacrc 1\nVPAR .k", 28, 29, line = 3),
    "bad-encoding": body("%s .over\n<unknown>\n.over: bstop", "b.z", "b.nz", line = 2),
    "stack-position": rule(block(outputs = ["S<256B>", u32[64]]), block(outputs = [u32[64], "S<256B>"])),
    "tile-empty": header("VPAR .k, %s", "T#2", "T#1"),
    "tile-released": header("VPAR .k, %s\nVPAR .k, T#1", "T#1", "T#1.reuse", line = 2),
    "global-access-in-vector-block": body("v.lwi [%s, 0], ->vt.w", "ri0.ud", "ta"),
    "not-allowed-in-block": body("%s zero, 1, ->t", "hl.addi", "addi"),
    "ggpr-write-not-reduce": body("%s, ->ro0.d", "l.addi zero.ud, 1", "v.rdadd lc0.uh", lambda text: block(text, results = ["a1"])),
    "reduce-output-is-input": body("v.rdadd %s.ud, ->ro0.d", "a1", "ri0", lambda text: block(text, results = ["a1"])),
    "ggpr-not-bound": body("l.addi %s, 0, ->t", "ri2", "ri1"),
    "queue-not-available": body("v.addi lc0.uh, 0, ->%s.w", "vm", "vu", lambda text: block(text, vs = 8)),
    "contiguous-needs-scalar": body(PUSH + "v.lw [ta, %svt#1.uw], ->vu.w", "lc0<<2, ", "", line = 2),
    "register-empty": body(PUSH + "v.addi %s.sw, 1, ->vu.w", "vt#2", "vt#1", line = 2),
    "register-released": body(PUSH + "v.addi vt#1%s.sw, 1, ->vu.w\nv.addi vt#1.sw, 1, ->vu.w", "", ".reuse", line = 3),
    "register-width-mismatch": body(PUSH + "v.addi vt#1.%s, 1, ->vu.w", "sd", "uw", line = 2),
    "bad-operand": body("v.bxu lc0.uh, 0, %d, ->vt.w", 17, 16),
    "ssr-unknown": body("ssrget %s, ->t", "0x26", "0x25"),
    "ssr-read-only": body("ssrset zero, %s", "0x24", "0x25"),
    "branch-out-of-body": rule(
        program("VPAR .a\nVPAR .k\n.a: b.nz .k"),
        program("VPAR .a\nVPAR .k\n.a: b.z .k"),
        group = 0,
        line = 3,
    ),
}

BRIDGE = {
    "bridge-illegal-read": body(OPEN + "addi %s, 0, ->u\n" + CLOSE, "t#1", "zero", line = 2),
    "bridge-width-mismatch": body("v.%s.brg [ta, 0], ->t.d\n" + CLOSE, "lhi", "lwui", line = 2),
    "bridge-multiple-stores": body(OPEN + CLOSE + "%s" + CLOSE, "", OPEN, line = 3),
    "bridge-store-without-load": body("%s" + CLOSE, "", OPEN),
    "bridge-unpaired-load": body(OPEN + "%sbstop", "", CLOSE, line = 2),
}

OUT_OF_BOUNDS = {
    "tile-not-bound": body("v.lwi [%s, 0], ->vt.w", "tb", "ta"),
    "store-to-input-tile": body("v.sw zero.uw, [%s, lc0<<2, lc1.uh<<8]", "ta", "to", lane = 0, address = TA),
    "local-load-out-of-range": body("v.lw [ta, lc0<<2, %s], ->vt.w", "lc1.uh", "zero.ud", group = 1, lane = 63, address = TA + 253),
    "local-store-out-of-range": body("v.sw zero.uw, [to, lc0<<2, lc1.uh<<%d]", 9, 8, group = 1, lane = 0, address = TO + 512),
}

MEMORY_FAULT = {
    "unmapped-load": body("v.lwi [ri0.ud, lc0<<2, %d], ->vt.w", 8, 0, mseq, trap = (1, 0), lane = 62, address = DATA + 256),
    "unmapped-store": body("v.swi.u zero.uw, [ri0.ud, lc0<<2, %d]", -1, 0, mseq, trap = (1, 3), lane = 0, address = DATA - 1),
    "readonly-store": body("v.swi zero.uw, [%s.ud, 8]", "ri1", "ri0", mseq, trap = (1, 3), lane = 0, address = ROM + 8),
    "misaligned-atomic": body(
        "v.slli lc0.uh, %d, ->vt.d\nv.add ri0.ud, vt#1.ud, ->vt.d\nv.sw.add [vt#1.ud], lc0.uw",
        1,
        2,
        mseq,
        trap = (1, 4),
        line = 3,
        lane = 1,
        address = DATA + 2,
    ),
}

RACE = {
    "write-write-race": body("v.sw zero.uw, [to, lc0<<2, lc1.uh<<%d]", 7, 8, group = 1, lane = 0, address = TO + 128),
    "read-write-race": body(
        "v.sw zero.uw, [to, lc0<<2, lc1.uh<<8]\nv.lw [to, lc0<<2, lc1.uh<<%d], ->vt.w",
        7,
        8,
        group = 1,
        line = 2,
        lane = 0,
        address = TO + 128,
    ),
}

UNDEFINED = {
    "tile-layout": header(OPERANDS + "TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, %s, ->ACC<1KB>", "T#1, T#2", "T#2, T#1", line = 3),
    "copy-overlap": rule(copying("MCOPY", 9), copying("MCOPY", 8), line = 1, address = DATA + 8),
    "lane-overlap": body("v.srli lc0.uh, %d, ->vt.w\nv.sw lc0.uw, [to, vt#1.uw<<2]", 1, 0, lambda text: block(text, lb = 64), line = 2, lane = 1, address = TO),
    "uninitialized-read": rule(
        block("v.lwi [ta, lc0<<2, 0], ->vt.w", inputs = [X[:40]]),
        block("v.lwi [ta, lc0<<2, 0], ->vt.w", inputs = [X[:40]], lb = 40),
        group = 0,
        line = 1,
        lane = 40,
        address = TA + 160,
    ),
    "store-past-length": rule(
        block("v.swi zero.uw, [to, lc0<<2, 0]", lb = 101, outputs = [u32[100]]),
        block("v.swi zero.uw, [to, lc0<<2, 0]", lb = 100, outputs = [u32[100]]),
        group = 1,
        line = 1,
        lane = 36,
        address = TO + 400,
    ),
    "bridge-source-changed": body(
        "v.lwi.brg [ri0.ud, 8], ->t.d\nv.sbi zero.ub, [ri0.ud, %d]\n" + CLOSE,
        11,
        12,
        mseq,
        line = 3,
        lane = 0,
        address = DATA + 8,
    ),
    "bridge-inactive-source": body(
        "v.cmp.lti lc0.uh, 5, ->p\n" + OPEN + "l.addi zero, %d, ->p\n" + CLOSE,
        0x3f,
        0x0f,
        line = 4,
        lane = 5,
    ),
    "non-uniform-scalar": body("v.srli lc0.uh, %d, ->vt.w\nl.addi vt#1.uw, 0, ->t", 5, 6, line = 2, lane = 32),
}

FLOAT = {
    "float-invalid": trapped("invalid", "v.fsqrt vt#1.fs", -1, 0),
    "float-divide-by-zero": trapped("divide_by_zero", "v.frecip vt#1.fs", 0, 1e-30),
    "float-overflow": trapped("overflow", "v.fmul vt#1.reuse.fs, vt#1.fs", 2e19, 1e19),
    "float-underflow": trapped("underflow", "v.fmul vt#1.reuse.fs, vt#1.fs", 1e-20, 2e-19),
    "float-inexact": trapped("inexact", "v.frecip vt#1.fs", 3, 4),
}

ASSERTION = {"assertion-failed": rule(requiring(63), requiring(64), group = 0, lane = 63, line = 2)}

LIMIT = {
    "group-limit": rule(block(options = dict(max_groups = 2), lb = 129), block(options = dict(max_groups = 2), lb = 128)),
    "block-limit": rule(program("VPAR .k\n" * 3, max_blocks = 2), program("VPAR .k\n" * 2, max_blocks = 2), line = 3),
    "step-limit": body("%sbstop", PUSH * 3, PUSH * 2, lambda text: block(text, options = dict(max_steps = 3)), line = 4),
}

# Each kind, with its rules and the trap code of those that name none.
KINDS = [
    ("illegal_parameter", ILLEGAL_PARAMETER, (4, 2)),
    ("illegal_instruction", ILLEGAL_INSTRUCTION, (0, 3)),
    ("bridge", BRIDGE, (0, 3)),
    ("out_of_bounds", OUT_OF_BOUNDS, (1, 6)),
    ("memory_fault", MEMORY_FAULT, None),
    ("race", RACE, None),
    ("undefined", UNDEFINED, None),
    ("float", FLOAT, None),
    ("assertion", ASSERTION, None),
    ("limit", LIMIT, None),
]
RULES = {id: (kind, case, case.trap or trap) for kind, table, trap in KINDS for id, case in table.items()}

def broken(id):
    kind, case, trap = RULES[id]
    e = assert.raises(case.bad, kind, rule = id)
    assert.eq(e.trap, trap)
    assert.eq((e.group, e.lane, e.line, e.address), case.where, "group, lane, line and address")
    assert.ne(e.message, "")

def near_miss(id):
    RULES[id][1].near_miss()

test_broken = cases(broken, id = list(RULES))
test_near_miss = cases(near_miss, id = list(RULES))

def test_every_rule_has_both_cases():
    assert.eq(sorted(RULES), sorted(rules()))
