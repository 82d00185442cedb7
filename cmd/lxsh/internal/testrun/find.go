package testrun

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/lxsh/starlib"
)

// FileSuffix ends the name of a file of tests.
const FileSuffix = "_test.star"

// Test names one test. With no Name it stands for a whole file that failed or
// skipped while loading, and Loaded says how.
type Test struct {
	File, Name string
	Line       int
	Loaded     *Result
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
			if test.Loaded != nil || r.config.Match == nil || r.config.Match.MatchString(test.Name) {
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
		return nil, fmt.Errorf("no tests found: none of the %d matches %s; -list shows their names", defined, r.config.Match)
	}
	var mine []Test
	for i, test := range all {
		if i%max(r.config.Shards, 1) == r.config.Shard {
			mine = append(mine, test)
		}
	}
	return mine, nil
}

func (r *Runner) testsIn(ctx context.Context, file string) []Test {
	found := make(chan []starlib.Test, 1) // an attempt that is given up may yet finish
	result := r.attempt(ctx, Test{File: file}, func(_ context.Context, _ *starlib.Interpreter, tests []starlib.Test) error {
		found <- tests
		return nil
	})
	if result.Status != Passed {
		return []Test{{File: file, Loaded: &result}}
	}
	var tests []Test
	for _, test := range <-found {
		tests = append(tests, Test{File: file, Name: test.Name, Line: test.Line})
	}
	return tests
}

// findFiles returns each file that the paths name, and each *_test.star in the
// folders that they name, once.
func findFiles(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	add := func(file string) error {
		abs, err := filepath.Abs(file)
		if err == nil && !seen[abs] {
			seen[abs], files = true, append(files, filepath.Clean(file))
		}
		return err
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			err = errors.Unwrap(err)
		case info.IsDir():
			err = walk(path, add)
		default:
			err = add(path)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}

func walk(root string, visit func(file string) error) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.HasSuffix(path, FileSuffix):
			return visit(filepath.Join(root, path))
		}
		return nil
	})
}
