package repl

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// historyLines is how far back the arrow keys and Ctrl-R reach.
const historyLines = 2000

// history is the file of the lines that were entered. Each is appended before
// it runs and the file is never rewritten, so neither a crash nor a second
// session loses any.
type history struct{ file *os.File }

// openHistory passes remember the latest lines. After an error the history
// still works, and keeps nothing.
func openHistory(remember func(line string)) (*history, error) {
	h := &history{}
	dir, err := os.UserConfigDir()
	if err != nil {
		return h, err
	}
	dir = filepath.Join(dir, "lxsh")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return h, err
	}
	h.file, err = os.OpenFile(filepath.Join(dir, "history"), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return h, err
	}
	data, err := io.ReadAll(h.file)
	lines := strings.FieldsFunc(string(data), isLineEnd)
	for _, line := range lines[max(len(lines)-historyLines, 0):] {
		remember(line)
	}
	return h, err
}

// add returns an error only once, and then keeps no more.
func (h *history) add(line string) error {
	if h.file == nil || strings.TrimSpace(line) == "" {
		return nil
	}
	_, err := h.file.WriteString(line + "\n")
	if err != nil {
		h.close()
	}
	return err
}

func (h *history) close() {
	if h.file != nil {
		h.file.Close()
		h.file = nil
	}
}
