package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// maxNameLength is the most bytes that a function's name takes in a message.
const maxNameLength = 80

// FunctionName returns a symbol as people know it. A C++ name is demangled and
// loses its parameters and template arguments, which run to hundreds of
// characters. A name that is still long is cut short.
func FunctionName(symbol string) string {
	name := demangled(symbol)
	if len(name) > maxNameLength {
		return strings.ToValidUTF8(name[:maxNameLength-3], "") + "..."
	}
	return name
}

func demangled(symbol string) string {
	// The limit on length, a power of two, stops a name that refers to itself
	// from growing without end.
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(12))
}

// PlaceOf returns all that is known of where an instruction of a program stands.
// The instruction of an [Event] that stands for a header will do too. The
// program may be nil.
func PlaceOf(p *isa.Program, in *isa.Instruction) fault.Place {
	return withFunction(p, fault.Place{Line: in.Line, PC: in.Addr, Script: fault.ScriptLine(in.Script)})
}

func withFunction(p *isa.Program, place fault.Place) fault.Place {
	if p == nil {
		return place
	}
	if symbol, ok := p.FunctionAt(place.PC); ok {
		place.Symbol, place.Offset = FunctionName(symbol.Name), place.PC-symbol.Addr
	}
	return place
}

// findSymbol returns the address of the symbol with a name, or else those of all
// the C++ functions that are called so. The program may be nil.
func findSymbol(p *isa.Program, name string) ([]uint64, error) {
	if p == nil {
		return nil, fmt.Errorf("the block is part of no program, so it has no symbol %s", name)
	}
	if addr, ok := p.AddressOf(name); ok {
		return []uint64{addr}, nil
	}
	var addresses []uint64
	var known []string
	for _, symbol := range p.Symbols {
		full := demangled(symbol.Name)
		if full == name || strings.HasSuffix(full, "::"+name) {
			addresses = append(addresses, symbol.Addr)
		}
		known = append(known, FunctionName(symbol.Name))
	}
	if addresses == nil {
		return nil, fmt.Errorf("the program has no symbol %s%s", name, suggest.Hint(name, known))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

// text returns the program that the block or its body comes from, or nil.
func (r *Run) text() *isa.Program {
	switch {
	case r.program != nil:
		return r.program.program
	case r.header.Entry.Body != nil:
		return r.header.Entry.Body.Program
	}
	return nil
}

// locate completes the places of an exception, and adds the call stack.
func (r *Run) locate(x *fault.Exception) *fault.Exception {
	inCall := r.program != nil && r.program.call != nil
	elsewhere := func(place fault.Place) bool { return place.Program != nil && place.Program != any(r.text()) }
	name := func(place fault.Place) string {
		if elsewhere(place) {
			return place.Name() + " of an earlier program"
		}
		return place.Name()
	}
	x = x.Locate(func(place fault.Place) fault.Place {
		if elsewhere(place) {
			return place
		}
		place = r.completeInBody(place)
		// Outside a call a label is seldom a function, and the line says enough.
		if inCall && (place.PC != 0 || place.Line != 0) {
			return withFunction(r.text(), place)
		}
		return place
	}, name)
	if r.program != nil {
		x.Calls = r.program.Calls()
		r.program.blameStack(x)
	}
	return x
}

// completeInBody fills in a place that names an instruction of the block's
// body, perhaps only by its line or only by its address.
func (r *Run) completeInBody(place fault.Place) fault.Place {
	body := r.header.Entry.Body
	if body == nil || place.Line == 0 && place.PC == 0 {
		return place
	}
	for i := range body.Instructions {
		in := &body.Instructions[i]
		if (place.Line == 0 || place.Line == in.Line) && (place.PC == 0 || place.PC == in.Addr) {
			place.Line, place.PC = in.Line, in.Addr
			if place.Script == (fault.ScriptLine{}) {
				place.Script = fault.ScriptLine(in.Script)
			}
			break
		}
	}
	return place
}
