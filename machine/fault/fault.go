// Package fault holds the machine's exceptions.
//
// Every exception breaks one [Rule], and every rule belongs to one [Kind].
// Their ids are public names: scripts assert on them. One table gives each
// rule its id, kind, trap code, explanation and precedence, and the engine,
// the static checker, help and the docs all read it.
package fault

import (
	"fmt"
	"slices"

	"example.com/lxsh/internal/suggest"
)

// Kind is a class of exceptions.
type Kind string

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{IllegalParameter, IllegalInstruction, Bridge, OutOfBounds, MemoryFault, Race, Undefined, Float, Assertion, Limit}
}

// Ignorable reports whether every rule of the kind is ignorable, so that a
// machine can be told to ignore it by the kind's name.
func (k Kind) Ignorable() bool {
	return !slices.ContainsFunc(Rules(), func(r Rule) bool { return r.Kind() == k && !r.Ignorable() })
}

// Trap is the architecture's code for an exception.
type Trap struct{ Class, Cause int }

// Rule is one thing that a program must not do.
type Rule uint8

// Rules lists every rule in order of precedence.
func Rules() []Rule {
	all := make([]Rule, 0, ruleCount)
	for r := Rule(1); r < ruleCount; r++ {
		all = append(all, r)
	}
	return all
}

// row returns the rule's row, which is empty for a number that is no rule.
func (r Rule) row() *ruleInfo {
	if r >= ruleCount {
		return &rules[0]
	}
	return &rules[r]
}

// String returns the rule's id, such as "store-to-input-tile".
func (r Rule) String() string { return r.row().id }

// Kind returns the kind of exception that the rule raises.
func (r Rule) Kind() Kind { return r.row().kind }

// Explanation says in a sentence what breaks the rule.
func (r Rule) Explanation() string { return r.row().explanation }

// Ignorable reports whether a machine can be told to run on past the rule.
func (r Rule) Ignorable() bool { return r.WhenIgnored() != "" }

// WhenIgnored says what a machine that ignores the rule does in place of
// raising it. It is "" for a rule that cannot be ignored.
func (r Rule) WhenIgnored() string { return r.row().whenIgnored }

// Trap returns the code that hardware reports, if it has one.
func (r Rule) Trap() (Trap, bool) {
	if t := r.row().trap; t != nil {
		return *t, true
	}
	return Trap{}, false
}

// ParseRule finds a rule by its id.
func ParseRule(id string) (Rule, error) {
	var ids []string
	for _, r := range Rules() {
		if r.String() == id {
			return r, nil
		}
		ids = append(ids, r.String())
	}
	return 0, fmt.Errorf("unknown rule %q%s", id, suggest.Hint(id, ids))
}

// ParseKind finds a kind by its name.
func ParseKind(name string) (Kind, error) {
	var names []string
	for _, k := range Kinds() {
		names = append(names, string(k))
	}
	if slices.Contains(names, name) {
		return Kind(name), nil
	}
	if r, err := ParseRule(name); err == nil {
		return "", fmt.Errorf("%s is a rule, not a kind; its kind is %s", name, r.Kind())
	}
	return "", fmt.Errorf("unknown kind %q%s", name, suggest.Hint(name, names))
}
