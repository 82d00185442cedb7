package machine

import (
	"fmt"
	"io"
)

// output is where a block or a program writes. A nil writer drops what it is given.
type output struct {
	stdout, stderr io.Writer
	// err is the first failure to write. It ends the run when the block has ended.
	err error
}

// SetOutput says where programs write by system calls, and kernels print, from
// the next block or program on. Until it is called, and for a nil writer, that
// text is dropped.
func (m *Machine) SetOutput(stdout, stderr io.Writer) {
	m.output = output{stdout: stdout, stderr: stderr}
}

// write writes to descriptor 1 or 2.
func (o *output) write(descriptor int, data []byte) {
	w := o.stdout
	if descriptor == 2 {
		w = o.stderr
	}
	if w == nil || o.err != nil {
		return
	}
	if _, err := w.Write(data); err != nil {
		o.err = fmt.Errorf("cannot write the program's output: %w", err)
	}
}
