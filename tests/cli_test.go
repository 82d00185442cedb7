package tests

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

// The go command reuses a result until something that the tests imported or
// looked at has changed, and the command's own source cannot be imported.
func TestCommandSourceIsWatched(t *testing.T) {
	if files := filesUnder(t, "../cmd", ".go"); len(files) == 0 {
		t.Error("no source under ../cmd")
	}
}

func TestWaysToRunAScript(t *testing.T) {
	s := newShell(t, map[string]string{"args.star": "print(argv)", "bare": "print(argv)", "a_test.star": "def test_a(): fail()"})
	s.lxsh("run", "args.star", "-i", "--", "x").want(0, `["-i", "--", "x"]`, "")
	s.lxsh("--color=never", "args.star", "test").want(0, `["test"]`, "")
	s.lxsh("-color", "never", "run", "args.star").want(0, `[]`, "")
	s.lxsh("bare", "1").want(0, `["1"]`, "")
	s.lxsh("-c", "print(argv)", "test", "-v").want(0, `["test", "-v"]`, "")
	s.lxsh("a_test.star").want(0, "", "no test was run; lxsh test a_test.star runs them")
	s.lxsh("--c", "").want(0, "", "")
	s.lxsh("-c", "skip('not here')").want(0, "", "skipped: not here")

	s.stdin = "\ufeffdef f():\r\n  x = 1\r\n\r\n  return x\r\nif f():\r\n  print(argv)"
	s.lxsh().want(0, "[]", "")
	s.lxsh("run", "-", "a").want(0, `["a"]`, "")
}

func TestFailuresAndWrongUsage(t *testing.T) {
	s := newShell(t, map[string]string{"bad.star": "print('before')\nfail('oh')", "dir/x": ""})
	s.lxsh("bad.star").want(1, "before", "bad.star:2: fail: oh\n")
	s.lxsh("none.star").want(1, "", "lxsh: none.star: ")
	s.lxsh("run", "dir").want(1, "", "lxsh: dir: ")
	s.lxsh("run", "-i", "none.star").want(1, "", "lxsh: none.star: ")
	s.lxsh("run", binary).want(1, "", binary)
	s.lxsh("-c", "def f(): f()\nf()").want(1, "", "more calls ...")

	s.lxsh("tset").want(2, "", "did you mean test?")
	s.lxsh("run").want(2, "", "usage: lxsh run FILE")
	s.lxsh("-c", "1", "-c", "2").want(2, "", "give -c once")
	s.lxsh("run", "k.s").want(1, "", "lxsh: k.s: ")
	s.lxsh("-c").want(2, "", "needs an argument")
	s.lxsh("-color", "red").want(2, "", "want auto, always or never")
	s.lxsh("version", "x").want(2, "", "takes no arguments")
	s.lxsh("test", ".", "--failfst").want(2, "", "did you mean -failfast?")
	for _, flag := range []string{"-run=(", "-shard=0/2", "-shard=3/2", "-shard=1", "-parallel=0", "-timeout=-1s", "-timeout=5"} {
		s.lxsh("test", flag).want(2, "", "usage: lxsh test")
	}
}

func TestHelpAndVersion(t *testing.T) {
	s := newShell(t, nil)
	for _, args := range [][]string{{"help"}, {"-h"}, {"--help"}} {
		s.lxsh(args...).want(0, "lxsh is a Starlark workbench for the LinxISA machine.\n...", "")
	}
	s.lxsh("help", "test").want(0, "usage: lxsh test [PATH...]\n...", "")
	s.lxsh("test", "--help").want(0, "usage: lxsh test [PATH...]\n...", "")
	s.lxsh("help", "store-to-input-tile").want(0, "store-to-input-tile\n...", "")
	s.lxsh("help", "check").want(0, "usage: lxsh check FILE...\n...\nScripts have their own check: see lxsh -c 'help(\"check\")'", "")
	s.lxsh("help", "load").want(0, `load(module, "name", alias="name", ...)`+"\n...", "")
	s.lxsh("help", "v.fmad").want(1, "", "did you mean v.fmadd?")
	s.lxsh("help", "versoin").want(1, "", "did you mean version?")
	for _, arg := range []string{"version", "--version"} {
		if got := s.lxsh(arg); got.status != 0 || !strings.HasPrefix(got.stdout, "lxsh ") || !strings.Contains(got.stdout, runtime.GOOS) {
			t.Errorf("%s: %+v", arg, got)
		}
	}
}

func TestPipesGetColourOnlyWhenAsked(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": "def test_a(): fail(1)"})
	s.env = append(s.env, "NO_COLOR=1")
	for mode, want := range map[string]bool{"auto": false, "never": false, "always": true} {
		for _, text := range []string{s.lxsh("-c", "fail(1)", "-color", mode).stderr, s.lxsh("test", "-color", mode).stdout} {
			if strings.Contains(text, "\x1b[") != want {
				t.Errorf("-color %s printed %q", mode, text)
			}
		}
	}
}

func TestAClosedPipeEndsTheScript(t *testing.T) {
	newShell(t, nil).script(`(lxsh -c 'while True: print(1)'; echo status $? >&2) | head -1`).
		want(0, "1", "lxsh: cannot write to standard output: broken pipe\nstatus 1\n")
}

func TestAFullDiskIsAFailure(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	s := newShell(t, map[string]string{"a_test.star": "def test_a(): pass"})
	for _, args := range []string{"-c 'print(1)'", "demo", "help", "version", "test", "test -json", "test -list"} {
		s.script("lxsh "+args+" >/dev/full").want(1, "", "lxsh: cannot write to standard output: no space left on device\n")
	}
	s.lxsh("test", "-junit", "/dev/full").want(1, "1 passed, 0 failed", "cannot write the JUnit report")
}

func TestInspectReadsEntriesFromAPipe(t *testing.T) {
	s := newShell(t, map[string]string{"s.star": "n = 2\ndef f(): return n\nfail('stop')"})
	s.stdin = "f()\nn = 3\nnothing\ndef g():\n  x = f()\n\n  return x\ng()\nif n:\n  print(_ + 1)"
	s.lxsh("run", "-i", "s.star").want(1, "2\n3\n4", "s.star:3: fail: stop\n      fail('stop')\nerror: undefined: nothing\n")
	s.stdin = "n\nexit\nn"
	s.lxsh("-i", "-c", "n = 5").want(0, "5", "")
}
