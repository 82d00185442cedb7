package fault

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"example.com/lxsh/internal/suggest"
)

// Set is a set of rules. The zero Set is empty, and sets compare with ==.
type Set struct {
	// Rule r is bit r of low, or bit r-64 of high. Two named words stay in
	// registers, where an array would not.
	low, high uint64
}

// This fails to compile once the rules outgrow a Set.
const _ = uint(128 - ruleCount)

// SetOf returns the set of the given rules.
func SetOf(rules ...Rule) Set {
	var s Set
	for _, r := range rules {
		s = s.With(r)
	}
	return s
}

// With returns the set with r added.
func (s Set) With(r Rule) Set {
	// A shift by 64 or more gives 0, and r-64 wraps to a large number for the
	// rules of the low word, so exactly one word gains a bit.
	return Set{s.low | 1<<r, s.high | 1<<(r-64)}
}

// Union returns the rules that are in either set.
func (s Set) Union(other Set) Set { return Set{s.low | other.low, s.high | other.high} }

// Without returns the rules of s that are not in other.
func (s Set) Without(other Set) Set { return Set{s.low &^ other.low, s.high &^ other.high} }

// Has reports whether r is in the set.
func (s Set) Has(r Rule) bool { return (s.low>>r|s.high>>(r-64))&1 != 0 }

// Empty reports whether the set has no rule.
func (s Set) Empty() bool { return s == Set{} }

// First returns the rule of the set that takes precedence, or 0 if it is empty.
func (s Set) First() Rule {
	switch {
	case s.low != 0:
		return Rule(bits.TrailingZeros64(s.low))
	case s.high != 0:
		return Rule(64 + bits.TrailingZeros64(s.high))
	}
	return 0
}

// Rules lists the set's rules in order of precedence.
func (s Set) Rules() []Rule {
	return slices.DeleteFunc(Rules(), func(r Rule) bool { return !s.Has(r) })
}

// ParseIgnore returns the rules that the given kinds and rule ids name. It
// refuses those that are not ignorable.
func ParseIgnore(names ...string) (Set, error) {
	var known []string
	for _, r := range Rules() {
		known = append(known, r.String(), string(r.Kind()))
	}
	var set Set
	for _, name := range names {
		var named Set
		for _, r := range Rules() {
			if name == r.String() || name == string(r.Kind()) {
				named = named.With(r)
			}
		}
		if named.Empty() {
			return Set{}, fmt.Errorf("unknown kind or rule %q%s", name, suggest.Hint(name, known))
		}
		if named.CheckIgnorable() != nil {
			return Set{}, notIgnorable(name)
		}
		set = set.Union(named)
	}
	return set, nil
}

// CheckIgnorable returns an error that names the first rule of the set that a
// machine cannot run past, or nil if there is none.
func (s Set) CheckIgnorable() error {
	for _, r := range s.Rules() {
		if !r.Ignorable() {
			return notIgnorable(r.String())
		}
	}
	return nil
}

func notIgnorable(name string) error {
	var byID []string
	for _, r := range Rules() {
		if r.Ignorable() && !r.Kind().Ignorable() {
			byID = append(byID, r.String())
		}
	}
	return fmt.Errorf("%s cannot be ignored: only the kinds race and undefined, their rules, and the rules %s can", name, strings.Join(byID, ", "))
}

// ParseTraps returns the rules of the kind [Float] for the named float flags:
// "invalid", "divide_by_zero", "overflow", "underflow" and "inexact". A rule's
// own id is accepted too.
func ParseTraps(flags ...string) (Set, error) {
	var known []string
	byName := map[string]Rule{}
	for _, r := range Rules() {
		if r.Kind() == Float {
			known = append(known, r.flag())
			byName[r.flag()], byName[r.String()] = r, r
		}
	}
	var set Set
	for _, flag := range flags {
		r, ok := byName[flag]
		if !ok {
			return Set{}, fmt.Errorf("%q is no float flag: the flags are %s%s", flag, strings.Join(known, ", "), suggest.Hint(flag, known))
		}
		set = set.With(r)
	}
	return set, nil
}

// flag returns the name by which [ParseTraps] knows a rule of the kind [Float],
// such as "divide_by_zero", or "" for any other rule.
func (r Rule) flag() string {
	if r.Kind() != Float {
		return ""
	}
	return strings.ReplaceAll(strings.TrimPrefix(r.String(), "float-"), "-", "_")
}
