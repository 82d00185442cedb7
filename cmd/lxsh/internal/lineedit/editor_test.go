package lineedit

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const (
	up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"
	del            = "\x1b[3~"
)

func words(typed string) (string, []string) {
	all := []string{"arange", "argv", "array", "行一", "行二"}
	return typed, slices.DeleteFunc(all, func(w string) bool { return !strings.HasPrefix(w, typed) })
}

// typeLine sends the keys a byte at a time, as over a slow link.
func typeLine(keys string, width int) (line, drawn string, err error) {
	var out strings.Builder
	e := New(iotest.OneByteReader(strings.NewReader(keys)), &out, func() int { return width })
	for _, old := range []string{"First = 1", "second = 2", "first + 2"} {
		e.Remember(old)
	}
	line, err = e.ReadLine("> ", words)
	return line, out.String(), err
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string]string{
		del + del + "a":                       "a",
		"ab" + left + del:                     "a",
		"ab" + left + "\x04":                  "a",
		"b\x1b[1~a\x1b[4~c":                   "abc",
		"b\x1bOHa\x1b[Fc":                     "abc",
		"f(a_b)\x1b[1;5D-\x1b[1;5C+":          "f(-a_b+)",
		"a b\x17\x01\x19":                     "ba ",
		"abc" + left + "\x0b" + left + "\x15": "b",
		"ab\x14":                              "ba",
		"e\u0301" + left + "x":                "xe\u0301",
		"（，）" + left + "\x7f":                 "（）",
		"a\x1b[15~\x1b[1;2P\x00\x1bxb":        "axb",
		"new" + up + up + "!" + down + down:   "new",
		up + "!" + up + down:                  "first + 2!",
		down + up + up + up + up:              "First = 1",
		"\x12fir":                             "first + 2",
		"\x12fir\x12\x12\x05!":                "First = 1!",
		"\x12= 1x\x7f":                        "First = 1",
		"x\x12sec\x07":                        "x",
		"\tx":                                 "    x",
		"a\t":                                 "ar",
		"ar\t\t" + down + "r\t":               "array",
		"行\t":                                 "行",
		pasteStart + "\ta\x01" + pasteEnd:     "\ta",
	} {
		for _, width := range []int{1, 5, 80} {
			if got, _, err := typeLine(keys+"\r", width); got != want || err != nil {
				t.Errorf("%q in %d columns: got %q, %v; want %q", keys, width, got, err, want)
			}
		}
	}
}

func TestLeaving(t *testing.T) {
	for keys, want := range map[string]error{"\x04": io.EOF, "a": io.EOF, "a\x03": ErrCancelled, "\x12a\x03": ErrCancelled} {
		if _, _, err := typeLine(keys, 80); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", keys, err, want)
		}
	}
}

func TestTheCursorCountsCells(t *testing.T) {
	for _, c := range []struct {
		keys  string
		width int
		want  string // what follows the line, to put the cursor back
	}{
		{"（，x" + left, 80, "x\x1b[J\r\x1b[6C"},
		{"（，x" + left + left, 5, "x\x1b[J\r\x1b[1A\x1b[4C"},
		{"（，x" + left, 5, "x\x1b[J\r\x1b[2C"},
		{"abc" + left, 5, "c \r\x1b[J\r\x1b[1A\x1b[4C"},
	} {
		if _, drawn, _ := typeLine(c.keys, c.width); !strings.Contains(drawn, c.want) {
			t.Errorf("%q in %d columns: drew %q, without %q", c.keys, c.width, drawn, c.want)
		}
	}
}

func TestCandidatesAreListed(t *testing.T) {
	if _, drawn, _ := typeLine("ar\t", 17); !strings.Contains(drawn, "\r\narange  argv\r\narray\r\n") {
		t.Errorf("drew %q", drawn)
	}
}
