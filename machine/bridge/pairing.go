package bridge

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Handle is what a load bridge leaves in a scalar register. It is not a
// number: an integer of the same value does not stand for it.
type Handle struct {
	// Index is that of the entry in the group's table.
	Index int
	// Size and Line are those of the load bridge.
	Size, Line int
	// Open says that no store bridge has named the handle yet.
	Open bool
}

func (h Handle) place() fault.Place { return fault.Place{Line: h.Line} }

// IllegalRead is the exception for reading a handle as a value.
func (h Handle) IllegalRead(from isa.Reg) *fault.Exception {
	return fault.New(fault.BridgeIllegalRead, "%s holds the handle of the load bridge on %v, not data", from, h.place()).
		WithHint("only a store bridge's first operand may read a handle; to use the data, load it without .brg")
}

// CheckStore returns the exception of a store bridge of size bytes that names h, or nil.
func (h Handle) CheckStore(size int) *fault.Exception {
	switch {
	case size != h.Size:
		return fault.New(fault.BridgeWidthMismatch, "the store bridge moves %d-byte elements, and the load bridge on %v %d-byte ones", size, h.place(), h.Size)
	case !h.Open:
		return fault.New(fault.BridgeMultipleStores, "the load bridge on %v already had its store bridge", h.place()).
			WithHint("each load bridge pairs with exactly one store bridge")
	}
	return nil
}

// NoHandle is the exception of a store bridge whose first operand holds no handle.
func NoHandle(from isa.Reg, anyOpen, anyDone bool) *fault.Exception {
	if anyDone && !anyOpen {
		return fault.New(fault.BridgeMultipleStores, "%s holds no handle, and every load bridge already had its store bridge", from).
			WithHint("each load bridge pairs with exactly one store bridge")
	}
	return fault.New(fault.BridgeStoreWithoutLoad, "%s holds no bridge handle", from).
		WithHint("name the t or u register that a load bridge wrote; each later push moves it one place")
}

// OpenAtStop is the exception of a group that ends while h is open.
func (h Handle) OpenAtStop() *fault.Exception {
	return fault.New(fault.BridgeUnpairedLoad, "the group ends, and the load bridge on %v has had no store bridge", h.place()).
		WithHint("every path from a load bridge must reach one store bridge that names it")
}

// PushedOff is the exception of a push that drops h, still open, off a queue.
func (h Handle) PushedOff(queue isa.Reg) *fault.Exception {
	return fault.New(fault.BridgeUnpairedLoad, "this push to %s drops the open handle of the load bridge on %v off the queue", queue, h.place()).
		WithHint("a queue holds %d values: complete the pair sooner, or push to the other queue", isa.QueueDepth)
}
