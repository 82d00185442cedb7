package testrun

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/lxsh/internal/tooling"
)

// shareFrom is how many tests a file must have before they share a load of it.
// With fewer, loading it for each costs little, and no test has to run twice.
const shareFrom = 200

// sharedFile is one load of a file, which serves one test at a time.
type sharedFile struct {
	suite   tooling.Suite
	output  *capture
	printed string // by the file as it loaded
}

// sharedFiles keeps the idle loads of one file. Tests run in the order of their
// files, so those of an earlier file are of no more use.
type sharedFiles struct {
	mu      sync.Mutex
	file    string
	idle    []*sharedFile
	refused bool // The file cannot be shared.
}

// take returns an idle load, or nil, and whether the file may be shared.
func (s *sharedFiles) take(file string) (loaded *sharedFile, shareable bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != file {
		s.file, s.idle, s.refused = file, nil, false
	}
	if last := len(s.idle) - 1; last >= 0 {
		loaded, s.idle = s.idle[last], s.idle[:last]
	}
	return loaded, !s.refused
}

// put gives a load back. Nil says that the file cannot be shared.
func (s *sharedFiles) put(file string, loaded *sharedFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.file != file:
	case loaded == nil:
		s.refused = true
	default:
		s.idle = append(s.idle, loaded)
	}
}

// drop frees the memory of the idle loads.
func (s *sharedFiles) drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = nil
}

// runShared runs a test on a shared load of its file. It returns false if the
// test needs a fresh one.
func (r *Runner) runShared(ctx context.Context, test Test) (Result, bool) {
	loaded, shareable := r.shared.take(test.File)
	if test.inFile < shareFrom || !shareable {
		return Result{}, false
	}
	if loaded == nil {
		loaded = r.loadShared(ctx, test.File)
	}
	if loaded == nil {
		r.shared.put(test.File, nil)
		return Result{}, false
	}
	loaded.output.restart(loaded.printed)
	start, ended := time.Now(), make(chan struct{})
	err := r.inTime(ctx, func(ctx context.Context) error {
		defer close(ended)
		return loaded.suite.Run(ctx, test.Test)
	})
	result := newResult(test, err, time.Since(start), loaded.output.String())
	select {
	case <-ended:
		r.shared.put(test.File, loaded)
	default: // The test was left behind, and still has the interpreter.
	}
	return result, !errors.Is(err, tooling.ErrNeedsOwnCopy)
}

// loadShared returns nil if the file cannot be shared.
func (r *Runner) loadShared(ctx context.Context, file string) *sharedFile {
	loaded := &sharedFile{output: &capture{}}
	err := r.inTime(ctx, func(ctx context.Context) error {
		loaded.suite = r.newSession(loaded.output).LoadSharedTests(ctx, file)
		return nil
	})
	if err != nil || loaded.suite == nil {
		return nil
	}
	loaded.printed = loaded.output.String()
	return loaded
}
