package testrun

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/lxsh/internal/tooling"
)

// FileSuffix ends the name of a file of tests.
const FileSuffix = "_test.star"

// Test names one test. With no Name it stands for a whole file that failed or
// skipped while loading, and Loaded says how.
type Test struct {
	File string
	tooling.Test
	Loaded *Result

	inFile int // how many tests its file defines
}

// counts reports whether t is more than a file that skipped itself, which must
// not hide a pattern that matches nothing.
func (t Test) counts() bool { return t.Loaded == nil || t.Loaded.Status != Skipped }

// Find loads each test file under the paths, and returns the tests that the
// configuration selects, by file and then in the order of definition. It is
// an error to find none, unless other shards have some.
func (r *Runner) Find(ctx context.Context, paths []string) ([]Test, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	files, err := findFiles(paths)
	if err != nil {
		return nil, err
	}
	var all []Test
	defined := 0
	for tests := range inOrder(ctx, r.config.Parallel, files, r.testsIn) {
		for _, test := range tests {
			defined++
			if test.Loaded != nil || r.selects(test.Name) {
				all = append(all, test)
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case len(files) == 0:
		return nil, fmt.Errorf("no tests found: no *_test.star file in %s", strings.Join(paths, ", "))
	case defined == 0:
		return nil, fmt.Errorf("no tests found: no test_* function in %s", strings.Join(paths, ", "))
	case r.config.Match != nil && !slices.ContainsFunc(all, Test.counts):
		return nil, fmt.Errorf("no tests found: none of the %d matches %s; -list shows their names", defined, r.patterns())
	}
	var mine []Test
	for i, test := range all {
		if i%max(r.config.Shards, 1) == r.config.Shard {
			mine = append(mine, test)
		}
	}
	return mine, nil
}

func (r *Runner) selects(name string) bool {
	return !slices.ContainsFunc(r.config.Match, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(name) })
}

func (r *Runner) patterns() string {
	var texts []string
	for _, pattern := range r.config.Match {
		texts = append(texts, pattern.String())
	}
	return strings.Join(texts, " and ")
}

func (r *Runner) testsIn(ctx context.Context, file string) []Test {
	var found atomic.Pointer[[]tooling.Test] // A load that is given up may yet finish.
	result := r.withFairMemory(ctx, func() Result {
		return r.runFresh(ctx, Test{File: file}, func(_ context.Context, suite tooling.Suite) error {
			tests, err := suite.Tests()
			found.Store(&tests)
			return err
		})
	})
	if result.Status != Passed {
		return []Test{{File: file, Loaded: &result}}
	}
	defined := *found.Load()
	var tests []Test
	for _, test := range defined {
		tests = append(tests, Test{File: file, Test: test, inFile: len(defined)})
	}
	return tests
}
