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

// Complete returns the word that ends a partly typed REPL entry, and the sorted
// words that start with it: variables, attributes, or inside a string the help
// topics, library modules or mnemonics. It calls no function of the script's.
func (in *Interpreter) Complete(entry string) (word string, candidates []string) {
	if start, open := openString(entry); open {
		word, candidates = completeString(strings.TrimRight(entry[:start], `"' `), entry[start:])
	} else {
		word, candidates = in.completeCode(entry)
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return !strings.HasPrefix(c, word) })
	slices.Sort(candidates)
	return word, slices.Compact(candidates)
}

func (in *Interpreter) completeCode(entry string) (word string, candidates []string) {
	// A variable, its attributes and elements, and the word being typed.
	path := regexp.MustCompile(`(?:((\pL\w*|_\w*)(?:\.\w+|\[[-\w]+\]|\["[^"]*"\])*)\.)?(\w*)$`)
	match := path.FindStringSubmatch(entry)
	owner, word := match[1], match[3]
	switch {
	case strings.HasSuffix(strings.TrimSuffix(entry, match[0]), "."):
		return word, nil // an attribute of something that only a call would give
	case owner == "":
		return word, append(in.globals.names(), strings.Fields(keywords)...)
	}
	env := starlark.StringDict{}
	for _, name := range in.globals.names() {
		env[name] = in.globals.get(name)
	}
	_ = in.run(context.Background(), func(thread *starlark.Thread) error { // what has no value has no attributes
		value, err := starlark.EvalOptions(FileOptions(), thread, "", owner, env)
		if v, ok := value.(starlark.HasAttrs); ok {
			candidates = v.AttrNames()
		}
		return err
	})
	return word, candidates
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
	closer := "" // what ends the string or comment that i is in
	for i := 0; i < len(entry); i++ {
		switch c := entry[i]; {
		case closer != "" && strings.HasPrefix(entry[i:], closer):
			i, closer = i+len(closer)-1, ""
		case closer != "" && closer != "\n" && c == '\\':
			i++
		case closer != "":
		case c == '#':
			closer = "\n"
		case c == '"' || c == '\'':
			if closer = strings.Repeat(string(c), 3); !strings.HasPrefix(entry[i:], closer) {
				closer = string(c)
			}
			start = i + len(closer)
			i = start - 1
		}
	}
	return start, closer != "" && closer != "\n"
}
