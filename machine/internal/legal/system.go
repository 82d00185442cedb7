package legal

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// linuxRequest is the operand of acrc that asks for a Linux system call.
const linuxRequest = 1

// The system calls that a program gets, by their Linux numbers. None reaches a file.
const (
	CallIoctl     = 29
	CallWrite     = 64
	CallWritev    = 66
	CallExit      = 93
	CallExitGroup = 94
)

// SystemCall returns the exception of an acrc or an ebreak that runs with a
// number in x1, or nil.
func SystemCall(in *isa.Instruction, number uint64) *fault.Exception {
	if in.Op.Class == isa.Breakpoint {
		return fault.New(fault.SystemCall, "the program reached an ebreak").
			WithHint("compilers put one where a program must not get to, as after a failed assert or at abort()")
	}
	if request := in.Imm[0]; request != linuxRequest {
		return fault.New(fault.SystemCall, "acrc %d asks for a service that lxsh does not give", request).
			WithHint("only acrc 1, a Linux system call, is modelled")
	}
	switch number {
	case CallIoctl, CallWrite, CallWritev, CallExit, CallExitGroup:
		return nil
	}
	return fault.New(fault.SystemCall, "the program asks for system call %d (in x1)", int64(number)).
		WithHint("a program may use only exit (93, 94), write (64), writev (66) and ioctl (29)")
}

// BadHeader returns the exception of words that stand where a header should, and make none.
func BadHeader() *fault.Exception {
	return fault.New(fault.BadEncoding, "a header should start here, and the words make none that can run")
}
