package help

import (
	"fmt"

	"example.com/lxsh/machine/fault"
)

func exceptions() topic {
	section := topic{names: []string{"exceptions", "rules"}, heading: "exceptions", text: "The rules that a program can break, by kind. " +
		"`assert.raises(fn, kind, rule=id)` expects one, and `catch(fn)` returns it."}
	for _, kind := range fault.Kinds() {
		section.members = append(section.members, kindTopic(kind))
	}
	return section
}

func kindTopic(kind fault.Kind) topic {
	t := topic{names: []string{string(kind)}, heading: string(kind), text: "A kind of exception that ends the block."}
	if kind.Ignorable() {
		t.text = fmt.Sprintf("A kind of exception that hardware would let pass. `machine(ignore=[%q])` does too.", kind)
	}
	for _, rule := range fault.Rules() {
		if rule.Kind() == kind {
			t.members = append(t.members, ruleTopic(rule))
		}
	}
	return t
}

func ruleTopic(rule fault.Rule) topic {
	text := fmt.Sprintf("%s\n\nKind: `%s`.", rule.Explanation(), rule.Kind())
	if trap, ok := rule.Trap(); ok {
		text += fmt.Sprintf(" Trap: class %d, cause %d.", trap.Class, trap.Cause)
	}
	if rule.Ignorable() {
		text += fmt.Sprintf("\n\n`machine(ignore=[%q])` or `lxsh run -ignore %[1]s` runs past it: %s.", rule.String(), rule.WhenIgnored())
	}
	return topic{names: []string{rule.String()}, heading: rule.String(), text: text, example: RuleExample(rule)}
}
