package trace

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// line builds one JSON object, key by key. A step has up to 256 numbers, which
// encoding/json would take several times as long to write.
type line []byte

func (l *line) start(kind string) {
	*l = append(append(append((*l)[:0], `{"type":"`...), kind...), '"')
}

func (l *line) key(name string) { *l = append(append(append(*l, `,"`...), name...), `":`...) }

func (l *line) number(name string, n int) {
	l.key(name)
	*l = strconv.AppendInt(*l, int64(n), 10)
}

// word writes 64 bits as a string, since many readers hold numbers as doubles.
func (l *line) word(name string, v uint64) {
	l.key(name)
	l.hex(v)
}

func (l *line) hex(v uint64) { *l = append(strconv.AppendUint(append(*l, `"0x`...), v, 16), '"') }

// words writes a list of n words, with null for those not in mask.
func (l *line) words(name string, n int, mask uint64, at func(int) uint64) {
	l.key(name)
	*l = append(*l, '[')
	for i := range n {
		if i > 0 {
			*l = append(*l, ',')
		}
		if ^mask>>i&1 != 0 {
			*l = append(*l, "null"...)
		} else {
			l.hex(at(i))
		}
	}
	*l = append(*l, ']')
}

// value writes a string, a bool, or a list of small numbers.
func (l *line) value(name string, v any) {
	l.key(name)
	if text, ok := v.(string); ok && !strings.ContainsFunc(text, needsEscape) {
		*l = append(append(append(*l, '"'), text...), '"')
		return
	}
	b := bytes.NewBuffer(*l)
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // cannot fail for these types
	*l = bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

func needsEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
