"""Which rule is raised when two apply at once, for every pair that can.

Each subject below is a sound program with named slots. A flaw fills some slots
so that the program breaks one rule. Any two flaws that fill different slots can
be combined, and the program must then raise the rule that comes first.
"""

load("helpers.star", "TA", "TO")

# The architecture's order of precedence, for headers and for instructions.
HEADER_ORDER = """
    too-many-input-tiles too-many-output-tiles too-many-input-ggprs too-many-output-ggprs
    input-ggpr-repeated output-ggpr-repeated loop-bound-range tile-size tile-list-last
    reduce-output-is-input stack-position tile-empty tile-released group-limit block-limit
    matrix-type acc-empty acc-mismatch acc-size tile-layout tile-shape frame-size copy-length copy-overlap
    branch-target bad-encoding unmapped-load unmapped-store readonly-store uninitialized-read
""".split()

INSTRUCTION_ORDER = """
    bad-encoding global-access-in-vector-block not-allowed-in-block ggpr-write-not-reduce reduce-output-is-input
    ggpr-not-bound queue-not-available contiguous-needs-scalar
    bridge-illegal-read bridge-width-mismatch bridge-multiple-stores bridge-store-without-load bridge-unpaired-load
    register-empty register-released register-width-mismatch bad-operand ssr-unknown ssr-read-only branch-out-of-body
    tile-not-bound store-to-input-tile local-load-out-of-range local-store-out-of-range
    unmapped-load unmapped-store readonly-store misaligned-atomic write-write-race read-write-race
    uninitialized-read lane-overlap store-past-length bridge-source-changed bridge-inactive-source non-uniform-scalar
    float-invalid float-divide-by-zero float-overflow float-underflow float-inexact step-limit
""".split()

DATA = 0x10000  # 256 bytes
ROM = 0x20000  # 256 bytes that are read-only
BLANK = 0x30000  # 256 bytes that nothing has written
NOWHERE = 0x40000

def flaw(rule, **slots):
    return struct(rule = rule, slots = slots)

def subject(run, order, sound, flaws):
    return struct(run = run, order = order, sound = sound, flaws = flaws)

def new_machine(**options):
    m = machine(**options)
    m.mem.alloc(zeros(64, u32), addr = DATA)
    m.mem.alloc(zeros(64, u32), addr = ROM, readonly = True)
    m.mem.alloc(u32[64], addr = BLANK, written = False)
    return m

# Headers. Each runs after the same blocks, which leave these tiles:
#   T#1 and U#1 are the operands of a 16 x 16 multiply, which has filled ACC;
#   M#1 is like T#1 but only partly written; M#2 is released; N#1 was never pushed.
BEFORE = """
    TLOAD <LB0:16, FP16>, [a7], ->M<512B>
    TMOV M#1, ->T<512B>
    TLOAD.ND2NZ <LB0:16, LB1:1, FP16>, [a7], ->M<512B>
    TLOAD.ND2NZ <LB0:16, LB1:1, FP16, Zero>, [a7], ->T<512B>
    TLOAD.ND2ZN <LB0:16, LB1:1, FP16, Zero>, [a7], ->U<512B>
    TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#1.reuse, U#1.reuse, ->ACC<1KB>
    {before}
"""
BLOCKS_BEFORE = 7

def run_header(slots):
    m = new_machine(max_groups = 100, max_blocks = BLOCKS_BEFORE + slots["blocks"])
    m.reg.a7, m.reg.a0, m.reg.a1, m.reg.a2 = DATA, slots["a0"], slots["a1"], slots["a2"]
    m.reg.sp, m.reg.ra = slots["sp"], slots["ra"]
    m.run((BEFORE + slots["text"]).format(**slots))

def header(text, flaws, **sound):
    defaults = dict(text = text, before = "BSTART", blocks = 1, a0 = DATA, a1 = DATA + 128, a2 = 8, sp = DATA, ra = 0, last = "last", extra = "")
    return subject(run_header, HEADER_ORDER, defaults | sound, flaws + [flaw("block-limit", blocks = 0)])

def inputs(*slots):
    return [flaw("tile-empty", **{slot: "N#1"}) for slot in slots] + [flaw("tile-released", **{slot: "M#2"}) for slot in slots]

