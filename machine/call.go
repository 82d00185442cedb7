package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// DefaultStackSize is the size in bytes of a call's stack, unless its options
// say otherwise. Only the part that is touched takes memory.
const DefaultStackSize = 128 << 20

const (
	// stackTop is where a call's own stack ends. It is far from the program's
	// data and from the host's regions, and the same in every call.
	stackTop       = 0x7FFF_0000_0000
	stackAlignment = 16
	// registerArgs is how many arguments go in a0 to a7.
	registerArgs = 8
	// processWords is what a C library's _start expects at sp: argc, and the
	// zeros that end argv, the environment and the auxiliary vector's pairs.
	processWords = 5
)

// CallOptions says which function to call, and how.
type CallOptions struct {
	// Entry names the function by a symbol, or by a C++ name that only one has.
	// If it is "", the program starts at its file's entry address, else at
	// _start, else at main, else at its first header.
	Entry string
	// Args go in a0 to a7, and the rest on the stack. A float goes as its bits,
	// and a 32-bit integer extended by its sign.
	Args []uint64

	// Stack is a region to use as it is, with sp at its end. If it is nil, the
	// call maps StackSize bytes of zeros, and frees them when it ends.
	Stack     *memory.Region
	StackSize int

	// Stdout and Stderr, if not nil, stand in for the machine's: see [Machine.SetOutput].
	Stdout, Stderr io.Writer
	Observers      []Observer
}

// call is what sets a call apart from another run of a program.
type call struct {
	stack *memory.Region
	// ownsStack says that the call mapped the stack, and has yet to free it.
	ownsStack bool
	// sp is the stack pointer that the function was given.
	sp uint64
}

// Call runs a function of a program by the calling convention, until it
// returns, exits or runs off the end of the text. It keeps no run of a block
// that has ended, so any number of them take the same memory.
//
// If a block raises or ctx ends, Call returns the call with the error.
func (m *Machine) Call(ctx context.Context, p *isa.Program, options CallOptions) (*ProgramRun, error) {
	pr, err := m.startCall(p, options, false)
	if err == nil && !pr.Done() {
		_, err = pr.Continue(ctx)
	}
	return pr, err
}

// StartCall is [Machine.Call], but pauses before the first instruction.
func (m *Machine) StartCall(p *isa.Program, options CallOptions) (*ProgramRun, error) {
	return m.startCall(p, options, true)
}

func (m *Machine) startCall(p *isa.Program, options CallOptions, pausable bool) (*ProgramRun, error) {
	pr, err := m.newProgramRun(p, options.Observers, pausable)
	if err != nil {
		return nil, err
	}
	entry, isProcess, err := findEntry(p, options.Entry)
	if err != nil {
		return nil, err
	}
	pr.call, pr.maxBlocks = &call{}, m.maxCallBlocks
	pr.control.InCall, pr.control.Next = true, entry
	if options.Stdout != nil {
		pr.output.stdout = options.Stdout
	}
	if options.Stderr != nil {
		pr.output.stderr = options.Stderr
	}

	m.changed()
	if err := m.Load(p); err != nil {
		return nil, err
	}
	stack, err := pr.chooseStack(options)
	if err != nil {
		return nil, err
	}
	pr.call.stack = stack
	onStack := options.Args[min(len(options.Args), registerArgs):]
	if isProcess && len(onStack) == 0 {
		onStack = make([]uint64, processWords)
	}
	sp, err := pushWords(stack, onStack)
	if err != nil {
		pr.freeStack()
		return nil, err
	}
	pr.call.sp = sp
	ggprs := &m.state.GGPRs
	copy(ggprs[isa.A0:isa.A0+registerArgs], options.Args)
	ggprs[isa.SP], ggprs[isa.RA] = sp, exec.ReturnAddress
	return pr, pr.launch()
}

