package machine

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/vector"
)

// The limits of a machine whose [Config] leaves them 0.
const (
	DefaultMaxSteps  = 100_000_000
	DefaultMaxGroups = 1 << 24
	// DefaultMaxBlocks is for a program that keeps the run of each block, and
	// DefaultMaxCallBlocks for a call, which keeps none.
	DefaultMaxBlocks     = 10_000
	DefaultMaxCallBlocks = 100_000_000
)

// OrderKind is a way to order the groups of a parallel block.
type OrderKind uint8

// The kinds of [Order].
const (
	Forward OrderKind = iota
	Reverse
	Shuffle
)

// Order is the order in which the groups of VPAR and MPAR blocks run. The zero
// Order is by id.
type Order struct {
	Kind OrderKind
	// Seed chooses the order of a Shuffle.
	Seed uint64
}

// Group returns the id of the group that runs at a position, out of n groups.
// It is -1 if there is no such position.
func (o Order) Group(position, n int) int {
	if position < 0 || position >= n {
		return -1
	}
	return o.forEngine().Group(position, n)
}

// Position returns when a group runs, out of n groups. It is -1 if there is no
// such group.
func (o Order) Position(id, n int) int {
	if id < 0 || id >= n {
		return -1
	}
	return o.forEngine().Position(id, n)
}

func (o Order) forEngine() vector.Order {
	return vector.Order{Kind: vector.OrderKind(o.Kind), Seed: o.Seed}
}

// Config is a machine's options. The zero Config has every check on.
type Config struct {
	// Ignore names the rules to run past, as hardware would. Each must be
	// ignorable: see [fault.ParseIgnore].
	Ignore fault.Set
	// Traps names the float flags that raise: see [fault.ParseTraps].
	Traps fault.Set

	// MaxSteps limits the instructions of one group, MaxGroups the groups of one
	// block, and MaxBlocks the blocks of one program or call.
	MaxSteps  uint64
	MaxGroups int
	MaxBlocks int

	// Threads is the most that a long VPAR block may use; 0 means all cores.
	Threads int
	Order   Order

	// Observers are told of every block.
	Observers []Observer
}

// Validate says what is wrong with the options, if anything. A machine that was
// made with wrong options answers every block with this error.
func (c Config) Validate() error {
	if err := c.Ignore.CheckIgnorable(); err != nil {
		return err
	}
	for _, r := range c.Traps.Rules() {
		if r.Kind() != fault.Float {
			return fmt.Errorf("%s is no trap: only the rules of the kind float are", r)
		}
	}
	switch {
	case c.MaxGroups < 0 || c.MaxBlocks < 0:
		return errors.New("a limit on groups or blocks cannot be negative")
	case c.Order.Kind > Shuffle:
		return errors.New("the order of groups is Forward, Reverse or Shuffle")
	}
	return validateObservers(c.Observers)
}

func validateObservers(observers []Observer) error {
	if slices.Contains(observers, nil) {
		return errors.New("an observer is nil")
	}
	return nil
}
