package repl

import (
	"errors"
	"fmt"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/cmd/lxsh/internal/lineedit"
	"example.com/lxsh/internal/tooling"
)

// editor is input from a person at a terminal. The terminal is raw from an
// entry's first line to its last, so that none of a paste is echoed twice.
type editor struct {
	console *console.Console
	screen  *console.Stream
	lines   *lineedit.Editor
	tools   tooling.Session
	history *history
}

func newEditor(c *console.Console, screen *console.Stream, tools tooling.Session) *editor {
	e := &editor{console: c, screen: screen, tools: tools}
	e.lines = lineedit.New(c.Input(), screen, func() int {
		width, _, _ := screen.Size()
		return width
	})
	e.lines.Suspend = e.suspend
	var err error
	e.history, err = openHistory(e.lines.Remember)
	if err != nil {
		fmt.Fprintln(c.Err, "lxsh: history will not be saved:", err)
	}
	return e
}

func (e *editor) readLine(entry string) (string, error) {
	if err := e.listen(); err != nil {
		return "", err
	}
	line, err := e.lines.ReadLine(promptFor(entry), func(typed string) (string, []string) { return e.tools.Complete(entry + typed) })
	if err != nil {
		return "", err
	}
	e.lines.Remember(line)
	if err := e.history.add(line); err != nil {
		fmt.Fprintf(e.screen, "lxsh: history will not be saved: %v\r\n", err)
	}
	return line, nil
}

func (e *editor) listen() error {
	err := e.console.MakeRaw()
	_, writeErr := fmt.Fprint(e.screen, lineedit.PasteOn)
	return errors.Join(err, writeErr)
}

func (e *editor) endEntry() {
	fmt.Fprint(e.screen, lineedit.PasteOff)
	e.console.Restore()
}

// suspend serves Ctrl-Z, which a raw terminal passes on as a key.
func (e *editor) suspend() error {
	e.endEntry()
	stopProcess()
	return e.listen()
}

func (e *editor) ahead() (string, bool) { return e.lines.Ahead() }
func (e *editor) close()                { e.history.close() }