SPLIT = [flaw("tile-list-last", last = ""), flaw("loop-bound-range", extra = "B.DIMI 65536, ->lb2")]
EMPTY_ACC = flaw("acc-empty", before = "ACCCVT <FP32>, ->U<1KB>", b = "U#2")

HEADERS = {
    "vector block": header(
        """BSTART.VPAR
        B.DIMI {lb1}, ->lb1
        B.IOT {a}, {b}, ->{first}
        {tiles_in}
        {tiles_out}
        B.IOT {last} ->T<{size}>
        B.IOR a0, {arg}, {shared}, ->a2
        B.IOR , ->{result}
        B.IOR , ->a3
        {args}
        {results}
        {extra}
        B.TEXT .k
        .k: bstop""",
        SPLIT + inputs("a", "b") + [
            flaw("too-many-input-tiles", tiles_in = "B.IOT T#1, T#1\n" * 4),
            flaw("too-many-output-tiles", tiles_out = "B.IOT ->T<1KB>\n" * 3),
            flaw("too-many-input-ggprs", args = "B.IOR s0, s1, s2\nB.IOR s3, s4, s5\nB.IOR s6, s7, s8\nB.IOR x0"),
            flaw("too-many-output-ggprs", results = "B.IOR , ->x1\nB.IOR , ->x2"),
            flaw("input-ggpr-repeated", arg = "a0"),
            flaw("output-ggpr-repeated", result = "a2"),
            flaw("tile-size", size = "300B"),
            flaw("reduce-output-is-input", shared = "a3"),
            flaw("stack-position", first = "S<256B>"),
            flaw("group-limit", lb1 = 101),
        ],
        lb1 = 1, a = "T#1", b = "U#1", first = "T<1KB>", size = "1KB", arg = "a1", shared = "a5", result = "a4",
        tiles_in = "", tiles_out = "", args = "", results = "",
    ),
    "multiply": header(
        """BSTART.CUBE TMATMUL.ACC, FP16
        B.DATR {second}
        B.DIMI {m}, ->lb0
        B.DIMI 16, ->lb1
        B.DIMI {k}, ->lb2
        B.IOT {a}, {b} {last} ->acc<{size}>
        {extra}""",
        SPLIT + inputs("a", "b") + [
            EMPTY_ACC,
            flaw("tile-size", size = "1500B"),
            flaw("tile-size", size = "300B"),  # and acc-size, at once
            flaw("matrix-type", second = "S16"),
            flaw("acc-mismatch", m = 15, before = "BSTART"),
            flaw("acc-size", size = "512B"),
            flaw("tile-layout", a = "U#1"),
            flaw("tile-layout", b = "T#1"),
            flaw("tile-shape", k = 32),
            flaw("uninitialized-read", a = "M#1"),
        ],
        second = "FP16", m = 16, k = 16, a = "T#1", b = "U#1", size = "1KB",
    ),
    "ACCCVT": header(
        """BSTART.CUBE ACCCVT, FP32
        B.DATR NZ2ND, {second}
        B.DIMI {rows}, ->lb0
        B.IOT {last} ->T<{size}>
        {extra}""",
        SPLIT + [
            EMPTY_ACC,
            flaw("tile-size", size = "1500B"),
            flaw("matrix-type", second = "S4x2"),
            flaw("acc-mismatch", rows = 17, before = "BSTART"),
            flaw("tile-shape", size = "256B"),
        ],
        second = "FP32", rows = 16, size = "2KB",
    ),
    "TSTORE": header(
        """BSTART.TSTORE FP16
        B.DATR {layout}
        B.DIMI {columns}, ->lb0
        B.DIMI 2, ->lb1
        B.DIMI 16, ->lb2
        {tiles_in}
        B.IOT {a} {last}
        B.IOR a0, {stride}
        {extra}""",
        SPLIT + inputs("a") + [
            flaw("too-many-input-tiles", tiles_in = "B.IOT T#1, T#1\n" * 4),
            flaw("tile-layout", layout = "ZN2ND"),
            flaw("tile-shape", columns = 17),
            # The second row goes to the address a0 + a2.
            flaw("unmapped-store", a2 = 0x8000),
            flaw("readonly-store", a0 = ROM),
            flaw("uninitialized-read", a = "M#1"),
        ],
        layout = "NZ2ND", columns = 16, a = "T#1", tiles_in = "", stride = "a2", a2 = 32,
    ),
    "TLOAD": header(
        """BSTART.TLOAD FP16
        B.DIMI {columns}, ->lb0
        B.DIMI 2, ->lb1
        B.DIMI 16, ->lb2
        {tiles_out}
        B.IOT {last} ->T<{size}>
        B.IOR a0, a2
        {extra}""",
        SPLIT + [
            flaw("too-many-output-tiles", tiles_out = "B.IOT ->T<1KB>\n" * 8),
            flaw("tile-size", size = "1500B"),
            flaw("tile-shape", columns = 17),
            flaw("unmapped-load", a2 = 0x8000),
            flaw("uninitialized-read", a0 = BLANK),
        ],
        columns = 16, size = "1KB", tiles_out = "", a2 = 32,
    ),
    "TCVT": header(
        "TCVT {layout}, <LB0:{columns}, LB2:16, FP16, {second}>, {a}, ->T<{size}>",
        inputs("a") + [
            flaw("tile-size", size = "1500B"),
            flaw("matrix-type", second = "S4x2"),
            flaw("tile-layout", layout = "ZN2ND"),
            flaw("tile-shape", columns = 17),
        ],
        layout = "NZ2ND", columns = 16, second = "FP32", a = "T#1", size = "1KB",
    ),
    "MCOPY": header("MCOPY [a0, a1, a2]", [
        flaw("copy-length", a2 = 65536),
        flaw("copy-overlap", a1 = DATA + 4, a0 = DATA),
        flaw("unmapped-load", a1 = NOWHERE),
        flaw("unmapped-store", a0 = NOWHERE + 64),
        flaw("readonly-store", a0 = ROM),
        flaw("uninitialized-read", a1 = BLANK),
    ]),
    # Here the source alone makes the overlap, wherever the two ranges lie.
    "MCOPY that overlaps": header("MCOPY [a0, {source}, a2]", [
        flaw("copy-overlap", source = "a0"),
        flaw("copy-length", a2 = 65536),
        flaw("copy-overlap", source = "s0", before = "BSTART\naddi a0, 4, ->s0"),
        flaw("copy-overlap", source = "s0", before = "BSTART\naddi a0, 4, ->s0", a0 = NOWHERE),
        flaw("copy-overlap", source = "s0", before = "BSTART\naddi a0, 4, ->s0", a0 = BLANK),
        flaw("unmapped-store", a0 = DATA - 1),
        flaw("readonly-store", a0 = ROM),
    ], source = "a1"),
    # A word that decodes to nothing has no operands, so only a limit can meet its rule.
    "unknown word": header("{word}", [flaw("bad-encoding", word = "<unknown>")], word = "BSTART", before = "MSET [a0, a1, a2]"),
    "FENTRY": header("FENTRY [ra ~ s0], sp!, {size}", [
        flaw("frame-size", size = 8),
        flaw("unmapped-store", sp = NOWHERE),
        flaw("readonly-store", sp = ROM + 64),
    ], size = 16, sp = DATA + 64),
    "FRET.RA": header("FRET.RA [s0 ~ s1], sp!, {size}\n.end:", [
        flaw("frame-size", size = 8),
        flaw("branch-target", before = "BSTART\nc.movi 1, ->ra"),
        flaw("unmapped-load", sp = NOWHERE),
        flaw("uninitialized-read", sp = BLANK),
    ], size = 16, before = "BSTART\nsetret .end, ->ra"),
}

