package check_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/lxsh/machine/check"
)

const (
	store = "v.sw vt#1.sw, [to, lc0<<2] | "
	end   = ".end: bstop"
)

func TestCorrectKernelsAreSilent(t *testing.T) {
	for name, body := range map[string]string{
		"fold": load + `l.addi p, 0, ->u.d | v.cmp.lt vt#1.reuse.sw, zero.sw, ->p | b.z .other
			v.sub zero.sw, vt#1.reuse.sw, ->vu.w | v.sw vu#1.sw, [to, lc0<<2]
			.other: l.and u#1.ud, p.ud.not, ->p | v.slli vt#1.sw, 1, ->vu.w | v.sw vu#1.sw, [to, lc0<<2] | l.addi u#1, 0, ->p`,
		"rows": pushT + `v.addi zero.sw, 0, ->vu.w | .next: v.lw [ta, lc0<<2, t#1.ud<<8], ->vt.w
			v.add vu#1.sw, vt#1.sw, ->vu.w | addi t#1, 1, ->t | b.lt t#1, ri0, .next | v.sw vu#1.sw, [to, lc0<<2]`,
		"after a jump":              "j .end | " + store + end,
		"after a stop":              "bstop | " + store,
		"a constant condition":      "addi zero, 3, ->t | b.ne t#1, zero, .end | " + store + end,
		"a group starts active":     "b.nz .end | " + store + end,
		"a restored mask":           "l.addi p, 0, ->u | v.cmp.lt lc0.uw, ri0.uw, ->p | l.addi u#1, 0, ->p | b.nz .end | " + store + end,
		"lc1 is below its bound":    "b.ltu lc1, lb1, .end | " + store + end,
		"one condition twice":       "b.eq ri0, zero, .a | " + load + ".a: b.eq zero, ri0, .end | " + store + end,
		"its opposite":              "b.lt ri0, lc1, .a | " + load + ".a: b.ge ri0, lc1, .b | j .end | .b: " + store + end,
		"a condition that follows":  "addi zero, 4, ->t | b.ltu ri0, t#1, .a | " + load + ".a: addi zero, 9, ->t | b.ne ri0, t#1, .end | " + store + end,
		"worked out twice":          "andi ri0, 1, ->t | b.eq t#1, zero, .a | " + open + "j .b | .a: " + pushT + ".b: andi ri0, 1, ->u | b.eq u#1, zero, .end | " + complete + end,
		"one mask twice in a loop":  ".l: v.lw [ta, lc0<<2], ->vu.w | v.cmp.lt vu#1.sw, ri0.sw, ->p | b.z .a | " + open + ".a: b.z .b | " + complete + ".b: b.nz .l",
		"a flag":                    "addi zero, 0, ->u | b.eq ri0, zero, .a | " + load + "addi zero, 1, ->u | .a: b.eq u#1, zero, .end | " + store + end,
		"a loop that fills a queue": "addi zero, 4, ->t | .l: " + load + "subi t#1, 1, ->t | b.ne t#1, zero, .l | v.sw vt#4.sw, [to, lc0<<2]",
		"a guarded loop":            "b.eq ri0, zero, .end | " + pushT + ".l: b.geu t#1, ri0, .out | " + load + "addi t#1, 1, ->t | j .l | .out: " + store + end,
		"the last time round":       "addi zero, 1000, ->u | " + load + ".l: subi u#1, 1, ->u | b.ne u#1, zero, .a | " + store + ".a: b.ne u#1, zero, .l",
		"a pipelined copy":          "addi zero, 0, ->u | .l: b.eq u#1, zero, .a | " + complete + ".a: " + open + "addi u#1, 1, ->u | b.lt u#1, ri0, .l | " + complete,
		"unequal pushes":            load + "b.eq ri0, zero, .a | v.mov vt#1.sw, ->vt.w | .a: " + store,
		"jr":                        "addtpc %tpcrel_hi(.end), ->t | jr t#1, %tpcrel_lo(.end) | " + store + end,
		"a subroutine":              "addtpc %tpcrel_hi(.a), ->u | j .f | .a: " + store + "addtpc %tpcrel_hi(.b), ->u | j .f | .b: " + store + "bstop | .f: " + load + "jr u#1",
		"a table of jumps":          "addtpc %tpcrel_hi(.t), ->t | add t#1, ri0<<2, ->t | " + load + "jr t#1 | .t: j .a | j .end | .a: " + store + end,
		"no lane is active":         "l.addi zero, 0, ->p | v.sw zero.sw, [ta, lc0<<2] | v.swi zero.sw, [to, lc0<<2, 4096]",
		"skipped unless off":        "v.cmp.lt lc0.uw, ri0.uw, ->p | b.nz .end | v.sw zero.sw, [ta, lc0<<2] | " + end,
		"a masked tail":             "v.cmp.lti lc0.sw, 32, ->p | v.swi zero.sw, [to, lc0<<2, 128]",
		"a guarded group":           "b.geu lc1, ri0, .end | v.sw zero.sw, [to, lc0<<2, lc1.uh<<8] | " + end,
		"an endless loop":           ".l: " + load + "j .l",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, body)
			expect(t, "TLOAD <LB0:8, S32>, [a0], ->T<512B> | VPAR .k, <LB0:64, LB1:8>, T#1, [a0], ->T<256B> | .k: "+body)
		})
	}
}

