package lineedit

import (
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A terminal that has been sent PasteOn puts marks around what is pasted.
const (
	PasteOn, PasteOff    = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

// key is a character to insert or, if negative, a command.
type key rune

const (
	keyNone key = -1 - iota
	keyEnter
	keyTab
	keyCancel
	keyEndOfInput // Ctrl-D, which deletes if the line is not empty
	keyLeft
	keyRight
	keyWordLeft
	keyWordRight
	keyHome
	keyEnd
	keyUp
	keyDown
	keyBackspace
	keyDelete
	keyKillWordLeft
	keyKillWordRight
	keyKillToStart
	keyKillToEnd
	keyYank
	keyTranspose
	keySearch
	keyAbortSearch
	keyClearScreen
	keySuspend
)

// commands gives the meaning of control characters, as in Emacs and bash, and of
// escape sequences in the spellings of xterm, tmux, rxvt and the Linux console.
var commands = map[string]key{
	"\r": keyEnter, "\n": keyEnter, "\t": keyTab, "\x03": keyCancel, "\x04": keyEndOfInput,
	"\x02": keyLeft, "\x1b[D": keyLeft, "\x1bOD": keyLeft,
	"\x06": keyRight, "\x1b[C": keyRight, "\x1bOC": keyRight,
	"\x10": keyUp, "\x1b[A": keyUp, "\x1bOA": keyUp,
	"\x0e": keyDown, "\x1b[B": keyDown, "\x1bOB": keyDown,
	"\x1bb": keyWordLeft, "\x1b[1;5D": keyWordLeft, "\x1b[1;3D": keyWordLeft, "\x1bOd": keyWordLeft,
	"\x1bf": keyWordRight, "\x1b[1;5C": keyWordRight, "\x1b[1;3C": keyWordRight, "\x1bOc": keyWordRight,
	"\x01": keyHome, "\x1b[H": keyHome, "\x1bOH": keyHome, "\x1b[1~": keyHome, "\x1b[7~": keyHome,
	"\x05": keyEnd, "\x1b[F": keyEnd, "\x1bOF": keyEnd, "\x1b[4~": keyEnd, "\x1b[8~": keyEnd,
	"\x7f": keyBackspace, "\x08": keyBackspace, "\x1b[3~": keyDelete,
	"\x17": keyKillWordLeft, "\x1b\x7f": keyKillWordLeft, "\x1bd": keyKillWordRight, "\x1b[3;5~": keyKillWordRight,
	"\x15": keyKillToStart, "\x0b": keyKillToEnd, "\x19": keyYank, "\x14": keyTranspose,
	"\x12": keySearch, "\x07": keyAbortSearch, "\x0c": keyClearScreen, "\x1a": keySuspend,
}

var (
	// escapeSequence matches what one key sends, and unfinishedSequence its start.
	escapeSequence     = regexp.MustCompile(`^\x1b(\[\[?[0-?]*[ -/]*[@-~]|O[@-~]|[bdf\x7f])`)
	unfinishedSequence = regexp.MustCompile(`^\x1b(\[\[?[0-?]*[ -/]*|O)?$`)
)

// keyboard turns a terminal's bytes into keys, and tells pasting from typing.
// Where a terminal does not mark a paste, text that arrives all at once is one.
type keyboard struct {
	terminal io.Reader
	buffer   [64 << 10]byte
	pending  string // what has arrived and is not yet a key
	inPaste  bool
}

// next waits for a key.
func (k *keyboard) next() (key, error) {
	for k.idle() {
		n, err := k.terminal.Read(k.buffer[:])
		k.pending += string(k.buffer[:n])
		if n == 0 && err != nil {
			return keyNone, err
		}
	}
	r, size := utf8.DecodeRuneInString(k.pending)
	if r == '\x1b' {
		size = max(len(escapeSequence.FindString(k.pending)), 1)
	}
	text := k.pending[:size]
	k.pending = k.pending[size:]
	command, isCommand := commands[text]
	switch {
	case command == keyEnter:
		if r == '\r' {
			k.pending = strings.TrimPrefix(k.pending, "\n")
		}
		k.skipPasteMarks()
		return keyEnter, nil
	case command == keyTab && (k.inPaste || startsWithText(strings.TrimLeft(k.pending, "\t"))):
		return '\t', nil
	case isCommand && (!k.inPaste || command == keyCancel):
		return command, nil
	case unicode.IsControl(r):
		return keyNone, nil
	}
	return key(r), nil
}

// startsWithText reports whether input goes on as a paste would, and not with a
// key such as an arrow, which a slow link can deliver together with a Tab.
func startsWithText(input string) bool {
	return input != "" && (input[0] >= ' ' || input[0] == '\r' || input[0] == '\n')
}

// idle reports whether the next key has yet to arrive, in whole or in part.
func (k *keyboard) idle() bool {
	k.skipPasteMarks()
	return !utf8.FullRuneInString(k.pending) || k.pending[0] == '\x1b' && unfinishedSequence.MatchString(k.pending)
}

func (k *keyboard) skipPasteMarks() {
	for {
		if rest, ok := strings.CutPrefix(k.pending, pasteStart); ok {
			k.pending, k.inPaste = rest, true
		} else if rest, ok := strings.CutPrefix(k.pending, pasteEnd); ok {
			k.pending, k.inPaste = rest, false
		} else {
			return
		}
	}
}
