package oracle

import (
	"errors"
	"fmt"
	"testing"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/isa"
)

// throughELF writes a program as an ELF file and reads it again. It returns nil
// if the program cannot be encoded.
func (w *world) throughELF(p *isa.Program) *isa.Program {
	w.t.Helper()
	file, err := elffile.Write(p)
	if errors.As(err, new(*elffile.EncodeError)) {
		return nil
	}
	if err != nil {
		w.t.Fatalf("%v\n%s", err, numbered(p.Source))
	}
	read, err := elffile.Read("random.elf", file)
	if err != nil {
		w.t.Fatalf("%v\n%s", err, numbered(p.Source))
	}
	return read
}

// agreeThroughELF has the model run a program, and the machine run its machine code.
func (w *world) agreeThroughELF(p, read *isa.Program) violation {
	w.t.Helper()
	want := w.model.run(p, 0)
	got := violationOf(job{Program: read}.run(w.t.Context(), w.rigs[0].Machine))
	got.line, got.other.line = want.line, want.other.line // A listing has lines of its own.
	err := w.model.differs(w.rigs[0])
	if got != want {
		err = fmt.Errorf("got %v\nwant %v", got, want)
	}
	if err != nil {
		w.t.Fatalf("%v\n%+v\n%s\n%s", err, w.model.config, numbered(p.Source), read.Source)
	}
	return want
}

func TestMachineCodeDoesWhatItsTextDoes(t *testing.T) {
	t.Parallel()
	count, tried, c := *seeds, 0, newTally()
	if testing.Short() {
		count /= 10
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDice(seed)
			w := newWorld(t, d, d.config())
			w.encodable = true
			for _, write := range []func() string{w.program, w.program, w.program, w.wholeProgram} {
				w.stir()
				p := w.assemble(write())
				tried++
				if read := w.throughELF(p); read != nil {
					c.add(w.agreeThroughELF(p, read), w.model)
				}
			}
		})
	}
	t.Logf("%d of %d programs could be encoded", c.programs, tried)
	if tried < 4*defaultSeeds {
		return // That is too few to have tried everything.
	}
	c.expectEverythingRan(t, func(op *isa.Op) bool { return wordtable.Of(op) != nil })
}
