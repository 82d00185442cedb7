"""check(), the static checker as scripts see it."""

COPY = """v.lw [ri0, lc0<<2], ->vt.w
v.sw vt#1.sw, [to, lc0<<2]
"""

TWO_BODIES = """VPAR .good, <LB0:64>, ->T<256B>
VPAR .bad, <LB0:64>, ->T<256B>
.good: v.mov lc0.uw, ->vt.w
.late: v.sw vt#1.uw, [to, lc0<<2]
.bad: v.sw zero.uw, [to1, lc0<<2]
"""

def places(found):
    return [(f.line, f.rule) for f in found]

def test_a_correct_kernel_has_no_findings():
    assert.eq(check(COPY), [])
    assert.eq(check(asm(COPY), block = "mseq"), [])
    assert.eq(check(COPY, block = None), [])

def test_a_finding_is_what_the_engine_raises():
    text = "v.mov lc0.uw, ->vt.w\nv.mov vt#1.uw, ->vu.w\nv.mov vt#1.uw, ->vu.w"
    (f,) = check(text)
    e = assert.raises(lambda: m.vpar(text, lb = 4), rule = "register-released")
    assert.eq((f.line, f.kind, f.rule, f.conditional), (3, "illegal_instruction", "register-released", False))
    assert.eq((f.line, f.kind, f.message), (e.line, e.kind, e.message))
    assert.eq(str(f), "<asm>:3: illegal_instruction [register-released]: vt#1 was released by its read on line 2")
    assert.eq(check(text), [f])

def test_a_fault_on_one_path_names_the_branch():
    (f,) = check("b.eq ri0, zero, .use\naddi zero, 1, ->t\n.use: addi t#1, 1, ->t")
    assert.true(f.conditional)
    assert.true("the branch on line 1 is taken" in f.message)

def test_block_names_the_kind():
    assert.eq(places(check(COPY, block = "vpar")), [(1, "global-access-in-vector-block")])
    assert.eq(places(check(asm(COPY).body(), block = "VSEQ")), [(1, "global-access-in-vector-block")])

def test_a_body_is_checked_from_its_label_and_apart_from_its_headers():
    p = asm(TWO_BODIES)
    assert.eq(places(check(p)), [(5, "tile-not-bound")])
    assert.eq(check(p.body(".good")), [])
    assert.eq(check(p.body(".bad")), [])
    assert.eq(places(check(p.body(".late"))), [(4, "register-empty")])

def test_wrong_calls():
    assert.fails(lambda: check(COPY).append(1), "frozen")
    assert.fails(lambda: check(7), "got int, want assembly text")
    assert.fails(lambda: check(COPY, block = "std"), "vpar, vseq, mpar or mseq")
    assert.fails(lambda: check("v.fmad"), "did you mean")
