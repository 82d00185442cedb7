package tests

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func mixedSuite(t *testing.T) *shell {
	return newShell(t, map[string]string{
		"a_test.star": `def test_passes():
    print("quiet")

def test_fails():
    print("<&\x01>")
    fail('"why"')

def test_skips():
    skip("later")
`,
		"b_test.star":         "def f(n): pass\ntest_sizes = cases(f, n=[1, 64])",
		"helper.star":         "def test_never(): fail()",
		".hidden/c_test.star": "fail()",
	})
}

const mixedFailure = "FAIL a_test.star test_fails\n  | <&\x01>\n" + `a_test.star:6: fail: "why"
      fail('"why"')
  rerun: lxsh test -run '^test_fails$' a_test.star

`

func TestReport(t *testing.T) {
	s := mixedSuite(t)
	s.lxsh("test").want(1, mixedFailure+"3 passed, 1 failed, 1 skipped", "")
	s.lxsh("test", "-failfast", "-parallel", "4").want(1, mixedFailure+"1 passed, 1 failed", "")
	s.lxsh("test", "a_test.star", "--v", "-run", "passes|skips", ".").want(0, `PASS a_test.star test_passes
  | quiet
SKIP a_test.star test_skips: later
1 passed, 0 failed, 1 skipped`, "")
	s.lxsh("test", "-list", "-run", "s/").want(0, "b_test.star test_sizes/1\nb_test.star test_sizes/64", "")
}

func TestFindingNoTestsFails(t *testing.T) {
	s := newShell(t, map[string]string{"none/x": "", "empty/a_test.star": "x = 1", "one/a_test.star": "def test_a(): pass"})
	s.lxsh("test", "none").want(1, "", "no *_test.star file in none")
	s.lxsh("test", "empty").want(1, "", "no test_* function in empty")
	s.lxsh("test", "one", "-run", "b").want(1, "", "none of the 1 matches b")
	s.write("one/skipped_test.star", `skip("later")`)
	s.lxsh("test", "one", "-run", "typo").want(1, "", "matches typo")
	s.lxsh("test", "one", "missing").want(1, "", "lxsh: missing: ")
}

// failsInTime runs lxsh test with a timeout, for which LIMIT stands in the
// output. On a busy machine even an empty test can miss a short one, so only
// the outcome with the longest counts against lxsh.
func (s *shell) failsInTime(stdout, stderr string, args ...string) {
	s.t.Helper()
	for _, limit := range []string{"300ms", "3s", "20s"} {
		stdout, stderr := strings.ReplaceAll(stdout, "LIMIT", limit), strings.ReplaceAll(stderr, "LIMIT", limit)
		got := s.lxsh(append([]string{"test", "-timeout", limit}, args...)...)
		if got.is(1, stdout, stderr) || limit == "20s" {
			got.want(1, stdout, stderr)
			return
		}
	}
}

func TestReturningFalseFails(t *testing.T) {
	newShell(t, map[string]string{"a_test.star": "def test_a(): return 1 == 1\ndef test_b(): return 1 == 2"}).
		lxsh("test").want(1, "FAIL a_test.star test_b\na_test.star:2: the test returned False\n...\n1 passed, 1 failed", "")
}

func TestAFileThatDoesNotLoadFails(t *testing.T) {
	for source, want := range map[string]string{
		"def test_x(:":                           "a_test.star:1:13: got ':', want ')'",
		"def test_x(): pass\ndef test_x(): pass": "a_test.star:2: two tests are named test_x",
		"while True: pass":                       "a_test.star:1: timed out after LIMIT",
		"def f(n): pass\ncases(f, n=[1])":        "a_test.star:2: these cases would never run: assign them to a name that starts with test_",
	} {
		s := newShell(t, map[string]string{"a_test.star": source, "b_test.star": "def test_b(): pass"})
		s.failsInTime("...\n"+want+"\n...\n1 passed, 1 failed", "", "-run", "test_b")
		s.failsInTime("b_test.star test_b", want, "-list")
	}
}

func TestEachTestHasFreshFiles(t *testing.T) {
	newShell(t, map[string]string{
		"sub/state.star": "theirs = []",
		"sub/a_test.star": `load("state.star", "theirs")
ours = []
def alone(n, given):
    for seen in ours, theirs, given:
        assert.eq(seen, [])
        seen.append(n)
    assert.eq(m.reg.a0, 0)
    m.reg.a0 = 1
test_alone = cases(alone, n=range(20), given=[[]])`,
	}).lxsh("test", "-parallel", "3").want(0, "20 passed, 0 failed", "")
}

func TestOrderDoesNotDependOnSpeed(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": "def f(n):\n  for _ in range(n * 30000): pass\ntest_n = cases(f, n=range(7, -1, -1))"})
	want := ""
	for n := 7; n >= 0; n-- {
		want += fmt.Sprintf("PASS a_test.star test_n/%d\n", n)
	}
	s.lxsh("test", "-v", "-parallel", "8").want(0, want+"8 passed, 0 failed", "")
}

