package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// typeAt returns an item of a list of types that may be short or empty.
func typeAt(types []dtype.Type, i int) dtype.Type {
	if i < len(types) {
		return types[i]
	}
	return 0
}

// encodeStarts replaces the start of each typed result, in a dict of results,
// with its bits. An untyped result takes its start as bits already, which is
// never what someone means by a number other than 0 if it reduces floats.
func (call *blockCall) encodeStarts(code *KernelCode) error {
	for i, reg := range call.results.keys {
		start := call.results.values[i]
		if t := typeAt(code.ResultTypes, i); t != 0 {
			bits, err := arrays.Encode(t, start)
			if err != nil {
				return fmt.Errorf("results[%q]: %w", reg, err)
			}
			call.results.values[i] = starlark.MakeInt64(t.Int64(bits))
			continue
		}
		bits, err := toWord(start)
		if t := typeAt(code.FloatResults, i); t != 0 && (err != nil || bits != 0) {
			return fmt.Errorf("results[%q]: the kernel reduces %s values into a result that has no type, so the start %s would be read as bits: "+
				"declare the result with k.result(%[2]s), and its start and its value are plain numbers", reg, t, start)
		}
	}
	return nil
}

// result returns the number that the bits of output GGPR i stand for.
func (l *launch) result(i int, bits uint64) starlark.Value {
	if t := typeAt(l.kernel.ResultTypes, i); t != 0 {
		return arrays.Number(t, bits&t.Mask())
	}
	return unsigned(bits)
}

func (r Run) results() starlark.Value {
	var values []starlark.Value
	for i, bits := range r.core().Results() {
		values = append(values, r.result(i, bits))
	}
	return bind.FrozenList(values, func(v starlark.Value) starlark.Value { return v })
}
