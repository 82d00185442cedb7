package cli

import (
	"flag"
	"fmt"
	"os"

	"example.com/lxsh/cmd/lxsh/internal/console"
	"example.com/lxsh/machine/elffile"
)

func asmCommand() command {
	return command{
		name: "asm", operands: "FILE -o OUT.elf",
		summary: "Encode assembly or a listing as an ELF file.",
		text: "A line that has no machine code is reported, and nothing is written.\n" +
			"The file - is standard input.",
		setup: func(flags *flag.FlagSet) action {
			output := flags.String("o", "", "the ELF `FILE` to write")
			return func(c *console.Console, files []string) error { return encodeFile(c, files, *output) }
		},
	}
}

func encodeFile(c *console.Console, files []string, output string) error {
	switch {
	case len(files) != 1:
		return usagef("asm needs one file")
	case output == "":
		return usagef("asm needs -o and the name of the ELF file to write")
	case isSource(output) || sameFile(output, files[0]):
		return usagef("-o %s would replace a source file with machine code", output)
	}
	p, err := loadProgram(c, files[0])
	if err != nil {
		return err
	}
	data, err := elffile.Write(p)
	if err != nil {
		c.Report(err)
		return errReported
	}
	if err := elffile.WriteBytes(output, data); err != nil {
		return fmt.Errorf("%s: %w", output, err)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func disasmCommand() command {
	return command{
		name: "disasm", operands: "FILE",
		summary: "Print the code of an ELF file.",
		text: "The listing is the one that the architecture's toolchain prints. lxsh run, check\n" +
			"and asm all take it, and the line numbers in messages about the file count in it.",
		setup: func(*flag.FlagSet) action { return disassembleFile },
	}
}

func disassembleFile(c *console.Console, files []string) error {
	if len(files) != 1 {
		return usagef("disasm needs one file")
	}
	data, err := elffile.ReadBytes(files[0])
	if err != nil {
		return fmt.Errorf("%s: %w", files[0], err)
	}
	listing, err := elffile.Disassemble(files[0], data)
	if err != nil {
		return err
	}
	fmt.Fprint(c.Out, listing)
	return nil
}
