// Package elffile reads and writes LinxISA programs as ELF files: 64-bit,
// little-endian, statically linked, with the machine number 261.
//
// [Read] disassembles the code and assembles that listing. So a program from a
// file is like any other, and its line numbers count in the listing that
// [Disassemble] returns. [Write] is the way back.
package elffile

import (
	"bufio"
	"bytes"
	"debug/elf"
	"fmt"
	"os"

	"example.com/lxsh/internal/safefile"
)

const machineLinx elf.Machine = 261

// maxFileSize is the limit on a file, and maxMemory that on all its segments
// together, in bytes.
const (
	maxFileSize = 1 << 30
	maxMemory   = 1 << 32
)

// Is reports whether data starts as an ELF file does, for whatever machine.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// IsListing reports whether data starts as a disassembler's listing does.
func IsListing(data []byte) bool {
	const headBytes = 2048
	// UTF-16, which PowerShell writes, has a zero beside each of these letters.
	head := bytes.ReplaceAll(data[:min(len(data), headBytes)], []byte{0}, nil)
	return bytes.Contains(head, []byte("file format elf64")) || bytes.Contains(head, []byte("Disassembly of section "))
}

// ReadBytes returns the contents of a file for [Read] or [Disassemble]. It
// refuses at once what is too large, or is no regular file.
func ReadBytes(path string) ([]byte, error) {
	info, err := safefile.Stat(path)
	if err != nil {
		return nil, safefile.Cause(err)
	}
	if info.Size() > maxFileSize {
		return nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	return data, safefile.Cause(err)
}

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MB", maxFileSize>>20)

// WriteBytes puts what [Write] returned in a file. If that fails, an old file
// of that name stays whole.
func WriteBytes(path string, data []byte) error {
	return safefile.Cause(safefile.Replace(path, func(w *bufio.Writer) error {
		_, err := w.Write(data)
		return err
	}))
}
