package report_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib"
	"example.com/lxsh/starlib/report"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script is a script named k.star that has run, and can be asked what the page
// should say.
type script struct {
	t   testing.TB
	in  *starlib.Interpreter
	dir string
}

func newScript(t testing.TB, collector *report.Collector) script {
	dir := t.TempDir()
	return script{t, starlib.New(starlib.Options{Dir: dir, Output: io.Discard, Report: collector}), dir}
}

func runScript(t testing.TB, text string) script {
	t.Helper()
	s := newScript(t, nil)
	check(t, s.in.RunSource(t.Context(), "k.star", strings.NewReader(text)))
	return s
}

// ask returns the value of an expression, as it prints.
func (s script) ask(expression string) string {
	s.t.Helper()
	check(s.t, s.in.RunSource(s.t.Context(), "ask.star", strings.NewReader("answer = str("+expression+")")))
	return string(s.in.Global("answer").(starlark.String))
}

// element returns an element of an array as the array prints it.
func (s script) element(array string, index int) string {
	s.t.Helper()
	text := s.ask(fmt.Sprintf("%s[%d:%d].copy()", array, index, index+1))
	return text[strings.Index(text, "[")+1 : strings.Index(text, "]")]
}

// report writes the page of a run or an exception, and returns its path.
func (s script) report(variable string) string {
	s.t.Helper()
	s.ask(variable + `.report("` + variable + `.html")`)
	return filepath.Join(s.dir, variable+".html")
}

// runWhole runs a script, which may fail, and returns the path of the page of all its blocks.
func runWhole(t testing.TB, focus *report.Focus, text string) (script, string) {
	t.Helper()
	collector := &report.Collector{Focus: focus}
	s := newScript(t, collector)
	failure := s.in.RunSource(t.Context(), "k.star", strings.NewReader(text))
	var page bytes.Buffer
	check(t, collector.Write(t.Context(), &page, "k.star", failure))
	path := filepath.Join(s.dir, "whole.html")
	check(t, os.WriteFile(path, page.Bytes(), 0o666))
	return s, path
}

func fileSize(t testing.TB, path string) int64 {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info.Size()
}

func wantSmall(t testing.TB, path string) {
	t.Helper()
	if size := fileSize(t, path); size >= 5e6 {
		t.Errorf("the page has %d bytes, want under 5 MB", size)
	}
}

// collatz starts a script with the body of scripts/masks.star. Line n of the
// assembly is line n+1 of the script.
const collatz = `
COLLATZ = """
          v.lwi      [ta, lc0<<2, 0], ->vt.w          # n
          v.addi     zero.sw, 0, ->vu.w
          l.addi     p, 0, ->u
.again:   v.cmp.nei  vt#1.reuse.sw, 1, ->p
          b.z        .done
          v.andi     vt#1.reuse.sw, 1, ->vm.w
          v.srli     vt#1.reuse.sw, 1, ->vn.w
          v.add      vt#1.reuse.sw, vt#1.sw<<1, ->vt.w
          v.addi     vt#1.sw, 1, ->vt.w
          v.csel     vm#1.sw, vt#1.sw, vn#1.sw, ->vt.w
          v.addi     vu#1.reuse.sw, 1, ->vu.w
          v.psel     p, vu#1.sw, vu#2.sw, ->vu.w
          j          .again
.done:    l.addi     u#1, 0, ->p
          v.swi      vu#1.sw, [to, lc0<<2, 0]
"""
def collatz(n, **options):
    return m.vpar(COLLATZ, lb=n, inputs=[array(range(1, n + 1), i32)], outputs=[i32[n]], **options)
`

// thousand is a script whose block r has a thousand groups, with values and
// addresses that do not compress.
const thousand = `
N = 64000
scatter = sorted(range(N), key=lambda i: i * i * 2654435761 % 4294967291)
def thousand(**options):
    return m.vpar("""
        v.lw [ta, lc0<<2], ->vt.w
        v.lw [tb, lc0<<2], ->vu.w
        v.lw [ta, vu#1.reuse.uw<<2], ->vt.w
    """ + "v.fadd vt#1.reuse.fs, vt#2.reuse.fs, ->vt.w\n" * 24 + """
        v.sw vt#1.fs, [to, vu#1.uw<<2]
    """, lb=N, inputs=[random(N, f32, seed=1), array(scatter, u32)], outputs=[f32[N]], **options)
`
