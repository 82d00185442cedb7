// Package lineedit edits one line at a time on a raw terminal, with bash's
// common keys, history and completion.
//
// It exists because a REPL for indented code must take a paste as it is, tabs
// and all, and must know what follows the line that it is given. The libraries
// that allow that do not place the cursor among wide characters.
package lineedit

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrCancelled is what ReadLine returns at Ctrl-C.
var ErrCancelled = errors.New("entry cancelled")

// Completer returns the word that ends typed, and the sorted words that start
// with it.
type Completer func(typed string) (word string, candidates []string)

// Editor reads lines from one terminal.
type Editor struct {
	// Suspend, if set, serves Ctrl-Z.
	Suspend func() error

	keyboard keyboard
	screen   screen
	history  []string // oldest first
	killed   []rune   // what Ctrl-Y brings back

	// The line that is being edited.
	prompt string
	line   []rune
	cursor int
	// recalled is the line's place in the history, or its length for a new line.
	// Drafts keeps the edits of the lines that Up and Down have moved away from.
	recalled int
	drafts   map[int]string
}

// New returns an editor that reads keys from in and draws on out, whose columns
// width counts.
func New(in io.Reader, out io.Writer, width func() int) *Editor {
	return &Editor{keyboard: keyboard{terminal: in}, screen: screen{out: out, width: width}}
}

// Remember adds a line to the history, unless it is blank or repeats the last.
func (e *Editor) Remember(line string) {
	repeats := len(e.history) > 0 && e.history[len(e.history)-1] == line
	if !repeats && strings.TrimSpace(line) != "" {
		e.history = append(e.history, line)
	}
}

// Ahead returns the input that has arrived after the last line, and whether that
// line was in a marked paste that has more to come.
func (e *Editor) Ahead() (text string, inPaste bool) { return e.keyboard.pending, e.keyboard.inPaste }

// ReadLine returns a line, [ErrCancelled], io.EOF or the terminal's failure.
func (e *Editor) ReadLine(prompt string, complete Completer) (string, error) {
	e.prompt, e.line, e.cursor = prompt, nil, 0
	e.recalled, e.drafts = len(e.history), map[int]string{}
	for {
		idle := e.keyboard.idle()
		if idle { // Drawing after each key would make a long paste slow.
			e.screen.draw(prompt+string(e.line[:e.cursor]), string(e.line[e.cursor:]))
		}
		k, err := e.keyboard.next()
		if k == keySearch {
			k, err = e.search()
		}
		if k == keySuspend && e.Suspend != nil {
			e.leave("^Z")
			err = e.Suspend()
		}
		if k == keyEndOfInput && len(e.line) == 0 {
			err = io.EOF
		}
		switch {
		case err != nil:
			e.leave("")
			return "", err
		case k == keyEnter:
			e.leave("")
			return string(e.line), nil
		case k == keyCancel:
			e.keyboard.inPaste = false
			e.leave("^C")
			return "", ErrCancelled
		case k == keyTab:
			e.complete(complete)
		default:
			e.edit(k)
		}
	}
}

func (e *Editor) leave(mark string) { e.screen.leave(e.prompt + string(e.line) + mark) }

func (e *Editor) edit(k key) {
	switch k {
	case keyLeft:
		e.cursor = e.characterBefore()
	case keyRight:
		e.cursor = e.characterAfter()
	case keyWordLeft:
		e.cursor = e.wordBefore()
	case keyWordRight:
		e.cursor = e.wordAfter()
	case keyHome:
		e.cursor = 0
	case keyEnd:
		e.cursor = len(e.line)
	case keyUp:
		e.recall(e.recalled - 1)
	case keyDown:
		e.recall(e.recalled + 1)
	case keyBackspace:
		e.remove(e.characterBefore(), e.cursor)
	case keyDelete, keyEndOfInput:
		e.remove(e.cursor, e.characterAfter())
	case keyKillWordLeft:
		e.kill(e.wordBefore(), e.cursor)
	case keyKillWordRight:
		e.kill(e.cursor, e.wordAfter())
	case keyKillToStart:
		e.kill(0, e.cursor)
	case keyKillToEnd:
		e.kill(e.cursor, len(e.line))
	case keyYank:
		e.insert(e.killed...)
	case keyTranspose:
		if last := min(e.cursor, len(e.line)-1); last > 0 {
			e.line[last-1], e.line[last], e.cursor = e.line[last], e.line[last-1], last+1
		}
	case keyClearScreen:
		e.screen.clear()
	default:
		if k >= 0 {
			e.insert(rune(k))
		}
	}
}

