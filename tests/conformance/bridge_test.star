"""Pairing load bridges with store bridges."""

def run(body):
    src = m.mem.alloc(arange(64, u64))
    return m.mpar(body, lb = 64, args = {"a0": src}, outputs = [u64[64]])

def raises(rule, body):
    return assert.raises(lambda: run(body), "bridge", rule = rule)

def test_example_legal_pair():
    r = run("""
        v.add lc0.uh, zero.ud, ->vu.w
        v.ldi.brg [a0.ud, 32], ->t.d
        v.add a0.sw, vu#1.sw, ->vt.w
        v.sdi.brg t#1.ud, [to, 32]          # one load, one store
        bstop
    """)
    assert.eq(r.out[3:6], [None, 4, None])

def test_example_illegal_read():
    e = raises("bridge-illegal-read", """
        v.add lc0.uh, zero.ud, ->vu.d
        v.ldi.brg [a0.ud, 32], ->t.d
        v.add t#1.ud, vu#1.ud, ->vt.d
        v.sdi.brg t#1.ud, [to, 32]
    """)
    assert.eq((e.line, e.group), (4, 0))

def test_example_multiple_stores():
    for second in ["t#2", "t#1"]:
        e = raises("bridge-multiple-stores", """
            v.ldi.brg [a0.ud, 32], ->t.d
            v.sdi.brg t#1.ud, [to, 16]
            v.sdi.brg %s.ud, [to, 32]
        """ % second)
        assert.eq(e.line, 4)

def test_example_unpaired_load():
    e = raises("bridge-unpaired-load", """
        v.ldi.brg [a0.ud, 32], ->t.d
        bstop
    """)
    assert.eq(e.line, 3)

def test_example_that_needs_no_bridge():
    r = run("""
        v.add a0.ud, zero.ud, ->vt.d
        v.ldi [vt#1.ud, 32], ->t.d
        add t#1, a0, ->t
        v.sdi t#1.ud, [to, 32]
    """)
    assert.eq(r.out[4], 4 + m.reg.a0)

def test_store_without_load():
    raises("bridge-store-without-load", "v.sdi.brg t#1.ud, [to, 0]")

def test_an_integer_is_not_a_handle():
    raises("bridge-store-without-load", """
        v.ldi.brg [a0.ud, 0], ->u.d
        addi zero, 0, ->t
        v.sdi.brg t#1.ud, [to, 0]
    """)

def test_width_mismatch():
    raises("bridge-width-mismatch", "v.lwi.brg [a0.ud, 0], ->t.d\nv.sdi.brg t#1.ud, [to, 0]")

def test_handle_misused():
    for use in ["v.sdi t#1.ud, [to, 0]", "addi t#1, 0, ->u", "b.eq t#1, zero, .next", "v.sdi.brg t#1.ud, [t#1.ud, 0]"]:
        raises("bridge-illegal-read", "v.ldi.brg [a0.ud, 0], ->t.d\n%s\n.next: bstop" % use)

def test_handle_pushed_off_its_queue():
    e = raises("bridge-unpaired-load", "v.ldi.brg [a0.ud, 0], ->t.d\n" + "addi zero, 1, ->t\n" * 4 + "bstop")
    assert.eq(e.line, 5)

def test_store_skipped_by_one_group():
    src = m.mem.alloc(u32[192])
    e = assert.raises(lambda: m.mpar("""
        v.lw.brg [ri0.ud, lc0<<2, lc1.uh<<8], ->t.d
        l.addi lc1.uh, 0, ->u.d
        addi zero, 2, ->u
        b.eq u#1, u#2, .done
        v.sw.brg t#1.ud, [to, lc0<<2, lc1.uh<<8]
    .done:
        bstop
    """, lb = (64, 3), args = [src], outputs = [u32[192]]), "bridge", rule = "bridge-unpaired-load")
    assert.eq(e.group, 2)

def test_pairs_complete_in_any_order():
    r = run("""
        v.ldi.brg [a0.ud, 8], ->t.d
        v.ldi.brg [a0.ud, 16], ->t.d
        v.sdi.brg t#1.ud, [to, 0]
        v.sdi.brg t#2.ud, [to, 8]
    """)
    assert.eq(r.out[:2], [2, 1])

def test_gather_under_a_mask():
    src = m.mem.alloc(arange(8, u32))
    r = m.mpar("""
        v.cmp.lti lc0.uh, 8, ->p
        v.sub ri1.sw, lc0.uh, ->vt.w
        v.lw.brg [ri0.ud, vt#1.sw<<2], ->t.d
        v.swi.brg t#1.ud, [to, lc0<<2, 0]
    """, lb = 64, args = [src, 7], outputs = [u32[10]])
    assert.eq(r.out, [7, 6, 5, 4, 3, 2, 1, 0, None, None])

