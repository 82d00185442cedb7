package exec

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// ReturnAddress is what a function that the host calls finds in ra. No program
// reaches so high, and a branch to it ends the call.
const ReturnAddress = 0xFFFF_FFFF_FFFF_F000

// Control carries a program's flow through one block. The machine sets it up to
// fall through, and the block changes that as its last act.
type Control struct {
	// Program is nil for a block that the host runs by itself, which goes nowhere.
	Program *isa.Program
	// InCall says that ReturnAddress is a place to branch to.
	InCall bool
	// Output takes what the program writes to descriptor 1 or 2.
	Output func(descriptor int, data []byte)

	// Next is the index of the header to go on at. The number of headers ends the run.
	Next int
	// Link is the return address that the block's setret wrote, or 0.
	Link uint64
	// Exited says that the block ended the program with the exit status Status.
	Exited bool
	Status uint64
}

// Branch makes the program go on at an address, or returns why it cannot and
// changes nothing.
func (c *Control) Branch(addr uint64) *fault.Exception {
	if c.Program == nil {
		return nil
	}
	next := len(c.Program.Headers)
	if !c.InCall || addr != ReturnAddress {
		next = c.Program.HeaderAt(addr)
	}
	if next == isa.NoHeader {
		return c.badTarget(addr)
	}
	c.Next = next
	return nil
}

func (c *Control) badTarget(addr uint64) *fault.Exception {
	headers := c.Program.Headers
	if addr > headers[0].Addr && addr < c.Program.End {
		return fault.New(fault.BranchTarget, "the block goes on at %v, where no header starts", fault.Place{PC: addr}).At(addr).
			WithHint("a branch must reach the first byte of a block's header")
	}
	x := fault.New(fault.BranchTarget, "the block goes on at %#x, which is outside the program", addr).At(addr)
	if !c.InCall {
		return x.WithHint("a function needs a return address in ra: run it with m.call")
	}
	return x.WithHint("if this is a return, ra or its copy on the stack was overwritten; if a call, the program lacks that function")
}
