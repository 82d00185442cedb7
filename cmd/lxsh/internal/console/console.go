// Package console is the process's link to its user: two output streams that
// each know whether they are a terminal and remember a failed write, a
// progress line that gets out of their way, the terminal's mode, and signals.
package console

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fatih/color"
	"github.com/mattn/go-colorable"
	"golang.org/x/term"
)

// ColorMode is the value of the -color flag.
type ColorMode string

// The colour modes. Auto colours a terminal, unless NO_COLOR is set.
const (
	Auto   ColorMode = "auto"
	Always ColorMode = "always"
	Never  ColorMode = "never"
)

func (m *ColorMode) String() string { return string(*m) }

// Set implements [flag.Value].
func (m *ColorMode) Set(s string) error {
	*m = ColorMode(s)
	if *m != Auto && *m != Always && *m != Never {
		return fmt.Errorf("want auto, always or never")
	}
	return nil
}

// Console holds the standard streams.
type Console struct {
	In       *os.File
	Out, Err *Stream
	Color    ColorMode

	alive  context.Context            // ends with a termination
	heeded atomic.Bool                // The command has begun work that stops when alive ends.
	cooked atomic.Pointer[term.State] // the terminal's own mode, while it is raw

	mu            sync.Mutex // orders all writes, and guards what follows
	progressShown bool
}

// New returns the console of the process.
func New() *Console {
	c := &Console{In: os.Stdin, Color: Auto, alive: context.Background()}
	c.Out, c.Err = c.stream(os.Stdout), c.stream(os.Stderr)
	return c
}

// Interactive reports whether a person can type at standard input.
func (c *Console) Interactive() bool { return term.IsTerminal(int(c.In.Fd())) }

// MakeRaw makes the terminal pass on each key at once and unechoed, until
// [Console.Restore].
func (c *Console) MakeRaw() error {
	if c.cooked.Load() != nil {
		return nil
	}
	state, err := term.MakeRaw(int(c.In.Fd()))
	c.cooked.Store(state)
	return err
}

// Restore gives the terminal back its own mode.
func (c *Console) Restore() {
	state := c.cooked.Swap(nil)
	if state != nil {
		_ = term.Restore(int(c.In.Fd()), state) // It fails only if the terminal is gone.
	}
}

// Stream is standard output or standard error.
type Stream struct {
	console  *Console
	file     *os.File
	w        io.Writer // file, with escape codes translated on Windows
	terminal bool
	err      error
}

func (c *Console) stream(f *os.File) *Stream {
	return &Stream{console: c, file: f, w: colorable.NewColorable(f), terminal: term.IsTerminal(int(f.Fd()))}
}

// Write first clears the progress line, if p would land on it.
func (s *Stream) Write(p []byte) (int, error) {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	if s.terminal {
		s.console.clearProgress()
	}
	n, err := s.w.Write(p)
	if err != nil && s.err == nil {
		s.err = err
	}
	return n, err
}

// Failure returns the error of the first write that failed.
func (s *Stream) Failure() error {
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	return s.err
}

// Size returns the columns and rows of the terminal, or false if the stream is
// not one.
func (s *Stream) Size() (width, height int, ok bool) {
	if !s.terminal {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(s.file.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24, true // a serial line or a bare pseudo-terminal has no size
	}
	return width, height, true
}

// Escapes reports whether the stream understands terminal escape codes.
func (s *Stream) Escapes() bool { return s.terminal && os.Getenv("TERM") != "dumb" }

// Paint returns text in the given style, if this stream is to be coloured.
func (s *Stream) Paint(text string, style ...color.Attribute) string {
	mode := s.console.Color
	if mode == Never || mode == Auto && (!s.Escapes() || os.Getenv("NO_COLOR") != "") {
		return text
	}
	c := color.New(style...)
	c.EnableColor() // the package itself looks only at standard output
	return c.Sprint(text)
}

// PaintError returns an error's report with its headlines and hints coloured.
func (s *Stream) PaintError(report string) string {
	lines := strings.Split(report, "\n")
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "  hint: "):
			lines[i] = s.Paint(line, color.FgCyan)
		case line != "" && line[0] != ' ':
			lines[i] = s.Paint(line, color.FgRed, color.Bold)
		}
	}
	return strings.Join(lines, "\n")
}

// Report prints an error on standard error.
func (c *Console) Report(err error) {
	fmt.Fprintln(c.Err, c.Err.PaintError(err.Error()))
}
