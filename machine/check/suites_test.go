package check_test

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/lxsh/internal/tooling"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib"
)

// auditor checks each block that commits, under its own header.
type auditor struct {
	t       *testing.T
	checked *atomic.Int64

	// A test may hold a faulty instruction to show that it raises nothing when
	// it is branched over or masked off. So there a finding that leaves it to
	// the data is right, if its line never did run in a lane.
	lenient bool
	// suspects holds the running blocks that have findings.
	suspects map[*machine.Run]*suspect
}

type suspect struct {
	found []check.Finding
	ran   map[int]bool
}

// Wants asks for events only where there are findings, so that the other blocks run at full speed.
func (a *auditor) Wants(r *machine.Run) machine.Interest {
	if r.Block().Kind.Family() != isa.VectorFamily {
		return machine.Interest{}
	}
	a.checked.Add(1)
	found := findingsOf(r)
	if len(found) > 0 {
		a.suspects[r] = &suspect{found, map[int]bool{}}
	}
	return machine.Interest{Events: len(found) > 0}
}

func (a *auditor) Begin(*machine.Run) error  { return nil }
func (a *auditor) Rewind(*machine.Run) error { return nil }

func (a *auditor) Instruction(r *machine.Run, ev *machine.Event) error {
	if s := a.suspects[r]; s != nil && (ev.P != 0 || !ev.PerLane) {
		s.ran[ev.Instruction.Line] = true
	}
	return nil
}

func (a *auditor) End(r *machine.Run) error {
	s := a.suspects[r]
	delete(a.suspects, r)
	if s == nil || r.Status() != machine.Committed {
		return nil
	}
	for _, f := range s.found {
		if !a.lenient || !f.Conditional || s.ran[f.Line] {
			a.t.Errorf("%v\nin a %s block that commits:\n%s", f, r.Block().Kind, r.Block().Entry.Body.Program.Source)
		}
	}
	return nil
}

func findingsOf(r *machine.Run) []check.Finding {
	b := r.Block()
	h := legal.Header{Kind: b.Kind, Bounds: [3]int64(b.Bounds), DR: b.DR, VS8: b.VS8, Inputs: len(b.Inputs), Ignore: r.Machine().Config().Ignore}
	for _, o := range b.Outputs {
		h.Outputs = append(h.Outputs, legal.Output{Queue: o.Queue, Size: memory.TileSizeFor(o.Bytes)})
	}
	for _, arg := range b.Args {
		h.Args = append(h.Args, arg.Reg)
	}
	for _, result := range b.Results {
		h.Results = append(h.Results, result.Reg)
	}
	if h.Check() != nil || len(r.Inputs()) < h.Inputs || slices.Contains(r.Inputs(), nil) {
		return nil
	}
	var inputs []int64
	for _, tile := range r.Inputs() {
		inputs = append(inputs, int64(tile.Size()))
	}
	return check.Block(b.Entry, &h, inputs)
}

// testsToAFile limits how many tests of one file run. Most of a long file's
// tests are rows of one table, whose kernels are alike.
const testsToAFile = 16

// TestCheckIsSilentOnCorrectKernels runs every example, and Starlark tests from
// every file. Whether they pass is for TestStarlark to say.
func TestCheckIsSilentOnCorrectKernels(t *testing.T) {
	var checked atomic.Int64
	t.Cleanup(func() {
		t.Logf("checked %d blocks", checked.Load())
		if checked.Load() == 0 {
			t.Error("no block ran")
		}
	})
	for _, file := range append(filesUnder(t, "../../scripts", ".star"), filesUnder(t, "../../tests", "_test.star")...) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			a := &auditor{t, &checked, strings.HasSuffix(file, "_test.star"), map[*machine.Run]*suspect{}}
			options := starlib.Options{Output: io.Discard, Dir: t.TempDir(), Cache: &starlib.Cache{}, Observers: []machine.Observer{a}}
			load := func() tooling.Suite {
				suite, err := tooling.Of(starlib.New(options)).LoadTests(t.Context(), file)
				if err != nil {
					t.Skip(err)
				}
				return suite
			}
			tests, _ := load().Tests()
			for i := 0; i < len(tests); i += 1 + len(tests)/testsToAFile {
				test := tests[i]
				if err := load().Run(t.Context(), test); err != nil {
					t.Logf("%s: %v", test.Name, err)
				}
			}
		})
	}
}

// filesUnder lists the files in a tree whose names end in suffix.
func filesUnder(t *testing.T, root, suffix string) (files []string) {
	root, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
