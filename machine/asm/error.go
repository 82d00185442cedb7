package asm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/machine/fault"
)

// maxErrors is the number of errors after which assembly stops.
const maxErrors = 20

// Error is one fault in a text.
type Error struct {
	Name    string // as given to Assemble
	Line    int    // from 1
	Column  int    // from 1, in characters
	Source  string // the whole line
	Message string

	// other is a second line that the message names, in its last words.
	other fault.Place
}

// Worded returns the message with any other line that it mentions named by
// name, as a script does that holds the text among its own lines.
func (e *Error) Worded(name fault.Namer) string {
	if e.other.Line == 0 || name == nil {
		return e.Message
	}
	return strings.TrimSuffix(e.Message, e.other.Name()) + name(e.other)
}

// Error gives "name:line:column: message", then the excerpt.
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", cmp.Or(e.Name, "<asm>"), e.Line, e.Column, strings.TrimSuffix(e.Message+"\n"+e.Excerpt(), "\n"))
}

// Excerpt returns two indented lines: the source line, or as much of a long
// one as is near the fault, and a caret under the column. It is empty if the
// fault is in no one line.
func (e *Error) Excerpt() string {
	const reach = 80
	line := []rune(strings.ReplaceAll(e.Source, "\t", " "))
	at := min(max(e.Column-1, 0), len(line))
	before, after := string(line[max(at-reach, 0):at]), string(line[at:min(at+reach, len(line))])
	if at > reach {
		before = "..." + before
	}
	if at+reach < len(line) {
		after += "..."
	}
	before = strings.TrimLeft(before, " ")
	if before+after == "" {
		return ""
	}
	const indent = "    "
	return indent + strings.TrimRight(before+after, " ") + "\n" + indent + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// ErrorList holds the faults of one text, in the order of their lines. It is
// never empty, and [errors.As] finds its first [*Error].
type ErrorList []*Error

func (l ErrorList) Error() string {
	texts := make([]string, len(l))
	for i, e := range l {
		texts[i] = e.Error()
	}
	return strings.Join(texts, "\n")
}

// Unwrap returns the errors in the list.
func (l ErrorList) Unwrap() []error {
	all := make([]error, len(l))
	for i, e := range l {
		all[i] = e
	}
	return all
}

// position is a place in the source.
type position struct{ line, offset int }

// errorAt records a fault. If the message names another line, that is its
// last argument, a [fault.Place], and ends the format as %v.
func (a *assembler) errorAt(at position, format string, args ...any) {
	message, other := wording(format, args)
	a.record(at, message, other)
}

func wording(format string, args []any) (message string, other fault.Place) {
	if n := len(args); n > 0 {
		if place, ok := args[n-1].(fault.Place); ok {
			other, args = place, append(args[:n-1:n-1], place.Name())
		}
	}
	return fmt.Sprintf(format, args...), other
}

func (a *assembler) record(at position, message string, other fault.Place) {
	if a.stopped {
		return
	}
	source := a.program.Source
	start := strings.LastIndexByte(source[:at.offset], '\n') + 1
	line, _, _ := strings.Cut(source[start:], "\n")
	column := utf8.RuneCountInString(source[start:at.offset]) + 1
	a.errors = append(a.errors, &Error{a.program.Name, at.line, column, line, message, other})
	a.stopped = len(a.errors) == maxErrors && !a.fromMachineCode()
}

// report records the fault that p found, if any.
func (a *assembler) report(p *parser) {
	if p.failed() {
		a.record(position{p.line, p.problemAt}, p.problem, p.problemOther)
	}
}

func (a *assembler) sortedErrors() ErrorList {
	slices.SortStableFunc(a.errors, func(x, y *Error) int { return x.Line - y.Line })
	return a.errors
}

// longestQuote is the most of the user's text that a message repeats.
const longestQuote = 80

// clip shortens the user's text for a message.
func clip(text string) string {
	if len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "..."
	}
	return text
}

// hint names the nearest candidate. The search is quadratic in the name's
// length, so long names get none.
func hint(name string, candidates []string) string {
	if len(name) > longestQuote {
		return ""
	}
	return suggest.Hint(name, candidates)
}

// names spells each of the values.
func names[T fmt.Stringer](values []T) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = v.String()
	}
	return list
}