# Instructions. Each runs in the second of two groups of 8 lanes, under VS8.
# The first group has written to+0 and DATA+0, and read DATA+8. In the second:
#   vt#1 has the lane numbers, vt#2 is released and vt#3 is empty;
#   vu#1 has an address for each lane; u#4 is the handle of an open bridge entry.
BODY = """
        b.ne      lc1, zero, .second
        l.swi     zero, [to, 0]
        {first_read}
        {first_group}
        bstop
.second:
        v.ld      [ta, lc0<<3], ->vu.d
        v.addi    lc0.uh, 0, ->vt.w
        v.addi    vt#1.uw, 0, ->vt.w
        v.swi     vt#1.reuse.uw, [to, lc0<<2, 64]
        {narrow}
        v.lwi.brg [to, lc0<<2, 64], ->u.d
        l.subi    zero, 1, ->p
        addi      zero, 0, ->u
        addi      zero, 0, ->u
        addi      zero, 0, ->u
        {complete}
        {change}
"""
STEPS_BEFORE = 13
NOTHING = "setc.tgt zero"
OUTPUT_WORDS = 50

# Dividing 3.0 by each of these, which are in ri2 onward, sets its flag.
DIVISORS = {"invalid": 0x7F800001, "divide_by_zero": 0, "overflow": 1, "underflow": f32.bits(3e38), "inexact": f32.bits(7.0)}

