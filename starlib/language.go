package starlib

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"strconv"
	"sync/atomic"

	"go.starlark.net/lib/json"
	starmath "go.starlark.net/lib/math"
	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/compare"
)

// languageGlobals lists what lxsh adds to Starlark apart from the machine.
func languageGlobals(o *Options) []bind.Global {
	return []bind.Global{
		{Doc: bind.Doc{Name: "argv", Text: "The script's arguments, as strings, without the script's name."},
			Value: bind.FrozenList(o.Args, func(s string) starlark.Value { return starlark.String(s) })},
		{Doc: bind.Doc{Name: "math", Text: "Functions of floats, such as math.sqrt, math.exp, math.pow, math.isnan and math.isinf, and math.pi, math.inf and math.nan.",
			Example: "assert.eq(math.pow(2, 10), 1024.0)\nassert.true(math.isnan(math.inf - math.inf))"}, Value: mathModule()},
		{Doc: bind.Doc{Name: "json", Text: "JSON text: json.encode(value), json.decode(text) and json.indent(text).",
			Example: `assert.eq(json.decode('{"lanes": 64}'), {"lanes": 64})`}, Value: json.Module},
		{Doc: bind.Doc{Name: "time", Text: "Clocks and durations, such as time.now().",
			Example: "start = time.now()\nprint((time.now() - start).seconds)"}, Value: time.Module},
		{Doc: bind.Doc{Name: "struct", Params: "(**fields)", Text: "Makes a record whose fields cannot be assigned.",
			Example: `assert.eq(struct(rows=2, cols=3).cols, 3)`}, Call: makeRecord},
		{Doc: bind.Doc{Name: "sum", Params: "(values, start=0)", Text: "Adds the values to start, from first to last.",
			Example: `assert.eq(sum([1, 2, 3]), 6)`}, Call: sum},
		{Doc: bind.Doc{Name: "round", Params: "(x, digits=None)", Text: "Rounds to the nearest integer, or to that many decimal places. Ties go to the even neighbour.",
			Example: `assert.eq((round(2.5), round(3.14159, 2)), (2, 3.14))`}, Call: round},
		{Doc: bind.Doc{Name: "hex", Params: "(n, digits=0)", Text: "Writes an integer in hexadecimal, padded with zeros to that many digits.",
			Example: `assert.eq((hex(255), hex(255, 4)), ("0xff", "0x00ff"))`}, Call: hex},
	}
}

// mathModule returns Starlark's math module with the tests for special values
// that it lacks.
func mathModule() *starlarkstruct.Module {
	members := maps.Clone(starmath.Module.Members)
	members["inf"], members["nan"] = starlark.Float(math.Inf(1)), starlark.Float(math.NaN())
	bind.Declare(members, []bind.Global{
		floatTest("isnan", math.IsNaN),
		floatTest("isinf", func(x float64) bool { return math.IsInf(x, 0) }),
		floatTest("isfinite", func(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }),
	})
	return &starlarkstruct.Module{Name: "math", Members: members}
}

func floatTest(name string, test func(float64) bool) bind.Global {
	return bind.Global{Doc: bind.Doc{Name: name}, Call: func(c *bind.Call) (starlark.Value, error) {
		var x starlark.Value
		if err := c.Unpack("x", &x); err != nil {
			return nil, err
		}
		switch x := x.(type) {
		case starlark.Float:
			return starlark.Bool(test(float64(x))), nil
		case starlark.Int:
			return starlark.Bool(test(0)), nil // every integer is finite, however large
		}
		return nil, c.Errorf("got %s, want a number; an array has a.isnan(), and a kernel k.isnan(v)", x.Type())
	}}
}

func sum(c *bind.Call) (starlark.Value, error) {
	var values starlark.Iterable
	var total starlark.Value = starlark.MakeInt(0)
	if err := c.Unpack("values", &values, "start?", &total); err != nil {
		return nil, err
	}
	ctx := c.Context()
	for value := range starlark.Elements(values) {
		err := ctx.Err()
		if err == nil {
			total, err = starlark.Binary(syntax.PLUS, total, value)
		}
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
	}
	return total, nil
}

func round(c *bind.Call) (starlark.Value, error) {
	var x, places starlark.Value = nil, starlark.None
	if err := c.Unpack("x", &x, "digits?", &places); err != nil {
		return nil, err
	}
	const maxDigits = 400 // more than any float has on either side of the point
	digits := 0
	if places != starlark.None {
		if err := starlark.AsInt(places, &digits); err != nil || digits < -maxDigits || digits > maxDigits {
			return nil, c.Errorf("digits is %s, want an integer from %d to %d", places, -maxDigits, maxDigits)
		}
	}
	switch x := x.(type) {
	case starlark.Int:
		return starlark.MakeBigInt(roundDecimal(new(big.Rat).SetInt(x.BigInt()), digits).Num()), nil
	case starlark.Float:
		exact := new(big.Rat).SetFloat64(float64(x)) // nil unless finite
		switch {
		case places == starlark.None && exact == nil:
			return nil, c.Errorf("%s has no nearest integer", x)
		case places == starlark.None:
			return starlark.MakeBigInt(roundDecimal(exact, 0).Num()), nil
		case exact == nil:
			return x, nil
		}
		rounded, _ := roundDecimal(exact, digits).Float64()
		return starlark.Float(math.Copysign(rounded, float64(x))), nil
	}
	return nil, c.Errorf("got %s, want a number", x.Type())
}

// roundDecimal rounds x exactly to a multiple of 10^-digits, ties to even.
func roundDecimal(x *big.Rat, digits int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(digits))
	x.Mul(x, scale)
	floor, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(x.Denom()); half > 0 || half == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return x.Quo(x.SetInt(floor), scale)
}

func hex(c *bind.Call) (starlark.Value, error) {
	var n starlark.Int
	var digits uint8
	if err := c.Unpack("n", &n, "digits?", &digits); err != nil {
		return nil, err
	}
	return starlark.String(fmt.Sprintf("%#.*x", max(int(digits), 1), n.BigInt())), nil
}

// record is Starlark's struct, except that printing one that holds itself,
// through a list or dict, does not overflow the Go stack.
type record struct {
	*starlarkstruct.Struct
	printing atomic.Bool
}

func makeRecord(c *bind.Call) (starlark.Value, error) {
	if len(c.Args) > 0 {
		return nil, c.Errorf("every field needs a name, as in struct(x=1)")
	}
	return &record{Struct: starlarkstruct.FromKeywords(starlarkstruct.Default, c.Kwargs)}, nil
}

func (r *record) String() string {
	if r.printing.Swap(true) {
		return "struct(...)"
	}
	defer r.printing.Store(false)
	return r.Struct.String()
}

func (r *record) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return r.Struct.CompareSameType(op, plainStruct(y), depth)
	}
	other, ok := y.(starlark.HasAttrs)
	if !ok {
		return op == syntax.NEQ, nil
	}
	equal, err := compare.EqualFields(r, other, depth)
	return equal == (op == syntax.EQL), err
}

func (r *record) Binary(op syntax.Token, y starlark.Value, side starlark.Side) (starlark.Value, error) {
	merged, err := r.Struct.Binary(op, plainStruct(y), side)
	if s, ok := merged.(*starlarkstruct.Struct); ok {
		return &record{Struct: s}, nil
	}
	return merged, err
}

func plainStruct(v starlark.Value) starlark.Value {
	if r, ok := v.(*record); ok {
		return r.Struct
	}
	return v
}
