package machine

import "example.com/lxsh/machine/fault"

// Exception is a broken rule, with the state in which it was broken. Both it
// and the [fault.Exception] inside can be found with errors.As.
type Exception struct {
	*fault.Exception
	Run   *Run   // the block that raised it
	State *Group // as it stood at the fault; nil at a header, and in a block without a body
}

// Unwrap returns the rule's own exception.
func (e *Exception) Unwrap() error { return e.Exception }
