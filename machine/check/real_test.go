package check_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
)

// knownFaults gives the rules that real programs break, by part of their names.
// All other programs are sound, once the rules that compilers break are ignored.
var knownFaults = map[string][]fault.Rule{
	"reducesum_row": {fault.StoreToInputTile},
	"matmul_A16W4":  {fault.TileLayout},
	"matmul_HIF4":   {fault.MatrixType},
	// This one also spills a register of 16 bits with a store of 32.
	"fa_HIF4": {fault.TileLayout, fault.RegisterWidthMismatch},
}

func TestRealListings(t *testing.T) {
	root := os.Getenv("LXSH_PROGRAMS")
	if root == "" {
		t.Skip("skipped: LXSH_PROGRAMS does not name a folder of compiled programs")
	}
	ignore := fault.SetOf(fault.GlobalAccessInVectorBlock, fault.InputGGPRRepeated, fault.StackPosition, fault.TileSize)
	paths := filesUnder(t, root, ".elf.diss")
	if len(paths) == 0 {
		t.Fatalf("%s holds no listing", root)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		p, err := asm.Assemble(name, string(text))
		if err != nil {
			t.Fatal(err)
		}
		var got, want fault.Set
		for part, rules := range knownFaults {
			if strings.Contains(name, part) {
				want = fault.SetOf(rules...)
			}
		}
		found := check.ProgramAs(p, check.AnyBlock, ignore)
		for _, f := range found {
			got = got.With(f.Rule)
		}
		if got != want || slices.ContainsFunc(found, func(f check.Finding) bool { return f.Symbol == "" }) {
			t.Errorf("%s breaks %v, want %v, each in a named function:\n%v", name, got.Rules(), want.Rules(), found[:min(len(found), 5)])
		}
	}
}