def test_vector_blocks_bridge_only_between_tiles():
    x = arange(64, u32)
    copy = "v.lwi.brg [%s, lc0<<2, 0], ->t.d\nv.swi.brg t#1.ud, [%s, lc0<<2, 0]"
    for block in [m.vpar, m.vseq]:
        go = lambda src, dst: block(copy % (src, dst), lb = 64, inputs = [x], args = [m.mem.alloc(x)], outputs = [u32[64]])
        assert.eq(go("ta", "to").out, x)
        assert.raises(lambda: go("ri0.ud", "to"), "illegal_instruction", rule = "global-access-in-vector-block")
        assert.raises(lambda: go("ta", "ri0.ud"), "illegal_instruction", rule = "global-access-in-vector-block")
        assert.raises(lambda: go("ta", "ta"), "out_of_bounds", rule = "store-to-input-tile")

def test_source_changed_between_the_pair():
    assert.raises(lambda: run("""
        v.ldi.brg [a0.ud, 0], ->t.d
        v.sdi zero.ud, [a0.ud, 0]
        v.sdi.brg t#1.ud, [to, 0]
    """), "undefined", rule = "bridge-source-changed")

def test_lane_without_a_source():
    e = assert.raises(lambda: run("""
        l.addi p, 0, ->u
        v.cmp.lti lc0.uh, 5, ->p
        v.ldi.brg [a0.ud, lc0<<3, 0], ->t.d
        l.addi u#1, 0, ->p
        v.sdi.brg t#1.ud, [to, lc0<<3, 0]
    """), "undefined", rule = "bridge-inactive-source")
    assert.eq(e.lane, 5)

def test_load_bridge_needs_a_scalar_destination():
    assert.fails(lambda: asm("v.lwi.brg [ri0.ud, 0], ->vt.w"), "->t.d")

def test_an_unpaired_load_is_named():
    e = raises("bridge-unpaired-load", "addi zero, 0, ->u\nv.ldi.brg [a0.ud, 0], ->t.d\naddi zero, 0, ->u\nbstop")
    assert.true("line 2" in e.message, e.message)

def test_a_done_handle_stays_a_handle():
    pair = "v.ldi.brg [a0.ud, 0], ->t.d\nv.sdi.brg t#1.ud, [to, 0]\n"
    raises("bridge-illegal-read", pair + "addi t#1, 0, ->u")
    assert.eq(run(pair + "addi zero, 1, ->t\n" * 4).out[0], 0)

def test_a_lane_that_is_off_at_the_store_moves_nothing():
    r = run("v.ldi.brg [a0.ud, lc0<<3, 0], ->t.d\nl.addi zero, 0b101, ->p\nv.sdi.brg t#1.sw, [to, lc0<<3, 0]")
    assert.eq(r.out, [0, None, 2] + [None] * 61)

def test_all_lanes_read_before_any_writes():
    buf = m.mem.alloc(arange(5, u32))
    m.mpar("v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d\nv.swi.brg t#1.ud, [ri0.ud, lc0<<2, 4]", lb = 4, args = [buf])
    assert.eq(buf, [0, 0, 1, 2, 3])

def test_sources_are_checked_at_the_load_and_destinations_at_the_store():
    for rule, line, source, target in [
        ("unmapped-load", 1, "a0.ud, 512", "to, 0"),
        ("uninitialized-read", 1, "to, 8", "to, 0"),
        ("local-store-out-of-range", 2, "a0.ud, 0", "to, 512"),
    ]:
        e = assert.raises(lambda: run("v.ldi.brg [%s], ->t.d\nv.sdi.brg t#1.ud, [%s]" % (source, target)), rule = rule)
        assert.eq(e.line, line)

def test_a_pair_races_as_a_load_and_a_store():
    copy = "v.lw.brg [ri0.ud, lc1.uh<<2], ->t.d\nv.swi.brg t#1.ud, [ri0.ud, %d]"
    go = lambda target: lambda: m.mpar(copy % target, lb = (1, 2), args = [m.mem.alloc(12)])
    assert.eq(assert.raises(go(4), rule = "read-write-race").line, 1)
    assert.eq(assert.raises(go(8), rule = "write-write-race").line, 2)

def test_a_vector_block_points_to_mpar():
    report = str(catch(lambda: m.vpar("v.ldi.brg [ri0.ud, 0], ->t.d", args = [0])))
    assert.true("MPAR" in report and "m.mpar" in report, report)
