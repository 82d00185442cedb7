// Package testrun finds and runs Starlark tests.
//
// A file is loaded once to learn its tests, and again for each of them in a
// new interpreter, so tests share nothing but compiled code. They run in
// parallel, and are reported in the order in which they were found.
package testrun

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/cover"
	"example.com/lxsh/starlib"
)

// Config says which tests to run, and how.
type Config struct {
	Match         *regexp.Regexp // of test names; nil for all
	Shard, Shards int            // part Shard, from 0, of Shards; 0 of 0 for all
	Parallel      int            // at least 1
	Timeout       time.Duration  // for each test; 0 for none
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
// was interrupted or the report could not be written.
func (r *Runner) Run(ctx context.Context, tests []Test, reporter Reporter) ([]Result, error) {
	r.total.Store(int64(len(tests)))
	var results []Result
	for result := range inOrder(ctx, r.config.Parallel, tests, r.runTest) {
		results = append(results, result)
		if err := reporter.Result(result); err != nil {
			return results, err
		}
		if ctx.Err() != nil || r.config.FailFast && result.Status == Failed {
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
	return r.attempt(ctx, test, func(ctx context.Context, in *starlib.Interpreter, tests []starlib.Test) error {
		i := slices.IndexFunc(tests, func(t starlib.Test) bool { return t.Name == test.Name })
		if i < 0 {
			return fmt.Errorf("%s did not define this test when it was loaded again; names must be the same each time", test.File)
		}
		result, err := in.Call(ctx, tests[i].Func, nil, tests[i].Kwargs)
		if result == starlark.False {
			return &starlib.Error{File: test.File, Line: test.Line, Message: "the test returned False",
				Details: "  hint: assert.eq(got, want) would show what differs\n"}
		}
		return err
	})
}

// grace is how long a stopped test has to say where it was. One that is inside
// a builtin of Starlark's own cannot, and is left behind.
const grace = time.Second

// attempt loads a fresh copy of the test's file and calls body, within the
// time limit.
func (r *Runner) attempt(ctx context.Context, test Test, body func(context.Context, *starlib.Interpreter, []starlib.Test) error) Result {
	if limit := r.config.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
		defer cancel()
	}
	start := time.Now()
	output := &capture{}
	ended := make(chan error, 1)
	go func() {
		in := starlib.New(starlib.Options{Output: output, Cache: &r.cache, Cover: r.config.Cover})
		var tests []starlib.Test
		err := in.RunFile(ctx, test.File)
		if err == nil {
			tests, err = in.Tests()
		}
		if err == nil {
			err = body(ctx, in, tests)
		}
		ended <- err
	}()

	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		select {
		case err = <-ended:
		case <-time.After(grace):
		}
		if err == nil {
			err = context.Cause(ctx)
		}
	}
	return newResult(test, err, time.Since(start), output.String())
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
			if result, ok := <-pending; !ok || !yield(result) {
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

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if dropped := c.written - len(c.tail); dropped > 0 {
		return fmt.Sprintf("[the first %d bytes are not kept]\n%s", dropped, c.tail)
	}
	return string(c.tail)
}
