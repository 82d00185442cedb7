package access

import "example.com/lxsh/machine/fault"

// Kind is what an access does to its bytes.
type Kind uint8

// The kinds of access.
const (
	Read Kind = iota
	Write
	Atomic
	kindCount
)

func (k Kind) String() string { return [...]string{"load", "store", "atomic"}[k] }

// raceRules is the race rule, and its only statement. Two groups race when
// they touch one byte and either changes it, unless both do so atomically.
var raceRules = [kindCount][kindCount]fault.Rule{
	Read:   {Write: fault.ReadWriteRace, Atomic: fault.ReadWriteRace},
	Write:  {Read: fault.ReadWriteRace, Write: fault.WriteWriteRace, Atomic: fault.WriteWriteRace},
	Atomic: {Read: fault.ReadWriteRace, Write: fault.WriteWriteRace},
}

// Race returns the rule that two groups break by making accesses of these
// kinds to one byte, or 0 if they break none. The order does not matter.
func Race(a, b Kind) fault.Rule { return raceRules[a][b] }

// recordRange records the running group's access to n bytes of an area, and
// returns the race rules that it breaks.
func (v *View) recordRange(a *area, kind Kind, off, n int) fault.Set {
	if !a.tracked[kind] {
		return fault.Set{}
	}
	return v.recordLines(a, kind, v.linesOfRange(off, n))
}

// recordLines is recordRange for bytes that are given line by line.
func (v *View) recordLines(a *area, kind Kind, lines []lineBytes) (broken fault.Set) {
	if !a.tracked[kind] {
		return broken
	}
	if a.coarse {
		a.refine(v.clock)
	}
	markedEarlier := a.shadows[kind].mark(v.clock, lines)
	for other := range kindCount {
		rule, shadow := raceRules[kind][other], &a.shadows[other]
		if rule == 0 || !shadow.used {
			continue
		}
		if other == kind && markedEarlier || other != kind && shadow.markedEarlier(v.clock, lines) {
			broken = broken.With(rule)
		}
	}
	return broken
}
