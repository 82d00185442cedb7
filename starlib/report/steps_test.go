package report_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// wantEvent checks that the page shows the step that is an event of r.trace.
func wantEvent(b tab, s script, index string) {
	b.t.Helper()
	event := "r.trace[" + index + "]"
	b.want("#summary", s.ask(event+".source")+" ", "line "+s.ask(event+".line")+" of", "trace["+s.ask(event+".index")+"]")
	b.want("#listing [aria-selected=true]", s.ask(event+".instruction"))
	if got, want := b.text("#mask"), s.ask(`"0x%x" % `+event+".p"); got != want {
		b.t.Errorf("the mask of %s is %s, want %s", event, got, want)
	}
	if strings.HasPrefix(s.ask(event+".dest"), "v") {
		if got, want := "["+strings.Join(b.texts("#lanes td.result"), ", ")+"]", s.ask(event+".values"); got != want {
			b.t.Errorf("the values of %s are %s, want %s", event, got, want)
		}
	}
}

func TestEveryStepHasItsLineMaskAndValues(t *testing.T) {
	b := newTab(t)
	s := runScript(t, collatz+"r = collatz(16, trace=True)")
	b.open(s.report("r"))
	for _, step := range []int{4, 13, 100} {
		b.enter("step", step)
		wantEvent(b, s, fmt.Sprint(step))
	}
	b.press("#timeline", kb.ArrowLeft, kb.ArrowLeft, kb.ArrowDown, kb.ArrowDown, kb.ArrowDown, kb.ArrowUp)
	b.wantChosen(0, 98, 2)
	wantEvent(b, s, "98")

	// The button is pressed from inside, since a real key for each step would be slow.
	b.press("#timeline", kb.Home)
	steps, err := strconv.Atoi(s.ask("len(r.trace)"))
	check(t, err)
	all := eval[[]string](b, `Array.from({length: %s}, () => {
		const seen = ["#summary .where", "#mask"].map(selector => document.querySelector(selector).textContent).join(" ");
		document.querySelector("[aria-label='Next step']").click();
		return seen;
	})`, steps)
	if got, want := strings.Join(all, ","), s.ask(`",".join(["%s 0x%x" % (e.source, e.p) for e in r.trace])`); got != want {
		t.Errorf("the lines and masks are\n%s\nwant\n%s", got, want)
	}

	b.clickCell("#timeline", 9, 16, 130, steps)
	b.wantChosen(0, 130, 9)
	wantEvent(b, s, "130")
}

func TestEveryGroupHasItsSteps(t *testing.T) {
	b := newTab(t)
	s := runScript(t, collatz+"r = collatz(1000, trace=True)\nfirst = {e.group: e.index for e in reversed(r.trace)}")
	b.open(s.report("r") + "#group=0&step=407&lane=50")
	wantEvent(b, s, "407")
	b.clickCell("#groups", 0, 1, 11, 16)
	b.wantChosen(11, 407, 50)
	wantEvent(b, s, "first[11] + 407")
	b.press("#groups", kb.End)
	b.wantChosen(15, 407, 39) // The last group has 40 lanes.
	wantEvent(b, s, "first[15] + 407")
	if left := b.text("#left-out"); left != "" {
		t.Errorf("the page says %q", left)
	}
}

func TestRegistersAreThoseOfAPausedRun(t *testing.T) {
	b := newTab(t)
	s := runScript(t, collatz+"r = collatz(16)\npaused = collatz(16, pause=True)\npaused.step(31)")
	wantRegisters := func() {
		t.Helper()
		b.clickCell(".register[data-name='vt#1'] .lane-strip", 0, 1, 6, 16)
		b.click("#show-released")
		// In the third pass of the loop, only n, the new count, the old one and the saved mask can be read.
		if got, want := b.texts(".register:not(.released) > b"), []string{"vt#1", "vu#1", "vu#2", "u#1"}; !slices.Equal(got, want) {
			t.Errorf("the live registers are %q, want %q", got, want)
		}
		b.want(".register.released > b", "vt#2", "vm#1", "vn#1")
		for _, name := range []string{"vt#1", "vu#1"} {
			if got, want := b.text(".register[data-name='"+name+"'] .value"), s.ask(`paused.group.reg("`+name+`.sw")[6]`); got != want {
				t.Errorf("%s is %s in lane 6, want %s", name, got, want)
			}
		}
	}
	b.open(s.report("r") + "#group=0&step=30")
	wantRegisters()
	b.click(".register[data-name='vt#1'] button")
	b.wantChosen(0, 29, 6)

	b.open(s.report("paused"))
	b.wantChosen(0, 31, 0)
	b.want("#summary", s.ask("paused.source"), "runs next")
	wantRegisters()
}

