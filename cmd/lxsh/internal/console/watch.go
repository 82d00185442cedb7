package console

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"time"
)

// errInterrupted is why work stops after Ctrl-C.
var errInterrupted = errors.New("interrupted")

const (
	progressAfter = time.Second
	progressEvery = 100 * time.Millisecond
	stuckAfter    = time.Second // how long work may take to notice Ctrl-C
)

// Watch runs work under a context that Ctrl-C or SIGTERM cancels. Once it has taken a
// second, a terminal shows the time so far and what status, which another
// goroutine calls, has to add.
func (c *Console) Watch(status func() string, work func(context.Context) error) error {
	c.heeded.Store(true)
	ctx, cancel := context.WithCancelCause(c.alive)
	defer cancel(nil)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	finished := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		start := time.Now()
		progress := time.After(progressAfter)
		var stuck <-chan time.Time
		warned := false
		for {
			select {
			case <-finished:
				c.showProgress("")
				return
			case <-progress:
				c.showProgress(fmt.Sprintf("running %.1fs  %s", time.Since(start).Seconds(), status()))
				progress = time.After(progressEvery)
			case <-interrupts:
				if warned {
					c.abandon(errInterrupted, 1)
				}
				if ctx.Err() == nil {
					c.showProgress("^C") // so that the terminal's own echo of it is cleared
					cancel(errInterrupted)
					stuck = time.After(stuckAfter)
				}
			case <-stuck:
				warned = true
				fmt.Fprintln(c.Err, "\nlxsh: a builtin is busy and cannot be stopped; Ctrl-C again ends lxsh")
			}
		}
	})
	defer watcher.Wait()
	defer close(finished)
	return work(ctx)
}

// showProgress replaces the progress line; "" removes it.
func (c *Console) showProgress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearProgress()
	if width, _, _ := c.Err.Size(); text != "" && c.Err.Escapes() {
		fmt.Fprintf(c.Err.w, "%.*s", width-1, text) // a line that wraps could not be cleared
		c.progressShown = true
	}
}

func (c *Console) clearProgress() {
	if c.progressShown {
		fmt.Fprint(c.Err.w, "\r\x1b[K")
		c.progressShown = false
	}
}
