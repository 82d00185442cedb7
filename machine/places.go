package machine

import (
	"cmp"
	"errors"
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
	if in == nil {
		return fault.Place{}
	}
	return withFunction(p, fault.Place{Line: in.Line, PC: in.Addr, Script: in.Script})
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
		// The compiler names data after functions, and such a name demangles to the function's.
		if !inText(p, symbol.Addr) {
			continue
		}
		full := demangled(symbol.Name)
		if full == name || strings.HasSuffix(full, "::"+name) {
			addresses = append(addresses, symbol.Addr)
		}
		known = append(known, FunctionName(symbol.Name))
	}
	if addresses == nil {
		return nil, fmt.Errorf("the program has no symbol %s%s", name, cmp.Or(suggest.Hint(name, known), listFunctions(known, name)))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

// inText reports whether an address lies between a program's first instruction
// or header and the end of its text.
func inText(p *isa.Program, addr uint64) bool {
	start := p.End
	if len(p.Headers) > 0 {
		start = p.Headers[0].Addr
	}
	if len(p.Bodies) > 0 {
		start = min(start, p.Bodies[0].Instructions[0].Addr)
	}
	return start <= addr && addr <= p.End
}

// listFunctions words a hint for a name that is like no symbol. It lists the
// functions that have it in their names or, if there are none, the first few.
func listFunctions(symbols []string, name string) string {
	const mostListed = 8
	var all, containing []string
	seen := map[string]bool{}
	for _, symbol := range symbols {
		if seen[symbol] || (isa.Symbol{Name: symbol}).Local() {
			continue
		}
		seen[symbol] = true
		all = append(all, symbol)
		if strings.Contains(symbol, name) {
			containing = append(containing, symbol)
		}
	}
	listed := containing
	if listed == nil {
		listed = all
	}
	if len(listed) > mostListed {
		listed = append(listed[:mostListed], "...")
	}
	if listed == nil {
		return ""
	}
	return "; it has " + strings.Join(listed, ", ")
}

// FindBody returns the place where a block enters a program at a label. A
// compiler makes a C++ function of each body, whose name will do too. The label
// may be "" if the program has one body.
func FindBody(p *isa.Program, label string) (isa.Entry, error) {
	if p == nil {
		return isa.Entry{}, errors.New("there is no program")
	}
	entry, err := p.Entry(label)
	if err == nil || label == "" || !p.Compiled {
		return entry, err
	}
	addr, symbolErr := findFunction(p, label)
	if symbolErr != nil {
		return isa.Entry{}, symbolErr
	}
	if entry, ok := bodyAt(p, addr); ok {
		return entry, nil
	}
	return isa.Entry{}, fmt.Errorf("%s is not the body of a vector or memory block: m.call runs other functions", label)
}

// findFunction is findSymbol for a name that must have one address.
func findFunction(p *isa.Program, name string) (uint64, error) {
	addresses, err := findSymbol(p, name)
	if err != nil {
		return 0, err
	}
	if len(addresses) > 1 {
		return 0, fmt.Errorf("%d functions are called %s: choose one by its mangled symbol", len(addresses), name)
	}
	return addresses[0], nil
}

// bodyAt returns the instruction of a vector or memory block's body at an address.
func bodyAt(p *isa.Program, addr uint64) (isa.Entry, bool) {
	for _, body := range p.Bodies {
		if i := body.At(addr); i != isa.OutOfBody {
			return isa.Entry{Body: body, Start: i}, true
		}
	}
	return isa.Entry{}, false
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
		r.program.blameMissingData(x)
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
				place.Script = in.Script
			}
			break
		}
	}
	return place
}
