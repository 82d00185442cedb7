package compiled

import (
	"path/filepath"
	"testing"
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

func TestOwnPrograms(t *testing.T) {
	for name, want := range ownPrograms {
		t.Run(name, func(t *testing.T) {
			p := assemble(t, filepath.Join("testdata", name+".s"))
			want.hold(t, want.run(t, p, nil))
		})
	}
}
