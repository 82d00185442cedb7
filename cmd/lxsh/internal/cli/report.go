package cli

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/starlib"
	page "example.com/lxsh/starlib/report"
)

// reportFlags is what -report and -report-at ask for.
type reportFlags struct {
	path      string
	collector page.Collector
}

func (r *reportFlags) declare(flags *flag.FlagSet) {
	flags.Func("report", "write a web page of the run's blocks to `FILE`, also if it fails", r.setPath)
	flags.Func("report-at", "give that page's detail to `BLOCK[:GROUP,...]` and the blocks around it", r.setFocus)
}

func (r *reportFlags) setPath(path string) error {
	if path == "" || path == "-" || isSource(path) || isProgram(path) {
		return errors.New("want the file to write, such as run.html, and then the script")
	}
	r.path = path
	return nil
}

func (r *reportFlags) setFocus(text string) error {
	block, groups, hasGroups := strings.Cut(text, ":")
	fields := []string{block}
	if hasGroups {
		fields = append(fields, strings.Split(groups, ",")...)
	}
	var numbers []int
	for _, field := range fields {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 {
			return errors.New("want the number of a block and perhaps of groups in it, such as 1200 or 1200:763")
		}
		numbers = append(numbers, n)
	}
	r.collector.Focus = &page.Focus{Block: numbers[0], Groups: numbers[1:]}
	return nil
}

// start returns the collector, or nil if no page is wanted. It finds what it can
// of a page that could not be written, before a long run is spent on it.
func (r *reportFlags) start(script, trace string) (*page.Collector, error) {
	switch {
	case r.path == "" && r.collector.Focus != nil:
		return nil, usagef("-report-at needs -report")
	case r.path == "":
		return nil, nil
	case sameFile(script, r.path):
		return nil, usagef("-report would overwrite the script")
	case trace != "" && (filepath.Clean(trace) == filepath.Clean(r.path) || sameFile(trace, r.path)):
		return nil, usagef("-report and -trace name the same file")
	}
	_, err := safefile.Stat(r.path)
	if errors.Is(err, os.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(r.path))
	}
	if err != nil {
		return nil, r.cannotWrite(err)
	}
	return &r.collector, nil
}

func (r *reportFlags) cannotWrite(err error) error {
	return fmt.Errorf("cannot write the report: %s: %w", r.path, safefile.Cause(err))
}

// write writes the page of a run that has ended with a failure, which may be nil.
func (r *reportFlags) write(c *console.Console, title string, failure error) error {
	if r.path == "" {
		return nil
	}
	if stopped, ok := errors.AsType[*starlib.Error](failure); ok && stopped.Skipped {
		failure = nil
	}
	blocks := r.collector.Blocks()
	if focus := r.collector.Focus; focus != nil && focus.Block >= blocks {
		fmt.Fprintf(c.Err, "lxsh: -report-at: there is no block %d: the run had %s\n", focus.Block, plural.Count(blocks, "block"))
	}
	err := safefile.Replace(r.path, func(w *bufio.Writer) error {
		// The page is wanted most when the run was interrupted, so that does not stop it.
		return r.collector.Write(context.Background(), w, title, failure)
	})
	if err != nil {
		return r.cannotWrite(err)
	}
	return nil
}
