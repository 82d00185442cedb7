package builder

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/builder/internal/backend"
)

// Target is what the code may assume about the block that runs it.
type Target struct {
	// DR means that lc1 and lc2 differ by lane.
	DR bool
	// VS8 means that there are two vector queues.
	VS8 bool
	// Regions promises that each pointer is used to reach only the region that it
	// points into. An index that wraps its 32 bits is then far outside the region
	// however it is added up, so its parts can be added in the address.
	Regions bool
	// ExtendedArgs promises that each integer argument fills its register: a signed
	// one is extended by its sign. A loop can then test against the register itself.
	ExtendedArgs bool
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

	// causes lists the operations whose fault a Select may have put off. A line
	// that traps for them stores to the address of the cause's index plus 1.
	causes []Origin
}

// Cause returns the operation that had no answer, if that is why the program
// raised an exception. The machine has no trap instruction, so a kernel faults on
// purpose by storing outside its tiles.
func (p *Program) Cause(e *fault.Exception) (Origin, bool) {
	if e == nil || e.Rule != fault.LocalStoreOutOfRange || e.Line < 1 || e.Line > len(p.Origins) {
		return Origin{}, false
	}
	origin := p.Origins[e.Line-1]
	if index := e.Address - 1; origin.Trap == severalCauses && index < uint64(len(p.causes)) {
		return p.causes[index], true
	}
	return origin, origin.Trap != ""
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
	const bytesPerOperation = 2 << 10
	if err := budget.Reserve(k.operations * bytesPerOperation); err != nil {
		return nil, err
	}
	p, err := k.assemble(k.bestAttempt(target))
	if err != nil {
		return nil, err
	}
	if k.compiled == nil {
		k.compiled = map[Target]*Program{}
	}
	k.compiled[target] = p
	return p, nil
}

// strategy makes the choices that have no answer that is always best.
type strategy struct {
	// hoist takes what a loop does not change out of it.
	hoist bool
	// step carries a multiple of a loop's counter along, in place of multiplying.
	step bool
	// predicate runs a short arm under a mask even if all lanes take it or none does.
	predicate bool
	// offsets says where the constants go of accesses in a loop that differ only in those.
	offsets offsetPlacement
	// These are the options of the same names in the backend.
	schedule, thorough bool
	slack              int
}

var firstStrategy = strategy{hoist: true, step: true, slack: 6}

// variations are the changes of strategy to try, one after another. Each is kept
// if it helps.
var variations = []func(*strategy){
	func(s *strategy) { s.schedule = true },
	func(s *strategy) { s.predicate = true },
	func(s *strategy) { s.step = false },
	func(s *strategy) { s.slack = 11 },
	func(s *strategy) { s.slack = 2 },
	func(s *strategy) { s.offsets = inBase },
	func(s *strategy) { s.offsets = inOffset },
	func(s *strategy) { s.hoist = false },
	func(s *strategy) { s.thorough = true },
}

// attempt is the code that one strategy gives.
type attempt struct {
	backend.Code
	strategy strategy
	causes   []Origin
}

func (k *Kernel) attempt(target Target, s strategy, varying *varying) attempt {
	root, causes := lower(k, target, s, varying)
	options := backend.Options{VectorQueues: 4, Bridge: !k.options.NoBridge, Schedule: s.schedule, Slack: s.slack, Thorough: s.thorough}
	if target.VS8 {
		options.VectorQueues = 2
	}
	return attempt{backend.Generate(root, options), s, causes}
}

func (k *Kernel) bestAttempt(target Target) attempt {
	// Code with less overhead than this is good enough.
	const tolerance = 0.04
	// Attempts stop once they have written this many lines in all, so that a large
	// kernel compiles in linear time. Only a stack is always worth a second one.
	const effort = 1500

	varying := findVarying(k.root, target)
	best := k.attempt(target, firstStrategy, varying)
	written := len(best.Lines)
	for i, vary := range variations {
		goodEnough := best.StackBytes == 0 && best.Overhead <= tolerance*best.Cost
		if goodEnough || written > effort && (i > 0 || best.StackBytes == 0) {
			break
		}
		s := best.strategy
		vary(&s)
		if !k.hasLoops && s.schedule == best.strategy.schedule && !s.thorough {
			continue // The other choices are about loops.
		}
		other := k.attempt(target, s, varying)
		written += len(other.Lines)
		if other.beats(best) {
			best = other
		}
	}
	return best
}

// beats prefers the smaller stack, which lets a block have more groups, and then
// the fewer instructions.
func (a attempt) beats(b attempt) bool {
	return cmp.Or(cmp.Compare(a.stack(), b.stack()), cmp.Compare(a.Cost, b.Cost)) < 0
}

// stack returns the size of the stack that the block must have, or 0.
func (a attempt) stack() int {
	if a.StackBytes == 0 {
		return 0
	}
	return int(memory.TileSizeFor(int64(a.StackBytes)))
}

func (k *Kernel) assemble(a attempt) (*Program, error) {
	p := &Program{Stack: a.stack(), causes: a.causes}
	if p.Stack > memory.MaxTileSize || p.Stack > 0 && len(k.signature.Outputs) == isa.MaxOutputTiles {
		return nil, &StackError{p.Stack}
	}
	lines := a.Lines
	if p.Stack > 0 {
		note := backend.Line{Comment: fmt.Sprintf("needs the stack S<%s>", isa.SizeText(int64(p.Stack)))}
		lines = append([]backend.Line{note}, lines...)
	}
	var text strings.Builder
	for _, l := range lines {
		p.Origins = append(p.Origins, Origin{Position(l.Script), l.Trap})
		fmt.Fprintln(&text, l)
	}
	var err error
	p.Program, err = asm.Assemble("", text.String())
	if err != nil {
		return nil, fmt.Errorf("the kernel's assembly is refused: %w", err)
	}
	for i := range p.Bodies[0].Instructions {
		in := &p.Bodies[0].Instructions[i]
		in.Script, in.Probes = lines[in.Line-1].Script, lines[in.Line-1].Probes
	}
	return p, nil
}
