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
	Type    dtype.Type // of the number, or of the elements pointed at
	Pointer bool
}

// Signature lists what a block must bind to run a kernel, in order.
type Signature struct {
	Inputs, Outputs []dtype.Type
	Args            []Arg
	Results         int
}

// Kernel is the body of a block, as recorded so far. It is not safe for
// concurrent use.
type Kernel struct {
	options   Options
	signature Signature
	root      *scope
	scope     *scope // where statements go
	counters  [3]*node
	loops     bool // it has any
	compiled  map[Target]*Program
}

// scope is the kernel itself, a loop's body or an arm of a When.
type scope struct {
	parent     *scope
	statements []statement
	closed     bool
	idle       bool   // no lane can enter it, so what would surely fault there is no mistake
	what       string // for errors
	pos        Position
}

type statement struct {
	pos    Position
	action interface{ lower(*lowering) }
}

// New returns an empty kernel.
func New(options Options) *Kernel {
	root := &scope{}
	k := &Kernel{options: options, root: root, scope: root}
	for i := range k.counters {
		k.counters[i] = register(isa.LC, i, dtype.I32)
		k.counters[i].span = span{0, 0xFFFF}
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
	return Signature{slices.Clone(s.Inputs), slices.Clone(s.Outputs), slices.Clone(s.Args), s.Results}
}

func (k *Kernel) where() Position {
	if k.options.Where == nil {
		return Position{}
	}
	return k.options.Where()
}

func (k *Kernel) record(action interface{ lower(*lowering) }) { k.recordIn(k.scope, action) }

// recordIn adds a statement to an open scope. It will stand before the loop or
// mask that is being built there.
func (k *Kernel) recordIn(s *scope, action interface{ lower(*lowering) }) {
	s.statements = append(s.statements, statement{k.where(), action})
	k.compiled = nil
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
	return Buffer{k: k, elem: t, base: isa.Reg{File: file, Index: uint8(len(*list) - 1)}}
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
	return Buffer{k: k, elem: t, base: n.reg}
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
	holds dtype.Type // of the first reduction into it
}

func (r *Result) String() string { return isa.Reg{File: isa.RO, Index: uint8(r.index)}.String() }

// Result declares the next result.
func (k *Kernel) Result() (*Result, error) {
	if err := declare(dtype.U64, k.signature.Results, isa.MaxOutputGGPRs, "results"); err != nil {
		return nil, err
	}
	k.signature.Results++
	return &Result{k: k, index: k.signature.Results - 1}, nil
}
