package oracle

import (
	"fmt"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
)

// The engine runs a straight body over rows for many groups at once. Other
// random programs seldom have that shape, or so many groups.

// rowSteps each take words in vt#1 and vu#1, and leave words there. Some are
// of a kind that no batch can run.
var rowSteps = []string{
	"v.fmul vt#1.fs, ri1.fs, ->vt.w",
	"v.fadd vt#1.fs, vu#1.reuse.fs, ->vt.w",
	"v.fdiv vu#1.fs, vt#1.reuse.fs, ->vu.w",
	"v.fmadd vt#1.reuse.fs, vu#1.reuse.fs, vt#1.fs, ->vt.w",
	"v.fmax ri1.fs, vt#1.fs, ->vt.w",
	"v.fcvt.fp322fp16 vt#1.fs, ->vm.h\n v.fcvt.fp162fp32 vm#1.fh, ->vt.w",
	"v.fcvti.fp322s8 vt#1.reuse.fs, ->vm.b\n v.rdadd vm#1.sb, ->ro0.d",
	"v.icvtf.s322fp32 vt#1.sw, ->vt.w",
	"v.add vt#1.sw, vu#1.reuse.sw, ->vt.w",
	"v.sub vt#1.sw, vu#1.reuse.sw<<3, ->vt.w",
	"v.srai vt#1.sw, 3, ->vt.w",
	"v.max vt#1.uw, ri1.uw, ->vt.w",
	"v.madd vt#1.sw, ri1.sw, vu#1.reuse.sw, ->vt.w",
	"v.div vt#1.sw, vu#1.reuse.sw, ->vt.w",
	"addi zero, 7, ->t\n l.mul t#1, ri1, ->t.d\n v.xor vt#1.uw, t#1.uw, ->vt.w",
	"l.addi lc1.uh, 3, ->u.d\n v.mul vt#1.uw, u#1.uw, ->vt.w",
	"v.add vt#1.uw, lc1.uh, ->vt.w",
	"v.add vt#1.uw, lc2.uh, ->vt.w",
	"v.add vt#1.uw, lc0.uh, ->vt.w",
	"v.rdadd vt#1.reuse.uw, ->ro0.d",
	"v.rdadd vu#1.reuse.sw, ->ro0.d",
	"v.rdxor vu#1.reuse.uw, ->ro0.d",
}

// rowBlock writes a block that works on rows of words, and gives it its data.
// Now and then an input is short, or two stores meet.
func (w *world) rowBlock() string {
	shift := oneOf(w.dice, 8, 8, 9, 11)
	width, rows, planes := 1<<shift/4-w.weighted(10, w.IntN(9)), 1+w.IntN(1<<(14-shift)), oneOf(w.dice, 1, 1, 1, 2)
	size := rows << shift
	input := func() []byte { return w.data(oneOf(w.dice, isa.FS, isa.FS, isa.SW), size-w.weighted(4, w.IntN(size))) }
	row := func(base string) string {
		return fmt.Sprintf("[%s, lc0<<2, lc1.uh<<%d]", base, shift-w.weighted(4, 1))
	}
	hole := size - w.weighted(4, w.IntN(size))
	w.pushTile(0, input(), hole, hole+1)
	const global = 0x7800_0000
	w.mapRegion(global, input(), w.chance(50))
	w.setReg(inputPointer, global)
	w.setReg(firstValue, w.number(isa.FS, ordinary))

	kind, lines := "VPAR", []string{"v.lw " + row("ta") + ", ->vt.w"}
	if w.chance(30) {
		kind = "MPAR"
		lines = append(lines, "v.lw.brg "+row("ri0.ud")+", ->t.d", "v.sw.brg t#1.ud, "+row("to1"), "v.lw "+row("ri0.ud")+", ->vu.w")
	} else {
		lines = append(lines, "v.fabs vt#1.reuse.fs, ->vu.w")
	}
	for range w.IntN(5) {
		lines = append(lines, oneOf(w.dice, rowSteps...))
	}
	if planes > 1 && w.chance(80) {
		lines = append(lines, fmt.Sprintf("l.addli zero, %d, ->u\n l.madd u#1, lc2.uh, to, ->u.d", size), "v.sw vt#1.reuse.uw, "+row("u#1.ud"))
	} else {
		lines = append(lines, "v.sw vt#1.reuse.uw, "+row("to"))
	}
	if w.chance(30) {
		lines = append(lines, oneOf(w.dice, rowSteps...), "v.sw vu#1.uw, "+row(oneOf(w.dice, "to", "to1", "to1")))
	}
	outputBytes := max(256, 2<<log2(size*planes-1)>>w.weighted(4, 1))
	return fmt.Sprintf("%s .k, <LB0:%d, LB1:%d, LB2:%d>, T#1, [%v, %v], ->U<%dB>, U<%dB>, [%v]\n.k: %s\n", kind, width, rows, planes,
		inputPointer, firstValue, outputBytes, outputBytes, firstResult, strings.Join(lines, "\n "))
}

// weighted returns n in so many cases of a hundred, and otherwise 0.
func (d *dice) weighted(percent, n int) int { return weightIf(d.chance(percent), n) }

func TestBatchesAgree(t *testing.T) {
	count, finished := *seeds/3, uint64(0)
	if testing.Short() {
		count /= 10
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDice(seed)
			c := d.config()
			c.Order.Kind = oneOf(d, machine.Forward, machine.Forward, machine.Forward, c.Order.Kind)
			w := newWorld(t, d, c, c, c, c)
			w.stir()
			if w.agree(job{Program: w.assemble(w.rowBlock())}).rule == 0 {
				finished++
			}
		})
	}
	if count >= defaultSeeds/3 && finished < count/3 {
		t.Errorf("only %d of %d blocks ran to their end", finished, count)
	}
}
