package cli

import (
	"flag"
	"strings"

	"example.com/lxsh/machine/fault"
)

// ignoreFlag declares -ignore, which may be given several times.
func ignoreFlag(flags *flag.FlagSet, rules *fault.Set, usage string) {
	flags.Func("ignore", usage, func(list string) error {
		named, err := fault.ParseIgnore(strings.Fields(strings.ReplaceAll(list, ",", " "))...)
		*rules = rules.Union(named)
		return err
	})
}
