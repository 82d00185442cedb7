// Package isa describes the LinxISA instruction set and the programs made of it.
//
// One table holds every mnemonic. A row, an [Op], gives the operand shape, the
// [Class] that executes it, a line of documentation and, for arithmetic, a pure
// function of one element. The assembler, the printer, the engine, help and
// coverage all read that table, so a new instruction is one row and one function.
//
// A [Program] is what the assembler makes of a text: headers, and the bodies
// that they run. Every default is filled in and nothing changes afterwards, so
// machines may share one.
package isa

// Lanes is the number of vector lanes in a group.
const Lanes = 64

// QueueDepth is the depth of each vector and scalar register queue.
const QueueDepth = 4
