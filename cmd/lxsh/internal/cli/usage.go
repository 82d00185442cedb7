package cli

import (
	"flag"
	"fmt"
	"strings"
	"text/tabwriter"

	"example.com/lxsh/cmd/lxsh/internal/console"
)

func (cmd command) usage() string {
	return strings.TrimSpace("lxsh " + cmd.name + " " + cmd.operands)
}

// overview lists the commands.
func overview() string {
	var b strings.Builder
	b.WriteString("lxsh is a Starlark workbench for the LinxISA machine.\n\n")
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "  lxsh\tStart the REPL, or run piped input.\n")
	fmt.Fprint(w, "  lxsh -c CODE\tRun the code.\n")
	for _, cmd := range commands() {
		fmt.Fprintf(w, "  %s\t%s\n", cmd.usage(), cmd.summary)
	}
	w.Flush()
	b.WriteString("\nTry: lxsh demo, lxsh help test, lxsh help builtins, lxsh help v.add\n")
	return b.String()
}

// help describes one command and its flags.
func (cmd command) help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "usage: %s\n\n%s\n\n", cmd.usage(), strings.TrimSpace(cmd.summary+"\n"+cmd.text))
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	flags, _ := cmd.flags(&console.Console{})
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		fmt.Fprintf(w, "  -%s %s\t%s\n", f.Name, value, usage)
	})
	w.Flush()
	return b.String()
}
