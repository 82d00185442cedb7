//go:build unix

package repl

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stopProcess stops lxsh's job, as the terminal would at Ctrl-Z, and returns once
// the shell has resumed it.
func stopProcess() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	_ = syscall.Kill(0, syscall.SIGTSTP) // A process may always signal its own group.
	select {
	case <-resumed:
	case <-time.After(time.Second): // With no shell to resume it, the system does not stop it.
	}
}
