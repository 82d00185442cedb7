# Statistics: what they tell apart, and how they add up.

load("@lxsh//linalg.star", "matmul")

def count(body, **header):
    return machine().mpar(body, stats = True, **header).stats

def test_classes():
    s = count("""
        v.icvtf.u162fp32 lc0.uh, ->vt.w
        v.fadd  vt#1.reuse.fs, vt#1.reuse.fs, ->vu.w
        v.fsqrt vt#1.reuse.fs, ->vu.w
        v.fexp  vt#1.fs, ->vu.w
        v.rem   lc0.uh, lb0.uh, ->vt.w
        v.rdadd vt#1.uw, ->t.d
        mul     t#1, t#1, ->t
        div     t#1, t#1, ->t
        addi    t#1, 1, ->t
    """, lb = 128)
    assert.eq(s.by_class, {
        "vector convert": 2, "vector float": 2, "vector divide": 4, "vector exp": 2, "vector reduce": 2,
        "scalar multiply": 2, "scalar divide": 2, "scalar integer": 2, "scalar stop": 2,
    })

def test_a_store_to_one_place_counts_once():
    s = count("v.swi zero.uw, [to, 0]", lb = 64, outputs = [u32[1]])
    assert.eq((s.tile_written, s.memory_lines), (4, 1))

def test_threads_and_a_trace_change_no_count():
    text = "addi zero, 0, ->t\n.a: v.sw lc0.uw, [to, lc0<<2, lc1.uh<<8]\naddi t#1, 1, ->t\nb.lt t#1, ri0, .a"
    go = lambda q, turns, **how: q.vpar(text, lb = (60, 256), args = [turns], outputs = [u32[16384]], **how).stats
    assert.eq(go(machine(), 2, stats = True), go(machine(), 2, trace = True))
    s = go(machine(threads = 0), 2000, stats = True)
    assert.eq(s, go(machine(threads = 1), 2000, stats = True))
    assert.eq((s.instructions, s.tile_written), (256 * (2 + 3 * 2000), 256 * 2000 * 240))

def test_matrix_blocks():
    a = m.mem.alloc(f16[32 * 16])
    s = m.measure(lambda: [m.matmul(m.tload(a, 32, 16, layout = "NZ"), m.tload(a, 16, 32, layout = "ZN")), m.acccvt(f32)]).stats
    assert.eq(s.by_kind, {"ACCCVT": 1, "TLOAD": 2, "TMATMUL": 1})
    assert.eq((s.instructions, s.multiply_adds, s.global_read, s.tile_read, s.tile_written), (0, 32 * 32 * 16, 2048, 2048, 2048 + 4096))
    assert.eq(s.tile_bytes_peak, 2048 + 4096)

def test_live_tiles_past_the_hardware_are_marked():
    go = lambda: m.vpar("bstop", outputs = ["T<256KB>"], stats = True).stats
    assert.eq([(s.tile_bytes_peak >> 10, "over 512 KB" in str(s)) for s in [go(), go(), go()]], [(256, False), (512, False), (768, True)])

LOOP = """
count:  FENTRY [ra ~ ra], sp!, 16
.turn:  BSTART.STD COND, .turn
        subi     a0, 1, ->a0
        setc.ne  a0, zero
        FRET.STK [ra ~ ra], sp!, 16
"""

def test_a_call():
    s = m.call(LOOP, args = [20000], stats = True).stats
    assert.eq((s.instructions, s.blocks, s.global_written, s.global_read), (60000, 20002, 8, 8))
    assert.eq({source.split(":")[-1]: n for source, n in s.by_source.items()}, {"51": 20000, "52": 40000})

def test_each_block_of_a_program():
    m.reg.a0, m.reg.sp = 2, m.mem.alloc(16).addr + 16
    runs = m.run(LOOP.replace("FRET.STK", "FEXIT"), stats = True)
    assert.eq([(r.stats.instructions, r.stats.global_written) for r in runs], [(0, 8), (3, 0), (3, 0), (0, 0)])
    assert.eq(sum([r.stats for r in runs]).blocks, 4)

def test_measures_nest_and_see_other_machines():
    inner = lambda: m.measure(lambda: machine().vpar("bstop", lb = 128))
    s = m.measure(lambda: (m.vpar("bstop"), inner()))
    assert.eq((s.stats.instructions, s.value[1].stats.instructions), (3, 2))
    assert.fails(lambda: m.measure(m.vpar("bstop")), "lambda")

def test_a_fault_that_is_stepped_back_counts_once():
    def session():
        r = m.vpar("addi zero, 1, ->t\naddi zero, 2, ->t\naddi u#1, 1, ->t", pause = True)
        catch(r.cont)
        catch(r.back(1).cont)
        catch(lambda: m.vpar("addi zero, 1, ->t\naddi u#1, 1, ->t"))

    assert.eq(m.measure(session).stats.instructions, 3)

def test_a_sweep_over_many_programs():
    s = m.measure(lambda: [m.vpar("addi zero, %d, ->t" % i) for i in range(600)]).stats
    assert.eq((s.instructions, s.blocks, len(s.by_source)), (1200, 600, 1))

def test_a_library_call():
    a = m.mem.alloc(full(64 * 64, 1, f32))
    s = m.measure(lambda: matmul(m, a, a, 64, 64, 64)).stats
    assert.eq(s.tile_written, 64 * 64 * 4)
    assert.true(all([source.startswith("@lxsh//") for source in s.by_source]))
