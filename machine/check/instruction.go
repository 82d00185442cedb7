package check

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Instruction returns the exception that an instruction of a body raises under
// every header, whatever the queues hold, or nil.
func Instruction(in *isa.Instruction) *fault.Exception {
	anyHeader := legal.Signature{Kind: AnyBlock, Headless: true}
	return anyHeader.Instruction(in)
}
