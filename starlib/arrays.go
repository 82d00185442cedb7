package starlib

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// NewArray returns a script's array that holds a copy of values, with the
// element type that matches T. Without a shape it has one dimension.
func NewArray[T memory.Number](values []T, shape ...int) (starlark.Value, error) {
	return NewArrayAs(elementType[T](), values, shape...)
}

// NewArrayAs is [NewArray] with the values converted to t, which may be a type
// that Go lacks, such as bf16. A float rounds to nearest even, and a value that
// does not fit is an error.
func NewArrayAs[T memory.Number](t dtype.Type, values []T, shape ...int) (starlark.Value, error) {
	if !slices.Contains(dtype.All(), t) {
		return nil, fmt.Errorf("%d is no element type", uint8(t))
	}
	a, err := arrays.FromBytes(elementType[T](), memory.BytesOf(values)).To(context.Background(), t)
	if err == nil && len(shape) > 0 {
		a, err = a.Reshape(shape...)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// ArrayOf returns a copy of the elements of a script's array, region or tile, in
// row-major order, and its shape. The array's type need not be T, so f16 and
// bf16 can be read as float32. It is an error if that would change a value, or
// if an element is unwritten.
func ArrayOf[T memory.Number](v starlark.Value) (values []T, shape []int, err error) {
	if v == nil {
		return nil, nil, errors.New("got no value, want an array")
	}
	var given arrays.Arg
	if err := given.Unpack(v); err != nil {
		return nil, nil, err
	}
	converted, err := given.To(context.Background(), elementType[T]())
	if err != nil {
		return nil, nil, err
	}
	if exact, _ := converted.EqualExactly(given.Array); !exact { // Both are readable.
		return nil, nil, fmt.Errorf("%s cannot hold this array of %s exactly: read it as a wider type", converted.DType(), given.DType())
	}
	values = make([]T, converted.Len())
	_, err = binary.Decode(converted.Storage().Bytes(), binary.LittleEndian, values)
	return values, converted.Shape(), err
}

var typeOfKind = map[reflect.Kind]dtype.Type{
	reflect.Int8: dtype.I8, reflect.Int16: dtype.I16, reflect.Int32: dtype.I32, reflect.Int64: dtype.I64,
	reflect.Uint8: dtype.U8, reflect.Uint16: dtype.U16, reflect.Uint32: dtype.U32, reflect.Uint64: dtype.U64,
	reflect.Float32: dtype.F32, reflect.Float64: dtype.F64,
}

func elementType[T memory.Number]() dtype.Type { return typeOfKind[reflect.TypeFor[T]().Kind()] }
