// Package repl is lxsh's prompt. It gathers lines into entries, runs each in
// one interpreter, and shows the values. On a terminal the lines come from an
// editor with completion and history; from a pipe they come as they are.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/starlib"
)

const prompt, morePrompt = ">>> ", "... "

// Banner says what to try first.
const Banner = `lxsh: Starlark, with a LinxISA machine as m. Try help(), help(m) or
  m.vpar("v.swi lc0.uh, [to, lc0<<2, 0]", lb=64, outputs=[u32[64]]).out
Tab completes, Ctrl-C stops a run, Ctrl-D leaves.
`

// Run serves entries until the input ends. It first shows the failure, if any,
// of the script that the interpreter has run.
func Run(c *console.Console, in *starlib.Interpreter, failure *starlib.Error) error {
	// A Ctrl-C between a prompt and a run must not cost the user's variables.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	s := &session{console: c, interpreter: in, input: newPipe(c.In)}
	if c.Interactive() {
		editor, err := newEditor(c, in)
		if err != nil {
			return err
		}
		defer editor.close()
		s.input = editor
	}
	if failure != nil {
		c.Report(in.Offer(failure))
	}
	return s.serve()
}

// input is a source of lines.
type input interface {
	// readLine returns the next line of an entry, without its newline. The
	// error is errCancelled, io.EOF or a failure.
	readLine(entry string) (string, error)
	// ahead returns the text that has arrived after that line, and whether
	// the two belong to a paste that is to run as one.
	ahead() (text string, samePaste bool)
}

var errCancelled = errors.New("entry cancelled")

type session struct {
	console     *console.Console
	interpreter *starlib.Interpreter
	input       input
}

func (s *session) serve() error {
	for s.console.Out.Failure() == nil {
		entry, err := s.readEntry()
		switch word := strings.TrimSuffix(strings.TrimSpace(entry), "()"); {
		case errors.Is(err, errCancelled):
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case (word == "exit" || word == "quit") && s.interpreter.Global(word) == nil:
			return nil
		case word == "help":
			s.eval("help()")
		case strings.TrimSpace(entry) != "":
			s.eval(entry)
		}
	}
	return s.console.Out.Failure()
}

func (s *session) readEntry() (entry string, err error) {
	var transcript, samePaste bool
	for {
		line, err := s.input.readLine(entry)
		if errors.Is(err, io.EOF) && entry != "" {
			return entry, nil
		} else if err != nil {
			return "", err
		}
		transcript = transcript || strings.TrimSpace(entry) == "" && strings.HasPrefix(line, prompt)
		if transcript {
			line = withoutPrompt(line, samePaste)
		}
		entry += line + "\n"
		var ahead string
		if ahead, samePaste = s.input.ahead(); samePaste {
			continue
		}
		switch starlib.ScanEntry(entry) {
		case starlib.EntryWhole:
			return entry, nil
		case starlib.EntryInBlock:
			if strings.TrimSpace(line) == "" && !continuesBlock(ahead) {
				return entry, nil
			}
		}
	}
}

// withoutPrompt returns the code in a line of a transcript, such as those in
// the docs. A pasted line that has no prompt is output.
func withoutPrompt(line string, pasted bool) string {
	if strings.HasPrefix(line, prompt) || strings.HasPrefix(line, morePrompt) {
		return line[len(prompt):]
	}
	if pasted || line == strings.TrimSpace(morePrompt) {
		return ""
	}
	return line
}

// continuesBlock reports whether text that came with a blank line, so was not
// typed, shows that the line is in the middle of a block.
func continuesBlock(ahead string) bool {
	for line := range strings.FieldsFuncSeq(ahead, isLineEnd) {
		if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
			return line[0] != code[0] || strings.HasPrefix(code, "else:") || strings.HasPrefix(code, "elif ")
		}
	}
	return false
}

func isLineEnd(r rune) bool { return r == '\r' || r == '\n' }

func (s *session) eval(entry string) {
	err := s.console.Watch(s.interpreter.Progress, func(ctx context.Context) error {
		return s.interpreter.Eval(ctx, entry, s.show)
	})
	if err != nil && s.console.Out.Failure() == nil {
		s.console.Report(s.interpreter.Offer(err))
	}
}

func (s *session) show(value starlark.Value) {
	text := value.String()
	if width, height, ok := s.console.Out.Size(); ok {
		text = fold(text, width, height)
	}
	fmt.Fprintln(s.console.Out, strings.TrimSuffix(text, "\n"))
}
