"""The machine as script objects."""

def test_memory_and_registers():
    buf = m.mem.alloc(arange(4, u32), addr = 0x8000)
    m.mem.view(0x8004, u16[2])[1] = 1
    assert.eq((buf.addr, buf[1]), (0x8000, 0x10001))
    m.reg.a0 = -1
    assert.eq(m.reg["a0"], (1 << 64) - 1)
    assert.fails(lambda: m.vpar("bstop", args = [2.0]), "bits")

def test_tile_queues():
    first = m.tiles.push("T", arange(65, u32))
    m.vpar("bstop", outputs = [u32[1]])
    assert.eq((first.name, first.size, len(first)), ("T#2", 512, 65))
    assert.eq(m.tiles["t#1"], [None])

def test_assembler_errors_help():
    assert.fails(lambda: asm("bstop\nv.cssel vt#1.sw, vt#2.sw, vt#3.sw, ->vt.w"), "v.csel")
    assert.fails(lambda: asm("j .nowhere"), ".nowhere")
    assert.fails(lambda: asm("v.addi vt#5.sw, 1, ->vt.w"), "vt#5")

def test_stepping_shows_groups_lanes_and_the_bridge_table():
    src = m.mem.alloc(arange(70, u32))
    r = m.mpar("""
        v.addi lc0.uh, 100, ->vt.w
        v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
        v.swi.brg t#1.ud, [to, lc0<<2, 0]
        bstop
    """, lb = 70, args = [src], outputs = [u32[70]], pause = True)
    assert.eq((r.done, r.group.id, r.group.line, r.groups[1].state), (False, 0, 2, "waiting"))
    r.step(6)
    g = r.group
    assert.eq((g.id, g.p, g.line, r.groups[0].state), (1, 0x3f, 4, "done"))
    assert.eq(g.reg("vt#1.sw"), [164, 165, 166, 167, 168, 169])
    assert.eq((g.lanes[2].lc, g.lanes[2].active, g.lanes[2].reg("vt#1.sw")), ((66, 0, 0), True, 166))
    entry = m.bridge[0]
    assert.eq((entry.index, entry.size, entry.state, entry.src_space, entry.dst, entry.load_line), (0, 4, "open", "global", None, 3))
    assert.eq(entry.src[1], src.addr + 65 * 4)
    assert.eq(r.out[63:65], [63, None])
    r.step()
    assert.eq((g.bridge[0].state, g.bridge[0].dst_space), ("done", "tile"))
    r.cont()
    assert.true(r.done)
    assert.eq(m.tiles["T#1"], src)

def test_a_paused_lane_can_be_changed():
    r = m.vpar("v.addi lc0.uh, 0, ->vt.w\nv.swi vt#1.sw, [to, lc0<<2, 0]", lb = 4, outputs = [i32[4]], pause = True)
    r.step()
    r.group.lanes[1].set_reg("vt#1.sw", -9)
    r.group.p = 0b0111
    r.cont()
    assert.eq(r.out, [0, -9, 2, None])

def test_assertions_on_exceptions_can_fail():
    assert.fails(lambda: assert.raises(lambda: m.vpar("bstop"), "bridge"), "bridge")
    assert.fails(lambda: assert.raises(lambda: m.vpar("bstop", lb = 70000), "bridge"), "illegal_parameter")
    assert.fails(lambda: assert.raises(lambda: None, "out_of_bound"), "out_of_bounds")
