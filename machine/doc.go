// Package machine is a LinxISA machine: its vector, memory, scalar and tile
// blocks, exact to the bit and checked as they run.
//
// A [Machine] holds what outlives a block: global memory, the GGPRs, the system
// registers and the tile queues. Package asm turns text into a program.
// [Machine.RunProgram] runs its headers in order, and [Machine.Run] runs one
// body under a header that is given as a [Block].
//
// A block's groups run one after another, each with 64 vector lanes and a
// scalar lane. The block commits when the last has ended: only then are its
// outputs pushed, its inputs released and registers written. A block that
// breaks a rule commits nothing and returns an [*Exception], which errors.As
// finds. Threads may be used, but never change a result or an exception.
//
// [Machine.Start] and [Machine.StartProgram] pause before the first
// instruction. A paused [Run] can be stepped forwards, with an [Event] for
// each instruction, and backwards, and every register of the running [Group]
// can be read and set: enough to hold another model to this one in lock step.
// An [Observer] is told of every instruction, and costs nothing when absent.
//
// Machines share nothing, so any number may run at once, but each is for one
// goroutine at a time. Programs may be shared.
package machine