func TestATimeoutFailsOneTest(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": `def test_loop():
    while True: pass
def test_deaf_builtin():
    print("started")
    max(range(1 << 60))
def test_block():
    machine(max_steps=1 << 60).vpar(".spin: j .spin")
def test_after(): pass`})
	s.failsInTime("...\na_test.star:2: timed out after LIMIT\n...\n  | started\ntimed out after LIMIT\n...\n"+
		"a_test.star:7: timed out after LIMIT\n...\n1 passed, 3 failed", "", "-parallel", "2")
}

func TestTheRerunCommandRunsOneTest(t *testing.T) {
	s := newShell(t, map[string]string{"my tests/it's_test.star": `def f(x): fail(x)
test_x = cases(f, x=["a", "a.", "ab", "it's $HOME ` + "`id`" + `", "[1] (2) \\ |", "two\nlines", "行", "\x00", "行"[:1]])`})
	reruns := 0
	for line := range strings.Lines(s.lxsh("test").stdout) {
		if command, ok := strings.CutPrefix(line, "  rerun: "); ok {
			s.script(command).want(1, "...\n"+line+"\n0 passed, 1 failed", "")
			reruns++
		}
	}
	if reruns != 9 {
		t.Errorf("%d rerun commands, want 9", reruns)
	}
}

func TestOnlyTheEndOfAFloodIsKept(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": "def test_a():\n  for i in range(3000): print('x' * 999)\n  print('last')\n  fail()"})
	dropped := 3000*1000 + len("last\n") - 1<<20
	s.lxsh("test").want(1, fmt.Sprintf("...\n  | [the first %d bytes are not kept]\n...\n  | last\n...", dropped), "")
}

func TestJSON(t *testing.T) {
	var got []string
	for line := range strings.Lines(mixedSuite(t).lxsh("test", "-json", "a_test.star").stdout) {
		var event struct {
			File, Test, Status, Output, Message string
			Line, Passed, Failed, Skipped       int
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(event))
	}
	want := []string{
		"{a_test.star test_passes passed quiet\n  1 0 0 0}",
		"{a_test.star test_fails failed <&\x01>\n fail: \"why\" 4 0 0 0}",
		"{a_test.star test_skips skipped  later 8 0 0 0}",
		"{     0 1 1 1}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// junit returns the counts and cases of a JUnit report, one to a line.
func junit(t *testing.T, text string) string {
	type reason struct {
		Message string `xml:"message,attr"`
	}
	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Class   string   `xml:"classname,attr"`
			Name    string   `xml:"name,attr"`
			Failure []reason `xml:"failure"`
			Error   []reason `xml:"error"`
			Skipped []reason `xml:"skipped"`
			Output  string   `xml:"system-out"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	out := fmt.Sprintln(report.Tests, report.Failures)
	for _, c := range report.Cases {
		out += fmt.Sprintln(c.Class, c.Name, append(c.Failure, c.Error...), c.Skipped, strings.TrimSpace(c.Output))
	}
	return out
}

func TestJUnit(t *testing.T) {
	s := mixedSuite(t)
	s.lxsh("test", "-junit", "reports/junit.xml").want(1, "...", "")
	want := `5 1
a_test test_passes [] [] quiet
a_test test_fails [{fail: "why"}] [] <&` + "\ufffd" + `>
a_test test_skips [] [{later}]
b_test test_sizes/1 [] []
b_test test_sizes/64 [] []`
	if got := junit(t, s.read("reports/junit.xml")); !matches(got, want) {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestJUnitOnStandardOutput(t *testing.T) {
	for _, name := range []string{"-", "/dev/stdout"} {
		got := mixedSuite(t).lxsh("test", "b_test.star", "-junit", name)
		got.want(0, xml.Header+"...\n</testsuites>", "2 passed, 0 failed")
		if cases := junit(t, got.stdout); !strings.HasPrefix(cases, "2 0\n") {
			t.Errorf("the report is %s", cases)
		}
	}
}

func TestJUnitDoesNotOverwriteATest(t *testing.T) {
	s := mixedSuite(t)
	before := s.read("b_test.star")
	s.lxsh("test", "-junit", "b_test.star").want(2, "", "-junit would overwrite b_test.star")
	if after := s.read("b_test.star"); after != before {
		t.Errorf("the file now holds %q", after)
	}
}

func TestShardsCoverEachTestOnce(t *testing.T) {
	s := mixedSuite(t)
	all := slices.Sorted(strings.Lines(s.lxsh("test", "-list").stdout))
	for _, shards := range []int{1, 2, 7} {
		var got []string
		for i := 1; i <= shards; i++ {
			got = slices.AppendSeq(got, strings.Lines(s.lxsh("test", "-list", "-shard", fmt.Sprintf("%d/%d", i, shards)).stdout))
		}
		if slices.Sort(got); !slices.Equal(got, all) || len(all) != 5 {
			t.Errorf("%d shards have %q, want %q", shards, got, all)
		}
	}
	s.lxsh("test", "-list", "-shard", fmt.Sprint("2/", math.MaxInt)).want(0, "a_test.star test_fails", "")
	s.lxsh("test", "-shard", "7/7").want(0, "0 passed, 0 failed", "")
}

func TestBazelProtocol(t *testing.T) {
	s := mixedSuite(t)
	s.env = append(s.env, "TEST_TOTAL_SHARDS=4", "TEST_SHARD_INDEX=0",
		"TEST_SHARD_STATUS_FILE="+filepath.Join(s.dir, "status"), "XML_OUTPUT_FILE="+filepath.Join(s.dir, "out.xml"))
	s.lxsh("test").want(0, "2 passed, 0 failed", "")
	if got := junit(t, s.read("out.xml")); s.read("status") != "" || !strings.HasPrefix(got, "2 0\n") {
		t.Errorf("the report is %s", got)
	}
	s.env = append(s.env, "TEST_SHARD_INDEX=4")
	s.lxsh("test").want(2, "", "TEST_SHARD_INDEX")
}
