package positions

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// statement is a line of a program that holds an instruction or a header.
type statement struct {
	fault.Place
	// follows says that the line before it was built by the same line of the
	// script, and that no branch leads here.
	follows bool
}

// listStatements returns the statements of a program in the order of their
// lines. Their places lack the function, since naming one takes time.
func listStatements(p *isa.Program) []statement {
	var all []statement
	addBody := func(body *isa.Body) {
		isTarget := map[int]bool{}
		for _, index := range body.Labels {
			isTarget[index] = true
		}
		for i := range body.Instructions {
			in := &body.Instructions[i]
			follows := i > 0 && in.Script.IsValid() && in.Script == body.Instructions[i-1].Script && !isTarget[i]
			if !in.Implied {
				all = append(all, statement{machine.PlaceOf(nil, in), follows})
			}
		}
	}
	for _, h := range p.Headers {
		all = append(all, statement{Place: fault.Place{Line: h.Line, PC: h.Addr}})
		if h.Kind.Family() == isa.ScalarFamily {
			addBody(h.Body)
		}
	}
	for _, body := range p.Bodies {
		addBody(body)
	}
	slices.SortStableFunc(all, func(a, b statement) int { return a.Line - b.Line })
	return all
}

func (s *Source) statements() []statement {
	s.listOnce.Do(func() {
		if s.Program != nil {
			s.listed = listStatements(s.Program)
		}
	})
	return s.listed
}

// placeOf returns the address of a line and, in a built kernel, the line of the
// script that made it. A line that holds no statement has only its number.
func (s *Source) placeOf(line int) fault.Place {
	all := s.statements()
	i, found := slices.BinarySearchFunc(all, line, func(st statement, line int) int { return st.Line - line })
	if !found {
		return fault.Place{Line: line}
	}
	return all[i].Place
}

// function returns the place of a line with its function, if a compiler wrote
// the program. In assembly that a person wrote, the line says more.
func (s *Source) function(line int) (place fault.Place, ok bool) {
	if s.Program == nil || !s.Program.Compiled {
		return place, false
	}
	pc := s.placeOf(line).PC
	symbol, ok := s.Program.FunctionAt(pc)
	if !ok || pc == 0 {
		return place, false
	}
	name, known := s.functions.Load(symbol.Name)
	if !known {
		name = machine.FunctionName(symbol.Name)
		s.functions.Store(symbol.Name, name)
	}
	return fault.Place{Line: line, PC: pc, Symbol: name.(string), Offset: pc - symbol.Addr}, true
}

// Label names a line of the assembly in its author's terms, as the attribute
// source shows it: "main+0x1c" in compiled code, and otherwise the file and
// line, such as "flash.star:24". Assembly that a script put together, and a
// block without any, have the line of the call that ran them. It is "" if
// nothing is known.
func (s *Source) Label(line int) string {
	if place, ok := s.function(line); ok {
		return place.Function()
	}
	at := s.Position(line, 0)
	if !at.IsValid() {
		at = s.Call()
	}
	if !at.IsValid() {
		return ""
	}
	return at.String()
}

// LabelOf is [Source.Label] for the place of an exception, which for a kernel's
// requirement is not the line that built the instruction.
func (s *Source) LabelOf(p fault.Place) string { return cmp.Or(p.Script.String(), s.Label(p.Line)) }

// Row names the row of statistics that a line adds to: its function in compiled
// code, and otherwise its label.
func (s *Source) Row(line int) string {
	if place, ok := s.function(line); ok {
		return place.Symbol
	}
	return cmp.Or(s.Label(line), fmt.Sprintf("line %d", line))
}

// Name is a [fault.Namer]. It words a place for a message, and says in which
// text the number of the line counts.
func (s *Source) Name(p fault.Place) string {
	if p.Line == 0 {
		return p.Name()
	}
	if p.Program != nil && p.Program != any(s.Program) { // It made a tile or filled ACC.
		return p.Name() + " of an earlier program"
	}
	at := s.Position(p.Line, 0)
	name := fmt.Sprintf("line %d of the assembly", p.Line)
	switch {
	case s.Verbatim(p.Line):
		name = fmt.Sprintf("line %d of %s", at.Line, at.Filename())
	case at.IsValid():
		return fmt.Sprintf("%s (%s)", s.LabelOf(p), name)
	}
	if place, ok := s.function(p.Line); ok {
		return fmt.Sprintf("%s (line %d)", place.Function(), p.Line)
	}
	if p.Symbol != "" {
		return fmt.Sprintf("%s (%s)", name, p.Function())
	}
	return name
}

// Lines returns the lines of the assembly at which to stop for a label. The
// label may leave out the folders before a file's name. Of the instructions that
// one line of a script built in a row, only the first is listed.
func (s *Source) Lines(label string) ([]int, error) {
	var lines []int
	var known []string
	for _, st := range s.statements() {
		own := s.Label(st.Line)
		if st.follows || own == "" {
			continue
		}
		// A message about a compiled program gives both a function and a line of its file.
		if endsInLabel(own, label) || s.Program.Compiled && endsInLabel(s.WrittenAt(st.Line), label) {
			lines = append(lines, st.Line)
		}
		known = append(known, own)
	}
	if lines == nil {
		return nil, fmt.Errorf("no instruction of this run comes from %s%s", label, nearestLabels(label, known))
	}
	return lines, nil
}

// endsInLabel reports whether a label is another, perhaps without some of its folders.
func endsInLabel(full, label string) bool {
	return full == label || strings.HasSuffix(filepath.ToSlash(full), "/"+filepath.ToSlash(label))
}

// nearestLabels words a hint for a label that has no instruction. The builder
// folds some lines into others, so it names the nearest line of the same file.
func nearestLabels(label string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	file, line := splitLabel(label)
	nearest, distance := "", math.MaxInt
	for _, other := range known {
		otherFile, otherLine := splitLabel(other)
		if d := max(otherLine-line, line-otherLine); otherLine > 0 && filepath.Base(otherFile) == filepath.Base(file) && d < distance {
			nearest, distance = other, d
		}
	}
	if nearest == "" {
		return "; its first comes from " + known[0]
	}
	return "; the nearest line that has one is " + nearest
}

// splitLabel returns the file and line of a label, or the line 0 if it has none.
func splitLabel(label string) (file string, line int) {
	colon := strings.LastIndexByte(label, ':')
	line, err := strconv.Atoi(label[colon+1:])
	if colon < 0 || err != nil {
		return label, 0
	}
	return label[:colon], line
}

// IsLabel reports whether a text names a line or an offset, and not a symbol.
func IsLabel(text string) bool {
	_, line := splitLabel(text)
	return line > 0 || strings.Contains(text, "+0x")
}

// LineAt returns the line of the instruction or header at an address.
func (s *Source) LineAt(address uint64) (int, error) {
	for _, st := range s.statements() {
		if st.PC == address {
			return st.Line, nil
		}
	}
	return 0, fmt.Errorf("no instruction or header starts at %#x", address)
}

// Aside returns a line's label in parentheses, after a blank, if the line is one
// that a builder or a compiler wrote. Its number then says little. For any other
// line it returns "".
func (s *Source) Aside(line int) string {
	if _, compiled := s.function(line); !compiled && s.placeOf(line).Script.Line == 0 {
		return ""
	}
	return " (" + s.Label(line) + ")"
}
