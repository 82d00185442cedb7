// Package help documents lxsh from the records that define it: the bindings of
// builtins and types, the instruction and rule tables, and the library's
// docstrings. Each becomes a [topic], and one topic is rendered both as text
// for a terminal and as Markdown for the reference pages.
package help

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/suggest"
	"example.com/lxsh/starlib/internal/bind"
)

// Index holds the records that only the interpreter's wiring can list.
type Index struct {
	Globals []bind.Global
	Types   []bind.TypeDoc

	topics []topic // made on first use
}

// topic is all that there is to say about one name.
type topic struct {
	names   []string // what finds it; the first is its own
	heading string   // the name with its parameters or operands
	text    string
	example string
	members []topic // shown as a list of summaries
}

// summary returns the first sentence of the text.
func (t topic) summary() string {
	paragraph, _, _ := strings.Cut(t.text, "\n\n")
	paragraph = strings.Join(strings.Fields(paragraph), " ")
	if sentence, _, more := strings.Cut(paragraph, ". "); more {
		return sentence + "."
	}
	return paragraph
}

// sections returns the tree of all topics.
func (x *Index) sections() []topic {
	return []topic{x.builtins(), x.types(), library(), blocks(), instructions(), headerEncodings(), exceptions()}
}

// all returns every topic in the tree.
func (x *Index) all() []topic {
	if x.topics == nil {
		x.topics = append(flatten(x.sections()), loadTopic())
	}
	return x.topics
}

func flatten(topics []topic) []topic {
	var all []topic
	for _, t := range topics {
		all = append(append(all, t), flatten(t.members)...)
	}
	return all
}

// Topics returns the name of every topic.
func (x *Index) Topics() []string {
	var names []string
	for _, t := range x.all() {
		names = append(names, t.names...)
	}
	return append(names, x.memberPaths()...)
}

// Topic returns the help on everything that has that name. The error for an
// unknown one suggests the nearest of the topics and others.
func (x *Index) Topic(name string, others ...string) (string, error) {
	name = strings.TrimSuffix(strings.TrimSpace(name), "()")
	all := x.all()
	found := x.withAttributes(name, named(all, func(n string) bool { return n == name }))
	if len(found) == 0 {
		found = x.byPath(name)
	}
	if len(found) == 0 {
		found = named(all, func(n string) bool { return strings.EqualFold(n, name) })
	}
	if len(found) == 0 {
		found = append(byMnemonic(name), x.byMember(name)...)
	}
	if len(found) == 0 {
		return "", fmt.Errorf("unknown topic %q%s", name, suggest.Hint(name, slices.Concat(others, x.Topics())))
	}
	return render(found...), nil
}

func named(topics []topic, match func(name string) bool) []topic {
	return slices.DeleteFunc(slices.Clone(topics), func(t topic) bool { return !slices.ContainsFunc(t.names, match) })
}

// loadTopic describes the one statement that Python does not have.
func loadTopic() topic {
	return topic{
		names: []string{"load"}, heading: `load(module, "name", alias="name", ...)`,
		text: `Runs a module once, and binds some of its names. The path is relative to the loading file, ` +
			`or starts with @lxsh// for the library. A module has no m: pass it the machine.`,
		example: `load("@lxsh//linalg.star", "dot")`,
	}
}

func (x *Index) overview() topic {
	return topic{
		heading: "lxsh runs Starlark, a small dialect of Python, with a LinxISA machine as m.",
		text: `help(x) describes any value, function or method, as in help(m) or help(m.vpar). ` +
			`help("name") looks up a builtin, a library function, a mnemonic such as "v.add", ` +
			`a kind of block such as "TLOAD", a rule such as "store-to-input-tile", or one of these lists:`,
		members: x.sections(),
	}
}
