package tests

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

const tracedScript = `
body = "v.addi lc0.uw, %s, ->vt.w\nv.sw vt#1.uw, [to, lc0<<2]" % argv[0]
machine(order=argv[1]).vpar(body, lb=200, outputs=[u32[200]])
m.vpar(body, lb=200, outputs=[u32[10]])
`

func TestTraceAndDiff(t *testing.T) {
	s := newShell(t, map[string]string{"k.star": tracedScript, "empty": ""})
	for name, args := range map[string][]string{"a": {"1", "forward"}, "again": {"1", "forward"}, "reverse": {"1", "reverse"}, "b": {"2", "reverse"}} {
		s.lxsh(slices.Concat([]string{"run", "-trace", name, "k.star"}, args)...).want(1, "", "store-past-length")
	}
	if s.read("a") != s.read("again") {
		t.Error("two runs wrote different traces")
	}
	s.lxsh("diff", "a", "reverse").want(0, "the traces are the same: 2 blocks, 13 steps", "")
	s.lxsh("diff", "a", "b").want(1, `the traces part at block 0, group 0, step 0, lane 0, field values
  a:3   0x1  line 1: v.addi lc0.uw, 1, ->vt.w
  b:12  0x2  line 1: v.addi lc0.uw, 2, ->vt.w`, "")

	s.write("cut", s.read("a")[:3000])
	s.lxsh("diff", "cut", "cut").want(2, "", "cut short")
	s.lxsh("diff", "a", "empty").want(2, "", "empty is empty")
	s.lxsh("diff", "a", "k.star").want(2, "", "k.star:2: not a trace")
	s.lxsh("diff", "a", "missing").want(2, "", "missing")
	s.lxsh("diff", "a", ".").want(2, "", ".")
	s.lxsh("diff", "a").want(2, "", "needs two traces")
}

func TestTraceFlag(t *testing.T) {
	const code = `m.vpar("bstop")`
	s := newShell(t, map[string]string{"k.star": code, "script": code})
	s.lxsh("-trace", "a", "-c", code).want(0, "", "")
	s.stdin = code
	s.lxsh("-trace", "b").want(0, "", "")
	s.lxsh("run", "-trace", "a", "missing.star").want(1, "", "missing.star")
	s.lxsh("diff", "a", "b").want(0, "the traces are the same: 1 block, 1 step", "")

	s.lxsh("-trace", "k.star").want(2, "", "want the file to write")
	s.lxsh("run", "-trace", "script", "./script").want(2, "", "would overwrite the script")
	if s.read("k.star") != code || s.read("script") != code {
		t.Error("a script was overwritten")
	}
	s.lxsh("-trace", "no/such/folder", "k.star").want(1, "", "cannot write the trace")
	if _, err := os.Stat("/dev/full"); err == nil {
		for _, code := range []string{code, "pass", `assert.fails(lambda: m.vpar("bstop"), "trace")`} {
			s.lxsh("-trace", "/dev/full", "-c", code).want(1, "", "cannot write the trace")
		}
	}
}

const coveredSuite = `A = """
    b.eq ri0, zero, .end
    v.addi lc0.sh, 1, ->vt.w
.end: bstop
"""
def test_a():
    m.vpar(A, args=[1])
    m.vpar("""
    b.eq ri0, zero, .end
    v.addi lc0.sh, 1, ->vt.w
.end: bstop
""", args=[0])

def raises(n):
    catch(lambda: machine().vpar("v.sw lc0.uw, [to, lc0<<2]\nl.addi zero, %d, ->t.d" % n))
test_raises = cases(raises, n=[2, 1])
`

func TestCover(t *testing.T) {
	s := newShell(t, map[string]string{"k_test.star": coveredSuite})
	s.lxsh("test", "-cover").want(0, `...
  reached: ud uw sh
...
  reached: tile-not-bound
kernel lines: 6 of 9
  never ran:
    k_test.star:10: v.addi lc0.sh, 1, ->vt.w
    k_test.star:15: line 2 of the assembly: l.addi zero, 1, ->t.d
    k_test.star:15: line 2 of the assembly: l.addi zero, 2, ->t.d
3 passed, 0 failed`, "")

	out := lines(s.lxsh("test", "-cover", "-json").stdout)
	var got struct {
		Coverage struct {
			Mnemonics struct{ Reached []string }
			Never     []struct{ Line int } `json:"never_ran"`
		}
	}
	if err := json.Unmarshal([]byte(out[3]), &got); err != nil || len(got.Coverage.Mnemonics.Reached) != 4 || len(got.Coverage.Never) != 3 || !strings.HasPrefix(out[4], `{"passed":3`) {
		t.Errorf("got %+v, %v from %s", got, err, out)
	}
}

func TestCoverLeavesOutTheLibrary(t *testing.T) {
	s := newShell(t, map[string]string{"k_test.star": `load("@lxsh//reduce.star", "histogram", "total")
def test_library():
    assert.eq(total(m, histogram(m, arange(3, i32), 4)), 3)  # one is built, the other assembly
    m.vpar("bstop")
`})
	s.lxsh("test", "-cover").want(0, "...\nkernel lines: 1 of 1\n1 passed, 0 failed", "")
}

func TestReportFile(t *testing.T) {
	s := newShell(t, map[string]string{"r.html": "old", "k.star": "e = catch(lambda: m.vpar('''\n  v.sw lc0.uw, [to, lc0<<2]'''))\ne.report(argv[0])"})
	s.lxsh("k.star", "r.html").want(0, "", "")
	if page := s.read("r.html"); !strings.Contains(page, "tile-not-bound") || !strings.Contains(page, `"k.star:2"`) {
		t.Errorf("the page does not place the fault:\n%s", page)
	}
	s.lxsh("k.star", "no/r.html").want(1, "", "report: no/r.html: ")
	s.lxsh("k.star", ".").want(1, "", "is a directory")
	s.lxsh("-c", `r = m.vpar("v.sw lc0.uw, [to, lc0<<2]", pause=True); e = catch(r.cont); r.back(0); e.report("r.html")`).want(1, "", "stepped back")
}

// The stored trace was written by the first release, from the script beside it.
func TestAReleasedTraceEqualsANewOne(t *testing.T) {
	s := newShell(t, nil)
	s.lxsh("run", "-trace", "new.jsonl", absolute(t, "testdata/released_trace.star")).want(0, "", "")
	s.lxsh("diff", absolute(t, "testdata/released_trace.jsonl"), "new.jsonl").want(0, "the traces are the same: 11 blocks, 21 steps", "")
}
