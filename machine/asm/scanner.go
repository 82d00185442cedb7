package asm

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
)

// scanner reads one line. Its first failure sticks and moves it to the end of
// the line, where nothing more matches, so a caller may read on and check once.
// The methods that start with "sees" or "peek" read nothing but blanks, and only
// they belong in a condition.
type scanner struct {
	text string // the code, up to the end of the line
	pos  int
	line int
	// base is the offset in the source at which text starts. It is 0 unless text is a copy.
	base int

	problem           string
	problemAt         int
	problemOther      fault.Place // another line that the problem names
	misshapen         bool        // the problem is something missing or something extra
	numberForRegister bool
}

// parser is a scanner that knows the text's labels and constants.
type parser struct {
	scanner
	*symbols
}

func (s *scanner) failed() bool { return s.problem != "" }

func (s *scanner) failAt(offset int, format string, args ...any) {
	if !s.failed() {
		s.problem, s.problemOther = wording(format, args)
		s.problemAt = offset
	}
	s.pos = len(s.text)
}

// expected fails at the next token, which is not what is wanted there.
func (s *scanner) expected(what string) {
	s.misshapen = s.misshapen || !s.failed()
	if s.atEnd() {
		s.failAt(len(strings.TrimRight(s.text, " ")), "expected %s, but the line ends", what)
		return
	}
	s.failAt(s.pos, "expected %s, found %q", what, s.nextToken())
}

func (s *scanner) nextToken() string {
	if word := s.peekWord(); word != "" {
		return clip(word)
	}
	rest := s.rest()
	if end := strings.IndexAny(rest[1:], " ,"); end >= 0 {
		rest = rest[:end+1]
	}
	return clip(rest)
}

// here skips blanks and returns the offset of the next token.
func (s *scanner) here() int {
	for s.pos < len(s.text) && s.text[s.pos] == ' ' {
		s.pos++
	}
	return s.pos
}

func (s *scanner) position() position { return position{s.line, s.here()} }
func (s *scanner) atEnd() bool        { return s.here() == len(s.text) }
func (s *scanner) rest() string       { return s.text[s.here():] }
func (s *scanner) skipRest()          { s.pos = len(s.text) }

// sees reports whether some punctuation comes next.
func (s *scanner) sees(mark string) bool { return strings.HasPrefix(s.rest(), mark) }

// skip reads some punctuation if it comes next.
func (s *scanner) skip(mark string) {
	if s.sees(mark) {
		s.pos += len(mark)
	}
}

func (s *scanner) expect(mark string) {
	if !s.sees(mark) {
		s.expected(`"` + mark + `"`)
	}
	s.skip(mark)
}

func (s *scanner) expectEnd() {
	if !s.atEnd() {
		s.misshapen = true
		s.failAt(s.pos, "unexpected %q after the last operand", clip(strings.TrimRight(s.rest(), " ")))
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLabelByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '.' || c == '$'
}

// peekWord returns the name, number or register that comes next, with all its
// suffixes, or "".
func (s *scanner) peekWord() string {
	rest, n := s.rest(), 0
	for n < len(rest) && (isLabelByte(rest[n]) || rest[n] == '#') {
		n++
	}
	return rest[:n]
}

// word reads the next word, if there is one, and gives its offset.
func (s *scanner) word() (word string, at int) {
	word = s.peekWord()
	at = s.pos
	s.pos += len(word)
	return word, at
}

// expectWord is word where one must come.
func (s *scanner) expectWord(what string) (word string, at int) {
	word, at = s.word()
	if word == "" {
		s.expected(what)
	}
	return word, at
}

// seesKeyword reports whether the next word is one of these, in any case.
func (s *scanner) seesKeyword(choices ...string) bool {
	word := s.peekWord()
	return slices.ContainsFunc(choices, func(c string) bool { return strings.EqualFold(word, c) })
}

// skipKeyword reads the next word if it is one of these, in any case.
func (s *scanner) skipKeyword(choices ...string) {
	if s.seesKeyword(choices...) {
		s.skipWord()
	}
}

func (s *scanner) skipWord() { s.word() }

// list reads items up to and including a closer. The commas between them are optional.
func (s *scanner) list(closer string, item func()) {
	if s.sees(closer) {
		s.skip(closer)
		return
	}
	item()
	for s.sees(",") || s.peekWord() != "" {
		s.skip(",")
		item()
	}
	if !s.sees(closer) {
		s.expected(`"," or "` + closer + `"`)
	}
	s.skip(closer)
}

// parts reads items to the end of the line. The commas between them are optional.
func (s *scanner) parts(item func()) {
	for !s.atEnd() {
		s.skip(",")
		item()
	}
}
