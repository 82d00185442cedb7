"""Which exception wins, when one is raised at all, and what ignoring one does."""

load("helpers.star", "TO", "raises", "rows")

X = arange(64, u32)

def header_precedence(row):
    rule, _, header = row.partition(" ")
    m.tiles.push("T", X)
    raises(lambda: m.run("VPAR .k, %s\n.k: v.lwi [th, 0], ->vt.w" % header), rule)

# Each header but the last also breaks the rule of the row below it.
test_header_precedence = cases(header_precedence, row = rows("""
    too-many-input-tiles    T#1, T#1, T#1, T#1, T#1, T#1, T#1, T#1, T#1, ->T<1KB>, T<1KB>, T<1KB>, T<1KB>, T<1KB>
    too-many-output-tiles   [a0, a1, a2, a3, a4, a5, a6, a7, s1, s2, s3, s4, s5], ->T<1KB>, S<1KB>, T<1KB>, T<1KB>, T<1KB>
    too-many-input-ggprs    [a0, a1, a2, a3, a4, a5, a6, a7, s1, s2, s3, s4, s5], ->[x0, x1, x2, x3, s8]
    too-many-output-ggprs   [a0, a0], ->[x0, x1, x2, x3, s8]
    input-ggpr-repeated     [a0, a0], ->[a1, a1]
    output-ggpr-repeated    <LB0:a0+65536>, ->[a1, a1]
    loop-bound-range        <LB0:a0+65536>, ->T<a0>
    tile-size               [a1], ->T<a0>, [a1]
    reduce-output-is-input  [a1], ->S<1KB>, T<1KB>, [a1]
    stack-position          U#1, ->S<1KB>, T<1KB>
    tile-empty              <LB0:65535, LB1:65535>, U#1
    group-limit             <LB0:65535, LB1:65535>
"""))

def run(instruction, before = ""):
    """Runs an instruction with vt#1 live, vt#2 released and an open handle in t#1."""
    return lambda: m.vpar("""
        v.addi lc0.uh, 0, ->vt.w
        v.addi vt#1.uw, 0, ->vt.w
        v.lwi.brg [ta, 0], ->t.d
        %s
        %s
    """ % (before, instruction), lb = 64, vs = 8, inputs = [X], outputs = [u32[64]], args = [0], results = ["a1"])

# These rules need no address. Each instruction also breaks a later rule.
STATIC = rows("""
    global-access-in-vector-block  v.lwi [ri5.ud, 0], ->vm.w
    ggpr-write-not-reduce          l.addi ro0, 0, ->ro0.d
    reduce-output-is-input         v.add ri5.sw, a1.sw, ->vt.w
    ggpr-not-bound                 v.add vm#1.sw, ri5.sw, ->vt.w
    queue-not-available            v.lw [ta, lc0<<2, vt#1.uw], ->vm.w
    contiguous-needs-scalar        v.sw t#1.uw, [to, lc0<<2, vt#1.uw<<2]
    bridge-illegal-read            v.sdi.brg.local t#1.ud, [t#1.ud, 0]
    bridge-illegal-read            v.add vu#1.sw, t#1.sw, ->vt.w
    bridge-width-mismatch          v.sd.brg t#1.ud, [to, vu#1.uw<<3]
    bridge-store-without-load      v.swi.brg u#1.ud, [to, 0]
    register-empty                 v.add vt#2.sw, vu#1.sw, ->vt.w
    register-released              v.add vt#1.sd, vt#2.sw, ->vt.w
    register-width-mismatch        v.bxu vt#1.uh, 0, 32, ->vt.w
    bad-operand                    v.bxu tb.uh, 0, 32, ->vt.w
    tile-not-bound                 v.swi zero.uw, [tb, 4096]
""")

def instruction_precedence(row, mask):
    rule, _, instruction = row.partition(" ")
    raises(run(instruction, "l.addi zero, %d, ->p" % mask), rule, line = 6, lane = None)

test_instruction_precedence = cases(instruction_precedence, row = STATIC, mask = {"lanes on": 0xff, "lanes off": 0})

def branched_over(row):
    run("j .end\n%s\n.end: v.swi.brg t#1.ud, [to, 0]" % row.partition(" ")[2])()

test_branched_over = cases(branched_over, row = STATIC)

