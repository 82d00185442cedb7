package tests

import "testing"

// greeter writes to both descriptors, and exits with the status 3.
const greeter = `
_start: BSTART.SYS
        addi   zero, 1, ->a0
        addtpc text, ->a1
        addi   zero, 3, ->a2
        addi   zero, 64, ->x1
        acrc   1
        BSTART.SYS
        addi   zero, 2, ->a0
        acrc   1
        BSTART.SYS
        addi   zero, 93, ->x1
        acrc   1
        .data
text:   .ascii "hi\n"
`

// listing is in the style of the toolchain's. Its vector block reads global memory.
const listing = `
k.elf:	file format elf64-linxv5

Disassembly of section .text:

0000000000011000 <main>:
   11000:      	FENTRY	[ra ~ ra], sp!, 16
   11004:      	BSTART	CALL, 0x11010, ra=0x1100c
   1100c:      	FRET.STK	[ra ~ ra], sp!, 16

0000000000011010 <_ZN2ns6launchIfEEvPT_>:
   11010:      	BSTART.VPAR	VS16
   11014:      	B.IOR	[sp],[]
   11018:      	B.TEXT	0x11040
   1101c:      	BSTART.STD	RET
   11020:      	addi	zero, 300, ->a0
   11024:      	setc.tgt	ra

0000000000011040 <_Z4bodyv>:
   11040:      	v.addi	lc0.uh, 0, ->vt.w
   11048:      	v.lwi	[ri0.sd, lc0<<2, 0], ->vt.w
   11050:      	L.BSTOP
`

func TestAProgramsOutputAndStatusAreLxshs(t *testing.T) {
	s := newShell(t, map[string]string{"hi.s": greeter, "plain.s": "BSTART.STD\naddi zero, 9, ->a0", "bad.s": "nop"})
	s.lxsh("run", "hi.s").want(3, "hi", "hi")
	s.lxsh("asm", "hi.s", "-o", "hi").want(0, "", "")
	s.lxsh("hi").want(3, "hi", "hi")
	s.lxsh("check", "hi").want(0, "", "")
	s.lxsh("run", "plain.s").want(0, "", "")
	s.lxsh("run", "bad.s").want(1, "", "bad.s:1:1: ")
	s.lxsh("run", "hi.s", "-i").want(2, "", "flags go before the file")
	s.lxsh("run", "missing.diss").want(1, "", "missing.diss")
	s.lxsh("run", "-trace", "hi", "plain.s").want(2, "", "want the file to write")
}

func TestAListingIsDebuggedByItsFunctions(t *testing.T) {
	const rule = "global-access-in-vector-block"
	s := newShell(t, map[string]string{"k.txt": listing})
	s.lxsh("run", "k.txt").want(1, "", "in VPAR at body+0x8, group 0\n  called from ns::launch (line 12)\n  called from main+0x4 (line 8)\n")
	s.lxsh("run", "k.txt").want(1, "", "to run past it: lxsh run -ignore "+rule)
	s.lxsh("run", "-ignore", "race,"+rule, "k.txt").want(300%256, "", "")
	s.lxsh("run", "-ignore", "tile-empty", "k.txt").want(2, "", "cannot be ignored")
	s.lxsh("-ignore", rule, "-c", `print(m.call(asm(file="k.txt")).results[0], machine().call(asm(file="k.txt")).blocks)`).want(0, "300 5", "")

	s.stdin = "e.source, e.calls\n"
	s.lxsh("run", "-i", "k.txt").want(1, `("body+0x8", ["ns::launch", "main+0x4"])`, rule)
	s.stdin = `c.blocks
c = m.call(p, pause=True)
c.break_at("launch").source, c.cont().header.kind
c.break_at("body+0x8").line, c.cont().group.source
`
	s.lxsh("run", "-i", "-ignore", rule, "k.txt").want(300%256, "5\n(\"launch\", \"VPAR\")\n(21, \"body+0x8\")", "")
}

// everyBodilessFamily runs blocks without a body on data that argv[0] chooses.
const everyBodilessFamily = `
buf = m.mem.alloc(full(256, int(argv[0]), f16))
m.reg.a0, m.reg.a1, m.reg.a2, m.reg.s0, m.reg.sp = buf, buf[128:], 8, int(argv[0]), buf.addr + 64
m.tiles.push("T", buf)
m.run(argv[1])
`

func TestATraceTellsTheDataOfEveryBlockWithoutABody(t *testing.T) {
	s := newShell(t, map[string]string{"k.star": everyBodilessFamily})
	for _, header := range []string{
		"FENTRY [s0 ~ s0], sp!, 16", "FEXIT [s0 ~ s0], sp!, 16", "MCOPY [a0, a1, a2]", "MSET [a0, s0, a2]",
		"TCVT <LB0:64, FP16, FP32>, T#1, ->T<256B>", "TMATMUL <LB0:16, LB1:16, LB2:16, FP16>, T#1.reuse, T#1, ->ACC<1KB>",
	} {
		s.lxsh("-trace", "a", "k.star", "1", header).want(0, "", "")
		s.lxsh("-trace", "b", "k.star", "2", header).want(0, "", "")
		s.lxsh("diff", "a", "b").want(1, "...", "")
	}
}

func TestStatsOfAWholeRun(t *testing.T) {
	s := newShell(t, map[string]string{"k.txt": listing, "k.star": "m.vpar('bstop', lb=128)\nmachine().vpar('bstop')\nfail('late')"})
	s.lxsh("run", "-stats", "k.star").want(1, "", "k.star:1  2             66.7%  -            0      0\nk.star:2  1 ")
	s.lxsh("run", "-stats", "-ignore", "global-access-in-vector-block", "k.txt").want(300%256, "", "\nbody        3 ")
	s.lxsh("-c", "f = lambda n: m.vpar('v.addi lc0.uh, 1, ->vt.w', lb=n, stats=True).stats\ncompare(f(64), f(96))").want(0, `                      a    b     ratio
instructions          2    4     2x
lane_ops              64   96    1.5x
utilization           1    0.75  0.75x
vector_regs_peak      1    1     same
vector_bytes_written  256  384   1.5x
...`, "")
}

func TestCoverageOfBlocksWithoutABody(t *testing.T) {
	s := newShell(t, map[string]string{"k_test.star": `def test_f():
    m.call("""
f:  FENTRY   [ra ~ ra], sp!, 16
    FRET.STK [ra ~ ra], sp!, 16
    MSET     [a0, a1, a2]""")
    m.vpar("""
    addi zero, 1, ->t
    addi zero, 2, ->t""", pause=True).step().back()
`})
	s.lxsh("test", "-cover").want(0, `...
  reached: VPAR FENTRY FRET.STK
...
kernel lines: 3 of 5
  never ran:
    k_test.star:5: MSET [a0, a1, a2]
    k_test.star:8: addi zero, 2, ->t
1 passed, 0 failed`, "")
}

func TestAStaleProgramInTheWorkingDirectoryDoesNotWin(t *testing.T) {
	s := newShell(t, map[string]string{"k/run.star": `print(asm(file="k.s").source)`, "k/here.star": `print(asm(file=here("k.s")).source)`, "k/k.s": "bstop"})
	s.lxsh("k/run.star").want(0, "bstop", "")
	s.write("k.s", "bstop")
	s.lxsh("k/run.star").want(0, "bstop", "")
	s.write("k.s", "addi zero, 1, ->t")
	s.lxsh("k/run.star").want(1, "", "the two differ")
	s.lxsh("k/here.star").want(0, "bstop", "")
}
