package starlib

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/help"
)

// helpTopic implements [tooling.Help].
func helpTopic(topic string, others ...string) (string, error) {
	return newIndex(&Options{}).Topic(topic, others...)
}

func newIndex(o *Options) *help.Index {
	return &help.Index{Globals: slices.Concat(scriptGlobals(o), moduleGlobals(o)), Types: typeDocs()}
}

func helpGlobal(o *Options) bind.Global {
	doc := bind.Doc{
		Name: "help", Params: "(topic=None)",
		Text: "Prints what a value, function or method is and does. " +
			"A string names a builtin, a type, a member, a library module or function, a mnemonic, a rule or a kind of exception.",
		Example: "help(sum)\nhelp(\"store-to-input-tile\")",
	}
	return bind.Global{Doc: doc, Call: func(c *bind.Call) (starlark.Value, error) {
		var topic starlark.Value
		if err := c.Unpack("topic??", &topic); err != nil {
			return nil, err
		}
		text, err := newIndex(o).Value(topic)
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
		text = strings.TrimSuffix(text, "\n")
		if c.Thread.Print != nil {
			c.Thread.Print(c.Thread, text)
		} else {
			fmt.Fprintln(os.Stderr, text) // as Starlark's own print does
		}
		return starlark.None, nil
	}}
}
