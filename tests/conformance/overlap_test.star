# Lanes of one store that overlap: the guilty kernels, and the innocent ones beside them.

def run(text, indices, kind = "mseq", on = None, **options):
    """Runs text with vu#1 holding each lane's index, and ri0 a region of 8 words that count from 10."""
    q = on or machine()
    words = q.mem.alloc(array(range(10, 18), u32), name = "h")
    options.setdefault("lb", len(indices))
    r = getattr(q, kind)("v.lw [ta, lc0<<2], ->vu.w\n" + text, inputs = [array(indices, u32)], args = [words], **options)
    return words, r

def guilty(text, indices, lanes, why, **options):
    e = assert.raises(lambda: run(text, indices, **options), "undefined", rule = "lane-overlap")
    assert.eq((e.other.lane, e.lane), lanes)
    assert.eq((e.other.group, e.other.line), (e.group, e.line))
    assert.true(why in e.message and "k.atomic" in e.hint, e.message)
    return e

COUNT = """
    v.lw   [ri0.ud, vu#1.reuse.uw<<2], ->vt.w
    v.addi vt#1.uw, 1, ->vt.w
    v.sw   vt#1.uw, [ri0.ud, vu#1.uw<<2]
"""
MARK = "v.sw zero.uw, [ri0.ud, vu#1.uw<<2]"

def test_a_histogram_loses_updates_in_any_block():
    for kind in ("mseq", "mpar"):
        e = guilty(COUNT, [3, 1, 2, 1, 3], (1, 3), "update is lost", kind = kind)
        assert.true('byte 4 of region "h"' in e.message, e.message)
        assert.eq(run(COUNT, [3, 1, 2], kind = kind)[0], [10, 12, 13, 14, 14, 15, 16, 17])

def test_a_clamped_index_should_be_a_mask():
    clamp = "v.min vu#1.uw, vu#2.uw, ->vu.w\n"
    guilty("v.addi zero.uw, 2, ->vu.w\n" + clamp + COUNT, [0, 1, 2, 3], (2, 3), "update is lost")
    words, _ = run("v.cmp.ltui vu#1.reuse.uw, 3, ->p\n" + COUNT, [0, 1, 2, 3])
    assert.eq(words[:4], [11, 12, 13, 13])

def test_lanes_that_are_off_do_not_overlap():
    assert.eq(run("l.addi zero, 6, ->p\n" + COUNT, [1, 1, 2, 2])[0][:3], [10, 12, 13])

def test_different_values():
    guilty("v.sw lc0.uw, [ri0.ud, vu#1.uw<<2]", [5, 6, 5], (0, 2), "0x0 and 0x2")
    guilty("v.sw lc0.uw, [ri0.ud]", [0, 0], (0, 1), "different values")

def test_only_the_stored_bytes_count():
    wide = "v.slli lc0.uw, 8, ->vt.w\n"
    assert.eq(run(wide + "v.sb vt#1.uw, [ri0.ud, vu#1.uw]", [4, 4])[0][1], 0)
    guilty(wide + "v.sh.u vt#1.uw, [ri0.ud, vu#1.uw]", [4, 4], (0, 1), "different values")

def test_lanes_that_overlap_in_part():
    # Lane 1 lies one byte above lane 0, so its low byte meets the high byte of lane 0.
    store = "v.addi zero.uw, %d, ->vt.h\nv.sh.u vt#1.uh, [ri0.ud, vu#1.uw]"
    assert.eq(run(store % 0x707, [0, 1])[0][0], 0x070707)
    guilty(store % 0x708, [0, 1], (0, 1), "1 byte")
    guilty(store % 0x708, [1, 0], (0, 1), "1 byte")

def test_equal_bytes_that_the_group_has_not_loaded():
    assert.eq(run(MARK, [2, 0, 2])[0][:3], [0, 11, 0])
    assert.eq(run("v.lwi [ri0.ud, 4], ->vt.w\n" + MARK, [2, 1, 2])[0][:3], [10, 0, 0])
    guilty("v.lwi [ri0.ud, 8], ->vt.w\n" + MARK, [2, 1, 2], (0, 2), "update is lost")
    guilty("l.lbi [ri0.ud, 11], ->t.d\n" + MARK, [2, 1, 2], (0, 2), "update is lost")

