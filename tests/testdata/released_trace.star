# Every kind of block and of line that the trace format had in version 1.
buf = m.mem.alloc(arange(16, u32), addr=0x10000)
out = m.mem.alloc(u32[16], addr=0x20000)
t = m.tload(buf, 2, 2, stride=4, offset=5, pad="zero")
m.tstore(t, out, 2, 2, stride=3)
m.reg.a0, m.reg.a1, m.reg.a2 = buf, out, 2
m.run("""
    TLOAD <LB0:4, LB1:2, U32>, [a0], ->T<256B>
    TMOV.ND2DN <LB0:4, LB1:2, U32>, T#1, ->T<256B>
.again:
    BSTART.STD COND, .again
    lwi [a0, 4], ->t
    swi t#1, [a1, 60]
    subi a2, 1, ->a2
    setc.ne a2, zero
    MPAR .copy, <LB0:2, LB1:2>, [a0, a1], ->[a3]
.copy:
    v.lw.brg [ri0.ud, lc0<<2, lc1.uh<<3], ->t.d
    v.sw.brg t#1.ud, [ri1.ud, lc0<<2, lc1.uh<<3]
    v.rdadd lc0.uh, ->ro0.d
    bstop
""")
r = m.vseq("v.addi lc0.uh, 1, ->vt.w\nv.sw vt#1.uw, [to, lc0<<2]", lb=2, outputs=[u32[2]], pause=True)
r.step(2).back().cont()
catch(lambda: m.vpar("v.lwi [ta, lc0<<2, 252], ->vt.w", lb=2, inputs=[arange(64, u32)]))
catch(lambda: m.tload(buf, 9, 2))
m.vpar("bstop", pause=True)
