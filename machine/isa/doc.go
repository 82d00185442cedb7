// Package isa describes the LinxISA instruction set and the programs made of it.
//
// It holds facts, and runs nothing. They stand in three tables:
//
//   - A row of the instruction table, an [Op], gives a mnemonic's operands, the
//     [Class] that executes it, the blocks that allow it, how its operands are
//     checked, a line of documentation and, for arithmetic, a pure function of one
//     element. The files table_*.go hold the rows, and element*.go the functions.
//     The machine code of each row is in the package internal/wordtable.
//   - A row of the table of block kinds, a [KindInfo], says which [Family] of
//     executor runs a [BlockKind], what it may reach, and what its header may list.
//   - An [ElementType] is a type that a header or a conversion can name.
//
// The assembler, the printer, the rules, the executors, the checker and help all
// read these tables, so that none of them has a list of its own.
//
// A [Program] is what the assembler makes of a text: a [Header] for each block,
// the bodies that they run, symbols and data. Every default is filled in.
//
// # Shared values
//
// Rows, element types and programs are shared by every machine in the process,
// without locks. Their fields are exported to be read. A host must not write to
// them, and should get its programs from packages asm and elffile only, since
// nothing checks one that was put together by hand.
package isa

// Lanes is the number of vector lanes in a group.
const Lanes = 64

// QueueDepth is the depth of each vector and scalar register queue.
const QueueDepth = 4
