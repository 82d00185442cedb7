package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// wantWriter checks that a map's answer is that of r.writer, for whichever element it names.
func wantWriter(b tab, s script, name, array string) (index int) {
	b.t.Helper()
	_, err := fmt.Sscanf(b.text(mapOf(name, ".element")), name+"[%d]", &index)
	check(b.t, err)
	who := fmt.Sprintf("r.writer(%s, %d)", array, index)
	b.want(mapOf(name, ".writers"), s.ask(`"written by group %d, lane %d," % (`+who+".group, "+who+".lane)"), s.ask(who+".source"))
	b.want(mapOf(name, ".element"), " = "+s.element(array, index))
	return index
}

func TestEachByteOfALargeTransposeHasItsOwnWriter(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
r = m.vpar("""
    l.slli lc1.uw, 9, ->t.d
    v.lb [ta, lc0, t#1.ud], ->vt.b
    v.slli lc0.uw, 9, ->vu.w
    v.add vu#1.uw, lc1.uw, ->vu.w
    v.sb vt#1.ub, [to, vu#1.uw]
""", lb=(512, 512), inputs=[random(512 * 512, u8, seed=1)], outputs=[u8[512 * 512]], trace=True)`)
	b.open(s.report("r"))
	b.clickAt(mapOf("to", "canvas"), 0.3, 0.6)
	index := wantWriter(b, s, "to", "r.out")
	if row, column := index/512, index%512; row < 305 || row > 309 || column < 151 || column > 155 {
		t.Errorf("the pointer chose row %d and column %d", row, column)
	}
	for _, move := range []struct {
		key      string
		distance int
	}{{kb.ArrowRight, 1}, {kb.ArrowDown, 512}, {kb.ArrowLeft, -1}} {
		b.press(mapOf("to", "canvas"), move.key)
		index += move.distance
		if got := wantWriter(b, s, "to", "r.out"); got != index {
			t.Errorf("the key chose element %d, want %d", got, index)
		}
	}
	b.wantChosen(s.ask(fmt.Sprintf("r.writer(r.out, %d).group", index)), 4, index/512%64)
}

func TestReadsOfEveryFourthByteAndOfOutputs(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
r = m.vpar("""
    v.slli lc0.uw, 2, ->vu.w
    v.lb [ta, vu#1.uw], ->vt.b
    v.sb vt#1.ub, [to, lc0]
    v.lb [to, lc0], ->vt.b
""", lb=65535, inputs=[random(262144, u8, seed=2)], outputs=[u8[65535]], trace=True)`)
	b.open(s.report("r"))
	for i, want := range []string{"read by group 0, lane 0", "not read", "not read", "not read", "read by group 0, lane 1"} {
		b.press(mapOf("ta", "canvas"), kb.ArrowRight)
		b.want(mapOf("ta", ".answer"), fmt.Sprintf("ta[%d]", i), want)
	}
	b.press(mapOf("to", "canvas"), kb.End)
	wantWriter(b, s, "to", "r.out")
	b.want(mapOf("to", ".readers"), "read by group 1023, lane 62, step 3, k.star:6")
}

