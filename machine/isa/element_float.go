package isa

import "example.com/lxsh/machine/floats"

func (e *Env) format() *floats.Format { return e.In.Src[0].Type.Format() }

func unary(name string, fn func(*floats.Format, *floats.Env, uint64) uint64) operation {
	return operation{name, func(e *Env, a, _, _ uint64) uint64 { return fn(e.format(), &e.Env, a) }}
}

func binary(name string, fn func(*floats.Format, *floats.Env, uint64, uint64) uint64) operation {
	return operation{name, func(e *Env, a, b, _ uint64) uint64 { return fn(e.format(), &e.Env, a, b) }}
}

func ternary(name string, fn func(*floats.Format, *floats.Env, uint64, uint64, uint64) uint64) operation {
	return operation{name, func(e *Env, a, b, c uint64) uint64 { return fn(e.format(), &e.Env, a, b, c) }}
}

var (
	fadd = binary("fadd", (*floats.Format).Add)
	fmax = binary("fmax", (*floats.Format).Max)
	fmin = binary("fmin", (*floats.Format).Min)
)

func fclass(e *Env, a, _, _ uint64) uint64 { return e.format().Class(a) }

func floatCompare(name string, holds []floats.Order, signalling bool) operation {
	var set uint64
	for _, order := range holds {
		set |= 1 << order
	}
	return operation{name, func(e *Env, a, b, _ uint64) uint64 {
		return set >> e.format().Compare(&e.Env, a, b, signalling) & 1
	}}
}
