# Whole programs, as a script runs them: calls, layouts, matrix blocks and copies.

TWICE = """
twice:  FENTRY   [ra ~ s0], sp!, 32
        BSTART   CALL, inc, ra=.back
        c.movr   a0, ->s0
.back:  BSTART
        add      a0, s0, ->a0
        FRET.STK [ra ~ s0], sp!, 32
inc:    BSTART   RET
        addi     a0, 1, ->a0
        setc.tgt ra
"""

def test_a_function_calls_another():
    m.reg.s0 = 99
    c = m.call(asm(TWICE), "twice", args = [20])
    assert.eq((c.results[0], c.blocks, c.status, m.reg.s0), (41, 5, None, 99))

def test_a_million_blocks():
    p = asm("""
count:  BSTART.STD COND, count
        subi      a0, 1, ->a0
        c.setc.ne a0, zero
        BSTART.STD RET
        c.setc.tgt ra
    """)
    assert.eq(m.call(p, "count", args = [1000000]).blocks, 1000001)

def test_fractal_order():
    m.reg.a0 = m.mem.alloc(array([100 * i + j for i in range(32) for j in range(32)], i16))
    m.run("TLOAD.ND2NZ <LB0:32, LB1:32, S16>, [a0], ->T<2KB>")
    raw = m.tiles["T#1"].raw.view(i16)
    assert.eq((raw[16], raw[512], raw[786], m.tiles["T#1"].layout), (100, 16, 1718, "NZ"))

MULTIPLY = """
    TLOAD.%s     <LB0:3, LB1:2, LB2:16, FP16>, [a0], ->T<512B>
    TLOAD.ND2ZN  <LB0:2, LB1:3, LB2:16, FP16>, [a1], ->T<512B>
    TLOAD        <LB0:2, FP32>, [a2], ->U<256B>
    TMATMUL.BIAS <LB0:2, LB1:2, LB2:3, FP16>, T#2, T#1, U#1, ->ACC<256B>
    ACCCVT NZ2ND, <LB0:2, LB1:2, FP32, FP16>, ACC, [a3], ->T<256B>, U<256B>
"""

def multiply(layout):
    m.reg.a0, m.reg.a1 = m.mem.alloc(array([1, 2, 3, 4, 5, 6], f16)), m.mem.alloc(array([1, -2, 0, 3, 2, 1], f16))
    m.reg.a2, m.reg.a3 = m.mem.alloc(array([10, 20], f32)), f32.bits(0.5)
    m.run(MULTIPLY % layout)

def test_multiply_with_bias_scale_and_row_maximum():
    multiply("ND2NZ")
    assert.eq(m.tiles["T#1"].raw.view(f16)[:4], [8.5, 13.5, 13, 16.5])
    assert.eq(m.tiles["U#1"].raw.view(f16)[:2], [13.5, 16.5])
    assert.eq(m.acc, None)

def test_the_wrong_layout_is_named():
    assert.raises(lambda: multiply("NORM"), "undefined", rule = "tile-layout")

def test_matrix_blocks_feed_a_vector_block():
    a, b = m.mem.alloc(full(32 * 16, 2, f16)), m.mem.alloc(full(16 * 64, -1, f16))
    m.matmul(m.tload(a, 32, 16, layout = "NZ"), m.tload(b, 16, 64, layout = "ZN"))
    assert.eq(m.acc.shape, (32, 64))
    k = kernel()
    x, out = k.input(f32), k.output(f32)
    out[k.lc0] = k.abs(x[k.lc0])
    assert.eq(m.vpar(k, lb = 2048, inputs = [m.acccvt(f32)], outputs = [f32[2048]]).out, [32] * 2048)

def test_a_spill_slot_serves_every_group():
    r = m.vpar("""
        v.add         lc0.uh, zero, ->vt.d, nosat
        v.sdi.u.local vt#1.ud, [to1, lc0<<3, 0]
        v.ldi.u.local [to1, lc0<<3, 0], ->vt.d
        v.sdi         vt#1.ud, [to, lc0<<3, 0]
    """, lb = 200, outputs = [u64[200], "S<512B>"])
    assert.eq(r.out, list(range(200)))

def test_packed_arithmetic():
    r = m.vpar("""
        v.lw   [ta, lc0<<2], ->vt.w
        v.lw   [tb, lc0<<2], ->vu.w
        v.fadd vt#1.bfx2, vu#1.bfx2, ->vt.w
        v.sw   vt#1.uw, [to, lc0<<2]
    """, inputs = [array([1, 2], bf16), array([0.5, 3], bf16)], outputs = [bf16[2]])
    assert.eq(r.out, [1.5, 5])

def test_a_hardware_rule_that_compilers_break():
    go = lambda q: q.vpar("v.lw.brg [ri0.ud, lc0<<2], ->t.w\nv.sw.brg t#1.sw, [to, lc0<<2]", lb = 3, args = [q.mem.alloc(arange(3, i32))], outputs = [i32[3]])
    assert.raises(lambda: go(m), rule = "global-access-in-vector-block")
    assert.eq(go(machine(ignore = ["global-access-in-vector-block"])).out, [0, 1, 2])

def test_a_copy_is_independent():
    buf = m.mem.alloc(arange(4, i32))
    m.tiles.push("T", buf)
    other = m.copy()
    buf[0] = 7
    assert.eq((other.mem.view(buf.addr, i32[4])[0], other.tiles["T#1"][3]), (0, 3))
