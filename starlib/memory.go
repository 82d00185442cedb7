package starlib

import (
	"fmt"
	"maps"
	"strings"
	"unicode"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/budget"
)

// Starlark allocates without asking, so this file asks the budget on its behalf
// before the two things that can take gigabytes in one step: compiling a large
// file, and turning a long array or range into a list.

// bytesPerToken is the most that one token was measured to take while its file
// compiles: its node, the nodes that rewriting adds, and its code.
const bytesPerToken = 300

// reserveToCompile refuses a script whose syntax tree would not fit in memory.
func reserveToCompile(name, text string) error {
	tokens := countTokens(text)
	if err := budget.Reserve(tokens * bytesPerToken); err != nil {
		return fmt.Errorf("%s: too large to compile, with about %d tokens (keep data in a file for read_array): %w", name, tokens, err)
	}
	return nil
}

// countTokens counts words, strings and marks, and leaves out comments.
func countTokens(text string) (tokens int) {
	inWord := false
	for i := 0; i < len(text); {
		if end, _ := skipStringOrComment(text, i); end > i {
			tokens, i, inWord = tokens+1, end, false
			continue
		}
		c := rune(text[i])
		isWord := c == '_' || c > unicode.MaxASCII || unicode.IsLetter(c) || unicode.IsDigit(c)
		if isWord && !inWord || !isWord && !strings.ContainsRune(" \t\r\n,", c) {
			tokens++
		}
		i, inWord = i+1, isWord
	}
	return tokens
}

// listMakers are the builtins that copy a whole sequence, each with the bytes
// that it takes for an element.
var listMakers = map[string]int{"list": 24, "tuple": 24, "reversed": 48, "sorted": 48, "enumerate": 80, "zip": 64, "set": 128}

// universe is Starlark's own builtins, with the listMakers held to the budget.
var universe = func() starlark.StringDict {
	builtins := maps.Clone(starlark.Universe)
	for name, perElement := range listMakers {
		builtins[name] = withinBudget(builtins[name].(*starlark.Builtin), perElement)
	}
	return builtins
}()

func withinBudget(original *starlark.Builtin, perElement int) *starlark.Builtin {
	return starlark.NewBuiltin(original.Name(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		const tooMany = 1 << 40 // Past any budget, and far from overflowing.
		elements := tooMany
		for _, arg := range args { // Only zip takes several, and stops at the shortest.
			elements = min(elements, max(starlark.Len(arg), 0))
		}
		if err := budget.Reserve(elements * perElement * len(args)); err != nil {
			return nil, fmt.Errorf("%s: %w", original.Name(), err)
		}
		return original.CallInternal(thread, args, kwargs)
	})
}
