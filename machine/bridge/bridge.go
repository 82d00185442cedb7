// Package bridge holds a group's bridge table and the rules of pairing.
//
// A load bridge opens an [Entry] that holds each active lane's source address,
// and leaves a [Handle] in a scalar register. The one store bridge that names
// the handle adds the destinations, and the bytes move. An entry never holds
// data, so a store that hits its source in between is noted.
package bridge

import (
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/memory"
)

// KeptDone is the number of done entries that a table keeps to be looked at.
const KeptDone = 16

// Entry is one row of the table.
type Entry struct {
	// Index counts from 0 in each group.
	Index               int
	Done                bool
	LoadLine, StoreLine int
	// Dst is set once the entry is Done.
	Src, Dst memory.Access

	// changedLanes has the lanes whose source a store has hit since the load.
	changedLanes uint64
	// doneBefore is how many entries were done before this one.
	doneBefore int
}

// Table is one group's bridge table. It uses its entries again, so one that it
// returns is valid only until the next is opened.
type Table struct {
	// entries has the open entries and the last KeptDone done ones, in the order
	// of their indices. The slice's spare capacity holds entries that are free.
	entries []*Entry
	// opened and done count all the group's entries, kept or not.
	opened, done int
}

// Reset empties the table for a new group.
func (t *Table) Reset() { t.entries, t.opened, t.done = t.entries[:0], 0, 0 }

// Clone returns a table that shares nothing with t.
func (t *Table) Clone() Table {
	c := Table{opened: t.opened, done: t.done}
	for _, e := range t.entries {
		entry := *e
		c.entries = append(c.entries, &entry)
	}
	return c
}

// Entries returns the open entries and the last done ones, oldest first.
func (t *Table) Entries() []*Entry { return t.entries }

// OpenCount returns the number of open entries.
func (t *Table) OpenCount() int { return t.opened - t.done }

// AnyDone reports whether the group has completed an entry.
func (t *Table) AnyDone() bool { return t.done > 0 }

// Open adds an entry for the load bridge on a line, which then sets its Src.
func (t *Table) Open(line int) *Entry {
	n := len(t.entries)
	if n == cap(t.entries) {
		t.entries = slices.Grow(t.entries, 1)
	}
	t.entries = t.entries[:n+1]
	if t.entries[n] == nil {
		t.entries[n] = new(Entry)
	}
	e := t.entries[n]
	e.Index, e.Done, e.LoadLine, e.StoreLine, e.changedLanes = t.opened, false, line, 0, 0
	t.opened++
	return e
}

// Find returns the entry with an index, if the table still has it.
func (t *Table) Find(index int) *Entry {
	for i := len(t.entries) - 1; i >= 0; i-- {
		if t.entries[i].Index == index {
			return t.entries[i]
		}
	}
	return nil
}

// Complete marks an entry as done by the store bridge on a line, which has set its Dst.
func (t *Table) Complete(e *Entry, line int) {
	e.Done, e.StoreLine, e.doneBefore = true, line, t.done
	t.done++
	if t.done > KeptDone {
		t.freeOldestDone()
	}
}

func (t *Table) freeOldestDone() {
	i := slices.IndexFunc(t.entries, func(e *Entry) bool { return e.Done && e.doneBefore == t.done-KeptDone-1 })
	free, last := t.entries[i], len(t.entries)-1
	copy(t.entries[i:], t.entries[i+1:])
	t.entries[last] = free
	t.entries = t.entries[:last]
}

// Exposed reports whether a store to a space could hit the source of an open
// entry other than except. Those that lie in input tiles are safe.
func (t *Table) Exposed(space memory.Space, except *Entry) bool {
	for _, e := range t.entries {
		if e != except && !e.Done && e.Src.Space == space && !inInputTiles(&e.Src) {
			return true
		}
	}
	return false
}

// NoteStore marks the lanes of open entries whose source a store hits.
func (t *Table) NoteStore(store *memory.Access) {
	if t.OpenCount() == 0 {
		return
	}
	for _, e := range t.entries {
		if !e.Done {
			e.changedLanes |= lanesHit(&e.Src, store)
		}
	}
}

// Intact reports whether every lane of mask has a source that is unchanged.
func (e *Entry) Intact(mask uint64) bool { return mask&(e.changedLanes|^e.Src.Mask) == 0 }

// CheckLanes returns the exception that a store bridge under a mask raises for
// its lanes' sources, or nil.
func (e *Entry) CheckLanes(mask uint64, ignore fault.Set) *fault.Exception {
	if !ignore.Has(fault.BridgeSourceChanged) {
		for lane := range lanemask.Lanes(mask & e.changedLanes) {
			return fault.New(fault.BridgeSourceChanged, "a store changed this lane's source after the load bridge on %v", fault.Place{Line: e.LoadLine}).
				WithHint("an entry holds addresses, not data: complete the pair first, or use a plain load").InLane(lane).At(e.Src.Address(lane))
		}
	}
	for lane := range lanemask.Lanes(mask &^ e.Src.Mask) {
		return fault.New(fault.BridgeInactiveSource, "this lane was off at the load bridge on %v, so it has no source", fault.Place{Line: e.LoadLine}).
			WithHint("run both halves of a pair under the same mask").InLane(lane)
	}
	return nil
}
