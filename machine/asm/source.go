package asm

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decode returns the text in UTF-8, with LF line ends and no byte-order mark.
func decode(text string) string {
	if !utf8.ValidString(text) || strings.HasPrefix(text, "\uFEFF") {
		// These decoders replace what they cannot read, and never fail.
		text, _, _ = transform.String(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), text)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// blankComments returns the source with plain blanks in place of its comments
// and of every other kind of white space. Offsets and lines stay as they were.
func (a *assembler) blankComments() string {
	source := a.program.Source
	if a.fromMachineCode() {
		return strings.ReplaceAll(source, "\t", " ") // A disassembly has no comments.
	}
	code := []byte(source)
	for i := 0; i < len(source); {
		n, blank := 1, false
		switch c, rest := source[i], source[i:]; {
		case c == ';', c == '/' && strings.HasPrefix(rest, "//"), c == '#' && (i == 0 || code[i-1] == ' ' || code[i-1] == '\n'):
			n, blank = lengthThrough(rest, "\n"), true
		case c == '/' && strings.HasPrefix(rest, "/*"):
			n, blank = 2+lengthThrough(rest[2:], "*/"), true
			if !strings.HasSuffix(rest[2:n], "*/") {
				a.errorAt(position{strings.Count(source[:i], "\n") + 1, i}, "this comment has no closing */")
			}
		case c == '"':
			n = stringLength(rest)
		case c < ' ' || c >= utf8.RuneSelf:
			var r rune
			r, n = utf8.DecodeRuneInString(rest)
			blank = unicode.IsSpace(r)
		}
		for end := i + n; i < end; i++ {
			if blank && code[i] != '\n' {
				code[i] = ' '
			}
		}
	}
	return string(code)
}

// lengthThrough returns the length of text up to the end of the first closer,
// or all of it.
func lengthThrough(text, closer string) int {
	_, after, _ := strings.Cut(text, closer)
	return len(text) - len(after)
}

// stringLength measures the quoted string, such as a directive has, that
// starts the text. It ends with its line at the latest.
func stringLength(text string) int {
	escaped := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			return i
		case c == '"' && !escaped:
			return i + 1
		default:
			escaped = c == '\\' && !escaped
		}
	}
	return len(text)
}

// checkCharacters refuses anything but printable ASCII in the rest of the line.
func (s *scanner) checkCharacters() {
	for i, r := range s.text[s.pos:] {
		if r < ' ' || r > '~' {
			s.failAt(s.pos+i, "%s", describeCharacter(r))
			return
		}
	}
}

// describeCharacter names a character that has no place in a statement. Most
// come from a Chinese keyboard or from a typeset page.
func describeCharacter(r rune) string {
	const fullWidthOffset = '！' - '!'
	kind, plain := "full-width", ""
	switch r {
	case 0:
		return "a NUL byte: this is a binary file, or UTF-16 without a byte-order mark"
	case utf8.RuneError:
		return "bytes that are not UTF-8, outside a comment"
	case '、':
		plain = ","
	case '。':
		plain = "."
	case '【':
		plain = "["
	case '】':
		plain = "]"
	case '《', '〈':
		plain = "<"
	case '》', '〉':
		plain = ">"
	case '–', '—', '−':
		kind, plain = "typeset", "-"
	case '→':
		kind, plain = "typeset", "->"
	default:
		if r < '！' || r > '～' {
			return fmt.Sprintf("the character %#U may stand only in a comment", r)
		}
		plain = string(r - fullWidthOffset)
	}
	return fmt.Sprintf("%s %q (%U) outside a comment: write %q", kind, string(r), r, plain)
}