func TestFaultsOnSomePath(t *testing.T) {
	expect(t, "b.eq ri0, zero, .a | "+load+".a: b.eq ri1, zero, .end | "+store+end, "4 register-empty?")
	expect(t, "b.lt ri0, ri1, .a | "+load+".a: b.ltu ri0, ri1, .end | "+store+end, "4 register-empty?")
	expect(t, load+".l: "+store+"b.ne ri0, zero, .l", "2 register-released?")
	expect(t, load+"b.eq ri0, zero, .a | v.mov lc0.ud, ->vt.d | .a: "+store, "4 register-width-mismatch?")
	expect(t, open+"b.eq ri0, zero, .end | "+complete+end, "4 bridge-unpaired-load?")
	expect(t, open+".l: "+complete+"b.eq ri0, zero, .l", "2 bridge-multiple-stores?")
	expect(t, "VPAR .k, [a0] | VPAR .end | .k: b.eq ri0, zero, .end | bstop | "+end, "3 branch-out-of-body?")
	expect(t, "addtpc %tpcrel_hi(.t), ->t | add t#1, ri0<<2, ->t | jr t#1 | .t: j .end | j .a | .a: "+store+end, "6 register-empty?")
	expect(t, vpar+"b.eq ri0, zero, .end | v.swi zero.sw, [to, lc0<<2, 256] | "+end, "3 local-store-out-of-range?")
	expect(t, vpar+"v.cmp.lt lc0.uw, ri0.uw, ->p | v.swi zero.sw, [to, lc0<<2, 256]", "3 local-store-out-of-range?")
	// Far beyond where loops are unrolled.
	expect(t, load+"lui 1000, ->u | "+pushT+".l: addi t#1, 1, ->t | b.lt t#1, u#1, .a | "+store+".a: b.ltu t#1, ri0, .l | "+store, "6 register-released?", "8 register-released?")
}

func TestFaultsOnEveryPath(t *testing.T) {
	expect(t, "b.eq ri0, zero, .a | "+pushT+".a: "+store, "3 register-empty")
	expect(t, vpar+"b.eq ri0, zero, .a | "+pushT+".a: v.swi zero.sw, [to, lc0<<2, 4]", "4 local-store-out-of-range")
	expect(t, vpar+"addi zero, 65, ->u | "+pushT+".l: l.sw zero, [to, t#1<<2] | addi t#1, 1, ->t | b.lt t#1, u#1, .l", "4 local-store-out-of-range")
}

// repeat joins n copies of a text, with each @ replaced by the copy's number.
func repeat(n int, text func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text(i), "@", fmt.Sprint(i)))
	}
	return b.String()
}

func TestManyBranches(t *testing.T) {
	const test = "l.lwi [ta, 0], ->u | b.eq u#1, zero, .a@ | "
	pairs := repeat(500, func(int) string { return test + open + ".a@: b.eq u#1, zero, .b@ | " + complete + ".b@: " })
	// Each optional push leaves another mix of widths in the queues.
	widths := repeat(600, func(i int) string {
		return test + fmt.Sprintf("v.mov lc0.uw, ->v%c.%c | .a@: ", "tumn"[i%4], "bhw"[i/4%3])
	})
	readAll := repeat(16, func(i int) string { return fmt.Sprintf("v.mov v%c#%d.uw, ->t | ", "tumn"[i%4], i/4+1) })
	loop := func(body string) string {
		return "addi zero, 0, ->t | .l: " + body + "l.lwi [ta, 0], ->u | b.ne u#1, ri0, .l | "
	}
	nested := repeat(200, func(int) string { return ".l@: addi t#1, 1, ->t | " }) +
		repeat(200, func(i int) string { return fmt.Sprintf("b.lt t#1, ri0, .l%d | ", 199-i) })

	for _, body := range []string{pairs, loop(pairs), widths, loop(widths), pushT + nested} {
		expect(t, body+"bstop")
		expect(t, body+"addi zero, 1, ->a0", fmt.Sprint(strings.Count(body, "|")+1, " ggpr-write-not-reduce"))
	}

	// Every one of the reads can find its place empty, or of another width.
	found := check.Program(assemble(t, loop(widths)+readAll))
	if len(found) != 2*16 {
		t.Errorf("%d findings: %v", len(found), found)
	}
}

func BenchmarkManyBranches(b *testing.B) {
	p := assemble(b, repeat(500, func(int) string { return "l.lwi [ta, 0], ->u | b.eq u#1, zero, .a@ | " + load + store + ".a@: " })+"bstop")
	for b.Loop() {
		check.Program(p)
	}
}
