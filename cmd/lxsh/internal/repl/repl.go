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
	"example.com/lxsh/cmd/lxsh/internal/lineedit"
	"example.com/lxsh/internal/tooling"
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

	s := &session{console: c, interpreter: in, tools: tooling.Of(in)}
	s.input = newInput(c, s.tools)
	defer s.input.close()
	if failure != nil {
		c.Report(s.tools.Offer(failure))
	}
	return s.serve()
}

// input is a source of lines.
type input interface {
	// readLine returns the next line of an entry, without its newline. The
	// error is lineedit.ErrCancelled, io.EOF or a failure.
	readLine(entry string) (string, error)
	// ahead returns the text that has arrived after that line, and whether
	// the two belong to a paste that is to run as one.
	ahead() (text string, samePaste bool)
	// endEntry leaves the terminal as a running entry expects it.
	endEntry()
	close()
}

// newInput returns an editor where the terminal can show one, and otherwise
// takes the lines as they come.
func newInput(c *console.Console, tools tooling.Session) input {
	if !c.Interactive() {
		return newPipe(c.Input(), io.Discard)
	}
	screen := c.Out
	if _, _, terminal := screen.Size(); !terminal {
		screen = c.Err
	}
	if !screen.Escapes() {
		return newPipe(c.Input(), screen)
	}
	return newEditor(c, screen, tools)
}

func promptFor(entry string) string {
	if entry == "" {
		return prompt
	}
	return morePrompt
}

type session struct {
	console     *console.Console
	interpreter *starlib.Interpreter
	tools       tooling.Session
	input       input
}

func (s *session) serve() error {
	for s.console.Out.Failure() == nil {
		entry, err := s.readEntry()
		s.input.endEntry()
		switch word := strings.TrimSuffix(strings.TrimSpace(entry), "()"); {
		case errors.Is(err, lineedit.ErrCancelled):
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
		ahead, samePaste = s.input.ahead()
		if samePaste {
			continue
		}
		switch tooling.ScanEntry(entry) {
		case tooling.EntryWhole:
			return entry, nil
		case tooling.EntryInBlock:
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
		return s.tools.Eval(ctx, entry, s.show)
	})
	if err != nil && s.console.Out.Failure() == nil {
		s.console.Report(s.tools.Offer(err))
	}
}

func (s *session) show(value starlark.Value) {
	text := value.String()
	if width, height, ok := s.console.Out.Size(); ok {
		text = fold(text, width, height)
	}
	fmt.Fprintln(s.console.Out, strings.TrimSuffix(text, "\n"))
}
