package repl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/chzyer/readline"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/starlib"
)

// editor is input from a person at a terminal.
type editor struct {
	*keyboard
	readline    *readline.Instance
	interpreter *starlib.Interpreter
	screen      *console.Stream
	history     *history

	entry     string // the lines before the one being edited
	tabIsText bool   // the key being handled is a pasted tab
}

func newEditor(c *console.Console, in *starlib.Interpreter) (*editor, error) {
	e := &editor{keyboard: &keyboard{terminal: readline.Stdin}, interpreter: in, screen: c.Out}
	prompts := readline.Stdout
	if _, _, terminal := c.Out.Size(); !terminal {
		e.screen, prompts = c.Err, readline.Stderr
	}
	var err error
	e.readline, err = readline.NewEx(&readline.Config{
		Stdin:                  e.keyboard,
		Stdout:                 prompts,
		AutoComplete:           e,
		FuncFilterInputRune:    e.filter,
		FuncGetWidth:           func() int { width, _, _ := e.screen.Size(); return width },
		EOFPrompt:              "\n",
		HistoryLimit:           historyLines,
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
	})
	if err != nil {
		return nil, err
	}
	e.history, err = openHistory(e.remember)
	if err != nil {
		fmt.Fprintln(c.Err, "lxsh: history will not be saved:", err)
	}
	return e, nil
}

func (e *editor) close() {
	e.history.close()
	e.readline.Close()
}

func (e *editor) remember(line string) {
	_ = e.readline.SaveHistory(line) // it has no file of its own to fail on
}

func (e *editor) readLine(entry string) (string, error) {
	if e.isClosed() {
		return "", io.EOF // readline would wait for ever
	}
	e.entry = entry
	e.readline.SetPrompt(prompt)
	if entry != "" {
		e.readline.SetPrompt(morePrompt)
	}
	if e.screen.Escapes() {
		fmt.Fprint(e.screen, pasteOn)
		defer fmt.Fprint(e.screen, pasteOff)
	}
	line, err := e.readline.Readline()
	if errors.Is(err, readline.ErrInterrupt) {
		return "", errCancelled
	} else if err != nil {
		return "", err
	}
	e.remember(line)
	if err := e.history.add(line); err != nil {
		fmt.Fprintln(e.screen, "lxsh: history will not be saved:", err)
	}
	return line, nil
}

// filter turns a pasted tab into the Tab key, since completing is the only way
// to get one into readline's buffer.
func (e *editor) filter(key rune) (rune, bool) {
	if e.tabIsText = key == pastedTab; e.tabIsText {
		return readline.CharTab, true
	}
	return key, true
}

// Do implements [readline.AutoCompleter]. With nothing to complete, Tab indents.
func (e *editor) Do(line []rune, cursor int) (endings [][]rune, wordLength int) {
	typed := string(line[:cursor])
	switch {
	case e.tabIsText:
		return [][]rune{{'\t'}}, 0
	case strings.TrimSpace(typed) == "":
		return [][]rune{[]rune("    ")}, 0
	}
	word, candidates := e.interpreter.Complete(e.entry + typed)
	for _, candidate := range candidates {
		endings = append(endings, []rune(candidate[len(word):]))
	}
	return endings, len([]rune(word))
}
