package asm_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
)

// TestRealListings assembles the compiler's listings under LXSH_PROGRAMS as
// they are, and again from the text that they print as.
func TestRealListings(t *testing.T) {
	root := os.Getenv("LXSH_PROGRAMS")
	if root == "" {
		t.Skip("skipped: LXSH_PROGRAMS does not name a folder of compiled programs")
	}
	count := 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".elf.diss") {
			return err
		}
		count++
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			p, err := asm.Assemble(path, string(text))
			if err != nil {
				t.Fatal(err)
			}
			if addr, ok := p.AddressOf("main"); !ok || p.HeaderAt(addr) < 0 {
				t.Error("no header is at main")
			}
			if len(p.Symbols) != strings.Count(p.Source, ">:\n") {
				t.Errorf("%d symbols, but the listing names %d", len(p.Symbols), strings.Count(p.Source, ">:\n"))
			}
			checkRoundTrip(t, p)
		})
		return nil
	})
	if err != nil || count == 0 {
		t.Fatalf("found %d listings under %s: %v", count, root, err)
	}
}
