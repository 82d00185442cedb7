//go:build unix

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (term *terminal) signal(signal syscall.Signal) *terminal {
	term.t.Helper()
	if err := term.cmd.Process.Signal(signal); err != nil {
		term.t.Fatal(err)
	}
	return term
}

func (s *shell) wantJUnit(name, want string) {
	s.t.Helper()
	if got := junit(s.t, s.read(name)); !matches(got, want) {
		s.t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

const endlessSuite = `def test_spins():
    print("so far")
    while True: pass
def test_fails(): fail("early")
def test_spins_too():
    while True: pass
def test_never_starts(): pass`

func TestATerminatedRunLeavesItsLogAndReport(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": endlessSuite})
	term := s.terminal(binary, "test", "-parallel", "2", "-junit", "out.xml").see("1 of 4 tests done").signal(syscall.SIGTERM)
	term.see("| so far", "a_test.star:3: terminated", "fail: early", "0 passed, 3 failed").exits(128 + int(syscall.SIGTERM))
	s.wantJUnit("out.xml", `4 3
a_test test_spins [{terminated}] [] so far
a_test test_fails [{fail: early}] []
a_test test_spins_too [{terminated}] []
lxsh (the whole run) [{terminated}] []`)
}

func TestNoEarlierReportOutlivesARun(t *testing.T) {
	s := newShell(t, map[string]string{"good/a_test.star": "def test_a(): pass", "endless/a_test.star": endlessSuite})
	s.lxsh("test", "-junit", "out.xml", "good").want(0, "1 passed, 0 failed", "")
	s.lxsh("test", "-junit", "out.xml", "good", "-run", "typo").want(1, "", "no tests found")
	s.wantJUnit("out.xml", "1 0\nlxsh (the whole run) [{no tests found: none of the 1 matches typo; -list shows their names}] []")

	s.lxsh("test", "-shard", "0/2", "-junit", "out.xml", "good").want(2, "", "-shard")
	s.wantJUnit("out.xml", `1 0
lxsh (the whole run) [{invalid value "0/2" for flag -shard: want I/N with I from 1 to N, such as 1/4}] []`)

	s.terminal(binary, "test", "-junit", "out.xml", "endless", "-run", "fails|too", "-parallel", "1").see("fail: early").signal(syscall.SIGKILL).exits(-1)
	s.wantJUnit("out.xml", "1 0\nlxsh (the whole run) [{lxsh test was killed before it finished}] []")
}

func TestATerminatedScriptLeavesNoTemporaryFile(t *testing.T) {
	s := newShell(t, nil)
	term := s.terminal(binary, "-c", "a = zeros(1 << 20, f32)\nprint('go')\nwhile True: write_array('x.csv', a)")
	term.see("go").signal(syscall.SIGTERM).see("terminated").exits(128 + int(syscall.SIGTERM))
	if left, _ := filepath.Glob(filepath.Join(s.dir, ".lxsh*")); left != nil {
		t.Errorf("it left %s", left)
	}
}

func TestATerminatedREPLRestoresTheTerminal(t *testing.T) {
	term := newShell(t, nil).terminal("sh", "-c", `before=$(stty -g); sh -c 'echo "pid $$."; exec "$0"' "$0"; echo "status $?"; [ "$before" = "$(stty -g)" ] && echo same; echo end`, binary)
	var pid int
	if _, err := fmt.Sscan(term.see("pid ").until("."), &pid); err != nil {
		t.Fatal(err)
	}
	term.see(">>> ")
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if got := term.see("\x1b[?2004l", "status 143").until("end"); !strings.Contains(got, "same") {
		t.Error("the terminal's mode has changed")
	}
}

func TestLinkedFoldersAreSearchedOnce(t *testing.T) {
	const test = "def test_a(): pass"
	s := newShell(t, map[string]string{"suite/z/a_test.star": test, "common/b_test.star": test, "other/c_test.star": test})
	for link, target := range map[string]string{
		"suite/linked": "../common", "suite/again": "z", "suite/up": "..", "common/back": "../suite", "suite/gone": "nowhere", "suite/bazel-out": "../other",
	} {
		if err := os.Symlink(target, filepath.Join(s.dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	s.lxsh("test", "-list", "suite").want(0, "suite/z/a_test.star test_a\nsuite/linked/b_test.star test_a", "")
}

func TestBazelsFilter(t *testing.T) {
	s := mixedSuite(t)
	s.env = append(s.env, "TESTBRIDGE_TEST_ONLY=sizes|passes")
	s.lxsh("test").want(0, "3 passed, 0 failed", "")
	s.lxsh("test", "-run", "64|fails").want(0, "1 passed, 0 failed", "")
	s.env = append(s.env, "TESTBRIDGE_TEST_ONLY=(")
	s.lxsh("test").want(2, "", "--test_filter")
}

func TestClassNamesAreDottedPaths(t *testing.T) {
	s := newShell(t, map[string]string{"unit/v1.2/add_test.star": "def test_a(): pass"})
	s.lxsh("test", "-junit", "out.xml").want(0, "...", "")
	s.wantJUnit("out.xml", "1 0\nunit.v1_2.add_test test_a [] []")
}

func TestAResultDoesNotDependOnWhatRunsBesideIt(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": `def holds(n):
    kept = zeros(40 << 20, u8)
    for _ in range(100000): pass
    assert.eq(kept[n], 0)
test_fits = cases(holds, n = range(8))
def test_does_not_fit(): zeros(70 << 20, u8)`})
	s.env = append(s.env, "GOMEMLIMIT=64MiB")
	s.lxsh("test", "-parallel", "8").want(1, "FAIL a_test.star test_does_not_fit\n...\n8 passed, 1 failed", "")
}

// A load for one of this many functions leaves the others out, which none may notice.
func TestManyFunctionsOnAMachineThatTheFileUses(t *testing.T) {
	suite := `m.reg.a0 = 5
log = []
def test_called(): log.append("called")
def test_with_default(unused = log.append("default")): pass
def test_calls():
    test_called()
    assert.eq((log, later), (["default", "called"], 7))
def test_fails():
    assert.eq(m.reg.a0, 6)
test_cases = cases(lambda n: n == 1, n = [1])
`
	for i := range 200 {
		suite += fmt.Sprintf("def test_%d():\n    assert.true(m.reg.a0 == 5)\n    m.reg.a0 = 9\n", i)
	}
	newShell(t, map[string]string{"a_test.star": suite + "later = 7"}).lxsh("test").want(1, `FAIL a_test.star test_fails
a_test.star:9: assert.eq: got 5, want 6
      assert.eq(m.reg.a0, 6)
...
204 passed, 1 failed`, "")
}

// A file of this many tests is loaded once for all of them, which none may notice.
func TestManyTestsStillShareNothing(t *testing.T) {
	const suite = `load("state.star", "append_theirs")
print("loading")
ours, table, data = [], struct(rows = {"a": []}), zeros(1, u8)
%s
def change(n, given):
    assert.eq((m.reg.a0, ours, table.rows, data, given), (START, [], {"a": []}, [0], []))
    m.reg.a0 = 9
    if n == 1: ours.append(1)
    if n == 2: table.rows["a"].append(1)
    if n == 3: data[0] = 1
    if n == 4: given.append(1)
    if n in (5, 6): assert.eq(append_theirs(), [1])
    if n == 7: assert.fails(lambda: assert.fails(lambda: ours.append(1)), "succeeded")
    if n == 8: assert.fails(lambda: ours.append(1))
    if n > 297: MORE()
test_change = cases(change, n = range(300), given = [[]])`
	for _, top := range []string{
		"START, MORE = 0, list",
		"START, MORE = 5, list\nm.reg.a0 = 5",
		"START, other = 0, machine()\ndef MORE():\n    assert.eq(other.reg.a0, 0)\n    other.reg.a0 = 1",
		"def outer():\n    def inner(): return inner\n    return inner\nSTART, MORE, kept = 0, list, [outer()]",
	} {
		newShell(t, map[string]string{
			"a_test.star": fmt.Sprintf(suite, top),
			"state.star":  "_theirs = []\ndef append_theirs():\n    _theirs.append(1)\n    return _theirs",
		}).lxsh("test").want(1, "FAIL a_test.star test_change/8/[]\n  | loading\n...\n299 passed, 1 failed", "")
	}
}
