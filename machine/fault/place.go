package fault

import (
	"fmt"
	"slices"
)

// Place says where an instruction or a header stands, in each of the ways that
// are known. A zero field is not known.
//
// Whoever raises an exception gives the line and the address. The machine adds
// the symbol, and a script's host the script's line, with [Exception.Locate].
type Place struct {
	// Line counts from 1 in the assembly text.
	Line int
	// PC is the address of the instruction or header.
	PC uint64
	// Symbol is the function that holds PC, named for people, and Offset is how far
	// PC lies past its start.
	Symbol string
	Offset uint64
	Script ScriptLine

	// Program is the *isa.Program of a header's place. A tile or ACC remembers
	// where it was made, and that may be in another program than the one that
	// raises. It is nil for an instruction, which is always in the running body.
	Program any
}

// ScriptLine is the line of a script that wrote or built an instruction. The
// zero ScriptLine means that there is none.
type ScriptLine struct {
	File string
	Line int
}

// IsValid reports whether the line is known.
func (s ScriptLine) IsValid() bool { return s.Line > 0 }

// String returns "file:line", or "" for the zero ScriptLine.
func (s ScriptLine) String() string {
	if !s.IsValid() {
		return ""
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Function returns the symbol and the offset, as "main+0x1c", or "" if the
// symbol is not known.
func (p Place) Function() string {
	if p.Symbol == "" || p.Offset == 0 {
		return p.Symbol
	}
	return fmt.Sprintf("%s+%#x", p.Symbol, p.Offset)
}

// Name names the place so that it reads well after "on" or "at": "line 7",
// "line 7 (main+0x1c)", "main+0x1c" or "address 0x1001c".
func (p Place) Name() string {
	switch {
	case p.Line != 0 && p.Symbol != "":
		return fmt.Sprintf("line %d (%s)", p.Line, p.Function())
	case p.Line != 0:
		return fmt.Sprintf("line %d", p.Line)
	case p.Symbol != "":
		return p.Function()
	case p.PC != 0:
		return fmt.Sprintf("address %#x", p.PC)
	case p.Script.Line != 0:
		return p.Script.String()
	}
	return "a block that the host ran"
}

// Namer puts a place into words. A nil Namer uses [Place.Name].
type Namer func(Place) string

func (name Namer) of(p Place) string {
	if name == nil {
		return p.Name()
	}
	return name(p)
}

// phrase is a text that has not been put into words yet, so that the places
// among its arguments can still be completed and named in another way.
type phrase struct {
	format string
	args   []any
}

// words formats the phrase, with each [Place] among its arguments named.
func (p phrase) words(name Namer) string {
	args := slices.Clone(p.args)
	for i, arg := range args {
		if place, ok := arg.(Place); ok {
			args[i] = name.of(place)
		}
	}
	return fmt.Sprintf(p.format, args...)
}

// then returns the phrase followed by another.
func (p phrase) then(format string, args ...any) phrase {
	return phrase{p.format + format, slices.Concat(p.args, args)}
}

// located returns the phrase with each of its places completed.
func (p phrase) located(complete func(Place) Place) phrase {
	args := slices.Clone(p.args)
	for i, arg := range args {
		if place, ok := arg.(Place); ok {
			args[i] = complete(place)
		}
	}
	return phrase{p.format, args}
}

// mentionsPlace reports whether any argument is a [Place].
func (p phrase) mentionsPlace() bool {
	return slices.ContainsFunc(p.args, func(arg any) bool {
		_, ok := arg.(Place)
		return ok
	})
}