func TestOddValuesStandOutInAMatrix(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
x = random(5000, f32, seed=3)
x[1234], x[2000], x[2001] = float("nan"), float("inf"), float("-inf")
r = m.vpar("""
    v.cmp.ne lc0.uw, ri0.uw, ->p
    v.lw [ta, lc0<<2], ->vt.w
    v.sw vt#1.fs, [to, lc0<<2]
""", lb=5000, inputs=[x.reshape(50, 100)], args=[4321], outputs=[f32[5000]], trace=True)`)
	b.open(s.report("r"))
	for _, name := range []string{"ta", "to"} {
		b.clickCell(mapOf(name, "canvas"), 30, 50, 99, 100)
		b.want(mapOf(name, ".answer"), name+"[3099]", "row 30, column 99")
	}
	wantWriter(b, s, "to", "r.out")
	b.want(mapOf("to", ".legend"), "1 NaN", "2 infinite", "1 unwritten")

	// Any other value is a shade of blue or green.
	for index, isOdd := range map[int]bool{1234: true, 2001: true, 4321: true, 777: false} {
		colour := b.colourAt(mapOf("to", "canvas"), (float64(index%100)+0.5)/100, (float64(index/100)+0.5)/50)
		if isOdd != (colour[0] > colour[1]) {
			t.Errorf("element %d has the colour %v", index, colour)
		}
	}
	for _, find := range [][2]string{{"nan", "to[1234] = nan"}, {"infinite", "to[2000] = inf"}, {"infinite", "to[2001] = -inf"}, {"unwritten", "to[4321] = unwritten"}} {
		b.press(mapOf("to", "[data-oddity="+find[0]+"]"), kb.Enter)
		b.want(mapOf("to", ".answer"), find[1])
	}
	b.want(mapOf("to", ".writers"), "not written by this block")
}

func TestValuesAreSpelledAsInScripts(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
TYPES = [f16, bf16, f32, f64, e4m3, e5m2, i8, i64]
inputs = [random(8 * 24, u8, seed=i).view(t)[:24] for i, t in enumerate(TYPES)]
r = m.vpar("bstop", inputs=inputs)`)
	b.open(s.report("r"))
	for i := range 8 {
		name := "t" + string(rune('a'+i))
		got := eval[[]string](b, `Array.from({length: 24}, () => {
			document.querySelector(%s).dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
			return document.querySelector(%s).textContent.split(" = ")[1];
		})`, mapOf(name, "canvas"), mapOf(name, ".element"))
		for index, text := range got {
			if want := s.element(fmt.Sprintf("inputs[%d]", i), index); text != want {
				t.Errorf("%s[%d] is %s, want %s", name, index, text, want)
			}
		}
	}
}

func TestARegionInThePlaceOfAFreedOneIsNotDrawn(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
old = m.mem.alloc(u32[64], name="old", addr=0x5000)
r = m.mpar("v.sw lc0.uw, [ri0.ud, lc0<<2]", lb=64, args=[old], trace=True)
m.mem.free(old)
m.mem.alloc(u32[64], name="new", addr=0x5000)`)
	b.open(s.report("r"))
	if maps := b.texts(".map h3"); len(maps) > 0 {
		t.Errorf("the page draws %q", maps)
	}
	b.want("#left-out", "from 0x5000 to 0x50fc", "freed")
}

func TestALargeRegionShowsThePartOfTheTracedGroup(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
big = m.mem.alloc(u8[3 << 20], name="big")
r = m.mpar("""
    l.slli lc1.uw, 16, ->t.d
    v.sb lc0.ub, [ri0.ud, lc0, t#1.ud]
""", lb=(64, 48), args=[big], trace=[40])`)
	b.open(s.report("r") + "#group=40&step=1&lane=9")
	b.want(mapOf("big", ".answer"), fmt.Sprintf("big[%d] = 9", 40<<16+9), "written by group 40, lane 9")
	b.want(mapOf("big", ".note"), "of 3,145,728", "touched 0 to 3,080,255", "trace=[G]")
}

func TestAThousandGroups(t *testing.T) {
	b := newTab(t)
	s := runScript(t, thousand+"r = thousand(trace=True)\nchosen = thousand(trace=[763])")
	path := s.report("r")
	wantSmall(t, path)
	b.open(path)
	b.want("#left-out", " of 1,000 groups: 0–", "trace=[G]")
	b.clickAt(mapOf("to", "canvas"), 0.7, 0.7)
	wantWriter(b, s, "to", "r.out")
	b.enter("group", 763)
	b.want("#summary", "Group 763 is left out", "trace=[763]")

	// The page's advice brings the group, and the maps still have all the others.
	b.open(s.report("chosen"))
	b.wantChosen(763, 0, 0)
	b.enter("step", 1)
	if got, want := "["+strings.Join(b.texts("#lanes td.result"), ", ")+"]", s.ask("chosen.trace[1].values"); got != want {
		t.Errorf("the values are %s, want %s", got, want)
	}
	b.clickAt(mapOf("to", "canvas"), 0.2, 0.4)
	wantWriter(b, s, "to", "r.out")
}

// BenchmarkOpen measures the time from asking for the file until the block is drawn.
func BenchmarkOpen(b *testing.B) {
	tab := newTab(b)
	path := runScript(b, thousand+"r = thousand(trace=True)").report("r")
	for b.Loop() {
		tab.open(path)
	}
	b.ReportMetric(float64(fileSize(b, path))/1e6, "MB")
}
