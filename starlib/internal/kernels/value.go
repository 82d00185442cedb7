package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// value is a number in each lane of a kernel.
type value struct {
	bind.Object
	k *kernel
	v builder.Value
}

var (
	_ starlark.HasAttrs   = (*value)(nil)
	_ starlark.HasBinary  = (*value)(nil)
	_ starlark.HasUnary   = (*value)(nil)
	_ starlark.Comparable = (*value)(nil)
	_ bind.Symbolic       = (*value)(nil)
)

// wrap returns v to a script, or the mistake that it carries.
func (k *kernel) wrap(v builder.Value) (starlark.Value, error) {
	if err := cmp.Or(k.running.TakeMistake(), v.Err()); err != nil {
		return nil, err
	}
	return &value{k: k, v: v}, nil
}

// operand is a kernel's value or a plain number.
type operand struct{ builder.Value }

func (o *operand) Unpack(v starlark.Value) error {
	switch v := v.(type) {
	case *value:
		o.Value = v.v
	case starlark.Int, starlark.Float:
		_, isFloat := v.(starlark.Float)
		o.Value = builder.Number(isFloat, func(t dtype.Type) (uint64, error) { return arrays.Encode(t, v) })
	case starlark.Bool:
		return fmt.Errorf("got the plain bool %s, want a value of the kernel or a number: a choice that is known while the kernel is built needs only Starlark's if", v)
	case *buffer:
		return errors.New("got a whole buffer, want one element: index it, as in x[k.lc0]")
	default:
		return fmt.Errorf("got %s, want a value of the kernel or a number", v.Type())
	}
	return nil
}

// operands unpacks a list of arguments.
func operands(args starlark.Tuple) ([]builder.Value, error) {
	values := make([]builder.Value, len(args))
	for i, v := range args {
		var o operand
		if err := o.Unpack(v); err != nil {
			return nil, fmt.Errorf("operand %d: %w", i+1, err)
		}
		values[i] = o.Value
	}
	return values, nil
}

// rounding is the name of a way to round.
type rounding struct{ isa.Rounding }

func (r *rounding) Unpack(v starlark.Value) error {
	name, _ := starlark.AsString(v)
	mode, known := isa.ParseRounding(strings.ToLower(name))
	if !known || mode == isa.RHB {
		return fmt.Errorf("there is no rounding mode %s: the choices are rne, rtz, rdn, rup, rna, rto", v)
	}
	r.Rounding = mode
	return nil
}

func (x *value) String() string {
	if x.v.IsCondition() {
		return "<condition of a kernel>"
	}
	return fmt.Sprintf("<%s value of a kernel>", typeName(x.v.Type(), x.v.Count()))
}

// typeName returns a name such as "f32", or "bf16x2" for a packed type.
func typeName(elem dtype.Type, count int) string {
	if count > 1 {
		return fmt.Sprintf("%sx%d", elem, count)
	}
	return elem.String()
}

func (*value) Type() string                               { return "kernel_value" }
func (x *value) Attr(name string) (starlark.Value, error) { return valueClass.Attr(x, name) }
func (*value) AttrNames() []string                        { return valueClass.AttrNames() }

// CompareSameType is reached only where Starlark wants a bool: from builtins
// such as max and sorted, and in code that lxsh did not compile.
func (*value) CompareSameType(op syntax.Token, _ starlark.Value, _ int) (bool, error) {
	return false, fmt.Errorf("a kernel's values are not known until the block runs, so %s cannot give a bool here: "+
		"use k.min, k.max or k.select, and methods such as a.eq(b) and a.lt(b)", op)
}

var comparisons = map[syntax.Token]binary{
	syntax.EQL: (*builder.Kernel).Eq, syntax.NEQ: (*builder.Kernel).Ne,
	syntax.LT: (*builder.Kernel).Lt, syntax.LE: (*builder.Kernel).Le,
	syntax.GT: (*builder.Kernel).Gt, syntax.GE: (*builder.Kernel).Ge,
}

// Condition implements [bind.Symbolic]. Whatever a script may have meant as a
// number gives a condition or an error, and never a plain False.
func (x *value) Condition(op syntax.Token, other starlark.Value) (starlark.Value, error) {
	switch other.(type) {
	case *value, *buffer, starlark.Int, starlark.Float, starlark.Bool, starlark.Sequence:
	default:
		return nil, nil
	}
	var y operand
	if err := y.Unpack(other); err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	return x.k.wrap(comparisons[op](x.k.Kernel, x.v, y.Value))
}

type binary = func(k *builder.Kernel, x, y builder.Value) builder.Value

