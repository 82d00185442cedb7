package isa

import "strings"

// This file holds the vocabulary in which the table_*.go files write rows.

func source(name string, types TypeSet) Arg { return Arg{Name: name, Types: types} }

func (a Arg) modified(m Modifier) Arg {
	a.Modifier = m
	return a
}

func (a Arg) shifted(lo, hi int) Arg {
	a.MinShift, a.MaxShift = uint8(lo), uint8(hi)
	return a
}

func (a Arg) optional() Arg {
	a.Optional = true
	return a
}

func number(name string, lo, hi int64) Arg {
	return Arg{Kind: ImmediateArg, Name: name, Min: lo, Max: hi, Step: 1}
}

func unsignedImm(bits int) Arg { return number("imm", 0, 1<<bits-1) }
func signedImm(bits int) Arg   { return number("imm", -1<<(bits-1), 1<<(bits-1)-1) }

// scaled returns an immediate that is written in bytes and encoded in elements.
func (a Arg) scaled(size int) Arg {
	n := int64(size)
	a.Min, a.Max, a.Step = a.Min*n, a.Max*n, n
	return a
}

var (
	address  = Arg{Kind: AddressArg, Name: "address"}
	label    = Arg{Kind: LabelArg, Name: "label"}
	fieldAt  = number("M", 0, 63)
	fieldLen = number("N", 1, 64)
)

// operation is an element function under the name that the engine knows it by.
type operation struct {
	name string
	fn   Element
}

// row returns a computation whose destinations follow from its form.
func row(name string, o operation, doc string, args ...Arg) Op {
	op := Op{Name: name, Operation: o.name, Fn: o.fn, Doc: doc, Args: args, Dest: ScalarDest}
	if f := FormOf(name); f == Vector || f == Long {
		op.Dest = AnyDest
	}
	return op
}

func (op Op) as(c Class) Op {
	op.Class = c
	return op
}

func (op Op) to(d DestKind) Op {
	op.Dest = d
	return op
}

func (op Op) in(blocks KindSet) Op {
	op.Blocks = blocks
	return op
}

func (op Op) checked(c OperandCheck) Op {
	op.Check = c
	return op
}

func (op Op) packing() Op {
	op.packs = true
	return op
}

func (op Op) saturating() Op {
	op.Saturates = true
	return op
}

func (op Op) rounding() Op {
	op.Rounds, op.Saturates = true, true
	return op
}

func section(name string, ops ...Op) []Op {
	for i := range ops {
		ops[i].Section = name
	}
	return ops
}

// longTwins returns the l. form of each vector instruction that has one.
func longTwins(vector []Op) []Op {
	var twins []Op
	for _, op := range vector {
		switch op.Class {
		case Compute, Compare, Load, Store, Atomic:
			op.Name = "l." + strings.TrimPrefix(op.Name, "v.")
			twins = append(twins, op)
		}
	}
	return append(twins, section("Add, subtract, logic",
		row("l.addli", add, "L + imm, with a 32-bit immediate.", source("L", IntegerTypes), unsignedImm(32)).in(anyBody))...)
}
