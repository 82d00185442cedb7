// Package encoding turns a program into words of machine code, and a word into
// the text that the architecture's toolchain prints for it.
//
// Where a field lies is said once, by an [wordtable.Encoding]. This package adds what
// a field's codes mean. For each role of a field it has one pair of functions,
// for writing and for reading, and where the codes are a list both use that list.
//
// Decoding stops at text. Loading a file assembles that text, so machine code
// and assembly cannot come to mean different things.
//
// Both directions refuse rather than guess. [Encode] reports whatever has no
// word that means the same, and [Decode] declines a word with a reserved code
// or a stray bit.
package encoding