def test_a_load_after_the_store_is_innocent():
    assert.eq(run(MARK + "\nv.lwi [ri0.ud, 8], ->vt.w", [2, 2])[0][2], 0)

def test_what_another_group_loaded_is_innocent():
    text = "b.ne lc1, zero, .mark\nv.lwi [ri0.ud, 8], ->vt.w\nbstop\n.mark: " + MARK
    assert.eq(run(text, [2, 2], lb = (2, 2))[0][2], 0)

def test_a_scalar_address_is_one_store_by_the_group():
    text = "v.lwi [ri0.ud, 4], ->vt.w\nv.rdadd vu#1.uw, ->t.d\nv.add vt#1.uw, t#1.uw, ->vt.w\nv.swi vt#1.uw, [ri0.ud, 4]"
    assert.eq(run(text, [1, 2, 3])[0][1], 17)

def test_rows_that_meet_in_one_group_under_dr():
    text = "v.lw [ri0.ud, lc0<<2], ->vt.w\nv.sw vt#1.uw, [ri0.ud, lc0<<2]"
    guilty(text, [0, 0, 0], (0, 3), "update is lost", lb = (3, 2), dr = True)
    run(text, [0, 0, 0], lb = (3, 2))

def test_atomics_never_overlap():
    text = "v.add ri0.ud, vu#1.uw<<2, ->vt.d\nv.lw [vt#1.reuse.ud], ->vu.w\nv.sw.add [vt#1.ud], lc0.uw"
    assert.eq(run(text, [1, 1, 1, 1])[0][1], 17)

def test_in_an_output_and_on_the_stack():
    for tile, outputs in (("to", [u32[4]]), ("ts", ["S<256B>"])):
        clear = "v.sw zero.uw, [%s, vu#1.reuse.uw<<2]\n" % tile
        run(clear + clear, [1, 1], kind = "vpar", outputs = outputs)
        guilty(clear + COUNT.replace("ri0.ud", tile), [1, 1], (0, 1), "update is lost", kind = "vpar", outputs = outputs)

def test_a_bridge_is_judged_by_the_bytes_that_it_moves():
    text = "v.lw.brg [ri0.ud, vu#1.uw<<2], ->t.d\nv.swi.brg t#1.ud, [to, 0]"
    assert.eq(run(text, [3, 3], outputs = [u32[1]])[1].out, [13])
    guilty(text, [3, 4], (0, 1), "0xd and 0xe", outputs = [u32[1]])

def test_a_load_is_remembered_however_long_the_group_runs():
    long = """
        v.lwi [ri0.ud, %d], ->vt.w
        l.addi zero, 70, ->u
        slli u#1, 10, ->t
    .again:
        v.lwi [ri0.ud, 0], ->vt.w
        subi t#1, 1, ->t
        b.ne t#1, zero, .again
    """ + MARK
    guilty(long % 8, [2, 2], (0, 1), "update is lost")
    run(long % 4, [2, 2])

def test_ignored_the_highest_lane_wins():
    lenient = machine(ignore = ["lane-overlap"])
    assert.eq(run("v.sw lc0.uw, [ri0.ud, vu#1.uw<<2]", [1, 0, 1], on = lenient)[0][:2], [1, 2])

def test_the_store_has_no_effect():
    q = machine()
    assert.raises(lambda: run("v.sw lc0.uw, [ri0.ud, vu#1.uw<<2]", [1, 0, 1], on = q), rule = "lane-overlap")
    assert.eq(q.mem.regions[0][:2], [10, 11])

def test_a_race_names_the_region_and_atomics():
    e = assert.raises(lambda: run(MARK, [2], kind = "mpar", lb = (1, 2)), rule = "write-write-race")
    assert.true('byte 8 of region "h"' in e.message and "k.atomic" in e.hint, e.message)
