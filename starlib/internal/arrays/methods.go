package arrays

import (
	"go.starlark.net/starlark"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/starlib/internal/bind"
)

var arrayClass = bind.Class[*Array]{
	Doc: bind.Doc{
		Name: "array",
		Text: "A row of numbers of one type. Index it, slice it, assign to its elements and loop over it like a list; a slice shares the array's bytes. " +
			"`a[i]` is flat, in row-major order, whatever the shape, and `a[row, column]` follows the shape. " +
			"`+ - * /`, and for integers `// % & | ^ << >> ~`, work element by element in the array's type, as in a kernel: floats round to nearest even, and integers wrap. " +
			"The other operand is a number, or an array of the same type and shape. The result is a new array, also for `+=`; `a.set(a + 1)` changes `a` in place. `==` compares exact values with a list or another array. " +
			"Regions and tiles are arrays too; an element of a tile that nothing wrote reads as `None`.",
		Example: "a = arange(6, u32)\na[::2][1] = 9\nassert.eq(a, [0, 1, 9, 3, 4, 5])\nassert.eq((2 * a + 1).reshape(2, 3)[1, 0], 7)",
	},
	Members: []bind.Member[*Array]{{
		Doc: bind.Doc{Name: "dtype", Text: "The type of the elements."},
		Get: func(a *Array) (starlark.Value, error) { return DType{a.dtype}, nil },
	}, {
		Doc: bind.Doc{Name: "nbytes", Text: "The number of bytes that the elements take."},
		Get: func(a *Array) (starlark.Value, error) { return starlark.MakeInt(a.Spec().Size()), nil },
	}, {
		Doc: bind.Doc{Name: "shape", Text: "The dimensions, as a tuple. It is `(len(a),)` unless a file, a list of rows or `reshape` gave others."},
		Get: (*Array).shapeTuple,
	}, {
		Doc: bind.Doc{
			Name: "reshape", Params: "(*dims)",
			Text:    "Returns the same elements, sharing their bytes, with other dimensions. One dimension may be -1, for whatever the others leave.",
			Example: "assert.eq(arange(6, i32).reshape(2, -1).shape, (2, 3))",
		},
		Call: (*Array).callReshape,
	}, {
		Doc: bind.Doc{
			Name: "view", Params: "(dtype)",
			Text:    "Returns the same bytes as elements of another type. Elements are little-endian.",
			Example: "assert.eq(array([0x01020304], u32).view(u8), [4, 3, 2, 1])",
		},
		Call: (*Array).callView,
	}, {
		Doc: bind.Doc{
			Name: "set", Params: "(values)",
			Text:    "Overwrites all elements from a list or an array of the same length. If one value does not fit, nothing changes.",
			Example: "a = zeros(4, i32)\na[1:3].set([5, 6])\nassert.eq(a, [0, 5, 6, 0])",
		},
		Call: (*Array).callSet,
	}, {
		Doc: bind.Doc{
			Name: "copy", Params: "()",
			Text:    "Returns a plain array with the same elements in bytes of its own. An unwritten element is an error.",
			Example: "a = zeros(2, u8)\na.copy()[0] = 1\nassert.eq(a, [0, 0])",
		},
		Call: (*Array).callCopy,
	}, {
		Doc: bind.Doc{
			Name: "to", Params: "(dtype)",
			Text:    "Returns a copy with the values converted to another type. A float type rounds to nearest even; a value that overflows, or a fraction for an integer type, is an error.",
			Example: "assert.eq(array([2049], i32).to(f16), [2048])",
		},
		Call: (*Array).callTo,
	}, {
		Doc: bind.Doc{
			Name: "transpose", Params: "(*axes)",
			Text:    "Returns a copy with rows and columns exchanged. With more dimensions it reverses them, or puts them in the order that `axes` gives.",
			Example: "assert.eq(arange(6, i32).reshape(2, 3).transpose(), [[0, 3], [1, 4], [2, 5]])",
		},
		Call: (*Array).callTranspose,
	}, {
		Doc: bind.Doc{
			Name: "sum", Params: "(axis=None)",
			Text: "Returns the sum of the elements: exact for integers, and for floats more precise than `f64`, so that it can serve as a reference. " +
				"With an `axis`, returns an array of `f64`, `i64` or `u64` with the sums along that dimension.",
			Example: "a = arange(6, u8).reshape(2, 3)\nassert.eq((a.sum(), a.sum(axis = 1)), (15, [3, 12]))",
		},
		Call: (*Array).callSum,
	}, {
		Doc: bind.Doc{
			Name: "min", Params: "(axis=None)",
			Text:    "Returns the least element, or a NaN if there is one. With an `axis`, returns an array of the least along that dimension.",
			Example: "assert.eq(array([3, -1, 2], i8).min(), -1)",
		},
		Call: func(a *Array, c *bind.Call) (starlark.Value, error) { return a.callExtreme(c, least) },
	}, {
		Doc: bind.Doc{
			Name: "max", Params: "(axis=None)",
			Text:    "Returns the greatest element, or a NaN if there is one. With an `axis`, returns an array of the greatest along that dimension.",
			Example: "assert.eq(arange(6, f32).reshape(2, 3).max(axis = 0), [3, 4, 5])",
		},
		Call: func(a *Array, c *bind.Call) (starlark.Value, error) { return a.callExtreme(c, greatest) },
	}, {
		Doc: bind.Doc{
			Name: "abs", Params: "()",
			Text:    "Returns an array of the elements' magnitudes. The least value of a signed integer type wraps to itself.",
			Example: "assert.eq(array([-1.5, 2], f32).abs(), [1.5, 2])",
		},
		Call: (*Array).callAbs,
	}, {
		Doc: bind.Doc{
			Name: "isnan", Params: "()",
			Text:    "Returns an array of `u8` with 1 for each NaN and 0 elsewhere. As a condition it is true if there is any NaN.",
			Example: "a = array([1, math.nan], f32)\nassert.eq((a.isnan(), a.isnan().sum()), ([0, 1], 1))\nassert.true(not a[:1].isnan())",
		},
		Call: (*Array).callIsNaN,
	}, {
		Doc: bind.Doc{
			Name: "equals", Params: "(other)",
			Text:    "Reports whether a list or an array has the same elements, by the rules of `assert.eq`. Unlike `==`, which compares exact values, it first rounds the other numbers to the array's type.",
			Example: "assert.true(array([0.1, 2], f32).equals([0.1, 2]))",
		},
		Call: (*Array).callEquals,
	}, {
		Doc: bind.Doc{
			Name: "tolist", Params: "()",
			Text:    "Returns the elements as lists nested by the shape. `list(a)` gives them flat.",
			Example: "assert.eq(arange(4, u8).reshape(2, 2).tolist(), [[0, 1], [2, 3]])",
		},
		Call: (*Array).callToList,
	}, {
		Doc: bind.Doc{
			Name: "hexdump", Params: "(lines=64)",
			Text:    "Returns the bytes as text to print, 16 to a line. An unwritten byte shows as `..`, and a run of equal lines as `*`.",
			Example: "print(arange(8, u32).hexdump())",
		},
		Call: (*Array).callHexdump,
	}},
}

