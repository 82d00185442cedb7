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
	"example.com/lxsh/starlib/builder/internal/backend"
	"example.com/lxsh/starlib/dtype"
)

// Instruction names one of the machine's computations or atomics, for [Kernel.Op].
type Instruction struct {
	// Mnemonic is such as "v.clz" or "v.fcvti.fp322s32".
	Mnemonic string
	// Type is that of the result. By default it is that of the operands, or the one
	// that a conversion names.
	Type     dtype.Type
	Round    isa.Rounding
	Saturate bool
}

// Op runs any computation or atomic of the machine, with the machine's own
// meaning. The operands stand in the order of the assembly; immediates are plain
// numbers, and a bit field left out is the whole value. An atomic takes a u64
// address, and one that only stores gives 0.
//
// Op never reads the bits of one type as another: [Kernel.View] does that. A
// format that has no dtype.Type, such as e8m0, is held in an unsigned integer.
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
	err = cmp.Or(err, k.usable(operands...), checkType(cmp.Or(in.Type, dtype.U8)), checkRounding(in.Round))
	if err != nil {
		return Value{}, err
	}
	build := in.computation
	if op.Conversion != nil {
		build = in.conversion
	}
	n, t, err := build(stem, op, operands)
	if err != nil {
		return Value{}, err
	}
	n.modes = modesText(in.Round, in.Saturate)
	if err := tryAssembling(op, n); err != nil {
		return Value{}, err
	}
	if op.Class != isa.Atomic {
		return k.madeAs(t, n, operands...), nil
	}
	k.settle(operands...)
	return k.recordAtomic(atomic{
		op: "v." + stem, address: n.args[0], source: n.args[1], result: leaf(opGiven, n.typ), gives: op.Dest != isa.NoDest,
	}), nil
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

// computation returns the node of any instruction but a conversion, and the type
// of its result.
func (in Instruction) computation(stem string, op *isa.Op, operands []Value) (*node, valueType, error) {
	sourceCount := len(op.Args)
	if i := slices.IndexFunc(op.Args, func(a isa.Arg) bool { return a.Kind == isa.ImmediateArg }); i >= 0 {
		sourceCount = i
	}
	wholeField := len(op.Args) == sourceCount+2 && len(operands) == sourceCount && op.Operation != "rev"
	if len(operands) != len(op.Args) && !wholeField {
		return nil, valueType{}, fmt.Errorf("got %d operands, want %d", len(operands), len(op.Args))
	}
	sources := operands[:sourceCount]
	data, err := in.dataType(op, sources)
	if err != nil {
		return nil, data, err
	}
	result, err := in.resultType(op, data)
	if err != nil {
		return nil, result, err
	}

	n := verbatim(stem, result.word())
	if data.isPacked() {
		n.readAs = new(data.suffix())
	}
	for _, v := range sources {
		own := data
		if v.typed() {
			own = v.valueType()
		}
		arg, err := v.asType(own)
		if err != nil {
			return nil, result, err
		}
		n.args = append(n.args, arg)
	}
	if address := n.args[0].typ; op.Class == isa.Atomic && (address.IsFloat() || address.Size() != 8) {
		return nil, result, fmt.Errorf("the address must be a u64, not %s", address)
	}
	n.immediates, err = immediatesText(operands[sourceCount:])
	if wholeField {
		n.immediates = fmt.Sprintf(", 0, %d", 8*data.size())
	}
	return n, result, err
}

func immediatesText(immediates []Value) (text string, err error) {
	for _, v := range immediates {
		imm, err := v.as(dtype.I64)
		if err != nil || !imm.isConst() {
			return "", errors.New("an immediate must be a plain integer")
		}
		text += fmt.Sprintf(", %d", imm.signedBits())
	}
	return text, nil
}

// dataType returns the type that plain numbers among an instruction's sources
// take. Integers may differ in type, because the machine extends each by its own.
func (in Instruction) dataType(op *isa.Op, sources []Value) (valueType, error) {
	// A condition or an address is not data.
	if op.Class == isa.Atomic || op.Operation == "csel" {
		sources = sources[1:]
	}
	first := slices.IndexFunc(sources, Value.typed)
	if first < 0 {
		return unpacked(cmp.Or(in.Type, Value{inexact: op.Float()}.Type())), nil
	}
	mustAgree := func(v Value) bool { return v.typed() && (v.Type().IsFloat() || v.Count() > 1) }
	if slices.ContainsFunc(sources, mustAgree) {
		return commonType(sources...)
	}
	return sources[first].valueType(), nil
}

// resultType returns the type of an instruction's result, and refuses one whose
// bits the instruction does not give.
func (in Instruction) resultType(op *isa.Op, data valueType) (valueType, error) {
	natural := data
	if op.Class == isa.Compare || op.Operation == "fclass" {
		natural = unpacked(dtype.I32)
	}
	switch {
	case in.Type == 0 || in.Type == natural.elem:
		return natural, nil
	case in.Type.IsFloat() || natural.elem.IsFloat() || natural.isPacked():
		return natural, fmt.Errorf("the result is %s, not %s: convert it with .to(%s), or keep its bits with .view(%s)", natural, in.Type, in.Type, in.Type)
	}
	return unpacked(in.Type), nil
}

// tryAssembling has the assembler judge the operands now, at the line that gave them.
func tryAssembling(op *isa.Op, n *node) error {
	operands := make([]string, len(n.args))
	for i := range n.args {
		operands[i] = fmt.Sprintf("vt#%d.%s", i+1, n.sourceType(i))
	}
	if op.Class == isa.Atomic {
		operands[0] = "[" + operands[0] + "]"
	}
	text := "v." + n.op + " " + strings.Join(operands, ", ") + n.immediates
	if op.Dest != isa.NoDest {
		text += ", " + backend.Destination(isa.VT, n.typ.Size())
	}
	p, err := asm.Assemble("", text+n.modes)
	if list, ok := errors.AsType[asm.ErrorList](err); ok {
		return errors.New(list[0].Message)
	}
	if err != nil {
		return err
	}
	if e := checker.Instruction(&p.Bodies[0].Instructions[0]); e != nil {
		return errors.New(e.Message)
	}
	return nil
}
