package testrun

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/fatih/color"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/machine/cover"
)

// Reporter shows a run as it goes.
type Reporter interface {
	List(Test) error
	Result(Result) error
	Coverage(cover.Summary) error
	Totals(Totals) error
}

// Text reports to a person: failures in full, and with Verbose the rest too.
type Text struct {
	Out     *console.Stream
	Verbose bool
}

func (t Test) title() string {
	if t.Name == "" {
		return t.File + " (while loading)"
	}
	return t.File + " " + t.Name
}

// List prints a test's file and name.
func (t *Text) List(test Test) error {
	_, err := fmt.Fprintln(t.Out, test.title())
	return err
}

// Result prints one outcome. Only a slow test shows its time, so that two
// runs of a suite print the same.
func (t *Text) Result(r Result) error {
	if r.Status != Failed && !t.Verbose {
		return nil
	}
	var b strings.Builder
	switch r.Status {
	case Passed:
		fmt.Fprintf(&b, "%s %s", t.Out.Paint("PASS", color.FgGreen), r.title())
	case Skipped:
		fmt.Fprintf(&b, "%s %s: %s", t.Out.Paint("SKIP", color.FgYellow), r.title(), r.Message)
	case Failed:
		fmt.Fprintf(&b, "%s %s", t.Out.Paint("FAIL", color.FgRed, color.Bold), r.title())
	}
	if r.Elapsed >= time.Second {
		fmt.Fprintf(&b, " (%.1fs)", r.Elapsed.Seconds())
	}
	b.WriteString("\n")
	for line := range strings.Lines(r.Output) {
		b.WriteString("  | " + line)
	}
	if r.Status == Failed {
		fmt.Fprintf(&b, "%s\n  rerun: %s\n\n", t.Out.PaintError(r.Report), r.rerun())
	}
	_, err := io.WriteString(t.Out, b.String())
	return err
}

// Coverage prints what the suite reached.
func (t *Text) Coverage(s cover.Summary) error {
	_, err := fmt.Fprint(t.Out, s)
	return err
}

// Totals prints the last line.
func (t *Text) Totals(n Totals) error {
	line, style := fmt.Sprintf("%d passed, %d failed", n.Passed, n.Failed), color.FgGreen
	if n.Skipped > 0 {
		line += fmt.Sprintf(", %d skipped", n.Skipped)
	}
	if n.Failed > 0 {
		style = color.FgRed
	}
	_, err := fmt.Fprintln(t.Out, t.Out.Paint(line, style))
	return err
}

// rerun returns the shell command that runs this test alone.
func (t Test) rerun() string {
	file := t.File
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	if t.Name == "" {
		return "lxsh test " + shellQuote(file)
	}
	return "lxsh test -run " + shellQuote("^"+regexp.QuoteMeta(t.Name)+"$") + " " + shellQuote(file)
}

// shellQuote makes s one word to a POSIX shell or, on Windows, to PowerShell.
func shellQuote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	switch {
	case strings.Trim(s, plain) == "":
		return s
	case runtime.GOOS == "windows":
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// JSON reports to a program: one object on a line for each test, and one for
// the totals.
type JSON struct{ Out io.Writer }

type jsonTest struct {
	File string `json:"file"`
	Name string `json:"test"`
	Line int    `json:"line,omitempty"`
}

// List prints a test's file, name and line.
func (j *JSON) List(t Test) error { return j.print(jsonTest{t.File, t.Name, t.Line}) }

// Result prints one outcome.
func (j *JSON) Result(r Result) error {
	rerun := ""
	if r.Status == Failed {
		rerun = r.rerun()
	}
	return j.print(struct {
		jsonTest
		Status  Status  `json:"status"`
		Seconds float64 `json:"seconds"`
		Output  string  `json:"output,omitempty"`
		Message string  `json:"message,omitempty"`
		Report  string  `json:"report,omitempty"`
		Rerun   string  `json:"rerun,omitempty"`
	}{jsonTest{r.File, r.Name, r.Line}, r.Status, r.Elapsed.Seconds(), r.Output, r.Message, r.Report, rerun})
}

// Coverage prints what the suite reached.
func (j *JSON) Coverage(s cover.Summary) error {
	return j.print(map[string]cover.Summary{"coverage": s})
}

// Totals prints the last line.
func (j *JSON) Totals(n Totals) error { return j.print(n) }

func (j *JSON) print(v any) error {
	encoder := json.NewEncoder(j.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
