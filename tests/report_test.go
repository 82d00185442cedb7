package tests

import (
	"strings"
	"testing"
)

// What a page shows is tested in a browser, in starlib/report. These tests are
// about when lxsh writes one.

func wantPage(t *testing.T, page string, texts ...string) {
	t.Helper()
	_, data, _ := strings.Cut(page, `type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	for _, text := range texts {
		if !strings.Contains(data, text) {
			t.Errorf("the page lacks %s: %.1000s", text, data)
		}
	}
}

func TestRunWritesAReportHoweverItEnds(t *testing.T) {
	s := newShell(t, map[string]string{
		"good.star": "m.vpar('bstop')\nmachine().vseq('bstop')\nprint('done')",
		"bad.star":  "m.vpar('bstop')\nm.vpar('v.sw lc0.uw, [to, lc0<<2]')",
		"three.s":   "main: BSTART\naddi zero, 3, ->a0\nBSTART RET\nsetc.tgt ra\n",
	})
	s.lxsh("run", "-report", "r.html", "good.star").want(0, "done", "")
	wantPage(t, s.read("r.html"), `"blockCount":2`, `"VSEQ"`, `"good.star:2"`)
	s.lxsh("run", "-report", "r.html", "bad.star").want(1, "", "tile-not-bound")
	wantPage(t, s.read("r.html"), `"failure":"bad.star:2: `, `"open":1`)
	s.lxsh("run", "-report", "r.html", "-report-at", "1:0", "three.s").want(3, "", "")
	wantPage(t, s.read("r.html"), "exited with status 3", `"three.s:3"`, `"open":1`)
	s.lxsh("run", "-report", "r.html", "-report-at", "9", "good.star").want(0, "done", "there is no block 9: the run had 2 blocks")
}

func TestAReportThatCannotBeWrittenStopsTheRunBeforeItStarts(t *testing.T) {
	s := newShell(t, map[string]string{"k.star": "print('ran')", "k": "print('ran')"})
	s.lxsh("run", "-report", "no/r.html", "k.star").want(1, "", "cannot write the report: no/r.html")
	s.lxsh("run", "-report", ".", "k.star").want(1, "", "is a directory")
	s.lxsh("run", "-report", "k.star").want(2, "", "want the file to write")
	s.lxsh("run", "-report", "k", "k").want(2, "", "would overwrite the script")
	s.lxsh("run", "-report", "out", "-trace", "out", "k.star").want(2, "", "the same file")
	s.lxsh("run", "-report-at", "3", "k.star").want(2, "", "needs -report")
	s.lxsh("run", "-report", "r.html", "-report-at", "3:x", "k.star").want(2, "", "such as 1200 or 1200:763")
}
