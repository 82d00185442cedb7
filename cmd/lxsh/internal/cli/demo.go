package cli

import (
	"context"
	"flag"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/scripts"
	"example.com/lxsh/starlib"
)

func demoCommand() command {
	return command{
		name:    "demo",
		summary: "Run a built-in example.",
		setup:   func(*flag.FlagSet) action { return demo },
	}
}

func demo(c *console.Console, _ []string) error {
	in := starlib.New(starlib.Options{Output: c.Out, Load: scripts.FS.ReadFile})
	return c.Watch(in.Progress, func(ctx context.Context) error { return in.RunFile(ctx, "demo.star") })
}
