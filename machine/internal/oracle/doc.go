// Package oracle holds a second, naive machine, and the tests that hold the
// engine to it. It has no API: all of it is in test files.
//
// The model (model_*_test.go) follows the architecture's text a lane and a byte
// at a time, and is written to be obvious rather than quick. It shares with the
// engine the assembled program, the instruction table's element functions and
// the order of groups, and nothing else.
//
// The generator (gen_*_test.go) writes seeded random programs as assembly text.
// Model and engine must end each of them in the same state, with the same
// exception: when the machine runs plainly, observed, stepped back and forth,
// with every fast path off, on threads, and from an ELF file. To try more seeds
// than the default run does:
//
//	go test ./machine/internal/oracle -run Agree -seeds 100000
//	go test ./machine/internal/oracle -fuzz Engine
package oracle
