package builder

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Target is what a header says that the code depends on.
type Target struct {
	DR  bool // lc1 and lc2 differ by lane
	VS8 bool // there are two vector queues
}

func (t Target) vectorQueues() []isa.File {
	if t.VS8 {
		return []isa.File{isa.VT, isa.VU}
	}
	return []isa.File{isa.VT, isa.VU, isa.VM, isa.VN}
}

// Origin says where a line of assembly comes from.
type Origin struct {
	Position
	// Trap, if set, is the reason why the line faults in any lane that runs it.
	Trap string
}

// Program is a compiled kernel: one body, whose text is Source. Nothing may
// change it.
type Program struct {
	*isa.Program
	// Stack is the size in bytes of the stack that the block must have as its
	// second output, or as its only one; 0 if it needs none.
	Stack int
	// Origins has an entry for each line of the source.
	Origins []Origin
}

// StackError says that a kernel needs a stack that no block can give it.
type StackError struct{ Size int }

func (e *StackError) Error() string {
	why := "the kernel has more live values than registers, so it spills to a stack of " + isa.SizeText(int64(e.Size))
	if e.Size > memory.MaxTileSize {
		return why + ", and a stack holds at most " + isa.SizeText(memory.MaxTileSize) + ": use values sooner after making them"
	}
	return why + "; that takes one of a block's 4 output tiles and leaves three outputs, but the kernel has 4"
}

// Compile returns the kernel's code for a target. It is kept until the kernel
// changes.
func (k *Kernel) Compile(target Target) (*Program, error) {
	if k.scope != k.root {
		return nil, fmt.Errorf("the kernel is not whole yet: its %s is still being built", k.scope.what)
	}
	if p := k.compiled[target]; p != nil {
		return p, nil
	}
	lines, stack := k.generate(target, true)
	if stack > 0 && k.loops {
		// Hoisted values hold registers all through a loop. A stack costs more.
		if plain, smaller := k.generate(target, false); smaller < stack {
			lines, stack = plain, smaller
		}
	}
	p, err := k.assemble(lines, stack)
	if err != nil {
		return nil, err
	}
	if k.compiled == nil {
		k.compiled = map[Target]*Program{}
	}
	k.compiled[target] = p
	return p, nil
}

func (k *Kernel) generate(target Target, hoist bool) (lines []line, stack int) {
	root := lower(k.root, target, hoist)
	prune(root, !k.options.NoBridge)
	a := allocate(root, target)
	lines, used := a.finish()
	if a.stack {
		stack = int(memory.TileSizeFor(int64(used)))
	}
	return lines, stack
}

func (k *Kernel) assemble(lines []line, stack int) (*Program, error) {
	if stack > memory.MaxTileSize || stack > 0 && len(k.signature.Outputs) == isa.MaxOutputTiles {
		return nil, &StackError{stack}
	}
	p := &Program{Stack: stack}
	var text strings.Builder
	if stack > 0 {
		lines = append([]line{{comment: fmt.Sprintf("needs the stack S<%s>", isa.SizeText(int64(stack)))}}, lines...)
	}
	for _, l := range lines {
		p.Origins = append(p.Origins, l.Origin)
		fmt.Fprintln(&text, l)
	}
	var err error
	if p.Program, err = asm.Assemble("", text.String()); err != nil {
		return nil, fmt.Errorf("the kernel's assembly is refused: %w", err)
	}
	body := p.Bodies[0].Instructions
	for i := range body {
		body[i].Script = isa.ScriptLine(p.Origins[body[i].Line-1].Position)
	}
	return p, nil
}
