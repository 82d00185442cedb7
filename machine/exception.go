package machine

import "example.com/lxsh/machine/fault"

// Exception is a broken rule, with the state in which it was broken. Both it
// and the [fault.Exception] inside can be found with errors.As.
type Exception struct {
	*fault.Exception
	// Run is the block that raised the exception.
	Run *Run
	// State is the group as it stood at the fault. It is nil at a header, and in
	// a block without a body.
	State *Group
}

// Unwrap returns the rule's own exception.
func (e *Exception) Unwrap() error { return e.Exception }
