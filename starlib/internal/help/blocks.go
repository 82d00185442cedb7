package help

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/isa"
)

func blocks() topic {
	section := topic{names: []string{"blocks"}, heading: "blocks", text: "The kinds of block. " +
		"A program is a sequence of blocks, each opened by a header that names its kind, its bounds, and the tiles and GGPRs that it uses."}
	for _, kind := range isa.BlockKinds() {
		if kind == isa.BadBlock { // Nobody writes one; its rule, bad-encoding, explains it.
			continue
		}
		t := topic{names: []string{kind.String()}, heading: kind.String(), text: kind.Info().Doc, example: BlockExample(kind)}
		if kind.HasBody() {
			t.names = append(t.names, "BSTART."+kind.String())
		}
		section.members = append(section.members, t)
	}
	return section
}

// BlockExample returns a short script that runs a kind of block and checks what
// it did.
func BlockExample(kind isa.BlockKind) string {
	if kind.Reaches(isa.FillsACC) {
		return multiplyExample(kind)
	}
	return blockExamples[kind]
}

// multiplyExample multiplies matrices of ones, which look the same in every
// layout, so that the example need not load them.
func multiplyExample(kind isa.BlockKind) string {
	info := kind.Info()
	rows, elem, want := 16, "FP16", 64
	if info.OneRow {
		rows = 1
	}
	a, b := fmt.Sprintf("full(%d * 64, 1, f16))  # A", rows), "full(64 * 16, 1, f16))  # B"
	tiles := []string{a, b}
	if info.Scaled {
		const scales = "full(32, 128, u8))  # its scales, each 2"
		tiles = []string{strings.Replace(a, "f16", "e4m3", 1), scales, strings.Replace(b, "f16", "e4m3", 1), scales}
		elem, want = "E4M3", want*4
	}
	if info.Biased {
		tiles, want = append(tiles, "full(16, 100, f32))  # the bias"), want+100
	}
	var script strings.Builder
	operands := fmt.Sprintf("<LB0:%d, LB1:16, LB2:64, %s>", rows, elem)
	for i, tile := range tiles {
		fmt.Fprintf(&script, "m.tiles.push(\"T\", %s\n", tile)
		operands += fmt.Sprintf(", T#%d", len(tiles)-i)
		if kind.Reaches(isa.ReadsACC) {
			operands += ".reuse"
		}
	}
	if first, accumulates := strings.CutSuffix(info.Name, ".ACC"); accumulates {
		fmt.Fprintf(&script, "m.run(\"%s %s, ->ACC<1KB>\")\n", first, operands)
		operands, want = operands+", ACC", want*2
	}
	fmt.Fprintf(&script, "m.run(\"%s %s, ->ACC<1KB>\")\nassert.eq(m.acc[0, 0], %d)", info.Name, operands, want)
	return script.String()
}

