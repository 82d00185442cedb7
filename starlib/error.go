package starlib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/starlib/internal/asserts"
	"example.com/lxsh/starlib/internal/bind"
)

// Error is a script's failure. It prints like a compiler's message: the place
// and what went wrong, the details, and the calls that led there. [errors.As]
// reaches through it to the cause, such as a machine's exception.
type Error struct {
	File         string // "" if there is no place to name
	Line, Column int    // from 1; 0 if not known
	Message      string
	Details      string  // indented lines: the source, the group and lane, a hint
	Callers      []Frame // innermost first

	// Others are the file's further faults, where several were found before
	// it ran.
	Others []*Error

	// Value is the failure as scripts see it, such as the exception that catch
	// would return. It may be nil.
	Value starlark.Value

	// Skipped says that the script called skip. Message is its reason.
	Skipped bool

	causes []error
}

// Frame is a call that had not returned.
type Frame struct {
	File     string
	Line     int
	Function string // "" at the top level of a file
}

func (f Frame) String() string {
	if f.Function == "" {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d, in %s", f.File, f.Line, f.Function)
}

// Unwrap returns the cause, and the context's error if it stopped the script.
func (e *Error) Unwrap() []error { return e.causes }

// Error returns the whole report, without a final newline.
func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.File == "":
		b.WriteString("error: ")
	case e.Column == 0:
		fmt.Fprintf(&b, "%s:%d: ", e.File, e.Line)
	default:
		fmt.Fprintf(&b, "%s:%d:%d: ", e.File, e.Line, e.Column)
	}
	if e.Skipped {
		b.WriteString("skipped: ")
	}
	fmt.Fprintf(&b, "%s\n%s", strings.TrimSuffix(e.Message, "\n"), e.Details)
	const inner, outer = 5, 3 // the calls to show of a long backtrace
	for i, frame := range e.Callers {
		switch elided := len(e.Callers) - inner - outer; {
		case elided < 2, i < inner, i >= inner+elided:
			fmt.Fprintf(&b, "  called from %s\n", frame)
		case i == inner:
			fmt.Fprintf(&b, "  ... %d more calls ...\n", elided)
		}
	}
	for _, other := range e.Others {
		fmt.Fprintln(&b, other)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// explain words an error from Starlark. Stopped is why the context ended, if
// it has.
func (in *Interpreter) explain(err, stopped error) *Error {
	// Each load wraps the error of its module; the innermost is the fault.
	cause, stack := err, starlark.CallStack(nil)
	for e := err; e != nil; e = errors.Unwrap(e) {
		if eval, ok := e.(*starlark.EvalError); ok && (cause == err || strings.HasPrefix(cause.Error(), "cannot load ")) {
			cause, stack = eval, eval.CallStack
		}
	}
	stack = slices.DeleteFunc(slices.Clone(stack), func(f starlark.CallFrame) bool { return f.Pos.Filename() == "<builtin>" })
	slices.Reverse(stack)

	var e *Error
	if faults := staticFaults(cause); faults != nil {
		e = in.staticError(faults[0])
		for _, fault := range faults[1:] {
			e.Others = append(e.Others, in.staticError(fault))
		}
		e.Callers = frames(stack)
	} else if explainer, ok := errors.AsType[bind.Explainer](cause); ok && strings.HasSuffix(cause.Error(), explainer.Error()) {
		e = explainedError(explainer, stack)
		e.Message = strings.TrimSuffix(cause.Error(), explainer.Error()) + e.Message
	} else {
		e = in.runtimeError(cause, stopped, stack)
	}
	e.causes = []error{err}
	if stopped != nil {
		e.causes = append(e.causes, stopped)
	}
	return e
}

// staticFaults returns the faults that kept a file from running, if any.
func staticFaults(err error) resolve.ErrorList {
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return resolve.ErrorList{resolve.Error(e)}
	}
	list, _ := errors.AsType[resolve.ErrorList](err)
	list = slices.Clone(list)
	slices.SortStableFunc(list, func(a, b resolve.Error) int { return int(a.Pos.Line - b.Pos.Line) })
	return list
}

