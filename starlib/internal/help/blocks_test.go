package help_test

import (
	"strings"
	"testing"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib"
	"example.com/lxsh/starlib/internal/help"
)

func TestEachKindOfBlockHasAnExampleThatRunsIt(t *testing.T) {
	for _, kind := range isa.BlockKinds() {
		if kind == isa.BadBlock {
			continue
		}
		ran := false
		seen := machine.EventFunc(func(r *machine.Run, _ *machine.Event) error {
			ran = ran || r.Block().Kind == kind
			return nil
		})
		in := starlib.New(starlib.Options{Observers: []machine.Observer{seen}})
		if err := in.RunSource(t.Context(), "example.star", strings.NewReader(help.BlockExample(kind))); err != nil || !ran {
			t.Errorf("the example of %s: ran it: %t; error: %v", kind, ran, err)
		}
		if text, err := tooling.Help(kind.String()); err != nil || !strings.Contains(text, "Example:") {
			t.Errorf("help(%q) = %q, %v", kind, text, err)
		}
	}
}
