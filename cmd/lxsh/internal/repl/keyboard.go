package repl

import (
	"io"
	"strings"
	"sync"
)

const (
	readSize = 64 << 10

	// A terminal that has been asked to puts these around what is pasted.
	pasteOn, pasteOff    = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

	// pastedTab stands for a tab that is text and not the Tab key. Unicode
	// sets it aside for such uses within a program.
	pastedTab = '\ufdd0'
)

// keyboard stands between the terminal and readline, which cannot tell pasting
// from typing. It hands over no more than a line at a time, so that it knows
// what comes after the line that readline returns.
//
// Where a terminal does not mark a paste, text that arrives all at once is one.
type keyboard struct {
	terminal io.Reader

	mu      sync.Mutex // readline reads on a goroutine of its own
	pending string
	inPaste bool
	closed  bool
}

func (k *keyboard) Read(p []byte) (int, error) {
	buf := make([]byte, readSize)
	for {
		if n := k.deliver(p); n > 0 {
			return n, nil
		}
		n, err := k.terminal.Read(buf)
		k.mu.Lock()
		k.pending += string(buf[:n])
		k.closed = err != nil
		k.mu.Unlock()
		if n == 0 && err != nil {
			return 0, err
		}
	}
}

func (k *keyboard) Close() error { return nil }

// deliver moves pending input to p, up to the end of a line.
func (k *keyboard) deliver(p []byte) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	out := p[:0]
	for len(out)+len(string(pastedTab)) <= len(p) && k.skipMarks() {
		c := k.pending[0]
		k.pending = k.pending[1:]
		switch {
		case c == 0: // readline would take it for the end of input
		case c == '\t' && (k.inPaste || strings.Trim(k.pending, "\t") != ""):
			out = append(out, string(pastedTab)...)
		case c == '\r' || c == '\n':
			if c == '\r' {
				k.pending = strings.TrimPrefix(k.pending, "\n")
			}
			k.skipMarks()
			return len(append(out, c))
		default:
			out = append(out, c)
		}
	}
	return len(out)
}

// skipMarks consumes the paste marks that come next, and reports whether input
// follows that is not the first part of one.
func (k *keyboard) skipMarks() bool {
	for {
		if rest, ok := strings.CutPrefix(k.pending, pasteStart); ok {
			k.pending, k.inPaste = rest, true
		} else if rest, ok := strings.CutPrefix(k.pending, pasteEnd); ok {
			k.pending, k.inPaste = rest, false
		} else {
			return !strings.HasPrefix(pasteStart, k.pending) && !strings.HasPrefix(pasteEnd, k.pending)
		}
	}
}

func (k *keyboard) ahead() (text string, samePaste bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.pending, k.inPaste
}

func (k *keyboard) isClosed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.closed
}
