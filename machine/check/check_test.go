package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/isa"
)

// assemble reads a text whose lines may also be parted by "|".
func assemble(t testing.TB, text string) *isa.Program {
	t.Helper()
	p, err := asm.Assemble("k.s", strings.ReplaceAll(text, "|", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// expect holds a text to its findings, each given as "line rule", with a "?"
// after it if it is conditional.
func expect(t *testing.T, text string, want ...string) {
	t.Helper()
	found := check.Program(assemble(t, text))
	var got []string
	for _, f := range found {
		got = append(got, fmt.Sprintf("%d %s%s", f.Line, f.Rule, map[bool]string{true: "?"}[f.Conditional]))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%.600s\n got %q\nwant %q\n%v", text, got, want, found)
	}
}

func TestGoesOnAfterAFault(t *testing.T) {
	expect(t, "VPAR .k, T#1, [a0] | .k: v.lw [ri0, lc0<<2], ->vt.w | v.sw vt#1.sw, [ta, lc0<<2] | v.mov vt#1.sw, ->vu.w | addi zero, 1, ->a0",
		"2 global-access-in-vector-block", "3 store-to-input-tile", "4 register-released", "5 ggpr-write-not-reduce")
}
