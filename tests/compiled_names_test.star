# A compiled program is called, stopped and asked about by the names in its C++.

LISTING = """
Disassembly of section .text:
0000000000011000 <main>:
   11000:  BSTART.VPAR VS16
   11004:  B.IOT [], last ->t<512B>
   11008:  C.B.DIMI 128, ->lb0
   1100a:  B.TEXT 0x11020
0000000000011010 <_Z6finishv>:
   11010:  BSTART.STD RET
   11014:  addi zero, 7, ->a0
   11018:  setc.tgt ra
0000000000011020 <_Z10count_simdPj>:
   11020:  v.addi lc0.uw, 5, ->vt.w
   11028:  v.sw.local vt#1.uw, [to, lc0<<2]
   11030:  L.BSTOP
.data
_Z6finishv_stack_size: .long 0
_Z10count_simdPj_stack_size: .long 0
"""

def test_data_named_after_a_function_is_not_that_function():
    assert.eq(m.call(LISTING, "finish").results[0], 7)

def test_a_wrong_name_lists_the_right_ones():
    assert.fails(lambda: m.call(LISTING, "simd"), "it has count_simd")
    assert.fails(lambda: m.call(LISTING, "kernel"), "it has main, finish, count_simd")

def test_a_body_runs_alone_by_its_name():
    p = asm(LISTING)
    assert.fails(lambda: m.call(p, "count_simd"), 'p.body("count_simd")')
    assert.eq(m.vpar(p.body("count_simd"), lb=3, outputs=[u32[3]]).out, [5, 6, 7])
    assert.fails(lambda: p.body("finish"), "m.call runs other functions")

def test_a_call_says_why_of_the_block_that_it_has_come_to():
    c = m.call(LISTING, pause=True)
    assert.eq([s.value for s in c.step().why("vt#1.uw", 3)], [8])
    block = c.block
    c.cont()
    assert.eq([s.value for s in block.why(block.out.view(u32), 100)], [105, 105])

def test_a_call_keeps_nothing_of_the_blocks_that_lack_the_traced_group():
    # Together the first loop's tiles are past the limit of a trace.
    c = m.call("""
        BSTART
        addi   zero, 1100, ->a0
    .loop:
        VPAR   .body, <LB0:1>, ->T<256KB>
        BSTART COND, .loop
        subi   a0, 1, ->a0
        setc.ne a0, zero
        VPAR   .body, <LB0:128>
        BSTART
    .body:
        bstop
    """, trace=[1], pause=True)
    first = c.block
    assert.eq([e.group for e in c.cont().trace], [1])
    assert.eq(len(first.trace), 0)

def test_the_tree_follows_the_winner_of_a_long_maximum():
    lines = ["v.lwi [ta, lc0<<2, 0], ->vu.w"]
    for i in range(1, 60):
        lines += ["v.lwi [ta, lc0<<2, %d], ->vt.w" % (4 * i), "v.fmax vu#1.fs, vt#1.fs, ->vu.w"]
    x = arange(60, f32)
    x[2] = 99
    r = m.vpar("\n".join(lines + ["v.sw vu#1.fs, [to, lc0<<2]"]), lb=1, inputs=[x], outputs=[f32[1]])
    winner = str(r.why(r.out, 0)).splitlines()[3]
    assert.true("99.0 = ta[2]" in winner and "the winner starts here" in winner)

def test_the_tree_shows_the_round_of_a_loop_that_won():
    k = kernel()
    x, out = k.input(f32), k.output(f32)
    out[k.lc0] = k.loop(50, lambda i, least: k.min(least, x[i + k.lc0]), math.inf)
    data = arange(50, f32)
    data[17] = -4
    r = m.vpar(k, lb=1, inputs=[data], outputs=[f32[1]])
    assert.true("-4.0 = ta[17]" in str(r.why(r.out, 0)))

def test_the_tree_leaves_out_a_move_to_a_scalar_register():
    r = m.vpar("""
        v.lwi  [ta, lc0<<2, 0], ->vt.w
        l.addi vt#1.uw, 0, ->t.d
        v.fadd t#1.fs, t#1.fs, ->vt.w
        v.sw   vt#1.fs, [to, lc0<<2]
    """, lb=1, inputs=[array([1.5], f32)], outputs=[f32[1]])
    tree = str(r.why(r.out, 0))
    assert.true("1.5 = ta[0]" in tree and "l.addi" not in tree)

def test_a_condition_holds_at_the_header_of_a_block_without_a_body():
    text = """
        BSTART
        addi    zero, 9, ->a2
    fill:
        MSET    [a0, a1, a2]
        BSTART  COND, fill
        subi    a2, 1, ->a2
        setc.ne a2, zero
    """
    c = m.call(text, args=[m.mem.alloc(u8[16]), 1], pause=True)
    c.break_at(when=lambda group: group.p == 0)
    c.break_at(symbol="fill", when=lambda group: group == None and m.reg.a2 == 4)
    assert.eq((c.cont().header.kind, m.reg.a2), ("MSET", 4))
    assert.true(c.cont().done)
