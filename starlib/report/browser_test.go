package report_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browser is the one Chromium, with one tab, that all the tests share.
var browser struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()

	mu sync.Mutex
	// exceptions holds what the page's script has thrown.
	exceptions []string
}

func TestMain(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func startBrowser(path string) {
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(),
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true))
	browser.ctx, _ = chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			browser.mu.Lock()
			defer browser.mu.Unlock()
			browser.exceptions = append(browser.exceptions, thrown.ExceptionDetails.Exception.Description)
		}
	}))
	browser.stop = func() {
		_ = chromedp.Cancel(browser.ctx) // The allocator kills a browser that will not close.
		stopAllocator()
	}
	browser.err = chromedp.Do(browser.ctx)
}

// tab drives a page as a person would, and fails its test if it cannot.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func newTab(t testing.TB) tab {
	t.Helper()
	if testing.Short() {
		t.Skip("the tests of the page need a browser, which -short leaves out")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the tests of the page need chromium on PATH")
	}
	browser.once.Do(func() { startBrowser(path) })
	check(t, browser.err)

	ctx, cancel := context.WithTimeout(browser.ctx, 3*time.Minute)
	t.Cleanup(func() {
		cancel()
		browser.mu.Lock()
		defer browser.mu.Unlock()
		for _, exception := range browser.exceptions {
			t.Errorf("the page threw %s", exception)
		}
		browser.exceptions = nil
	})
	b := tab{t, ctx}
	b.emulate(1400, "light")
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, actions...))
}

// emulate sets the window's width and the colour scheme.
func (b tab) emulate(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	check(b.t, err)
}

// open loads a file, perhaps with a selection after a #.
func (b tab) open(target string) {
	b.t.Helper()
	path, fragment, _ := strings.Cut(target, "#")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), Fragment: fragment}
	eval[bool](b, "window.isLeft = true")
	b.do(chromedp.Navigate(address.String()))
	// Navigate also returns when the old page puts its selection into its address.
	for {
		arrived, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.isLeft && document.readyState === "complete"`))
		if arrived && err == nil {
			break
		}
		check(b.t, b.ctx.Err())
	}
	b.settle()
}

// settle waits until the page has drawn the block that it was asked for.
func (b tab) settle() {
	b.t.Helper()
	eval[bool](b, `new Promise(done => {
		const look = () => document.body.ariaBusy === "false" ? done(true) : setTimeout(look, 5);
		look();
	})`)
}

// eval returns the value of a script, in which each %s is an argument as JSON.
func eval[T any](b tab, script string, args ...any) T {
	b.t.Helper()
	var texts []any
	for _, arg := range args {
		text, err := json.Marshal(arg)
		check(b.t, err)
		texts = append(texts, text)
	}
	script = fmt.Sprintf(script, texts...)
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%v, in %s", err, script)
	}
	return value
}

// texts returns the text that shows in each element that matches a selector.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, `[...document.querySelectorAll(%s)].map(node => node.innerText.replace(/\s+/g, " ").trim())`, selector)
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return strings.Join(b.texts(selector), " ")
}

// want checks that the elements that match a selector show some texts.
func (b tab) want(selector string, texts ...string) {
	b.t.Helper()
	got := b.text(selector)
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Errorf("%s lacks %q: %.600s", selector, text, got)
		}
	}
}

// chosen returns the group, the step and the lane that are chosen.
func (b tab) chosen() string {
	b.t.Helper()
	return eval[string](b, `["group", "step", "lane"].map(name => document.getElementById(name + "-number")?.value).join(" ")`)
}

func (b tab) wantChosen(group, step, lane any) {
	b.t.Helper()
	if got, want := b.chosen(), fmt.Sprintf("%v %v %v", group, step, lane); got != want {
		b.t.Errorf("the group, step and lane are %s, want %s", got, want)
	}
}

// clickAt clicks in an element, at shares of its width and height.
func (b tab) clickAt(selector string, x, y float64) {
	b.t.Helper()
	box := eval[struct{ X, Y, Width, Height float64 }](b, `{
		const node = document.querySelector(%s);
		node.scrollIntoView({block: "center"});
		node.getBoundingClientRect().toJSON();
	}`, selector)
	b.do(chromedp.MouseClickXY(box.X+x*box.Width, box.Y+y*box.Height))
	b.settle()
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.clickAt(selector, 0.5, 0.5)
}

// clickCell clicks a cell of a grid that fills an element.
func (b tab) clickCell(selector string, row, rows, column, columns int) {
	b.t.Helper()
	b.clickAt(selector, (float64(column)+0.5)/float64(columns), (float64(row)+0.5)/float64(rows))
}

// press sends keys to an element.
func (b tab) press(selector string, keys ...string) {
	b.t.Helper()
	eval[bool](b, `document.querySelector(%s).focus(), true`, selector)
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
	b.settle()
}

// enter types a number into the box of the "group", the "step" or the "lane".
func (b tab) enter(name string, n int) {
	b.t.Helper()
	eval[bool](b, `document.getElementById(%s).select(), true`, name+"-number")
	b.press("#"+name+"-number", fmt.Sprint(n), kb.Enter)
}

// colourAt returns the red, green and blue of a canvas, at shares of its width and height.
func (b tab) colourAt(selector string, x, y float64) [3]int {
	b.t.Helper()
	return eval[[3]int](b, `{
		const canvas = document.querySelector(%s);
		[...canvas.getContext("2d").getImageData(canvas.width * %s, canvas.height * %s, 1, 1).data.slice(0, 3)];
	}`, selector, x, y)
}

// mapOf returns the selector of a part of a map.
func mapOf(name, part string) string { return fmt.Sprintf(".map[data-name=%q] %s", name, part) }
