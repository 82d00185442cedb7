//go:build unix

package tests

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	ctrlC, ctrlD, up     = "\x03", "\x04", "\x1b[A"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

// terminal is a pseudo-terminal of 80 by 24 with lxsh running in it.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	pty    *os.File
	output chan string
	unread string
}

func (s *shell) terminal(program string, args ...string) *terminal {
	s.t.Helper()
	term := &terminal{t: s.t, cmd: s.command(program, args...), output: make(chan string, 1<<16)}
	var err error
	if term.pty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { term.pty.Close() })
	go func() {
		defer close(term.output)
		for buf := make([]byte, 4096); ; {
			n, err := term.pty.Read(buf)
			if term.output <- string(buf[:n]); err != nil {
				return
			}
		}
	}()
	return term
}

// prompt starts the REPL and waits until it listens.
func (s *shell) prompt() *terminal {
	s.t.Helper()
	return s.terminal(binary).see("Try help()", ">>> ")
}

func (term *terminal) press(keys string) *terminal {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// until returns what is printed before text.
func (term *terminal) until(text string) string {
	term.t.Helper()
	for deadline := time.After(2 * time.Minute); ; {
		if before, after, found := strings.Cut(term.unread, text); found {
			term.unread = after
			return before
		}
		select {
		case more, open := <-term.output:
			if !open {
				term.t.Fatalf("lxsh ended before printing %q; it printed %q", text, term.unread)
			}
			term.unread += more
		case <-deadline:
			term.t.Fatalf("lxsh did not print %q; it printed %q", text, term.unread)
		}
	}
}

func (term *terminal) see(texts ...string) *terminal {
	term.t.Helper()
	for _, text := range texts {
		term.until(text)
	}
	return term
}

// enter sends a line and waits for texts, then for the next prompt.
func (term *terminal) enter(line string, texts ...string) *terminal {
	term.t.Helper()
	return term.press(line+"\r").see("\n").see(texts...).see("\x1b[?2004h", " ")
}

func (term *terminal) exits(status int) {
	term.t.Helper()
	for range term.output {
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != status {
		term.t.Errorf("lxsh ended with %v, want status %d", err, status)
	}
}

func TestREPLEntries(t *testing.T) {
	term := newShell(t, nil).prompt()
	term.enter("scale = 2").enter("def f(x):").enter("    return x * scale").enter("")
	term.enter("f(21)", "42\r\n").enter("_ + 1", "43\r\n")
	term.enter("scale = 100").enter("f(21)", "2100\r\n")
	term.enter("sum([50,").enter("").enter("7])", "57\r\n")
	term.enter("for i in range(3):").enter("  scale += 1").enter("scale", "103\r\n")
	term.enter("assert 1 == 2", "hint: assert is not a statement").enter("help", "lxsh runs Starlark")
	term.press("\x00").enter("scale * 2", "206\r\n")
	term.press(ctrlD).exits(0)
}

func TestTheBannersExampleRuns(t *testing.T) {
	term := newShell(t, nil).terminal(binary)
	example := strings.TrimSpace(term.see("help(m) or").until("Tab completes"))
	term.see(">>> ").enter(example, "[0, 1, 2, 3,")
}

func TestREPLPaste(t *testing.T) {
	const code = "def f():\n\ttext = '''\n\tv.add\tx\n\n'''\n\n\t# 注释\n\n\treturn text\n\nf()\n"
	for name, paste := range map[string]string{
		"marked":        pasteStart + strings.ReplaceAll(code, "\n", "\r") + pasteEnd,
		"unmarked":      strings.ReplaceAll(code, "\n", "\r"),
		"marked CRLF":   pasteStart + strings.ReplaceAll(code, "\n", "\r\n") + pasteEnd,
		"unmarked CRLF": strings.ReplaceAll(code, "\n", "\r\n"),
	} {
		t.Run(name, func(t *testing.T) {
			newShell(t, nil).prompt().press(paste).see(`"\n\tv.add\tx\n\n"`, ">>> ").press("exit\r").exits(0)
		})
	}
}

func TestREPLPasteStopsAtItsFirstError(t *testing.T) {
	term := newShell(t, nil).prompt()
	term.press(pasteStart+"  n = 10\r  1 // 0\r  n = 20\r"+pasteEnd).see(":2: floored division by zero", ">>> ")
	term.enter("n + 1", "11\r\n")
}

func TestREPLPasteOfATranscript(t *testing.T) {
	const transcript = "\r>>> s = '''a\r... b'''\r>>> def f():\r...     return s * 2\r...\r>>> len(f())\rstale output\r"
	term := newShell(t, nil).prompt()
	term.press(pasteStart+transcript+pasteEnd).see("\n", "6\r\n", ">>> ").enter("f()", `"a\nba\nb"`)
	term.enter(">>> def g():").enter("    return 6 * 7").enter("").enter("g()", "42\r\n")
}

func TestREPLCompletes(t *testing.T) {
	term := newShell(t, nil).prompt()
	term.press("aran\t").see("arange").press("(3, u8).co").see(".co").press(ctrlC).see("^C", ">>> ")
	term.press("f32.fr\t").see("from_bits").enter("(0x40000000)", "2.0\r\n")
	term.press("'v.fmad\t").see("v.fmadd").enter("'.upper()", `"V.FMADD"`)
	term.enter("if True:").press("\t").see("...     ").enter("print(6 * 7)").enter("", "42\r\n")
	term.press("assert.\t").see("close", "raises")
}

func TestREPLInterruptKeepsVariables(t *testing.T) {
	term := newShell(t, nil).prompt()
	term.enter("kept = 6 * 7").press("while True: pass\r").see("running ").press(ctrlC).see("interrupted", ">>> ")
	term.press("machine(max_steps=1 << 60).vseq('.spin: j .spin', lb=(1, 9))\r").see("running ", "of 9").press(ctrlC).see("interrupted", ">>> ")
	term.enter("def half(").press("typed"+ctrlC).see("^C", ">>> ").enter("kept", "42\r\n")
}

func TestInterruptEndsARun(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": "def test_a(): pass\ndef test_b():\n  while True: pass"})
	s.terminal(binary, "-c", "print('go')\nwhile True: pass").see("go").press(ctrlC).see("interrupted").exits(1)
	s.terminal(binary, "test").see("1 of 2 tests done").press(ctrlC).see("a_test.star:3: interrupted", "1 passed, 1 failed").exits(1)
	s.terminal(binary, "-c", "max(range(1 << 60))").see("running").press(ctrlC).see("Ctrl-C again").press(ctrlC).exits(1)
}

func TestQuitPrintsNoStack(t *testing.T) {
	term := newShell(t, nil).terminal(binary, "-c", "print('go')\nwhile True: pass")
	term.see("go").press("\x1c").see("lxsh: interrupted").exits(1)
}

func TestREPLFoldsLongValues(t *testing.T) {
	term := newShell(t, nil).prompt()
	rows := lines("[0, 1, 2," + term.press("list(range(5000))\r").see("[0, 1, 2,").until("4999]"))
	for _, row := range rows {
		if len(row) > 80 {
			t.Errorf("too wide: %q", row)
		}
	}
	if len(rows) > 23 || !strings.Contains(strings.Join(rows, "\n"), "print(_) shows all") {
		t.Errorf("not folded: %q", rows)
	}
}

func TestREPLHistoryIsPrivateAndSurvivesACrash(t *testing.T) {
	s := newShell(t, nil)
	term := s.prompt().enter("6 * 7", "42\r\n").press("while True: print('spin' + 'ning')\r").see("spinning")
	if err := term.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	term.exits(-1)
	s.prompt().press(up).see("while True").press(up).see("6 * 7").enter("", "42\r\n")

	home := strings.TrimPrefix(s.env[0], "HOME=")
	err := filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != home && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestInspectOpensAtTheFailure(t *testing.T) {
	s := newShell(t, map[string]string{"s.star": "n = 6\nm.vpar('bstop', lb=70000)"})
	term := s.terminal(binary, "run", "-i", "s.star").see("s.star:2: illegal_parameter", "the exception is in e)", ">>> ")
	term.enter("n * 7, e.rule", `(42, "loop-bound-range")`).press(ctrlD).exits(1)
}

func TestColourIsDecidedForEachStream(t *testing.T) {
	s := newShell(t, map[string]string{"a_test.star": "def test_a(): pass"})
	s.env = append(s.env, "LXSH="+binary)
	for line, want := range map[string]bool{
		`"$LXSH" -c 'fail(1)' >out`:             true,
		`"$LXSH" -c 'fail(1)' 2>out; cat out`:   false,
		`"$LXSH" test 2>out`:                    true,
		`"$LXSH" test >out; cat out`:            false,
		`"$LXSH" test -color never`:             false,
		`NO_COLOR=1 "$LXSH" -c 'fail(1)'`:       false,
		`NO_COLOR=1 "$LXSH" test -color always`: true,
	} {
		if got := s.terminal("sh", "-c", line+"; echo end").until("end"); strings.Contains(got, "\x1b[3") != want {
			t.Errorf("%s printed %q", line, got)
		}
	}
}

func TestREPLSurvivesEditingKeys(t *testing.T) {
	term := newShell(t, nil).prompt().enter("kept = 42")
	term.press("\x1b[3~").press("ept\x1b[1~k\x1b[4~").enter(" + 1", "43\r\n")
}

func TestADumbTerminalGetsNoEscapeCodes(t *testing.T) {
	s := newShell(t, nil)
	s.env = append(s.env, "TERM=dumb")
	term := s.terminal(binary)
	got := term.until(">>> ") + term.press("if True:\n").until("... ") + term.press("  fail(6 * 7)\n\n").until("42") + term.until(">>> ")
	if strings.Contains(got, "\x1b") {
		t.Errorf("it printed %q", got)
	}
	term.press(ctrlD).exits(0)
}