def run_instruction(slots):
    m = new_machine(max_steps = STEPS_BEFORE + slots["steps"], trap = slots["trap"], ignore = slots["ignore"])
    addresses = [slots.get("lane%d" % i, slots["base"] + slots["stride"] * i) for i in range(8)]
    first_group = "swi zero, [ri0, 0]\nlwi [ri0, 8], ->t" if slots["kind"] == "mpar" else ""
    text = (BODY + slots["text"]).format(first_group = first_group, **slots) + "\n.end: " + slots["end"]
    getattr(m, slots["kind"])(
        text,
        lb = (8, 2),
        vs = 8,
        inputs = [array(addresses, u64)],
        outputs = [u32[OUTPUT_WORDS]],
        args = [DATA, f32.bits(3.0)] + DIVISORS.values(),
        results = ["a1"],
    )

COMPLETE = "v.swi.brg u#4.ud, [to, lc0<<2, 96]"

def instruction(text, flaws, **sound):
    defaults = dict(text = text, kind = "mpar", steps = 100, trap = [], ignore = [], first_read = NOTHING, base = 0, stride = 4, end = COMPLETE, term = "")
    defaults.update(narrow = NOTHING, complete = NOTHING, change = NOTHING)
    return subject(run_instruction, INSTRUCTION_ORDER, defaults | sound, flaws + [flaw("step-limit", steps = 0)])

def scalar_source(slot, suffix = ""):
    names = {"reduce-output-is-input": "ro0", "ggpr-not-bound": "ri9", "bridge-illegal-read": "u#4", "register-empty": "t#4", "tile-not-bound": "tb"}
    return [flaw(rule, **{slot: name + suffix}) for rule, name in names.items()]

def source(slot, suffix = ".uw", wider = ".ud"):
    names = {"queue-not-available": "vm#1" + suffix, "register-released": "vt#2" + suffix, "register-width-mismatch": "vt#1" + wider}
    return scalar_source(slot, suffix) + [flaw(rule, **{slot: name}) for rule, name in names.items()]

SCALAR_DEST = [flaw("ggpr-write-not-reduce", d = "a1"), flaw("bridge-unpaired-load", d = "u")]
DEST = SCALAR_DEST + [flaw("queue-not-available", d = "vm.w")]
GLOBAL = [flaw("global-access-in-vector-block", kind = "vpar")]
OFFSET = source("offset") + [flaw("contiguous-needs-scalar", term = "lc0<<2, ")]

# The earlier a rule comes, the higher is its lane, so that the lowest lane cannot be what wins.
LOCAL_LOAD = [flaw("local-load-out-of-range", lane7 = TA + 256), flaw("read-write-race", lane6 = TO), flaw("uninitialized-read", lane5 = TO + 8)]
GLOBAL_LOAD = [flaw("unmapped-load", lane7 = NOWHERE), flaw("read-write-race", lane6 = DATA), flaw("uninitialized-read", lane5 = BLANK)]
LOCAL_STORE = [
    flaw("store-to-input-tile", lane7 = TA),
    flaw("local-store-out-of-range", lane6 = TO + 256),
    flaw("write-write-race", lane5 = TO),
    flaw("read-write-race", lane1 = TO + 16, first_read = "l.lwi [to, 16], ->t", ignore = ["uninitialized-read"]),
    flaw("lane-overlap", lane4 = TO + 8, lane3 = TO + 8),
    flaw("store-past-length", lane2 = TO + 4 * OUTPUT_WORDS),
]
GLOBAL_WRITE = [
    flaw("unmapped-store", lane7 = NOWHERE),
    flaw("readonly-store", lane6 = ROM),
    flaw("write-write-race", lane4 = DATA),
    flaw("read-write-race", lane3 = DATA + 8),
]
GLOBAL_STORE = GLOBAL_WRITE + [flaw("lane-overlap", lane2 = DATA + 16, lane1 = DATA + 16)]
BRIDGE = [
    flaw("bridge-width-mismatch", size = "h", term = "", handle = "u#4"),
    flaw("contiguous-needs-scalar", size = "h", term = "lc0<<1, "),  # and the width, at once
    flaw("bridge-multiple-stores", complete = COMPLETE),
    flaw("bridge-store-without-load", handle = "zero", complete = NOTHING),
    flaw("bridge-source-changed", change = "l.swi zero, [to, 68]"),
    flaw("bridge-inactive-source", narrow = "v.cmp.nei lc0.uh, 0, ->p", complete = NOTHING),
]

