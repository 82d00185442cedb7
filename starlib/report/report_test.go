package report_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/report"
)

const hostile = `</script><b onx="1">`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draw takes steps in a program, or all for -1, with 4 KB of memory at a0, and
// returns the page of its last block.
func draw(t *testing.T, text string, steps int, traced bool) string {
	t.Helper()
	program, err := asm.Assemble("", text)
	check(t, err)
	var recorder trace.Recorder
	m := machine.New(machine.Config{Observers: []machine.Observer{&recorder}})
	region, err := m.Memory().Alloc(memory.Mapping{Size: 4096, Name: hostile, Addr: 0x1000, Fixed: true})
	check(t, err)
	check(t, m.SetReg(2, region.Addr()))
	_, _ = m.StartProgram(program) // the page shows any fault
	for ; steps != 0 && m.Paused() != nil; steps-- {
		_, _ = m.Paused().Step()
	}
	s := report.Subject{Run: m.Last(), Where: func(int) string { return hostile }}
	if traced {
		s.Record = recorder.Of(s.Run)
	}
	var page strings.Builder
	check(t, report.Write(&page, s))
	for _, bad := range []string{hostile, "ZgotmplZ", "http:", "https:"} {
		if strings.Contains(page.String(), bad) {
			t.Errorf("the page holds %s", bad)
		}
	}
	return page.String()
}

func wantText(t *testing.T, page string, want ...string) {
	t.Helper()
	_, body, _ := strings.Cut(page, "<body>")
	text := strings.Join(strings.Fields(regexp.MustCompile(`(?s)<script.*?</script>|<[^>]*>`).ReplaceAllString(body, " ")), " ")
	for _, w := range want {
		if !strings.Contains(text, w) {
			t.Errorf("no %q in:\n%.3000s", w, text)
		}
	}
}

// cells unpacks a series of the page's first map.
func cells(t *testing.T, page, name string) (values []int) {
	var series map[string]json.RawMessage
	var pairs []int
	check(t, json.Unmarshal([]byte(regexp.MustCompile(`json">(.*)</script>`).FindStringSubmatch(page)[1]), &series))
	check(t, json.Unmarshal(series[name], &pairs))
	for v := 0; len(pairs) > 0; pairs = pairs[2:] {
		for range pairs[1] {
			v += pairs[0]
			values = append(values, v)
		}
	}
	return values
}

func TestRace(t *testing.T) {
	const text = `MPAR .k, <LB0:100>, [a0]
	.k: v.lw [ri0.ud, lc0<<2], ->vt.w # ` + hostile + `
	    v.swi vt#1.uw, [ri0.ud, lc0<<2, -4]`
	page := draw(t, strings.Replace(text, "-4", "4", 1), -1, true)
	wantText(t, page, "read-write-race", "raised: group 1, lane 0", "against: group 0, lane 63", "The ring is at 0x1100", "onx=")
	if !strings.Contains(page, "translate(0.5 1.5)") {
		t.Error("the ring is not on element 64")
	}
	wantText(t, draw(t, text, -1, false), "unmapped-store", "was not traced")
}

func TestThousandGroups(t *testing.T) {
	page := draw(t, `VPAR .k, <LB0:64000>, ->T<256KB>
	.k: v.cmp.nei lc0.sw, 700, ->p
	    v.sw lc0.uw, [to, lc0<<2]
	    bstop
	    bstop`, -1, true)
	wantText(t, page, "999 groups: 0–9, 11–999", "Group 10 ", "0xefffffffffffffff", "3 1,000 99.9% v.sw", "5 never bstop", "6,148 bytes, the first in element 700")
	groups, lanes := cells(t, page, "group"), cells(t, page, "lane")
	for i := range 65536 {
		if written := i < 64000 && i != 700; written != (groups[i] >= 0) || written && (groups[i] != i/64 || lanes[i] != i%64) {
			t.Fatalf("element %d has group %d, lane %d", i, groups[i], lanes[i])
		}
	}
	if len(page) > 100<<10 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestBridges(t *testing.T) {
	const text = `MPAR .k, <LB0:70>, [a0], ->T<1KB>
	.k: v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
	    v.lbi.brg [ri0.ud, lc0, 512], ->t.d
	    v.swi.brg t#2.ud, [to, lc0<<2, 0]
	    v.sbi.brg t#1.ud, [to, lc0, 512]`
	wantText(t, draw(t, text, -1, true), "line 2 line 4 2 280 0x1000 … 0x1117 to&#43;0x0 … to&#43;0x117", "line 3 line 5 2 70 0x1200 … 0x1245")
	wantText(t, draw(t, text, -1, false), "of the last group", "line 2 line 4 1 24 0x1100 … 0x1117")
	wantText(t, draw(t, text, 3, true), "Group 0 stands before line 5", "Still open: entry 1 of group 0, loaded on line 3")
}

func TestLongHistoryKeepsItsEnds(t *testing.T) {
	page := draw(t, "VPAR .k, <LB0:64>\n.k: l.subi p, 1, ->p\nj .k", 199, true)
	wantText(t, page, "0xffffffffffffffff", "76 more changes of mask", "197–198 2–3 60 0xffffffffffffff9c")
}

func TestBlocksWithLittleToShow(t *testing.T) {
	for text, want := range map[string]string{
		"VPAR .k, <LB0:0>, ->T<256B>\n.k: bstop":                            "0 groups",
		"VPAR .k, T#1, ->T<256B>\n.k: bstop":                                "tile-empty",
		"VPAR .k, ->S<256B>\n.k: v.lw [ts, lc0<<2], ->vt.w":                 "uninitialized-read",
		"TLOAD <LB0:4, LB1:1, U32>, [a0], ->T<256B>":                        "240 bytes, the first in element 4",
		"TLOAD <LB0:4, LB1:1, U32>, [a1], ->T<256B>":                        "unmapped-load",
		"BSTART.STD\naddi zero, 1, ->a0":                                    "STD block committed",
		"BSTART.STD":                                                        "STD block committed",
		"MPAR .k, [a0]\n.k: l.sdi zero, [ri0.ud, 4088]\nl.addi t#1, 0, ->t": "register-empty",
	} {
		for _, traced := range []bool{false, true} {
			wantText(t, draw(t, text, -1, traced), want)
		}
	}
}