func operator(op syntax.Token) binary {
	switch op {
	case syntax.PLUS:
		return (*builder.Kernel).Add
	case syntax.MINUS:
		return (*builder.Kernel).Sub
	case syntax.STAR:
		return (*builder.Kernel).Mul
	case syntax.SLASH:
		return (*builder.Kernel).Div
	case syntax.SLASHSLASH:
		return (*builder.Kernel).FloorDiv
	case syntax.PERCENT:
		return (*builder.Kernel).Mod
	case syntax.AMP:
		return (*builder.Kernel).And
	case syntax.PIPE:
		return (*builder.Kernel).Or
	case syntax.CIRCUMFLEX:
		return (*builder.Kernel).Xor
	case syntax.LTLT:
		return (*builder.Kernel).Shl
	case syntax.GTGT:
		return (*builder.Kernel).Shr
	}
	return nil
}

func (x *value) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	apply := operator(op)
	if apply == nil {
		return nil, nil
	}
	var y operand
	if err := y.Unpack(other); err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	if side == starlark.Right {
		return x.k.wrap(apply(x.k.Kernel, y.Value, x.v))
	}
	return x.k.wrap(apply(x.k.Kernel, x.v, y.Value))
}

func (x *value) Unary(op syntax.Token) (starlark.Value, error) {
	switch op {
	case syntax.MINUS:
		return x.k.wrap(x.k.Neg(x.v))
	case syntax.TILDE:
		return x.k.wrap(x.k.Not(x.v))
	}
	return x, nil
}

func comparison(name, text string, apply binary) bind.Member[*value] {
	return bind.Member[*value]{
		Doc: bind.Doc{Name: name, Params: "(other)", Text: "Returns the condition that this value is " + text},
		Call: func(x *value, c *bind.Call) (starlark.Value, error) {
			var y operand
			if err := x.k.unpack(c, "other", &y); err != nil {
				return nil, err
			}
			return x.k.answer(c, apply(x.k.Kernel, x.v, y.Value))
		},
	}
}

func (x *value) to(c *bind.Call) (starlark.Value, error) {
	var t arrays.DType
	var rm rounding
	var saturate bool
	if err := x.k.unpack(c, "dtype", &t, "rm??", &rm, "sat?", &saturate); err != nil {
		return nil, err
	}
	return x.k.answer(c, x.k.Convert(x.v, t.Elem, rm.Rounding, saturate))
}

func (x *value) view(c *bind.Call) (starlark.Value, error) {
	var t arrays.DType
	if err := x.k.unpack(c, "dtype", &t); err != nil {
		return nil, err
	}
	return x.k.answer(c, x.k.View(x.v, t.Elem))
}

func (x *value) elements(c *bind.Call) (starlark.Value, error) {
	if err := x.k.unpack(c); err != nil {
		return nil, err
	}
	elements, err := x.k.Unpack(x.v)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	tuple := make(starlark.Tuple, len(elements))
	for i, element := range elements {
		tuple[i] = &value{k: x.k, v: element}
	}
	return tuple, nil
}

var valueClass = bind.Class[*value]{
	Doc: bind.Doc{
		Name: "kernel_value",
		Text: "A number in each lane of a kernel, which takes `+ - * / // % & | ^ << >>` and unary `-` and `~`. " +
			"Integers wrap at their width, and `//` and `%` round down. A plain number takes the other operand's type. " +
			"A comparison, such as `v < 5`, `v == w` or `v in (1, 2)`, gives a condition, which takes `&`, `|`, `^` and `~`, and counts as 0 or 1 in arithmetic.",
	},
	Members: []bind.Member[*value]{
		{
			Doc: bind.Doc{Name: "dtype", Text: "The value's type; `i32` for a condition, and that of one element for a packed value."},
			Get: func(x *value) (starlark.Value, error) { return arrays.DType{Elem: x.v.Type()}, nil },
		}, {
			Doc: bind.Doc{
				Name: "to", Params: "(dtype, rm=None, sat=False)",
				Text: "Converts the value to another type. Integers wrap. " +
					"A float becomes an integer by rounding toward zero and clamping, with 0 for a NaN. " +
					"`rm` is another way to round: \"rne\", \"rtz\", \"rdn\", \"rup\", \"rna\" or \"rto\". " +
					"With `sat`, a number that is too large becomes the type's largest.",
			},
			Call: (*value).to,
		}, {
			Doc: bind.Doc{
				Name: "view", Params: "(dtype)",
				Text: "Returns the same bits as another type. If that is a half or a quarter as wide, the result is packed.",
			},
			Call: (*value).view,
		}, {
			Doc:  bind.Doc{Name: "unpack", Params: "()", Text: "Returns the elements of a packed value as a tuple, the lowest first."},
			Call: (*value).elements,
		},
		comparison("eq", "equal to another. A NaN is equal to nothing, and has no order.", (*builder.Kernel).Eq),
		comparison("ne", "not equal to another. It holds for a NaN.", (*builder.Kernel).Ne),
		comparison("lt", "less than another.", (*builder.Kernel).Lt),
		comparison("le", "at most another.", (*builder.Kernel).Le),
		comparison("gt", "greater than another.", (*builder.Kernel).Gt),
		comparison("ge", "at least another.", (*builder.Kernel).Ge),
	},
}
