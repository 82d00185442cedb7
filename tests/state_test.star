# State that leaves a script as JSON, and calls that must not lose anything.

def decoded(value):
    return json.decode(json.encode(value))

def test_a_group_encodes_with_its_lanes():
    r = m.vpar("v.cmp.lti lc0.uh, 65, ->p\nbstop", lb = 66, pause = True).step(3)
    g = decoded(r.group)
    assert.eq((g["id"], g["state"], g["p"], g["instruction"]), (1, "running", 1, "bstop"))
    assert.eq(g["lanes"], [{"id": 0, "lc": [64, 0, 0], "active": True}, {"id": 1, "lc": [65, 0, 0], "active": False}])
    assert.eq([(g["state"], g["p"]) for g in decoded(r.groups)], [("done", None), ("running", 1)])

def test_statistics_encode():
    s = decoded(m.vpar("v.addi lc0.uh, 1, ->vt.w\nbstop", lb = 100, trace = True).stats)
    assert.eq((s["instructions"], s["lane_ops"], s["by_line"]), (4, 100, {"1": 2, "2": 2}))

def test_an_exception_and_its_run_encode():
    e = catch(lambda: m.vpar("v.swi zero.uw, [to, 0]", lb = (1, 2), outputs = [u32[2]]))
    assert.eq((decoded(e)["rule"], decoded(e)["other"]["group"], decoded(e)["state"]["id"]), ("write-write-race", 0, 1))
    assert.eq((decoded(e.run)["state"], decoded(e.run)["out"]), ("faulted", [0, None]))

def test_a_block_refuses_a_header_in_its_body():
    text = "VPAR .s, <LB0:10>, ->[a0]\n.s: v.rdadd lc0.uh, ->a0.d"
    for launch in [m.vpar, m.vseq, m.mpar, m.mseq]:
        assert.fails(lambda: launch(text, results = ["a0"]), "m.run")
        assert.fails(lambda: launch(asm(text), results = ["a0"]), ".body(")
    assert.eq(m.vpar(asm(text).body(), lb = 4, results = ["a0"]).results, [6])

def test_the_last_writer_of_every_element():
    # Group g stores to the elements from 32g on, so all but the first 32 are stored twice.
    r = m.vseq("v.sw lc1.uh, [to, lc0<<2, lc1.uh<<7]", lb = (64, 200), outputs = [u32[6432]], trace = True)
    for i in range(6432):
        who = r.writer(r.out, i)
        assert.eq((who.group, who.lane), (r.out[i], i - 32 * r.out[i]))