func (in *Interpreter) staticError(fault resolve.Error) *Error {
	e := &Error{File: fault.Pos.Filename(), Line: int(fault.Pos.Line), Column: int(fault.Pos.Col), Message: fault.Msg}
	line := in.sourceLine(e.File, e.Line)
	if e.Column == 1 && e.Line > 1 && strings.HasPrefix(e.Message, "got newline") {
		// The parser blames the start of the line after one that ends too soon.
		e.Line--
		line = in.sourceLine(e.File, e.Line)
		e.Column = len([]rune(line)) + 1
	}
	e.Details = quote(line, e.Column)
	// It also blames the end of a long string, and an f before one is at its start.
	lines := strings.SplitAfterN(in.loader.sources[e.File], "\n", e.Line)
	before := strings.Join(lines[:max(len(lines)-1, 0)], "")
	if start, open := openString(before); open {
		line = before[strings.LastIndex(before[:start], "\n")+1:start] + line
	}
	in.addHint(e, line)
	return e
}

func explainedError(explainer bind.Explainer, stack starlark.CallStack) *Error {
	var call syntax.Position
	if len(stack) > 0 {
		call = stack[0].Pos
	}
	x := explainer.Explain(call)
	if !x.Pos.IsValid() {
		x.Pos, x.Pos.Col = call, 0
	}
	if len(stack) > 0 && (x.InCall || x.Pos.Filename() == call.Filename() && x.Pos.Line == call.Line) {
		stack = stack[1:]
	}
	return &Error{
		File: x.Pos.Filename(), Line: int(x.Pos.Line), Column: int(x.Pos.Col),
		Message: x.Message, Details: x.Details, Value: x.Value, Callers: frames(stack),
	}
}

func (in *Interpreter) runtimeError(err, stopped error, stack starlark.CallStack) *Error {
	e := &Error{Message: strings.Replace(err.Error(), "Starlark computation cancelled: ", "", 1)}
	if skip, ok := errors.AsType[*asserts.Skip](err); ok {
		e.Skipped, e.Message = true, skip.Reason
	} else if stopped != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		e.Message = stopped.Error()
	} else if name, ok := strings.CutPrefix(e.Message, "internal error: predeclared variable "+slotPrefix); ok {
		e.Message = "undefined: " + strings.TrimSuffix(name, " is uninitialized")
	}

	// When the library refuses its arguments, the line to mend is the user's.
	if i := slices.IndexFunc(stack, func(f starlark.CallFrame) bool { return !inLibrary(f.Pos.Filename()) }); i > 0 {
		if refusal, ok := strings.CutPrefix(e.Message, "fail: "); ok {
			e.Message = stack[i-1].Name + ": " + refusal
		}
		stack = stack[i:]
	}
	if len(stack) > 0 {
		e.File, e.Line, e.Callers = stack[0].Pos.Filename(), int(stack[0].Pos.Line), frames(stack[1:])
	}
	// The source goes between the first line of a message and the rest.
	first, rest, _ := strings.Cut(e.Message, "\n")
	e.Message, e.Details = first, quote(in.sourceLine(e.File, e.Line), 0)
	if rest != "" {
		e.Details += strings.TrimSuffix(rest, "\n") + "\n"
	}
	in.addHint(e, "")
	return e
}

// addHint adds what a Python user should write instead, or the name that was
// probably meant. Line is the source, if it did not parse.
func (in *Interpreter) addHint(e *Error, line string) {
	if hint := pythonHint(e.Message, line); hint != "" {
		e.Details += "  hint: " + hint + "\n"
	} else if name, ok := strings.CutPrefix(e.Message, "undefined: "); ok && !strings.Contains(name, " ") && len(name) > 2 {
		e.Message += suggest.Hint(name, in.globals.names())
	}
}

func frames(stack starlark.CallStack) []Frame {
	var out []Frame
	for _, f := range stack {
		out = append(out, Frame{f.Pos.Filename(), int(f.Pos.Line), strings.TrimPrefix(f.Name, "<toplevel>")})
	}
	return out
}

func (in *Interpreter) sourceLine(file string, number int) string {
	for line := range strings.Lines(in.loader.sources[file]) {
		number--
		if number == 0 {
			return strings.TrimRight(line, " \t\r\n")
		}
	}
	return ""
}

// quote returns a line of source as a detail, with a mark under the column
// unless that is 0. Of a very long line it keeps the part around the column.
func quote(line string, column int) string {
	const indent, width = "      ", 160
	runes := []rune(strings.Map(func(r rune) rune { return max(r, ' ') }, line))
	start := max(column-width*3/4, 0)
	for start < len(runes) && runes[start] == ' ' {
		start++
	}
	if start >= len(runes) {
		return ""
	}
	text := indent + string(runes[start:min(start+width, len(runes))])
	if start+width < len(runes) {
		text += " ..."
	}
	if column > start {
		text += "\n" + indent + strings.Repeat(" ", column-1-start) + "^"
	}
	return text + "\n"
}
