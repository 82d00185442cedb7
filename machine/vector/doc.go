// Package vector runs the groups of a vector or memory block.
//
// A body is decoded once, into [Code], for each shape of header that runs it.
// An [Engine] then runs one group after another, with one dispatch for all 64
// lanes of an instruction, and allocates nothing as it goes.
//
// # State
//
// A [Group] is what the architecture gives each group: a program counter, the
// mask, the register queues (registers.go), a bridge table and a copy of the
// system registers (system.go). Its occupancy sums up the queues, so that one
// comparison rules out every fault about them (occupancy.go). What ended groups
// leave behind is in the totals, and in memory, which package access guards.
//
// # Meaning and speed
//
// What an instruction means is in the execute*.go files: one plain executor
// for each class, a lane at a time, in 64 bits. Those alone raise exceptions,
// and an instruction that raises has no effect. The fast*.go files hold every
// special case. A fast path either does exactly what the executor would, or
// declines having changed nothing, so the engine gives the same results
// without them. Package fastpath lets tests show that. A body without branches
// may also run for many groups at once, under the same rule (batch.go).
//
// # Looking and going back
//
// The plain loop does nothing for onlookers. A second loop counts instructions
// and describes accesses (observe.go), around the same fast paths. Nothing is
// logged for stepping back: a block is run again, from its start or from a
// checkpoint (checkpoint.go). Threads cannot change a result (parallel.go).
package vector
