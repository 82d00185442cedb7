// Package compiled tests lxsh on whole programs in the form that the
// architecture's toolchain prints them.
//
// The real ones are the 48 of PTO-ISA/SuperNPUBench at commit
// c8d5b406d87120d8f75b71cd2d5e99a915240405. They have no licence, so they are
// not part of this repository: LXSH_PROGRAMS names the folder of a copy.
//
// Such a program keeps its inputs and outputs on main's stack, and never fills
// the inputs. So a test fills the whole stack with numbers, calls main, and finds
// the arrays from the addresses that the tile moves touched.
package compiled

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// setup is what a program needs before it is called.
type setup struct {
	// elem is the type of the numbers that fill the stack, and value draws one.
	elem  string
	value func(*rand.Rand) float64
	// stackBytes is enough for the program's arrays.
	stackBytes int
	ignore     []fault.Rule
}

// filledStack returns the bytes that the stack starts with. They repeat, but
// with a prime period, so that no two rows of a matrix are alike.
func (s *setup) filledStack() []byte {
	const period = 500_009
	stack := make([]byte, s.stackBytes)
	if s.value == nil {
		return stack
	}
	random, elem, fp64 := rand.New(rand.NewPCG(7, 8)), isa.ParseElementType(s.elem), isa.ParseElementType("fp64")
	size := elem.Size()
	filled := min(period*size, len(stack))
	for off := 0; off < filled; off += size {
		storage.Put(stack[off:], size, elem.Convert(&floats.Env{}, fp64, math.Float64bits(s.value(random))))
	}
	for off := filled; off < len(stack); off += filled {
		copy(stack[off:], stack[:filled])
	}
	return stack
}

// outcome is what a call did.
type outcome struct {
	m       *machine.Machine
	call    *machine.ProgramRun
	err     error
	took    time.Duration
	printed bytes.Buffer

	// before and after are the stack's bytes, which start at stackAddr.
	stackAddr     uint64
	before, after []byte
	extents       extents
}

// run calls a program on a new machine, with some constants mapped first.
func (s *setup) run(t testing.TB, p *isa.Program, constants []memory.Mapping) *outcome {
	t.Helper()
	m := machine.New(machine.Config{Ignore: fault.SetOf(s.ignore...)})
	for _, mapping := range constants {
		_, err := m.Memory().Alloc(mapping)
		must(t, err)
	}
	o := &outcome{m: m, stackAddr: 1 << 32, before: s.filledStack(), extents: extents{}}
	stack, err := m.Memory().Alloc(memory.Mapping{Name: "stack", Data: o.before, Fixed: true, Addr: o.stackAddr})
	must(t, err)

	options := machine.CallOptions{Entry: "main", Stack: stack, Stdout: &o.printed, Observers: []machine.Observer{moveWatcher{o.extents.record}}}
	start := time.Now()
	o.call, o.err = m.Call(t.Context(), p, options)
	o.took, o.after = time.Since(start), stack.Bytes()
	if o.call == nil {
		t.Fatal(o.err)
	}
	return o
}

// ending says how the call ended, in terms that do not depend on a program's text.
func (o *outcome) ending() string {
	how := fmt.Sprint(o.err)
	var x *machine.Exception
	if errors.As(o.err, &x) {
		how = fmt.Sprintf("%s at %#x", x.Rule, x.PC)
	}
	return fmt.Sprintf("%d blocks, error %s, results %#x, output %q", o.call.Blocks(), how, o.call.Results(), &o.printed)
}

// expectSame fails unless a call of another form of the program did the same.
func (o *outcome) expectSame(t *testing.T, other *outcome) {
	t.Helper()
	if got, want := other.ending(), o.ending(); got != want {
		t.Errorf("the other form ends with %s\nwant %s", got, want)
	}
	if !bytes.Equal(other.after, o.after) {
		t.Error("the other form leaves other bytes on the stack")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assemble(t testing.TB, path string) *isa.Program {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	p, err := asm.Assemble(path, string(text))
	must(t, err)
	return p
}

func decode(t *testing.T, elfFile []byte) *isa.Program {
	t.Helper()
	p, err := elffile.Read("", elfFile)
	must(t, err)
	return p
}

// constantsOf returns the data of an ELF file, which its listing lacks.
func constantsOf(t testing.TB, path string) (constants []memory.Mapping) {
	t.Helper()
	file, err := elf.Open(path)
	must(t, err)
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Flags&elf.PF_X != 0 || segment.Memsz == 0 {
			continue
		}
		data, err := io.ReadAll(segment.Open())
		must(t, err)
		constants = append(constants, memory.Mapping{
			Data: data, Size: int(segment.Memsz), Fixed: true, Addr: segment.Vaddr, ReadOnly: segment.Flags&elf.PF_W == 0,
		})
	}
	return constants
}

// moveWatcher is an observer of tile moves alone, so all other blocks run at full speed.
type moveWatcher struct{ machine.EventFunc }

func (moveWatcher) Wants(r *machine.Run) machine.Interest {
	return machine.Interest{Events: r.Block().Kind.Family() == isa.MoveFamily}
}

// extent is the addresses from start up to end.
type extent struct{ start, end uint64 }

// extents has the global memory that each sort of tile move touched, under a
// name such as "TLOAD ND2NZ FP16".
type extents map[string]extent

func (e extents) record(r *machine.Run, ev *machine.Event) error {
	b := r.Block()
	if !b.Kind.ReachesMemory() {
		return nil
	}
	name := b.Kind.String() + " " + b.Data.Layout.String() + " " + b.Data.Type.String()
	all, seen := e[name]
	if !seen {
		all.start = math.MaxUint64
	}
	for _, touches := range [][]machine.Touch{ev.Reads, ev.Writes} {
		for _, touch := range touches {
			if touch.Space == memory.GlobalSpace {
				all = extent{min(all.start, touch.Address), max(all.end, touch.Address+uint64(touch.Size))}
			}
		}
	}
	e[name] = all
	return nil
}

// array returns the n numbers in stack that the tile moves of one sort touched,
// and fails unless they touched just that range.
func (o *outcome) array(t *testing.T, stack []byte, move, elemName string, n int) []float64 {
	t.Helper()
	elem, fp64 := isa.ParseElementType(elemName), isa.ParseElementType("fp64")
	at, size := o.extents[move+" "+elem.String()], elem.Size()
	if at.end-at.start != uint64(n*size) {
		t.Fatalf("want %s to touch %d %s, and the tile moves touched %v", move, n, elem, o.extents)
	}
	data, values := stack[at.start-o.stackAddr:], make([]float64, n)
	for i := range values {
		values[i] = math.Float64frombits(fp64.Convert(&floats.Env{}, elem, storage.Get(data[i*size:], size)))
	}
	return values
}

// input returns an array as it was before the call.
func (o *outcome) input(t *testing.T, move, elem string, n int) []float64 {
	t.Helper()
	return o.array(t, o.before, move, elem, n)
}

// expect holds every element of an output to want. It may be off by relative
// times its size, and by absolute more.
func (o *outcome) expect(t *testing.T, move, elem string, want []float64, relative, absolute float64) {
	t.Helper()
	wrong := 0
	for i, got := range o.array(t, o.after, move, elem, len(want)) {
		if math.Abs(got-want[i]) <= relative*math.Abs(want[i])+absolute {
			continue
		}
		if wrong == 0 {
			t.Errorf("element %d is %g, want %g", i, got, want[i])
		}
		wrong++
	}
	if wrong > 0 {
		t.Errorf("%d of %d elements are wrong", wrong, len(want))
	}
}
