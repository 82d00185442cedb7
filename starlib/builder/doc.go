// Package builder compiles kernels of named, typed values to LinxISA assembly.
//
// A [Kernel] records what one iteration of a block does, and all the lanes of a
// group do it in step. Integers wrap at their type's width, division rounds
// down, and floats are rounded after every operation. What has no answer (an
// integer divided by zero, a negative shift count, an index outside a tile)
// raises an exception when the block runs. A [Value] exists from the call that
// makes it to the end of the [Kernel.Loop] or [Kernel.When] that holds that
// call. A mistake gives a Value that carries the error, and leaves the kernel as
// it was; so does every use of that Value.
//
// # How a kernel is compiled
//
// Recording makes a tree of statements over immutable expressions, called nodes.
// It folds constants, and knows the range of each integer (node.go, span.go). It
// also follows which values may come from an operation without an answer
// (pending_fault.go).
//
// Lowering turns the statements into instructions, for one [Target] (lower.go and
// lower_control.go). A value that is the same in every lane goes to the scalar
// lane (varying.go). What does not depend on a loop is computed before it. An
// index is taken apart into a sum (linear.go), whose parts become an addressing
// mode where 64-bit arithmetic is sure to reach the same element (address.go).
//
// The internal package backend then places the values in the machine's queues.
// Its documentation describes its passes, and the rules about masks that they keep.
//
// A few choices have no answer that is always best, such as whether to step an
// address or to multiply. [Kernel.Compile] tries them on a kernel whose code has
// moves in it, and keeps what runs the fewest instructions (compile.go).
package builder