def on_lane_0(flaws):
    """Moves flaws to every lane, for an instruction that runs once."""
    return [flaw(f.rule, base = f.slots.values()[0]) for f in flaws] + [flaw("non-uniform-scalar", lane7 = 0)]

def through_t(flaws):
    """Moves flaws to t#1, for an instruction that cannot name a vector register."""
    return [flaw(f.rule, change = "l.addli zero, %d, ->t" % f.slots.values()[0]) for f in flaws]

LOAD = "v.lw{local} [vu#1.ud, {term}{offset}], ->{d}"
STORE = "v.sw{local} {a}, [vu#1.ud, {term}{offset}]"
STORE_BRIDGE = "v.s{size}.brg{local} {handle}, [vu#1.ud, {term}{offset}]"
IN_TILE = dict(local = ".local", offset = "zero", base = TO + 128)
IN_MEMORY = dict(local = "", offset = "zero", base = DATA + 128)

INSTRUCTIONS = {
    "float": instruction(
        "v.fmadd {a}, {b}, {c}, ->{d}{mode}",
        source("a", ".fs", ".fd") + source("b", ".fs", ".fd") + DEST + [flaw("bad-operand", mode = ", rhb"), flaw("non-uniform-scalar", c = "vt#1.fs", d = "t")],
        a = "ri1.fs", b = "ri1.fs", c = "zero.fs", d = "vt.w", mode = "",
    ),
    # Here vt#1 holds 3.0 in the first lane, and a little more in each of the others.
    "float that runs once": instruction(
        "l.fdiv {a}, {b}, ->{d}{mode}",
        source("a", ".fs", ".fd") + SCALAR_DEST + [flaw("bad-operand", mode = ", rhb"), flaw("non-uniform-scalar", a = "vt#1.fs")] +
        [flaw("float-" + name.replace("_", "-"), b = "ri%d.fs" % (2 + i), trap = [name]) for i, name in enumerate(DIVISORS)],
        a = "ri1.fs", b = "ri1.fs", d = "t", mode = "", change = "v.add vt#1.uw, ri1.uw, ->vt.w",
    ),
    # The two words of each address are the dividend and the divisor.
    "float traps": instruction(
        "v.fdiv vt#1.fs, vt#2.fs, ->vt.w",
        [
            flaw(rule, **{"lane%d" % lane: f32.bits(divisor) << 32 | f32.bits(dividend)})
            for rule, lane, dividend, divisor in [
                ("float-invalid", 7, 0.0, 0.0),
                ("float-divide-by-zero", 6, 1.0, 0.0),
                ("float-overflow", 5, 1e30, 1e-30),
                ("float-underflow", 4, 1e-30, 1e30),
                ("float-inexact", 3, 1.0, 3.0),
            ]
        ],
        base = f32.bits(1.0) << 32 | f32.bits(1.0), stride = 0, trap = ["invalid", "divide_by_zero", "overflow", "underflow", "inexact"],
        complete = "v.srli vu#1.reuse.ud, 32, ->vt.w", change = "v.addi vu#1.ud, 0, ->vt.w",
    ),
    "unknown word": instruction("{word}", [flaw("bad-encoding", word = "<unknown>")], word = NOTHING),
    "short form": instruction(
        "{op} {a}, 0, ->{d}",
        scalar_source("a") + SCALAR_DEST + [flaw("not-allowed-in-block", op = "hl.addi")],
        op = "addi", a = "zero", d = "t",
    ),
    "short load": instruction(
        "{op} [t#1, 0], ->t",
        GLOBAL + [flaw("not-allowed-in-block", op = "c.lwi")] + through_t(GLOBAL_LOAD),
        op = "lwi", change = "addi ri0, 16, ->t",
    ),
    "short store": instruction(
        "{op} zero, [t#1, 0]",
        GLOBAL + [flaw("not-allowed-in-block", op = "c.swi")] + through_t(GLOBAL_WRITE),
        op = "swi", change = "addi ri0, 16, ->t",
    ),
    "system register": instruction(
        "ssrswap {a}, {id}, ->{d}",
        scalar_source("a") + SCALAR_DEST + [flaw("ssr-unknown", id = "0x26"), flaw("ssr-read-only", id = "cycle")],
        a = "zero", id = "gp", d = "t",
    ),
    # A tile that is not bound has no address, so a jump to it has no target.
    "jump": instruction("{op} {a}", scalar_source("a")[:-1] + [flaw("branch-out-of-body", op = "jr")], op = "setc.tgt", a = "ri0"),
    "load from a tile": instruction(LOAD, OFFSET + DEST + LOCAL_LOAD, d = "vt.w", **(IN_TILE | dict(base = TA))),
    "load from memory": instruction(LOAD, OFFSET + DEST + GLOBAL + GLOBAL_LOAD, d = "vt.w", **IN_MEMORY),
    "scalar load from a tile": instruction(LOAD, on_lane_0(LOCAL_LOAD), d = "t", stride = 0, **(IN_TILE | dict(base = TA))),
    "scalar load from memory": instruction(LOAD, GLOBAL + on_lane_0(GLOBAL_LOAD), d = "t", stride = 0, **IN_MEMORY),
    "store to a tile": instruction(STORE, source("a") + OFFSET + LOCAL_STORE, a = "vt#1.uw", **IN_TILE),
    "store to memory": instruction(STORE, source("a") + OFFSET + GLOBAL + GLOBAL_STORE, a = "vt#1.uw", **IN_MEMORY),
    "bridge to a tile": instruction(STORE_BRIDGE, OFFSET + BRIDGE + LOCAL_STORE, size = "w", handle = "u#4", end = "bstop", **IN_TILE),
    "bridge to memory": instruction(STORE_BRIDGE, OFFSET + BRIDGE + GLOBAL + GLOBAL_STORE, size = "w", handle = "u#4", end = "bstop", **IN_MEMORY),
    "atomic": instruction(
        "v.lw.add [vu#1.ud], {a}, ->{d}",
        source("a") + DEST + GLOBAL + GLOBAL_WRITE + [
            flaw("bad-operand", d = "vt.h"),
            flaw("misaligned-atomic", lane5 = DATA + 33),
            flaw("uninitialized-read", lane2 = BLANK),
        ],
        a = "vt#1.uw", d = "vt.w", base = DATA + 128,
    ),
    "scalar atomic": instruction(
        "v.lw.add [vu#1.ud], zero.uw, ->t",
        on_lane_0(GLOBAL_WRITE + [flaw("misaligned-atomic", lane = DATA + 33), flaw("uninitialized-read", lane = BLANK)]),
        base = DATA + 128, stride = 0,
    ),
}

def first_wins(s):
    s.run(s.sound)
    for i, a in enumerate(s.flaws):
        assert.eq(assert.raises(lambda: s.run(s.sound | a.slots)).rule, a.rule, a.slots)
        for b in s.flaws[:i]:
            if a.rule != b.rule and not [slot for slot in a.slots if slot in b.slots]:
                want = min(a.rule, b.rule, key = s.order.index)
                got = assert.raises(lambda: s.run(s.sound | a.slots | b.slots)).rule
                assert.eq(got, want, "%s %s with %s %s" % (a.rule, a.slots, b.rule, b.slots))

test_header = cases(first_wins, s = HEADERS)
test_instruction = cases(first_wins, s = INSTRUCTIONS)

def test_a_scalar_block_refuses_an_instruction_before_it_looks_at_the_operands():
    for text in ["v.lw [vt#1, lc0<<2], ->vm.w", "v.swi.brg zero, [to, 0]", "l.fadd zero.fs, zero.fd, ->t", "jr zero", "acrc 2"]:
        assert.raises(lambda: m.run("BSTART\n" + text), rule = "not-allowed-in-block")