var blockExamples = map[isa.BlockKind]string{
	isa.VPAR: `m.run("""
    VPAR .k, <LB0:64>, ->T<256B>
.k: v.sw lc0.uw, [to, lc0<<2]
""")
assert.eq(m.tiles["T#1"].view(u32), arange(64, u32))`,
	isa.VSEQ: `m.run("""
    VSEQ .k, <LB0:1, LB1:3>, ->T<256B>
.k: v.sbi lc1.uh, [to, 0]    # the last group wins
""")
assert.eq(m.tiles["T#1"][0], 2)`,
	isa.MPAR: `buf = m.mem.alloc(u32[4])
m.reg.a0 = buf
m.run("""
    MPAR .k, <LB0:4>, [a0]
.k: v.sw lc0.uw, [ri0.ud, lc0<<2]
""")
assert.eq(buf, [0, 1, 2, 3])`,
	isa.MSEQ: `buf = m.mem.alloc(u32[1])
m.reg.a0 = buf
m.run("""
    MSEQ .k, <LB0:1, LB1:3>, [a0]
.k: v.lwi  [ri0.ud, 0], ->vt.w    # each group sees the store of the one before
    v.addi vt#1.uw, 1, ->vt.w
    v.swi  vt#1.uw, [ri0.ud, 0]
""")
assert.eq(buf, [3])`,

	isa.STD: `m.run("""
.again: BSTART.STD COND, .again
        addi     a0, 1, ->a0
        setc.lti a0, 5
""")
assert.eq(m.reg.a0, 5)`,
	isa.FP: `m.reg.a0 = f32.bits(1.5)
m.run("""
    BSTART.FP
    fadd.fs a0, a0, ->a0
""")
assert.eq(f32.from_bits(m.reg.a0), 3)`,
	isa.SYS: `c = m.call("""
main: BSTART.SYS
      addi zero, 93, ->x1    # the number of exit
      acrc 1
""", "main", args=[7])
assert.eq(c.status, 7)`,

	isa.TLOAD: `m.reg.a0 = m.mem.alloc(arange(8, u32))
m.run("TLOAD <LB0:4, LB1:2, U32>, [a0], ->T<256B>")
assert.eq(m.tiles["T#1"].raw.view(u32)[:8], arange(8, u32))`,
	isa.TSTORE: `buf = m.mem.alloc(u32[8])
m.reg.a0 = buf
m.tiles.push("T", arange(8, u32))
m.run("TSTORE <LB0:4, LB1:2, U32>, T#1, [a0]")
assert.eq(buf, arange(8, u32))`,
	isa.TMOV: `m.tiles.push("T", arange(64, u32))
m.run("TMOV.ND2DN <LB0:8, LB1:8, U32>, T#1, ->U<256B>")
assert.eq(m.tiles["U#1"].raw.view(u32)[:3], [0, 8, 16])`,
	isa.TCVT: `m.tiles.push("T", arange(64, f32))
m.run("TCVT <LB0:64, FP32, FP16>, T#1, ->T<256B>")
assert.eq(m.tiles["T#1"].raw.view(f16)[:3], [0, 1, 2])`,
	isa.MGATHER: `m.reg.a0 = m.mem.alloc(array([10, 11, 12], u32))
m.tiles.push("T", array([8, 0], u32))  # offsets in bytes
m.run("MGATHER <LB0:2, LB1:1, U32>, T#1, [a0], ->T<256B>")
assert.eq(m.tiles["T#1"].raw.view(u32)[:2], [12, 10])`,
	isa.MSCATTER: `buf = m.mem.alloc(u32[3])
m.reg.a0 = buf
m.tiles.push("T", array([5, 6], u32))
m.tiles.push("T", array([8, 0], u32))  # offsets in bytes
m.run("MSCATTER <LB0:2, LB1:1, U32>, T#2, T#1, [a0]")
assert.eq(buf, [6, 0, 5])`,

	isa.ACCCVT: `m.matmul(full(4, 1, f16).reshape(2, 2), full(4, 3, f16).reshape(2, 2))
m.run("ACCCVT NZ2ND, <LB0:2, LB1:2, FP32, FP16>, ACC, ->T<256B>")
assert.eq(m.tiles["T#1"].raw.view(f16)[:4], [6, 6, 6, 6])`,

	isa.FENTRY: `stack = m.mem.alloc(u64[4])
m.reg.sp, m.reg.ra, m.reg.s0 = stack.addr + 32, 1, 2
m.run("FENTRY [ra ~ s0], sp!, 32")
assert.eq((stack.tolist(), m.reg.sp), ([0, 0, 2, 1], stack.addr))`,
	isa.FEXIT: `m.reg.sp = m.mem.alloc(array([0, 0, 2, 1], u64))
m.run("FEXIT [ra ~ s0], sp!, 32")
assert.eq((m.reg.ra, m.reg.s0), (1, 2))`,
	isa.FRETRA: `m.reg.s0 = 99
m.call("""
f:  FENTRY  [s0 ~ s0], sp!, 16
    BSTART.STD
    addi    zero, 1, ->s0
    FRET.RA [s0 ~ s0], sp!, 16
""", "f")
assert.eq(m.reg.s0, 99)`,
	isa.FRETSTK: `c = m.call("""
f:  FENTRY   [ra ~ ra], sp!, 16
    BSTART.STD
    addi     zero, 0, ->ra    # as a call would overwrite it
    FRET.STK [ra ~ ra], sp!, 16
""", "f")
assert.eq(c.blocks, 3)`,
	isa.MCOPY: `buf = m.mem.alloc(arange(4, u8))
m.reg.a0, m.reg.a1, m.reg.a2 = buf[2:], buf, 2
m.run("MCOPY [a0, a1, a2]")
assert.eq(buf, [0, 1, 0, 1])`,
	isa.MSET: `buf = m.mem.alloc(u8[4])
m.reg.a0, m.reg.a1, m.reg.a2 = buf, 7, 3
m.run("MSET [a0, a1, a2]")
assert.eq(buf, [7, 7, 7, 0])`,

	isa.HINT: `assert.eq(len(m.run("B.HINT TRACE.begin\nB.HINT TRACE.end")), 2)`,
}
