package report_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"example.com/lxsh/starlib/report"
)

func TestTilesFlowBetweenTheBlocksOfAScript(t *testing.T) {
	b := newTab(t)
	s, path := runWhole(t, nil, `
a = m.mem.alloc(array([[i - j for j in range(40)] for i in range(20)], f16), name="A")
c = m.mem.alloc(f32[256], name="C")
left = m.tload(a, 16, 16, stride=40, layout="NZ")
right = m.tload(a, 16, 16, stride=40, layout="ZN")
m.matmul(left, right)
product = m.acccvt(f32)
m.tstore(product, c, 16, 16)
m.vpar("""
    v.lw [ta, lc0<<2], ->vt.w
""", lb=300, inputs=[product])`)
	b.open(path)
	want := []string{"0 TLOAD k.star:4", "1 TLOAD k.star:5", "2 TMATMUL k.star:6", "3 ACCCVT k.star:7", "4 TSTORE k.star:8", "5 VPAR k.star:10"}
	if got := b.texts(".block"); !slices.Equal(got, want) {
		t.Errorf("the blocks are %q, want %q", got, want)
	}
	flows := eval[[]string](b, `[...document.querySelectorAll(".flows path")].map(({dataset}) => dataset.from + ">" + dataset.to)`)
	if want := []string{"0>2", "1>2", "2>3", "3>4", "3>5"}; !slices.Equal(flows, want) {
		t.Errorf("the tiles flow %q, want %q", flows, want)
	}
	b.want(".block[aria-selected=true]", "5 VPAR")
	b.want("#fault", "local-load-out-of-range", "k.star:10, group 4, lane 0")

	b.click(".stats summary")
	b.want(".stats", "1,024 bytes read from tiles")

	b.click("#flow button")
	b.want("#block .title", "#3 ACCCVT")
	b.press(".block-list", kb.ArrowDown)
	b.clickCell(mapOf("C", "canvas"), 2, 16, 5, 16)
	b.want(mapOf("C", ".answer"), "C[37] = "+s.ask("c[37]"), "written by this block")

	b.click("#block-1")
	b.clickCell(mapOf("A", "canvas"), 15, 20, 15, 40)
	b.want(mapOf("A", ".answer"), "A[615] = 0.0", "row 15, column 15")
	b.want(mapOf("A", ".readers"), "read by this block")
	b.press(mapOf("A", "canvas"), kb.ArrowRight)
	b.want(mapOf("A", ".readers"), "not read")
	// A tile in fractals is numbered as the script numbers it.
	b.clickCell(mapOf("output 1", "canvas"), 2, 16, 9, 16)
	b.want(mapOf("output 1", ".answer"), "output 1[41] = "+s.ask("right[41]"), "-7.0")
}

// longProgram runs 10,001 blocks. It stores past its region in the last, number 10,000.
const longProgram = `
counts = m.mem.alloc(u64[9999], name="counts")
m.call(asm("""
main:   BSTART
        addi zero, 0, ->a1
.loop:  BSTART DIRECT, .loop
        sdi a1, [a0, 0]
        addi a0, 8, ->a0
        addi a1, 1, ->a1
"""), "main", args=[counts])`

func TestALongProgramSaysWhatItLeavesOut(t *testing.T) {
	b := newTab(t)
	_, path := runWhole(t, nil, longProgram)
	wantSmall(t, path)
	b.open(path)
	b.want("#run", "10,001 blocks", "has 500 blocks and leaves out 9,501", "-report-at N")
	b.want(".gap", "#400 to #9900 left out")
	b.want("#block .title", "#10000 STD block faulted")
	b.want("#fault", "unmapped-store", "k.star:7")
	b.want("#lanes tbody", "9999")
	b.press(".block-list", kb.ArrowUp)
	b.want("#block", "#9999 STD block committed", "4 instructions", "-report-at 9999")

	_, path = runWhole(t, &report.Focus{Block: 5000}, longProgram)
	b.open(path)
	b.want("#block .title", "#5000 STD")
	b.want(mapOf("counts", ".answer"), "counts[4999] = 4999", "written by step 0, k.star:7")
	b.want(".gap", "#400 to #4899 left out", "#5101 to #9900 left out")
}

