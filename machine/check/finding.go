package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Finding is an exception that a program raises, or may.
type Finding struct {
	// File is the program's name, if it has one.
	File string
	// Place is that of the header or instruction. It has a symbol only in a
	// compiled program, where a label is a function's name.
	fault.Place
	Rule    fault.Rule
	Message string

	// Conditional is set if data decides whether the fault is reached. The
	// message then says how.
	Conditional bool

	// wording is the message before its places were put into words.
	wording wording
}

// wording is a message with a placeholder for each place that it mentions. It
// holds no slice or pointer, so that findings can be compared with ==.
type wording struct {
	text string
	// places has room for an exception's own place, the branches that lead
	// there, and a header.
	places [1 + maxNamedDecisions + 1]fault.Place
}

const placeholder = "\x00"

// add appends the message of an exception.
func (w *wording) add(x *fault.Exception) {
	n := strings.Count(w.text, placeholder)
	bare := x.Locate(nil, func(p fault.Place) string {
		// Locate goes on to name the places of the hint, for which there may be no room.
		if n < len(w.places) {
			w.places[n] = p
		}
		n++
		return placeholder
	})
	w.text += bare.Message
}

func (w *wording) words(name fault.Namer) string {
	text := w.text
	for _, place := range w.places[:strings.Count(text, placeholder)] {
		text = strings.Replace(text, placeholder, name(place), 1)
	}
	return text
}

func newFinding(x *fault.Exception, at fault.Place) Finding {
	f := Finding{Place: at, Rule: x.Rule, Message: x.Message}
	f.wording.add(x)
	return f
}

func headerPlace(h *isa.Header) fault.Place { return fault.Place{Line: h.Line, PC: h.Addr} }

func instructionPlace(in *isa.Instruction) fault.Place { return machine.PlaceOf(nil, in) }

// String returns "file:line: kind [rule]: message", and then the function if it is known.
func (f Finding) String() string {
	x := fault.Exception{Rule: f.Rule, Message: f.Message}
	text := fmt.Sprintf("%s:%d: %s", cmp.Or(f.File, "<asm>"), f.Line, x.Summary())
	if f.Symbol != "" {
		return text + " (in " + f.Function() + ")"
	}
	return text
}

// Worded returns the message with the other places that it mentions named by name.
func (f Finding) Worded(name fault.Namer) string {
	if name == nil || f.wording.text == "" {
		return f.Message
	}
	return f.wording.words(name)
}

// remark adds a remark in brackets to the message. Its arguments may be places.
func (f *Finding) remark(format string, args ...any) {
	x := fault.New(f.Rule, " ("+format+")", args...)
	f.wording.add(x)
	f.Message += x.Message
}

// findingKey tells the findings of one program apart.
type findingKey struct {
	line    int
	rule    fault.Rule
	message string
}

func (f *Finding) key() findingKey { return findingKey{f.Line, f.Rule, f.Message} }

// findingList keeps the first finding of each line and rule. A header may run
// many times, and would otherwise repeat its fault with other numbers.
type findingList struct {
	list []Finding
	seen map[findingKey]bool
}

func (l *findingList) add(found ...Finding) {
	for _, f := range found {
		key := findingKey{line: f.Line, rule: f.Rule}
		if l.seen[key] {
			continue
		}
		if l.seen == nil {
			l.seen = map[findingKey]bool{}
		}
		l.seen[key] = true
		l.list = append(l.list, f)
	}
}

// finish sorts a program's findings, drops those that repeat, and names their
// file and function.
func finish(p *isa.Program, found []Finding) []Finding {
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	found = slices.CompactFunc(found, func(a, b Finding) bool { return a.key() == b.key() })
	for i := range found {
		f := &found[i]
		f.File = p.Name
		if p.Compiled {
			f.Place = machine.PlaceOf(p, &isa.Instruction{Line: f.Line, Addr: f.PC})
		}
	}
	return found
}
