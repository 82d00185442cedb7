package builder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/machine/asm"
	checker "example.com/lxsh/machine/check"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// Instruction names one of the machine's computations or atomics, for [Kernel.Op].
type Instruction struct {
	Mnemonic string     // such as "v.clz" or "v.fcvti.fp322s32"
	Type     dtype.Type // of the result; by default that of the operands
	Round    isa.Rounding
	Saturate bool
}

// atomic is the statement that runs one.
type atomic struct {
	op                      string
	address, source, result *node
	gives                   bool
}

// Op runs any computation or atomic of the machine, with the machine's own
// meaning. The operands stand in the order of the assembly; immediates are plain
// numbers, and a bit field left out is the whole value. An atomic takes a u64
// address, and one that only stores gives 0.
func (k *Kernel) Op(in Instruction, operands ...Value) Value {
	v, err := k.op(in, operands)
	if err != nil {
		return failed(fmt.Errorf("%s: %w", in.Mnemonic, err))
	}
	return v
}

func (k *Kernel) op(in Instruction, operands []Value) (Value, error) {
	stem := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(in.Mnemonic), "v."), "l.")
	op, err := findOp(stem)
	if err = cmp.Or(err, k.usable(operands...)); err != nil {
		return Value{}, err
	}
	if in.Type != 0 && checkType(in.Type) != nil {
		return Value{}, checkType(in.Type)
	}
	n, err := in.node(stem, op, operands)
	if err != nil {
		return Value{}, err
	}
	if err := tryAssembling(op, n); err != nil {
		return Value{}, err
	}
	if op.Class != isa.Atomic {
		return k.made(n, operands...), nil
	}
	s := atomic{op: "v." + stem, address: n.args[0], source: n.args[1], result: leaf(opGiven, n.typ), gives: op.Dest != isa.NoDest}
	k.settle(operands...)
	if k.record(s); !s.gives {
		return k.made(constant(n.typ, 0)), nil
	}
	return k.made(s.result), nil
}

// findOp finds the row of a mnemonic, which may go on with a conversion or an ordering.
func findOp(stem string) (*isa.Op, error) {
	op := isa.Lookup("v." + stem)
	if i := strings.LastIndex(stem, "."); op == nil && i >= 0 {
		op = isa.Lookup("v." + stem[:i])
	}
	if op == nil {
		var names []string
		for _, op := range isa.Ops() {
			if op.Form == isa.Vector {
				names = append(names, op.Name)
			}
		}
		return nil, fmt.Errorf("no such vector instruction%s", suggest.Hint("v."+stem, names))
	}
	switch op.Class {
	case isa.Compute, isa.Compare, isa.Atomic:
		return op, nil
	case isa.Reduce:
		return nil, errors.New("use reduce for a reduction")
	case isa.Shuffle:
		return nil, errors.New("use shuffle for a shuffle")
	case isa.Move, isa.MaskSelect:
		return nil, errors.New("the builder places moves and masks itself: use select or when")
	case isa.QueuePush, isa.QueuePop:
		return nil, errors.New("a built kernel cannot reach hardware queues")
	}
	return nil, errors.New("index an input, an output or a pointer to load or store")
}

// node sorts the operands into sources and immediates.
func (in Instruction) node(stem string, op *isa.Op, operands []Value) (*node, error) {
	sources := len(op.Args)
	if i := slices.IndexFunc(op.Args, func(a isa.Arg) bool { return a.Kind == isa.ImmediateArg }); i >= 0 {
		sources = i
	}
	if op.Conversion != nil && len(operands) == 1 {
		sources = 1
	}
	wholeField := len(op.Args) == sources+2 && len(operands) == sources && op.Operation != "rev"
	if len(operands) != len(op.Args) && !wholeField && (op.Conversion == nil || len(operands) != 1) {
		return nil, fmt.Errorf("got %d operands, want %d", len(operands), len(op.Args))
	}
	// Plain numbers take the type of the data, which a condition or an address is not.
	data := operands[:sources]
	if op.Class == isa.Atomic || op.Operation == "csel" {
		data = data[1:]
	}
	t := cmp.Or(in.Type, Value{inexact: op.Args[0].Types == isa.FloatTypes}.Type())
	if i := slices.IndexFunc(data, Value.typed); i >= 0 {
		t = data[i].Type()
	}
	n := verbatim(stem, cmp.Or(in.Type, resultType(op, t)))
	if n.typ == 0 {
		return nil, errors.New("a conversion needs the type of its result")
	}
	for _, v := range operands[:sources] {
		own := t
		if v.typed() {
			own = v.Type()
		}
		arg, err := v.as(own)
		if err != nil {
			return nil, err
		}
		n.args = append(n.args, arg)
	}
	if wholeField {
		n.immediates = fmt.Sprintf(", 0, %d", 8*t.Size())
	}
	for _, v := range operands[sources:] {
		imm, err := v.as(dtype.I64)
		if err != nil || !imm.isConst() {
			return nil, errors.New("an immediate must be a plain integer")
		}
		n.immediates += fmt.Sprintf(", %d", imm.signedBits())
	}
	if in.Round != isa.RNone {
		n.modes = ", " + in.Round.String()
	}
	if in.Saturate {
		n.modes += ", sat"
	}
	return n, in.checkTypes(op, n)
}

func resultType(op *isa.Op, operands dtype.Type) dtype.Type {
	switch {
	case op.Conversion != nil:
		return 0
	case op.Class == isa.Compare, op.Operation == "fclass":
		return dtype.I32
	}
	return operands
}

// checkTypes refuses what would assemble and then give bits of another type.
func (in Instruction) checkTypes(op *isa.Op, n *node) error {
	first := n.args[0].typ
	switch {
	case op.Class == isa.Atomic && (first.IsFloat() || first.Size() != 8):
		return fmt.Errorf("the address must be a u64, not %s", first)
	case op.Class == isa.Compute && op.Float() && op.Conversion == nil && op.Operation != "fclass" && n.typ.IsFloat() && n.typ != first:
		return fmt.Errorf("the result is %s, like the operands, not %s: convert it with .to(%s)", first, n.typ, n.typ)
	}
	for _, arg := range n.args {
		if op.Float() && arg.typ != first {
			return fmt.Errorf("mixed types %s and %s", first, arg.typ)
		}
	}
	return nil
}

// tryAssembling has the assembler judge the operands now, at the line that gave them.
func tryAssembling(op *isa.Op, n *node) error {
	operands := make([]string, len(n.args))
	for i, arg := range n.args {
		operands[i] = fmt.Sprintf("vt#%d.%s", i+1, suffix(arg.typ))
	}
	if op.Class == isa.Atomic {
		operands[0] = "[" + operands[0] + "]"
	}
	text := "v." + n.op + " " + strings.Join(operands, ", ") + n.immediates
	if op.Dest != isa.NoDest {
		text += ", " + destination(isa.VT, n.typ.Size())
	}
	p, err := asm.Assemble("", text+n.modes)
	if list, ok := errors.AsType[asm.ErrorList](err); ok {
		return errors.New(list[0].Message)
	} else if err != nil {
		return err
	}
	if e := checker.Instruction(&p.Bodies[0].Instructions[0]); e != nil {
		return errors.New(e.Message)
	}
	return nil
}

func (s atomic) lower(l *lowering) {
	in := l.add(&inst{op: s.op, form: "[%s], %s", args: []operand{l.value(s.address), l.value(s.source)}, class: noValue, effect: true})
	if s.gives {
		in.class, in.size = vector, s.result.typ.Size()
		l.define(s.result, in)
	}
	l.stores[isa.Reg{}]++
}
