package help

import (
	"slices"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/isa"
)

// Mnemonics returns the name of every instruction.
func Mnemonics() []string {
	var names []string
	for _, op := range isa.Ops() {
		names = append(names, op.Name)
	}
	return names
}

func instructions() topic {
	all := topic{names: []string{"instructions", "mnemonics"}, heading: "instructions", text: "Every mnemonic, by section. " +
		"A `v.` instruction works in each active lane, and its `l.` twin once, on the scalar lane. " +
		"Braces hold what may be left out. `T` is a source's type, such as `sw` or `fs`, and `W` is the destination's width: `b`, `h`, `w` or `d`."}
	for _, op := range isa.Ops() {
		i := slices.IndexFunc(all.members, func(t topic) bool { return t.heading == op.Section })
		if i < 0 {
			i, all.members = len(all.members), append(all.members, topic{names: []string{op.Section}, heading: op.Section})
		}
		section := &all.members[i]
		section.text = strings.TrimSpace(section.text + " " + op.Name)
		section.members = append(section.members, instructionTopic(op))
	}
	return all
}

func instructionTopic(op *isa.Op) topic {
	return topic{names: []string{op.Name}, heading: op.Syntax(), text: op.Doc + "\n\n" + encodingText(wordtable.Of(op)), example: op.Example()}
}

// byMnemonic finds an instruction that is written with the suffixes that it
// takes, such as v.lw.local.
func byMnemonic(name string) []topic {
	name = strings.ToLower(name)
	for i := strings.LastIndex(name, "."); i > 0; i = strings.LastIndex(name[:i], ".") {
		op, suffix := isa.Lookup(name[:i]), name[i+1:]
		if op != nil && (op.TakesLocal() && suffix == "local" || slices.Contains(op.Orderings, suffix) || op.Conversion != nil) {
			return []topic{instructionTopic(op)}
		}
	}
	return nil
}
