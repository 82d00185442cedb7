# m.call: its arguments, its result, and looking inside it.

# sum(n, buf) stores n, n - 1 ... 1 to buf and returns their total. Each turn is a call.
PROGRAM = """
sum:    FENTRY   [ra ~ s0], sp!, 16
        BSTART.STD
        addi     zero, 0, ->s0
.turn:  BSTART   CALL, put, ra=.back
        add      s0, a0, ->s0
.back:  BSTART.STD COND, .turn
        subi     a0, 1, ->a0
        setc.ne  a0, zero
        BSTART.STD
        addi     s0, 0, ->a0
        FRET.STK [ra ~ s0], sp!, 16
put:    BSTART.STD RET
        swi      a0, [a1, 0]
        addi     a1, 4, ->a1
        setc.tgt ra
"""

def start(n = 3, room = 3, **options):
    buf = m.mem.alloc(u32[room])
    return m.call(PROGRAM, "sum", args = [n, buf], **options), buf

def test_results():
    c, buf = start()
    assert.eq((c.results, c.status, c.blocks, c.state, c.calls), ([6, buf.addr + 12], None, 13, "committed", []))
    assert.eq(buf, [3, 2, 1])
    assert.true(str(c).startswith("<call that returned a0=6, "))
    assert.eq(len(m.mem.regions), 1)

def test_arguments_past_the_eighth_are_on_the_stack():
    c = m.call("f: BSTART.STD\nldi [sp, 8], ->a1", "f", args = list(range(9)) + [-2])
    assert.eq(c.results, [0, (1 << 64) - 2])

def test_a_stack_of_the_script():
    stack = m.mem.alloc(u64[4])
    m.reg.s0 = 77
    start(stack = stack)
    assert.eq(stack[2], 77)
    assert.fails(lambda: start(stack = stack[1:]), "whole region")
    assert.raises(lambda: start(stack = 8), "memory_fault")

def test_mistakes_are_named():
    assert.fails(lambda: m.call(PROGRAM, "sun"), "did you mean sum")
    assert.fails(lambda: m.call(PROGRAM, "sum", args = [1.5]), "f32.bits")
    assert.fails(lambda: m.call(PROGRAM, "sum", stack = "big"), "want a region")
    assert.fails(lambda: start()[0].trace, "trace=True")

def test_an_exception_has_the_call_stack():
    e = assert.raises(lambda: start(room = 2), rule = "unmapped-store")
    assert.true(e.source.endswith("call_test.star:17"))
    assert.eq([call.split(":")[-1] for call in e.calls], ["8"])
    assert.true("called from line 8 of" in str(e) and "(sum+0x" in str(e))
    assert.eq((e.call.state, e.call.blocks), ("faulted", 10))

def test_a_breakpoint_at_a_symbol():
    c, buf = start(pause = True)
    b = c.break_at("put")
    assert.eq([(c.cont().group.reg("a0"), len(c.calls)) for _ in range(3)], [(3, 1), (2, 1), (1, 1)])
    assert.true("called from" in str(c) and c.stop.breakpoint == b and m.paused == c)
    assert.eq((c.cont().done, c.results[0], m.paused), (True, 6, None))

def test_a_breakpoint_at_an_address():
    p = asm("BSTART.STD\naddi a0, 1, ->a0\n.again: BSTART.STD COND, .again\naddi a0, 1, ->a0\nsetc.lti a0, 5")
    c = m.call(p, pause = True)
    c.break_at(address = 0)
    c.break_at(address = p.symbols[".again"])
    assert.eq([c.cont().blocks for _ in range(4)], [1, 2, 3, 4])

def test_stepping_goes_through_every_block():
    c, buf = start(n = 1, pause = True)
    kinds = []
    while not c.done:
        if kinds[-1:] != [c.header.kind]:
            kinds.append(c.header.kind)
        c.step()
    assert.eq((kinds, c.results[0]), (["FENTRY", "STD", "FRET.STK"], 1))

def test_a_watch_sees_a_frame_block():
    stack = m.mem.alloc(u64[4])
    c, _ = start(pause = True, stack = stack)
    c.watch(stack[2:3])
    assert.eq((c.cont().stop.line, c.stop.group, c.blocks), (2, None, 2))

def test_a_trace_of_a_call():
    c, buf = start(n = 2, trace = True)
    first = c.trace[0]
    assert.eq((first.group, first.instruction.split()[0], [w.size for w in first.writes]), (None, "FENTRY", [16]))
    assert.eq([e.values for e in c.trace if e.dest == "s0.d"], [0, 2, 3])
    assert.eq((c.writer(buf, 1).instruction, c.writer(buf, 2)), ("swi a0, [a1, 0]", None))

def test_the_writer_of_a_tile_move():
    buf = m.mem.alloc(u32[8])
    m.reg.a0 = buf
    m.tiles.push("T", arange(4, u32))
    r = m.run("\nTSTORE <LB0:4, U32>, T#1, [a0]", trace = True)[0]
    assert.eq((r.writer(buf, 3).line, r.writer(buf, 4)), (2, None))

def test_a_place_in_an_earlier_program():
    m.reg.a0 = m.mem.alloc(f16[256])
    m.run("\nTLOAD <LB0:16, LB1:16, FP16>, [a0], ->T<512B>")
    e = catch(lambda: m.run("\nTMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#1.reuse, T#1, ->ACC<1KB>"))
    assert.true("line 2 of an earlier program" in str(e))

def test_a_copy_keeps_the_options():
    q = machine(ignore = ["race"], trap = ["overflow"], max_steps = 9)
    assert.eq(str(q.copy()), str(q))
    m.vpar("bstop", pause = True)
    assert.fails(m.copy, "paused")
