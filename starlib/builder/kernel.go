package builder

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// Position is a place in the source that builds a kernel.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Options says how a kernel is built. The zero value is ready to use.
type Options struct {
	// NoBridge keeps every copy a load and a store.
	NoBridge bool
	// Where, if set, gives the place to blame for what is being recorded.
	Where func() Position
}

// Arg is one of a block's input registers.
type Arg struct {
	// Type is that of the number, or of the elements that a pointer points at.
	Type    dtype.Type
	Pointer bool
}

// Signature lists what a block must bind to run a kernel, in order.
type Signature struct {
	Inputs, Outputs []dtype.Type
	Args            []Arg
	Results         int
	// ResultTypes has the type of each result, or 0 for one that has none.
	ResultTypes []dtype.Type
	// ReducedTypes has, for each result, the type of the values that are reduced
	// into it, or 0 if none are.
	ReducedTypes []dtype.Type
}

// Kernel is the body of a block, as recorded so far. It is not safe for
// concurrent use.
type Kernel struct {
	options   Options
	signature Signature
	root      *scope
	// scope is where statements go now.
	scope    *scope
	counters [3]*node

	// operations estimates the instructions of all scopes.
	operations int
	hasLoops   bool
	// written holds the memories that the kernel stores to.
	written map[isa.Reg]bool

	compiled map[Target]*Program
}

// maxOperations limits a kernel, whose assembly would soon be too large to read back.
const maxOperations = 250_000

// scope is the kernel itself, a loop's body or an arm of a When.
type scope struct {
	parent     *scope
	statements []statement
	closed     bool
	// No lane can enter an idle scope, so what would surely fault there is no mistake.
	idle bool
	// what and pos name the scope in errors.
	what string
	pos  Position
}

// statement is something that a kernel does, and the line that asked for it.
type statement struct {
	pos    Position
	action action
}

// action is a let, a load, a loop and so on.
type action interface{ lower(*lowering) }

// New returns an empty kernel.
func New(options Options) *Kernel {
	root := &scope{}
	k := &Kernel{options: options, root: root, scope: root, written: map[isa.Reg]bool{}}
	for i := range k.counters {
		k.counters[i] = register(isa.LC, i, dtype.I32)
		k.counters[i].span = counterSpan
	}
	return k
}

func register(file isa.File, index int, t dtype.Type) *node {
	n := leaf(opRegister, t)
	n.reg = isa.Reg{File: file, Index: uint8(index)}
	return n
}

// Signature returns the parameters declared so far.
func (k *Kernel) Signature() Signature {
	s := k.signature
	return Signature{
		Inputs: slices.Clone(s.Inputs), Outputs: slices.Clone(s.Outputs), Args: slices.Clone(s.Args),
		Results: s.Results, ResultTypes: slices.Clone(s.ResultTypes), ReducedTypes: slices.Clone(s.ReducedTypes),
	}
}

func (k *Kernel) where() Position {
	if k.options.Where == nil {
		return Position{}
	}
	return k.options.Where()
}

func (k *Kernel) record(a action) { k.recordIn(k.scope, a) }

// recordIn adds a statement to an open scope. It will stand before the loop or
// mask that is being built there.
func (k *Kernel) recordIn(s *scope, a action) {
	s.statements = append(s.statements, statement{k.where(), a})
	k.operations += instructionsFor(a)
	k.compiled = nil
}

// instructionsFor estimates how many instructions a statement adds.
func instructionsFor(a action) int {
	switch a := a.(type) {
	case let:
		return max(a.n.countNew(), 1)
	case track, check, indexCheck, *when, *loop:
		return 5
	case segmentedReduce:
		return 20
	}
	return 1
}

// LC returns the loop counter lc0, lc1 or lc2, an i32.
func (k *Kernel) LC(i int) Value {
	if i < 0 || i >= len(k.counters) {
		return failed(fmt.Errorf("there is no lc%d: the loop counters are lc0, lc1 and lc2", i))
	}
	return Value{k: k, scope: k.root, n: k.counters[i]}
}

// declare checks that a parameter of type t may follow count others.
func declare(t dtype.Type, count, limit int, what string) error {
	if count == limit {
		return fmt.Errorf("a block has at most %d %s", limit, what)
	}
	return checkType(t)
}

func checkType(t dtype.Type) error {
	if t < dtype.U8 || t > dtype.E5M2 {
		return errors.New("no such element type")
	}
	return nil
}

// Input declares the next input tile.
func (k *Kernel) Input(t dtype.Type) Buffer {
	return k.tile(t, &k.signature.Inputs, isa.InputTile, isa.MaxInputTiles, "input tiles")
}

// Output declares the next output tile.
func (k *Kernel) Output(t dtype.Type) Buffer {
	return k.tile(t, &k.signature.Outputs, isa.OutputTile, isa.MaxOutputTiles, "output tiles")
}

func (k *Kernel) tile(t dtype.Type, list *[]dtype.Type, file isa.File, limit int, what string) Buffer {
	if err := declare(t, len(*list), limit, what); err != nil {
		return Buffer{err: err}
	}
	*list, k.compiled = append(*list, t), nil
	return Buffer{k: k, elem: unpacked(t), base: isa.Reg{File: file, Index: uint8(len(*list) - 1)}}
}

// Arg declares the next argument, a number.
func (k *Kernel) Arg(t dtype.Type) Value {
	n, err := k.arg(Arg{Type: t})
	return Value{k: k, scope: k.root, n: n, err: err}
}

// Pointer declares the next argument, the global address of elements of type t.
func (k *Kernel) Pointer(t dtype.Type) Buffer {
	n, err := k.arg(Arg{Type: t, Pointer: true})
	if err != nil {
		return Buffer{err: err}
	}
	return Buffer{k: k, elem: unpacked(t), base: n.reg}
}

func (k *Kernel) arg(a Arg) (*node, error) {
	index := len(k.signature.Args)
	if err := declare(a.Type, index, isa.MaxInputGGPRs, "args, pointers included"); err != nil {
		return nil, err
	}
	k.signature.Args = append(k.signature.Args, a)
	return register(isa.RI, index, a.Type), nil
}

// Result is an output register, which reductions fold into.
type Result struct {
	k     *Kernel
	index int
}

func (r *Result) String() string { return isa.Reg{File: isa.RO, Index: uint8(r.index)}.String() }

// Result declares the next result, without a type. It holds 64 bits of an
// integer, or the bits of a float.
func (k *Kernel) Result() (*Result, error) { return k.result(0) }

// TypedResult declares the next result, for reductions of values of type t. An
// integer result also takes any narrower integer that it can hold.
func (k *Kernel) TypedResult(t dtype.Type) (*Result, error) {
	if err := checkType(t); err != nil {
		return nil, err
	}
	return k.result(t)
}

func (k *Kernel) result(t dtype.Type) (*Result, error) {
	s := &k.signature
	if err := declare(dtype.U64, s.Results, isa.MaxOutputGGPRs, "results"); err != nil {
		return nil, err
	}
	s.Results++
	s.ResultTypes, s.ReducedTypes = append(s.ResultTypes, t), append(s.ReducedTypes, 0)
	return &Result{k: k, index: s.Results - 1}, nil
}
