package starlib

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/scripts"
	"example.com/lxsh/starlib/internal/help"
)

const keywords = "and break continue def elif else for if in lambda load not or pass return while"

// Complete implements [tooling.Session].
func (in commandSession) Complete(entry string) (word string, candidates []string) {
	if start, open := openString(entry); open {
		word, candidates = completeString(strings.TrimRight(entry[:start], `"' `), entry[start:])
	} else {
		word, candidates = in.completeCode(entry)
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.HasPrefix(c, word) })
	slices.Sort(candidates)
	return word, slices.Compact(candidates)
}

// valuePath matches a variable with its attributes and elements.
const valuePath = `(?:\pL\w*|_\w*)(?:\.\w+|\[[-\w]+\]|\["[^"]*"\])*`

func (in *Interpreter) completeCode(entry string) (word string, candidates []string) {
	match := regexp.MustCompile(`(?:(` + valuePath + `)\.)?(\w*)$`).FindStringSubmatch(entry)
	before, owner, word := strings.TrimSuffix(entry, match[0]), match[1], match[2]
	switch {
	case strings.HasSuffix(before, "."):
		return word, nil // an attribute of something that only a call would give
	case owner == "":
		return word, slices.Concat(in.globals.names(), strings.Fields(keywords), in.argumentNames(before))
	}
	if v, ok := in.peek(owner).(starlark.HasAttrs); ok {
		candidates = v.AttrNames()
	}
	return word, candidates
}

// argumentNames returns words such as "inputs=" if code ends where an argument
// of a call starts.
func (in *Interpreter) argumentNames(code string) []string {
	code = strings.TrimSpace(stringOrComment().ReplaceAllString(code, ""))
	if !strings.HasSuffix(code, "(") && !strings.HasSuffix(code, ",") {
		return nil
	}
	for closed := regexp.MustCompile(`\([^()]*\)`); closed.MatchString(code); {
		code = closed.ReplaceAllString(code, "")
	}
	call := regexp.MustCompile(`(` + valuePath + `)\(([^(]*)$`).FindStringSubmatch(code)
	if call == nil || strings.Count(call[2], "[")+strings.Count(call[2], "{") > strings.Count(call[2], "]")+strings.Count(call[2], "}") {
		return nil
	}
	fn, ok := in.peek(call[1]).(starlark.Callable)
	if !ok {
		return nil
	}
	text, _ := newIndex(&Options{}).Value(fn) // with no help, it has no names
	signature, _, _ := strings.Cut(text, "\n")
	return regexp.MustCompile(`\w+=`).FindAllString(signature, -1)
}

// peek returns the value of a valuePath, or nil if it has none.
func (in *Interpreter) peek(path string) (value starlark.Value) {
	env := starlark.StringDict{}
	for _, name := range in.globals.names() {
		env[name] = in.globals.get(name)
	}
	_ = in.run(context.Background(), func(thread *starlark.Thread) (err error) {
		value, err = starlark.EvalOptions(FileOptions(), thread, "", path, env)
		return err
	})
	return value
}

// completeString completes the text of a string that follows code.
func completeString(code, text string) (word string, candidates []string) {
	switch {
	case strings.HasSuffix(code, "help("):
		return text, newIndex(&Options{}).Topics()
	case strings.HasSuffix(code, "load("):
		return text, scripts.Modules()
	}
	// A mnemonic starts a line, or follows a label.
	if match := regexp.MustCompile(`(?:^|[\n:;]|\\n)\s*([\w.]*)$`).FindStringSubmatch(text); match != nil {
		return match[1], help.Mnemonics()
	}
	return "", nil
}

// openString reports whether entry ends inside a string, and where the text of
// that string starts.
func openString(entry string) (start int, open bool) {
	for i := 0; i < len(entry); {
		end, closed := skipStringOrComment(entry, i)
		if !closed {
			return i + len(openingQuote(entry[i:])), true
		}
		i = max(end, i+1)
	}
	return 0, false
}

// skipStringOrComment returns the end of the string or comment that starts at
// i, or i if none does. Closed is false only if the text ends inside a string.
func skipStringOrComment(text string, i int) (end int, closed bool) {
	switch text[i] {
	case '#':
		comment, _, _ := strings.Cut(text[i:], "\n")
		return i + len(comment), true
	case '"', '\'':
		quote := openingQuote(text[i:])
		for end = i + len(quote); end < len(text); end++ {
			if strings.HasPrefix(text[end:], quote) {
				return end + len(quote), true
			}
			if text[end] == '\\' {
				end++
			}
		}
		return len(text), false
	}
	return i, true
}

// openingQuote returns the one or three quotes that text starts with.
func openingQuote(text string) string {
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}
