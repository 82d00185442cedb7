package cli

import (
	"context"
	"flag"
	"strings"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/starlib"
)

func runCommand() command {
	return command{
		name: "run", operands: "FILE [ARG...]", passesArgs: true,
		summary: "Run a script. lxsh FILE.star does the same.",
		text:    "Flags go before the file; what follows it is the script's argv.\nThe file - is standard input.",
		setup: func(flags *flag.FlagSet) action {
			code := flags.String("c", "", "run `CODE` in place of a file")
			return func(c *console.Console, args []string) error {
				var script func(context.Context, *starlib.Interpreter) error
				switch {
				case isSet(flags, "c"):
					script = func(ctx context.Context, in *starlib.Interpreter) error {
						return in.RunSource(ctx, "<code>", strings.NewReader(*code))
					}
				case len(args) == 0:
					return usagef("run needs a file")
				default:
					file := args[0]
					args = args[1:]
					script = func(ctx context.Context, in *starlib.Interpreter) error {
						if file == "-" {
							return in.RunSource(ctx, "<stdin>", c.In)
						}
						return in.RunFile(ctx, file)
					}
				}
				in := starlib.New(starlib.Options{Output: c.Out, Args: args})
				return c.Watch(in.Progress, func(ctx context.Context) error { return script(ctx, in) })
			}
		},
	}
}