def test_the_earlier_rule_beats_the_lower_lane():
    part = m.tiles.push("T", X[:1])
    raises(lambda: m.vpar("v.lwi [ta, lc0<<2, 4], ->vt.w", lb = 64, inputs = [part]), "local-load-out-of-range", lane = 63)
    raises(lambda: m.vpar("v.swi zero.uw, [to, lc0<<2, 4]", lb = 64, outputs = [u32[1]]), "local-store-out-of-range", lane = 63)
    rom = m.mem.alloc(u32[8], readonly = True)
    raises(lambda: m.mpar("v.swi zero.uw, [ri0.ud, lc0<<2, 0]", lb = 64, args = [rom]), "unmapped-store", lane = 8)
    raises(lambda: m.mpar("v.sw.add [ri0.ud], zero.uw", args = [rom.addr + 1]), "readonly-store")

def test_the_lowest_active_lane_is_reported():
    body = "l.addi zero, 0xa0, ->p\nv.lwi [ta, lc0<<2, 256], ->vt.w"
    raises(lambda: m.vpar(body, lb = 64, inputs = [X]), "local-load-out-of-range", lane = 5)

def test_the_lowest_group_is_reported():
    body = "v.lw [ta, lc1.uh<<2], ->vt.w"
    for threads in [1, 4]:
        raises(lambda: machine(threads = threads).vpar(body, lb = (64, 5000), inputs = [X]), "local-load-out-of-range", group = 64)

def test_a_straddling_store_is_not_inside_the_input():
    raises(lambda: m.vpar("v.swi.u zero.uw, [ta, 253]", inputs = [X]), "local-store-out-of-range")
    raises(lambda: m.vpar("l.addi ta, 8, ->t\nv.swi.local zero.uw, [t#1.ud, 0]", inputs = [X]), "store-to-input-tile")

def test_an_endless_loop_is_stopped():
    raises(lambda: machine(max_steps = 1000).vpar(".spin: j .spin"), "step-limit")

def test_the_step_limit_is_for_each_group():
    assert.eq(len(machine(max_steps = 2).vpar("addi zero, 1, ->t", lb = (1, 50)).groups), 50)

def test_the_state_at_a_fault_can_be_read():
    e = catch(lambda: m.vpar("v.slli lc0.uh, 3, ->vt.w\nv.lw [ta, vt#1.uw], ->vu.w", lb = 64, inputs = [X]))
    assert.eq((e.kind, e.lane, e.line, e.state.state), ("out_of_bounds", 32, 2, "faulted"))
    assert.eq(e.state.lanes[e.lane].reg("vt#1.uw"), 256)
    assert.true(e.instruction.startswith("v.lw"))

# Races

def race(first, second, rule, kind):
    """Group 0 runs one access on a word, and group 1 the other."""
    body = "b.ne lc1, zero, .second\n%s\nbstop\n.second: %s" % (first, second)
    go = lambda: getattr(m, kind)(body, lb = (1, 2), args = [m.mem.alloc(8)])
    if kind == "mseq" or not rule:
        go()
        return
    e = raises(go, rule, group = 1, lane = 0, line = 4)
    assert.eq((e.other.group, e.other.lane, e.other.line), (0, 0, 2))

LOAD = "v.lwi [ri0.ud, 0], ->vt.w"
STORE = "v.swi zero.uw, [ri0.ud, 0]"
ATOMIC = "v.sw.add [ri0.ud], zero.uw"

test_race = cases(lambda pair, kind: race(kind = kind, *pair), kind = ["mpar", "mseq"], pair = {
    "load, load": (LOAD, LOAD, None),
    "load, store": (LOAD, STORE, "read-write-race"),
    "store, load": (STORE, LOAD, "read-write-race"),
    "equal stores": (STORE, STORE, "write-write-race"),
    "one shared byte": (STORE, "v.swi.u zero.uw, [ri0.ud, 3]", "write-write-race"),
    "neighbours": (STORE, "v.sbi zero.ub, [ri0.ud, 4]", None),
    "atomic, atomic": (ATOMIC, ATOMIC, None),
    "atomic, load": (ATOMIC, LOAD, "read-write-race"),
    "load, atomic": (LOAD, ATOMIC, "read-write-race"),
    "atomic, store": (ATOMIC, STORE, "write-write-race"),
    "store, atomic": (STORE, ATOMIC, "write-write-race"),
})

