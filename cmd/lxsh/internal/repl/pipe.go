package repl

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// pipe is input that no one is typing, so it needs no prompt.
type pipe struct{ reader *bufio.Reader }

func newPipe(r io.Reader) pipe { return pipe{bufio.NewReaderSize(r, readSize)} }

func (p pipe) readLine(string) (string, error) {
	line, err := p.reader.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

func (p pipe) ahead() (string, bool) {
	text, _ := p.reader.Peek(p.reader.Buffered()) // what is buffered cannot fail
	return string(text), false
}
