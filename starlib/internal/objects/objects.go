// Package objects gives scripts the machine: its memory, registers and tiles,
// programs, runs, groups, lanes, bridge entries and exceptions.
//
// Every object is a live view. It holds a reference into package machine and
// no state of its own, so it is made only when a script asks for it, and
// freezing it changes nothing. Views are small comparable structs, which is
// what makes two views of one thing equal in Starlark.
//
// All that comes of one call such as m.vpar shares a [launch], whose
// [positions.Source] leads from a line of assembly back to the line of the
// script. Package display lays out what the objects print.
package objects

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
)

// Globals returns the builtins that make machines and programs.
func Globals(session *Session) []bind.Global {
	host := session.Host
	return []bind.Global{
		machineGlobal(session),
		asmGlobal(host),
		readELFGlobal(host),
		writeELFGlobal(host),
		checkGlobal(session),
		compareGlobal(),
		tableGlobal("mnemonics", "Lists the mnemonic of every instruction. `help` explains each.", `assert.true("v.add" in mnemonics())`,
			isa.Ops, func(op *isa.Op) string { return op.Name }),
		tableGlobal("rules", "Lists the id of every rule that a block can break, in order of precedence. `help` explains each.", `assert.true("tile-size" in rules())`,
			fault.Rules, fault.Rule.String),
	}
}

func tableGlobal[T any](name, text, example string, rows func() []T, key func(T) string) bind.Global {
	return bind.Global{Doc: bind.Doc{Name: name, Params: "()", Text: text, Example: example}, Call: func(c *bind.Call) (starlark.Value, error) {
		var names []starlark.Value
		for _, row := range rows() {
			names = append(names, starlark.String(key(row)))
		}
		return starlark.NewList(names), c.Unpack()
	}}
}

// Types documents the objects, in the order of the reference page.
func Types() []bind.TypeDoc {
	return []bind.TypeDoc{
		machineClass.Describe(), memoryClass.Describe(), regionClass.Describe(), fifoClass.Describe(),
		{Doc: ggprsDoc}, {Doc: ssrsDoc}, tilesClass.Describe(), tileClass.Describe(),
		programClass.Describe(), bodyClass.Describe(), findingClass.Describe(),
		runClass.Describe(), callClass.Describe(), headerClass.Describe(), {Doc: groupsDoc}, groupClass.Describe(), {Doc: lanesDoc}, laneClass.Describe(), entryClass.Describe(),
		breakpointClass.Describe(), watchClass.Describe(), stopClass.Describe(),
		{Doc: traceDoc}, eventClass.Describe(), touchClass.Describe(), statsClass.Describe(), measurementClass.Describe(),
		{Doc: whyDoc}, whyStepClass.Describe(),
		exceptionClass.Describe(), siteClass.Describe(),
	}
}

// field returns the record of an attribute that can always be read.
func field[T any](name, text string, get func(T) starlark.Value) bind.Member[T] {
	return fallible(name, text, func(v T) (starlark.Value, error) { return get(v), nil })
}

// fallible returns the record of an attribute that is not always there to read.
func fallible[T any](name, text string, get func(T) (starlark.Value, error)) bind.Member[T] {
	return bind.Member[T]{Doc: bind.Doc{Name: name, Text: text}, Get: get}
}

// sourceText documents the attribute source, which many objects have.
const sourceText = "in its author's terms: the script's line such as `\"flash.star:24\"`, or in compiled code the function and offset such as `\"main+0x1c\"`."

// sourceField returns the attribute source of something that stands at a place.
func sourceField[T any](subject string, label func(T) string) bind.Member[T] {
	return field("source", "Where "+subject+" stands, "+sourceText, func(v T) starlark.Value { return textOrNone(label(v)) })
}

// equalFields compares two values by all their fields but those that depend on
// the surroundings: on where the script's calls stand, or on the tiles that
// earlier blocks left. What two calls did can then be equal.
func equalFields[T starlark.Value](class *bind.Class[T], op syntax.Token, x T, y starlark.Value) (bool, error) {
	compared := bind.Class[T]{Doc: class.Doc}
	for _, member := range class.Members {
		if !strings.HasSuffix(member.Name, "source") && member.Name != "tile_bytes_peak" {
			compared.Members = append(compared.Members, member)
		}
	}
	return compared.Compare(op, x, y)
}

func unsigned(n uint64) starlark.Value { return starlark.MakeUint64(n) }
func integer(n int) starlark.Value     { return starlark.MakeInt(n) }
func str(s string) starlark.Value      { return starlark.String(s) }

// optional returns v, or None if it does not apply.
func optional(v starlark.Value, applies bool) starlark.Value {
	if !applies {
		return starlark.None
	}
	return v
}

func lineOrNone(line int) starlark.Value    { return optional(integer(line), line != 0) }
func indexOrNone(index int) starlark.Value  { return optional(integer(index), index != fault.None) }
func textOrNone(text string) starlark.Value { return optional(str(text), text != "") }
