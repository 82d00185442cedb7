package cli

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"

	"example.com/lxsh/cmd/lxsh/internal/console"
)

func versionCommand() command {
	return command{
		name:    "version",
		summary: "Print the version.",
		setup: func(*flag.FlagSet) action {
			return func(c *console.Console, _ []string) error {
				_, err := fmt.Fprintf(c.Out, "lxsh %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			}
		},
	}
}

// version is the module's version, which the go command takes from the
// version asked for or from the checkout's commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