func (a *Array) shapeTuple() (starlark.Value, error) {
	var dims starlark.Tuple
	for _, d := range a.Shape() {
		dims = append(dims, starlark.MakeInt(d))
	}
	return dims, nil
}

// result finishes a call that makes an array.
func result(c *bind.Call, a *Array, err error) (starlark.Value, error) {
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return a.wrapped(), nil
}

func (a *Array) callReshape(c *bind.Call) (starlark.Value, error) {
	if len(c.Args) != 1 {
		c.Args = starlark.Tuple{c.Args} // reshape(2, 3) is reshape((2, 3))
	}
	var shape shapeArg
	if err := c.Unpack("dims", &shape); err != nil {
		return nil, err
	}
	b, err := a.Reshape(shape...)
	return result(c, b, err)
}

func (a *Array) callView(c *bind.Call) (starlark.Value, error) {
	var t DType
	if err := c.Unpack("dtype", &t); err != nil {
		return nil, err
	}
	b, err := a.View(t.Elem)
	return result(c, b, err)
}

func (a *Array) callSet(c *bind.Call) (starlark.Value, error) {
	var values starlark.Value
	if err := c.Unpack("values", &values); err != nil {
		return nil, err
	}
	b, err := FromValues(c.Context(), a.dtype, values) // a copy, so the two may overlap
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	if b.length != a.length {
		return nil, c.Errorf("got %d values for %d elements; to set some, slice first: a[:n].set(values)", b.length, a.length)
	}
	if err := a.write(b.storage.Bytes()); err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.None, nil
}

func (a *Array) callCopy(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	b, err := a.To(c.Context(), a.dtype)
	return result(c, b, err)
}

func (a *Array) callTo(c *bind.Call) (starlark.Value, error) {
	var t DType
	if err := c.Unpack("dtype", &t); err != nil {
		return nil, err
	}
	b, err := a.To(c.Context(), t.Elem)
	return result(c, b, err)
}

func (a *Array) callEquals(c *bind.Call) (starlark.Value, error) {
	var other starlark.Value
	if err := c.Unpack("other", &other); err != nil {
		return nil, err
	}
	seq, ok := AsSequence(other)
	if !ok {
		return nil, c.Errorf("got %s, want a list or an array", other.Type())
	}
	equal, err := a.equal(c.Context(), seq)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.Bool(equal), nil
}

func (a *Array) callToList(c *bind.Call) (starlark.Value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	if err := a.storage.Readable(); err != nil {
		return nil, c.Errorf("%w", err)
	}
	if err := budget.Reserve(listBytes(a.Shape())); err != nil {
		return nil, c.Errorf("%w", err)
	}
	return a.nested(a.Shape(), 0), nil
}

// listBytes returns about how much memory nested lists of that shape take.
func listBytes(shape []int) int {
	const perItem, perList = 24, 48 // an item is a slot and a boxed number
	total, lists := 0, 1
	for _, d := range shape {
		total += lists * (perList + d*perItem)
		lists *= d
	}
	return total
}

// nested returns the index-th block of elements that has the given shape.
func (a *Array) nested(shape []int, index int) starlark.Value {
	if len(shape) == 0 {
		return a.Index(index)
	}
	items := make([]starlark.Value, shape[0])
	for i := range items {
		items[i] = a.nested(shape[1:], index*shape[0]+i)
	}
	return starlark.NewList(items)
}

func (a *Array) callHexdump(c *bind.Call) (starlark.Value, error) {
	lines := DumpLines
	if err := c.Unpack("lines?", &lines); err != nil {
		return nil, err
	}
	text, err := a.Hexdump(0, lines)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.String(text), nil
}