func (e *Editor) insert(text ...rune) {
	e.line = slices.Insert(e.line, e.cursor, text...)
	e.cursor += len(text)
}

func (e *Editor) remove(from, to int) {
	e.line, e.cursor = slices.Delete(e.line, from, to), from
}

func (e *Editor) kill(from, to int) {
	if from < to {
		e.killed = slices.Clone(e.line[from:to])
	}
	e.remove(from, to)
}

// back returns the start of the run of runes before i that pass the test, and
// forward the end of the run from i on.
func (e *Editor) back(i int, test func(rune) bool) int {
	for i > 0 && test(e.line[i-1]) {
		i--
	}
	return i
}

func (e *Editor) forward(i int, test func(rune) bool) int {
	for i < len(e.line) && test(e.line[i]) {
		i++
	}
	return i
}

// A character is a rune with the accents that follow it.
func isAccent(r rune) bool { return cells(r) == 0 }

func (e *Editor) characterBefore() int { return max(e.back(e.cursor, isAccent)-1, 0) }
func (e *Editor) characterAfter() int  { return e.forward(min(e.cursor+1, len(e.line)), isAccent) }

func inWord(r rune) bool      { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || isAccent(r) }
func outsideWord(r rune) bool { return !inWord(r) }

func (e *Editor) wordBefore() int { return e.back(e.back(e.cursor, outsideWord), inWord) }
func (e *Editor) wordAfter() int  { return e.forward(e.forward(e.cursor, outsideWord), inWord) }

// recall moves to line i of the history, if there is one.
func (e *Editor) recall(i int) {
	if i < 0 || i > len(e.history) {
		return
	}
	e.drafts[e.recalled] = string(e.line)
	text, edited := e.drafts[i]
	if !edited {
		text = e.history[i] // The new line always has a draft by now.
	}
	e.recalled, e.line = i, []rune(text)
	e.cursor = len(e.line)
}

// search serves Ctrl-R, and returns the key that ended the search.
func (e *Editor) search() (key, error) {
	start, query, label := e.recalled, "", "search"
	for {
		e.screen.draw("("+label+") "+query+": "+string(e.line), "")
		k, err := e.keyboard.next()
		from := min(e.recalled, len(e.history)-1)
		switch {
		case k == keyAbortSearch:
			e.recall(start)
			return keyNone, nil
		case k == keySearch:
			from = e.recalled - 1
		case k == keyBackspace:
			_, size := utf8.DecodeLastRuneInString(query)
			query, from = query[:len(query)-size], start-1
		case k >= 0:
			query += string(rune(k))
		default:
			return k, err
		}
		for from >= 0 && !strings.Contains(strings.ToLower(e.history[from]), strings.ToLower(query)) {
			from--
		}
		label = "search"
		if from < 0 {
			label = "not found"
		}
		e.recall(from)
	}
}

// complete serves Tab. It adds what all the candidates agree on, or else lists
// them. With nothing to complete, it indents.
func (e *Editor) complete(complete Completer) {
	typed := string(e.line[:e.cursor])
	if strings.TrimSpace(typed) == "" {
		e.insert([]rune("    ")...)
		return
	}
	word, candidates := complete(typed)
	if len(candidates) == 0 {
		return
	}
	// In sorted words, the first and the last differ soonest.
	common := []rune(candidates[0])
	for !strings.HasPrefix(candidates[len(candidates)-1], string(common)) {
		common = common[:len(common)-1]
	}
	if more := common[utf8.RuneCountInString(word):]; len(more) > 0 || len(candidates) == 1 {
		e.insert(more...)
		return
	}
	e.leave("")
	e.screen.list(candidates)
}
