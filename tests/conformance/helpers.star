"""What the conformance tests share."""

# The bases of the tiles in local space.
TA = 1 << 56
TO = 9 << 56

ONES = (1 << 64) - 1
BLOCKS = ["vpar", "vseq", "mpar", "mseq"]
UNSIGNED = {"b": u8, "h": u16, "w": u32, "d": u64}

_FLOATS = {"fh": f16, "bf": bf16, "fs": f32, "fd": f64}
_WIDTHS = {"fb": "b", "flb": "b", "fh": "h", "bf": "h", "fs": "w", "fd": "d"}
_WIDTHS.update({sign + width: width for sign in "su".elems() for width in UNSIGNED})
_FLAGS = ["NV", "DZ", "OF", "UF", "NX"]

def rows(table):
    """Returns the lines of a table, with single blanks between words."""
    return [" ".join(line.split()) for line in table.strip().splitlines()]

def flags(m):
    """Returns the names of the float flags that are set."""
    return [name for bit, name in enumerate(_FLAGS) if m.ssr["cstate"] >> (32 + bit) & 1]

def raises(fn, rule, **fields):
    """Checks that fn raises the rule, and those fields of the exception."""
    e = assert.raises(fn, rule = rule)
    assert.eq({name: getattr(e, name) for name in fields}, fields)
    return e

def lanes(m, body, *sources):
    """Loads i32 lists into vt#1, vu#1 and vm#1, runs the body, and returns vt#1 of every lane."""
    loads = ["v.lwi [%s, lc0<<2, 0], ->%s.w" % pair for pair in zip(["ta", "tb", "tc"], ["vt", "vu", "vm"])]
    text = "\n".join(loads[:len(sources)] + [body, "l.subi zero, 1, ->p", "v.swi vt#1.sw, [to, lc0<<2, 0]"])
    n = len(sources[0])
    return m.vpar(text, lb = n, inputs = [array(s, i32) for s in sources], outputs = [i32[n]]).out

def scalar(m, body, *args):
    """Runs a body in one group and returns t#1."""
    return m.mpar(body + "\nl.sdi t#1.ud, [to, 0]", args = list(args), outputs = [u64[1]]).out[0]

def _source(operand):
    """Splits an operand such as 3.sw.neg<<2 into its bits, its width and its suffixes."""
    parts = operand.split(".")
    for at, part in enumerate(parts):
        dtype = part.partition("<<")[0]
        if dtype in _WIDTHS:
            text = ".".join(parts[:at])
            bits = _FLOATS[dtype].bits(float(text)) if "." in text else int(text, 0)
            return struct(bits = bits & ONES, width = _WIDTHS[dtype], suffix = ".".join(parts[at:]))
    return None

def _program(instruction, form):
    """Returns a body that runs the instruction in one of its three forms, its sources and its width."""
    mnemonic, _, rest = instruction.partition(" ")
    setup, operands, sources, width = [], [], [], None
    for operand in rest.split(", "):
        source, n = _source(operand), len(sources)
        if operand.startswith("->"):
            width = operand[2:]
            operand = ("->t." if form == "scalar" else "->vt.") + width
        elif source:
            sources.append(source)
            register = "ri%d" % n
            if form == "per-lane":
                queue = ["vu", "vm", "vn"][n]
                setup.append("v.l%s [t%s, lc0.uh<<3], ->%s.%s" % (source.width, "abc"[n], queue, source.width))
                register = queue + "#1"
            operand = register + "." + source.suffix
        operands.append(operand)
    if form == "scalar":
        mnemonic = "l" + mnemonic[1:]
    store = "v.sdi %s, [to, lc0<<3, 0]" % ("t#1.ud" if form == "scalar" else "vt#1.u" + width)
    return "\n".join(setup + [mnemonic + " " + ", ".join(operands), store]), sources

def example(row):
    """Checks a row such as "v.fdiv 1.0.fs, 0.fs, ->w = 0x7F800000 DZ".

    A value stands where its register would. The instruction runs on scalar
    sources, on vector registers, and as its l. twin on the scalar lane.
    """
    instruction, _, result = row.partition(" = ")
    want, want_flags = int(result.split()[0], 0), result.split()[1:]
    for form in ["uniform", "per-lane", "scalar"]:
        m = machine()
        body, sources = _program(instruction, form)
        tiles = [full(64, s.bits, u64) for s in sources]
        r = m.vpar(body, lb = 64, inputs = tiles, args = [s.bits for s in sources], outputs = [u64[64]])
        assert.eq(hex(r.out[0]), hex(want), form)
        assert.eq(r.out, full(64, want, u64), form)
        assert.eq(flags(m), want_flags, form)
