package compiled

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/lxsh/machine/elffile"
)

// ownPrograms are in testdata. They are written in the compiler's style, so that
// a test without the real programs still covers what those need.
var ownPrograms = map[string]expectation{
	"multiply": {
		setup: setup{elem: "FP16", value: steps(-15, 15, 0.125), stackBytes: 128 << 10},
		check: func(t *testing.T, o *outcome) {
			a, b := o.input(t, "TLOAD ND2NZ", "FP16", 96*128), o.input(t, "TLOAD ND2ZN", "FP16", 128*64)
			o.expect(t, "TSTORE NORM", "FP32", product(a, b, 128), 0, 0)
		},
	},
	"column_sums": {
		setup: setup{elem: "S32", value: uniform(1e6), stackBytes: 32 << 10},
		check: func(t *testing.T, o *outcome) {
			o.expect(t, "TSTORE NORM", "S32", foldColumns(o.input(t, "TLOAD NORM", "S32", 72*100), 100, add), 0, 0)
		},
	},
	"broadcast": {
		setup: setup{elem: "FP16", value: uniform(1000), stackBytes: 4 << 10},
		check: func(t *testing.T, o *outcome) {
			o.expect(t, "TSTORE NORM", "FP16", broadcast(o.input(t, "MGATHER NORM", "FP16", 200), 1, 5), 0, 0)
		},
	},
}

// TestOwnPrograms runs each program from its source, from an ELF file, and from
// that file's listing.
func TestOwnPrograms(t *testing.T) {
	for name, want := range ownPrograms {
		t.Run(name, func(t *testing.T) {
			source := assemble(t, filepath.Join("testdata", name+".s"))
			want.hold(t, want.run(t, source, nil))

			data, err := elffile.Write(source)
			must(t, err)
			fromELF := want.run(t, decode(t, data), nil)
			want.hold(t, fromELF)

			folder := t.TempDir()
			elfPath, listingPath := filepath.Join(folder, "k.elf"), filepath.Join(folder, "k.elf.diss")
			listing, err := elffile.Disassemble(elfPath, data)
			must(t, err)
			must(t, os.WriteFile(elfPath, data, 0o666))
			must(t, os.WriteFile(listingPath, []byte(listing), 0o666))
			fromELF.expectSame(t, want.run(t, assemble(t, listingPath), constantsOf(t, elfPath)))
		})
	}
}
