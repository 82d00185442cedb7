// Package backend places a kernel's values in the machine's queues, and writes
// the assembly.
//
// # The problem
//
// The machine has no named registers. An instruction pushes its result on one of
// six queues, each four deep, and the oldest value of that queue falls off. A
// value that is still needed must first be moved, which costs an instruction.
// Where two paths meet, as at the top of a loop, both must leave every value in
// the same place. So a loop is cheap only if the values that it does not change
// rest in queues that it does not push, and the values that it carries come back
// to their places by themselves.
//
// # The input
//
// The input is a tree of [Region]s that hold [Inst]s. Each Inst is one machine
// instruction and also the value that it pushes, which is never changed. What a
// loop changes, or an arm of a mask hands out, goes through a [Carry].
//
// # The passes
//
// [Generate] runs these in order, each in a file of its own:
//
//  1. prune.go drops what no effect needs, and the copies that carries can do
//     without. It joins a load and its only store into a bridge pair.
//  2. flatten.go removes the branch around a short masked arm.
//  3. schedule.go, if asked, moves computations down to their first use.
//  4. evict.go chooses the values that cannot stay in the queues, and spill.go
//     rewrites their uses to compute them again or to load them from the stack.
//     From here on, every live value is in a queue.
//  5. search.go chooses a queue for each push, by a beam search. loops.go finds
//     the layout that each loop starts its rounds with, and arrange.go finds the
//     moves from one layout to another.
//  6. emit.go writes the lines.
//
// analyze.go numbers the code and finds each value's lifetime, for passes 4 to 6.
//
// # Invariants about lanes
//
// An instruction writes 0 to the lanes that are off, and a scalar instruction
// that reads a vector register takes its lowest active lane. The passes keep to
// these rules, so that neither can change a value:
//
//   - A move is a v.mov, which ignores the mask.
//   - A uniform value in a vector queue is right in every lane. The one exception
//     is a value that is made and last read under one and the same mask.
//   - A value whose lanes matter while they are off is marked [Inst.Whole]. It goes
//     to and from the stack with every lane on, and is never computed again under
//     another mask.
//   - Outside a flattened arm the mask is never empty, because a branch skips what
//     no lane enters. So an [Inst.Guarded] instruction never acts for nobody.
package backend
