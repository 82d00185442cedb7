package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/cmd/lxsh/internal/testrun"
	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/machine/cover"
)

func testCommand() command {
	return command{
		name: "test", operands: "[PATH...]",
		summary: "Run the tests in *_test.star files.",
		text: "Each test_* function runs in a fresh copy of its file, with a fresh machine.\n" +
			"A PATH is a file, or a folder to search; the default is the current one.",
		setup: func(flags *flag.FlagSet) action {
			t := &testFlags{}
			flags.StringVar(&t.pattern, "run", "", "run only the tests whose name matches `REGEX`")
			flags.BoolVar(&t.verbose, "v", false, "show every test, and what it printed")
			flags.BoolVar(&t.list, "list", false, "list the tests and run none")
			flags.BoolVar(&t.config.FailFast, "failfast", false, "stop at the first failure")
			flags.DurationVar(&t.config.Timeout, "timeout", 5*time.Minute, "fail a test after `TIME`; 0 for never (default 5m)")
			flags.IntVar(&t.config.Parallel, "parallel", runtime.GOMAXPROCS(0), "run `N` tests at once (default: one for each core)")
			flags.BoolVar(&t.json, "json", false, "print JSON Lines in place of text")
			flags.StringVar(&t.junit, "junit", os.Getenv("XML_OUTPUT_FILE"), "also write JUnit XML to `FILE`; - is standard output")
			flags.BoolVar(&t.cover, "cover", false, "say which mnemonics, types, rules and lines were reached")
			flags.Func("shard", "run part `I/N` of the tests, counting from 1", func(s string) error {
				t.shard = &s
				return nil
			})
			return t.run
		},
	}
}

type testFlags struct {
	config                     testrun.Config
	verbose, list, json, cover bool
	junit                      string
	// These two are read only once the run has begun, because a CI job computes
	// them, and a wrong one must not leave an earlier run's report in place.
	pattern string
	shard   *string // It is nil if the flag was not given.
}

// chooseTests obeys -run and -shard, and then Bazel.
func (t *testFlags) chooseTests() error {
	if t.pattern != "" {
		if err := t.addPattern(t.pattern); err != nil {
			return usagef("invalid value %q for flag -run: %w", t.pattern, err)
		}
	}
	if t.shard != nil {
		if err := t.setShard(*t.shard); err != nil {
			return usagef("invalid value %q for flag -shard: %w", *t.shard, err)
		}
	}
	return t.followBazel()
}

func (t *testFlags) addPattern(s string) error {
	pattern, err := regexp.Compile(s)
	t.config.Match = append(t.config.Match, pattern)
	return err
}

func (t *testFlags) setShard(s string) error {
	before, after, _ := strings.Cut(s, "/")
	i, errI := strconv.Atoi(before)
	n, errN := strconv.Atoi(after)
	if errI != nil || errN != nil || i < 1 || i > n {
		return errors.New("want I/N with I from 1 to N, such as 1/4")
	}
	t.config.Shard, t.config.Shards = i-1, n
	return nil
}

// followBazel takes Bazel's --test_filter, and its shard unless -shard was given.
func (t *testFlags) followBazel() error {
	if filter := os.Getenv("TESTBRIDGE_TEST_ONLY"); filter != "" {
		if err := t.addPattern(filter); err != nil {
			return usagef("--test_filter (TESTBRIDGE_TEST_ONLY): %w", err)
		}
	}
	total, index := os.Getenv("TEST_TOTAL_SHARDS"), os.Getenv("TEST_SHARD_INDEX")
	if total != "" && t.config.Shards == 0 {
		i, errI := strconv.Atoi(index)
		n, errN := strconv.Atoi(total)
		if errI != nil || errN != nil || i < 0 || i >= n {
			return usagef("TEST_SHARD_INDEX is %q and TEST_TOTAL_SHARDS is %q: want an index from 0 to one less than the total", index, total)
		}
		t.config.Shard, t.config.Shards = i, n
	}
	if file := os.Getenv("TEST_SHARD_STATUS_FILE"); file != "" {
		return os.WriteFile(file, nil, 0o666)
	}
	return nil
}

var errUnfinished = errors.New("lxsh test was killed before it finished")

// run leaves a JUnit report of this run, however it ends.
func (t *testFlags) run(c *console.Console, paths []string) error {
	if isSource(t.junit) {
		return usagef("-junit would overwrite %s: name the file to write, such as junit.xml", t.junit)
	}
	if t.list {
		t.junit = ""
	}
	// An earlier run's report must not outlive a kill of this one. Should this
	// write fail, so will the one at the end, which says so.
	if _, err := safefile.Stat(t.junit); err == nil && !t.junitOnStdout() {
		_ = t.writeJUnit(c, nil, errUnfinished)
	}
	results, err := t.findAndRun(c, paths)
	if failure := t.writeJUnit(c, results, err); failure != nil {
		err = errors.Join(err, fmt.Errorf("cannot write the JUnit report: %w", failure))
	}
	if err == nil && testrun.Count(results).Failed > 0 {
		return errReported
	}
	return err
}

func (t *testFlags) findAndRun(c *console.Console, paths []string) (results []testrun.Result, err error) {
	if t.config.Parallel < 1 {
		return nil, usagef("-parallel must be at least 1")
	}
	if t.config.Timeout < 0 {
		return nil, usagef("-timeout cannot be negative")
	}
	if err := t.chooseTests(); err != nil {
		return nil, err
	}
	out := c.Out
	if t.junitOnStdout() {
		out = c.Err // so that standard output is XML alone
	}
	var reporter testrun.Reporter = &testrun.Text{Out: out, Verbose: t.verbose}
	if t.json {
		reporter = &testrun.JSON{Out: out}
	}
	if t.cover {
		t.config.Cover = new(cover.Profile)
	}
	runner := testrun.New(t.config)
	err = c.Watch(runner.Progress, func(ctx context.Context) error {
		tests, err := runner.Find(ctx, paths)
		if err != nil {
			return err
		}
		if t.list {
			return listTests(c, tests, reporter)
		}
		results, err = runner.Run(ctx, tests, reporter)
		return err
	})
	return results, err
}

func (t *testFlags) junitOnStdout() bool { return t.junit == "-" || t.junit == "/dev/stdout" }

// writeJUnit writes in place, so that the file may be a pipe or a device, and a
// failure does not leave an earlier run's report to be taken for this one's.
func (t *testFlags) writeJUnit(c *console.Console, results []testrun.Result, failure error) error {
	if t.junit == "" {
		return nil
	}
	report, err := testrun.JUnit(results, failure)
	if err != nil {
		return err
	}
	if t.junitOnStdout() {
		_, err = c.Out.Write(report)
		return err
	}
	if err := os.MkdirAll(filepath.Dir(t.junit), 0o777); err != nil {
		return err
	}
	return os.WriteFile(t.junit, report, 0o666)
}

func listTests(c *console.Console, tests []testrun.Test, reporter testrun.Reporter) (err error) {
	for _, test := range tests {
		if test.Name != "" {
			reporter.List(test)
		} else if loaded := test.Loaded; loaded.Status == testrun.Failed {
			fmt.Fprintln(c.Err, c.Err.PaintError(loaded.Report))
			err = errReported
		}
	}
	return err
}
