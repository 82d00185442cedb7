package trace

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is far above the 6 KB of the longest step.
const maxLine = 1 << 20

// ErrTruncated is wrapped by the error for a trace that lacks its last line.
var ErrTruncated = errors.New("the trace is cut short")

// lineScanner yields the lines of a text that are not blank.
type lineScanner struct {
	*bufio.Scanner
	number int
}

func scanLines(r io.Reader) *lineScanner {
	s := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	s.Buffer(make([]byte, 1<<16), maxLine)
	return &lineScanner{Scanner: s}
}

func (s *lineScanner) next() bool {
	for s.Scan() {
		s.number++
		if len(bytes.TrimSpace(s.Bytes())) > 0 {
			return true
		}
	}
	return false
}

// back is a line that undoes a block's end, and all but its first steps.
type back struct {
	steps int
	// standing is the fewest steps that this line or a later one of the block keeps.
	standing int
}

// reader yields the block, step and end lines of a trace that were not undone,
// and holds them to their order.
type reader struct {
	name  string
	lines *lineScanner
	parse func([]byte) (*entry, error)

	// blocks counts those that have started, and steps holds the steps of each
	// that has not ended.
	blocks int
	steps  map[int]int
	// backs holds each block's back lines that are still to come. It is nil if
	// the trace cannot be read twice, which finding them takes.
	backs map[int][]back
	// stopped is io.EOF after the last line, or else says why the trace is cut short.
	stopped error
}

func newReader(ctx context.Context, src Source, parse func([]byte) (*entry, error)) (*reader, error) {
	r := &reader{name: src.Name, parse: parse, steps: map[int]int{}}
	r.lines = scanLines(src)
	if file, ok := src.Reader.(io.Seeker); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil { // a pipe cannot
			if err := r.findBacks(ctx); err != nil {
				return nil, err
			}
			if _, err := file.Seek(start, io.SeekStart); err != nil {
				return nil, err
			}
			r.lines = scanLines(src)
		}
	}
	return r, r.readVersion()
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.lines.number, fmt.Errorf(format, args...))
}

// failure returns what ended the lines early, if anything did.
func (r *reader) failure() error {
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is longer than the limit of %s", r.name, r.lines.number+1, sizeText(maxLine))
	case err != nil:
		return fmt.Errorf("%s: %w", r.name, err)
	}
	return nil
}

func (r *reader) readVersion() error {
	found := r.lines.next()
	if !found {
		if err := r.failure(); err != nil {
			return err
		}
		return fmt.Errorf("%s is empty", r.name)
	}
	object, _ := parseObject(r.lines.Bytes())
	switch version := object["version"]; {
	case string(object["format"]) != `"`+formatName+`"` || version == nil:
		return r.errorf(`not a trace: the first line must be {"format":%q,"version":%d}`, formatName, formatVersion)
	case string(version) != "1":
		return r.errorf("the trace has version %.20s, and this lxsh reads only version 1", version)
	}
	delete(object, "format")
	delete(object, "version")
	if len(object) > 0 {
		return r.errorf("%w", unknownField(object, nil))
	}
	return nil
}

// findBacks reads ahead, so that a step is known to be undone when it is met.
// It leaves bad lines to the reading proper.
func (r *reader) findBacks(ctx context.Context) error {
	if err := r.readVersion(); err != nil {
		return err
	}
	r.backs = map[int][]back{}
	for ctx.Err() == nil && r.lines.next() {
		if !bytes.Contains(r.lines.Bytes(), []byte(`"back"`)) {
			continue
		}
		if e, err := parseEntry(r.lines.Bytes()); err == nil && e.kind == "back" {
			block, steps := e.count("block"), e.count("steps")
			r.backs[block] = append(r.backs[block], back{steps, steps})
		}
	}
	for _, list := range r.backs {
		for i := len(list) - 2; i >= 0; i-- {
			list[i].standing = min(list[i].steps, list[i+1].standing)
		}
	}
	return context.Cause(ctx)
}

// next returns the next entry that stands. At the end it returns nil and sets stopped.
func (r *reader) next() (*entry, error) {
	for r.stopped == nil {
		found := r.lines.next()
		if !found {
			r.stopped = r.errorf(`%w: it has no "eof" line`, ErrTruncated)
			return nil, r.failure()
		}
		e, err := r.parse(r.lines.Bytes())
		if err != nil {
			return nil, r.badLine(err)
		}
		if stands, err := r.place(e); stands || err != nil {
			return e, err
		}
	}
	return nil, nil
}

// badLine tells a line that was cut off from one that is wrong.
func (r *reader) badLine(err error) error {
	cut := r.errorf("%w in the middle of this line", ErrTruncated)
	err = r.errorf("%w", err)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); !ok || syntax.Offset < int64(len(r.lines.Bytes())) {
		return err
	}
	linesFollow := r.lines.next()
	if linesFollow {
		return err
	}
	r.stopped = cut
	return r.failure()
}

// place checks that an entry may come here, and reports whether it is one to compare.
func (r *reader) place(e *entry) (stands bool, err error) {
	if e.kind == "eof" {
		return false, r.finish(e)
	}
	block := e.count("block")
	steps, open := r.steps[block]
	backs := r.backs[block]
	switch {
	case e.kind == "block" && block != r.blocks:
		return false, r.errorf("block %d starts where block %d should", block, r.blocks)
	case e.kind == "block":
		r.blocks++
		r.steps[block] = 0
		return true, nil
	case e.kind == "back" && r.backs == nil:
		return false, r.errorf("a trace that steps back is read twice, so it must be a file and not a pipe")
	case !open:
		return false, r.errorf("block %d has not started, or has ended", block)
	case e.kind == "step":
		r.steps[block]++
		return len(backs) == 0 || steps < backs[0].standing, nil
	case e.kind == "end":
		if len(backs) == 0 {
			delete(r.steps, block)
		}
		return len(backs) == 0, nil
	case len(backs) == 0 || backs[0].steps > steps:
		return false, r.errorf("cannot go back to step %d: block %d has taken %d", e.count("steps"), block, steps)
	}
	r.steps[block], r.backs[block] = backs[0].steps, backs[1:]
	return false, nil
}

func (r *reader) finish(eof *entry) error {
	switch blocks := eof.count("blocks"); {
	case r.ended() < r.blocks:
		return r.errorf(`block %d has no "end" line`, r.ended())
	case blocks != r.blocks:
		return r.errorf("the last line counts %d blocks, and the trace has %d", blocks, r.blocks)
	}
	linesFollow := r.lines.next()
	if linesFollow {
		return r.errorf(`a line follows the "eof" line`)
	}
	r.stopped = io.EOF
	return r.failure()
}

// ended returns the first block that has not ended.
func (r *reader) ended() int {
	first := r.blocks
	for block := range r.steps {
		first = min(first, block)
	}
	return first
}

// settled returns the first block of which the trace may yet say more.
func (r *reader) settled() int {
	if r.stopped == io.EOF {
		return math.MaxInt
	}
	return r.ended()
}