// findEntry returns the index of the header that a call starts at, and whether
// that is where an operating system would start the program.
func findEntry(p *isa.Program, name string) (index int, isProcess bool, err error) {
	start, hasStart := p.Start, p.HasStart
	if !hasStart {
		start, hasStart = p.AddressOf("_start")
	}
	main, hasMain := p.AddressOf("main")

	addr := p.Headers[0].Addr
	switch {
	case name != "":
		addr, err = findFunction(p, name)
		if err != nil {
			return 0, false, err
		}
	case hasStart:
		addr = start
	case hasMain:
		addr = main
	}

	index = p.HeaderAt(addr)
	if _, isBody := bodyAt(p, addr); isBody && index == isa.NoHeader && name != "" {
		return 0, false, fmt.Errorf("%s is a body, where no header starts, so it cannot be called: run it as a block, as in m.vpar(p.body(%[1]q), ...)", name)
	}
	if index == isa.NoHeader || index == len(p.Headers) {
		return 0, false, fmt.Errorf("%s is at %#x, where no header starts, so it cannot be called", cmp.Or(name, "the program's entry"), addr)
	}
	return index, hasStart && addr == start, nil
}

// chooseStack returns the stack that the options name, or maps one.
func (p *ProgramRun) chooseStack(options CallOptions) (*memory.Region, error) {
	global := p.m.Memory()
	if stack := options.Stack; stack != nil {
		switch {
		case options.StackSize != 0:
			return nil, errors.New("give a stack or its size, not both")
		case stack.Memory() != global:
			return nil, errors.New("the stack belongs to another machine")
		case stack.Freed():
			return nil, fmt.Errorf("the stack, %s, was freed", stack)
		case stack.ReadOnly():
			return nil, fmt.Errorf("the stack, %s, is read-only", stack)
		}
		return stack, nil
	}
	size := cmp.Or(options.StackSize, DefaultStackSize)
	stack, err := global.Alloc(memory.Mapping{Name: "stack", Size: size, Sparse: true, Fixed: true, Addr: stackTop - uint64(size)})
	if err != nil {
		return nil, fmt.Errorf("cannot make the stack: %w", err)
	}
	p.call.ownsStack = true
	return stack, nil
}

// pushWords puts words at the top of a stack, and returns the address of the first.
func pushWords(stack *memory.Region, words []uint64) (sp uint64, err error) {
	end, bytes := stack.Addr()+uint64(stack.Size()), uint64(8*len(words))
	sp = (end - bytes) &^ (stackAlignment - 1)
	if bytes > uint64(stack.Size()) || sp < stack.Addr() {
		return 0, fmt.Errorf("a stack of %s is too small for the call's arguments", plural.Count(stack.Size(), "byte"))
	}
	if len(words) == 0 {
		return sp, nil
	}
	return sp, stack.Write(int(sp-stack.Addr()), memory.BytesOf(words))
}

// blameStack adds a hint to a fault that comes of sp having left the call's stack.
func (p *ProgramRun) blameStack(x *fault.Exception) {
	if p.call == nil || x.Rule != fault.UnmappedLoad && x.Rule != fault.UnmappedStore {
		return
	}
	// A frame block stores just below sp, before it lowers sp.
	const reach = 8 * isa.GGPRCount
	stack, sp := p.call.stack, p.m.state.GGPRs[isa.SP]
	if x.Address < stack.Addr() && x.Address+reach >= sp {
		x.WithHint("the stack of %s has overflowed: give the call a larger one, or look for recursion that does not end", sizeText(stack.Size()))
	}
}

// checkWhole returns an error if a compiled function, whose last block has
// committed, ran off the end of the text with a frame or a call still open. No
// compiler writes that, so part of the listing is missing, and the results would
// be those of half a function.
func (p *ProgramRun) checkWhole() error {
	last := p.current.header.Source
	if p.call == nil || !p.program.Compiled || p.control.Exited || !p.atEnd(&p.control) {
		return nil
	}
	fellThrough := last == p.program.Headers[len(p.program.Headers)-1] && (last.Flow == isa.Fall || last.Flow == isa.Cond)
	stillOpen := len(p.calls) > 0 || p.m.state.GGPRs[isa.SP] < p.call.sp
	if !fellThrough || !stillOpen {
		return nil
	}
	place := withFunction(p.program, fault.Place{Line: last.Line, PC: last.Addr})
	return fmt.Errorf("the code ends after the block on %s, and that function has not returned: the listing may be cut short", place.Name())
}

func sizeText(bytes int) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return plural.Count(bytes, "byte")
}

// freeStack unmaps the stack that a call made for itself, once no block runs.
func (p *ProgramRun) freeStack() {
	if p.call == nil || !p.call.ownsStack {
		return
	}
	p.call.ownsStack = false
	// That fails only if the host has freed it already.
	_ = p.m.Memory().Free(p.call.stack)
}
