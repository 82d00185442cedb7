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
// Recording already folds constants, and knows the range of each integer.
// [Kernel.Compile] then works in three stages, for one [Target]:
//
//   - Lowering chooses instructions. A value that is the same in every lane goes
//     to the scalar lane, integer arithmetic leaves the loops that it does not
//     depend on, and an index becomes an addressing mode where its range shows
//     that 64-bit arithmetic reaches the same element, or faults alike.
//   - Pruning drops what nothing needs, and joins a load and its only store into
//     a bridge pair.
//   - Allocation follows the queues through the code. It moves a value that would
//     fall off, spills when all places are taken, and puts the queues back as they
//     were wherever two paths meet.
//
// A branch skips every stretch of code that no lane enters, so the mask is never
// empty and the scalar lane never acts for nobody.
package builder
