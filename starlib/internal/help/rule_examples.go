package help

import "example.com/lxsh/machine/fault"

// RuleExample returns a short script that breaks the rule.
func RuleExample(rule fault.Rule) string { return ruleExamples[rule] }

// twoMatrices starts the examples that multiply.
const twoMatrices = `m.tiles.push("T", zeros(256, f16))
m.tiles.push("T", zeros(256, f16))
`

var ruleExamples = [...]string{
	fault.TooManyInputTiles:  `m.vpar("bstop", inputs=[arange(64, u32)] * 9)`,
	fault.TooManyOutputTiles: `m.vpar("bstop", outputs=[u32[64]] * 5)`,
	fault.TooManyInputGGPRs:  `m.vpar("bstop", args=list(range(13)))`,
	fault.TooManyOutputGGPRs: `m.vpar("bstop", results=["a0", "a1", "a2", "a3", "a4"])`,
	fault.InputGGPRRepeated:  `m.vpar("bstop", args=["a0", "a0"])`,
	fault.OutputGGPRRepeated: `m.vpar("bstop", results=["a0", "a0"])`,
	fault.LoopBoundRange:     `m.vpar("bstop", lb=65536)`,
	fault.TileSize:           `m.vpar("bstop", outputs=["T<512KB>"])`,
	fault.TileListLast: `m.run("""
    BSTART.VPAR
    B.IOT [], ->t<256B>    # needs last
    B.TEXT .k
.k: bstop
""")`,
	fault.TileShape: `m.reg.a0 = m.mem.alloc(u32[8])
m.run("TLOAD <LB0:8, LB1:1, LB2:4, U32>, [a0], ->T<256B>")  # 8 columns in rows of 4`,
	fault.StackPosition: `m.vpar("bstop", outputs=["S<256B>", u32[64]])`,
	fault.TileEmpty:     `m.vpar("bstop", inputs=["T#1"])`,
	fault.TileReleased: `m.tiles.push("T", arange(64, u32))
m.vpar("bstop", inputs=["T#1"])  # "T#1.reuse" would keep it
m.vpar("bstop", inputs=["T#1"])`,
	fault.GroupLimit: `machine(max_groups=4).vpar("bstop", lb=(64, 5))`,
	fault.BlockLimit: `machine(max_blocks=100).run(".again: BSTART.STD DIRECT, .again")`,

	fault.MatrixType: twoMatrices + `m.run("TMATMUL <LB0:16, LB1:16, LB2:16, FP16, S16>, T#2, T#1, ->ACC<1KB>")`,
	fault.AccEmpty:   `m.run("ACCCVT NZ2ND, <LB0:16, LB1:16, FP32>, ACC, ->T<1KB>")`,
	fault.AccMismatch: twoMatrices + `m.run("""
    TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#2, T#1, ->ACC<1KB>
    ACCCVT NZ2ND, <LB0:16, LB1:16, S32>, ACC, ->T<1KB>    # ACC holds FP32
""")`,
	fault.AccSize: twoMatrices + `m.run("TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#2, T#1, ->ACC<512B>")`,
	fault.TileLayout: `m.reg.a0 = m.mem.alloc(f16[256])
m.run("""
    TLOAD       <LB0:16, LB1:16, FP16>, [a0], ->T<512B>    # needs .ND2NZ
    TLOAD.ND2ZN <LB0:16, LB1:16, FP16>, [a0], ->T<512B>
    TMATMUL     <LB0:16, LB1:16, LB2:16, FP16>, T#2, T#1, ->ACC<1KB>
""")`,
	fault.FrameSize: `m.run("FENTRY [ra ~ s1], sp!, 16")  # three registers need 24`,
	fault.CopyLength: `m.reg.a0, m.reg.a2 = m.mem.alloc(65536), 65536
m.run("MSET [a0, a1, a2]")`,
	fault.CopyOverlap: `buf = m.mem.alloc(8)
m.reg.a0, m.reg.a1, m.reg.a2 = buf[1:], buf, 4
m.run("MCOPY [a0, a1, a2]")`,
	fault.BranchTarget: `m.reg.ra = 0x1235
m.run("BSTART.STD RET\nsetc.tgt ra")`,
	fault.SystemCall: `m.reg.x1 = 56  # openat
m.run("BSTART.SYS\nacrc 1")`,

	fault.BadEncoding: `m.run("""
0000000000011000 <main>:
   11000: 0800          C.BSTART.STD
   11002: ffff ffff     <unknown>
""")`,
	fault.GlobalAccessInVectorBlock: `m.vpar("v.lwi [ri0.ud, 0], ->vt.w", args=[m.mem.alloc(u32[1])])  # m.mpar may`,
	fault.NotAllowedInBlock:         `m.vpar("c.movi 1, ->t")`,
	fault.GGPRWriteNotReduce:        `m.vpar("l.addi zero.ud, 1, ->a0.d", results=["a0"])`,
	fault.ReduceOutputIsInput:       `m.vpar("v.rdadd lc0.uh, ->ro0.d", args=["a0"], results=["a0"])`,
	fault.GGPRNotBound:              `m.vpar("v.addi ri1.sw, 1, ->vt.w", args=[5])  # only ri0 is bound`,
	fault.QueueNotAvailable:         `m.vpar("v.addi lc0.uh, 1, ->vm.w", vs=8)`,
	fault.ContiguousNeedsScalar: `m.vpar("""
    v.addi lc0.uh, 0, ->vt.w
    v.lw [ta, lc0<<2, vt#1.sw], ->vu.w
""", inputs=[arange(64, u32)])`,
	fault.BridgeIllegalRead: `m.vpar("""
    v.lwi.brg [ta, lc0<<2, 0], ->t.d
    v.addi t#1.ud, 1, ->vt.d    # t#1 is a handle, not the data
""", inputs=[arange(64, u32)])`,
	fault.BridgeWidthMismatch: `m.vpar("""
    v.lwi.brg [ta, lc0<<2, 0], ->t.d
    v.shi.brg t#1.ud, [to, lc0<<1, 0]
""", inputs=[arange(64, u32)], outputs=[u16[64]])`,
	fault.BridgeMultipleStores: `m.vpar("""
    v.lwi.brg [ta, 0], ->t.d
    v.swi.brg t#1.ud, [to, 0]
    v.swi.brg t#1.ud, [to, 4]
""", inputs=[arange(64, u32)], outputs=[u32[2]])`,
	fault.BridgeStoreWithoutLoad: `m.vpar("v.swi.brg t#1.ud, [to, 0]", outputs=[u32[1]])`,
	fault.BridgeUnpairedLoad:     `m.vpar("v.lwi.brg [ta, 0], ->t.d", inputs=[arange(64, u32)])`,
	fault.RegisterEmpty:          `m.vpar("v.addi vt#1.sw, 1, ->vt.w")`,
	fault.RegisterReleased: `m.vpar("""
    v.addi lc0.uh, 0, ->vt.w
    v.addi vt#1.sw, 1, ->vu.w    # vt#1.reuse.sw would keep it
    v.addi vt#1.sw, 2, ->vu.w
""")`,
	fault.RegisterWidthMismatch: `m.vpar("""
    v.addi lc0.uh, 0, ->vt.w
    v.addi vt#1.sd, 1, ->vt.d
""")`,
	fault.BadOperand:           `m.vpar("v.fadd ri0.fs, ri0.fd, ->vt.w", args=[0])`,
	fault.SSRUnknown:           `m.vpar("ssrget 0x7ff, ->t")`,
	fault.SSRReadOnly:          `m.vpar("ssrset zero, 0x24")`,
	fault.BranchOutOfBody:      `m.vpar("jr ri0", args=[0x12345678])`,
	fault.TileNotBound:         `m.vpar("v.lwi [tb, 0], ->vt.w", inputs=[arange(64, u32)])  # only ta is bound`,
	fault.StoreToInputTile:     `m.vpar("v.swi zero.uw, [ta, 0]", inputs=[arange(64, u32)])`,
	fault.LocalLoadOutOfRange:  `m.vpar("v.lwi [ta, lc0<<2, 4], ->vt.w", lb=64, inputs=[arange(64, u32)])`,
	fault.LocalStoreOutOfRange: `m.vpar("v.swi zero.uw, [to, lc0<<2, 4]", lb=64, outputs=[u32[64]])`,
	fault.UnmappedLoad:         `m.mpar("v.lwi [ri0.ud, lc0<<2, 0], ->vt.w", lb=64, args=[m.mem.alloc(u32[60])])`,
	fault.UnmappedStore:        `m.mpar("v.swi zero.uw, [ri0.ud, lc0<<2, 0]", lb=64, args=[m.mem.alloc(u32[60])])`,
	fault.ReadonlyStore:        `m.mpar("v.swi zero.uw, [ri0.ud, 0]", args=[m.mem.alloc(u32[1], readonly=True)])`,
	fault.MisalignedAtomic:     `m.mpar("v.sw.add [ri0.ud], ri1.uw", args=[m.mem.alloc(u32[2]).addr + 1, 1])`,
	fault.WriteWriteRace:       `m.vpar("v.swi lc1.uh, [to, lc0<<2, 0]", lb=(64, 2), outputs=[u32[64]])`,
	fault.ReadWriteRace: `m.mpar("""
    v.lwi [ri0.ud, 0], ->vt.w    # group 1 reads what group 0 wrote
    v.sw vt#1.sw, [ri0.ud, lc1.uh<<2]
""", lb=(1, 2), args=[m.mem.alloc(u32[2])])`,
	fault.UninitializedRead: `m.vpar("v.lwi [to, 0], ->vt.w", outputs=[u32[1]])`,
	fault.LaneOverlap:       `m.vpar("v.swi lc0.uw, [to, 0]", lb=64, outputs=[u32[1]])`,
	fault.StorePastLength:   `m.vpar("v.swi zero.uw, [to, lc0<<2, 0]", lb=64, outputs=[u32[60]])`,
	fault.BridgeSourceChanged: `m.mpar("""
    v.lwi.brg [ri0.ud, 0], ->t.d
    v.swi zero.uw, [ri0.ud, 0]
    v.swi.brg t#1.ud, [to, 0]
""", args=[m.mem.alloc(full(1, 7, u32))], outputs=[u32[1]])`,
	fault.BridgeInactiveSource: `m.vpar("""
    l.addi p, 0, ->u
    v.cmp.lti lc0.uh, 5, ->p
    v.lwi.brg [ta, lc0<<2, 0], ->t.d     # in five lanes
    l.addi u#1, 0, ->p
    v.swi.brg t#1.ud, [to, lc0<<2, 0]    # in all
""", lb=64, inputs=[arange(64, u32)], outputs=[u32[64]])`,
	fault.NonUniformScalar:  `m.vpar("l.addi lc0.uh, 0, ->t.d", lb=64)`,
	fault.FloatInvalid:      `machine(trap=["invalid"]).vpar("v.fdiv ri0.fs, ri0.fs, ->vt.w", args=[f32.bits(0)])`,
	fault.FloatDivideByZero: `machine(trap=["divide_by_zero"]).vpar("v.frecip ri0.fs, ->vt.w", args=[f32.bits(0)])`,
	fault.FloatOverflow:     `machine(trap=["overflow"]).vpar("v.fmul ri0.fh, ri0.fh, ->vt.h", args=[f16.bits(300)])`,
	fault.FloatUnderflow:    `machine(trap=["underflow"]).vpar("v.fmul ri0.fs, ri0.fs, ->vt.w", args=[f32.bits(1e-30)])`,
	fault.FloatInexact:      `machine(trap=["inexact"]).vpar("v.frecip ri0.fs, ->vt.w", args=[f32.bits(3)])`,
	fault.AssertionFailed: `k = kernel()
k.require(k.lc0 < 50, "too many lanes")
m.vpar(k, lb=64)`,
	fault.StepLimit: `machine(max_steps=1000).vpar(".spin: j .spin")`,
}
