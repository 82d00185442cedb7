// Package machine is a LinxISA machine, exact to the bit and checked as it runs.
//
// A [Machine] holds what outlives a block: global memory, the GGPRs, the system
// registers, the tile queues and the accumulator. Package asm turns text into a
// program, and package elffile a compiled file. There are three ways to run one:
//
//   - [Machine.Run] runs one block, whose header is given as a [Block].
//   - [Machine.RunProgram] runs a program from its first header, and keeps a
//     [Run] of each block.
//   - [Machine.Call] calls a function by the calling convention. It keeps no
//     runs, so it suits compiled programs of millions of blocks.
//
// A vector block's groups run one after another, each with 64 vector lanes and a
// scalar lane. The block commits when the last has ended: only then are its
// outputs pushed, its inputs released and registers written. A block that
// breaks a rule commits nothing and returns an [*Exception], which errors.As
// finds. Threads may be used, but never change a result or an exception.
//
// [Machine.Start], [Machine.StartProgram] and [Machine.StartCall] pause before
// the first instruction. A paused [Run] can be stepped forwards, with an [Event]
// for each instruction, and backwards, and every register of the running [Group]
// can be read and set: enough to hold another model to this one in lock step.
// An [Observer] is told of every instruction, and costs nothing when absent.
// Even a block that nobody observed can be questioned afterwards, with
// [Run.LastWriter], [Run.Replay] and package why.
//
// Machines share nothing, so any number may run at once, but each is for one
// goroutine at a time. Programs may be shared.
package machine

// A block passes through the files of this package in this order:
//
//	header.go     reads its header, from a program or a Block, into an exec.Block
//	launch.go     applies the shared rules, binds the tiles, and starts its executor
//	executors.go  says which executor runs which family of blocks
//	drive.go      runs it: at full speed, or step by step where somebody looks
//	finish.go     commits it or raises, and keeps the record that run.go shows
//	program.go    follows its branch to the next header
