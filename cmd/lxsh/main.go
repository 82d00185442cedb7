// Command lxsh is a Starlark workbench for the LinxISA machine: a REPL, a
// script runner and a test runner. Run "lxsh help" for its commands.
package main

import (
	"os"

	"example.com/lxsh/cmd/lxsh/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