def test_a_race_names_the_last_writer_or_the_first_reader():
    e = raises(lambda: m.vpar("v.swi zero.uw, [to, 0]", lb = 65, outputs = [u32[1]]), "write-write-race", address = TO)
    assert.eq((e.other.group, e.other.lane), (0, 63))
    body = "addi zero, 2, ->t\nb.eq lc1, t#1, .store\n%s\nbstop\n.store: %s" % (LOAD, STORE)
    e = raises(lambda: m.mpar(body, lb = (64, 3), args = [m.mem.alloc(4)]), "read-write-race", group = 2)
    assert.eq((e.other.group, e.other.lane, e.other.line), (0, 0, 3))

def test_groups_may_share_reads_and_write_neighbouring_bytes():
    r = m.vpar("v.lbi [ta, 4], ->vt.b\nv.sb vt#1.ub, [to, lc1.uh]", lb = (64, 5), inputs = [X], outputs = [u8[5]])
    assert.eq(r.out, [1] * 5)

def test_blocks_do_not_race_with_each_other():
    buf = m.mem.alloc(u32[1])
    for value in [1, 2]:
        m.mpar("v.swi ri1.uw, [ri0.ud, 0]", args = [buf, value])
    assert.eq(buf, [2])

# Ignoring

def ignored(case, by):
    kind, rule, body, want = case
    go = lambda m: m.mpar(body, lb = (4, 2), args = [m.mem.alloc(X)], outputs = [u32[4]]).out
    assert.raises(lambda: go(machine(ignore = ["bridge-inactive-source" if kind == "race" else "race"])), kind, rule = rule)
    assert.eq(go(machine(ignore = [kind if by == "kind" else rule])), want)

FIRST_GROUP = "b.ne lc1, zero, .end\n%s\n.end: bstop"

test_ignored = cases(ignored, by = ["kind", "rule"], case = {
    "the last group wins": ("race", "write-write-race", "v.swi lc1.uh, [to, lc0<<2, 0]", [1] * 4),
    "a later group sees the store": ("race", "read-write-race", """
        v.sw lc1.uh, [to, lc1.uh<<2]
        v.lwi [to, 0], ->vt.w
    """, [0, 1, None, None]),
    "unwritten bytes are 0": ("undefined", "uninitialized-read", FIRST_GROUP % """
        v.lwi [to, lc0<<2, 0], ->vt.w
        v.swi vt#1.sw, [to, lc0<<2, 0]
    """, [0] * 4),
    "a store past the length": ("undefined", "store-past-length", FIRST_GROUP % "v.swi lc0.uh, [to, lc0<<2, 8]", [None, None, 0, 1]),
    "a bridge copies at the store": ("undefined", "bridge-source-changed", FIRST_GROUP % """
        v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
        v.swi zero.uw, [ri0.ud, 8]
        v.swi.brg t#1.ud, [to, lc0<<2, 0]
    """, [0, 1, 0, 3]),
    "lanes without a source are skipped": ("undefined", "bridge-inactive-source", FIRST_GROUP % """
        l.addi zero, 0b0110, ->p
        v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
        l.addi zero, 0b1111, ->p
        v.swi.brg t#1.ud, [to, lc0<<2, 0]
    """, [None, 1, 2, None]),
    "the lowest active lane is taken": ("undefined", "non-uniform-scalar", FIRST_GROUP % """
        l.addi zero, 0b1100, ->p
        l.addi lc0.uh, 10, ->t
        l.swi t#1.uw, [to, 0]
    """, [12, None, None, None]),
})

def test_ignoring_one_rule_leaves_the_rest_of_its_kind():
    lax = machine(ignore = ["uninitialized-read"])
    raises(lambda: lax.vpar("v.swi zero.uw, [to, 4]", outputs = [u32[1]]), "store-past-length")

def test_what_hardware_raises_cannot_be_ignored():
    assert.fails(lambda: machine(ignore = ["unmapped-load"]), "unmapped-load")
    assert.fails(lambda: machine(ignore = ["races"]), "race")

def test_hints_fit_the_fault():
    def text(body, **header):
        return str(catch(lambda: m.vpar(body, **header)))

    for got, want in [
        (text("addi a3, 0, ->t", args = [1, "a1"], results = ["a0"]), "it binds ri0, ri1 (a1), ro0 (a0)"),
        (text("v.swi zero, [to, 0]", outputs = ["S<256B>"]), "it binds ts (to1)"),
        (text("v.mov lc0, ->vt.w\nv.mov vt#1, ->vt.w"), "a source without a type"),
        (text("v.fadd lc0.fs, zero, ->vt.w"), "a source without a type is fd"),
        (text("bstop", lb = 65536), "spread the iterations"),
    ]:
        assert.true(want in got, got)
    assert.true("spread" not in text("bstop", lb = -1))
