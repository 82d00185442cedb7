package repl

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// pipe is input that comes a whole line at a time: from a pipe, or from a
// terminal that knows no escape codes and does its own editing.
type pipe struct {
	reader  *bufio.Reader
	prompts io.Writer
}

func newPipe(r io.Reader, prompts io.Writer) pipe {
	return pipe{bufio.NewReaderSize(r, 64<<10), prompts}
}

func (p pipe) readLine(entry string) (string, error) {
	io.WriteString(p.prompts, promptFor(entry))
	line, err := p.reader.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

func (p pipe) ahead() (string, bool) {
	text, _ := p.reader.Peek(p.reader.Buffered()) // What is buffered cannot fail.
	return string(text), false
}

func (pipe) endEntry() {}
func (pipe) close()    {}
