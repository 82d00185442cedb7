// Package tests drives the built lxsh binary as its users do: from a shell,
// through pipes and at a terminal. It also runs the Starlark suites in this
// folder, the example scripts and the examples in the docs.
package tests

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// binary is the lxsh under test.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "lxsh-tests")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = executable(dir)
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/lxsh").CombinedOutput(); err != nil {
		log.Panicf("go build: %v\n%s", err, out)
	}
	m.Run()
}

func executable(dir string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(dir, "lxsh.exe")
	}
	return filepath.Join(dir, "lxsh")
}

// shell is a folder and an environment in which to run lxsh.
type shell struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
}

// newShell returns a shell in a new folder that holds the files, with a home of
// its own and none of the settings that the tests were started with.
func newShell(t *testing.T, files map[string]string) *shell {
	t.Helper()
	home := t.TempDir()
	s := &shell{t: t, dir: t.TempDir(), env: []string{
		"HOME=" + home, "AppData=" + home, "XDG_CONFIG_HOME=", "TERM=xterm", "NO_COLOR=",
		"TEST_TOTAL_SHARDS=", "TEST_SHARD_INDEX=", "TEST_SHARD_STATUS_FILE=", "XML_OUTPUT_FILE=", "TESTBRIDGE_TEST_ONLY=",
	}}
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

func (s *shell) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shell) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *shell) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), s.env...)
	return cmd
}

// script runs a command line through sh, with lxsh on the path.
func (s *shell) script(line string) outcome {
	s.t.Helper()
	if runtime.GOOS == "windows" {
		s.t.Skip("needs a POSIX shell")
	}
	cmd := s.command("sh", "-c", line)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	return s.run(cmd)
}

func (s *shell) lxsh(args ...string) outcome {
	s.t.Helper()
	return s.run(s.command(binary, args...))
}

// outcome is what a command did.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

func (s *shell) run(cmd *exec.Cmd) outcome {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		s.t.Fatal(err)
	}
	return outcome{s.t, cmd.Args[1:], cmd.ProcessState.ExitCode(), slowTime.ReplaceAllString(stdout.String(), "$1"), stderr.String()}
}

// slowTime is what the test runner adds to the line of a test that took a
// second, as any may on a busy machine.
var slowTime = regexp.MustCompile(`(?m)^((?:PASS|FAIL|SKIP) .*) \(\d+\.\ds\)$`)

// want checks the exit status, all of standard output as [matches] does, and
// that standard error holds a text or, for "", is empty.
func (o outcome) want(status int, stdout, stderr string) {
	o.t.Helper()
	if !o.is(status, stdout, stderr) {
		o.t.Errorf("%q: status %d, want %d\n--- stdout:\n%s--- want:\n%s\n--- stderr:\n%s--- want in it:\n%s",
			o.args, o.status, status, o.stdout, stdout, o.stderr, stderr)
	}
}

func (o outcome) is(status int, stdout, stderr string) bool {
	return o.status == status && matches(o.stdout, stdout) && strings.Contains(o.stderr, stderr) && (stderr != "" || o.stderr == "")
}

// matches compares texts line by line, without the spaces at their ends. A
// line "..." in want stands for any number of lines.
func matches(got, want string) bool { return linesMatch(lines(got), lines(want)) }

func lines(text string) []string {
	var out []string
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		out = append(out, strings.TrimRight(line, " \r\n"))
	}
	return out
}

func linesMatch(got, want []string) bool {
	switch {
	case len(want) == 0:
		return len(got) == 0
	case strings.TrimSpace(want[0]) != "...":
		return len(got) > 0 && got[0] == want[0] && linesMatch(got[1:], want[1:])
	}
	for i := range len(got) + 1 {
		if linesMatch(got[i:], want[1:]) {
			return true
		}
	}
	return false
}