func TestALineLeadsThroughItsRuns(t *testing.T) {
	b := newTab(t)
	s := runScript(t, collatz+`r = collatz(16, trace=True)
runs = lambda line: [e.index for e in r.trace if e.line == line]`)
	b.open(s.report("r"))
	b.click("#instruction-7")
	wantEvent(b, s, "runs(9)[0]")
	b.press("#listing .listing", kb.Enter, kb.Enter, kb.ArrowDown)
	wantEvent(b, s, "runs(10)[2]")
	b.want("#instruction-7 .runs", s.ask("len(runs(9))"))
	b.want("#instruction-7 .place", "10")
}

func TestBuiltKernelsShowTheirStarlark(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
k = kernel()
v = k.input(f32)[k.lc0]
k.output(f32)[k.lc0] = v * v + 0.5
r = m.vpar(k, lb=8, inputs=[array([0.1, 1e10, -3, 1e-3, 1e30, 7, 8, 9], f32)], outputs=[f32[8]], trace=True)`)
	b.open(s.report("r"))
	if got, want := b.texts("#listing .script")[:2], []string{"3 v = k.input(f32)[k.lc0]", "4 k.output(f32)[k.lc0] = v * v + 0.5"}; !slices.Equal(got, want) {
		t.Errorf("the script's lines are %q, want %q", got, want)
	}
	b.press(mapOf("to", "canvas"), kb.Home)
	b.want("#summary", "k.star:4")
	b.want("#lanes td.operand", "0.51 1e+20 9.5 0.500001 inf 49.5")
}

func TestBridgesPairLaneByLane(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
source = m.mem.alloc(arange(100, u32), name="source")
BODY = """
    v.lw.brg [ri0.ud, lc0<<2], ->t.d
    v.sub ri1.uw, lc0.uw, ->vt.w
    v.sw.brg t#1.ud, [to, vt#1.uw<<2]
"""
r = m.mpar(BODY, lb=100, args=[source, 99], outputs=[u32[100]], trace=True)
e = catch(lambda: m.mpar("v.lw.brg [ri0.ud, lc0<<2], ->t.d", lb=10, args=[source]))`)
	b.open(s.report("r") + "#group=1&step=2&lane=5")
	b.want("#pair", "Lane 5: source[69] → to[30]")
	var want []string
	for i := 64; i < 100; i++ {
		want = append(want, fmt.Sprintf("source[%d]", i), fmt.Sprintf("to[%d]", 99-i))
	}
	if got := b.texts("#lanes td.access"); !slices.Equal(got, want) {
		t.Errorf("the lanes move %q, want %q", got, want)
	}
	if lines := eval[int](b, `document.querySelectorAll("#bridges path.pair").length`); lines != 36 {
		t.Errorf("the drawing has %d lines, want 36", lines)
	}
	b.press("#lanes .lanes", kb.End)
	b.want("#pair", "Lane 35: source[99] → to[0]")
	b.press(mapOf("source", "canvas"), kb.End)
	b.want(mapOf("source", ".answer"), "source[99] = 99", "read by group 1, lane 35, step 0, k.star:4")
	b.want("#bridges tbody", "0 step 0 step 2 36 open")

	b.open(s.report("e"))
	b.want("#bridges", "source[0] → no store yet", "none 10 open")
}

