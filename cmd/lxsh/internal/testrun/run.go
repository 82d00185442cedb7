// Package testrun finds and runs Starlark tests.
//
// A file is loaded once to learn its tests, and again for each of them in a
// new interpreter, so tests share nothing but compiled code. Only a file of very
// many tests is loaded once for each worker, and frozen. Tests run in parallel,
// and are reported in the order in which they were found.
package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/machine/cover"
	"example.com/lxsh/starlib"
)

// Config says which tests to run, and how.
type Config struct {
	Match         []*regexp.Regexp // A test runs if its name matches them all.
	Shard, Shards int              // part Shard, from 0, of Shards; 0 of 0 for all
	Parallel      int              // at least 1
	Timeout       time.Duration    // for each test; 0 for none
	FailFast      bool
	Cover         *cover.Profile // nil for none
}

// Status is how a test ended.
type Status string

// The statuses, as JSON output spells them.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Result is the outcome of one test.
type Result struct {
	Test
	Status  Status
	Elapsed time.Duration
	Output  string // what it printed
	Message string // why it failed or was skipped
	Report  string // of a failure: the message with its place, source and callers
}

// Totals counts results by status.
type Totals struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Count adds up the results.
func Count(results []Result) Totals {
	counts := map[Status]int{}
	for _, r := range results {
		counts[r.Status]++
	}
	return Totals{counts[Passed], counts[Failed], counts[Skipped]}
}

// Runner runs one suite.
type Runner struct {
	config      Config
	cache       starlib.Cache
	done, total atomic.Int64
	shared      sharedFiles
	// alone is held for reading by each test that runs, and for writing by one
	// that must have the process's memory to itself.
	alone sync.RWMutex
}

// New returns a runner.
func New(config Config) *Runner { return &Runner{config: config} }

// Progress says how many tests have ended. Any goroutine may call it.
func (r *Runner) Progress() string {
	if r.total.Load() == 0 {
		return "loading the test files"
	}
	return fmt.Sprintf("%d of %d tests done", r.done.Load(), r.total.Load())
}

// Run runs the tests, reports each and then the totals, and returns the
// results that it reported. The error is not a test's: it says that the run
// was interrupted or the report could not be written. After an interruption,
// every test that had begun is still reported.
func (r *Runner) Run(ctx context.Context, tests []Test, reporter Reporter) ([]Result, error) {
	r.total.Store(int64(len(tests)))
	var results []Result
	for result := range inOrder(ctx, r.config.Parallel, tests, r.runTest) {
		results = append(results, result)
		if err := reporter.Result(result); err != nil {
			return results, err
		}
		if r.config.FailFast && result.Status == Failed {
			break
		}
	}
	if profile := r.config.Cover; profile != nil {
		if err := reporter.Coverage(profile.Summary()); err != nil {
			return results, err
		}
	}
	return results, errors.Join(reporter.Totals(Count(results)), context.Cause(ctx))
}

func (r *Runner) runTest(ctx context.Context, test Test) Result {
	defer r.done.Add(1)
	if test.Loaded != nil {
		return *test.Loaded
	}
	return r.withFairMemory(ctx, func() Result {
		if result, ok := r.runShared(ctx, test); ok {
			return result
		}
		return r.runFresh(ctx, test, func(ctx context.Context, suite tooling.Suite) error { return suite.Run(ctx, test.Test) })
	})
}

// withFairMemory makes a result independent of what runs beside it. The memory
// limit is the whole process's, so work during which anything was refused
// memory is done again, alone. That includes work which passed, since a test
// can expect an error.
func (r *Runner) withFairMemory(ctx context.Context, work func() Result) Result {
	r.alone.RLock()
	before := budget.Refusals()
	result := work()
	refused := budget.Refusals() != before
	r.alone.RUnlock()
	if !refused || r.config.Parallel == 1 || ctx.Err() != nil {
		return result
	}
	r.alone.Lock()
	defer r.alone.Unlock()
	r.shared.drop()
	return work()
}

// runFresh loads a fresh copy of the test's file and calls body.
func (r *Runner) runFresh(ctx context.Context, test Test, body func(context.Context, tooling.Suite) error) Result {
	start, output := time.Now(), &capture{}
	err := r.inTime(ctx, func(ctx context.Context) error {
		suite, err := load(ctx, r.newSession(output), test)
		if err != nil {
			return err
		}
		return body(ctx, suite)
	})
	return newResult(test, err, time.Since(start), output.String())
}

// load leaves the other tests out only where there are many, since that means
// compiling the file once more.
func load(ctx context.Context, session tooling.Session, test Test) (tooling.Suite, error) {
	if test.inFile >= shareFrom {
		return session.LoadForTest(ctx, test.File, test.Test)
	}
	return session.LoadTests(ctx, test.File)
}

func (r *Runner) newSession(output *capture) tooling.Session {
	return tooling.Of(starlib.New(starlib.Options{Output: output, ErrOutput: output, Cache: &r.cache, Cover: r.config.Cover}))
}

// grace is how long a stopped test has to say where it was. One that is inside
// a builtin of Starlark's own cannot, and is left behind.
const grace = time.Second

// inTime runs work within the time limit.
func (r *Runner) inTime(ctx context.Context, work func(context.Context) error) error {
	if limit := r.config.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
		defer cancel()
	}
	ended := make(chan error, 1)
	go func() { ended <- work(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return cmp.Or(err, context.Cause(ctx))
	case <-time.After(grace):
		return context.Cause(ctx)
	}
}

func newResult(test Test, err error, elapsed time.Duration, output string) Result {
	result := Result{Test: test, Status: Passed, Elapsed: elapsed, Output: output}
	script, fromScript := errors.AsType[*starlib.Error](err)
	switch {
	case fromScript && script.Skipped:
		result.Status, result.Message = Skipped, script.Message
	case fromScript:
		result.Status, result.Message, result.Report = Failed, script.Message, err.Error()
	case err != nil:
		result.Status, result.Message, result.Report = Failed, err.Error(), err.Error()
	}
	return result
}

// inOrder yields work's result for each item in the items' order, working on
// several at once. When the caller stops early, the rest is cancelled.
func inOrder[T, R any](ctx context.Context, workers int, items []T, work func(context.Context, T) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		results := make([]chan R, len(items))
		for i := range results {
			results[i] = make(chan R, 1)
		}
		var next atomic.Int64
		for range min(workers, len(items)) {
			running.Go(func() {
				for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
					if ctx.Err() == nil {
						results[i] <- work(ctx, items[i])
					}
					close(results[i])
				}
			})
		}
		for _, pending := range results {
			result, begun := <-pending
			if begun && !yield(result) {
				return
			}
		}
	}
}

// maxOutput is how many bytes are kept of what one test prints.
const maxOutput = 1 << 20

// capture keeps the end of what a test prints, which is nearest its failure.
type capture struct {
	mu      sync.Mutex
	tail    []byte
	written int
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.written += len(p)
	c.tail = append(c.tail, p...)
	c.tail = c.tail[max(len(c.tail)-maxOutput, 0):]
	return len(p), nil
}

// restart replaces what has been kept.
func (c *capture) restart(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tail, c.written = []byte(text), len(text)
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if dropped := c.written - len(c.tail); dropped > 0 {
		return fmt.Sprintf("[the first %d bytes are not kept]\n%s", dropped, c.tail)
	}
	return string(c.tail)
}
