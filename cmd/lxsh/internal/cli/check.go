package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/internal/safefile"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/elffile"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

func checkCommand() command {
	return command{
		name: "check", operands: "FILE...",
		summary: "Find faults in assembly, listings or ELF files without running them.",
		text: "Prints each as file:line: kind [rule]: message, and exits 1 if there is any.\n" +
			"The file - is standard input.",
		setup: func(flags *flag.FlagSet) action {
			kind := check.AnyBlock
			flags.Func("block", "the `KIND` of a body with no header: vpar, vseq, mpar or mseq", func(name string) (err error) {
				kind, err = check.ParseBlock(name)
				return err
			})
			var ignore fault.Set
			ignoreFlag(flags, &ignore, "check as for a machine that runs past these `RULES`, with commas between")
			return func(c *console.Console, files []string) error { return checkFiles(c, files, kind, ignore) }
		},
	}
}

// checkFiles checks every file, whatever the ones before it held.
func checkFiles(c *console.Console, files []string, kind isa.BlockKind, ignore fault.Set) (failure error) {
	if len(files) == 0 {
		return usagef("check needs a file")
	}
	for _, name := range files {
		p, err := loadProgram(c, name)
		if err != nil {
			failure = err
			continue
		}
		for _, f := range check.ProgramAs(p, kind, ignore) {
			fmt.Fprintln(c.Out, f)
			failure = errReported
		}
	}
	return failure
}

// assembleFile returns the program of assembly, a listing or an ELF file.
func assembleFile(c *console.Console, name string) (*isa.Program, error) {
	text, err := readAssembly(c, name)
	if err != nil {
		return nil, fmt.Errorf("lxsh: %s: %w", name, safefile.Cause(err))
	}
	if elffile.Is(text) && len(text) > asm.MaxSource && name != "-" { // An ELF file has a higher limit.
		text, err = elffile.ReadBytes(name)
		if err != nil {
			return nil, fmt.Errorf("lxsh: %s: %w", name, err)
		}
	}
	if name == "-" {
		name = "<stdin>"
	}
	// A file that only has the name of an ELF file is a failed build or download.
	// Read as assembly, an empty one would pass every check.
	if elffile.Is(text) || hasExtension(name, ".elf") && !elffile.IsListing(text) {
		return elffile.Read(name, text)
	}
	return asm.Assemble(name, string(text))
}

// readAssembly stops just past the assembler's limit, which then refuses the text.
func readAssembly(c *console.Console, name string) (text []byte, err error) {
	f := c.In
	if name != "-" {
		f, err = os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
	}
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("is a directory: name the assembly files in it")
	}
	return io.ReadAll(io.LimitReader(f, asm.MaxSource+1))
}