func TestTheBlockThatFailsLateKeepsItsTilesAndTheirMaker(t *testing.T) {
	b := newTab(t)
	s, path := runWhole(t, nil, `
for i in range(450):
    x = random(65536 if i < 12 or i == 449 else 64, f32, seed=i)
    tile = m.vpar("v.lw [ta, lc0<<2], ->vt.w\nv.sw vt#1.fs, [to, lc0<<2]", lb=min(len(x), 65535), inputs=[x], outputs=[f32[len(x)]]).out
m.vpar("v.lw [ta, lc0<<2], ->vt.w\nv.lw [ta, vt#1.uw], ->vt.w", lb=64, inputs=[tile])`)
	wantSmall(t, path)
	b.open(path)
	b.want("#block .title", "#450 VPAR block faulted")
	b.want("#flow", "takes ta (256KB) from #449")
	b.press(mapOf("ta", "canvas"), kb.End, kb.ArrowLeft)
	b.want(mapOf("ta", ".answer"), "ta[65534] = "+s.element("tile", 65534))
}

func TestAScriptThatStepsBackOrStaysPaused(t *testing.T) {
	b := newTab(t)
	s, path := runWhole(t, nil, collatz+`
r = collatz(16, pause=True)
r.step(50)
r.back(20)
r.cont()
collatz(16, pause=True).step(7)`)
	b.open(path)
	b.press("#timeline", kb.End)
	b.wantChosen(0, s.ask("r.steps - 1"), 0)
	b.click("#block-1")
	b.wantChosen(0, 7, 0)
	b.want("#summary", "runs next")
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `</script><!-- <img src=x onerror="document.title='x'"> &amp;`
	b := newTab(t)
	_, path := runWhole(t, nil, fmt.Sprintf(`
TEXT = %q
m.mpar("v.sw lc0.uw, [ri0.ud, lc0<<2] # " + TEXT, lb=4, args=[m.mem.alloc(u32[4], name=TEXT)])
fail(TEXT)`, hostile))
	b.open(path)
	for _, selector := range []string{"#failure", "#listing", ".map h3", "#lanes"} {
		b.want(selector, hostile)
	}
	if eval[bool](b, `document.title !== "k.star" || document.images.length > 0 || performance.getEntriesByType("resource").length > 0`) {
		t.Error("the text became markup, or the page fetched something")
	}
}

func TestBlocksWithLittleToShow(t *testing.T) {
	b := newTab(t)
	cases := [][2]string{
		{"VPAR .k, <LB0:0>, ->T<256B>\n.k: bstop", "256 unwritten"},
		{"VPAR .k, U#1, ->T<256B>\n.k: bstop", "tile-empty"},
		{"VPAR .k, ->S<256B>\n.k: v.lw [ts, lc0<<2], ->vt.w", "uninitialized-read"},
		{"TLOAD <LB0:4, LB1:1, U32>, [a0], ->T<256B>", "60 unwritten"},
		{"TLOAD <LB0:4, LB1:1, U32>, [a1], ->T<256B>", "unmapped-load"},
		{"BSTART.STD", "STD block committed"},
		{"MPAR .k, [a0]\n.k: l.sdi zero, [ri0.ud, 4088]\nl.addi t#1, 0, ->t", "register-empty"},
	}
	text := `m.reg.a0 = m.mem.alloc(u8[4096]).addr` + "\n"
	for _, c := range cases {
		text += fmt.Sprintf("catch(lambda: m.run(%q))\n", c[0])
	}
	_, path := runWhole(t, nil, text)
	b.open(path)
	for i, c := range cases {
		b.click(fmt.Sprint("#block-", i))
		b.want("#block", c[1])
	}
	_, path = runWhole(t, nil, "x = (")
	b.open(path)
	b.want("body", "failed", "k.star:1", "No block ran")
}
