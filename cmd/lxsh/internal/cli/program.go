package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib"
)

// exitStatus is the status with which a program has ended, if that is not 0.
// It becomes lxsh's own.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("the program exited with status %d", int(s)) }

// isProgram reports whether a file holds assembly, a listing or machine code,
// and not a script. It looks inside only a regular file, which can be read twice.
func isProgram(path string) bool {
	if isAssembly(path) || slices.ContainsFunc([]string{".diss", ".dis", ".lst", ".elf"}, func(ext string) bool { return hasExtension(path, ext) }) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || hasExtension(path, ".star") {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 2048)) // Running it as a script reports any error.
	return elffile.Is(head) || elffile.IsListing(head)
}

// loadProgram reads a program. It reports a failure itself, since the
// assembler's messages start with their own positions.
func loadProgram(c *console.Console, name string) (*isa.Program, error) {
	p, err := assembleFile(c, name)
	if err != nil {
		c.Report(err)
		return nil, errReported
	}
	return p, nil
}

// callProgram runs a program from its entry as m.call does, and leaves it in the
// variable p and its call in c. Its error is an [exitStatus] if that is not 0.
func callProgram(ctx context.Context, in *starlib.Interpreter, p *isa.Program) error {
	if len(p.Headers) == 0 {
		return fmt.Errorf("%s has no header, so there is no block to run: add one, or run it from a script, as in m.vpar(asm(file=%[1]q), lb=64)", p.Name)
	}
	in.SetGlobal("p", in.NewProgram(p))
	method, err := in.Global("m").(starlark.HasAttrs).Attr("call")
	if err != nil {
		return err
	}
	// Compiled kernels keep their data on the stack, and only what they touch of it
	// takes memory, so it is as large as a region can be.
	stack := starlark.Tuple{starlark.String("stack"), starlark.MakeInt(memory.MaxRegionSize)}
	call, err := in.Call(ctx, method, starlark.Tuple{in.Global("p")}, []starlark.Tuple{stack})
	if err != nil {
		offerIgnore(err)
		return err
	}
	in.SetGlobal("c", call)
	last, _ := starlib.RunOf(call)
	status, exited := last.Program().ExitStatus()
	if !exited && startsAtMain(p) {
		status = int(last.Program().Results()[0])
	}
	// A process has only eight bits of status.
	if uint8(status) == 0 {
		return nil
	}
	return exitStatus(uint8(status))
}

// startsAtMain reports whether a program is entered at main, whose result is
// then its status, as in C.
func startsAtMain(p *isa.Program) bool {
	main, hasMain := p.AddressOf("main")
	if p.HasStart {
		return hasMain && p.Start == main
	}
	_, hasStart := p.AddressOf("_start")
	return hasMain && !hasStart
}

// offerIgnore adds the flag to a failure's report, if the flag would get past it.
func offerIgnore(err error) {
	failure, isFailure := errors.AsType[*starlib.Error](err)
	x, isException := errors.AsType[*fault.Exception](err)
	if isFailure && isException && x.Rule.Ignorable() {
		failure.Details += fmt.Sprintf("  to run past it: lxsh run -ignore %s\n", x.Rule)
	}
}
