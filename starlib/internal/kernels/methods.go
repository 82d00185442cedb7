package kernels

import (
	"errors"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

type member = bind.Member[*kernel]

var kernelClass = bind.Class[*kernel]{
	Doc: bind.Doc{
		Name: "kernel",
		Text: "A block's body, built from named values. Run it as the `body` of `m.vpar` and its kin; printing it shows the assembly.",
	},
	Members: []member{
		declaration("input", "Declares the next tile of the call's `inputs`, and returns it for indexing.", (*builder.Kernel).Input),
		declaration("output", "Declares the next tile of the call's `outputs`, and returns it for indexing.", (*builder.Kernel).Output),
		declaration("pointer", "Declares the next of the call's `args` as a global address, and returns it for indexing.", (*builder.Kernel).Pointer),
		{
			Doc:  bind.Doc{Name: "arg", Params: "(dtype)", Text: "Declares the next of the call's `args` as a number, and returns its value."},
			Call: (*kernel).arg,
		}, {
			Doc: bind.Doc{
				Name: "result", Params: "(dtype=None)",
				Text: "Declares the next of the call's `results`, for `reduce` to fold into. " +
					"With a type, its start and its entry in `r.results` are plain numbers of that type; without one, they are bits.",
			},
			Call: (*kernel).result,
		},
		counter(0), counter(1), counter(2),
		{
			Doc:  bind.Doc{Name: "const", Params: "(value, dtype)", Text: "Returns a plain number as a value of a type, which it must fit."},
			Call: (*kernel).constant,
		},
		function("select", "cond, a, b", "Returns `a` in the lanes where the condition holds, and `b` in the others. Both are computed, loads included.",
			func(k *builder.Kernel, v []builder.Value) builder.Value { return k.Select(v[0], v[1], v[2]) }),
		function("min", "a, b", "Returns the smaller value. Of floats, a NaN gives the other one.",
			func(k *builder.Kernel, v []builder.Value) builder.Value { return k.Min(v[0], v[1]) }),
		function("max", "a, b", "Returns the larger value. Of floats, a NaN gives the other one.",
			func(k *builder.Kernel, v []builder.Value) builder.Value { return k.Max(v[0], v[1]) }),
		unary("abs", "Returns the magnitude. The most negative integer wraps to itself.", (*builder.Kernel).Abs),
		function("fma", "a, b, c", "Returns `a * b + c`, rounded once.",
			func(k *builder.Kernel, v []builder.Value) builder.Value { return k.FMA(v[0], v[1], v[2]) }),
		unary("exp", "Returns e to the power of a float.", (*builder.Kernel).Exp),
		unary("sqrt", "Returns the square root of a float.", (*builder.Kernel).Sqrt),
		unary("rsqrt", "Returns 1 over the square root of a float, within 4 ulp.", (*builder.Kernel).Rsqrt),
		unary("log", "Returns the natural logarithm of a float, within 4 ulp.", (*builder.Kernel).Log),
		unary("tanh", "Returns the hyperbolic tangent of a float, within 4 ulp.", (*builder.Kernel).Tanh),
		unary("sin", "Returns the sine of a float, within 4 ulp. An argument past 100,000 either way raises.", (*builder.Kernel).Sin),
		unary("cos", "Returns the cosine of a float, within 4 ulp. An argument past 100,000 either way raises.", (*builder.Kernel).Cos),
		unary("isnan", "Returns the condition that a value is a NaN.", (*builder.Kernel).IsNaN),
		{
			Doc: bind.Doc{
				Name: "pack", Params: "(*elements)",
				Text: "Returns a packed value, with 2 or 4 elements of 8 or 16 bits in each lane. " +
					"`+ - * /`, `k.fma`, `k.min`, `k.max`, `k.abs`, `k.sqrt` and `k.exp` work on all its elements in one instruction.",
			},
			Call: (*kernel).pack,
		}, {
			Doc: bind.Doc{
				Name: "atomic", Params: "(op, pointer, index, value)",
				Text: "Combines a value into `pointer[index]` with \"add\", \"min\", \"max\", \"and\", \"or\" or \"xor\", and returns what was there before. " +
					"Lanes take turns, so none loses another's update. It takes integers of 32 or 64 bits.",
				Example: "k = kernel()\ncounts = k.pointer(i32)\nk.atomic(\"add\", counts, k.lc0 % 2, 1)\n" +
					"h = m.mem.alloc(i32[2])\nm.mpar(k, lb = 5, args = [h])\nassert.eq(h, [3, 2])",
			},
			Call: (*kernel).atomic,
		}, {
			Doc: bind.Doc{
				Name: "print", Params: "(*items, when=None)",
				Text: "Prints a line for each group as the block runs, in group order: text as it is, and each value in the active lanes where `when` holds. " +
					"It shows at most 6 values, and is no instruction of the machine.",
			},
			Call: (*kernel).print,
		}, {
			Doc: bind.Doc{
				Name: "require", Params: "(cond, message=\"a requirement failed\")",
				Text: "Raises an exception of the kind `assertion` in the first active lane where the condition fails. It is no instruction of the machine.",
			},
			Call: (*kernel).require,
		}, {
			Doc: bind.Doc{
				Name: "reduce", Params: "(op, value, into=None, segment=0)",
				Text: "Folds a value over the active lanes with \"add\", \"min\", \"max\", \"and\", \"or\" or \"xor\". " +
					"All groups fold `into` a result; without one, it returns the group's own, or that of each `segment` of 2, 4, 8, 16 or 32 lanes.",
			},
			Call: (*kernel).reduce,
		}, {
			Doc: bind.Doc{
				Name: "shuffle", Params: "(kind, value, n, segment=0)",
				Text: "Returns a value as another lane of the group has it: `n` lanes below for \"up\", above for \"down\", " +
					"at position `n` for \"idx\", or with the bits `n` flipped for \"bfly\". A lane that was off when the value was made gives 0.",
			},
			Call: (*kernel).shuffle,
		}, {
			Doc: bind.Doc{
				Name: "op", Params: "(mnemonic, *operands, dtype=None, rm=None, sat=False)",
				Text: "Runs any other computation or atomic, with the machine's own meaning, as in `k.op(\"v.clz\", v, dtype = u32)`. " +
					"Operands stand as in the assembly; a bit field left out is the whole value. It never reads one type's bits as another.",
			},
			Call: (*kernel).op,
		}, {
			Doc: bind.Doc{
				Name: "when", Params: "(cond, then_fn, else_fn=None)",
				Text: "Masks lanes: what `then_fn()` builds runs where the condition holds, and what `else_fn()` builds in the rest. " +
					"If both return values, it returns those of each lane's arm.",
			},
			Call: (*kernel).when,
		}, {
			Doc: bind.Doc{
				Name: "loop", Params: "(n, fn, init=None, start=0, step=1)",
				Text: "Repeats what `fn(i, carry)` builds for each `i` in `range(start, n, step)`, and returns the last carry. " +
					"`fn` returns the next carry: a value, None, or a tuple, list or dict of them, shaped like `init`. The range may differ by lane.",
			},
			Call: (*kernel).loop,
		}, {
			Doc: bind.Doc{Name: "stack", Text: "The bytes of stack that each group needs for spilled values, under the default options; 0 if none."},
			Get: func(k *kernel) (starlark.Value, error) {
				p, err := k.compile(defaultTarget)
				if e, ok := errors.AsType[*builder.StackError](err); ok {
					return starlark.MakeInt(e.Size), nil
				} else if err != nil {
					return nil, err
				}
				return starlark.MakeInt(p.Stack), nil
			},
		}, {
			Doc: bind.Doc{
				Name: "assembly", Params: "(dr=False, vs=16)",
				Text: "Returns the assembly that a block with these options runs. `str(k)` is that of the defaults.",
			},
			Call: (*kernel).assembly,
		},
	},
}

func declaration(role, text string, declare func(*builder.Kernel, dtype.Type) builder.Buffer) member {
	return member{
		Doc: bind.Doc{Name: role, Params: "(dtype)", Text: text},
		Call: func(k *kernel, c *bind.Call) (starlark.Value, error) {
			var t arrays.DType
			if err := k.unpack(c, "dtype", &t); err != nil {
				return nil, err
			}
			b := declare(k.Kernel, t.Elem)
			if err := b.Err(); err != nil {
				return nil, c.Errorf("%w", err)
			}
			return &buffer{k: k, b: b, role: role}, nil
		},
	}
}

func counter(i int) member {
	digit := string(rune('0' + i))
	return member{
		Doc: bind.Doc{Name: "lc" + digit, Text: "The lane's loop counter below `lb[" + digit + "]`, an `i32`."},
		Get: func(k *kernel) (starlark.Value, error) { return k.wrap(k.LC(i)) },
	}
}

// function returns a method whose parameters are all values.
func function(name, params, text string, apply func(*builder.Kernel, []builder.Value) builder.Value) member {
	return member{
		Doc: bind.Doc{Name: name, Params: "(" + params + ")", Text: text},
		Call: func(k *kernel, c *bind.Call) (starlark.Value, error) {
			names := strings.Split(params, ", ")
			operands := make([]operand, len(names))
			var pairs []any
			for i, name := range names {
				pairs = append(pairs, name, &operands[i])
			}
			if err := k.unpack(c, pairs...); err != nil {
				return nil, err
			}
			values := make([]builder.Value, len(names))
			for i, o := range operands {
				values[i] = o.Value
			}
			return k.answer(c, apply(k.Kernel, values))
		},
	}
}

func unary(name, text string, apply func(*builder.Kernel, builder.Value) builder.Value) member {
	return function(name, "a", text, func(k *builder.Kernel, v []builder.Value) builder.Value { return apply(k, v[0]) })
}

func (k *kernel) arg(c *bind.Call) (starlark.Value, error) {
	var t arrays.DType
	if err := k.unpack(c, "dtype", &t); err != nil {
		return nil, err
	}
	return k.answer(c, k.Arg(t.Elem))
}

func (k *kernel) result(c *bind.Call) (starlark.Value, error) {
	var t arrays.DType
	if err := k.unpack(c, "dtype??", &t); err != nil {
		return nil, err
	}
	declare := k.Result
	if t.Elem != 0 {
		declare = func() (*builder.Result, error) { return k.TypedResult(t.Elem) }
	}
	r, err := declare()
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return &result{r: r}, nil
}

func (k *kernel) constant(c *bind.Call) (starlark.Value, error) {
	var number operand
	var t arrays.DType
	if err := k.unpack(c, "value", &number, "dtype", &t); err != nil {
		return nil, err
	}
	return k.answer(c, k.Const(number.Value, t.Elem))
}

func (k *kernel) reduce(c *bind.Call) (starlark.Value, error) {
	var op string
	var v operand
	var into starlark.Value
	var segment int
	if err := k.unpack(c, "op", &op, "value", &v, "into??", &into, "segment?", &segment); err != nil {
		return nil, err
	}
	if into == nil {
		return k.answer(c, k.ReduceSegments(op, v.Value, segment))
	}
	if segment != 0 {
		return nil, c.Errorf("a result takes the fold of every lane, so into and segment do not go together")
	}
	r, ok := into.(*result)
	if !ok {
		return nil, c.Errorf("for parameter into: got %s, want what k.result() returns", into.Type())
	}
	return done(c, k.ReduceInto(op, v.Value, r.r))
}

func (k *kernel) shuffle(c *bind.Call) (starlark.Value, error) {
	var kind string
	var v, n operand
	segment := operand{builder.Int(0)}
	if err := k.unpack(c, "kind", &kind, "value", &v, "n", &n, "segment?", &segment); err != nil {
		return nil, err
	}
	return k.answer(c, k.Shuffle(kind, v.Value, n.Value, segment.Value))
}

func (k *kernel) op(c *bind.Call) (starlark.Value, error) {
	var in builder.Instruction
	var t arrays.DType
	var rm rounding
	named := *c
	named.Args = c.Args[:min(len(c.Args), 1)]
	if err := k.unpack(&named, "mnemonic", &in.Mnemonic, "dtype??", &t, "rm??", &rm, "sat?", &in.Saturate); err != nil {
		return nil, err
	}
	values, err := operands(c.Args[len(named.Args):])
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	in.Type, in.Round = t.Elem, rm.Rounding
	return k.answer(c, k.Op(in, values...))
}

func (k *kernel) pack(c *bind.Call) (starlark.Value, error) {
	if err := k.unpack(keywordsOf(c)); err != nil {
		return nil, err
	}
	elements, err := operands(c.Args)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return k.answer(c, k.Pack(elements...))
}

func (k *kernel) atomic(c *bind.Call) (starlark.Value, error) {
	var op string
	var b *buffer
	var index, v operand
	if err := k.unpack(c, "op", &op, "pointer", &b, "index", &index, "value", &v); err != nil {
		return nil, err
	}
	return k.answer(c, k.Atomic(op, b.b, index.Value, v.Value))
}

func (k *kernel) print(c *bind.Call) (starlark.Value, error) {
	when := operand{builder.Int(1)}
	if err := k.unpack(keywordsOf(c), "when??", &when); err != nil {
		return nil, err
	}
	items := make([]any, len(c.Args))
	for i, arg := range c.Args {
		switch arg := arg.(type) {
		case *value:
			items[i] = arg.v
		case starlark.String:
			items[i] = arg.GoString()
		case starlark.Tuple, *starlark.List, *starlark.Dict:
			return nil, c.Errorf("got a %s, want a value of the kernel, a number or text: pass its elements, as in k.print(*values)", arg.Type())
		default:
			items[i] = arg.String()
		}
	}
	return done(c, k.PrintWhen(when.Value, items...))
}

func (k *kernel) require(c *bind.Call) (starlark.Value, error) {
	var cond operand
	message := "a requirement failed"
	if err := k.unpack(c, "cond", &cond, "message?", &message); err != nil {
		return nil, err
	}
	return done(c, k.Require(cond.Value, message))
}

func (k *kernel) assembly(c *bind.Call) (starlark.Value, error) {
	target := defaultTarget
	vs := 16
	if err := k.unpack(c, "dr?", &target.DR, "vs?", &vs); err != nil {
		return nil, err
	}
	if vs != 8 && vs != 16 {
		return nil, c.Errorf("vs is 8 or 16, not %d", vs)
	}
	target.VS8 = vs == 8
	p, err := k.compile(target)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.String(p.Source), nil
}
