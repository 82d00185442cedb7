package builder_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

var (
	seeds     = flag.Uint64("seeds", 20, "the number of random kernels to try")
	firstSeed = flag.Uint64("first", 0, "the seed of the first random kernel")
)

var targets = []builder.Target{{}, {DR: true}, {VS8: true}, {DR: true, VS8: true}}

func encode(t dtype.Type, elements []uint64) []byte {
	data := make([]byte, len(elements)*t.Size())
	for i, bits := range elements {
		t.Store(data[i*t.Size():], bits)
	}
	return data
}

// launch runs a kernel in a block that lacks only its body and its stack.
func launch(k *builder.Kernel, target builder.Target, b machine.Block) (*builder.Program, *machine.Run, error) {
	return launchOn(newMachine(), k, target, b)
}

func newMachine() *machine.Machine { return machine.New(machine.Config{Threads: 1, MaxSteps: 1 << 22}) }

func launchOn(m *machine.Machine, k *builder.Kernel, target builder.Target, b machine.Block) (*builder.Program, *machine.Run, error) {
	p, err := k.Compile(target)
	if err != nil {
		return nil, nil, err
	}
	if p.Stack > 0 {
		b.Outputs = slices.Insert(slices.Clone(b.Outputs), min(len(b.Outputs), 1), machine.Output{Queue: isa.QueueS, Bytes: int64(p.Stack)})
	}
	b.Entry, b.DR, b.VS8 = isa.Entry{Body: p.Bodies[0]}, target.DR, target.VS8
	run, err := m.Run(context.Background(), b)
	return p, run, err
}

// evaluate runs the generator's steps for each group of a target.
func (g *generator) evaluate(w *world, target builder.Target) {
	for first := 0; first < iterations; {
		n := min(64, columns-first%columns)
		if target.DR {
			n = min(64, iterations-first)
		}
		for lane := range n {
			w.lc[0][lane], w.lc[1][lane] = uint64((first+lane)%columns), uint64((first+lane)/columns)
		}
		w.mask, first = 1<<n-1, first+n
		for _, step := range g.steps {
			step(w)
		}
	}
}

func randomWorld(r *rand.Rand) (world, machine.Block) {
	var w world
	b := machine.Block{Kind: isa.MPAR, Bounds: []int64{columns, rows}, Results: []machine.Binding{{Reg: 2, Set: true}}}
	for _, t := range inputTypes {
		elements := make([]uint64, inputLen)
		for i := range elements {
			elements[i] = randomBits(r, t)
		}
		w.inputs, b.Inputs = append(w.inputs, elements), append(b.Inputs, machine.Input{Data: encode(t, elements)})
	}
	for _, t := range argTypes {
		bits := randomBits(r, t)
		w.args, b.Args = append(w.args, bits), append(b.Args, machine.Binding{Value: bits | r.Uint64()&^t.Mask()})
	}
	for _, t := range outputTypes {
		w.outputs = append(w.outputs, map[int]uint64{})
		b.Outputs = append(b.Outputs, machine.Output{Bytes: int64(cells * iterations * t.Size())})
	}
	return w, b
}

func (w *world) differs(run *machine.Run, totals *memory.Region) error {
	if want := encode(dtype.I64, w.totals[:]); !slices.Equal(totals.Bytes(), want) {
		return fmt.Errorf("the atomics gave %x, want %x", totals.Bytes(), want)
	}
	for n, t := range outputTypes {
		tile := run.Outputs()[n]
		data := tile.Bytes()
		for i := range cells * iterations {
			want, written := w.outputs[n][i]
			got := t.Load(data[i*t.Size():])
			if written != (tile.FirstUnwritten(i*t.Size(), t.Size()) < 0) || written && got != want {
				return fmt.Errorf("output %d, cell %d of iteration %d: got %#x, want %#x (written: %v)", n, i/iterations, i%iterations, got, want, written)
			}
		}
	}
	if got := run.Results()[0]; got != w.sum {
		return fmt.Errorf("result: got %#x, want %#x", got, w.sum)
	}
	return nil
}

// findings returns what the static checker says of a program, as an error.
func findings(p *builder.Program) error {
	var errs []error
	for _, f := range check.Program(p.Program) {
		errs = append(errs, errors.New(f.String()))
	}
	return errors.Join(errs...)
}

func seedsToTry() []uint64 {
	// This kernel computes a uniform value again under a mask that is empty.
	list := []uint64{1056}
	for i := range *seeds {
		list = append(list, *firstSeed+i)
	}
	return list
}

func TestRandomKernelsMatchDirectEvaluation(t *testing.T) {
	seen := map[string]int{}
	features := []string{"l.sdi       t#", "[ts, lc0<<2", "l.sdi       p", ".brg", "v.psel", "b.nz", "v.mov", "division by zero", "v.sd.add", "x2", "v.shfli.bfly"}
	for _, seed := range seedsToTry() {
		g := generate(seed)
		if g.err != nil {
			t.Fatalf("seed %d: %v", seed, g.err)
		}
		for _, target := range []builder.Target{targets[seed%2], targets[2+seed/2%2]} {
			w, block := randomWorld(rand.New(rand.NewPCG(seed, 2)))
			g.evaluate(&w, target)
			m := newMachine()
			totals, err := m.Memory().Alloc(memory.Mapping{Data: make([]byte, 8*totalCount)})
			must(t, err)
			block.Args = append(block.Args, machine.Binding{Value: totals.Addr()})
			p, run, err := launchOn(m, g.k, target, block)
			if p == nil {
				t.Fatalf("seed %d, %+v: %v", seed, target, err)
			}
			if err == nil {
				err = errors.Join(w.differs(run, totals), findings(p))
			}
			if err != nil {
				t.Fatalf("seed %d, %+v: %v\n%s", seed, target, err, p.Source)
			}
			for _, feature := range features {
				seen[feature] += strings.Count(p.Source, feature)
			}
		}
	}
	for _, feature := range features {
		if seen[feature] == 0 {
			t.Errorf("no kernel has %q, so the programs are too easy", feature)
		}
	}
}