func TestBothSidesOfARace(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
buffer = m.mem.alloc(u32[256], name="buffer")
e = catch(lambda: m.mpar("""
    v.addi lc0.uw, 7, ->vt.w
    v.lw [ri0.ud, lc0<<2], ->vu.w
    v.swi vt#1.uw, [ri0.ud, lc0<<2, 4]
""", lb=200, args=[buffer], trace=True))`)
	side := `"%s, group %d, lane %d" % (SIDE.source, SIDE.group, SIDE.lane)`
	// A phone shows the fault's line, and whole instructions, without scrolling sideways.
	b.emulate(390, "dark")
	b.open(s.report("e"))
	b.want("#fault", "read-write-race", s.ask(strings.ReplaceAll(side, "SIDE", "e")), s.ask(strings.ReplaceAll(side, "SIDE", "e.other")))
	b.wantChosen(1, 1, 0)
	b.want(".register[data-name='vt#1']", "71")
	b.want(mapOf("buffer", ".answer"), "buffer[64] = 70", "written by group 0, lane 63, step 2, k.star:6")
	hidden := eval[[]string](b, `[...document.querySelectorAll("#fault .party *, #listing .code, #listing .code *, .map *")]
		.filter(node => node.getBoundingClientRect().right > document.documentElement.clientWidth).map(node => node.outerHTML)`)
	if len(hidden) > 0 {
		t.Errorf("these are off the screen: %q", hidden)
	}
	b.want("#instruction-2", "v.swi vt#1.uw, [ri0.ud, lc0<<2, 4]", "against")

	b.click("#fault .party + .party button")
	b.wantChosen(0, 2, 63)
}

func TestALongGroupKeepsItsStartAndItsEnd(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
e = catch(lambda: machine(max_steps=60001).vpar("""
        v.addi lc0.uw, 1, ->vt.w
.spin:  v.mul vt#1.reuse.uw, vt#1.uw, ->vt.w
        v.add vt#1.uw, lc0.uw, ->vt.w
        j .spin
""", lb=64, trace=True))
r = e.run`)
	path := s.report("e")
	wantSmall(t, path)
	b.open(path)
	b.wantChosen(0, 60001, 0)
	var first, last int
	_, err := fmt.Sscanf(strings.ReplaceAll(b.text("#left-out"), ",", ""), "Left out. Group 0 lacks steps %d to %d of its 60001.", &first, &last)
	check(t, err)
	b.enter("step", first-1)
	wantEvent(b, s, fmt.Sprint(first-1))
	b.press("#timeline", kb.ArrowRight)
	b.wantChosen(0, last+1, 0)
	wantEvent(b, s, fmt.Sprint(last+1))
	b.enter("step", 59999)
	wantEvent(b, s, "59999")
}

func TestABlockThatCannotBeRunAgain(t *testing.T) {
	b := newTab(t)
	s := runScript(t, `
data = m.mem.alloc(arange(200, u32), name="data")
def copy(**options):
    return m.mpar("v.lw [ri0.ud, lc0<<2], ->vt.w\nv.sw vt#1.uw, [ri0.ud, lc0<<2]", lb=200, args=[data], **options)
untraced, r = copy(), copy(trace=[2])`)
	b.open(s.report("untraced"))
	b.want("#left-out", "was not traced", `it read region "data"`, "trace=True")

	b.open(s.report("r"))
	b.want("#left-out", "reads and writes of 1 of 4 groups (2)", "trace=[G]")
	b.wantChosen(2, 0, 0)
	wantEvent(b, s, "0")
	b.press(mapOf("data", "canvas"), kb.ArrowLeft)
	b.want(mapOf("data", ".answer"), "data[127] = 127", "not written by the groups shown")
}

func TestLanesThatAreOnStandOutInBothSchemes(t *testing.T) {
	b := newTab(t)
	path := runScript(t, `r = m.vpar("v.cmp.lt lc0.sw, ri0.sw, ->p\nv.addi lc0.sw, 1, ->vt.w", lb=64, args=[32])`).report("r")
	b.open(path)
	for _, scheme := range []string{"dark", "light"} {
		b.emulate(1400, scheme)
		keys := eval[[][3]int](b, `[...document.querySelectorAll("#masks .key i")].map(key => getComputedStyle(key).backgroundColor.match(/\d+/g).map(Number))`)
		// The browser tells the page of the new scheme in some later frame.
		for frames := 0; frames < 300 && b.colourAt("#timeline", 0.5, 0.25) != keys[0]; frames++ {
			eval[bool](b, `new Promise(done => requestAnimationFrame(() => done(true)))`)
		}
		on, off := b.colourAt("#timeline", 0.5, 0.25), b.colourAt("#timeline", 0.5, 0.75)
		if on != keys[0] || off != keys[2] || on == off {
			t.Errorf("in the %s scheme lanes are %v when on and %v when off, and the legend has %v", scheme, on, off, keys)
		}
	}
}
